"""Boxes with exact ends, and Taylor models: polynomials in balls that enclose a term and its derivatives on one.

With the box scaled to s ∈ [-1, 1]ᵈ, Taylor's theorem gives f = Σ_{|α|<K} c_α(0)·s^α + Σ_{|α|=K} c_α(ξ)·s^α for some ξ
in the box. The first coefficients are computed at the centre and the last over the whole box. The same theorem for
∂f shows that the formal derivative of the model encloses ∂f.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import arb

from symgd.algebra.intervals import Interval
from symgd.algebra.points import holds, sign
from symgd.algebra.rings import total_degree
from symgd.algebra.series import Series, Singular, exponents, unit
from symgd.core.atoms import needs
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Condition, Domain, Span
from symgd.core.exceptions import LimitError
from symgd.core.rewriting import as_branch
from symgd.core.terms import ZERO, Term, compares, num


@lru_cache(maxsize=10_000)
def _obstacles(term: Term) -> tuple[Term | None, tuple[Condition, ...]]:
    """The term as an `if` if it is a kink, and what must hold strictly for its last operation to be analytic."""
    return as_branch(term), tuple(need for need in needs(term.op, term.args) if not need.when)


@lru_cache(maxsize=10_000)
def _is_polynomial(term: Term) -> bool:
    return total_degree(term, tuple(term.free)) is not None


class BallSeries(Series[arb]):
    """Encloses the Taylor coefficients at every point of `point`, for steps of the given lengths."""

    def __init__(self, point: Mapping[str, arb], lengths: Mapping[str, arb], centre: BallSeries | None = None) -> None:
        super().__init__({name: (unit(i), length) for i, (name, length) in enumerate(lengths.items())}, arb(1))
        self._point, self._centre = point, centre
        self._balls: dict[Term, arb] = {}
        self.work = 0

    def _ball(self, term: Term) -> arb:
        if term not in self._balls:
            self._balls[term] = self._evaluate(term)
        if not self._balls[term].is_finite():
            raise Singular
        return self._balls[term]

    def _evaluate(self, term: Term) -> arb:
        if not self.moves(term):
            return ball(term, self._point)
        choice, conditions = _obstacles(term)
        if choice is not None:
            return self._ball(self._live(choice))
        for need in conditions:
            room = self._ball(need.term)
            if not (room > 0 or (need.relation == "!=" and room < 0)):
                raise Singular
        value = ball(term, self._point, {a: self._ball(a) for a in term.args})
        if term.op == "add" and self._centre is not None and value.is_finite() and _is_polynomial(term):
            # The mean value theorem sees cancellation between summands, as in x² - 2000x + 10⁶ near 1000.
            slopes = self._sum((1, self.part(a, 1), {0: arb(1)}) for a in term.args)
            spread = sum((c.abs_upper() for c in slopes.values()), arb(0))
            value = value.intersection(self._centre._ball(term) + arb(0, spread.upper()))
        return value

    def _live(self, choice: Term) -> Term:
        test = self._ball(choice.args[0])
        if not (test > 0 or test < 0 or (test.is_zero() and not self.moves(choice.args[0]))):
            raise Singular
        return choice.args[1 if compares(1 if test > 0 else -1 if test < 0 else 0, choice.value) else 2]

    def value(self, term: Term) -> arb | None:
        value = self._ball(term)
        return None if value.is_zero() else value

    def chosen(self, choice: Term, degree: int) -> dict[int, arb]:
        return self.part(self._live(choice), degree)

    def combine(self, products: list[tuple[int, arb, arb]], divisor: int) -> arb | None:
        self.work += len(products) + 4
        parts = [a * b * weight if weight != 1 else a if b is self._one else a * b for weight, a, b in products]
        total = sum(parts[1:], parts[0])
        return total if divisor == 1 else total / divisor


@dataclass(frozen=True)
class Model:
    """A polynomial in s ∈ [-1, 1]^`dimension`, by monomial. `work` counts the products that it took."""

    terms: dict[int, arb]
    dimension: int
    work: int = 0

    @staticmethod
    def of(term: Term, centre: Mapping[str, arb], radii: Mapping[str, arb], order: int) -> Model | None:
        """The model of `term` where the names in `radii` vary. None unless it is analytic on the closed box."""
        at_centre = BallSeries(centre, radii)
        box = {name: c + arb(0, radii[name].upper()) if name in radii else c for name, c in centre.items()}
        over_box = BallSeries(box, radii, at_centre)
        try:
            terms = dict(over_box.part(term, order))
            for degree in range(order):
                terms.update(at_centre.part(term, degree))
        except Singular:
            return None
        finite = all(c.is_finite() for c in terms.values())
        return Model(terms, len(radii), at_centre.work + over_box.work) if finite else None

    def __neg__(self) -> Model:
        return self._negated

    @cached_property
    def _negated(self) -> Model:
        return Model({key: -c for key, c in self.terms.items()}, self.dimension)

    def derivative(self, axis: int) -> Model:
        powers = {key: exponents(key, axis + 1)[axis] for key in self.terms}
        return Model({key - unit(axis): self.terms[key] * k for key, k in powers.items() if k}, self.dimension)

    @cached_property
    def upper(self) -> arb:
        """An exact number that the polynomial never exceeds."""
        units = [unit(axis) for axis in range(self.dimension)]
        rest, odd = dict(self.terms), sum(units)
        monomials = [0, *units, *(a + b for a, b in itertools.combinations_with_replacement(units, 2))]
        quadratic = {key: rest.pop(key, arb(0)) for key in monomials}
        higher = sum(c.abs_upper() if key & odd else c.upper().max(0) for key, c in rest.items())
        return (_quadratic_upper(quadratic, units) + higher).upper()

    def side(self) -> int:
        """1 or -1 if the polynomial surely keeps that sign, and otherwise 0."""
        middle = self.terms.get(0, arb(0))
        return -1 if middle < 0 and self.upper < 0 else 1 if middle > 0 and (-self).upper < 0 else 0

    def is_concave(self) -> bool:
        """True if every Gershgorin disc of the Hessian lies left of 0."""
        for i in range(self.dimension):
            row = [self.derivative(i).derivative(j) for j in range(self.dimension)]
            radius = sum(entry.upper.max((-entry).upper) for j, entry in enumerate(row) if j != i)
            if not row[i].upper + radius < 0:
                return False
        return True


def _quadratic_upper(terms: dict[int, arb], units: list[int]) -> arb:
    """An exact upper bound on a quadratic over [-1, 1]ᵈ: term by term, or by completing a square if that is less."""
    total = terms[0] + sum(terms[i + j].abs_upper() for i, j in itertools.combinations(units, 2))
    for i in units:  # The largest value of b·s + a·s².
        b, a = terms[i].abs_upper(), terms[2 * i].upper()
        total += b + a if a >= 0 or b + 2 * a >= 0 else b * b / (-4 * a)
    pivot = min(units, key=lambda i: terms[2 * i].mid(), default=0)
    if len(units) < 2 or not terms[2 * pivot] < 0:
        return total.upper()
    # a·s² + b·s <= b²/(-4a), where b is affine in the other names. This follows a ridge that is not along an axis.
    others, completed = [i for i in units if i != pivot], dict(terms)
    for i, j in itertools.product([0, *others], repeat=2):
        completed[i + j] += terms[pivot + i] * terms[pivot + j] / (-4 * terms[2 * pivot])
    return min(total.upper(), _quadratic_upper(completed, others))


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
