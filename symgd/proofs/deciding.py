"""One claim in one context: search proposes, and the kernel decides."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.examples import Example
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import Values
from symgd.kernel.gram.setting import Entailed
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.theorems import Theorem
from symgd.proofs.reasons import Citation
from symgd.proofs.report import Fault, Outcome
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.barring import kinds_used
from symgd.search.gram.context import (
    CONVEX,
    LIPSCHITZ,
    MINIMALITY,
    NORMS,
    REASONS,
    SMOOTH,
    STRONGLY_CONVEX,
    TAYLOR,
    Context,
    Known,
    Property,
    unfolding,
)
from symgd.search.gram.covering import Means
from symgd.search.gram.proving import Proved, Prover
from symgd.search.gram.reductions import Effort
from symgd.search.gram.refuting import UNDEFINED, Refuter
from symgd.search.gram.samples import Sampler, inside, left_out
from symgd.search.gram.signs import covered
from symgd.wording.gram.arguments import proof
from symgd.wording.gram.examples import counterexample
from symgd.wording.gram.glossary import Glossary
from symgd.wording.gram.notation import Names, ratio_text, sign_text
from symgd.wording.gram.sentences import inequality
from symgd.wording.text import joined, say

_FALSEHOOD = Assertion(Form.of(1), "<=", Form())
_ALWAYS_TRUE = frozenset({MINIMALITY, NORMS})
_SERVED_BY = {CONVEX: {CONVEX, STRONGLY_CONVEX}, SMOOTH: {SMOOTH, LIPSCHITZ}}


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
            if isinstance(need, Constraint) and not context.guarantees(need):
                return sign_text(need)
        roots = (need for need in claim.needs if isinstance(need, Inequality))
        unmet = (n for n in roots if not self.prover().side_condition(context, Entailed(context.setting, (n,))))
        return next((inequality(need, self.names) for need in unmet), None)

    def prove(
        self, context: Context, claim: Assertion, limit: int | None = None, effort: Effort = Effort.STRONGER_INDUCTION
    ) -> Proved | None:
        prover = self.prover(Means(limit=limit, hints=claim.vectors))
        found = prover.establish(context, claim, effort)
        self._stuck = prover.stuck[:2]
        if found and context.barred:
            cited = [known.theorem for known in context.known if known.theorem]
            return None if context.barred & kinds_used(found.theorem, cited) else found
        return found

    def add_up(self, context: Context, claim: Assertion, limit: int | None = None) -> Proved | None:
        """The claim as a sum of multiples of what is known, with no fact about f and nothing dropped."""
        prover = self.prover(Means(False, limit, slack=False))
        return prover.establish(replace(context, reasons=frozenset()), claim, Effort.DIRECT)

    def accepted(
        self, context: Context, claim: Assertion, proved: Proved, more: Mapping[Any, str] | None = None
    ) -> Outcome:
        """In the names of the proof, with the labels of the context, and `more`."""
        labels: dict[Any, str] = {c.curvature: c.reason for c in (*context.curvatures, *reversed(context.usable))}
        labels |= {
            k.theorem.claim if k.theorem else k.inequality: k.label for k in (*context.known, *context.particular)
        }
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

    def _counterexample(self, context: Context, claim: Assertion, thorough: bool = True) -> Outcome | None:
        refuter = Refuter(self.budget, context.setting, claim, context.solved)
        example = refuter.quick() or refuter.likely(self._stuck)
        return self._refuted(context, refuter, example or (refuter.thorough(self._stuck) if thorough else None))

    def decide(
        self, context: Context, claim: Assertion, citation: Citation | None = None, limit: int | None = None
    ) -> Outcome:
        """Whether the claim is true, and whether it follows from what is cited within the limit on facts."""
        self.budget.check()
        refuter = Refuter(self.budget, context.setting, claim, context.solved)
        if not all(map(_is_trivial, claim.parts)) and (refuted := self._refuted(context, refuter, refuter.quick())):
            return refuted
        if unmet := self.undefined(context, claim):
            words = say("It may be undefined: the assumptions do not give {}.", unmet)
            fault = Fault.UNDECIDED if _asks_too_much(context, claim) else Fault.UNDEFINED
            return self._counterexample(context, claim) or Outcome(Verdict.unknown(claim.text, words), fault)
        cited, objection = (
            (_cited(context, citation), self.objection(context, citation)) if citation else (context, None)
        )
        if objection is None:
            cited = self._helped(cited, claim) if citation else cited
            if outcome := self._within_limit(cited, claim, limit):
                return outcome
        if refuted := self._refuted(context, refuter, refuter.likely(self._stuck)):
            return refuted
        if citation and (proved := self.prove(context, claim)):
            return self._wrongly_justified(context, cited, claim, citation, objection, proved.theorem)
        if context.barred and (proved := self.prove(replace(context, barred=frozenset()), claim)):
            words = say("It is true, but it was not seen to follow from the facts that the statement allows.")
            return Outcome(Verdict.unknown(claim.text, words), Fault.WRONG_REASON, proved.theorem, certain=False)
        tried = "No certificate was found for all allowed parameters, and no counterexample."
        refuted = self._refuted(context, refuter, refuter.thorough(self._stuck))
        return refuted or Outcome(Verdict.unknown(claim.text, tried), Fault.UNDECIDED)

    def _helped(self, cited: Context, claim: Assertion) -> Context:
        """Minimality and the inequalities of norms may help a cited bound on curvature, but not stand in for it."""
        helps = cited.minimizers or any(a.kind == "norm" for a in forms.atoms_in(claim.left, claim.right))
        if cited.usable and helps and not self.prove(replace(cited, reasons=_ALWAYS_TRUE), claim, effort=Effort.DIRECT):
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

    def objection(self, context: Context, citation: Citation) -> Outcome | None:
        """What is wrong with a reason in itself: it cites what is not assumed, or says what is not so."""
        assumed = {c.reason for c in context.curvatures} | {NORMS}
        assumed |= {
            r for r, given in ((MINIMALITY, context.minimizers), (TAYLOR, context.twice_differentiable)) if given
        }
        # Co-coercivity names both kinds of convexity, and needs only one.
        needed = citation.reasons - ({STRONGLY_CONVEX} if CONVEX in citation.reasons else set())
        absent = [f"{r.capitalize()} is not assumed." for r in sorted(needed) if not _SERVED_BY.get(r, {r}) & assumed]
        unproved = citation.lemmas.difference(*(k.cited_as for k in context.known))
        absent += [f"The lemma {name} is not proved." for name in sorted(unproved)]
        for cited in citation.bounds:
            room = (
                Constraint((cited.bound - c.bound) * c.side, ">=") for c in context.curvatures if c.side == cited.side
            )
            if not any(map(context.guarantees, room)):
                absent.append(
                    say("{} with the constant {} is not assumed.", cited.reason.capitalize(), ratio_text(cited.bound))
                )
        certain, doubts = bool(absent) and citation.is_plain, []
        for c in (c for c in citation.comparisons if not self.prove(context, c)):
            if self._counterexample(context, c):
                absent.append(say("The assumptions do not give {}.", c.text))
                # Any other may be a general rule, in letters that have a meaning here too.
                certain |= (c.left - c.right).ratio is not None and forms.parameters(c.left, c.right) <= context.pinned
            else:
                doubts.append(say("It could not be decided whether {}.", c.text))
        if not absent and not doubts:
            return None
        fault = Fault.WRONG_REASON if absent else Fault.UNDECIDED
        return Outcome(Verdict.unknown(citation.text, joined(" ", absent or doubts)), fault, certain=certain)

    def _wrongly_justified(
        self,
        context: Context,
        cited: Context,
        claim: Assertion,
        citation: Citation,
        objection: Outcome | None,
        theorem: Theorem,
    ) -> Outcome:
        wrong = f"It is true, but not for the reason given ({citation.text})."
        unshown = f"It is true, but it could not be shown for the reason given ({citation.text})."
        if objection is not None:
            words = wrong if objection.fault is Fault.WRONG_REASON else unshown
            return replace(
                objection, verdict=Verdict.unknown(claim.text, words, *objection.verdict.reasons), theorem=theorem
            )

        def found(*words: str) -> Outcome:
            certain = citation.is_plain and not self._is_part_of_a_reason(context, cited, claim, citation)
            return Outcome(Verdict.unknown(claim.text, wrong, *words), Fault.WRONG_REASON, theorem, certain)

        for reason in (MINIMALITY, NORMS, TAYLOR):
            if reason not in citation.reasons and self.prove(replace(cited, reasons=frozenset({reason})), claim):
                return found(f"It follows by {reason}.")
        for weaker in self._weakened(cited):
            # With lemmas there are several context to try, and the step is not accepted either way.
            if refuted := self._counterexample(weaker, claim, thorough=not cited.known):
                return found("Without the other assumptions on f it fails:", *refuted.verdict.reasons)
        return Outcome(Verdict.unknown(claim.text, unshown), Fault.UNDECIDED, theorem)

    def _is_part_of_a_reason(self, context: Context, cited: Context, claim: Assertion, citation: Citation) -> bool:
        """Whether a reader may supply the rest: earlier results, or what the claim needs beside the cited fact."""
        if cited.known != context.known and self.prove(replace(cited, known=context.known), claim):
            return True
        if not citation.reasons:  # To many, the inequalities of norms are algebra.
            return bool(self.prove(replace(cited, reasons=frozenset({NORMS})), claim))
        others = REASONS - {served for reason in citation.reasons for served in _SERVED_BY.get(reason, {reason})}
        return not self.prove(replace(context, reasons=others, known=()), claim)

    def is_open_to(self, context: Context, claim: Assertion) -> bool:
        """Whether something is found that satisfies the context and breaks the claim."""
        self._stuck = []
        return self._counterexample(context, claim, thorough=False) is not None

    def _weakened(self, cited: Context) -> Iterator[Context]:
        """Settings with less assumed about f, in which all that is cited still holds."""
        others = [c for c in cited.curvatures if c not in cited.usable]
        kept: list[tuple[Property, ...]] = [()]
        if cited.known:
            kept += [(c,) for c in others]
            # A lemma such as f(w_{t+1}) <= f(w_t) survives a looser bound, which a sharper step does not.
            kept += [(replace(c, bound=c.bound * 2 if c.side > 0 else c.bound / 2),) for c in others if c.bound]
        for more in kept:
            weaker = replace(cited, curvatures=(*cited.usable, *more), signs=cited.constraints, known=())
            results = (Assertion(k.inequality.form, ">" if k.inequality.strict else ">=", Form()) for k in cited.known)
            everything = replace(weaker, reasons=REASONS, hypotheses=())
            if all(
                not Refuter(self.budget, everything.setting, r).quick() and self.prove(everything, r) for r in results
            ):
                yield weaker

    def inconsistency(self, context: Context) -> tuple[str, Fault] | None:
        """Why nothing may be proved from the assumptions, unless something satisfies them all."""
        names = sorted(forms.parameters(*(sign.ratio for sign in context.region)))
        has_values = any(
            inside(context.region, v) for v in Sampler(names, context.region, ()).generic(2, random.Random(0))
        )
        if not has_values and covered(context.region, []):
            words = "The assumptions contradict each other: no values of the parameters satisfy them"
            extra = [sign_text(s) for s in context.constraints if s not in context.signs]
            if not covered(replace(context, curvatures=()).region, []):
                words += say(", since such an $f$ exists only where {}", joined(" and ", extra))
            return words + ".", Fault.CONTRADICTORY
        plain = not context.assumed and not context.pinned & set(context.integers)
        if plain and (has_values or left_out((), context.region, []) is not None):
            return None  # A parabola satisfies the rest.
        refuter = Refuter(self.budget, context.setting, _FALSEHOOD, context.solved)
        if refuter.quick():
            return None
        strict = (k.inequality.form for k in context.assumed if k.inequality.strict)
        if any(
            self.prove(context, claim) for claim in (_FALSEHOOD, *(Assertion(form, "<=", Form()) for form in strict))
        ):
            return "The assumptions contradict each other: no function and points satisfy them.", Fault.CONTRADICTORY
        if refuter.likely(self._stuck) or refuter.thorough(self._stuck):
            return None
        return (
            "Nothing was found that satisfies all the assumptions, so they may contradict each other.",
            Fault.UNDECIDED,
        )


def one_step(context: Context, claim: Assertion) -> Effort:
    """Induction is how sums are compared term by term. Any other use of it is more than one step."""
    gap = claim.parts[0].form
    has_sums = any(a.kind in forms.BINDERS for a in forms.atoms_in(gap))
    if has_sums and any(a.kind in forms.BINDERS for a in forms.atoms_in(unfolding(context, gap)(gap))):
        return Effort.INDUCTION
    return Effort.DIRECT


def _cited(context: Context, citation: Citation) -> Context:
    """The context with only what is cited."""

    def is_cited(known: Known) -> bool:
        if known.general:
            return citation.any_lemma or not known.cited_as.isdisjoint(citation.lemmas)
        return citation.lines is None or not known.cited_as.isdisjoint(citation.lines)

    is_served = SMOOTH in citation.reasons and all(c.reason != SMOOTH for c in context.curvatures)
    reasons = citation.reasons | citation.optional | ({LIPSCHITZ} if is_served else set())
    return replace(context, reasons=reasons, known=tuple(filter(is_cited, context.known)))


def _asks_too_much(context: Context, claim: Assertion) -> bool:
    """Whether the claim may be defined although a need is unmet, as 1/(T - t) is for t < T, and q^(T-1) for q = 0."""
    unmet = [need for need in claim.needs if isinstance(need, Constraint) and not context.guarantees(need)]
    bases = {a.args[0] for a in forms.atoms_in(claim.left, claim.right) if a.kind == "power"}
    return bool(unmet) and all(
        need.ratio in bases or (forms.BOUND in need.ratio.free and len(need.ratio.free) > 1) for need in unmet
    )


def _is_trivial(part: Inequality) -> bool:
    return not part.form and not part.strict
