"""A normal form in which most equal expressions are the same term.

Every function here returns a term that is defined, and has the same value, wherever its argument is defined on the
domain. Logarithms and roots are spread over the factors of their arguments, using the signs that intervals show.
"""

import math
from fractions import Fraction
from functools import lru_cache, reduce

import flint

from symgd.algebra.intervals import evident, range_on
from symgd.algebra.rings import Ring, Unwieldy, merge_exponentials, orientation, with_merged_exponentials
from symgd.core.atoms import ATOMS, apply, exp, log, sqrt
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import SymgdError
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import PI, ZERO, Term, add, mul, power, split_coefficient, split_power, summands

EVERYWHERE = Domain()


@lru_cache(maxsize=4096)
def normal(term: Term, domain: Domain = EVERYWHERE) -> Term:
    """The term as a product of powers of polynomials in its generators, or unchanged if that is too large.

    >>> from symgd.core.terms import var
    >>> x = var("x")
    >>> normal(apply("softplus", x) - apply("softplus", -x)), normal(sqrt(x**2 - 2 * x + 1))
    (x, abs(x - 1))
    """
    try:
        constant, parts = factored(term, domain)
        return mul(constant, *(power(part, k) for part, k in parts))
    except (Unwieldy, SymgdError):
        return term


def same(a: Term, b: Term, domain: Domain) -> bool:
    """Whether algebra shows two terms equal wherever both are defined on the domain."""
    return a is b or normal(a - b, domain) is ZERO


def expanded(term: Term, domain: Domain = EVERYWHERE) -> Term:
    """The term as a sum of monomials, each over the common denominator. May raise `Unwieldy`."""
    prepared = canonical(term, domain)
    ring = Ring([prepared])
    above, below = ring.reduced(prepared)
    denominator = ring.term(below)
    return with_merged_exponentials(add(*(part / denominator for part in summands(ring.term(above)))))


def factored(term: Term, domain: Domain) -> tuple[Fraction, list[tuple[Term, int]]]:
    prepared = canonical(term, domain)
    ring = Ring([prepared])
    above, below = ring.reduced(prepared)
    if above.is_zero():
        return Fraction(0), []
    (top, upper), (bottom, lower) = ring.factors(above), ring.factors(below)
    return top / bottom, upper + [(part, -k) for part, k in lower]


@lru_cache(maxsize=20_000)
def canonical(term: Term, domain: Domain) -> Term:
    """The same arithmetic, on standard generators. May raise `Unwieldy`."""
    return transform(term, lambda t: None if _is_arithmetic(t) else _generator(t, domain))


def _is_arithmetic(term: Term) -> bool:
    return not term.args or term.op in ("add", "mul") or (term.op == "pow" and term.args[1].integer is not None)


@lru_cache(maxsize=20_000)
def _generator(term: Term, domain: Domain) -> Term:
    if (pieces := as_branch(term)) is not None:
        return _kink(term, pieces, domain)
    u = term.args[0]
    if term.op == "pow":
        if term.args[1].op == "num":
            return mul(*(_root(part, k * term.args[1].value) for part, k in _magnitudes(u, domain, ">=")))
        is_positive = evident(Condition(u, ">"), domain) or evident(Condition(normal(u, domain), ">"), domain)
        return canonical(exp(term.args[1] * log(u)), domain) if is_positive else term
    atom = ATOMS[term.op]
    undoes = term.op == f"a{u.op}" and u.op in ("sin", "tan")
    if undoes and evident(Condition(PI / 2 - apply("abs", u.args[0]), ">="), domain):
        return canonical(u.args[0], domain)
    if atom.rewritten is not None:
        return canonical(atom.rewritten(u), domain)
    if term.op == "log":
        return add(*(k * _logarithm(part) for part, k in _magnitudes(u, domain, ">")))
    u = expanded(u, domain)
    for part in summands(u):
        if (simpler := _without_inverse(term.op, u, part)) is not None:
            return canonical(simpler, domain)
    if atom.parity and u is not ZERO and orientation(u) < 0:
        return atom.parity * apply(term.op, -u)
    return apply(term.op, u)


