"""Syntax trees in declared vectors and matrices, read into index notation."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from symgd.core.domain import Domain
from symgd.core.errors import ParseError, ShapeMismatch
from symgd.core.formula import Formula
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import delta, dimension, entry, index, renamed, size, summed
from symgd.core.matrices.shapes import Shape, Shapes, dimensions
from symgd.core.matrices.sizes import is_whole, whole_power, with_sizes
from symgd.core.terms import HALF, ONE, PI, ZERO, E, num, var
from symgd.syntax import arithmetic, limits
from symgd.syntax.matrices.functions import called, each, piecewise
from symgd.syntax.matrices.products import check_count, entries, product
from symgd.syntax.matrices.shapes import row_names
from symgd.syntax.matrices.spelling import (
    check_iterate,
    check_power,
    check_scalar_transpose,
    is_bold_one,
    is_surely_a_power,
    power_or_transpose,
)
from symgd.syntax.matrices.values import SCALAR, Mismatch, Value, added, entrywise, inner, multiplied
from symgd.syntax.tree import Node, ambiguous


class Unsized(ParseError):
    """An identity matrix, or a vector of ones, whose size nothing settles."""


@dataclass(frozen=True)
class Conventions:
    rows_lie: bool = False
    """Some write X_i for a row as a column vector, and some keep it a row."""
    t_raises: bool = False
    """Whether `w^T` is a power, where T is a declared number."""
    ones: str | None = None
    """The size of a bold 1 that stands beside no matrix. Without one, it is the number."""


@dataclass
class _Index:
    """The index of a sum. Without limits, its dimension is that of the first array that it picks from."""

    number: int
    body: Node
    dimension: str | None = None


class Reader:
    def __init__(self, shapes: Shapes, on: Domain, conventions: Conventions) -> None:
        self.shapes, self.conventions = shapes, conventions
        self.domain = with_sizes(on, dimensions(shapes))
        self.transposed: list[Node] = []
        """Each `w^T` that was read as a transpose, though T is a declared number."""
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
                return Value(Formula(num(node.value)), Shape(self.conventions.ones if is_bold_one(node) else None))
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
                return each(arithmetic.reciprocal, below)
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
                return each(lambda u: arithmetic.called(node.op, [u], node), value)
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
        check_power(node)
        base = self.value(node.args[0])
        known = "T" in self.shapes or "T" in dimensions(self.shapes)
        if node.op == "transpose" or (node.is_transpose and not (known and self.raises_to_t(node, base))):
            if base.is_scalar:
                check_scalar_transpose(node, [name for name, shape in self.shapes.items() if shape.dimensions])
            return base.transposed()
        if base.shape != SCALAR:
            check_iterate(node)
        script = node.args[1].args[0] if node.args[1].op == "neg" else node.args[1]
        if base.shape != SCALAR and script.is_transpose and not (node.args[1].bracket or script.bracket or known):
            # In A^-1^T and A^-1' the transpose is meant for the power, not for the 1.
            plain = script.args[0] if script is node.args[1] else replace(node.args[1], args=script.args[:1])
            return self.power(replace(node, args=(node.args[0], plain))).transposed()
        if base.is_square and node.args[1].op == "neg" and node.args[1].args[0].value == "T":
            if known and "\\" not in node.args[1].source:  # A^{-\top} has one reading.
                raise ambiguous(node.text, node.start, node.end, f"{node.args[0].source}'^-1", "a power")
            return base.inverse().transposed()
        exponent = self.value(node.args[1])
        if base.is_scalar and exponent.is_square and node.value != ".^":
            raise node.error("the matrix exponential is not supported: exp(A) and 2.^A work entry by entry")
        if base.identity and exponent.is_scalar and (node.value != ".^" or (exponent.term.rational or 0) > 0):
            return replace(base, formula=self.raised(base.formula, exponent.formula))
        if not (base.shape.rows and base.shape.columns) or node.value == ".^":
            return each(self.raised, base, exponent)
        k = exponent.term.integer if exponent.is_scalar else None
        if not base.is_square or not k:
            raise Mismatch(f"a power needs a square matrix and a whole exponent, not {base}; .^ works entry by entry")
        check_count(abs(k))
        result = reduce(multiplied, [base if k > 0 else base.inverse()] * abs(k))
        return replace(result, formula=Formula(result.term, result.formula.conditions + exponent.formula.conditions))

    def raises_to_t(self, node: Node, base: Value) -> bool:
        """Whether `base^T` is a power, given that T is a declared name."""
        if base.is_scalar or is_surely_a_power(node):
            return True
        if "T" in self.shapes and self.shapes["T"].dimensions:
            return False
        if base.is_square or base.identity:
            raise power_or_transpose(node)
        if len(base.shape.dimensions) == 1:
            self.transposed.append(node)
        return len(base.shape.dimensions) == 1 and self.conventions.t_raises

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
        if base.bracket == "[" and all(part.op == "name" and part.value not in self.bound for part in parts):
            return self.by_entries(base, parts)
        if (base.op, base.value, script.op) == ("constant", "e", "name") and script.value in self.bound:
            return self.unit(script)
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
        return value.transposed() if self.conventions.rows_lie and not as_column else value

    def unit(self, script: Node) -> Value:
        """The unit vector e_i, which is as long as its index runs."""
        running = self.bound[script.value]
        for part in running.body.walk():
            if running.dimension is None and part.op == "index" and part.args[0].value != "e":
                with suppress(ParseError):
                    self.value(part)
        if running.dimension is None:
            raise script.error(f"the sum does not say how far {script.value} runs: write sum_{{{script.value}=1}}^n")
        shape = Shape(running.dimension)
        return Value(Formula(delta(shape.indices[0], index(running.dimension, running.number))), shape)

    def by_entries(self, body: Node, names: Sequence[Node]) -> Value:
        """A vector or a matrix from the formula for one entry, as in [w_i w_j]_{i, j}."""
        own = {name.value: _Index(self.numbers + k + 1, body) for k, name in enumerate(names)}
        outer, self.bound, self.numbers = self.bound, self.bound | own, self.numbers + len(names)
        value, self.bound = self.value(body), outer
        at = [index(running.dimension, running.number) for running in own.values() if running.dimension]
        if not value.is_scalar or len(at) != len(names) or len(at) > 2:
            raise body.error("write the entry as a scalar in one or two indices, as in [w_i w_j]_{i, j}")
        shape = Shape(*map(dimension, at))
        return value.having(renamed(value.term, dict(zip(at, shape.indices, strict=True))), shape)

    def norm(self, node: Node, value: Value) -> Value:
        is_matrix = len(value.shape.dimensions) == 2
        if node.value == "oo" or (is_matrix and node.value != "F"):
            raise node.error("the norms are ||v|| and ||v||_1 of a vector, and ||A||_F of a matrix")
        if node.value == "1" or value.is_scalar:
            return each(lambda u: Formula.call("abs", u), value).summed()
        square = entrywise(value, value).summed()
        return square.having(square.term**HALF, SCALAR)

    def sum(self, node: Node, name: str | None, body: Node, ends: Sequence[Node] = ()) -> Value:
        """A sum over an index; without one, over an `i` that the body uses, or else over all entries."""
        self.numbers += 1
        running, outer, summing = _Index(self.numbers, body), self.bound, self.summing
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
        if name == "Piecewise":
            return piecewise(node, self.value, self.domain)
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
        return called(node, values)
