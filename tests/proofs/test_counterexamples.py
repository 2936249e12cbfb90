"""False claims about several functions, sets, sequences, noise and matrices, and what their counterexamples say."""

import time

import pytest
import sympy as sp

from symgd import check_proof, recheck
from symgd.core.budget import Budget
from symgd.core.workers import inline

SMOOTH = "assume f is K-smooth; assume K > 0; assume ws minimizes f;"
NOISY = "random v_k with E_k[v_k] = grad f(w_k);"


def goal(text):
    with inline():
        return check_proof(text.replace("; ", "\n").replace(";", "\n").replace(" & ", "; "), timeout=120).goal


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "sets D; assume D is closed and convex; points a, b; show proj(D, a + b) = proj(D, a) + proj(D, b)",
            "D = [0, ∞)",
        ),
        (
            "nonsmooth functions r; assume r is convex; points a; assume s > 0; show prox(s*r, a) = a",
            "r(x) = -x if x <= 0, and x otherwise",
        ),
        (
            "nonsmooth functions f; assume f is convex; take v_k in subgrad f(w_k); let w_{k+1} = w_k - v_k;"
            "show w_2 = w_1",
            "the slope of f at",
        ),
        (
            "assume f is mu-strongly convex; assume mu > 0; assume ws minimizes f; assume N >= 1;"
            + NOISY
            + "let w_{k+1} = w_k - v_k/(mu*(k + 1)); assume E[||v_k||^2] <= G^2 for all k;"
            "show E[||w_N - ws||^2] <= G^2/(mu*N)^2",
            "by a fair coin",
        ),
        (
            "points m; random a with E[a] = m; random b with E[b] = m; show E[<a, b>] = ||m||^2",
            "by the same coin",
        ),
        (
            SMOOTH + "assume grad f(w_k) != 0 for all k; let w_{k+1} = w_k - grad f(w_k)/||grad f(w_k)||;"
            "show f(w_{k+1}) < f(w_k)",
            "every assumption holds",
        ),
        ("scalar sequences c; assume sum_{i=1}^{3} c_i = 1; show sum_{i=1}^{3} c_i^2 <= 1", "c_1 = "),
        ("shapes P: d x d & Q: d x d; show P Q = Q P", "d = 2"),
        ("functions g; assume f is convex; assume g is convex; let H(x) = f(x)*g(x); show H is convex", "at x = "),
    ],
    ids=["set", "prox", "subgradient", "bounded for ever", "dependent", "cycle", "weights", "matrices", "statement"],
)
def test_a_false_claim_gets_a_counterexample_that_can_be_rechecked(text, said):
    verdict = goal(text)
    assert verdict.status == "refuted" and said in verdict.explain()
    with inline():
        assert recheck(verdict.certificate()).status == "refuted"


def test_the_witness_can_be_substituted():
    claim = (
        "functions g; points a; assume ||grad g(x)|| <= G for all x; show f(a) - g(a + a) <= f(a) - g(a) + @*G*||a||"
    )
    witness = goal(claim.replace("@", "1/2")).witness
    point, g = {str(name): value for name, value in witness.points[0].items()}, witness.values["g"]
    (x,), a, bound = g.free_symbols, point["a"], point["G"]
    assert g.subs(x, a) - g.subs(x, 2 * a) > bound * abs(a) / 2
    assert all(abs(sp.diff(g, x).subs(x, far)) <= bound for far in (-(10**6), sp.Rational(1, 37), 10**6))


def test_a_slow_attempt_gives_way_to_a_turn():
    budget, taken = Budget(60), []
    with budget.sharing([(0, lambda: taken.append(budget.check())), (50, lambda: taken.append("late"))]):
        time.sleep(0.001)
        budget.check()
        budget.check()
    assert taken == [None]
