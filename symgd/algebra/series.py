"""Taylor coefficients by series arithmetic in any dimension, and the one asymptotics in a small quantity t > 0.

A series is cut into homogeneous parts. Part k of a product is a convolution, and part k of g(u) follows from
k·g(u)ₖ = Σⱼ j·uⱼ·g'(u)ₖ₋ⱼ, where g' comes from the table of functions (Griewank and Walther, *Evaluating
Derivatives*, chapter 13). The same recurrences run on exact terms here, and on balls in the kernel.

Powers of t may be negative or fractional, and an expansion carries the order of its error, so cancellation can leave a
question open but cannot misanswer it. In `expansions.py`, t is the distance from a point, and the coefficients are
constant. In `limits.py` they vary, but each is *slow*: it is O(t^−ε) for all ε > 0, and so is its inverse if it has a
sign. Orders hold up to such factors.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from gmpy2 import mpq

from symgd.core.atoms import ATOMS, apply, exp, log, needs, sqrt
from symgd.core.domain import Condition
from symgd.core.exceptions import LimitError, SymgdError
from symgd.core.rewriting import as_branch, rebuild, substitute
from symgd.core.terms import ONE, PI, ZERO, Term, add, branch, compares, mul, power, split_coefficient, var

MAX_ORDER = 500
MAX_PRODUCTS = 5_000_000
"""The multiplications that one exact expansion may take."""

C = TypeVar("C")
Point: TypeAlias = Mapping[str, Term]
Sign: TypeAlias = Callable[[Term], int | None]
Combination: TypeAlias = dict[Term, mpq]
"""A sum of products of the values of subterms, each with a rational weight."""
Jet: TypeAlias = dict[tuple[int, ...], Term]
"""The nonzero coefficients of a Taylor polynomial, by the exponents of x − x₀, in ascending degree."""

_BITS = 12


def unit(index: int) -> int:
    """The monomial of one variable. Exponents are packed into an integer, so monomials multiply by adding."""
    return 1 << (_BITS * index)


def exponents(monomial: int, dimension: int) -> tuple[int, ...]:
    return tuple((monomial >> (_BITS * index)) & (unit(1) - 1) for index in range(dimension))


class Singular(SymgdError):
    """An operation is, or may be, at a kink or at the edge of its domain."""


class Series(ABC, Generic[C]):
    """The expansions of terms about one point. `steps` gives the monomial and the factor of each name that moves."""

    def __init__(self, steps: Mapping[str, tuple[int, C]], one: C) -> None:
        self._steps = steps
        self._one = one
        self._parts: dict[Term, list[dict[int, C]]] = {}
        self._rules = cache(self._rule)

    @abstractmethod
    def value(self, term: Term) -> C | None:
        """The value at the point, or None for 0. Raises `Singular` unless the term is analytic there."""

    @abstractmethod
    def combine(self, products: list[tuple[int, C, C]], divisor: int) -> C | None:
        """Σ weight·a·b / divisor, or None for 0."""

    @abstractmethod
    def chosen(self, choice: Term, degree: int) -> dict[int, C]:
        """A part of an `if` term."""

    def part(self, term: Term, degree: int) -> dict[int, C]:
        """The nonzero coefficients of one total degree, by monomial."""
        parts = self._parts.get(term)
        if parts is None:
            value = self.value(term)
            parts = self._parts[term] = [{} if value is None else {0: value}]
        while (k := len(parts)) <= degree:
            parts.append({} if term.degree is not None and k > term.degree else self._rules(term)(k))
        return parts[degree]

    def moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._steps)

    def _rule(self, term: Term) -> Callable[[int], dict[int, C]]:
        if not self.moves(term):
            return lambda k: {}
        if term.op == "var":
            return lambda k: dict([self._steps[term.value]]) if k == 1 else {}
        if term.op == "add":
            moving, one = list(filter(self.moves, term.args)), {0: self._one}
            return lambda k: self._sum([(1, self.part(a, k), one) for a in moving])
        if term.op == "mul":
            half = len(term.args) // 2
            return self._product(mul(*term.args[:half]), mul(*term.args[half:]))
        if term.op == "pow":
            return self._power(term)
        if (choice := as_branch(term)) is not None:
            return lambda k: self.chosen(choice, k)
        slope = ATOMS[term.op].derivative
        assert slope is not None
        return self._product(term.args[0], slope(term.args[0]), chain=True)

    def _product(self, a: Term, b: Term, chain: bool = False) -> Callable[[int], dict[int, C]]:
        """Of a·b or, with `chain`, of g(a), where b is g'(a)."""

        def rule(k: int) -> dict[int, C]:
            self.part(a, k), self.part(b, k - chain)
            u, v = self._parts[a], self._parts[b]
            products = [(j if chain else 1, u[j], v[k - j]) for j in range(chain, k + 1) if u[j] and v[k - j]]
            return self._sum(products, k if chain else 1) if products else {}

        return rule

    def _power(self, term: Term) -> Callable[[int], dict[int, C]]:
        base, exponent = term.args
        if exponent.rational is None:
            return self._product(exponent * log(base), term, chain=True)
        p, q = exponent.value.as_integer_ratio()
        if q == 1 and p > 0:  # Multiplying needs no division by the base, which may be 0.
            first = 1 if p <= 32 else p // 2
            return self._product(power(base, first), power(base, p - first))
        inverse = self.part(power(base, -1), 0)

        def rule(k: int) -> dict[int, C]:  # From u·w' = (p/q)·w·u'.
            self.part(base, k)
            u, w = self._parts[base], self._parts[term]
            total = self._sum((p * j - q * (k - j), u[j], w[k - j]) for j in range(1, k + 1) if u[j])
            return self._sum([(1, total, inverse)], q * k)

        return rule

    def _sum(self, products: Iterable[tuple[int, dict[int, C], dict[int, C]]], divisor: int = 1) -> dict[int, C]:
        gathered: dict[int, list[tuple[int, C, C]]] = {}
        for weight, left, right in products:
            for i, a in left.items():
                for j, b in right.items():
                    gathered.setdefault(i + j, []).append((weight, a, b))
        return {key: total for key, group in gathered.items() if (total := self.combine(group, divisor)) is not None}


