"""Taylor's theorem: Lagrange's estimate, and ways to prove |f − Tⁿ| ≤ B despite the cancellation between f and Tⁿ."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symgd.algebra.domains import essential, sign_on
from symgd.algebra.jets import Jet, jet_at, polynomial
from symgd.algebra.normal import normal
from symgd.algebra.points import settled_sign, value_at
from symgd.algebra.rays import Ray
from symgd.core.atoms import apply
from symgd.core.domain import Domain
from symgd.core.errors import Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, mul, num, subterms, var
from symgd.kernel.formulas.bends import is_number
from symgd.kernel.formulas.claims import Convex, Sign
from symgd.kernel.formulas.regularity import analytic, defined, is_affine, satisfied, strict_needs
from symgd.kernel.formulas.statements import Holds
from symgd.kernel.logic import AtLeast, AtMost, End, Quantity
from symgd.kernel.taylor.suprema import Supremum
from symgd.kernel.theorems import Claim, Record, Rule, require


class Expansion(Record):
    """f about the point x₀, which gives each variable a value, to the order n."""

    f: Term
    centre: tuple[tuple[str, Term], ...]
    order: int

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.centre)

    def hull(self, domain: Domain) -> Domain:
        """The smallest box that holds x₀ and the box of the domain. Other names keep their own conditions."""
        require(self.order >= 0 and len(dict(self.centre)) == len(self.centre), "not an order and a point")
        conditions = [c for c in domain.conditions if c.free.isdisjoint(self.variables)]
        for name, place in self.centre:
            span = domain.span(name)
            if place.free and (span.low or span.high or place.free.intersection(self.variables)):
                raise Undecided(f"the point {name} = {place} could not be placed in the domain")
            if span.low is not None and settled_sign(place - span.low) < 1:
                span = replace(span, low=place, low_open=False)
            if span.high is not None and settled_sign(span.high - place) < 1:
                span = replace(span, high=place, high_open=False)
            conditions += span.conditions(name)
        return Domain(tuple(conditions))

    def top(self, region: Domain) -> Jet:
        """∂^α f/α! for |α| = n + 1."""
        return jet_at(self.f, self.variables, {}, [self.order + 1], sign_on(region))


class LagrangeEstimate(Quantity):
    """Σ_{|α|=n+1} sup|∂^α f|·r^α/α!, with rᵢ = sup|xᵢ − x₀ᵢ| and 0·∞ = 0.

    Each supremum is over all names in the `hull` of the domain, and for a derivative off the kinks and edges of f.
    """

    expansion: Expansion
    domain: Domain
    never_negative = True

    def reach(self) -> list[Term | None]:
        """r, where None is infinite."""
        region, centre = self.expansion.hull(self.domain), self.expansion.centre
        require(all(place.free or is_number(place) for _, place in centre), "not a point")
        sides = [(region.span(name), place) for name, place in centre]
        gaps = [(place - span.low, span.high - place) if span.low and span.high else None for span, place in sides]
        longest = [gap and gap[settled_sign(gap[1] - gap[0]) >= 0] for gap in gaps]
        return [r and r * settled_sign(r) for r in longest]

    def summands(self) -> list[tuple[Supremum, Term | None]]:
        """Each supremum with its weight r^α, unless that is 0."""
        expansion, reach = self.expansion, self.reach()
        region = essential(expansion.hull(self.domain).where(*strict_needs(expansion.f, expansion.variables)))
        found = []
        for powers, coefficient in expansion.top(region).items():
            factors = [r and r**k for r, k in zip(reach, powers, strict=True) if k]
            if ZERO not in factors:
                found.append((Supremum(coefficient, region), None if None in factors else mul(*filter(None, factors))))
        return found


class Summed(Rule):
    """Ends of the suprema, in their order, add up to an end of the estimate."""

    ends: tuple[End, ...]

    def premises(self, claim: AtMost[LagrangeEstimate] | AtLeast[LagrangeEstimate]) -> list[Claim]:
        summands = claim.of.summands()
        require(len(self.ends) == len(summands) and claim.value == self.total(summands), "not the sum")
        kind = AtMost if isinstance(claim, AtMost) else AtLeast
        return [kind(part, end) for (part, _), end in zip(summands, self.ends, strict=True)]

    def total(self, summands: Sequence[tuple[Supremum, Term | None]]) -> End:
        products = []
        for (_, weight), end in zip(summands, self.ends, strict=True):
            if isinstance(end, Term) and weight is not None:
                products.append(end * weight)
            elif all(x in (None, math.inf) or (isinstance(x, Term) and settled_sign(x) > 0) for x in (end, weight)):
                return math.inf
            else:
                require(end is ZERO, "not a size")
        return add(*products)


class RemainderBound(Holds):
    """It says what `Holds` says. `expansion` only tells a search how the comparison came about."""

    expansion: Expansion


class Lagrange(Rule):
    """With L(x) = Dⁿ⁺¹f(x)[x − x₀]ⁿ⁺¹/(n+1)!, Taylor's theorem says that Rⁿ(x) = L(z)/λⁿ⁺¹ at some z = x₀ + λ(x − x₀).

    If B is homogeneous in x − x₀, of degree n + 1 or more, then |L(z)| ≤ B(z) ≤ λⁿ⁺¹·B(x) gives |Rⁿ(x)| ≤ B(x).
    """

    expansion: Expansion
    bound: Term

    def premises(self, goal: Sign) -> Sequence[Claim]:
        self._require_homogeneous()
        (region, placed), expansion = self._region(goal), self.expansion
        form = polynomial(expansion.top(region), expansion.variables, dict(expansion.centre))
        return [*placed, *self._smooth(region), *(Sign(self.bound + side * form, ">=", region) for side in (1, -1))]

    def _smooth(self, region: Domain) -> list[Sign]:
        return [*analytic(self.expansion.f, self.expansion.variables, region), *defined(self.bound, region)]

    def _region(self, goal: Sign) -> tuple[Domain, list[Sign]]:
        """Where the premises must hold, after checking that the goal is this bound; and that x₀ is defined there."""
        region = self.expansion.hull(goal.domain)
        remainder = self.expansion.f - self._polynomial(region)
        require(goal.term is self.bound - apply("abs", remainder) and goal.relation == ">=", "not this remainder")
        return region, [need for _, place in self.expansion.centre for need in defined(place, region)]

    def _polynomial(self, region: Domain) -> Term:
        f, centre, names = self.expansion.f, dict(self.expansion.centre), self.expansion.variables
        return polynomial(jet_at(f, names, centre, range(self.expansion.order + 1), sign_on(region)), names, centre)

    def _require_homogeneous(self) -> None:
        names = self.expansion.variables
        shifted = substitute(self.bound, {name: place + var(name) for name, place in self.expansion.centre})
        degree = _homogeneous(shifted, names) or _homogeneous(normal(shifted), names)
        require(degree is not None and degree >= self.expansion.order + 1, "not homogeneous")


class Termwise(Lagrange):
    """|Rⁿ(x)| ≤ Σ_{|α|=n+1} M_α·|x − x₀|^α, where M_α in `sizes` bounds |∂^α f|/α! between x₀ and the domain."""

    sizes: tuple[Term, ...]

    def premises(self, goal: Sign) -> Sequence[Claim]:
        region, placed = self._region(goal)
        top, steps = self.expansion.top(region), [apply("abs", var(x) - place) for x, place in self.expansion.centre]
        require(len(self.sizes) == len(top), "no size for each derivative")
        sizes = dict(zip(top, self.sizes, strict=True))
        estimate = add(*(mul(size, *map(pow, steps, powers)) for powers, size in sizes.items()))
        suprema = [AtMost(Supremum(top[powers], region), size) for powers, size in sizes.items()]
        return [*suprema, *placed, *self._smooth(region), Sign(self.bound - estimate, ">=", goal.domain)]


class Tangents(Lagrange):
    """For n = 1. If B ± f are convex, they lie above their tangents at x₀, and that of B is 0. So ±R¹ ≤ B.

    The slopes of f and of −f are then both sublinear in the direction. So even at a kink, a ray along each axis shows
    that `tangent` is that of f.
    """

    tangent: Term

    def premises(self, goal: Sign) -> Sequence[Claim]:
        f, centre, names = self.expansion.f, dict(self.expansion.centre), self.expansion.variables
        require(self.expansion.order == 1 and is_affine(self.tangent, names), "not a linearization")
        self._require_homogeneous()
        (region, goals), remainder = self._region(goal), f - self.tangent
        require(sign_on(region)(value_at(remainder, centre)) == 0, "another value")
        for name, place in centre.items():
            side = -1 if (end := region.span(name).high) and settled_sign(end - place) == 0 else 1
            ray = Ray(centre, names, [num(side * (x == name)) for x in names], sign_on(region))
            require(ray.is_flat(remainder), "another slope")
            goals += satisfied(ray.assumed, region)
        return [*goals, *(Convex(self.bound + side * f, names, region) for side in (1, -1))]

    def _polynomial(self, region: Domain) -> Term:
        return self.tangent


def _homogeneous(term: Term, names: Sequence[str]) -> Fraction | None:
    """The p for which the term at λ·x is λᵖ times the term at x, for λ > 0, if its form shows one."""
    degrees: dict[Term, Fraction] = {}
    for t in subterms(term):
        parts = [degrees[a] for a in t.args if a is not ZERO]
        if t.free.isdisjoint(names) or t.op == "var":
            degrees[t] = Fraction(not t.free.isdisjoint(names))
        elif t.op in ("add", "abs", "max", "min") and len(set(parts)) == 1:
            degrees[t] = parts[0]
        elif t.op == "mul":
            degrees[t] = sum(parts, Fraction(0))
        elif t.op == "pow" and t.args[1].rational is not None:
            degrees[t] = parts[0] * t.args[1].value
        else:
            return None
    return degrees[term]
