"""What `check_proof` returns."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from symgd.core.verdict import Status, Verdict


class Fault(StrEnum):
    """Why a proof is not accepted. With `UNDECIDED` it may be right, and with any other it is certainly at fault."""

    FALSE = "false"
    WRONG_REASON = "wrong reason"
    TOO_LONG = "too many facts"
    GAP = "gap"
    UNDEFINED = "undefined"
    CONTRADICTORY = "contradictory assumptions"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Step:
    """One line: a link of a chain, the statement of a lemma, or a `show` that has no steps."""

    line: int
    """Counted from 1."""
    verdict: Verdict
    fault: Fault | None = None


@dataclass(frozen=True, repr=False)
class ProofReport:
    verdict: Verdict
    """On the proof: proved if every line follows and the goal is reached, refuted if a line or the goal is false."""
    steps: tuple[Step, ...]
    goal: Verdict
    """On the goal itself, whatever became of the steps."""
    fault: Fault | None = None
    line: int | None = None
    """The first line at fault."""

    def explain(self) -> str:
        """The verdict on each line, then the verdict on the proof with its argument."""
        if len(self.steps) == 1 and self.steps[0].verdict == self.goal:
            return self.verdict.explain()
        rows = [f"line {s.line:<3} {s.fault or 'ok':<14} {s.verdict.claim}" for s in self.steps]
        return "\n".join([*rows, *([""] if rows else []), self.verdict.explain()])

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def __repr__(self) -> str:
        where = "" if self.verdict.status is Status.PROVED or self.line is None else f" at line {self.line}"
        return f"<proof {self.verdict.status}{where}: {self.goal.claim}>"
