"""Written steps, reasons, lemmas and induction."""

from pathlib import Path

import pytest

from symgd import InputError, ParseError, check_proof

SHIPPED = Path(__file__).parents[2] / "exercises/proofs"
PROOFS = ["descent_lemma", "convex_rate", "strongly_convex_rate", "nonconvex_rate"]
STATEMENT = """\
points w0
assume f is beta-smooth
assume 0 < eta <= 1/beta
let w1 = w0 - eta*grad f(w0)
show f(w1) <= f(w0) - eta/2*||grad f(w0)||^2
"""
STEPS = """\
f(w1) <= f(w0) + <grad f(w0), w1 - w0> + beta/2*||w1 - w0||^2    by smoothness
       = f(w0) - eta*(1 - beta*eta/2)*||grad f(w0)||^2
      <= f(w0) - eta/2*||grad f(w0)||^2
"""
EVERYTHING = """\
points x, y
assume f is beta-smooth, mu-strongly convex and twice continuously differentiable
assume 0 < mu <= beta, 0 <= t <= 1
assume ws minimizes f
"""
SEQUENCE = "assume f is beta-smooth\nassume 0 < eta <= 1/beta\nlet w_{t+1} = w_t - eta*grad f(w_t)\n"


def summary(text, **options):
    report = check_proof(text, timeout=60, **options)
    return report.verdict.status, report.fault, report.line


def test_chain_is_proved_line_by_line():
    report = check_proof(STATEMENT + STEPS)
    assert report
    assert [(step.line, step.verdict.status) for step in report.steps] == [(6, "proved"), (7, "proved"), (8, "proved")]


def test_true_goal_with_a_false_step_is_not_a_proof():
    report = check_proof(STATEMENT + STEPS.replace("beta/2*||w1", "beta/3*||w1"))
    assert (report.verdict.status, report.line, report.goal.status) == ("refuted", 6, "proved")
    assert report.steps[0].verdict.witness and "The goal is true" in report.verdict.explain()


def test_false_goal_with_true_steps():
    report = check_proof(STATEMENT.replace("eta/2", "eta") + STEPS)
    assert (report.verdict.status, report.goal.status) == ("refuted", "refuted")
    assert all(step.verdict for step in report.steps) and "The goal is false" in report.explain()


@pytest.mark.parametrize(
    ("steps", "line"),
    [
        (STEPS.rsplit("      <=", 1)[0], 7),
        ("f(w0) - eta*(1 - beta*eta/2)*||grad f(w0)||^2 <= f(w0) - eta/2*||grad f(w0)||^2", 6),
        (STEPS.splitlines()[0] + "\nf(w0) - eta*||grad f(w0)||^2 <= f(w0) - eta/2*||grad f(w0)||^2", 7),
        ("f(w1) <= f(w0)\n>= f(w0) - eta/2*||grad f(w0)||^2", 7),
    ],
)
def test_steps_must_connect_and_reach_the_goal(steps, line):
    assert summary(STATEMENT + steps) == ("unknown", "gap", line)


def test_equations_of_vectors_join_up():
    text = "points x, y, z\nassume x = y, y = z\nshow x = z\nx = y\n= z"
    assert summary(text)[0] == "proved"


def test_strict_goal_needs_a_strict_step():
    text = "assume a > 0\nshow a < 3*a\na <= 2*a\n"
    assert summary(text + "< 3*a")[0] == "proved"
    assert summary(text + "<= 3*a")[:2] == ("unknown", "gap")


@pytest.mark.parametrize(
    ("step", "right", "wrong"),
    [
        ("f(y) <= f(x) + <grad f(x), y - x> + beta/2*||y - x||^2", "smoothness", "convexity"),
        ("f(y) >= f(x) + <grad f(x), y - x>", "convexity", "smoothness"),
        ("f(y) >= f(x) + <grad f(x), y - x> + mu/2*||y - x||^2", "strong convexity", "convexity"),
        ("f(t*x + (1 - t)*y) <= t*f(x) + (1 - t)*f(y)", "the definition of convexity", "algebra"),
        ("f(ws) <= f(x)", "minimality", "smoothness"),
        ("||grad f(x)||^2 <= 2*beta*(f(x) - f(ws))", "smoothness", "minimality"),
        ("<x, y> <= ||x||*||y||", "Cauchy–Schwarz", "convexity"),
        ("||x - y|| <= ||x - ws|| + ||y - ws||", "the triangle inequality", "algebra"),
        ("<y, hess f(x) y> <= beta*||y||^2", "smoothness", "Taylor’s theorem"),
        ("||grad f(x) - grad f(y)||^2 <= beta*<grad f(x) - grad f(y), x - y>", "smoothness, convexity", "smoothness"),
        ("||grad f(x) - grad f(y)||^2 <= beta^2*||x - y||^2", "co-coercivity", "Lipschitz"),
    ],
)  # fmt: skip
def test_step_that_is_true_but_not_for_the_reason_given(step, right, wrong):
    assert summary(f"{EVERYTHING}{step} by {right}")[0] == "proved"
    report = check_proof(f"{EVERYTHING}{step} by {wrong}", timeout=60)
    assert (report.verdict.status, report.fault, report.line) == ("unknown", "wrong reason", 5)
    assert "true, but not for the reason given" in report.steps[0].verdict.explain()


