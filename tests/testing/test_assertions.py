import math

import mpmath
import numpy as np
import pytest
import scipy.sparse

import symgd as sg
from symgd.testing import (
    Inconclusive,
    assert_convex,
    assert_descends,
    assert_gradient,
    assert_hessian,
    assert_smooth,
    assert_taylor_bound,
)

ROSENBROCK = "100*(y - x^2)^2 + (1 - x)^2"
COLUMN = np.array([[1.0], [3.0]])


def rosenbrock(w):
    return np.array([-400 * w[0] * (w[1] - w[0] ** 2) - 2 * (1 - w[0]), 200 * (w[1] - w[0] ** 2)])


def failure(assertion, *args, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*args, **options)
    assert not isinstance(caught.value, Inconclusive)
    return str(caught.value)


@pytest.mark.parametrize(
    ("code", "f", "options"),
    [
        (rosenbrock, ROSENBROCK, {}),
        (rosenbrock, ROSENBROCK, {"dtype": np.float32}),
        (lambda w: rosenbrock(w.astype(np.float32)), ROSENBROCK, {}),
        (lambda w: [float(g) for g in rosenbrock(w.astype(np.float32))], ROSENBROCK, {}),
        (lambda x, y: (y, x), "x*y", {}),
        (math.cos, "sin(x)", {}),
        (np.cos, "sin(x)", {"dtype": "float16"}),
        (lambda x: mpmath.matrix([mpmath.cos(x)]), "sin(x)", {}),
        (lambda w: [2 * w[0]], "x^2", {}),
        (lambda w: np.eye(1) @ w, "x^2/2", {}),
        (lambda x: 1 - math.tanh(x) ** 2, "tanh(x)", {}),
        (lambda x: 4 * x**3 - 1.2 * x**2 + 0.12 * x - 0.004, "(x - 0.1)^4", {}),
        (lambda x: 1e6 * np.cos(1e6 * x), "sin(10^6 x)", {}),
        (lambda x: np.log(x) + 1, "x log(x)", {}),
        (lambda x: 1 / x, "log(x)", {"on": {"x": (1e-9, 2e-9)}}),
        (lambda x: 1.0 if x >= 0 else -1.0, "abs(x)", {}),
        (lambda x: 6 * x, "a x^2", {"parameters": {"a": 3}}),
        (lambda *v: (v[1], v[0]), "x*y", {}),
        (lambda x, y=0: (y, x), "x*y", {}),
        (lambda w: 2 * COLUMN.T.dot(COLUMN.dot(w) - [1, 2]), "(x - 1)^2 + (3x - 2)^2", {}),
        (lambda w, b: (2 * w * b, w * w), "b w^2", {"variables": "w b"}),
        (lambda x: 1 / (1 + np.exp(-x)), "softplus(x)", {"points": [1, -1000, 1000]}),
        (lambda x: 0, "7", {"variables": "x"}),
        (lambda x: (math.sin(x + 1e-5) - math.sin(x - 1e-5)) / 2e-5, "sin(x)", {"rtol": 1e-6}),
    ],
)
def test_correct_gradients_pass(code, f, options):
    assert assert_gradient(code, f, **options) is None


@pytest.mark.parametrize(
    ("code", "f", "options", "message"),
    [
        (lambda w: rosenbrock(w) * [1, -1], ROSENBROCK, {}, "entry [1], ∂f/∂y"),
        (lambda w: rosenbrock(w) * (1 + 1e-11), ROSENBROCK, {}, "dtype=np.float32"),
        (lambda w: rosenbrock(w) * 1.001, ROSENBROCK, {"dtype": np.float32}, "entry"),
        (lambda w: [2e12 * w[0], w[1]], "10^12 x^2 + y^2", {"dtype": np.float32}, "at x = 0, y = 1\n"),
        (lambda x: math.exp(-x), "exp(-x)", {"on": "50 <= x <= 60"}, "at x = 50\n"),
        (lambda x: x, "Piecewise((x^2/2, x < 20), (20x - 200, True))", {}, "at x = 21\n"),
        (lambda x: x * x / x, "x^2/2", {}, "at x = 0\n  entry [0], ∂f/∂x, is nan"),
        (
            lambda w: w * (np.arange(9) != 7),
            "(" + "+".join(f"x{k}^2" for k in range(9)) + ")/2",
            {},
            "x7 = 1, the rest 0",
        ),
        (lambda w: w[:1], "x^2 + y^2", {}, "shape (1,)"),
        (lambda w: w[2], "x^2 + y^2", {}, "IndexError"),
        (lambda w: np.multiply(w, 2, out=w), "x^2 + y^2", {}, "overwrites its argument at x = 0, y = 1\n"),
        (lambda w: (w @ w, 2 * w), "x^2 + y^2", {}, "not one array of numbers"),
        (lambda w, lam: 2 * lam * w, "x^2 + y^2", {}, "when given one number for each variable"),
        (lambda x: 2 * math.sqrt(x) ** 2, "x^2", {}, "at x = -1\n  it raised ValueError"),
        (lambda x: 1 / (1 + np.exp(-x)) * (x < 30), "softplus(x)", {"dtype": np.float32}, "at x = 30\n"),
        (lambda x: np.exp(x) / (1 + np.exp(x)), "softplus(x)", {"points": [1, 1000]}, "is nan and should be 1"),
        (lambda w: None, "x^2", {}, "returned None"),
        (lambda x: 2 * x + 1j, "x^2", {}, "nan"),
    ],
)
def test_wrong_gradients_fail_at_a_small_point(code, f, options, message):
    assert message in failure(assert_gradient, code, f, **options)


