"""Columns of exact numbers, and their means over the rows."""

from __future__ import annotations

import math
import numbers
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import flint
import numpy as np
import sympy

from symgd.core.errors import InputError, LimitError, SymgdError
from symgd.inputs.values import constant
from symgd.symbolic.conversion import as_float

MAX_EXPONENT = 1000
"""A decimal in a column lies between 10^-MAX_EXPONENT and 10^MAX_EXPONENT, unless it is 0."""
MAX_COLUMN_BITS = 2**29
"""The size of one column, written over its common denominator."""
BLOCK = 2048
"""The rows that are handed to flint at a time, so that no second copy of the data is ever held."""
_NUMERAL = re.compile(r"\s*[-+−]?(\d+\s*/\s*\d+|(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?)\s*")


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """Rationals over one denominator. `numerators` holds int64 where that fits, and Python integers otherwise.

    >>> column = Column.of([0.1, "2.5", Fraction(1, 4)], "x")
    >>> column.integers(), column.denominator, column[1]
    ([2, 50, 5], 20, Fraction(5, 2))
    """

    numerators: np.ndarray
    denominator: int = 1

    @staticmethod
    def of(values: Any, name: str) -> Column:
        """Numbers of any kind, read exactly; a float means the decimal that it shows."""
        if isinstance(values, Column):
            return values
        cells = as_cells(values, name)
        if isinstance(cells, np.ndarray) and (short := _short_decimals(cells)) is not None:
            return short
        plain = cells.tolist() if isinstance(cells, np.ndarray) and cells.dtype == np.float64 else cells
        return Column.of_ratios([_ratio(cell, name, row) for row, cell in enumerate(plain, 1)], name)

    @staticmethod
    def of_ratios(ratios: Sequence[tuple[int, int]], name: str) -> Column:
        common = 1
        for denominator in {below for _, below in ratios}:
            common = math.lcm(common, denominator)
            if common.bit_length() * len(ratios) > MAX_COLUMN_BITS:
                raise LimitError(f"column {name!r} has too many different denominators; round it to decimals")
        return Column.over([above * (common // below) for above, below in ratios], common)

    @staticmethod
    def over(numerators: Sequence[int] | np.ndarray, denominator: int = 1) -> Column:
        try:
            held = np.array(numerators, dtype=np.int64)
        except OverflowError:
            held = np.array(numerators, dtype=object)
        held.flags.writeable = False
        return Column(held, denominator)

    def integers(self, start: int = 0, stop: int | None = None) -> list[int]:
        return self.numerators[start:stop].tolist()

    def wide(self) -> np.ndarray:
        """The numerators as Python integers, whose arithmetic cannot overflow."""
        return self.numerators.astype(object)

    @cached_property
    def extremes(self) -> tuple[Fraction, Fraction]:
        return self[int(self.numerators.argmin())], self[int(self.numerators.argmax())]

    @cached_property
    def unit(self) -> bool:
        """Whether every value is 1 or -1."""
        return bool(np.all(np.abs(self.numerators) == self.denominator))

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, row: int) -> Fraction:
        return Fraction(int(self.numerators[row]), self.denominator)

    def __iter__(self) -> Iterator[Fraction]:
        return (Fraction(above, self.denominator) for above in self.integers())

    def __repr__(self) -> str:
        return f"<column of {len(self):,} numbers>"


def as_cells(values: Any, name: str) -> Sequence[Any] | np.ndarray:
    """The cells of one column, from a list, an array, a series or a matrix with a single column."""
    if np.ma.is_masked(values):
        row = int(np.ma.getmaskarray(values).argmax()) + 1
        raise InputError(f"row {row}, column {name!r}: the value is masked; fill it in or remove the row")
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim == 1 or (array.ndim == 2 and array.shape[1] == 1):
            return array.reshape(-1)
        raise InputError(f"{name} must be one column of values, and has shape {array.shape}")
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of values, one for each row, not {type(values).__name__}")
    cells = [cell[0] if isinstance(cell, list | tuple) and len(cell) == 1 else cell for cell in values]
    return np.array(cells) if all(type(cell) is float for cell in cells) else cells


def decimal_ratio(value: Decimal) -> tuple[int, int]:
    """A decimal in lowest terms. Raises `ValueError` for a NaN or an infinity."""
    if not value.is_finite():
        raise ValueError(value)
    if value and abs(value.adjusted()) > MAX_EXPONENT:
        raise LimitError(f"{value:.3e} is outside the range of data, 1e-{MAX_EXPONENT} to 1e{MAX_EXPONENT}")
    return value.as_integer_ratio()


def _ratio(cell: Any, name: str, row: int) -> tuple[int, int]:
    try:
        if isinstance(cell, str) and not _NUMERAL.fullmatch(cell) and "^" not in cell:
            raise ValueError(cell)  # As formulas, the date 2020-10-11 and the range 18-25 would have values.
        if isinstance(cell, sympy.Float) and (double := as_float(cell)) is not None:
            cell = double
        if isinstance(cell, float):
            return decimal_ratio(Decimal(repr(float(cell))))
        if isinstance(cell, int | np.integer | np.bool_) and not isinstance(cell, np.timedelta64):
            return int(cell), 1
        if isinstance(cell, np.floating | Decimal | str):
            try:
                return decimal_ratio(Decimal(str(cell)))
            except InvalidOperation:
                pass
        value = cell if isinstance(cell, numbers.Rational) else constant(cell, "a cell").rational
        if value is not None:
            return int(value.numerator), int(value.denominator)
    except LimitError as error:
        raise LimitError(f"row {row}, column {name!r}: {error}") from None
    except (SymgdError, ValueError, TypeError):
        pass
    shown = repr(cell.item() if isinstance(cell, np.inexact | np.str_) else cell)[:40]
    raise InputError(
        f"row {row}, column {name!r}: {shown} is not a decimal or a fraction; correct it or remove the row"
    )


def _short_decimals(array: np.ndarray) -> Column | None:
    """The whole array at once, when it holds integers or decimals of at most 15 digits.

    Two such decimals never round to one double, so a decimal that rounds to the cell is the one that the cell shows.
    """
    if array.dtype.kind in "bi":
        return Column.over(array)
    if array.dtype != np.float64 or not np.all(np.abs(array) < 1e15):
        return None
    for places in range(16):
        scaled = np.rint(array * 10**places)
        if np.all(np.abs(scaled) < 1e15) and np.array_equal(scaled / 10**places, array):
            return Column.over(scaled.astype(np.int64), 10**places)
    return None


def blocks(columns: Sequence[Column]) -> Iterator[flint.fmpz_mat]:
    """The numerators, `BLOCK` rows of data at a time. Each column of data is a row of the matrix."""
    for start in range(0, len(columns[0]), BLOCK):
        yield flint.fmpz_mat([column.integers(start, start + BLOCK) for column in columns])


def second_moments(columns: Sequence[Column]) -> tuple[tuple[Fraction, ...], ...]:
    """XᵀX/n, exactly."""
    total = flint.fmpz_mat(len(columns), len(columns))
    for block in blocks(columns):
        total += block * block.transpose()
    return tuple(
        tuple(Fraction(int(total[i, j]), a.denominator * b.denominator * len(a)) for j, b in enumerate(columns))
        for i, a in enumerate(columns)
    )


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Named columns of one length."""

    columns: Mapping[str, Column]

    def __post_init__(self) -> None:
        if not self.columns:
            raise InputError('the data has no columns; give them by name, as in {"x": [1, 2], "y": [3, 5]}')
        first = next(iter(self.columns))
        for name, column in self.columns.items():
            if len(column) != self.rows:
                raise InputError(f"column {first!r} has {self.rows} rows, and column {name!r} has {len(column)}")
        if not self.rows:
            raise InputError("the data has no rows")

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
        if len(names) < 2:
            return self[names[0]] if names else self.ones
        return Column.over(
            reduce(np.multiply, (self[n].wide() for n in names)), math.prod(self[n].denominator for n in names)
        )

    def moment(self, names: Sequence[str]) -> Fraction:
        """The mean over the rows of a product of columns."""
        # A label ±1 drops out when it is squared.
        names = [n for n, count in Counter(names).items() for _ in range(count % 2 if self[n].unit else count)]
        if len(names) <= 2:
            return self.low_moments[tuple(names)]
        product = self.product(names)
        return Fraction(sum(product.integers()), product.denominator * self.rows)

    def distinct(self, names: Sequence[str]) -> dict[tuple[int, ...], list[int]]:
        """The rows, counted from 0, grouped by their numerators in the named columns."""
        groups: dict[tuple[int, ...], list[int]] = {}
        for row, key in enumerate(
            zip(*(column.integers() for column in [*map(self.__getitem__, names), self.ones]), strict=True)
        ):
            groups.setdefault(key, []).append(row)
        return groups
