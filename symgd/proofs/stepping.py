"""Checking each step of a block, under what its sections suppose."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from symgd.kernel.gram.statements import FALSE, Statement
from symgd.kernel.theorems import Theorem
from symgd.proofs.blocks import Document, Section, WrittenStep
from symgd.proofs.chains import Links
from symgd.proofs.citing import cited_part, forgetting, objection, own_results_free
from symgd.proofs.consistency import FALSEHOOD
from symgd.proofs.deciding import Decider
from symgd.proofs.gaps import Gap
from symgd.proofs.report import Fault, Outcome, Rules, together
from symgd.proofs.restating import Link, Restatement, links_of
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.proving import Proved
from symgd.wording.text import say

ABSURD = Assertion.of(FALSE, "a contradiction")
Work = Callable[[], Restatement | None]
"""For one part of a goal that the steps reach: the step that only says it again, if that is all there is."""


@dataclass(frozen=True)
class Reached:
    proved: Proved
    works: tuple[Work, ...] = ()


@dataclass(frozen=True)
class Said:
    """One claim of a step or of a lemma, which has turned out true."""

    step: WrittenStep
    claim: Assertion
    theorem: Theorem
    before: Context
    works: tuple[Work, ...] = ()
    """If steps of its own, or the sections above it, have led to it."""
    cites: frozenset[Theorem] = frozenset()


@dataclass(eq=False)
class Checked:
    """A section, with what its steps have shown."""

    section: Section
    context: Context
    """With its supposition, and those around it."""
    outer: Checked | None = None
    steps: list[WrittenStep] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)
    inner: list[Checked] = field(default_factory=list)
    absurdity: Said | None = None

    @property
    def path(self) -> list[Checked]:
        """From the whole proof down to this section."""
        return [*(self.outer.path if self.outer else ()), self]

    def walk(self) -> Iterator[Checked]:
        yield self
        for part in self.inner:
            yield from part.walk()

    def knowing(self, context: Context) -> Context:
        """With its own steps. The context must suppose all that the section does."""
        for said in self.said:
            context = context.knowing(said.theorem, f"line {said.step.line}", said.step.line)
        return context


class Stepping:
    def __init__(
        self,
        decider: Decider,
        document: Document,
        rules: Rules,
        record: Callable[[int, Outcome], None],
        conclude: Callable[[Checked, WrittenStep, Assertion], Reached | None],
    ) -> None:
        """`conclude` draws a step from the sections that have ended above it."""
        self.decider, self.document, self.limit = decider, document, rules.limit
        self._record, self._conclude = record, conclude
        self.written: list[Link] = []
        """Every comparison so far, with what was known before it."""
        self.labels: dict[Any, str] = {}
        """What the verdict on a head calls the steps that it is made of."""
        self.said: dict[Theorem, Said] = {}
        """Each step and lemma so far, by its theorem."""
        self._gaps: list[Gap] = []

    def links(self, step: WrittenStep, context: Context, in_lemma: bool = False) -> list[Link]:
        return links_of(step, context, self.document.aliases, step.scope or self.document.scope, in_lemma)

    def knowing(self, context: Context, theorem: Theorem, label: str, *lines: int) -> Context:
        self.labels[theorem.claim] = label
        return context.knowing(theorem, label, *lines)

    def check(self, outline: Section, context: Context, in_lemma: bool) -> tuple[Checked, list[Gap]]:
        """Record a verdict on each step. The gaps are contradictions that are claimed and do not follow."""
        self._gaps = []
        self._section(whole := Checked(outline, context), in_lemma)
        return whole, self._gaps

    def _section(self, here: Checked, in_lemma: bool) -> None:
        context, chain = here.context, list[Said]()
        if here.section.citation:
            self._is_sound(WrittenStep(here.section.line, (), here.section.citation), context)
        before: WrittenStep | Section | None = None
        interrupted = None
        for item in here.section.items:
            if isinstance(item, Section) or item.starts_chain:
                context, chain, interrupted = self._with_chain(context, chain), [], before
            if isinstance(item, Section):
                supposed = [item.supposed.statement] if item.supposed and item.supposed.statement else []
                label = f"supposed on line {item.line}"
                here.inner.append(Checked(item, _supposing(context, label, supposed), here))
                self._section(here.inner[-1], in_lemma)
            else:
                chain += self._step(here, item, context, interrupted)
                self.written += self.links(item, context, in_lemma)
            before = item
        if here.section.absurdity:
            here.absurdity = self._absurdity(here.section.absurdity, self._with_chain(context, chain))

    def _step(self, here: Checked, step: WrittenStep, context: Context, interrupted: Any) -> list[Said]:
        outcomes, said = [], []
        may_conclude = step.concludes and not (step.citation and objection(self.decider, context, step.citation))
        for claim in step.claims:
            if reached := self._conclude(here, step, claim) if may_conclude else None:
                outcome = self.decider.accepted(context, claim, reached.proved, self.labels)
            else:
                outcome = self.decider.decide(context, claim, step.citation, self.limit)
            outcomes.append(outcome)
            if outcome.theorem:
                said.append(
                    Said(step, claim, outcome.theorem, context, reached.works if reached else (), outcome.cites)
                )
                self.said.setdefault(outcome.theorem, said[-1])
                self.labels[outcome.theorem.claim] = f"line {step.line}"
        if outcomes[0].fault is Fault.FALSE and self._may_resume(step, interrupted, context):
            outcomes[0] = replace(outcomes[0], certain=False)
        self._record(step.line, together(outcomes, step.text))
        here.steps.append(step)
        here.said += said
        return said

    def _may_resume(self, step: WrittenStep, earlier: Any, context: Context) -> bool:
        """Whether the step is true as the next link of a chain that a remark has interrupted."""
        if step.starts_chain or not isinstance(earlier, WrittenStep) or step.is_compound or earlier.is_compound:
            return False
        if step.claims[0].measure or earlier.claims[-1].measure:
            return False
        return bool(self.decider.prove(context, replace(step.claims[0], left=earlier.claims[-1].right)))

    def _with_chain(self, context: Context, chain: Sequence[Said]) -> Context:
        """Later steps may use each link of a finished chain, or its first formula against its last."""
        links = forgetting(context)
        for said in chain:
            line = said.step.line
            links, context = (s.knowing(said.theorem, f"line {line}", line) for s in (links, context))
        if len(chain) > 1 and not any(said.step.is_compound for said in chain):
            start, end = chain[0].step.line, chain[-1].step.line
            ends = Links([said.claim for said in chain]).between(chain[0].claim.left, chain[-1].claim.right)
            if ends and (whole := self.decider.add_up(links, ends)):
                self.said.setdefault(whole.theorem, Said(chain[-1].step, ends, whole.theorem, links, (), whole.cites))
                return self.knowing(context, whole.theorem, f"lines {start} to {end}", start, end)
        return context

    def _is_sound(self, step: WrittenStep, context: Context) -> bool:
        """Whether the reason of a line that is no step holds."""
        if step.citation and (objected := objection(self.decider, context, step.citation)):
            words = say("Its reason ({}) does not hold. {}", step.citation.text, objected.verdict.reasons[0])
            self._gaps.append(Gap(words, step, objected.fault or Fault.UNDECIDED, objected.certain))
            return False
        return True

    def _absurdity(self, step: WrittenStep, context: Context) -> Said | None:
        """The lines above may all be used, beside what is said to be contradicted."""
        if not self._is_sound(step, context):
            return None
        cited = cited_part(context, replace(step.citation, lines=None)) if step.citation else context
        free = own_results_free(cited)
        if found := self.decider.add_up(free, ABSURD, self.limit) or self.decider.prove(free, ABSURD, self.limit):
            self.labels[found.theorem.claim] = f"the contradiction on line {step.line}"
            return Said(step, ABSURD, found.theorem, context, (), found.cites)
        if self.decider.counterexample(context, FALSEHOOD, thorough=False):
            self._gaps.append(Gap("There is no contradiction: all that is supposed can hold at once.", step))
        else:
            self._gaps.append(Gap("No contradiction was seen to follow from the lines above.", step, certain=False))
        return None


def _supposing(context: Context, label: str, statements: Sequence[Statement]) -> Context:
    """A supposed comparison is free to use, but a case of a supposed `for all` is one fact."""
    inside = context.assuming(label, *statements)
    own = (replace(supposed, cost=1) for supposed in inside.general[len(context.general) :])
    return replace(inside, general=(*context.general, *own))
