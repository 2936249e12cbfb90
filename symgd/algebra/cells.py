"""A domain's box, cut into cells with exact corners."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import arb

from symgd.algebra.intervals import Interval, enclose
from symgd.algebra.points import sign
from symgd.algebra.taylor_models import Model
from symgd.core.balls import ball, to_ball
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.terms import ONE, ZERO, Term
from symgd.core.truth import all_hold

End: TypeAlias = Fraction | float
"""A float is ±∞."""
Cell: TypeAlias = tuple[tuple[End, End], ...]
"""For each name x, the range of u in x = origin + scale·u."""

_FINEST = Fraction(1, 2**160)
_FARTHEST = 2**500


class Grid:
    """The closure of the box of `domain`. Its balls are computed at the precision in force when it is made."""

    def __init__(self, names: Sequence[str], domain: Domain) -> None:
        self.names, self.domain = tuple(names), domain
        self._frames: list[tuple[Term, Term]] = []
        ranges: list[tuple[End, End]] = []
        zero = Fraction(0)
        for span in map(domain.span, names):
            if span.low is not None and span.high is not None:
                self._frames.append((span.low, span.high - span.low))
                ranges.append((zero, zero if span.low is span.high else Fraction(1)))
            else:
                self._frames.append((span.low or span.high or ZERO, ONE))
                ranges.append((-math.inf if span.low is None else zero, math.inf if span.high is None else zero))
        self.whole: Cell = tuple(ranges)
        self._balls = [(ball(origin), ball(scale)) for origin, scale in self._frames]

    def free_axes(self, cell: Cell) -> list[int]:
        return [axis for axis, (low, high) in enumerate(cell) if low != high]

    def is_bounded(self, cell: Cell) -> bool:
        return not any(isinstance(end, float) for ends in cell for end in ends)

    def middle(self, cell: Cell) -> Cell:
        """An inner point of a cell, as a cell."""
        return tuple((cut, cut) for cut in (_cut(*ends) for ends in cell))

    def narrowed(self, cell: Cell, axis: int, low: End, high: End) -> Cell:
        return (*cell[:axis], (low, high), *cell[axis + 1 :])

    def halves(self, cell: Cell, axis: int | None = None) -> tuple[Cell, ...]:
        """The cell cut in two, by default across its widest side. Nothing, once it is too small or too far out."""
        if axis is None:
            axis = max(range(len(cell)), key=lambda i: _relative_width(*cell[i]))
        low, high = cell[axis]
        if _relative_width(low, high) < _FINEST or abs(cut := _cut(low, high)) > _FARTHEST:
            return ()
        return self.narrowed(cell, axis, low, cut), self.narrowed(cell, axis, cut, high)

    def corner(self, cell: Cell, end: int = 0) -> dict[str, Term]:
        """The lowest (0) or the highest (1) corner of a bounded cell."""
        return {
            name: origin + scale * Fraction(ends[end])
            for name, (origin, scale), ends in zip(self.names, self._frames, cell, strict=True)
        }

    def contains(self, cell: Cell, point: Mapping[str, Term]) -> bool:
        low, high = self.corner(cell, 0), self.corner(cell, 1)
        return all(sign(point[x] - low[x]) in (0, 1) and sign(high[x] - point[x]) in (0, 1) for x in self.names)

    def centre(self, cell: Cell) -> dict[str, arb]:
        """Balls around the centre of a bounded cell."""
        return {name: self._place(i, (cell[i][0] + cell[i][1]) / 2) for i, name in enumerate(self.names)}

    def radii(self, cell: Cell) -> dict[str, arb]:
        """Half the length of each side of a bounded cell that is not a point."""
        return {
            self.names[i]: self._balls[i][1] * to_ball(Fraction(cell[i][1] - cell[i][0]) / 2)
            for i in self.free_axes(cell)
        }

    def intervals(self, cell: Cell) -> dict[str, Interval]:
        return {
            name: Interval(self._end(i, low, upper=False), self._end(i, high, upper=True))
            for i, (name, (low, high)) in enumerate(zip(self.names, cell, strict=True))
        }

    def model(self, term: Term, cell: Cell, order: int) -> Model | None:
        return Model.of(term, self.centre(cell), self.radii(cell), order) if self.is_bounded(cell) else None

    def meets_others(self, cell: Cell) -> bool | None:
        """Whether the conditions beyond the box hold on all of a cell or on none. None if neither is seen."""
        if not self.domain.others:
            return True
        box = self.intervals(cell)

        def compare(condition: Condition) -> bool | None:
            values = enclose(condition.term, box)
            return False if values.violates(condition.relation) else values.satisfies(condition.relation) or None

        return all_hold(self.domain.others, compare)

    def _place(self, axis: int, u: End) -> arb:
        origin, scale = self._balls[axis]
        return origin + scale * to_ball(Fraction(u))

    def _end(self, axis: int, u: End, upper: bool) -> arb:
        if isinstance(u, float):
            return arb(u)
        origin, scale = self._frames[axis]
        place = self._place(axis, u) if u != 1 else ball(origin + scale)  # An end at 0 stays exactly 0.
        return place.upper() if upper else place.lower()


def _cut(low: End, high: End) -> Fraction:
    """Where to cut a range: in the middle, but by orders of magnitude far from 0."""
    if low < 0 and high <= 0 and low != high:
        return -_cut(-high, -low)
    if isinstance(high, float):
        return Fraction(0 if low < 0 else 1 if low < 1 else max(2 * low, low * low))
    if low >= 1 and high > 8 * low:
        return Fraction(2 ** ((int(low).bit_length() + int(high).bit_length()) // 2 - 1))
    return Fraction(low + high) / 2


def _relative_width(low: End, high: End) -> Fraction:
    """An unbounded side counts for less the farther out it starts, so that it does not starve the others."""
    ends = [abs(end) for end in (low, high) if isinstance(end, Fraction)]
    if len(ends) == 2:
        return Fraction(high - low) / max(Fraction(1), *ends)
    return Fraction(2, max(1, int(ends[0]).bit_length())) if ends else Fraction(4)