class ExactSeries(Series[Combination]):
    """Exact expansions about `point`, in all `variables` or, given a `ray`, in the distance along it.

    `sign` gives the sign of a value, or None. Where a value still holds names, as at a symbolic point, the result is
    valid wherever the conditions in `assumed` hold. With `piecewise` it goes across kinks, and is valid off them.
    """

    def __init__(
        self, point: Point, variables: Sequence[str], sign: Sign, ray: Sequence[Term] = (), piecewise: bool = False
    ) -> None:
        steps = {name: (0, _combination(d)) for name, d in zip(variables, ray, strict=bool(ray))}
        super().__init__(steps or {x: (unit(i), _combination(ONE)) for i, x in enumerate(variables)}, _combination(ONE))
        self.point, self.sign, self._piecewise = point, sign, piecewise
        self.assumed: list[Condition] = []
        self.at = cache(self._evaluate)
        self._products: dict[tuple[Term, Term], tuple[mpq, Term]] = {}
        self._work = 0

    def coefficients(self, term: Term, degree: int) -> dict[int, Term]:
        return {key: add(*map(mul, total.values(), total)) for key, total in self.part(term, degree).items()}

    def _evaluate(self, term: Term) -> Term:
        """The value of a term that is analytic at the point."""
        if term.op == "var" or not self.moves(term):
            return substitute(term, self.point)
        if (choice := as_branch(term)) is not None:
            if (live := self.live(choice)) is not None:
                return self.at(live)
            if not self._piecewise:
                raise Singular(term)
        args = tuple(map(self.at, term.args))
        if term.op == "pow" and args[0] is ZERO and term.args[1].integer is None:
            raise Singular(term)
        if not all(need.when or self._clears(need) for need in needs(term.op, args)):
            raise Singular(term)
        return rebuild(term, args)

    def _clears(self, need: Condition) -> bool:
        """Whether it holds strictly, or is assumed to."""
        strict, side = Condition(need.term, need.relation.replace(">=", ">")), self.sign(need.term)
        if side is None and need.free:
            self.assumed.append(strict)
            return True
        return compares(side or 0, strict.relation)

    def side_near(self, term: Term) -> int | None:
        """The sign that the term keeps near the point."""
        side = self.sign(self.at(term))
        return None if side == 0 and self.moves(term) else side

    def live(self, choice: Term) -> Term | None:
        """The branch that holds near the point."""
        side = self.side_near(choice.args[0])
        return None if side is None else choice.args[1 if compares(side, choice.value) else 2]

    def value(self, term: Term) -> Combination | None:
        return _combination(self.at(term)) or None

    def chosen(self, choice: Term, degree: int) -> dict[int, Combination]:
        if (live := self.live(choice)) is not None:
            return self.part(live, degree)
        then, otherwise = (self.coefficients(a, degree) for a in choice.args[1:])
        either = partial(branch, self.at(choice.args[0]), choice.value)
        return {key: _combination(either(then.get(key, ZERO), otherwise.get(key, ZERO))) for key in then | otherwise}

    def combine(self, products: list[tuple[int, Combination, Combination]], divisor: int) -> Combination | None:
        total: Combination = {}
        for weight, left, right in products:
            self._work += len(left) * len(right)
            if self._work > MAX_PRODUCTS:
                raise LimitError("this expansion has too many terms; ask for a lower order or fewer variables")
            for a, p in left.items():
                for b, q in right.items():
                    if (a, b) not in self._products:
                        self._work += 20  # Building a term costs far more than looking one up.
                        factor, rest = split_coefficient(mul(a, b))
                        self._products[a, b] = mpq(factor), rest
                    factor, rest = self._products[a, b]
                    total[rest] = total.get(rest, 0) + weight * p * q * factor
        return {rest: weight / divisor for rest, weight in total.items() if weight} or None


