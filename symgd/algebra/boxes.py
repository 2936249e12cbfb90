"""Boxes with exact ends, and where they are cut."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import arb

from symgd.algebra.intervals import Interval
from symgd.algebra.points import holds, sign
from symgd.algebra.taylor_models import Model
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import LimitError
from symgd.core.terms import ZERO, Term, num


class Box(NamedTuple):
    """A span for each name. Balls and intervals are computed at the current precision."""

    names: tuple[str, ...]
    spans: tuple[Span, ...]

    @staticmethod
    def of(domain: Domain, names: Iterable[str]) -> Box:
        names = tuple(names)
        return Box(names, tuple(map(domain.span, names)))

    @property
    def sides(self) -> dict[str, Span]:
        return dict(zip(self.names, self.spans, strict=True))

    @property
    def bounded(self) -> bool:
        return all(span.bounded for span in self.spans)

    @property
    def closed(self) -> Box:
        return Box(self.names, tuple(Span(span.low, span.high) for span in self.spans))

    @property
    def axes(self) -> list[int]:
        """The sides that are not single points."""
        return [axis for axis, span in enumerate(self.spans) if span.low is None or span.low is not span.high]

    @property
    def moving(self) -> list[str]:
        return [self.names[axis] for axis in self.axes]

    @property
    def centre(self) -> dict[str, Term]:
        """The inner point through which it is cut."""
        return dict(zip(self.names, map(interior_point, self.spans), strict=True))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for name, span in self.sides.items() for condition in span.conditions(name))

    def intervals(self) -> dict[str, Interval]:
        return dict(zip(self.names, map(Interval.of, self.spans), strict=True))

    def contains(self, point: Mapping[str, Term]) -> bool:
        """Whether the closed box holds the point."""
        return holds(self.closed.conditions, point)

    def only(self, names: Collection[str]) -> Box:
        sides = {name: span for name, span in self.sides.items() if name in names}
        return Box(tuple(sides), tuple(sides.values()))

    def narrowed(self, axis: int, span: Span) -> Box:
        return Box(self.names, (*self.spans[:axis], span, *self.spans[axis + 1 :]))

    def halves(self, axis: int) -> tuple[Box, Box]:
        """The lower and the upper part. Both hold the cut."""
        span, cut = self.spans[axis], interior_point(self.spans[axis])
        lower, upper = Span(span.low, cut, span.low_open), Span(cut, span.high, False, span.high_open)
        return self.narrowed(axis, lower), self.narrowed(axis, upper)

    def model(self, term: Term, order: int) -> Model | None:
        """A Taylor model along `axes`. None unless the box is bounded and the term is analytic on its closure."""
        ends = {x: (ball(s.low), ball(s.high)) for x, s in self.sides.items() if s.low and s.high}
        if len(ends) < len(self.names):
            return None
        radii = {x: (ends[x][1] - ends[x][0]) / 2 for x in self.moving}
        return Model.of(term, {x: (low + high) / 2 for x, (low, high) in ends.items()}, radii, order)


@lru_cache(maxsize=4096)
def model_of(term: Term, box: Box, order: int, bits: int) -> Model | None:
    with precision(bits):
        return box.model(term, order)


@lru_cache(maxsize=50_000)
def interior_point(span: Span) -> Term:
    """A point of a span that is not empty: the middle, or a step outwards that grows quickly on a long one."""
    if span.low is None or span.high is None:
        end, side = (span.high, -1) if span.low is None else (span.low, 1)
        if end is None:
            return ZERO
        size = side * _near(end)
        return ZERO if size <= -1 else num(side * max(2, int(size) * min(max(4, int(size) // 2**12), 2**16)))
    if span.low is span.high:
        return span.low
    low, high = _near(span.low), _near(span.high)
    small, large = sorted((abs(low), abs(high)))
    if low * high > 0 and large > 64 * small:
        exponent = sum(x.numerator.bit_length() - x.denominator.bit_length() for x in (small, large)) // 2
        return num((1 if low > 0 else -1) * Fraction(2) ** exponent)
    middle = num((low + high) / 2)
    exact = span.low.op == span.high.op == "num" or sign(middle - span.low) == sign(span.high - middle) == 1
    return middle if exact else (span.low + span.high) / 2


def _near(constant: Term) -> Fraction:
    """A rational that has 24 bits of the constant, or 0 for a small one whose sign no ball shows."""
    if constant.op == "num":
        return Fraction(constant.value)
    for bits in (88, 280, 2072):
        with precision(bits):
            value = ball(constant)
        if value.rel_accuracy_bits() >= 24 and arb(2) ** -9999 < abs(value) < arb(2) ** 9999:
            with precision(24):
                return to_fraction((+value).mid())
    if not (value.contains(0) and abs(value) < 1):
        raise LimitError("an end of the domain is too large or too small to work with")
    return Fraction(0)
