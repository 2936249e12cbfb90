"""Covers for signs and for definite matrices: which test to try on a cell, where to cut it, and when to give up."""

from __future__ import annotations

from functools import lru_cache

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import INFINITY, Interval, Ranges
from symgd.algebra.tape import Tape
from symgd.core.balls import ball, precision
from symgd.core.domain import Domain
from symgd.kernel.formulas import cell_tests
from symgd.kernel.formulas.cell_tests import Cover, Expansion, Summits, is_definite, is_empty, matrix_tests, sign_tests
from symgd.kernel.formulas.claims import Semidefinite, Sign
from symgd.kernel.formulas.semidefinite import Boxes
from symgd.kernel.formulas.signs import Intervals
from symgd.kernel.theorems import Rejected
from symgd.search.branch_and_bound import BranchAndBound, Cell, Choice, Passed, passing
from symgd.search.effort import Plan
from symgd.search.sampling import BITS, Sampler

_MAX_DEPTH = 300


class SignCover(Plan):
    """`Intervals`, after examining at most `work` cells."""

    work: int
    bits: int = 128

    @property
    def cost(self) -> int:
        return self.work // 40

    def rule(self, goal: Sign) -> Intervals:
        if is_empty(goal.domain):
            return Intervals()
        return Intervals(_cover(_Signs, goal, self), self.bits, *_lowest_points(goal))


class MatrixCover(Plan):
    """`Boxes`, after examining at most `work` cells."""

    work: int

    @property
    def cost(self) -> int:
        return self.work // 160

    def rule(self, goal: Semidefinite) -> Boxes:
        return Boxes(_cover(_Matrices, goal, self))


@lru_cache(maxsize=1024)
def _cover(kind: type[_Signs | _Matrices], goal: Sign | Semidefinite, plan: Plan) -> Cover:
    chooser = kind(goal, plan)  # type: ignore[arg-type]
    # A tail that will not settle is cheap to find, and makes the rest pointless.
    tree = BranchAndBound(chooser.tests.whole, chooser.choose, lambda cell: kind is _Signs and cell.box.bounded)
    with precision(chooser.bits):
        tree.run()
    return tree.cover()


@lru_cache(maxsize=256)
def _lowest_points(goal: Sign) -> tuple[tuple[int, ...], Summits]:
    """In two or three names: simple points at which the term seems to touch zero, and orders for the models there."""
    names, term = sorted(goal.term.free), goal.term
    if goal.relation != ">=" or len(names) not in (2, 3) or goal.domain.others:
        return Intervals.orders, ()
    sampler = Sampler([term], Domain(Box.of(goal.domain, names).closed.conditions))
    tape = Tape([term, *gradient(term, names)], sampler.names)
    with precision(BITS):
        flat = [p for p in sampler.points() if all(abs(v) < 2.0**-200 for v in tape(sampler.balls(p)))]
    return (
        ((8, 8, 4, 3), tuple(tuple(p[x] for x in names) for p in flat)) if 0 < len(flat) < 3 else (Intervals.orders, ())
    )


def _unsettled(box: Box) -> Rejected:
    return Rejected("intervals did not settle it", box.centre)


