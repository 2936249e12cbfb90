"""Which shapes fit together, and what an operation does on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from symgd.core.matrices.shapes import Shape
from symgd.syntax.algebras.algebra import SCALAR, Algebra, E, Unable, Value

UNSIZED = "give the identity a size, as in I_d"


class Mismatch(Exception):
    """Shapes that do not fit. The reader adds where."""

    def __init__(self, problem: str, place: int | None = None) -> None:
        super().__init__(problem)
        self.place = place
        """Of the summand that is at fault."""


def fitted(algebra: Algebra[E], value: Value[E], shape: Shape) -> Value[E]:
    """An identity matrix or a zero at the size that its place asks for; anything else as it is."""
    if value.identity and shape.rows == shape.columns:
        vector = algebra.filled(value.entry, Shape(shape.rows))
        return algebra.diagonal(vector) if shape.rows else vector
    is_zero = value.shape == SCALAR != shape and algebra.rational(value.entry) == 0
    return algebra.filled(value.entry, shape) if is_zero else value


def each(algebra: Algebra[E], operation: Callable[..., E], *values: Value[E], verb: str = "combine") -> Value[E]:
    """An operation entry by entry, on values of one shape. A scalar goes with any."""
    if all(value.is_scalar for value in values):
        return Value((operation(*(value.entry for value in values)),), flat=any(value.flat for value in values))
    arrays = [value for value in values if value.shape != SCALAR]
    for value in values:
        is_unfit = not (arrays and arrays[0].is_square) if value.identity else False
        if is_unfit or (value.shape != SCALAR and value.shape != arrays[0].shape):
            other = next((v for v in (*arrays, *values) if v is not value), None)
            raise _unfit(algebra, verb, other, value) if other else Mismatch(UNSIZED)
    first = arrays[0]
    columns = [fitted(algebra, value, first.shape).entries for value in values]
    spread = (entries * (len(first.entries) // len(entries)) for entries in columns)
    return replace(first, entries=tuple(map(operation, *spread)))


def added(algebra: Algebra[E], values: Sequence[Value[E]]) -> Value[E]:
    if all(value.is_scalar for value in values) or all(value.identity for value in values):
        return Value((algebra.total(*[value.entry for value in values]),), identity=values[0].identity)
    array = next((value for value in values if value.shape != SCALAR), None)
    for place, value in enumerate(values):
        if array is not None and value.is_scalar and algebra.rational(value.entry) != 0:
            if not algebra.spreads:
                raise _unfit(algebra, "add", array, value, place)
            if array.is_square and not algebra.is_constant(value.entry):
                raise Mismatch(f"cannot add {array.shape} and a scalar: for a multiple of the identity, write I")
    return each(algebra, algebra.total, *values, verb="add")


def entrywise(algebra: Algebra[E], left: Value[E], right: Value[E]) -> Value[E]:
    if not algebra.has_entries:
        raise Mismatch("a vector has no entries here to multiply")
    return each(algebra, algebra.product, left, right, verb="multiply, entry by entry,")


def multiplied(algebra: Algebra[E], left: Value[E], right: Value[E]) -> Value[E]:
    if SCALAR in (left.shape, right.shape):
        scale, other = (left, right) if left.shape == SCALAR else (right, left)
        entries = tuple(algebra.product(scale.entry, entry) for entry in other.entries)
        return Value(entries, other.shape, other.flat, other.shape == SCALAR and (left.identity or right.identity))
    if left.shape.columns != right.shape.rows:
        raise cannot_multiply(algebra, left, right)
    return algebra.contracted(left, right)


def kronecker(algebra: Algebra[E], left: Value[E], right: Value[E]) -> Value[E]:
    if left.identity or right.identity:
        raise Unable(UNSIZED)
    return multiplied(algebra, left, right) if left.is_scalar or right.is_scalar else algebra.kronecker(left, right)


def inner(algebra: Algebra[E], left: Value[E], right: Value[E]) -> Value[E]:
    if shape := next((value.shape for value in (left, right) if value.shape != SCALAR), None):
        left, right = fitted(algebra, left, shape), fitted(algebra, right, shape)
    if left.shape != right.shape:
        raise Mismatch(
            f"an inner product needs one shape, not {algebra.described(left)} and {algebra.described(right)}"
        )
    if algebra.has_entries:
        return algebra.summed(entrywise(algebra, left, right))
    return algebra.contracted(algebra.transposed(left), right)


def square(algebra: Algebra[E], value: Value[E], what: str) -> Value[E]:
    if not value.is_square:
        raise Mismatch(f"{what} needs a square matrix, not {algebra.described(value)}")
    return value


def cannot_multiply(algebra: Algebra[E], left: Value[E], right: Value[E], advice: str = "") -> Mismatch:
    return Mismatch(f"cannot multiply {algebra.described(left)} by {algebra.described(right)}{advice}")


def _unfit(algebra: Algebra[E], verb: str, first: Value[E], second: Value[E], place: int | None = None) -> Mismatch:
    return Mismatch(f"cannot {verb} {algebra.described(first)} and {algebra.described(second)}", place)
