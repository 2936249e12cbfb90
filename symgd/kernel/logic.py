"""Claims that are made of others, claims about the size of a quantity, and their rules."""

import math
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from symgd.algebra.points import sign, value_at
from symgd.core.terms import ZERO, Term
from symgd.kernel.theorems import Claim, Record, Rule, require

End: TypeAlias = Term | float
"""A constant, a formula in the parameters, or ±math.inf."""


class Quantity(Record):
    """A number or ±∞. Unless it says otherwise, it depends on its parameters."""

    never_negative: ClassVar[bool] = False


C = TypeVar("C", bound=Claim, covariant=True)
Q = TypeVar("Q", bound=Quantity, covariant=True)


class Not(Claim, Generic[C]):
    """The claim is false. Its proofs are witnesses."""

    of: C
    public = property(lambda self: self.of.public and not isinstance(self.of, Not))


class All(Claim):
    """Each of the claims is true."""

    claims: tuple[Claim, ...]
    public = property(lambda self: all(c.public and not isinstance(c, Not) for c in self.claims))
    bulky = property(lambda self: any(claim.bulky for claim in self.claims))


class Compared(Claim, Generic[Q]):
    of: Q
    value: End
    public = True
    is_indexed = property(lambda self: getattr(self.of, "is_indexed", False))


class AtMost(Compared[Q]):
    """The quantity is at most the value, for all values of the parameters that its domain allows."""


class AtLeast(Compared[Q]):
    """The quantity is at least the value, for all values of the parameters that its domain allows."""


class Each(Rule):
    """All of some claims hold if each does."""

    def premises(self, claim: All) -> tuple[Claim, ...]:
        return claim.claims


class OneFails(Rule):
    """Not all of some claims hold if one is false."""

    index: int

    def premises(self, claim: Not[All]) -> list[Claim]:
        require(0 <= self.index < len(claim.of.claims), "no such claim")
        return [Not(claim.of.claims[self.index])]


class Weaker(Rule):
    """A constant end follows from a tighter one."""

    tighter: End

    def premises(self, claim: AtMost[Any] | AtLeast[Any]) -> list[Claim]:
        low, high = (self.tighter, claim.value) if isinstance(claim, AtMost) else (claim.value, self.tighter)
        require(order_of(low, high) in (0, 1), "not tighter")
        return [replace(claim, value=self.tighter)]


class NeverNegative(Rule):
    """Some quantities are at least 0 by their definition."""

    def premises(self, claim: AtLeast[Any]) -> list[Claim]:
        require(claim.of.never_negative and claim.value is ZERO, "it may be negative")
        return []


def order_of(low: End, high: End) -> int | None:
    """The sign of high − low, if both are defined constants or infinite, and it can be settled."""
    if any(isinstance(end, Term) and value_at(end, {}).free for end in (low, high)):
        return None
    if isinstance(low, Term) and isinstance(high, Term):
        return sign(high - low)
    return 0 if low == high else 1 if low == -math.inf or high == math.inf else -1
