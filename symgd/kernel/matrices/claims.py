"""The two claims to which every question with shapes is reduced, and the values that they range over."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Self

from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.kinds import Kind
from symgd.core.matrices.formula import needed
from symgd.core.matrices.indexed import dimension, index, indices, renamed
from symgd.core.matrices.shapes import Declared, dimensions, require_well_formed
from symgd.core.matrices.sizes import with_sizes
from symgd.core.terms import Term, var
from symgd.kernel.theorems import Claim, Record, Rule, require


class Indexed(Rule):
    """A rule whose choices may be terms in index notation. They count only once a setting has admitted them."""

    is_indexed = True


class Setting(Record):
    """All sizes and scalars in `domain`, with all arrays of these shapes, at which `given` holds at every index."""

    shapes: Declared
    domain: Domain
    given: tuple[Condition, ...] = ()
    is_indexed = True

    @staticmethod
    def of(shapes: Declared, on: Domain) -> Setting:
        return Setting(shapes, with_sizes(on, dimensions(dict(shapes))))

    def where(self, *conditions: Condition) -> Setting:
        return replace(self, given=tuple(dict.fromkeys((*self.given, *map(numbered, conditions)))))

    def goals(self, conditions: Iterable[Condition]) -> list[Claim]:
        """That the conditions hold, each of which is defined where those before it do."""
        found: list[Claim] = []
        setting = self
        for c in map(numbered, conditions):
            if c not in setting.given and c not in self.domain.conditions:
                require(not isinstance(c, Kind), "no proof shows a kind of number")
                found.append(AtEveryIndex(c, setting))
                setting = setting.where(c)
        return found

    def admit(self, *terms: Term) -> list[Claim]:
        """That the terms, which must be well formed, are defined."""
        require_well_formed(self.shapes, (Condition(term, "==") for term in terms))
        return self.goals(need for term in terms for need in needed(term, self.domain))

    def holds(self, term: Term, relation: str) -> AtEveryIndex:
        return AtEveryIndex(numbered(Condition(term, relation)), self)


def numbered(condition: Condition) -> Condition:
    """With its free indices numbered from 0."""
    free = indices(*(var(name) for name in condition.free))
    return condition.mapped(lambda term: renamed(term, {i: index(dimension(i), k) for k, i in enumerate(free)}))


class AtEveryIndex(Claim):
    """The condition holds in the setting, for all values of its free indices at which its term is defined."""

    condition: Condition
    setting: Setting
    is_indexed = True


class ConvexPiece(Claim):
    """At all values of its free indices, the term is convex on each segment of the setting where it is defined.

    Along such a segment, only the variables change.
    """

    term: Term
    variables: tuple[str, ...]
    setting: Setting
    is_indexed = True

    def about(self, term: Term) -> Self:
        return replace(self, term=term)


def degree(term: Term, variables: Collection[str]) -> float:
    """The degree of a polynomial in the variables as it is written; infinite for anything else."""
    if term.free.isdisjoint(variables):
        return 0
    if term.op in ("var", "entry"):
        return 1
    if term.op in ("add", "sum", "mul"):
        return (sum if term.op == "mul" else max)(degree(argument, variables) for argument in term.args)
    k = term.args[1].integer if term.op == "pow" else None
    return k * degree(term.args[0], variables) if k and k > 0 else float("inf")
