"""Claims and wordings that problem sets use."""

import pytest

from symgd import ParseError, check_proof

SMOOTH = "assume f is beta-smooth, beta > 0\nassume ws minimizes f\n"
STEP = "points w0\nlet w1 = w0 - eta*grad f(w0)\n"
DESCENT = SMOOTH + "assume eta = 1/beta\nlet w_{t+1} = w_t - eta*grad f(w_t)\n"
CONVEX = "assume f is convex\n"
PARALLELOGRAM = "points x, y\nshow ||x + y||^2 + ||x - y||^2 = 2||x||^2 + 2||y||^2\n"
TANGENT = "f(y) >= f(x) + <grad f(x), y - x>"


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (
            SMOOTH + STEP + "assume f is mu-strongly convex, mu > 0\nassume eta = 2/(mu + beta)\n"
            "show ||w1 - ws|| <= (beta - mu)/(beta + ?)*||w0 - ws||",
            "mu",
            "2*mu",
        ),
        (
            DESCENT + CONVEX + "assume T >= 1, ||w_0 - ws|| <= R\nshow f(w_T) - f* <= beta*R^2/(?*T)",
            "2",
            "7",
        ),
        (DESCENT + "show min_{0 <= t <= T} ||grad f(w_t)||^2 <= 2*beta*(f(w_0) - f*)/(?)", "T + 1", "T + 2"),
        (
            CONVEX + "points x\nassume ws minimizes f, eta > 0\nlet y = x + eta*grad f(x)\n"
            "show f(x) - f* <= ||y - ws||^2/(?*eta)",
            "4",
            "9",
        ),
        (CONVEX + "points x\nassume ws minimizes f\nshow (f(x) - f*)^2 <= ||grad f(x)||^2*||x - ws||^2/?", "1", "5"),
        (CONVEX + "points x, y\nassume 0 <= t <= 1\nshow f(t*x + (1 - t)*y) <= ?(f(x), f(y))", "max", "min"),
        (
            STEP + "assume grad f is L-Lipschitz, L > 0, ws minimizes f\nassume eta = 1/L\n"
            "show ||w1 - ws|| <= ?*||w0 - ws||",
            "2",
            "1",
        ),
    ],
)
def test_each_claim_beside_a_false_neighbour(text, true, false):
    assert check_proof(text.replace("?", true), timeout=60).verdict.status == "proved"
    assert check_proof(text.replace("?", false), timeout=60).verdict.status == "refuted"


@pytest.mark.parametrize("steps", ["1 + 1 = 2", "||x||^2 >= 0", "2||x||^2 + 2||y||^2 >= 0", "<x, y> = <y, x>"])
def test_true_steps_about_something_else_do_not_prove_an_identity(steps):
    report = check_proof(PARALLELOGRAM + steps)
    assert (report.verdict.status, report.fault, report.goal.status) == ("unknown", "gap", "proved")


@pytest.mark.parametrize(
    "steps",
    [
        "<x + y, x + y> + <x - y, x - y> = 2<x, x> + 2<y, y>",
        "||x + y||^2 = ||x||^2 + 2<x, y> + ||y||^2\n||x - y||^2 = ||x||^2 - 2<x, y> + ||y||^2",
        "||x + y||^2 + ||x - y||^2 - 2||x||^2 - 2||y||^2 = 2<x, y> - 2<x, y> = 0",
    ],
)
def test_ways_to_prove_an_identity(steps):
    assert check_proof(PARALLELOGRAM + steps).verdict.status == "proved"


@pytest.mark.parametrize(
    "step",
    [
        "? since f is convex",
        "? because of convexity",
        "?   (convexity)",
        "By convexity, ?",
        "Using convexity we get ?.",
    ],
)
def test_a_reason_may_stand_before_or_after_its_step(step):
    opening = f"points x, y\n{CONVEX}show {TANGENT}\n"
    assert check_proof(opening + step.replace("?", TANGENT), automatic=False).verdict.status == "proved"
    assert check_proof(opening + step.replace("?", TANGENT).replace("convex", "smooth")).fault == "wrong reason"
    assert check_proof(f"{opening}{TANGENT}\n{step.replace('?', 'f(y) >= f(x) + 1')}").line == 5


def test_a_step_is_never_taken_for_part_of_a_reason():
    with pytest.raises(ParseError, match="write the step first"):
        check_proof(f"points x, y\n{CONVEX}{TANGENT}\nSince f(x) >= f(x), f(y) >= f(x) + 1")
