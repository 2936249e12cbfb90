"""Vectors and matrices of any size, each as the formula for its entry at `shape.indices`."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from symgd.core.domain import Condition, Domain
from symgd.core.errors import LimitError
from symgd.core.formula import Formula
from symgd.core.matrices.indexed import (
    TIMES,
    cofactor,
    delta,
    determinant,
    dimension,
    folded,
    fresh,
    indices,
    inverse,
    lead,
    parted,
    renamed,
    size,
    summed,
)
from symgd.core.matrices.shapes import Shape, is_whole, whole_power_needs
from symgd.core.terms import HALF, ZERO, Term, mul
from symgd.syntax import limits
from symgd.syntax.algebras.algebra import SCALAR, Unable, Value
from symgd.syntax.algebras.formulas import Formulas

FOLDS = {"max": "largest", "min": "least", "prod": "product"}
MAX_FACTORS = 24
"""Of the vectors and matrices that are multiplied together, with each power of a matrix written out."""
MAX_KRONECKER = 5
"""Of the sizes in a side of a Kronecker product, whose indices stay below those of sums."""


def having(value: Value[Formula], term: Term, shape: Shape) -> Value[Formula]:
    """Another term that needs what the value needs."""
    return Value((Formula(term, value.entry.conditions),), shape)


def at(value: Value[Formula], *positions: Term) -> Term:
    return renamed(value.entry.term, dict(zip(value.shape.indices, positions, strict=True)))


def _square_factors(value: Value[Formula]) -> list[tuple[Term, Term, Term]]:
    """The row, the column and the entry of each factor of a square Kronecker product. Any other matrix has one."""
    found, rest, own = [], value.entry.term, {i.value for i in value.shape.indices}
    *first, last = zip(*value.shape.sides, strict=True)
    for row, column in first:
        rest, part = parted(rest, row.free | column.free)
        if not part.free & own <= row.free | column.free:
            raise Unable("with kron, an inverse or a determinant needs one product of square matrices, not a sum")
        found.append((row, column, part))
    return [*found, (last[0], last[1], rest)]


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
        self.has_products = False
        """Whether a side such as m·p has come up, which may be as long as one that is written otherwise."""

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
        if value.is_square or value.shape.is_product:
            self.mixing(value)
        shape = Shape(value.shape.columns, value.shape.rows)
        return value if value.identity else having(value, at(value, *shape.sides[1], *shape.sides[0]), shape)

    def contracted(self, left: Value[Formula], right: Value[Formula]) -> Value[Formula]:
        shape, inner = Shape(left.shape.rows, right.shape.columns), left.shape.columns
        if inner is None:
            return Value((self.product(left.entry, right.entry),), shape)
        over = fresh(inner.split(TIMES), left.entry.term, right.entry.term)
        above = replace(left.entry, term=at(left, *shape.sides[0], *over))
        below = replace(right.entry, term=at(right, *over, *shape.sides[1]))
        self.mixing(body := Value((self.product(above, below),)))
        if len(over) == 1:
            return having(body, summed(body.entry.term, *over), shape)
        term = body.entry.term
        for k in over:  # Each factor of a Kronecker product keeps a sum of its own.
            outside, inside = parted(term, k.free)
            term = outside * summed(inside, k)
        return having(body, term, shape)

    def kronecker(self, left: Value[Formula], right: Value[Formula]) -> Value[Formula]:
        pairs = ((left.shape.rows, right.shape.rows), (left.shape.columns, right.shape.columns))
        height, width = (TIMES.join(filter(None, pair)) or None for pair in pairs)
        shape = Shape(height, width)
        if max(map(len, shape.sides)) > MAX_KRONECKER:
            raise LimitError(f"a Kronecker product has at most {MAX_KRONECKER} factors")
        (rows, columns), (down, across) = shape.sides, map(len, left.shape.sides)
        outer = replace(left.entry, term=at(left, *rows[:down], *columns[:across]))
        inner = replace(right.entry, term=at(right, *rows[down:], *columns[across:]))
        self.mixing(value := Value((self.product(outer, inner),), shape))
        self.has_products |= shape.is_product
        return value

    def summed(self, value: Value[Formula]) -> Value[Formula]:
        self.mixing(value)
        return having(value, summed(value.entry.term, *value.shape.indices), SCALAR)

    def folded(self, name: str, value: Value[Formula]) -> Formula:
        if value.identity:
            raise Unable("give the identity a size, as in I_d")
        self.mixing(value)
        term = value.entry.term
        for i in reversed(value.shape.indices):
            term = folded(FOLDS[name], term, i)
        return Formula(term, value.entry.conditions)

    def hardmax(self, value: Value[Formula]) -> Value[Formula]:
        i, *more = value.shape.indices
        if more:
            raise Unable("hardmax takes a plain vector")
        term = folded("hardmax", value.entry.term, i, i)
        self.mixing(
            result := Value((Formula(term, (*value.entry.conditions, Condition(lead(term), "!="))),), value.shape)
        )
        return result

    def eigenvalue(self, end: str, value: Value[Formula]) -> Formula:
        (row, column), matrix = self._square(value), value.entry.term
        return Formula(determinant(row, column, matrix, end), value.entry.conditions)

    def adjugate(self, value: Value[Formula]) -> Value[Formula]:
        row, column = self._square(value)
        over = fresh([dimension(row)] * 2, value.entry.term)
        return having(value, cofactor(at(value, *over), over, column, row), value.shape)

    def _square(self, value: Value[Formula]) -> tuple[Term, ...]:
        if len(value.shape.indices) != 2:
            raise Unable("a plain square matrix is expected here")
        self.mixing(value)
        return value.shape.indices

    def length(self, value: Value[Formula]) -> Value[Formula]:
        square = self.summed(Value((self.product(value.entry, value.entry),), value.shape))
        return having(square, square.entry.term**HALF, SCALAR)

    def diagonal(self, value: Value[Formula]) -> Value[Formula]:
        self.mixing(value)
        side = value.shape.dimensions[0]
        rows, columns = (square := Shape(side, side)).sides
        if value.is_square:
            return having(value, at(value, *rows, *rows), Shape(side))
        return having(value, mul(at(value, *rows), *map(delta, rows, columns)), square)

    def determinant(self, value: Value[Formula]) -> Value[Formula]:
        """That of a Kronecker product is det(A)ᵖ·det(B)ᵐ, where A is m × m and B is p × p."""
        self.mixing(value)
        volumes = []
        for row, column, part in _square_factors(value):
            others = mul(*(size(dimension(i)) for i in value.shape.sides[0] if i is not row))
            volumes.append(determinant(row, column, part) ** others)
        return having(value, mul(*volumes), SCALAR)

    def inverse(self, value: Value[Formula]) -> Value[Formula]:
        """That of a Kronecker product is the product of the inverses, and exists if they all do."""
        self.mixing(value)
        parts = _square_factors(value)
        regular = [Condition(determinant(*part), "!=") for part in parts]
        self._mixed.update(regular)
        term = mul(*(inverse(row, column, part, row, column) for row, column, part in parts))
        return Value((Formula(term, (*value.entry.conditions, *regular)),), value.shape)

    def check(self, value: Value[Formula]) -> None:
        self.check_factors(_entries(value.entry.term))
        limits.check_depth(value.entry.term)

    def check_factors(self, count: int, power_of: Value[Formula] | None = None) -> None:
        if count > MAX_FACTORS:
            raise LimitError(f"too many vectors and matrices are multiplied together: the limit is {MAX_FACTORS}")
