"""The reader of formulas whose vectors and matrices, if any, are written out entry by entry."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from symgd.core.atoms import ATOMS
from symgd.core.errors import DomainError, LimitError
from symgd.core.formula import NOWHERE, Formula, Raise
from symgd.core.terms import PI, ZERO, E, num, var
from symgd.syntax import limits
from symgd.syntax.arithmetic import called, product, raised, real_root, reciprocal, total
from symgd.syntax.names import Vocabulary
from symgd.syntax.notation import DOTS
from symgd.syntax.spacing import check_entry
from symgd.syntax.tables import Table
from symgd.syntax.tree import Node, ambiguous
from symgd.syntax.vectors import ADVICE

RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
_MISPLACED = {
    "compare": "a formula is expected, not a comparison: give one side only",
    "index": "a subscript here is a number or a name, as in x_1 or w_t",
}


class Reader:
    """Reads syntax trees, and remembers in `names` every name that they used, even one that cancels."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.names: set[str] = set()
        self.raising: Raise = Formula.power
        self._bound: dict[str, int] = {}
        self._work = 0

    def whole(self, node: Node) -> Formula | Table:
        """A complete text. Only here is `[a]` a vector; elsewhere its brackets just group."""
        value = self.value(node)
        if node.op == "list" and isinstance(value, Formula):
            check_entry(node)
            return Table((1, 1), (value,))
        return value

    def scalar(self, node: Node) -> Formula:
        return _scalar(node, self.value(node))

    def value(self, node: Node) -> Formula | Table:
        if self._bound:
            self._work += 1
            if self._work > 20 * limits.MAX_SUMMANDS:
                raise LimitError(f"a sum is too long: the limit is {limits.MAX_SUMMANDS:,} short terms")
        match node.op:
            case "number":
                return Formula(num(node.value))
            case "name":
                return self.name(node)
            case "constant" if node.value in ("pi", "e"):
                return Formula(PI if node.value == "pi" else E)
            case "constant" if node.value == "oo":
                raise DomainError("infinity is not a real number: it may only be an end of a range in `on`")
            case "add":
                return self.add(node, list(map(self.value, node.args)))
            case "neg":
                value = self.value(node.args[0])
                return -value if isinstance(value, Formula) else value.map(Formula.__neg__)
            case "mul" | "hadamard":
                return self.multiply(node, [value for factor in node.args for value in self.factors(factor)])
            case "power" | "transpose":
                return self.power(node, self.value(node.args[0]))
            case "abs" | "factorial":
                return called(node.op, [self.scalar(node.args[0])], node)
            case "norm":
                return self.norm(node, self.value(node.args[0]))
            case "call":
                return self.call(node)
            case "sum":
                return self.sum(node)
            case "list" | "matrix" | "inner":
                return self.table(node)
        raise node.error(_MISPLACED.get(node.op, "a formula is expected here"))

    def name(self, node: Node) -> Formula:
        if node.value in self._bound:
            return Formula(num(self._bound[node.value]))
        if self.vocabulary.closed and self.vocabulary.find(node.value) is None:
            raise node.error(f"unknown name {node.value}")
        if self._bound and node.value.partition("_")[2] in self._bound:
            raise node.error("a sum over the entries of a vector needs shapes=")
        self.names.add(node.value)
        return Formula(var(node.value))

    def add(self, node: Node, values: list[Formula | Table]) -> Formula | Table:
        tables = [value for value in values if isinstance(value, Table) and value.shape != (1, 1)]
        if not tables:
            return total([_entries(value)[0] for value in values])
        for value in values:
            if isinstance(value, Formula) or value.shape != tables[0].shape:
                raise node.error(f"cannot add {_shape(tables[0])} and {_shape(value)}{_hint(node)}")
        return replace(tables[0], entries=tuple(map(total, zip(*(t.entries for t in tables), strict=True))))

    def factors(self, node: Node) -> list[Formula | Table]:
        """A factor; or, for 1/(2*(x + 1)), each factor of the denominator, so that the 2 stays outside the bracket."""
        below = node.args[0] if node.op == "reciprocal" else node
        if below is node:
            return [self.value(node)]
        values = [value for factor in (below.args if below.op == "mul" else (below,)) for value in self.factors(factor)]
        scalars = [value for value in values if isinstance(value, Formula)]
        if len(scalars) == len(values):
            return list(map(reciprocal, scalars))
        return [reciprocal(_scalar(below, self.multiply(below, values)))]

    def multiply(self, node: Node, values: list[Formula | Table]) -> Formula | Table:
        scale = product(*(value for value in values if isinstance(value, Formula)))
        tables = [value for value in values if isinstance(value, Table)]
        if not tables:
            return scale

        def times(left: Table, right: Table) -> Table:
            if node.op == "hadamard" and left.shape == right.shape:
                return replace(left, entries=tuple(map(product, left.entries, right.entries)))
            if left.flat and right.flat and node.op == "mul" and not any(dot in node.source for dot in DOTS):
                raise ambiguous(
                    node.text,
                    node.start,
                    node.end,
                    "the inner product dot(a, b)",
                    "a matrix, as in [[1], [2]]*[[3, 4]]",
                )
            if left.flat and right.shape[0] > 1:
                left = left.transposed()
            (rows, inner), (height, columns) = left.shape, right.shape
            if inner != height or node.op == "hadamard":
                raise node.error(f"cannot multiply {_shape(left)} by {_shape(right)}")
            self._work += rows * inner * columns
            if self._work > 20 * limits.MAX_SUMMANDS:
                raise LimitError("the matrices are too large to multiply")
            return left.times(right)

        result = reduce(times, tables).map(lambda entry: product(scale, entry))
        return result.entries[0] if len(tables) > 1 and result.shape == (1, 1) else result

    def power(self, node: Node, base: Formula | Table) -> Formula | Table:
        if isinstance(base, Table) and node.is_transpose:
            # People write [a, b] and [a, b]^T for the same column.
            return base if base.flat else base.transposed()
        if node.op == "transpose":
            raise node.error(
                f"only a vector or a matrix has a transpose: {ADVICE}. For a derivative, write the derivative itself"
            )
        if isinstance(base, Table) and base.shape != (1, 1):
            return _square(node, base).power(self.scalar(node.args[1]), node)
        return raised(_entries(base)[0], self.scalar(node.args[1]), self.raising)

    def norm(self, node: Node, value: Formula | Table) -> Formula:
        sizes = [Formula.call("abs", entry) for entry in _entries(value)]
        if isinstance(value, Table) and 1 not in value.shape and node.value != "F":
            raise node.error("of a matrix, only the Frobenius norm ||A||_F is supported")
        if len(sizes) == 1 or node.value == "1":
            return total(sizes)
        if node.value == "oo":
            return called("max", sizes, node)
        return Formula.call("sqrt", total([raised(entry, Formula(num(2))) for entry in _entries(value)]))

    def call(self, node: Node) -> Formula | Table:
        if node.value == "Piecewise":
            return self.piecewise(node)
        if node.value == "CRootOf":  # The polynomial's name is its own.
            return real_root([Reader(Vocabulary()).scalar(part).term for part in node.args], node)
        values = list(map(self.value, node.args))
        entries = [entry for value in values for entry in _entries(value)]
        match node.value, values:
            case "Matrix", [value]:
                return replace(value, flat=False) if isinstance(value, Table) else Table((1, 1), (value,))
            case "transpose", [Table() as table]:
                return table.transposed()
            case "dot", [Table() as left, Table() as right]:
                return self.multiply(node, [replace(left, flat=left.shape[1] == 1), right])
            case "diag", _ if len(entries) <= limits.MAX_ARGUMENTS:
                size = range(len(entries))
                return Table(
                    (len(size),) * 2, tuple(entries[i] if i == j else Formula(ZERO) for i in size for j in size)
                )
            case "trace", [Table(shape=(rows, columns))] if rows == columns:
                return total(entries[:: rows + 1])
            case "det", [Table() as table]:
                return _square(node, table).determinant()
            case "inv", [Table() as table]:
                return _square(node, table).inverse()
            case "sum", [Table()]:
                return total(entries)
            case "pow", [Formula() as base, Formula() as exponent]:
                return raised(base, exponent, self.raising)
            case "logsumexp", _:
                return Formula.call("log", total([Formula.call("exp", entry) for entry in entries]))
            case "max" | "min", _:
                return called(node.value, entries, node)
            case name, [Table() as table] if name in ATOMS:
                return table.map(lambda entry: called(name, [entry], node))
        if len(entries) != len(values):
            raise node.error(f"{node.value} is not supported for these arguments")
        return called(node.value, entries, node)

    def sum(self, node: Node) -> Formula | Table:
        body, *ends = node.args
        first, last = (self.scalar(end).term.integer for end in ends) if ends else (None, None)
        if first is None or last is None or last < first:
            raise node.error("a sum runs upwards between whole numbers; for a symbolic length, pass shapes=")
        if last - first >= limits.MAX_SUMMANDS:
            raise LimitError(f"a sum is too long: the limit is {limits.MAX_SUMMANDS:,} terms")
        outer, values = self._bound, []
        for i in range(first, last + 1):
            self._bound = outer | {node.value: i}
            values.append(self.value(body))
        self._bound = outer
        return self.add(node, values)

    def table(self, node: Node) -> Formula | Table:
        if node.op == "list" and node.value not in ("[]", "()"):
            raise node.error("put a vector in square or round brackets")
        rows = node.args
        if node.op == "matrix" or (node.op == "list" and all(row.op == "list" for row in rows)):
            if len(rows) == 1 and all(cell.op == "list" for cell in rows[0].args):
                return self.value(rows[0])
            for row in rows:
                if len(row.args) != len(rows[0].args):
                    raise row.error(f"this row has length {len(row.args)}, and the first has {len(rows[0].args)}")
            return Table((len(rows), len(rows[0].args)), tuple(self.scalar(cell) for row in rows for cell in row.args))
        values = list(map(self.value, rows))
        if len(values) == 1:
            return values[0]
        if node.op == "inner" and len(values) == 2 and isinstance(values[0], Table) and isinstance(values[1], Table):
            return self.multiply(node, [values[0].transposed(), values[1]])
        return Table((len(values), 1), tuple(map(_scalar, rows, values)), flat=True)

    def piecewise(self, node: Node) -> Formula:
        if sum(part.op in ("compare", "list", "in", "call") for piece in node.args for part in piece.walk()) > 200:
            raise LimitError("a piecewise formula has too many pieces")
        result = NOWHERE
        for piece in reversed(node.args):
            if piece.op != "list" or len(piece.args) != 2:
                raise piece.error("each piece is a value and a condition, as in Piecewise((x, x > 0), (0, True))")
            value, test = piece.args
            is_gap = (value.op, value.value) == ("constant", "nan")
            result = self.choose(test, NOWHERE if is_gap else self.scalar(value), result)
        if result is NOWHERE:
            raise DomainError("no piece of the formula ever applies")
        return result

    def choose(self, test: Node, then: Formula, otherwise: Formula) -> Formula:
        kind = test.value.lower() if test.op == "call" else test.op
        if test.op == "constant" and test.value in ("True", "False"):
            return then if test.value == "True" else otherwise
        if kind == "not":
            return self.choose(test.args[0], otherwise, then)
        if kind == "and":
            return reduce(lambda inner, part: self.choose(part, inner, otherwise), reversed(test.args), then)
        if kind == "or":
            return reduce(lambda inner, part: self.choose(part, then, inner), reversed(test.args), otherwise)
        for left, relation, right in reversed(self.comparisons(test)):
            difference = total([right, -left] if "<" in relation else [left, -right])
            then = Formula.choice(difference, relation.replace("<", ">"), then, otherwise)
            if len(then.conditions) > 10 * limits.MAX_ARGUMENTS:
                raise LimitError("a piecewise formula has too many conditions")
        return then

    def comparisons(self, node: Node, infinite: bool = True) -> list[tuple[Formula, str, Formula]]:
        """The links of a chain or of `x in [a, b]`. If `infinite`, a link such as `x < oo` is true and left out."""
        if node.op == "compare":
            sides, relations = node.args, node.value
        elif node.op == "call" and node.value in RELATIONS and len(node.args) == 2:
            sides, relations = node.args, (RELATIONS[node.value],)
        elif node.op == "in" and node.args[1].value == "R":
            self.scalar(node.args[0])
            return []
        elif node.op == "in" and node.args[1].value in ("[]", "[)", "(]", "()") and len(node.args[1].args) == 2:
            member, interval = node.args
            sides = (interval.args[0], member, interval.args[1])
            relations = tuple("<=" if end in "[]" else "<" for end in interval.value)
        else:
            raise node.error("a comparison is expected here, such as x >= 0 or x in [0, 1]")
        values = [None if infinite and infinity(side) else self.scalar(side) for side in sides]
        links = []
        for i, relation in enumerate(relations):
            left, right = values[i], values[i + 1]
            if left is not None and right is not None:
                links.append((left, relation, right))
            elif (infinity(sides[i + 1]) - infinity(sides[i])) * {"<": 1, ">": -1}.get(relation[0], 0) <= 0:
                raise DomainError(f"no real number satisfies {node.source}")
        return links


