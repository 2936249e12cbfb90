"""One claim in one context: search proposes, and the kernel decides."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.examples import Example
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.proofs.citing import cited_part, objection, without_own_results, wrongly_justified
from symgd.proofs.reasons import Citation
from symgd.proofs.report import Fault, Outcome
from symgd.proofs.searching import Searcher
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import (
    MINIMALITY,
    NORMS,
    Context,
    unfolding,
)
from symgd.search.gram.names import symbols_of
from symgd.search.gram.reductions import Effort
from symgd.search.gram.refuting import Refuter
from symgd.wording.text import say

_ALWAYS_TRUE = frozenset({MINIMALITY, NORMS})


class Decider(Searcher):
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
            # With general statements, to see whether help is allowed takes longer than most steps do without it.
            plain = self.prove(cited, claim, limit, one_step(cited, claim)) if citation and cited.general else None
            if plain and (limit is None or plain.cost <= limit):
                return self.accepted(cited, claim, plain)
            cited = self._helped(cited, claim) if citation else cited
            found = refuter.alongside(lambda: self._within_limit(cited, claim, limit))
            if outcome := self._refuted(context, refuter, found) if isinstance(found, Example) else found:
                return outcome
            # Earlier lines that divide by a norm can lead the search astray, where a step needs none of them.
            lines = [known.inequality for known in cited.known]
            divides = symbols_of(*lines) != forms.parameters(*lines)
            if divides and (alone := self.prove(without_own_results(cited), claim, limit, Effort.DIRECT)):
                return self.accepted(cited, claim, alone)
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


def _is_trivial(part: Inequality) -> bool:
    return not part.form and not part.strict
