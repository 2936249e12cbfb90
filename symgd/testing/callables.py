"""A user's callable: how to call it, and how precise its answers are."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from symgd.core.errors import InputError
from symgd.syntax.objective import Objective

_FORMATS = (np.float16, np.float32, np.float64)


@dataclass(frozen=True)
class Answer:
    values: np.ndarray
    """In float64."""
    format: np.finfo
    """The coarsest format that the numbers are known to have been through."""


class Code:
    """Calls a function with one array, or with one number for each variable if that is what it takes."""

    def __init__(self, function: Any, dimension: int, dtype: Any) -> None:
        if not callable(function) or isinstance(function, sympy.Basic | Objective):
            raise InputError(f"give your own function first and the formula second; {function!r} is not a function")
        self._dtype = _format(dtype)
        self._function: Callable[..., Any] = function
        self._bits = 0
        self._spreads = not _accepts(function, 1)
        if self._spreads and not _accepts(function, dimension):
            raise InputError(
                f"the function must take one array, or one number for each of the {dimension} variables; "
                "fix its other arguments with a lambda"
            )

    def __call__(self, point: Sequence[Fraction]) -> Answer:
        with np.errstate(all="ignore"):
            result = self._apply(point)
            if result is None:
                raise TypeError("the function returned None")
            raw = np.asarray(result.tolist() if hasattr(result, "rows") else result)
            numbers = raw.astype(np.complex128)
            values = np.where(numbers.imag == 0, numbers.real, np.nan)
            self._bits = max(self._bits, _bits(values))
        formats = [self._dtype, *(kind for kind in _FORMATS if raw.dtype == kind)]
        # A float32 that has been through float() still shows what it was. Round numbers show nothing.
        formats += [np.float32] * (self._bits == 24)
        return Answer(values, np.finfo(min(formats, key=_FORMATS.index)))

    def _apply(self, point: Sequence[Fraction]) -> Any:
        array = np.array(list(map(float, point)), dtype=self._dtype)
        if self._spreads:
            return self._function(*array)
        if len(array) == 1:  # In one variable, code is written for a number as often as for an array.
            with suppress(TypeError, IndexError, ValueError, AttributeError):
                return self._function(array[0])
        return self._function(array)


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
