"""β, μ and L from the structure of a formula: at size, on boxes, and as formulas in the parameters."""

import numpy as np
import pytest
import sympy
from sympy import Rational

import symgd as sg
from symgd.core.workers import inline
from symgd.search.formulas.constants.curvature_from_above import _Hunt

PATIENT = 120
ROWS = np.random.default_rng(3).integers(-3, 4, (8, 5))
FORMS = ["(" + " + ".join(f"({a})*x{j}" for j, a in enumerate(row)) + f" + {k % 3})" for k, row in enumerate(ROWS)]
TOP = np.linalg.eigvalsh(ROWS.T @ ROWS)[-1]
LOGISTIC = " + ".join(f"log(1 + exp{u})" for u in FORMS)
SQUARES = " + ".join(f"x{j}^2" for j in range(5))


@pytest.fixture(autouse=True)
def _in_this_process():
    with inline():
        yield


@pytest.mark.parametrize(
    ("f", "textbook"),
    [
        (LOGISTIC, TOP / 4),
        (" + ".join(f"max(0, {u})^2" for u in FORMS), 2 * TOP),
        ("sqrt(1 + " + " + ".join(f"{u}^2" for u in FORMS) + ")", TOP),
        (
            "log(" + " + ".join(f"exp{u}" for u in FORMS) + ")",
            max(((a - b) ** 2).sum() for a in ROWS for b in ROWS) / 4,
        ),
    ],
    ids=["logistic", "squared hinge", "smooth norm", "log-sum-exp"],
)
def test_the_upper_end_is_no_worse_than_the_textbook_and_the_lower_is_near(f, textbook):
    bound = sg.smoothness(f, timeout=PATIENT)
    assert 0.8 * bound.upper <= bound.lower <= bound.upper <= textbook * (1 + 1e-12)
    assert sg.recheck(bound.certificate(), timeout=PATIENT).upper == bound.upper


def test_smoothness_is_decided_on_both_sides_and_like_terms_share_a_sentence():
    verdict = sg.check_smooth(LOGISTIC, f"{TOP / 4 + 1e-6:.9f}", timeout=PATIENT)
    assert verdict and "8 terms are multiples of log(1 + exp(u))" in verdict.explain()
    assert not sg.check_smooth(LOGISTIC, f"{TOP / 5:.9f}", timeout=PATIENT)


def test_a_ridge_is_the_strong_convexity_of_a_logistic_loss():
    assert sg.strong_convexity(f"{LOGISTIC} + ({SQUARES})/20", timeout=PATIENT).exact == Rational(1, 10)


def test_a_large_quadratic_gets_twelve_digits_and_a_singular_one_gets_zero():
    path = " + ".join(f"(x{j} - x{j + 1})^2" for j in range(44))
    bound, beta = sg.smoothness(path, timeout=PATIENT), 4 + 4 * sympy.cos(sympy.pi / 45)
    assert bound.lower < beta.evalf(30) < bound.upper < bound.lower * (1 + Rational(1, 10**12))
    assert sg.strong_convexity(path, timeout=PATIENT).exact == 0


def test_a_smooth_function_on_a_box_has_a_finite_beta():
    box = ", ".join(f"-1 <= x{j} <= 1" for j in range(10))
    bound = sg.smoothness("-" + "*".join(f"cos(x{j})" for j in range(10)), on=box, timeout=PATIENT)
    assert 0.99 < bound.lower <= bound.upper < sympy.oo


@pytest.mark.parametrize(
    ("call", "f", "on", "formula"),
    [
        (sg.smoothness, "log(1 + exp(x)) + a/2*x^2", None, "a + 1/4"),
        (sg.strong_convexity, "log(1 + exp(x)) + a/2*x^2", None, "a"),
        (sg.gradient_lipschitz, "log(1 + exp(a*x))", None, "a**2/4"),
        (sg.smoothness, "sqrt(x^2 + a)", "a > 0", "1/sqrt(a)"),
        (sg.smoothness, "a*sin(x)", None, "Abs(a)"),
        (sg.smoothness, "a*x^4", "a >= 0", "oo"),
    ],
)
def test_a_constant_is_a_formula_in_the_parameters(call, f, on, formula):
    bound = call(f, parameters="a", on=on, timeout=PATIENT)
    assert str(bound.exact) == formula
    assert str(sg.recheck(bound.certificate(), timeout=PATIENT).exact) == formula


