"""Signs and decimal digits of terms without variables."""

from __future__ import annotations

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


def decimal(constant: Term, digits: int = 6) -> str:
    """A constant to `digits` significant digits, for display."""
    with precision(4 * digits + 64):
        shown = enclosure(constant, 4 * digits).mid().str(digits, radius=False)
    mantissa, mark, exponent = shown.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent.removeprefix("+")


def shown(constant: Term) -> str:
    """A constant as a reader wants it: exact when that is short, with its decimal value when that helps."""
    exact = repr(constant)
    if constant.op == "num" and len(exact) <= 12:
        return exact
    return f"{exact} ≈ {decimal(constant)}" if len(exact) <= 48 else f"about {decimal(constant, 10)}"
