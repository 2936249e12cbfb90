"""That a point is critical, what kind it is, and that there are no others."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.points import value_at
from symgd.algebra.rays import Ray, enters
from symgd.core.balls import precision
from symgd.core.conditions import Condition
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, Term, add, var
from symgd.kernel.critical.locations import Location, Site, site_at
from symgd.kernel.critical.zeros import Among
from symgd.kernel.formulas.cell_tests import is_definite
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import IsConvex
from symgd.kernel.formulas.regularity import first_test, strict_needs
from symgd.kernel.formulas.semidefinite import determinant, submatrix
from symgd.kernel.models.rows import written_out
from symgd.kernel.theorems import Claim, Rule, require


class IsCritical(Claim):
    """For all values of the parameters that leave f a domain, this is one point of it, and f's formula has gradient 0.

    In one variable it is enough that the slope is 0 on one side, and on each side where the domain comes near.
    """

    f: Function
    point: Location
    public = True

    def __post_init__(self) -> None:
        _require_points(self.f, self.point)


class OnlyCritical(Claim):
    """For all values of the parameters, each critical point of f is one of these."""

    f: Function
    points: tuple[Location, ...]
    public = True

    def __post_init__(self) -> None:
        _require_points(self.f, *self.points)


def _require_points(f: Function, *points: Location) -> None:
    require(f.is_written_out and all(point.fits(f.variables, f.parameters) for point in points), "not points of f")


def site_of(f: Function, point: Location) -> Site:
    """The variables in its domain stand for any point at which f is defined, unless the box needs their names."""
    fixed = Domain(tuple(c for c in f.domain.conditions if c.free.isdisjoint(f.variables)))
    return site_at(point, f.domain if f.parameters and not point.box else fixed)


@lru_cache(maxsize=64)
def bounds(f: Function) -> list[Condition]:
    """The conditions on f's variables, with what each needs to be defined."""
    moving = [c for c in (*f.domain.conditions, *conditions_of(f.term)) if not c.free.isdisjoint(f.variables)]
    needs = (need.provided(*c.when) for c in moving for need in conditions_of(c.term))
    return list(dict.fromkeys([*moving, *needs]))


def _inside(claim: IsCritical) -> list[Claim]:
    site = site_of(claim.f, claim.point)
    return [*site.exists(), *site.meets(bounds(claim.f))]


class Stationary(Rule):
    """The point lies in the domain, the formula is analytic there, and each partial derivative is 0."""

    def premises(self, claim: IsCritical) -> list[Claim]:
        term, variables = claim.f.term, claim.f.variables
        flat = [Condition(slope, "==") for slope in gradient(term, variables)]
        return [*_inside(claim), *site_of(claim.f, claim.point).meets([*strict_needs(term, variables), *flat])]


class FlatKink(Rule):
    """In one variable, expansions give the slope on each side."""

    def premises(self, claim: IsCritical) -> list[Claim]:
        sides = one_sided(claim.f, claim.point)
        require(any(flat for _, flat in sides) and all(flat or inside is False for inside, flat in sides), "not flat")
        return _inside(claim)


@lru_cache(maxsize=256)
def one_sided(f: Function, point: Location) -> list[tuple[bool | None, bool | None]]:
    """For each side of an exact number: whether the domain lies there, and whether the formula has slope 0 there."""
    site = site_of(f, point)
    require(len(f.variables) == len(site.balls) == 1 and not point.box and not list(site.exists()), "not a number")
    require(f.term.free <= site.balls.keys(), "the slope may depend on a parameter")
    rise = f.term - value_at(f.term, site.values)

    def is_flat(ray: Term) -> bool | None:
        is_defined = enters(conditions_of(f.term), site.values, f.variables, [ray], site.side)
        return is_defined and Ray(site.values, f.variables, [ray], site.side).is_flat(rise)

    return [(enters(bounds(f), site.values, f.variables, [ray], site.side), is_flat(ray)) for ray in (ONE, -ONE)]


def is_corner(f: Function, point: Location) -> bool:
    sides = one_sided(f, point)
    return all(flat is False for _, flat in sides) or any(inside and flat is False for inside, flat in sides)


class SamePoint(Rule):
    """The point is another form of one that is critical."""

    other: Location

    def premises(self, claim: IsCritical) -> list[Claim]:
        other, there = self.other, site_of(claim.f, self.other)
        same = Among(other.system, there.domain, other.coordinates, frozenset([claim.point]))
        return [IsCritical(claim.f, other), same, *site_of(claim.f, claim.point).exists()]


class Exhausted(Rule):
    """A critical point is a zero of the gradient's formula, or lies on a seam, where f may not be analytic.

    The seams may also hold `corners`, which are not critical.
    """

    corners: tuple[Location, ...] = ()

    def premises(self, claim: OnlyCritical) -> Iterator[Among]:
        f, points = claim.f, frozenset((*claim.points, *self.corners))
        require(all(site_of(f, point).is_isolated for point in claim.points), "a box is not shown to hold one zero")
        require(all(corner.fits(f.variables) and is_corner(f, corner) for corner in self.corners), "not a corner")
        image, given = tuple((x, var(x)) for x in f.variables), {*f.domain.conditions, *conditions_of(f.term)}
        seams = [c for c in strict_needs(f.term, f.variables) if c not in given]
        yield Among(gradient(f.term, f.variables), f.domain.where(*seams), image, points)
        yield from (Among((seam.term,), f.domain.where(*seam.when), image, points) for seam in seams)


