"""Guesses at what telescopes in a sum, from the first and the last members of sequences that stand beside it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BINDERS, BOUND, INDEXED, Atom, Form, Held, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.substitution import Substitution, opened
from symgd.search.gram.algebra import solved_for
from symgd.search.gram.context import Context
from symgd.search.gram.names import member_of, symbols_of
from symgd.search.gram.spreading import added, pieces


def is_adaptive(*steps: Any) -> bool:
    """Whether a step size depends on the value or the gradient at the iterate."""
    held = (name.atom for name in symbols_of(*steps) if isinstance(name, Held))
    return any(a.kind in ("value", "norm", "inner") and BOUND in a.free for a in held)


class _Moving(Substitution):
    """It moves members under an expectation too, since what it makes is only a guess."""

    def _require_known(self, part: Any, time: Ratio) -> None:
        return


class Ends:
    """The first and the last members of sequences, as a sum of `count` terms has them."""

    def __init__(self, context: Context, count: Ratio, index: Ratio) -> None:
        self.context, self.count, self.index = context, count, index
        self.name = next(name for name in count.free)
        names = {name: context.kinds.get(name, forms.FIXED) for name in (*context.sequences, *context.kinds)}
        self._starts = {forms.atom("point", f"{n}0"): forms.element(n, index, kind) for n, kind in names.items()}
        self._first = {f"{n}0": forms.held(forms.number(n, index, kind)) for n, kind in names.items()}

    @cached_property
    def _constants(self) -> dict[Atom, Form]:
        """What a step size holds, such as ‖x₀ − x*‖, stays as it is."""
        names = (name for name in symbols_of(*self.context.sequences.values()) if isinstance(name, Held))
        return {n.atom: Form.of(n.atom) for n in names if BOUND not in n.atom.free and n.atom.kind in ("norm", "root")}

    def _early(self, part: Any) -> dict[Atom, Any]:
        """Each member whose index is a number, and the one that many places after the index."""
        atoms = forms.atoms_in(part, closed=True)
        members = (a for a in atoms if a.kind in ("element", "number") and not a.args[1].names)
        later = {a: getattr(forms, a.kind)(a.args[0], self.index + a.args[1], a.args[2]) for a in members}
        return later | {a: self._starts[a] for a in atoms if a in self._starts}

    def has_start(self, part: Any) -> bool:
        if self._constants:
            part = Substitution(atoms={a: Form.of(Ratio.symbol(f"c{i}'")) for i, a in enumerate(self._constants)})(part)
        return bool(self._early(part)) or not self._first.keys().isdisjoint(forms.parameters(part))

    def has_end(self, part: Any) -> bool:
        indices = (a.args[1] for a in forms.atoms_in(part, closed=True) if a.kind in INDEXED and a.kind not in BINDERS)
        return any(self.name in index.free for index in indices)

    def from_start(self, form: Any) -> Any:
        """With each first member moved to the index."""
        return _Moving(self._first, self._early(form) | self._constants)(form)

    def from_end(self, form: Form, everywhere: bool = True) -> Form:
        """With the index in place of the count: everywhere, or only in indices and exponents."""
        change = Substitution({self.name: solved_for(self.count - self.index, self.name) or self.index})
        if everywhere:
            return change(form)
        atoms = (a for a in forms.atoms_in(form, closed=True) if a.kind in (*INDEXED, "power"))
        return _Moving(atoms={a: change(a) for a in atoms})(form)

    def potentials(self, rest: Form) -> list[Form]:
        """Those whose fall would account for the last members in the rest, or for the first."""
        found = []
        last = added(piece for piece in pieces(rest) if self.has_end(piece))
        for everywhere in (False, True) if last else ():
            with contextlib.suppress(ArithmeticError):
                found.append(-self.from_end(last, everywhere))
        if first := added(piece for piece in pieces(rest) if self.has_start(piece) and not self.has_end(piece)):
            found.append(self.from_start(first) + self._companions(first, rest))
        return list(dict.fromkeys(found))

    def _companions(self, first: Form, rest: Form) -> Form:
        """The fixed terms that make the first members a gap f(x₀) − f* or a distance ‖x₀ − x*‖²."""
        found = Form()
        for (a, *others), c in ((m, c) for m, c in first.terms.items() if m):
            for best in self.minimisers(rest) if not others else ():
                if a.kind == "value":
                    found -= forms.value(best, a.args[1]).scaled(c)
                elif a.kind == "inner" and a.args[0] is a.args[1]:
                    found += forms.square(best).scaled(c)
        return Form((m, c) for m, c in found.terms.items() if m in rest.terms)

    @cached_property
    def radii(self) -> dict[Form, Ratio]:
        """What is known to be at most a number at the start, such as ‖x₀ − x*‖² ≤ R², with that number."""
        found = {s * s: forms.held(s) ** 2 for a, s in self._constants.items() if self.has_start(s * s)}
        for room in (k.inequality.form for k in self.context.particular if self.has_start(k.inequality.form)):
            radius = room.terms.get((), ZERO)
            size = Form.of(radius) - room
            if radius.names and not self.has_start(radius) and not any(a.kind in BINDERS for a in size.atoms()):
                is_norm = any(a.kind == "norm" for a in size.atoms())
                found[size * size if is_norm else size] = radius**2 if is_norm else radius
        return found

    def by_radii(self, rest: Form) -> Iterator[Form]:
        """Where the rest has a multiple of such a number, the same multiple of what it bounds."""
        for size, radius in self.radii.items():
            multiples = (piece.terms[()] / radius for piece in pieces(rest) if () in piece.terms)
            if weight := sum((m for m in multiples if forms.parameters(m).isdisjoint(radius.free)), ZERO):
                yield self.from_start(size).scaled(weight)

    def within_radii(self, rest: Form) -> Form:
        """With each such number in place of what it bounds."""
        for size, radius in self.radii.items():
            key = next(monomial for monomial in size.terms if self.has_start(monomial))
            rest += (Form.of(radius) - size).scaled(rest.terms.get(key, ZERO) / size.terms[key])
        return rest

    def textbook(self, term: Form) -> Iterator[Form]:
        """With the step size η and the weight w on a value at the iterate, w/(2η)·‖x − x*‖² telescopes."""
        (own,) = self.index.free
        for monomial, weight in term.terms.items():
            places = (a.args[0] for a in forms.atoms_in(monomial, closed=True) if a.kind == "value")
            for a in (a for x in places for a in x.terms if a.kind == "element" and own in a.free):
                for best, size in product(self.minimisers(term), self._step_sizes(a.args[0])):
                    with contextlib.suppress(ArithmeticError):
                        scale = Substitution({own: self.index - 1})(-weight / (size * 2))
                        yield forms.square(forms.element(a.args[0], self.index, a.args[2]) - best).scaled(scale)

    def minimisers(self, form: Form) -> list[Vector]:
        """The fixed points whose values it compares with, or else those that minimise f."""
        valued = [a.args[0] for a in form.atoms() if a.kind == "value"]
        paired = (Vector.of(b) for a in form.atoms() if a.kind == "inner" for b in a.args)
        places = (x for x in valued or paired if not self.has_start(x))
        fixed = [x for x in places if not x.free and all(a.kind in ("point", "minimizer") for a in x.terms)]
        return list(dict.fromkeys(fixed or map(Vector.of, self.context.minimizers)))[:1]

    def _step_sizes(self, name: str) -> list[Ratio]:
        """The η of a step x − η·g, which may stand inside a projection."""
        if not isinstance(step := self.context.sequences.get(name), Vector) or is_adaptive(step):
            return []
        step, own = opened(step, self.index), member_of(self.context.setting, name, self.index)
        moves = (step, *(a.args[1] for a in step.terms if a.kind == "applied"))
        return [-c for move in moves if own.terms.items() <= move.terms.items() for c in (move - own).terms.values()][
            :1
        ]

    def share(self, rest: Form) -> Form:
        """What each term gets of a rest: the part that grows with the count, over the count."""
        none, parts = {self.name: solved_for(self.count, self.name) or ZERO}, []
        for piece in (piece for piece in pieces(rest) if not self.has_end(piece)):
            ((monomial, c),) = piece.terms.items()
            if self.name in forms.parameters(c.denominator, *monomial, *(name.atom for name in c.held)):
                parts.append(piece)
            else:
                parts.append(Form([(monomial, c - c.substituted(none))]))
        return added(parts).scaled(self.count.inverse())
