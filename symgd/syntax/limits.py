"""The limits on input, each far above real use. docs/syntax.md lists them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symgd.core.errors import LimitError
from symgd.core.terms import Term, factors, split_coefficient, split_power, summands

MAX_LENGTH = 200_000
MAX_WRITTEN_OUT = 2_000_000
"""Characters, with those in runs of plain monomials, which `MAX_LENGTH` does not count."""
MAX_NAME = 100
MAX_NESTING = 50
MAX_HEIGHT = 160
"""Of a syntax tree or a SymPy expression."""
MAX_DEPTH = 120
"""Of a term. These two keep every recursive walk inside Python's own limit."""
MAX_ARGUMENTS = 100
MAX_COMPARED = 10_000
"""Arguments of `max` or `min`."""
MAX_DIGITS = 20_000
MAX_EXPONENT = 10_000
MAX_CONSTANT_EXPONENT = 10**100
MAX_INVERTED = 4
"""Rows of a written-out matrix that is inverted or raised to a power."""
MAX_FACTORIAL = 1_000
MAX_SUMMANDS = 10_000
"""Of all the sums that one formula writes with a summation sign."""

_MAX_BITS = MAX_DIGITS * 10 // 3
_WAVES = ("sin", "cos", "tan", "sec", "csc", "cot")
_EXPONENTIALS = ("pow", "exp", "sinh", "cosh", "sech", "sigmoid", "softplus")
LARGEST_ARGUMENTS = dict.fromkeys(_WAVES, 1 << _MAX_BITS) | dict.fromkeys(_EXPONENTIALS, 2 * MAX_CONSTANT_EXPONENT)
"""No arithmetic can evaluate a tower of exponentials, and a sine needs every digit of its angle's whole part."""


def too_deep() -> LimitError:
    return LimitError(
        f"the formula is nested too deeply: the limit is {MAX_NESTING} brackets or {MAX_DEPTH} operations"
    )


def too_long(text: str) -> LimitError:
    limit = f"{MAX_LENGTH:,}, or {MAX_WRITTEN_OUT:,} with plain sums such as 2*x1 - 3*x2"
    return LimitError(f"the text has {len(text):,} characters: the limit is {limit}")


def too_high() -> LimitError:
    return LimitError(f"an exponent is too large: the limit is {MAX_EXPONENT:,}")


def too_many_digits() -> LimitError:
    return LimitError(f"a number is too long: exact numbers are limited to {MAX_DIGITS:,} digits")


def _bits(term: Term) -> int:
    """About how long the rational factors of a term's summands are."""
    return max(abs(n).bit_length() - 1 for t in summands(term) for n in split_coefficient(t)[0].as_integer_ratio())


def check_depth(*terms: Term) -> None:
    level = set(terms)
    for _ in range(MAX_DEPTH + 1):
        if not (level := {argument for term in level if term.degree != 1 for argument in term.args}):
            return
    raise too_deep()


def check_argument(function: str, constant: Any) -> None:
    """The constant is a rational or a ball."""
    if function in LARGEST_ARGUMENTS and abs(constant) > LARGEST_ARGUMENTS[function]:
        if function in _WAVES:
            raise too_many_digits()
        raise LimitError("an exponent is too large: in a constant, the limit is 10^100")


def check_power(base: Term, exponent: Term) -> None:
    """Refuse a power before it is computed."""
    if not base.free:
        check_argument("pow", exponent.rational or 0)
    if exponent.op != "num":
        return
    if base.op != "add" and _bits(base) * abs(exponent.value) > _MAX_BITS:
        raise too_many_digits()
    if base.op != "num" and (base.op != "exp" or base.free):
        inner = max(abs(split_power(factor)[1]) for factor in factors(base))
        if inner * abs(exponent.value) > MAX_EXPONENT:
            raise too_high()


def check_product(parts: Iterable[Term]) -> None:
    if sum(map(_bits, parts)) > 2 * _MAX_BITS:
        raise too_many_digits()


def check_sum(parts: Iterable[Term]) -> None:
    """Like terms are brought to a common denominator, which may be as long as all of theirs together."""
    denominators: dict[Term, set[int]] = {}
    for part in parts:
        for coefficient, rest in map(split_coefficient, summands(part)):
            denominators.setdefault(rest, set()).add(coefficient.denominator)
    if any(sum(n.bit_length() for n in found) > 2 * _MAX_BITS for found in denominators.values()):
        raise too_many_digits()
