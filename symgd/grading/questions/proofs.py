"""Written proofs about an abstract f."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from symgd.core.verdict import Status
from symgd.grading.forms import PROOF, Form
from symgd.grading.marks import RIGHT, Finding
from symgd.grading.questions.base import UNSEEN, Question
from symgd.proofs.checking import check_proof
from symgd.proofs.document import read_document
from symgd.proofs.lines import read_lines
from symgd.proofs.report import Fault, ProofReport, Step

_MISTAKES = {Fault.FALSE: "false step", Fault.WRONG_REASON: "wrong reason", Fault.GAP: "gap"}
_LOOSE = re.compile(r"\b(?:def|hypothes|assum|given|taylor|lipschitz)", re.IGNORECASE)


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
        if faulty and all(_is_loosely_justified(step, answer) for step in faulty):
            return Finding.unsure(f"Line {faulty[0].line} is true, but its reason may not be the one that it needs.")
        if faulty:
            # Only a counterexample is passed on: the facts that a step needs would give the proof away.
            step = next(step for step in faulty if not _is_loosely_justified(step, answer))
            lines = [f"Line {step.line}: {step.verdict.claim}", *step.verdict.reasons * (step.fault is Fault.FALSE)]
            return Finding.wrong("\n  ".join(lines), _MISTAKES[step.fault or Fault.FALSE])
        line = "" if report.line is None else f" at line {report.line}"
        if report.fault is Fault.GAP and self._chains(answer) > 1:  # A reader may see how to put them together.
            return Finding.unsure(f"The lines are true, but were not seen to join up{line}.", report.explain())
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
        # The last line may only tidy up, or stand apart from the others.
        if len(lines) > 1 and "gap" in self.judge(cut_short := "\n".join(lines[:-1]), timeout).mistakes:
            yield "gap", cut_short
        yield "false step", "\n".join([*lines, "1 <= 0"])

    def _chains(self, text: str) -> int:
        document = read_document(read_lines(text, "the proof"), read_lines(self.form.statement, "the statement"))
        return sum(step.starts_chain for block in document.blocks for step in block.steps)

    def _check(self, text: str, timeout: float) -> ProofReport:
        return check_proof(
            text, statement=self.form.statement, automatic=False, max_facts=self.max_facts, timeout=timeout
        )


def _is_loosely_justified(step: Step, proof: str) -> bool:
    """A true step whose reason, to a person, may well mean the assumption that it needs."""
    return step.fault is Fault.WRONG_REASON and bool(_LOOSE.search(proof.splitlines()[step.line - 1]))


def _tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip()