def infinity(node: Node) -> int:
    """1 for ∞, -1 for -∞ and 0 for anything else."""
    return -infinity(node.args[0]) if node.op == "neg" else int(node.op == "constant" and node.value == "oo")


def _scalar(node: Node, value: Formula | Table) -> Formula:
    if len(_entries(value)) > 1:
        raise node.error(f"a number is expected here, not {_shape(value)}{_hint(node)}")
    return _entries(value)[0]


def _hint(node: Node) -> str:
    return f". For an inner product, {ADVICE}" * any(part.op == "inner" for part in node.walk())


def _square(node: Node, table: Table) -> Table:
    if node.value == ".^":
        raise node.error("write the power of each entry inside the brackets")
    if table.shape[0] != table.shape[1]:
        raise node.error(f"a power, an inverse or a determinant needs a square matrix, not {_shape(table)}")
    if table.shape[0] > limits.MAX_INVERTED:
        raise LimitError(f"a power, an inverse or a determinant is limited to {limits.MAX_INVERTED} rows")
    return table


def _entries(value: Formula | Table) -> tuple[Formula, ...]:
    return value.entries if isinstance(value, Table) else (value,)


def _shape(value: Formula | Table) -> str:
    return "a number" if isinstance(value, Formula) else "a {} x {} matrix".format(*value.shape)
