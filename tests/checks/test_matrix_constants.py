"""β-smoothness, μ and L for matrices of every size."""

import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline

OPTIONS = {
    "variables": "w",
    "shapes": {"X": "n x d", "y": "n", "w": "d", "v": "d", "lam": "scalar", "S": "d x d symmetric"},
    "on": "lam >= 0",
}
RIDGE = "1/n*||X w - y||^2 + lam*||w||^2"
LOGISTIC = "mean(log(1 + exp(X w)) - y .* X w) + lam/2*||w||^2"
LAM, N = sympy.symbols("lam n")


@pytest.mark.parametrize(
    ("f", "enough", "too_small"),
    [
        (RIDGE, "2/n*λmax(X^T X) + 2λ", "1.999/n*λmax(X^T X) + 2λ"),
        (RIDGE, r"2\lambda_{\max}(X^\top X/n + \lambda I)", "2 lambda_max(X^T X/n)"),
        (RIDGE, "2 ||X||_2^2/n + 2 lam", "2 ||X||_2/n + 2 lam"),
        (RIDGE, "2 ||X||_F^2/n + 2 lam", "2 ||X||_F^2/(n d) + 2 lam"),
        (LOGISTIC, "λmax(X^T X)/(4n) + lam", "λmax(X^T X)/(5n) + lam"),
        ("(v^T w)^2", "2 v^T v", "v^T v"),
        ("w^T S w", "2 λmax(S)", "2 tr(S)"),
        ("||w||^2", 2, 1.9),
    ],
)
def test_a_constant_that_is_enough_beside_one_that_is_not(f, enough, too_small):
    assert sg.check_smooth(f, enough, **OPTIONS).status == "proved"
    assert sg.check_smooth(f, too_small, **OPTIONS).status == "refuted"


def test_the_derived_constant_is_accepted():
    assert sg.check_smooth(RIDGE, sg.smoothness(RIDGE, **OPTIONS).exact, **OPTIONS).status == "proved"


def test_a_kink_is_not_smooth():
    assert sg.check_smooth("||w||_1", 1000, **OPTIONS).status == "refuted"
    assert sg.check_smooth("-||w||_1", 0, **OPTIONS).status != "proved"


@pytest.mark.parametrize("beta", ["w^T w", "λmax(w w^T)", "X^T X", "λmax(X)", "λmax(0, lam)", None])
def test_beta_is_a_scalar_in_the_data(beta):
    with pytest.raises(sg.InputError):
        sg.check_smooth(RIDGE, beta, **OPTIONS)


def test_strong_convexity():
    assert sg.strong_convexity(RIDGE, **OPTIONS).exact == 2 * sympy.Symbol("λmin(X^T X)") / N + 2 * LAM
    assert sg.strong_convexity(LOGISTIC, **OPTIONS).exact == LAM
    assert sg.strong_convexity("sum(max(0, 1 - y .* X w)) + lam ||w||^2", **OPTIONS).exact == 2 * LAM


def test_terms_that_grow_faster_may_add_to_mu():
    assert sg.strong_convexity("||w||^2 + sum(exp(w) + exp(-w))", **OPTIONS).exact == 4
    bound = sg.strong_convexity("||w||^2 + sum(exp(w) + 2 exp(-w))", **OPTIONS)
    assert 2 <= bound.lower <= 2 + 2 * sympy.sqrt(2) <= bound.upper
    assert sg.strong_convexity("||w||^2 - ||w||_1", **OPTIONS).lower == -sympy.oo


def test_the_lipschitz_constant_looks_at_both_ends():
    assert sg.gradient_lipschitz(LOGISTIC, **OPTIONS).exact == sg.smoothness(LOGISTIC, **OPTIONS).exact
    assert sg.gradient_lipschitz("-3 ||w||^2", **OPTIONS).exact == 6


@pytest.mark.parametrize(
    ("call", "arguments", "on"),
    [
        (sg.check_convex, ["x^4 + x^3 + x^2"], None),
        (sg.check_convex, ["x^3"], "x > 0"),
        (sg.check_smooth, ["x^3", 11], "0 < x < 2"),
        (sg.check_equal, ["asinh(x)", "log(x + sqrt(x^2 + 1))"], None),
        (sg.smoothness, ["x^3"], "0 < x < 2"),
        (sg.strong_convexity, ["x^4 + x^3 + x^2"], None),
        (sg.gradient_lipschitz, ["sin(x)"], None),
    ],
)
def test_what_is_decided_for_a_formula_is_decided_with_shapes(call, arguments, on):
    with inline():
        plain, shaped = (call(*arguments, on=on, shapes=shapes) for shapes in (None, {"x": "scalar"}))
    if isinstance(plain, sg.Bound):
        assert shaped.exact == plain.exact is not None
    else:
        assert shaped.status == plain.status != "unknown"


def test_the_scalar_prover_settles_each_term_of_a_sum():
    with inline():
        assert sg.check_convex("sum(w^4 + w^3 + w^2)", **OPTIONS) and sg.check_convex(
            "sum(w^4) + sum(w^3) + w^T w", **OPTIONS
        )
        assert sg.check_smooth("sum(max(0, X w)^2)", "2 λmax(X^T X)", **OPTIONS)
        assert sg.smoothness("sum(sigmoid(w))", **OPTIONS).upper == sympy.sqrt(3) / 18
