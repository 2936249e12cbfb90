"""Tables of text, as spreadsheets save them and people type them."""

from __future__ import annotations

import csv
import difflib
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from symgd.core.errors import InputError, LimitError

MAX_BYTES = 100 * 2**20
_SEPARATORS = "\t;|,"
_SAMPLE = 200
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


def read_table(path: str | os.PathLike[str], expected: Collection[str] = ()) -> Table:
    """Read a UTF-8 file whose cells are separated by commas, semicolons, tabs or bars.

    Empty rows and a title above the header are passed over, and no other row is. Any of the `expected` headings marks
    the header, however wide the title is.
    """
    source = os.path.basename(path)
    with open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LimitError(f"{source} is larger than {MAX_BYTES // 2**20} MB, the limit for a table")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    del content
    if "\0" in text:
        raise InputError(f"{source} is not UTF-8 text; in a spreadsheet, save it as 'CSV UTF-8'")
    declared = re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE)
    separator = declared[1] if declared else _separator(text)
    rows = _rows(text, separator, source)[1 if declared else 0 :]
    if not rows:
        raise InputError(f"{source} is empty")
    start = _header_index(rows, expected, source)
    return _tabulate(rows[start], rows[start + 1 :], source, separator)


def _key(name: str) -> str:
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def _separator(text: str) -> str:
    """The separator on which most of the first rows agree. A comma loses a tie, since it may be a decimal mark."""
    sample = list(islice(filter(str.strip, text[: 2**20].splitlines()), _SAMPLE))

    def agreement(separator: str) -> int:
        try:
            widths = Counter(len(cells) for cells in csv.reader(sample, delimiter=separator) if len(cells) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if 2 * agreement(best) >= len(sample) or best == "," or agreement(",") else _SEPARATORS[0]


def _rows(text: str, separator: str, source: str) -> list[Row]:
    rows: list[Row] = []
    number = 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, written in enumerate(reader, 1):
            if any(cells := [cell.strip() for cell in written]):
                rows.append((number, cells))
    except csv.Error:
        raise InputError(
            f"{source}, row {number + 1}: a quotation mark is unclosed or out of place; correct it"
        ) from None
    return rows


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
    sample = [cells for _, cells in rows[:_SAMPLE]]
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
    for name, count in Counter(headings).items():
        if count > 1:
            raise InputError(f"{source}, row {header[0]}: {count} columns are called {name!r}; give each its own name")
    unnamed = tuple(name for name, _, blank in kept if blank)
    return Table(source, separator, headings, tuple(c for _, c, _ in kept), tuple(n for n, _ in body), unnamed)
