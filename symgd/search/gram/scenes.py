"""What a goal speaks of: the atoms, points and indices at which a general statement is worth taking."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import BINDERS, Atom, Vector
from symgd.kernel.gram.ratios import HALF, ZERO, Ratio
from symgd.kernel.gram.statements import Every
from symgd.search.gram.clauses import free_atoms, names_in
from symgd.search.gram.context import Context, unfolding
from symgd.search.gram.names import member_of, symbols_of

AT_A_POINT = ("value", "gradient", "hessian")
_COUNTED = ("element", "number", "function", "unit", "iterate", "draw", *BINDERS)
_FEW = 6


def indexed(a: Atom) -> tuple[Any, Ratio] | None:
    """What it is a member of, and which member."""
    if a.kind == "power":
        return a.kind, Ratio.symbol(a.args[1])
    if a.kind not in _COUNTED or not isinstance(a.args[1], Ratio):
        return None
    name = a.args[0] if isinstance(a.args[0], str) else ""
    return ("" if a.kind in ("element", "number") else a.kind, name), a.args[1]


def head(a: Atom) -> tuple[Any, ...]:
    """What two atoms have in common if one can be a case of the other. A value, gradient or Hessian is its function."""
    if a.kind in AT_A_POINT:
        return "at", a.args[-1].args[0]
    return (a.kind, *(x for x in a.args if isinstance(x, str) or (isinstance(x, Atom) and x.kind == "matrix")))


class Scene:
    def __init__(self, context: Context, goal: Any, others: Iterable[Any], hints: Sequence[Vector]) -> None:
        """With `others`, the parts of what is known beside the goal."""
        self.context, self.unfold, self.written = context, unfolding(context, goal), goal
        self.goal = self.unfold(goal)
        self.hints = [v for v in dict.fromkeys(map(self.unfold, hints)) if v]
        self.atoms: dict[Atom, None] = {}
        """Unfolded, those of the goal first."""
        self.indices: dict[Any, dict[Ratio, range]] = {}
        """For each sequence or family, the offsets in use from each moving part of an index."""
        self.rare: set[Vector] = set()
        """Those of the further points at which no value is compared with the least one."""
        self.add(goal)
        self.own = frozenset(self.atoms)
        self.has_lengths = any(a.kind == "norm" for a in self.own)
        self.add(*others)

    def add(self, *parts: Any) -> None:
        for part in parts:
            unfolded = self.unfold(part)
            self.atoms |= dict.fromkeys(a for a in forms.atoms_in(unfolded, closed=True) if not names_in(a))
            for family, index in self.members(part, unfolded):
                moving, offset = split_index(index)
                seen = self.indices.setdefault(family, {}).get(moving, range(offset, offset + 1))
                self.indices[family][moving] = range(min(seen.start, offset), max(seen.stop, offset + 1))
        for name in ("by_head", "places"):
            vars(self).pop(name, None)

    def members(self, *parts: Any) -> Iterator[tuple[Any, Ratio]]:
        """The start of a sequence is its member 0."""
        atoms = forms.atoms_in(*parts, closed=True)
        yield from (found for a in atoms if (found := indexed(a)) and not names_in(found[1]))
        names = {*symbols_of(*parts), *(a.args[0] for a in atoms if a.kind == "point")}
        yield from ((("", n), ZERO) for n in (*self.context.sequences, *self.context.kinds) if f"{n}0" in names)

    def asks_for(self, membership: Any) -> bool:
        """Whether the goal may turn on it: it speaks of the same set, or that is a function like any other."""
        (((a,), _),) = membership.form.terms.items()
        return not self._is_a_set(a.args[1]) or not self.own or any(head(b) == head(a) for b in self.own)

    @cached_property
    def by_head(self) -> dict[tuple[Any, ...], list[Atom]]:
        found: dict[tuple[Any, ...], list[Atom]] = {}
        for a in self.atoms:
            found.setdefault(head(a), []).append(a)
        return found

    @cached_property
    def _general(self) -> list[Atom]:
        return forms.atoms_in(*(s.statement for s in (*self.context.general, *self.context.results)))

    @cached_property
    def places(self) -> list[Vector]:
        """Vectors that stand for points, as opposed to directions."""
        context, stated = self.context, (s.statement for s in self.context.general)
        arguments = (a.args[0] for a in self._general if a.kind in AT_A_POINT)
        named = {b.args[0] for x in arguments for b in x.terms if b.kind == "element" and len(x.terms) == 1}
        moving = {a.args[0] for a in self.atoms if a.kind == "element" and a.args[1].names}
        found = [a.args[0] for a in self.atoms if a.kind in AT_A_POINT]
        for a in (*self.atoms, *(a for s in stated for a in free_atoms(s) if a.kind == "point"), *context.minimizers):
            is_member = a.kind == "element" and (a.args[0] in named or a.args[0] in context.sequences)
            is_point = a.kind == "point" and a.args[0] not in (f"{name}0" for name in moving)
            found += [Vector.of(a)] if is_member or is_point or a.kind in ("minimizer", "applied") else []
        # That the start lies in a set says nothing about a later step.
        valued = {a.args[0] for a in self.atoms if a.kind in AT_A_POINT and not self._is_a_set(a.args[-1])}
        stale = {member_of(context.setting, name, ZERO) for name in moving} - valued
        return [x for x in dict.fromkeys(found) if x not in stale]

    def _is_a_set(self, fn: Atom) -> bool:
        return not self.context.setting.order(fn) and all(c.of is not fn for c in self.context.curvatures)

    @property
    def directions(self) -> list[Vector]:
        """Those that are measured, and then their parts."""
        measured = (a.args[0] for a in self.atoms if a.kind == "norm")
        paired = (b for a in self.atoms if a.kind == "inner" for b in a.args)
        return list(dict.fromkeys((*self.hints, *measured, *map(Vector.of, paired))))

    @property
    def further(self) -> list[Vector]:
        """Points that textbook proofs bring in: a gradient step, a midpoint, the origin, and what is measured."""
        highs = [c for c in self.context.usable if c.side > 0 and c.bound]
        at = [a for a in self.atoms if a.kind == "gradient"] or [a for a in self.atoms if a.kind == "value"][-3:]
        starts = ((a.args[0], c) for a in at for c in highs if c.of is a.args[1])
        steps = (x - forms.gradient(x, c.of).scaled(c.bound.inverse()) for x, c in starts)
        middles = [(x + y).scaled(HALF) for x, y in combinations(self.places[:3], 2)]
        taken = (a for a in self.own if a.kind in ("value", "gradient", "applied"))
        is_about_points = all(a.kind == "value" and self._is_a_set(a.args[1]) for a in taken)
        found = [x for x in dict.fromkeys((*steps, *middles * is_about_points)) if x not in self.places]
        parts = (Vector([term]) for x in self.places[:_FEW] if len(x.terms) == 2 for term in x.terms.items())
        others = dict.fromkeys((*parts, *middles, *self.hints[:_FEW], Vector(), *(-x for x in self.places[:2])))
        self.rare = {x for x in others if x not in self.places and x not in found}
        return [*found, *(x for x in others if x in self.rare)]

    @property
    def numbers(self) -> list[Ratio]:
        """The real parameters of the goal, and of what is supposed beside it."""
        names = forms.parameters(self.written) or forms.parameters(*self.atoms, *self.context.signs[-2:])
        return [Ratio.symbol(name) for name in sorted(names)][:_FEW]


def scene_of(context: Context, goal: Any, hints: Sequence[Vector] = (), more: Iterable[Any] = ()) -> Scene:
    """Of a form or a statement, with all that is given beside it."""
    supposed = (s.statement for s in (*context.general, *context.results) if not isinstance(s.statement, Every))
    held = (sign for sign in context.signs if sign.ratio.held)
    others = (*(k.inequality for k in reversed(context.particular)), *more, *held, *supposed)
    return Scene(context, goal, others, hints)
