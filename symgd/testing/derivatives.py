"""A user's gradient or Hessian against the formula's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from symgd.calculus.derivatives import hessian
from symgd.core.errors import InputError
from symgd.syntax.values import constant
from symgd.testing.callables import Answer, Code, NoAnswer, Shape
from symgd.testing.outcomes import SILENT, Outcome
from symgd.testing.trials import Point, Trials, row, shown
from symgd.testing.truth import Truth

_IN_VAIN = "the formula had no derivative, or rounding and overflow could have hidden a wrong one"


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
    `parameters` is a dict of values.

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
    trials.run(_Comparison(trials, gradient, dtype, 1, rtol), _IN_VAIN)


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
    trials.run(_Comparison(trials, hessian, dtype, 2, rtol), _IN_VAIN)


class _Comparison:
    def __init__(self, trials: Trials, function: Any, dtype: Any, order: int, rtol: Any) -> None:
        if (share := constant(rtol, "rtol").rational) is None or not 0 <= share < 1:
            raise InputError(f"rtol must be at least 0 and below 1, not {rtol!r}")
        self._trials, self._code, self._rtol = trials, Code(function, trials.names, dtype, self._misfit), float(share)
        self._what, self._shape = ("gradient", "Hessian")[order - 1], (len(trials.names),) * order
        terms = trials.f.slopes if order == 1 else sum(hessian(trials.f.whole, trials.names), ())
        self._truth, self._told = Truth(trials.f, terms), False

    def __call__(self, point: Point) -> Outcome:
        expected, opening = self._truth.values(point), f"the {self._what} is wrong at {self._trials.place(point)}"
        if not np.isfinite(expected).all():
            return SILENT
        try:
            answer = self._code(point)
        except NoAnswer as failure:
            arithmetic = isinstance(failure.__cause__, ArithmeticError)
            if arithmetic and self._truth.excuses(point, np.finfo(np.float64), self._trials.forgiving):
                return SILENT
            return Outcome(f"{opening}\n  it {failure}", cause=failure.__cause__)
        if answer.changed_input:
            where = self._trials.place(point)
            return Outcome(
                f"the {self._what} overwrites its argument at {where}\n  its caller loses the point; work on a copy"
            )
        allowed = self._allowed(point, answer.format)
        if not np.isfinite(allowed).all():
            return SILENT
        errors = np.abs(answer.values.ravel() - expected)
        if (errors <= allowed).all():
            is_sharp = allowed.max() <= np.abs(expected).max() / 4 or allowed.max() < 1e-30
            # Where a disagreement would be excused, an agreement shows nothing. One telling point is enough.
            self._told = self._told or bool(is_sharp and not self._truth.is_delicate(point, answer.format))
            return Outcome(telling=self._told)
        if self._truth.excuses(point, answer.format, answer.overflowed and self._trials.forgiving):
            return SILENT
        return Outcome("\n  ".join([opening, *self._difference(point, answer, expected, allowed)]))

    def _misfit(self, shape: Shape) -> str | None:
        fits = [n for n in shape if n != 1] == [n for n in self._shape if n != 1]
        return None if fits else f"returned shape {shape} in place of {self._shape}"

    def _allowed(self, point: Point, format: np.finfo) -> np.ndarray:
        sizes = self._truth.sizes(point)
        if len(self._shape) == 2:  # An entry of a product such as XᵀX is only as accurate as its row and column.
            roots = np.sqrt(sizes.reshape(self._shape).diagonal())
            sizes = np.maximum(sizes, np.outer(roots, roots).ravel())
        # An entry that is 0 by algebra may still be computed, from numbers like the others.
        sizes = np.where(sizes == 0, sizes.max(), sizes)
        return self._truth.allowance(point, sizes, format) + self._rtol * sizes

    def _difference(self, point: Point, answer: Answer, expected: np.ndarray, allowed: np.ndarray) -> list[str]:
        returned = answer.values.ravel()
        errors = np.abs(returned - expected)
        worst = int(np.argmax(np.where(errors <= allowed, -1, errors)))
        index = list(map(int, np.unravel_index(worst, self._shape)))
        name = ("∂f/", "∂²f/")[len(index) - 1] + "".join(f"∂{self._trials.names[i]}" for i in index)
        lines = [
            f"entry {index}, {name}, is {shown(returned[worst])} and should be {shown(expected[worst])}"
            + (f" ± {allowed[worst]:.2g}" if expected[worst] or allowed[worst] > 1e-30 else ""),
            f"returned {row(returned.reshape(self._shape))}",
            f"expected {row(expected.reshape(self._shape))}",
        ]
        if (errors <= self._allowed(point, np.finfo(np.float32))).all():
            lines.append("That is within float32 rounding. If part of the code works in it, pass dtype=np.float32.")
        return lines
