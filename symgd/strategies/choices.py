"""The source of every choice that a construction makes. Hypothesis can drive it, and so can a plain seed."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")
DENOMINATORS = (1, 2, 3, 4, 5, 10, 100)
REACH = 10
"""How far a number may lie from 0, or from its one bound, on a side that has none."""


@dataclass(frozen=True)
class Choices:
    """Hypothesis shrinks each integer towards 0, so constructions list their simplest option first."""

    integer: Callable[[int, int], int]
    """One from a closed range."""

    @staticmethod
    def seeded(seed: int | str) -> Choices:
        """`random()` is the one method whose stream Python promises to keep."""
        generator = random.Random(seed)
        return Choices(lambda low, high: low + int(Fraction(generator.random()) * (high - low + 1)))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def one_in(self, times: int) -> bool:
        return self.integer(1, times) == times

    def rational(
        self, low: Fraction | int | None, high: Fraction | int | None, denominators: Sequence[int] = DENOMINATORS
    ) -> Fraction:
        """A short fraction in a closed interval. The grid gets finer until the interval holds two of its points."""
        if low is None:
            low = min(0, 0 if high is None else high) - REACH
        if high is None:
            high = max(0, low) + REACH
        if low == high:
            return Fraction(low)
        denominator = self.pick(denominators)
        while math.ceil(low * denominator) >= math.floor(high * denominator):
            denominator *= 10
        return Fraction(self.integer(math.ceil(low * denominator), math.floor(high * denominator)), denominator)

    def weight(self) -> Fraction:
        """A small positive number."""
        return Fraction(self.pick(("1", "2", "3", "1/2", "4", "5", "1/3", "3/2", "1/4", "10", "1/10")))

    def margin(self) -> Fraction:
        """A power of ten from 1/10 down to 10⁻³⁰."""
        return Fraction(1, 10 ** self.pick((1, 2, 3, 6, 12, 20, 30)))
