"""The cells of a text file or of an Excel workbook, before any row is taken for a header."""

from __future__ import annotations

import csv
import io
import os
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

from symgd.core.errors import InputError, LimitError
from symgd.core.files import decode

MAX_BYTES = 100 * 2**20
SAMPLE = 200
_SEPARATORS = "\t;|,"


@dataclass(frozen=True, repr=False)
class Grid:
    """Every row, empty ones too, with each cell as it is written."""

    source: str
    separator: str
    rows: list[list[str]]
    declaration: str = ""
    """The words that name the separator in the first row, which then counts as empty."""


def read_grids(path: str | os.PathLike[str]) -> list[Grid]:
    """One grid for a text file, and one for each visible sheet of a workbook."""
    source, content = os.path.basename(path), read_content(path)
    if not is_workbook(content):
        return [text_grid(content, source)]
    sheets = [sheet for sheet in open_workbook(content, source).worksheets if sheet.sheet_state == "visible"]
    return [sheet_grid(sheet, source if len(sheets) == 1 else f"{source}, sheet {sheet.title!r}") for sheet in sheets]


def read_content(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LimitError(f"{os.path.basename(path)} is larger than {MAX_BYTES // 2**20} MB, the limit for a table")
    return content


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def open_workbook(content: bytes, source: str, formulas: bool = False) -> Any:
    """An openpyxl workbook. A formula's cell holds its last value, unless `formulas` is set."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            return load_workbook(io.BytesIO(content), data_only=not formulas, rich_text=formulas)
    except Exception:  # A damaged file can raise anything.
        raise InputError(f"{source} is not a workbook that can be read: save it as .xlsx or as CSV") from None


def sheet_grid(sheet: Any, source: str) -> Grid:
    return Grid(source, ",", [list(map(_written, row)) for row in sheet.iter_rows()])


def text_grid(content: bytes, source: str) -> Grid:
    """Cells that are separated by commas, semicolons, tabs or bars."""
    text = decode(content, source)
    declared = re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE)
    separator, text = (declared[1], text[declared.end() :]) if declared else (_separator(text), text)
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f"{source}, row {len(rows) + 1}: a quotation mark is unclosed or out of place; correct it"
        ) from None
    return Grid(source, separator, rows, declared[0] if declared else "")


def _written(cell: Any) -> str:
    value = cell.value
    if not isinstance(value, int | float) or isinstance(value, bool):
        return "" if value is None else str(value)
    if value == int(value) and abs(value) < 10**15:
        # The format 00000 is how a spreadsheet keeps the zeros in front of an ID.
        return str(int(value)).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    return f"{value:.14e}" if isinstance(value, int) else repr(value)  # Excel keeps 15 digits of a whole number.


def _separator(text: str) -> str:
    """The separator on which most of the first rows agree. A comma loses a tie, since it may be a decimal mark."""
    sample = list(islice(filter(str.strip, text[: 2**20].splitlines()), SAMPLE))

    def agreement(separator: str) -> int:
        try:
            widths = Counter(len(cells) for cells in csv.reader(sample, delimiter=separator) if len(cells) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if 2 * agreement(best) >= len(sample) or best == "," or agreement(",") else _SEPARATORS[0]
