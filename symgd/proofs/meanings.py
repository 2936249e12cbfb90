"""What the words of optimisation mean, as statements: the definitions that the kernel never has to know."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import constraints_of
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.limits import Approach
from symgd.kernel.gram.ratios import HALF, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Every, Some, Statement
from symgd.proofs import needs
from symgd.proofs.applications import map_of
from symgd.proofs.connectives import dot, given, over, related, size
from symgd.proofs.functions import Function, value_of
from symgd.proofs.scope import Scope
from symgd.proofs.sets import Set
from symgd.search.gram.signs import implies
from symgd.search.gram.statements import both
from symgd.syntax.algebras.algebra import Unable

_0, _1 = Form(), Form.of(1)


def _between(a: Form, strictly: bool = False) -> list[Statement]:
    return [related(a, ">" if strictly else ">=", _0), related(a, "<" if strictly else "<=", _1)]


def _mixed(a: Form, x: Any, y: Any) -> Any:
    """(1 - a)x + ay."""
    return x + (y - x).scaled(forms.held(a))


def _positive(scope: Scope, body: Callable[[Form], Statement]) -> Statement:
    return over(Every, scope, [("eps", "real")], lambda e: given([related(e, ">", _0)], body(e)))


@dataclass(frozen=True)
class Meanings:
    """Of the properties of a function of one argument, on a set or everywhere."""

    scope: Scope
    function: Function
    where: Set | None = None

    def __post_init__(self) -> None:
        if len(self.function.places) != 1:
            raise Unable(f"{self.function.name} has several arguments: define a function of one of them with `let`")

    def require_a_domain(self) -> None:
        """A property of log(x) is meant where that is defined, which the text must say."""
        own, sort = self.function.places[0]
        wanted = (*self.function.needs, *constraints_of(forms.walk(self.function.formula, closed=True)))
        for need in wanted if self.where is None and sort == "real" else ():
            if isinstance(need, Constraint) and forms.parameters(need) == {own} and not implies((), need):
                raise Unable(f"{self.function.name} is not defined everywhere: say where, as in `on (0, oo)`")

    def at_all(
        self, count: int, body: Callable[..., Statement], kind: type[Every | Some] = Every, skip: int = 0
    ) -> Statement:
        """For so many points of the set, which are called x and y but for the first `skip` of those names."""
        own, sort = self.function.places[0]
        stem = own.rstrip("'")
        stems = ["x", "y"] if stem == "x" else [stem, f"{stem}2"]

        def within(*points: Any) -> Statement:
            guards = [self.where.holds(x) for x in points] if self.where else []
            found = needs.defined(body(*points), [need for x in points for need in self.function.needs_at(x)])
            return given(guards, found) if kind is Every else both(*guards, found)

        return over(kind, self.scope, [(stem, sort) for stem in stems[skip : skip + count]], within)

    def value(self, x: Any) -> Form:
        if not isinstance(found := self.function.at(x), Form):
            raise Unable(f"the values of {self.function.name} are vectors, and this is said of a function to the reals")
        return found

    def gradient(self, x: Any) -> Any:
        return self.function.derivative(self.scope).at(x)

    def chord(self, side: int, bound: Ratio, strictly: bool = False) -> Statement:
        """As `Curvature(side, bound)`."""

        def at(x: Any, y: Any, a: Form) -> Statement:
            sag = (_1 - a) * self.value(x) + a * self.value(y) - self.value(_mixed(a, x, y))
            gap = sag - (a * (_1 - a) * dot(x - y, x - y)).scaled(bound * HALF)
            apart = [related(x, "!=", y)] * strictly
            return given([*_between(a, strictly), *apart], _signed(gap, side, strictly))

        return self.at_all(2, lambda x, y: over(Every, self.scope, [("a", "real")], lambda a: at(x, y, a)))

    def tangent(self, side: int, bound: Ratio, strictly: bool = False) -> Statement:
        def at(x: Any, y: Any) -> Statement:
            gap = self.value(y) - self.value(x) - dot(self.gradient(x) + (y - x).scaled(bound * HALF), y - x)
            return given([related(x, "!=", y)] * strictly, _signed(gap, side, strictly))

        return self.at_all(2, at)

    def monotone(self, side: int, bound: Ratio, strictly: bool = False) -> Statement:
        def at(x: Any, y: Any) -> Statement:
            gap = dot(self.gradient(y) - self.gradient(x) - (y - x).scaled(bound), y - x)
            return given([related(x, "!=", y)] * strictly, _signed(gap, side, strictly))

        return self.at_all(2, at)

    def hessian(self, side: int, bound: Ratio, strictly: bool = False) -> Statement:
        """With `strictly`, or on a set with no interior, this is enough, and more than is needed."""
        function, (own, sort) = self.function, self.function.places[0]
        if function.atom is not None and self.scope.functions.get(function.name) != 2:
            raise Unable(f"{function.name} need not have a Hessian")
        slope = function.derivative(self.scope)
        if sort == "real":
            return self.at_all(
                1, lambda x: _signed(slope.derivative(self.scope).at(x) - Form.of(bound), side, strictly)
            )

        def along(x: Vector, v: Vector) -> Statement:
            image = forms.hessian(x, v, function.atom) if function.atom else slope.derivative(self.scope, v).at(x)
            return given([related(v, "!=", _0)] * strictly, _signed(dot(v, image - v.scaled(bound)), side, strictly))

        stem = "v" if own == "x'" else own.rstrip("'") + "2"
        return self.at_all(1, lambda x: over(Every, self.scope, [(stem, "point")], lambda v: along(x, v)))

    def lipschitz(self, bound: Ratio, of_gradient: bool = False) -> Statement:
        at = self.gradient if of_gradient else self.function.at
        return self.at_all(2, lambda x, y: related(size(at(x) - at(y)), "<=", size(x - y).scaled(bound)))

    def rise(self, bound: Ratio) -> Statement:
        """The same for a function to the reals, by symmetry."""
        return self.at_all(2, lambda x, y: related(self.value(x) - self.value(y), "<=", size(x - y).scaled(bound)))

    def gradient_bound(self, bound: Ratio) -> Statement:
        return self.at_all(1, lambda x: related(size(self.gradient(x)), "<=", Form.of(bound)))

    def above(self, level: Form, sign: str = ">=") -> Statement:
        return self.at_all(1, lambda x: related(self.value(x), sign, level))

    def approaches(self, level: Form) -> Statement:
        """It comes as close to the level, from above, as anyone likes."""
        return _positive(self.scope, lambda e: self.at_all(1, lambda x: related(self.value(x), "<", level + e), Some))

    def dominated(self, modulus: Ratio, least: Form) -> Statement:
        """The inequality of Polyak and Łojasiewicz."""

        def at(x: Any) -> Statement:
            return related(dot(g := self.gradient(x), g), ">=", (self.value(x) - least).scaled(modulus * 2))

        return self.at_all(1, at)

    def converges(self, at: Any = None) -> Statement:
        """That it is continuous, everywhere or at a point, as a limit."""
        own, sort = self.function.places[0]

        def towards(x: Any) -> Statement:
            with self.scope.fresh("v" if own == "x'" else own.rstrip("'"), sort) as step:
                change = self.function.at(y := x + value_of(step, sort)) - self.function.at(x)
            body = change if isinstance(change, Form) else forms.released(forms.square(change))
            return Approach(step, sort, False, 0).tends(body, tuple(needs.beyond(self.function.needs_at(y), body)))

        return self._somewhere(at, towards)

    def _somewhere(self, at: Any, body: Callable[[Any], Statement]) -> Statement:
        if at is None:
            return self.at_all(1, body)
        at = at or type(value_of("", self.function.places[0][1]))()
        return both(*self.function.needs_at(at), body(at))

    def continuous(self, at: Any = None) -> Statement:
        def near(x: Any, e: Form, d: Form) -> Statement:
            def at(y: Any) -> Statement:
                change = size(self.function.at(y) - self.function.at(x))
                return given([related(size(y - x), "<", d)], related(change, "<", e))

            return both(related(d, ">", _0), self.at_all(1, at))

        scope = self.scope
        return self._somewhere(
            at, lambda x: _positive(scope, lambda e: over(Some, scope, [("delta", "real")], lambda d: near(x, e, d)))
        )


def _signed(gap: Form, side: int, strictly: bool) -> Statement:
    return related(gap.scaled(-side), ">" if strictly else ">=", _0)


def subgradient(scope: Scope, function: Function, x: Any, g: Any) -> Statement:
    meanings = Meanings(scope, function)
    if type(g) is not type(x) and g:
        raise Unable("a subgradient is a vector where the point is one, and a scalar where it is a scalar")
    return meanings.at_all(
        1, lambda y: related(meanings.value(y), ">=", meanings.value(x) + dot(g or type(x)(), y - x)), skip=1
    )


def within(g: Any, bound: Ratio) -> Statement:
    return related(size(g), "<=", Form.of(bound))


def nonempty(scope: Scope, within: Set) -> Statement:
    return over(Some, scope, [("x", within.sort)], within.holds)


def convex(scope: Scope, within: Set) -> Statement:
    def at(x: Any, y: Any, a: Form) -> Statement:
        return given([within.holds(x), within.holds(y), *_between(a)], within.holds(_mixed(a, x, y)))

    return over(Every, scope, [("x", within.sort), ("y", within.sort), ("a", "real")], at)


def closed(scope: Scope, within: Set) -> Statement:
    def touches(x: Any, e: Form) -> Statement:
        return over(Some, scope, [("y", within.sort)], lambda y: both(within.holds(y), related(size(x - y), "<", e)))

    return over(
        Every,
        scope,
        [("x", within.sort)],
        lambda x: given([_positive(scope, lambda e: touches(x, e))], within.holds(x)),
    )


def bounded(scope: Scope, within: Set) -> Statement:
    def by(r: Form) -> Statement:
        return over(Every, scope, [("x", within.sort)], lambda x: given([within.holds(x)], related(size(x), "<=", r)))

    return over(Some, scope, [("R", "real")], by)


def projection(scope: Scope, within: Set, name: str) -> Sequence[Statement]:
    """It lies in the set, and makes an obtuse angle with each other point there. So it is the nearest."""

    def obtuse(v: Vector, y: Vector) -> Statement:
        p = map_of("proj", name, v)
        return given([within.holds(y)], related(dot(v - p, y - p), "<=", _0))

    lies = over(Every, scope, [("x", "point")], lambda v: within.holds(map_of("proj", name, v, ZERO)))
    return lies, over(Every, scope, [("x", "point"), ("y", "point")], obtuse)


def proximal(scope: Scope, function: Function) -> Statement:
    """For p = prox(r·h, v), (v - p)/r is a subgradient of h at p. So p minimises r·h + ½‖· − v‖²."""
    value = Meanings(scope, function).value

    def at(r: Form, v: Vector, y: Vector) -> Statement:
        p = map_of("prox", function.name, v, forms.held(r))
        return given([related(r, ">", _0)], related(r * (value(y) - value(p)), ">=", dot(v - p, y - p)))

    return over(Every, scope, [("r", "real"), ("x", "point"), ("y", "point")], at)