def test_the_default_step_of_the_descent_lemma_may_be_a_formula():
    assert sg.check_descent_lemma("log(1 + exp(x)) + a/2*x^2", parameters="a", on="a > 0", timeout=PATIENT)


def test_comparisons_in_pairs_get_a_quarter_of_the_laplacian():
    cycle = " + ".join(f"-log(exp(x{j})/(exp(x{j}) + exp(x{(j + 1) % 4})))" for j in range(4))
    verdict = sg.check_smooth(cycle, 1, timeout=PATIENT)
    assert verdict and "Böhning" in verdict.explain() and sg.recheck(verdict.certificate(), timeout=PATIENT)
    assert sg.check_smooth(cycle, "1 - 10^-30", timeout=PATIENT).status is sg.Status.REFUTED


def test_a_box_is_seen_in_squares_and_in_a_simplex():
    names = [f"x{j}" for j in range(7)]
    quartic, squares = " + ".join(f"{x}^4" for x in names), ", ".join(f"{x}^2 <= 1" for x in names)
    assert sg.strong_convexity(quartic + " + x0*x1^2", on=squares, timeout=PATIENT).exact == -2
    simplex = ", ".join(f"{x} >= 0" for x in names) + f", {' + '.join(names)} <= 1"
    verdict = sg.check_smooth(f"exp(x0*x1) + {quartic}", 30, on=simplex, timeout=PATIENT)
    assert verdict and "On this domain its" in verdict.explain()


def test_one_exact_number_is_preferred_to_formulas_that_differ():
    assert sg.smoothness("a*log(1 + exp(x))", parameters="a", on="-1 <= a <= 1", timeout=PATIENT).exact == Rational(
        1, 4
    )
    assert str(sg.smoothness("a*log(1 + exp(x))", parameters="a", on="0 <= a <= 1", timeout=PATIENT)) == "β = a/4"


@pytest.mark.parametrize(
    ("constant", "f", "on", "value"),
    [
        (sg.smoothness, "x^4", "-r <= x <= r, r > 0", "12*r**2"),
        (sg.smoothness, "-log(x)", "x >= r, r > 0", "r**(-2)"),
        (sg.strong_convexity, "exp(x)", "-r <= x <= r, r > 0", "exp(-r)"),
        (sg.gradient_lipschitz, "x^3", "-2r <= x <= r, r > 0", "12*r"),
    ],
)
def test_a_constant_at_an_end_that_moves_with_a_parameter(constant, f, on, value):
    bound = constant(f, parameters="r", on=on)
    assert str(bound.exact) == value
    assert str(sg.recheck(bound.certificate()).exact) == value


QUOTIENT = "(log10(x^2 + 2)/(asinh(x)^2 + 1))^2"


@pytest.mark.parametrize(
    ("more", "names", "on"),
    [("0", "x y", {"y": [-2, 0]}), ("y^2/1000", "x y", {}), ("(y^2 + z^2 + w^2)/1000", "x y z w", {"y": [-2, 0]})],
)
@pytest.mark.long
def test_a_variable_that_adds_no_curvature_costs_no_digits(more, names, on):
    bound = sg.smoothness(f"{QUOTIENT} + {more}", variables=names, on={"x": [0, "1/2"]} | on, timeout=PATIENT)
    assert 0.01090617152 < bound.lower <= bound.upper < 0.01090617153


def test_on_a_box_a_finite_end_comes_before_the_attempt_at_the_exact_one(monkeypatch):
    ends = []
    monkeypatch.setattr(_Hunt, "_exactly", lambda hunt, effort: ends.append(hunt.estimate.high) or True)
    bound = sg.smoothness("2y/((y x)^2 + 1)", on={"x": [0, "1/10"], "y": [-2, "-19/10"]}, timeout=PATIENT)
    assert len(ends) == 1 and 32 <= bound.upper < 100
