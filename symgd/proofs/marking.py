"""Going through the lemmas and goals of a document: each step, and whether the steps reach what they are for."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from symgd.core.budget import Budget, OutOfTime
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.logic import Induction, WellDefined
from symgd.kernel.gram.setting import Entailed
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected
from symgd.proofs.blocks import Block, Document, WrittenStep
from symgd.proofs.calculus.derivations import is_by_entries, is_derived, is_only_respelt
from symgd.proofs.citing import forgetting, has_own_results, objection, own_results_only
from symgd.proofs.closing import Closing
from symgd.proofs.consistency import UNWITNESSED, inconsistency, is_about_f_alone
from symgd.proofs.copying import real_work, restated_by
from symgd.proofs.gaps import Gap, shortfall
from symgd.proofs.granting import granting
from symgd.proofs.reaching import joined_up, require_one_direction
from symgd.proofs.recording import Recording
from symgd.proofs.relevance import is_beside, is_multiple
from symgd.proofs.report import Fault, Finding, Outcome, ProofReport, Rules, together
from symgd.proofs.restating import Restatement, restatement
from symgd.proofs.searching import unaided
from symgd.proofs.stepping import Checked, Reached, Said, Stepping, Work
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.proving import Proved
from symgd.search.gram.reductions import Effort
from symgd.wording.gram.arguments import HYPOTHESIS
from symgd.wording.gram.sentences import sentence
from symgd.wording.text import joined, say


class Marking(Recording):
    def __init__(self, budget: Budget, document: Document, rules: Rules) -> None:
        super().__init__(budget, document, rules)
        self.stepping = Stepping(self.decider, document, rules, self._record, self._conclude)
        self.scope = document.scope
        self.givens, self.lemmas = document.givens, list[Said]()
        self._works: list[Work] = []
        """What has led to the parts of the present head."""
        self._obstacle: Gap | None = None
        """What kept a conclusion from following from the sections above it."""
        self.context = document.context

    def run(self) -> ProofReport:
        self.budget.offer(self._progress)
        self.context = granting(self.decider, self.context, self.givens)
        assumed, is_simple = self.context, is_about_f_alone(self.context)
        if is_simple and (found := inconsistency(self.decider, assumed)):
            return self._nothing_is_proved(*found)
        try:
            for block in self.blocks:
                self._block(block)
        except (OutOfTime, RecursionError):
            self._offer()
            raise
        is_refuted = any(outcome.fault is Fault.FALSE for outcome in (*self.steps.values(), *self.truths))
        if not (is_simple or is_refuted) and (found := self._late_inconsistency(assumed)):
            return self._nothing_is_proved(*found)
        return replace(self._progress, cause=None).report()

    def _late_inconsistency(self, assumed: Context) -> tuple[str, Fault] | None:
        """The search for examples is far from complete here, so a proof stands without one, and says so."""
        self.caveat, self._has_news, found = UNWITNESSED, False, (UNWITNESSED, Fault.UNDECIDED)
        if not self.in_doubt:
            self.budget.offer(replace(self._progress, cause=None))
        with contextlib.suppress(OutOfTime):
            found = inconsistency(self.decider, assumed) or ("", Fault.UNDECIDED)
        self.caveat = found[0]
        return found if found[1] is Fault.CONTRADICTORY else None

    def _block(self, block: Block) -> None:
        head, outcomes, refusal = block.head, [], None
        self._works, self._obstacle = [], None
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
        self._has_news = True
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
        if block.lemma or not (block.has_proof or self.separate):
            self._record(head.line, whole)
        label, before = f"lemma {block.lemma}" if block.lemma else say("the goal {}", head.text), self.context
        works = tuple(self._works) or (real_work,) * block.has_proof
        for claim, outcome in zip(head.claims, outcomes, strict=True):
            if theorem := outcome.theorem:
                self.context = self.context.knowing(theorem, label, *filter(None, [block.lemma]), general=True)
                self.stepping.said[theorem] = said = Said(head, claim, theorem, before, works, outcome.cites)
                self.lemmas += [said] if block.lemma else []

    def _accepted(self, claim: Assertion, proved: Proved) -> Outcome:
        return self.decider.accepted(self.context, claim, proved, self.stepping.labels)

    def _check_head(self, block: Block) -> None:
        """The head follows. Its own reason must hold too, and a goal must have been derived."""
        head = block.head
        if head.citation and (objected := objection(self.decider, self.context, head.citation)):
            words = say("Its reason ({}) does not hold. {}", head.citation.text, objected.verdict.reasons[0])
            raise Gap(words, fault=objected.fault or Fault.UNDECIDED, certain=objected.certain)
        if block.lemma or self.rules.automatic:
            return
        if block.is_a_chain:
            found = restatement(self.decider, self.stepping.written, head, self.rules)
        else:
            found = restated_by(self._works)
        steps = [step for other in self.blocks if other.lemma for step in (other.head, *other.steps)] + block.steps
        if found and is_derived(self.scope, steps, head, found.step):
            return
        if not found and block.steps and is_only_respelt(self.scope, steps, head):
            found = Restatement(block.steps[-1], block.steps[-1].citation is not None, False)
        if found and not (found.has_reason and self.rules.in_one_step):
            words = say("It is the goal again, and nothing before it leads there.")
            raise self._obstacle or Gap(words, found.step, Fault.RESTATED, found.is_all and not found.has_reason)

    def _as_written(self, block: Block) -> list[Outcome]:
        """The head's claims as its proof gives them, or nothing if a step is at fault."""
        head = block.head
        if block.has_proof:
            theorems = (
                self._by_induction(block) if block.induction else self._by_steps(block, self.context, head.claims)
            )
        elif block.lemma or self._is_automatic:
            limit = self.limit if block.lemma else None
            self.stepping.written += self.stepping.links(head, self.context, True) if block.lemma else []
            outcomes = [self.decider.decide(self.context, claim, head.citation, limit) for claim in head.claims]
            for test in head.tests if outcomes[0].fault is Fault.UNDECIDED and not head.citation else ():
                proved = self.decider.prove(self.context, claim := replace(head.claims[0], statement=test), limit)
                outcomes = [self._accepted(claim, proved)] if proved else outcomes
            if not (block.lemma or self.rules.automatic or any(map(self._rests_on_a_lemma, outcomes, head.claims))):
                raise Gap("No steps are given for it, and no lemma was seen to lead to it.", certain=False)
            if head.is_compound and not (block.lemma or self.rules.automatic):
                self._by_sections(Checked(block.outline, self.context), head, head.claims)
            return outcomes
        else:
            theorems = self._by_a_lemma(block)
        return list(map(self._accepted, head.claims, theorems))

    def _by_a_lemma(self, block: Block) -> list[Proved]:
        head, own = block.head, own_results_only(self.context)
        lemmas = [step for other in self.blocks if other.lemma for step in (other.head, *other.steps)]
        if head.is_compound:
            found = [*self._by_sections(Checked(block.outline, self.context), head, head.claims)[0]]
        else:
            tries = (self.decider.add_up(own, claim, limit=1) for claim in head.claims if has_own_results(own))
            found = [theorem for theorem in tries if theorem]
        if len(found) < len(head.claims) or any(
            is_beside(self.decider, lemmas, self.context, head, i) for i in range(len(head.claims))
        ):
            raise Gap("No steps are given for it.", certain=not (lemmas or head.citation))
        return found

    @property
    def _is_automatic(self) -> bool:
        if self.rules.automatic is not None:
            return self.rules.automatic
        own, bare = own_results_only(self.context), replace(forgetting(self.context), reasons=frozenset())
        results = [Assertion(k.inequality.form, ">=", Form()) for k in own.known]
        results += [Assertion.of(result.statement) for result in own.results]
        return any(not self.decider.prove(unaided(bare), result, effort=Effort.DIRECT) for result in results)

    def _rests_on_a_lemma(self, outcome: Outcome, claim: Assertion) -> bool:
        own = own_results_only(self.context)
        if outcome.theorem is None or outcome.cites & {result.theorem for result in own.proved}:
            return True
        return self.decider.prove(unaided(own), claim) is not None

    def _by_induction(self, block: Block) -> list[Proved]:
        (claim,), rule, context = block.head.claims, Induction(str(block.induction)), self.context
        goal = Entailed(context.setting, claim.parts)
        try:
            first, following = rule.premises(goal)
        except (Rejected, ArithmeticError) as error:
            self.stepping.check(block.outline, context, block.lemma is not None)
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
        steps, head = block.steps, block.head
        checked, gaps = self.stepping.check(block.outline, context, block.lemma is not None)
        if any(self.steps[step.line].fault for step in steps):
            return []
        for gap in gaps:
            raise gap
        require_one_direction(steps, len(self.blocks) == 1)
        theorems = []
        for i, target in enumerate(targets):
            if self.decider.undefined(context, target):
                return []
            if not (block.induction or is_by_entries(self.scope, steps, head)) and is_beside(
                self.decider, steps, context, head, i
            ):
                certain = block.is_a_chain and not target.parts[0].form and not self._work_on_a_term(block, context, i)
                words = say("The steps are true, but they are not about {}.", target.text)
                raise Gap(words, steps[-1] if steps else None, certain=certain)
            if not block.is_a_chain:
                found, gap = self._by_sections(checked, head, [target])
                if not found:
                    raise gap
                theorems += found
                continue
            knowing = checked.knowing(forgetting(context))
            if not (theorem := joined_up(self.stepping, steps, knowing, target, bool(self.rules.automatic))):
                raise shortfall(self.decider, steps, context, target)
            theorems.append(theorem)
        return theorems

    def _by_sections(self, whole: Checked, head: WrittenStep, targets: Sequence[Assertion]) -> tuple[list[Proved], Gap]:
        """Those of the targets that are reached, and what is to be said if that is not all."""
        closing = Closing(self.stepping, self.rules, whole, head, self.lemmas)
        found = [reached for target in targets if (reached := closing.reach(target))]
        self._works += [work for reached in found for work in reached.works]
        missing = sentence(closing.unreached, self.decider.names) if closing.unreached else targets[0].text
        last = max((step for part in whole.walk() for step in part.steps), key=lambda step: step.line, default=None)
        gap = Gap(say("The steps end here, and were not seen to reach {}.", missing), last, certain=False)
        return [reached.proved for reached in found], closing.obstacle or gap

    def _conclude(self, here: Checked, step: WrittenStep, claim: Assertion) -> Reached | None:
        if self.decider.undefined(here.context, claim):
            return None
        closing = Closing(self.stepping, self.rules, here, step, self.lemmas)
        found = closing.reach(claim)
        self._obstacle = self._obstacle if found else closing.obstacle
        return found

    def _work_on_a_term(self, block: Block, context: Context, i: int) -> bool:
        """Whether an equation among the steps has a term of claim i of the head, in any spelling, as one side."""
        wording = self.stepping.links(block.head, context)[i].wording
        terms = (*wording.left, *wording.right) if wording else ()
        links = (link for step in block.steps for link in self.stepping.links(step, context))
        equations = (link for link in links if link.claim.relation == "=" and not link.is_idle)
        return any(is_multiple(side.value, term) for link in equations for side in link.sides for term in terms)


def _claim(parts: tuple[Inequality, ...], like: Assertion, text: str) -> Assertion:
    relation = "=" if len(parts) > 1 else ">" if parts[0].strict else ">="
    return Assertion(parts[0].form, relation, Form(), text, (), like.vectors, "the difference of its two sides")
