"""The notation in which each name has a declared shape, and sums run over the entries of arrays of any size."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symgd.core.domain import Domain
from symgd.core.errors import ParseError
from symgd.core.formula import Formula
from symgd.core.matrices.indexed import TIMES, delta, dimension, entry, folded, index, renamed, size, summed
from symgd.core.matrices.shapes import MatrixFormula, Shape, Shapes, dimensions, with_sizes
from symgd.core.terms import ONE, num, var
from symgd.syntax.algebras.algebra import SCALAR, Value
from symgd.syntax.algebras.indexed import FOLDS, MAX_KRONECKER, Indexed, at, having
from symgd.syntax.matrices.shapes import row_names
from symgd.syntax.meaning.functions import called
from symgd.syntax.meaning.reader import Reader
from symgd.syntax.meaning.shapes import UNSIZED, Mismatch, fitted, multiplied
from symgd.syntax.names import Vocabulary
from symgd.syntax.tree import Node

_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec|mathbb)\s*\{?\s*$")


def is_bold_one(node: Node) -> bool:
    if node.op != "number" or node.value != 1:
        return False
    return node.source in ("𝟏", "𝟙") or bool(_BOLD.search(node.text, max(0, node.start - 20), node.start))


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


class ShapesReader(Reader[Formula]):
    algebra: Indexed

    def __init__(self, shapes: Shapes, on: Domain, conventions: Conventions) -> None:
        arrays = {name for name, shape in shapes.items() if shape.dimensions} | (
            row_names(shapes).keys() - {*shapes, *dimensions(shapes)}
        )
        super().__init__(Indexed(with_sizes(on, dimensions(shapes))), arrays)
        self.shapes, self.conventions, self.t_raises = shapes, conventions, conventions.t_raises
        self.bound: dict[str | None, _Index] = {}
        self.numbers = 10

    def whole(self, tree: Node, expected: Shape | None) -> MatrixFormula:
        value = fitted(self.algebra, self.read(tree), expected) if expected else self.read(tree)
        sides = {side for shape in self.shapes.values() for side in shape.dimensions}
        if value.identity and len(sides) != 1 and not expected:
            raise Unsized(UNSIZED, tree.text, tree.start)
        if value.identity:
            value = fitted(self.algebra, value, Shape(min(sides), min(sides)))
        return MatrixFormula(value.entry.term, value.shape, value.entry.conditions)

    def mismatch(self, node: Node, problem: str, place: int | None = None) -> ParseError:
        if self.algebra.has_products:
            return node.error(f"{problem}: a side of a Kronecker product fits only one with the same factors in order")
        return super().mismatch(node, problem, place)

    def declared(self, name: str) -> Shape | None:
        return self.shapes.get(name) or (SCALAR if name in dimensions(self.shapes) else None)

    def numeral(self, node: Node) -> Value[Formula]:
        return Value((Formula(num(node.value)),), Shape(self.conventions.ones) if is_bold_one(node) else SCALAR)

    def subscripted(self, node: Node) -> Value[Formula]:
        return self.picked(*node.args)

    def series(self, node: Node) -> Value[Formula]:
        return self.sum(node, node.value, node.args[0], node.args[1:])

    def own(self, node: Node) -> Value[Formula]:
        return self.series(node) if node.op.endswith(" over") else super().own(node)

    def name(self, node: Node) -> Value[Formula]:
        name = node.value
        if name in self.bound:
            raise node.error(f"the index {name} may only be a subscript, as in y_{name}")
        if name in self.shapes and (shape := self.shapes[name]).dimensions:
            return Value((Formula(entry(name, *shape.indices, kind=shape.kind)),), replace(shape, kind=""))
        if self.declared(name):
            return Value((Formula(var(name)),))
        if name == "I":
            return Value((Formula(ONE),), identity=True)
        matrix = row_names(self.shapes).get(name)
        advice = f"{name}_i, inside a sum over i, is a row of {matrix}" if matrix else "declare it in shapes"
        raise node.error(f"unknown name {name}: {advice}")

    def power(self, node: Node) -> Value[Formula]:
        script, *after = node.args[-1].args if node.args[-1].op == "mul" else node.args[-1:]
        is_row = node.op == "power" and script.bracket and script.op == "name" and script.value in self.bound
        if is_row and [part.value for part in after] in ([], ["T"]):  # x^(i) and x^{(i)T}
            row = self.picked(node.args[0], script)
            return self.algebra.transposed(row) if after else row
        return super().power(node)

    def raised(self, node: Node, base: Value[Formula], exponent: Value[Formula]) -> Value[Formula]:
        value, norm = super().raised(node, base, exponent), base.entry.term
        if (node.args[0].op, node.args[0].value, norm.op) == ("norm", "p", "pow") and exponent.is_scalar:
            return having(value, norm.args[0] ** (norm.args[1] * exponent.entry.term), SCALAR)  # As in ||x||_p^p.
        return value

    def picked(self, base: Node, script: Node) -> Value[Formula]:
        """An entry or a row of an array, `I_d`, or the vector `1_n`."""
        parts = script.args if script.op in ("mul", "list") else (script,)
        first = parts[0] if base.value == "I" and parts == (parts[0],) * 2 else script  # I_{d×d}
        side = repr(first)
        if first.op in ("name", "number") and any(side in shape.dimensions for shape in self.shapes.values()):
            if base.op == "number" and base.value in (0, 1):
                return Value((Formula(num(base.value)),), Shape(side))
            if base.op == "name" and base.value == "I" and "I" not in self.shapes:
                return fitted(self.algebra, self.name(base), Shape(side, side))
        if base.value == "I" and (product := self.side_of(script)) and "I" not in self.shapes:
            self.algebra.has_products = True
            return fitted(self.algebra, self.name(base), Shape(product, product))
        if base.bracket == "[" and all(part.op == "name" and part.value not in self.bound for part in parts):
            return self.by_entries(base, parts)
        if (base.op, base.value, script.op) == ("constant", "e", "name") and script.value in self.bound:
            return self.unit(script)
        if not all(part.op == "name" and part.value in self.bound for part in parts):
            raise script.error("a subscript here is the index of a sum, as in sum_i y_i")
        as_column = base.op == "name" and base.value not in self.shapes and base.value in row_names(self.shapes)
        whole = self.read(replace(base, value=row_names(self.shapes)[base.value]) if as_column else base)
        sides, described = whole.shape.dimensions, self.algebra.described(whole)
        if whole.shape.is_product:
            raise script.error("a Kronecker product takes no subscript: put it on the factors")
        if len(parts) > len(sides):
            raise Mismatch(f"{base.source} is {described}, so it takes no subscript {script.source}")
        positions = []
        for part, side in zip(parts, sides, strict=False):
            running = self.bound[part.value]
            running.dimension = running.dimension or side
            if running.dimension != side:
                raise Mismatch(f"{part.value} runs up to {running.dimension}, but {base.source} is {described}")
            positions.append(index(side, running.number))
        rest = Shape(*sides[len(parts) :])
        self.algebra.mixing(whole)
        value = having(whole, at(whole, *positions, *rest.indices), rest)
        return self.algebra.transposed(value) if self.conventions.rows_lie and not as_column else value

    def side_of(self, script: Node) -> str | None:
        """The side of a Kronecker product that a subscript such as `{m p}` names. `{m × p}` may be a shape."""
        names, sizes = list(map(repr, script.args)), dimensions(self.shapes)
        is_product = script.op == "mul" and len(names) <= MAX_KRONECKER and not re.search("times|[×✕⨯]", script.source)
        return TIMES.join(names) if is_product and all(name in sizes for name in names) else None

    def unit(self, script: Node) -> Value[Formula]:
        """The unit vector e_i, which is as long as its index runs."""
        running = self.bound[script.value]
        for part in running.body.walk():
            if running.dimension is None and part.op == "index" and part.args[0].value != "e":
                with suppress(ParseError):
                    self.read(part)
        if running.dimension is None:
            raise script.error(f"the sum does not say how far {script.value} runs: write sum_{{{script.value}=1}}^n")
        shape = Shape(running.dimension)
        return Value((Formula(delta(shape.indices[0], index(running.dimension, running.number))),), shape)

    def by_entries(self, body: Node, names: Sequence[Node]) -> Value[Formula]:
        """A vector or a matrix from the formula for one entry, as in [w_i w_j]_{i, j}."""
        own = {name.value: _Index(self.numbers + k + 1, body) for k, name in enumerate(names)}
        outer, self.bound, self.numbers = self.bound, self.bound | own, self.numbers + len(names)
        value, self.bound = self.read(body), outer
        places = [index(running.dimension, running.number) for running in own.values() if running.dimension]
        if not value.is_scalar or len(places) != len(names) or len(places) > 2:
            raise body.error("write the entry as a scalar in one or two indices, as in [w_i w_j]_{i, j}")
        shape = Shape(*map(dimension, places))
        self.algebra.mixing(value)
        return having(value, renamed(value.entry.term, dict(zip(places, shape.indices, strict=True))), shape)

    def sum(self, node: Node, name: str | None, body: Node, ends: Sequence[Node] = ()) -> Value[Formula]:
        """A sum over an index; without one, over an `i` that the body uses, or else over all entries."""
        self.numbers += 1
        running, outer, summing = _Index(self.numbers, body), self.bound, self.summing
        if ends:
            first, last = (self.single(end).term for end in ends)
            sides = [side for shape in self.shapes.values() for side in shape.dimensions]
            running.dimension = next((side for side in sides if size(side) is last - first + 1), None)
            if running.dimension is None or first.integer not in (0, 1):
                raise node.error(f"a sum runs over a whole dimension, as in sum_{{i=1}}^{(sides or ['n'])[0]}")
        implied = name is None and "i" not in outer and "i" not in self.shapes
        self.bound = outer | {name or "i": running} if name or implied else outer
        self.summing = name is None and not any(n.op == "name" and n.value == "i" for n in body.walk())
        value = self.read(body)
        self.bound, self.summing = outer, summing
        if running.dimension is None and name is not None:
            raise node.error(f"the sum does not say how far {name} runs: write sum_{{{name}=1}}^n")
        if value.identity and running.dimension is None:
            raise Mismatch(UNSIZED)
        over = [index(running.dimension, running.number)] if running.dimension else value.shape.indices
        self.algebra.mixing(value)
        fold = FOLDS.get(node.op.removesuffix(" over"))
        if fold and not value.is_scalar:
            raise Mismatch(f"{node.source} needs a scalar for each {name}, not {self.algebra.described(value)}")
        term = folded(fold, value.entry.term, *over) if fold else summed(value.entry.term, *over)
        for i in over if node.value == "mean" and node.op == "call" else ():
            term /= size(dimension(i))
        shape = value.shape if running.dimension else SCALAR
        return replace(having(value, term, shape), identity=value.identity)

    def call(self, node: Node) -> Value[Formula]:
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
        sides = {side for shape in self.shapes.values() for side in shape.dimensions}
        if name == "kron" and len(sides) == 1:  # A bare I can have only this size.
            square, values = Shape(min(sides), min(sides)), map(self.read, node.args)
            return called(self.algebra, name, [fitted(self.algebra, v, square) if v.identity else v for v in values])
        if name in ("λmax", "λmin") and "_" not in node.source.partition("(")[0] and len(node.args) == 1:
            return self.eigenvalue_or_product(node)
        return super().call(node)

    def eigenvalue_or_product(self, node: Node) -> Value[Formula]:
        r"""Where λ is declared, λmax(v) of a vector is λ·max(v), and so is `\lambda \max(v)` of any array."""
        value, weight = self.read(node.args[0]), Vocabulary(tuple(self.shapes)).find("lam")
        may_be_eigenvalue = (value.is_square or value.identity) and "\\m" not in node.source.partition("(")[0]
        if weight is None or may_be_eigenvalue or node.source.startswith("eig"):
            return called(self.algebra, node.value, [value])
        extreme = called(self.algebra, node.value[1:], [value])
        return multiplied(self.algebra, self.name(replace(node, value=weight)), extreme)
