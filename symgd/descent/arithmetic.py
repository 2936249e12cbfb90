"""The arithmetic of three libraries, and exact fractions, behind one face.

An operation gives a finite real number or raises one of `FAILURES`. On Arb it gives a ball around the true value, a
failure travels as a ball that is not finite, and a comparison that the balls do not settle raises.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import gmpy2
import mpmath
from flint import arb

from symgd.core.atoms import ATOMS
from symgd.core.balls import precision
from symgd.core.terms import Term
from symgd.descent.numbers import Binary, binary, enclosed, rounded

MAGNITUDE = 10**100
"""A run has diverged when a coordinate would pass this."""
FAILURES = (ArithmeticError, ValueError)
"""They end a loop, and never a run: `stepping.py` finds out what they meant."""

_ARGUMENT_BITS = 4096
_SMOOTH = (name for name, atom in ATOMS.items() if not (atom.definition or atom.branches))
_ANALYTIC = (*_SMOOTH, "log1p", "expm1", "erfc")


@dataclass(frozen=True)
class Arithmetic:
    kind: type
    bits: int
    load: Callable[[Binary], Any]
    constant: Callable[[Term], Any]
    functions: dict[str, Callable[..., Any]]
    active: Callable[[], AbstractContextManager[Any]]
    """Every operation must run inside this context."""
    keep: Callable[[Any, Any], Any]
    """Makes a new coordinate fit to keep, given the old one. It raises if the number is too large or too vague."""
    watch: Callable[[], Callable[[Any], Any]] | None = None
    """Gives each test a function that its result goes through before it is compared with 0."""

    @property
    def balls(self) -> bool:
        return self.kind is arb

    @property
    def traps(self) -> bool:
        """Whether it raises by itself before a number reaches `MAGNITUDE`."""
        return self.kind is gmpy2.mpfr

    def converted(self, numbers: list[Any]) -> list[Any]:
        """A point from any of the three libraries."""
        return numbers if type(numbers[0]) is self.kind else [self.load(binary(number)) for number in numbers]


def _kinks(load: Callable[[Binary], Any]) -> dict[str, Callable[..., Any]]:
    return {"abs": abs, "sign": lambda u: load(((u > 0) - (u < 0), 0)), "max": max, "min": min}


def _bounded(number: Any, before: Any) -> Any:
    if abs(number) > MAGNITUDE:
        raise OverflowError
    return number


def is_short(fraction: Any, bits: int) -> bool:
    """Whether a fraction is about as quick to work with as a number of that many bits."""
    return fraction.denominator.bit_length() <= bits


def on_fractions(bits: int) -> Arithmetic:
    """Exact, for as long as the iterates are short. From round numbers a run often lands right on a kink or an edge."""

    def refuse(*args: Any) -> Any:
        raise ArithmeticError

    def constant(term: Term) -> Any:
        return refuse() if term.rational is None else gmpy2.mpq(*term.value.as_integer_ratio())

    def load(value: Binary) -> Any:
        return value[0] * gmpy2.mpq(2) ** value[1]

    def keep(number: Any, before: Any) -> Any:
        return number if is_short(number, bits) and abs(number) <= MAGNITUDE else refuse()

    functions = dict.fromkeys((*_ANALYTIC, "sqrt", "power"), refuse) | _kinks(load)
    return Arithmetic(gmpy2.mpq, bits, load, constant, functions, nullcontext, keep)


def on_mpmath(bits: int) -> Arithmetic:
    """The reference. Its exponents are unbounded, so it overflows only on an argument past 2⁴⁰⁹⁶."""
    context = mpmath.MPContext()
    context.prec, context.trap_complex = bits, True

    def guarded(name: str) -> Callable[..., Any]:
        function = getattr(context, name)

        def call(*args: Any) -> Any:
            # Reducing an argument takes as many bits of π or log 2 as the argument has before its point.
            if name not in ("log", "log1p", "sqrt") and context.mag(args[-1]) > _ARGUMENT_BITS:
                if name == "exp" and args[0] < 0:
                    return context.zero
                raise OverflowError
            result = function(*args)
            if not isinstance(result, context.mpf) or not context.isfinite(result):
                raise ValueError
            return result

        return call

    functions = {name: guarded(name) for name in (*_ANALYTIC, "sqrt", "power")}
    load = context.mpf
    return Arithmetic(
        load, bits, load, lambda c: load(rounded(c, bits)), functions | _kinks(load), nullcontext, _bounded
    )


def on_mpfr(bits: int) -> Arithmetic:
    """The quickest at sums, products and square roots. It traps just short of `MAGNITUDE`, so that test is free."""
    context = gmpy2.context(
        precision=bits,
        emax=MAGNITUDE.bit_length() - 1,
        trap_overflow=True,
        trap_underflow=True,
        trap_invalid=True,
        trap_divzero=True,
    )
    wide = gmpy2.context(precision=bits, trap_overflow=True, trap_underflow=True)

    def load(value: Binary) -> Any:
        mantissa, exponent = value
        if abs(exponent) > 2**29:
            raise OverflowError
        shift = wide.mul_2exp if exponent >= 0 else wide.div_2exp
        return shift(gmpy2.mpfr(mantissa, bits, wide), abs(exponent))

    functions = {name: getattr(gmpy2, name) for name in (*_ANALYTIC, "sqrt")} | {"power": gmpy2.mpfr.__pow__}
    functions |= _kinks(load)
    return Arithmetic(gmpy2.mpfr, bits, load, lambda c: load(rounded(c, bits)), functions, context.copy, _bounded)


def _erfc(u: arb) -> arb:
    """Far out, Arb's own ball is far too wide unless u is exact. The slope of log erfc is at most 2u + 2 in size."""
    return u.mid().erfc() * arb(0, (u.rad() * (2 * u + 2)).upper()).exp() if u > 1000 else u.erfc()


def on_arb(bits: int, accuracy: int = 0) -> Arithmetic:
    """The quickest at elementary functions and matrices.

    A coordinate is kept if `accuracy` bits of it are certain, and only as a midpoint, or radii would grow at each step.
    """
    zero, slight, limit = arb(0), arb((1, -accuracy)), arb(MAGNITUDE)

    def settle(value: arb) -> arb:
        if value != zero or value.is_zero():
            return value
        raise ArithmeticError

    def keep(number: arb, before: arb) -> arb:
        if number.rel_accuracy_bits() >= accuracy and abs(number) < limit:
            return number.mid()
        # Symmetry often holds a coordinate at 0, where no ball has a certain digit.
        if before.is_zero() and number.contains(0) and abs(number) < slight:
            return before
        raise ArithmeticError

    functions = {name: getattr(arb, name) for name in (*_ANALYTIC, "sqrt")} | {
        "power": arb.__pow__,
        "erfc": _erfc,
        "abs": abs,
        "sign": arb.sgn,
        "max": lambda a, b: a if a >= b else b if b >= a else a.max(b),
        "min": lambda a, b: a if a <= b else b if b <= a else a.min(b),
    }
    return Arithmetic(
        arb, bits, arb, lambda c: enclosed(c, bits), functions, lambda: precision(bits), keep, lambda: settle
    )
