"""The check that cells cover a box, and the tests that show a sign, or a matrix to be definite, on one cell."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple, TypeAlias

from flint import arb

from symgd.algebra.boxes import Box, model_of
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Interval, Nowhere, Ranges, affine_parts
from symgd.algebra.points import sign, value_at
from symgd.algebra.tails import RidgeRanges, Strips, TailRanges, ridge_forms
from symgd.algebra.tape import Tape
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain, Span
from symgd.core.terms import Term, compares
from symgd.kernel.formulas.claims import Semidefinite, Sign
from symgd.kernel.theorems import Rejected, require

Cover: TypeAlias = tuple[int, ...]
"""A tree, with each cell before its parts. A step k ≥ 0 halves side k, and a step ~k applies the rule's test k."""
UNCUT: Cover = (~0,)
Test: TypeAlias = Callable[[Box, int], Sequence[Box] | None]
"""What a rule's test of that number leaves of a cell: nothing, or boxes that may stand for it. None if it fails."""


def check_cover(whole: Box, cover: Cover, test: Test) -> list[tuple[Box, int]]:
    """The cells, each with its test. `Rejected` unless they all pass, and cover the box and what the tests leave."""
    waiting, cells = [whole], []
    for step in cover:
        require(waiting and (step < 0 or step in waiting[-1].axes), "not a cover")
        cell = waiting.pop()
        parts = test(cell, ~step) if step < 0 else cell.halves(step)
        if parts is None:
            raise Rejected("a cell fails its test")
        waiting += reversed(parts)
        cells += [(cell, ~step)] if step < 0 else []
    require(not waiting, "a part is not covered")
    return cells


RANGES, LEFT_OPEN, FACE, MEAN_VALUE, MODEL, MODEL_FACE, SUMMIT = range(7)
"""`SUMMIT + i` uses the i-th summit. A cell that is `LEFT_OPEN` becomes a premise."""
OUTSIDE, FIRST_ORDER, SECOND_ORDER = range(1, 4)
"""With `RANGES`, the tests of a matrix."""
BITS = 96
Summits: TypeAlias = tuple[tuple[Term, ...], ...]


