"""The rows of a table that are not records: totals, means, and what Canvas adds to an export."""

from __future__ import annotations

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import pairwise

from symgd.core.errors import InputError
from symgd.models.labels import is_bare, statistic
from symgd.models.numerals import readings
from symgd.models.table import Table

_STATISTICS: dict[str, Callable[[list[Decimal]], Decimal | int]] = {
    "total": sum,
    "sum": sum,
    "mean": lambda values: sum(values, Decimal(0)) / len(values),
    "median": statistics.median,
    "min": min,
    "max": max,
    "count": len,
}
_EDGE = 12


def canvas_rows(table: Table) -> set[int]:
    """Canvas's row of points possible, the row about posting above it, and its test student."""
    first = [cell.casefold() for cell in table.columns[0][:3]]
    if "points possible" not in first:
        return set()
    points = first.index("points possible")
    heading = {index for index in range(points + 1) if index == points or not first[index]}
    return heading | {index for index in range(len(table.row_numbers)) if is_test_student(table.row(index))}


def is_test_student(row: Sequence[str]) -> bool:
    names = (*row, *map(" ".join, pairwise(row)))
    return any(re.fullmatch(r"test student|student,? test", name, re.IGNORECASE) for name in names)


def summary_rows(table: Table) -> set[int]:
    """The rows that sum up the others. A label alone does not show that, since "Average" is also a grade of wine."""
    count, name = len(table.row_numbers), cache(statistic)
    worded = [column for column in table.columns if re.search(r"[^\W\deE]|∑", "".join(column))]
    labels = {i: cell for column in worded[::-1] for i, cell in enumerate(column) if cell and name(cell)}
    # A label that recurs, and is not a subtotal's, names a class of records.
    classes = {cell for cell, times in Counter(labels.values()).items() if times > 1}
    labels = {i: cell for i, cell in labels.items() if cell not in classes or name(cell) == "total"}
    records = [index for index in range(count) if index not in labels]
    found: set[int] = set()
    if len(records) < 2:
        records = list(range(count - 1))
    for index, label in sorted(labels.items()):
        kind, is_inside = name(label) or "", bool(records) and records[0] < index < records[-1]
        if is_inside and kind != "total" and (is_bare(label) or kind != "mean"):
            continue
        groups: list[Sequence[int]] = [range(max(found, default=-1) + 1, index)]
        if not is_inside:
            groups += [records, [i for i in range(count) if i != index and i not in found]]
        is_plain = is_bare(label) and not is_inside and label not in classes
        if any(_sums_up(table, index, rows, kind, is_plain) for rows in groups if rows):
            found.add(index)
    for index in sorted(labels.keys() - found):
        if records and index > records[-1] and is_bare(labels[index]):
            if any(other > records[-1] for other in found):  # Such as the standard deviation, under the mean.
                found.add(index)
            elif re.search("total|sum|mean", labels[index], re.IGNORECASE) and labels[index] not in classes:
                raise _doubtful(table, index, f"{labels[index]!r} does not agree with the rows above it")
    return found | set(_unlabelled(table, [index for index in range(count) if index not in found]))


def _sums_up(table: Table, index: int, rows: Sequence[int], kind: str, is_plain: bool) -> bool:
    if kind not in _STATISTICS:
        return False
    agreements = list(_agreements(table, index, rows, kind))
    if kind == "total" and is_plain:  # Such a row often has the mean under one column and the sum under another.
        return any(agreements)
    if kind in ("total", "sum", "mean"):
        return (len(rows) > 1 or kind == "total") and 2 * sum(agreements) > len(agreements)
    return len(rows) > 1 and len(agreements) > 1 and all(agreements)


def _agreements(table: Table, index: int, rows: Sequence[int], kind: str, rounded: bool = True) -> Iterator[bool]:
    """For each number in a row, whether it is that statistic of its column."""
    for column in table.columns:
        if claims := readings(column[index]):
            cells = [readings(column[row]) for row in rows if column[row]]
            marks = [mark for mark in claims if cells and all(mark in cell for cell in cells)]
            values = {mark: _STATISTICS[kind]([cell[mark] for cell in cells]) for mark in marks}
            yield any(_is_shown(value, claims[mark], rounded) for mark, value in values.items())


def _is_shown(value: Decimal | int, claim: Decimal, rounded: bool) -> bool:
    last_place = Decimal(1).scaleb(int(claim.as_tuple().exponent))
    return abs(value - claim) <= (last_place / 2 if rounded or last_place < 1 else 0) + abs(claim) / 10**12


def _unlabelled(table: Table, rows: list[int]) -> Iterator[int]:
    """The last row, if it holds the sum or the mean of every column though no known word says so."""
    if len(rows) < 4:
        return
    *above, last = rows
    names = [column for column in table.columns if all(column[i] and not readings(column[i]) for i in above[:_EDGE])]
    is_nameless = any(not column[last] for column in names)
    sample = (*above[:_EDGE], *above[-_EDGE:], last)
    sizes = [[min(map(abs, readings(column[i]).values()), default=0) for i in sample] for column in table.columns]
    is_largest = sum(size[-1] > max(size[:-1]) for size in sizes) > 1
    for kind in ("sum", "mean") if is_nameless else ("sum",) * (is_largest and len(above) > 3):
        agreements = _agreements(table, last, above, kind, rounded=kind == "mean")
        if next(agreements, False) and all(agreements):
            if not is_nameless:
                raise _doubtful(table, last, "each number is the sum of those above it")
            yield last
            return


def _doubtful(table: Table, index: int, why: str) -> InputError:
    return InputError(
        f"{table.source}, row {table.row_numbers[index]}: {why}; "
        "remove the row if it is a summary, or move it further up if it is data"
    )
