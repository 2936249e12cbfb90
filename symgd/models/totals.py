"""The rows of a table that are not records: totals, means, and what Canvas adds to an export."""

from __future__ import annotations

import re
import statistics
from bisect import bisect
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
    "deviation": statistics.stdev,
    "variance": statistics.variance,
    "range": lambda values: max(values) - min(values),
}
_EDGE = 12
_NUMERIC = str.maketrans("", "", "0123456789.,-+")
_NO_NAME = re.compile(r"sum|mean|\w average", re.IGNORECASE)
_TOTAL_OF = re.compile(r"(?:grand )?totals? (?:for|of|all)\b", re.IGNORECASE)


def canvas_rows(table: Table) -> set[int]:
    """Canvas's row of points possible, the row about posting above it, and its test student."""
    first = [[" ".join(cell.casefold().split()) for cell in table.row(k)] for k in range(len(table.row_numbers[:3]))]
    if (points := next((k for k, row in enumerate(first) if "points possible" in row), None)) is None:
        return set()
    column = first[points].index("points possible")
    heading = {index for index in range(points + 1) if index == points or not first[index][column]}
    return heading | {index for index in range(len(table.row_numbers)) if is_test_student(table.row(index))}


def is_test_student(row: Sequence[str]) -> bool:
    names = (*row, *map(" ".join, pairwise(row)))
    return any(re.fullmatch(r"test student|student,? test", name, re.IGNORECASE) for name in names)


def summary_rows(table: Table) -> set[int]:
    """The rows that sum up the others. A label alone does not show that, since "Average" is also a grade of wine."""
    worded = _worded(table)
    if not (found := {index for column in worded for index in _subtotals(table, column)}):
        return _single_summaries(table, worded)
    rest = [index for index in range(len(table.row_numbers)) if index not in found]
    others = table.without(found)
    return found | {rest[index] for index in _single_summaries(others, _worded(others))}


def _worded(table: Table) -> list[tuple[str, ...]]:
    texts = ("".join(column).translate(_NUMERIC) for column in table.columns)
    return [column for column, text in zip(table.columns, texts, strict=True) if re.search(r"[^\W\deE]|∑", text)]


def _subtotals(table: Table, column: Sequence[str]) -> Iterator[int]:
    """The rows of a label that recurs, or of an empty one, if every one of them sums up the group above it."""
    kinds = {cell: [kind] for cell in set(column) if (kind := statistic(cell))} | {"": ["sum", "mean"]}
    records = [index for index, cell in enumerate(column) if cell not in kinds]
    places: dict[str, list[int]] = {}
    for index, cell in enumerate(column):
        if cell in kinds:
            places.setdefault(cell, []).append(index)

    def closes(start: int, end: int, index: int, kind: str) -> bool:
        rows = records[start:end] or records[:end]  # A grand total follows the last subtotal.
        agreements = list(_agreements(table, index, rows, kind))
        return len(agreements) > 1 and all(agreements)

    for label, indices in places.items():
        ends = [0, *(bisect(records, index) for index in indices)]
        groups = list(zip(ends, ends[1:], indices, strict=False))
        is_grouped = 1 < len(set(ends) - {0}) < ends[-1] == len(records)
        if is_grouped and any(all(closes(*group, kind) for group in groups) for kind in kinds[label]):
            yield from indices


def _single_summaries(table: Table, worded: Sequence[tuple[str, ...]]) -> set[int]:
    count, name = len(table.row_numbers), cache(statistic)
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
        if is_inside and is_bare(label) and _sums_up(table, index, records, kind, is_plain=False, is_strict=True):
            found.add(index)  # The table was sorted with its summary in it.
            continue
        if is_inside and kind != "total" and (is_bare(label) or kind != "mean"):
            continue
        groups: list[Sequence[int]] = [range(max(found, default=-1) + 1, index)]
        if not is_inside:
            groups += [records, [i for i in range(count) if i != index and i not in found]]
        is_plain = is_bare(label) and not is_inside and label not in classes
        if any(_sums_up(table, index, rows, kind, is_plain) for rows in groups if rows):
            found.add(index)
    is_named = len(records) > 5 and any(len({column[i] for i in records}) == len(records) for column in worded)
    for index in sorted(labels.keys() - found):
        label, is_last = labels[index], bool(records) and index > records[-1]
        if is_last and is_bare(label) and any(other > records[-1] for other in found):
            found.add(index)  # Such as a weighted mean, under the total.
        elif is_last and is_bare(label) and sum(map(bool, table.row(index))) == 1 and label not in classes:
            found.add(index)  # A workbook that a program wrote holds no values for its formulas.
        elif records and (is_last or index < records[0]) and label not in classes:
            is_no_name = name(label) == "total" or (is_named and name(label) == "mean") or _NO_NAME.search(label)
            if (is_bare(label) and is_no_name) or _TOTAL_OF.match(label):
                raise _doubtful(table, index, f"{label!r} does not agree with the other rows")
    rest = [index for index in range(count) if index not in found]
    return found | {*_unlabelled(table, rest), *_unlabelled(table, rest[::-1])}


