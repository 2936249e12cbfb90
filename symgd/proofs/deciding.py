"""One claim in one setting: search proposes, and the kernel decides."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.examples import Example, refute
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.problems import Rejected, unfolding
from symgd.kernel.gram.ratios import Values
from symgd.kernel.gram.regions import Constraint, covered
from symgd.kernel.gram.setting import (
    CONVEX,
    LIPSCHITZ,
    MINIMALITY,
    NORMS,
    REASONS,
    SMOOTH,
    STRONGLY_CONVEX,
    TAYLOR,
    Curvature,
    Inequality,
    Known,
    Setting,
)
from symgd.kernel.gram.theorems import Argument, Theorem, accept
from symgd.proofs.reasons import Citation
from symgd.proofs.report import Fault
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.covering import Means
from symgd.search.gram.proving import Effort, Prover
from symgd.search.gram.refuting import Refuter
from symgd.search.gram.samples import left_out
from symgd.wording.gram.notation import Names, ratio_text, sign_text

_FALSEHOOD = Assertion(Form.of(1), "<=", Form())
_ALWAYS_TRUE = frozenset({MINIMALITY, NORMS})
_SERVED_BY = {CONVEX: {CONVEX, STRONGLY_CONVEX}, SMOOTH: {SMOOTH, LIPSCHITZ}}


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    fault: Fault | None = None
    theorem: Theorem | None = None
    """Present whenever the claim is known to be true, even if the way it was justified is at fault."""
    certain: bool = True
    """False for a fault that a reader might not hold against the proof."""


class Decider:
    def __init__(self, budget: Budget, names: Names, dimension: int | None = None) -> None:
        self.budget, self.names, self.dimension = budget, names, dimension
        self._stuck: list[Values] = []

    def _root_needs(self, setting: Setting, claim: Assertion) -> dict[Inequality, Argument | None]:
        everything, prover = replace(setting, reasons=REASONS), Prover(self.budget, Means())
        return {n: prover.prove(everything, (n,), Effort.INDUCTION) for n in claim.needs if isinstance(n, Inequality)}

    def undefined(self, setting: Setting, claim: Assertion) -> str | None:
        """Something that the claim needs in order to be defined, and that the assumptions are not known to give."""
        for need in claim.needs:
            if isinstance(need, Constraint) and not setting.guarantees(need):
                return sign_text(need)
        unmet = (need for need, argument in self._root_needs(setting, claim).items() if argument is None)
        return next((f"{self.names.form(need.form)} >= 0" for need in unmet), None)

    def accept(self, setting: Setting, claim: Assertion, argument: Argument | None) -> Theorem | None:
        with contextlib.suppress(Rejected):
            return accept(setting, claim, argument, self.names, self._root_needs(setting, claim)) if argument else None
        return None

    def prove(
        self, setting: Setting, claim: Assertion, limit: int | None = None, effort: Effort = Effort.STRONGER_INDUCTION
    ) -> Theorem | None:
        prover = Prover(self.budget, Means(limit=limit, hints=claim.vectors))
        argument = prover.prove(setting, claim.parts, effort)
        self._stuck = prover.stuck[:2]
        return self.accept(setting, claim, argument)

    def add_up(self, setting: Setting, claim: Assertion, limit: int | None = None) -> Theorem | None:
        """The claim as a sum of multiples of what is known, with no fact about f and nothing dropped."""
        setting, prover = replace(setting, reasons=frozenset()), Prover(self.budget, Means(False, limit, slack=False))
        return self.accept(setting, claim, prover.prove(setting, claim.parts, Effort.DIRECT))

    def _refuted(self, setting: Setting, claim: Assertion, example: Example | None) -> Outcome | None:
        if example and self.dimension and example.function.dimension > self.dimension:
            return None
        with contextlib.suppress(Rejected):
            scope = "assumption" if setting.reasons == REASONS else "cited assumption"
            return Outcome(refute(setting, claim, example, self.names, scope), Fault.FALSE) if example else None
        return None

    def _counterexample(self, setting: Setting, claim: Assertion, thorough: bool = True) -> Outcome | None:
        refuter = Refuter(self.budget, setting, claim)
        example = refuter.quick() or refuter.likely(self._stuck)
        return self._refuted(setting, claim, example or (refuter.thorough(self._stuck) if thorough else None))

    def decide(
        self, setting: Setting, claim: Assertion, citation: Citation | None = None, limit: int | None = None
    ) -> Outcome:
        """Whether the claim is true, and whether it follows from what is cited within the limit on facts."""
        self.budget.check()
        refuter = Refuter(self.budget, setting, claim)
        if not all(map(_is_trivial, claim.parts)) and (refuted := self._refuted(setting, claim, refuter.quick())):
            return refuted
        if unmet := self.undefined(setting, claim):
            words = f"It may be undefined: the assumptions do not give {unmet}."
            fault = Fault.UNDECIDED if _asks_too_much(setting, claim) else Fault.UNDEFINED
            return self._counterexample(setting, claim) or Outcome(Verdict.unknown(claim.text, words), fault)
        cited, objection = (
            (_cited(setting, citation), self.objection(setting, citation)) if citation else (setting, None)
        )
        if objection is None:
            cited = self._helped(cited, claim) if citation else cited
            if outcome := self._within_limit(cited, claim, limit):
                return outcome
        if refuted := self._refuted(setting, claim, refuter.likely(self._stuck)):
            return refuted
        if citation and (theorem := self.prove(setting, claim)):
            return self._wrongly_justified(setting, cited, claim, citation, objection, theorem)
        tried = "No certificate was found for all allowed parameters, and no counterexample."
        refuted = self._refuted(setting, claim, refuter.thorough(self._stuck))
        return refuted or Outcome(Verdict.unknown(claim.text, tried), Fault.UNDECIDED)

    def _helped(self, cited: Setting, claim: Assertion) -> Setting:
        """Minimality and the inequalities of norms may help a cited bound on curvature, but not stand in for it."""
        helps = cited.minimizers or any(a.kind == "norm" for a in forms.atoms_in(claim.left, claim.right))
        if cited.usable and helps and not self.prove(replace(cited, reasons=_ALWAYS_TRUE), claim, effort=Effort.DIRECT):
            return replace(cited, reasons=cited.reasons | _ALWAYS_TRUE)
        return cited

    def _within_limit(self, setting: Setting, claim: Assertion, limit: int | None) -> Outcome | None:
        if limit is None:
            theorem = self.prove(setting, claim)
        else:
            effort = one_step(setting, claim)
            theorem = self.prove(setting, claim, limit, effort) or self.prove(setting, claim, None, effort)
            if theorem is None or theorem.cost > limit:
                words = f"It is true, but a step may use at most {limit} fact{'s' * (limit != 1)}: split it up."
                theorem = theorem or self.prove(setting, claim)
                return Outcome(Verdict.unknown(claim.text, words), Fault.TOO_LONG, theorem) if theorem else None
        return Outcome(theorem.verdict(claim.text), None, theorem) if theorem else None

    def objection(self, setting: Setting, citation: Citation) -> Outcome | None:
        """What is wrong with a reason in itself: it cites what is not assumed, or says what is not so."""
        assumed = {c.reason for c in setting.curvatures} | {NORMS}
        assumed |= {
            r for r, given in ((MINIMALITY, setting.minimizers), (TAYLOR, setting.twice_differentiable)) if given
        }
        # Co-coercivity names both kinds of convexity, and needs only one.
        needed = citation.reasons - ({STRONGLY_CONVEX} if CONVEX in citation.reasons else set())
        absent = [f"{r.capitalize()} is not assumed." for r in sorted(needed) if not _SERVED_BY.get(r, {r}) & assumed]
        proved = {k.label for k in setting.known}
        absent += [
            f"The lemma {name} is not proved." for name in sorted(citation.lemmas) if f"lemma {name}" not in proved
        ]
        for cited in citation.bounds:
            room = (
                Constraint((cited.bound - c.bound) * c.side, ">=") for c in setting.curvatures if c.side == cited.side
            )
            if not any(map(setting.guarantees, room)):
                absent.append(
                    f"{cited.reason.capitalize()} with the constant {ratio_text(cited.bound)} is not assumed."
                )
        certain, doubts = bool(absent) and citation.is_plain, []
        for c in (c for c in citation.comparisons if not self.prove(setting, c)):
            if self._counterexample(setting, c):
                absent.append(f"The assumptions do not give {c.text}.")
                # Any other may be a general rule, in letters that have a meaning here too.
                certain |= (c.left - c.right).ratio is not None and forms.parameters(c.left, c.right) <= setting.pinned
            else:
                doubts.append(f"It could not be decided whether {c.text}.")
        if not absent and not doubts:
            return None
        fault = Fault.WRONG_REASON if absent else Fault.UNDECIDED
        return Outcome(Verdict.unknown(citation.text, " ".join(absent or doubts)), fault, certain=certain)

    def _wrongly_justified(
        self,
        setting: Setting,
        cited: Setting,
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
            certain = citation.is_plain and not self._is_part_of_a_reason(setting, cited, claim, citation)
            return Outcome(Verdict.unknown(claim.text, wrong, *words), Fault.WRONG_REASON, theorem, certain)

        for reason in (MINIMALITY, NORMS, TAYLOR):
            if reason not in citation.reasons and self.prove(replace(cited, reasons=frozenset({reason})), claim):
                return found(f"It follows by {reason}.")
        for weaker in self._weakened(cited):
            # With lemmas there are several settings to try, and the step is not accepted either way.
            if refuted := self._counterexample(weaker, claim, thorough=not cited.known):
                return found("Without the other assumptions on f it fails:", *refuted.verdict.reasons)
        return Outcome(Verdict.unknown(claim.text, unshown), Fault.UNDECIDED, theorem)

    def _is_part_of_a_reason(self, setting: Setting, cited: Setting, claim: Assertion, citation: Citation) -> bool:
        """Whether a reader may supply the rest: earlier results, or what the claim needs beside the cited fact."""
        if cited.known != setting.known and self.prove(replace(cited, known=setting.known), claim):
            return True
        if not citation.reasons:  # To many, the inequalities of norms are algebra.
            return bool(self.prove(replace(cited, reasons=frozenset({NORMS})), claim))
        others = REASONS - {served for reason in citation.reasons for served in _SERVED_BY.get(reason, {reason})}
        return not self.prove(replace(setting, reasons=others, known=()), claim)

    def is_open_to(self, setting: Setting, claim: Assertion) -> bool:
        """Whether something is found that satisfies the setting and breaks the claim."""
        self._stuck = []
        return self._counterexample(setting, claim, thorough=False) is not None

    def _weakened(self, cited: Setting) -> Iterator[Setting]:
        """Settings with less assumed about f, in which all that is cited still holds."""
        others = [c for c in cited.curvatures if c not in cited.usable]
        kept: list[tuple[Curvature, ...]] = [()]
        if cited.known:
            kept += [(c,) for c in others]
            # A lemma such as f(w_{t+1}) <= f(w_t) survives a looser bound, which a sharper step does not.
            kept += [(replace(c, bound=c.bound * 2 if c.side > 0 else c.bound / 2),) for c in others if c.bound]
        for more in kept:
            weaker = replace(cited, curvatures=(*cited.usable, *more), signs=cited.constraints, known=())
            results = (Assertion(k.inequality.form, ">" if k.inequality.strict else ">=", Form()) for k in cited.known)
            everything = replace(weaker, reasons=REASONS, hypotheses=())
            if all(not Refuter(self.budget, everything, r).quick() and self.prove(everything, r) for r in results):
                yield weaker

    def inconsistency(self, setting: Setting) -> tuple[str, Fault] | None:
        """Why nothing may be proved from the assumptions, unless something satisfies them all."""
        if covered(setting.region, []):
            words = "The assumptions contradict each other: no values of the parameters satisfy them"
            extra = [sign_text(s) for s in setting.constraints if s not in setting.signs]
            if not covered(replace(setting, curvatures=()).region, []):
                words += f", since such an f exists only where {' and '.join(extra)}"
            return words + ".", Fault.CONTRADICTORY
        plain = not setting.assumed and not setting.pinned & set(setting.integers)
        if plain and left_out((), setting.region, []) is not None:
            return None  # A parabola satisfies the rest.
        refuter = Refuter(self.budget, setting, _FALSEHOOD)
        if refuter.quick():
            return None
        strict = (k.inequality.form for k in setting.assumed if k.inequality.strict)
        if any(
            self.prove(setting, claim) for claim in (_FALSEHOOD, *(Assertion(form, "<=", Form()) for form in strict))
        ):
            return "The assumptions contradict each other: no function and points satisfy them.", Fault.CONTRADICTORY
        if refuter.likely(self._stuck) or refuter.thorough(self._stuck):
            return None
        return (
            "Nothing was found that satisfies all the assumptions, so they may contradict each other.",
            Fault.UNDECIDED,
        )


def one_step(setting: Setting, claim: Assertion) -> Effort:
    """Induction is how sums are compared term by term. Any other use of it is more than one step."""
    gap = claim.parts[0].form
    has_sums = any(a.kind in ("sum", "least") for a in forms.atoms_in(gap))
    if has_sums and any(a.kind in ("sum", "least") for a in forms.atoms_in(unfolding(setting, gap)(gap))):
        return Effort.INDUCTION
    return Effort.DIRECT


def _cited(setting: Setting, citation: Citation) -> Setting:
    """The setting with only what is cited."""

    def is_cited(known: Known) -> bool:
        if known.general:
            return citation.any_lemma or known.label.removeprefix("lemma ") in citation.lemmas
        return citation.lines is None or not citation.lines.isdisjoint(map(int, re.findall(r"\d+", known.label)))

    is_served = SMOOTH in citation.reasons and all(c.reason != SMOOTH for c in setting.curvatures)
    reasons = citation.reasons | citation.optional | ({LIPSCHITZ} if is_served else set())
    return replace(setting, reasons=reasons, known=tuple(filter(is_cited, setting.known)))


def _asks_too_much(setting: Setting, claim: Assertion) -> bool:
    """Whether the claim may be defined although a need is unmet, as 1/(T - t) is for t < T, and q^(T-1) for q = 0."""
    unmet = [need for need in claim.needs if isinstance(need, Constraint) and not setting.guarantees(need)]
    bases = {a.args[0] for a in forms.atoms_in(claim.left, claim.right) if a.kind == "power"}
    return bool(unmet) and all(
        need.ratio in bases or (forms.BOUND in need.ratio.free and len(need.ratio.free) > 1) for need in unmet
    )


def _is_trivial(part: Inequality) -> bool:
    return not part.form and not part.strict
