"""Signs along a ray from a point."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from symgd.algebra.asymptotics import Asymptotics
from symgd.algebra.series import ExactSeries, Sign, Singular
from symgd.core.conditions import Condition
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, compares, var
from symgd.core.truth import all_hold

_DISTANCE = var("the distance along the ray")


def side_along(
    term: Term, point: Mapping[str, Term], variables: Sequence[str], ray: Sequence[Term], sign: Sign, limit: int = 13
) -> int | None:
    """The sign of the term at point + t·ray for all small t > 0 at which it is defined, if t^`limit` shows it."""
    try:
        line = {**point, **{name: point[name] + _DISTANCE * d for name, d in zip(variables, ray, strict=True)}}
        if substitute(term, line) is ZERO:
            return 0
        return Asymptotics(ExactSeries(point, variables, sign, ray), limit).side(term)
    except (Singular, DomainError):
        return None


def enters(
    conditions: Iterable[Condition],
    point: Mapping[str, Term],
    variables: Sequence[str],
    ray: Sequence[Term],
    sign: Sign,
    limit: int = 8,
) -> bool | None:
    """Whether the conditions hold at point + t·ray for all small t > 0, or for none. None if neither is seen.

    They are expanded up to t^`limit`. A condition on the other names alone is taken as given.
    """

    def compare(condition: Condition) -> bool | None:
        side = side_along(condition.term, point, variables, ray, sign, limit)
        return None if side is None else compares(side, condition.relation)

    return all_hold((c for c in conditions if not c.free.isdisjoint(variables)), compare)
