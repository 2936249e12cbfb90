"""Whether a schedule of step sizes lets stochastic gradient descent converge."""

from __future__ import annotations

from typing import Any

from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Condition
from symgd.core.errors import DomainError, InputError
from symgd.core.workers import within
from symgd.inputs.schedule import WORDS, read_schedule
from symgd.kernel.descent.convergence import EveryStep, RobbinsMonro
from symgd.kernel.theorems import Not
from symgd.results.verdict import Verdict
from symgd.search.descent.schedules import examine, prove_steps, settle_schedule
from symgd.search.prover import Prover
from symgd.wording.descent.schedules import doubts
from symgd.wording.theorems import statement

_COUNTERS = ("t", "k", "n", "i", "j", "s", "T", "x", *WORDS)
"""Any other name, such as eta, is more likely a constant that was left without a value."""


class UndefinedStep(DomainError):
    """A schedule that has no value at some step. Its `args` are the problem, and advice for whoever wrote it."""

    def __str__(self) -> str:
        return "; ".join(self.args)


def check_schedule(schedule: Any, timeout: float = DEFAULT_TIMEOUT) -> Verdict:
    """Whether the steps η(1), η(2)... are positive, with Σ η = ∞ and Σ η² < ∞ (Robbins and Monro, 1951).

    A refutation says which condition fails. A step that is undefined raises `DomainError`.

    >>> check_schedule("(10 + t)^(-3/4)").status, check_schedule("(10 + t)^(-1/2)").status
    (<Status.PROVED: 'proved'>, <Status.REFUTED: 'refuted'>)
    """
    step, names = read_schedule(schedule)
    name = min(names, default="t")
    if len(names) > 1 or name not in _COUNTERS:
        raise InputError(
            f"a schedule is a formula in the step number alone, and this one holds {', '.join(sorted(names))}; "
            "write t for the step number, and a number for anything else"
        )
    claim = RobbinsMonro(step.term, name)
    return within(timeout, Verdict.unknown(statement(claim), "Time ran out."), _settle, claim, step.conditions)


def _settle(budget: Budget, claim: RobbinsMonro, needed: tuple[Condition, ...]) -> Verdict:
    """`needed` is what the step needs as it was written, which may be more than its term does."""
    name, search = claim.name, Prover(budget)
    for condition in needed:
        if isinstance(failure := examine(EveryStep(condition, name)), int):
            raise UndefinedStep(
                f"the step is undefined at {name} = {failure}, where it needs {condition}",
                f"steps count from 1, so try {name} + {failure} in place of {name}",
            )
    unsettled = [c for c in dict.fromkeys((*needed, *claim.conditions)) if examine(EveryStep(c, name)) is None]
    if unsettled:
        budget.offer(Verdict.unknown(statement(claim), *doubts(claim, unsettled)))
    if (theorem := settle_schedule(search, claim)) is None:
        return Verdict.unknown(statement(claim), *doubts(claim, unsettled))
    if isinstance(theorem.claim, Not) or all(prove_steps(search, EveryStep(c, name)) for c in unsettled):
        return Verdict.of(theorem)
    return Verdict.unknown(statement(claim), *doubts(claim, unsettled))
