"""A vector or a matrix that was given entry by entry."""

from __future__ import annotations

from dataclasses import dataclass

from symgd.core.formula import Formula


@dataclass(frozen=True)
class Table:
    """A matrix of formulas, row by row. A `flat` one was written as a list: a column that may also serve as a row."""

    shape: tuple[int, int]
    entries: tuple[Formula, ...]
    flat: bool = False

    def transposed(self) -> Table:
        rows, columns = self.shape
        return Table((columns, rows), tuple(e for j in range(columns) for e in self.entries[j::columns]))


def entries_of(value: Formula | Table) -> tuple[Formula, ...]:
    return value.entries if isinstance(value, Table) else (value,)
