"""Answers to a stated number of significant digits."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from symgd.algebra.normal import normal
from symgd.algebra.points import settled_sign, sign
from symgd.core.terms import ZERO, Term, num
from symgd.wording.decimals import decimal


def rounded(value: Term, digits: int) -> str:
    return "0" if settled_sign(value) == 0 else decimal(value, digits)


def agrees(answer: Term, low: Term, high: Term, digits: int) -> bool | None:
    """Whether an answer is right to `digits` digits, of a value from `low` to `high`. None if that is not settled.

    It is right within half a unit in the last digit, either of the value or, strictly, of the value rounded.

    >>> [agrees(num(Fraction(a)), num(Fraction(2, 3)), num(Fraction(2, 3)), 3) for a in ("0.667", "0.6666", "0.666")]
    [True, True, False]
    """
    sides = {_side(answer, value, digits) for value in {low, high}}
    return None if len(sides) > 1 or None in sides else sides == {0}


def restates(first: Term, second: Term) -> bool:
    """Whether `first = second` only rewrites a value, or rounds it finely enough that no other value can be meant.

    >>> [restates(num(Fraction(5, 3)), num(Fraction(b))) for b in ("10/6", "1.67", "1.7", "2", "1.6")]
    [True, True, True, False, False]
    """
    if second.rational is None or first.free or first is second:
        return normal(first - second) is ZERO
    if second.integer is not None:
        return sign(first - second) == 0 or (
            abs(second.integer) >= 100 and agrees(second, first, first, Decimal(second.integer).adjusted() + 1) is True
        )
    digits = len(decimal(second, 50).partition("e")[0].replace(".", "").strip("-0"))
    return agrees(second, first, first, max(digits, 2)) is True


def _side(answer: Term, value: Term, digits: int) -> int | None:
    """0 for an answer that is close enough, and otherwise the side on which it lies."""
    if (side := sign(answer - value)) is None or sign(value) is None:
        return None
    if side == 0 or sign(value) == 0:
        return side
    unit = Fraction(10) ** (Decimal(decimal(value, digits + 30)).adjusted() + 1 - digits)
    nearest = num(round(Fraction(decimal(value, digits + 30)) / unit) * unit)
    beyond = [sign(side * (answer - centre) - unit / 2) for centre in (value, nearest)]
    return 0 if beyond[0] in (-1, 0) or beyond[1] == -1 else None if None in beyond else side
