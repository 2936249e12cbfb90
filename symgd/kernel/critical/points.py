"""That a point is critical, what kind it is, and that there are no others.

Points that equations constrain are the critical points of the Lagrangian, in the multipliers as well.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from symgd.algebra.derivatives import derivative, gradient, hessian
from symgd.algebra.limits import Ray, enters
from symgd.algebra.points import value_at
from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain
from symgd.core.function import Function
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import ONE, ZERO, Term, add, num, subterms, summands, var
from symgd.kernel.critical.zeros import MAX_CASES, Among, Location, Site, positive_definite, site_at
from symgd.kernel.formulas.claims import Sign, analytic, first_test, strict_needs
from symgd.kernel.formulas.curvature import IsConvex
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


def _meets(claim: IsCritical, needs: Iterable[Condition]) -> list[Claim]:
    site = site_of(claim.f, claim.point)
    return [*site.exists(), *site.meets([*bounds(claim.f), *needs])]


class Stationary(Rule):
    """The point lies in the domain, the formula is analytic there, and each partial derivative is 0."""

    def premises(self, claim: IsCritical) -> list[Claim]:
        term, variables = claim.f.term, claim.f.variables
        return _meets(claim, [*strict_needs(term, variables), *(Condition(d, "==") for d in gradient(term, variables))])


class FlatKink(Rule):
    """Expansions give the slope on each side along the axes in `kinked`, and formulas give it along the others.

    Slopes along the axes are enough, since each summand in several variables is analytic.
    With none `kinked`, each piece is analytic at the point, and those that apply there have gradient 0.
    """

    kinked: tuple[str, ...]

    def premises(self, claim: IsCritical) -> list[Claim]:
        f, names = claim.f, claim.f.variables
        if not self.kinked:
            found = list(pieces(f.term, names))
            flat = (Condition(slope, "==", when) for term, when in found for slope in gradient(term, names))
            return _meets(claim, [*(need for term, _ in found for need in strict_needs(term, names)), *flat])
        needs = [need for part in summands(f.term) if len(part.free) > 1 for need in strict_needs(part, names)]
        for name in names:
            if name not in self.kinked:
                needs += [*strict_needs(f.term, [name]), Condition(derivative(f.term, name), "==")]
                continue
            sides = one_sided(f, claim.point, name)
            matter = [flat for inside, flat in sides if inside is not False or len(names) > 1]
            require(any(flat for _, flat in sides) and all(matter), "not flat")
        return _meets(claim, needs)


@lru_cache(maxsize=256)
def one_sided(f: Function, point: Location, name: str) -> list[tuple[bool | None, bool | None]]:
    """For each side along an axis: whether the domain lies there, and whether the formula has slope 0 there."""
    site = site_of(f, point)
    require(len(f.variables) == len(site.balls) and not list(site.exists()), "not a point of numbers")
    require(f.term.free <= site.balls.keys(), "the slope may depend on a parameter")
    rise = f.term - value_at(f.term, site.values)

    def is_flat(ray: list[Term]) -> bool | None:
        line = Ray(site.values, f.variables, ray, site.side)
        flat = enters(conditions_of(f.term), site.values, f.variables, ray, site.side) and line.is_flat(rise)
        return None if line.assumed else flat

    rays = ([num(side * (x == name)) for x in f.variables] for side in (1, -1))
    return [(enters(bounds(f), site.values, f.variables, ray, site.side), is_flat(ray)) for ray in rays]


def is_corner(f: Function, point: Location) -> bool:
    """Whether the slope into the domain is not 0 along some axis; or in one variable, on neither side."""
    sides = [side for name in f.variables for side in one_sided(f, point, name)]
    is_steep = any(inside and flat is False for inside, flat in sides)
    return is_steep or (len(f.variables) == 1 and all(flat is False for _, flat in sides))


def pieces(term: Term, names: Sequence[str], *when: Condition) -> Iterator[tuple[Term, tuple[Condition, ...]]]:
    """Each formula that a term without jumps takes between its kinks, with the closed set on which it does."""
    kinks = [(t, choice) for t in subterms(term) if not t.free.isdisjoint(names) and (choice := as_branch(t))]
    require(len(when) + len(kinks) < 15 and all(t.op not in ("if", "sign") for t, _ in kinks), "jumps, or many kinks")
    for kink, choice in kinks[:1]:
        for test, taken in zip((choice.args[0], -choice.args[0]), choice.args[1:], strict=True):
            yield from pieces(transform(term, {kink: taken}.get), names, *when, Condition(test, ">="))
    yield from () if kinks else [(term, when)]


class SamePoint(Rule):
    """The point is another form of one that is critical."""

    other: Location

    def premises(self, claim: IsCritical) -> list[Claim]:
        other, there = self.other, site_of(claim.f, self.other)
        same = Among(other.system, there.domain, other.coordinates, frozenset([claim.point]))
        return [IsCritical(claim.f, other), same, *site_of(claim.f, claim.point).exists()]


class Exhausted(Rule):
    """At a critical point each partial derivative's formula is 0, except on a seam, where f may not be analytic in
    that variable. Or `by_pieces`: some piece that applies there has gradient 0, since finitely many hyperplanes do not
    hold every direction. The solutions may also be `corners`, which are not critical."""

    corners: tuple[Location, ...] = ()
    by_pieces: bool = False

    def premises(self, claim: OnlyCritical) -> Sequence[Claim]:
        f, points = claim.f, frozenset((*claim.points, *self.corners))
        require(all(site_of(f, point).is_isolated for point in claim.points), "a box is not shown to hold one zero")
        require(all(corner.fits(f.variables) and is_corner(f, corner) for corner in self.corners), "not a corner")
        image, given = tuple((x, var(x)) for x in f.variables), {*f.domain.conditions, *conditions_of(f.term)}
        if self.by_pieces:
            found = [(term, f.domain.where(*when)) for term, when in pieces(f.term, f.variables)]
            needs = [need for term, part in found for need in analytic(term, f.variables, part)]
            return [*(Among(gradient(term, f.variables), part, image, points) for term, part in found), *needs]
        cases = [Among((), f.domain, image, points)]
        for name in f.variables:
            seams = [c for c in strict_needs(f.term, [name]) if c not in given]
            cases = [part for case in cases for part in _by_seams(case, derivative(f.term, name), seams)]
            require(len(cases) <= MAX_CASES, "too many seams")
        return cases


def _by_seams(case: Among, slope: Term, seams: list[Condition]) -> list[Among]:
    """The part of a case that is off all these seams, and the part on each. One that lies on a seam stays whole."""
    seams = [seam for seam in seams if seam not in case.domain.conditions]
    parts = [(slope, seams), *((seam.term, seam.when) for seam in seams)]
    split = [replace(case, equations=(*case.equations, e), domain=case.domain.where(*where)) for e, where in parts]
    return [case] if any(seam.term in case.equations for seam in seams) else split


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


class DefiniteHessian(Rule):
    """The second-derivative test."""

    def premises(self, claim: HasKind) -> list[Claim]:
        f, site = claim.of.f, site_of(claim.of.f, claim.of.point)
        matrix = hessian(claim.side * f.term, f.variables)
        return [claim.of, *site.meets(strict_needs(f.term, f.variables)), *positive_definite(site, matrix)]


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
                bends = Condition(side * bend(f.term, f.variables, ray, ray), ">")
                yield from site.meets([*strict_needs(f.term, f.variables), bends])
            else:
                yield from _rises(claim.of, ray, side)


def bend(term: Term, names: Sequence[str], first: Sequence[Term], second: Sequence[Term]) -> Term:
    """The second derivative along two rays."""
    return add(*(u * dot(row, second) for u, row in zip(first, hessian(term, names), strict=True) if u is not ZERO))


def dot(first: Sequence[Term], second: Sequence[Term]) -> Term:
    return add(*(a * b for a, b in zip(first, second, strict=True)))


class OnlyMinimum(Rule):
    """The critical points of a convex function form a convex set. So one with a definite Hessian is alone."""

    summed: Function | None = None
    """A finite sum that f writes out, whose convexity is quicker to show."""

    def premises(self, claim: OnlyCritical) -> list[Claim]:
        require(len(claim.points) == 1, "not one point")
        require(self.summed is None or written_out(self.summed) == claim.f, "another function")
        least = HasKind(IsCritical(claim.f, claim.points[0]), "minimum")
        return [IsConvex(self.summed or claim.f), *DefiniteHessian().premises(least)]


def constraints(f: Function) -> tuple[Term, ...]:
    """The terms in the variables that `on` sets to 0."""
    return tuple(c.term for c in f.on.conditions if c.relation == "==" and not c.when and c.free & set(f.variables))


def lagrangian(f: Function, multipliers: tuple[str, ...]) -> Function:
    """f − Σ λᵢ·gᵢ, on what is left of `on` without the equations gᵢ = 0."""
    term = f.term - dot(list(map(var, multipliers)), constraints(f))
    rest = tuple(c for c in f.on.conditions if c not in [Condition(g, "==") for g in constraints(f)])
    return replace(f, term=term, variables=(*f.variables, *multipliers), on=replace(f.on, conditions=rest))


class HasConstrainedKind(Claim):
    """The point is critical for f's Lagrangian. Without its multipliers it is of this kind for f, in the sense of
    `HasKind`: among the points nearby that meet the equations, and all else in the domain."""

    f: Function
    of: IsCritical
    kind: Literal["minimum", "maximum", "saddle"]
    public = True

    def __post_init__(self) -> None:
        require(self.of.f == lagrangian(self.f, self.of.f.variables[len(self.f.variables) :]), "not the Lagrangian")


class TangentHessian(Rule):
    """The second-derivative test for the Lagrangian, on the tangent space of constraints with independent gradients.

    For an extremum `tangents` are a basis. A saddle lies on no edge, and has a tangent of each sign.
    """

    tangents: tuple[tuple[Term, ...], ...]

    def premises(self, claim: HasConstrainedKind) -> Iterator[Claim]:
        whole, names, site = claim.of.f, claim.f.variables, site_of(claim.of.f, claim.of.point)
        normals, rays = [gradient(g, names) for g in constraints(claim.f)], self.tangents
        needs = [*strict_needs(whole.term, names), *(need for ray in rays for d in ray for need in conditions_of(d))]
        needs += [Condition(dot(normal, ray), "==") for normal in normals for ray in rays]
        if claim.kind == "saddle":
            require(len(rays) == 2 and all(c.relation != "==" for c in bounds(whole)), "not two directions")
            for c in bounds(whole):
                needs += [*strict_needs(c.term, names), Condition(c.term, c.relation.replace(">=", ">"))]
            needs += [Condition((-1) ** k * bend(whole.term, names, z, z), ">") for k, z in enumerate(rays)]
        else:
            require(len(rays) == len(names) - len(normals), "not a basis")
            term = whole.term if claim.kind == "minimum" else -whole.term
            yield from positive_definite(site, tuple(tuple(bend(term, names, u, v) for v in rays) for u in rays))
        yield from positive_definite(site, tuple(tuple(dot(a, b) for b in normals) for a in normals))
        yield from (claim.of, *site.meets(needs))


class FixedMultipliers(Rule):
    """With the point's multipliers put in, the Lagrangian equals f on the domain. So it has the same kind there."""

    def premises(self, claim: HasConstrainedKind) -> list[Claim]:
        f, values = claim.f, dict(claim.of.point.coordinates)
        require(not claim.of.point.box, "not an exact point")
        place = Location(tuple((name, values.pop(name)) for name in f.variables))
        return [claim.of, HasKind(IsCritical(replace(f, term=substitute(claim.of.f.term, values)), place), claim.kind)]


class OnlyConstrained(Claim):
    """For all values of the parameters, f's constraints are analytic with independent gradients on its domain, and its
    Lagrangian has no other critical point. So nowhere else is f's gradient at right angles to the constraints."""

    f: Function
    of: OnlyCritical
    public = True

    def __post_init__(self) -> None:
        require(self.of.f == lagrangian(self.f, self.of.f.variables[len(self.f.variables) :]), "not the Lagrangian")


class IndependentConstraints(Rule):
    """The gradients are dependent just where Σ λᵢ·gᵢ has a critical point with some λᵢ > 0."""

    def premises(self, claim: OnlyConstrained) -> list[Claim]:
        f, multipliers = claim.f, claim.of.f.variables[len(claim.f.variables) :]
        whole = lagrangian(replace(f, term=ZERO), multipliers)
        halves = (replace(whole, on=whole.on.where(Condition(var(name), ">"))) for name in multipliers)
        needs = (need for g in constraints(f) for need in analytic(g, f.variables, f.domain))
        return [claim.of, *(OnlyCritical(half, ()) for half in halves), *needs]
