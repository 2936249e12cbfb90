"""Balls around the eigenvalues of a symmetric matrix."""

from collections.abc import Sequence

import flint
from flint import arb, arb_mat

from symgd.core.balls import to_fmpq, to_fraction

_MAX_ISOLATED = 40


def eigenvalue_balls(matrix: Sequence[Sequence[arb]]) -> list[arb]:
    """Enclosures, ascending, for every symmetric matrix within finite balls.

    By Weyl's inequality, each is within ‖E‖ ≤ n·max|Eᵢⱼ| of that of a nearby rational matrix.
    """
    if len(matrix) > _MAX_ISOLATED:
        return _by_rotation(arb_mat(matrix))
    size = range(len(matrix))
    upper = [[matrix[min(i, j)][max(i, j)] for j in size] for i in size]
    middle = flint.fmpq_mat([[to_fmpq(to_fraction(entry.mid())) for entry in row] for row in upper])
    slack = arb(0, (len(matrix) * max(entry.rad() for row in upper for entry in row)).upper())
    roots = [root.real for root, count in middle.charpoly().numer().complex_roots() for _ in range(count)]
    return [root + slack for root in sorted(roots, key=lambda root: root.mid())]


def _by_rotation(matrix: arb_mat) -> list[arb]:
    """To about 12 digits of the norm, where the characteristic polynomial is too ill-conditioned to solve quickly."""
    turned, stretch = diagonalised(matrix)
    diagonal = [turned[k, k].mid() for k in range(matrix.nrows())]
    for k, value in enumerate(diagonal):
        turned[k, k] -= value
    slack = arb(0, norm(turned.entries()))
    return [(value + slack) / stretch for value in sorted(diagonal)]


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
    skew = norm((vectors.transpose() * vectors - identity(size)).entries())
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


def identity(size: int) -> arb_mat:
    return arb_mat([[int(i == j) for j in range(size)] for i in range(size)])
