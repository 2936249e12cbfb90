"""Written proofs about an abstract f."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from symgd.core.verdict import Status
from symgd.grading.forms import PROOF, Form
from symgd.grading.marks import RIGHT, Finding
from symgd.grading.questions.base import UNSEEN, Question
from symgd.proofs.checking import check_proof
from symgd.proofs.lines import read_lines
from symgd.proofs.report import Fault, ProofReport

_MISTAKES = {Fault.FALSE: "false step", Fault.WRONG_REASON: "wrong reason", Fault.GAP: "gap"}


@dataclass(frozen=True)
class Proof(Question):
    """Any proof of the `show` in `statement`, whose assumptions a student cannot change. `model` is one such proof.

    `max_facts` is the most that one step may use, as for `check_proof`; without a limit, the goal would prove itself.
    """

    statement: str
    model: str = field(metadata=UNSEEN)
    max_facts: int = field(default=1, kw_only=True)

    @property
    def task(self) -> str:
        facts = "one fact" if self.max_facts == 1 else f"{self.max_facts} facts"
        return (
            "Prove this as a chain of `=` and `<=`, one step on each line; a line may begin with its `=` or `<=`. "
            f"Beside algebra, a step may use {facts}: an assumption on f, an earlier line, or that squares are not "
            f"negative. Write an inner product as `<a, b>`.\n\n```statement\n{self.form.statement}\n```"
        )

    @property
    def form(self) -> Form:
        return Form(PROOF, statement=_tidy(self.statement))

    def solution(self, timeout: float) -> str:
        return _tidy(self.model)

    def judge(self, answer: str, timeout: float) -> Finding:
        report = self._check(answer, timeout)
        if report.verdict.status is Status.PROVED:
            return RIGHT
        if report.goal.status is Status.REFUTED or report.fault is Fault.CONTRADICTORY:
            return Finding.unsure("The question itself is at fault.", report.explain())
        faulty = [step for step in report.steps if step.fault in (Fault.FALSE, Fault.WRONG_REASON)]
        if faulty:
            # Only a counterexample is passed on: the facts that a step needs would give the proof away.
            step = faulty[0]
            lines = [f"Line {step.line}: {step.verdict.claim}", *step.verdict.reasons * (step.fault is Fault.FALSE)]
            return Finding.wrong("\n  ".join(lines), _MISTAKES[step.fault or Fault.FALSE])
        line = "" if report.line is None else f" at line {report.line}"
        if report.fault is Fault.GAP:
            return Finding.wrong(f"The argument breaks off{line}.", "gap")
        if report.fault is Fault.TOO_LONG and len(report.steps) == 1:
            return Finding.wrong("One step does the whole of the work.", "restated goal")
        doubt = "does more at once than the question allows" if report.fault is Fault.TOO_LONG else "was not settled"
        return Finding.unsure(f"The step{line} {doubt}.", report.explain())

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        (goal, *_) = (
            line.body.tidy for line in read_lines(self.form.statement, "the statement") if line.kind == "show"
        )
        yield "restated goal", goal
        lines = self.solution(timeout).splitlines()
        if len(lines) > 1:
            yield "gap", "\n".join(lines[:-1])
        yield "false step", "\n".join([*lines, "1 <= 0"])

    def _check(self, text: str, timeout: float) -> ProofReport:
        return check_proof(
            text, statement=self.form.statement, automatic=False, max_facts=self.max_facts, timeout=timeout
        )


def _tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip()
