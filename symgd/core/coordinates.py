"""The points that a run visits, whose coordinates may be too long to write as fractions."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import arb

from symgd.core.balls import ball
from symgd.core.errors import LimitError
from symgd.core.terms import MAX_BITS, Term, num

Coordinate: TypeAlias = Term | tuple[int, int]
"""An exact constant, or (m, e) for m·2ᵉ."""


def as_ball(value: Coordinate | arb | float) -> arb:
    """It is not finite unless the value is a number."""
    return (arb.nan() if value.free else ball(value)) if isinstance(value, Term) else arb(value)


def as_term(coordinate: Coordinate) -> Term:
    if isinstance(coordinate, Term):
        return coordinate
    mantissa, exponent = coordinate
    if abs(exponent) > MAX_BITS:
        raise LimitError("a coordinate is too near 0 to write exactly")
    return num(mantissa * Fraction(2) ** exponent)


def dot(first: Sequence[arb], second: Sequence[arb]) -> arb:
    return sum(map(arb.__mul__, first, second), arb(0))
