"""A user's callable: how to call it, and how precise its answers are."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from symgd.core.errors import InputError
from symgd.inputs.objective import Objective
from symgd.syntax.names import canonical
from symgd.testing.paths import overwritten, repeated, rests

Shape = tuple[int, ...]
_FORMATS = (np.float16, np.float32, np.float64)
_ARRAY, _NUMBER, _NUMBERS = "an array", "a number", "one number for each variable"
_TRACES = 3
"""Runs that are shown to repeat an array harmlessly, after which the function is trusted. Tracing is slow."""


@dataclass(frozen=True)
class Answer:
    values: np.ndarray
    """In float64."""
    format: np.finfo
    """The coarsest format that the numbers are known to have been through."""
    overflowed: bool
    """Whether NumPy left the range of its format on the way."""
    changed_input: bool


class NoAnswer(Exception):
    """The function raised, or returned something else than was asked for. The text follows "it"."""


class Code:
    """Calls a function with one array, or with one number for each variable if that is what it takes.

    `misfit` says what is wrong with the shape of an answer, if anything is. With `path`, it may be a list of points.
    """

    def __init__(
        self, function: Any, names: Sequence[str], dtype: Any, misfit: Callable[[Shape], str | None], path: bool = False
    ) -> None:
        if not callable(function) or isinstance(function, sympy.Basic | Objective):
            raise InputError(f"give your own function first and the formula second; {function!r} is not a function")
        self._dtype, self._misfit = _format(dtype), misfit
        self.format = np.finfo(self._dtype)
        self._function: Callable[..., Any] = function
        self._path, self._bits, self._traces = path, 0, 0
        # In one variable, code is written for a number as often as for an array.
        ways = [(_ARRAY, 1), (_NUMBERS, len(names))] if len(names) > 1 else [(_NUMBER, 1), (_ARRAY, 1)]
        self._ways = [way for way, count in ways if _accepts(function, count)]
        if not self._ways:
            raise InputError(
                f"the function must take one array, or one number for each of the {len(names)} variables; "
                "fix its other arguments with a lambda"
            )
        if _NUMBERS in self._ways:
            _require_order(function, names)

    def __call__(self, point: Sequence[Fraction]) -> Answer:
        """The first way of calling that ever gives an answer is kept, so that another cannot hide a later fault."""
        failures = {}
        for way in self._ways:
            try:
                answer = self._called(way, point)
            except NoAnswer as failure:
                failures[way] = failure
            else:
                self._ways = [way]
                return answer
        first, *others = failures.values()
        if all(str(other) == str(first) for other in others) and self._ways != [_NUMBERS]:
            raise first
        raise NoAnswer(", and ".join(f"{why} when given {way}" for way, why in failures.items())) from first.__cause__

    def given(self, point: Sequence[Fraction]) -> tuple[Fraction, ...]:
        """The exact value of what the function gets for a point."""
        if max(map(abs, point)) > float(self.format.max):
            raise InputError(f"a point is too large for {self.format.dtype}")
        return tuple(map(Fraction, self._array(point).tolist()))

    def _array(self, point: Sequence[Fraction]) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.array(list(map(float, point)), dtype=self._dtype)

    def _called(self, way: str, point: Sequence[Fraction]) -> Answer:
        array, events = self._array(point), set()
        try:
            with np.errstate(all="call", call=lambda event, _: events.add(event)):
                result = self._applied(way, array)
                changed = not np.array_equal(array, self._array(point))
                lost = self._lost(way, point, result, array if changed else None) if self._path else None
        except Exception as error:
            raise NoAnswer(f"raised {error!r}") from error
        if lost:
            raise NoAnswer(
                f"returned a list whose {lost}, which it changed in place\n"
                "  the earlier points are lost; record a copy of each, as in path.append(w.copy())"
            )
        raw, values = _numbers(result)
        if way == _NUMBER and values.size == 1:
            values = values.reshape(())
        if (wrong := self._misfit(values.shape)) is not None:
            raise NoAnswer(wrong)
        self._bits = max(self._bits, _bits(values))
        formats = [self._dtype, *(kind for kind in _FORMATS if raw == kind)]
        # A float32 that has been through float() still shows what it was. Round numbers show nothing.
        formats += [np.float32] * (self._bits == 24)
        overflowed = "overflow" in events or {"underflow", "invalid value"} <= events
        return Answer(values, np.finfo(min(formats, key=_FORMATS.index)), overflowed, changed)

    def _applied(self, way: str, array: np.ndarray) -> Any:
        return self._function(array) if way == _ARRAY else self._function(*array)

    def _lost(self, way: str, point: Sequence[Fraction], path: Any, changed: np.ndarray | None) -> str | None:
        """Which entries of a list of points have been overwritten. `changed` is the argument, if it has been."""
        places = next(iter(repeated(path).values()), None)
        if changed is not None and isinstance(path, list | tuple) and len(path) > 1 and path[0] is changed:
            return "entry 0 is its argument"
        start = self._array(point)
        is_suspect = bool(places and not np.array_equal(path[places[0]], start))
        with suppress(NoAnswer):
            is_suspect |= rests(_numbers(path)[1], start)
        if is_suspect and self._traces < _TRACES:
            if places := overwritten(lambda: self._applied(way, self._array(point))):
                return f"entries {places[0]} and {places[1]} are the same array"
            self._traces += 1
        return None


def _numbers(result: Any) -> tuple[np.dtype, np.ndarray]:
    """The type of what a function returned, and its values. One that is masked or not real is NaN."""
    if result is None:
        raise NoAnswer("returned None")
    try:
        dense = result.toarray() if hasattr(result, "toarray") else result
        if hasattr(dense, "rows"):  # SymPy and mpmath have no vectors but matrices.
            dense = list(dense) if 1 in (dense.rows, dense.cols) else dense.tolist()
        raw = np.asarray(dense)
        if raw.dtype.kind in "SU":
            raise TypeError("text is not a number")
        numbers = np.where(np.ma.getmask(dense), np.nan, raw.astype(np.complex128))
    except Exception as error:  # Each array library refuses in its own way.
        found = textwrap.shorten(repr(result), 80, placeholder=" …")
        raise NoAnswer(f"returned {found}, which is not one array of numbers") from error
    return raw.dtype, np.where(numbers.imag == 0, numbers.real, np.nan)


def _require_order(function: Callable[..., Any], names: Sequence[str]) -> None:
    """Arguments with the variables' names in another order leave the order of the answer in doubt too."""
    taken = [canonical(name) for name in inspect.signature(function).parameters][: len(names)]
    if taken != (wanted := list(map(canonical, names))) and set(taken) == set(wanted):
        raise InputError(
            f"the function takes ({', '.join(taken)}), and the variables are in the order {', '.join(names)}; "
            f'pass variables="{" ".join(taken)}"'
        )


def _format(dtype: Any) -> Any:
    with suppress(TypeError):
        if (kind := np.dtype(dtype).type) in _FORMATS:
            return kind
    raise InputError(f"dtype must be NumPy's float64, float32 or float16, not {dtype!r}")


def _bits(values: np.ndarray) -> int:
    """The least of 12, 24 and 53 significant bits that holds all the values."""
    mantissas = np.frexp(values[np.isfinite(values)])[0]
    return next(bits for bits in (12, 24, 53) if not (np.ldexp(mantissas, bits) % 1).any())


def _accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions have no signature.
        return count == 1
    return True
