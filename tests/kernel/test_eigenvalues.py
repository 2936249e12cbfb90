import pytest
from flint import fmpq, fmpq_mat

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
