"""Rationals that SymPy cannot print, since Python refuses to write out an integer of more than 4,300 digits."""

from __future__ import annotations

import operator
import sys
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import Application

from symgd.printing.names import numeral

_BITS = sys.int_info.default_max_str_digits * 332 // 100


class LongNumber(sympy.AtomicExpr):
    """Prints, compares and evaluates as the rational p/q. `doit()` gives that rational, and so does arithmetic."""

    __slots__ = ("p", "q")
    is_Number = is_number = is_commutative = is_rational = True
    _op_priority, _prec = 10.005, -1

    def __new__(cls, p: int, q: int) -> LongNumber:
        number = super().__new__(cls)
        number.p, number.q = p, q
        return number

    def doit(self, **hints: Any) -> sympy.Rational:
        return sympy.Rational(self.p, self.q)

    def __getnewargs__(self) -> tuple[int, int]:
        return self.p, self.q

    _hashable_content = __getnewargs__

    def __eq__(self, other: object) -> bool:
        return self.doit() == (other.doit() if isinstance(other, LongNumber) else other)

    def __hash__(self) -> int:
        return hash(self.doit())

    def sort_key(self, order: Any = None) -> Any:
        return self.doit().sort_key(order)

    def _eval_evalf(self, prec: int) -> sympy.Float:
        return self.doit()._eval_evalf(prec)

    def _eval_is_positive(self) -> bool:
        return self.p > 0

    def _eval_is_negative(self) -> bool:
        return self.p < 0

    def _sympystr(self, printer: Any) -> str:
        shown = numeral(Fraction(self.p, self.q))
        return shown if shown.isdigit() else f"({shown})"

    _latex = _sympyrepr = _sympystr


for _name in ("add", "sub", "mul", "truediv", "pow"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(
            LongNumber,
            _method,
            lambda self, other, m=_method: getattr(self.doit(), m)(sympy.sympify(other, strict=True).doit(deep=False)),
        )


def is_long(number: Fraction | sympy.Rational) -> bool:
    return max(number.numerator.bit_length(), number.denominator.bit_length()) > _BITS


def printable(expression: Any) -> Any:
    """The same expression, with a `LongNumber` for each rational that needs one."""
    if not isinstance(expression, sympy.Expr):
        return expression
    return _replaced(expression) if any(map(is_long, expression.atoms(sympy.Rational))) else expression


def _replaced(part: Any) -> Any:
    """Sums and products keep their order, so the result still equals the original."""
    if part.is_Rational:
        return LongNumber(part.p, part.q) if is_long(part) else part
    args = tuple(map(_replaced, part.args))
    if all(map(operator.is_, args, part.args)):
        return part
    if part.is_Mul and isinstance(first := args[0], LongNumber) and first.p < 0:
        args = (sympy.S.NegativeOne, LongNumber(-first.p, first.q), *args[1:])  # A printer would negate it.
    if part.is_Add or part.is_Mul:
        return part._new_rawargs(*args)
    return part.func(*args, evaluate=False) if isinstance(part, sympy.Pow | Application) else part.func(*args)
