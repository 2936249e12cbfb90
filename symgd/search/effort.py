"""How hard the search tries. Work is counted and not timed, so a slower machine finds the same proofs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from symgd.core.budget import Budget
from symgd.core.terms import Term
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.theorems import Claim, End, Rule, Theorem
from symgd.search.sampling import Point

Report: TypeAlias = Callable[[list[Theorem]], None]
"""Hears of the ends of a quantity each time that they improve."""


@dataclass(frozen=True)
class Effort:
    fuel: int
    """About how many rules may be tried in vain."""
    boxes: int
    """How many boxes one use of interval arithmetic may examine."""
    solver: int
    """z3's resource limit for one call."""


LIGHT, MEDIUM, HEAVY = EFFORTS = (Effort(60, 40, 30_000), Effort(250, 600, 400_000), Effort(900, 8000, 4_000_000))


class Plan(Rule, ABC):
    """Stands for a rule whose choices take a search of their own. A tactic proposes it as it would the rule."""

    @property
    @abstractmethod
    def cost(self) -> int:
        """The fuel that a failure takes."""

    @abstractmethod
    def rule(self, goal: Any) -> Rule:
        """The rule, or `Rejected`."""


class Hunch(Rule):
    """A rule that is tried early. If it uses up the fuel, the plainer rules after it get half of what there was."""

    rule: Rule


class Search(ABC):
    """What a tactic may ask of the prover that called it."""

    budget: Budget
    effort: Effort
    hints: list[Point]
    """Points near which a proof failed or a term touches zero."""
    quotients: set[Term]
    """Terms that a division has prepared for the next step, which simplifying them would undo."""
    descents: int = 0
    """How many of the open goals come from `descending`."""
    curvatures: dict[Curvature, End]
    """Upper bounds found for parts of a sum."""
    suprema: dict[Curvature, Any]
    """The `Estimate` of each outer function."""
    recognised: dict[tuple[Claim, Effort], Theorem | None]
    """What came of each attempt to prove a claim by its form alone."""

    @abstractmethod
    def is_plausible(self, goal: Claim) -> bool:
        """False if a few samples speak against it."""

    @abstractmethod
    def prove(self, goal: Claim, effort: Effort) -> Theorem | None:
        """By the tactics for its kind, unless it is known already."""

    @abstractmethod
    def by(self, goal: Claim, rule: Rule, effort: Effort) -> Theorem | None:
        """By this rule, and then by the tactics for its premises."""

    @abstractmethod
    def learn(self, *theorems: Theorem) -> None:
        """Use these wherever their claims come up."""

    @property
    def solver_seconds(self) -> float:
        """z3 can overrun its count of work on algebraic numbers, and must then leave time for the other methods."""
        return self.budget.remaining / (1 if self.effort is HEAVY else 3)

    def descending(self, rules: Iterable[Rule], limits: tuple[int, ...]) -> Iterator[Rule]:
        """Rules that leave a derivative, of which there is no last one. So many may be nested at each effort."""
        for rule in (
            rules if self.descents < limits[EFFORTS.index(self.effort) if self.effort in EFFORTS else 1] else ()
        ):
            self.descents += 1
            try:
                yield rule
            finally:
                self.descents -= 1

    def insist(self, goal: Claim, most: Effort = HEAVY) -> Theorem | None:
        """Try each effort in turn, up to `most`."""
        proofs = (self.prove(goal, effort) for effort in EFFORTS[: EFFORTS.index(most) + 1])
        return next(filter(None, proofs), None)

    def insist_by(self, goal: Claim, rule: Rule, most: Effort = HEAVY) -> Theorem | None:
        proofs = (self.by(goal, rule, effort) for effort in EFFORTS[: EFFORTS.index(most) + 1])
        return next(filter(None, proofs), None)
