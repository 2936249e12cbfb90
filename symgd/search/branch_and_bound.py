"""The one subdivision. Its caller says what to do with a cell and which to take first, and gets a cover for a rule."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from symgd.algebra.boxes import Box
from symgd.core.balls import ball
from symgd.core.domain import Span
from symgd.kernel.formulas.cell_tests import Cover, Test

_FINEST = 2.0**-160
_FARTHEST = 2**500


@dataclass(eq=False)
class Cell:
    box: Box
    cuts: tuple[int, ...]
    """How often each side has been halved."""
    parent: Cell | None = None
    step: int = ~0
    parts: list[Cell] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return sum(self.cuts)


class Passed(NamedTuple):
    """The cell passes the rule's test of this number, which leaves these boxes in its place."""

    test: int = 0
    rest: Sequence[Box] = ()


def passing(test: Test, box: Box, number: int) -> Passed | None:
    return None if (rest := test(box, number)) is None else Passed(number, rest)


Choice: TypeAlias = Passed | int | None
"""A test, or the side to halve, or None to abandon the cell."""


class BranchAndBound:
    """Takes the cell of least `rank` first. Among equals it goes depth first, and into the lower half first."""

    def __init__(self, whole: Box, choose: Callable[[Cell], Choice], rank: Callable[[Cell], Any] = lambda _: 0) -> None:
        self.root = Cell(whole, (0,) * len(whole.names))
        self.abandoned: list[Cell] = []
        self._choose, self._rank, self._clock = choose, rank, itertools.count()
        self._waiting = [(rank(self.root), 0, self.root)]

    @property
    def next(self) -> Cell | None:
        return self._waiting[0][2] if self._waiting else None

    @property
    def complete(self) -> bool:
        return not self._waiting and not self.abandoned

    def run(self, count: float = math.inf) -> bool:
        """Examine up to so many more cells, and say whether it is complete. `choose` may stop it by raising."""
        while self._waiting and (count := count - 1) >= 0:
            cell = heapq.heappop(self._waiting)[2]
            choice, cuts = self._choose(cell), cell.cuts
            if choice is None:
                self.abandoned.append(cell)
                continue
            if isinstance(choice, Passed):
                cell.step, boxes = ~choice.test, choice.rest
            else:
                cell.step, boxes = choice, cell.box.halves(choice)
                cuts = (*cuts[:choice], cuts[choice] + 1, *cuts[choice + 1 :])
            cell.parts = [Cell(box, cuts, cell) for box in boxes]
            for part in reversed(cell.parts):
                heapq.heappush(self._waiting, (self._rank(part), -next(self._clock), part))
        return self.complete

    def cover(self) -> Cover:
        """The tree so far. A cell that waits or was abandoned is left to test 0."""
        steps, stack = [], [self.root]
        while stack:
            steps.append((cell := stack.pop()).step)
            stack += reversed(cell.parts)
        return tuple(steps)

    def widest(self, cell: Cell, among: Sequence[int] = ()) -> int | None:
        """The side that is widest for its scale. None once the cell is too small or too far out to be worth a cut."""
        widths = {
            axis: 2.0 ** -cell.cuts[axis] if self.root.box.spans[axis].bounded else _width(cell.box.spans[axis])
            for axis in among or cell.box.axes
        }
        return max((axis for axis in widths if widths[axis] >= _FINEST), key=widths.__getitem__, default=None)


def _width(span: Span) -> float:
    """An unbounded side counts for less the farther out it starts, so that it does not starve the others."""
    sizes = [abs(ball(end)).mid() for end in (span.low, span.high) if end is not None]
    if span.low is not None and span.high is not None:
        return float((ball(span.high - span.low) / max(1, *sizes)).mid())
    return 4 if not sizes else 0 if sizes[0] > _FARTHEST else 2 / max(1, math.log2(1 + float(sizes[0])))
