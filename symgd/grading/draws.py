"""A student's numbers."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeVar

from symgd.core.errors import InputError

T = TypeVar("T")


class Draw:
    """Draws that depend on SHA-256 alone, and so are the same on every machine and in every version of Python.

    >>> draw = Draw("week 3", "ada")
    >>> draw.integer(2, 9), draw.nonzero(-5, 5), draw.choice(["sin", "cos"])
    (3, -5, 'sin')
    """

    def __init__(self, seed: str, student: str) -> None:
        self._stem = f"{seed}\n{student}\n"
        self._count = 0

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        if not isinstance(low, int) or not isinstance(high, int) or low > high:
            raise InputError(f"draw.integer needs two whole numbers, the smaller first, not {low!r} and {high!r}")
        self._count += 1
        digest = hashlib.sha256(f"{self._stem}{self._count}".encode()).digest()
        return low + int.from_bytes(digest, "big") % (high - low + 1)

    def nonzero(self, low: int, high: int) -> int:
        """As `integer`, but never 0."""
        if not low <= 0 <= high:
            return self.integer(low, high)
        if low == high:
            raise InputError("draw.nonzero needs a range that holds more than 0")
        value = self.integer(low, high - 1)
        return value + (value >= 0)

    def fraction(self, low: int, high: int, denominator: int) -> Fraction:
        """A multiple of 1/`denominator` from `low` to `high`. In a formula, put it in brackets: f"({a})*x"."""
        return Fraction(self.integer(low * denominator, high * denominator), denominator)

    def choice(self, options: Sequence[T]) -> T:
        return self.sample(options, 1)[0]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        """`count` different items, in random order."""
        if not isinstance(options, Sequence):
            raise InputError("draw from a list, a tuple or a range: a set has another order on each machine")
        if not 0 < count <= len(options):
            raise InputError(f"cannot draw {count} from {len(options)} options")
        taken: list[int] = []
        for _ in range(count):
            index = self.integer(0, len(options) - len(taken) - 1)
            for earlier in sorted(taken):
                index += earlier <= index
            taken.append(index)
        return [options[index] for index in taken]
