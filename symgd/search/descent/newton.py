"""Guesses at the minimiser of a convex function, for the kernel to confirm."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from symgd.algebra.derivatives import hessian
from symgd.core.balls import from_fmpq, to_ball, to_fmpq, to_fraction
from symgd.core.budget import Budget
from symgd.core.coordinates import Coordinate, as_ball
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, num
from symgd.descent.landscape import Enclosures
from symgd.descent.numbers import binary
from symgd.kernel.descent.expectation import is_quadratic
from symgd.kernel.descent.guarantees import stationary_box, stationary_point
from symgd.kernel.models.minimisers import distance_to_minimiser
from symgd.search.models.links import Regression
from symgd.search.models.newton import refined, rough_minimiser

_STEPS = 150
_HALVINGS = 200


def locate(budget: Budget, f: Enclosures, starts: Sequence[Sequence[Coordinate]]) -> tuple[list[arb] | None, bool]:
    """A confirmed box around a minimiser, if one is found, and whether it is known to be the only one."""
    lowest = min(([as_ball(x).mid() for x in start] for start in starts), key=lambda point: f.value(point).mid())
    point = _newton(budget, f, lowest)
    if (box := stationary_box(f, list(map(binary, point)))) is not None:
        return box, True
    # At a flat minimum, such as x⁴ has, Newton's method only creeps towards what is usually a simple fraction.
    guess = _solution(f) if is_quadratic(f.landscape) else None
    return stationary_point(f, guess or list(map(_simple, point))), False


def locate_logistic(budget: Budget, model: Regression) -> list[arb] | None:
    """The same for logistic regression on all of ℝᵈ, by matrix products."""
    if (matrix := model.hessian()).rank() < matrix.nrows():
        return None
    point = refined(model, rough_minimiser(model), ctx.prec // 2, budget)
    radius = distance_to_minimiser(model, point)
    return None if radius is None else [x + arb(0, to_ball(radius).upper()) for x in point]


def _newton(budget: Budget, f: Enclosures, point: list[arb]) -> list[arb]:
    inside, size = (*f.landscape.on, *f.landscape.conditions), len(point)
    small = arb((1, -ctx.prec // 2))
    for _ in range(_STEPS):
        budget.check()
        slope, value = f.gradient(point), f.value(point)
        try:
            move = f.hessian(point).solve(arb_mat(size, 1, slope)).entries()
        except ZeroDivisionError:
            move = slope
        if not all(part.is_finite() for part in move):
            break
        last = sum(map(abs, move)) < small * (1 + sum(map(abs, point)))
        for halvings in range(_HALVINGS):
            trial = [(x - part / 2**halvings).mid() for x, part in zip(point, move, strict=True)]
            if f.meets(inside, trial) and (last or f.value(trial) < value):
                point = trial
                break
        else:
            break
        if last:
            break
    return point


def _simple(x: arb) -> Term:
    return num(to_fraction(x).limit_denominator(10_000)) if 1e-6 < abs(x) < 1e100 else ZERO


def _solution(f: Enclosures) -> list[Term] | None:
    """One solution of a quadratic's linear system ∇f = 0, which may be singular."""
    names = f.landscape.variables
    origin = dict.fromkeys(names, ZERO)
    rows = [[*row, -substitute(slope, origin)] for row, slope in zip(hessian(f.whole, names), f.slopes, strict=True)]
    if any(entry.rational is None for row in rows for entry in row):
        return None
    reduced, rank = fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in rows]).rref()
    values = {next(k for k, entry in enumerate(row) if entry): row[-1] for row in reduced.tolist()[:rank]}
    return [num(from_fmpq(values.get(k, fmpq(0)))) for k in range(len(names))]
