"""The extreme eigenvalues of a large or small positive semidefinite matrix of rationals."""

from functools import reduce

from flint import arb, arb_mat, fmpq_mat

from symgd.algebra.algebraic import roots_of
from symgd.algebra.points import settled_sign
from symgd.core.balls import precision, to_fraction
from symgd.core.terms import ZERO, Term, num

MAX_EXACT = 32
"""Up to this size an eigenvalue is given as a root of the characteristic polynomial."""
BITS = 256


def extreme_eigenvalue(matrix: fmpq_mat, largest: bool) -> tuple[Term, Term]:
    """λmax or λmin of a symmetric positive semidefinite matrix: itself twice, or a rational on each side."""
    if matrix.nrows() <= MAX_EXACT:
        # Every root of an irreducible factor is real, so only its first or its last can be extreme.
        roots = roots_of(matrix.charpoly())
        ends = [r for r in roots if r.op != "root" or r.value[1] == (len(r.value[0]) - 2 if largest else 0)]
        best = reduce(lambda a, b: b if (settled_sign(b - a) > 0) == largest else a, ends)
        return best, best
    if not largest and matrix.rank() < matrix.nrows():
        return ZERO, ZERO
    for bits in (BITS, 4 * BITS, 64 * BITS):
        with precision(bits):
            balls = arb_mat(matrix)
            top = largest_eigenvalue(balls if largest else balls.solve(_identity(matrix.nrows()), nonstop=True))
            if top > 0 and top.rel_accuracy_bits() > 20:
                value = top if largest else 1 / top
                return num(to_fraction(value.lower())), num(to_fraction(value.upper()))
    return ZERO, num(sum(int(matrix[k, k].ceil()) for k in range(matrix.nrows())))


def diagonalised(matrix: arb_mat) -> tuple[arb_mat, arb]:
    """A nearly diagonal VᵀAV for a symmetric A within finite balls, and a ball around 1.

    For any V with ‖VᵀV − I‖ ≤ ε < 1, the eigenvalues of VᵀAV are those of A times factors within ε of 1 (Ostrowski).
    The ball holds those factors. Floats only choose V.
    """
    import numpy as np

    size = matrix.nrows()
    unit = max(entry.abs_upper() for entry in matrix.entries()) or arb(1)
    floats = np.array([float(entry / unit) for entry in matrix.entries()]).reshape(size, size)
    vectors = arb_mat(np.linalg.eigh(np.nan_to_num(floats))[1].tolist())
    skew = norm((vectors.transpose() * vectors - _identity(size)).entries())
    return vectors.transpose() * matrix * vectors, arb(1, skew)


def largest_eigenvalue(matrix: arb_mat) -> arb:
    """Enclose λmax of a symmetric matrix, to about 13 digits of its norm.

    Eigenvalues differ from the diagonal by no more than the norm of the rest (Weyl).
    """
    if not all(entry.is_finite() for entry in matrix.entries()):
        return arb.nan()
    if all(entry.is_zero() for entry in matrix.entries()):
        return arb(0)
    turned, stretch = diagonalised(matrix)
    top = turned[0, 0]
    for k in range(matrix.nrows()):
        top, turned[k, k] = top.max(turned[k, k]), 0
    return (top + arb(0, norm(turned.entries()))) / stretch


def norm(entries: list[arb]) -> arb:
    """An exact number that is at least the Euclidean norm."""
    return sum((entry.abs_upper() ** 2 for entry in entries), arb(0)).upper().sqrt().upper()


def _identity(size: int) -> arb_mat:
    return arb_mat([[int(i == j) for j in range(size)] for i in range(size)])