class _Signs:
    def __init__(self, goal: Sign, plan: SignCover) -> None:
        self.goal, self.work, self.bits = goal, plan.work, plan.bits
        self.reach = 24 + plan.work // 25
        """How often an unbounded side may be cut. Each cut goes much farther out."""
        self.tests = sign_tests(goal, plan.bits, *_lowest_points(goal))

    def choose(self, cell: Cell) -> Choice:
        box, tests, term, relation = cell.box, self.tests, self.goal.term, self.goal.relation
        self.work -= 1
        tails = (cuts for cuts, span in zip(cell.cuts, box.spans, strict=True) if not span.bounded)
        if self.work < 0 or cell.depth > _MAX_DEPTH or max(tails, default=0) > self.reach:
            raise _unsettled(box)
        if passed := passing(tests.test, box, cell_tests.RANGES):
            return passed
        lines, values = box.intervals(), tests.values(box)
        inside = tests.is_face(box) or all(Ranges(lines)(c.term).satisfies(c.relation) for c in tests.others)
        active = [name for name in box.moving if name in term.free or not inside]
        if not active or not self.work or (inside and values and values.violates(relation)):
            raise _unsettled(box)
        widths = {name: lines[name].high - lines[name].low for name in active}
        if relation in (">", ">=") and (slopes := tests.slopes(box)) is not None:
            if inside and (passed := passing(tests.test, box, cell_tests.FACE)):
                return passed
            if all(lines[name].bounded for name in active):
                if passed := passing(tests.test, box, cell_tests.MEAN_VALUE):
                    return passed
                if inside and ball(term, {name: ball(value) for name, value in box.centre.items()}) < 0:
                    raise Rejected("it fails at a point", box.centre)
                if len(slopes) == 1 and (passed := passing(tests.test, box, cell_tests.MODEL)):
                    return passed
                if tests.summits and not tests.is_face(box) and (passed := self._near_a_summit(box)):
                    return passed
                if inside:
                    widths = {name: widths[name] * slope.magnitude().high for name, slope in slopes.items()}
        name = max(widths, key=lambda n: (widths[n].mid() if widths[n].is_finite() else INFINITY, -_reach(lines[n])))
        return box.names.index(name)

    def _near_a_summit(self, box: Box) -> Passed | None:
        points = (dict(zip(box.names, summit, strict=True)) for summit in self.tests.summits)
        held = (cell_tests.SUMMIT + i for i, point in enumerate(points) if box.contains(point))
        return next(filter(None, (passing(self.tests.test, box, number) for number in held)), None)


def _reach(line: Interval) -> arb:
    """How far out an unbounded side already starts, so that all such sides take turns."""
    return line.magnitude().low if not line.bounded else arb(0)


class _Matrices:
    bits = cell_tests.BITS

    def __init__(self, goal: Semidefinite, plan: MatrixCover) -> None:
        self.tests, self.work = matrix_tests(goal), plan.work
        # Second derivatives are slow to set up, so they wait until first ones have proved too coarse.
        self.patience = plan.work - 300 if len(self.tests.names) <= 3 else -1

    def choose(self, cell: Cell) -> Choice:
        box, tests = cell.box, self.tests
        if tests.others and (passed := passing(tests.test, box, cell_tests.OUTSIDE)):
            return passed
        weights, is_wide = [arb(-cuts) for cuts in cell.cuts], True
        if box.bounded:
            near = tests.expansion(box)
            if not tests.others and not is_definite(near.values, tests.size):
                raise Rejected("it fails at a point", box.centre)
            if all(rise.is_finite() for row in near.rises for rise in row):
                if passed := passing(tests.test, box, cell_tests.FIRST_ORDER):
                    return passed
                weights, scale = _errors(near), sum(map(abs, near.values))
                if passed := self._by_second_order(box, 2 * sum(weights) < scale):
                    return passed
                is_wide = not tests.whole.bounded and sum(weights) > scale
            self.work -= 1
        if cell.depth < 7 * len(box.names) or is_wide:
            self.work -= 4
            if passed := passing(tests.test, box, cell_tests.RANGES):
                return passed
        # Each cut of an unbounded side goes much farther out, so a tail that will ever settle does so early.
        is_spent = any(cuts > (200 if span.bounded else 16) for cuts, span in zip(cell.cuts, box.spans, strict=True))
        if self.work < 0 or not box.axes or is_spent:
            raise _unsettled(box)
        return max(box.axes, key=lambda axis: weights[axis].mid())

    def _by_second_order(self, box: Box, is_narrow: bool) -> Passed | None:
        promising = is_narrow and self.work < self.patience
        return passing(self.tests.test, box, cell_tests.SECOND_ORDER) if promising else None


def _errors(near: Expansion) -> list[arb]:
    """What each side adds to the uncertainty."""
    return [sum(rise.rad() for rise in row) + sum(map(abs, row), arb(0)).mid() / 512 for row in near.rises]