def test_lemma_applies_at_other_points_but_not_at_constrained_ones():
    text = "points x, y\nassume f is convex\nassume f(x) <= 0\nlemma a: {}\nshow {}\n{} by a"
    tangent = "f(y) + <grad f(y), x - y> <= f(x)"
    moved = tangent.replace("y", "(2*x + y)")
    assert summary(text.format(tangent, moved, moved))[0] == "proved"
    assert summary(text.format("f(x) <= 1", "f(y) <= 1", "f(y) <= 1")) == ("refuted", "false", 6)


def test_false_lemma_is_named_and_not_used():
    report = check_proof(STATEMENT.replace("show", "lemma big: f(w1) <= f(w0) - 1\nshow") + "f(w1) <= f(w0) - 1 by big")
    assert [(step.line, step.verdict.status) for step in report.steps] == [(5, "refuted"), (7, "refuted")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("show f(w_T) <= f(w_0) by induction on T\nf(w_{T+1}) <= f(w_T)\n<= f(w_0) by hypothesis", ("proved", None)),
        ("show f(w_T) < f(w_0) by induction on T\nf(w_{T+1}) <= f(w_T)\n< f(w_0) by hypothesis", ("refuted", "false")),
        ("show f(w_T) <= f(w_0) by induction on T\nf(w_T) <= f(w_0) by hypothesis", ("unknown", "gap")),
        ("assume T <= 5\nshow f(w_T) <= f(w_0) by induction\nf(w_{T+1}) <= f(w_T)", ("unknown", "gap")),
        ("assume f(w_T) <= 0\nshow f(w_{T+1}) <= 0", ("proved", None)),
        ("assume f(w_T) <= 0\nlemma a: f(w_T) <= 0\nshow f(w_0) <= 0", ("refuted", "false")),
        ("assume T >= 1\nlemma a: 0*f(w_T) < T\nshow 0*f(w_t) < t", ("refuted", "false")),
    ],
)
def test_induction_and_the_reach_of_a_lemma(text, expected):
    assert summary(SEQUENCE + text)[:2] == expected


@pytest.mark.parametrize("name", PROOFS)
def test_shipped_proofs_use_one_fact_a_step(name):
    assert summary((SHIPPED / f"{name}.txt").read_text(), automatic=False, max_facts=1) == ("proved", None, None)


@pytest.mark.parametrize(
    ("name", "line", "old", "new"),
    [
        ("descent_lemma", 12, "1/2", "1/3"),
        ("descent_lemma", 13, "beta/2", "beta/3"),
        ("descent_lemma", 14, "eta/2", "eta/4"),
        ("descent_lemma", 15, "eta/2", "0.51*eta"),
        ("convex_rate", 13, "2*eta", "3*eta"),
        ("convex_rate", 23, "f(w_T) - f(ws)", "1.01*(f(w_T) - f(ws))"),
        ("convex_rate", 24, "2*eta", "3*eta"),
        ("convex_rate", 25, "2*eta", "eta"),
        ("strongly_convex_rate", 15, "mu/2", "mu"),
        ("strongly_convex_rate", 21, "mu/beta", "2*mu/beta"),
        ("strongly_convex_rate", 22, "T+1", "T+2"),
        ("nonconvex_rate", 15, "2*beta", "beta"),
        ("nonconvex_rate", 17, "2*beta", "beta"),
    ],
)
@pytest.mark.long
def test_changed_coefficient_gets_its_line_named(name, line, old, new):
    lines = (SHIPPED / f"{name}.txt").read_text().splitlines()
    assert old in lines[line - 1]
    lines[line - 1] = lines[line - 1].replace(old, new, 1)
    assert summary("\n".join(lines)) == ("refuted", "false", line)


def test_slip_in_the_last_step_holds_only_at_one_over_beta():
    text = (SHIPPED / "lecture_slip.txt").read_text()
    report = check_proof(text.replace("eta <= 1/beta", "eta < 1/beta"))
    (point,) = report.verdict.witness.points
    assert report.line == 10 and 0 < point["eta"] < 1 / point["beta"]
    assert check_proof(text.replace("eta <= 1/beta", "eta = 1/beta"))


