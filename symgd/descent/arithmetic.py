"""Floating-point arithmetic from three libraries, behind one face.

An operation gives a finite real number or raises one of `FAILURES`. On Arb the failure travels as a ball that is not
finite, and `settle` raises it.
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
from symgd.descent.numbers import Binary, binary, rounded

MAGNITUDE = 10**100
"""A run has diverged when a coordinate would pass this."""
FAILURES = (ArithmeticError, ValueError)
"""`OverflowError` from the reference arithmetic means too large; its other failures mean undefined."""

_ARGUMENT_BITS = 4096
_ANALYTIC = (*(name for name, atom in ATOMS.items() if not (atom.definition or atom.branches)), "log1p", "expm1")


@dataclass(frozen=True)
class Arithmetic:
    kind: type
    bits: int
    load: Callable[[Binary], Any]
    functions: dict[str, Callable[..., Any]]
    active: Callable[[], AbstractContextManager[Any]]
    """Every operation must run inside this context."""
    settle: Callable[[Any], Any] = lambda number: number
    """Makes a result fit to keep or compare."""

    @property
    def balls(self) -> bool:
        return self.kind is arb

    def constant(self, term: Term) -> Any:
        return self.load(rounded(term, self.bits))

    def converted(self, numbers: list[Any]) -> list[Any]:
        """A point from any of the three libraries."""
        return numbers if type(numbers[0]) is self.kind else [self.load(binary(number)) for number in numbers]


def _kinks(load: Callable[[Binary], Any], settle: Callable[[Any], Any]) -> dict[str, Callable[..., Any]]:
    return {
        "abs": lambda u: abs(settle(u)),
        "sign": lambda u: load(((settle(u) > 0) - (settle(u) < 0), 0)),
        "max": lambda a, b: max(settle(a), settle(b)),
        "min": lambda a, b: min(settle(a), settle(b)),
    }


def on_mpmath(bits: int) -> Arithmetic:
    """The reference. Its exponents are unbounded, so it alone decides why a run cannot go on."""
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
    return Arithmetic(context.mpf, bits, context.mpf, functions | _kinks(context.mpf, lambda u: u), nullcontext)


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
    return Arithmetic(gmpy2.mpfr, bits, load, functions | _kinks(load, lambda u: u), context.copy)


def on_arb(bits: int) -> Arithmetic:
    """The quickest at elementary functions and matrices. Only midpoints are kept, or radii would grow at each step."""
    largest = arb((1, _ARGUMENT_BITS))

    def settle(value: arb) -> arb:
        if not value.is_finite():
            raise ArithmeticError
        return value.mid()

    def periodic(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
        # The sine of a wide ball is centred on 0, wherever the ball is.
        return lambda u: function(u.mid()) if abs(u) < largest else arb.nan()

    functions = {name: getattr(arb, name) for name in (*_ANALYTIC, "sqrt")} | {"power": arb.__pow__}
    functions |= {name: periodic(functions[name]) for name in ("sin", "cos", "tan")}
    return Arithmetic(arb, bits, arb, functions | _kinks(arb, settle), lambda: precision(bits), settle)
