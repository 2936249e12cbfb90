"""Ways to prove |f − Tⁿ| ≤ B, where general methods drown in the cancellation between f and Tⁿ."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symgd.algebra.jets import Germ, derivatives, polynomial
from symgd.algebra.joints import seams, sign_on
from symgd.algebra.maxima import Guess, peaks
from symgd.algebra.normal import normal
from symgd.algebra.points import sign, value_at
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision
from symgd.core.domain import Domain
from symgd.core.errors import Undecided
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, mul, subterms, var
from symgd.kernel.formulas.claims import Convex, Sign
from symgd.kernel.formulas.regularity import defined
from symgd.kernel.taylor.bounds import rounded_end
from symgd.kernel.theorems import Claim, Rejected, Rule, require


def hull(domain: Domain, centre: Mapping[str, Term]) -> Domain:
    """The smallest box that holds a point and the box of the domain. Other names keep their own conditions."""
    conditions = [c for c in domain.conditions if c.free.isdisjoint(centre)]
    for name, place in centre.items():
        span = domain.span(name)
        ends = ((span.low, 1), (span.high, -1))
        gaps = [1 if end is None else None if place.free else sign(side * (place - end)) for end, side in ends]
        if None in gaps:
            raise Undecided(f"the point {name} = {place} could not be placed in the domain")
        if gaps[0] != 1:
            span = replace(span, low=place, low_open=False)
        if gaps[1] != 1:
            span = replace(span, high=place, high_open=False)
        conditions += span.conditions(name)
    return Domain(tuple(conditions))


@dataclass(frozen=True)
class Lagrange(Rule):
    """With L(x) = Dⁿ⁺¹f(x)[x − x₀]ⁿ⁺¹/(n+1)!, Taylor's theorem says that Rⁿ(x) = L(z)/λⁿ⁺¹ at some z = x₀ + λ(x − x₀).

    If B is homogeneous in x − x₀, of degree n + 1 or more, then |L(z)| ≤ B(z) ≤ λⁿ⁺¹·B(x) gives |Rⁿ(x)| ≤ B(x).
    """

    f: Term
    centre: tuple[tuple[str, Term], ...]
    order: int
    bound: Term

    def premises(self, goal: Sign) -> Sequence[Claim]:
        centre, region = dict(self.centre), self._region(goal)
        self._require_homogeneous()
        form = polynomial(derivatives(self.f, tuple(centre), self.order + 1, sign_on(region)), tuple(centre), centre)
        return [*self._smoothness(region), *(Sign(self.bound + side * form, ">=", region) for side in (1, -1))]

    def _smoothness(self, region: Domain) -> list[Sign]:
        needs = (*Formula.of(self.f).conditions, *Formula.of(self.bound).conditions)
        needed = [Sign(c.term, c.relation, region.where(*c.when)) for c in needs]
        return [*self._placed(region), *needed, *(Sign(seam, "!=", region) for seam in seams(self.f, region))]

    def _placed(self, region: Domain) -> list[Sign]:
        """The centre is defined. Else the other premises, which mention it, would hold for want of any point."""
        return [goal for _, place in self.centre for goal in defined(place, region)]

    def _region(self, goal: Sign) -> Domain:
        """Where the premises must hold, after checking that the goal is this claim."""
        centre = dict(self.centre)
        require(self.order >= 0 and len(centre) == len(self.centre), "not an order and a point")
        names, region = tuple(centre), hull(goal.domain, centre)
        require(all(place.free.isdisjoint(names) for place in centre.values()), "not a point")
        jet = Germ(self.f, names, centre, value_at(self.f, centre), region.conditions, sign_on(region)).jet(self.order)
        claimed = self.bound - apply("abs", self.f - polynomial(jet, names, centre))
        require(goal.term is claimed and goal.relation == ">=", "not this bound on this remainder")
        return region

    def _require_homogeneous(self) -> None:
        names = [name for name, _ in self.centre]
        shifted = substitute(self.bound, {name: place + var(name) for name, place in self.centre})
        degree = _homogeneous(shifted, names) or _homogeneous(normal(shifted), names)
        require(degree is not None and degree >= self.order + 1, "not homogeneous")


@dataclass(frozen=True)
class Termwise(Lagrange):
    """|Rⁿ(x)| ≤ Σ_{|α|=n+1} M_α·|x − x₀|^α, where M_α bounds |∂^α f|/α! between x₀ and the domain."""

    def premises(self, goal: Sign) -> Sequence[Claim]:
        names, region = tuple(dict(self.centre)), self._region(goal)
        steps = [apply("abs", var(name) - place) for name, place in self.centre]
        estimate = ZERO
        for powers, coefficient in derivatives(self.f, names, self.order + 1, sign_on(region)).items():
            *_, peak = itertools.islice(peaks(coefficient, region, 0, lambda *_: ()), 3)
            ceiling = rounded_end(peak.upper, 1, 4)
            if ceiling is None:
                raise Rejected("a derivative is not bounded")
            size = peak.attained if peak.is_exact and peak.attained and peak.attained.op == "num" else ceiling
            estimate += mul(size, *(step**k for step, k in zip(steps, powers, strict=True)))
        return [*self._smoothness(region), Sign(self.bound - estimate, ">=", goal.domain)]


@dataclass(frozen=True)
class Tangents(Lagrange):
    """For n = 1. If B ± f are convex, they lie above their tangents at x₀, and that of B is 0. So ±R¹ ≤ B."""

    def premises(self, goal: Sign) -> Sequence[Claim]:
        require(self.order == 1, "not a linearization")
        self._require_homogeneous()
        names, region = tuple(dict(self.centre)), self._region(goal)
        return [*self._placed(region), *(Convex(self.bound + side * self.f, names, region) for side in (1, -1))]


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


@dataclass(frozen=True)
class TaylorModels(Rule):
    """A constant bound, by enclosing the largest |remainder|."""

    remainder: Term
    order: int
    bound: Term
    guess: Guess

    def premises(self, goal: Sign) -> Sequence[Claim]:
        claimed = self.bound - apply("abs", self.remainder)
        require(goal.term is claimed and goal.relation == ">=" and not self.bound.free, "not a constant bound")
        require(self.order >= 0, "not an order")
        for peak in peaks(self.remainder, goal.domain, self.order, self.guess):
            with precision(256):
                ceiling = ball(self.bound)
            if peak.upper <= ceiling or (
                peak.is_exact and peak.attained and sign(self.bound - peak.attained) in (0, 1)
            ):
                return defined(self.remainder, goal.domain)
            require(not peak.lower > ceiling, "the remainder is larger")
        raise Rejected("the enclosure is too wide")
