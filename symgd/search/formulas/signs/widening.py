"""Dropping the conditions that a claim about a sign may not need."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.algebra.intervals import evident
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, subterms
from symgd.kernel.formulas.claims import Sign, first_test, is_affine
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.signs.instances import is_transcendental


def wider_domains(goal: Sign) -> Iterator[tuple[Domain, bool]]:
    """The box of the term's own names, and the conditions linked to those; each with whether nothing of use is lost."""
    conditions, others, names = goal.domain.conditions, goal.domain.others, goal.term.free
    box, linked = Domain(tuple(c for c in conditions if c not in others)), names
    for _ in conditions:
        linked = linked.union(*(c.free for c in others if c.free & linked))
    for kept in ((c for c in box.conditions if c.free <= names), (c for c in conditions if c.free & linked)):
        wider = Domain(tuple(kept))
        lost = [c for c in others if c not in wider.others and (c.when or not evident(c, box))]
        if wider != goal.domain and not any(_is_needed(c, goal) for c in lost):
            yield wider, not lost


def _is_needed(condition: Condition, goal: Sign) -> bool:
    """Whether later steps would miss it: it orders the names at a kink or a hole, or keeps a logarithm defined."""
    term = goal.term
    is_order = len(term.free) > 1 and condition.free == term.free and is_affine(condition.term, term.free)
    if is_order and is_transcendental(term) and (first_test(term, term.free) or _is_undefined_on(term, condition)):
        return True
    positive = (Condition(t.args[0], ">") for t in subterms(term) if t.op == "log")
    return (len(term.free) > 1 or goal.relation == "==") and condition in positive


def _is_undefined_on(term: Term, edge: Condition) -> bool:
    name = min(edge.free)
    try:
        for value in solutions(edge.term, name):
            substitute(term, {name: value})
    except DomainError:
        return True
    return False
