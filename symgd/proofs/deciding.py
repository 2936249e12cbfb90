"""One claim in one context: search proposes, and the kernel decides."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.examples import UNDEFINED, Example
from symgd.kernel.gram.ratios import Values
from symgd.kernel.gram.setting import Entailed
from symgd.kernel.gram.statements import Constraint, Inequality, Statement
from symgd.kernel.theorems import Theorem
from symgd.proofs.citing import cited_part, objection, wrongly_justified
from symgd.proofs.reasons import Citation
from symgd.proofs.report import Fault, Outcome
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.barring import kinds_used
from symgd.search.gram.context import (
    MINIMALITY,
    NORMS,
    REASONS,
    Context,
    Stated,
    unfolding,
)
from symgd.search.gram.covering import Means
from symgd.search.gram.proving import Proved, Prover
from symgd.search.gram.reductions import Effort
from symgd.search.gram.refuting import Refuter
from symgd.wording.gram.arguments import proof
from symgd.wording.gram.examples import counterexample
from symgd.wording.gram.glossary import Glossary
from symgd.wording.gram.notation import Names
from symgd.wording.gram.sentences import inequality
from symgd.wording.text import say

_ALWAYS_TRUE = frozenset({MINIMALITY, NORMS})


class Decider:
    def __init__(self, budget: Budget, names: Names, dimension: int | None = None) -> None:
        self.budget, self.names, self.dimension = budget, names, dimension
        self._stuck: list[Values] = []
        self._roots: dict[Entailed, Theorem] = {}

    def prover(self, means: Means | None = None) -> Prover:
        return Prover(self.budget, means or Means(), self._roots)

    def undefined(self, context: Context, claim: Assertion) -> str | None:
        """Something that the claim needs in order to be defined, and that the assumptions are not known to give."""
        for need in claim.needs:
            if isinstance(need, Constraint) and not (context.guarantees(need) or self._holds(context, need)):
                return self.names.sign(need)
            if not isinstance(need, Constraint | Inequality) and not self._holds(context, need):
                return "that each term of its sums is defined"
        roots = (need for need in claim.needs if isinstance(need, Inequality))
        unmet = (n for n in roots if not self.prover().side_condition(context, Entailed(context.setting, (n,))))
        return next((inequality(need, self.names) for need in unmet), None)

    def _holds(self, context: Context, need: Statement) -> bool:
        """For a need that takes more than the signs of the parameters."""
        if isinstance(need, Constraint) and not need.ratio.held:
            return False
        return bool(self.prover().establish(replace(context, reasons=REASONS), Assertion.of(need), Effort.INDUCTION))

    def prove(
        self, context: Context, claim: Assertion, limit: int | None = None, effort: Effort = Effort.STRONGER_INDUCTION
    ) -> Proved | None:
        prover = self.prover(Means(limit=limit, hints=claim.vectors))
        found = prover.establish(context, claim, effort)
        self._stuck = prover.stuck[:2]
        if found and context.barred:
            cited = [known.theorem for known in (*context.known, *context.results) if known.theorem]
            return None if context.barred & kinds_used(found.theorem, cited) else found
        return found

    def add_up(self, context: Context, claim: Assertion, limit: int | None = None) -> Proved | None:
        """The claim as a sum of multiples of what is known, with no fact about f and nothing dropped."""
        prover = self.prover(Means(False, limit, slack=False))
        return prover.establish(unaided(context), claim, Effort.DIRECT)

    def accepted(
        self, context: Context, claim: Assertion, proved: Proved, more: Mapping[Any, str] | None = None
    ) -> Outcome:
        """In the names of the proof, with the labels of the context, and `more`."""
        labels: dict[Any, str] = {c.curvature: c.reason for c in (*context.curvatures, *reversed(context.usable))}
        labels |= {
            k.theorem.claim if k.theorem else k.inequality: k.label for k in (*context.known, *context.particular)
        }
        labels |= {s.theorem.claim if s.theorem else s.statement: s.label for s in (*context.general, *context.results)}
        told = proof(proved.theorem, Glossary(self.names, {**(more or {}), **labels}))
        return Outcome(Verdict.of(proved.theorem, claim.text, told), None, proved.theorem, cites=proved.cites)

    def _refuted(self, context: Context, refuter: Refuter, example: Example | None) -> Outcome | None:
        if example and self.dimension and example.function.dimension > self.dimension:
            return None
        with contextlib.suppress(*UNDEFINED):
            if theorem := refuter.refutation(example):
                scope = "assumption" if context.reasons == REASONS else "cited assumption"
                told = counterexample(theorem, Glossary(self.names, {}, context.solved, refuter.claim.measure), scope)
                return Outcome(Verdict.of(theorem, refuter.claim.text, told), Fault.FALSE)
        return None

    def counterexample(self, context: Context, claim: Assertion, thorough: bool = True) -> Outcome | None:
        refuter = Refuter(self.budget, context.setting, claim, context.solved)
        example = refuter.quick() or refuter.likely(self._stuck)
        return self._refuted(context, refuter, example or (refuter.thorough(self._stuck) if thorough else None))

    def decide(
        self, context: Context, claim: Assertion, citation: Citation | None = None, limit: int | None = None
    ) -> Outcome:
        """Whether the claim is true, and whether it follows from what is cited within the limit on facts."""
        self.budget.check()
        refuter = Refuter(self.budget, context.setting, claim, context.solved)
        is_trivial = claim.statement is None and all(map(_is_trivial, claim.parts))
        if not is_trivial and (refuted := self._refuted(context, refuter, refuter.quick(bool(citation)))):
            return refuted
        if unmet := self.undefined(context, claim):
            words = say("It may be undefined: the assumptions do not give {}.", unmet)
            fault = Fault.UNDECIDED if _asks_too_much(context, claim) else Fault.UNDEFINED
            return self.counterexample(context, claim) or Outcome(Verdict.unknown(claim.text, words), fault)
        cited = cited_part(context, citation) if citation else context
        objected = objection(self, context, citation) if citation else None
        if objected is None:
            cited = self._helped(cited, claim) if citation else cited
            if outcome := self._within_limit(cited, claim, limit):
                return outcome
        if refuted := self._refuted(context, refuter, refuter.likely(self._stuck)):
            return refuted
        if citation and (proved := self.prove(context, claim)):
            return wrongly_justified(self, context, cited, claim, citation, objected, proved.theorem)
        if context.barred and (proved := self.prove(replace(context, barred=frozenset()), claim)):
            words = say("It is true, but it was not seen to follow from the facts that the statement allows.")
            return Outcome(Verdict.unknown(claim.text, words), Fault.WRONG_REASON, proved.theorem, certain=False)
        tried = "No certificate was found for all allowed parameters, and no counterexample."
        refuted = self._refuted(context, refuter, refuter.thorough(self._stuck))
        return refuted or Outcome(Verdict.unknown(claim.text, tried), Fault.UNDECIDED)

    def _helped(self, cited: Context, claim: Assertion) -> Context:
        """Minimality and the inequalities of norms may help a cited bound on curvature, but not stand in for it."""
        helps = cited.minimizers or any(a.kind == "norm" for a in forms.atoms_in(*said_by(claim)))
        helps = helps or any(s.reason == MINIMALITY for s in cited.general)
        names_one = cited.usable or any(s.reason in cited.reasons for s in cited.general)
        if names_one and helps and not self.prove(replace(cited, reasons=_ALWAYS_TRUE), claim, effort=Effort.DIRECT):
            return replace(cited, reasons=cited.reasons | _ALWAYS_TRUE)
        return cited

    def _within_limit(self, context: Context, claim: Assertion, limit: int | None) -> Outcome | None:
        if limit is None:
            found = self.prove(context, claim)
        else:
            effort = one_step(context, claim)
            found = self.prove(context, claim, limit, effort) or self.prove(context, claim, None, effort)
            if found is None or found.cost > limit:
                words = f"It is true, but a step may use at most {limit} fact{'s' * (limit != 1)}: split it up."
                found = found or self.prove(context, claim)
                return Outcome(Verdict.unknown(claim.text, words), Fault.TOO_LONG, found.theorem) if found else None
        return self.accepted(context, claim, found) if found else None

    def has_example(self, context: Context, claim: Assertion, thorough: bool) -> bool:
        """Whether the search finds something that breaks the claim, before the kernel has looked at it."""
        refuter = Refuter(self.budget, context.setting, claim, context.solved)
        return bool(refuter.likely(self._stuck) or refuter.thorough(self._stuck) if thorough else refuter.quick())

    def is_open_to(self, context: Context, claim: Assertion) -> bool:
        """Whether something is found that satisfies the context and breaks the claim."""
        self._stuck = []
        return self.counterexample(context, claim, thorough=False) is not None


def one_step(context: Context, claim: Assertion) -> Effort:
    """Induction is how sums are compared term by term. Any other use of it is more than one step."""
    if claim.statement is not None:
        has_sums = any(a.kind in forms.BINDERS for a in forms.atoms_in(claim.statement))
        return Effort.INDUCTION if has_sums else Effort.DIRECT
    gap = claim.parts[0].form
    has_sums = any(a.kind in forms.BINDERS for a in forms.atoms_in(gap))
    if has_sums and any(a.kind in forms.BINDERS for a in forms.atoms_in(unfolding(context, gap)(gap))):
        return Effort.INDUCTION
    return Effort.DIRECT


def _asks_too_much(context: Context, claim: Assertion) -> bool:
    """Whether the claim may be defined although a need is unmet, as 1/(T - t) is for t < T, and q^(T-1) for q = 0."""
    unmet = [need for need in claim.needs if isinstance(need, Constraint) and not context.guarantees(need)]
    bases = {a.args[0] for a in forms.atoms_in(claim.left, claim.right) if a.kind == "power"}
    return bool(unmet) and all(
        need.ratio in bases or (forms.BOUND in need.ratio.free and len(need.ratio.free) > 1) for need in unmet
    )


def said_by(claim: Assertion) -> tuple[Any, ...]:
    return (claim.left, claim.right) if claim.statement is None else (claim.statement,)


def unaided(context: Context) -> Context:
    """With nothing to use but what is proved or supposed so far, the assumed comparisons, and signs."""

    def muted(assumed: Stated) -> Stated:
        is_about_signs = all(a.kind in ("number", "call", "power") for a in forms.atoms_in(assumed.statement))
        return assumed if assumed.reason or is_about_signs or not assumed.cost else replace(assumed, reason=NORMS)

    return replace(context, reasons=frozenset(), general=tuple(map(muted, context.general)))


def _is_trivial(part: Inequality) -> bool:
    return not part.form and not part.strict
