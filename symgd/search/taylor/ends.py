"""The ends of a size as a user gets them: rounded outwards to decimals, and in a short closed form if there is one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from symgd.algebra.intervals import down, up
from symgd.algebra.limits import T
from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.core import enclosures
from symgd.core.balls import precision, to_fraction
from symgd.core.budget import Budget
from symgd.core.domain import sign as ball_sign
from symgd.core.terms import ZERO, Term, num, subterms
from symgd.kernel.theorems import AtLeast, NeverNegative, Quantity, Rejected, Theorem, Weaker, given, infer
from symgd.search.closed_forms import shorter

DIGITS = 30
_LARGEST_EXPONENT = 100_000
"""An end beyond 2 to this power, or below its reciprocal, is widened, since it is written out as a fraction."""


class Ends(NamedTuple):
    """`AtLeast`, and `AtMost` if a finite one was found."""

    lower: Theorem
    upper: Theorem | None = None

    @staticmethod
    def trivial(quantity: Quantity) -> Ends:
        return Ends(infer(AtLeast(quantity, ZERO), NeverNegative()))

    def presented(self) -> list[Theorem]:
        """For `Bound.of`."""
        found, value = list(filter(None, self)), self.lower.claim.value
        if self.upper is None or value is not self.upper.claim.value:
            return [_rounded(theorem) for theorem in found]
        if (short := shorter(value)) is not value and quick_sign(short - value) == 0:
            found = [_weakened(theorem, short) for theorem in found]
        if found[0].claim.value.op == "num":
            return found
        return list(dict.fromkeys([*map(_rounded, found), *found]))


def _rounded(theorem: Theorem) -> Theorem:
    value, side = theorem.claim.value, -1 if isinstance(theorem.claim, AtLeast) else 1
    if not isinstance(value, Term):
        return theorem
    with precision(256):
        size = enclosures.enclosure(value, 128)
        end = rounded_end(up(size) if side > 0 else max(arb(0), down(size)), side, DIGITS)
    is_short = value.op == "num" and len(repr(value)) < 3 * DIGITS
    return theorem if end is None or is_short else _weakened(theorem, num(end))


def _weakened(theorem: Theorem, value: Term) -> Theorem:
    with suppress(Rejected):
        return infer(replace(theorem.claim, value=value), Weaker(theorem.claim.value), given(theorem))
    return theorem


def with_reports(budget: Budget, steps: Iterator[None], report: Callable[[], None]) -> None:
    """Take all the steps. Reports cost proofs, and matter only if time runs out, so they come ever more seldom."""
    start = budget.remaining
    due = start - min(0.25, start / 8)
    for _ in steps:
        if budget.remaining <= due:
            report()
            left = budget.remaining
            due = max(left - 2 * (start - left), left / 2)
        budget.check()


def rounded_end(end: arb, side: int, digits: int) -> Fraction | None:
    """A decimal at or above (side 1) or below (-1) a number that is not negative. None is infinite."""
    if end.is_zero():
        return Fraction(0)
    mantissa, exponent = map(int, end.man_exp()) if end.is_finite() else (1, _LARGEST_EXPONENT)
    size = mantissa.bit_length() + exponent
    if size > _LARGEST_EXPONENT:
        return None if side > 0 else Fraction(2**_LARGEST_EXPONENT)
    if size < -_LARGEST_EXPONENT:
        return Fraction(1, 2**_LARGEST_EXPONENT) if side > 0 else Fraction(0)
    scale = Fraction(10) ** (digits - int(size * math.log10(2)))
    return (math.ceil if side > 0 else math.floor)(to_fraction(end) * scale) / scale


def quick_sign(constant: Term) -> int | None:
    """`sign`, except that no time goes into eliminating roots of high degree: a closed form is not worth it."""
    parts = list(subterms(constant))
    degree = math.prod(len(part.value[0]) - 1 for part in parts if part.op == "root")
    nested = any(part.op == "pow" and part.args[1].integer is None and part.args[0].op != "num" for part in parts)
    if degree > (1 if nested else 16):
        return ball_sign(constant) or ball_sign(normal(constant))
    return sign(constant)


def towards(end: Term | None, side: int) -> Term:
    """A coordinate in `T` that moves right (side 1) or left (side -1) to `end`; None is infinite."""
    return side * T if end is None else end - side / T
