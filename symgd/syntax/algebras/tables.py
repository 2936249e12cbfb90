"""Vectors and matrices that are written out entry by entry."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import product as pairs

from symgd.core.errors import LimitError
from symgd.core.formula import Formula
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, ZERO
from symgd.syntax import limits
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.algebras.formulas import Formulas

ADVICE = 'give the size of each name with shapes=, as in shapes={"w": "d"}'
_MAX_POWER = 4


def sizes(shape: Shape) -> tuple[int, int]:
    return int(shape.rows or 1), int(shape.columns or 1)


def table(rows: int, columns: int, entries: Sequence[Formula], flat: bool = False) -> Value[Formula]:
    return Value(tuple(entries), Shape(str(rows) if rows > 1 else None, str(columns) if columns > 1 else None), flat)


class Tables(Formulas):
    advice = ADVICE
    _work = 0

    def described(self, value: Value[Formula]) -> str:
        return "a number" if value.is_scalar else "a {} x {} matrix".format(*sizes(value.shape))

    def filled(self, entry: Formula, shape: Shape) -> Value[Formula]:
        rows, columns = sizes(shape)
        return Value((entry,) * (rows * columns), shape)

    def column(self, entries: Sequence[Formula]) -> Value[Formula]:
        return table(len(entries), 1, entries, flat=True)

    def cells(self, value: Value[Formula]) -> Sequence[Formula]:
        return value.entries

    def transposed(self, value: Value[Formula]) -> Value[Formula]:
        rows, columns = sizes(value.shape)
        entries = [entry for j in range(columns) for entry in value.entries[j::columns]]
        return table(columns, rows, entries, value.flat and value.is_scalar)

    def contracted(self, left: Value[Formula], right: Value[Formula]) -> Value[Formula]:
        (rows, inner), columns = sizes(left.shape), sizes(right.shape)[1]
        self._work += rows * inner * columns
        if self._work > 20 * limits.MAX_SUMMANDS:
            raise LimitError("the matrices are too large to multiply")
        cells = [
            self.total(*map(self.product, left.entries[i * inner : (i + 1) * inner], right.entries[j::columns]))
            for i, j in pairs(range(rows), range(columns))
        ]
        return table(rows, columns, cells)

    def kronecker(self, left: Value[Formula], right: Value[Formula]) -> Value[Formula]:
        (m, n), (p, q) = sizes(left.shape), sizes(right.shape)
        self._work += m * n * p * q
        if self._work > 20 * limits.MAX_SUMMANDS:
            raise LimitError("the matrices are too large to multiply")
        places = pairs(range(m), range(p), range(n), range(q))
        cells = [self.product(left.entries[i * n + j], right.entries[k * q + r]) for i, k, j, r in places]
        return table(m * p, n * q, cells, left.flat and right.flat)

    def summed(self, value: Value[Formula]) -> Value[Formula]:
        return Value((self.total(*value.entries),))

    def folded(self, name: str, value: Value[Formula]) -> Formula:
        if name == "prod":
            return self.product(*value.entries)
        if len(value.entries) > limits.MAX_ARGUMENTS:
            raise Unable(f"{name} takes at most {limits.MAX_ARGUMENTS} entries")
        return self.call(name, *value.entries) if value.entries[1:] else value.entry

    def eigenvalue(self, end: str, value: Value[Formula]) -> Formula:
        if len(value.entries) != 4 or value.entries[1].term is not value.entries[2].term:
            raise Unable(f"an eigenvalue is written out only for a symmetric 2 x 2 matrix: for others, {ADVICE}")
        (a, b, c, d), half, two = value.entries, self.number(Fraction(1, 2)), self.number(2)
        root = self.call("sqrt", self.total(self.power(self.total(a, -d), two), self.power(self.total(b, c), two)))
        return self.product(half, self.total(a, d, root if end == "λmax" else -root))

    def adjugate(self, value: Value[Formula]) -> Value[Formula]:
        self.check_factors(1, value)
        side = range(sizes(value.shape)[0])
        return Value(tuple(self._cofactor(value, j, i) for i, j in pairs(side, side)), value.shape)

    def length(self, value: Value[Formula]) -> Value[Formula]:
        return Value((self.call("sqrt", self.total(*(self.power(entry, self.number(2)) for entry in value.entries))),))

    def diagonal(self, value: Value[Formula]) -> Value[Formula]:
        if value.is_square:
            side = sizes(value.shape)[0]
            return table(side, 1, value.entries[:: side + 1])
        if (side := len(value.entries)) > limits.MAX_ARGUMENTS:
            raise Unable(f"diag takes at most {limits.MAX_ARGUMENTS} entries")
        cells = [value.entries[i] if i == j else Formula(ZERO) for i, j in pairs(range(side), repeat=2)]
        return table(side, side, cells, flat=side == 1)

    def determinant(self, value: Value[Formula]) -> Value[Formula]:
        self.check_factors(1, value)
        side = range(sizes(value.shape)[0])
        return Value((self.total(*(self.product(value.entries[j], self._cofactor(value, 0, j)) for j in side)),))

    def inverse(self, value: Value[Formula]) -> Value[Formula]:
        (scale,), side = self.reciprocals(self.determinant(value).entry), range(sizes(value.shape)[0])
        return Value(tuple(self.product(scale, self._cofactor(value, j, i)) for i, j in pairs(side, side)), value.shape)

    def _cofactor(self, value: Value[Formula], row: int, column: int) -> Formula:
        side = sizes(value.shape)[0]
        kept = [cell for k, cell in enumerate(value.entries) if k // side != row and k % side != column]
        minor = self.determinant(table(side - 1, side - 1, kept)).entry if kept else Formula(ONE)
        return -minor if (row + column) % 2 else minor

    def check_factors(self, count: int, power_of: Value[Formula] | None = None) -> None:
        if power_of is not None and sizes(power_of.shape)[0] > limits.MAX_INVERTED:
            raise LimitError(f"a power, an inverse or a determinant is limited to {limits.MAX_INVERTED} rows")
        if power_of is not None and count > _MAX_POWER:
            raise Unable(f"the exponent of a matrix is a whole number from -{_MAX_POWER} to {_MAX_POWER}, and not 0")
