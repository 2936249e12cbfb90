"""Syntax trees in declared vectors and matrices, read into index notation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from symgd.core.atoms import log
from symgd.core.domain import Domain
from symgd.core.errors import LimitError, ParseError, ShapeMismatch
from symgd.core.formula import Formula
from symgd.core.matrices.formula import MatrixFormula, Shape, Shapes, dimensions
from symgd.core.matrices.indexed import dimension, entry, index, rewritten, size, summed
from symgd.core.matrices.sizes import EVERYWHERE, is_whole, pinned, whole_power, with_sizes
from symgd.core.terms import HALF, ONE, PI, ZERO, E, num, var
from symgd.syntax import arithmetic, limits
from symgd.syntax.matrices.products import check_count, entries, product
from symgd.syntax.matrices.shapes import row_names, vocabulary
from symgd.syntax.matrices.values import SCALAR, Mismatch, Value, added, common_shape, entrywise, inner, multiplied
from symgd.syntax.parsing import parse_tree
from symgd.syntax.tree import Node, ambiguous

MAX_LENGTH = 2_000


class Unsized(ParseError):
    """A multiple of the identity whose size nothing settles."""


def read_matrix(text: str, shapes: Shapes, expected: Shape | None = None, on: Domain = EVERYWHERE) -> MatrixFormula:
    """A formula in the declared names. `expected` only sizes a bare `I` or `0`, and orients the rows `X_i`."""
    check_length(text)
    tree = parse_tree(text, vocabulary(shapes))
    readings, errors = [], []
    # Some write X_i for a row as a column vector, and some keep it a row.
    for rows_lie in (False, True):
        try:
            readings.append(Reader(shapes, rows_lie, on).whole(tree, expected))
        except ParseError as error:
            errors.append(error)
        if readings and expected in (None, readings[-1].shape):
            return readings[-1]
    if not readings:
        raise errors[0]
    return readings[0]


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the text has {len(text):,} characters: with shapes, the limit is {MAX_LENGTH:,}")


@dataclass
class _Index:
    """The index of a sum. Without limits, its dimension is that of the first array that it picks from."""

    number: int
    dimension: str | None = None


class Reader:
    def __init__(self, shapes: Shapes, rows_lie: bool, on: Domain) -> None:
        self.domain = with_sizes(on, dimensions(shapes))
        self.pinned = {var(name): value for name, value in pinned(self.domain).items()}
        self.shapes, self.rows_lie = shapes, rows_lie
        self.bound: dict[str | None, _Index] = {}
        self.summing = False
        self.numbers = 10

    def whole(self, tree: Node, expected: Shape | None) -> MatrixFormula:
        value = self.value(tree).fitted(expected) if expected else self.value(tree)
        sides = {side for shape in self.shapes.values() for side in shape.dimensions}
        if value.identity and len(sides) != 1 and not expected:
            raise Unsized("give the identity a size, as in I_d", tree.text, tree.start)
        if value.identity:
            value = value.fitted(Shape(min(sides), min(sides)))
        return MatrixFormula(value.term, value.shape, value.formula.conditions)

    def value(self, node: Node) -> Value:
        try:
            value = self.read(node)
        except Mismatch as mismatch:
            raise node.error(f"the shapes do not fit: {mismatch}", ShapeMismatch) from None
        check_count(entries(value.term))
        limits.check_depth(value.term)
        return value

    def read(self, node: Node) -> Value:
        args = node.args
        match node.op:
            case "number":
                return Value(Formula(num(node.value)))
            case "constant" if node.value in ("pi", "e"):
                return Value(Formula(PI if node.value == "pi" else E))
            case "name":
                return self.name(node)
            case "list" if len(args) == 1:
                return self.value(args[0])
            case "add":
                return added(list(map(self.value, args)))
            case "neg":
                return multiplied(Value(Formula(-ONE)), self.value(args[0]))
            case "mul":
                return product(args, list(map(self.value, args)), self.shapes, self.summing)
            case "hadamard":
                return reduce(entrywise, map(self.value, args))
            case "reciprocal":
                below = self.value(args[0])
                if below.identity or (below.is_square and not node.source.startswith("./")):
                    raise node.error("cannot divide by a matrix: write A^-1 on the side where it belongs")
                return _each(arithmetic.reciprocal, below)
            case "power" | "transpose":
                return self.power(node)
            case "index":
                return self.picked(args[0], args[1])
            case "inner" if len(args) == 2:
                return inner(*map(self.value, args))
            case "norm":
                return self.norm(node, self.value(args[0]))
            case "abs" | "factorial":
                value = self.value(args[0])
                if node.op == "abs" and not (value.is_scalar or self.summing):
                    whole = f"det({args[0].source})" if value.is_square else f"||{args[0].source}||"
                    raise ambiguous(node.text, node.start, node.end, whole, f"abs({args[0].source}), entry by entry")
                return _each(lambda u: arithmetic.called(node.op, [u], node), value)
            case "sum":
                return self.sum(node, node.value, args[0], args[1:])
            case "call":
                return self.call(node)
        raise node.error("with shapes, a formula is expected here, in the declared vectors and matrices")

    def name(self, node: Node) -> Value:
        name = node.value
        if name in self.bound:
            raise node.error(f"the index {name} may only be a subscript, as in y_{name}")
        if name in self.shapes and (shape := self.shapes[name]).dimensions:
            return Value(Formula(entry(name, *shape.indices, kind=shape.kind)), replace(shape, kind=""))
        if name in self.shapes or name in dimensions(self.shapes):
            return Value(Formula(var(name)))
        if name == "I":
            return Value(Formula(ONE), identity=True)
        matrix = row_names(self.shapes).get(name)
        advice = f"{name}_i, inside a sum over i, is a row of {matrix}" if matrix else "declare it in shapes"
        raise node.error(f"unknown name {name}: {advice}")

    def power(self, node: Node) -> Value:
        script, *after = node.args[-1].args if node.args[-1].op == "mul" else node.args[-1:]
        is_row = node.op == "power" and script.bracket and script.op == "name" and script.value in self.bound
        if is_row and [part.value for part in after] in ([], ["T"]):  # x^(i) and x^{(i)T}
            row = self.picked(node.args[0], script)
            return row.transposed() if after else row
        _check_power_of_sum(node)
        base = self.value(node.args[0])
        known = "T" in self.shapes or "T" in dimensions(self.shapes)
        if node.op == "transpose" or (node.is_transpose and not (known and base.is_scalar)):
            return base.transposed()
        script = node.args[1].args[0] if node.args[1].op == "neg" else node.args[1]
        if base.shape != SCALAR and script.is_transpose and not (node.args[1].bracket or script.bracket or known):
            # In A^-1^T and A^-1' the transpose is meant for the power, not for the 1.
            plain = script.args[0] if script is node.args[1] else replace(node.args[1], args=script.args[:1])
            return self.power(replace(node, args=(node.args[0], plain))).transposed()
        if base.is_square and node.args[1].op == "neg" and node.args[1].args[0].value == "T" and not known:
            return base.inverse().transposed()
        exponent = self.value(node.args[1])
        if (fixed := rewritten(exponent.term, self.pinned.get)).integer is not None:
            exponent = replace(exponent, formula=replace(exponent.formula, term=fixed))
        if base.identity and exponent.is_scalar:
            return replace(base, formula=self.raised(base.formula, exponent.formula))
        if not (base.shape.rows and base.shape.columns) or node.value == ".^":
            return _each(self.raised, base, exponent)
        k = exponent.term.integer if exponent.is_scalar else None
        if not base.is_square or not k:
            raise Mismatch(f"a power needs a square matrix and a whole exponent, not {base}; .^ works entry by entry")
        check_count(abs(k))
        result = reduce(multiplied, [base if k > 0 else base.inverse()] * abs(k))
        return replace(result, formula=Formula(result.term, result.formula.conditions + exponent.formula.conditions))

    def raised(self, base: Formula, exponent: Formula) -> Formula:
        if exponent.term.free and is_whole(exponent.term, self.domain) and base.term is not ZERO:
            return whole_power(base, exponent, self.domain)
        return arithmetic.raised(base, exponent)

    def picked(self, base: Node, script: Node) -> Value:
        """An entry or a row of an array, `I_d`, or the vector `1_n`."""
        parts = script.args if script.op in ("mul", "list") else (script,)
        first = parts[0] if base.value == "I" and parts == (parts[0],) * 2 else script  # I_{d×d}
        side = repr(first)
        if first.op in ("name", "number") and any(side in shape.dimensions for shape in self.shapes.values()):
            if base.op == "number" and base.value in (0, 1):
                return Value(Formula(num(base.value)), Shape(side))
            if base.op == "name" and base.value == "I" and "I" not in self.shapes:
                return self.name(base).fitted(Shape(side, side))
        if not all(part.op == "name" and part.value in self.bound for part in parts):
            raise script.error("a subscript here is the index of a sum, as in sum_i y_i")
        as_column = base.op == "name" and base.value not in self.shapes and base.value in row_names(self.shapes)
        whole = self.value(replace(base, value=row_names(self.shapes)[base.value]) if as_column else base)
        sides = whole.shape.dimensions
        if len(parts) > len(sides):
            raise Mismatch(f"{base.source} is {whole}, so it takes no subscript {script.source}")
        positions = []
        for part, side in zip(parts, sides, strict=False):
            running = self.bound[part.value]
            running.dimension = running.dimension or side
            if running.dimension != side:
                raise Mismatch(f"{part.value} runs up to {running.dimension}, but {base.source} is {whole}")
            positions.append(index(side, running.number))
        rest = Shape(*sides[len(parts) :])
        value = whole.having(whole.at(*positions, *rest.indices), rest)
        return value.transposed() if self.rows_lie and not as_column else value

    def norm(self, node: Node, value: Value) -> Value:
        is_matrix = len(value.shape.dimensions) == 2
        if node.value == "oo" or (is_matrix and node.value != "F"):
            raise node.error("the norms are ||v|| and ||v||_1 of a vector, and ||A||_F of a matrix")
        if node.value == "1" or value.is_scalar:
            return _each(lambda u: Formula.call("abs", u), value).summed()
        square = entrywise(value, value).summed()
        return square.having(square.term**HALF, SCALAR)

    def sum(self, node: Node, name: str | None, body: Node, ends: Sequence[Node] = ()) -> Value:
        """A sum over an index; without one, over an `i` that the body uses, or else over all entries."""
        self.numbers += 1
        running, outer, summing = _Index(self.numbers), self.bound, self.summing
        if ends:
            first, last = (self.value(end).term for end in ends)
            sides = [side for shape in self.shapes.values() for side in shape.dimensions]
            running.dimension = next((side for side in sides if size(side) is last - first + 1), None)
            if running.dimension is None or first.integer not in (0, 1):
                raise node.error(f"a sum runs over a whole dimension, as in sum_{{i=1}}^{(sides or ['n'])[0]}")
        implied = name is None and "i" not in outer and "i" not in self.shapes
        self.bound = outer | {name or "i": running} if name or implied else outer
        self.summing = name is None and not any(n.op == "name" and n.value == "i" for n in body.walk())
        value = self.value(body)
        self.bound, self.summing = outer, summing
        if running.dimension is None and name is not None:
            raise node.error(f"the sum does not say how far {name} runs: write sum_{{{name}=1}}^n")
        if value.identity and running.dimension is None:
            raise Mismatch("give the identity a size, as in I_d")
        over = [index(running.dimension, running.number)] if running.dimension else value.shape.indices
        term = summed(value.term, *over)
        for i in over if node.value == "mean" and node.op == "call" else ():
            term /= size(dimension(i))
        shape = value.shape if running.dimension else SCALAR
        return Value(Formula(term, value.formula.conditions), shape, value.identity)

    def call(self, node: Node) -> Value:
        name, first = node.value, node.args[0]
        if name in ("sum", "mean") and len(node.args) == 1:
            return self.sum(node, None, first)
        if name in ("eye", "ones") and len(node.args) == 1:
            return self.picked(
                replace(node, op="name", args=(), value="I")
                if name == "eye"
                else replace(node, op="number", args=(), value=1),
                first,
            )
        summing, self.summing = self.summing, self.summing or name == "diag"
        values = list(map(self.value, node.args))
        self.summing = summing
        match name, values:
            case "dot", [left, right]:
                return inner(left, right) if not left.shape.columns else multiplied(left, right)
            case "outer", [left, right] if len(left.shape.dimensions) == len(right.shape.dimensions) == 1:
                column = left if left.shape.rows else left.transposed()
                return multiplied(column, right.transposed() if right.shape.rows else right)
            case "transpose", [value]:
                return value.transposed()
            case "diag", [value]:
                return value.diagonal()
            case "inv", [value]:
                return _each(arithmetic.reciprocal, value) if value.is_scalar else value.inverse()
            case "det", [value]:
                return value.determinant()
            case "trace", [value]:
                if not (value.is_square or value.is_scalar):
                    raise Mismatch(f"a trace needs a square matrix, not {value}")
                return value if value.is_scalar else value.diagonal().summed()
            case "softmax" | "logsumexp", [value] if len(value.shape.dimensions) == 1:
                weights = _each(lambda u: Formula.call("exp", u), value)
                if name == "softmax":
                    return value.having(weights.term / weights.summed().term, value.shape)
                return value.having(log(weights.summed().term), SCALAR)
            case "max" | "min", [_]:
                raise node.error(f"{name} compares two formulas entry by entry, as in {name}(0, v)")
        return _each(lambda *parts: arithmetic.called(name, parts, node), *values)


def _check_power_of_sum(node: Node) -> None:
    """Refuse `sum(a_i - b_i)^2` and `sum (a - b)^2`, where the word may stand for a Σ that takes in the power."""
    base = node.args[0]
    if node.is_transpose or base.bracket or (base.op, base.value) != ("call", "sum"):
        return
    if base.source[3:4].isspace() or any((part.op, part.value) == ("name", "i") for part in base.walk()):
        raised = node.text[base.end : node.args[1].end]
        readings = f"sum({base.args[0].source}{raised})", f"({base.source}){raised}"
        raise ambiguous(node.text, base.start, node.args[1].end, *readings)


def _each(operation: Callable[..., Formula], *values: Value) -> Value:
    shape = common_shape(values, "combine")
    return Value(operation(*(value.fitted(shape).formula for value in values)), shape)
