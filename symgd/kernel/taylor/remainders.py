"""Suprema, and Taylor's theorem: Lagrange's estimate, and proofs of |f − Tⁿ| ≤ B despite the cancellation in it."""

import math
from collections.abc import Sequence
from functools import lru_cache

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import evident
from symgd.algebra.limits import Ray, limit
from symgd.algebra.normal import normal, same
from symgd.algebra.points import settled_sign, sign_on, value_at
from symgd.algebra.series import Jet, jet_at, polynomial
from symgd.core.atoms import apply, conditions_of
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, mul, num, split_power, var
from symgd.kernel.formulas.bends import Path, along, holds_along, is_number
from symgd.kernel.formulas.claims import Convex, Holds, Sign, analytic, defined, is_affine, satisfied, strict_needs
from symgd.kernel.theorems import AtLeast, AtMost, Claim, End, Quantity, Record, Rejected, Rule, order_of, require


class Supremum(Quantity):
    """sup |term| over all names, at the points of the domain where the term is defined. It is 0 if there are none."""

    term: Term
    domain: Domain
    never_negative = True


class LargestRemainder(Supremum):
    """The same, by the name that it has for a function less its Taylor polynomial."""


class Approached(Rule, eq=False):
    """A supremum is at least the size at a point of the domain, or its limit along a path that stays there."""

    path: Path

    def premises(self, claim: AtLeast[Supremum]) -> list[Claim]:
        term = claim.of.term
        require(all(is_number(value, moving=True) for value in self.path.values()), "not a point or a path")
        require(holds_along((*claim.of.domain.conditions, *conditions_of(term)), self.path), "outside the domain")
        value = limit(moving) if (moving := along(term, self.path)).free else moving
        size = settled_sign(value) * value if isinstance(value, Term) else abs(value or 0)
        require(value is not None and order_of(claim.value, size) in (0, 1), "it is smaller there")
        return []


class BothSigns(Rule):
    """|g| ≤ c if c − g ≥ 0 and c + g ≥ 0."""

    def premises(self, claim: AtMost[Supremum]) -> list[Claim]:
        if not (isinstance(end := claim.value, Term) and order_of(ZERO, end) in (0, 1)):
            raise Rejected("not a size")
        return [Sign(end - side * claim.of.term, ">=", claim.of.domain) for side in (1, -1)]


class Invariant(Rule):
    """A term that is constant along a direction takes all its values on the faces through which that leaves the box."""

    direction: tuple[int, ...]
    """For the names in the term, in sorted order."""

    def premises(self, claim: AtMost[Supremum]) -> list[Claim]:
        term, box = claim.of.term, Box.of(claim.of.domain, sorted(claim.of.term.free)).closed
        require(box.bounded and any(self.direction) and len(self.direction) == len(box.names), "no way out")
        steps, domain = list(zip(self.direction, box.names, box.spans, strict=True)), Domain(box.conditions)
        ends = {axis: span.high if step > 0 else span.low for axis, (step, _, span) in enumerate(steps) if step}
        faces = [Domain(box.narrowed(axis, Span(end, end)).conditions) for axis, end in ends.items()]
        return [
            *analytic(term, box.names, domain),
            Sign(add(*(step * derivative(term, name) for step, name, _ in steps)), "==", domain),
            *(AtMost(Supremum(term, face), claim.value) for face in faces),
        ]


class Uniformly(Rule):
    """c − |g| ≥ 0 if c is at least the supremum of |g|."""

    term: Term
    bound: Term

    def premises(self, goal: Sign) -> list[Claim]:
        require(goal.term is self.bound - apply("abs", self.term) and goal.relation == ">=", "not this bound")
        return [AtMost(Supremum(self.term, goal.domain), self.bound)]


class Expansion(Record):
    """f about the point x₀, which gives each variable a value, to the order n."""

    f: Term
    centre: tuple[tuple[str, Term], ...]
    order: int

    def __post_init__(self) -> None:
        require(self.order >= 0 and len(dict(self.centre)) == len(self.centre), "not an order and a point")

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.centre)

    def top(self, region: Domain) -> Jet:
        """∂^α f/α! for |α| = n + 1."""
        return jet_at(self.f, self.variables, {}, [self.order + 1], sign_on(region))


