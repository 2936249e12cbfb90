"""Convexity, β, μ and L of a finite sum: from one row where that is enough, and otherwise from the sum written out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb

from symgd.algebra.points import sign
from symgd.core.balls import dot, precision, to_fraction
from symgd.core.budget import Budget, OutOfTime
from symgd.core.errors import DomainError
from symgd.core.function import Function
from symgd.core.terms import Term, num
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex, Mu
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.properties import (
    BendAtOrigin,
    Bracket,
    Bracketed,
    ByEnd,
    ConvexRows,
    as_formula,
    has_room,
)
from symgd.kernel.models.rows import Form, mean_of
from symgd.kernel.theorems import AtLeast, AtMost, Not, Rejected, Theorem, Weaker, given, infer
from symgd.search.effort import LIGHT, Report, Search
from symgd.search.formulas.constants.enclosing import enclose_constant, end_of, of_both
from symgd.search.formulas.deciding import settle_curvature
from symgd.search.models.forms import can_be_written, derive, form_of, has_short_form, of_sum
from symgd.search.models.links import regression
from symgd.search.models.spectra import Enclosed, eigenvalue_end
from symgd.search.models.steepest import steep_directions
from symgd.search.prover import Prover

_SHORT = 12
"""Up to this many rows, the sum written out may give an exact constant where one row gives only bounds."""
_MAX_ENTRIES = 200_000


def settle_function(search: Search, claim: IsConvex | AtMost[Beta]) -> Theorem | None:
    """For a formula or a finite sum."""
    f = claim.f if isinstance(claim, IsConvex) else claim.of.f
    return (f.mean and settle_by_rows(search, claim)) or settle_written(search, claim)


def settle_written(search: Search, claim: IsConvex | AtMost[Beta]) -> Theorem | None:
    if (f := claim.f if isinstance(claim, IsConvex) else claim.of.f).mean is None:
        return settle_curvature(search, claim)
    theorem = settle_curvature(search, as_formula(claim)) if can_be_written(f) else None
    return theorem and of_sum(f, theorem)


def enclose_function(search: Search, constant: Constant, report: Report = lambda theorems: None) -> list[Theorem]:
    """For a formula or a finite sum."""
    found = enclose_by_rows(search, constant, report) if constant.f.mean else None
    return enclose_written(search, constant, report) if found is None else found


def enclose_written(
    search: Search,
    constant: Constant,
    report: Report = lambda theorems: None,
    enclose: Callable[[Search, Constant, Report], list[Theorem]] = enclose_constant,
) -> list[Theorem]:
    if (f := constant.f).mean is None:
        return enclose(search, constant, report)

    def lifted(theorems: list[Theorem]) -> list[Theorem]:
        return [of_sum(f, theorem) for theorem in theorems]

    if not can_be_written(f):
        return []
    return lifted(enclose(search, as_formula(constant), lambda theorems: report(lifted(theorems))))


def settle_by_rows(search: Search, claim: IsConvex | AtMost[Beta]) -> Theorem | None:
    if isinstance(claim, IsConvex):
        form = _form(claim.f)
        return derive(search, claim, ConvexRows(form)) if form else None
    if not isinstance(claim.value, Term) or claim.value.free or (rows := Rows.of(search, claim.of.f)) is None:
        return None
    if (upper := rows.outer(claim.of)) is not None:
        with suppress(Rejected):
            return infer(claim, Weaker(upper.claim.value), given(upper))
    known, bracket = regression(rows.f), rows.bracket(1)[0]
    if known is not None and bracket is not None and has_room(rows.f, "origin"):
        for direction in map(tuple, steep_directions(known)):
            if sign((bend := bracket.along(rows.f, direction)) - claim.value) == 1:
                lower = derive(search, AtLeast(claim.of, bend), Bracketed(bracket, "origin", direction))
                return lower and derive(search, Not(claim), ByEnd(bend), lower)
    return None


def enclose_by_rows(search: Search, constant: Constant, report: Report = lambda theorems: None) -> list[Theorem] | None:
    """None leaves the question to the sum written out."""
    if (rows := Rows.of(search, f := constant.f)) is None:
        return None
    if isinstance(constant, Beta | Mu):
        found = rows.ends(constant)
    else:
        above, opposite = rows.ends(Beta(f, constant.uniform)), rows.negated()
        beta = Beta(opposite.f, constant.uniform)
        below = (
            list(filter(None, [opposite.outer(beta)])) if _is_exact(above) and regression(f) else opposite.ends(beta)
        )
        found = of_both(constant, above, below)
    if not _is_exact(found) and mean_of(f).data.rows <= _SHORT and len(f.variables) <= 3:
        report(found)
        with suppress(OutOfTime, DomainError):
            written = enclose_written(Prover(Budget(search.budget.remaining / 2)), constant)
            return written if _is_exact(written) else _best_ends(written, found)
    return found


def _is_exact(theorems: list[Theorem]) -> bool:
    lows, highs = ({t.claim.value for t in theorems if type(t.claim) is kind} for kind in (AtLeast, AtMost))
    return bool((lows | {-math.inf}) & (highs | {math.inf}))


def _best_ends(first: list[Theorem], second: list[Theorem]) -> list[Theorem]:
    """For each end, the theorems of the first list if they are tighter, and otherwise those of the second."""
    found = []
    for kind, side in ((AtMost, -1), (AtLeast, 1)):
        new, old = end_of(first, kind), end_of(second, kind)
        is_tighter = isinstance(new, Term) and (not isinstance(old, Term) or sign(new - old) == side)
        found += [theorem for theorem in (first if is_tighter else second) if type(theorem.claim) is kind]
    return found


def _form(f: Function) -> Form | None:
    """None unless f has no parameters, is defined everywhere, and is asked about on a box with an inside."""
    if f.mean is None or f.parameters or not f.variables or not has_room(f, "everywhere"):
        return None
    if (known := regression(f)) is not None:
        return form_of(f) if known.signs is not None else replace(form_of(f), classes=())
    return None if f.conditions or mean_of(f).conditions or has_short_form(f) else form_of(f)


class Rows:
    """The ends of β and μ that a model's links give. `limits` are the largest (1) and least (-1) φ″, if known."""

    def __init__(self, search: Search, f: Function, form: Form, limits: dict[int, Fraction]) -> None:
        self.search, self.f, self.form, self.limits = search, f, form, limits
        self.bracket = cache(self._bracket)

    @staticmethod
    def of(search: Search, f: Function) -> Rows | None:
        if (form := _form(f)) is None or form.score is None:
            return None
        if (known := regression(f)) is None:
            return Rows(search, f, form, {})
        return Rows(search, f, form, {1: known.peak, -1: known.peak if known.signs is None else Fraction(0)})

    def negated(self) -> Rows:
        """Of −f. For a convex link, the limit 0 is enough for L."""
        score, weights = self.form.score, tuple(-weight for weight in self.form.weights)
        form = replace(self.form, score=score and replace(score, link=-score.link), weights=weights)
        return Rows(self.search, -self.f, form, {1: Fraction(0), -1: -self.limits[1]} if self.limits else {})

    def ends(self, constant: Beta | Mu) -> list[Theorem]:
        return [end for end in (self.outer(constant), next(filter(None, self._inner(constant)), None)) if end]

    def outer(self, constant: Beta | Mu) -> Theorem | None:
        side = 1 if isinstance(constant, Beta) else -1
        bracket, known = self.bracket(side)
        kind = AtMost if side > 0 else AtLeast
        if bracket is None:
            return None
        return derive(self.search, kind(constant, eigenvalue_end(bracket, constant, side)), Bracketed(bracket), *known)

    def _inner(self, constant: Beta | Mu) -> Iterator[Theorem | None]:
        """The other end, by the ways that may give it, the tightest first."""
        side, kind = (-1, AtLeast) if isinstance(constant, Beta) else (1, AtMost)
        peak, flat = self.bracket(-side)[0], bool(self.limits) and self.limits[1] == self.limits[-1]
        where = "origin" if side < 0 else "far"
        if peak and not flat and has_room(self.f, where) and self.form.weights and (self.limits or side < 0):
            claim = kind(constant, eigenvalue_end(peak, constant, side))
            rule = Bracketed(peak, "origin" if side < 0 else "far")
            yield derive(self.search, claim, rule) if self.limits else derive(self.search, claim, rule, most=LIGHT)
        if isinstance(constant, Beta) and not flat:
            yield self._at_origin(constant)
        bracket, known = self.bracket(side)
        if bracket is not None:
            yield derive(
                self.search, kind(constant, eigenvalue_end(bracket, constant, side)), Bracketed(bracket), *known
            )

    def _at_origin(self, beta: Beta) -> Theorem | None:
        """Along the top eigenvector of ∇²f(0), if the sum over the rows is affordable."""
        size, f = len(self.f.variables), self.f
        if not has_room(f, "origin") or mean_of(f).data.rows * size**2 > _MAX_ENTRIES:
            return None
        with precision(128), suppress(Rejected):
            at, origin = evaluator(f, None), [arb(0)] * size
            entries = at.hessian(origin).entries() if at.analytic(origin) else [arb.nan()]
            if all(entry.is_finite() for entry in entries):
                unit = max(arb((1, -9999)), *(entry.abs_upper() for entry in entries))
                top = np.linalg.eigh(np.array([float(entry / unit) for entry in entries]).reshape(size, size))[1][:, -1]
                direction = tuple(round(x * 2**52) for x in top)
                along = list(map(arb, direction))
                bend = dot([a * b for a in along for b in along], entries) / dot(along, along)
                # The rule sums the same in another order, and so rounds it otherwise.
                for low in [bend] * bend.is_exact() + [(bend - 2**20 * bend.rad() - unit / 2**100).lower()]:
                    with suppress(Rejected):
                        return infer(AtLeast(beta, num(to_fraction(low))), BendAtOrigin(direction))
        return None

    def _bracket(self, side: int) -> tuple[Bracket | None, list[Theorem]]:
        """The bracket that f curves no more (1) or no less (-1) than, and theorems for its premises."""
        if self.limits:
            return Bracket(self.form, self.limits[side]), []
        scale, of_links = self._limit(self.form.links(self.f), side)
        rest = self.form.rest(self.f)
        slack, of_rest = (Fraction(0), []) if scale is None or not rest.term.free else self._limit([rest], side)
        return None if scale is None or slack is None else Bracket(self.form, scale, slack), [*of_links, *of_rest]

    def _limit(self, formulas: list[Function], side: int) -> tuple[Fraction | None, list[Theorem]]:
        """A rational beyond the β (1) or the μ (-1) of each formula, with the theorems that say so."""
        kind, ends = AtMost if side > 0 else AtLeast, []
        for g in formulas:
            found: list[list[Theorem]] = [[]]
            with suppress(OutOfTime, DomainError):
                constant = (Beta if side > 0 else Mu)(g, bool(g.parameters))
                found.append(enclose_constant(Prover(Budget(self.search.budget.remaining / 2)), constant, found.append))
            if not isinstance(end_of(found[-1], kind), Term):
                return None, []
            ends.append(next(theorem for theorem in found[-1] if type(theorem.claim) is kind))
        values = [Enclosed.exactly(end.claim.value) for end in ends]
        limit = max(value.high for value in values) if side > 0 else min(value.low for value in values)
        return limit, [infer(kind(e.claim.of, num(limit)), Weaker(e.claim.value), given(e)) for e in ends]
