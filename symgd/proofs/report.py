"""The rules that `check_proof` goes by, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from symgd.kernel.theorems import All, Each, Theorem, given, infer
from symgd.results.display import Typeset
from symgd.results.verdict import Status, Verdict
from symgd.wording.gram.arguments import solver_note
from symgd.wording.text import indented, say
from symgd.wording.theorems import Account


class Fault(StrEnum):
    """Why a proof is not accepted. With `UNDECIDED` it may be right, and any other breaks a rule of the language."""

    FALSE = "false"
    WRONG_REASON = "wrong reason"
    TOO_LONG = "too many facts"
    GAP = "gap"
    RESTATED = "restated goal"
    UNDEFINED = "undefined"
    CONTRADICTORY = "contradictory assumptions"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Rules:
    automatic: bool | None
    """Whether a goal needs no steps. With None it needs none after a lemma that says something."""
    limit: int | None
    separate: bool
    """Whether the goals are written in another text than the steps."""
    in_one_step: bool = True
    """Whether the goal itself, with a reason, is a proof of it."""
    by_value: bool = True
    """Whether the goal is restated by other spellings of its terms too, as <x, x> is one of ‖x‖²."""


@dataclass(frozen=True)
class Step:
    """One line: a link of a chain, the statement of a lemma, or a `show` that has no steps."""

    line: int
    """Counted from 1."""
    verdict: Verdict
    fault: Fault | None = None
    certain: bool = True
    """False for a fault that a reader might forgive, such as a reason that names only part of what is used."""


@dataclass(frozen=True, repr=False)
class ProofReport(Typeset):
    verdict: Verdict
    """On the proof: proved if every line follows and the goal is reached, refuted if a line or the goal is false.

    Its theorem is that of the goal, or of every line if there is no goal. Once refuted, it is that of what is false.
    """
    steps: tuple[Step, ...]
    goal: Verdict
    """On the goal itself, whatever became of the steps."""
    fault: Fault | None = None
    line: int | None = None
    """The first line at fault, and `fault` says why. None if that is in the statement, or in the assumptions."""
    certain: bool = True
    """False if a reader might forgive that fault."""

    def explain(self) -> str:
        """The verdict on each line, then the verdict on the proof with its argument."""
        if len(self.steps) == 1 and self.steps[0].verdict == self.verdict:
            return self.verdict.explain()
        width = max((len(step.fault or "ok") for step in self.steps), default=0)
        rows = [f"line {s.line:<3} {s.fault or 'ok':<{width}}  {s.verdict.claim}" for s in self.steps]
        return "\n".join([*rows, *([""] if rows else []), self.verdict.explain()])

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def __repr__(self) -> str:
        where = "" if self.verdict.status is Status.PROVED or self.line is None else f" at line {self.line}"
        return f"<proof {self.verdict.status}{where}: {self.goal.claim}>"


@dataclass(frozen=True)
class Outcome:
    """What became of one claim, or of several."""

    verdict: Verdict
    fault: Fault | None = None
    theorem: Theorem | None = None
    """Present whenever the claim is known to be true, even if the way it was justified is at fault."""
    certain: bool = True
    """False for a fault that a reader might not hold against the proof."""
    cites: frozenset[Theorem] = frozenset()
    """The earlier results that it was proved from."""


def together(outcomes: Sequence[Outcome], text: str) -> Outcome:
    """The verdict on several claims at once."""
    if faulty := [o for o in outcomes if o.fault]:
        return next((o for o in faulty if o.fault is Fault.FALSE), faulty[0])
    if len(outcomes) == 1:
        return outcomes[0]
    theorems = [o.theorem for o in outcomes if o.theorem]
    parts = [part for t in theorems for part in (t.premises if isinstance(t.claim, All) else [t])]
    whole = infer(All(tuple(part.claim for part in parts)), Each(), given(*parts))
    lines = [line for o in outcomes for line in (say("Proved: {}", o.verdict.claim), *indented(o.verdict.reasons))]
    return Outcome(Verdict.of(whole, text, Account(lines)), None, whole)


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a proof."""

    line: int | None
    verdict: Verdict
    fault: Fault
    is_goal: bool = False
    certain: bool = True

    def words(self) -> list[str]:
        place = "The goal" if self.is_goal else f"Line {self.line}"
        return [say("{} {}: {}", place, _PHRASES[self.fault], self.verdict.claim), *indented(self.verdict.reasons)]


