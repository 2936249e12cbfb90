"""Critical points that Newton's method or a guess reaches, where solving for all of them is slow or fails."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable
from functools import cached_property

from symgd.algebra.derivatives import gradient
from symgd.algebra.joints import seams
from symgd.algebra.rings import total_degree
from symgd.core.budget import Budget
from symgd.core.function import Function
from symgd.kernel.critical.points import (
    site_of,
)
from symgd.kernel.critical.zeros import Location
from symgd.search.critical.isolation import Isolation
from symgd.search.critical.nearby import Nearby
from symgd.search.critical.points import Survey
from symgd.search.critical.premises import exactly, is_same
from symgd.search.critical.starts import plain_zeros
from symgd.search.critical.zeros import Gap

_SMALL_SYSTEM = 64
"""A polynomial system with at most so many complex solutions is solved sooner than Newton's method would find them."""
_PATIENCE = 30
_SCOUTING_WORK = 6000
"""Starts that lead to no new point, times the size of the gradient."""
_FIRST_SIGHTINGS, _NEAR_THE_ORIGIN, _MAX_SIGHTINGS = 12, 24, 1000


class ScoutedSurvey(Survey):
    """A survey that also lists the points that it has only sighted."""

    def __init__(self, budget: Budget, f: Function, multipliers: Collection[str]) -> None:
        super().__init__(budget, f, (), multipliers)
        self.sighted: list[Location] = []
        """Critical points that Newton's method or a guess reached. They may be among `points`, in another form."""
        self._seen = Nearby()
        self._degree = total_degree(f.term, f.variables)

    @cached_property
    def _scout(self) -> Isolation | None:
        """For Newton's method on the gradient, if that is a system of numbers in several variables."""
        f, slopes = self.f, gradient(self.f.term, self.f.variables)
        is_square = set(f.variables) == frozenset().union(*(slope.free for slope in slopes))
        return Isolation(self.side.budget, slopes, f.domain) if is_square and not f.parameters and slopes[1:] else None

    def first(self) -> Location | None:
        """A point found at once, for a function of several variables that is no polynomial: subdivision rarely ends."""
        if self._degree is None and self._scout is not None and not seams(self.f.term, self.f.domain):
            self._sight(1, 1)
        return next(iter(self.sighted), None)

    def scout(self, thoroughly: bool) -> None:
        """Newton's method from many starts. Unless `thoroughly`, only for a few points, and if solving may be slow."""
        size, degree = len(self.f.variables), self._degree
        may_be_slow = size > 2 if degree is None else (degree - 1) ** size > _SMALL_SYSTEM
        if not (thoroughly or may_be_slow) or self._scout is None:
            return
        patience = max(2, min(_PATIENCE, _SCOUTING_WORK // self._scout.size))
        if thoroughly:
            is_finite = degree is not None or self._scout.whole.bounded
            self._sight(3 * patience, _MAX_SIGHTINGS if is_finite else _NEAR_THE_ORIGIN - len(self.points))
        else:
            self._sight(patience, _FIRST_SIGHTINGS)

    def guess(self) -> None:
        """Try plain points, unless the solutions may form a curve."""
        if self._scout is not None and self.gaps.keys().isdisjoint((Gap.CURVE, Gap.DEPENDENT)):
            found = itertools.islice(plain_zeros(self._scout.equations, self._scout.whole), _FIRST_SIGHTINGS)
            self._admit(exactly({name: values[name] for name in self.f.variables}) for values in found)

    def _sight(self, patience: int, most: int) -> None:
        assert self._scout is not None
        self._admit(itertools.islice(self._scout.scouted(patience), max(most, 0)))

    def _admit(self, zeros: Iterable[Location]) -> None:
        for zero in zeros:
            site = site_of(self.f, zero)
            is_new = all(is_same(site, other) is False for other in self._seen.around(site))
            if is_new and not self._may_be_listed(zero) and self.critical(zero, None):
                self.sighted.append(zero)
                self._seen.add(site)
                self.tell(zero)

    def _may_be_listed(self, point: Location) -> bool:
        site = site_of(self.f, point)
        return any(is_same(site, other) is not False for other in self._nearby.around(site))

    def _distinct(self) -> list[Location]:
        return [*self.points, *(point for point in self.sighted if not self._may_be_listed(point))]
