"""Normal forms: one in which most equal expressions are the same term, and a standard one for algebraic numbers.

A rewritten term is defined, and has the same value, wherever the one that it was rewritten from is defined on the
domain. Logarithms and roots are spread over the factors of their arguments, using the signs that intervals show.

The test for 0 is Liouville's. An algebraic number other than 0, of degree at most D and Weil height at most h
bits, is at least 2^(-D·h) in size. Heights obey h(ab) ≤ h(a) + h(b), h(aʳ) = |r|·h(a) and
h(a₁ + … + aₙ) ≤ Σ h(aᵢ) + log n, and a root of unity has none.
"""

import math
from fractions import Fraction
from functools import cache, lru_cache, reduce
from operator import mod

import flint
from flint import arb

from symgd.algebra.intervals import evident, range_on
from symgd.algebra.rings import Polynomial, Ring, Unwieldy, merge_exponentials, orientation, with_merged_exponentials
from symgd.core import terms
from symgd.core.atoms import ATOMS, apply, exp, log, sqrt
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain, threshold
from symgd.core.exceptions import SymgdError
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import PI, ZERO, Term, add, mul, num, power, split_coefficient, split_power, summands, var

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
            found += [terms.node("root", value=(coefficients, index)) for index in range(count)]
    return found


@lru_cache(maxsize=1024)
def standard(constant: Term) -> Term | None:
    """The standard form of a constant built from roots, or None if it is not seen to be algebraic of small degree."""
    unknown = var("value")
    try:
        prepared = canonical(constant, EVERYWHERE)
        if any(t.op not in ("num", "add", "mul", "pow", "root", "abs") for t in terms.subterms(prepared)):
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
    degrees = zip(a.degrees(), b.degrees(), strict=True)
    monomials = math.prod(n * j + m * k + 1 for i, (j, k) in enumerate(degrees) if i != index)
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
