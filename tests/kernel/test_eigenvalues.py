import numpy as np
import pytest
from flint import fmpq, fmpq_mat

import symgd as sg
from symgd.kernel.formulas.semidefinite import least_has_sign

SIZE = 7
TINY = fmpq(1, 10**60)


@pytest.mark.parametrize(("least", "signs"), [(TINY, [1]), (0, [1, -1]), (-TINY, [-1]), (-3, [-1])])
def test_the_sign_of_the_least_eigenvalue(least, signs):
    ones = fmpq_mat([[1 + (least if i == j else 0) for j in range(SIZE)] for i in range(SIZE)])
    assert [side for side in (1, -1) if least_has_sign(ones, side)] == signs


def test_a_singular_matrix_need_not_be_semidefinite():
    matrix = fmpq_mat([[0, 0], [0, -1]])
    assert least_has_sign(matrix, -1) and not least_has_sign(matrix, 1)


@pytest.mark.parametrize("constant", [sg.smoothness, sg.strong_convexity])
def test_the_ends_for_many_features_are_checked_by_pivots(constant):
    X = np.random.default_rng(0).integers(-9, 10, (50, 34))
    bound = constant(sg.least_squares(X, [1] * 50))
    with_intercept = np.c_[X, np.ones(50)]
    values = np.linalg.eigvalsh(with_intercept.T @ with_intercept / 25)
    assert float(bound.lower) == pytest.approx(values[-1 if constant is sg.smoothness else 0], rel=1e-10)
    assert 0 < float((bound.upper - bound.lower) / bound.lower) < 1e-12
