"""The numbers of a run: their precision, and the mpmath type that users get."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import gmpy2
import mpmath
from flint import arb
from gmpy2 import mpfr
from mpmath import libmp

from symgd.algebra.points import sign
from symgd.algebra.tape import with_tails
from symgd.core.balls import precision, to_ball
from symgd.core.enclosures import enclosure
from symgd.core.errors import LimitError
from symgd.core.terms import Term, num, split_coefficient
from symgd.printing.names import numeral
from symgd.wording.decimals import decimal

MAX_DIGITS = 10_000
GUARD_BITS = 20
"""About six digits. With them 50 digits still fit in three machine words."""
SPARE_BITS = 12
"""How many of those a result may have lost."""
_LONG_EXPONENT = 64

Binary: TypeAlias = tuple[int, int]
"""The number m·2ᵉ as (m, e). Numbers cross between libraries only in this form: their own conversions lose values."""
Real: TypeAlias = Any
"""An `mpmath.mpf`."""


# A step 1/β multiplies every coefficient of the gradient, and β may be a root of a large polynomial.
_enclosure = lru_cache(maxsize=256)(enclosure)


def working_bits(digits: int) -> int:
    return libmp.dps_to_prec(digits) + GUARD_BITS


def binary(number: Any) -> Binary:
    """The exact value of a finite MPFR or mpmath number, or of an Arb ball of radius zero."""
    if isinstance(number, mpfr):
        mantissa, exponent = number.as_mantissa_exp()
    elif isinstance(number, arb):
        mantissa, exponent = number.man_exp()
    else:
        return _unpacked(number._mpf_)
    return int(mantissa), int(exponent)


def from_fraction(fraction: Any) -> Term:
    """One of GMP's."""
    return num(Fraction(int(fraction.numerator), int(fraction.denominator)))


def rounded(constant: Term, bits: int) -> Binary:
    """A constant to `bits` significant bits."""
    if constant.op == "num":
        return _unpacked(libmp.from_rational(*constant.value.as_integer_ratio(), bits, "n"))
    if is_sharp(value := enclosed(constant, bits + 8), bits):
        return midpoint(value, bits)
    if sign(constant) == 0:
        return 0, 0
    raise LimitError("a constant is too large, or cancels too far, to be computed; simplify the formula")


def enclosed(constant: Term, bits: int) -> arb:
    scale, rest = split_coefficient(with_tails([constant])[0])
    value = _enclosure(rest, bits + 8)
    with precision(bits):
        return value * to_ball(scale)


def is_sharp(value: arb, bits: int) -> bool:
    """Whether that many leading bits of a ball are certain."""
    return value.rel_accuracy_bits() >= bits and value.is_finite()


def midpoint(value: arb, bits: int) -> Binary:
    return _unpacked(libmp.from_man_exp(*binary(value.mid()), bits, "n"))


def _unpacked(parts: tuple[int, int, int, int]) -> Binary:
    negative, mantissa, exponent, _ = parts
    return int(-mantissa if negative else mantissa), exponent


def real(value: Binary, digits: int) -> Real:
    """An `mpmath.mpf` that prints and computes at `digits`, whatever mpmath's global precision is."""
    number: Real = object.__new__(_real_type(digits))
    number._mpf_ = libmp.from_man_exp(*value)
    return number


def reals(held: Iterable[Any], digits: int, bits: int = 0) -> list[Real]:
    """`real(binary(number), digits)` for each of many numbers, rounded to any `bits` given, written out for speed."""
    kind, new, pack, results = _real_type(digits), object.__new__, libmp.from_man_exp, []
    for number in held:
        result: Real = new(kind)
        mantissa, exponent = number.as_mantissa_exp() if type(number) is mpfr else binary(number)
        result._mpf_ = pack(mantissa, int(exponent), bits, "n")
        results.append(result)
    return results


def magnitude(number: Any) -> int:
    """About log₂|number|."""
    mantissa, exponent = binary(number)
    return mantissa.bit_length() + exponent


def norm(vector: Sequence[Real]) -> Real:
    return sum((part * part for part in vector[1:]), vector[0] * vector[0]) ** 0.5


def brief(number: Real, digits: int = 3) -> str:
    """A number to a few significant digits, for display."""
    shown = _written(number, digits, min_fixed=-5, max_fixed=max(digits, 6))
    if len(power := shown.partition("e")[2]) > _LONG_EXPONENT:
        return f"{'-' * (number < 0)}10^({decimal(num(int(gmpy2.mpz(power.lstrip('+')))), 3)})"
    return shown.replace(".0e", "e").replace("e+", "e").removesuffix(".0")


def _written(number: Real, digits: int, **style: int) -> str:
    """As mpmath writes it. It takes a power of ten by squaring, which is slow for an exponent of many digits."""
    mantissa, exponent = binary(number)
    if exponent.bit_length() <= _LONG_EXPONENT:
        return libmp.to_str(number._mpf_, digits, **style)
    with precision(exponent.bit_length() + working_bits(digits) + 64):
        logarithm = (arb(abs(mantissa)).log() + exponent * arb.const_log2()) / arb.const_log10()
        power = int(logarithm.mid().floor().unique_fmpz())
        share = logarithm - power
    with precision(working_bits(digits) + 32):
        leading = libmp.to_str((arb(10) ** share).mid()._mpf_, digits, min_fixed=0, max_fixed=0)
    leading, _, carry = leading.partition("e")
    return f"{'-' * (mantissa < 0)}{leading}e{'+' * (power > 0)}{numeral(power + int(carry or 0))}"


@lru_cache(maxsize=64)
def _real_type(digits: int) -> type:
    shown = mpmath.MPContext()
    shown.dps = digits

    class mpf(mpmath.mpf):
        __slots__ = ()
        context = shown

        def __reduce__(self) -> tuple[Any, ...]:
            return real, (binary(self), digits)

        def __str__(self) -> str:
            return _written(self, digits) if mpmath.isfinite(self) else super().__str__()

        def __repr__(self) -> str:
            return f"mpf('{self}')" if self._mpf_[2].bit_length() > _LONG_EXPONENT else super().__repr__()

    mpf._ctxdata = [mpf, object.__new__, [working_bits(digits), "n"]]
    return mpf
