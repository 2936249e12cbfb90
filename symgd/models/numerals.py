"""The numbers in a table, read exactly, with a decimal point or a decimal comma."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from symgd.core.errors import InputError, LimitError
from symgd.core.function import Column
from symgd.inputs.data import column_of_ratios, decimal_ratio
from symgd.models.table import Table

_GAPS = " \u00a0\u202f\u2009'’"
_OTHER = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}([{other}{_GAPS}])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d{1,6})?",
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}
_PLAIN = {mark: str.maketrans({"−": "-", mark: "."} | dict.fromkeys(other + _GAPS)) for mark, other in _OTHER.items()}
_LONGEST = 2000


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def readings(cell: str) -> dict[str, Decimal]:
    """What a cell is worth, with each decimal mark that makes it a number of a sensible size."""
    values = {mark: Decimal(cell.translate(_PLAIN[mark])) for mark in _OTHER if _NUMBER[mark].fullmatch(cell)}
    return {mark: value for mark, value in values.items() if abs(value.adjusted()) <= _LONGEST}


def read_numbers(table: Table, names: Sequence[str], mark: str | None = None) -> dict[str, Column]:
    """The named columns as exact numbers. One decimal `mark` holds for all; by default the cells tell which."""
    if mark not in (None, *_OTHER):
        raise InputError(f"the decimal mark is '.' or ',', not {mark!r}")
    if mark is None:
        mark = _decimal_mark(table, names)
    else:
        for name, index, cell in islice(_misfits(table, names, mark), 1):
            _require_number(table, name, index)
            raise InputError(f"{table.place(name, index)}: {cell!r} is not a number with {mark!r} as its decimal mark")
    return {name: _column(table, name, mark) for name in names}


def _misfits(table: Table, names: Sequence[str], mark: str) -> Iterator[tuple[str, int, str]]:
    fits = _NUMBER[mark].fullmatch
    return ((name, i, cell) for name in names for i, cell in enumerate(table.cells(name)) if not fits(cell))


def _require_number(table: Table, name: str, index: int) -> None:
    cell = table.cells(name)[index]
    if not cell:
        raise InputError(f"{table.place(name, index)}: the cell is empty; fill it in or remove the row")
    if not is_number(cell):
        words = not any(map(is_number, table.cells(name)))
        advice = (
            "write the column as plain numbers, or leave it out with --ignore"
            if words
            else "correct it or remove the row"
        )
        raise InputError(f"{table.place(name, index)}: {cell[:40]!r} is not a number; {advice}")


def _decimal_mark(table: Table, names: Sequence[str]) -> str:
    """A cell such as 1,234 has two readings, so the mark comes from the cells that have one."""
    usual = "," if table.separator == ";" else "."
    other = _OTHER[usual]
    against = {mark: list(islice(_misfits(table, names, mark), 2)) for mark in _OTHER}
    if against[usual] and against[other]:
        for name, index, _ in _misfits(table, names, usual):
            _require_number(table, name, index)
        (name, index, cell), (first, at, example) = against[usual][0], against[other][0]
        raise InputError(
            f"{table.place(name, index)}: {cell!r} and {example!r} (row {table.row_numbers[at]}, column {first!r}) "
            "have different decimal marks; use the same one throughout"
        )
    if against[other]:
        return usual
    # One odd cell may be a slip of the hand, and must not turn every 1.234 into 1234.
    if len(against[usual]) > 1:
        return other
    mark = other if against[usual] else usual
    for name in names:
        cells = table.cells(name)
        # A fixed number of decimals would not write 950 beside 2.000, and a free one would not keep the zeros.
        grouped = table.separator != "," and any(map(str.isdigit, cells))
        for index, cell in enumerate(cells):
            odd = (_OTHER[mark] in cell and mark not in cell) or (grouped and mark in cell and cell.endswith("0"))
            if odd and _NUMBER[_OTHER[mark]].fullmatch(cell):
                readings = " or ".join(cell.translate(_PLAIN[m]) for m in _OTHER)
                raise InputError(
                    f"{table.place(name, index)}: {cell!r} could mean {readings}; "
                    "name the decimal mark with --decimal . or --decimal ,"
                )
    return mark


def _column(table: Table, name: str, mark: str) -> Column:
    plain = _PLAIN[mark]
    ratios: list[tuple[int, int]] = []
    try:
        # No number holds a line break, and one long text is translated far faster than many short ones.
        for cell in "\n".join(table.cells(name)).translate(plain).splitlines():
            if len(cell) > _LONGEST:
                raise LimitError(f"a number may have up to {_LONGEST} digits")
            ratios.append(decimal_ratio(Decimal(cell)))
    except LimitError as error:
        raise LimitError(f"{table.place(name, len(ratios))}: {error}") from None
    return column_of_ratios(ratios, name)