def _sums_up(table: Table, index: int, rows: Sequence[int], kind: str, is_plain: bool, is_strict: bool = False) -> bool:
    if kind not in _STATISTICS or (len(rows) < 2 and kind != "total"):
        return False
    agreements = list(_agreements(table, index, rows, kind))
    if kind == "total" and is_plain:  # Such a row often has the mean under one column and the sum under another.
        return any(agreements)
    if kind == "sum" and is_plain and 2 * sum(agreements) <= len(agreements):  # "Overall" may be either.
        return _sums_up(table, index, rows, "mean", is_plain, is_strict=True)
    if kind in ("total", "sum", "mean") and not is_strict:
        return 2 * sum(agreements) > len(agreements)
    return len(agreements) > 1 and all(agreements)


def _agreements(table: Table, index: int, rows: Sequence[int], kind: str, rounded: bool = True) -> Iterator[bool]:
    """For each number in a row, whether it is that statistic of its column."""
    for column in table.columns:
        if claims := readings(column[index]):
            cells = [readings(column[row]) for row in rows if column[row]]
            marks = [mark for mark in claims if cells and all(mark in cell for cell in cells)]
            if len(cells) < 2 and kind in ("deviation", "variance"):
                marks = []
            values = {mark: _STATISTICS[kind]([cell[mark] for cell in cells]) for mark in marks}
            # A spreadsheet adds the numbers that it holds, and saves them as it shows them.
            roundings = len(cells) ** 0.5 if kind in ("total", "sum") else 0
            yield any(_is_shown(value, claims[mark], rounded, roundings) for mark, value in values.items())


def _is_shown(value: Decimal | int, claim: Decimal, rounded: bool, roundings: float) -> bool:
    last_place = Decimal(1).scaleb(int(claim.as_tuple().exponent))
    places = Decimal(0.5 + roundings / 2) if last_place < 1 else Decimal("0.5") * rounded
    return abs(value - claim) <= last_place * places + abs(claim) / 10**12


def _unlabelled(table: Table, rows: list[int]) -> Iterator[int]:
    """The last of these rows, if it holds the sum or the mean of every column though no known word says so."""
    if len(rows) < 3:
        return
    *above, last = rows
    # A column of names, or one of years or IDs that a summary leaves empty.
    filled = [column for column in table.columns if all(column[i] for i in above[:_EDGE])]
    names = [column for column in filled if not any(readings(column[i]) for i in above[:_EDGE])]
    if any(not column[last] for column in (*names, *filled[:1])):
        sums, means = (_agreements(table, last, above, kind, rounded=kind == "mean") for kind in ("sum", "mean"))
        pairs = list(zip(sums, means, strict=True))
        is_sum = bool(pairs) and all(pair[0] for pair in pairs)
        if is_sum or (len(above) > 2 and len(pairs) > (not names) and all(map(any, pairs))):
            yield last
        return
    sample = (*above[:_EDGE], *above[-_EDGE:], last)
    sizes = [[min(map(abs, readings(column[i]).values()), default=0) for i in sample] for column in table.columns]
    largest = {tuple(x / size[-1] for x in size) for size in sizes if size[-1] > max(size[:-1])}
    # Columns that are in proportion add up together, so they are one coincidence.
    is_striking = len(above) > 2 and len(largest) > (len(above) < 5) and sum(s[-1] > max(s[:-1]) for s in sizes) > 1
    if is_striking and all(_agreements(table, last, above, "sum", rounded=False)):
        raise _doubtful(table, last, "each number is the sum of the others in its column")


def _doubtful(table: Table, index: int, why: str) -> InputError:
    return InputError(
        f"{table.source}, row {table.row_numbers[index]}: {why}; "
        "remove the row if it is a summary, or move it among the others if it is data"
    )
