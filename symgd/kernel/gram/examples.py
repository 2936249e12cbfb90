"""Counterexamples: an explicit function, points and parameters that satisfy every assumption and break a claim."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise, permutations
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from symgd.algebra.points import settled_sign
from symgd.core import terms
from symgd.core.balls import from_fmpq
from symgd.core.terms import Term
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import at_every_index, constraints_of, require_statement
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio, Values
from symgd.kernel.gram.setting import Follows, Setting, implied
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.logic import Not
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require

Coordinates: TypeAlias = tuple[fmpq, ...]


def dot(u: Coordinates, v: Coordinates) -> fmpq:
    return sum((a * b for a, b in zip(u, v, strict=True)), fmpq(0))


def moved(x: Coordinates, scale: fmpq | int, v: Coordinates) -> Coordinates:
    return tuple(a + scale * b for a, b in zip(x, v, strict=True))


def derived(piece: Coordinates, order: int) -> fmpq_poly:
    return derived(piece, order - 1).derivative() if order else fmpq_poly(list(piece))


class Spline(Record, eq=False):
    """A function of one variable: a polynomial between each two breaks."""

    breaks: tuple[fmpq, ...]
    pieces: tuple[Coordinates, ...]
    """The coefficients of each, from the constant up."""

    def at(self, x: fmpq, order: int = 0) -> fmpq:
        return derived(self.pieces[sum(x > b for b in self.breaks)], order)(x)

    def within(self, order: int, side: int, level: fmpq) -> Iterator[Sign]:
        """Premises for: on each piece this derivative is at most the level, or with `side` -1 at least."""
        x = Ratio.symbol("x")
        for low, high, p in zip((None, *self.breaks), (*self.breaks, None), self.pieces, strict=True):
            span = tuple(Constraint((x - end) * k, ">=") for end, k in ((low, 1), (high, -1)) if end is not None)
            room = sum((x**k * c for k, c in enumerate((level - derived(p, order)).coeffs())), ZERO)
            yield from implied(span, [Constraint(room * side, ">=")])


class Separable(Record, eq=False):
    """A sum of one spline for each coordinate."""

    splines: tuple[Spline, ...]

    @property
    def dimension(self) -> int:
        return len(self.splines)

    def value(self, x: Coordinates) -> fmpq:
        return sum((s.at(c) for s, c in zip(self.splines, x, strict=True)), fmpq(0))

    def gradient(self, x: Coordinates) -> Coordinates:
        return tuple(s.at(c, 1) for s, c in zip(self.splines, x, strict=True))

    def hessian(self, x: Coordinates, v: Coordinates) -> Coordinates:
        return tuple(s.at(c, 2) * k for s, c, k in zip(self.splines, x, v, strict=True))

    def between(self, x: Coordinates, y: Coordinates) -> Coordinates:
        """A point strictly inside the segment at which Taylor's theorem holds with equality."""
        step = moved(y, -1, x)
        needed = 2 * (self.value(y) - self.value(x) - dot(self.gradient(x), step))
        bends = (derived(p, 2) for p in self.splines[0].pieces if step[0])
        for share in (fmpq(1, 2), *(((needed / step[0] ** 2 - h[0]) / h[1] - x[0]) / step[0] for h in bends if h[1])):
            if 0 < share < 1 and dot(step, self.hessian(z := moved(x, share, step), step)) == needed:
                return z
        raise Rejected("no intermediate point was found")

    def fits(self, order: int, bounds: list[tuple[int, fmpq]], minimizers: list[Coordinates]) -> Iterator[Sign]:
        """Premises for: it has this many continuous derivatives, these bounds on curvature, and these minimisers."""
        for i, spline in enumerate(self.splines):
            require(all(a < b for a, b in pairwise(spline.breaks)), "the breaks are out of order")
            for b, (p, q) in zip(spline.breaks, pairwise(spline.pieces), strict=True):
                require(all(derived(p, k)(b) == derived(q, k)(b) for k in range(order + 1)), "the pieces do not join")
            yield from (sign for side, bound in bounds for sign in spline.within(2, side, bound))
            yield from (sign for x in minimizers for sign in spline.within(0, -1, spline.at(x[i])))


