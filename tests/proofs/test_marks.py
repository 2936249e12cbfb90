"""What a written proof earns: its reasons and references are checked, and the goal is not its own proof."""

import pytest

from symgd import check_proof
from symgd.core.workers import inline
from symgd.grading import Proof
from symgd.grading.marking import mark

GOAL = "<grad f(x) - grad f(y), x - y> >= 0"
ONE, TWO = "f(y) >= f(x) + <grad f(x), y - x>", "f(x) >= f(y) + <grad f(y), x - y>"
MONOTONE = Proof(f"points x, y\nassume f is convex\nshow {GOAL}", f"{ONE}\n{TWO}\n{GOAL} by adding", max_facts=2)
STEP = (
    "points w0\nassume f is L-smooth, L > 0, ws minimizes f\nassume eta {} 1/L, eta > 0\nlet w1 = w0 - eta*grad f(w0)\n"
)
SMOOTH = "f(w1) <= f(w0) + <grad f(w0), w1 - w0> + L/2*||w1 - w0||^2"
DROP = "f(w0) - eta/2*||grad f(w0)||^2"
DESCENT = Proof(STEP.format("<=") + f"show f(w1) <= {DROP}", f"{SMOOTH}\n<= {DROP}")
EXACT = Proof(STEP.format("=") + f"show f(w1) <= {DROP}", f"{SMOOTH}\n= {DROP}")
SQUARE = Proof("points x, z\nshow <x, z>*<z, x> >= 0", "<x, z>*<z, x> = <x, z>^2 >= 0")
TANGENT = Proof(f"points x, y\nassume f is convex\nshow {ONE}", f"{ONE} by convexity")
SCALAR = Proof("assume a > 0\nshow (a + 1)^2 >= 4*a", "(a + 1)^2 = (a - 1)^2 + 4*a >= 4*a")
IDENTITY = Proof(
    "points x, y\nshow ||x + y||^2 + ||x - y||^2 = 2||x||^2 + 2||y||^2",
    "||x + y||^2 = ||x||^2 + 2<x, y> + ||y||^2\n||x - y||^2 = ||x||^2 - 2<x, y> + ||y||^2",
)
ITERATES = "assume f is L-smooth, 0 < eta <= 1/L\nlet w_{t+1} = w_t - eta*grad f(w_t)\n"
ONE_STEP = Proof(
    ITERATES + "show f(w_{t+1}) <= f(w_t)",
    "f(w_{t+1}) <= f(w_t) - eta*(1 - eta*L/2)*||grad f(w_t)||^2\n<= f(w_t)",
    max_facts=2,
)


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


def outcome(question, answer):
    return mark(question, answer.replace(";", "\n"), timeout=60).outcome


@pytest.mark.parametrize(
    "answer",
    [
        f"{ONE};{TWO};{GOAL} by summing",
        f"Proof. {ONE};{TWO};{GOAL}, as required.",
        f"{ONE}  (1);{TWO}  (2);{GOAL} from (1) and (2)",
        f"{ONE}  (1);{TWO}  (2);{GOAL} by summing both inequalities  (3)",
        f"{ONE}  (1);{TWO}  (2);{GOAL} by (1) and (2)",
        f"{ONE} (1) by convexity;{TWO} by convexity (2);{GOAL} by adding (1) + (2)   (3)",
        f"{ONE}   (3.1);{TWO}   (3.2);Adding (3.1) and (3.2) gives {GOAL}",
        f"{ONE} (*);{TWO} (**);(*) + (**): {GOAL}",
        f"(a) {ONE};(b) {TWO};From (a) and (b), {GOAL}",
        f"{ONE} (i);{TWO} (ii);=> {GOAL} using (i), (ii)",
        f"1. {ONE};;2. {TWO};;3. {GOAL} by lines 1 and 2",
        f"1) {ONE};2) {TWO};3) {GOAL} by 1, 2",
        f"1 {ONE};2 {TWO};3 {GOAL} by steps 1-2",
        f"Step 1: {ONE};Step 2:;{TWO};Step 3: {GOAL} by step 1 and step 2",
        rf"{ONE} \label{{a}};{TWO} \tag{{B}};{GOAL} by \eqref{{a}} and (B)",
        f"• {ONE};• {TWO};• {GOAL} by adding the two inequalities above",
        f"By convexity:;{ONE};Similarly, {TWO};Summing, we get;{GOAL}",
        f"Since f is convex, we have {ONE};{TWO} by swapping x and y;Hence, by combining these, {GOAL}",
        f"{ONE} by the first-order characterization of convexity;{GOAL} by line 1 and convexity",
        f"lemma tangent: {ONE}  (1);qed;{GOAL} by (1)",
    ],
)
def test_right_proof_in_any_dress(answer):
    assert outcome(MONOTONE, answer) == "correct"


