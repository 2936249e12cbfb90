"""Vectors and matrices of any size, each as the formula for its entry at `shape.indices`."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import LimitError
from symgd.core.formula import Formula
from symgd.core.matrices.formula import is_whole, whole_power_needs
from symgd.core.matrices.indexed import delta, determinant, index, indices, inverse, renamed, summed
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import HALF, ZERO, Term
from symgd.syntax import limits
from symgd.syntax.algebras.algebra import SCALAR, Value
from symgd.syntax.algebras.formulas import Formulas

MAX_FACTORS = 24
"""Of the vectors and matrices that are multiplied together, with each power of a matrix written out."""


def having(value: Value[Formula], term: Term, shape: Shape) -> Value[Formula]:
    """Another term that needs what the value needs."""
    return Value((Formula(term, value.entry.conditions),), shape)


def at(value: Value[Formula], *positions: Term) -> Term:
    return renamed(value.entry.term, dict(zip(value.shape.indices, positions, strict=True)))


@lru_cache(maxsize=20_000)
def _entries(term: Term) -> int:
    """How many entries its longest product multiplies."""
    counts = [_entries(argument) for argument in term.args] or [0]
    return 1 if term.op == "entry" else sum(counts) if term.op == "mul" else max(counts)


class Indexed(Formulas):
    spreads = True
    advice = "declare it in shapes"

    def __init__(self, domain: Domain) -> None:
        super().__init__()
        self.domain = domain
        self._mixed: set[Condition] = set()

    def mixing(self, value: Value[Formula]) -> None:
        """Note that an entry will depend on other entries of the value, so that a guard on it cannot spare them."""
        self._mixed.update(c for c in value.entry.conditions if indices(c.term))

    def described(self, value: Value[Formula]) -> str:
        return "the identity" if value.identity else "a scalar" if value.is_scalar else str(value.shape)

    def power(self, base: Formula, exponent: Formula) -> Formula:
        if exponent.term.free and is_whole(exponent.term, self.domain) and base.term is not ZERO:
            own = whole_power_needs(base.term, exponent.term, self.domain)
            return Formula(base.term**exponent.term, (*base.conditions, *exponent.conditions, *own))
        return super().power(base, exponent)

    def choice(self, test: Formula, relation: str, then: Formula, otherwise: Formula) -> Formula:
        chosen = super().choice(test, relation, then, otherwise)
        everywhere = (c for c in then.conditions + otherwise.conditions if c in self._mixed)
        return Formula(chosen.term, (*chosen.conditions, *everywhere))

    def surely(self, result: Formula, source: Formula) -> Formula:
        """A needless condition would have to be proved for every size."""
        return Formula(result.term, source.conditions)

    def filled(self, entry: Formula, shape: Shape) -> Value[Formula]:
        return Value((entry,), shape)

    def transposed(self, value: Value[Formula]) -> Value[Formula]:
        if value.is_square:
            self.mixing(value)
        shape = Shape(value.shape.columns, value.shape.rows)
        return value if value.identity else having(value, at(value, *shape.indices[::-1]), shape)

    def contracted(self, left: Value[Formula], right: Value[Formula]) -> Value[Formula]:
        shape, inner = Shape(left.shape.rows, right.shape.columns), left.shape.columns
        if inner is None:
            return Value((self.product(left.entry, right.entry),), shape)
        k = index(inner, 2)
        above = replace(left.entry, term=renamed(left.entry.term, {index(inner, 1): k}))
        below = replace(right.entry, term=renamed(right.entry.term, {index(inner, 0): k}))
        self.mixing(body := Value((self.product(above, below),)))
        return having(body, summed(body.entry.term, k), shape)

    def summed(self, value: Value[Formula]) -> Value[Formula]:
        self.mixing(value)
        return having(value, summed(value.entry.term, *value.shape.indices), SCALAR)

    def length(self, value: Value[Formula]) -> Value[Formula]:
        square = self.summed(Value((self.product(value.entry, value.entry),), value.shape))
        return having(square, square.entry.term**HALF, SCALAR)

    def diagonal(self, value: Value[Formula]) -> Value[Formula]:
        self.mixing(value)
        side = value.shape.dimensions[0]
        if value.is_square:
            return having(value, at(value, *[index(side, 0)] * 2), Shape(side))
        square = Shape(side, side)
        return having(value, at(value, square.indices[0]) * delta(*square.indices), square)

    def determinant(self, value: Value[Formula]) -> Value[Formula]:
        self.mixing(value)
        row, column = value.shape.indices
        return having(value, determinant(row, column, value.entry.term), SCALAR)

    def inverse(self, value: Value[Formula]) -> Value[Formula]:
        regular = Condition(self.determinant(value).entry.term, "!=")
        self._mixed.add(regular)
        row, column = value.shape.indices
        term = inverse(row, column, value.entry.term, row, column)
        return Value((Formula(term, (*value.entry.conditions, regular)),), value.shape)

    def check(self, value: Value[Formula]) -> None:
        self.check_factors(_entries(value.entry.term))
        limits.check_depth(value.entry.term)

    def check_factors(self, count: int, power_of: Value[Formula] | None = None) -> None:
        if count > MAX_FACTORS:
            raise LimitError(f"too many vectors and matrices are multiplied together: the limit is {MAX_FACTORS}")