class HasKind(Claim):
    """The point is critical. In the domain near it f is nowhere smaller (a minimum), nowhere larger (a maximum), or
    both smaller and larger, however near (a saddle). An assumption such as `rational` does not bind its neighbours."""

    of: IsCritical
    kind: Literal["minimum", "maximum", "saddle"]
    public = True

    @property
    def side(self) -> int:
        require(self.kind != "saddle", "not an extremum")
        return 1 if self.kind == "minimum" else -1


def rise(f: Function, point: Location) -> Term:
    require(not point.box, "not an exact point")
    return f.term - substitute(f.term, dict(point.coordinates))


@lru_cache(maxsize=256)
def rise_along(f: Function, point: Location, ray: tuple[Term, ...]) -> tuple[int | None, list[Condition]]:
    """The sign of the rise as a ray leaves the point, and what that assumes of the parameters."""
    line = Ray(dict(point.coordinates), f.variables, ray, site_of(f, point).side)
    return line.side_near(rise(f, point)), line.assumed


def _rises(of: IsCritical, ray: tuple[Term, ...], side: int) -> Iterable[Claim]:
    found, assumed = rise_along(of.f, of.point, ray)
    require(found == side, "another sign")
    return site_of(of.f, of.point).meets(assumed)


def lies_inside(f: Function, point: Location, ray: Sequence[Term]) -> bool:
    """Whether a ray from a point of the domain is seen to start in it."""
    site, edges = site_of(f, point), []
    for c in bounds(f):
        if c.when or c.relation == "==" or first_test(c.term, f.variables, jumps_only=True) is not None:
            edges.append(c)
        elif not site.enclose(c.term) > 0 and not site.side(start := substitute(c.term, site.values)):
            # The parameters may decide whether the point is on this edge. It is enough not to move towards it.
            is_open = site.side(start) is None and c.relation != "!=" and not point.box
            edges.append(Condition(c.term - start, ">=") if is_open else c)
    return bool(enters(edges, site.values, f.variables, ray, site.side))


def _definite(f: Function, point: Location, side: int) -> Iterator[Claim]:
    """The point is critical, and the Hessian there is definite with that sign: by balls, or by its leading minors."""
    site, size = site_of(f, point), len(f.variables)
    matrix = tuple(tuple(side * entry for entry in row) for row in hessian(f.term, f.variables))
    with precision(site.bits):
        is_plain = is_definite([site.enclose(entry) for i, row in enumerate(matrix) for entry in row[i:]], size)
    minors = (determinant(submatrix(matrix, range(k + 1))) for k in range(0 if is_plain else size))
    yield IsCritical(f, point)
    yield from site.meets([*strict_needs(f.term, f.variables), *(Condition(minor, ">") for minor in minors)])


class DefiniteHessian(Rule):
    """The second-derivative test."""

    def premises(self, claim: HasKind) -> Iterator[Claim]:
        return _definite(claim.of.f, claim.of.point, claim.side)


class LeadingTerms(Rule):
    """In one variable, the expansion on each side that may lie in the domain has the sign of the extremum."""

    def premises(self, claim: HasKind) -> Iterator[Claim]:
        f, site = claim.of.f, site_of(claim.of.f, claim.of.point)
        require(len(f.variables) == 1, "there are more than two directions")
        for ray in ((ONE,), (-ONE,)):
            if enters(bounds(f), site.values, f.variables, ray, site.side) is not False:
                yield from _rises(claim.of, ray, claim.side)
        yield claim.of


class Neighbourhood(Rule):
    """No value is beyond the extremum where each coordinate is within `radius` of the point's."""

    radius: Fraction

    def premises(self, claim: HasKind) -> list[Claim]:
        f, point = claim.of.f, claim.of.point
        require(self.radius > 0, "not a radius")
        near = (Condition(self.radius + s * (var(x) - value), ">=") for x, value in point.coordinates for s in (1, -1))
        return [claim.of, Sign(claim.side * rise(f, point), ">=", f.domain.where(*near))]


class TwoRays(Rule):
    """In the domain f rises along the first ray and falls along the second: by the Hessian if `curved`, else by an
    expansion."""

    rays: tuple[tuple[Term, ...], tuple[Term, ...]]
    curved: tuple[bool, bool]

    def premises(self, claim: HasKind) -> Iterator[Claim]:
        f, point, site = claim.of.f, claim.of.point, site_of(claim.of.f, claim.of.point)
        require(claim.kind == "saddle", "not a saddle")
        yield claim.of
        for side, ray, curved in zip((1, -1), self.rays, self.curved, strict=True):
            require(len(ray) == len(f.variables) and all(d.free <= set(f.parameters) for d in ray), "not a direction")
            yield from site.meets(need for d in ray for need in conditions_of(d))
            require(lies_inside(f, point, ray), "the ray may leave the domain")
            if curved:
                yield from site.meets([*strict_needs(f.term, f.variables), Condition(side * bend(f, ray), ">")])
            else:
                yield from _rises(claim.of, ray, side)


def bend(f: Function, ray: Sequence[Term]) -> Term:
    """The second derivative along a ray."""
    rows = zip(ray, hessian(f.term, f.variables), strict=True)
    return add(*(u * v * entry for u, row in rows for v, entry in zip(ray, row, strict=True)))


class OnlyMinimum(Rule):
    """The critical points of a convex function form a convex set. So one with a definite Hessian is alone."""

    summed: Function | None = None
    """A finite sum that f writes out, whose convexity is quicker to show."""

    def premises(self, claim: OnlyCritical) -> list[Claim]:
        require(len(claim.points) == 1, "not one point")
        require(self.summed is None or written_out(self.summed) == claim.f, "another function")
        return [IsConvex(self.summed or claim.f), *_definite(claim.f, claim.points[0], 1)]
