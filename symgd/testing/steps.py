"""A user's optimiser against the descent lemma."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from symgd.core.balls import ball, precision
from symgd.descent.gd import positive
from symgd.testing.callables import Answer, Code, NoAnswer, Shape
from symgd.testing.kinks import Surroundings, is_hopeless
from symgd.testing.outcomes import OVERFLOW, SILENT, Outcome
from symgd.testing.places import Point, askew
from symgd.testing.trials import Trials, shown
from symgd.testing.truth import BITS, CANCELLATION, Estimate, Truth

_IN_VAIN = "f fell by no more than rounding explains: the update may not move at all"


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
    _Descent(trials, update, dtype, step).run()


class _Descent:
    def __init__(self, trials: Trials, update: Any, dtype: Any, step: Any) -> None:
        self._trials, self._slopes = trials, Truth(trials, 1)
        self._code = Code(update, trials.names, dtype, self._misfit, path=True)
        self._step = None if step is None else positive(step, "the step")

    def run(self) -> None:
        __tracebackhide__ = True
        self._trials.run(self._trial, _IN_VAIN, float(self._code.format.eps))

    def _trial(self, start: Point) -> Outcome:
        given, listed, size = self._code.given(start), self._trials.is_listed(start), len(start)
        true = self._slopes.at(given, self._code.format)
        if not listed and is_hopeless(self._slopes, true, start, self._code.format):
            return SILENT
        try:
            answer = self._code(start)
        except NoAnswer as failure:
            if isinstance(failure.__cause__, OverflowError) and true.excuses(listed):
                return SILENT
            return Outcome(f"the step from {self._trials.place(start)} {failure}", cause=failure.__cause__)
        ends, first = answer.values.reshape(-1, size), np.array(given, dtype=float)
        rounding = CANCELLATION * float(answer.format.eps) * np.abs(ends[np.isfinite(ends)][: 2 * size]).max(initial=0)
        if len(ends) > 1 and (np.abs(ends[0] - first) <= rounding).all():  # The list begins with the start.
            ends = ends[1:]
        telling = False
        for number, (here, there) in enumerate(itertools.pairwise([first, *ends]), 1):
            if number > 1 or answer.format != self._code.format:
                true = self._slopes.at(_exactly(here), answer.format)
            outcome = self._move(here, there, answer, true, listed)
            if outcome.failure:
                place = self._trials.place
                name = f"step {number} of the run that starts at {place(start)}," if number > 1 else "the step"
                return Outcome(
                    f"{name} from {place(here if number > 1 else start)} to {place(there)} {outcome.failure}"
                )
            telling |= outcome.telling
            if not np.isfinite(there).all():
                break
        return Outcome(telling=telling)

    def _misfit(self, shape: Shape) -> str | None:
        size = len(self._trials.names)
        fits = 0 not in shape and len(shape) < 3 and (shape[-1:] == (size,) or (size == 1 and len(shape) < 2))
        return None if fits else f"returned shape {shape} in place of a point of shape ({size},) or a list of points"

    def _move(self, here: np.ndarray, there: np.ndarray, answer: Answer, true: Estimate, listed: bool) -> Outcome:
        """A failure's text follows the name of the step."""
        if not np.isfinite(there).all():
            note = f"\n  {OVERFLOW}" * answer.overflowed
            return SILENT if true.excuses(listed, answer) else Outcome(f"ends where f is undefined{note}")
        if self._trials.holds(_exactly(there), on=False) is False:
            return Outcome("ends where f is undefined")
        f, eps = self._trials.f, float(answer.format.eps)
        slopes, noise = self._known(_exactly(here), true, answer.format)
        with precision(BITS), np.errstate(all="ignore"):
            before, after = f.value(list(map(arb, here))), f.value(list(map(arb, there)))
            if not before.is_finite():  # The start was rounded out of the domain.
                return SILENT
            rate = 0 if self._step is None else ball(self._step) / 2
            promised = before - rate * sum(arb(g) ** 2 for g in slopes)
            # A step that is right for a gradient with an error e is right for the function f + eᵀw.
            limit = before - rate * sum(arb(g) ** 2 for g in np.maximum(np.abs(slopes) - noise, 0))
            limit += sum(arb(e) * abs(arb(a) - b) for e, a, b in zip(noise, here, there, strict=True) if a != b)
            lowest = self._around(there, CANCELLATION * eps * np.abs(here) + CANCELLATION * eps * np.abs(there), before)
            # A line search compares rounded values of f, so it may accept a rise that it cannot see.
            if not (lowest > limit and lowest > limit + self._unseen(here, answer.format, before)):
                return Outcome(telling=lowest < before)
            change = f"f goes from {shown(before)} to {shown(after)}"
            if not rate or not slopes.any():
                return Outcome(f"goes uphill\n  {change}")
        return Outcome(
            f"breaks the descent lemma\n  {change}, and should be at most f − (η/2)·‖∇f‖² = {shown(promised)}"
        )

    def _known(self, point: Point, true: Estimate, format: np.finfo) -> tuple[np.ndarray, np.ndarray]:
        """The gradient, or 0 if there is none, and the error that rounding may give it."""
        slopes, noise = true.values, true.allowed
        if not true.plain:
            around = Surroundings(self._slopes, point, format)
            sides, noise = around.sides
            is_smooth = len(sides) > 0 and not (around.jumps or around.unbounded)
            slopes, noise = (sides.mean(axis=0), noise) if is_smooth else (np.zeros(len(point)), around.noise)
        known = np.isfinite(slopes) & np.isfinite(noise)
        return np.where(known, slopes, 0), np.where(known, noise, 0)

    def _around(self, end: np.ndarray, blur: np.ndarray, before: arb) -> arb:
        """The values of f within rounding of the end of a step."""
        f = self._trials.f
        values = f.value([arb(x, r) for x, r in zip(end, blur, strict=True)])
        if values.is_finite() and values.rad() < 2**64 * (1 + abs(before)):
            return values
        # The ball holds the tip of a root, or an exponential has made it too wide to have a sign.
        steps = blur * askew(len(end))
        found = (f.value([arb(x) + side * h for x, h in zip(end, steps, strict=True)]) for side in (0, 1, -1))
        return min((value for value in found if value.is_finite()), key=arb.lower, default=values)

    def _unseen(self, point: np.ndarray, format: np.finfo, value: arb) -> arb:
        blur = np.nan_to_num(self._heights.at(_exactly(point), format).blur[0], posinf=0)
        return arb(blur) + CANCELLATION * float(format.eps) * abs(value)

    @cached_property
    def _heights(self) -> Truth:
        return Truth(self._trials, 0)


def _exactly(point: np.ndarray) -> Point:
    return tuple(map(Fraction, point))