_PHRASES = {
    Fault.FALSE: "is false",
    Fault.WRONG_REASON: "gives the wrong reason",
    Fault.TOO_LONG: "does too much at once",
    Fault.GAP: "leaves a gap",
    Fault.RESTATED: "only restates the goal",
    Fault.UNDEFINED: "may be undefined",
    Fault.UNDECIDED: "could not be decided",
}


@dataclass(frozen=True)
class Progress:
    """How far the check of a proof has got."""

    subject: str
    lines: Mapping[int, str]
    """Those that get a verdict, with their text."""
    outcomes: Mapping[int, Outcome]
    truths: tuple[Outcome, ...] | None
    """On each goal itself. None if the proof has no goal."""
    findings: tuple[Finding, ...]
    bare: bool
    """Whether it is a single claim with no steps."""
    cause: str | None = "Time ran out: raise the timeout, or split long steps."
    """Why it went no further. None once it is complete."""
    caveat: str = ""
    """What must be said with a goal that is proved."""

    def report(self) -> ProofReport:
        def late(text: str) -> Outcome:
            return Outcome(Verdict.unknown(text, str(self.cause)), Fault.UNDECIDED)

        outcomes = {line: self.outcomes.get(line) or late(text) for line, text in self.lines.items()}
        steps = tuple(Step(line, o.verdict, o.fault, o.certain) for line, o in outcomes.items())
        rest = [late(self.subject)] if self.cause else []
        goal = together([*(outcomes.values() if self.truths is None else self.truths), *rest], self.subject).verdict
        goal = replace(goal, claim=self.subject) if goal.status is not Status.REFUTED else goal
        findings = [*self.findings, *(Finding(None, o.verdict, Fault.UNDECIDED, True) for o in rest)]
        note = solver_note(*(o.theorem for o in outcomes.values() if o.theorem))
        if self.caveat and goal.status is Status.PROVED:
            goal, note = replace(goal, reasons=(*goal.reasons, self.caveat)), [*note, self.caveat]
        return _summarised(goal, steps, findings, self.bare, self.truths is not None, note)


def _summarised(
    goal: Verdict, steps: tuple[Step, ...], more: Sequence[Finding], bare: bool, has_goal: bool, note: list[str]
) -> ProofReport:
    goal_lines = {finding.line for finding in more if finding.is_goal}
    faulty = (Finding(s.line, s.verdict, s.fault, False, s.certain) for s in steps if s.fault)
    findings = [*(finding for finding in faulty if finding.line not in goal_lines), *more]
    if not findings:
        reasons = ["Every line follows" + (", and together they give the goal." if has_goal else ".")]
        return ProofReport(goal if bare else replace(goal, reasons=(*reasons, *note)), steps, goal)
    # A goal that fails because a step does is not itself the first line at fault, nor is a line that may be right.
    first, *_ = findings = sorted(findings, key=lambda f: (f.is_goal, f.fault is Fault.UNDECIDED, f.line or 0))
    false = next((finding for finding in findings if finding.verdict.status is Status.REFUTED), None)
    first = false if false and false.is_goal else first
    if bare:
        return ProofReport(first.verdict, steps, goal, first.fault, first.line, first.certain)
    reasons = first.words() + (false.words() if false and false is not first else [])
    if has_goal and goal.status is not Status.UNKNOWN and not (false and false.is_goal):
        reasons.append("The goal is true, but this is not a proof of it." if goal else "The goal is false too.")
    claim = say("this proof of {}", goal.claim) if has_goal else "this proof"
    verdict = replace(false.verdict, claim=claim, reasons=tuple(reasons)) if false else Verdict.unknown(claim, *reasons)
    return ProofReport(verdict, steps, goal, first.fault, first.line, first.certain)
