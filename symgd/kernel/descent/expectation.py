"""The descent inequality of SGD: E f(w − ηg) ≤ f(w) − η‖∇f(w)‖² + (βη²/2)·E‖g‖².

The expectation is over the batch, and g is its mean gradient. One step may go uphill; the inequality is about the mean
of all the steps that could have been drawn.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import sympy
from flint import arb

from symgd.algebra.derivatives import hessian
from symgd.core.balls import ball, precision
from symgd.core.budget import Budget
from symgd.core.coordinates import Coordinate, as_ball, dot
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.terms import Term
from symgd.descent.landscape import Enclosures, Landscape
from symgd.kernel.descent.steps import at_least, witness
from symgd.results.bound import Bound
from symgd.results.verdict import Status, Verdict
from symgd.wording.balls import about, approximately
from symgd.wording.phrases import shown

LEFT, RIGHT = "E f(w − ηg)", "f(w) − η‖∇f(w)‖² + (βη²/2)·E‖g‖²"
_MOST_BATCHES = 100_000


def claim(steps: int) -> str:
    return f"descent in expectation, {LEFT} ≤ {RIGHT}, at every step of the run ({steps:,})"


def is_quadratic(landscape: Landscape) -> bool:
    if landscape.columns or landscape.kinked or landscape.conditions:
        return False
    return not any(entry.free for row in hessian(landscape.term, landscape.variables) for entry in row)


def work(landscape: Landscape, sampled: Landscape, batch: int) -> int | None:
    """The operations that averaging takes at one point, or None if there are too many batches to list."""
    draws = 1 if is_quadratic(landscape) else batch
    if draws > 20 or (draws > 1 and sampled.size**draws > _MOST_BATCHES):
        return None
    return sampled.size * sampled.operations + sampled.size**draws * landscape.size * landscape.operations


def covered(landscape: Landscape, beta: Term, smoothness: Bound | None) -> bool:
    """Whether f's `smoothness` gives the inequality at every point: average f(w + d) ≤ f(w) + ∇fᵀd + (β/2)‖d‖²."""
    return smoothness is not None and landscape.unconstrained and at_least(beta, smoothness)


class _Averages:
    def __init__(self, landscape: Landscape, sampled: Landscape, batch: int) -> None:
        self.f, self.rows, self.batch = Enclosures(landscape), Enclosures(sampled), batch
        self.quadratic = is_quadratic(landscape)

    def sides(self, point: Sequence[Coordinate], eta: arb, beta: arb) -> tuple[arb | None, arb]:
        """The left side is None when f is undefined where some batch leads."""
        f, batch = self.f, self.batch
        w = list(map(as_ball, point))
        try:
            slopes, value = self.rows.row_gradients_at(point), f.value_at(point)
        except (DomainError, LimitError, Undecided):
            return arb.nan(), arb.nan()
        full = [sum(parts) / len(slopes) for parts in zip(*slopes, strict=True)]
        square = dot(full, full)
        # The mean of b independent draws has 1/b of the variance of one.
        moment = square + (sum(dot(g, g) for g in slopes) / len(slopes) - square) / batch
        right = value - eta * square + beta * eta * eta * moment / 2
        draws, left = 1 if self.quadratic else batch, arb(0)
        for drawn in product(slopes, repeat=draws):
            landing = [x - eta * sum(parts) / draws for x, *parts in zip(w, *drawn, strict=True)]
            inside = f.meets(f.landscape.conditions, landing)
            if inside is False:
                return None, right
            left += f.value(landing) / len(slopes) ** draws if inside else arb.nan()
        if draws < batch:
            # A quadratic's mean exceeds its value at the mean by an amount that is linear in the variance.
            central = f.value([x - eta * part for x, part in zip(w, full, strict=True)])
            left = central + (left - central) / batch
        return left, right


def audit(
    budget: Budget,
    landscapes: tuple[Landscape, Landscape],
    batch: int,
    beta: Term,
    smoothness: Bound | None,
    bits: int,
    steps: dict[int, tuple[Sequence[Coordinate], Term]],
    taken: int,
) -> Verdict:
    """Average over the rows at each of `steps`, which maps t to the point before step t and η, a term in t."""
    landscape, stated = landscapes[0], claim(taken)
    averages, everywhere = _Averages(*landscapes, batch), covered(landscape, beta, smoothness)
    reasons = [f"f is β-smooth everywhere for β = {shown(beta)}, so it holds from any point."] * everywhere
    if everywhere:
        budget.offer(Verdict(Status.PROVED, stated, tuple(reasons)))
    confirmed = []
    for t, (point, eta) in steps.items():
        for factor in (1,) if everywhere else (1, 3, 12):
            budget.check()
            with precision(factor * (2 * bits + 64)):
                left, right = averages.sides(point, ball(eta, {"t": arb(t)}), ball(beta))
                if left is None:
                    shown_sides = "f is undefined where one of the batches leads"
                elif left.is_finite() and right.is_finite():
                    shown_sides = f"the left side is {approximately(left)} and the right {approximately(right)}"
                else:
                    continue
                if left is None or left > right:
                    where = f"It fails at step {t}, from {about(landscape.variables, point)} with β = {shown(beta)}:"
                    found = witness(landscape, point, {"step": sympy.Integer(t)})
                    return Verdict(Status.REFUTED, stated, (where, f"{shown_sides}."), found)
                if left <= right:
                    confirmed.append(f"at step {t} {shown_sides}")
                    break
    if not everywhere and len(confirmed) < taken:
        return Verdict.unknown(stated, f"Averaging over the rows settled {len(confirmed):,} of the steps.")
    if confirmed:
        count = f"{len(confirmed):,} of the steps" if everywhere else f"every step, with β = {shown(beta)}"
        reasons.append(f"The mean over all {landscapes[1].size:,} rows was checked at {count}; {confirmed[0]}.")
    return Verdict(Status.PROVED, stated, (*reasons, "A single step may still go uphill."))