@pytest.mark.parametrize(
    "reason",
    [
        "by L-smoothness of f",
        "since f is 2L-smooth",
        "by smoothness with constant L",
        "by the descent lemma with x = w0, y = w1",
        "by beta-smoothness at w0",
        "by smoothness, as eta is positive",
        "by smoothness and 2*a*b <= a^2 + b^2",
    ],
)
def test_true_reason(reason):
    assert outcome(DESCENT, f"{SMOOTH} {reason};<= {DROP} since eta*L <= 1 and squares are non-negative") == "correct"


@pytest.mark.parametrize(
    "reason",
    [
        "because f is not smooth",
        "because f isn't smooth",
        "by non-smoothness",
        "by smoothness of g",
        "by smoothness and positivity of -eta",
        "by smoothness with w1 = w0",
        "because grad f is smooth",
        "because f is L/2-smooth",
        "because f is L/2 smooth",
        "by smoothness with constant eta",
        "by smoothness and concavity",
        "by smoothness and convexity",
        "by smoothness, which is false",
        "by smoothness, since eta is negative",
        "by smoothness, since squares are negative",
        "by smoothness, since w0 minimizes f",
        "by smoothness and f(w0) <= f(w1)",
        "by smoothness and grad f(w0) = 0",
        "by smoothness with eta = 2/L",
        "by smoothness and 2*a*b >= a^2 + b^2",
        "by assumption and eta > 1/L",
        "by smoothness and line 99",
        "by smoothness and line 2",
        "by smoothness and (1)",
        "by smoothness and 7",
        "by smoothness and Theorem 3.2 for f",
        "by smoothness and lemma 4",
        "by smoothness and the previous line",
        "by smoothness and the induction hypothesis",
    ],
)
def test_reason_that_is_false_or_points_nowhere(reason):
    assert outcome(DESCENT, f"{SMOOTH} {reason};<= {DROP}") != "correct"


@pytest.mark.parametrize(
    "answer",
    [
        f"{ONE}  (1);{TWO}  (2);{GOAL} by (1) and (3)",
        f"{ONE}  (1);{TWO}  (2);{GOAL} by (1)",
        f"{ONE}  (4);{TWO}  (5);{GOAL} by (1) and (2)",
        f"{ONE};{TWO};{GOAL} by line 3",
        f"show {GOAL} by smoothness;{ONE};{TWO}",
        f"let d = x - y because f is concave;{ONE};{TWO}",
        f"points x, y since 1 = 2;{ONE};{TWO}",
        f"f(y) by magic;>= f(x) + <grad f(x), y - x>;{TWO}",
    ],
)
def test_nothing_is_passed_over(answer):
    assert outcome(MONOTONE, answer) != "correct"


