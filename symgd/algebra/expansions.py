"""Expansions at a kink, a root of 0 or a quotient 0/0, in the distance t from the point. No rule rests on them."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

from symgd.algebra.series import Asymptotics, Combination, Degree, ExactSeries, Expansion, Key, Point, Sign, Singular, U
from symgd.core.atoms import ATOMS
from symgd.core.domain import Condition
from symgd.core.rewriting import as_branch
from symgd.core.terms import ONE, ZERO, Term, compares, power

Split: TypeAlias = Callable[[Term, tuple[int, ...]], int | None]
"""Told of a term whose sign matters but depends on the names in it, and of the signs that are worth telling apart.

It may answer `NONZERO`, if that is among them.
"""
NONZERO = 2


def generic(term: Term, sides: tuple[int, ...]) -> None:
    """The `Split` that lets an expansion go on, for the values of the names that are not special."""


class SplitSeries(ExactSeries):
    """Where a value still holds names, its expansions are valid wherever no term that `split` was told of is 0."""

    def __init__(
        self, point: Point, variables: Sequence[str], sign: Sign, ray: Sequence[Term] = (), split: Split = generic
    ) -> None:
        super().__init__(point, variables, sign, ray)
        self.split, self.dimension = split, len(variables)

    def side(self, value: Term, sides: tuple[int, ...] = (1, -1, 0)) -> int | None:
        """The sign of a value on which the expansion turns."""
        side = self.sign(value)
        return self.split(value, sides) if side is None and value.free else side

    def differ(self, a: Term, b: Term) -> bool | None:
        side = self.side(a - b, (NONZERO, 0))
        return None if side is None else side != 0

    def side_near(self, term: Term) -> int | None:
        side = self.side(self.at(term))
        return None if side == 0 and self.moves(term) else side

    def _evaluate(self, term: Term) -> Term:
        vanishes = self.moves(term) and self._is_power_of_zero(term) and self.sign(self.at(term.args[1])) != 0
        return ZERO if vanishes else super()._evaluate(term)

    def _is_power_of_zero(self, term: Term) -> bool:
        return term.op == "pow" and not self.moves(term.args[0]) and self.sign(self.at(term.args[0])) == 0

    def _power(self, term: Term) -> Callable[[int], dict[int, Combination]]:
        return (lambda k: {}) if self._is_power_of_zero(term) else super()._power(term)

    def _clears(self, need: Condition) -> bool:
        # The term is defined here, so only a need that allows 0 can be at its edge.
        side = self.side(need.term, (1, -1, 0) if need.relation == ">=" else ())
        return not (side == 0 or (side is None and not need.free) or (side == -1 and need.relation != "!="))


class Near(Asymptotics):
    """Expansions about the point of `series`, up to t^`limit`.

    With `oscillating`, a bounded function of an unbounded argument counts as O(1): that tells whether f is
    differentiable once, but not twice.
    """

    def __init__(self, series: SplitSeries, limit: int, oscillating: bool = False) -> None:
        super().__init__(series.sign, limit, math.inf)
        self._series, self.oscillating = series, oscillating

    def side(self, term: Term) -> int | None:
        return None if (leading := self.expand(term).leading) is None else self._series.side(leading)

    def _about(self, value: Term) -> ExactSeries:
        return SplitSeries({U.value: value}, [U.value], self._sign, [ONE], self._series.split)

    def _operation(self, term: Term) -> Expansion:
        return super()._operation(term) if (choice := as_branch(term)) is None else self._choice(choice)

    def _choice(self, choice: Term) -> Expansion:
        if side := self.side(choice.args[0]):
            return self.expand(choice.args[1 if compares(side, choice.value) else 2])
        # Each nearby point takes one branch or the other, so what the two share holds everywhere.
        a, b = map(self.expand, choice.args[1:])
        gap = self._sum([a, Expansion({key: -c for key, c in b.terms.items()}, b.error)])
        return self._sum([a, Expansion({}, gap.valuation)])

    def _function(self, term: Term) -> Expansion:
        u = self.expand(term.args[0])
        if term.op == "exp" and u.valuation < 0 and u.leading is not None and self.side(term.args[0]) == -1:
            return Expansion({}, self._size)
        try:
            return super()._function(term)
        except Singular:
            if self.oscillating and None not in ATOMS[term.op].image and (u.valuation < 0 or u.error <= 0):
                return Expansion({}, 0)
            raise

    def _regular(self, term: Term) -> Expansion | None:
        try:
            parts = [self._series.coefficients(term, k) for k in range(self._size)]
        except Singular:
            return None
        return self._collect((((k, key), ONE, c) for k, part in enumerate(parts) for key, c in part.items()), math.inf)

    def _collect(self, products: Iterable[tuple[Key, Term, Term]], error: Degree) -> Expansion:
        u = super()._collect(products, error)
        return Expansion({key: c for key, c in u.terms.items() if self._sign(c) != 0}, u.error)

    def _logarithm(self, u: Expansion) -> Expansion:
        return Expansion({}, Fraction(-1, 1000))  # It grows more slowly than any power.

    def _power(self, base: Term, exponent: Term) -> Expansion:
        if exponent.rational is None and (v := self.expand(base).valuation) > 0:  # Only the size can be told.
            tenths, at = (Fraction(n, 10) for n in range(10 * self._size, 0, -1)), self._series.at(exponent)
            if below := next((p for p in tenths if self._sign(at - p) == 1), None):
                return Expansion({}, v * below)
        if base.op == "abs" and exponent.integer is not None and exponent.integer % 2 == 0:
            return self.expand(power(base.args[0], exponent))
        return super()._power(base, exponent)
