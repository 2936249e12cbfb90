"""Copy this file, put your own code in place of the first three functions, and run `pytest` on it."""

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symgd as sg
from symgd import strategies as sgst
from symgd.testing import assert_convex, assert_descends, assert_gradient, assert_hessian, assert_smooth


def ridge_gradient(w, X, y, lam):
    return 2 / len(y) * X.T @ (X @ w - y) + 2 * lam * w


def ridge_hessian(X, lam):
    return 2 / len(X) * X.T @ X + 2 * lam * np.eye(X.shape[1], dtype=X.dtype)


def descend(gradient, w, step, steps):
    """Every point of the run."""
    points = [w]
    for _ in range(steps):
        points.append(points[-1] - step * gradient(points[-1]))
    return points


X, Y, LAM = np.array([[1.0, 2.0], [0.5, -1.0], [3.0, 0.1]]), np.array([1.0, 0.0, 2.5]), 0.1
RIDGE = sg.ridge(X, Y, lam=LAM, offset=False)
examples = settings(max_examples=15, deadline=None, derandomize=True)


def numerical_gradient(case):
    slopes = sympy.lambdify([case.variables], list(sg.gradient(case.f)))
    return lambda w: np.array(slopes(w), dtype=float)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_my_derivatives(dtype):
    data, targets = X.astype(dtype), Y.astype(dtype)
    assert_gradient(lambda w: ridge_gradient(w, data, targets, LAM), RIDGE, dtype=dtype)
    assert_hessian(lambda w: ridge_hessian(data, LAM), RIDGE, dtype=dtype)


def test_my_step_size_is_safe():
    step = 0.125
    assert_convex(RIDGE)
    assert_smooth(RIDGE, beta=1 / step)
    assert_descends(lambda w: descend(lambda v: ridge_gradient(v, X, Y, LAM), w, step, 3), RIDGE, step=step)


@examples
@given(sgst.smooth_functions(), st.data())
def test_every_step_obeys_the_descent_lemma(case, data):
    step, gradient = data.draw(sgst.step_sizes(case.beta, safe=True)), numerical_gradient(case)
    near = dict.fromkeys(case.variables, (-5, 5))  # Far out, a formula such as sinh/cosh overflows to nan, and fails.
    assert_descends(lambda w: descend(gradient, w, float(step), 3), case.f, step=step, on=near, cases=10)


@examples
@given(sgst.quadratics(2, min_eigenvalue=1, max_eigenvalue=10), sgst.points(2))
def test_it_converges_at_the_rate_that_theory_gives(case, start):
    best, start = np.array(case.stationary, dtype=float), np.array(start, dtype=float)
    end = descend(numerical_gradient(case), start, float(1 / case.beta), 20)[-1]
    rate = float(1 - case.mu / case.beta)
    assert np.linalg.norm(end - best) <= rate**20 * np.linalg.norm(start - best) + 1e-9
