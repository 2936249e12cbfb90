"""Balls, and points made of them, to the digits that are certain."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb

from symgd.core.balls import Coordinate, as_ball, precision
from symgd.core.terms import var
from symgd.wording.text import Text, joined, say


def approximately(value: arb, digits: int = 10) -> str:
    """The digits of a ball that are certain, up to so many, with 0 for one that may be 0."""
    digits = max(1, min(digits, value.rel_accuracy_bits() * 3 // 10 - 1))
    mantissa, mark, exponent = (arb(0) if value.contains(0) else value.mid()).str(digits, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent.removeprefix("+")


def about(variables: Sequence[str], point: Sequence[Coordinate | arb]) -> Text:
    with precision(128):
        parts = [
            say("${} = {}$", var(name), approximately(as_ball(x))) for name, x in zip(variables, point, strict=True)
        ]
    return joined(", ", parts if len(parts) <= 5 else [*parts[:4], "…"])
