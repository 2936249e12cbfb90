"""Eigenvalues between two rationals, for the searches and the reports that compute with them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, arb_mat, fmpq_mat

from symgd.algebra.spectra import identity, largest_eigenvalue
from symgd.core.balls import from_fmpq, precision, to_fmpq, to_fraction
from symgd.core.domain import Domain
from symgd.core.enclosures import enclosure
from symgd.core.function import Function, remembered
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.formulas.curvature import Beta, Mu
from symgd.kernel.formulas.semidefinite import extreme_eigenvalue
from symgd.kernel.models.properties import MAX_EXACT, Bracket, exact_eigenvalue, kept_matrix

BITS = 256


@dataclass(frozen=True)
class Enclosed:
    """A number between two rationals, with its closed form if that is known."""

    low: Fraction
    high: Fraction
    exact: Term | None = None

    @staticmethod
    def exactly(value: Term) -> Enclosed:
        if value.rational is not None:
            return Enclosed(value.rational, value.rational, value)
        around = enclosure(value, BITS)
        with precision(BITS):
            return Enclosed(to_fraction(around.lower()), to_fraction(around.upper()), value)

    @staticmethod
    def eigenvalue(matrix: fmpq_mat, largest: bool) -> Enclosed:
        low, high = _ends(matrix, largest)
        return Enclosed.exactly(low) if low is high else Enclosed(low.value, high.value)


def eigenvalue_end(bracket: Bracket, constant: Beta | Mu, side: int) -> Term:
    """The bracket's largest eigenvalue for β and its least for μ; or a rational above (1) or below (-1) it."""
    return _bracket_ends(constant.f, bracket, isinstance(constant, Beta))[side > 0]


@remembered
def _bracket_ends(f: Function, bracket: Bracket, largest: bool) -> list[Term]:
    own = [weight + bracket.slack for weight in bracket.form.diagonal(f)]
    if not bracket.scale:
        return [num(max(own) if largest else min(own))] * 2
    if len(own) <= MAX_EXACT:
        return [exact_eigenvalue(f, bracket, largest)] * 2
    matrix = fmpq_mat(kept_matrix(f, bracket))
    trace = Fraction(sum(from_fmpq(matrix[k, k]) - part for k, part in enumerate(own)))
    shift = -min(trace, Fraction(0)) - min(*own, Fraction(0))  # It makes the matrix positive semidefinite.
    for k in range(len(own)):
        matrix[k, k] += to_fmpq(shift)
    return [end - shift for end in _ends(matrix, largest, _estimate)]


def _estimate(matrix: arb_mat) -> arb:
    """A guess at λmax: a Rayleigh quotient, with room for rounding. The kernel checks its ends."""
    import numpy as np

    entries, size = matrix.entries(), matrix.nrows()
    unit = max(matrix[k, k].abs_upper() for k in range(size))
    floats = np.array([float(entry / unit) for entry in entries]).reshape(size, size)
    if not np.isfinite(floats).all() or not max(entry.rad() for entry in entries) < unit / 2**64:
        return largest_eigenvalue(matrix)
    v = arb_mat([np.linalg.eigh(floats)[1][:, -1].tolist()])
    return (v * matrix * v.transpose())[0, 0] / (v * v.transpose())[0, 0] * arb(1, size * 2**-53)


def _ends(matrix: fmpq_mat, largest: bool, enclose: Callable[[arb_mat], arb] = largest_eigenvalue) -> tuple[Term, Term]:
    """λmax or λmin of a symmetric positive semidefinite matrix: itself twice, or a rational on each side."""
    if matrix.nrows() <= MAX_EXACT:
        best = extreme_eigenvalue(
            tuple(tuple(num(from_fmpq(x)) for x in row) for row in matrix.tolist()), Domain(), largest
        )
        return best, best
    if not largest and matrix.rank() < matrix.nrows():
        return ZERO, ZERO
    for bits in (BITS, 4 * BITS, 64 * BITS):
        with precision(bits):
            balls = arb_mat(matrix)
            top = enclose(balls if largest else balls.solve(identity(matrix.nrows()), nonstop=True))
            if top > 0 and top.rel_accuracy_bits() > 20:
                value = top if largest else 1 / top
                return num(to_fraction(value.lower())), num(to_fraction(value.upper()))
    return ZERO, num(sum(int(matrix[k, k].ceil()) for k in range(matrix.nrows())))
