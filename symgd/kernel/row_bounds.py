"""From one row to the whole sum, for a model that is defined everywhere and asked about on a box.

A mean of convex functions is convex. And if m ≤ φ″ ≤ M for the link of every row, then the Hessian of the mean lies
between m·XᵀX/n and M·XᵀX/n.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

import sympy
from flint import fmpq_mat

from symgd.calculus.derivatives import hessian
from symgd.core.bound import Bound
from symgd.core.rewriting import as_branch, substitute
from symgd.core.symbolic import from_sympy, to_sympy
from symgd.core.terms import Term, num, subterms
from symgd.core.verdict import Status, Verdict
from symgd.kernel.finite_sums import as_bound, holds_origin
from symgd.kernel.links import diagonal_penalty, to_fmpq
from symgd.kernel.points import sign
from symgd.kernel.spectra import Enclosed, extreme_eigenvalue
from symgd.syntax.finite_sum import FiniteSum
from symgd.syntax.objective import Objective

_FEW = 4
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
        "each row's loss is convex, for all values within the range of the data"
        if model.linear is None
        else f"each row's loss is {model.linear.link}, a convex function of a linear score {model.linear.score}"
    )
    return Verdict(Status.PROVED, claim, (first, "the regularizer is convex, and so is a sum of convex functions"))


def bounds_by_rows(model: FiniteSum, beta: Measure, mu: Measure) -> dict[str, Bound]:
    """β, μ and L of a model with a linear score. `beta` and `mu` give those of a plain formula."""
    linear, links = model.linear, row_functions(model)
    assert linear is not None
    most, least = _outer([beta(f).upper for f in links], 1), _outer([mu(f).lower for f in links], -1)
    highs: Sequence[Fraction | None] | None = diagonal_penalty(model)
    lows = highs
    if highs is None or lows is None:
        penalty = Objective(model.regularizer, model.variables)
        highs = [_outer([beta(penalty).upper], 1)] * len(model.variables)
        lows = [_outer([mu(penalty).lower], -1)] * len(model.variables)

    def eigenvalue(scale: Fraction | None, diagonal: Sequence[Fraction | None], largest: bool) -> Enclosed | None:
        weights = [weight for weight in diagonal if weight is not None]
        if scale is None or len(weights) < len(diagonal):
            return None
        # The shift makes the matrix positive semidefinite.
        shift = max(-scale, 0) * sum(row[k] for k, row in enumerate(linear.gram)) + max(-min(weights), 0)
        matrix = fmpq_mat([[to_fmpq(scale * entry) for entry in row] for row in linear.gram])
        for k, weight in enumerate(weights):
            matrix[k, k] += to_fmpq(weight + shift)
        found = extreme_eigenvalue(matrix, largest)
        return Enclosed(found.low - shift, found.high - shift, found.exact and found.exact - shift)

    reached = _bend_at_origin(model, links) if holds_origin(model) and highs is lows else None
    ends = (f"{end}" if end is not None else infinite for end, infinite in ((least, "-∞"), (most, "∞")))
    reason = "the loss is φ(θᵀx), with φ″ from {} to {}; the Hessian lies between those multiples of XᵀX/n".format(
        *ends
    )
    steepest = eigenvalue(least if reached is None else reached, lows, True), eigenvalue(most, highs, True)
    flattest = eigenvalue(least, lows, False), eigenvalue(most, highs, False)
    below = _larger(steepest[0], _negated(flattest[1]))
    above = steepest[1] and flattest[0] and _larger(steepest[1], _negated(flattest[0]))
    pairs = {"β": steepest, "μ": flattest, "L": (below, above)}
    return {name: _between(name, low, high, reason) for name, (low, high) in pairs.items()}


def _bend_at_origin(model: FiniteSum, links: Sequence[Objective]) -> Fraction | None:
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
    return Verdict(Status.PROVED, claim, (*bound.reasons, f"the least such constant is known: {bound}"))


def accept_descent(bound: Bound, step: Term, claim: str) -> Verdict | None:
    """Prove the descent lemma from a β that holds on all of ℝᵈ, if 0 < η ≤ 1/β."""
    smooth = accept_within(bound, 1 / step, claim) if sign(step) == 1 else None
    if smooth is None:
        return None
    reason = "so f(w + d) <= f(w) + ∇f(w)ᵀd + ‖d‖²/(2η), and d = −η∇f(w) gives the lemma"
    return Verdict(Status.PROVED, claim, (*smooth.reasons, reason))
