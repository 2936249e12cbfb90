"""Substitution, and the way by it from a claim about sequences, sums and powers to one about finitely many points.

Whatever depends on a sign is done only if that sign is in `known`. It is for the rule to make those its premises.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import field, replace
from functools import reduce
from typing import Any

from symgd.core.errors import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, INDEXED, Atom, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Constraint, Curvature, Inequality, Region, Setting
from symgd.kernel.theorems import Record

_BUILDERS: dict[str, Callable[..., Vector | Form]] = {"abs": forms.absolute, "sum": forms.series}
_BUILDERS |= {kind: getattr(forms, kind) for kind in ("element", "gradient", "hessian", "value", "inner", "norm")}


class Substitution:
    """Replaces, all at once, parameters by ratios and atoms by vectors or forms.

    Raises `ZeroDivisionError` if a denominator becomes zero.
    """

    def __init__(self, scalars: Mapping[str, Ratio] | None = None, atoms: Mapping[Atom, Any] | None = None) -> None:
        self.scalars = scalars or {}
        self.atoms = atoms or {}
        self._done: dict[Atom, Any] = dict(self.atoms)

    def __call__(self, part: Any) -> Any:
        if isinstance(part, Ratio):
            return part.substituted(self.scalars)
        if isinstance(part, Vector):
            return Vector.total((self(c), self(a)) for a, c in part.terms.items())
        if isinstance(part, Form):
            return Form.total(
                (self(c), reduce(Form.__mul__, map(self, monomial)) if monomial else Form.of(1))
                for monomial, c in part.terms.items()
            )
        if isinstance(part, Atom):
            if part not in self._done:
                self._done[part] = self.rebuild(part)
            return self._done[part]
        return Inequality(self(part.form), part.strict) if isinstance(part, Inequality) else part

    def rebuild(self, a: Atom) -> Vector | Form:
        if a.kind in ("sum", "least") and BOUND in self.scalars:  # Its index is its own.
            return Substitution({n: r for n, r in self.scalars.items() if n != BOUND}, self.atoms).rebuild(a)
        args = [self(arg) for arg in a.args]
        if a.kind == "power":
            return forms.power(args[0], self(Ratio.symbol(args[1])))
        if a.kind in _BUILDERS:
            return _BUILDERS[a.kind](*args)
        return (Form if a.kind in ("root", "least") else Vector).of(forms.atom(a.kind, *args))


MAX_UNFOLDING = 60


class Problem(Record):
    """Show the goal on the whole region. No definition is left to unfold."""

    setting: Setting
    goal: Inequality
    region: Region
    curvatures: tuple[Curvature, ...]
    given: tuple[Inequality, ...]
    """The assumed inequalities in their order, and then what absolute values and minima satisfy."""
    powers: tuple[tuple[str, Atom], ...]
    """The parameters that stand for powers."""
    known: Container[Constraint] = field(default=(), compare=False)

    def where(self, name: str, value: Ratio, known: Container[Constraint]) -> Problem:
        """The problem where a parameter has this value."""
        change, tidy = Substitution({name: value}), Unfolding({}, known)
        goal, *given = (tidy(change(part)) for part in (self.goal, *self.given))
        region = tuple(Constraint(change(s.ratio), s.relation) for s in self.region)
        curvatures = tuple(replace(c, bound=change(c.bound)) for c in self.curvatures)
        return replace(self, goal=goal, region=region, curvatures=curvatures, given=tuple(given), known=known)

    def norm(self, v: Vector) -> Form:
        return Unfolding({}, self.known)(forms.norm(v))


def split_index(index: Ratio) -> tuple[Ratio, int]:
    """An index as its part that depends on parameters, and its offset."""
    offset = next((int(c) for names, c in index.terms() if not names), 0)
    return index - offset, offset


class Unfolding(Substitution):
    """Rewrites a form to one that is equal to it wherever the signs in `known` hold and no floor is negative.

    Members of sequences, and sums, are unfolded down to the floor from which their index differs by a number.
    Absolute values of known sign go. Each power becomes a parameter of its own.
    """

    def __init__(self, sequences: Mapping[str, Vector], known: Container[Constraint], floors: Iterable[Ratio] = ()):
        super().__init__()
        self.sequences, self.known, self.floors = sequences, known, dict(map(split_index, (*floors, ZERO)))
        self.powers: dict[str, Atom] = {}

    def _above_floor(self, index: Ratio) -> bool:
        moving, offset = split_index(index)
        if (height := offset - self.floors.get(moving, offset)) > MAX_UNFOLDING:
            raise LimitError(f"a sequence or sum is written out for at most {MAX_UNFOLDING} steps; use induction")
        return height > 0

    def rebuild(self, a: Atom) -> Vector | Form:
        if a.kind in INDEXED:
            last = Substitution({BOUND: a.args[1] - 1})
            if a.kind == "element" and a.args[0] in self.sequences and self._above_floor(a.args[1]):
                return self(last(self.sequences[a.args[0]]))
            if a.kind == "sum" and self._above_floor(a.args[1]):
                return self(forms.series(a.args[0], a.args[1] - 1) + last(a.args[0]))
            return Vector.of(a) if a.kind == "element" else Form.of(a) if a.args[1] else Form()
        if a.kind == "power":
            self.powers[name := f"({a.args[0]!r})^{a.args[1]}"] = a
            return Form.of(Ratio.symbol(name))
        rebuilt = super().rebuild(a)
        if a.kind == "norm" and rebuilt != Form.of(a):
            return self(rebuilt)
        if a.kind == "abs" and (inside := self(a.args[0]).ratio) is not None:
            return next((Form.of(s) for s in (inside, -inside) if Constraint(s, ">=") in self.known), rebuilt)
        return rebuilt

    def power_signs(self) -> Region:
        """Powers of bases that are not negative, with one exponent, are in the same order as their bases and 1."""
        signs = []
        for name, a in self.powers.items():
            p, base = Ratio.symbol(name), a.args[0]
            if Constraint(base, ">=") in self.known:
                signs.append(Constraint(p, ">" if Constraint(base, ">") in self.known else ">="))
                others = [(Ratio.symbol(n), b.args[0]) for n, b in self.powers.items() if b.args[1] == a.args[1]]
                larger = (q for q, c in (*others, (ONE, ONE)) if Constraint(c - base, ">=") in self.known)
                signs += [Constraint(q - p, ">=") for q in larger]
            if Constraint(base - 1, ">=") in self.known:
                signs.append(Constraint(p - 1, ">="))
        return tuple(sign for sign in signs if sign.ratio)


def pose(setting: Setting, goal: Inequality, known: Container[Constraint], floors: Iterable[Ratio] = ()) -> Problem:
    """The finite problem whose truth gives the goal."""
    atoms = forms.atoms_in(goal, setting.assumed, closed=True)
    parts = (goal, *setting.assumed, *(Inequality(form) for a in atoms for form in _definition(a, known)))
    unfold, curvatures = Unfolding(setting.sequences, known, floors), setting.curvatures
    goal, *given = map(unfold, parts)
    if any(c.side < 0 and Constraint(c.bound, ">=") in known for c in curvatures):
        curvatures = tuple(dict.fromkeys((*curvatures, Curvature(-1, ZERO))))
    region = setting.region + unfold.power_signs()
    return Problem(setting, goal, region, curvatures, tuple(given), tuple(unfold.powers.items()), known)


def _definition(a: Atom, known: Container[Constraint]) -> Iterator[Form]:
    """Forms that are not negative: |s| ≥ ±s, and a minimum is at most the mean, the first member and the last."""
    if a.kind == "abs":
        yield from (Form.of(a) + signed for signed in (a.args[0], -a.args[0]))
    if a.kind == "least" and Constraint(a.args[1] - 1, ">=") in known:
        body, count = a.args
        yield forms.series(body, count) - Form.of(a).scaled(count)
        yield from (Substitution({BOUND: index})(body) - Form.of(a) for index in (ZERO, count - 1))
