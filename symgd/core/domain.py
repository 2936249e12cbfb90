"""Sets of real points, described by conditions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

from symgd.core import printing
from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.kinds import Kind
from symgd.core.terms import Term, add, factors, mul, summands, var


@dataclass(frozen=True)
class Span:
    """An interval with constant ends; None is infinite."""

    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False

    @property
    def bounded(self) -> bool:
        return self.low is not None and self.high is not None

    def conditions(self, name: str) -> tuple[Condition, ...]:
        ends = ((self.low, 1, self.low_open), (self.high, -1, self.high_open))
        gaps = ((side * (var(name) - end), is_open) for end, side, is_open in ends if end is not None)
        return tuple(Condition(gap, ">" if is_open else ">=") for gap, is_open in gaps)


@lru_cache(maxsize=20_000)
def threshold(term: Term) -> tuple[str, int, Term] | None:
    """For `a*x + b` with constant a ≠ 0 and b: the name x, the sign of a, and the zero -b/a."""
    if len(term.free) != 1:
        return None
    (name,) = term.free
    slopes = []
    for part in summands(term):
        moving = [factor for factor in factors(part) if factor.free]
        if moving and moving != [var(name)]:
            return None
        if moving:
            slopes.append(mul(*(factor for factor in factors(part) if not factor.free)))
    slope = add(*slopes)
    side = sign(slope)
    return (name, side, -add(*(part for part in summands(term) if not part.free)) / slope) if side else None


@dataclass(frozen=True)
class Domain:
    """The points at which every condition holds: a box of `spans`, cut by `others`.

    >>> x = var("x")
    >>> print(Domain((Condition(x, ">="), Condition(2 - x, ">="), Condition(x, "!="))))
    0 < x <= 2
    """

    conditions: tuple[Condition, ...] = ()

    @property
    def spans(self) -> dict[str, Span]:
        return self._parts[0]

    @property
    def others(self) -> tuple[Condition, ...]:
        """The conditions that the box does not express."""
        return self._parts[1]

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The conditions that only a point can be tested for. They are in neither `spans` nor `others`."""
        return tuple(condition for condition in self.conditions if isinstance(condition, Kind))

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(condition.free for condition in self.conditions))

    @cached_property
    def scopes(self) -> frozenset[frozenset[str]]:
        """The names in the term of each condition."""
        return frozenset(condition.term.free for condition in self.conditions)

    def span(self, name: str) -> Span:
        return self.spans.get(name, Span())

    def where(self, *conditions: Condition) -> Domain:
        if not conditions and len(self._members) == len(self.conditions):
            return self
        return Domain(tuple(dict.fromkeys((*self.conditions, *conditions))))

    def states(self, condition: Condition) -> bool:
        """Whether this very condition is among its own."""
        return condition in self._members

    @cached_property
    def _members(self) -> frozenset[Condition]:
        return frozenset(self.conditions)

    def __hash__(self) -> int:
        return hash(self._members)

    def __reduce__(self) -> tuple[type[Domain], tuple[tuple[Condition, ...]]]:
        return Domain, (self.conditions,)

    def __str__(self) -> str:
        return printing.text(self)

    @cached_property
    def _parts(self) -> tuple[dict[str, Span], tuple[Condition, ...]]:
        spans: dict[str, Span] = {}
        absorbed: set[Condition] = set(self.kinds)
        for condition in sorted(self.conditions, key=lambda c: c.relation == "!="):
            if not condition.when and (found := threshold(condition.term)):
                name, side, end = found
                if (narrower := _narrowed(spans.get(name, Span()), condition.relation, side, end)) is not None:
                    spans[name] = narrower
                    absorbed.add(condition)
        return spans, tuple(c for c in dict.fromkeys(self.conditions) if c not in absorbed)


def _narrowed(span: Span, relation: str, side: int, end: Term) -> Span | None:
    """The part of `span` where `side*(x - end) relation 0`, or None if that is not known to be an interval."""
    above_low = 1 if span.low is None else sign(end - span.low)
    below_high = 1 if span.high is None else sign(span.high - end)
    if above_low is None or below_high is None or (relation == "!=" and above_low > 0 and below_high > 0):
        return None
    low, high, low_open, high_open = span.low, span.high, span.low_open, span.high_open
    if relation == "!=":
        return Span(low, high, low_open or above_low == 0, high_open or below_high == 0)
    if (side > 0 or relation == "==") and above_low >= 0:
        low, low_open = end, relation == ">" or (above_low == 0 and low_open)
    if (side < 0 or relation == "==") and below_high >= 0:
        high, high_open = end, relation == ">" or (below_high == 0 and high_open)
    return Span(low, high, low_open, high_open)
