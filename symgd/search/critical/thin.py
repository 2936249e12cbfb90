"""Domains with no interior, on which f may be least where its whole gradient is not 0."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.algebra.intervals import evident
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.kernel.critical.points import OnlyCritical
from symgd.kernel.formulas.bends import movable
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import eliminated, solved_for
from symgd.kernel.theorems import Theorem
from symgd.search.critical.points import Survey
from symgd.search.critical.premises import Premises
from symgd.search.formulas.domains import some_point


def is_thin(side: Premises, names: Sequence[str], domain: Domain) -> bool:
    """Whether the domain is seen to have no interior, as when `on` holds an equation."""
    if len(movable(tuple(names), domain)) < len(names):
        return True
    moving = [c for c in domain.others if not c.when and not c.free.isdisjoint(names)]
    if any(c.relation == "==" for c in moving):
        return True
    closed = [c.term for c in moving if c.relation == ">=" and not evident(c, Domain())]
    if not closed or some_point(domain.where(*(Condition(term, ">") for term in closed))) is not None:
        return False
    return any(side.prove(Sign(-term, ">=", domain)) for term in closed)


def along_equations(survey: Survey) -> list[Theorem] | None:
    """That f, with the domain's linear equations put in, has no more critical points than the survey found."""
    f = survey.f
    term, names, domain = f.term, list(f.variables), f.domain
    for name in f.variables:
        if solved_for(name, domain) is not None:
            values, domain = eliminated(name, domain)
            term = substitute(term, values)
            names.remove(name)
    if not names:
        return [] if len(survey.points) == 1 else None
    if is_thin(survey.side, names, domain):
        return None
    along = Survey(survey.side.budget, Function(term, tuple(names), f.parameters, on=domain))
    if (steps := along.solve()) is None or len(along.points) != len(survey.points):
        return None
    theorem = along.exhausted(OnlyCritical(along.f, tuple(along.points)), steps)
    return None if theorem is None else [theorem]
