"""The tests that show a symmetric matrix to be positive definite on one cell of a cover.

By the mean value theorem the matrix lies in M(c) + Σ (xₖ − cₖ)·∂ₖM(box). Definite matrices form a convex set, so it is
enough to test the corners of the box, with each slope's uncertainty added to the entries.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Interval, Nowhere, Ranges
from symgd.algebra.tails import RidgeRanges, Strips, TailRanges, ridge_forms
from symgd.algebra.tape import Tape
from symgd.core.balls import ball, precision
from symgd.core.terms import Term
from symgd.kernel.formulas.claims import Semidefinite
from symgd.kernel.formulas.sign_cells import excluded
from symgd.kernel.theorems import require

RANGES, OUTSIDE, FIRST_ORDER, SECOND_ORDER = range(4)
BITS = 96


class Expansion(NamedTuple):
    """The entries at the `middle` of a bounded box, and their `rises` over the `reach` of each side."""

    middle: list[arb]
    whole: list[arb]
    reach: list[arb]
    values: list[arb]
    rises: list[list[arb]]


class MatrixTests:
    """For a matrix that is analytic on the closed box."""

    def __init__(self, goal: Semidefinite) -> None:
        self.size, self.others = len(goal.matrix), goal.domain.others
        self.places = [(i, j) for i in range(self.size) for j in range(i, self.size)]
        self.upper = [goal.matrix[i][j] for i, j in self.places]
        self.names = sorted(frozenset().union(*(entry.free for entry in self.upper)))
        require(len(self.names) <= 6, "too many names")
        self.whole = Box.of(goal.domain, self.names)
        self._values = Tape(self.upper, self.names)
        self._slopes = Tape([derivative(entry, name) for name in self.names for entry in self.upper], self.names)
        self._pairs = list(itertools.combinations_with_replacement(range(len(self.names)), 2))
        self.test, self.expansion = cache(self._test), lru_cache(1)(self._expansion)

    def _test(self, box: Box, test: int) -> tuple[()] | None:
        with precision(BITS):
            if test == RANGES:
                return () if self._by_ranges(box.intervals()) else None
            if test == OUTSIDE:
                return () if excluded(Ranges(box.intervals()), self.others) else None
            if not box.bounded:
                return None
            near = self.expansion(box) if test == FIRST_ORDER else self._second_order(self.expansion(box))
            return () if _corners_are_definite(near.values, near.rises, self.size) else None

    def _expansion(self, box: Box) -> Expansion:
        middle = list(map(ball, box.centre.values()))
        whole = [line.low.union(line.high) for line in box.intervals().values()]
        reach = [(x - c).abs_upper() for x, c in zip(whole, middle, strict=True)]
        return Expansion(middle, whole, reach, self._values(middle), self._rises(whole, reach))

    def _rises(self, where: list[arb], reach: list[arb]) -> list[list[arb]]:
        slopes = iter(self._slopes(where))
        return [[next(slopes) * r for _ in self.upper] for r in reach]

    def _second_order(self, near: Expansion) -> Expansion:
        """Taylor's theorem to second order, whose error is not inflated by the repeated names in a derivative."""
        unit, bends, reach = arb(0, 1), iter(self._bends(near.whole)), near.reach
        spreads = [reach[i] * reach[j] * ((1 + unit) / 4 if i == j else unit) for i, j in self._pairs]
        values = [value + sum(next(bends) * spread for spread in spreads) for value in near.values]
        return near._replace(values=values, rises=self._rises(near.middle, reach))

    @cached_property
    def _bends(self) -> Tape:
        names = self.names
        return Tape([derivative(derivative(e, names[i]), names[j]) for e in self.upper for i, j in self._pairs], names)

    @cached_property
    def _strips(self) -> Strips:
        return Strips(ridge_forms(self.upper), self.names)

    def _by_ranges(self, lines: dict[str, Interval]) -> bool:
        if self.whole.bounded:
            return self._is_definite(TailRanges(lines))
        if self._is_definite(ranges := RidgeRanges(lines)):
            return True
        if not self._strips.far or not (room := self._strips.clearance(lines)) > 1:
            return False
        return all(self._is_definite(partial(ranges.apart, far=far, clearance=room)) for far in self._strips.far)

    def _is_definite(self, ranges: Callable[[Term], Interval]) -> bool:
        """A larger diagonal only helps, so there the lower end is enough."""
        try:
            lines = zip(self.places, list(map(ranges, self.upper)), strict=True)
        except Nowhere:
            return True
        entries = [line.low if i == j else line.low.union(line.high) for (i, j), line in lines]
        return all(entry.is_finite() for entry in entries) and is_definite(entries, self.size)


matrix_tests = lru_cache(maxsize=2)(MatrixTests)
"""The search and the rule use the same tests, which remember their results."""


def is_definite(upper: Sequence[arb], size: int) -> bool:
    """Whether every symmetric matrix within these balls (the upper triangle, by rows) has positive pivots."""
    entries = iter(upper)
    rows = [[next(entries) for _ in range(size - i)] for i in range(size)]
    for i, (pivot, *rest) in enumerate(rows):
        if not pivot > 0:
            return False
        for j, entry in enumerate(rest):
            ratio = entry / pivot
            rows[i + 1 + j][:] = [a - ratio * b for a, b in zip(rows[i + 1 + j], rest[j:], strict=True)]
    return True


def _corners_are_definite(at_centre: list[arb], rows: list[list[arb]], size: int) -> bool:
    for sides in itertools.product((1, -1), repeat=len(rows)):
        corner = at_centre
        for side, row in zip(sides, rows, strict=True):
            corner = [a + b if side > 0 else a - b for a, b in zip(corner, row, strict=True)]
        if not is_definite(corner, size):
            return False
    return True
