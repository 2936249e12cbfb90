"""Whether a schedule of step sizes lets stochastic gradient descent converge."""

from __future__ import annotations

import contextlib
from typing import Any

from symgd.algebra.points import holds
from symgd.checks.local import prover
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.formula import Formula
from symgd.core.terms import num, var
from symgd.core.workers import within
from symgd.inputs.schedule import WORDS, read_schedule
from symgd.kernel.descent.schedules import accept_bad_step, first_failure, judge
from symgd.results.verdict import Status, Verdict
from symgd.wording.phrases import brief

_COUNTERS = ("t", "k", "n", "i", "j", "s", "T", "x", *WORDS)
"""Any other name, such as eta, is more likely a constant that was left without a value."""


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
    claim = f"the steps η({name}) = {brief(step.term)} meet the Robbins–Monro conditions"
    return within(timeout, Verdict.unknown(claim, "Time ran out."), _settle, step, name, claim)


def _settle(budget: Budget, step: Formula, name: str, claim: str) -> Verdict:
    positive = Condition(step.term, ">")
    open_questions = []
    for condition in (*step.conditions, positive):
        try:
            failure = first_failure(condition, name)
        except (Undecided, LimitError):
            failure = _far_failure(condition, name)
            open_questions.append(condition)
        if failure is not None and condition is not positive:
            raise DomainError(
                f"the step is undefined at {name} = {failure}, where it needs {condition}; "
                f"steps count from 1, so try {name} + {failure} in place of {name}"
            )
        if failure is not None:
            refutation = accept_bad_step(step.term, name, failure, claim)
            return Verdict.unknown(claim, f"Step {failure} may be undefined.") if refutation is None else refutation

    def judged() -> Verdict:
        return judge(step.term, name, claim, [f"{c} was not proved for every {name} ≥ 1." for c in open_questions])

    verdict = judged()
    if verdict.status is not Status.UNKNOWN or not open_questions:
        return verdict
    budget.offer(verdict)
    steps = Domain((Condition(var(name) - 1, ">="),))
    while open_questions and prover(budget)(open_questions[0], steps):
        del open_questions[0]
    return judged()


def _far_failure(condition: Condition, name: str) -> int | None:
    with contextlib.suppress(Undecided, LimitError):
        return next((10**k for k in range(2, 40) if not holds([condition], {name: num(10**k)})), None)
    return None
