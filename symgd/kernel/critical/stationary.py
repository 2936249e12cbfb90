"""That a point is critical, and that there are no others."""

from collections.abc import Iterator
from functools import lru_cache

from symgd.algebra.derivatives import gradient
from symgd.algebra.points import value_at
from symgd.algebra.rays import Ray, enters
from symgd.core.conditions import Condition
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.terms import ONE, Term, var
from symgd.kernel.critical.locations import Location, Site, site_at
from symgd.kernel.critical.zeros import Among
from symgd.kernel.formulas.regularity import strict_needs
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
        require(all(corner.fits(f.variables) and is_corner(f, corner) for corner in self.corners), "not a corner")
        image, given = tuple((x, var(x)) for x in f.variables), {*f.domain.conditions, *conditions_of(f.term)}
        seams = [c for c in strict_needs(f.term, f.variables) if c not in given]
        yield Among(gradient(f.term, f.variables), f.domain.where(*seams), image, points)
        yield from (Among((seam.term,), f.domain.where(*seam.when), image, points) for seam in seams)
