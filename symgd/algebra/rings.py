"""Terms as quotients of polynomials in a few generators, with the relations among those.

Exponentials of dependent arguments become powers of common generators, and sines and cosines follow the addition
formulas. Wherever a term is defined, its denominator here is not zero and the quotient is its value.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import takewhile
from typing import Any, TypeAlias

import flint

from symgd.core.atoms import apply
from symgd.core.balls import from_fmpq, to_fmpq
from symgd.core.terms import Term, add, factors, mul, node, power, split_coefficient, split_power, summands

Polynomial: TypeAlias = Any
Quotient: TypeAlias = tuple[Polynomial, Polynomial]
MAX_MONOMIALS = 20_000
_MAX_PRODUCT = 2_000_000
_MAX_DEGREE = 4000


class Unwieldy(Exception):
    """The polynomials grew too large, or the term is defined nowhere."""


def orientation(term: Term) -> int:
    """1 or -1, opposite for a term and its negative."""
    parts = [part for part in summands(term) if part.free] or summands(term)
    return 1 if split_coefficient(parts[0])[0] > 0 else -1


def _coordinates(terms: list[Term]) -> list[dict[Any, Fraction]]:
    """Vectors with the same linear relations as the terms: their coefficients, over a common denominator."""
    if len(terms) < 2 or not any(
        base.op == "add" and k < 0 for t in terms for part in summands(t) for base, k in map(split_power, factors(part))
    ):
        return [{rest: c for c, rest in map(split_coefficient, summands(t))} for t in terms]
    ring = Ring(terms)
    common = ring.one
    for _, below in map(ring.quotient, terms):
        common = _times(common, below / common.gcd(below))
    numerators = (_times(above, common / below) for above, below in map(ring.quotient, terms))
    return [{tuple(degrees): from_fmpq(c) for degrees, c in numerator.terms()} for numerator in numerators]


def lattice(arguments: Iterable[Term], largest: int) -> tuple[list[Term], dict[Term, list[int]]]:
    """A basis, and each argument as an integer combination of it with no weight above `largest`."""
    columns = sorted(set(arguments), key=lambda t: (not t.free, len(summands(t)), t.key))
    if not columns:
        return [], {}
    vectors = _coordinates(columns)
    monomials = dict.fromkeys(rest for vector in vectors for rest in vector)
    echelon, rank = flint.fmpq_mat([[to_fmpq(v.get(m, Fraction(0))) for v in vectors] for m in monomials]).rref()
    basis, weights = [], []
    for row in echelon.tolist()[:rank]:
        pivot = columns[next(j for j, entry in enumerate(row) if entry != 0)]
        scale = math.lcm(*(int(entry.q) for entry in row)) * orientation(pivot)
        basis.append(pivot / scale)
        weights.append([int((entry * scale).p) for entry in row])
    if any(abs(weight) > largest for row in weights for weight in row):
        upright = [(orientation(a), a * orientation(a)) for a in columns]
        basis = list(dict.fromkeys(a for _, a in upright))
        weights = [[side * (a is b) for side, a in upright] for b in basis]
    return basis, {a: [row[j] for row in weights] for j, a in enumerate(columns)}


class Ring:
    """The polynomials in the generators that `terms` need."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._orders: dict[Term, int] = {}
        leaves: dict[Term, None] = {}
        for term in terms:
            self._collect(term, leaves)
        rates, self._exponents = lattice((t.args[0] for t in leaves if t.op == "exp"), 200)
        angles, self._multiples = lattice((t.args[0] for t in leaves if t.op in ("sin", "cos")), 16)
        self._exponentials = [node("exp", (rate,)) for rate in rates]
        self._circles = [(node("cos", (angle,)), node("sin", (angle,))) for angle in angles]
        # A generator comes before those in its relation, so that division by the relation lowers its degree.
        bound = [self._radical(t) if t.op == "pow" else t for t in reversed(leaves) if self._is_bound(t)]
        free = [t for t in leaves if t.op not in ("add", "mul", "num", "exp", "sin", "cos") and not self._is_bound(t)]
        free = [t for t in free if t.op != "pow" or t.args[1].integer is None]
        circles = [t for pair in self._circles for t in pair]
        self.generators = list(dict.fromkeys([*bound, *circles, *self._exponentials, *free]))
        self._context = flint.fmpq_mpoly_ctx.get(("g", max(1, len(self.generators))), "lex")
        self.one = self._context.constant(1)
        self._symbols = dict(zip(self.generators, self._context.gens(), strict=False))
        self._known: dict[Term, Quotient] = {}
        self.relations = {t: self._relation(t) for t in dict.fromkeys([*bound, *(cos for cos, _ in self._circles)])}
        """Polynomials that vanish, by the generator that each determines up to finitely many values."""

    def _collect(self, term: Term, leaves: dict[Term, None]) -> None:
        if term in leaves:
            return
        exponent = term.args[1].rational if term.op == "pow" else None
        if exponent is not None and exponent.denominator > 1:
            self._orders[term.args[0]] = math.lcm(self._orders.get(term.args[0], 1), exponent.denominator)
        if term.op in ("add", "mul", "abs") or exponent is not None:
            for argument in term.args:
                self._collect(argument, leaves)
        leaves[term] = None

    @staticmethod
    def _is_bound(term: Term) -> bool:
        return term.op in ("abs", "root") or (term.op == "pow" and (term.args[1].rational or 0) % 1 != 0)

    def _radical(self, term: Term) -> Term:
        return node("pow", (term.args[0], add(Fraction(1, self._orders[term.args[0]]))))

    def _relation(self, generator: Term) -> Polynomial:
        symbol = self._symbols[generator]
        if generator.op == "root":
            return sum(c * symbol**k for k, c in enumerate(generator.value[0]))
        if generator.op == "cos":
            return symbol**2 + self._symbols[node("sin", generator.args)] ** 2 - 1
        above, below = self.quotient(generator.args[0])
        if generator.op == "abs":
            return (symbol * below) ** 2 - above**2
        return _raised(symbol, self._orders[generator.args[0]]) * below - above

    def quotient(self, term: Term) -> Quotient:
        if term not in self._known:
            self._known[term] = self._convert(term)
        return self._known[term]

    def _convert(self, term: Term) -> Quotient:
        match term.op:
            case "num":
                return self.one * to_fmpq(term.value), self.one
            case "add":
                above, below = self.one * 0, self.one
                for top, bottom in map(self.quotient, term.args):
                    shared = below.gcd(bottom)
                    above = _times(above, bottom / shared) + _times(top, below / shared)
                    below = _times(below, bottom / shared)
                return _lowest(above, below)
            case "mul":
                return self._product((self.quotient(factor), 1) for factor in term.args)
            case "exp":
                weights = zip(self._exponentials, self._exponents[term.args[0]], strict=True)
                return self._product(((self._symbols[g], self.one), k) for g, k in weights)
            case "sin" | "cos":
                cos, sin = self.one, self.one * 0
                for circle, k in zip(self._circles, self._multiples[term.args[0]], strict=True):
                    c, s = self._symbols[circle[0]], self._symbols[circle[1]] * (1 if k > 0 else -1)
                    for _ in range(abs(k)):
                        cos, sin = _times(cos, c) - _times(sin, s), _times(sin, c) + _times(cos, s)
                return cos if term.op == "cos" else sin, self.one
            case "pow" if (exponent := term.args[1].rational) is not None:
                if exponent.denominator == 1:
                    return self._product([(self.quotient(term.args[0]), int(exponent))])
                root = self._symbols[self._radical(term)], self.one
                return self._product([(root, int(exponent * self._orders[term.args[0]]))])
        return self._symbols[term], self.one

    def _product(self, powers: Iterable[tuple[Quotient, int]]) -> Quotient:
        above = below = self.one
        for (top, bottom), k in powers:
            above = _times(above, _raised(top if k > 0 else bottom, abs(k)))
            below = _times(below, _raised(bottom if k > 0 else top, abs(k)))
        return _lowest(above, below)

    def reduced(self, term: Term) -> Quotient:
        """The quotient, with the relations used to lower the degrees in its numerator."""
        above, below = self.quotient(term)
        for relation in self.relations.values():
            above %= relation
        return _lowest(above, below)

    def term(self, polynomial: Polynomial) -> Term:
        def monomial(degrees: Sequence[int]) -> Iterable[Term]:
            return (power(g, int(k)) for g, k in zip(self.generators, degrees, strict=False) if k)

        return add(*(mul(from_fmpq(c), *monomial(degrees)) for degrees, c in polynomial.terms()))

    def factors(self, polynomial: Polynomial) -> tuple[Fraction, list[tuple[Term, int]]]:
        """A constant and factors with their multiplicities; irreducible ones unless the polynomial is large."""
        if polynomial.is_zero():
            return Fraction(0), []
        if len(polynomial) <= 1500 and polynomial.total_degree() <= 80:
            constant, found = polynomial.factor()
            return from_fmpq(constant), [(self.term(factor), int(k)) for factor, k in found]
        content = polynomial.term_content()
        singles = [(g, int(k)) for g, k in zip(self.generators, content.degrees(), strict=False) if k]
        return Fraction(1), [*singles, (self.term(polynomial / content), 1)]


