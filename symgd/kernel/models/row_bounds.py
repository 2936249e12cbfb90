"""From one row to the whole sum, for a model that is defined everywhere and asked about on a box.

A mean of convex functions is convex. And if m ≤ φ″ ≤ M for the link of every row, then the Hessian of the mean lies
between m·XᵀX/n and M·XᵀX/n.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

import sympy
from flint import arb, fmpq_mat

from symgd.algebra.derivatives import hessian
from symgd.algebra.points import sign
from symgd.algebra.spectra import Enclosed, extreme_eigenvalue, largest_eigenvalue
from symgd.core.balls import precision, to_fmpq, to_fraction
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import Term, num, subterms
from symgd.descent.landscape import Enclosures, Landscape
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.kernel.models.finite_sums import as_bound, holds_origin
from symgd.results.bound import Bound
from symgd.results.verdict import Status, Verdict
from symgd.search.models.links import diagonal_penalty
from symgd.symbolic.conversion import from_sympy, to_sympy
from symgd.wording.phrases import shown

_FEW = 4
_MAX_ENTRIES = 200_000
Measure = Callable[[Objective], Bound]


def row_functions(model: FiniteSum) -> list[Objective]:
    """Every row's loss, or its link: one function for each of a few labels, or one with columns as parameters."""
    linear = model.linear
    term, variables = (model.loss, model.variables) if linear is None else (linear.link, (linear.score,))
    columns = [name for name in model.columns if name in term.free]
    groups = model.data.distinct(columns)
    if len(groups) <= _FEW:
        return [Objective(substitute(term, model.row(rows[0])), variables) for rows in groups.values()]
    return [Objective(term, variables, columns, {name: model.data[name].extremes for name in columns})]


def convex_by_rows(model: FiniteSum, convex: Callable[[Objective], Verdict], claim: str) -> Verdict | None:
    parts = [*row_functions(model), Objective(model.regularizer, model.variables)]
    if not all(convex(part).status is Status.PROVED for part in parts):
        return None
    first = (
        "Each row's loss is convex, for all values within the range of the data."
        if model.linear is None
        else f"Each row's loss is {model.linear.link}, a convex function of a linear score {model.linear.score}."
    )
    return Verdict(Status.PROVED, claim, (first, "The regularizer is convex, and so is a sum of convex functions."))


def bound_by_rows(model: FiniteSum, name: str, beta: Measure, mu: Measure) -> Bound:
    """β, μ or L of a model with a linear score. `beta` and `mu` give those of a plain formula."""
    assert model.linear is not None
    gram, links, diagonal = model.linear.gram, row_functions(model), diagonal_penalty(model)

    @cache
    def limits(side: int) -> tuple[Fraction | None, Sequence[Fraction | None]]:
        """The limits, on one side, of φ″ and of the regularizer's curvature in each variable."""

        def end(functions: Sequence[Objective]) -> Fraction | None:
            return _outer([beta(f).upper if side > 0 else mu(f).lower for f in functions], side)

        return end(links), diagonal or [end([Objective(model.regularizer, model.variables)])] * len(gram)

    def steepest() -> tuple[Enclosed | None, Enclosed | None]:
        high = _eigenvalue(gram, *limits(1), largest=True)
        if holds_origin(model) and diagonal and _bend_at_origin(links) == limits(1)[0] and high is not None:
            return high, high
        return _steepest_at_origin(model) or _eigenvalue(gram, *limits(-1), largest=True), high

    def flattest() -> tuple[Enclosed | None, Enclosed | None]:
        return _eigenvalue(gram, *limits(-1), largest=False), _eigenvalue(gram, *limits(1), largest=False)

    low, high = flattest() if name == "μ" else steepest()
    if name == "L":
        least, most = flattest()
        low, high = _larger(low, _negated(most)), high and least and _larger(high, _negated(least))
    sides = {"β": (1,), "μ": (-1,), "L": (-1, 1)}[name]
    facts = [f"φ″ {'<=' if side > 0 else '>='} {shown(num(c))}" for side in sides if (c := limits(side)[0]) is not None]
    reason = f"Each row's loss is φ(θᵀx), with {' and '.join(facts)}, so that multiple of XᵀX/n bounds the Hessian."
    return _between(name, low, high, reason if facts else "No bound on the curvature of one row's loss was proved.")


