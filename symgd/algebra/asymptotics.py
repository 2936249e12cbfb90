"""Expansions at a kink, a root of 0 or a quotient 0/0, where Taylor's recurrences do not apply.

An expansion is in the distance t from the point. Its powers of t may be negative or fractional, and it carries the
order of its error, so what is unknown is never taken for 0.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from symgd.algebra.series import ExactSeries, Singular, exponents
from symgd.core.atoms import ATOMS, apply, exp, log, sqrt
from symgd.core.rewriting import as_branch, rebuild
from symgd.core.terms import ONE, PI, ZERO, Term, add, compares, power, var

Key = tuple[Fraction, int]
"""A power of t, and a monomial in the components of the direction."""
_CONSTANT: Key = (Fraction(0), 0)


@dataclass(frozen=True)
class Expansion:
    """Σ coefficient·monomial·t^power + O(t^error), as t falls to 0."""

    terms: dict[Key, Term]
    error: Fraction

    @property
    def valuation(self) -> Fraction:
        """A power v such that the whole is O(t^v)."""
        return min((degree for degree, _ in self.terms), default=self.error)

    @property
    def leading(self) -> Term | None:
        """The first coefficient, if there is one and it is the same in every direction."""
        return self.terms.get((self.valuation, 0))


class Asymptotics:
    """Expands terms about the point of `series`, up to t^`limit`. Raises `Singular` for what it cannot expand.

    With `quotients_only`, the only singular operation allowed is division. With `oscillating`, a bounded function of
    an unbounded argument counts as O(1): that tells whether f is differentiable once, but not twice.
    """

    def __init__(self, series: ExactSeries, limit: int, quotients_only: bool = False, oscillating: bool = False):
        self._series, self._limit = series, Fraction(limit)
        self._quotients_only, self._oscillating = quotients_only, oscillating
        self._done: dict[Term, Expansion] = {}

    def expand(self, term: Term) -> Expansion:
        if term not in self._done:
            try:
                parts = [self._series.coefficients(term, k) for k in range(int(self._limit))]
                terms = (((Fraction(k), key), c) for k, part in enumerate(parts) for key, c in part.items())
                self._done[term] = self._collect(terms, self._limit)
            except Singular:
                self._done[term] = self._singular(term)
        return self._done[term]

    def side(self, term: Term) -> int | None:
        """The sign that a term keeps for all small t."""
        leading = self.expand(term).leading
        if leading is None:
            return 1 if self._least(term) else -1 if self._least(-term) else None
        return self._series.side(leading)

    def _least(self, term: Term) -> Fraction | None:
        """A power w such that the term is at least c·tʷ in every direction, for some c > 0, as x² + y⁴ is with w = 4.

        Where w is above the valuation, a quotient by the term can be small and yet have a steep gradient.
        """
        u, size = self.expand(term), self._series.dimension
        powers = {(degree, key): exponents(key, size) for degree, key in u.terms}
        if any(degree != sum(k) for (degree, _), k in powers.items()):
            return None
        axes = [min((k[i] for k in powers.values() if 0 < k[i] == sum(k)), default=0) for i in range(size)]
        least = Fraction(max(axes))
        if not all(axes) or (least > u.valuation and not self._oscillating):
            return None
        first = [key for key in powers if key[0] <= least]
        even = not any(n % 2 for key in first for n in powers[key])
        return least if even and all(self._series.sign(u.terms[key]) == 1 for key in first) else None

    def _singular(self, term: Term) -> Expansion:
        if term.op == "add":
            parts = [self.expand(a) for a in term.args]
            return self._collect((item for p in parts for item in p.terms.items()), min(p.error for p in parts))
        if term.op == "mul":
            product = self.expand(term.args[0])
            for factor in term.args[1:]:
                product = self._times(product, self.expand(factor))
            return product
        if term.op == "pow":
            return self._power(*term.args)
        if (choice := as_branch(term)) is not None:
            return self._choice(choice)
        return self._function(term)

    def _choice(self, choice: Term) -> Expansion:
        self._irregular(choice)
        if side := self.side(choice.args[0]):
            return self.expand(choice.args[1 if compares(side, choice.value) else 2])
        # Each nearby point takes one branch or the other, so what the two share holds everywhere.
        a, b = map(self.expand, choice.args[1:])
        gap = self._collect([*a.terms.items(), *((key, -c) for key, c in b.terms.items())], min(a.error, b.error))
        return self._collect(a.terms.items(), gap.valuation)

    def _power(self, base: Term, exponent: Term) -> Expansion:
        whole = exponent.integer
        if base.op == "abs" and whole is not None and whole % 2 == 0:
            return self.expand(power(base.args[0], whole))
        u = self.expand(base)
        if whole is not None and 0 < whole <= self._limit:
            return self._times(u, self.expand(power(base, whole - 1)))
        side, v = self.side(base), u.valuation
        if whole is None and not (v == 0 and side == 1):
            self._irregular(base)
        if exponent.rational is None:
            if v > 0:  # The exponent is no fraction, so only the size is known.
                tenths, limit = (
                    (Fraction(n, 10) for n in range(int(10 * self._limit), 0, -1)),
                    self._series.at(exponent),
                )
                if below := next((p for p in tenths if self._series.sign(limit - p) == 1), None):
                    return Expansion({}, v * below)
            return self.expand(exp(exponent * log(base)))
        p = exponent.value
        if u.leading is not None and (side == 1 or (side == -1 and whole is not None)):
            scaled = Expansion({(degree - v, key): c for (degree, key), c in u.terms.items()}, u.error - v)
            rest = self._compose(power(var("u"), p), scaled)
            return self._collect(
                (((degree + v * p, key), c) for (degree, key), c in rest.terms.items()), rest.error + v * p
            )
        if side == -1 and whole is None:
            raise Singular(base)
        if p > 0:
            return Expansion({}, min(v * p, self._limit))
        if side and (least := self._least(side * base)):
            self._irregular(base)
            return Expansion({}, least * p)
        raise Singular(base)

    def _function(self, term: Term) -> Expansion:
        argument = term.args[0]
        u = self.expand(argument)
        if term.op == "log" and u.valuation != 0 and self.side(argument) == 1:
            self._irregular(term)
            return Expansion({}, Fraction(-1, 1000))  # A logarithm grows more slowly than any power.
        if term.op in ("asin", "acos") and (end := u.terms.get(_CONSTANT, ZERO)) in (ONE, -ONE):
            arcsine = end * (PI / 2 - 2 * apply("asin", sqrt((1 - end * argument) / 2)))
            return self.expand(arcsine if term.op == "asin" else PI / 2 - arcsine)
        if u.valuation >= 0 and u.error > 0:
            return self._compose(rebuild(term, [var("u")]), u)
        self._irregular(term)
        if term.op == "exp" and u.valuation < 0 and u.leading is not None and self.side(argument) == -1:
            return Expansion({}, self._limit)
        if self._oscillating and None not in ATOMS[term.op].image:
            return Expansion({}, Fraction(0))
        raise Singular(term)

    def _compose(self, outer: Term, u: Expansion) -> Expansion:
        """`outer`, a term in the name u, of an expansion that tends to a point where `outer` is analytic."""
        centre = {"u": u.terms.get(_CONSTANT, ZERO)}
        series = ExactSeries(centre, ["u"], self._series.sign, [ONE], split=self._series.split)
        small = Expansion({key: c for key, c in u.terms.items() if key != _CONSTANT}, u.error)
        count = min(math.ceil(self._limit / small.valuation), 4 * int(self._limit))
        error = min(u.error, count * small.valuation)
        raised, terms = Expansion({_CONSTANT: ONE}, error), []
        for k in range(count):
            coefficient = series.coefficients(outer, k).get(0, ZERO)
            terms += [(key, coefficient * c) for key, c in raised.terms.items()]
            raised = self._times(raised, small)
        return self._collect(terms, error)

    def _times(self, a: Expansion, b: Expansion) -> Expansion:
        error = min(a.error + b.valuation, b.error + a.valuation, self._limit)
        return self._collect(
            (
                ((p + q, i + j), c * d)
                for (p, i), c in a.terms.items()
                for (q, j), d in b.terms.items()
                if p + q < error
            ),
            error,
        )

    def _collect(self, terms: Iterable[tuple[Key, Term]], error: Fraction) -> Expansion:
        error = min(error, self._limit)
        groups: dict[Key, list[Term]] = {}
        for key, coefficient in terms:
            if key[0] < error:
                groups.setdefault(key, []).append(coefficient)
        totals = {key: add(*group) for key, group in groups.items()}
        return Expansion({key: c for key, c in totals.items() if self._series.sign(c) != 0}, error)

    def _irregular(self, term: Term) -> None:
        if self._quotients_only:
            raise Singular(term)
