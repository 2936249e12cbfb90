"""Limits: what they mean, those that the form of a formula gives, and the rule that uses them."""

from collections.abc import Iterator
from typing import Any, Literal

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import constraints_of, defined, require_meaningful, require_statement
from symgd.kernel.gram.forms import BINDERS, Atom, Form, Vector, gradient, hessian
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import Both, Constraint, Every, Implies, Inequality, Some, Sort, Statement
from symgd.kernel.gram.substitution import BUILDERS, Substitution
from symgd.kernel.theorems import Claim, Record, Rule, require

# No statement can hold these names.
SMALL, (DIRECTION, _MARK) = Ratio.symbol("~r'"), (Vector.of(forms.atom("point", name)) for name in ("~u'", "~m'"))
_UNIT = Substitution(atoms={a: Form.of(1) for size in (forms.norm, forms.square) for a in size(DIRECTION).atoms()})
_CONTINUOUS = ("inner", "image", "norm", "abs", "root", "call", "power", "value", "gradient", "hessian", *BINDERS)


class Approach(Record):
    """A bound name goes to 0, or with `far` to infinity. A scalar has the sign `side`, unless that is 0."""

    name: str
    sort: Sort
    far: bool
    side: Literal[-1, 0, 1]

    def within(self, radius: Ratio, *parts: Statement) -> Statement:
        """The radius is positive, and the parts hold nearer to 0 than that, or further out."""
        h, x, r = Form.of(Ratio.symbol(self.name)), Vector.of(forms.atom("point", self.name)), Form.of(radius)
        size = forms.norm(x) if self.sort == "point" else h.scaled(self.side) or forms.absolute(h)
        rooms = [size - r] if self.far else [h * h, r - h, r + h] if size == forms.absolute(h) else [size, r - size]
        near = Both(tuple(Inequality(room, True).plain for room in rooms))
        return Both((Constraint(radius, ">"), Every(self.name, self.sort, Implies(near, Both(parts)))))

    def tends(self, body: Form, needs: tuple[Statement, ...], unbounded: bool = False) -> Statement:
        """The body is defined, with its needs, and tends to 0, or else to infinity."""
        eps = Form.of(Ratio.symbol("eps''"))
        rooms = (Inequality(room, True) for room in ([body - eps] if unbounded else [eps - body, eps + body]))
        then = Some("delta''", "real", self.within(Ratio.symbol("delta''"), *needs, *rooms))
        return Every("eps''", "real", Implies(Inequality(eps, True).plain, then))


def order(part: Form | Vector) -> int:
    """The highest power of r that divides each coefficient."""
    return min((dict(c.factors()[1]).get(SMALL, 0) for c in part.terms.values()), default=0)


class Expansion(Substitution):
    """Writes a formula in an r that falls to 0, and in quantities that are continuous in r, so that 0/0 cancels.

    The variable is r² or 1/r², times a sign or a unit vector. By Carathéodory, f(y) = f(x) + ⟨s, y − x⟩ for a slope s
    that tends to ∇f(x) with y. So s is written as a gradient at a marked point, and so is the mean of a Hessian.
    """

    def __init__(self, setting: Setting, approach: Approach, side: int) -> None:
        size, name = SMALL ** (-2 if approach.far else 2), approach.name
        super().__init__({name: size * side}, {forms.atom("point", name): DIRECTION.scaled(size)})
        self.setting, self.approach, self.zeros, self.needs = setting, approach, {"~r'": ZERO}, list[Constraint]()

    def limit(self, expanded: Any) -> Any:
        """Its value at r = 0, which is its limit if the `needs` hold. At a pole it raises `ZeroDivisionError`."""
        at_zero = Substitution(self.zeros)
        self.needs += (at_zero(c) for c in constraints_of(forms.walk(expanded)) if self.zeros.keys() & forms.free_in(c))
        return at_zero(expanded)

    def rebuild(self, a: Atom) -> Any:
        first, last = a.args[0], a.args[-1]
        if self.approach.name not in a.free and self.atoms.keys().isdisjoint(forms.walk(a)):
            return forms.alone(a)
        require(a.kind in _CONTINUOUS and (a.kind not in BINDERS or self(last) == last), "it need not converge")
        is_power = a.kind == "power" and last == self.approach.name and self(first) == first
        if is_power or (first == "exp" and (k := order(u := Form.of(self(last)))) < 0):
            # With |q| < 1, qᵀ falls faster than any power of r. So does exp(u), if u falls as a power of 1/r does.
            require(not any(name.startswith(forms.BOUND) for name in a.free), "it varies along a sum")
            room = 1 - first**2 if is_power else -forms.held(self.limit(u.scaled(SMALL**-k)))
            self.zeros[name := f"~{a.name}'"], self.needs = ZERO, [*self.needs, Constraint(room, ">")]
            return Form.of(Ratio.symbol(name) * SMALL**16)
        if a.kind in ("norm", "abs", "root"):
            k = order(inside := self(first)) // (degree := 1 + (a.kind == "root"))
            inside = inside.scaled(SMALL ** (-k * degree))
            rest = BUILDERS[a.kind](inside) if degree == 1 else Form.of(forms.atom("root", inside))
            return _UNIT(rest).scaled(SMALL**k)
        if a.kind not in ("value", "gradient"):
            return _UNIT(super().rebuild(a))
        require(self.setting.order(last) > (a.kind == "gradient"), "it need not be continuous")
        x, marked = self.limit(y := self(first)), y + _MARK.scaled(SMALL)
        is_uniform = self.setting.order(last) == 2 or x == y or DIRECTION.terms.keys().isdisjoint(forms.walk(x))
        require(is_uniform, "the slope need not settle in all directions at once")
        if a.kind == "gradient":
            return gradient(x, last) + hessian(marked, y - x, last)
        return forms.value(x, last) + forms.inner(gradient(marked, last), y - x)


