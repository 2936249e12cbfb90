"""Backward search for a proof: propose a rule, ask the kernel for its premises, and prove those."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from symgd.algebra.rings import Unwieldy
from symgd.core.budget import Budget
from symgd.core.errors import SymgdError
from symgd.kernel.formulas.semidefinite import Boxes
from symgd.kernel.formulas.signs import Intervals, Solver
from symgd.kernel.goals import Convex, Curved, Differentiable, Goal, Proof, Rejected, Rule, Semidefinite, Sign, premises
from symgd.search.effort import EFFORTS, Effort, Search
from symgd.search.formulas import convexity, definiteness, domains, signs
from symgd.search.formulas.counterexamples import looks_true
from symgd.search.sampling import Point

_TACTICS: dict[type, Callable[[Any, Search], Iterator[Rule]]] = {
    Sign: signs.rules,
    Semidefinite: definiteness.rules,
    Convex: convexity.rules,
    Differentiable: convexity.differentiability,
    Curved: domains.rules,
}
_MAX_DEPTH = 70


class Prover(Search):
    """Remembers what it has proved, and what failed at which effort."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.effort = EFFORTS[0]
        self.hints: list[Point] = []
        self.quotients = set()
        self.curvatures = {}
        self._proved: dict[Goal, Proof] = {}
        self._failed: set[tuple[Goal, Effort]] = set()
        self._open: set[Goal] = set()
        self._fuel = 0

    def prove(self, goal: Goal, effort: Effort) -> Proof | None:
        outer = self.effort, self._fuel
        self.effort, self._fuel = effort, effort.fuel
        try:
            return self._search(goal)
        finally:
            self.effort, self._fuel = outer

    def _search(self, goal: Goal) -> Proof | None:
        if goal in self._proved:
            return self._proved[goal]
        if (goal, self.effort) in self._failed or goal in self._open or len(self._open) > _MAX_DEPTH or self._fuel < 0:
            return None
        self._open.add(goal)
        try:
            for rule in _TACTICS[type(goal)](goal, self):
                if (proof := self._attempt(goal, rule)) is not None:
                    self._proved[goal] = proof
                    return proof
                if self._fuel < 0:
                    return None
        except (SymgdError, Unwieldy, Rejected):  # A tactic met a term that is undefined, or too large.
            pass
        finally:
            self._open.discard(goal)
        self._failed.add((goal, self.effort))
        return None

    def _attempt(self, goal: Goal, rule: Rule) -> Proof | None:
        self.budget.check()
        try:
            needed = premises(goal, rule)
        except Rejected as rejection:
            self._fuel -= _cost(rule)
            if rejection.near and rule != Intervals():
                self.hints.append(rejection.near)
            return None
        self._fuel -= 1
        if not all(premise in self._proved or _is_plausible(premise) for premise in needed):
            return None
        proofs = self._all(needed)
        if proofs is None:
            return None
        self._fuel += 1  # Only dead ends count, so a long proof is no harder to find than a short one.
        return Proof(goal, rule, proofs)

    def _all(self, goals: Sequence[Goal]) -> tuple[Proof, ...] | None:
        proofs = []
        for goal in goals:
            if (proof := self._search(goal)) is None:
                return None
            proofs.append(proof)
        return tuple(proofs)


def _cost(rule: Rule) -> int:
    if isinstance(rule, Solver):
        return 2 + rule.work // 50_000
    if isinstance(rule, Boxes):
        return rule.work // 160
    return rule.work // 40 if isinstance(rule, Intervals) else 1


def _is_plausible(goal: Goal) -> bool:
    if isinstance(goal, Sign):
        return signs.is_evident(goal) or looks_true(goal)
    if isinstance(goal, Semidefinite):
        return definiteness.looks_semidefinite(goal)
    return not isinstance(goal, Convex) or convexity.looks_convex(goal)
