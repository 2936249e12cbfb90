"""The rows that SGD draws."""

from __future__ import annotations

import random
from array import array
from collections.abc import Sequence


class Draws:
    """Batches of `size` rows, uniform and with replacement.

    They rest on `random()` alone, whose stream Python promises to keep on every platform and in every version.
    """

    def __init__(self, rows: int, size: int, seed: int) -> None:
        self.rows, self.size = rows, size
        self._generator = random.Random(seed)
        self._drawn = array("L")

    def __call__(self, t: int) -> Sequence[int]:
        """The batch of step t, counted from 1."""
        while len(self._drawn) < t * self.size:
            self._drawn.append(int(self._generator.random() * self.rows))
        return self._drawn[(t - 1) * self.size : t * self.size]
