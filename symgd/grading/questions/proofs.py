"""Written proofs."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symgd.answers.forms import PROOF, Form
from symgd.answers.proofs import is_chain_about_f
from symgd.grading.marks import RIGHT, Finding
from symgd.grading.questions.base import UNSEEN, Question
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.checking import allow_line, checked
from symgd.proofs.document import is_same, read_document
from symgd.proofs.report import Fault, ProofReport
from symgd.proofs.restating import links_of
from symgd.results.verdict import Status
from symgd.syntax.proofs.lines import read_lines

_MISTAKES = {Fault.FALSE: "false step", Fault.WRONG_REASON: "wrong reason", Fault.GAP: "gap"}
_NOTES = {
    "given": " Cite a `given` result by its name.",
    "allow": " Of the standard facts, use only those after `allow`.",
    "forbid": " Do not use the facts after `forbid`.",
}


@dataclass(frozen=True)
class Proof(Question):
    """Any proof of the `show` in `statement`, whose assumptions a student cannot change. `model` is one such proof.

    `max_facts` is the most that one step may use, as for `check_proof`; without a limit, the goal would prove itself.
    `allowed` names the only standard facts that it may use. The sheet shows them as the statement's `allow` line.
    """

    statement: str
    model: str = field(metadata=UNSEEN)
    max_facts: int = field(default=1, kw_only=True)
    allowed: str | Sequence[str] | None = field(default=None, kw_only=True)

    @property
    def task(self) -> str:
        facts = "one fact" if self.max_facts == 1 else f"{self.max_facts} facts"
        if not is_chain_about_f(lines := read_lines(self.form.statement, "the statement")):
            notes = (words for kind, words in _NOTES.items() if any(line.kind == kind for line in lines))
            return (
                "Prove this with one step on each line; a line may begin with its `=` or `<=`, and end with `by` and a "
                f"reason. Beside algebra, a step may use {facts}: one case of an assumption or a definition, an "
                "earlier line, or that squares are not negative. Lines such as `fix x, y`, `assume ...`, `case ...:`, "
                f"`conversely`, `suppose not` and `take x = ...` give the proof its shape.{''.join(notes)} "
                f"Write an inner product as `<a, b>`.\n\n```statement\n{self.form.statement}\n```"
            )
        return (
            "Prove this as a chain of `=` and `<=`, one step on each line; a line may begin with its `=` or `<=`. "
            f"Beside algebra, a step may use {facts}: an assumption on f, an earlier line, or that squares are not "
            f"negative. Write an inner product as `<a, b>`.\n\n```statement\n{self.form.statement}\n```"
        )

    @property
    def form(self) -> Form:
        return Form(PROOF, statement=f"{_tidy(self.statement)}\n{allow_line(self.allowed)}".rstrip())

    def solution(self, timeout: float) -> str:
        return _tidy(self.model)

    def judge(self, answer: str, timeout: float) -> Finding:
        if self._only_says_the_sentence(answer):
            return Finding.wrong("The goal is stated again, and nothing leads to it.", "restated goal")
        report = self._check(answer, timeout)
        if report.fault is Fault.RESTATED:
            return self._restated(answer, report, timeout)
        if report.verdict.status is Status.PROVED:
            return RIGHT
        if report.goal.status is Status.REFUTED or report.fault is Fault.CONTRADICTORY:
            return Finding.unsure("The question itself is at fault.", report.explain())
        faulty = [step for step in report.steps if step.fault in (Fault.FALSE, Fault.WRONG_REASON)]
        if step := next((step for step in faulty if step.certain), None):
            # Only a counterexample is passed on: the facts that a step needs would give the proof away.
            lines = [f"Line {step.line}: {step.verdict.claim}", *step.verdict.reasons * (step.fault is Fault.FALSE)]
            return Finding.wrong("\n  ".join(lines), _MISTAKES[step.fault or Fault.FALSE])
        if faulty and faulty[0].fault is Fault.FALSE:
            return Finding.unsure(
                f"Line {faulty[0].line} does not follow the line above, but may follow an earlier one."
            )
        if faulty and faulty[0].fault is Fault.WRONG_REASON and self._is_the_goal_alone(answer, unreasoned=True):
            return Finding.wrong("The goal is stated again, and nothing leads to it.", "restated goal")
        if faulty:
            return Finding.unsure(f"Line {faulty[0].line} is true, but its reason may not be the one that it needs.")
        line = "" if report.line is None else f" at line {report.line}"
        if report.fault is Fault.GAP and report.certain:
            return Finding.wrong(f"The argument breaks off{line}.", "gap")
        if report.fault is Fault.GAP:
            return Finding.unsure(f"The lines are true, but were not seen to give the goal{line}.", report.explain())
        if report.fault is Fault.TOO_LONG and self._is_the_goal_alone(answer):
            return Finding.wrong("One step does the whole of the work.", "restated goal")
        doubt = "does more at once than the question allows" if report.fault is Fault.TOO_LONG else "was not settled"
        return Finding.unsure(f"The step{line} {doubt}.", report.explain())

    def _restated(self, answer: str, report: ProofReport, timeout: float) -> Finding:
        """Where the model does no more than reword the goal or give it its reason, neither need a student."""
        model = self._check(self.solution(timeout), timeout)
        if model.fault is Fault.RESTATED and not report.certain:
            has_only_a_reason = self._check(self.solution(timeout), timeout, by_value=False).fault is Fault.RESTATED
            if len(report.steps) == 1 < len(model.steps) - 1 and not is_chain_about_f(
                read_lines(self.form.statement, "the statement")
            ):
                has_only_a_reason = False  # The model takes several steps, so a reason alone may not be enough.
            if self._check(answer, timeout, has_only_a_reason, by_value=False).verdict.status is Status.PROVED:
                return RIGHT
        elif model.fault is Fault.RESTATED and model.certain:
            return Finding.unsure("The question itself is at fault.", "Its model proof only restates the goal.")
        elif report.certain:
            return Finding.wrong("The goal is stated again, and nothing leads to it.", "restated goal")
        return Finding.unsure(f"Line {report.line} is the goal again, and nothing was seen to lead to it.")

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

    def _only_says_the_sentence(self, text: str) -> bool:
        """Whether each line is a goal in words, such as `F is convex`, with no reason. That takes no search to see."""
        given = read_lines(self.form.statement, "the statement")
        if is_chain_about_f(given):
            return False
        blocks = read_document(read_lines(text, "the proof"), given).blocks
        goals = [block.head for block in blocks if not block.lemma and block.head.is_compound]
        steps = [step for block in blocks for step in (*block.steps, *[block.head] * bool(block.lemma))]
        sections = [section for block in blocks for section in block.outline.walk()]
        if (
            not steps
            or any(s.witnesses or s.absurdity for s in sections)
            or any(len(step.compared) > 2 for step in steps)
        ):
            return False
        return all(not step.citation and any(_is_copy(step, goal) for goal in goals) for step in steps)

    def _is_the_goal_alone(self, text: str, unreasoned: bool = False) -> bool:
        document = read_document(read_lines(text, "the proof"), read_lines(self.form.statement, "the statement"))
        written = (step for block in document.blocks for step in block.steps or [block.head] * bool(block.lemma))
        links, goals = (
            [link for step in steps for link in links_of(step, document.context, document.aliases, document.scope)]
            for steps in (written, (block.head for block in document.blocks if not block.lemma))
        )
        return len(links) == 1 and not (unreasoned and links[0].step.citation) and any(map(links[0].is_copy_of, goals))

    def _check(self, text: str, timeout: float, in_one_step: bool = False, by_value: bool = True) -> ProofReport:
        return checked(text, self.form.statement, False, self.max_facts, timeout, in_one_step, by_value)


def _is_copy(step: WrittenStep, goal: WrittenStep) -> bool:
    """All identities say the same once expanded, so one must have the goal's own sides."""
    return is_same(step, goal) and set(step.compared) == set(goal.compared)


def _tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip()
