"""Domains with no interior, on which f may be least where its whole gradient is not 0."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.algebra.intervals import evident
from symgd.core.domain import Condition, Domain
from symgd.kernel.formulas.bends import movable
from symgd.kernel.formulas.claims import Sign
from symgd.search.critical.premises import Premises
from symgd.search.formulas.domains import some_point


def is_thin(side: Premises, names: Sequence[str], domain: Domain) -> bool:
    """Whether the domain is seen to have no interior, as when two inequalities leave only a line."""
    if len(movable(tuple(names), domain)) < len(names):
        return True
    moving = [c for c in domain.others if not c.when and not c.free.isdisjoint(names)]
    if any(c.relation == "==" for c in moving):
        return True
    closed = [c.term for c in moving if c.relation == ">=" and not evident(c, Domain())]
    if not closed or some_point(domain.where(*(Condition(term, ">") for term in closed))) is not None:
        return False
    return any(side.prove(Sign(-term, ">=", domain)) for term in closed)