def _combination(term: Term) -> Combination:
    weight, rest = split_coefficient(term)
    return {rest: mpq(weight)} if weight else {}


def polynomial(jet: Jet, variables: Sequence[str], point: Point) -> Term:
    steps = [var(name) - point[name] for name in variables]
    return add(*(mul(c, *(h**k for h, k in zip(steps, powers, strict=True) if k)) for powers, c in jet.items()))


def jet_at(term: Term, variables: Sequence[str], point: Point, orders: Iterable[int], sign: Sign) -> Jet:
    """∂^α f/α! for each |α| in `orders`. They are valid if the point, which may leave names open, is off the kinks."""
    series = ExactSeries(point, variables, sign, piecewise=True)
    found = (item for order in orders for item in series.coefficients(term, order).items())
    return {exponents(key, len(variables)): c for key, c in found if c is not ZERO}


Degree: TypeAlias = Any
"""An exact real number: an int, a `Fraction` or a `limits.Irrational`. As the order of an error, also `math.inf`."""
Key: TypeAlias = tuple[Degree, int]
"""A power of t, and a monomial in the components of the direction if that is left open."""
CONSTANT: Key = (0, 0)
U = var("u")


class Expansion(NamedTuple):
    """Σ coefficient·monomial·t^power + O(t^error), as t falls to 0, with the lowest power first."""

    terms: dict[Key, Term]
    error: Degree = math.inf

    @property
    def valuation(self) -> Degree:
        """A power v such that the whole is O(t^v)."""
        return next(iter(self.terms))[0] if self.terms else self.error

    @property
    def leading(self) -> Term | None:
        """The first coefficient, if there is one and it is the same in every direction."""
        return self.terms.get((self.valuation, 0))

    def shifted(self, by: Degree) -> "Expansion":
        return Expansion({(degree + by, key): c for (degree, key), c in self.terms.items()}, self.error + by)