def _eigenvalue(
    gram: Sequence[Sequence[Fraction]], scale: Fraction | None, diagonal: Sequence[Fraction | None], largest: bool
) -> Enclosed | None:
    """An extreme eigenvalue of scale·gram + diagonal; None if a part is unbounded."""
    weights = [weight for weight in diagonal if weight is not None]
    if scale is None or len(weights) < len(diagonal):
        return None
    # The shift makes the matrix positive semidefinite.
    trace, nothing = sum(row[k] for k, row in enumerate(gram)), Fraction(0)
    shift = max(-scale, nothing) * trace + max(-min(weights), nothing)
    matrix = fmpq_mat([[to_fmpq(scale * entry) for entry in row] for row in gram])
    for k, weight in enumerate(weights):
        matrix[k, k] += to_fmpq(weight + shift)
    found = extreme_eigenvalue(matrix, largest)
    return Enclosed(found.low - shift, found.high - shift, found.exact and found.exact - shift)


def _steepest_at_origin(model: FiniteSum) -> Enclosed | None:
    """λmax(∇²f(0)), if 0 is in the box, f is analytic there, and the sum over the rows is affordable."""
    origin = [arb(0)] * len(model.variables)
    if not holds_origin(model) or model.rows * len(origin) ** 2 > _MAX_ENTRIES:
        return None
    with precision(128):
        at = Enclosures(Landscape.of(model, {}))
        top = largest_eigenvalue(at.hessian(origin)) if at.analytic(origin) else arb.nan()
        return Enclosed(to_fraction(top.lower()), to_fraction(top.upper())) if top.is_finite() else None


def _bend_at_origin(links: Sequence[Objective]) -> Fraction | None:
    """The least φ″(0) of any row, when the links are analytic there and each value is a rational."""
    if any(as_branch(part) is not None for f in links for part in subterms(f.term)):
        return None
    if not all(condition.positive_by_form for f in links for condition in f.conditions):
        return None
    bends = [substitute(hessian(f.term, f.variables)[0][0], {f.variables[0]: 0}) for f in links]
    return min(bend.value for bend in bends) if all(bend.op == "num" for bend in bends) else None


def _outer(ends: Sequence[sympy.Expr], side: int) -> Fraction | None:
    """A rational beyond all of the ends, on that side; None if there is none."""
    if any(end.is_infinite or end.free_symbols for end in ends):
        return None
    values = [Enclosed.exactly(from_sympy(end).term) for end in ends]
    return max(value.high for value in values) if side > 0 else min(value.low for value in values)


def _between(quantity: str, low: Enclosed | None, high: Enclosed | None, reason: str) -> Bound:
    if low is not None and low == high:
        return as_bound(quantity, low, reason)
    lower = -sympy.oo if low is None else to_sympy(num(low.low))
    return Bound(quantity, lower, sympy.oo if high is None else to_sympy(num(high.high)), None, (reason,))


def _negated(value: Enclosed | None) -> Enclosed | None:
    return value and Enclosed(-value.high, -value.low, value.exact and -value.exact)


def _larger(first: Enclosed | None, second: Enclosed | None) -> Enclosed | None:
    """The maximum of two lower ends, where None is -∞."""
    if first is None or second is None:
        return first or second
    if first.low >= second.high or second.low >= first.high:
        return first if first.low >= second.high else second
    return Enclosed(max(first.low, second.low), max(first.high, second.high))


def accept_within(bound: Bound, beta: Term, claim: str) -> Verdict | None:
    """Prove β-smoothness from a certified bound on the least such β."""
    if bound.upper.is_infinite or sign(beta - from_sympy(bound.upper).term) not in (0, 1):
        return None
    return Verdict(Status.PROVED, claim, (*bound.reasons, f"That gives {bound}."))


def accept_descent(bound: Bound, step: Term, claim: str) -> Verdict | None:
    """Prove the descent lemma from a β that holds on all of ℝᵈ, if 0 < η ≤ 1/β."""
    smooth = accept_within(bound, 1 / step, claim) if sign(step) == 1 else None
    if smooth is None:
        return None
    reason = "So f(w + d) <= f(w) + ∇f(w)ᵀd + ‖d‖²/(2η), and d = −η∇f(w) gives the lemma."
    return Verdict(Status.PROVED, claim, (*smooth.reasons, reason))
