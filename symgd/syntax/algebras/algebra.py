"""A value of any shape, and the operations from which the reader builds one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

from symgd.core.matrices.shapes import Shape

E = TypeVar("E")
SCALAR = Shape()


class Unable(Exception):
    """Something that a notation cannot express. The reader adds where."""


@dataclass(slots=True)
class Value(Generic[E]):
    """It is never changed. One is made for each node, and a frozen class is slower to make."""

    entries: tuple[E, ...]
    """All of them row by row, or one that stands for all."""
    shape: Shape = SCALAR
    flat: bool = False
    """Written as a list: a column that may also serve as a row, or a matrix of one entry."""
    identity: bool = False
    """The entry times an identity matrix of any size."""

    @property
    def entry(self) -> E:
        return self.entries[0]

    @property
    def is_scalar(self) -> bool:
        return not (self.shape.rows or self.shape.columns or self.identity)

    @property
    def is_array(self) -> bool:
        return self.flat or not self.is_scalar

    @property
    def is_column(self) -> bool:
        return bool(self.shape.rows) and not self.shape.columns

    @property
    def is_square(self) -> bool:
        return self.shape.rows is not None and self.shape.rows == self.shape.columns


class Algebra(ABC, Generic[E]):
    """The reader has checked the shapes before it calls. What is not abstract here, an algebra may lack."""

    has_entries = True
    """Whether a vector has entries to speak of. Without them, `|v|` can only be its length."""
    spreads = False
    """Whether the shape of every name is declared. A scalar is then a 1 x 1 matrix, and `v + 1` or `1/v` goes entry by
    entry. Elsewhere those are more likely slips, as in `(0,5) + 1` or `<x, y> + 1`."""
    advice: str
    """How to get a vector in this notation."""

    @abstractmethod
    def described(self, value: Value[E]) -> str:
        """Its shape, for a message."""

    @abstractmethod
    def number(self, value: Fraction | int) -> E: ...

    @abstractmethod
    def rational(self, entry: E) -> Fraction | None: ...

    @abstractmethod
    def total(self, *entries: E) -> E: ...

    @abstractmethod
    def product(self, *entries: E) -> E: ...

    @abstractmethod
    def reciprocals(self, *entries: E) -> Sequence[E]:
        """Factors whose product is 1 over that of the entries."""

    @abstractmethod
    def power(self, base: E, exponent: E) -> E: ...

    @abstractmethod
    def call(self, name: str, *entries: E) -> E:
        """One of the `ATOMS`."""

    @abstractmethod
    def filled(self, entry: E, shape: Shape) -> Value[E]: ...

    @abstractmethod
    def transposed(self, value: Value[E]) -> Value[E]: ...

    @abstractmethod
    def contracted(self, left: Value[E], right: Value[E]) -> Value[E]:
        """The product of two matrices."""

    @abstractmethod
    def length(self, value: Value[E]) -> Value[E]:
        """The Euclidean norm."""

    def negated(self, entry: E) -> E:
        return self.product(self.number(-1), entry)

    def is_constant(self, entry: E) -> bool:
        return self.rational(entry) is not None

    def constant(self, name: str) -> E:
        raise Unable(f"{name} is not available here")

    def choice(self, test: E, relation: str, then: E, otherwise: E) -> E:
        raise Unable("a choice between pieces is not available here")

    def nowhere(self) -> E:
        """What is defined at no point."""
        raise Unable("a choice between pieces is not available here")

    def column(self, entries: Sequence[E]) -> Value[E]:
        raise Unable(f"a vector is expected: {self.advice}")

    def cells(self, value: Value[E]) -> Sequence[E]:
        raise Unable("a vector has no entries here")

    def folded(self, name: str, value: Value[E]) -> E:
        """The `max`, `min` or `prod` of all the entries."""
        raise Unable(f"a vector has no entries here, so it has no {name}")

    def hardmax(self, value: Value[E]) -> Value[E]:
        """1 at the largest entry of a vector, and 0 at the others."""
        raise Unable(f"hardmax is not available here: {self.advice}")

    def eigenvalue(self, end: str, value: Value[E]) -> E:
        """`λmax` or `λmin` of a symmetric matrix."""
        raise Unable("an eigenvalue is not available here")

    def adjugate(self, value: Value[E]) -> Value[E]:
        raise Unable("an adjugate is not available here")

    def summed(self, value: Value[E]) -> Value[E]:
        raise Unable("a vector has no entries here: the only norm is the Euclidean one")

    def diagonal(self, value: Value[E]) -> Value[E]:
        """The diagonal of a square matrix, or the diagonal matrix of a vector."""
        raise Unable("a diagonal is not available here")

    def kronecker(self, left: Value[E], right: Value[E]) -> Value[E]:
        raise Unable("a Kronecker product is not available here")

    def determinant(self, value: Value[E]) -> Value[E]:
        raise Unable("a determinant is not available here")

    def inverse(self, value: Value[E]) -> Value[E]:
        raise Unable("an inverse is not available here")

    def surely(self, result: E, source: E) -> E:
        """A result that is known to be defined wherever `source` is."""
        return result

    def check(self, value: Value[E]) -> None:
        """Refuse a value that is past a limit."""

    def check_factors(self, count: int, power_of: Value[E] | None = None) -> None:
        """Refuse a product of so many arrays before it is computed."""
