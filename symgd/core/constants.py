"""Signs and decimal digits of terms without variables."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

from flint import arb

from symgd.core.balls import ball, precision
from symgd.core.terms import Term

PRECISIONS = (64, 256, 2048)
THOROUGH = (*PRECISIONS, 20_000)
"""For digits that will be shown."""


def sign(constant: Term, precisions: tuple[int, ...] = PRECISIONS) -> int | None:
    """-1, 0 or 1, or None when no ball tells. `kernel.points.sign` also recognises a zero in disguise."""
    if constant.op == "num":
        return (constant.value > 0) - (constant.value < 0)
    for bits in precisions:
        with precision(bits):
            value = ball(constant)
            if value > 0 or value < 0 or value.is_zero():
                return 1 if value > 0 else -1 if value < 0 else 0
    return None


def enclosure(constant: Term, bits: int = 64, extras: tuple[int, ...] = PRECISIONS) -> arb:
    """A ball around a constant, good to `bits` relative bits if some working precision gets there."""
    for extra in extras:
        with precision(bits + extra):
            value = ball(constant)
        if value.is_finite() and value.rel_accuracy_bits() >= bits:
            break
    return value


def decimal(constant: Term, digits: int = 6, side: int = 0) -> str:
    """A constant to `digits` significant digits, for display: to the nearest, or down (-1) or up (1).

    Digits that are not certain are left off. To the nearest, a constant that no ball tells from 0 is "0".
    """
    context = Context(digits, (ROUND_HALF_EVEN, ROUND_CEILING, ROUND_FLOOR)[side], Emin=MIN_EMIN, Emax=MAX_EMAX)
    if constant.op == "num":
        number = context.divide(*map(Decimal, constant.value.as_integer_ratio()))
    else:
        value = enclosure(constant, 4 * digits + 32, THOROUGH)
        if not value.is_finite() or (value.contains(0) and not side):
            return "0" if value.is_finite() else "NaN"
        if not side:
            context.prec = max(1, min(digits, value.rel_accuracy_bits() * 3 // 10 - 1))
        with precision(4 * digits + 64):
            middle, radius, exponent = map(int, value.mid_rad_10exp(digits + 12))
        number = context.plus(Decimal(middle + side * radius))
        if abs(exponent) > MAX_EMAX // 2:
            return f"{context.normalize(number.scaleb(-number.adjusted(), context))}e{exponent + number.adjusted()}"
        number = number.scaleb(exponent, context)
    number = context.normalize(number)
    return format(number, "f" if -5 < number.adjusted() < digits else "e").replace("e+", "e")


def shown(constant: Term) -> str:
    """A constant as a reader wants it: exact when that is short, with its decimal value when that helps."""
    exact = repr(constant)
    if constant.op == "num" and len(exact) <= 12:
        return exact
    digits = decimal(constant, 6 if len(exact) <= 48 else 10)
    if digits == "0":
        digits = f"0 ± {max(decimal(constant, 1, -1).lstrip('-'), decimal(constant, 1, 1), key=Decimal)}"
    return f"{exact} ≈ {digits}" if len(exact) <= 48 else f"about {digits}"
