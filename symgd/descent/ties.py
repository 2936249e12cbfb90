"""Ties that rounding could break: an iterate that the exact steps would put right on a kink or an edge.

A loop stops where a test suddenly comes near 0. The run is then taken again with far more bits, and a tie that still
holds to `DEPTH` bits below the run's own is made exact.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import sign, value_at
from symgd.calculus.landscape import Landscape
from symgd.core.balls import as_term
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, num
from symgd.descent.arithmetic import Arithmetic
from symgd.descent.numbers import midpoint

DEPTH = 900
"""A number that cancels to this many bits below the run's own is taken for 0."""
_SHORT = 2**300
"""The largest denominator that a coordinate is recognised by."""


class Close(Exception):
    """The rounding of earlier steps may decide this one."""


class Watch:
    """An arithmetic like the given one, but failing where a test comes 2^bits times nearer to 0 than it has been."""

    def __init__(self, arithmetic: Arithmetic, bits: int) -> None:
        self.arithmetic = replace(arithmetic, watch=self._test)
        self._constants = [arithmetic.load((1, -k)) for k in (bits, 4, 0)]
        self._memories: list[Callable[[], None]] = []

    def forget(self) -> None:
        """Start afresh, as if no test had been met."""
        for forget in self._memories:
            forget()

    def _test(self) -> Callable[[Any], Any]:
        gap, margin, one = self._constants
        high, low, still = blank = float("inf"), float("-inf"), self.arithmetic.balls

        def forget() -> None:
            nonlocal high, low, still
            high, low, still = blank

        def settle(value: Any) -> Any:
            nonlocal high, low, still
            if value > high or value < low:
                return value
            fresh = isinstance(high, float)
            if value == 0 and (still or fresh):
                high, low, still = (one, -one, True) if fresh else (high, low, still)
                return value
            if not abs(value) > (0 if fresh else gap * high):
                raise ArithmeticError
            high = abs(value) * margin
            low = -high
            return value

        self._memories.append(forget)
        return settle


def tied(wide: Sequence[arb], tests: Iterable[Term], variables: Sequence[str], bits: int) -> list[Term]:
    """A point of the box with each short fraction in place, and each test made 0 where one coordinate can see to it."""
    short = dict(zip(variables, map(_fraction_in, wide), strict=True))
    point = {name: short[name] or as_term(midpoint(x, bits)) for name, x in zip(variables, wide, strict=True)}
    free = [name for name in variables if short[name] is None]
    for test in tests:
        with suppress(DomainError, LimitError, Undecided):
            rates = {name: derivative(test, name) for name in free if name in test.free}
            name = next((name for name, rate in rates.items() if not rate.free and sign(rate) in (1, -1)), None)
            if name is not None and test.free.issubset(variables):
                point[name] = -value_at(test, point | {name: ZERO}) / rates[name]
                free = [other for other in free if other not in test.free]
    return list(point.values())


def _fraction_in(x: arb) -> Term | None:
    if x.contains(0):
        return ZERO
    if not abs(x) * _SHORT > 1:
        return None
    middle: Fraction = as_term(midpoint(x, DEPTH + 400)).value
    near = middle.limit_denominator(_SHORT)
    return num(near) if x.overlaps(arb(near.numerator) / near.denominator) else None


def pinned(landscape: Landscape, point: Sequence[Term]) -> tuple[Landscape, dict[int, Term]] | None:
    """The coordinates that no step can move from here, and the landscape with their values put in."""
    term_slopes, loss_slopes = landscape.slopes
    with suppress(DomainError, LimitError, Undecided):
        pins = {
            k: x
            for k, (name, x) in enumerate(zip(landscape.variables, point, strict=True))
            if loss_slopes[k] is ZERO and substitute(term_slopes[k], {name: x}) is ZERO
        }
        values = {landscape.variables[k]: x for k, x in pins.items()}

        def put(term: Term) -> Term:
            return substitute(term, values)

        needed, on = (tuple(c.mapped(put) for c in part) for part in (landscape.conditions, landscape.on))
        rest = replace(landscape, term=put(landscape.term), conditions=needed, on=on)
        if pins and landscape.loss.free.isdisjoint(values) and rest.slopes[0] == tuple(map(put, term_slopes)):
            return rest, pins
    return None
