"""Least squares or logistic regression by each method, measured against the certified minimiser."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Context, Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq_mat
from mpmath import libmp

from symgd.core.balls import from_fmpq, precision, to_ball, to_fmpq, to_fraction
from symgd.core.rewriting import substitute
from symgd.core.terms import num
from symgd.models.model import FiniteSum
from symgd.models.solving import slope_at_origin, solve
from symgd.search.models.links import Regression, regression
from symgd.search.models.logistic import logistic_derivatives
from symgd.search.models.spectra import Enclosed

GUARD_DIGITS = 20
_SOLVE_TIMEOUT = 3600


@dataclass(frozen=True)
class Attempt:
    """Where one method ended."""

    method: str
    point: tuple[Fraction, ...]
    loss: Fraction
    seconds: float
    steps: int | None = None
    step: str | None = None
    error: Fraction = Fraction(0)
    """The largest error in a coefficient, as a share of the largest coefficient."""
    converged: bool = True
    """Whether every coefficient has all the digits that were asked for."""
    diverged: bool = False


@dataclass(frozen=True)
class Problem:
    """A model from `ridge` or `logistic`, with its certified constants."""

    model: FiniteSum
    digits: int
    known: Regression
    beta: Enclosed
    mu: Enclosed

    @staticmethod
    def of(model: FiniteSum, digits: int) -> Problem:
        known = regression(model.function)
        assert known is not None
        matrix, far = known.hessian(), Enclosed.exactly(num(min(known.penalty)))
        least = Enclosed.eigenvalue(matrix, largest=False) if known.signs is None else far
        return Problem(model, digits, known, Enclosed.eigenvalue(matrix, largest=True), least)

    def loss(self, point: Sequence[Fraction]) -> Fraction:
        """f at a point, with the penalty."""
        if self.known.signs is None:
            model, row = self.model, fmpq_mat([list(map(to_fmpq, point))])
            at_origin = model.mean(substitute(model.loss, dict.fromkeys(model.variables, 0))).value
            rise = row * (slope_at_origin(model) + self.known.hessian() * row.transpose() / 2)
            return at_origin + from_fmpq(rise[0, 0])
        with precision(8 * (self.digits + GUARD_DIGITS)):
            value = logistic_derivatives(self.known, list(map(to_ball, point)), second=False)[0]
            return to_fraction(value.mid())

    def solved(self) -> Attempt:
        """The closed form, or Newton's method. Raises `NoUniqueMinimiser`."""
        began = time.perf_counter()
        solution = solve(self.model, self.model.names, self.digits + GUARD_DIGITS, _SOLVE_TIMEOUT)
        seconds = time.perf_counter() - began
        method = "closed form" if solution.digits is None else "Newton's method"
        return Attempt(method, solution.values, self.loss(solution.values), seconds)

    def usual_steps(self, method: str) -> int:
        """As many steps as take a few seconds, counted from the size of the problem."""
        size = len(self.model.variables)
        if method == "sgd":
            return min(50_000, 10**6 // size)
        cost = size * size + 100 if self.known.signs is None else (size + 20) * self.model.rows
        return max(10, min(100_000, 3 * 10**7 // cost))

    def descended(
        self,
        method: str,
        best: Attempt,
        steps: int,
        step: str | None = None,
        batch_size: int = 1,
        seed: int = 0,
        progress: Callable[[int, int], None] | None = None,
    ) -> Attempt:
        """Run `gd` or `sgd` from 0."""
        from symgd.descent.gd import gradient_descent
        from symgd.descent.sgd import sgd

        start, digits = [0] * len(best.point), self.digits + GUARD_DIGITS
        largest = max(map(abs, best.point)) or Fraction(1)
        allowed = [(abs(value) or largest) / 10 ** (self.digits + 2) for value in best.point]
        began = time.perf_counter()
        if method == "gd":
            step = step or _below(1 / self.beta.high)
            # On a μ-strongly convex f, ‖θ − θ*‖ ≤ ‖∇f‖/μ.
            tol = min(allowed) * (self.mu.low or self.beta.high / 10**6)
            run = gradient_descent(self.model, start, step, digits, tol=tol, max_steps=steps, progress=progress)
        else:
            step = step or f"{_below(1 / self._row_smoothness())}/(1 + t/1000)^(3/4)"
            run = sgd(self.model, start, step, steps, batch_size, seed, digits, progress=progress)
        seconds, point = time.perf_counter() - began, _exactly(run.point)
        errors = [abs(a - b) for a, b in zip(point, best.point, strict=True)]
        converged = all(
            abs(a - b) <= limit or rounded(a, self.digits) == rounded(b, self.digits)
            for a, b, limit in zip(point, best.point, allowed, strict=True)
        )
        if converged:
            point = tuple(value if wanted else wanted for value, wanted in zip(point, best.point, strict=True))
        name = "gradient descent" if method == "gd" else "stochastic gradient descent"
        return Attempt(
            name,
            point,
            self.loss(point),
            seconds,
            run.steps,
            step,
            max(errors) / largest,
            converged,
            run.stopped_by == "diverged",
        )

    def steps_needed(self) -> int | None:
        """About how many steps of 1/β give the digits: each leaves 1 − μ/β of the slowest part of the error."""
        if not self.mu.low:
            return None
        return math.ceil(self.beta.high / self.mu.low * Fraction(math.log(10)) * self.digits)

    def _row_smoothness(self) -> Fraction:
        """A β that serves every single row."""
        reach = sum(max(map(abs, column.extremes())) ** 2 for column in self.known.linear.features)
        return self.known.peak * reach + max(self.known.penalty)


def rounded(value: Fraction | int, digits: int, rounding: str | None = None) -> Decimal:
    return Context(prec=digits, rounding=rounding).divide(Decimal(value.numerator), Decimal(value.denominator))


def _below(value: Fraction) -> str:
    return str(rounded(value, 4, ROUND_DOWN)).lower()


def _exactly(point: Sequence[Any]) -> tuple[Fraction, ...]:
    return tuple(Fraction(*map(int, libmp.to_rational(value._mpf_))) for value in point)
