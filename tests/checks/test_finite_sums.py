from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline
from symgd.inputs import finite_sum

DATA = Path(__file__).parents[1] / "data"
TINY = sympy.Rational(1, 10**30)
SMALL = {"x": [1, 2, -1, 3], "y": [1, -1, 1, 1]}
LONG = {"x": np.arange(50_000) % 7 - 3, "y": np.arange(50_000) % 11}


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


@pytest.fixture(scope="module")
def diabetes():
    table = pd.read_csv(DATA / "diabetes.csv")
    return sg.ridge(table.iloc[:, :-1], table.progression, lam="0.1")


@pytest.fixture(scope="module")
def iris():
    table = pd.read_csv(DATA / "iris-two-species.csv")
    return sg.logistic(table.iloc[:, :-1], table.virginica, lam="0.01")


def digits(bound):
    assert bound.lower == bound.exact == bound.upper
    return str(bound.exact.evalf(20))


def test_reference_constants(diabetes, iris):
    assert digits(sg.smoothness(diabetes)) == digits(sg.gradient_lipschitz(diabetes)) == "147185.04341134087222"
    assert digits(sg.strong_convexity(diabetes)) == "0.0066446507827444753227"
    assert digits(sg.smoothness(iris)) == "19.118788704065254825"
    assert sg.strong_convexity(iris).exact == 0
    assert sg.check_convex(diabetes) and sg.check_convex(iris)


def test_without_an_offset_logistic_regression_is_strongly_convex():
    assert sg.strong_convexity(sg.logistic(SMALL["x"], SMALL["y"], lam=3, offset=False)).exact == 6


@pytest.mark.parametrize("name", ["diabetes", "iris"])
def test_smoothness_stops_at_beta(name, request):
    model = request.getfixturevalue(name)
    beta = sg.smoothness(model).exact
    assert sg.check_smooth(model, beta).status == "proved"
    below = sympy.Rational(beta.evalf(50)) - TINY
    witness = sg.check_smooth(model, below).witness
    v = sympy.Matrix([witness.direction[variable] for variable in model.variables])
    assert (v.T * sg.hessian(model, at=witness.points[0]) * v)[0] > below * v.dot(v)


def test_the_descent_lemma(diabetes, iris):
    assert sg.check_descent_lemma(diabetes) and sg.check_descent_lemma(iris) and sg.check_descent_lemma(iris, "1/20")
    for model, step in ((diabetes, sympy.Rational(1, 147185)), (iris, sympy.Rational(1, 10))):
        (start,) = sg.check_descent_lemma(model, step).witness.points
        w, slope = sympy.Matrix([start[name] for name in model.variables]), sg.gradient(model, start).evalf(40)
        f = sympy.lambdify(sympy.symbols(model.variables), model.expression, "math")
        assert f(*(w - step * slope)) > f(*w) - step / 2 * slope.dot(slope)
    above = 1 / sympy.Rational(sg.smoothness(diabetes).exact.evalf(60)) + TINY
    assert sg.check_descent_lemma(diabetes, above).status == "refuted"


def test_a_box_away_from_zero_does_not_claim_the_curvature_at_zero():
    model = sg.logistic(LONG["x"], LONG["y"] > 4)
    whole = sg.smoothness(model)
    assert sg.smoothness(model, on="-1 <= theta0 <= 1").exact == whole.exact
    far = sg.smoothness(model, on="50 <= theta0 <= 51, 0 <= theta1 <= 1")
    assert far.exact is None and far.lower <= 0 and far.upper >= whole.exact
    assert sg.check_smooth(model, "1/100", on="50 <= theta0 <= 51, 0 <= theta1 <= 1").status != "refuted"
    assert sg.strong_convexity(model, on="-1 <= theta0 <= 1, -1 <= theta1 <= 1").upper > 0


def test_many_features_are_enclosed():
    X = np.random.default_rng(0).integers(-9, 10, size=(60, 40))
    model = sg.least_squares(X, X[:, 0], offset=False)
    spectrum = np.linalg.eigvalsh(X.T @ X / 30)
    for bound, value in ((sg.smoothness(model), spectrum[-1]), (sg.strong_convexity(model), spectrum[0])):
        assert bound.lower < bound.upper
        assert (float(bound.lower), float(bound.upper)) == pytest.approx((value, value), rel=1e-10)
    assert sg.strong_convexity(sg.least_squares(X[:30], X[:30, 0])).exact == 0


