"""Entries that are formulas, within the limits on input."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from symgd.core.errors import LimitError
from symgd.core.formula import NOWHERE, Formula, Raise
from symgd.core.terms import ONE, PI, E, num
from symgd.syntax import limits
from symgd.syntax.algebras.algebra import Algebra


class Formulas(Algebra[Formula]):
    def __init__(self) -> None:
        self.raising: Raise = Formula.power

    def number(self, value: Fraction | int) -> Formula:
        return Formula(num(value))

    def constant(self, name: str) -> Formula:
        return Formula(PI if name == "pi" else E)

    def rational(self, entry: Formula) -> Fraction | None:
        return entry.term.rational

    def is_constant(self, entry: Formula) -> bool:
        return not entry.term.free

    def total(self, *entries: Formula) -> Formula:
        limits.check_sum(entry.term for entry in entries)
        return Formula.sum(*entries)

    def product(self, *entries: Formula) -> Formula:
        limits.check_product(entry.term for entry in entries)
        return Formula.product(*entries)

    def negated(self, entry: Formula) -> Formula:
        return -entry

    def reciprocals(self, *entries: Formula) -> Sequence[Formula]:
        """One by one, so that the 2 of 1/(2*(x + 1)) stays outside the bracket."""
        return [entry.power(Formula(-ONE)) for entry in entries]

    def power(self, base: Formula, exponent: Formula) -> Formula:
        limits.check_power(base.term, exponent.term)
        return self.raising(base, exponent)

    def call(self, name: str, *entries: Formula) -> Formula:
        limits.check_argument(name, entries[0].term.rational or 0)
        return Formula.call(name, *entries)

    def choice(self, test: Formula, relation: str, then: Formula, otherwise: Formula) -> Formula:
        chosen = Formula.choice(test, relation, then, otherwise)
        if len(chosen.conditions) > 10 * limits.MAX_ARGUMENTS:
            raise LimitError("a piecewise formula has too many conditions")
        return chosen

    def nowhere(self) -> Formula:
        return NOWHERE
