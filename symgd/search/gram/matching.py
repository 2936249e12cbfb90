"""Values for the variables of a clause that make its atoms those of a goal."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import BINDERS, Atom, Form, Vector
from symgd.kernel.gram.ratios import HALF, ONE, ZERO, Ratio
from symgd.kernel.theorems import Rejected
from symgd.search.gram.algebra import Equations, solved_for
from symgd.search.gram.clauses import Binding, Clause, Variable, names_in, substitution
from symgd.search.gram.scenes import AT_A_POINT, Scene, head, indexed

_MOST_STEPS = 400
_MOST_INDICES = 8
_NOT_PATTERNS = ("point", "inner", "element", "number", "function", "power", "matrix", *BINDERS)


class Matching:
    def __init__(self, clause: Clause, scene: Scene, further: Sequence[Vector] = ()) -> None:
        """`further` points may be used although the scene does not hold them."""
        self.clause, self.scene, self.further = clause, scene, further
        self.patterns = [a for a in clause.atoms if a.kind not in _NOT_PATTERNS and names_in(a)]
        self.steps, self._is_mixture = 0, sum(isinstance(name, Atom) for name in clause.sorts) > 1

    def bindings(self, binding: Binding | None = None) -> Iterator[Binding]:
        binding = binding or {}
        unbound = [v for v in self.clause.sorts if v not in binding]
        if not unbound:
            yield binding
            return
        if not binding and not self.further and not self._has_mixtures():
            return
        seen = []
        for more in self._choices(binding, unbound):
            self.steps += 1
            if self.steps > _MOST_STEPS:
                return
            if more and more not in seen:
                seen.append(more)
                with contextlib.suppress(ArithmeticError, Rejected):
                    yield from self.bindings({**binding, **more})

    def _has_mixtures(self) -> bool:
        """Whether the scene has a point for each place of the clause that mixes two of its points by a number."""
        for a in (a for a in self.patterns if a.kind in AT_A_POINT):
            names = [isinstance(name, str) for name in names_in(a.args[0]) if self.clause.sorts.get(name) != "whole"]
            is_mixed = any(len(b.args[0].terms) > 1 for b in self.scene.by_head.get(head(a), ()))
            if any(names) and names.count(False) > 1 and not is_mixed:
                return False
        return True

    def _choices(self, binding: Binding, unbound: list[Variable]) -> Iterator[Binding | None]:
        """Indices first, then maps, which are never made up, then points, and last the numbers that relate them."""
        sorts = self.clause.sorts
        if whole := next((v for v in unbound if sorts[v] == "whole"), None):
            return ({whole: index} for index in self._indices(str(whole)))
        patterns = [a for a in self.patterns if not names_in(a).isdisjoint(unbound)]
        if maps := [a for a in patterns if a.kind == "applied"]:
            return self._matches(maps, binding)
        if points := [v for v in unbound if sorts[v] == "point"]:
            return self._points(points[0], [a for a in patterns if points[0] in names_in(a)], binding)
        own = [a for a in patterns if unbound[0] in names_in(a)]
        is_placed = any(a.kind in AT_A_POINT for a in own)
        guesses = [HALF] * bool(self.further) if is_placed else [*self.scene.numbers, *[ONE, HALF] * bool(self.further)]
        return chain(self._matches(own, binding), ({unbound[0]: value} for value in guesses or [ONE] * (not is_placed)))

    def _points(self, point: Variable, patterns: list[Atom], binding: Binding) -> Iterator[Binding | None]:
        scene = self.scene
        is_place = any(a.kind in AT_A_POINT and point in names_in(a.args[0]) for a in self.patterns)
        yield from self._matches([a for a in patterns if a.kind in AT_A_POINT or not is_place], binding)
        pool = [*scene.places, *self.further] if is_place else [*scene.directions, *scene.places * bool(self.further)]
        yield from ({point: x} for x in pool or [Vector()])

    def _matches(self, patterns: list[Atom], binding: Binding) -> Iterator[Binding | None]:
        change = substitution(binding)
        for pattern in patterns:
            count = 1 if pattern.kind in AT_A_POINT else len(pattern.args)
            args = [self.scene.unfold(change(arg)) for arg in pattern.args[:count]]
            targets = [a.args[:count] for a in self.scene.by_head.get(head(pattern), ())]
            targets += [
                (x,)
                for x in self.further
                if not self._is_mixture and pattern.kind in AT_A_POINT and _has_numbers_only(args[0])
            ]
            for others in dict.fromkeys(targets):
                found: dict[Variable, Any] | None = {}
                for arg, other in zip(args, others, strict=True):
                    if found is not None:
                        more = solved(substitution(found)(arg) if found else arg, other)
                        found = None if more is None else found | more
                is_an_end = (
                    found and self._is_mixture and pattern.kind in AT_A_POINT and {*found.values()} <= {ZERO, ONE}
                )
                yield None if is_an_end else found

    def _indices(self, name: str) -> list[Ratio]:
        """Those that put members of the clause among those of the scene: all of them, if that can be done."""
        scene, found = self.scene, dict[Ratio, int]()
        own = [member for a in self.clause.atoms if (member := indexed(a)) and names_in(member[1]) == {name}]
        for family, index in own:
            for moving, offsets in scene.indices.get(family, {}).items():
                for k in offsets if moving or len(offsets) == 1 else range(min(offsets.start, 0), offsets.stop):
                    value = solved_for(index - moving - k, name)
                    if value is not None and forms.is_index(value, scene.context.integers):
                        found[value] = sum(self._is_new(f, i.substituted({name: value})) for f, i in own)
        if found:
            return list(islice((v for v, new in found.items() if not new or all(found.values())), _MOST_INDICES))
        wholes = (Ratio.symbol(n) for n in sorted(forms.parameters(scene.written)) if n in scene.context.integers)
        return [*wholes] or [ZERO, ONE]

    def _is_new(self, family: Any, index: Ratio) -> bool:
        if family not in self.scene.indices or family == "power":
            return False
        moving, offset = split_index(index)
        return offset not in self.scene.indices[family].get(moving, ())


def _has_numbers_only(pattern: Vector) -> bool:
    return all(isinstance(name, str) for name in names_in(pattern))


def solved(pattern: Any, target: Any) -> dict[Variable, Any] | None:
    """Values that make the two equal, or None if there are none. It is empty if that cannot be told yet."""
    if isinstance(target, Atom):
        target = forms.alone(target)
    unknowns = frozenset() if isinstance(pattern, str) else names_in(pattern)
    if not unknowns:
        return {} if pattern == target else None
    if isinstance(pattern, Ratio):
        return solved(Form.of(pattern), Form.of(target))
    if not isinstance(pattern, Vector | Form):
        return {}
    if all(isinstance(name, str) for name in unknowns):
        return _numbers(pattern, target, sorted(map(str, unknowns)))
    if isinstance(pattern, Vector) and len(unknowns) == 1:
        (point,) = unknowns
        if isinstance(point, Atom) and (weight := pattern.terms.get(point)):
            rest = pattern - Vector([(point, weight)])
            return {} if names_in(rest) else {point: (target - rest).scaled(weight.inverse())}
    return {}


def _numbers(pattern: Any, target: Any, names: list[str]) -> dict[Variable, Any] | None:
    """As if the pattern were linear in the names, which is then checked."""
    if all(not names_in(a) for a in pattern.atoms()) and not pattern.terms.keys() >= target.terms.keys():
        return None
    with contextlib.suppress(ArithmeticError):
        ones: dict[Variable, Any] = dict.fromkeys(names, ONE)
        base, system = substitution(ones)(pattern), Equations()
        columns = {name: (substitution({**ones, name: ONE + 1})(pattern) - base).terms for name in names}
        if all(columns.values()) and system.match(columns, (target - base).terms):
            found: dict[Variable, Any] = {name: system.value(name) + 1 for name in names}
            return found if substitution(found)(pattern) == target else None
    return None
