"""The points at which the facts about one function are worth taking, and their pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations, product

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Problem
from symgd.kernel.gram.forms import Atom, F, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.search.gram.names import member_of

FEW_POINTS = 5


def points_in(*roots: Form | Vector, of: Atom | None = None) -> list[Vector]:
    """Where a function, its gradient or Taylor's theorem is used."""
    found: list[Vector] = []
    for a in forms.atoms_in(*roots, closed=True):
        found += a.args[:1] if a.kind in ("value", "gradient") and of in (None, a.args[1]) else []
        found += a.args if a.kind == "between" and of in (None, F) else []
    return _in_order(found)


def _in_order(points: Sequence[Vector]) -> list[Vector]:
    """Along the descent: the start comes before a member, and a member before a mixture of members."""
    members = {x: sum(a.kind == "element" for a in x.terms) for x in points}
    return sorted(members, key=lambda x: (max((a.depth for a in x.terms), default=0), members[x]))


class Places:
    def __init__(self, problem: Problem, fn: Atom, atoms: Sequence[Atom]) -> None:
        """`atoms` are those of the problem."""
        setting, parts = problem.setting, [problem.goal.form, *(k.form for k in problem.given)]
        self.fn, self.atoms, self.is_smooth = fn, atoms, setting.order(fn) > 0
        self.has_general = bool(setting.general)
        self.curvatures = [c for c in problem.curvatures if c.of is fn]
        own = points_in(*parts, of=fn)
        if own and self.curvatures and self.is_smooth:
            # A projected or proximal step is analysed through the value at its end, even where the claim has none.
            own = _in_order([*own, *[Vector.of(a) for a in atoms if a.kind == "applied"][: max(0, 4 - len(own))]])
        minimizers = [Vector.of(a) for a in setting.minimizers]
        named = [Vector.of(a) for a in forms.atoms_in(setting.general) if a.kind == "point"] if own else []
        starts = [member_of(setting, name, ZERO) for name in setting.sequences]
        self.best = [*minimizers * (fn is F or bool(own)), *(x for x in own if x in named and x not in starts)]
        """The minimisers, and the other points that a general assumption singles out."""
        self.others = [x for x in own if x not in self.best]
        if minimizers and fn is F and self.curvatures and not self.others:
            self.others = [x for a in atoms if a.kind in ("point", "element") and (x := Vector.of(a)) not in self.best]
        self.points = [*self.others, *self.best]

    def gradient(self, x: Vector) -> Vector:
        return forms.gradient(x, self.fn)

    def has_tangent(self, x: Vector) -> bool:
        """A function with kinks is bounded by a tangent only at an average of other points."""
        if self.is_smooth or any(a.kind == "total" for a in x.terms) or not self.gradient(x).terms.keys() - self.atoms:
            return True
        elsewhere = {a for y in self.points if y != x for a in y.terms}
        return len(x.terms) > 1 and len(self.points) > 2 and elsewhere >= x.terms.keys()

    def pairs(self, near: bool) -> list[tuple[Vector, Vector]]:
        """Ordered pairs of points. The near ones are neighbours along the descent, or hold a minimiser."""
        if not near or len(self.points) < FEW_POINTS:
            return list(permutations(self.points, 2))
        pairs = [*pairwise(self.others), *product(self.others, self.best), *combinations(self.best, 2)]
        if self.has_general:  # Cases of general statements put further points between a step's two ends.
            pairs += [(x, y) for x, y in combinations(self.others, 2) if x.terms.keys() <= {*forms.atoms_in(y)}]
        return list(dict.fromkeys((*pairs, *((y, x) for x, y in pairs))))

    def chords(self) -> Iterator[tuple[Vector, Vector, Ratio]]:
        """Two points, and the share of the first in a third that lies on their line."""
        for x, y in combinations(self.points if len(self.points) <= FEW_POINTS else (), 2):
            for middle in self.points:
                key, span = next(iter((x - y).terms.items()))
                share = (middle - y).terms.get(key, ZERO) / span
                if share not in (ZERO, ONE) and middle - y == (x - y).scaled(share):
                    yield x, y, share
