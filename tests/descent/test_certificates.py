"""Each result about a model or a run is a view of a theorem that can be checked again, or decided afresh."""

import gc
import weakref

import pytest

import symgd as sg
from symgd.core.budget import Budget
from symgd.core.workers import inline
from symgd.kernel.theorems import Not
from symgd.search.prover import Prover
from symgd.search.questions import enclose, settle

ROWS = {"x": [k % 7 - 3 for k in range(20)], "y": [k % 11 for k in range(20)]}


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


def assert_rechecks(*results):
    for result in results:
        again = sg.recheck(result.certificate())
        if isinstance(result, sg.Bound):
            assert (again.lower, again.upper, again.exact) == (result.lower, result.upper, result.exact)
            assert enclose(Prover(Budget(60)), again.theorems[0].claim.of)
        else:
            claim = again.theorem.claim
            assert again.status == result.status and claim == result.theorem.claim
            assert settle(Prover(Budget(60)), claim.of if isinstance(claim, Not) else claim).claim == claim


@pytest.mark.parametrize(
    "model",
    [
        lambda: sg.ridge(ROWS["x"], ROWS["y"], lam="0.1"),
        lambda: sg.logistic(ROWS["x"], [y > 4 for y in ROWS["y"]], lam="0.1"),
        lambda: sg.FiniteSum("(a*x - y)^2 + x*a^2", ROWS),
    ],
)
def test_the_curvature_of_a_model(model):
    f = model()
    assert_rechecks(sg.check_convex(f), sg.check_smooth(f, 99), sg.check_smooth(f, "1/9"))
    assert_rechecks(sg.smoothness(f), sg.strong_convexity(f), sg.gradient_lipschitz(f))
    assert_rechecks(sg.check_descent_lemma(f), sg.check_descent_lemma(f, 9))


def test_a_minimiser_or_none():
    assert_rechecks(*(sg.check_minimiser(sg.logistic([1, 2, 3], y)) for y in ([0, 1, 0], [0, 1, 1])))


def test_audits(line):
    runs = [("abs(x)", 1, "1/4"), ("x^2", 1, "0.51"), ("cosh(x)", 1, "backtracking")]
    assert_rechecks(*(sg.gradient_descent(*run, stop=None, max_steps=6).audit() for run in runs))
    noisy = sg.sgd(line, [0, 0], steps=4)
    assert_rechecks(noisy.audit(), noisy.audit(beta=1))


def test_a_step_on_a_kink_says_its_slope():
    verdict = sg.gradient_descent("max(x, -x)", 0, "1/4", stop=None, max_steps=1).audit()
    assert "the slope (0) for ∇f" in sg.recheck(verdict.certificate()).claim


@pytest.mark.parametrize(
    ("f", "step"), [("x^2 + x/3", "1/4"), ("x^2 + abs(x)", 1), ("exp(x)", 1), (None, "1/(10 + t)")]
)
def test_convergence(f, step, line):
    run = sg.sgd(line, [0, 0], step, 5) if f is None else sg.gradient_descent(f, 3, step, max_steps=3)
    report = run.convergence()
    bounds = [report.guaranteed_gap, report.observed_gap, report.distance]
    assert_rechecks(*report.hypotheses.values(), *filter(None, bounds))


def test_other_data_is_another_statement():
    first, second = (sg.check_convex(sg.least_squares([1, 2], [3, y])) for y in (4, 5))
    assert sg.recheck(first.certificate()).claim != sg.recheck(second.certificate()).claim


def test_no_cache_keeps_the_data():
    model = sg.logistic([1, 2, 3], [0, 1, 0])
    assert sg.gradient_descent(model, [0, 0], "backtracking", max_steps=3).convergence().applies
    column = weakref.ref(model.data["x1"])
    del model
    for _ in range(3):
        gc.collect()
    assert column() is None


def test_both_ends_of_a_spectrum_with_rational_eigenvalues():
    model = sg.least_squares([[1, 0], [0, 2]], [1, 1], offset=False)
    assert (sg.strong_convexity(model).exact, sg.smoothness(model).exact) == (1, 4)
