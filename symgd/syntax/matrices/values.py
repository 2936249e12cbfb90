"""Matrix operations, carried out on the formula for one entry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symgd.core.conditions import Condition
from symgd.core.formula import Formula
from symgd.core.matrices.indexed import delta, determinant, index, inverse, renamed, summed
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ZERO, Term
from symgd.syntax.arithmetic import product, total

SCALAR = Shape()


class Mismatch(Exception):
    """Shapes that do not fit. The reader adds where."""


@dataclass(frozen=True)
class Value:
    """The entry at `shape.indices`; or, if `identity`, that scalar times an identity matrix of any size."""

    formula: Formula
    shape: Shape = SCALAR
    identity: bool = False

    @property
    def term(self) -> Term:
        return self.formula.term

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR and not self.identity

    @property
    def is_square(self) -> bool:
        return self.shape.rows is not None and self.shape.rows == self.shape.columns

    def having(self, term: Term, shape: Shape) -> Value:
        return Value(Formula(term, self.formula.conditions), shape)

    def fitted(self, shape: Shape) -> Value:
        """An identity matrix or a zero at the size that its place asks for; anything else as it is."""
        if self.identity and shape.rows == shape.columns:
            return self.having(self.term * delta(*shape.indices) if shape.rows else self.term, shape)
        return self.having(ZERO, shape) if self.shape == SCALAR and self.term is ZERO else self

    def at(self, *positions: Term) -> Term:
        return renamed(self.term, dict(zip(self.shape.indices, positions, strict=True)))

    def transposed(self) -> Value:
        shape = Shape(self.shape.columns, self.shape.rows)
        return self if self.identity else self.having(self.at(*shape.indices[::-1]), shape)

    def summed(self) -> Value:
        return self.having(summed(self.term, *self.shape.indices), SCALAR)

    def diagonal(self) -> Value:
        """The diagonal of a square matrix, or the diagonal matrix of a vector."""
        sides = self.shape.dimensions
        if self.is_square:
            return self.having(self.at(*[index(sides[0], 0)] * 2), Shape(sides[0]))
        if len(sides) != 1:
            raise Mismatch(f"diag needs a vector or a square matrix, not {self}")
        square = Shape(sides[0], sides[0])
        return self.having(self.at(square.indices[0]) * delta(*square.indices), square)

    def determinant(self) -> Value:
        if not self.is_square:
            raise Mismatch(f"only a square matrix has a determinant or an inverse, not {self}")
        row, column = self.shape.indices
        return self.having(determinant(row, column, self.term), SCALAR)

    def inverse(self) -> Value:
        regular = Condition(self.determinant().term, "!=")
        row, column = self.shape.indices
        return Value(
            Formula(inverse(row, column, self.term, row, column), (*self.formula.conditions, regular)), self.shape
        )

    def __str__(self) -> str:
        return "the identity" if self.identity else "a scalar" if self.is_scalar else str(self.shape)


def common_shape(values: Sequence[Value], verb: str) -> Shape:
    """The one shape of values that are combined entry by entry. A scalar goes with any."""
    arrays = [value for value in values if value.shape != SCALAR]
    for value in values:
        if (value.identity and not (arrays and arrays[0].is_square)) or (
            value in arrays and value.shape != arrays[0].shape
        ):
            other = next((v for v in (*arrays, *values) if v is not value), None)
            raise Mismatch(f"cannot {verb} {other} and {value}" if other else "give the identity a size, as in I_d")
    return arrays[0].shape if arrays else SCALAR


def added(values: Sequence[Value]) -> Value:
    if all(value.identity for value in values):
        return Value(total([value.formula for value in values]), identity=True)
    shape = common_shape(values, "add")
    if shape.rows and shape.rows == shape.columns and any(v.is_scalar and v.term.free for v in values):
        raise Mismatch(f"cannot add {shape} and a scalar: for a multiple of the identity, write I")
    return Value(total([value.fitted(shape).formula for value in values]), shape)


def entrywise(left: Value, right: Value) -> Value:
    shape = common_shape([left, right], "multiply, entry by entry,")
    return Value(product(left.fitted(shape).formula, right.fitted(shape).formula), shape)


def inner(left: Value, right: Value) -> Value:
    if left.shape != right.shape:
        raise Mismatch(f"an inner product needs one shape, not {left} and {right}")
    return entrywise(left, right).summed()


def multiplied(left: Value, right: Value) -> Value:
    if SCALAR in (left.shape, right.shape):
        shape = right.shape if left.shape == SCALAR else left.shape
        return Value(product(left.formula, right.formula), shape, shape == SCALAR and (left.identity or right.identity))
    inner = left.shape.columns
    if inner != right.shape.rows:
        raise Mismatch(f"cannot multiply {left} by {right}")
    shape = Shape(left.shape.rows, right.shape.columns)
    if inner is None:
        return Value(product(left.formula, right.formula), shape)
    k = index(inner, 2)
    body = product(
        replace(left.formula, term=renamed(left.term, {index(inner, 1): k})),
        replace(right.formula, term=renamed(right.term, {index(inner, 0): k})),
    )
    return Value(replace(body, term=summed(body.term, k)), shape)