def test_other_losses_are_judged_by_one_row():
    for loss in ("log(cosh(a*x + b - y))", "abs(a*x + b - y)", "exp(a*x + b) - y*(a*x + b)", "exp(a*x) + abs(b - y)"):
        assert sg.check_convex(sg.FiniteSum(loss, LONG, regularizer="abs(a)")).status == "proved"
    assert sg.check_convex(sg.FiniteSum("log(1 + (a*x - y)^2)", LONG), timeout=2).status != "proved"
    assert sg.check_convex(sg.FiniteSum("abs(a*x - y)", SMALL, regularizer="-a^2/1000")).status == "refuted"


def test_constants_of_another_link():
    square = sympy.Rational(int((LONG["x"] ** 2).sum()), 50_000)
    model = sg.FiniteSum("log(cosh(a*x))", LONG, regularizer="a^2")
    assert sg.smoothness(model).exact == square + 2
    assert sg.strong_convexity(sg.FiniteSum("exp(a*x - y)", LONG, regularizer="a^2")).lower == 2
    shifted = sg.smoothness(sg.FiniteSum("cos(a*x + y)", {"x": [2] * 13, "y": [3] * 13}))
    assert (float(shifted.lower), shifted.upper) == (pytest.approx(-4 * np.cos(3)), 4)
    waves = sg.FiniteSum("cos(a*x)", LONG, regularizer="-a^2")
    assert sg.strong_convexity(waves).lower == -square - 2
    assert sg.gradient_lipschitz(waves).upper == square + 2
    assert sg.smoothness(sg.FiniteSum("cos(a*x)", LONG, regularizer="abs(a)")).upper == sympy.oo


def test_the_mean_of_the_row_gradients_is_the_gradient():
    X, y = [[1, "0.5"], [2, -3], ["1/3", 4]], [1, 0, 1]
    for make, labels in ((sg.ridge, y), (sg.logistic, y)):
        rows = [sg.gradient(make([row], [label], lam="0.1")) for row, label in zip(X, labels, strict=True)]
        assert (sum(rows, sympy.zeros(3, 1)) / 3 - sg.gradient(make(X, labels, lam="0.1"))).expand() == sympy.zeros(
            3, 1
        )


def test_derivatives_agree_with_the_sum_written_out():
    model, at = sg.logistic(SMALL["x"], SMALL["y"], lam="1/2"), ["1/3", -1]
    plain, values = sg.Objective(model), dict(zip(sympy.symbols("theta1 theta0"), [0.25, 2], strict=True))
    for call in (sg.gradient, sg.hessian, lambda f: sympy.Matrix([sg.taylor(f, at, 3).polynomial])):
        assert (call(model) - call(plain)).subs(values).evalf(30).norm() < 1e-13


@pytest.mark.parametrize("loss", ["softplus(-y*(a*x + b))", "log(cosh(a*x + b - y))"])
def test_long_data_gives_digits_at_a_point(loss, monkeypatch):
    model, at = sg.FiniteSum(loss, SMALL, regularizer="a^2"), ["1/3", -1]
    calls = (sg.gradient, sg.hessian, sg.eigenvalues)
    exact = [sympy.Matrix(call(model, at)) for call in calls]
    monkeypatch.setattr(finite_sum, "MAX_WRITTEN_OUT", 1)
    for call, expected in zip(calls, exact, strict=True):
        found = sympy.Matrix(call(model, at))
        assert all(value.is_Float for value in found) and (found - expected.evalf(60)).norm() < 1e-48


def test_long_data_stays_exact_at_zero():
    model = sg.logistic(LONG["x"], LONG["y"] > 4)
    assert sg.eigenvalues(model, at=[0, 0])[-1].equals(sg.smoothness(model).exact)
    assert sg.taylor(model, [0, 0], 2).polynomial.coeff(sympy.Symbol("theta0"), 2) == sympy.Rational(1, 8)
    with pytest.raises(sg.LimitError):
        sg.gradient(model)


def test_a_model_that_is_flat_at_the_origin():
    assert sg.smoothness(sg.FiniteSum("sigmoid(a*x)", {"x": range(13)})).lower == 0
