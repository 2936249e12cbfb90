"""Signs and enclosures of terms without variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symgd.core.terms import Term

if TYPE_CHECKING:
    from flint import arb

PRECISIONS = (64, 256, 2048)
THOROUGH = (*PRECISIONS, 20_000)
"""For digits that will be shown."""


def sign(constant: Term, precisions: tuple[int, ...] = PRECISIONS) -> int | None:
    """-1, 0 or 1, or None when no ball tells. `kernel.points.sign` also recognises a zero in disguise."""
    if constant.op == "num":
        return (constant.value > 0) - (constant.value < 0)
    from symgd.core.balls import ball, precision  # Reading meets only rationals, and runs where Arb is absent.

    for bits in precisions:
        with precision(bits):
            value = ball(constant)
            if value > 0 or value < 0 or value.is_zero():
                return 1 if value > 0 else -1 if value < 0 else 0
    return None


def enclosure(constant: Term, bits: int = 64, extras: tuple[int, ...] = PRECISIONS) -> arb:
    """A ball around a constant, good to `bits` relative bits if some working precision gets there."""
    from symgd.core.balls import ball, precision

    for extra in extras:
        with precision(bits + extra):
            value = ball(constant)
        if value.is_finite() and value.rel_accuracy_bits() >= bits:
            break
    return value
