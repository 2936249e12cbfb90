"""Going through the lemmas and goals of a document: each step, and whether the steps reach what they are for."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symgd.core.budget import Budget, OutOfTime
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.rules import Induction, WellDefined
from symgd.kernel.gram.setting import Entailed
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected, Theorem
from symgd.proofs.chains import Links
from symgd.proofs.citing import objection
from symgd.proofs.consistency import inconsistency, is_about_f_alone
from symgd.proofs.deciding import Decider
from symgd.proofs.document import Block, Document, WrittenStep
from symgd.proofs.formulas import DISTANCE
from symgd.proofs.gaps import Gap, shortfall
from symgd.proofs.relevance import is_beside, is_multiple, is_rescaling
from symgd.proofs.report import Fault, Finding, Outcome, Progress, ProofReport, Rules, Step, together
from symgd.proofs.restating import Link, links_of, restatement
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.proving import Proved
from symgd.search.gram.reductions import Effort
from symgd.wording.gram.arguments import HYPOTHESIS
from symgd.wording.text import joined, say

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


class Marking:
    def __init__(self, budget: Budget, document: Document, rules: Rules) -> None:
        self.budget, self.blocks, self.rules, self.limit = budget, document.blocks, rules, rules.limit
        self.separate = separate = rules.separate
        self.decider = Decider(_Watched(budget, self._offer_if_due), document.names, document.scope.dimension)
        self.aliases, self.scope = document.aliases, document.scope
        self.in_doubt = document.doubt is not None
        """Whether the text has a second reading, so that a part of the report may mislead."""
        self.written: list[Link] = []
        """Every comparison so far, with what was known before it."""
        self.context = document.context
        self.goals = [block.head for block in self.blocks if block.lemma is None and block.head.claims]
        self.subject = joined(" and ", (goal.text for goal in self.goals)) or "every line"
        heads = (b.head for b in self.blocks if b.lemma or not (b.steps or separate))
        written = sorted((*heads, *(s for b in self.blocks for s in b.steps)), key=lambda s: s.line)
        self.lines = {step.line: step.text for step in written}
        self.steps: dict[int, Outcome] = {}
        self.labels: dict[Any, str] = {}
        """What the verdict on a head calls the steps that it is made of."""
        self._due, self._has_news = time.monotonic() + _PAUSE, False
        self.truths: list[Outcome] = []
        """On each goal itself."""
        self.findings: list[Finding] = []
        """Faults of a goal, and gaps between sound steps."""
        self.caveat = ""

    def run(self) -> ProofReport:
        self.budget.offer(self._progress)
        found = inconsistency(self.decider, self.context)
        if found and found[1] is Fault.UNDECIDED and not is_about_f_alone(self.context):
            self.caveat = found[0]
        elif found:
            words, fault = found
            verdict = Verdict.unknown(self.subject, words, "Nothing is proved from them.")
            steps = tuple(Step(line, replace(verdict, claim=text), fault) for line, text in self.lines.items())
            return ProofReport(verdict, steps, verdict, fault)
        try:
            for block in self.blocks:
                self._block(block)
        except (OutOfTime, RecursionError):
            self._offer()
            raise
        return replace(self._progress, cause=None).report()

    @property
    def _progress(self) -> Progress:
        truths, bare = tuple(self.truths) if self.goals else None, len(self.blocks) == 1 and not self.blocks[0].steps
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
        self.steps[line], self._has_news = outcome, True
        self._due = 0 if outcome.fault else self._due

    def _block(self, block: Block) -> None:
        head, outcomes, refusal = block.head, [], None
        try:
            outcomes = self._as_written(block)
            if outcomes and not any(o.fault for o in outcomes):
                self._check_head(block)
        except Gap as gap:
            if gap.step is None:
                refusal = Outcome(Verdict.unknown(head.text, gap.words), gap.fault, certain=gap.certain)
            else:
                verdict = Verdict.unknown(gap.step.text, gap.words)
                self.findings.append(Finding(gap.step.line, verdict, gap.fault, certain=gap.certain))
        if not head.claims:
            return
        # Where the proof fails, the claim may still be true.
        outcomes = outcomes or [self.decider.decide(self.context, claim) for claim in head.claims]
        whole = together(outcomes, head.text)
        whole = refusal if refusal and whole.fault is not Fault.FALSE else whole
        if block.lemma is None:
            truths = [
                self._accepted(claim, Proved(o.theorem)) if o.theorem and o.fault else o
                for claim, o in zip(head.claims, outcomes, strict=True)
            ]
            self.truths.append(together(truths, head.text))
            if whole.fault:
                line = None if self.separate else head.line
                self.findings.append(Finding(line, whole.verdict, whole.fault, True, whole.certain))
        if block.lemma or not (block.steps or self.separate):
            self._record(head.line, whole)
        label = f"lemma {block.lemma}" if block.lemma else say("the goal {}", head.text)
        for theorem in (o.theorem for o in outcomes if o.theorem):
            self.context = self.context.knowing(theorem, label, *filter(None, [block.lemma]), general=True)

    def _accepted(self, claim: Assertion, proved: Proved) -> Outcome:
        return self.decider.accepted(self.context, claim, proved, self.labels)

    def _check_head(self, block: Block) -> None:
        """The head follows. Its own reason must hold too, and a goal must have been derived."""
        head = block.head
        if head.citation and (objected := objection(self.decider, self.context, head.citation)):
            words = say("Its reason ({}) does not hold. {}", head.citation.text, objected.verdict.reasons[0])
            raise Gap(words, fault=objected.fault or Fault.UNDECIDED, certain=objected.certain)
        if block.lemma or self.rules.automatic:
            return
        found = restatement(self.decider, self.written, head, self.rules)
        if found and not (found.has_reason and self.rules.in_one_step):
            words = say("It is the goal again, and nothing before it leads there.")
            raise Gap(words, found.step, Fault.RESTATED, found.is_all and not found.has_reason)

    def _as_written(self, block: Block) -> list[Outcome]:
        """The head's claims as its proof gives them, or nothing if a step is at fault."""
        head = block.head
        if block.steps:
            theorems = (
                self._by_induction(block) if block.induction else self._by_steps(block, self.context, head.claims)
            )
        elif block.lemma or self._is_automatic:
            limit = self.limit if block.lemma else None
            self.written += self._links(block, head, self.context) if block.lemma else []
            outcomes = [self.decider.decide(self.context, claim, head.citation, limit) for claim in head.claims]
            if not (block.lemma or self.rules.automatic or any(map(self._rests_on_a_lemma, outcomes, head.claims))):
                raise Gap("No steps are given for it, and no lemma was seen to lead to it.", certain=False)
            return outcomes
        else:
            found = [self.decider.add_up(self.context, claim, limit=1) for claim in head.claims if self.context.known]
            lemmas = [step for other in self.blocks if other.lemma for step in (other.head, *other.steps)]
            if len(theorems := [theorem for theorem in found if theorem]) < len(head.claims) or any(
                is_beside(self.decider, lemmas, self.context, head, i) for i in range(len(head.claims))
            ):
                raise Gap("No steps are given for it.", certain=not (lemmas or head.citation))
        return list(map(self._accepted, head.claims, theorems))

    @property
    def _is_automatic(self) -> bool:
        if self.rules.automatic is not None:
            return self.rules.automatic
        results = (Assertion(k.inequality.form, ">=", Form()) for k in self.context.known)
        bare = replace(self.context, known=(), reasons=frozenset())
        return any(not self.decider.prove(bare, result, effort=Effort.DIRECT) for result in results)

    def _rests_on_a_lemma(self, outcome: Outcome, claim: Assertion) -> bool:
        if outcome.theorem is None or outcome.cites:
            return True
        return self.decider.prove(replace(self.context, reasons=frozenset()), claim) is not None

    def _links(self, block: Block, step: WrittenStep, context: Context) -> list[Link]:
        return links_of(step, context, self.aliases, self.scope, block.lemma is not None)

    def _by_induction(self, block: Block) -> list[Proved]:
        (claim,), rule, context = block.head.claims, Induction(str(block.induction)), self.context
        goal = Entailed(context.setting, claim.parts)
        try:
            first, following = rule.premises(goal)
        except (Rejected, ArithmeticError) as error:
            self._check_steps(block, context)
            raise Gap(f"The induction is not valid: {error}.", certain=False) from None
        target = _claim(following.goals, claim, f"the statement for {rule.name} + 1")
        onward = self._by_steps(block, context.supposing(HYPOTHESIS, *claim.parts), [target])
        if not onward:
            return []
        base = self.decider.decide(context, _claim(first.goals, claim, "the base case"), None, self.limit)
        if base.fault or not base.theorem:
            words = say("The base case is not accepted. {}", joined(" ", base.verdict.reasons))
            raise Gap(words, fault=base.fault or Fault.UNDECIDED, certain=False)
        prover, parts = self.decider.prover(), (Proved(t.premises[0]) for t in (base.theorem, onward[0].theorem))
        induced = prover.by(context, goal, rule, *parts)
        whole = induced and prover.by(context, claim.under(context.setting), WellDefined(), induced)
        return [whole] if whole else []

    def _by_steps(self, block: Block, context: Context, targets: Sequence[Assertion]) -> list[Proved]:
        """Each target as a rearrangement of what the steps say when joined. Nothing else may fill a gap."""
        knowing = self._check_steps(block, context)
        if any(self.steps[step.line].fault for step in block.steps):
            return []
        direction: set[str] = set()
        for step in block.steps:
            direction = (set() if step.starts_chain else direction) | {c.relation[0] for c in step.claims}
            if direction >= {"<", ">"}:
                raise Gap(
                    "The chain has both <= and >=, so it says nothing about its two ends.",
                    step,
                    certain=len(self.blocks) == 1 == sum(s.starts_chain for s in block.steps),
                )
        links, theorems = Links([claim for step in block.steps for claim in step.claims]), []
        for i, target in enumerate(targets):
            if self.decider.undefined(context, target):
                return []
            if not block.induction and is_beside(self.decider, block.steps, context, block.head, i):
                certain = not target.parts[0].form and not self._work_on_a_term(block, context, i)
                words = say("The steps are true, but they are not about {}.", target.text)
                raise Gap(words, block.steps[-1], certain=certain)
            reached = links.conclusions(target)
            if not self.rules.automatic and (said := target.parts[0].form) and said.ratio is not None:
                # Any positive function of the parameters is a positive multiple of any other.
                reached = (claim for claim in reached if is_rescaling(claim.parts[0].form, said))
            sums = filter(None, (self.decider.add_up(knowing, claim) for claim in reached))
            alone = (self._knowing(replace(context, known=()), found.theorem, "the steps") for found in sums)
            # Equations of vectors join up through the vectors, which their claims no longer show.
            bases = [knowing] if target.measure == DISTANCE else alone
            if not (theorem := next(filter(None, (self.decider.add_up(known, target) for known in bases)), None)):
                raise shortfall(self.decider, block.steps, context, target)
            theorems.append(theorem)
        return theorems

    def _knowing(self, context: Context, theorem: Theorem, label: str, *lines: int) -> Context:
        self.labels[theorem.claim] = label
        return context.knowing(theorem, label, *lines)

    def _work_on_a_term(self, block: Block, context: Context, i: int) -> bool:
        """Whether an equation among the steps has a term of claim i of the head, in any spelling, as one side."""
        wording = self._links(block, block.head, context)[i].wording
        terms = (*wording.left, *wording.right) if wording else ()
        links = (link for step in block.steps for link in self._links(block, step, context))
        equations = (link for link in links if link.claim.relation == "=" and not link.is_idle)
        return any(is_multiple(side.value, term) for link in equations for side in link.sides for term in terms)

    def _check_steps(self, block: Block, context: Context) -> Context:
        """Record a verdict on each step, and return the context that knows these steps and nothing else."""
        knowing = replace(context, known=())
        chain: list[tuple[int, Assertion, Theorem]] = []
        interrupted = None
        for before, step in pairwise([None, *block.steps]):
            assert step is not None
            if step.starts_chain:
                context, chain, interrupted = self._with_chain(context, chain), [], before
            outcomes = [self.decider.decide(context, claim, step.citation, self.limit) for claim in step.claims]
            if outcomes[0].fault is Fault.FALSE and self._may_resume(step, interrupted, context):
                outcomes[0] = replace(outcomes[0], certain=False)
            self._record(step.line, together(outcomes, step.text))
            self.written += self._links(block, step, context)
            for claim, outcome in zip(step.claims, outcomes, strict=True):
                if outcome.theorem:
                    knowing = self._knowing(knowing, outcome.theorem, f"line {step.line}", step.line)
                    chain.append((step.line, claim, outcome.theorem))
        return knowing

    def _may_resume(self, step: WrittenStep, earlier: WrittenStep | None, context: Context) -> bool:
        """Whether the step is true as the next link of a chain that a remark has interrupted."""
        if step.starts_chain or earlier is None or step.claims[0].measure or earlier.claims[-1].measure:
            return False
        return bool(self.decider.prove(context, replace(step.claims[0], left=earlier.claims[-1].right)))

    def _with_chain(self, context: Context, chain: Sequence[tuple[int, Assertion, Theorem]]) -> Context:
        """Later steps may use each link of a finished chain, or its first formula against its last."""
        links = replace(context, known=())
        for line, _, theorem in chain:
            links, context = (s.knowing(theorem, f"line {line}", line) for s in (links, context))
        if len(chain) > 1:
            (start, first, _), (end, last, _) = chain[0], chain[-1]
            ends = Links([claim for _, claim, _ in chain]).between(first.left, last.right)
            if ends and (whole := self.decider.add_up(links, ends)):
                return self._knowing(context, whole.theorem, f"lines {start} to {end}", start, end)
        return context


def _claim(parts: tuple[Inequality, ...], like: Assertion, text: str) -> Assertion:
    relation = "=" if len(parts) > 1 else ">" if parts[0].strict else ">="
    return Assertion(parts[0].form, relation, Form(), text, (), like.vectors, "the difference of its two sides")
