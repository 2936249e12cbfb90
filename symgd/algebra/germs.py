"""A function near one point, after checking that the point is in its domain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symgd.algebra.jets import Germ
from symgd.algebra.joints import sign_on
from symgd.algebra.points import holds, value_at
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.terms import Term, compares


def violated(conditions: Sequence[Condition], point: Mapping[str, Term], domain: Domain) -> Condition | None:
    """The first condition that fails at a point, for every value that the domain allows the other names."""
    for condition in conditions:
        if condition.free <= point.keys():
            if not holds([condition], point):
                return condition
        elif not condition.when and not condition.free.isdisjoint(point):
            try:
                side = sign_on(domain)(value_at(condition.term, point))
            except DomainError:
                return condition
            if side is not None and not compares(side, condition.relation):
                return condition
    return None


def germ_at(term: Term, variables: Sequence[str], point: Mapping[str, Term], domain: Domain) -> Germ:
    """A term near a point of the domain on which it is defined."""
    return Germ(term, tuple(variables), point, value_at(term, point), domain.conditions, sign_on(domain))
