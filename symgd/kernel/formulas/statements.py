"""Inequalities and identities between written-out formulas, as a user states them."""

from collections.abc import Mapping
from typing import Literal

from symgd.algebra.points import holds, value_at
from symgd.core.definedness import conditions_of
from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term
from symgd.kernel.formulas.claims import Matrix, Sign, defined, meaningful
from symgd.kernel.logic import Not
from symgd.kernel.theorems import Claim, Record, Rule, require


class Comparison(Record):
    left: Term
    relation: Literal["<", "<=", ">", ">=", "==", "!="]
    right: Term

    @property
    def condition(self) -> Condition:
        return Condition.comparing(self.left, self.relation, self.right)


class Holds(Claim):
    """Each comparison is true at each point of the domain where its sides are defined."""

    comparisons: tuple[Comparison, ...]
    domain: Domain
    public = True

    @property
    def needed(self) -> tuple[Condition, ...]:
        return ()


class Equal(Claim):
    """The two have one shape. On the domain, `needed` holds, and the answer equals the reference where that is defined.

    `needed` is what the answer needs, as it was written, to be defined. A scalar is a matrix with one entry.
    """

    answer: Matrix
    reference: Matrix
    domain: Domain
    needed: tuple[Condition, ...] = ()
    public = True

    @property
    def fits(self) -> bool:
        return list(map(len, self.answer)) == list(map(len, self.reference))

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        require(self.fits, "the shapes differ")
        rows = zip(self.answer, self.reference, strict=True)
        return tuple(Comparison(a, "==", b) for pair in rows for a, b in zip(*pair, strict=True))


class Pointwise(Rule):
    """A comparison is the sign of a difference."""

    def premises(self, claim: Holds | Equal) -> list[Claim]:
        domain, comparisons = claim.domain, claim.comparisons
        conditions = [*(comparison.condition for comparison in comparisons), *claim.needed]
        signs: list[Claim] = [Sign(c.term, c.relation, domain.where(*c.when)) for c in conditions]
        for index, need in enumerate(claim.needed):
            require(type(need) is Condition, "not a comparison")
            signs += meaningful(need, domain.where(*claim.needed[:index]))
        for c in comparisons if isinstance(claim, Equal) else ():
            signs += defined(c.left, domain.where(*claim.needed), c.right)
        return signs


class Counterexample(Rule, eq=False):
    """A point of the domain at which something needed fails, or a comparison is defined and false."""

    point: Mapping[str, Term]

    def premises(self, claim: Not[Holds] | Not[Equal]) -> list[Claim]:
        require(self.failure(claim.of) is not None, "the claim holds there")
        return []

    def failure(self, claim: Holds | Equal) -> Condition | Comparison | None:
        require(not any(value.free for value in self.point.values()), "not a point")
        point = {name: value_at(value, {}) for name, value in self.point.items()}
        require(holds(claim.domain.conditions, point), "outside the domain")
        unmet = (need for need in claim.needed if not holds([need], point))
        sides = {c: (*conditions_of(c.left), *conditions_of(c.right)) for c in claim.comparisons}
        false = (c for c, needed in sides.items() if holds((*needed, c.condition.negated()), point))
        return next(unmet, None) or next(false, None)


class OtherShape(Rule):
    """Arrays of different shapes are not equal."""

    def premises(self, claim: Not[Equal]) -> list[Claim]:
        require(not claim.of.fits, "the shapes agree")
        return []
