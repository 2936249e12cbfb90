"""A user's optimiser against the descent lemma."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from symgd.core.balls import ball, precision, to_ball
from symgd.descent.gd import positive
from symgd.testing.callables import Answer, Code, NoAnswer, Shape
from symgd.testing.outcomes import SILENT, Outcome
from symgd.testing.trials import Point, Trials, shown
from symgd.testing.truth import BITS, CANCELLATION, Truth


def assert_descends(
    update: Callable[..., Any],
    f: Any,
    step: Any = None,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    dtype: Any = np.float64,
    points: Any = None,
    cases: int = 100,
    seed: int = 0,
) -> None:
    """Pass if going from w to `update(w)` never raises f, up to rounding, and somewhere lowers it.

    With `step`, each move must gain what the descent lemma promises for that η: f(w′) ≤ f(w) − (η/2)·‖∇f(w)‖².
    `update` returns the next point, or a list of successive points. Other arguments are those of `assert_gradient`.

    >>> assert_descends(lambda w: w - 0.5 * (2 * w), "x^2", step=0.5)
    >>> assert_descends(lambda w: w - 0.75 * (2 * w), "x^2", step=0.75)
    Traceback (most recent call last):
    AssertionError: the step from x = 1 to x = -0.5 breaks the descent lemma
      f goes from 1 to 0.25, and should be at most f − (η/2)·‖∇f‖² = -0.5
    """
    __tracebackhide__ = True
    trials = Trials(f, variables, parameters, on, points, cases, seed)
    descent = _Descent(trials, update, dtype, step)
    trials.run(descent, "f fell by no more than rounding or overflow explains: the update may not move at all")


class _Descent:
    def __init__(self, trials: Trials, update: Any, dtype: Any, step: Any) -> None:
        self._trials, self._slopes = trials, Truth(trials.f, trials.f.slopes)
        self._code = Code(update, trials.names, dtype, self._misfit)
        self._step = None if step is None else positive(step, "the step")
        self._told = False

    def __call__(self, start: Point) -> Outcome:
        opening, size = f"the step from {self._trials.place(start)}", len(start)
        if not np.isfinite(self._slopes.values(start)).all():
            return SILENT
        try:
            answer = self._code(start)
        except NoAnswer as failure:
            arithmetic = isinstance(failure.__cause__, ArithmeticError)
            if arithmetic and self._slopes.excuses(start, np.finfo(np.float64), self._trials.forgiving):
                return SILENT
            return Outcome(f"{opening} {failure}", cause=failure.__cause__)
        ends, first = answer.values.reshape(-1, size), np.array(list(map(float, start)))
        rounding = CANCELLATION * float(answer.format.eps) * np.abs(ends[np.isfinite(ends)][: 2 * size]).max(initial=0)
        if len(ends) > 1 and (np.abs(ends[0] - first) <= rounding).all():  # The list begins with the start.
            ends = ends[1:]
        telling = False
        for number, (here, there) in enumerate(itertools.pairwise([first, *ends]), 1):
            name = f"step {number} of the run that starts at {self._trials.place(start)}," if number > 1 else "the step"
            outcome = self._move(here, there, answer, name)
            if outcome.failure or not np.isfinite(there).all():
                return outcome
            telling |= outcome.telling
        return Outcome(telling=telling)

    def _misfit(self, shape: Shape) -> str | None:
        size, lengths = len(self._trials.names), [n for n in shape if n != 1]
        fits = 0 not in shape and (len(lengths) < 2 if size == 1 else lengths[-1:] == [size])
        return None if fits else f"returned shape {shape} in place of a point of shape ({size},) or a list of points"

    def _move(self, here: np.ndarray, there: np.ndarray, answer: Answer, name: str) -> Outcome:
        trials, start, format = self._trials, tuple(map(Fraction, here)), answer.format
        overflowed = answer.overflowed and trials.forgiving
        opening = f"{name} from {trials.place(here)} to {trials.place(there)}"
        if not np.isfinite(there).all() or trials.holds(tuple(map(Fraction, there)), on=False) is False:
            failure = f"{opening} ends where f is undefined"
            return SILENT if self._slopes.excuses(start, format, overflowed) else Outcome(failure)
        slopes = self._slopes.values(start)
        noise = self._slopes.allowance(start, self._slopes.sizes(start), format)
        if not np.isfinite([*slopes, *noise]).all():
            return SILENT
        # Rounding in the gradient moves the end by the same share of the step's length.
        share = np.abs(noise).max() / max(np.abs(slopes).max(), np.abs(noise).max())
        blur = share * np.abs(there - here).max() + CANCELLATION * float(format.eps) * (np.abs(here) + np.abs(there))
        with precision(BITS):
            exact = list(map(to_ball, start))
            before, after = trials.f.value(exact), trials.f.value(list(map(arb, there)))
            nearby = trials.f.value([arb(float(x), float(r)) for x, r in zip(there, blur, strict=True)])
            promised = before
            if self._step is not None:
                promised -= ball(self._step) / 2 * sum(g * g for g in trials.f.gradient(exact))
            # A line search compares rounded values of f, so it may accept a rise that it cannot see.
            slack = CANCELLATION * float(format.eps) * abs(before)
            fails, falls = nearby > promised + slack, nearby < before
        if not fails:
            # Where a failure would be excused, a fall shows nothing. One telling point is enough.
            self._told = self._told or (falls and not self._slopes.is_delicate(start, format))
            return Outcome(telling=self._told)
        if self._slopes.excuses(start, format, overflowed):
            return SILENT
        change = f"f goes from {shown(before)} to {shown(after)}"
        if self._step is None:
            return Outcome(f"{opening} goes uphill\n  {change}")
        limit = f"f − (η/2)·‖∇f‖² = {shown(promised)}"
        return Outcome(f"{opening} breaks the descent lemma\n  {change}, and should be at most {limit}")
