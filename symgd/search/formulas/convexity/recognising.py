"""Proofs that follow how a formula is built, with no sample and no derivative of anything large.

Each claim is taken apart until what is left is small. That goes to the general prover, once for all its uses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, TypeAlias

from symgd.algebra.rings import Unwieldy
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.terms import Term
from symgd.kernel.formulas.calculus import Bordered
from symgd.kernel.formulas.claims import Convex, Differentiable, Sign
from symgd.kernel.formulas.signs import ORDERS, Instance, Intervals, Summands
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem, infer
from symgd.search.effort import Effort, Search
from symgd.search.formulas.forms.templates import template

Reading: TypeAlias = Callable[[Any, "Recogniser"], Iterator[Rule]]
"""Proposes the rules that the form of one kind of claim suggests."""
FEW = 3
"""So many variables, or affine forms, the general prover handles well."""
_LONGEST = 80
_KEPT = 512
_shared: dict[tuple[Claim, Effort], Theorem] = {}
"""Theorems about outer functions, which most questions have in common."""


def is_short(term: Term) -> bool:
    stack, seen = [term], set[Term]()
    while stack and len(seen) <= _LONGEST:
        stack += (fresh := [a for a in stack.pop().args if a not in seen])
        seen.update(fresh)
    return len(seen) <= _LONGEST


def is_small(goal: Convex | Differentiable | Sign) -> bool:
    if isinstance(goal, Sign):
        return len(goal.term.free | goal.domain.free) <= 2 * FEW and is_short(goal.term)
    return len(goal.variables) <= FEW and is_short(goal.term)


class Recogniser:
    def __init__(self, search: Search, effort: Effort, readings: Mapping[type, Reading] | None = None) -> None:
        self.search, self.effort = search, effort
        self.readings: dict[type, Reading] = {Sign: _signs, **(readings or {})}

    def prove(self, goal: Claim) -> Theorem | None:
        """By its form or, if it is small, by any means."""
        if not isinstance(goal, Convex | Differentiable | Sign):
            return self.by_form(goal) if type(goal) in self.readings else self.search.prove(goal, self.effort)
        if (theorem := _shared.get(key := (goal, self.effort))) is not None:
            return theorem
        theorem = self.by_form(goal)
        if is_small(goal) and (theorem is None or theorem.premises):
            if theorem is None and self.search.is_plausible(goal):
                theorem = self.search.prove(goal, self.effort)
            if len(_shared) >= _KEPT:
                _shared.clear()
            if theorem is not None:
                _shared[key] = theorem
        return theorem

    def by_form(self, goal: Claim) -> Theorem | None:
        known, key = self.search.recognised, (goal, self.effort)
        if key not in known:
            self.search.budget.check()
            known[key] = None  # A claim is not a step towards itself.
            try:
                attempts = (self.by(goal, rule) for rule in self.readings[type(goal)](goal, self))
                known[key] = next(filter(None, attempts), None)
            except (SymgdError, Unwieldy):  # A term is undefined, or too large.
                return None
        return known[key]

    def by(self, goal: Claim, rule: Rule) -> Theorem | None:
        try:
            return infer(goal, rule, self._each)
        except Rejected:
            return None

    def _each(self, goals: Sequence[Claim]) -> list[Theorem | None]:
        return list(takewhile(bool, map(self.prove, goals)))


def _signs(goal: Sign, reader: Recogniser) -> Iterator[Rule]:
    term, domain = goal.term, goal.domain
    if term.degree == 2 and goal.relation == ">=" and not is_short(term):
        yield Bordered()
    yield Intervals()
    if is_small(goal):
        return
    if len(term.free) <= FEW:
        yield Instance(replace(goal, domain=Domain(tuple(c for c in domain.conditions if c.free <= term.free))))
    names = tuple(sorted(term.free))
    if term.degree == 2 and goal.relation == ">=" and is_short(term):
        yield Bordered()
    if term.degree in (1, 2):
        return
    outer, inner, forms = template(term, names, domain.free)
    if 0 < len(forms) <= FEW and is_short(outer):
        yield Instance(Sign(outer, goal.relation, Domain()), tuple(zip(inner, forms, strict=True)))
    if term.op == "add" and goal.relation in ORDERS:
        yield Summands(term.args)
