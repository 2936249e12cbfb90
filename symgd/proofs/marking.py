"""Going through the lemmas and goals of a document, and putting the verdicts together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symgd.core.budget import Budget
from symgd.core.verdict import Status, Verdict
from symgd.kernel.abstract.problems import Rejected
from symgd.kernel.abstract.setting import Claim, Inequality, Setting
from symgd.kernel.abstract.theorems import Induction, Reduction, Theorem
from symgd.proofs.deciding import Decider, Outcome
from symgd.proofs.document import Block, Document, WrittenStep
from symgd.proofs.report import Fault, ProofReport, Step

_LATE = "Time ran out: raise the timeout, or split long steps."


def _together(outcomes: Sequence[Outcome], text: str) -> Outcome:
    """The verdict on several claims at once."""
    if faulty := [o for o in outcomes if o.fault]:
        return next((o for o in faulty if o.fault is Fault.FALSE), faulty[0])
    if len(outcomes) == 1:
        return outcomes[0]
    reasons = tuple(line for o in outcomes for line in o.verdict.explain().splitlines())
    return Outcome(replace(outcomes[0].verdict, claim=text, reasons=reasons))


def _as_claim(parts: tuple[Inequality, ...], like: Claim, text: str) -> Claim:
    relation = "=" if len(parts) > 1 else ">" if parts[0].strict else ">="
    return Claim(parts[0].form, relation, parts[0].form.scaled(0), text, (), like.vectors)


class Marking:
    def __init__(self, budget: Budget, document: Document, automatic: bool, limit: int | None, separate: bool) -> None:
        self.budget, self.document, self.automatic, self.limit = budget, document, automatic, limit
        self.separate = separate
        """Whether the goal's line is in another text than the steps."""
        self.decider = Decider(budget, document.names)
        self.setting = document.setting
        self.goals = [block for block in document.blocks if block.lemma is None and block.head.claims]
        heads = (b.head for b in document.blocks if b.lemma or not (b.steps or separate))
        written = sorted((*heads, *(s for b in document.blocks for s in b.steps)), key=lambda s: s.line)
        self.steps = {s.line: Step(s.line, Verdict.unknown(s.text, _LATE), Fault.UNDECIDED) for s in written}
        self.truths: list[Outcome] = []
        """On each goal itself."""
        self.gaps: list[Step] = []
        """What is wrong with the proof of a goal, though no step of it is."""

    def run(self) -> ProofReport:
        self.budget.offer(self.report(finished=False))
        if found := self.decider.inconsistency(self.setting):
            verdict = Verdict.unknown(self._subject(), found[0], "Nothing is proved from them.")
            steps = tuple(Step(s.line, replace(verdict, claim=s.verdict.claim), found[1]) for s in self.steps.values())
            return ProofReport(verdict, steps, verdict, found[1])
        for block in self.document.blocks:
            self._block(block)
        return self.report(finished=True)

    def _subject(self) -> str:
        return " and ".join(goal.head.text for goal in self.goals) or "every line"

    def _record(self, line: int, outcome: Outcome) -> None:
        self.steps[line] = Step(line, outcome.verdict, outcome.fault)
        if len(self.steps) > 1:
            self.budget.offer(self.report(finished=False))

    def _block(self, block: Block) -> None:
        head, decide = block.head, self.decider.decide
        if block.steps:
            outcomes, gap = self._derived(block)
        elif block.lemma or self.automatic:
            limit = None if self.automatic and not block.lemma else self.limit
            outcomes, gap = [decide(self.setting, claim, head.citation, limit) for claim in head.claims], None
        else:
            outcomes, gap = self._from_lemmas(block)
        if not head.claims:
            self.gaps += [gap] if gap else []
            return
        if not outcomes:
            outcomes = [decide(self.setting, claim) for claim in head.claims]
        whole = _together(outcomes, head.text)
        if block.lemma:
            blamed = gap and whole.fault is not Fault.FALSE
            if gap and blamed and gap.line != head.line:
                self.gaps.append(gap)
            self._record(
                head.line, Outcome(gap.verdict, gap.fault) if gap and blamed and gap.line == head.line else whole
            )
        else:
            true = [Outcome(o.theorem.verdict(o.verdict.claim)) if o.fault and o.theorem else o for o in outcomes]
            self.truths.append(_together(true, head.text))
            self.gaps += [Step(head.line, whole.verdict, whole.fault)] if whole.fault else []
            self.gaps += [gap] if gap and whole.fault is not Fault.FALSE else []
            if not block.steps and not self.separate:
                self._record(head.line, Outcome(gap.verdict, gap.fault) if gap and not whole.fault else whole)
        for outcome in outcomes:
            if outcome.theorem and block is not self.document.blocks[-1]:
                label = f"lemma {block.lemma}" if block.lemma else f"the goal on line {head.line}"
                self.setting = outcome.theorem.added_to(self.setting, label, general=True)

    def _from_lemmas(self, block: Block) -> tuple[list[Outcome], Step | None]:
        """Without automatic proof, a goal that has no steps must be a case of one lemma."""
        bare = replace(self.setting, reasons=frozenset())
        found = [self.decider.prove(bare, c, 1, bare=True) for c in block.head.claims] if bare.known else [None]
        if all(found):
            return [Outcome(t.verdict(block.head.text), None, t) for t in found if t], None
        return [], Step(block.head.line, Verdict.unknown(block.head.text, "No steps are given for it."), Fault.GAP)

    def _derived(self, block: Block) -> tuple[list[Outcome], Step | None]:
        """The head's claims as its steps prove them, if they do, and what is missing between sound steps."""
        head, setting, targets = block.head, self.setting, block.head.claims
        if block.induction:
            rule, claim = Induction(block.induction), head.claims[0]
            try:
                (start, (_, first)), (onward, (setting, following)) = rule.goals(
                    setting, claim.parts, self.decider.names
                ).items()
            except (Rejected, ArithmeticError) as error:
                self._chains(block, setting)
                return [], Step(
                    head.line, Verdict.unknown(head.text, f"The induction is not valid: {error}."), Fault.GAP
                )
            targets = (_as_claim(following, claim, f"the statement for {block.induction} + 1"),)
        proved, sound = self._chains(block, setting)
        if not sound:
            return [], None
        if gap := _turn(block.steps):
            return [], gap
        reached = [self.decider.prove(replace(proved, reasons=frozenset()), t, bare=True) for t in targets]
        theorems = [theorem for theorem in reached if theorem]
        if len(theorems) < len(targets):
            return [], _shortfall(block, targets[reached.index(None)])
        if block.induction:
            base = self.decider.decide(self.setting, _as_claim(first, claim, start.split(". ")[1]), None, self.limit)
            if base.fault or not base.theorem:
                words = f"The base case fails. {' '.join(base.verdict.reasons)}"
                return [], Step(head.line, Verdict.unknown(head.text, words), base.fault)
            whole = self.decider.accept(self.setting, claim, Reduction(rule, (base.theorem, theorems[0])))
            theorems = [whole] if whole else []
        return [Outcome(t.verdict(c.text), None, t) for t, c in zip(theorems, head.claims, strict=False)], (
            None if theorems or not head.claims else _shortfall(block, head.claims[0])
        )

    def _chains(self, block: Block, setting: Setting) -> tuple[Setting, bool]:
        """Check each step. Returns a setting that knows these steps and no lemma, and whether all were sound."""
        proved, sound = replace(setting, known=()), True
        chain: list[tuple[int, Theorem]] = []
        for step in block.steps:
            if step.starts_chain:
                setting, chain = self._with_chain(setting, chain), []
            outcomes = [self.decider.decide(setting, claim, step.citation, self.limit) for claim in step.claims]
            self._record(step.line, _together(outcomes, step.text))
            sound &= not self.steps[step.line].fault
            for theorem in (o.theorem for o in outcomes if o.theorem):
                proved = theorem.added_to(proved, f"line {step.line}")
                chain.append((step.line, theorem))
        return proved, sound

    def _with_chain(self, setting: Setting, chain: list[tuple[int, Theorem]]) -> Setting:
        """Later steps may use each link of a finished chain, or its first formula against its last."""
        links = replace(setting, known=(), reasons=frozenset())
        for line, theorem in chain:
            links, setting = (theorem.added_to(s, f"line {line}") for s in (links, setting))
        steps = [s for b in self.document.blocks for s in b.steps if chain and chain[0][0] <= s.line <= chain[-1][0]]
        claims = [claim for step in steps for claim in step.claims]
        if len(claims) > 1:
            relation = min((c.relation for c in claims), key=lambda r: (r == "=", len(r)))
            whole = Claim(claims[0].left, relation, claims[-1].right, needs=claims[0].needs + claims[-1].needs)
            if summed := self.decider.prove(links, whole, bare=True):
                return summed.added_to(setting, f"lines {steps[0].line} to {steps[-1].line}")
        return setting

    def report(self, finished: bool) -> ProofReport:
        steps, subject = tuple(self.steps.values()), self._subject()
        late = Outcome(Verdict.unknown(subject, _LATE), Fault.UNDECIDED)
        complete = len(self.truths) == len(self.goals)
        truths = self.truths if complete else [*self.truths, late]
        faults = [*(s for s in steps if s.fault), *self.gaps]
        if not truths:
            truths = [
                late
                if not finished
                else _together([Outcome(s.verdict, s.fault) for s in (*steps, *self.gaps)], subject)
            ]
        goal = _together(truths, subject).verdict
        if not faults:
            if not finished:
                return ProofReport(late.verdict, steps, goal, Fault.UNDECIDED)
            return ProofReport(
                goal if not any(b.steps for b in self.document.blocks) else _summary(goal, steps), steps, goal
            )

        def is_goal(step: Step) -> bool:
            return any(
                step is gap and gap.line == g.head.line and gap.verdict.claim in g.head.text
                for gap in self.gaps
                for g in self.goals
            )

        # A goal that fails because a step does is not itself the first line at fault.
        faults.sort(key=lambda s: (is_goal(s), s.line))
        first, false = faults[0], next((s for s in faults if s.verdict.status is Status.REFUTED), None)
        reasons: list[str] = []
        if len(steps) > 1 or any(b.steps for b in self.document.blocks):
            for step in [first] if false in (None, first) else [first, false]:
                assert step is not None
                place = "The goal" if is_goal(step) else f"Line {step.line}"
                reasons += [
                    f"{place} {_PHRASES[step.fault]}: {step.verdict.claim}",
                    *(f"  {r}" for r in step.verdict.reasons),
                ]
            if self.goals and goal.status is not Status.UNKNOWN and not (false and is_goal(false)):
                reasons.append("The goal is true, but this is not a proof of it." if goal else "The goal is false too.")
            subject = f"this proof of {subject}"
        else:
            reasons += (false or first).verdict.reasons
        verdict = (
            replace(false.verdict, claim=subject, reasons=tuple(reasons))
            if false
            else Verdict.unknown(subject, *reasons)
        )
        return ProofReport(verdict, steps, goal, first.fault, None if self.separate and is_goal(first) else first.line)


