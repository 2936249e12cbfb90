"""Vectors and matrices that are written out entry by entry, and their algebra."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product as pairs

from symgd.core.formula import Formula
from symgd.core.terms import ONE
from symgd.syntax.arithmetic import product, reciprocal, total
from symgd.syntax.tree import Node

_MAX_POWER = 4


@dataclass(frozen=True)
class Table:
    """A matrix of formulas, row by row. A `flat` one was written as a list: a column that may also serve as a row."""

    shape: tuple[int, int]
    entries: tuple[Formula, ...]
    flat: bool = False

    def transposed(self) -> Table:
        rows, columns = self.shape
        return Table((columns, rows), tuple(e for j in range(columns) for e in self.entries[j::columns]))

    def map(self, operation: Callable[[Formula], Formula]) -> Table:
        return replace(self, entries=tuple(map(operation, self.entries)))

    def times(self, other: Table) -> Table:
        (rows, inner), columns = self.shape, other.shape[1]
        cells = (
            total(list(map(product, self.entries[i * inner : (i + 1) * inner], other.entries[j::columns])))
            for i, j in pairs(range(rows), range(columns))
        )
        return Table((rows, columns), tuple(cells))

    def _cofactor(self, row: int, column: int) -> Formula:
        side = self.shape[0]
        kept = tuple(cell for k, cell in enumerate(self.entries) if k // side != row and k % side != column)
        minor = Table((side - 1, side - 1), kept).determinant() if kept else Formula(ONE)
        return -minor if (row + column) % 2 else minor

    def determinant(self) -> Formula:
        return total([product(self.entries[j], self._cofactor(0, j)) for j in range(self.shape[0])])

    def inverse(self) -> Table:
        scale, side = reciprocal(self.determinant()), range(self.shape[0])
        return Table(self.shape, tuple(product(scale, self._cofactor(j, i)) for i, j in pairs(side, side)))

    def power(self, exponent: Formula, node: Node) -> Table:
        k = exponent.term.integer
        if not k or abs(k) > _MAX_POWER or exponent.conditions:
            raise node.error(
                f"the exponent of a matrix is a whole number from -{_MAX_POWER} to {_MAX_POWER}, and not 0"
            )
        return reduce(Table.times, [self if k > 0 else self.inverse()] * abs(k))