class Interpolant(Record, eq=False):
    """The largest function of curvature at least `low` below parabolas of curvature `high` through given triples.

    It takes the given values and gradients, and has curvature in [low, high], exactly when each two triples satisfy the
    interpolation inequality (Taylor, Hendrickx and Glineur, 2017). It need not have a Hessian.
    """

    low: fmpq
    high: fmpq
    table: tuple[tuple[Coordinates, fmpq, Coordinates], ...]
    """Triples x, f(x), ∇f(x)."""

    @property
    def dimension(self) -> int:
        return len(self.table[0][0])

    def _row(self, x: Coordinates) -> tuple[Coordinates, fmpq, Coordinates]:
        require(rows := [row for row in self.table if row[0] == x], "the table does not hold that point")
        return rows[0]

    def value(self, x: Coordinates) -> fmpq:
        return self._row(x)[1]

    def gradient(self, x: Coordinates) -> Coordinates:
        return self._row(x)[2]

    def fits(self, order: int, bounds: list[tuple[int, fmpq]], minimizers: list[Coordinates]) -> Iterator[Sign]:
        """With `low` <= 0 the function is nowhere below the lowest vertex of its parabolas."""
        require(order == 1 and self.low < self.high, "there need be no such function")
        require(all(side * (bound - c) >= 0 for side, bound in bounds for c in (self.low, self.high)), "too curved")
        for (x, fx, gx), (y, fy, gy) in permutations(self.table, 2):
            step = moved(y, -1, x)
            change = moved(moved(gy, -1, gx), -self.low, step)
            excess = fy - fx - dot(gx, step) - self.low * dot(step, step) / 2
            require(2 * (self.high - self.low) * excess >= dot(change, change), "no function goes through the table")
        for _, least, slope in map(self._row, minimizers):
            vertices = self.high > 0 and all(f - dot(g, g) / (2 * self.high) >= least for _, f, g in self.table)
            require(not any(slope) and (self.low >= 0 or vertices), "not a minimiser")
        return iter(())


Number: TypeAlias = Any
"""An `fmpq`, or a `Term` once an irrational square root is in it."""
MAX_INDEX = 200
_MAX_BITS = 20_000


def is_plain(claim: Any) -> bool:
    s, atoms = claim.setting, forms.atoms_in(claim.parts, claim.setting.statements, *claim.setting.sequences.values())
    if isinstance(claim, Follows) and not (s.general or s.kinds or s.sizes) and set(s.orders) <= {"f"}:
        names = (
            n
            for r in forms.walk(*atoms, claim.parts, s.statements, claim.needs, *s.sequences.values())
            if isinstance(r, Ratio)
            for n in r.free
        )
        return not any(n < "#" for n in names) and all(
            a is forms.F or a.kind not in ("function", "applied", "hole") for a in atoms
        )
    return False


class Example(Rule, eq=False):
    """A model of the setting in which a comparison is defined and false."""

    function: Separable | Interpolant
    scalars: Values
    points: Mapping[Atom, Coordinates]

    def premises(self, claim: Not[Follows]) -> list[Claim]:
        require_statement(said := claim.of)
        require(is_plain(said), "no example of this kind is known")
        setting, at = said.setting, Evaluation(said.setting, self)
        require(all(map(at.holds, said.needs)) and not all(map(at.holds, said.parts)), "the claim holds there")
        return [*self.fits(setting)]

    def fits(self, setting: Setting) -> Iterator[Sign]:
        """Premises for: it is a model of the setting."""
        f, scalars, at = self.function, self.scalars, Evaluation(setting, self)
        require(f.dimension and all(len(x) == f.dimension for x in self.points.values()), "the dimensions differ")
        require(all(map(at.holds, setting.region)) and all(map(at.holds, setting.assumed)), "an assumption fails")
        require(all(scalars[name].q == 1 for name in setting.integers), "not a whole number")
        bounds: list[tuple[int, fmpq]] = [(c.side, c.bound.at(scalars)) for c in setting.curvatures]
        yield from f.fits(max(1, setting.order()), bounds, [self.points[a] for a in setting.minimizers])
        # The sequences must go on beyond the members that are computed.
        values = {name: Ratio(value) for name, value in scalars.items() if name != BOUND}
        needs = constraints_of(forms.walk(*setting.sequences.values()))
        yield from at_every_index((), (Constraint(need.ratio.substituted(values), need.relation) for need in needs))


