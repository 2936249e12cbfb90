"""Each wrong value that an assertion meets makes it fail, beside the nearest code that is right."""

import math
import sys

import numpy as np
import pytest
import sympy
from numpy.linalg import norm

import symgd as sg
from symgd.testing import Inconclusive, assert_descends, assert_gradient, assert_hessian

HUBER = "Piecewise((x^2/2, abs(x) <= 1.345), (1.345*(abs(x) - 1.345/2), True))"
SOFTPLUS = "max(x, 0) + log(1 + exp(-abs(x)))"
NORM, CUBED = "sqrt(x^2 + y^2)", "(x^2 + y^2)^(3/2)"
LOG_SUM_EXP = "log(exp(x) + exp(y) + exp(z))"
SINC = "Piecewise((1, x = 0), (sin(x)/x, True))"
X, Y = np.array([[1, 2], [-2, 0.5], [0.3, -1], [4, 1]]), np.array([1, -1, 1, -1])
DATA = {"a": X[:, 0], "b": X[:, 1], "y": Y}
HINGE = sg.FiniteSum("max(0, 1 - y*(u*a + v*b))", DATA, variables="u v")
STABLE = sg.FiniteSum(SOFTPLUS.replace("(x", "(u*a + v*b"), {"a": X[:, 0], "b": X[:, 1]}, variables="u v")
both_formats = pytest.mark.parametrize("dtype", [np.float64, np.float32])


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def autograd(z):
    """The slope of SOFTPLUS when max and abs each choose their own at 0."""
    return (z > 0) - np.sign(z) * sigmoid(-abs(z))


def unit(w):
    return w / norm(w) if w.any() else w


def softmax(w):
    return np.exp(w) / np.exp(w).sum()


def failure(assertion, *args, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*args, **options)
    assert not isinstance(caught.value, Inconclusive)
    return str(caught.value)


