"""Convex losses, written out at any size with decimal data, in any order of rows and of variables."""

import random
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """A weight, and the affine form Σ slope·x[index] + shift."""

    weight: float
    slopes: list[tuple[int, float]]
    shift: float

    def __str__(self):
        parts = [f"{slope:g}*w{index + 1}" for index, slope in self.slopes] + [f"{self.shift:g}"]
        return " + ".join(parts).replace("+ -", "- ")


class Loss(NamedTuple):
    term: str
    """One row's part, in its weight `c` and its form `u`."""
    whole: Callable[[list[str]], str] = " + ".join
    width: int | None = None
    """How many variables each row holds, if not all of them."""

    def rows(self, draw: random.Random, size: int) -> list[Row]:
        def number():
            return draw.choice((-1, 1)) * draw.randint(1, 300) / 100

        def slopes():
            return [(index, number()) for index in draw.sample(range(size), self.width or size)]

        return [Row(draw.randint(1, 40) / 8, slopes(), abs(number())) for _ in range(size + 2)]

    def text(self, rows: list[Row]) -> str:
        return self.whole([self.term.format(c=f"{row.weight:g}", u=row) for row in rows])


LOSSES = {
    "weighted logistic": Loss("{c}*log(1 + exp({u}))"),
    "least squares": Loss("{c}*({u})^2", lambda terms: f"({' + '.join(terms)})/2"),
    "hinge": Loss("{c}*max(0, {u})"),
    "exponential": Loss("exp({u})/{c}"),
    "log barrier": Loss("{c}*log({u})", lambda terms: "-" + " - ".join(terms)),
    "soft maximum": Loss("exp({u})", lambda terms: f"0.1*log({' + '.join(terms)})"),
    "3-norm": Loss("abs({u})^3", lambda terms: f"({' + '.join(terms)})^(1/3)"),
    "Chebyshev": Loss("abs({u})", lambda terms: f"max({', '.join(terms)})"),
    "sparse absolute": Loss("{c}*abs({u})", width=3),
}
