"""Signs and slopes as a ray leaves a point."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from symgd.algebra.limits import T, eventual_sign, limit
from symgd.algebra.series import ExactSeries, Point, Sign, Singular
from symgd.core.domain import Condition, all_hold
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, compares


class Ray(ExactSeries):
    """Terms at point + t·ray for small t > 0: by a series, with the branch ahead at a kink, or else by a limit."""

    def __init__(self, point: Point, variables: Sequence[str], ray: Sequence[Term], sign: Sign) -> None:
        super().__init__(point, variables, sign, ray)
        self._path = {**point, **{name: point[name] + d / T for name, d in zip(variables, ray, strict=True)}}
        self._names = frozenset().union(*(value.free for value in (*point.values(), *ray)))

    def _far(self, term: Term) -> Term:
        """At t = 1/T."""
        if T.value in self._names | term.free:
            raise Singular(term)
        return substitute(term, self._path)

    def _first(self, term: Term, orders: int) -> int | None:
        """The sign of the first of so many coefficients that is not 0, or else 0."""
        sides = (self.sign(self.coefficients(term, k).get(0, ZERO)) for k in range(orders))
        return next((side for side in sides if side != 0), 0)

    def side_near(self, term: Term) -> int | None:
        with suppress(Singular, DomainError):
            if (far := self._far(term)) is ZERO or not self.moves(term):
                return self.sign(far)
            with suppress(Singular):
                return self._first(term, 13) or None
            return eventual_sign(far)
        return None

    def is_flat(self, term: Term) -> bool | None:
        """Whether the term is o(t)."""
        try:
            side: float | None = self._first(term, 2)
        except Singular:
            slope = limit(T * far) if (far := self._far(term)).free <= T.free else None
            side = self.sign(slope) if isinstance(slope, Term) else slope
        return None if side is None else side == 0


def enters(
    conditions: Iterable[Condition], point: Point, variables: Sequence[str], ray: Sequence[Term], sign: Sign
) -> bool | None:
    """Whether the conditions hold at point + t·ray for all small t > 0, or for none. None if neither is seen.

    A condition on the other names alone is taken as given.
    """

    def compare(condition: Condition) -> bool | None:
        side = (line := Ray(point, variables, ray, sign)).side_near(condition.term)
        return None if side is None or line.assumed else compares(side, condition.relation)

    return all_hold((c for c in conditions if not c.free.isdisjoint(variables)), compare)
