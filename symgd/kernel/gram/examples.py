"""Counterexamples: a function, points and parameters that satisfy every assumption and break a claim."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from flint import fmpq

from symgd.algebra.points import settled_sign
from symgd.core import terms
from symgd.core.balls import from_fmpq
from symgd.core.terms import Term
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import at_every_index, constraints_of, require_statement
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.functions import Coordinates, Interpolant, Separable, dot, moved
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.regions import Constraint
from symgd.kernel.gram.setting import Follows, Inequality, Setting
from symgd.kernel.logic import Not
from symgd.kernel.theorems import Claim, Rejected, Rule, require

Number: TypeAlias = Any
"""An `fmpq`, or a `Term` once an irrational square root is in it."""
MAX_INDEX = 200
_MAX_BITS = 20_000


class Example(Rule, eq=False):
    """A model of the setting in which a comparison is defined and false."""

    function: Separable | Interpolant
    scalars: Values
    points: Mapping[Atom, Coordinates]

    def premises(self, claim: Not[Follows]) -> list[Claim]:
        require_statement(said := claim.of)
        setting, at = said.setting, Evaluation(said.setting, self)
        try:
            require(all(map(at.holds, said.needs)) and not all(map(at.holds, said.parts)), "the claim holds there")
            return [*self.fits(setting)]
        except ArithmeticError as error:
            raise Rejected("something is undefined there") from error

    def fits(self, setting: Setting) -> Iterator[Sign]:
        """Premises for: it is a model of the setting."""
        f, scalars, at = self.function, self.scalars, Evaluation(setting, self)
        require(f.dimension and all(len(x) == f.dimension for x in self.points.values()), "the dimensions differ")
        require(all(map(at.holds, setting.region)) and all(map(at.holds, setting.assumed)), "an assumption fails")
        require(all(scalars[name].q == 1 for name in setting.integers), "not a whole number")
        bounds: list[tuple[int, fmpq]] = [(c.side, c.bound.at(scalars)) for c in setting.curvatures]
        yield from f.fits(1 + setting.twice_differentiable, bounds, [self.points[a] for a in setting.minimizers])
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
        self.scalars: Values = {**example.scalars, BOUND: fmpq(index)}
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
            self._done[a] = self._compute(a, a.args[0], a.args[-1])
        return self._done[a]

    def _compute(self, a: Atom, first: Any, last: Any) -> Any:
        match a.kind:
            case "point" | "minimizer":
                return self.example.points[a]
            case "gradient":
                return self.f.gradient(self.vector(first))
            case "value":
                return self.f.value(self.vector(first))
            case "inner":
                return dot(self.atom(first), self.atom(last))
            case "element":
                return self._member(first, self._whole(last))
            case "between":
                return self.f.between(self.vector(first), self.vector(last))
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