def test_hessians():
    assert_hessian(lambda w: 2 * scipy.sparse.eye(2), "x^2 + y^2")
    assert_hessian(lambda x, y: [[1200 * x**2 - 400 * y + 2, -400 * x], [-400 * x, 200]], ROSENBROCK)
    message = failure(assert_hessian, lambda x, y: [[1200 * x**2 - 400 * y + 2, -400 * x], [0, 200]], ROSENBROCK)
    assert "x = 1, y = 0\n  entry [1, 0], ∂²f/∂y∂x, is 0 and should be -400" in message
    assert "should be 2.0000000002" in failure(assert_hessian, lambda x: 2.0, "x^2 + 10^-10 x^2")


def test_a_test_that_cannot_tell_does_not_pass():
    with pytest.raises(Inconclusive, match="rounding"):
        assert_gradient(lambda x: 0.0, "tanh(x)", on="50 <= x <= 60")
    with pytest.raises(Inconclusive, match="no point"):
        assert_gradient(lambda x, y: (y, x), "x*y", on="x^2 + y^2 = 3")
    with pytest.raises(Inconclusive, match="may not move"):
        assert_descends(lambda w: w, "x^2")


def test_descent():
    def in_place(w):
        w -= 0.1 * np.array([10 * w[0], 2 * w[1]])
        return w

    assert_descends(in_place, "5x^2 + y^2", step=0.1)
    assert_descends(in_place, "5x^2 + y^2", step=0.1, dtype=np.float32)
    assert_descends(lambda x: -0.8 * x, "x^2")
    assert "breaks the descent lemma" in failure(assert_descends, lambda x: -1e-6 * x, "x^2", step=0.5 + 5e-7)
    assert "from x = 1 to x = 1.2 goes uphill" in failure(assert_descends, lambda x: 1.2 * x, "x^2")
    assert "undefined" in failure(assert_descends, lambda x: x - 5 * (1 - 1 / x), "x - log(x)", on="x >= 2")


def test_every_step_of_a_run_is_checked():
    assert_descends(lambda w: [w, w / 2, w / 4], "x^2 + y^2", step=0.25)
    assert_descends(lambda w: [1 / 3 + (w - 1 / 3) * 0.1**k for k in range(20)], "(x - 1/3)^2", step=0.45, cases=10)
    assert "step 2 of the run" in failure(assert_descends, lambda w: [w, w / 4, w / 2], "x^2 + y^2")


def test_only_a_proof_passes():
    assert_convex("x^3", on="x >= 0")
    assert_smooth("softplus(x)", "1/4")
    assert_taylor_bound("sin(x)", 0, 1, "abs(x)^3/6")
    assert "x = -1" in failure(assert_convex, "x^3")
    assert "Refuted" in failure(assert_smooth, "softplus(x)", "1/4 - 10^-30")
    assert "Refuted" in failure(assert_taylor_bound, "sin(x)", 0, 1, "abs(x)^3/7")


def test_unknown_does_not_pass(monkeypatch):
    monkeypatch.setattr("symgd.testing.claims.check_convex", lambda f: sg.Verdict.unknown("it is convex"))
    with pytest.raises(sg.Undecided, match="Unknown") as caught:
        assert_convex("x^2")
    assert isinstance(caught.value, AssertionError)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("x^2", np.cos), {}, "your own function first"),
        ((lambda a, b, c: 0, "x^2"), {}, "one array"),
        ((np.cos, "a x"), {"parameters": "a"}, "needs a number for a"),
        ((lambda w, b: (2 * w * b, w * w), "b w^2"), {}, 'variables="w b"'),
        ((np.cos, "x"), {"points": []}, "empty"),
        ((np.cos, "3"), {}, "no variables"),
        ((np.cos, "x"), {"dtype": int}, "dtype"),
        ((np.cos, "x"), {"cases": 0}, "cases"),
        ((np.cos, "x"), {"rtol": 2}, "rtol"),
        ((np.cos, "x"), {"points": 3}, "list of points"),
        ((np.cos, "log(x)"), {"points": [-1]}, "outside"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises(sg.SymgdError, match=message):
        assert_gradient(*arguments, **options)
