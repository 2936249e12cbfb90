"""Backward search for a proof: propose a rule, ask the kernel for its premises, and prove those."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, TypeAlias

from symgd.algebra.rings import Unwieldy
from symgd.core.budget import Budget
from symgd.core.errors import SymgdError
from symgd.kernel.formulas.claims import Convex, Curved, Differentiable, Semidefinite, Sign
from symgd.kernel.formulas.signs import Intervals, Solver
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem, Unproved, infer
from symgd.search.effort import EFFORTS, Effort, Hunch, Plan, Search
from symgd.search.formulas import domains
from symgd.search.formulas.convexity import definiteness
from symgd.search.formulas.convexity import tactics as convexity
from symgd.search.formulas.signs import tactics as signs
from symgd.search.formulas.signs.counterexamples import looks_true
from symgd.search.sampling import Point
from symgd.search.smt import point_of

Tactic: TypeAlias = Callable[[Any, Search], Iterator[Rule]]
"""Proposes rules for one kind of claim, the most promising first."""
_TACTICS: dict[type, Tactic] = {
    Sign: signs.rules,
    Semidefinite: definiteness.rules,
    Convex: convexity.rules,
    Differentiable: convexity.differentiability,
    Curved: domains.rules,
}
_MAX_DEPTH = 70


class Prover(Search):
    """Remembers what it has proved, and what failed at which effort."""

    def __init__(self, budget: Budget, tactics: Mapping[type, Tactic] | None = None) -> None:
        """It has the tactics for written-out formulas, and those that are given for other kinds of claim."""
        self.budget = budget
        self.tactics = {**_TACTICS, **(tactics or {})}
        self.effort = EFFORTS[0]
        self.hints: list[Point] = []
        self.quotients = set()
        self.curvatures = {}
        self.recognised = {}
        self.suprema = {}
        self._proved: dict[Claim, Theorem] = {}
        self._failed: set[tuple[Claim, Effort]] = set()
        self._open: set[Claim] = set()
        self._fuel = 0
        self._on_a_hunch = False

    def prove(self, goal: Claim, effort: Effort) -> Theorem | None:
        outer = self.effort, self._fuel
        self.effort, self._fuel = effort, effort.fuel
        try:
            return self._search(goal)
        finally:
            self.effort, self._fuel = outer

    def by(self, goal: Claim, rule: Rule, effort: Effort) -> Theorem | None:
        def each(needed: Sequence[Claim]) -> list[Theorem | None]:
            return list(takewhile(bool, (self.prove(premise, effort) for premise in needed)))

        try:
            return infer(goal, rule, each)
        except Rejected:
            return None

    def learn(self, *theorems: Theorem) -> None:
        self._proved.update((theorem.claim, theorem) for theorem in theorems)

    def is_plausible(self, goal: Claim) -> bool:
        if isinstance(goal, Sign):
            return signs.is_evident(goal) or looks_true(goal)
        if isinstance(goal, Semidefinite):
            return definiteness.looks_semidefinite(goal)
        return not isinstance(goal, Convex) or convexity.looks_convex(goal)

    def _search(self, goal: Claim) -> Theorem | None:
        if goal in self._proved:
            return self._proved[goal]
        if (goal, self.effort) in self._failed or goal in self._open or len(self._open) > _MAX_DEPTH or self._fuel < 0:
            return None
        self._open.add(goal)
        is_nested, is_spent = self._on_a_hunch, False
        try:
            for rule in self.tactics[type(goal)](goal, self) if type(goal) in self.tactics else ():
                if isinstance(rule, Hunch) and is_spent:
                    continue
                before, self._on_a_hunch = self._fuel, is_nested or isinstance(rule, Hunch)
                if (proof := self._attempt(goal, rule.rule if isinstance(rule, Hunch) else rule)) is not None:
                    self._proved[goal] = proof
                    return proof
                if self._fuel < 0 and self._on_a_hunch and not is_nested:
                    self._fuel, is_spent = before // 2, True
                if self._fuel < 0:
                    return None
        except (SymgdError, Unwieldy, Rejected):  # A tactic met a term that is undefined, or too large.
            pass
        finally:
            self._open.discard(goal)
            self._on_a_hunch = is_nested
        self._failed.add((goal, self.effort))
        return None

    def _attempt(self, goal: Claim, rule: Rule) -> Theorem | None:
        self.budget.check()
        try:
            return infer(goal, rule.rule(goal) if isinstance(rule, Plan) else rule, self._all)
        except Unproved:
            return None
        except Rejected as rejection:
            self._fuel -= _cost(rule)
            if rejection.near:
                self.hints.append(point_of(rejection.near))
            return None

    def _all(self, goals: Sequence[Claim]) -> list[Theorem] | None:
        self._fuel -= 1
        if not all(goal in self._proved or self.is_plausible(goal) for goal in goals):
            return None
        proofs = []
        for goal in goals:
            if (proof := self._search(goal)) is None:
                return None
            proofs.append(proof)
        self._fuel += 1  # Only dead ends count, so a long proof is no harder to find than a short one.
        return proofs


def _cost(rule: Rule) -> int:
    if isinstance(rule, Solver):
        return 2 + rule.work // 50_000
    if isinstance(rule, Plan):
        return rule.cost
    return 0 if isinstance(rule, Intervals) else 1
