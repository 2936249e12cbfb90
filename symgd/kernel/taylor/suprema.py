"""The largest size of a term on a domain. A point or a path gives a lower end, and two signs give an upper end."""

import math

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.limits import limit
from symgd.algebra.points import settled_sign
from symgd.core.atoms import apply
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain, Span
from symgd.core.terms import Term, add
from symgd.kernel.formulas.bends import Path, along, holds_along, is_number
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.regularity import analytic
from symgd.kernel.logic import AtLeast, AtMost, Quantity
from symgd.kernel.theorems import Claim, Rejected, Rule, require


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
        term, end = claim.of.term, claim.value
        require(all(is_number(value, moving=True) for value in self.path.values()), "not a point or a path")
        require(holds_along((*claim.of.domain.conditions, *conditions_of(term)), self.path), "outside the domain")
        value = limit(moving) if (moving := along(term, self.path)).free else moving
        if isinstance(value, Term) and isinstance(end, Term):
            require(is_number(end) and settled_sign(settled_sign(value) * value - end) >= 0, "it is smaller there")
        else:
            require(value in (math.inf, -math.inf) and (not isinstance(end, Term) or is_number(end)), "it is finite")
        return []


class BothSigns(Rule):
    """|g| ≤ c if c − g ≥ 0 and c + g ≥ 0."""

    def premises(self, claim: AtMost[Supremum]) -> list[Claim]:
        end = claim.value
        if not (isinstance(end, Term) and is_number(end) and settled_sign(end) >= 0):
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