_PHRASES = {
    Fault.FALSE: "is false",
    Fault.WRONG_REASON: "gives the wrong reason",
    Fault.TOO_LONG: "does too much at once",
    Fault.GAP: "leaves a gap",
    Fault.UNDEFINED: "may be undefined",
    Fault.UNDECIDED: "could not be decided",
    None: "",
}


def _summary(goal: Verdict, steps: Sequence[Step]) -> Verdict:
    reasons = ["Every line follows, and together they give the goal."]
    if any("z3" in reason for step in steps for reason in step.verdict.reasons):
        reasons.append("Identities were checked in exact arithmetic, and the signs of the multipliers by z3.")
    return replace(goal, reasons=tuple(reasons))


def _turn(steps: Sequence[WrittenStep]) -> Step | None:
    """The first line at which a chain changes direction."""
    direction: set[str] = set()
    for step in steps:
        direction = (set() if step.starts_chain else direction) | {c.relation[0] for c in step.claims}
        if direction >= {"<", ">"}:
            words = "The chain has both <= and >=, so it says nothing about its two ends."
            return Step(step.line, Verdict.unknown(step.text, words), Fault.GAP)
    return None


def _shortfall(block: Block, target: Claim) -> Step:
    """Where sound steps fail to reach their target."""
    for before, step in zip(block.steps, block.steps[1:], strict=False):
        if step.starts_chain and before.ends and step.ends and before.ends[1].value != step.ends[0].value:
            words = f"It does not start where line {before.line} ends, and the steps do not add up to {target.text}."
            return Step(step.line, Verdict.unknown(step.text, words), Fault.GAP)
    last = block.steps[-1]
    return Step(
        last.line, Verdict.unknown(last.text, f"The steps end here, and do not reach {target.text}."), Fault.GAP
    )
