"""Numbers of any Python type, as exact terms."""

from __future__ import annotations

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from symgd.core.errors import InputError, LimitError
from symgd.core.floats import is_float, meant
from symgd.core.terms import Term, natural, num
from symgd.inputs.settling import SettlingReader
from symgd.results.bound import Bound
from symgd.symbolic.conversion import from_sympy
from symgd.syntax import limits
from symgd.syntax.names import Vocabulary
from symgd.syntax.parsing import parse_tree


def constant(value: Any, what: str) -> Term:
    """A step, a tolerance or any other real number; `what` names it in an error. A float is read by `floats.meant`.

    >>> constant(0.1, "the step"), constant(1 / 11, "the step"), constant("1/sqrt(4)", "the step")
    (1/10, 1/11, 1/2)
    """
    if isinstance(value, str):
        reader = SettlingReader(Vocabulary(words=True))
        term, names = reader.scalar(parse_tree(value, reader.vocabulary)).term, frozenset(reader.names)
    else:
        if isinstance(value, sympy.Expr) and not value.is_Matrix and not value.is_Number:
            value = from_sympy(checked(value)).term
        term = value if isinstance(value, Term) else num(rational(value, what))
        names = term.free
    if names:
        raise InputError(f"{what} must be a number, but it holds the name {min(names, key=natural)}")
    return term


def whole(value: object, what: str, least: int, most: int) -> int:
    """An argument that counts something."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number, at least {least}, not {value!r}")
    if int(value) > most:
        raise LimitError(f"{what} is limited to {most:,}")
    return int(value)


def rational(value: Any, what: str) -> Fraction:
    """An int, float, Fraction or Decimal, or a number of SymPy, NumPy, mpmath or gmpy2."""
    if isinstance(value, Bound):
        raise InputError(f"{value!r} is a Bound, not a number: pass its .exact, .upper or .lower")
    if getattr(value, "ndim", None) == 0:
        value = value[()]
    if isinstance(value, bool) or not (isinstance(value, numbers.Real | Decimal) or hasattr(value, "_mpf_")):
        if isinstance(value, sympy.Number):
            raise InputError(f"{what} must be a finite number, not {value}")
        raise InputError(f"{what} must be a real number, not {_brief(value)}")
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if value != value or abs(value) == float("inf"):
        raise InputError(f"{what} must be a finite number, not {value}")
    if hasattr(value, "_mpf_") and not isinstance(value, float):
        negative, mantissa, exponent, size = map(int, value._mpf_)
        if abs(exponent + size) > 4 * limits.MAX_DIGITS:
            raise limits.too_many_digits()
        if isinstance(value, sympy.Float):
            return from_sympy(value).term.value
        return (-1) ** negative * mantissa * Fraction(2) ** exponent if value else Fraction(0)
    if is_float(value):
        return meant(value)
    decimal = Decimal(str(value))
    if abs(decimal.adjusted()) > limits.MAX_DIGITS:
        raise limits.too_many_digits()
    return Fraction(decimal)


def checked(expression: sympy.Basic) -> sympy.Basic:
    """A SymPy expression that is within the limits on text."""
    level = {expression}
    for _ in range(limits.MAX_HEIGHT):
        for e in level:
            if e.is_Pow and e.exp.is_Rational and not e.base.is_Rational and abs(e.exp) > limits.MAX_EXPONENT:
                raise limits.too_high()
            if e.is_Float and abs(e._mpf_[2] + e._mpf_[3]) > 4 * limits.MAX_DIGITS:
                raise limits.too_many_digits()
        if not (level := {argument for e in level for argument in e.args}):
            return expression
    raise limits.too_deep()


def _brief(value: Any) -> str:
    shown = repr(value)
    return shown if len(shown) <= 60 else f"a {type(value).__name__}"
