"""The decimal digits of a constant."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

from symgd.core.enclosures import THOROUGH, enclosure
from symgd.core.terms import Term


def decimal(constant: Term, digits: int = 6, side: int = 0) -> str:
    """A constant to `digits` significant digits, for display: to the nearest, or down (-1) or up (1).

    Digits that are not certain are left off. To the nearest, a constant that no ball tells from 0 is "0".
    """
    context = Context(digits, (ROUND_HALF_EVEN, ROUND_CEILING, ROUND_FLOOR)[side], Emin=MIN_EMIN, Emax=MAX_EMAX)
    if constant.op == "num":
        number = context.divide(*map(Decimal, constant.value.as_integer_ratio()))
    else:
        from symgd.core.balls import precision  # It needs flint, which a rational does not.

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
