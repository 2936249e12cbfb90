"""The critical points of a function, each as a theorem, and a theorem that there are no others."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cmp_to_key

from flint import arb

from symgd.algebra.derivatives import gradient
from symgd.algebra.germs import Germ
from symgd.algebra.intervals import Interval
from symgd.algebra.normal import normal, standard
from symgd.algebra.rings import total_degree
from symgd.core.atoms import conditions_of
from symgd.core.balls import precision
from symgd.core.budget import Budget, OutOfTime
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, SymgdError
from symgd.core.function import Function
from symgd.core.terms import Term, subterms, var
from symgd.kernel.critical.points import (
    DefiniteHessian,
    Exhausted,
    HasKind,
    IsCritical,
    OnlyCritical,
    OnlyMinimum,
    SamePoint,
    bounds,
    is_corner,
    site_of,
)
from symgd.kernel.critical.zeros import BITS, Among, Listed, Location, Site
from symgd.kernel.formulas.claims import strict_needs
from symgd.kernel.formulas.curvature import IsConvex
from symgd.kernel.theorems import Rejected, Theorem, premises
from symgd.search.critical.isolation import boxed
from symgd.search.critical.kinds import Classifier
from symgd.search.critical.nearby import Nearby
from symgd.search.critical.premises import MAX_KINKS, Premises, is_same, kink_tests, side_at
from symgd.search.critical.zeros import Candidate, Gap, Step, Zeros
from symgd.search.effort import HEAVY, LIGHT, Effort, Search
from symgd.search.models.curvature import settle_function
from symgd.search.prover import Prover

_DIRECT_DEGREE = 8
"""Up to this degree of their field, algebraic coordinates are put into the gradient as they are."""


class Survey:
    """`points` are shown to be critical, and `corners` not to be. Points that are `stored` keep their form."""

    def __init__(
        self, budget: Budget, f: Function, stored: Iterable[Location] = (), multipliers: Collection[str] = ()
    ) -> None:
        self.f, self.side = f, Premises(budget)
        self.points: list[Location] = list(stored)
        self.corners: list[Location] = []
        self.without_slope: list[Location] = []
        """The corners in the domain at which f has no derivative."""
        self.doubts: dict[Location, Condition] = {}
        """Solutions that are left out, each with a condition that may fail there."""
        self.tell: Callable[[Location], None] = lambda point: None
        """Hears of each point as soon as it is shown to be critical."""
        self._zeros = Zeros(self.side, self._judge, tuple(stored), multipliers)
        self._nearby = Nearby(site_of(f, point) for point in self.points)
        self._by_pieces = False
        self.gaps = self._zeros.gaps

    def _distinct(self) -> list[Location]:
        return self.points

    def listed(self) -> list[Location]:
        """The distinct points so far, in ascending order."""
        sites = sorted((site_of(self.f, point) for point in self._distinct()), key=cmp_to_key(self._order))
        return [site.point for site in sites]

    def critical(self, point: Location, most: Effort | None) -> Theorem | None:
        return self.side.critical(IsCritical(self.f, point), most)

    def kind(self, point: Location, most: Effort | None, hastily: bool = False) -> Theorem:
        """That the point is of some kind, or else that it is critical."""
        claim = IsCritical(self.f, point)
        known = (self.side.known.get(HasKind(claim, kind)) for kind in ("minimum", "maximum", "saddle"))
        with suppress(SymgdError):
            return (
                next(filter(None, known), None)
                or Classifier(self.side, claim, most).theorem(hastily)
                or self.side.known[claim]
            )
        return self.side.known[claim]

    def alone(self, point: Location, summed: Function | None = None) -> Theorem | None:
        """That there is no other point, by convexity. f may be the finite sum `summed`, written out."""
        kind, search = self.kind(point, None), Prover(Budget(self.side.budget.remaining / 3))
        if not isinstance(kind.rule, DefiniteHessian) or kind.claim.kind != "minimum":
            return None
        with suppress(OutOfTime, SymgdError, Rejected):
            theorem = settle_function(search, IsConvex(summed or self.f))
            self.side.known |= {theorem.claim: theorem} if theorem else {}
        return self.side.by(OnlyCritical(self.f, (point,)), OnlyMinimum(summed))

    def solve(self) -> list[Step] | None:
        """Find the points and corners. With a step for each system, there is no other."""
        if systems := self._pieces():
            steps = list(itertools.takewhile(bool, map(self._zeros.solve, systems)))
            self._by_pieces = len(steps) == len(systems)
            if self._by_pieces:
                return [step for step in steps if step]
            self.gaps.clear()
            self.doubts.clear()
        try:
            smooth, *others = premises(OnlyCritical(self.f, ()), Exhausted())
        except Rejected:
            self.gaps[Gap.PIECES] = None
            return None
        assert isinstance(smooth, Among)
        steps = [self._zeros.solve(smooth), *(self._zeros.seam(seam) for seam in others if isinstance(seam, Among))]
        return [step for step in steps if step] if all(steps) else None

    def _pieces(self) -> list[Among]:
        """A system for each piece of f, if it has a few and they are analytic. One variable's kinks are listed
        instead, if they are the roots of polynomials."""
        f, tests = self.f, kink_tests(self.f)
        is_listed = len(f.variables) == 1 and all(total_degree(test, f.variables) is not None for test in tests)
        if 0 < len(tests) <= MAX_KINKS and not is_listed:
            with suppress(Rejected):
                needed = premises(OnlyCritical(f, ()), Exhausted((), True))
                if all(isinstance(need, Among) or self.side.prove(need, LIGHT) for need in needed):
                    return [need for need in needed if isinstance(need, Among)]
        return []

    def exhausted(self, claim: OnlyCritical, steps: list[Step]) -> Theorem | None:
        rule = Exhausted(tuple(self.corners), self._by_pieces)
        for system, step in zip(premises(claim, rule), steps, strict=False):
            if not isinstance(system, Among) or self._zeros.theorem(system, step) is None:
                self.gaps[Gap.SIDE_CONDITION] = None
                return None
        return self.side.by(claim, rule)

    def _has_no_slope(self, corner: Location) -> bool:
        site = site_of(self.f, corner)
        if len(self.f.variables) > 1:
            return False
        with suppress(Rejected, SymgdError):
            if all(self.side.prove(goal) for goal in site.meets(bounds(self.f))):
                try:
                    Germ.at(self.f.term, self.f.variables, site.values, self.f.domain).jet(1)
                except DomainError:
                    return True
        return False

    def _judge(self, candidate: Candidate) -> Step | None:
        case, zero = candidate.case, candidate.zero or Location(())
        raw = Location(case.image, zero.system, zero.box)
        if self._may_be_outside(case, raw) and (step := self._zeros.contradiction(case, None)) is not None:
            return step
        try:
            point = (
                raw
                if raw.box
                else Location(tuple((name, _standardised(value, self.f.on)) for name, value in case.image))
            )
        except DomainError:
            point = raw
        site = site_of(self.f, point)
        sameness = {other.point: is_same(site, other) for other in self._nearby.around(site)}
        known = next((other for other, same in sameness.items() if same), None)
        if known is not None and (known in self.corners or self._shown(known, raw, candidate)):
            return Step(Listed(known))
        if None in sameness.values():
            self.gaps[Gap.TOO_CLOSE] = None
            return None
        if self._shown(point, raw, candidate):
            self.points.append(point)
            self._nearby.add(site)
            self.tell(point)
            return Step(Listed(point))
        with suppress(Rejected, SymgdError):
            if point.fits(self.f.variables) and is_corner(self.f, point):
                self.corners.append(point)
                self._nearby.add(site)
                self.without_slope += [point] if self._has_no_slope(point) else []
                return Step(Listed(point))
        if (step := self._zeros.contradiction(case, HEAVY)) is None:
            self._doubt(point)
        return step

    def _may_be_outside(self, case: Among, point: Location) -> bool:
        """Whether some condition is not plainly true, or some equation is plainly false."""
        site = site_of(self.f, point)
        conditions = (c for c in case.domain.conditions if c not in point.region and c not in site.domain.conditions)
        others = (site.enclose(equation) for equation in case.equations if equation not in point.system)
        return any(value > 0 or value < 0 for value in others) or any(
            c in case.domain.kinds or not Interval.around(site.enclose(c.term)).satisfies(c.relation)
            for c in conditions
        )

    def _shown(self, point: Location, raw: Location, candidate: Candidate) -> bool:
        """Algebra in a large field is slow, so such a point is first taken in the form in which it was found."""
        claim = IsCritical(self.f, point)
        if claim not in self.side.known and _degree(point) > _DIRECT_DEGREE:
            other, step = raw, Step(Listed(point))
            if candidate.parent is not None and (
                enclosed := _enclosed(candidate.parent[0], site_of(self.f, point).balls)
            ):
                other, step = enclosed, Step(candidate.parent[1], (step,))
            if other != point and self.critical(other, None):
                with suppress(Rejected):
                    same = premises(claim, SamePoint(other))[1]
                    if (
                        isinstance(same, Among)
                        and self._zeros.theorem(same, step)
                        and self.side.by(claim, SamePoint(other))
                    ):
                        return True
        return self.critical(point, HEAVY) is not None

    def _doubt(self, point: Location) -> None:
        site, term, names = site_of(self.f, point), self.f.term, self.f.variables
        needs = [need for value in site.values.values() for need in conditions_of(value)]
        flat = [Condition(slope, "==") for slope in gradient(term, names)]
        for condition in (
            () if point.box else (*needs, *bounds(self.f), *self._zeros.branch, *strict_needs(term, names), *flat)
        ):
            with suppress(Rejected, SymgdError):
                if all(self.side.prove(goal, None) for goal in site.meets([condition])):
                    continue
            self.doubts[point] = Condition(condition.term, condition.relation)
            return
        self.gaps[Gap.UNPLACED] = None

    def _order(self, a: Site, b: Site) -> int:
        for name in self.f.variables:
            if name in a.balls and name in b.balls and not a.balls[name].overlaps(b.balls[name]):
                return 1 if a.balls[name] > b.balls[name] else -1
            if not a.box and not b.box and (side := side_at(a, a.values[name] - b.values[name])):
                return side
        return 0


def _standardised(value: Term, on: Domain) -> Term:
    if value.free:
        return min(value, normal(value, on), key=lambda form: len(list(subterms(form))))
    return value if value.op == "num" else standard(value) or value


def _degree(point: Location) -> int:
    """About the degree of the field of the algebraic numbers in the coordinates."""
    parts = [t for t in subterms(*(value for _, value in point.coordinates)) if not t.free]
    return math.prod(len(t.value[0]) - 1 if t.op == "root" else 2 for t in parts if t.op in ("root", "pow"))


def _enclosed(system: Among, balls: Mapping[str, arb]) -> Location | None:
    """A solution of a square system, as its zero in a box."""
    names = [name for name, value in system.image if value is var(name)]
    with precision(BITS):
        zero = (
            boxed(system.equations, {name: balls[name] for name in names})
            if len(names) == len(system.equations)
            else None
        )
    return zero and Location(system.image, zero.system, zero.box)


def settle_critical(search: Search, claim: IsCritical | HasKind | OnlyCritical) -> Theorem | None:
    """The claim, if a survey bears it out."""
    about = claim.of if isinstance(claim, HasKind) else claim
    points = about.points if isinstance(about, OnlyCritical) else (about.point,)
    survey = Survey(search.budget, about.f, points)
    if isinstance(about, OnlyCritical):
        if len(points) == 1 and survey.critical(points[0], None) and (theorem := survey.alone(points[0])):
            return theorem
        steps = survey.solve()
        return None if steps is None else survey.exhausted(about, steps)
    if not survey.critical(about.point, HEAVY):
        survey.solve()
    if about in survey.side.known and isinstance(claim, HasKind):
        survey.kind(about.point, HEAVY)
    return survey.side.known.get(claim)