GRADIENTS = [
    (HUBER, lambda w: np.clip(w, -1.345, 1.345), lambda w: np.where(abs(w) < 1.346, w, 1.345 * np.sign(w)), "1.345"),
    (
        HUBER,
        lambda w: np.where(abs(w) < 1.345, w, 1.345 * np.sign(w)),
        lambda w: (abs(w) < 1.345) * w + (abs(w) > 1.345) * 1.345 * np.sign(w),
        "is 0 and should be",
    ),
    (SOFTPLUS, sigmoid, autograd, "is 0 and should be 0.5"),
    (STABLE, lambda w: sigmoid(X @ w) @ X / 4, lambda w: autograd(X @ w) @ X / 4, "u = 0, v = 0"),
    ("relu(x - 0.7) - relu(0.7 - x)", lambda x: 1, lambda x: float(x != 0.7), "x = 0.7\n"),
    (CUBED, lambda w: 3 * norm(w) * w, lambda w: 3 * (w @ w) * w / norm(w), "is nan and should be 0"),
    (
        "((x - 0.1)^2 + (y - 7)^2)^(3/2)",
        lambda w: 3 * norm(d := w - np.array([0.1, 7], w.dtype)) * d,
        lambda w: 3 * (d := w - np.array([0.1, 7], w.dtype)) @ d * d / norm(d),
        "x = 0.1, y = 7\n",
    ),
    ("abs(x)^1.5", lambda x: 1.5 * np.sign(x) * abs(x) ** 0.5, lambda x: 1.5 * abs(x) ** 1.5 / x, "x = 0\n"),
    ("x^1.5", lambda x: 1.5 * x**0.5, lambda x: 1.5 * x / x**0.5, "x = 0\n"),
    ("sqrt(relu(x))", lambda x: 0.5 / x**0.5 if x > 0 else 0, lambda x: (x > 0) * 0.5 / np.sqrt(x), "x = -1\n"),
    (
        SINC,
        lambda x: (x * np.cos(x) - np.sin(x)) / x**2 if x else 0,
        lambda x: (x * np.cos(x) - np.sin(x)) / x**2 if x else 1,
        "is 1 and should be 0",
    ),
    ("abs(x - 0.3)", lambda x: np.sign(x - 0.3), lambda x: (x - 0.3) / abs(x - 0.3), "is nan and should be between"),
    ("relu(x)", lambda x: np.heaviside(x, 0.5), lambda x: np.heaviside(x, -0.1), "between 0 and 1"),
    ("relu(x - 250)", lambda x: x >= 250, lambda x: x > 251, "x = 25"),
    (
        "abs(exp(x) - 3)",
        lambda x: np.sign(np.exp(x) - 3) * np.exp(x),
        lambda x: np.sign(x - 1.1) * np.exp(x),
        "x = 1.1\n",
    ),
    ("-abs(x)", lambda x: -np.sign(x), lambda x: -np.sign(x) if x else 2, "between -1 and 1"),
    (NORM, unit, lambda w: w / norm(w), "nan"),
    (NORM, lambda w: unit(w) if w.any() else [0.6, -0.8], lambda w: unit(w) if w.any() else [0.8, -0.8], "subgrad"),
    ("max(x, y)", lambda w: np.eye(2)[np.argmax(w)], lambda w: w == w.max(), "[1, 1] is not a subgradient"),
    (
        "max(x, y, z) + sin(x)",
        lambda w: (w == w.max()) / (w == w.max()).sum() + [np.cos(w[0]), 0, 0],
        lambda w: (w > np.sort(w)[1]) + np.array([np.cos(w[0]), 0, 0]),
        "subgradient",
    ),
    ("relu(x) - relu(-x)/10", lambda x: 1 if x > 0 else 0.1, lambda x: (x > 0) + (x < 0) / 10, "subgradient"),
    (HINGE, lambda w: -((Y * (X @ w) < 1) * Y) @ X / 4, lambda w: -((Y * (X @ w) < 0.999) * Y) @ X / 4, "entry"),
    (
        "relu(x^2 + y^2 - 0.01)",
        lambda w: 2 * w * (w @ w > 0.01),
        lambda w: 2 * w * (w @ w > 0.0101),
        "entry",
    ),
    (
        "((x - 3)^2 + (y + 1/4)^2)/2",
        lambda w: w - [3, -0.25],
        lambda w: norm(d := w - [3, -0.25]) * d / norm(d),
        "x = 3, y = -0.25\n",
    ),
    ("cosh(x)", np.sinh, lambda x: np.sinh(x) if abs(x) < 70 else np.nan, "nan"),
    (
        "max(x + y, 0) - max(-x - y, 0)",
        lambda w: [1, 1],
        lambda w: np.sign([w.sum(), w.sum()]) ** 2,
        "is 0 and should be 1",
    ),
    ("x^2 + y^2", lambda w: 2 * w, lambda w: 2 * w[:, None], "shape (2, 1) in place of (2,)"),
    ("x^2 + y^2", lambda w: sympy.Matrix(2 * w), lambda w: 2 * w[None], "shape (1, 2) in place of (2,)"),
    ("exp(x) + y", lambda w: [np.exp(w[0]), 1], lambda w: [np.exp(min(w[0], 90)), 1], "x = 9"),
]


@both_formats
@pytest.mark.parametrize(("f", "right", "wrong", "message"), GRADIENTS)
def test_gradients(f, right, wrong, message, dtype):
    assert_gradient(right, f, dtype=dtype, cases=20)
    assert message in failure(assert_gradient, wrong, f, dtype=dtype, cases=20)


