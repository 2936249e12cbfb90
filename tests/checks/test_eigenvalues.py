import numpy as np
import pytest
import sympy
from sympy import Rational, sqrt

import symgd as sg


def test_quadratics():
    assert sg.eigenvalues("3x^2/2 + 2xy + 3y^2/2") == [1, 5]
    assert sg.eigenvalues("x^2/2 + y^2/2", at=(3, 4)) == [1, 1]
    assert sg.eigenvalues("x^2 - 5y^2") == [-10, 2]
    assert sg.eigenvalues("x1^3 + x1*x2 - x2^2", at=(0, 0)) == [-1 - sqrt(2), sqrt(2) - 1]


def test_three_real_roots_are_real_and_ordered():
    matrix = [[14, 4, 13], [4, 6, 5], [13, 5, 13]]
    values = sg.eigenvalues(sympy.Matrix(matrix))
    assert all(value.is_real and not value.has(sympy.I, sympy.Float) for value in values)
    assert list(map(float, values)) == pytest.approx(np.linalg.eigvalsh(matrix))


def test_floats_are_their_decimals():
    assert sg.eigenvalues(np.array([[0.09, 0.21], [0.21, 0.49]])) == [0, Rational(29, 50)]


def test_close_values_are_ordered_exactly():
    assert sg.eigenvalues([["log(1 + exp(-300))", 0], [0, 0]])[0] == 0


@pytest.mark.parametrize(
    ("f", "at", "is_exact"),
    [
        ("exp(x*y) + x^2", (1, 2), True),
        ("log(exp(x) + exp(y) + exp(z))", (1, 0, 0), True),
        ("exp(x*y) + sin(y*z) + x*z", (1, 2, 3), True),
        ("exp(x*y) + sin(y*z) + x*z*w^2", (1, 2, 3, 1), False),
    ],
)
def test_irrational_entries(f, at, is_exact):
    values = sg.eigenvalues(f, at=at)
    expected = np.linalg.eigvalsh(np.array(sg.hessian(f, at=at).evalf(), dtype=float))
    assert list(map(float, values)) == pytest.approx(expected, abs=1e-10)
    assert is_exact != any(value.has(sympy.Float) for value in values)


def test_formulas_are_ascending_everywhere():
    x, a = sympy.symbols("x a")
    values = sg.eigenvalues("x^4 + y^2")
    assert [[value.subs(x, p) for value in values] for p in (0, 1)] == [[0, 2], [2, 12]]
    assert sg.eigenvalues("x^2 + a*x*y + y^2", parameters="a") == [2 - abs(a), 2 + abs(a)]


@pytest.mark.parametrize(("matrix", "problem"), [([[1, 2], [3, 4]], "symmetric"), ([[1, 2, 3], [2, 1, 3]], "square")])
def test_unfit_matrices(matrix, problem):
    with pytest.raises(sg.InputError, match=problem):
        sg.eigenvalues(matrix)


def test_no_hessian_at_a_kink():
    with pytest.raises(sg.DomainError, match="no Hessian"):
        sg.eigenvalues("x*abs(x)", at=0)


def test_a_large_matrix_has_certified_digits():
    size = 60
    values = sg.eigenvalues(
        [[2 * (i == j) - (abs(i - j) == 1) + (i == j == 0) * 5 for j in range(size)] for i in range(size)]
    )
    matrix = 2 * np.eye(size) - np.eye(size, k=1) - np.eye(size, k=-1)
    matrix[0, 0] = 7
    assert list(map(float, values)) == pytest.approx(np.linalg.eigvalsh(matrix), rel=1e-8)