class LagrangeEstimate(Quantity):
    """Σ_{|α|=n+1} sup|∂^α f|·r^α/α!, with rᵢ = sup|xᵢ − x₀ᵢ| and 0·∞ = 0.

    Each supremum is over all names: for rᵢ in the box of the domain, and for a derivative in the domain, off the
    kinks and edges of f.
    """

    expansion: Expansion
    domain: Domain
    never_negative = True

    def reach(self) -> list[Term | None]:
        """r, where None is infinite."""
        sides = [(self.domain.span(name), place) for name, place in self.expansion.centre]
        require(all(is_number(place) or (place.free and not span.bounded) for span, place in sides), "not a point")
        gaps = (apply("max", at - span.low, span.high - at) if span.low and span.high else None for span, at in sides)
        return [gap and value_at(apply("abs", gap), {}) for gap in gaps]

    @lru_cache(maxsize=16)  # noqa: B019
    def summands(self) -> list[tuple[Supremum, Term | None]]:
        """Each supremum with its weight r^α, unless that is 0."""
        expansion, reach = self.expansion, self.reach()
        whole = self.domain.where(*(needed := strict_needs(expansion.f, expansion.variables)))
        box = Domain(Box.of(whole, list(whole.spans)).conditions)
        region = box.where(*(c for c in (*whole.others, *whole.kinds) if c not in needed or not evident(c, box)))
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
    region: Domain
    """A box that holds x₀ and the domain, and so each z."""

    def premises(self, goal: Sign) -> Sequence[Claim]:
        self._require_homogeneous()
        form = polynomial(self.expansion.top(self.region), self.expansion.variables, dict(self.expansion.centre))
        return [*self._applies(goal), *(Sign(self.bound + side * form, ">=", self.region) for side in (1, -1))]

    def _applies(self, goal: Sign) -> list[Sign]:
        """The goal is about the remainder of f, which is analytic on the region."""
        f, centre, region = self.expansion.f, dict(self.expansion.centre), self.region
        jet = jet_at(f, list(centre), centre, range(self.expansion.order + 1), sign_on(region))
        placed = self._placed(goal, f - polynomial(jet, list(centre), centre))
        return [*placed, *analytic(f, list(centre), region), *defined(self.bound, region)]

    def _placed(self, goal: Sign, remainder: Term) -> list[Sign]:
        """The goal is this bound, and the region is as it should be."""
        centre, region = dict(self.expansion.centre), self.region
        require(goal.term is self.bound - apply("abs", remainder) and goal.relation == ">=", "not this remainder")
        fixed: list[Term | Condition] = [*region.others, *region.kinds, *centre.values()]
        require(all(x.free.isdisjoint(centre) for x in fixed), "not a box and a point")
        inside = satisfied(Box.of(region, list(centre)).conditions, region, centre)
        placed = (need for place in centre.values() for need in defined(place, region))
        return [*placed, *inside, *satisfied(region.conditions, goal.domain)]

    def _require_homogeneous(self) -> None:
        shifted = substitute(self.bound, {name: place + var(name) for name, place in self.expansion.centre})
        scale = var("λ" + "".join(sorted(shifted.free)))  # A name that is not in use.
        scaled = substitute(shifted, {name: scale * var(name) for name in self.expansion.variables})
        positive = Domain((Condition(scale, ">"),))
        _, degree = split_power(normal(scaled / shifted, positive))
        require(degree >= self.expansion.order + 1 and same(scaled, scale**degree * shifted, positive), "another form")


class Termwise(Lagrange):
    """|Rⁿ(x)| ≤ Σ_{|α|=n+1} M_α·|x − x₀|^α, where M_α in `sizes` bounds |∂^α f|/α! on the region."""

    sizes: tuple[Term, ...]

    def premises(self, goal: Sign) -> Sequence[Claim]:
        top, steps = self.expansion.top(self.region), [apply("abs", var(x) - at) for x, at in self.expansion.centre]
        require(len(self.sizes) == len(top), "no size for each derivative")
        sizes = dict(zip(top, self.sizes, strict=True))
        estimate = add(*(mul(size, *map(pow, steps, powers)) for powers, size in sizes.items()))
        suprema = [AtMost(Supremum(top[powers], self.region), size) for powers, size in sizes.items()]
        return [*suprema, *self._applies(goal), Sign(self.bound - estimate, ">=", goal.domain)]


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
        goals, sign = self._placed(goal, remainder := f - self.tangent), sign_on(self.region)
        require(sign(value_at(remainder, centre)) == 0, "another value")
        for name, place in centre.items():
            side = -1 if (end := self.region.span(name).high) and settled_sign(end - place) == 0 else 1
            ray = Ray(centre, [name], [num(side)], sign)
            require(ray.is_flat(remainder), "another slope")
            goals += satisfied(ray.assumed, self.region)
        return [*goals, *(Convex(self.bound + side * f, names, self.region) for side in (1, -1))]