HESSIANS = [
    (HUBER, lambda x: abs(x) <= 1.345, lambda x: abs(x) <= 1.35, "is 1 and should be 0"),
    (HUBER, lambda x: abs(x) < 1.345, lambda x: (1 - (abs(x) - 1.345) / abs(abs(x) - 1.345)) / 2, "nan"),
    (SOFTPLUS, lambda x: sigmoid(x) * sigmoid(-x), lambda x: np.sign(x) ** 2 * sigmoid(x) * sigmoid(-x), "be 0.25"),
    ("abs(x)^2", lambda x: 2, lambda x: 2 * np.sign(x) ** 2, "is 0 and should be 2"),
    ("relu(x)^2 + relu(-x)^2", lambda x: 2, lambda x: 2 * (x > 0) + 2 * (x < 0), "is 0 and should be 2"),
    ("relu(x)^2 + relu(-y)^2", lambda x, y: np.diag([x > 0, y <= 0]) * 2, lambda w: 2 * np.eye(2)[None], "shape"),
    (
        CUBED,
        lambda w: 3 * norm(w) * (np.eye(2) + np.outer(unit(w), unit(w))),
        lambda w: 3 * (norm(w) * np.eye(2) + np.outer(w, w) / norm(w)),
        "is nan and should be 0",
    ),
]


@both_formats
@pytest.mark.parametrize(("f", "right", "wrong", "message"), HESSIANS)
def test_hessians(f, right, wrong, message, dtype):
    assert_hessian(right, f, dtype=dtype, cases=20)
    assert message in failure(assert_hessian, wrong, f, dtype=dtype, cases=20)


@both_formats
def test_nothing_is_asked_where_the_derivative_is_infinite(dtype):
    assert_gradient(lambda x: np.sign(x) / 2 / abs(x) ** 0.5, "sqrt(abs(x))", dtype=dtype, cases=20)
    assert_gradient(lambda x: 1 / math.sqrt(1 - x * x), "asin(x)", dtype=dtype, cases=20)
    assert_hessian(lambda w: (np.eye(2) - np.outer(w, w) / (w @ w)) / norm(w), NORM, dtype=dtype, cases=20)
    assert_gradient(lambda x: 0.5 / np.sqrt(x), "sqrt(x)", dtype=dtype, points=[0, 1])
    assert "no gradient" in failure(assert_gradient, lambda x: 0.5 * np.sqrt(x) / x, "sqrt(x)", points=[0, 1])


@pytest.mark.parametrize("options", [{"dtype": np.float32}, {"on": dict.fromkeys("xyz", (-1000, 1000))}])
def test_an_overflow_fails_where_the_truth_is_finite(options):
    options = {"cases": 5, **options}
    assert_gradient(lambda w: softmax(w - w.max()), LOG_SUM_EXP, **options)
    assert "is nan and should be" in failure(assert_gradient, softmax, LOG_SUM_EXP, **options)
    assert "overflowed" in failure(assert_descends, lambda w: w - softmax(w), LOG_SUM_EXP, **options)
    assert "nan" in failure(assert_hessian, lambda w: np.diag(p := softmax(w)) - np.outer(p, p), LOG_SUM_EXP, **options)
    assert_gradient(sigmoid, "softplus(x) + softplus(y) + softplus(z)", **options)
    assert_gradient(np.sinh, "cosh(x) + cosh(y) + cosh(z)", **options)


def test_an_overflow_that_leaves_no_trace_fails():
    assert "OverflowError" in failure(assert_gradient, lambda x: 1 / (1 + math.exp(-10 * x)), "softplus(10x)/10")
    slope, options = lambda x: np.exp(x) / np.sqrt(1 + np.exp(2 * x)), {"dtype": np.float32}
    assert "is 0 and should be 1" in failure(assert_gradient, slope, "asinh(exp(x))", **options)
    assert_gradient(slope, "asinh(exp(x))", on="x <= 40", **options)


def test_listed_points():
    assert "nan" in failure(assert_gradient, lambda w: w / norm(w), NORM, points=[(0, 0), (1, 1)])
    assert_gradient(lambda w: w / norm(w), NORM, points=[(0, 1), (1, 1)])
    assert_gradient(np.exp, "exp(x)", points=[1, 1000])
    assert "-inf" in failure(assert_gradient, lambda x: np.exp(x) if x < 800 else -np.inf, "exp(x)", points=[1, 1000])
    assert_gradient(lambda x: np.sign(x - 1 / 3), "abs(x - 1/3)", points=[1 / 3, 1], dtype=np.float32)
    with pytest.raises(sg.InputError, match="too large for float32"):
        assert_gradient(np.cos, "sin(x)", points=[1e50], dtype=np.float32)


