"""A function as the kernel sees it: frozen, and made of terms and of columns of exact numbers."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, wraps
from typing import Any, TypeVar, cast
from weakref import finalize

import flint
import numpy as np

from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import InputError
from symgd.core.matrices.shapes import Declared, dimensions, require_well_formed
from symgd.core.terms import Term

F = TypeVar("F", bound=Callable[..., Any])
BLOCK = 2048
"""The rows that are handed to flint at a time, so that no second copy of the data is ever held."""


@dataclass(frozen=True, eq=False)
class Column:
    """Rationals over one denominator. `numerators` holds int64 where that fits, and Python integers otherwise."""

    numerators: np.ndarray
    denominator: int = 1

    @staticmethod
    def over(numerators: Sequence[int] | np.ndarray, denominator: int = 1) -> Column:
        try:
            held = np.array(numerators, dtype=np.int64)
        except OverflowError:
            held = np.array(numerators, dtype=object)
        held.flags.writeable = False
        return Column(held, denominator)

    @staticmethod
    def from_parts(numerators: tuple[int, ...], denominator: int) -> Column:
        if denominator < 1:
            raise InputError("a column's denominator must be positive")
        return Column.over(numerators, denominator)

    def parts(self) -> tuple[list[int], int]:
        return self.integers(), self.denominator

    def integers(self, start: int = 0, stop: int | None = None) -> list[int]:
        return self.numerators[start:stop].tolist()

    def wide(self) -> np.ndarray:
        """The numerators as Python integers, whose arithmetic cannot overflow."""
        return self.numerators.astype(object)

    def extremes(self, rows: np.ndarray | slice = slice(None)) -> tuple[Fraction, Fraction]:
        cells = self.numerators[rows]
        return Fraction(int(cells.min()), self.denominator), Fraction(int(cells.max()), self.denominator)

    @cached_property
    def unit(self) -> bool:
        """Whether every value is 1 or -1."""
        return bool(np.all(np.abs(self.numerators) == self.denominator))

    def __eq__(self, other: object) -> bool:
        alike = isinstance(other, Column) and self.denominator == other.denominator
        return alike and (self is other or np.array_equal(self.numerators, other.numerators))  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((len(self), self.denominator, *self.integers(0, 4)))

    def __len__(self) -> int:
        return len(self.numerators)

    def __iter__(self) -> Iterator[Fraction]:
        return (Fraction(above, self.denominator) for above in self.integers())

    def __getitem__(self, row: int) -> Fraction:
        return Fraction(int(self.numerators[row]), self.denominator)


def combined(parts: Sequence[tuple[Fraction | int, Column]]) -> Column:
    """A sum of multiples of columns."""
    common = math.lcm(*(k.denominator * column.denominator for k, column in parts))
    total: Any = sum(column.wide() * int(k * common // column.denominator) for k, column in parts)
    return Column.over(total, common)


def blocks(columns: Sequence[Column]) -> Iterator[flint.fmpz_mat]:
    """The numerators, `BLOCK` rows of data at a time. Each column of data is a row of the matrix."""
    for start in range(0, len(columns[0]), BLOCK):
        yield flint.fmpz_mat([column.integers(start, start + BLOCK) for column in columns])


def second_moments(columns: Sequence[Column]) -> tuple[tuple[Fraction, ...], ...]:
    """XᵀX/n, exactly."""
    total = flint.fmpz_mat(len(columns), len(columns))
    for block in blocks(columns):
        total += block * block.transpose()
    scales, rows = list(enumerate(column.denominator for column in columns)), len(columns[0])
    return tuple(tuple(Fraction(int(total[i, j]), a * b * rows) for j, b in scales) for i, a in scales)


@dataclass(frozen=True)
class Data:
    """Named columns of one length."""

    columns: Mapping[str, Column]

    def __post_init__(self) -> None:
        if len({len(column) for column in self.columns.values()}) != 1 or not self.rows:
            raise InputError("the data needs columns of one length, and at least one row")

    def __hash__(self) -> int:
        """Without the names, whose hashes differ from one process to another."""
        return hash(sum(column.denominator + int(column.numerators[0]) for column in self.columns.values()))

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    @cached_property
    def ones(self) -> Column:
        return Column.over(np.ones(self.rows, dtype=np.int64))

    @cached_property
    def low_moments(self) -> dict[tuple[str, ...], Fraction]:
        """The mean of each column and of each product of two, from one matrix product."""
        keys: list[tuple[str, ...]] = [(), *((name,) for name in self.columns)]
        table = second_moments([self.ones, *self.columns.values()])
        return {a + b: table[i][j] for i, a in enumerate(keys) for j, b in enumerate(keys)}

    def product(self, names: Sequence[str]) -> Column:
        """The product of columns, row by row. A name may repeat."""
        numerators = math.prod((self[name].wide() for name in names), start=self.ones.numerators)
        return Column.over(numerators, math.prod(self[name].denominator for name in names))

    def moment(self, names: Sequence[str]) -> Fraction:
        """The mean over the rows of a product of columns."""
        # A label ±1 drops out when it is squared.
        names = [n for n, count in Counter(names).items() for _ in range(count % 2 if self[n].unit else count)]
        if len(names) <= 2:
            return self.low_moments[tuple(names)]
        product = self.product(names)
        return Fraction(sum(product.integers()), product.denominator * self.rows)


def remembered(function: F) -> F:
    """Keeps each result for as long as the very object that is its first argument lives. It must not refer to that."""
    tables: dict[int, dict[Any, Any]] = {}

    @wraps(function)
    def cached(owner: Any, *rest: Any) -> Any:
        if id(owner) not in tables:
            finalize(owner, tables.pop, id(owner), None)
        if rest not in (table := tables.setdefault(id(owner), {})):
            table[rest] = function(owner, *rest)
        return table[rest]

    return cast(F, cached)


@dataclass(frozen=True)
class Mean:
    """The mean of `loss` over the rows of `data`. It is defined where `needs` hold in every row."""

    loss: Term
    conditions: tuple[Condition, ...]
    data: Data

    @cached_property
    def needs(self) -> tuple[Condition, ...]:
        """`conditions`, with any that the loss needs and they leave out. A sum or an expansion can lose those."""
        own = (c for c in conditions_of(self.loss) if not c.positive_by_form)
        return tuple(dict.fromkeys((*self.conditions, *own)))

    @property
    def free(self) -> frozenset[str]:
        return self.loss.free.union(*(c.free for c in self.conditions)).difference(self.data.columns)


@dataclass(frozen=True)
class Function:
    """`term` as a function of `variables`, on the points of `on` that meet `conditions`. Other names are parameters."""

    term: Term
    variables: tuple[str, ...]
    parameters: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    """What the formula needs, as it was written, to be defined."""
    on: Domain = Domain()  # noqa: RUF009
    shapes: Declared = ()
    """With these, the terms are in index notation, the sizes are parameters, and a condition holds at every index."""
    mean: Mean | None = None
    """For a finite sum, what is added to `term`. `domain` leaves out its conditions."""

    def __post_init__(self) -> None:
        names = (*self.variables, *self.parameters)
        used = self.term.free | self.domain.free
        if self.shapes:
            require_well_formed(self.shapes, (self.term, *self.domain.conditions))
            used = frozenset(shapes := dict(self.shapes)).union(dimensions(shapes))
            if self.mean or set(names) != used or not shapes.keys() >= set(self.variables):
                raise InputError("each variable needs a shape, and each parameter a shape or a use as a size")
        if len(set(names)) < len(names) or not used <= set(names):
            raise InputError("each name must be either a variable or a parameter")
        if self.mean and not (self.mean.free <= set(names) and self.mean.data.columns.keys().isdisjoint(names)):
            raise InputError("each name in a loss must be either a variable, a parameter or a column")

    @cached_property
    def domain(self) -> Domain:
        return self.on.where(*self.conditions)

    @property
    def is_written_out(self) -> bool:
        """Whether `term` is all of it, in names that are numbers. The rules for formulas need that."""
        return self.mean is None and not self.shapes

    @property
    def is_indexed(self) -> bool:
        """Whether its terms may be in index notation."""
        return bool(self.shapes)

    @property
    def bulky(self) -> bool:
        """Whether it holds data."""
        return self.mean is not None

    def __neg__(self) -> Function:
        return replace(self, term=-self.term, mean=self.mean and replace(self.mean, loss=-self.mean.loss))
