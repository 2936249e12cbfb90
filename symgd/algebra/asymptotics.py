"""The one asymptotics: arithmetic on expansions in a small quantity t > 0.

Powers of t may be negative or fractional, and an expansion carries the order of its error, so cancellation can leave a
question open but cannot misanswer it. In `expansions.py`, t is the distance from a point, and the coefficients are
constant. In `limits.py` they vary, but each is *slow*: it is O(t^−ε) for all ε > 0, and so is its inverse if it has a
sign. Orders hold up to such factors.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from symgd.algebra.series import ExactSeries, Sign, Singular
from symgd.core.atoms import apply, exp, log, sqrt
from symgd.core.rewriting import rebuild
from symgd.core.terms import ONE, PI, ZERO, Term, add, mul, power, var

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