def test_goal_is_not_its_own_proof_under_limits():
    limits = {"statement": STATEMENT, "automatic": False, "max_facts": 1}
    restated = STATEMENT.splitlines()[-1].removeprefix("show ")
    assert summary(STEPS, **limits) == summary(STATEMENT + STEPS, **limits) == ("proved", None, None)
    assert summary("", **limits) == ("unknown", "gap", None)
    assert summary(restated, **limits) == summary(f"lemma a: {restated}", **limits) == ("unknown", "too many facts", 1)
    assert "<grad f(w0), w1 - w0>" not in check_proof(restated, **limits).explain()
    assert summary(restated, **limits | {"max_facts": 2}) == ("unknown", "restated goal", 1)
    assert summary(f"{restated} by smoothness", **limits | {"max_facts": 2})[0] == "proved"


@pytest.mark.parametrize(
    "line",
    ["assume eta = 1/beta", "assume w0 minimizes f", "show 1 <= 2", "let eta = 0", "let w1 = w0", "integers eta"],
)
def test_steps_cannot_change_the_statement(line):
    with pytest.raises(ParseError, match="line 1"):
        check_proof(f"{line}\n{STEPS}", statement=STATEMENT)


def test_definitions_in_the_steps_assume_nothing():
    statement = "assume a >= 0\nshow a > 0"
    assert summary("let b = a/a\n0 < b\n<= a*b/a", statement=statement)[0] == "refuted"
    assert summary("let b = 1/a\na*b = 1", statement="assume a >= 0\nshow 1 = 1")[:2] == ("unknown", "undefined")


def test_time_limit():
    report = check_proof((SHIPPED / "convex_rate.txt").read_text() + "= ||w_0 - ws||^2/(2*eta*T)\n" * 1900, timeout=0.5)
    assert (report.verdict.status, report.fault) == ("unknown", "undecided")
    assert "Time ran out" in report.explain()


@pytest.mark.parametrize("options", [{"max_facts": -1}, {"max_facts": 1.5}, {"statement": 3}, {"timeout": 0}])
def test_bad_options(options):
    with pytest.raises(InputError):
        check_proof(STATEMENT, **options)


def test_let_below_the_goal_assumes_nothing():
    text = STATEMENT.replace(" <= 1/beta", "") + "let c = sqrt(1 - beta*eta)\n" + STEPS
    assert summary(text)[0] == "refuted"


def test_formula_goes_on_below_its_reason():
    step = "f(w1) <= f(w0) - eta/4*||grad f(w0)||^2   by smoothness\n   - eta/@*||grad f(w0)||^2"
    assert summary(STATEMENT + step.replace("@", "4")) == ("proved", None, None)
    assert summary(STATEMENT + step.replace("@", "3")) == ("refuted", "false", 6)


@pytest.mark.parametrize(("bound", "fault"), [("2/beta", None), ("1/(2*beta)", "wrong reason")])
def test_cited_comparison_must_hold(bound, fault):
    assert summary(STATEMENT + STEPS.rstrip() + f" by eta <= {bound}")[1] == fault


@pytest.mark.parametrize(
    ("lemma", "fault"), [("descent", None), ("monotone", "wrong reason"), ("above", "wrong reason")]
)
def test_step_that_cites_the_wrong_lemma(lemma, fault):
    text = SEQUENCE + (
        "assume f is convex\n"
        "lemma descent: f(w_{t+1}) <= f(w_t) - eta/2*||grad f(w_t)||^2\n"
        "lemma monotone: f(w_{t+1}) <= f(w_t)\n"
        "lemma above: f(w_{t+1}) >= f(w_t) - eta*||grad f(w_t)||^2\n"
        "qed\n"
        f"f(w_1) <= f(w_0) - eta/2*||grad f(w_0)||^2 by {lemma}"
    )
    assert summary(text)[1] == fault


@pytest.mark.parametrize(
    "step",
    [
        "f(ws) <= f(x) by definition of ws",
        "f(ws) <= f(x) by f(ws) <= f(x)",
        "f(y) >= f(x) + <grad f(x), y - x> by the first-order condition",
        "||grad f(x) - grad f(y)|| <= beta*||x - y|| by smoothness + convexity",
        "||grad f(x) - grad f(y)|| <= beta*||x - y|| by smoothness & convexity",
        "<x, y> <= ||x||*||y|| by Cauchy-Schwarz <x, y> <= ||x||*||y||",
    ],
)
def test_right_reason_in_other_words(step):
    assert summary(EVERYTHING + step) == ("proved", None, None)


def test_false_line_is_named_before_one_that_may_be_right():
    text = "integers n\nassume n >= 1, q >= 0\nq^(n-1) >= 0\nq >= 1"
    assert summary(text) == ("refuted", "false", 4)


def test_putting_zero_for_a_gradient_is_one_fact():
    statement = "points x, y\nassume f is convex\nassume grad f(x) = 0\nshow f(y) >= f(x)"
    limits = {"statement": statement, "automatic": False, "max_facts": 1}
    assert check_proof("f(y) >= f(x) + <grad f(x), y - x>\n= f(x)", **limits).verdict.status == "proved"
    assert check_proof("f(y) >= f(x)", **limits).fault == "too many facts"
