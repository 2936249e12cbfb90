"""Reading the cells of a column as exact numbers."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import sympy

from symgd.core.errors import InputError, LimitError, SymgdError
from symgd.core.function import Column, Data
from symgd.inputs.values import constant
from symgd.symbolic.conversion import as_float

MAX_EXPONENT = 1000
"""A decimal in a column lies between 10^-MAX_EXPONENT and 10^MAX_EXPONENT, unless it is 0."""
MAX_COLUMN_BITS = 2**29
"""The size of one column, written over its common denominator."""
_NUMERAL = re.compile(r"\s*[-+−]?(\d+\s*/\s*\d+|(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?)\s*")


def read_column(values: Any, name: str) -> Column:
    """Numbers of any kind, read exactly; a float means the decimal that it shows.

    >>> column = read_column([0.1, "2.5", "1/4"], "x")
    >>> column.integers(), column.denominator, column[1]
    ([2, 50, 5], 20, Fraction(5, 2))
    """
    if isinstance(values, Column):
        return values
    cells = as_cells(values, name)
    if isinstance(cells, np.ndarray) and (short := _short_decimals(cells)) is not None:
        return short
    plain = cells.tolist() if isinstance(cells, np.ndarray) and cells.dtype == np.float64 else cells
    return column_of_ratios([_ratio(cell, name, row) for row, cell in enumerate(plain, 1)], name)


def as_data(columns: dict[str, Column]) -> Data:
    first, rows = next((name, len(column)) for name, column in columns.items())
    for name, column in columns.items():
        if len(column) != rows:
            raise InputError(f"column {first!r} has {rows} rows, and column {name!r} has {len(column)}")
    if not rows:
        raise InputError("the data has no rows")
    return Data(columns)


def column_of_ratios(ratios: Sequence[tuple[int, int]], name: str) -> Column:
    common = 1
    for denominator in {below for _, below in ratios}:
        common = math.lcm(common, denominator)
        if common.bit_length() * len(ratios) > MAX_COLUMN_BITS:
            raise LimitError(f"column {name!r} has too many different denominators; round it to decimals")
    return Column.over([above * (common // below) for above, below in ratios], common)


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
