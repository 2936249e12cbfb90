"""Deciding a claim about descent, or enclosing a gap, from nothing but the claim."""

from __future__ import annotations

from dataclasses import replace

from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.terms import ONE, ZERO
from symgd.kernel.descent.convergence import Distance, Gap, GapAfter, MeanGapAfter, Offset
from symgd.kernel.descent.lemma import Descends, DescendsInMean, DescentLemma, MeanDescentLemma
from symgd.kernel.formulas.curvature import Beta, IsConvex, Mu
from symgd.kernel.models.properties import HasMinimiser, IsSmooth, SmoothRows
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Not, Theorem, Weaker
from symgd.search.descent.audits import bits_of, in_mean_everywhere, settle_in_mean, settle_moves
from symgd.search.descent.gaps import Bearings, never_flat
from symgd.search.descent.hypotheses import finite_ends, is_smooth, smooth_rows, strongly_convex
from symgd.search.effort import Search
from symgd.search.models.curvature import enclose_function, settle_function
from symgd.search.models.forms import derive
from symgd.search.models.lemma import lemma_by_rows, lemma_written, smoothness_by_rows
from symgd.search.models.minimisers import settle_by_margins, sided


def settle_descent(search: Search, claim: Claim) -> Theorem | None:
    match claim:
        case DescentLemma(f):
            return lemma_by_rows(search, claim, smoothness_by_rows(search, f)) or lemma_written(search, claim)
        case Descends():
            return settle_moves(search, claim)
        case DescendsInMean():
            return settle_in_mean(search, claim)
        case MeanDescentLemma(f):
            return in_mean_everywhere(search, claim, upper_beta(search, replace(f, on=Domain())))
        case IsSmooth(f):
            return is_smooth(f, enclose_function(search, Beta(f)))
        case SmoothRows(f, beta):
            return smooth_rows(search, f, beta)
        case AtLeast(Mu(f) as mu) if not f.shapes:
            ends = finite_ends(enclose_function(search, mu), AtLeast)
            return derive(search, claim, Weaker(ends[0].claim.value), ends[0]) if ends else None
        case HasMinimiser(f):
            return ((rows := sided(f)) and settle_by_margins(search, claim, rows)) or _attained(search, f)
    return None


def enclose_offset(search: Search, quantity: Offset) -> list[Theorem]:
    if (bearings := bearings_of(search, f := quantity.f, bits_of(quantity.point))) is None:
        return []
    bearings.locate([quantity.point])
    if isinstance(quantity, MeanGapAfter):
        return bearings.mean_after(quantity, upper_beta(search, f), smooth_rows(search, f))
    if isinstance(quantity, GapAfter):
        return bearings.after(quantity)
    return bearings.offset(quantity) if isinstance(quantity, Gap | Distance) else []


def upper_beta(search: Search, f: Function) -> Theorem | None:
    return next(iter(finite_ends(enclose_function(search, Beta(f)), AtMost)), None)


def bearings_of(search: Search, f: Function, bits: int) -> Bearings | None:
    if (
        f.parameters
        or f.shapes
        or (convex := settle_function(search, IsConvex(f))) is None
        or isinstance(convex.claim, Not)
    ):
        return None
    return Bearings(search, f, convex, strongly_convex(enclose_function(search, Mu(f))), 3 * bits + 128)


def _attained(search: Search, f: Function) -> Theorem | None:
    if (bearings := bearings_of(search, f, bits_of())) is not None:
        starts = [(value,) * len(f.variables) for value in (ONE, ZERO, -ONE)]
        if (theorem := bearings.attained() or (bearings.attained() if bearings.locate(starts) else None)) is not None:
            return theorem
    return never_flat(search, f)
