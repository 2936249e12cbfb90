"""True lines that prove nothing, each beside a proof of the same goal."""

import pytest

from symgd import check_proof
from symgd.core.workers import inline
from symgd.grading import Proof
from symgd.proofs.report import Fault

SUM = "functions g;assume f is convex, g is convex;let F(x) = f(x) + g(x);show F is convex"
PRODUCT = "points x, y;show 2<x, y> <= ||x||^2 + ||y||^2"
AT_ZERO = "case ||x||^2 = 0:;2<x, y> = 0;<= ||x||^2 + ||y||^2;otherwise;"
SQUARE = "2<x, y> = ||x||^2 + ||y||^2 - ||x - y||^2;<= ||x||^2 + ||y||^2"
DEFINED = "functions g;points x, y;let F(x) = f(x) + g(x);assume F is convex;show F(y) - F(x) >= <grad F(x), y - x>"
TANGENT = "F(y) - F(x) = f(y) + g(y) - F(x);>= <grad F(x), y - x> by convexity"


def fault(statement, proof, **options):
    text, given = (part.replace(";", "\n") for part in (proof, statement))
    with inline():
        return check_proof(text, statement=given, automatic=False, max_facts=1, timeout=120, **options).fault


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        (SUM, "the function f is convex;g is convex"),
        (PRODUCT, AT_ZERO + "2<x, y> <= ||x||^2 + ||y||^2"),
        (PRODUCT, "let F(u) = 2<u, y>;2<x, y> = F(x);<= ||x||^2 + ||y||^2"),
    ],
)
def test_assumptions_an_easy_case_or_a_new_name_do_not_lead_to_the_goal(statement, proof):
    assert fault(statement, proof) is Fault.RESTATED


def test_an_easy_case_may_stand_beside_a_proof():
    assert fault(PRODUCT, AT_ZERO + SQUARE) is None


def test_allow_bars_a_form_of_convexity_of_a_defined_function():
    assert fault(DEFINED, TANGENT, allowed="first-order condition") is None
    assert fault(DEFINED, TANGENT, allowed="chord definition of convexity") is Fault.WRONG_REASON


def test_a_chain_may_bring_in_the_names_of_its_goal_one_by_one():
    goal = "scalars a;show for all eps > 0 there is d > 0 such that for all s, if |s - a| < d then |3*s - 3*a| < eps"
    proof = "fix eps > 0;take d = eps/3;fix s;assume |s - a| < d;|3*s - 3*a| = 3*|s - a|;< 3*d;= eps"
    assert fault(goal, proof) is None


def test_a_bound_that_gives_a_limit_is_work_and_a_bare_reason_is_not():
    goal = "points x, b\nshow ||x||^2 - <b, x> -> oo as ||x|| -> oo"
    limit = goal.partition("show ")[2]
    bound = "||x||^2 - ||b||*||x||"
    model = f"||x||^2 - <b, x> >= {bound} by Cauchy-Schwarz\n{bound} -> oo as ||x|| -> oo\nso {limit}"
    with inline():
        marks = [Proof(goal, model).judge(answer, 120).outcome for answer in (model, f"{limit} by algebra")]
    assert marks[0] == "correct" != marks[1]
