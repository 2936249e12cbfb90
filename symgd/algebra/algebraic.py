"""Real algebraic numbers: a standard form (a rational, a surd, or a root of a minimal polynomial), and a test for 0.

The test is Liouville's inequality. An algebraic number other than 0, of degree at most D and Weil height at most h
bits, is at least 2^(-D·h) in size. Heights obey h(ab) ≤ h(a) + h(b), h(aʳ) = |r|·h(a) and
h(a₁ + … + aₙ) ≤ Σ h(aᵢ) + log n, and a root of unity has none.
"""

import math
from fractions import Fraction
from functools import cache, lru_cache, reduce
from operator import mod

import flint
from flint import arb

from symgd.algebra.normal import EVERYWHERE, canonical
from symgd.algebra.rings import Polynomial, Ring, Unwieldy
from symgd.core.atoms import sqrt
from symgd.core.balls import ball, precision
from symgd.core.domain import threshold
from symgd.core.exceptions import SymgdError
from symgd.core.terms import PI, Term, node, num, split_coefficient, subterms, summands, var

_MAX_DEGREE = 64
_MAX_BITS = 500_000


def roots_of(polynomial: flint.fmpq_poly) -> list[Term]:
    """The distinct real roots, in no particular order."""
    found = []
    for factor, _ in polynomial.numer().factor()[1]:
        coefficients = tuple(int(c) for c in factor.coeffs())
        if len(coefficients) == 2:
            found.append(num(Fraction(-coefficients[0], coefficients[1])))
        elif len(coefficients) == 3:
            c, b, a = coefficients
            if (discriminant := b * b - 4 * a * c) > 0:
                square = math.prod(int(p) ** (int(k) // 2) for p, k in flint.fmpz(discriminant).factor_smooth(16))
                found += [(side * square * sqrt(discriminant // square**2) - b) / (2 * a) for side in (-1, 1)]
        else:
            with precision(64):
                count = sum(root.imag.is_zero() for root, _ in factor.complex_roots())
            found += [node("root", value=(coefficients, index)) for index in range(count)]
    return found


@lru_cache(maxsize=1024)
def standard(constant: Term) -> Term | None:
    """The standard form of a constant built from roots, or None if it is not seen to be algebraic of small degree."""
    unknown = var("value")
    try:
        prepared = canonical(constant, EVERYWHERE)
        if any(t.op not in ("num", "add", "mul", "pow", "root", "abs") for t in subterms(prepared)):
            return None
        ring = Ring([prepared, unknown])
        above, below = ring.reduced(prepared)
        annihilator = _eliminated(above - below * ring.quotient(unknown)[0], ring)
    except (Unwieldy, SymgdError):
        return None
    position = ring.generators.index(unknown)
    if annihilator.is_zero() or any(k > 0 for index, k in enumerate(annihilator.degrees()) if index != position):
        return None
    coefficients = {int(degrees[position]): c for degrees, c in annihilator.terms()}
    candidates = roots_of(flint.fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients) + 1)]))
    with precision(1024):
        value = ball(constant)
        matches = [root for root in candidates if ball(root).overlaps(value)]
    return matches[0] if len(matches) == 1 and value.is_finite() else None


def _eliminated(polynomial: Polynomial, ring: Ring) -> Polynomial:
    """A polynomial in the ring's free generators that vanishes with this one. Raises `Unwieldy` if that is costly."""
    degree = 1
    for index, generator in enumerate(ring.generators):
        if generator in ring.relations:
            later = [ring.relations[g] for g in ring.generators[index + 1 :] if g in ring.relations]
            relation = reduce(mod, later, ring.relations[generator])
            polynomial = reduce(mod, later, polynomial % relation)
            if polynomial.degrees()[index] > 0:
                degree *= relation.degrees()[index]
                if not 0 < degree <= _MAX_DEGREE or _resultant_bits(polynomial, relation, index) > _MAX_BITS:
                    raise Unwieldy
                polynomial = polynomial.resultant(relation, index)
    return polynomial


def _resultant_bits(a: Polynomial, b: Polynomial, index: int) -> int:
    """About the size of the resultant, were it dense: it has degree deg b in a's coefficients, and deg a in b's."""
    m, n = a.degrees()[index], b.degrees()[index]
    monomials = math.prod(
        n * j + m * k + 1 for i, (j, k) in enumerate(zip(a.degrees(), b.degrees(), strict=True)) if i != index
    )
    tall, wide = (max(c.height_bits() for c in p.coeffs()) + len(p).bit_length() for p in (a, b))
    return int(monomials * (n * tall + m * wide))


def polynomial_roots(term: Term) -> list[Term] | None:
    """The real zeros of a linear term, or of a nonzero rational polynomial, in one name. None for anything else."""
    if found := threshold(term):
        return [found[2]]
    try:
        ring = Ring([term])
        above, below = ring.quotient(term)
    except Unwieldy:
        return None
    if len(term.free) != 1 or ring.generators != [var(*term.free)] or not below.is_constant() or above.is_zero():
        return None
    coefficients = {int(degrees[0]): c for degrees, c in above.terms()}
    return roots_of(flint.fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients) + 1)]))


_MAX_GAP_BITS = 400_000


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
        if (gap := field.degree * size + 1) <= _MAX_GAP_BITS:
            with precision(gap + 2 * size + 256):
                return bool(abs(ball(constant)) < arb(2) ** -gap)
    return False
