"""How hard the search tries. Work is counted and not timed, so a slower machine finds the same proofs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from symgd.core.budget import Budget
from symgd.core.terms import Term
from symgd.kernel.goals import Goal, Proof
from symgd.kernel.verdicts import Curvature, End
from symgd.search.sampling import Point


@dataclass(frozen=True)
class Effort:
    fuel: int
    """About how many rules may be tried in vain."""
    boxes: int
    """How many boxes one use of interval arithmetic may examine."""
    solver: int
    """z3's resource limit for one call."""


LIGHT, MEDIUM, HEAVY = EFFORTS = (Effort(60, 40, 30_000), Effort(250, 600, 400_000), Effort(900, 8000, 4_000_000))


class Search(ABC):
    """What a tactic may ask of the prover that called it."""

    budget: Budget
    effort: Effort
    hints: list[Point]
    """Points near which a proof failed or a term touches zero."""
    quotients: set[Term]
    """Terms that a division has prepared for the next step, which simplifying them would undo."""
    curvatures: dict[Curvature, End]
    """Upper bounds found for parts of a sum."""

    @abstractmethod
    def prove(self, goal: Goal, effort: Effort) -> Proof | None: ...

    @property
    def solver_seconds(self) -> float:
        """z3 can overrun its count of work on algebraic numbers, and must then leave time for the other methods."""
        return self.budget.remaining / (1 if self.effort is HEAVY else 3)

    def insist(self, goal: Goal, most: Effort = HEAVY) -> Proof | None:
        """Try each effort in turn, up to `most`."""
        proofs = (self.prove(goal, effort) for effort in EFFORTS[: EFFORTS.index(most) + 1])
        return next(filter(None, proofs), None)
