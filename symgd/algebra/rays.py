"""Whether a ray from a point starts inside a set."""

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
    near = Asymptotics(ExactSeries(point, variables, sign, ray), limit)
    line = {**point, **{name: point[name] + _DISTANCE * d for name, d in zip(variables, ray, strict=True)}}

    def compare(condition: Condition) -> bool | None:
        try:
            side = 0 if substitute(condition.term, line) is ZERO else near.side(condition.term)
        except (Singular, DomainError):
            return None
        return None if side is None else compares(side, condition.relation)

    return all_hold((c for c in conditions if not c.free.isdisjoint(variables)), compare)
