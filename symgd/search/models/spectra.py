"""Eigenvalues between two rationals, for the searches and the reports that compute with them."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq_mat

from symgd.algebra.spectra import BITS, extreme_eigenvalue
from symgd.core.balls import precision, to_fraction
from symgd.core.enclosures import enclosure
from symgd.core.terms import Term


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
        low, high = extreme_eigenvalue(matrix, largest)
        return Enclosed.exactly(low) if low is high else Enclosed(low.value, high.value)
