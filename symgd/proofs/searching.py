"""Asking the search for a proof or a counterexample of one claim, and putting what it finds into words."""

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
from symgd.proofs.report import Fault, Outcome
from symgd.results.verdict import Verdict
from symgd.search.gram.adding import added_up
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.barring import kinds_used
from symgd.search.gram.context import (
    NORMS,
    REASONS,
    Context,
    Stated,
)
from symgd.search.gram.covering import Means
from symgd.search.gram.names import symbols_of
from symgd.search.gram.proving import Proved, Prover
from symgd.search.gram.reductions import Effort
from symgd.search.gram.refuting import Refuter
from symgd.wording.gram.arguments import proof
from symgd.wording.gram.examples import counterexample
from symgd.wording.gram.glossary import Glossary
from symgd.wording.gram.notation import Names
from symgd.wording.gram.sentences import inequality


class Searcher:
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
        found = prover.establish(_without_barred(context), claim, effort)
        self._stuck = prover.stuck[:2]
        if found and context.barred:
            cited = [known.theorem for known in context.proved if known.theorem]
            return None if context.barred & kinds_used(found.theorem, cited) else found
        return found

    def add_up(self, context: Context, claim: Assertion, limit: int | None = None) -> Proved | None:
        """The claim as a sum of multiples of what is known, with no fact about f and nothing dropped."""
        prover = self.prover(Means(False, limit, slack=False))
        # Where a norm divides, samples are hard to come by.
        divides = claim.statement is None and symbols_of(*claim.parts) != forms.parameters(*claim.parts)
        if divides and limit is None and (found := added_up(prover, context, claim.under(context.setting))):
            return found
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

    def has_example(self, context: Context, claim: Assertion, thorough: bool) -> bool:
        """Whether the search finds something that breaks the claim, before the kernel has looked at it."""
        refuter = Refuter(self.budget, context.setting, claim, context.solved)
        return bool(refuter.likely(self._stuck) or refuter.thorough(self._stuck) if thorough else refuter.quick())

    def is_open_to(self, context: Context, claim: Assertion) -> bool:
        """Whether something is found that satisfies the context and breaks the claim."""
        self._stuck = []
        return self.counterexample(context, claim, thorough=False) is not None


def unaided(context: Context) -> Context:
    """With nothing to use but what is proved or supposed so far, the assumed comparisons, and signs."""

    def muted(assumed: Stated) -> Stated:
        is_about_signs = all(a.kind in ("number", "call", "power") for a in forms.atoms_in(assumed.statement))
        return assumed if assumed.reason or is_about_signs or not assumed.cost else replace(assumed, reason=NORMS)

    return replace(context, reasons=frozenset(), general=tuple(map(muted, context.general)))


def _without_barred(context: Context) -> Context:
    """A barred fact stays in the setting, under a reason that no step may give."""
    if all(stated.kind not in context.barred for stated in context.general):
        return context
    general = (replace(s, reason="barred") if s.kind in context.barred else s for s in context.general)
    return replace(context, general=tuple(general))
