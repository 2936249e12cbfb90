"""A table's columns as the features and the target of a model."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction

from symgd.core.errors import InputError
from symgd.core.function import Column
from symgd.models.numerals import read_numbers
from symgd.models.regression import two_classes
from symgd.models.table import Table, read_table
from symgd.models.totals import canvas_rows, summary_rows


@dataclass(frozen=True)
class Dataset:
    """Exact features `X` by heading, and the target `y`."""

    X: dict[str, Column]
    y: Column
    target: str
    positive: str | None = None
    """For two classes, the label that `y` holds as 1; the other is −1."""
    notes: tuple[str, ...] = ()
    scaling: tuple[tuple[Fraction, Fraction], ...] = ()
    """For each standardised feature, the centre that was subtracted and the factor that was then applied."""

    def standardized(self, digits: int, centre: bool = True) -> Dataset:
        """Each feature with mean 0 and mean square 1. The factor 1/σ is rounded to `digits` digits."""
        columns, scaling, rows, context = {}, [], len(self.y), Context(prec=digits)
        for name, column in self.X.items():
            values = column.wide()
            total, unit = int(values.sum()), rows * column.denominator
            spread = rows * int(values @ values) - total * total
            factor = Fraction(context.divide(unit, context.sqrt(Decimal(spread)))) if spread else Fraction(1)
            shift, step = total if centre else 0, factor / unit
            columns[name] = Column.over((rows * values - shift) * step.numerator, step.denominator)
            scaling.append((Fraction(shift, unit), factor))
        return replace(self, X=columns, scaling=tuple(scaling))

    def in_original_units(self, coefficients: Sequence[Fraction], digits: int | None) -> tuple[Fraction, ...]:
        """Coefficients of standardised features as those of the features in the file. Any offset comes last.

        It is a difference, so when the coefficients have only `digits` digits, it keeps those that did not cancel.
        """
        slopes = [c * factor for c, (_, factor) in zip(coefficients, self.scaling, strict=False)]
        if len(coefficients) == len(slopes):
            return tuple(slopes)
        parts = [coefficients[-1], *(-slope * centre for slope, (centre, _) in zip(slopes, self.scaling, strict=True))]
        offset, size = sum(parts, Fraction(0)), sum(map(abs, parts), Fraction(0))
        if digits is not None and size:
            offset = round(offset, digits - 2 - math.ceil(math.log10(size.numerator) - math.log10(size.denominator)))
        return (*slopes, offset)


def read_dataset(
    path: str | os.PathLike[str],
    target: str,
    *,
    ignore: Sequence[str] = (),
    classes: bool = False,
    positive: str | None = None,
    decimal: str | None = None,
) -> Dataset:
    """Read a CSV or .xlsx file, with every column but `target` and those in `ignore` as a feature.

    With `classes`, the target holds two labels, of which `positive` counts as 1. `decimal` is the decimal mark, for a
    file whose numbers do not show it.
    """
    table = read_table(path, [target])
    target = table.heading(target)
    lists = ([name] if table.find(name) else name.split(",") for name in ignore)
    skipped = {table.heading(name) for names in lists for name in names}
    notes = []
    for find, what in ((canvas_rows, "is Canvas's own"), (summary_rows, "sums up other rows")):
        left_out = sorted(find(table))
        notes += [f"Row {table.row_numbers[index]} {what}, and is left out." for index in left_out]
        table = table.without(set(left_out))
    if not table.row_numbers:
        raise InputError(f"{table.source} has no rows of data")
    for name in table.unnamed:
        if name != target and name not in skipped:
            _require_row_numbers(table, name)
            skipped.add(name)
            notes.append(f"The unnamed column {table.header.index(name) + 1} only numbers the rows, and is left out.")
    features = [name for name in table.header if name != target and name not in skipped]
    if not features:
        raise InputError(
            f"{table.source} needs a column beside {target!r}; separate cells by commas, semicolons or tabs"
        )
    if classes:
        y, positive = two_classes(table.cells(target), positive, lambda index: table.place(target, index))
        return Dataset(read_numbers(table, features, decimal), y, target, positive, tuple(notes))
    if len(labels := set(table.cells(target))) == 2 and all(label[:1].isalpha() for label in labels):
        raise InputError(f"{table.source}: column {target!r} holds two words, not numbers; use --model logistic")
    columns = read_numbers(table, [*features, target], decimal)
    y = columns.pop(target)
    return Dataset(columns, y, target, None, tuple(notes))


def _require_row_numbers(table: Table, name: str) -> None:
    cells = table.cells(name)
    if not any(all(cell == str(k) for k, cell in enumerate(cells, first)) for first in (0, 1)):
        index = next(k for k, cell in enumerate(cells) if cell)
        raise InputError(
            f"{table.place(name, index)}: this column has no heading; give it one, or pass --ignore {name!r}"
        )
