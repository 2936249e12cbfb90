"""The hypotheses and conclusions of the convergence theorems, for one run.

`beta` and `mu` are the objective's own proved constants. Every function here that takes a minimiser is for a convex f.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, arb_mat

from symgd.algebra.points import sign
from symgd.core.balls import ball, precision, to_ball, to_fraction
from symgd.core.coordinates import Coordinate, as_ball, as_term, dot
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.terms import ZERO, Term
from symgd.descent.landscape import Enclosures
from symgd.kernel.descent.steps import at_least
from symgd.results.bound import Bound
from symgd.results.ends import finite
from symgd.results.verdict import Status, Verdict
from symgd.search.models.links import Regression
from symgd.wording.balls import about
from symgd.wording.phrases import shown

SMOOTH, SMALL_STEP, ATTAINED = "f is β-smooth", "the step is at most 1/β", "f has a minimiser"
STRONGLY_CONVEX, SMOOTH_ROWS = "f is μ-strongly convex", "each row's loss is convex and smooth"
_FAR = 100_000
"""An end past 2^±_FAR is rounded outwards, since it is written as an exact rational."""


def smooth(beta: Bound) -> Verdict:
    if finite(beta.upper) is not None:
        return Verdict(Status.PROVED, SMOOTH, (str(beta), *beta.reasons))
    status = Status.REFUTED if beta.lower is sympy.oo else Status.UNKNOWN
    return Verdict(status, SMOOTH, (str(beta), *beta.reasons))


def small_step(eta: Term, beta: Bound) -> Verdict:
    reasons = (f"η = {shown(eta)} and {beta}",)
    if at_least(1 / eta, beta):
        return Verdict(Status.PROVED, SMALL_STEP, reasons)
    ends = [end for end in map(finite, (beta.lower, beta.exact)) if end is not None]
    above = beta.lower is sympy.oo or any(sign(eta * end - 1) == 1 for end in ends)
    return Verdict(Status.REFUTED if above else Status.UNKNOWN, SMALL_STEP, reasons)


def strongly_convex(mu: Bound) -> Term | None:
    """A positive μ that the bound proves."""
    low = finite(mu.lower)
    return low if low is not None and sign(low) == 1 else None


def strong(mu: Bound) -> Verdict | None:
    return None if strongly_convex(mu) is None else Verdict(Status.PROVED, STRONGLY_CONVEX, (str(mu), *mu.reasons))


def stationary_box(f: Enclosures, guess: Sequence[Coordinate]) -> list[arb] | None:
    """A small box inside the domain that holds a zero of ∇f, and where ∇²f is invertible unless it is one point.

    By the mean value theorem w ↦ w − ∇²f⁻¹∇f sends the box into z − ∇²f(box)⁻¹∇f(z). If that lies in the box, there is
    a fixed point (the interval Newton test).
    """
    inside, z = (*f.landscape.on, *f.landscape.conditions), list(map(as_ball, guess))
    slope = f.gradient(z)
    with suppress(ZeroDivisionError):
        column = arb_mat(len(z), 1, slope)
        reach = 4 * sum((part.abs_upper() for part in f.hessian(z).solve(column).entries()), arb(0))
        box = [x + arb(0, reach) for x in z]
        if reach.is_finite() and f.meets(inside, box) and f.analytic(box):
            moves = f.hessian(box).solve(column).entries()
            if all(move.is_finite() and move.abs_upper() <= reach.lower() for move in moves):
                return [x - move for x, move in zip(z, moves, strict=True)]
    return None


def stationary_point(f: Enclosures, guess: Sequence[Coordinate]) -> list[arb] | None:
    """The guess itself, if it is in the domain and ∇f is exactly 0 there."""
    landscape, z = f.landscape, list(map(as_ball, guess))
    if not f.analytic(z) or not all(part.contains(0) for part in f.gradient(z)):
        return None
    with suppress(DomainError, LimitError, Undecided):
        exact = list(map(as_term, guess))
        inside = landscape.exactly_meets((*landscape.on, *landscape.conditions), exact)
        if inside and all(sign(landscape.exact_mean(slope, exact)) == 0 for slope in f.slopes):
            return z
    return None


def attained(f: Enclosures, minimiser: Sequence[arb] | None, mu: Bound) -> Verdict:
    """For a convex f, and a box from `stationary_box` or `stationary_point`."""
    if minimiser is not None:
        where = about(f.landscape.variables, minimiser)
        return Verdict(Status.PROVED, ATTAINED, (f"∇f is 0 at about {where}, and f is convex",))
    if strongly_convex(mu) is not None and f.landscape.unconstrained:
        return Verdict(Status.PROVED, ATTAINED, ("f is strongly convex, so it grows in every direction",))
    return Verdict.unknown(ATTAINED, "no zero of the gradient has been found")


def unattained(f: Enclosures, never_zero: Verdict) -> Verdict | None:
    """From a verdict on ‖∇f‖² > 0 over all of ℝᵈ."""
    if never_zero.status is Status.PROVED and f.landscape.unconstrained and not f.landscape.kinked:
        return Verdict(Status.REFUTED, ATTAINED, ("the gradient is never 0, so f can be lowered from every point",))
    return None


def offsets(f: Enclosures, point: Sequence[Coordinate], minimiser: Sequence[arb] | None, mu: Bound) -> tuple[arb, arb]:
    """Balls around f(w) − min f and ‖w − w*‖, where w* is the located minimiser. They may be infinite.

    Without a location, strong convexity bounds them by ‖∇f‖²/(2μ) and ‖∇f‖/μ.
    """
    w, low = list(map(as_ball, point)), strongly_convex(mu)
    if not f.meets(f.landscape.conditions, w):
        return arb.nan(), arb.nan()
    if minimiser is not None:
        apart = [x - z for x, z in zip(w, minimiser, strict=True)]
        return f.value(w) - f.value(minimiser), _length(apart)
    if low is None or not f.landscape.unconstrained or not f.analytic(w):
        return arb.nan(), arb.nan()
    slope = _length(f.gradient(w))
    return (slope * slope / (2 * ball(low))).union(0), (slope / ball(low)).union(0)


def _length(vector: Sequence[arb]) -> arb:
    ends = ([part.abs_lower() for part in vector], [part.abs_upper() for part in vector])
    low, high = (dot(end, end).sqrt() for end in ends)
    return low.union(high)


def descent_gap(gap: arb, distance: arb, sizes: Iterable[tuple[Term, int]], mu: Bound) -> arb:
    """The gap after exact steps that obey the descent lemma, from the start's gap and its distance R to a minimiser.

    It is at most R²/(2Ση) and at most Π(1 − ημ) times the first gap. `sizes` holds each η with how often it is taken.
    """
    low, total = strongly_convex(mu), arb(0)
    for size, count in sizes:
        total += ball(size) * count
        gap *= 1 if low is None else ball(1 - size * low).abs_upper() ** count
    return gap.upper().min((distance * distance / (2 * total)).upper()) if total > 0 else gap


def smooth_rows(model: Regression | None) -> Verdict:
    if model is None:
        return Verdict.unknown(SMOOTH_ROWS, "this is known only for least squares and logistic regression")
    return Verdict(Status.PROVED, SMOOTH_ROWS, (f"row i has the Hessian φ″·xᵢxᵢᵀ, with 0 < φ″ ≤ {model.peak}",))


def expected_gap(
    rows: Enclosures,
    model: Regression,
    minimiser: Sequence[arb],
    distance: arb,
    sizes: Iterable[arb],
    batch: int,
    beta: Term,
    mu: Bound,
) -> arb:
    """A bound on SGD's mean gap, β/2·E‖w − w*‖², when every fᵢ is convex and L-smooth.

    Then E‖g‖² ≤ 2L·∇fᵀ(w − w*) + 2σ², where σ² is E‖g‖² at w*, and ∇fᵀ(w − w*) lies between μ and β times ‖w − w*‖². So
    a step multiplies E‖w − w*‖² by at most 1 − 2η(1 − ηL)·(μ or β), and adds 2η²σ².
    """
    squares: Any = sum(c.wide() ** 2 * to_ball(Fraction(1, c.denominator**2)) for c in model.linear.features)
    steepest = to_ball(model.peak) * max(square.upper() for square in squares) + to_ball(max(model.penalty))
    slopes = rows.row_gradients(minimiser)
    noise = sum(dot(g, g) for g in slopes) / (len(slopes) * batch)
    ends, square = (ball(strongly_convex(mu) or ZERO), ball(beta)), (distance * distance).upper()
    for eta in sizes:
        pull = 2 * eta * (1 - eta * steepest)
        square = ((1 - (pull * ends[0]).min(pull * ends[1])) * square + 2 * eta * eta * noise).upper()
    return ends[1] * square / 2


def as_bound(quantity: str, value: arb, above_only: bool = False) -> Bound | None:
    """For a quantity that is not negative; None if the ball says nothing."""
    if not value.is_finite():
        return None
    with precision(64):
        low, high = value.lower(), value.upper()
        tiny, huge = arb((1, -_FAR)), arb((1, _FAR))
        lower = 0 if above_only or not low > tiny else to_fraction(low.min(huge).lower())
        if not high < huge:
            return Bound(quantity, sympy.Rational(lower))
        upper = to_fraction(high) if high > tiny else 0 if high <= 0 else to_fraction(tiny)
    return Bound(quantity, sympy.Rational(lower), sympy.Rational(upper), sympy.Integer(0) if upper == 0 else None)
