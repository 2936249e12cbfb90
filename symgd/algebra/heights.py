"""Whether a constant is exactly zero, by Liouville's inequality.

An algebraic number other than 0, of degree at most D and Weil height at most h bits, is at least 2^(-D·h) in size.
Heights obey h(ab) ≤ h(a) + h(b), h(aʳ) = |r|·h(a) and h(a₁ + … + aₙ) ≤ Σ h(aᵢ) + log n, and a root of unity has none.
"""

import math
from fractions import Fraction
from functools import cache

from flint import arb

from symgd.core.balls import ball, precision
from symgd.core.terms import PI, Term, split_coefficient, summands

_MAX_BITS = 400_000


class NotAlgebraic(Exception):
    """The form of the constant does not show it to be algebraic."""


class _Field:
    """A number field that holds i and each number whose height was asked for."""

    def __init__(self) -> None:
        self.orders: dict[tuple[str, Term], int] = {}
        self.height = cache(self.of_number)

    @property
    def degree(self) -> int:
        return 2 * math.prod(self.orders.values())

    def _adjoin(self, kind: str, term: Term, order: int) -> None:
        self.orders[kind, term] = math.lcm(self.orders.get((kind, term), 1), order)

    def of_number(self, term: Term) -> Fraction:
        if term.op == "num":
            return Fraction(max(term.value.numerator.bit_length(), term.value.denominator.bit_length()))
        if term.op in ("add", "mul", "abs"):
            return sum(map(self.height, term.args), Fraction(len(term.args).bit_length() * (term.op == "add")))
        if term.op == "pow" and (exponent := term.args[1].rational) is not None:
            return self._power(term.args[0], exponent)
        if term.op in ("sin", "cos", "tan"):  # With z = exp(iu), each is a quotient of two of z ± 1/z, 2 and i.
            return 4 * self.of_angle(term.args[0]) + 2
        raise NotAlgebraic

    def _power(self, base: Term, exponent: Fraction) -> Fraction:
        self._adjoin("root", base, exponent.denominator)
        return abs(exponent) * self.height(base)

    def of_angle(self, angle: Term) -> Fraction:
        """The height of exp(i·angle), for a rational combination of π and inverse trigonometric functions."""
        total = Fraction(0)
        for weight, part in map(split_coefficient, summands(angle)):
            if part is not PI and part.op not in ("asin", "acos", "atan"):
                raise NotAlgebraic
            # exp(iπ/q) has degree φ(2q) ≤ q. The others are iv + √(1 − v²), v + i√(1 − v²) and (1 + iv)/√(1 + v²).
            self._adjoin("angle", part, weight.denominator * (1 if part is PI else 2))
            total += 0 if part is PI else abs(weight) * (2 * self.height(part.args[0]) + 2)
        return total

    def of_logarithm(self, logarithm: Term) -> Fraction:
        """The height of exp(logarithm), for a rational combination of logarithms."""
        parts = list(map(split_coefficient, summands(logarithm)))
        if any(part.op != "log" for _, part in parts):
            raise NotAlgebraic
        return sum((self._power(part.args[0], weight) for weight, part in parts), Fraction(0))


def is_exactly_zero(constant: Term) -> bool:
    """Whether the constant is shown to be smaller than any of its form can be without being 0.

    An angle or a logarithm θ is judged by exp(iθ) − 1 or exp(θ) − 1, which is at most 2|θ| in size when θ is small.
    """
    for height in (_Field.of_number, _Field.of_angle, _Field.of_logarithm):
        try:
            size = math.ceil(height(field := _Field(), constant)) + 1
        except NotAlgebraic:
            continue
        if (gap := field.degree * size + 1) <= _MAX_BITS:
            with precision(gap + 2 * size + 256):
                return bool(abs(ball(constant)) < arb(2) ** -gap)
    return False
