"""Convexity, β and μ of least squares and logistic regression, from the data's second moments.

The Hessian is mean(φᵢ″·xᵢxᵢᵀ) + the penalty's, and 0 < φᵢ″ ≤ φᵢ″(0). So it is positive semidefinite, and largest at 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from flint import arb, fmpq_mat

from symgd.algebra.derivatives import gradient
from symgd.algebra.points import holds, sign
from symgd.algebra.spectra import Enclosed, extreme_eigenvalue
from symgd.core.balls import ball, from_fmpq, precision, to_ball, to_fraction
from symgd.core.terms import ZERO, Term, num
from symgd.inputs.finite_sum import FiniteSum
from symgd.kernel.models.minimisers import logistic_derivatives
from symgd.results.bound import Bound
from symgd.results.verdict import Point, Status, Verdict, Witness
from symgd.search.models.links import Regression
from symgd.symbolic.conversion import to_sympy
from symgd.wording.decimals import decimal
from symgd.wording.phrases import assignments, shown


def as_bound(quantity: str, value: Enclosed, *reasons: str) -> Bound:
    if value.exact is None:
        return Bound(quantity, to_sympy(num(value.low)), to_sympy(num(value.high)), None, reasons)
    exact = to_sympy(value.exact)
    return Bound(quantity, exact, exact, exact, reasons)


def _hessian_text(model: Regression) -> str:
    penalty = " plus the penalty's diagonal" if any(model.penalty) else ""
    if model.signs is None:
        return f"The Hessian is the same at every point: {model.peak}·XᵀX/n{penalty}."
    return f"The Hessian is the mean of pᵢ(1 − pᵢ)·xᵢxᵢᵀ{penalty}, where 0 < pᵢ < 1 is row i's probability."


def convex(model: Regression, claim: str) -> Verdict:
    reason = "vᵀ(xᵢxᵢᵀ)v = (vᵀxᵢ)² ≥ 0 for every row, so it is positive semidefinite."
    return Verdict(Status.PROVED, claim, (_hessian_text(model), reason))


def largest_curvature(model: Regression) -> tuple[Enclosed, tuple[str, ...]]:
    """sup λmax(∇²f) over any convex set with 0 inside it, and why."""
    value = extreme_eigenvalue(model.hessian(), largest=True)
    if model.signs is None:
        return value, (_hessian_text(model), "β is its largest eigenvalue.")
    return value, (
        _hessian_text(model),
        "pᵢ(1 − pᵢ) ≤ 1/4, with equality at θ = 0, so β is the largest eigenvalue there.",
    )


def least_curvature(model: Regression) -> tuple[Enclosed, tuple[str, ...]]:
    """inf λmin(∇²f) over all of ℝᵈ, and why."""
    if model.signs is None:
        return extreme_eigenvalue(model.hessian(), largest=False), (_hessian_text(model), "μ is its least eigenvalue.")
    reason = (
        "Far out in almost any direction every pᵢ(1 − pᵢ)·xᵢxᵢᵀ tends to 0, which leaves the penalty's least entry."
    )
    return Enclosed.exactly(num(min(model.penalty))), (_hessian_text(model), reason)


def holds_origin(model: FiniteSum) -> bool:
    """Whether 0 is inside the box that is asked about, and not on its edge."""
    ends = ((end, side) for span in model.on.spans.values() for end, side in ((span.low, -1), (span.high, 1)))
    return not model.on.others and all(end is None or sign(end) == side for end, side in ends)


def accept_steeper(
    model: FiniteSum, known: Regression, beta: Term, direction: Sequence[int], claim: str
) -> Verdict | None:
    """Refute β-smoothness, if f bends by more than β along `direction` at 0."""
    names = model.variables
    if not holds_origin(model) or len(direction) != len(names):
        return None
    v = fmpq_mat([list(direction)])
    length = sum(entry * entry for entry in direction)
    bend = num(from_fmpq((v * known.hessian() * v.transpose())[0, 0]) / Fraction(length or 1))
    if not length or sign(bend - beta) != 1:
        return None
    moves = dict(zip(names, map(num, direction), strict=True))
    witness = Witness([Point.of(dict.fromkeys(names, ZERO))], Point.of(moves), {"curvature": to_sympy(bend)})
    reason = f"At θ = 0, in the direction v = {tuple(direction)}, vᵀ∇²f·v/‖v‖² is {shown(bend)}, above {shown(beta)}."
    return Verdict(Status.REFUTED, claim, (reason,), witness)


def accept_failing_start(
    model: FiniteSum, known: Regression, start: Sequence[Fraction], step: Term, claim: str
) -> Verdict | None:
    """Refute the descent lemma, if the step from `start` lowers f by less than η/2·‖∇f‖²."""
    names, point = model.variables, dict(zip(model.variables, map(num, start), strict=True))
    if sign(step) != 1 or not holds(model.on.conditions, point):
        return None

    def value_and_slope(at: list[arb]) -> tuple[arb, list[arb]]:
        if known.signs is not None:
            value, slope, _ = logistic_derivatives(known, at, second=False)
            return value, slope.entries()
        there = dict(zip(names, at, strict=True))
        return ball(model.term, there), [ball(part, there) for part in gradient(model.term, names)]

    with precision(128 if known.signs is not None else 1024):
        size, here = ball(step), list(map(to_ball, start))
        before, slope = value_and_slope(here)
        drop = before - value_and_slope([x - size * g for x, g in zip(here, slope, strict=True)])[0]
        promised = size * sum(g * g for g in slope) / 2
        if not drop < promised:
            return None
        fall, least, gap = (decimal(num(to_fraction(x.mid()))) for x in (drop, promised, promised - drop))
    where = assignments(point)
    reason = f"The step from {where} lowers f by {fall}, which is {gap} short of η/2·‖∇f‖² = {least}."
    return Verdict(Status.REFUTED, claim, (reason,), Witness([Point.of(point)]))
