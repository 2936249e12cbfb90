"""From a claim about sequences, sums and powers to one about finitely many points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.core.errors import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector, is_index
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.regions import Constraint, Region, implies
from symgd.kernel.gram.setting import Curvature, Inequality, Known, Setting
from symgd.kernel.gram.substitution import Substitution
from symgd.wording.gram.notation import Names

MAX_UNFOLDING = 60


class Rejected(Exception):
    """The evidence does not show what it was offered for."""


@dataclass(frozen=True)
class Instance:
    """A general result at particular indices and points."""

    known: Known
    indices: tuple[tuple[str, Ratio], ...] = ()
    points: tuple[tuple[Atom, Vector], ...] = ()


@dataclass(frozen=True)
class Problem:
    """Show the goal on the whole region. No definition is left to unfold."""

    goal: Inequality
    region: Region
    curvatures: tuple[Curvature, ...]
    minimizers: tuple[Atom, ...]
    reasons: frozenset[str]
    given: tuple[Known, ...]

    def where(self, scalars: Mapping[str, Ratio]) -> Problem:
        """The problem where these parameters have these values."""
        if not scalars:
            return self
        change = Substitution(scalars)
        region = tuple(Constraint(change(s.ratio), s.relation) for s in self.region)
        tidy = Unfolding(Setting(), region, {})

        def moved(inequality: Inequality) -> Inequality:
            return Inequality(tidy(change(inequality.form)), inequality.strict)

        return replace(
            self,
            goal=moved(self.goal),
            region=region,
            curvatures=tuple(replace(c, bound=change(c.bound)) for c in self.curvatures),
            given=tuple(replace(k, inequality=moved(k.inequality)) for k in self.given),
        )

    def norm(self, v: Vector) -> Form:
        return Unfolding(Setting(), self.region, {})(forms.norm(v))


def split_index(index: Ratio) -> tuple[Ratio, int]:
    """An index as its part that depends on parameters, and its offset."""
    offset = next((int(c) for names, c in index.terms() if not names), 0)
    return index - offset, offset


class Unfolding(Substitution):
    """Rewrites a form to an equal one on the region.

    Members of sequences, and sums, are unfolded down to a floor: the least offset in use, which is known to be a
    valid index. Absolute values of known sign go. Each power becomes a parameter of its own.
    """

    def __init__(self, setting: Setting, region: Region, floors: Mapping[Ratio, int]) -> None:
        super().__init__()
        self.setting, self.region, self.floors = setting, region, {**floors, ZERO: 0}
        self.powers: dict[str, Atom] = {}

    def _above_floor(self, index: Ratio) -> bool:
        moving, offset = split_index(index)
        if (height := offset - self.floors.get(moving, offset)) > MAX_UNFOLDING:
            raise LimitError(f"a sequence or sum is written out for at most {MAX_UNFOLDING} steps; use induction")
        return height > 0

    def rebuild(self, a: Atom) -> Vector | Form:
        if a.kind in ("element", "sum", "least"):
            last = Substitution({BOUND: a.args[1] - 1})
            if a.kind == "element" and a.args[0] in self.setting.sequences and self._above_floor(a.args[1]):
                return self(last(self.setting.sequences[a.args[0]]))
            if a.kind == "sum" and self._above_floor(a.args[1]):
                return self(forms.series(a.args[0], a.args[1] - 1) + last(a.args[0]))
            return Vector.of(a) if a.kind == "element" else Form.of(a) if a.args[1] else Form()
        if a.kind == "power":
            name = Names().atom(a)
            self.powers[name] = a
            return Form.of(Ratio.symbol(name))
        rebuilt = super().rebuild(a)
        if a.kind == "norm" and rebuilt != Form.of(a):
            return self(rebuilt)
        if a.kind == "abs" and (inside := self(a.args[0]).ratio) is not None:
            for signed in (inside, -inside):
                if implies(self.region, Constraint(signed, ">=")):
                    return Form.of(signed)
        return rebuilt

    def power_signs(self) -> Region:
        """Powers of bases that are not negative, with one exponent, are in the same order as their bases and 1."""
        signs = []
        for name, a in self.powers.items():
            p, base = Ratio.symbol(name), a.args[0]
            if implies(self.region, Constraint(base, ">=")):
                signs.append(Constraint(p, ">" if implies(self.region, Constraint(base, ">")) else ">="))
                others = [(Ratio.symbol(n), b.args[0]) for n, b in self.powers.items() if b.args[1] == a.args[1]]
                signs += [
                    Constraint(q - p, ">=")
                    for q, c in (*others, (ONE, ONE))
                    if implies(self.region, Constraint(c - base, ">="))
                ]
            if implies(self.region, Constraint(base - 1, ">=")):
                signs.append(Constraint(p - 1, ">="))
        return tuple(sign for sign in signs if sign.ratio)


def unfolding(setting: Setting, goal: Form) -> Unfolding:
    floors: dict[Ratio, int] = {}
    fixed = [k.inequality.form for k in setting.particular]
    for a in forms.atoms_in(goal, *fixed, closed=True):
        if a.kind in ("element", "sum", "least"):
            moving, offset = split_index(a.args[1])
            if offset < floors.get(moving, offset + 1) and implies(setting.region, Constraint(a.args[1], ">=")):
                floors[moving] = offset
    return Unfolding(setting, setting.region, floors)


def pose(setting: Setting, goal: Inequality, instances: Sequence[Instance] = ()) -> Problem:
    """The finite problem whose truth gives the goal."""
    given = [*setting.particular, *(instantiate(setting, instance, goal.form) for instance in instances)]
    for a in forms.atoms_in(goal.form, *(k.inequality.form for k in given), closed=True):
        given += [Known(label, Inequality(form), cost=0) for label, form in _definition(setting, a)]
    unfold = unfolding(setting, goal.form)
    goal = Inequality(unfold(goal.form), goal.strict)
    given = [replace(k, inequality=Inequality(unfold(k.inequality.form), k.inequality.strict)) for k in given]
    region = setting.region + unfold.power_signs()
    return Problem(goal, region, setting.usable, setting.minimizers, setting.reasons, tuple(given))


def _definition(setting: Setting, a: Atom) -> Iterator[tuple[str, Form]]:
    """Forms that are not negative because of what an absolute value or a minimum is."""
    if a.kind == "abs":
        yield from (("an absolute value", Form.of(a) + signed) for signed in (a.args[0], -a.args[0]))
    if a.kind == "least" and implies(setting.region, Constraint(a.args[1] - 1, ">=")):
        body, count = a.args
        yield "a minimum is at most the mean", forms.series(body, count) - Form.of(a).scaled(count)
        for index in (ZERO, count - 1):
            yield "a minimum is at most each member", Substitution({BOUND: index})(body) - Form.of(a)


def require_existing(setting: Setting, *parts: Any) -> None:
    """The minimisers, Hessians and intermediate points that evidence speaks of must be there."""
    for a in (a for a in forms.walk(*parts) if isinstance(a, Atom)):
        if (a.kind == "minimizer" and a not in setting.minimizers) or (
            a.kind in ("hessian", "between") and not setting.twice_differentiable
        ):
            raise Rejected(f"the assumptions give no {Names().atom(a)}")


def require_defined(setting: Setting, new: Form | Vector, old: Sequence[Form] = ()) -> None:
    """What evidence brings in must have one value wherever the `old` forms have."""
    require_existing(setting, new)
    known = set(forms.walk(*old, *(k.inequality.form for k in setting.particular)))
    parts = [part for part in forms.walk(new) if part not in known]
    needs = [Constraint(c.denominator, "!=") for c in parts if isinstance(c, Ratio) and c.bottom is not None]
    indices = [(a.args[1], a.kind) for a in parts if isinstance(a, Atom) and a.kind in ("element", "sum", "least")]
    indices += [(Ratio.symbol(a.args[1]), a.kind) for a in parts if isinstance(a, Atom) and a.kind == "power"]
    needs += [Constraint(index - int(kind == "least"), ">=") for index, kind in indices]
    is_defined = (
        # Unfolding names a parameter after each power, and only a certificate may use such a name.
        not any(name == BOUND or "^" in name for name in forms.parameters(new))
        and not any(isinstance(a, Atom) and a.kind == "root" for a in parts)
        and all(is_index(index, {**setting.integers, BOUND: 0}) for index, _ in indices)
        and setting.guarantees(*needs)
    )
    if not is_defined:
        raise Rejected("a new formula may be undefined")


def instantiate(setting: Setting, instance: Instance, goal: Form) -> Known:
    """A result proved for arbitrary values of a name holds for any one of them."""
    known, integers = instance.known, setting.integers
    allowed = (
        known.general
        and known in setting.known
        and not any(name in setting.pinned for name, _ in (*instance.indices, *instance.points))
        and all(a.kind == "point" for a, _ in instance.points)
        and all(name in integers and is_index(index, integers) for name, index in instance.indices)
        and implies(setting.region, *(Constraint(index - integers[name], ">=") for name, index in instance.indices))
    )
    if not allowed:
        raise Rejected(f"{known.label} does not apply there")
    for _, place in instance.points:
        require_defined(setting, place, [goal])
    form = Substitution(dict(instance.indices), dict(instance.points))(known.inequality.form)
    return replace(known, inequality=Inequality(form, known.inequality.strict))
