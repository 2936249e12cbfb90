"""The lectures' theorems on generated cases: what `symgd verify` runs.

The hypotheses hold by construction and the prover decides the conclusion, so each checks the other.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from symgd.core.workers import seconds_in
from symgd.inputs.values import whole
from symgd.results.verdict import Status
from symgd.verification.theorems import THEOREMS, Theorem, Trial

MAX_CASES = 100_000
_SECOND_CHANCES = 20


@dataclass(frozen=True)
class Tally:
    theorem: Theorem
    trials: tuple[Trial, ...]

    def having(self, status: Status) -> list[Trial]:
        """Shortest first."""
        found = (trial for trial in self.trials if trial.verdict.status is status)
        return sorted(found, key=lambda trial: len(trial.case) + sum(map(len, trial.verdict.reasons)))

    @property
    def is_broken(self) -> bool:
        """Whether the theorem failed with all its hypotheses in place."""
        return self.theorem.dropped is None and bool(self.having(Status.REFUTED))


def planned(theorem: Theorem, cases: int) -> int:
    """One counterexample is all that a dropped hypothesis needs, so it gets fewer cases."""
    return cases if theorem.dropped is None else -(-cases // 4)


def verify(cases: int, seed: int, timeout: float, advance: Callable[[], None] = lambda: None) -> list[Tally]:
    """Try each theorem on `cases` cases. `advance` is called after each planned one."""
    cases, seed = whole(cases, "the number of cases", 1, MAX_CASES), whole(seed, "the seed", 0, 2**63)
    timeout, tallies = seconds_in(timeout), []
    for theorem in THEOREMS:
        drawn = (theorem.attempt(f"{seed}:{k}", timeout) for k in itertools.count())
        trials = []
        for trial in itertools.islice(drawn, planned(theorem, cases)):
            trials.append(trial)
            advance()
        # A conclusion may hold without its hypothesis, so the search goes on until it does not.
        for _ in range(_SECOND_CHANCES if theorem.dropped else 0):
            if not any(trial.verdict.status is Status.REFUTED for trial in trials):
                trials.append(next(drawn))
        tallies.append(Tally(theorem, tuple(trials)))
    return tallies
