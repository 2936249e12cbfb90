"""The layout of one term of a power series, in which a step such as x − 1 is not multiplied out."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.printing import layout as lay
from symgd.printing.layout import Layout


def taylor_name(order: int) -> Layout:
    """T2 in plain text, and T² when typeset."""
    return lay.spelt(f"T{order}", lay.power(lay.name("T"), lay.number(str(order))))


def monomial(steps: Sequence[Layout], powers: Sequence[int]) -> Layout:
    pairs = zip(steps, powers, strict=True)
    return lay.product(step if k == 1 else lay.power(step, lay.number(str(k))) for step, k in pairs if k)


def term_of(coefficient: Layout, powers: Layout) -> Layout:
    """`x^2/2`, but `3/2*x^2`."""
    if powers == lay.NOTHING:
        return coefficient
    is_negative, size = lay.signed(coefficient)
    if size.kind != "quotient" or size.parts[0] != lay.ONE:
        return lay.scaled(coefficient, powers)
    whole = lay.quotient(powers, size.parts[1])
    return lay.minus(whole) if is_negative else whole