def test_a_listed_point_where_one_entry_is_infinite():
    f, points = "sqrt(x) + y^2", [(0, 1), (1, 1)]
    assert_gradient(lambda x, y: (0.5 / np.sqrt(x) if x else 0, 2 * y), f, points=points)
    assert "no gradient" in failure(assert_gradient, lambda x, y: (-np.inf, 2), f, points=points[:1])
    assert "no gradient" in failure(assert_gradient, lambda x, y: (np.inf, 3), f, points=points[:1])


def test_only_an_overflow_excuses_nan():
    assert "nan" in failure(assert_gradient, lambda x: np.exp(x) if x < 800 else np.nan, "exp(x)", points=[1, 1000])
    assert_gradient(lambda x: 2 * np.exp(x) - np.exp(x), "exp(x)", points=[1, 1000])


def test_a_masked_entry_or_text_is_no_number():
    assert_gradient(lambda w: np.ma.array(2 * w), "x^2 + y^2", cases=3)
    assert "nan" in failure(assert_gradient, lambda w: np.ma.array(2 * w, mask=[1, 0]), "x^2 + y^2")
    assert "not one array of numbers" in failure(assert_gradient, lambda w: list(map(str, 2 * w)), "x^2 + y^2")


def test_a_concave_kink_needs_a_supergradient():
    assert_gradient(lambda w: (w == w.min()) / (w == w.min()).sum(), "min(x, y)", cases=5)
    assert "not a supergradient" in failure(assert_gradient, lambda w: w == w.min(), "min(x, y)", cases=5)


def test_an_answer_lies_between_two_pieces():
    f, points = "max(x, y)^3", [(1, 1), (2, 1)]
    assert_gradient(lambda w: 3 * w**2 * (w == w.max()) / (w == w.max()).sum(), f, points=points)
    assert "does not lie between" in failure(assert_gradient, lambda w: 3 * w**2 * (w == w.max()), f, points=points)


def test_guards_against_dividing_by_zero_pass():
    assert_gradient(lambda w: w / max(norm(w), 1e-12), NORM, cases=20)
    assert_gradient(lambda w: w / (norm(w) + 1e-8), NORM, dtype=np.float32, cases=20)
    assert_gradient(lambda x: (abs(x + 1e-6) - abs(x - 1e-6)) / 2e-6, "abs(x)", rtol=1e-6, cases=20)


def test_a_value_that_looks_wrong_never_passes(monkeypatch):
    def undecided(*arguments):
        raise sg.Undecided("it is too hard")

    monkeypatch.setattr("symgd.testing.truth.gradient_at", undecided)
    with pytest.raises(Inconclusive, match="too hard"):
        assert_gradient(lambda x: np.cos(x) + (x != 0), "sin(x) + sin(sin(x)) - sin(relu(sin(x)) - relu(-sin(x))) + x")


def shrunk(w, amount):
    return np.sign(w) * np.maximum(abs(w) - amount, 0)


