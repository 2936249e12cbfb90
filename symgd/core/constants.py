"""Signs and decimal digits of terms without variables."""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

from flint import arb

from symgd.core.balls import ball, precision
from symgd.core.terms import Term

PRECISIONS = (64, 256, 2048)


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


def enclosure(constant: Term, bits: int = 64) -> arb:
    """A ball around a constant, good to `bits` relative bits if some working precision gets there."""
    for extra in PRECISIONS:
        with precision(bits + extra):
            value = ball(constant)
        if value.is_finite() and value.rel_accuracy_bits() >= bits:
            break
    return value


def decimal(constant: Term, digits: int = 6, side: int = 0) -> str:
    """A constant to `digits` significant digits, for display: to the nearest, or down (-1) or up (1)."""
    with precision(4 * digits + 64):
        value = enclosure(constant, 4 * digits + 32)
        end = value.mid() if not side else value.upper() if side > 0 else value.lower()
        mantissa, _, exponent = end.str(digits + 12, radius=False).partition("e")
    rounding = (ROUND_HALF_EVEN, ROUND_CEILING, ROUND_FLOOR)[side]
    context = Context(prec=digits, rounding=rounding)
    if abs(int(exponent or 0)) > 1000:
        return f"{context.normalize(Decimal(mantissa))}e{int(exponent)}"
    number = context.normalize(Decimal(f"{mantissa}e{exponent or 0}" if end.is_finite() else "nan"))
    return format(number, "f" if -5 < number.adjusted() < digits else "e").replace("e+", "e")


def shown(constant: Term) -> str:
    """A constant as a reader wants it: exact when that is short, with its decimal value when that helps."""
    exact = repr(constant)
    if constant.op == "num" and len(exact) <= 12:
        return exact
    return f"{exact} ≈ {decimal(constant)}" if len(exact) <= 48 else f"about {decimal(constant, 10)}"
