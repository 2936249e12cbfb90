"""Real algebraic numbers, each in one standard form: a rational, a surd, or a root of a minimal polynomial."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

import flint

from symgd.core.atoms import sqrt
from symgd.core.balls import ball, precision
from symgd.core.errors import SymgdError
from symgd.core.terms import Term, node, num, subterms, var
from symgd.kernel.normal import EVERYWHERE, canonical
from symgd.kernel.rings import Ring, Unwieldy

_MAX_DEGREE = 64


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
        annihilator = above - below * ring.quotient(unknown)[0]
    except (Unwieldy, SymgdError):
        return None
    position = ring.generators.index(unknown)
    for index, generator in enumerate(ring.generators):
        if index != position and annihilator.degrees()[index] > 0:
            relation = ring.relations.get(generator)
            if relation is None or annihilator.degrees()[position] * relation.degrees()[index] > _MAX_DEGREE:
                return None
            annihilator = annihilator.resultant(relation, index)
    if annihilator.is_zero() or any(k > 0 for index, k in enumerate(annihilator.degrees()) if index != position):
        return None
    coefficients = {int(degrees[position]): c for degrees, c in annihilator.terms()}
    candidates = roots_of(flint.fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients) + 1)]))
    with precision(1024):
        value = ball(constant)
        matches = [root for root in candidates if ball(root).overlaps(value)]
    return matches[0] if len(matches) == 1 and value.is_finite() else None
