"""Terms evaluated in Arb's ball arithmetic.

A comparison of balls is true only when it is certain, so never negate one.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import flint
from flint import arb, fmpq

from symgd.core.exceptions import LimitError
from symgd.core.terms import MAX_BITS, Term, num

Coordinate: TypeAlias = Term | tuple[int, int]
"""An exact constant, or (m, e) for m·2ᵉ, which may be too long to write as a fraction."""
_flint_context = threading.RLock()


@contextmanager
def precision(bits: int, terms: int | None = None) -> Iterator[None]:
    """Work at `bits`, with series of `terms` coefficients. Flint's context is global, so this locks and restores it."""
    with _flint_context:
        before = flint.ctx.prec, flint.ctx.cap
        flint.ctx.prec, flint.ctx.cap = bits, terms or before[1]
        try:
            yield
        finally:
            flint.ctx.prec, flint.ctx.cap = before


def to_ball(value: Fraction | int) -> arb:
    return arb(value.numerator) if value.denominator == 1 else arb(value.numerator) / value.denominator


def to_fraction(exact: arb) -> Fraction:
    """The value of a finite ball of radius zero, such as `.mid()`, `.lower()` or `.upper()`."""
    mantissa, exponent = map(int, exact.man_exp())
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def from_fmpq(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def real_roots(coefficients: tuple[int, ...]) -> list[arb]:
    """Disjoint balls around the distinct real roots of an integer polynomial, ascending."""
    return list(_real_roots(coefficients, flint.ctx.prec))


@lru_cache(maxsize=256)
def _real_roots(coefficients: tuple[int, ...], bits: int) -> list[arb]:
    """Arb isolates all the roots at once, and each of them is usually asked for."""
    roots = flint.fmpz_poly(list(coefficients)).complex_roots()
    return sorted((root.real for root, _ in roots if root.imag.is_zero()), key=lambda root: root.mid())


def ball(term: Term, point: Mapping[str, arb] | None = None, known: dict[Term, arb] | None = None) -> arb:
    """Enclose `term` at the current `precision`. The result is finite only if the term is defined on all of `point`.

    Calls at one point and precision may share `known`, to evaluate their common subterms once.
    """
    values = {} if known is None else known

    def visit(t: Term) -> arb:
        if t not in values:
            values[t] = evaluate(t)
        return values[t]

    def evaluate(t: Term) -> arb:
        match t.op:
            case "num":
                return to_ball(t.value)
            case "var":
                return (point or {})[t.value]
            case "pi":
                return arb.pi()
            case "root":
                return real_roots(t.value[0])[t.value[1]]
            case "if":
                test = visit(t.args[0])
                if not test.is_finite():
                    return arb.nan()
                holds = {">": test > 0, ">=": test >= 0, "==": test.is_zero()}[t.value]
                fails = {">": test <= 0, ">=": test < 0, "==": test != 0}[t.value]
                if holds or fails:
                    return visit(t.args[1 if holds else 2])
                return visit(t.args[1]).union(visit(t.args[2]))
        args = [visit(a) for a in t.args]
        return _operate(t, args) if all(a.is_finite() for a in args) else arb.nan()

    return visit(term)


def _operate(term: Term, args: list[arb]) -> arb:
    result = args[0]
    match term.op:
        case "add":
            return sum(args[1:], result)
        case "mul":
            for factor in args[1:]:
                result = result * factor
            return result
        case "pow":
            return _power(result, args[1], term.args[1])
        case "abs":
            return abs(result)
        case "sign":
            return result.sgn()
    return getattr(result, term.op)(*args[1:])


def _power(base: arb, exponent: arb, written: Term) -> arb:
    whole = written.integer
    if whole is not None:
        if whole > 0 and base.contains(0):
            return arb(0, (base.abs_upper() ** whole).upper())
        return base**whole
    if base > 0:
        return base.sqrt() if written.rational == Fraction(1, 2) else base**exponent
    return arb(0) if base.is_zero() and exponent > 0 else arb.nan()


def as_ball(value: Coordinate | arb | float) -> arb:
    """It is not finite unless the value is a number."""
    return (arb.nan() if value.free else ball(value)) if isinstance(value, Term) else arb(value)


def as_term(coordinate: Coordinate) -> Term:
    if isinstance(coordinate, Term):
        return coordinate
    mantissa, exponent = coordinate
    if abs(exponent) > MAX_BITS:
        raise LimitError("a coordinate is too near 0 to write exactly")
    return num(mantissa * Fraction(2) ** exponent)


def dot(first: Sequence[arb], second: Sequence[arb]) -> arb:
    return sum(map(arb.__mul__, first, second), arb(0))
