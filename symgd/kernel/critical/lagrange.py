"""Points that equations constrain. They are the critical points of the Lagrangian, in the multipliers as well."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from symgd.algebra.derivatives import gradient
from symgd.core.definedness import conditions_of
from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, var
from symgd.kernel.critical.locations import Location, positive_definite
from symgd.kernel.critical.points import HasKind, IsCritical, OnlyCritical, bend, bounds, dot, site_of
from symgd.kernel.formulas.claims import analytic, strict_needs
from symgd.kernel.theorems import Claim, Rule, require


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
