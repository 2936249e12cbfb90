"""Taylor polynomials at kinks and singular points, in any number of variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from symgd.algebra.expansions import Near, SplitSeries
from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import holds, sign_on, value_at
from symgd.algebra.series import CONSTANT, Jet, Singular
from symgd.calculus import piecing
from symgd.calculus.directions import Around, Quotients
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import ONE, ZERO, Term, add, compares

_MOST_AXES = 20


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


class PiecedGerm(piecing.KinkedGerm):
    """A germ that also expands in all directions at once, and compares the pieces that meet at the point."""

    def jet(self, order: int) -> Jet:
        """Raises `DomainError`, with the reason, if there is no Taylor polynomial, and `Undecided` if that is open."""
        try:
            return self.shown(order, piecing.Allowance())
        except Undecided:
            if len(self.variables) > 1:
                self._refute_along_lines(order)
            raise

    def shown(self, order: int, allowance: piecing.Allowance) -> Jet:
        with suppress(Singular):
            return self._analytic(order)
        if (settled := self.settled(self.term)) is not self.term:
            return replace(self, term=settled).shown(order, allowance)
        # Cheap ways first: pieces need few terms, and an expansion in all directions needs many.
        early = len(self.variables) > 1 and bool(kinks_of(self.term, self.variables))
        if early and (pieced := piecing.jet(self, order, allowance)) is not None:
            return pieced
        try:
            return self._singular(order)
        except Undecided:
            if early or (pieced := piecing.jet(self, order, allowance)) is None:
                raise
            return pieced

    def _singular(self, order: int) -> Jet:
        if len(self.variables) == 1:
            return super()._singular(order)
        expansion = self._expansion(None, order)
        self._require_continuous(expansion.terms.get(CONSTANT, ZERO))
        return self._jet({key: c for (degree, key), c in expansion.terms.items() if degree <= order})

    def _asymptotics(self, series: SplitSeries, limit: int, oscillating: bool) -> Near:
        return (Quotients if self.value is None else Around)(series, limit, oscillating)

    def _refute_along_lines(self, order: int) -> None:
        """Raises `DomainError` if a line shows a kink, or if the slopes along lines are not those of one plane."""
        slopes: list[Term | None] = []
        for direction in self._directions():
            where = f"along the direction ({', '.join(map(str, direction))})"
            try:
                slope = [*self.along(direction, order), None][1]
            except Undecided:
                slope = None
            except DomainError as error:
                raise DomainError(f"{where}, {error}") from None
            known = [s for s in slopes[: len(direction)] if s is not None]
            if slope is not None and len(known) == len(direction):
                plane = add(*(s * d for s, d in zip(known, direction, strict=True)))
                if self.sign(slope - plane) in (1, -1):
                    raise DomainError(f"{where} its slope is {slope}, but its partial derivatives add up to {plane}")
            slopes.append(slope)

    def _directions(self) -> Iterator[list[Term]]:
        size = len(self.variables)
        for axis in range(min(size, _MOST_AXES)):
            yield [ONE if i == axis else ZERO for i in range(size)]
        yield [ONE] * size
        if size <= _MOST_AXES:
            yield [ONE * (-2) ** i for i in range(size)]


germ_at = PiecedGerm.at
