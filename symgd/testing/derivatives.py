"""A user's gradient or Hessian against the formula's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from symgd.core.errors import DomainError, InputError, SymgdError
from symgd.inputs.values import constant
from symgd.testing.callables import Answer, Code, NoAnswer, Shape
from symgd.testing.kinks import Surroundings, is_hopeless
from symgd.testing.outcomes import OVERFLOW, SILENT, Outcome
from symgd.testing.places import Point
from symgd.testing.trials import Trials, row, shown
from symgd.testing.truth import Estimate, Truth

_IN_VAIN = "the formula had no derivative, or rounding could have hidden a wrong one"
_KINKS = ((1, "subgradient", "at least"), (-1, "supergradient", "at most"))
"""Convex and concave."""


def assert_gradient(
    gradient: Callable[..., Any],
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    dtype: Any = np.float64,
    rtol: Any = 0,
    points: Any = None,
    cases: int = 100,
    seed: int = 0,
) -> None:
    """Pass if `gradient(w)` is ∇f(w), up to rounding, at `cases` points of the domain or at the given `points`.

    The function gets an array of `dtype`, or one number for each variable. The tolerance follows the precision of what
    it returns and the conditioning of each entry; `rtol` adds to it, for code that approximates on purpose.
    On a kink it must return a subgradient. `parameters` is a dict of values.

    >>> assert_gradient(lambda w: [2 * w[0], 4 * w[1]], "x^2 + 2y^2")
    >>> assert_gradient(lambda w: [2 * w[0], 2 * w[1]], "x^2 + 2y^2")
    Traceback (most recent call last):
    AssertionError: the gradient is wrong at x = 0, y = 1
      entry [1], ∂f/∂y, is 2 and should be 4 ± ...e-14
      returned [0, 2]
      expected [0, 4]
    """
    __tracebackhide__ = True
    trials = Trials(f, variables, parameters, on, points, cases, seed)
    _Comparison(trials, gradient, dtype, 1, rtol).run()


def assert_hessian(
    hessian: Callable[..., Any],
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    dtype: Any = np.float64,
    rtol: Any = 0,
    points: Any = None,
    cases: int = 100,
    seed: int = 0,
) -> None:
    """Pass if `hessian(w)` is ∇²f(w), up to rounding. The arguments are those of `assert_gradient`."""
    __tracebackhide__ = True
    trials = Trials(f, variables, parameters, on, points, cases, seed)
    _Comparison(trials, hessian, dtype, 2, rtol).run()


class _Comparison:
    def __init__(self, trials: Trials, function: Any, dtype: Any, order: int, rtol: Any) -> None:
        if (share := constant(rtol, "rtol").rational) is None or not 0 <= share < 1:
            raise InputError(f"rtol must be at least 0 and below 1, not {rtol!r}")
        self._trials, self._code = trials, Code(function, trials.names, dtype, self._misfit)
        self._what, self._shape = ("gradient", "Hessian")[order - 1], (len(trials.names),) * order
        self._truth = Truth(trials, order, float(share))

    def run(self) -> None:
        __tracebackhide__ = True
        self._trials.run(self._trial, _IN_VAIN, max(float(self._code.format.eps), self._truth.rtol))

    def _trial(self, point: Point) -> Outcome:
        given, listed = self._code.given(point), self._trials.is_listed(point)
        true = self._truth.at(given, self._code.format)
        if not listed and is_hopeless(self._truth, true, point, self._code.format):
            return SILENT
        try:
            answer = self._code(point)
        except NoAnswer as failure:
            if isinstance(failure.__cause__, OverflowError) and true.excuses(listed):
                return SILENT
            return self._wrong(point, f"it {failure}", cause=failure.__cause__)
        if answer.changed_input:
            where = self._trials.place(point)
            return Outcome(
                f"the {self._what} overwrites its argument at {where}\n  its caller loses the point; work on a copy"
            )
        if answer.format != self._code.format:
            true = self._truth.at(given, answer.format)
        with np.errstate(all="ignore"):
            return self._compared(point, answer, true) if true.plain else self._on_kink(point, answer, true)

    def _compared(self, point: Point, answer: Answer, true: Estimate) -> Outcome:
        returned = answer.values.ravel()
        right = np.isfinite(returned) & np.isfinite(true.values) & (np.abs(returned - true.values) <= true.allowed)
        if right.all():
            return Outcome(telling=_is_sharp(true.values, true.allowed))
        if true.excuses(self._trials.is_listed(point), answer):
            right |= ~np.isfinite(returned) & (returned != -np.sign(true.values) * np.inf)
        return SILENT if right.all() else self._differs(point, answer, true.values, true.allowed, ~right)

    def _on_kink(self, point: Point, answer: Answer, true: Estimate) -> Outcome:
        returned, around = answer.values.ravel(), Surroundings(self._truth, point, answer.format)
        finite = np.isfinite(returned)
        if true.excuses(self._trials.is_listed(point), answer) and not finite.all():
            return SILENT
        if not np.isfinite(true.allowed).all() and around.unbounded:
            none = f"it returned {self._row(returned)}, and f has no {self._what} there"
            wrong = np.isnan(returned) | around.opposes(returned) | (returned < true.low) | (returned > true.high)
            return self._wrong(point, none) if wrong.any() else SILENT
        (sides, slack), doubt = around.sides, None
        beyond = ~finite | (returned < true.low) | (returned > true.high)
        if not around.jumps:
            if finite.all() and around.spans(returned):
                return Outcome(telling=len(sides) > 0 and _is_sharp(sides[0], slack))
            try:
                known = beyond.any() and np.isfinite(true.values).all()
                expected = self._truth.values(point, untied=True) if known else self._truth.exact(point)
            except DomainError:  # A kink that the two sides missed.
                pass
            except SymgdError as error:
                doubt = f"the {self._what} returned {self._row(returned)} at {self._trials.place(point)}, "
                doubt += f"where it is about {self._row(sides.mean(axis=0))} nearby; but {error}"
            else:
                allowed = slack + np.abs(sides - expected).max(axis=0, initial=0)
                wrong = beyond | ~(np.abs(returned - expected) <= allowed)
                return self._differs(point, answer, expected, allowed, wrong) if wrong.any() else SILENT
        if beyond.any():
            return self._beyond(point, answer, true, beyond)
        for side, kind, limit in _KINKS if len(self._shape) == 1 else ():
            if (excess := around.excess(returned, side)) and self._truth.has_convex_kinks(side):
                direction = excess.direction / np.abs(excess.direction).max()
                rate = side * excess.rate / np.abs(excess.direction).max()
                return self._wrong(
                    point,
                    f"f has a kink there, and {self._row(returned)} is not a {kind}",
                    f"along {row(direction.round(4))} it promises a slope of {limit} {returned @ direction:.4g}, "
                    f"and f has {round(rate, 9) + 0:.4g}",
                )
        if len(self._shape) == 1 and around.is_no_mean(returned):
            pieces = " and ".join(self._row(side.round(9)) for side in sides)
            return self._wrong(point, f"f has a kink there, and {self._row(returned)} does not lie between {pieces}")
        return Outcome(doubt=doubt)

    def _misfit(self, shape: Shape) -> str | None:
        fits = shape == self._shape or (set(shape + self._shape) == {1} and len(shape) < len(self._shape))
        return None if fits else f"returned shape {shape} in place of {self._shape}"

    def _wrong(self, point: Point, *lines: str, cause: BaseException | None = None) -> Outcome:
        return Outcome("\n  ".join([f"the {self._what} is wrong at {self._trials.place(point)}", *lines]), cause=cause)

    def _differs(
        self, point: Point, answer: Answer, expected: np.ndarray, allowed: np.ndarray, wrong: np.ndarray
    ) -> Outcome:
        returned = answer.values.ravel()
        errors = np.abs(returned - expected)
        worst = int(np.argmax(np.where(wrong, errors, -1)))
        has_room = np.isfinite(errors[worst] + allowed[worst]) and (expected[worst] or allowed[worst] > 1e-30)
        lines = [
            f"{self._entry(worst)} is {shown(returned[worst])} and should be {shown(expected[worst])}"
            + (f" ± {allowed[worst]:.2g}" if has_room else ""),
            f"returned {self._row(returned)}",
            f"expected {self._row(expected)}",
        ]
        single = self._truth.at(point, np.finfo(np.float32))
        if answer.overflowed:
            lines.append(OVERFLOW)
        elif answer.format.bits > 32 and single.plain and (errors <= single.allowed).all():
            lines.append("That is within float32 rounding. If part of the code works in it, pass dtype=np.float32.")
        return self._wrong(point, *lines)

    def _beyond(self, point: Point, answer: Answer, true: Estimate, wrong: np.ndarray) -> Outcome:
        index, returned = int(np.argmax(wrong)), answer.values.ravel()
        low, high = (round(float(end[index]), 4) + 0 for end in (true.low, true.high))
        wanted = "a finite number" if not np.isfinite(high - low) else f"between {low:.4g} and {high:.4g}"
        entry = f"{self._entry(index)} is {shown(returned[index])} and should be {wanted}"
        return self._wrong(point, f"f has a kink there, where {entry}", f"returned {self._row(returned)}")

    def _entry(self, flat: int) -> str:
        index = list(map(int, np.unravel_index(flat, self._shape)))
        name = ("∂f/", "∂²f/")[len(index) - 1] + "".join(f"∂{self._trials.names[i]}" for i in index)
        return f"entry {index}, {name},"

    def _row(self, values: np.ndarray) -> str:
        return row(values.reshape(self._shape))


def _is_sharp(values: np.ndarray, allowed: np.ndarray) -> bool:
    return bool(allowed.max() <= np.abs(values).max() / 4 or allowed.max() < 1e-30)
