"""The arguments of strategies, checked when the strategy is made and not when it is first drawn from."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy
from hypothesis.errors import InvalidArgument

from symgd.algebra.points import sign
from symgd.core.errors import InputError, SymgdError
from symgd.core.terms import Term
from symgd.inputs.names import declared
from symgd.inputs.values import constant
from symgd.symbolic.conversion import to_sympy

MAX_DIMENSION = 50


class InvalidStrategy(InputError, InvalidArgument):
    """A bad argument to a strategy: an error of symgd, and of Hypothesis too."""


def whole(value: Any, what: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InvalidStrategy(f"{what} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def flag(value: Any, what: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidStrategy(f"{what} must be True or False, not {value!r}")
    return value


def sizes(dimension: Any) -> Sequence[int]:
    return (1, 2, 3) if dimension is None else (whole(dimension, "dimension", 1, MAX_DIMENSION),)


def names(variables: Any) -> tuple[str, ...]:
    try:
        found = tuple(declared(variables, "variables"))
    except SymgdError as error:
        raise InvalidStrategy(str(error)) from None
    if not found:
        raise InvalidStrategy('variables must hold at least one name, as in "x y"')
    return found


def _number(value: Any, what: str) -> Term:
    try:
        return constant(value, what)
    except SymgdError as error:
        raise InvalidStrategy(str(error)) from None


def rational(value: Any, what: str) -> Fraction:
    if (found := _number(value, what).rational) is None:
        raise InvalidStrategy(f"{what} must be rational, not {value!r}")
    return found


def positive(value: Any, what: str) -> sympy.Expr:
    if sign(found := _number(value, what)) != 1:
        raise InvalidStrategy(f"{what} must be positive, not {value!r}")
    return to_sympy(found)


def ends(low: Any, high: Any, what: tuple[str, str]) -> tuple[Fraction | None, Fraction | None]:
    """Two rationals in order, with None for a missing or infinite end."""
    a, b = (
        None if end is None or end in (side * math.inf, side * sympy.oo) else rational(end, name)
        for end, side, name in zip((low, high), (-1, 1), what, strict=True)
    )
    if a is not None and b is not None and a > b:
        raise InvalidStrategy(f"{what[0]}={low!r} is above {what[1]}={high!r}")
    return a, b
