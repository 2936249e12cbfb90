"""A gradebook's file, whose cells are changed in place, so that all else in it stays as it was saved."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from symgd.core.errors import InputError
from symgd.core.files import write_atomically
from symgd.models.grids import Grid, is_workbook, open_workbook, read_content, sheet_grid, text_grid

_FRAGILE = re.compile(r"xl/(?:drawings/drawing|charts|media|pivot|threadedComments|slicer|embeddings|vba|ctrlProps)")


class Ledger:
    """Rows of text under a header that has all of `required`. `start` is None if the file has no such row."""

    def __init__(self, path: Path, required: Collection[str]) -> None:
        self.path, self._book = path, None
        content = read_content(path) if path.exists() else b""
        sheets: list[tuple[Any, Grid]]
        if is_workbook(content):
            self._book = open_workbook(content, path.name, formulas=True)
            if any(map(_FRAGILE.match, zipfile.ZipFile(io.BytesIO(content)).namelist())):
                raise InputError(f"{path} has charts, pictures or the like, which would be lost: save the marks as CSV")
        elif not content and path.suffix.lower() == ".xlsx":
            from openpyxl import Workbook

            self._book = Workbook()
        if self._book:
            sheets = [(sheet, sheet_grid(sheet, path.name)) for sheet in self._book.worksheets]
        else:
            sheets = [(None, text_grid(content, path.name))]
        starts = [
            (sheet, grid, index)
            for sheet, grid in sheets
            for index, row in enumerate(grid.rows)
            if set(required) <= set(map(_key, row))
        ]
        if len(starts) > 1:
            raise InputError(f"{path} holds more than one gradebook: keep one of them in a file of its own")
        self.is_empty = not any(any(row) for _, grid in sheets for row in grid.rows)
        self._sheet, grid, self.start = starts[0] if starts else (*sheets[0], 0 if self.is_empty else None)
        self.rows, self._separator = [[]] if self.is_empty else grid.rows, "," if self.is_empty else grid.separator
        self._columns = {_key(name): k for k, name in reversed(list(enumerate(self.rows[self.start or 0])))}
        cells = [cell for row in self.rows for cell in row]
        commas, points = (any(re.fullmatch(rf"\d+[{mark}]\d+", cell) for cell in cells) for mark in ",.")
        self._mark = "," if not self._book and not points and (commas or self._separator == ";") else "."
        self._removed: set[int] = set()
        self._declaration, self._is_changed = grid.declaration, False

    @property
    def headings(self) -> list[str]:
        return list(self._columns)

    def get(self, index: int, heading: str) -> str:
        row, column = self.rows[index], self._columns.get(heading)
        return row[column].strip() if column is not None and column < len(row) else ""

    def has_more(self, index: int, headings: Collection[str]) -> bool:
        """Whether a row holds anything outside these columns."""
        known = {self._columns.get(heading) for heading in headings}
        return any(cell.strip() for column, cell in enumerate(self.rows[index]) if column not in known)

    def add_column(self, heading: str) -> None:
        if heading not in self._columns:
            self._columns[heading] = max(map(len, self.rows))
            self.set(self.start or 0, heading, heading)

    def add_row(self) -> int:
        self.rows.append([])
        return len(self.rows) - 1

    def set(self, index: int, heading: str, value: str | float) -> None:
        row, column = self.rows[index], self._columns[heading]
        row += [""] * (column + 1 - len(row))
        text = value if isinstance(value, str) else f"{value:g}".replace(".", self._mark)
        self._is_changed |= row[column] != text
        row[column] = text
        if self._sheet:
            self._sheet.cell(index + 1, column + 1).value = None if value == "" else value

    def remove(self, index: int, headings: Collection[str]) -> None:
        """In a workbook the row is only emptied, since formulas refer to the rows below it."""
        for heading in self._columns.keys() & set(headings):
            self.set(index, heading, "")
        self._removed.add(index)

    def save(self) -> bool:
        """Whether there was anything to save."""
        if self._is_changed:
            write_atomically(self.path, self._content())
        return self._is_changed

    def _content(self) -> bytes:
        if self._book:
            self._book.save(content := io.BytesIO())
            return content.getvalue()
        width, text = max(map(len, self.rows)), io.StringIO()
        rows = (row for index, row in enumerate(self.rows) if index not in self._removed)
        csv.writer(text, delimiter=self._separator).writerows(row and row + [""] * (width - len(row)) for row in rows)
        # Excel reads UTF-8 only after a byte-order mark.
        return (self._declaration + text.getvalue()).encode("utf-8-sig")


def _key(heading: str) -> str:
    return "_".join(heading.lower().split())