@pytest.mark.parametrize(
    ("statement", "answer"),
    [
        (
            "let x_{i+1} = x_i - grad f(x_i)\nintegers k\nassume sum_{i=0}^{k} ||x_i||^2 <= k+1\n"
            "show min_{0 <= i <= k} ||x_i|| <= 1",
            "min_{0 <= i <= k} ||x_i||^2 <= 1/(k+1)*sum_{i=0}^{k} ||x_i||^2;<= 1",
        ),
        ("points x\nassume ||x||^2 <= a, a <= 4\nshow ||x|| <= 2", "||x||^2 <= a;<= 4"),
        (STEP.format("<=") + "show f(w1) <= f(w0)", f"{SMOOTH};<= {DROP}"),
        (
            ITERATES + "show f(w_{k+1}) <= f(w_k)",
            "f(w_{t+1}) <= f(w_t) - eta*(1 - eta*L/2)*||grad f(w_t)||^2;<= f(w_t)",
        ),
        (DESCENT.statement, f"{SMOOTH};f(w1) <= {DROP} by eta <= 1/L"),
        (DESCENT.statement, f"{SMOOTH} by substituting w1;<= {DROP}"),
        (MONOTONE.statement, f"{ONE};{GOAL} by convexity"),
        (DESCENT.statement, f"{SMOOTH};eta*L <= 1;<= {DROP}"),
        (DESCENT.statement, f"{SMOOTH} - (1);<= {DROP} - (2)"),
    ],
    ids=range(9),
)
def test_right_proof_is_never_incorrect(statement, answer):
    assert (
        outcome(Proof(statement, answer.replace(";", "\n"), max_facts=2 if "convex" in statement else 1), answer)
        != "incorrect"
    )


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (DESCENT, SMOOTH),
        (DESCENT, f"{SMOOTH} by algebra;<= {DROP}"),
        (DESCENT, f"{SMOOTH} by convexity;<= {DROP}"),
        (DESCENT, f"{SMOOTH};<= {DROP} by eta <= 1/(2*L)"),
        (MONOTONE, ONE),
        (MONOTONE, GOAL),
        (MONOTONE, "f(x) = f(x);1 + <x - y, grad f(x) - grad f(y)>*2 >= 1"),
        (SQUARE, "0 <= <z, x>*<x, z>"),
        (SCALAR, "(1 + a)^2 - 4*a >= 0"),
        (EXACT, f"f(w1) + f(w0) <= {DROP} + f(w0)"),
        (TANGENT, ONE),
    ],
    ids=range(11),
)
def test_certain_fault_is_incorrect(question, answer):
    assert outcome(question, answer) == "incorrect"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (MONOTONE, f"{GOAL} by convexity"),
        (MONOTONE, "<grad f(x), x - y> >= <grad f(y), x - y>"),
        (MONOTONE, "<grad f(x) - grad f(y), x - y> = <grad f(x), x - y> - <grad f(y), x - y> >= 0"),
        (MONOTONE, f"||x - y||^2 >= 0;{GOAL}"),
        (MONOTONE, f"f(x + y) >= f(x) + <grad f(x), y>;{GOAL}"),
        (MONOTONE, f"lemma a: {GOAL};qed;{GOAL} by a"),
        (MONOTONE, f"lemma a: {GOAL}"),
        (MONOTONE, f"{GOAL};{GOAL} by line 1"),
        (MONOTONE, "let g = <grad f(x) - grad f(y), x - y>;g >= 0"),
        (MONOTONE, "let g = <grad f(x) - grad f(y), x - y>;<grad f(x) - grad f(y), x - y> = g >= 0"),
        (SQUARE, "<x, z>*<z, x> >= 0 by algebra"),
        (SQUARE, "let s = <x, z>*<z, x>;<x, z>*<z, x> = s >= 0"),
        (SQUARE, "<x, z>*<z, x> + ||x||^2 >= <x, x>"),
        (SQUARE, "lemma a: ||x||^2 >= 0"),
        (IDENTITY, "||x + y||^2 + ||x - y||^2 = ||x - y||^2 + ||x + y||^2"),
        (IDENTITY, "||x + y||^2 + ||x - y||^2 = 2||x||^2 + 2||y||^2 + <x, y> - <x, y> = 2||x||^2 + 2||y||^2"),
        (SCALAR, "a > 0"),
        (SCALAR, "(a + 1)^2 >= a"),
        (SCALAR, "a*(a + 1)^2 >= 4*a^2"),
        (SCALAR, "(a + 1)^2 >= 4*a >= 4*a"),
        (EXACT, f"2*L*f(w1) <= 2*L*({DROP})"),
        (EXACT, "f(w0 - eta*grad f(w0)) <= f(w0) - eta/2*<grad f(w0), grad f(w0)> by smoothness"),
        (EXACT, f"f(w1) + ||2*w0||^2 <= {DROP} + 4*<w0, w0> by smoothness"),
        (EXACT, f"2*f(w0) = f(w0) + f(w0);f(w1) <= {DROP}"),
        (MONOTONE, "lemma a: <grad f(u) - grad f(v), u - v> >= 0 for all u, v"),
        (MONOTONE, "min(<grad f(x) - grad f(y), x - y>, 0) >= 0;" + GOAL),
        (ONE_STEP, "by induction on t;f(w_{t+2}) <= f(w_{t+1})"),
        (IDENTITY, "||x + y||^2 + ||y - x||^2 = 2<x, x> + 2<y, y> = 2||x||^2 + 2||y||^2"),
    ],
    ids=range(28),
)
def test_goal_in_disguise_earns_nothing(question, answer):
    assert outcome(question, answer) != "correct"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (EXACT, f"{SMOOTH} by smoothness"),
        (EXACT, f"f(w1) <= f(w0) - eta*||grad f(w0)||^2 + eta/2*||grad f(w0)||^2;= {DROP}"),
        (MONOTONE, f"{GOAL};{ONE};{TWO}"),
        (SQUARE, "<x, z>^2 >= 0;<x, z>*<z, x> >= 0"),
        (
            IDENTITY,
            "||x + y||^2 + ||x - y||^2 = ||x||^2 + 2<x, y> + ||y||^2 + ||x||^2 - 2<x, y> + ||y||^2;"
            "= 2||x||^2 + 2||y||^2",
        ),
        (DESCENT, f"1.{SMOOTH};2.<= {DROP}"),
        (DESCENT, f"(1){SMOOTH};(2)<= {DROP}"),
    ],
    ids=range(7),
)
def test_short_proof_is_a_proof(question, answer):
    assert outcome(question, answer) == "correct"


