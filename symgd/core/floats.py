"""The exact number that a Python or NumPy float stands for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

_SHORT = {"float": (10, 10**9), "float32": (6, 500)}
"""The digits of a short decimal, and the largest numerator × denominator of a short fraction.

About one arbitrary double in ten million is then nearest to a short fraction, and one float32 in 50,000.
"""
_as_printed = ContextVar("as_printed", default=False)


def is_float(value: object) -> bool:
    """Python's or NumPy's, told without loading NumPy."""
    return isinstance(value, float) or (
        isinstance(value, Real) and getattr(getattr(value, "dtype", None), "kind", "") == "f"
    )


@contextmanager
def as_printed() -> Iterator[None]:
    """Read each float as the decimal that it prints as, as the sheets from release 0.1.0 show them."""
    token = _as_printed.set(True)
    try:
        yield
    finally:
        _as_printed.reset(token)


def meant(value: Any) -> Fraction:
    """The short fraction to which a finite float is nearest, if there is one, and else the decimal that it prints as.

    >>> [str(meant(value)) for value in (1 / 11, 0.6666, 1 / 3e12, 2.0**-40)]
    ['1/11', '3333/5000', '1/3000000000000', '1/1099511627776']
    """
    value = float(value) if isinstance(value, float) else value
    decimal, kind = Decimal(shown := str(value)), type(value)
    digits, size = (0, 0) if _as_printed.get() else _SHORT.get(kind.__name__, (0, 0))
    written = shown.partition("e")[0].replace(".", "").strip("-0")
    if len(written) <= digits or not size or abs(decimal.adjusted()) > (300 if kind is float else 30):
        return Fraction(decimal)
    sign, (top, bottom) = -1 if value < 0 else 1, abs(value).as_integer_ratio()
    if top // (top & -top) < size**0.5:  # A few bits times a power of two, which a float holds exactly.
        return Fraction(sign * top, bottom)
    # Zeros at the end of the numerator or the denominator do not make a fraction long.
    for scale in dict.fromkeys((0, decimal.adjusted())):
        up, down = 10 ** max(scale, 0), 10 ** max(-scale, 0)
        p, q = _last_convergent(top * down, bottom * up, size)
        if q and kind(sign * p * up / (q * down)) == value:
            return Fraction(sign * p * up, q * down)
    return Fraction(decimal)


def _last_convergent(top: int, bottom: int, size: int) -> tuple[int, int]:
    """The last p/q in the continued fraction of top/bottom with p·q ≤ size. No other such fraction rounds to it."""
    p, q, older_p, older_q = 1, 0, 0, 1
    while bottom:
        (whole, bottom), top = divmod(top, bottom), bottom
        next_p, next_q = whole * p + older_p, whole * q + older_q
        if next_p * next_q > size:
            break
        p, q, older_p, older_q = next_p, next_q, p, q
    return p, q