def _kink(term: Term, pieces: Term, domain: Domain) -> Term:
    if pieces.op != "if":
        return canonical(pieces, domain)
    test, then, otherwise = pieces.args
    value = range_on(test, domain)
    if value.satisfies(pieces.value) or value.violates(pieces.value):
        return canonical(then if value.satisfies(pieces.value) else otherwise, domain)
    if term.op == "abs":
        return mul(*(power(part, k) for part, k in _magnitudes(test, domain, "")))
    if term.op in ("max", "min"):
        return canonical((add(*term.args) + (1 if term.op == "max" else -1) * apply("abs", test)) / 2, domain)
    return term


def _without_inverse(name: str, u: Term, part: Term) -> Term | None:
    """`name(u)` rewritten so that the summand `part` of u, if it undoes the function, is outside it."""
    k, rest = split_coefficient(part)
    if name == "exp" and rest.op == "log" and abs(k) <= 64:
        return power(rest.args[0], k) * exp(u - part)
    if name not in ("sin", "cos"):
        return None
    if rest is PI and part is not u and k.denominator in (3, 4, 6):
        angle, sin, cos = part, apply("sin", part), apply("cos", part)
    elif rest.op in ("asin", "atan") and k.denominator == 1 and abs(k) <= 6:
        v = rest.args[0] * (1 if k > 0 else -1)
        angle = rest * (1 if k > 0 else -1)
        sin, cos = (v, sqrt(1 - v**2)) if rest.op == "asin" else (v / sqrt(1 + v**2), 1 / sqrt(1 + v**2))
    else:
        return None
    s, c = apply("sin", u - angle), apply("cos", u - angle)
    return s * cos + c * sin if name == "sin" else c * cos - s * sin


def _magnitudes(term: Term, domain: Domain, known: str) -> list[tuple[Term, int]]:
    """Terms that are not negative, whose powers multiply to |term|. `term known 0` holds, unless `known` is empty."""
    constant, parts = factored(term, domain)
    if not constant:
        return [(ZERO, 1)]
    found: list[tuple[Term, int]] = []
    unsigned, may_vanish = [], False
    for raw, k in parts:
        scale, rate, part = primitive(raw)
        constant *= scale**k
        found.append((exp(rate), k))
        value = range_on(part, domain)
        side = 1 if value.satisfies(">=") else -1 if value.violates(">") else 0
        if side:
            constant *= side ** abs(k)
            found.append((side * part, k))
        elif known and k % 2:
            unsigned.append(part)
            found.append((apply("abs", part), k - 1))
            continue
        else:
            found.append((apply("abs", part), k))
        may_vanish |= k > 0 and not value.satisfies("!=")
    if unsigned:
        # The other factors fix the sign of this product, unless one of them is zero.
        product = unsigned[0] if len(unsigned) == 1 else expanded(mul(*unsigned), domain)
        signed = known == ">" or not may_vanish
        found.append((product * (1 if constant > 0 else -1) if signed else apply("abs", product), 1))
    for integer, side in ((abs(constant.numerator), 1), (constant.denominator, -1)):
        found += [(add(int(prime)), side * int(k)) for prime, k in flint.fmpz(integer).factor_smooth(16)]
    return [(part, k) for part, k in found if k]


def primitive(polynomial: Term) -> tuple[Fraction, Term, Term]:
    """`c`, `u` and `p` with `polynomial = c*exp(u)*p`, and the same `p` for polynomials that differ only in those."""
    monomials = [merge_exponentials(part) for part in summands(polynomial)]
    least = reduce(lambda a, b: b if orientation(a - b) > 0 else a, (rate for rate, _ in monomials))
    part = add(*(exp(rate - least) * rest for rate, rest in monomials))
    if part is ZERO:
        raise Unwieldy
    weights = [split_coefficient(summand)[0] for summand in summands(part)]
    scale = Fraction(math.gcd(*(w.numerator for w in weights)), math.lcm(*(w.denominator for w in weights)))
    scale *= orientation(part)
    return scale, least, part / scale


def _root(base: Term, exponent: Fraction) -> Term:
    if base.op == "exp":
        return exp(base.args[0] * exponent)
    if base.op == "abs" and exponent.denominator == 1 and exponent.numerator % 2 == 0:
        return power(base.args[0], exponent)
    return power(base, exponent)


def _logarithm(positive: Term) -> Term:
    base, exponent = split_power(positive)
    return exponent * log(base) if exponent.denominator > 1 else log(positive)
