"""The descent lemma for a finite sum: from its β on all of ℝᵈ, or from a start where it bends most."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from symgd.algebra.points import sign
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.terms import Term, num
from symgd.kernel.descent.lemma import Descends, DescentLemma, FailingStart, Move, SmoothEverywhere
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.models.properties import as_formula
from symgd.kernel.models.rows import Form
from symgd.kernel.theorems import AtMost, Not, Rejected, Theorem, Weaker, given, infer
from symgd.search.descent.ladder import Ladder
from symgd.search.descent.lemma import settle_lemma
from symgd.search.effort import Search
from symgd.search.models.curvature import Rows
from symgd.search.models.forms import can_be_written, derive, form_of, of_sum
from symgd.search.models.links import fast_score, regression
from symgd.search.models.steepest import steep_starts

_BITS = 32


def smoothness_by_rows(search: Search, f: Function) -> Theorem | None:
    """An upper end for β that holds on all of ℝᵈ, whatever box is asked about."""
    rows = Rows.of(search, replace(f, on=Domain()) if f.on.conditions else f)
    return rows.outer(Beta(rows.f)) if rows else None


def weakened(upper: Theorem | None, beta: Term) -> Theorem | None:
    """That β is at most this value, if an upper end shows it."""
    with suppress(Rejected):
        return upper and infer(AtMost(upper.claim.of, beta), Weaker(upper.claim.value), given(upper))
    return None


def grouping(f: Function) -> Form:
    """The form in which f's rows are shown to be defined."""
    return form_of(f) if f.mean and f.mean.conditions else Form()


def by_smoothness(search: Search, lemma: DescentLemma, upper: Theorem | None) -> Theorem | None:
    within = weakened(upper, 1 / lemma.size)
    return within and derive(search, lemma, SmoothEverywhere(grouping(lemma.f)), within)


def lemma_by_rows(search: Search, lemma: DescentLemma, upper: Theorem | None) -> Theorem | None:
    if upper is None or lemma.size.free or sign(lemma.size) != 1:
        return None
    if (theorem := by_smoothness(search, lemma, upper)) is not None or (known := regression(lemma.f)) is None:
        return theorem
    for start in (tuple(map(num, point)) for point in steep_starts(known)):
        search.budget.check()
        with suppress(Rejected):
            moves = (Move(start, lemma.size),)
            fails = infer(Not(Descends(lemma.f, moves)), Ladder(lemma.f, _BITS, fast_score(lemma.f)).rule(moves))
            return infer(Not(lemma), FailingStart(dict(zip(lemma.variables, start, strict=True))), given(fails))
    return None


def lemma_written(search: Search, lemma: DescentLemma) -> Theorem | None:
    """For a formula, or a finite sum that is written out as one."""
    if lemma.f.mean is None:
        return settle_lemma(search, lemma)
    theorem = settle_lemma(search, as_formula(lemma)) if can_be_written(lemma.f) else None
    return theorem and of_sum(lemma.f, theorem)
