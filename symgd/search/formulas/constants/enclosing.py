"""Theorems on both ends of β, μ or L, for a written-out formula."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from dataclasses import replace

from symgd.algebra.normal import same
from symgd.core.errors import Undecided
from symgd.core.terms import ZERO, Term, subterms
from symgd.kernel.formulas.claims import Curved
from symgd.kernel.formulas.convexity import Restate
from symgd.kernel.formulas.curvature import (
    Beta,
    Bowl,
    Constant,
    Curvature,
    Larger,
    Mu,
    Quadratic,
    Reached,
    constant_hessian,
    larger,
)
from symgd.kernel.formulas.semidefinite import LARGE, blocks, extreme_eigenvalue, rational
from symgd.kernel.theorems import AtLeast, AtMost, End, Rejected, Theorem, given, infer
from symgd.search.effort import HEAVY, LIGHT, Report, Search
from symgd.search.formulas.constants.composing import by_composition, textbook_bound
from symgd.search.formulas.constants.curvature_from_above import supremum
from symgd.search.formulas.constants.curvature_from_below import Estimate
from symgd.search.formulas.constants.eigenvalues import around_largest, closed_eigenvalues

_SHORT, _LONG = 40, 150
"""Numbers of subterms: up to one a search may find a closed form, and from the other it is slow to start."""
_LARGEST = 400_000
"""The largest Hessian that is written out, as its entries times the subterms of f."""


def suited(search: Search, constant: Constant) -> Constant:
    """The constant as a formula in the parameters where there is one, and otherwise as one number for all of them."""
    has_formula = not constant.f.parameters or all(_of_quadratic(search, part) for part in _parts(constant))
    return constant if has_formula else replace(constant, uniform=True)


def enclose_constant(search: Search, constant: Constant, report: Report = lambda theorems: None) -> list[Theorem]:
    if isinstance(constant, Beta | Mu):
        return _of_quadratic(search, constant) or _by_search(search, constant, report)
    first, second = _parts(constant)
    above = enclose_constant(search, first, lambda theorems: report(of_both(constant, theorems, [])))
    low = end_of(above, AtLeast)
    below = _of_quadratic(search, second)
    # It is enough that the other end of the spectrum stays within the first.
    is_quick = not below and _is_small(Curvature.of(second))
    if is_quick and isinstance(low, Term) and (within := search.by(AtMost(second, low), Bowl(), LIGHT)):
        below = [within]
    elif not below and low != math.inf:
        below = _by_search(search, second, lambda theorems: report(of_both(constant, above, theorems)))
    return of_both(constant, above, below)


def end_of(theorems: list[Theorem], kind: type[AtLeast | AtMost]) -> End:
    """The end of that kind that the theorems give a quantity."""
    values = (theorem.claim.value for theorem in theorems if type(theorem.claim) is kind)
    return next(values, -math.inf if kind is AtLeast else math.inf)


def of_both(constant: Constant, above: list[Theorem], below: list[Theorem]) -> list[Theorem]:
    """The ends of L, from those of the β of f and of −f."""
    found = []
    for kind in (AtLeast, AtMost):
        ends = end_of(above, kind), end_of(below, kind)
        if (value := larger(*ends, constant.f)) != end_of([], kind):
            found.append(infer(kind(constant, value), Larger(ends), given(*above, *below)))
    return found


def _parts(constant: Constant) -> list[Beta | Mu]:
    if isinstance(constant, Beta | Mu):
        return [constant]
    return [Beta(f, constant.uniform) for f in (constant.f, -constant.f)]


def _of_quadratic(search: Search, constant: Beta | Mu) -> list[Theorem]:
    question = Curvature.of(constant)
    with contextlib.suppress(Rejected, Undecided):
        low, high = _largest_eigenvalue(question)
        values = (low, high) if isinstance(constant, Beta) else (-high, -low)
        room = search.insist(Curved(ZERO, ZERO, question.variables, question.domain))
        if room is not None and isinstance(room.rule, Restate):
            claims = AtLeast(constant, values[0]), AtMost(constant, values[1])
            ends = [search.insist_by(claim, Quadratic(room.rule)) for claim in claims]
            return [end for end in ends if end is not None]
    return []


def _largest_eigenvalue(question: Curvature) -> tuple[Term, Term]:
    """Of a quadratic: twice, and tidied if the kernel can see that to be the same; or else a number on each side."""
    matrix, domain = constant_hessian(question), question.domain
    if max(map(len, blocks(matrix)), default=0) > LARGE:
        return around_largest(rational(matrix))
    top = extreme_eigenvalue(matrix, domain)
    values = None if top.op in ("num", "root") else closed_eigenvalues(matrix, domain)
    top = values[-1] if values and same(values[-1], top, domain) else top
    return top, top


def _by_search(search: Search, constant: Beta | Mu, report: Report) -> list[Theorem]:
    kinds: tuple[Callable[[Beta | Mu, End], AtLeast | AtMost], ...] = (AtLeast, AtMost)
    inner, outer = kinds if isinstance(constant, Beta) else kinds[::-1]

    def theorems(estimate: Estimate) -> list[Theorem]:
        low, high = (end if isinstance(constant, Beta) else -end for end in (estimate.low, estimate.high))
        found = [
            estimate.evidence and search.by(inner(constant, low), Reached(estimate.evidence), LIGHT),
            search.by(outer(constant, high), Bowl(), LIGHT) if isinstance(high, Term) else None,
        ]
        return [theorem for theorem in found if theorem]

    return theorems(_estimate(search, Curvature.of(constant), lambda estimate: report(theorems(estimate))))


def _is_small(question: Curvature) -> bool:
    count = len(question.variables)
    return count == 1 or (count < 4 and sum(1 for _ in subterms(question.f)) <= _LONG)


def _estimate(search: Search, question: Curvature, report: Callable[[Estimate], None]) -> Estimate:
    """A small function is searched first. A large one is read by its structure, and searched where that has a hope."""
    count, size = len(question.variables), sum(1 for _ in subterms(question.f))
    if _is_small(question):
        return supremum(search, question, HEAVY, report, lambda: textbook_bound(search, question))
    known = by_composition(search, question, report)
    is_boxed = count <= 6 and all(question.domain.span(name).bounded for name in question.variables)
    if known.closed or (count > 12 and known.is_tight()) or count**2 * size > _LARGEST:
        return known
    if not isinstance(known.high, Term) or ((is_boxed or count < 4) and not known.is_tight()):
        return supremum(search, question, HEAVY, report, known)
    return supremum(search, question, LIGHT, report, known) if size <= _SHORT and count <= 8 else known