@pytest.mark.parametrize("question", [IDENTITY, MONOTONE, DESCENT, EXACT, SQUARE, TANGENT, SCALAR], ids=range(7))
def test_model_is_correct(question):
    assert outcome(question, question.model) == "correct"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("sum_{t=0}^{T} f(w_t)", "sum_{t=0}^{T} f(w_t)"),
        ("sum_{t=0}^{T} f(w_t)", "sum_{t=0}^{T-1} f(w_t) + f(w_T)"),
        ("sum_{t=0}^{T-1} (||w_{t+1}||^2 - ||w_t||^2)", "||w_T||^2 - ||w_0||^2"),
    ],
)
def test_sums_do_not_buy_an_induction(left, right):
    statement = ITERATES + "show f(w_T) <= f(w_0)"
    report = check_proof(
        f"f(w_T) + {left} <= f(w_0) + {right}\n{right} = {left}", statement=statement, automatic=False, max_facts=3
    )
    assert report.fault in ("too many facts", "restated goal")


@pytest.mark.parametrize(
    "text", ["", "# I ran out of time", "Proof.\nqed", "points z", MONOTONE.statement, GOAL, "lemma a: 1 < 2"]
)
def test_statement_needs_a_proof(text):
    report = check_proof(text, statement=MONOTONE.statement)
    assert (report.verdict.status, report.goal.status) == ("unknown", "proved")


def test_rewording_is_a_proof_where_the_model_is_no_more():
    goal, steps = (
        "||y - z||^2 = ||x||^2 - 4<x, z> + 4||z||^2",
        "||y - z||^2 = ||x - 2z||^2;= ||x||^2 - 4<x, z> + 4||z||^2",
    )
    question = Proof(f"points x, z\nlet y = x - z\nshow {goal}", steps.replace(";", "\n"))
    assert (outcome(question, steps), outcome(question, goal)) == ("correct", "incorrect")


def test_statement_may_still_be_proved_automatically():
    assert check_proof(f"show {GOAL}", statement=MONOTONE.statement, automatic=True)
    assert check_proof(f"lemma a: {ONE}", statement=MONOTONE.statement)
    assert check_proof("lemma a: f* <= f(w1)", statement=DESCENT.statement).fault == "gap"


def test_a_fact_in_its_usual_form_leads_to_the_same_fact_rearranged():
    goal = "f(x) - f(y) <= <grad f(x), x - y>"
    statement = f"points x, y\nassume f is convex\nshow {goal}"
    assert check_proof(f"{ONE}\n{goal}", statement=statement)
    assert check_proof(f"f(x) - f(y) <= -<grad f(x), y - x>\n{goal}", statement=statement).fault == "restated goal"


@pytest.mark.parametrize("reason", ["multiplying (1) and (2)", "subtracting line 1 from line 2"])
def test_lines_are_not_added_where_the_reason_says_otherwise(reason):
    assert outcome(MONOTONE, f"{ONE}  (1);{TWO}  (2);{GOAL} by {reason}") == "needs review"


def test_the_goal_squared_is_no_proof():
    steps = "||x + y||^2 = ||x||^2 + 2<x, y> + ||y||^2\n<= (||x|| + ||y||)^2"
    question = Proof("points x, y\nshow ||x + y|| <= ||x|| + ||y||", steps)
    assert outcome(question, steps) == "correct"
    assert outcome(question, "||x + y||^2 <= (||x|| + ||y||)^2") == "needs review"


def test_steps_in_other_terms_than_the_goal_are_no_certain_gap():
    steps = "a*b = (a + b)^2/4 - (a - b)^2/4 <= (a + b)^2/4"
    assert outcome(Proof("assume a >= 0, b >= 0\nshow sqrt(a*b) <= (a + b)/2", steps), steps) == "needs review"
    steps = "<x + y, x + y> = <x, x> + 2<x, y> + <y, y>\n<x - y, x - y> = <x, x> - 2<x, y> + <y, y>"
    question = Proof("points x, y\nshow ||x + y||^2 + ||x - y||^2 = 2||x||^2 + 2||y||^2", steps)
    assert [outcome(question, answer) for answer in (steps, "<x, y> = <y, x>")] == ["needs review", "incorrect"]