TARGETS = Y + X[:, 0]
RIDGE = sg.ridge(X, TARGETS, lam=0.1, offset=False)
STEPS = [
    ("(x - 1)^2", lambda w: w - (w - 1) / 2, lambda w: w - (w - 1) / 2 if w != 1 else w + 5, 0.25),
    (
        RIDGE,
        lambda w: w - 0.05 * (X.T @ (X @ w - TARGETS) / 2 + 0.2 * w),
        lambda w: w - 0.05 * (X.T @ (X @ w - TARGETS) / 2),
        None,
    ),
    (
        RIDGE,
        lambda w: np.linalg.solve(X.T @ X + 0.4 * np.eye(2), X.T @ TARGETS),
        lambda w: np.linalg.lstsq(X, TARGETS)[0],
        0.05,
    ),
    (SOFTPLUS, lambda w: w - 4 * sigmoid(w), lambda w: w - 4 * autograd(w), 4),
    (
        HUBER,
        lambda w: w - np.clip(w, -1.345, 1.345),
        lambda w: w - (abs(w) < 1.345) * w - (abs(w) > 1.345) * 1.345 * np.sign(w),
        1,
    ),
    ("abs(x) + (x - 1/2)^2/2", lambda w: shrunk(w / 2 + 0.25, 0.5), lambda w: w / 2 + 0.25 - np.sign(w) / 2, None),
    ("abs(x - 0.3)", lambda w: 0.3 + shrunk(w - 0.3, 1), lambda w: 0.3 + shrunk(w - 0.3, 1) + (w == 0.3), None),
    (NORM, lambda w: unit(w) * shrunk(norm(w), 1), lambda w: w / norm(w) * shrunk(norm(w), 1), None),
    (NORM + " + 2x", lambda w: w - [1, 0], lambda w: w - [1, 0] if w[0] > -50 else 0 * w, None),
    ("cosh(x)", lambda w: w - np.tanh(w), lambda w: w - np.tanh(w) if w < 90 else w * 1e20, None),
    ("x^2 + y^2", lambda w: w / 2, lambda w: w[:, None] / 2, 0.25),
]


@both_formats
@pytest.mark.parametrize(("f", "right", "wrong", "step"), STEPS)
def test_steps(f, right, wrong, step, dtype):
    assert_descends(right, f, step, dtype=dtype, cases=20)
    failure(assert_descends, wrong, f, step, dtype=dtype, cases=20)


def test_a_step_from_a_stationary_point():
    assert "goes uphill" in failure(assert_descends, lambda w: w + 5, "(x-1)^2", points=[1, -10])


def recorded(w, begin, record, steps=(1.5, 0.5)):
    """Uphill, and then to the minimiser."""
    w, path = begin(w), []
    for step in steps:
        w -= step * 2 * w
        path.append(record(w))
    return path


def yielded(w):
    w = np.array(w)
    for step in (1.5, 0.5):
        w -= step * 2 * w
        yield w


def in_lists(w):
    w, path = list(w), []
    for i in (0, 1):
        w[i] /= 2
        path.append(w)
    return path


class Optimiser:
    def run(self, w):
        self.w, self.history = w.copy(), []
        for step in (1.5, 0.5):
            self.w -= step * 2 * self.w
            self.history.append(self.w)
        return self.history


@pytest.mark.parametrize(
    "update",
    [
        lambda w: recorded(w, np.asarray, np.asarray),
        lambda w: recorded(w, np.array, np.asarray),
        lambda w: [w, *recorded(w, np.array, np.ravel)],
        lambda w: [w, *recorded(w, np.asarray, np.array, (0.1, 0.1))],
        lambda w: recorded(w, np.array, np.asarray, (0.1, 0.1)),
        lambda w: list(yielded(w)),
        lambda w: np.array(recorded(w, np.asarray, np.asarray)),
        lambda w: [point.tolist() for point in recorded(w, np.array, np.asarray)],
        in_lists,
        Optimiser().run,
    ],
)
def test_an_array_that_is_recorded_and_then_changed_is_reported(update):
    tracer = sys.gettrace()
    assert "changed in place" in failure(assert_descends, update, "x^2 + y^2")
    assert sys.gettrace() is tracer


def test_a_run_that_stops_moving_may_repeat_an_array():
    def update(w):
        path = [w]
        for _ in range(4):
            if w.any():
                w = w.copy()
                w -= w
            path.append(w)
        return path

    assert_descends(update, "x^2 + y^2", step=0.5, cases=10)
    assert_descends(lambda w: np.array(update(w)), "x^2 + y^2", step=0.5, cases=10)
    assert_descends(lambda w: np.array(recorded(w, np.asarray, np.array, (0.5, 0.5))), "x^2 + y^2", cases=10)
    assert_descends(lambda w: recorded(w, np.asarray, np.array, (0.1, 0.1)), "x^2 + y^2", step=0.1, cases=10)
    assert "uphill" in failure(assert_descends, lambda w: recorded(w, np.asarray, np.array), "x^2 + y^2")
