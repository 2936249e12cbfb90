"""The tests that show the sign of a term on one cell of a cover."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TypeAlias

from symgd.algebra.boxes import Box, model_of
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Interval, Nowhere, Ranges, affine_parts
from symgd.algebra.points import sign, value_at
from symgd.algebra.tails import TailRanges
from symgd.core.balls import ball, precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain, Span
from symgd.core.terms import Term, compares
from symgd.kernel.formulas.claims import Sign

RANGES, LEFT_OPEN, FACE, MEAN_VALUE, MODEL, MODEL_FACE, SUMMIT = range(7)
"""`SUMMIT + i` uses the i-th summit. A cell that is `LEFT_OPEN` becomes a premise."""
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
        point = dict(zip(box.names, self.summits[test - SUMMIT], strict=True))
        if not (box.contains(point) and fall.is_concave()):
            return None
        face = value_at(core, {name: value for name, value in point.items() if name not in names})
        is_stationary = all(sign(value_at(derivative(face, name), point)) == 0 for name in names)
        return (Box(box.names, tuple(Span(x, x) for x in point.values())),) if is_stationary else None


sign_tests = lru_cache(maxsize=8)(SignTests)
"""The search and the rule use the same tests, which remember their results."""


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