class SignTests:
    """A cell must meet the goal where it lies in the domain. A face, which stands for a cell, must meet it all over."""

    def __init__(self, goal: Sign, bits: int, orders: tuple[int, ...], summits: Summits) -> None:
        self.goal, self.bits, self.orders, self.summits = goal, bits, orders, summits
        self.others = tuple(c for c in goal.domain.others if not c.when)
        self.whole = Box.of(goal.domain, sorted(goal.term.free.union(*(c.free for c in self.others))))
        self.test = cache(self._test)
        self.values, self.slopes = lru_cache(1)(self._values), lru_cache(1)(self._slopes)

    def is_face(self, box: Box) -> bool:
        return box.axes != self.whole.axes

    def _test(self, box: Box, test: int) -> tuple[Box, ...] | None:
        with precision(self.bits):
            if test == RANGES:
                return () if self._is_evident(box) else None
            if test == LEFT_OPEN:
                return None if self.is_face(box) else ()
            if self.goal.relation not in (">", ">=") or not self.goal.term.free:
                return None
            if test >= MODEL:
                return self._by_model(box, test)
            if (slopes := self.slopes(box)) is None:
                return None
            if test == FACE:
                return _face(box, {x: 1 if s.satisfies(">=") else -s.violates(">") for x, s in slopes.items()})
            middle, lines = {name: ball(value) for name, value in box.centre.items()}, box.intervals()
            total = Interval.around(ball(self.goal.term, middle))
            for name, slope in slopes.items():
                total = total.plus(slope.times(lines[name].plus(Interval.around(-middle[name]))))
            return () if total.low > 0 else None

    def _values(self, box: Box) -> Interval | None:
        """An enclosure of the term at the points that count. None if there are none."""
        is_face = self.is_face(box)
        ranges = TailRanges(box.intervals(), None if is_face else self.goal.domain)
        try:
            return None if not is_face and excluded(ranges, self.others) else ranges(self.goal.term)
        except Nowhere:
            return None

    def _is_evident(self, box: Box) -> bool:
        term, relation = self.goal.term, self.goal.relation
        if (values := self.values(box)) is None or values.satisfies(relation):
            return True
        side = sign(value_at(term, box.centre)) if term.free.isdisjoint(box.moving) else None
        return side is not None and compares(side, relation)

    def _slopes(self, box: Box) -> dict[str, Interval] | None:
        """Enclosures of the partial derivatives, if the term is analytic on the closed box."""
        term, ranges = self.goal.term, Ranges(box.closed.intervals())
        ranges(term)
        return {x: ranges(derivative(term, x)) for x in box.moving if x in term.free} if ranges.regular else None

    def _by_model(self, box: Box, test: int) -> tuple[Box, ...] | None:
        """The term is shift + scale·core, so that all bounds on one core share its models."""
        term, own = self.goal.term, box.only(self.goal.term.free)
        (core, scale, shift), names = affine_parts(term), own.moving
        if (model := model_of(core, own, self.orders[min(len(names), len(self.orders) - 1)], self.bits)) is None:
            return None
        fall = model if scale.value < 0 else -model
        if test == MODEL:
            return () if ball(shift) > abs(ball(scale)) * fall.upper else None
        if test == MODEL_FACE:
            return _face(box.closed, {name: -fall.derivative(axis).side() for axis, name in enumerate(names)})
        # A convex function is least where it is stationary.
        point = {name: value_at(x, {}) for name, x in zip(box.names, self.summits[test - SUMMIT], strict=True)}
        if not (box.contains(point) and fall.is_concave()):
            return None
        face = value_at(core, {name: value for name, value in point.items() if name not in names})
        is_stationary = all(sign(value_at(derivative(face, name), point)) == 0 for name in names)
        return (Box(box.names, tuple(Span(x, x) for x in point.values())),) if is_stationary else None


def _face(box: Box, trends: Mapping[str, int]) -> tuple[Box] | None:
    """The face on which the term is least, as far as it rises (1) or falls (-1) from a closed end of a side."""
    face = box
    for axis, (name, span) in enumerate(box.sides.items()):
        end, is_open = (span.low, span.low_open) if trends.get(name) == 1 else (span.high, span.high_open)
        if trends.get(name) and end is not None and not is_open:
            face = face.narrowed(axis, Span(end, end))
    return None if face == box else (face,)


def is_empty(domain: Domain) -> bool:
    """Whether the domain is plainly empty."""
    for span in domain.spans.values():
        if span.low is not None and span.high is not None:
            width = sign(span.high - span.low)
            if width == -1 or (width == 0 and (span.low_open or span.high_open)):
                return True
    with precision(128):
        return excluded(Ranges.over(domain), domain.others)


def excluded(ranges: Ranges, conditions: tuple[Condition, ...]) -> bool:
    try:
        return any(not c.when and ranges(c.term).violates(c.relation) for c in conditions)
    except Nowhere:
        return True


class Expansion(NamedTuple):
    """The entries at the `middle` of a bounded box, and their `rises` over the `reach` of each side."""

    middle: list[arb]
    whole: list[arb]
    reach: list[arb]
    values: list[arb]
    rises: list[list[arb]]


class MatrixTests:
    """Show a symmetric matrix, which is analytic on the closed box, to be positive definite.

    By the mean value theorem it lies in M(c) + Σ (xₖ − cₖ)·∂ₖM(box). Definite matrices form a convex set, so it is
    enough to test the corners of the box, with each slope's uncertainty added to the entries.
    """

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


sign_tests, matrix_tests = lru_cache(maxsize=8)(SignTests), lru_cache(maxsize=2)(MatrixTests)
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
