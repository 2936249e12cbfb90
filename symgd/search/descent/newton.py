"""Guesses at the minimiser of a convex function, for the kernel to confirm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, repeat

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from symgd.algebra.derivatives import hessian
from symgd.core.balls import Coordinate, as_ball, from_fmpq, precision, to_fmpq, to_fraction
from symgd.core.budget import Budget
from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.descent.lemma import is_quadratic
from symgd.kernel.models.evaluation import Evaluator, evaluator
from symgd.kernel.models.properties import MinimiserNear, ZeroSlope
from symgd.kernel.theorems import Rejected, Theorem, given, infer
from symgd.search.models.links import fast_score, regression
from symgd.search.models.newton import refined, rough_minimiser

_STEPS = 150
_HALVINGS = 200


Guess = tuple[tuple[Coordinate, ...], Fraction, bool]
"""A centre, a radius, and whether the minimiser is to be shown alone."""


def locate(
    budget: Budget, f: Function, convex: Theorem, starts: Sequence[Sequence[Coordinate]], bits: int, exists: bool
) -> Theorem | None:
    """A theorem on where a minimiser is. Logistic regression has a faster way, once one is known to exist."""
    with precision(bits), suppress(Rejected):
        guesses = zip(_of_logistic(budget, f) if exists else (), repeat(fast_score(f)))
        for guess, score in chain(guesses, zip(_guesses(budget, f, starts), repeat(None))):
            with suppress(Rejected):
                return infer(MinimiserNear(f, *guess), ZeroSlope(bits, score), given(convex))
    return None


def locate_exactly(f: Function, convex: Theorem, bits: int) -> Theorem | None:
    """The minimiser of a quadratic, in rationals."""
    with suppress(Rejected):
        if is_quadratic(at := evaluator(f, None)) and (centre := _solution(at)) is not None:
            return infer(MinimiserNear(f, tuple(centre), Fraction(0), False), ZeroSlope(bits), given(convex))
    return None


def _of_logistic(budget: Budget, f: Function) -> Iterator[Guess]:
    model = regression(f)
    if model is None or model.signs is None or f.on.conditions or model.hessian().rank() < len(f.variables):
        return
    point = refined(model, rough_minimiser(model), ctx.prec // 2, budget)
    radius = max(map(abs, point)) * arb((1, 24 - ctx.prec // 2))
    yield _exactly(point), to_fraction(radius.upper()), True


def _guesses(budget: Budget, function: Function, starts: Sequence[Sequence[Coordinate]]) -> Iterator[Guess]:
    f = evaluator(function, None)
    points = ([as_ball(x).mid() for x in start] for start in starts)
    values = [(value.mid(), point) for point in points if (value := f.value(point)).is_finite()]
    if not values:
        return
    point = _newton(budget, f, function.on.conditions, min(values, key=lambda pair: pair[0])[1])
    moves = f.hessian(point).solve(arb_mat(len(point), 1, f.first_order(point)[1:]), nonstop=True).entries()
    reach = (4 * sum((part.abs_upper() for part in moves), arb(0))).upper()
    if reach.is_finite() and reach < 2**ctx.prec:
        radius = reach if reach.is_zero() else reach.max(arb((1, -4 * ctx.prec))).upper()
        yield _exactly(point), to_fraction(radius), True
    # At a flat minimum, such as x⁴ has, Newton's method only creeps towards what is usually a simple fraction.
    guess = (_solution(f) if is_quadratic(f) else None) or list(map(_simple, point))
    if f.analytic(near := list(map(as_ball, guess))) and all(part.contains(0) for part in f.first_order(near)[1:]):
        yield tuple(guess), Fraction(0), False


def _exactly(point: Sequence[arb]) -> tuple[Coordinate, ...]:
    return tuple((int(mantissa), int(exponent)) for mantissa, exponent in (x.mid().man_exp() for x in point))


def _newton(budget: Budget, f: Evaluator, on: tuple[Condition, ...], point: list[arb]) -> list[arb]:
    inside, size = (*on, *f.conditions), len(point)
    small = arb((1, -ctx.prec // 2))
    for _ in range(_STEPS):
        budget.check()
        value, *slope = f.first_order(point)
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


def _solution(f: Evaluator) -> list[Term] | None:
    """One solution of a quadratic's linear system ∇f = 0, which may be singular."""
    names = f.variables
    origin = dict.fromkeys(names, ZERO)
    rows = [[*row, -substitute(slope, origin)] for row, slope in zip(hessian(f.whole, names), f.slopes, strict=True)]
    if any(entry.rational is None for row in rows for entry in row):
        return None
    reduced, rank = fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in rows]).rref()
    values = {next(k for k, entry in enumerate(row) if entry): row[-1] for row in reduced.tolist()[:rank]}
    return [num(from_fmpq(values.get(k, fmpq(0)))) for k in range(len(names))]
