"""What is plain on a domain: the sign and the zeros of a term."""

import flint

from symgd.algebra.algebraic import roots_of
from symgd.algebra.intervals import evident, range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.algebra.rings import Ring, Unwieldy
from symgd.algebra.series import Sign
from symgd.core.conditions import Condition
from symgd.core.domain import Domain, threshold
from symgd.core.terms import ZERO, Term, factors, split_power, var


def sign_on(domain: Domain) -> Sign:
    """Gives the sign that a term keeps on the domain, or None."""

    def side(term: Term) -> int | None:
        if not term.free:
            return sign(term)
        values = range_on(term, domain)
        if values.satisfies(">") or values.violates(">="):
            return 1 if values.satisfies(">") else -1
        return 0 if values.satisfies("==") or normal(term) is ZERO else None

    return side


def vanishing_factors(term: Term, domain: Domain) -> list[Term]:
    """Terms of which one is 0 exactly where `term` is, wherever that is defined on the domain."""
    simple = normal(term, domain)
    bases = [base for base, exponent in map(split_power, factors(simple)) if exponent > 0]
    return [b for b in bases if not (evident(Condition(b, "!="), domain) if b.free else sign(b))]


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
