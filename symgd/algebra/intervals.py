"""Interval arithmetic on pairs of exact end points, rounded outwards by Arb.

An enclosure holds every value that a term takes where it is defined. Arb's own balls will not do here: they cannot be
unbounded or open, and their radii spill over the edge of a function's domain.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, lru_cache, reduce
from typing import NamedTuple

from flint import arb, ctx

from symgd.algebra.derivatives import derivative
from symgd.core.atoms import ATOMS
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import as_branch
from symgd.core.terms import Term, add, node, split_coefficient, summands, var

INFINITY = arb.pos_inf()
_NEGATIVE_INFINITY = arb.neg_inf()
_ZERO = arb(0)


class Nowhere(Exception):
    """The term is defined at no point of the box that lies in the domain."""


def down(value: arb) -> arb:
    return value.lower() if value.is_finite() else _NEGATIVE_INFINITY


def up(value: arb) -> arb:
    return value.upper() if value.is_finite() else INFINITY


class Interval(NamedTuple):
    low: arb
    high: arb
    low_open: bool = False
    high_open: bool = False

    @staticmethod
    def around(value: arb) -> Interval:
        return Interval(down(value), up(value))

    @staticmethod
    def of(span: Span) -> Interval:
        return _spanned(span, ctx.prec)

    @property
    def bounded(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()

    def satisfies(self, relation: str) -> bool:
        """Whether `value relation 0` holds for every value."""
        if relation == "==":
            return self.low.is_zero() and self.high.is_zero()
        if relation == "!=":
            return self.satisfies(">") or self.negated().satisfies(">")
        return self.low > 0 or (self.low.is_zero() and (self.low_open or relation == ">="))

    def violates(self, relation: str) -> bool:
        """Whether `value relation 0` fails for every value."""
        return self.negated().satisfies({">": ">=", ">=": ">", "==": "!=", "!=": "=="}[relation])

    def negated(self) -> Interval:
        return Interval(self.high.neg(True), self.low.neg(True), self.high_open, self.low_open)

    def plus(self, other: Interval) -> Interval:
        low, high = down(self.low + other.low), up(self.high + other.high)
        return Interval(low, high, self.low_open or other.low_open, self.high_open or other.high_open)

    def times(self, other: Interval) -> Interval:
        if self.low >= 0:
            if other.low >= 0:
                low, low_open = _product(self.low, self.low_open, other.low, other.low_open)
            else:
                low, low_open = _product(self.high, self.high_open, other.low, other.low_open)
            if other.high > 0:
                high, high_open = _product(self.high, self.high_open, other.high, other.high_open)
            else:
                high, high_open = _product(self.low, self.low_open, other.high, other.high_open)
            return Interval(down(low), up(high), low_open, high_open)
        if self.high <= 0:
            return self.negated().times(other).negated()
        if other.low >= 0 or other.high <= 0:
            return other.times(self)
        low = min(down(self.low * other.high), down(self.high * other.low))
        return Interval(low, max(up(self.low * other.low), up(self.high * other.high)))

    def magnitude(self) -> Interval:
        if self.low >= 0:
            return self
        return self.negated() if self.high <= 0 else Interval(_ZERO, max(self.high, self.low.neg(True)))

    def reciprocal(self) -> Interval:
        if self.satisfies("=="):
            raise Nowhere
        if self.low >= 0:
            low = down(1 / self.high) if self.high.is_finite() else _ZERO
            return Interval(low, up(1 / self.low), self.high_open or low.is_zero(), self.low_open)
        return self.negated().reciprocal().negated() if self.high <= 0 else REALS

    def through(self, increasing: Callable[[arb], arb]) -> Interval:
        """The image under a strictly increasing function."""
        low = down(increasing(self.low)) if self.low.is_finite() else _NEGATIVE_INFINITY
        high = up(increasing(self.high)) if self.high.is_finite() else INFINITY
        return Interval(low, high, self.low_open, self.high_open)

    def meet(self, other: Interval) -> Interval:
        left = self if self.low > other.low or (self.low == other.low and self.low_open) else other
        right = self if self.high < other.high or (self.high == other.high and self.high_open) else other
        if left.low > right.high or (left.low == right.high and (left.low_open or right.high_open)):
            raise Nowhere
        return Interval(left.low, right.high, left.low_open, right.high_open)

    def hull(self, other: Interval) -> Interval:
        left = other if self.low > other.low or (self.low == other.low and self.low_open) else self
        right = other if self.high < other.high or (self.high == other.high and self.high_open) else self
        return Interval(left.low, right.high, left.low_open, right.high_open)


REALS = Interval(_NEGATIVE_INFINITY, INFINITY)
POSITIVE = Interval(_ZERO, INFINITY, low_open=True)
NONNEGATIVE = Interval(_ZERO, INFINITY)


@lru_cache(maxsize=20_000)
def _spanned(span: Span, bits: int) -> Interval:
    low = _NEGATIVE_INFINITY if span.low is None else down(ball(span.low))
    high = INFINITY if span.high is None else up(ball(span.high))
    return Interval(low, high, span.low_open, span.high_open)


def _product(x: arb, x_open: bool, y: arb, y_open: bool) -> tuple[arb, bool]:
    if x.is_zero() or y.is_zero():
        return _ZERO, (x_open or not x.is_zero()) and (y_open or not y.is_zero())
    return x * y, x_open or y_open


class Ranges:
    """Encloses terms over the points of `box` that lie in `domain`, at the current precision."""

    def __init__(self, box: Mapping[str, Interval], domain: Domain | None = None) -> None:
        self.box = box
        self.domain = domain
        self.regular = True
        """Whether every term so far is analytic at all of those points."""
        self._known: dict[Term, Interval] = {}

    @classmethod
    def over(cls, domain: Domain) -> Ranges:
        return cls({name: Interval.of(span) for name, span in domain.spans.items()}, domain)

    def __call__(self, term: Term) -> Interval:
        value = self._known.get(term)
        if value is None:
            value = self._enclose(term)
            if (on := self.domain) and term.free and term.free in on.scopes and (term.op == "add" or on.others):
                for span in _implied(term, on):
                    value = value.meet(Interval.of(span))
            self._known[term] = value
        return value

    def _enclose(self, term: Term) -> Interval:
        match term.op:
            case "var":
                return self.box.get(term.value, REALS)
            case "num" | "pi" | "root":
                return Interval.around(ball(term))
            case "add":
                if term.degree == 1 and not self.box.keys() >= term.free:
                    return REALS
                return reduce(Interval.plus, map(self, term.args))
            case "mul":
                return reduce(Interval.times, map(self, term.args))
            case "pow":
                return self._power(self(term.args[0]), term.args[1])
        pieces = as_branch(term)
        return self._atom(term.op, self(term.args[0])) if pieces is None else self._kink(term, pieces)

    def _kink(self, term: Term, pieces: Term) -> Interval:
        test, then, otherwise = pieces.args
        value = self(test)
        self.regular &= value.satisfies("!=")
        if term.op == "abs":
            return value.magnitude()
        if term.op in ("max", "min"):
            a, b = (self(arg) if term.op == "max" else self(arg).negated() for arg in term.args)
            largest = a.hull(b).meet(Interval(a.low, INFINITY, a.low_open)).meet(Interval(b.low, INFINITY, b.low_open))
            return largest if term.op == "max" else largest.negated()
        values = []
        for side, excluded in ((then, value.violates(pieces.value)), (otherwise, value.satisfies(pieces.value))):
            try:
                values += [] if excluded else [self(side)]
            except Nowhere:
                self.regular = False
        if not values:
            raise Nowhere
        return reduce(Interval.hull, values)

    def _power(self, base: Interval, exponent: Term) -> Interval:
        if (whole := exponent.integer) is not None:
            size = abs(whole)
            value = base if size == 1 else (base if size % 2 else base.magnitude()).through(lambda end: end**size)
            value = value if size % 2 else value.meet(NONNEGATIVE)
            self.regular &= whole > 0 or base.satisfies("!=")
            return value if whole > 0 else value.reciprocal()
        self.regular &= base.satisfies(">")
        base = base.meet(NONNEGATIVE)
        if exponent.op == "num":
            order = ball(exponent * (1 if exponent.value > 0 else -1))
            value = base.through(lambda end: end.sqrt() if order == 0.5 else end**order if end > 0 else end)
            value = value.meet(POSITIVE if base.satisfies(">") else NONNEGATIVE)
            return value if exponent.value > 0 else value.reciprocal()
        if base.satisfies("=="):
            return base
        value = self._atom("exp", self._atom("log", base).times(self(exponent)))
        return value if base.satisfies(">") else Interval(_ZERO, value.high)

    def _atom(self, name: str, u: Interval) -> Interval:
        atom, function = ATOMS[name], getattr(arb, name)
        allowed = _allowed(name)
        if allowed != Span():
            edges = Interval.of(allowed)
            self.regular &= u.low > edges.low or (u.low == edges.low and u.low_open)
            self.regular &= allowed.high is None or u.high < edges.high or (u.high == edges.high and u.high_open)
            u = u.meet(edges)
        # A function that is strictly monotone on the whole line only approaches its extremes.
        unreached = allowed == Span() and atom.trend in ((1, 1), (-1, -1))
        image = Interval.of(Span(*atom.image, unreached, unreached))
        if atom.trend == (0, 0):
            return self._oscillating(name, u).meet(image)
        if atom.trend[0] != atom.trend[1]:
            u = u.magnitude()
        if atom.trend[1] < 0:
            return u.through(lambda end: -function(end)).negated().meet(image)
        return u.through(function).meet(image)

    def _oscillating(self, name: str, u: Interval) -> Interval:
        function = getattr(arb, name)
        whole = u.low.union(u.high)
        value = function(whole) if u.bounded else arb.nan()
        if not value.is_finite():
            self.regular &= not ATOMS[name].needs(var("u"))
            return REALS
        slope = ball(derivative(node(name, (var("u"),)), "u"), {"u": whole})
        if slope > 0:
            return u.through(function)
        return u.through(lambda end: -function(end)).negated() if slope < 0 else Interval.around(value)


@cache
def _allowed(name: str) -> Span:
    return Domain(ATOMS[name].needs(var("u"))).span("u")


@lru_cache(maxsize=20_000)
def affine_parts(term: Term) -> tuple[Term, Term, Term]:
    """A term as `scale*core + shift`, where terms that differ in only these two constants share the core."""
    moving = add(*(part for part in summands(term) if part.free))
    scale = split_coefficient(summands(moving)[0])[0]
    return moving * (1 / scale), add(scale), term - moving


@lru_cache(maxsize=50_000)
def _implied(term: Term, domain: Domain) -> tuple[Span, ...]:
    """What the domain's conditions say of this very term. Being exact, they show that x - 1/10 >= 0 on x >= 1/10."""
    found = []
    for condition in domain.conditions:
        if condition.when or condition.relation == "!=" or condition.term.free != term.free:
            continue
        if condition.term.degree != term.degree == 1:
            continue
        (core, scale, shift), (its_core, its_scale, its_shift) = affine_parts(term), affine_parts(condition.term)
        if its_core is core:
            ratio, strict = scale / its_scale, condition.relation == ">"
            end = shift - ratio * its_shift
            one_sided = Span(end, None, strict) if ratio.value > 0 else Span(None, end, False, strict)
            found.append(Span(end, end) if condition.relation == "==" else one_sided)
    return tuple(found)


def enclose(term: Term, box: Mapping[str, Interval]) -> Interval:
    """The values that `term` takes where it is defined in the box, at the current precision."""
    try:
        return Ranges(box)(term)
    except Nowhere:
        return REALS


@lru_cache(maxsize=20_000)
def range_on(term: Term, domain: Domain) -> Interval:
    """The values that `term` takes where it is defined on a domain."""
    with precision(192):
        try:
            return Ranges.over(domain)(term)
        except Nowhere:
            return REALS


def evident(condition: Condition, domain: Domain) -> bool:
    """Whether one pass of interval arithmetic shows the condition, wherever its term is defined on the domain."""
    return range_on(condition.term, domain).satisfies(condition.relation)