def merge_exponentials(monomial: Term) -> tuple[Term, Term]:
    """`u` and `rest` such that the monomial is `exp(u)*rest`."""
    rates, rest = [], []
    for factor in monomial.args if monomial.op == "mul" else (monomial,):
        base, k = factor.args if factor.op == "pow" else (factor, add(1))
        rates.append(base.args[0] * k) if base.op == "exp" else rest.append(factor)
    return add(*rates), mul(*rest)


def with_merged_exponentials(term: Term) -> Term:
    return add(*(apply("exp", rate) * rest for rate, rest in map(merge_exponentials, summands(term))))


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > _MAX_PRODUCT or len(product := a * b) > MAX_MONOMIALS:
        raise Unwieldy
    return product


def _raised(base: Polynomial, k: int) -> Polynomial:
    if k * max(base.total_degree(), 0) > _MAX_DEGREE:
        raise Unwieldy
    if k < 2 or len(base) < 2:
        return base**k
    half = _raised(base, k // 2)
    return _times(_times(half, half), base ** (k % 2))


def _lowest(above: Polynomial, below: Polynomial) -> Quotient:
    if below.is_zero():
        raise Unwieldy
    shared = above.gcd(below) * below.leading_coefficient()
    return above / shared, below / shared


def total_degree(term: Term, variables: Collection[str]) -> int | None:
    """An upper bound on the degree of a polynomial in `variables`, and None for any other term."""
    moving, known = term.free.intersection(variables), dict[Term, int]()

    def degree(t: Term) -> int | None:
        if t.free.isdisjoint(moving):
            return 0
        if t.degree is not None and t.free <= moving:
            return t.degree
        if t not in known:
            exponent = t.args[1].integer or 0 if t.op == "pow" else int(t.op in ("add", "mul"))
            parts = list(takewhile(lambda k: k is not None, map(degree, t.args))) if exponent > 0 else []
            if not parts or len(parts) < len(t.args):
                return None
            known[t] = (max if t.op == "add" else sum)(filter(None, parts)) * exponent
        return known[t]

    return degree(term)
