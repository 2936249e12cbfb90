"""Tables of text, as spreadsheets save them and people type them."""

from __future__ import annotations

import difflib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from symgd.core.errors import InputError
from symgd.models.grids import SAMPLE, Grid, read_grids
from symgd.models.labels import is_bare

_NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")

Row = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True, repr=False)
class Table:
    """The cells under a header, without the spaces around them. A column with no heading is called `column N`."""

    source: str
    separator: str
    header: tuple[str, ...]
    columns: tuple[tuple[str, ...], ...]
    row_numbers: tuple[int, ...]
    """Where each row stands in the file, as a spreadsheet counts."""
    unnamed: tuple[str, ...] = ()

    def find(self, name: str) -> str | None:
        """The heading that `name` means. Letter case, spaces and underscores count only where they tell two apart."""
        matches = [h for h in self.header if h == name] or [h for h in self.header if _key(h) == _key(name)]
        if matches.count(name) > 1:
            raise InputError(f"{self.source}: {len(matches)} columns are called {name!r}; give each its own name")
        if len(matches) > 1:
            raise InputError(f"{self.source}: {name!r} could mean the column {' or '.join(map(repr, matches))}")
        return matches[0] if matches else None

    def heading(self, name: str) -> str:
        """As `find`, for a column that must be there."""
        found = self.find(name)
        if found is None:
            near = difflib.get_close_matches(name, self.header, n=1)
            listed = ", ".join(map(repr, self.header[:40])) + (", …" if len(self.header) > 40 else "")
            hint = f". Did you mean {near[0]!r}?" if near else ""
            hint = ". Separate cells by commas, semicolons or tabs" if len(self.header) == 1 else hint
            raise InputError(f"{self.source} has no column {name!r}; its columns are {listed}{hint}")
        return found

    def cells(self, name: str) -> tuple[str, ...]:
        return self.columns[self.header.index(self.heading(name))]

    def place(self, name: str, index: int) -> str:
        """A cell's address, for a message. `index` counts the rows of data from 0."""
        return f"{self.source}, row {self.row_numbers[index]}, column {name!r}"

    def row(self, index: int) -> tuple[str, ...]:
        return tuple(column[index] for column in self.columns)

    def without(self, indices: Collection[int]) -> Table:
        if not indices:
            return self
        kept = [index for index in range(len(self.row_numbers)) if index not in indices]
        columns = tuple(tuple(column[index] for index in kept) for column in self.columns)
        return replace(self, columns=columns, row_numbers=tuple(self.row_numbers[index] for index in kept))


def read_table(path: str | os.PathLike[str], expected: Collection[str] = ()) -> Table:
    """Read a text file whose cells are separated by commas, semicolons, tabs or bars, or an Excel workbook."""
    return table_in(read_grids(path), expected)


def table_in(grids: Sequence[Grid], expected: Collection[str] = ()) -> Table:
    """The table in the one grid that has any of the `expected` headings.

    Empty rows and a title above the header are passed over, and no other row is. Such a heading marks the header,
    however wide the title is.
    """
    keys = set(map(_key, expected))
    filled = [grid for grid in grids if any(cell.strip() for row in grid.rows for cell in row)]
    headed = [grid for grid in filled if any(keys.intersection(map(_key, row)) for row in grid.rows[:SAMPLE])]
    if len(headed) > 1:
        raise InputError(f"{headed[0].source} and {headed[1].source} both hold such a table: save one as a file")
    if not filled:
        raise InputError(f"{grids[0].source if grids else 'the workbook'} is empty")
    grid = (headed or filled)[0]
    rows = [(number, cells) for number, row in enumerate(grid.rows, 1) if any(cells := [c.strip() for c in row])]
    start = _header_index(rows, expected, grid.source)
    return _tabulate(rows[start], rows[start + 1 :], grid.source, grid.separator)


def _key(name: str) -> str:
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _is_data(rows: Sequence[Row], index: int) -> bool:
    """Whether a row holds numbers, and no word that its column does not hold again, as it does the name of a class."""
    cells = rows[index][1]
    words = [k for k, cell in enumerate(cells) if cell and not _NUMERAL.fullmatch(cell)]
    return len(words) < _filled(cells) and all(
        any(other[k : k + 1] == [cells[k]] and other != cells for _, other in rows) for k in words
    )


def _header_index(rows: Sequence[Row], expected: Collection[str], source: str) -> int:
    sample = [cells for _, cells in rows[:SAMPLE]]
    counts = Counter(map(_filled, sample))
    width = max(counts, key=lambda count: (counts[count], count))
    keys = set(map(_key, expected))
    wide = [i for i, cells in enumerate(sample) if 2 * _filled(cells) > width]
    marked = [i for i in wide if keys.intersection(map(_key, sample[i])) and not _is_data(rows, i)]
    start = next((i for i in marked if _filled(sample[i]) >= width - 1), (marked or wide)[0])
    for i in (i for i in wide if i <= start and _is_data(rows, i)):
        named = [cell for cell in sample[i] if cell]
        # A data frame without column names is saved under the headings 0, 1, 2...
        if i < start or named != [str(k) for k in range(len(named))]:
            raise InputError(
                f"{source}, row {rows[i][0]}: numbers come before any header; put a row of column names first"
            )
    return start


def _tabulate(header: Row, body: Sequence[Row], source: str, separator: str) -> Table:
    names = header[1]
    width = max(k for k, name in enumerate(names, 1) if name)
    if not body:
        raise InputError(f"{source} has a header in row {header[0]} and no rows under it")
    for number, cells in body:
        if len(cells) < width and is_bare(cells[0].partition(":")[0]):
            cells += [""] * (width - len(cells))
        if len(cells) < width:
            column = names[len(cells)] or f"column {len(cells) + 1}"
            raise InputError(
                f"{source}, row {number}, column {column!r}: the row ends before this column, "
                f"with {len(cells)} of the header's {width} cells; complete it or remove it"
            )
        if any(cells[width:]):
            raise InputError(
                f"{source}, row {number}: there is a cell after the last column, {names[width - 1]!r}; "
                f"give it a heading, or look for a stray {separator!r} in the row"
            )
    kept = [
        (name or f"column {k + 1}", column, name in ("", "Unnamed: 0"))
        for k, (name, column) in enumerate(
            zip(names[:width], zip(*(cells for _, cells in body), strict=False), strict=False)
        )
        if name or any(column)
    ]
    headings = tuple(" ".join(name.split()) for name, _, _ in kept)
    unnamed = tuple(name for name, _, blank in kept if blank)
    return Table(source, separator, headings, tuple(c for _, c, _ in kept), tuple(n for n, _ in body), unnamed)