class Asymptotics(ABC):
    """Expands terms where they are defined, up to t^`limit` and to `kept` terms. Raises `Singular` where it cannot.

    `sign` tells the signs of coefficients. What varies has no kink.
    """

    def __init__(self, sign: Sign, limit: float, kept: float) -> None:
        self._sign, self._limit, self._kept = sign, limit, kept
        self._size = int(min(limit, kept))
        self._done: dict[Term, Expansion] = {}

    @abstractmethod
    def _regular(self, term: Term) -> Expansion | None:
        """The expansion of a term that need not be taken apart."""

    @abstractmethod
    def _logarithm(self, u: Expansion) -> Expansion:
        """Of a positive quantity whose valuation is not 0."""

    def expand(self, term: Term) -> Expansion:
        if term not in self._done:
            self._done[term] = self._regular(term) or self._operation(term)
        return self._done[term]

    def tight(self, term: Term) -> Expansion:
        """An expansion whose first coefficient is not known to be 0."""
        return self.expand(term)

    def side(self, term: Term) -> int | None:
        """The sign that a term keeps for all small t."""
        return None if (leading := self.tight(term).leading) is None else self._sign(leading)

    def _operation(self, term: Term) -> Expansion:
        if term.op == "add":
            return self._sum([self.expand(a) for a in term.args])
        if term.op == "mul":
            return reduce(self._times, map(self.expand, term.args))
        return self._power(*term.args) if term.op == "pow" else self._function(term)

    def _power(self, base: Term, exponent: Term) -> Expansion:
        whole = exponent.integer
        if whole is not None and 0 < whole <= self._size:
            return self._times(self.expand(base), self.expand(power(base, whole - 1)))
        if exponent.rational is None:
            return self.expand(exp(exponent * log(base)))
        u, side, p = self.tight(base), self.side(base), whole or exponent.value
        if u.leading is not None and (side == 1 or (side == -1 and whole is not None)):
            return self._sum([self._compose(power(U, p), u.shifted(-u.valuation)).shifted(u.valuation * p)])
        if p < 0 or (side == -1 and whole is None):
            raise Singular(base)
        return self._sum([Expansion({}, u.valuation * p)])

    def _function(self, term: Term) -> Expansion:
        argument, u = term.args[0], self.tight(term.args[0])
        if term.op == "log" and u.valuation != 0 and self.side(argument) == 1:
            return self._logarithm(u)
        if term.op in ("asin", "acos") and (end := u.terms.get(CONSTANT, ZERO)) in (ONE, -ONE):
            arcsine = end * (PI / 2 - 2 * apply("asin", sqrt((1 - end * argument) / 2)))
            return self.expand(arcsine if term.op == "asin" else PI / 2 - arcsine)
        if u.valuation >= 0 and u.error > 0:
            return self._compose(rebuild(term, [U]), u)
        raise Singular(term)

    def _compose(self, outer: Term, u: Expansion) -> Expansion:
        """By Taylor's theorem: `outer`, a term in `U`, of an expansion at whose constant term it is analytic."""
        series = self._about(u.terms.get(CONSTANT, ZERO))
        small = Expansion({key: c for key, c in u.terms.items() if key != CONSTANT}, u.error)
        raised, products = Expansion({CONSTANT: ONE}, u.error), []
        for k in range(int(min(4 * self._limit, self._kept))):
            if (coefficient := series.coefficients(outer, k).get(0)) is not None:
                products += [(key, coefficient, c) for key, c in raised.terms.items()]
            if not (raised := self._times(raised, small)).terms:
                break
        return self._collect(products, min(u.error, raised.valuation))

    def _about(self, value: Term) -> ExactSeries:
        return ExactSeries({U.value: value}, [U.value], self._sign, [ONE])

    def _sum(self, parts: list[Expansion]) -> Expansion:
        products = ((key, ONE, c) for part in parts for key, c in part.terms.items())
        return self._collect(products, min(part.error for part in parts))

    def _times(self, a: Expansion, b: Expansion) -> Expansion:
        products = (((p + q, i + j), c, d) for (p, i), c in a.terms.items() for (q, j), d in b.terms.items())
        return self._collect(products, min(a.error + b.valuation, b.error + a.valuation))

    def _collect(self, products: Iterable[tuple[Key, Term, Term]], error: Degree) -> Expansion:
        error = min(error, self._limit)
        groups: dict[Key, list[tuple[Term, Term]]] = {}
        for key, a, b in products:
            if key[0] < error:
                groups.setdefault(key, []).append((a, b))
        terms: dict[Key, Term] = {}
        for key in sorted(groups):
            if len(terms) >= self._kept:
                return Expansion(terms, key[0])
            parts = [b if a is ONE else a if b is ONE else mul(a, b) for a, b in groups[key]]
            if (total := add(*parts) if len(parts) > 1 else parts[0]) is not ZERO:
                terms[key] = total
        return Expansion(terms, error)
