"""Counterexamples: a function, points and parameters that satisfy every assumption and break a claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq

from symgd.algebra import points as exact
from symgd.core import terms
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import Term
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.functions import Coordinates, Function, dot, moved, shown
from symgd.kernel.gram.problems import Rejected
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.regions import Constraint
from symgd.kernel.gram.setting import Inequality, Setting
from symgd.results.verdict import Point, Status, Verdict, Witness
from symgd.search.gram.assertions import Assertion
from symgd.symbolic.conversion import to_sympy
from symgd.wording import phrases
from symgd.wording.gram.notation import Names, number

Number: TypeAlias = Any
"""An `fmpq`, or a `Term` once an irrational square root is in it."""
MAX_INDEX = 200
_MAX_BITS = 20_000
UNDEFINED = (Rejected, ArithmeticError, DomainError, Undecided)
"""What evaluation raises where it has no exact value to give."""


@dataclass(frozen=True)
class Example:
    function: Function
    scalars: Values
    points: Mapping[Atom, Coordinates]


def as_term(value: Number) -> Term:
    return value if isinstance(value, Term) else number(value)


def sign(value: Number) -> int:
    side = exact.sign(value) if isinstance(value, Term) else (value > 0) - (value < 0)
    if side is None:
        raise Rejected("a sign could not be settled")
    return side


def _root(value: Number) -> Number:
    if sign(value) < 0:
        raise Rejected("a square root is undefined")
    if not isinstance(value, Term) and (value.p * value.q).is_square():
        return fmpq((value.p * value.q).isqrt(), value.q)
    return terms.power(as_term(value), terms.HALF) if sign(value) else fmpq(0)


class Evaluation:
    """The exact values of vectors and forms in an example."""

    def __init__(self, setting: Setting, example: Example, outer: Evaluation | None = None, index: int = 0) -> None:
        self.setting, self.example, self.f = setting, example, example.function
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
        total = fmpq(0)
        for first, *others in products:
            for factor in others:
                first *= factor
            total += first
        return total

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
        for member in members:
            if all(sign(other - member) >= 0 for other in members):
                return member
        raise Rejected("a minimum is over nothing")

    def _whole(self, index: Ratio) -> int:
        value = index.at(self.scalars)
        if value.q != 1 or not 0 <= value <= MAX_INDEX:
            raise Rejected("an index is out of range")
        return int(value)

    def _member(self, name: str, index: int) -> Coordinates:
        for k in range(index):
            if (name, k + 1) not in self._members:
                following = Evaluation(self.setting, self.example, self, k).vector(self.setting.sequences[name])
                if any(c.height_bits() > _MAX_BITS for c in following):
                    raise Rejected("the numbers grow too long")
                self._members[name, k + 1] = following
        return self._members[name, index] if index else self.example.points[forms.atom("point", f"{name}0")]


def satisfies(setting: Setting, example: Example) -> bool:
    """Whether every assumption and hypothesis holds in the example."""
    f, scalars, at = example.function, example.scalars, Evaluation(setting, example)
    try:
        return (
            f.dimension >= 1
            and all(len(x) == f.dimension for x in example.points.values())
            and all(s.holds(scalars) for s in setting.region)
            and all(scalars[name].q == 1 for name in setting.integers if name in scalars)
            and f.is_smooth(2 if setting.twice_differentiable else 1)
            and all(c.side * (c.bound.at(scalars) - k) >= 0 for c in setting.curvatures for k in f.curvatures())
            and all(f.is_least_at(example.points[best]) for best in setting.minimizers)
            and all(at.holds(k.inequality) for k in (*setting.assumed, *setting.hypotheses))
        )
    except UNDEFINED:
        return False


def refute(setting: Setting, claim: Assertion, example: Example, names: Names, scope: str = "assumption") -> Verdict:
    """The claim refuted by the example, or `Rejected`."""
    at = Evaluation(setting, example)
    try:
        fails = satisfies(setting, example) and all(map(at.holds, claim.needs)) and not all(map(at.holds, claim.parts))
        left, right = as_term(at.form(claim.left)), as_term(at.form(claim.right))
        scalars = {**example.scalars, **{name: r.at(example.scalars) for name, r in setting.solved.items()}}
    except UNDEFINED as error:
        raise Rejected("the claim is undefined there") from error
    if not fails:
        raise Rejected("that is not a counterexample")

    mentioned = forms.parameters(claim.left, claim.right, *(k.inequality.form for k in setting.hypotheses))
    scalars = {n: v for n, v in scalars.items() if n not in setting.integers or n in mentioned or n in setting.pinned}
    scalars = {n: v for n, v in sorted(scalars.items()) if not n.startswith(BOUND)}
    places = {names.atom(a): x for a, x in example.points.items()} | _named_places(at, claim, names)
    coordinates = {name if len(x) == 1 else f"{name}[{i}]": c for name, x in places.items() for i, c in enumerate(x, 1)}
    lines, values = example.function.described("u" if {"x", "x1", "x2"} & {*places, *scalars} else "x")
    given = [*(f"{n} = {v}" for n, v in scalars.items()), *(f"{n} = {shown(x)}" for n, x in places.items())]
    reasons = (
        f"Take {lines[0]}" if len(lines) == 1 else lines[0],
        *lines[1:],
        f"With {', '.join(given)}, every {scope} holds," if given else f"Every {scope} holds,",
        f"but {claim.measure} is {phrases.shown(left)}."
        if claim.measure
        else f"but the left side is {phrases.shown(left)} and the right side is {phrases.shown(right)}.",
    )
    point = Point.of({name: number(v) for name, v in (scalars | coordinates).items()})
    witness = Witness([point], values={**values, "left": to_sympy(left), "right": to_sympy(right)})
    return Verdict(Status.REFUTED, claim.text, reasons, witness)


def _named_places(at: Evaluation, claim: Assertion, names: Names) -> dict[str, Coordinates]:
    """The vectors of the claim that a `let`, a sequence or Taylor's theorem gives a name."""
    present = forms.atoms_in(claim.left, claim.right, closed=True)
    used = [Vector.of(a) for a in present if a.kind in ("element", "between")]
    used += [a.args[0] for a in present if a.kind in ("value", "gradient") and a.args[0] in names.vectors]
    return {names.vector(v): at.vector(v) for v in used}