def as_term(value: Number) -> Term:
    return value if isinstance(value, Term) else terms.num(from_fmpq(value))


def sign(value: Number) -> int:
    return settled_sign(value) if isinstance(value, Term) else (value > 0) - (value < 0)


def _root(value: Number) -> Number:
    require(sign(value) >= 0, "a square root is undefined")
    if not isinstance(value, Term) and (value.p * value.q).is_square():
        return fmpq((value.p * value.q).isqrt(), value.q)
    return terms.power(as_term(value), terms.HALF) if sign(value) else fmpq(0)


class Evaluation:
    """The exact values of vectors and forms in an example."""

    def __init__(self, setting: Setting, example: Example, outer: Evaluation | None = None, index: int = 0) -> None:
        self.setting, self.example = setting, example
        self.f: Any = example.function
        outside = {name + "'": k for name, k in outer.scalars.items() if name.startswith(BOUND)} if outer else {}
        self.scalars: Values = {**example.scalars, **outside, BOUND: fmpq(index)}
        self._members: dict[tuple[str, int], Coordinates] = outer._members if outer else {}
        self._done: dict[Atom, Any] = {}

    def vector(self, v: Vector) -> Coordinates:
        total = (fmpq(0),) * self.f.dimension
        for a, coefficient in v.terms.items():
            total = moved(total, coefficient.at(self.scalars), self.atom(a))
        return total

    def form(self, form: Form) -> Number:
        products = [[c.at(self.scalars), *map(self.atom, monomial)] for monomial, c in form.terms.items()]
        if any(isinstance(factor, Term) for product in products for factor in product):
            return terms.add(*(terms.mul(*map(as_term, product)) for product in products))
        return sum(map(math.prod, products), fmpq(0))

    def holds(self, condition: Inequality | Constraint) -> bool:
        if isinstance(condition, Constraint):
            return condition.holds(self.scalars)
        return sign(self.form(condition.form)) >= condition.strict

    def atom(self, a: Atom) -> Any:
        if a not in self._done:
            self._done[a] = self._compute(a, a.args[0], a.args[min(1, len(a.args) - 1)])
        return self._done[a]

    def _compute(self, a: Atom, first: Any, last: Any) -> Any:
        match a.kind:
            case "point" | "minimizer":
                return self.example.points[a]
            case "value" | "gradient":
                return getattr(self.f, a.kind)(self.vector(first))
            case "between":
                return self.f.between(self.vector(first), self.vector(last))
            case "total":
                parts = (
                    Evaluation(self.setting, self.example, self, k).vector(first) for k in range(self._whole(last))
                )
                return tuple(map(sum, zip(self.vector(Vector()), *parts, strict=True)))
            case "inner":
                return dot(self.atom(first), self.atom(last))
            case "element":
                return self._member(first, self._whole(last))
            case "hessian":
                return self.f.hessian(self.vector(first), self.atom(last))
            case "norm":
                return _root(dot(*[self.vector(first)] * 2))
            case "root":
                return _root(self.form(first))
            case "abs":
                return (inside := self.form(first)) * sign(inside)
            case "power":
                return first.at(self.scalars) ** self._whole(Ratio.symbol(last))
        members = [Evaluation(self.setting, self.example, self, k).form(first) for k in range(self._whole(last))]
        if any(isinstance(member, Term) for member in members):
            members = list(map(as_term, members))
        if a.kind == "sum":
            return sum(members[1:], members[0]) if members else fmpq(0)
        require(members, "a minimum is over nothing")
        return next(member for member in members if all(sign(other - member) >= 0 for other in members))

    def _whole(self, index: Ratio) -> int:
        value = index.at(self.scalars)
        require(value.q == 1 and 0 <= value <= MAX_INDEX, "an index is out of range")
        return int(value)

    def _member(self, name: str, index: int) -> Coordinates:
        for k in range(index):
            if (name, k + 1) not in self._members:
                following = Evaluation(self.setting, self.example, self, k).vector(self.setting.sequences[name])
                require(all(c.height_bits() <= _MAX_BITS for c in following), "the numbers grow too long")
                self._members[name, k + 1] = following
        return self._members[name, index] if index else self.example.points[forms.atom("point", f"{name}0")]
