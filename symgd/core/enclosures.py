"""Balls around constants, as tight as their digits need."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symgd.core.domain import PRECISIONS
from symgd.core.terms import Term

if TYPE_CHECKING:
    from flint import arb

THOROUGH = (*PRECISIONS, 20_000)
"""For digits that will be shown."""


def enclosure(constant: Term, bits: int = 64, extras: tuple[int, ...] = PRECISIONS) -> arb:
    """A ball around a constant, good to `bits` relative bits if some working precision gets there."""
    from symgd.core.balls import ball, precision

    for extra in extras:
        with precision(bits + extra):
            value = ball(constant)
        if value.is_finite() and value.rel_accuracy_bits() >= bits:
            break
    return value