class InTheLimit(Rule):
    """Inequalities that hold within a radius pass to the limit. Each of the `bounds` is a form, plus multiples of
    others that tend to 0, which are given by their weight, themselves and their needs.

    With no `body`, the limit of a bound that is not negative is not negative. A body that lies between two bounds that
    tend to 0 does so too. One that lies above a bound that grows as 1/r to the power of `growth` tends to infinity.
    """

    approach: Approach
    radius: Ratio
    bounds: tuple[tuple[Form, tuple[tuple[Form, Form, tuple[Statement, ...]], ...]], ...]
    body: Form | None = None
    needs: tuple[Statement, ...] = ()
    growth: int = 0

    def premises(self, claim: Satisfied) -> Iterator[Claim]:
        require_statement(claim)
        setting, to, body, limits, needs = claim.setting, self.approach, self.body, set[Form](), list[Statement]()
        require_meaningful(setting, tuple((form, *terms) for form, terms in self.bounds), bound={to.name: to.sort})
        require(len(self.bounds) == 2 - (body is None or self.growth > 0) and self.growth >= 0, "other bounds")
        require(to.sort != "whole" or (to.far and to.side > 0), "a whole number can only grow")
        for (form, terms), side in ((bound, s) for bound in self.bounds for s in ([to.side] if to.side else [1, -1])):
            expand, parts = Expansion(setting, to, side), (form, *(weight for weight, _, _ in terms))
            limit, *_ = (expand.limit(expand(part).scaled(SMALL**self.growth)) for part in parts)
            limits.add(forms.released(limit))
            needs += (*expand.needs, *(to.tends(small, its_needs) for _, small, its_needs in terms))
        wholes = [sum((weight * small for weight, small, _ in terms), form) for form, terms in self.bounds]
        (limit, *others), rooms = limits, wholes
        if body is not None:
            rooms = [forms.absolute(body), body - wholes[0], *(high - body for high in wholes[1:])]
            needs += [Inequality(limit, True)] * (self.growth > 0)
        shown = Inequality(limit) if body is None else to.tends(body, self.needs, self.growth > 0)
        require(claim.statement == shown and not others and not (wholes[1:] and limit), "that is not its limit")
        # A pole of a weight can cancel in the whole, so such a weight must be shown to be defined.
        weights = (weight for _, terms in self.bounds for weight, _, _ in terms)
        rooms += (forms.absolute(w) for w in weights if any(c.relation == "!=" for c in constraints_of(forms.walk(w))))
        yield Satisfied(setting, to.within(self.radius, *self.needs, *map(Inequality, rooms)))
        yield from (*(Satisfied(setting, need) for need in dict.fromkeys(needs)), *defined(setting, limit))
