"""Expansions and signs at a kink, a root of 0 or a quotient 0/0, in the distance t from the point."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from symgd.algebra.asymptotics import Asymptotics, Expansion
from symgd.algebra.series import ExactSeries, Sign, Singular
from symgd.core.conditions import Condition
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, compares, var
from symgd.core.truth import all_hold

_DISTANCE = var("the distance along the ray")


class Near(Asymptotics):
    """Expansions about the point of `series`, up to t^`limit`."""

    def __init__(self, series: ExactSeries, limit: int, oscillating: bool = False) -> None:
        super().__init__(series.sign, series.split, limit, math.inf)
        self._series, self.oscillating = series, oscillating

    def _regular(self, term: Term) -> Expansion | None:
        try:
            parts = [self._series.coefficients(term, k) for k in range(self._size)]
        except Singular:
            return None
        return self._collect((((k, key), ONE, c) for k, part in enumerate(parts) for key, c in part.items()), math.inf)

    def _vanishes(self, coefficient: Term) -> bool:
        return self._sign(coefficient) == 0

    def _logarithm(self, u: Expansion) -> Expansion:
        return Expansion({}, Fraction(-1, 1000))  # It grows more slowly than any power.

    def _power(self, base: Term, exponent: Term) -> Expansion:
        if exponent.rational is None and (v := self.expand(base).valuation) > 0:  # Only the size can be told.
            tenths, at = (Fraction(n, 10) for n in range(10 * self._size, 0, -1)), self._series.at(exponent)
            if below := next((p for p in tenths if self._sign(at - p) == 1), None):
                return Expansion({}, v * below)
        return super()._power(base, exponent)


def side_along(
    term: Term, point: Mapping[str, Term], variables: Sequence[str], ray: Sequence[Term], sign: Sign, limit: int = 13
) -> int | None:
    """The sign of the term at point + t·ray for all small t > 0 at which it is defined, if t^`limit` shows it."""
    try:
        line = {**point, **{name: point[name] + _DISTANCE * d for name, d in zip(variables, ray, strict=True)}}
        if substitute(term, line) is ZERO:
            return 0
        return Near(ExactSeries(point, variables, sign, ray), limit).side(term)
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
