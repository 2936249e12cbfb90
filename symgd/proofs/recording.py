"""What the marking of a proof has found so far. It is offered as it grows, in case time runs out."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from symgd.core.budget import Budget
from symgd.proofs.blocks import Document
from symgd.proofs.deciding import Decider
from symgd.proofs.report import Fault, Finding, Outcome, Progress, ProofReport, Rules, Step, together
from symgd.results.verdict import Verdict
from symgd.wording.text import joined

_PAUSE, _SHARE = 0.2, 0.1
"""Progress holds every theorem so far. It is offered after so many seconds, and for at most this share of the time."""


class _Watched(Budget):
    """Calls `watch` each time that the search looks at the clock."""

    def __init__(self, budget: Budget, watch: Callable[[], None]) -> None:
        super().__init__(budget.remaining, budget.offer)
        self._watch = watch

    def check(self) -> None:
        self._watch()
        super().check()


class Recording:
    def __init__(self, budget: Budget, document: Document, rules: Rules) -> None:
        self.budget, self.blocks, self.rules, self.limit = budget, document.blocks, rules, rules.limit
        self.separate = separate = rules.separate
        self.decider = Decider(_Watched(budget, self._offer_if_due), document.names, document.scope.dimension)
        self.in_doubt = document.doubt is not None
        """Whether the text has a second reading, so that a part of the report may mislead."""
        self.goals = [block.head for block in self.blocks if block.lemma is None and block.head.claims]
        self.subject = joined(" and ", (goal.text for goal in self.goals)) or "every line"
        heads = (b.head for b in self.blocks if b.lemma or not (b.has_proof or separate))
        written = sorted((*heads, *(s for b in self.blocks for s in b.steps)), key=lambda s: s.line)
        rows = groupby(written, key=lambda step: step.line)
        self.lines = {line: joined(", so ", (step.text for step in steps)) for line, steps in rows}
        self.steps: dict[int, Outcome] = {}
        self._due, self._has_news = time.monotonic() + _PAUSE, False
        self.truths: list[Outcome] = []
        """On each goal itself."""
        self.findings: list[Finding] = []
        """Faults of a goal, and gaps between sound steps."""
        self.caveat = ""

    def _nothing_is_proved(self, words: str, fault: Fault) -> ProofReport:
        verdict = Verdict.unknown(self.subject, words, "Nothing is proved from them.")
        steps = tuple(Step(line, replace(verdict, claim=text), fault) for line, text in self.lines.items())
        return ProofReport(verdict, steps, verdict, fault)

    @property
    def _progress(self) -> Progress:
        truths, bare = (
            tuple(self.truths) if self.goals else None,
            len(self.blocks) == 1 and not self.blocks[0].has_proof,
        )
        return Progress(
            self.subject, self.lines, dict(self.steps), truths, tuple(self.findings), bare, caveat=self.caveat
        )

    def _offer(self) -> None:
        start = time.monotonic()
        if not self.in_doubt:
            self.budget.offer(self._progress)
        self._due, self._has_news = start + max(_PAUSE, (time.monotonic() - start) / _SHARE), False

    def _offer_if_due(self) -> None:
        if self._has_news and time.monotonic() >= self._due:
            self._offer()

    def _record(self, line: int, outcome: Outcome) -> None:
        if line in self.steps:  # A row may go on to draw a conclusion.
            outcome = together([self.steps[line], outcome], self.lines[line])
        self.steps[line], self._has_news = outcome, True
        self._due = 0 if outcome.fault else self._due
