"""Real algebraic numbers, each in one standard form: a rational, a surd, or a root of a minimal polynomial."""

import math
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mod

import flint

from symgd.algebra.normal import EVERYWHERE, canonical
from symgd.algebra.rings import Polynomial, Ring, Unwieldy
from symgd.core.atoms import sqrt
from symgd.core.balls import ball, precision
from symgd.core.domain import threshold
from symgd.core.errors import SymgdError
from symgd.core.terms import Term, node, num, subterms, var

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
