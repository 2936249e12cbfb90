"""A certified zero in (0, 1) of the gap between a remainder and Lagrange's form of it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from flint import arb

from symgd.algebra.boxes import BallSeries
from symgd.algebra.expansions import SplitSeries
from symgd.algebra.points import sign, value_at
from symgd.algebra.series import Singular
from symgd.core.balls import ball, precision, to_ball
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import Term


def crossing(gap: Term, source: Term, name: str, digits: int) -> tuple[Fraction, Fraction] | None:
    """An interval inside (0, 1), of relative width below 10^-digits, on which `gap` has a zero.

    It has opposite signs at the ends, and is built from the derivatives of `source`, which is analytic between them.
    """
    for bits in (8 * digits + 100, 40 * digits + 2000):
        with precision(bits):
            for low, high in _brackets(gap, name):
                if found := _bisected(gap, name, low, high, Fraction(1, 10**digits)):
                    with suppress(Singular):
                        BallSeries({name: to_ball(found[0]).union(to_ball(found[1]))}, {name: arb(1)}).value(source)
                        return found
    return None


def vanishes(gap: Term, source: Term, point: Mapping[str, Term]) -> bool:
    """Whether `gap` is exactly 0 at a point where `source` is analytic."""
    try:
        SplitSeries(point, list(point), sign).at(source)
        return sign(value_at(gap, point)) == 0
    except (Singular, DomainError, Undecided):
        return False


def _side(term: Term, name: str, at: Fraction) -> int:
    value = ball(term, {name: to_ball(at)})
    return 1 if value > 0 else -1 if value < 0 else 0


def _brackets(gap: Term, name: str) -> Iterator[tuple[Fraction, Fraction]]:
    """Pairs of points with opposite signs, from finer and finer grids that crowd towards the ends."""
    for count in (7, 101, 2003):
        near = [Fraction(1, count * 4**k) for k in range(1, min(count, 200))]
        grid = sorted([*near, *(Fraction(k, count) for k in range(1, count)), *(1 - t for t in near)])
        signed = [(t, side) for t in grid if (side := _side(gap, name, t))]
        yield from [(a, b) for (a, p), (b, q) in itertools.pairwise(signed) if p != q][:8]


def _bisected(gap: Term, name: str, low: Fraction, high: Fraction, width: Fraction) -> tuple[Fraction, Fraction] | None:
    first = _side(gap, name, low)
    while high - low > width * low:
        cuts = (low + (high - low) * share for share in (Fraction(1, 2), Fraction(5, 8), Fraction(3, 8)))
        cut, side = next(((cut, side) for cut in cuts if (side := _side(gap, name, cut))), (low, 0))
        if not side:
            return None
        low, high = (cut, high) if side == first else (low, cut)
    return low, high
