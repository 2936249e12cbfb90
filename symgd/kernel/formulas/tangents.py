"""The sign of a term that is convex or concave in one name, from a tangent or a chord.

With `strictly`, a strict goal owes its strictness to the second derivative, and not to the line.
"""

from symgd.algebra.derivatives import derivative
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.regularity import analytic, continuous, defined, is_affine, satisfied
from symgd.kernel.formulas.signs import ORDERS
from symgd.kernel.theorems import Claim, Rule, require


def keeps_segments(condition: Condition, name: str) -> bool:
    """Whether it holds between any two points at which it holds, if they differ only in `name`."""
    is_bound = not condition.when and condition.relation in ORDERS and is_affine(condition.term, [name])
    return is_bound or name not in condition.free


class AboveTangent(Rule):
    """A term that is convex in `name` on a `region` that holds the domain lies above its tangent at `start`."""

    name: str
    start: Term
    region: Domain
    strictly: bool = False

    def premises(self, goal: Sign) -> list[Claim]:
        name, term, bounds, at = self.name, goal.term, self.region.conditions, {self.name: self.start}
        require(goal.relation in ORDERS and name not in self.start.free, "not an inequality and a start")
        require(all(keeps_segments(c, name) for c in bounds), "the region may have gaps")
        slope, step, strictly = derivative(term, name), var(name) - self.start, self.strictly and goal.relation == ">"
        return [
            Sign(substitute(term, at) + substitute(slope, at) * step, ">=" if strictly else goal.relation, goal.domain),
            Sign(derivative(slope, name), ">" if strictly else ">=", self.region),
            *analytic(term, [name], self.region),
            *defined(self.start, goal.domain),
            *satisfied([*bounds, *[Condition(step, "!=")] * strictly], goal.domain),
            *satisfied(bounds, goal.domain, at),
        ]


class AboveChord(Rule):
    """A term that is concave in `name` between `low` and `high` is there at least the smaller of its two end values."""

    name: str
    low: Term
    high: Term
    strictly: bool = False

    def premises(self, goal: Sign) -> list[Claim]:
        name, term, ends = self.name, goal.term, (self.low, self.high)
        require(goal.relation in ORDERS and all(name not in end.free for end in ends), "not an inequality and two ends")
        strictly, gaps = self.strictly and goal.relation == ">", (var(name) - self.low, self.high - var(name))
        fixed = Domain(tuple(c for c in goal.domain.conditions if name not in c.free))
        inner, closed = ([Condition(gap, relation) for gap in gaps] for relation in ORDERS)
        return [
            *(Sign(substitute(term, {name: end}), ">=" if strictly else goal.relation, goal.domain) for end in ends),
            Sign(-derivative(derivative(term, name), name), ">" if strictly else ">=", fixed.where(*inner)),
            *analytic(term, [name], fixed.where(*inner)),
            *continuous(term, [name], fixed.where(*closed)),
            *(needed for end in ends for needed in defined(end, goal.domain)),
            *satisfied(inner if strictly else closed, goal.domain),
        ]
