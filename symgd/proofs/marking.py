"""Going through the lemmas and goals of a document: each step, and whether the steps reach what they are for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symgd.core.budget import Budget
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.problems import Rejected
from symgd.kernel.gram.setting import Inequality, Setting
from symgd.kernel.gram.theorems import Induction, Reduction, Theorem
from symgd.proofs.chains import Links
from symgd.proofs.deciding import Decider, Outcome
from symgd.proofs.document import Block, Document, WrittenStep
from symgd.proofs.formulas import DISTANCE
from symgd.proofs.gaps import Gap, shortfall
from symgd.proofs.relevance import is_beside, is_multiple, is_rescaling
from symgd.proofs.report import Fault, Finding, ProofReport, Rules, Step, summarised
from symgd.proofs.restating import Link, links_of, restatement
from symgd.results.verdict import Status, Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.proving import Effort

_LATE = "Time ran out: raise the timeout, or split long steps."


class Marking:
    def __init__(self, budget: Budget, document: Document, rules: Rules) -> None:
        self.budget, self.blocks, self.rules, self.limit = budget, document.blocks, rules, rules.limit
        self.separate = separate = rules.separate
        self.decider = Decider(budget, document.names, document.scope.dimension)
        self.aliases, self.scope = document.aliases, document.scope
        self.in_doubt = document.doubt is not None
        """Whether the text has a second reading, so that a part of the report may mislead."""
        self.written: list[Link] = []
        """Every comparison so far, with what was known before it."""
        self.setting = document.setting
        self.goals = [block.head for block in self.blocks if block.lemma is None and block.head.claims]
        self.subject = " and ".join(goal.text for goal in self.goals) or "every line"
        heads = (b.head for b in self.blocks if b.lemma or not (b.steps or separate))
        written = sorted((*heads, *(s for b in self.blocks for s in b.steps)), key=lambda s: s.line)
        self.steps = {s.line: Step(s.line, Verdict.unknown(s.text, _LATE), Fault.UNDECIDED) for s in written}
        self.truths: list[Outcome] = []
        """On each goal itself."""
        self.findings: list[Finding] = []
        """Faults of a goal, and gaps between sound steps."""

    def run(self) -> ProofReport:
        self.budget.offer(self._report(finished=False))
        if found := self.decider.inconsistency(self.setting):
            words, fault = found
            verdict = Verdict.unknown(self.subject, words, "Nothing is proved from them.")
            steps = tuple(Step(s.line, replace(verdict, claim=s.verdict.claim), fault) for s in self.steps.values())
            return ProofReport(verdict, steps, verdict, fault)
        for block in self.blocks:
            self._block(block)
        return self._report(finished=True)

    def _report(self, finished: bool) -> ProofReport:
        steps, late = tuple(self.steps.values()), Outcome(Verdict.unknown(self.subject, _LATE), Fault.UNDECIDED)
        truths = self.truths if self.goals else [Outcome(s.verdict, s.fault) for s in steps]
        goal = _together([*truths, *([] if finished else [late])], self.subject).verdict
        goal = replace(goal, claim=self.subject) if goal.status is not Status.REFUTED else goal
        findings = [*self.findings, *([] if finished else [Finding(None, late.verdict, Fault.UNDECIDED, True)])]
        return summarised(goal, steps, findings, len(self.blocks) == 1 and not self.blocks[0].steps, bool(self.goals))

    def _record(self, line: int, outcome: Outcome) -> None:
        self.steps[line] = Step(line, outcome.verdict, outcome.fault, outcome.certain)
        # A report is as long as the proof, so a long proof offers fewer.
        if (outcome.fault or len(self.steps) < 100 or line % 50 == 0) and not self.in_doubt:
            self.budget.offer(self._report(finished=False))

    def _block(self, block: Block) -> None:
        head, outcomes, objection = block.head, [], None
        try:
            outcomes = self._as_written(block)
            if outcomes and not any(o.fault for o in outcomes):
                self._check_head(block)
        except Gap as gap:
            if gap.step is None:
                objection = Outcome(Verdict.unknown(head.text, gap.words), gap.fault, certain=gap.certain)
            else:
                verdict = Verdict.unknown(gap.step.text, gap.words)
                self.findings.append(Finding(gap.step.line, verdict, gap.fault, certain=gap.certain))
        if not head.claims:
            return
        # Where the proof fails, the claim may still be true.
        outcomes = outcomes or [self.decider.decide(self.setting, claim) for claim in head.claims]
        whole = _together(outcomes, head.text)
        whole = objection if objection and whole.fault is not Fault.FALSE else whole
        if block.lemma is None:
            truths = [Outcome(o.theorem.verdict(o.verdict.claim)) if o.theorem else o for o in outcomes]
            self.truths.append(_together(truths, head.text))
            if whole.fault:
                line = None if self.separate else head.line
                self.findings.append(Finding(line, whole.verdict, whole.fault, True, whole.certain))
        if block.lemma or not (block.steps or self.separate):
            self._record(head.line, whole)
        label = f"lemma {block.lemma}" if block.lemma else f"the goal {head.text}"
        for theorem in (o.theorem for o in outcomes if o.theorem):
            self.setting = theorem.added_to(self.setting, label, general=True)

    def _check_head(self, block: Block) -> None:
        """The head follows. Its own reason must hold too, and a goal must have been derived."""
        head = block.head
        if head.citation and (objection := self.decider.objection(self.setting, head.citation)):
            words = f"Its reason ({head.citation.text}) does not hold. {objection.verdict.reasons[0]}"
            raise Gap(words, fault=objection.fault or Fault.UNDECIDED, certain=objection.certain)
        if block.lemma or self.rules.automatic:
            return
        found = restatement(self.decider, self.written, head, self.rules)
        if found and not (found.has_reason and self.rules.in_one_step):
            words = "It is the goal again, and nothing before it leads there."
            raise Gap(words, found.step, Fault.RESTATED, found.is_all and not found.has_reason)

    def _as_written(self, block: Block) -> list[Outcome]:
        """The head's claims as its proof gives them, or nothing if a step is at fault."""
        head = block.head
        if block.steps:
            theorems = (
                self._by_induction(block) if block.induction else self._by_steps(block, self.setting, head.claims)
            )
        elif block.lemma or self._is_automatic:
            limit = self.limit if block.lemma else None
            self.written += self._links(block, head, self.setting) if block.lemma else []
            outcomes = [self.decider.decide(self.setting, claim, head.citation, limit) for claim in head.claims]
            if not (block.lemma or self.rules.automatic or any(map(self._rests_on_a_lemma, outcomes, head.claims))):
                raise Gap("No steps are given for it, and no lemma was seen to lead to it.", certain=False)
            return outcomes
        else:
            found = [self.decider.add_up(self.setting, claim, limit=1) for claim in head.claims if self.setting.known]
            lemmas = [step for other in self.blocks if other.lemma for step in (other.head, *other.steps)]
            if len(theorems := [theorem for theorem in found if theorem]) < len(head.claims) or any(
                is_beside(self.decider, lemmas, self.setting, head, i) for i in range(len(head.claims))
            ):
                raise Gap("No steps are given for it.", certain=not (lemmas or head.citation))
        return [Outcome(t.verdict(c.text), None, t) for t, c in zip(theorems, head.claims, strict=False)]

    @property
    def _is_automatic(self) -> bool:
        if self.rules.automatic is not None:
            return self.rules.automatic
        results = (Assertion(k.inequality.form, ">=", Form()) for k in self.setting.known)
        bare = replace(self.setting, known=(), reasons=frozenset())
        return any(not self.decider.prove(bare, result, effort=Effort.DIRECT) for result in results)

    def _rests_on_a_lemma(self, outcome: Outcome, claim: Assertion) -> bool:
        if outcome.theorem is None or any(k.label in " ".join(outcome.theorem.words) for k in self.setting.known):
            return True
        return self.decider.prove(replace(self.setting, reasons=frozenset()), claim) is not None

    def _links(self, block: Block, step: WrittenStep, setting: Setting) -> list[Link]:
        return links_of(step, setting, self.aliases, self.scope, block.lemma is not None)

    def _by_induction(self, block: Block) -> list[Theorem]:
        (claim,), rule = block.head.claims, Induction(str(block.induction))
        try:
            (_, first), (supposing, following) = rule.goals(self.setting, claim.parts, self.decider.names).values()
        except (Rejected, ArithmeticError) as error:
            self._check_steps(block, self.setting)
            raise Gap(f"The induction is not valid: {error}.", certain=False) from None
        onward = self._by_steps(block, supposing, [_claim(following, claim, f"the statement for {rule.name} + 1")])
        if not onward:
            return []
        base = self.decider.decide(self.setting, _claim(first, claim, "the base case"), None, self.limit)
        if base.fault or not base.theorem:
            words = f"The base case is not accepted. {' '.join(base.verdict.reasons)}"
            raise Gap(words, fault=base.fault or Fault.UNDECIDED, certain=False)
        whole = self.decider.accept(self.setting, claim, Reduction(rule, (base.theorem, *onward)))
        return [whole] if whole else []

    def _by_steps(self, block: Block, setting: Setting, targets: Sequence[Assertion]) -> list[Theorem]:
        """Each target as a rearrangement of what the steps say when joined. Nothing else may fill a gap."""
        knowing = self._check_steps(block, setting)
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
            if self.decider.undefined(setting, target):
                return []
            if not block.induction and is_beside(self.decider, block.steps, setting, block.head, i):
                certain = not target.parts[0].form and not self._work_on_a_term(block, setting, i)
                words = f"The steps are true, but they are not about {target.text}."
                raise Gap(words, block.steps[-1], certain=certain)
            reached = links.conclusions(target)
            if not self.rules.automatic and (said := target.parts[0].form) and said.ratio is not None:
                # Any positive function of the parameters is a positive multiple of any other.
                reached = (claim for claim in reached if is_rescaling(claim.parts[0].form, said))
            joined = filter(None, (self.decider.add_up(knowing, claim) for claim in reached))
            alone = (theorem.added_to(replace(setting, known=()), "the steps") for theorem in joined)
            # Equations of vectors join up through the vectors, which their claims no longer show.
            bases = [knowing] if target.measure == DISTANCE else alone
            if not (theorem := next(filter(None, (self.decider.add_up(known, target) for known in bases)), None)):
                raise shortfall(self.decider, block.steps, setting, target)
            theorems.append(theorem)
        return theorems

    def _work_on_a_term(self, block: Block, setting: Setting, i: int) -> bool:
        """Whether an equation among the steps has a term of claim i of the head, in any spelling, as one side."""
        wording = self._links(block, block.head, setting)[i].wording
        terms = (*wording.left, *wording.right) if wording else ()
        links = (link for step in block.steps for link in self._links(block, step, setting))
        equations = (link for link in links if link.claim.relation == "=" and not link.is_idle)
        return any(is_multiple(side.value, term) for link in equations for side in link.sides for term in terms)

    def _check_steps(self, block: Block, setting: Setting) -> Setting:
        """Record a verdict on each step, and return the setting that knows these steps and nothing else."""
        knowing = replace(setting, known=())
        chain: list[tuple[int, Assertion, Theorem]] = []
        interrupted = None
        for before, step in pairwise([None, *block.steps]):
            assert step is not None
            if step.starts_chain:
                setting, chain, interrupted = self._with_chain(setting, chain), [], before
            outcomes = [self.decider.decide(setting, claim, step.citation, self.limit) for claim in step.claims]
            if outcomes[0].fault is Fault.FALSE and self._may_resume(step, interrupted, setting):
                outcomes[0] = replace(outcomes[0], certain=False)
            self._record(step.line, _together(outcomes, step.text))
            self.written += self._links(block, step, setting)
            for claim, outcome in zip(step.claims, outcomes, strict=True):
                if outcome.theorem:
                    knowing = outcome.theorem.added_to(knowing, f"line {step.line}")
                    chain.append((step.line, claim, outcome.theorem))
        return knowing

    def _may_resume(self, step: WrittenStep, earlier: WrittenStep | None, setting: Setting) -> bool:
        """Whether the step is true as the next link of a chain that a remark has interrupted."""
        if step.starts_chain or earlier is None or step.claims[0].measure or earlier.claims[-1].measure:
            return False
        return bool(self.decider.prove(setting, replace(step.claims[0], left=earlier.claims[-1].right)))

    def _with_chain(self, setting: Setting, chain: Sequence[tuple[int, Assertion, Theorem]]) -> Setting:
        """Later steps may use each link of a finished chain, or its first formula against its last."""
        links = replace(setting, known=())
        for line, _, theorem in chain:
            links, setting = (theorem.added_to(s, f"line {line}") for s in (links, setting))
        if len(chain) > 1:
            (start, first, _), (end, last, _) = chain[0], chain[-1]
            ends = Links([claim for _, claim, _ in chain]).between(first.left, last.right)
            if ends and (whole := self.decider.add_up(links, ends)):
                return whole.added_to(setting, f"lines {start} to {end}")
        return setting


def _together(outcomes: Sequence[Outcome], text: str) -> Outcome:
    """The verdict on several claims at once."""
    if faulty := [o for o in outcomes if o.fault]:
        return next((o for o in faulty if o.fault is Fault.FALSE), faulty[0])
    if len(outcomes) == 1:
        return outcomes[0]
    reasons = tuple(line for o in outcomes for line in o.verdict.explain().splitlines())
    return Outcome(replace(outcomes[0].verdict, claim=text, reasons=reasons))


def _claim(parts: tuple[Inequality, ...], like: Assertion, text: str) -> Assertion:
    relation = "=" if len(parts) > 1 else ">" if parts[0].strict else ">="
    return Assertion(parts[0].form, relation, Form(), text, (), like.vectors, "the difference of its two sides")
