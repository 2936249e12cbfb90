"""A bound on curvature in terms of the data, which may hold `λmax(X^T X)` or the spectral norm `||X||_2`."""

from __future__ import annotations

import re
from dataclasses import replace

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import indices
from symgd.core.matrices.shapes import Shapes
from symgd.core.terms import HALF, var
from symgd.syntax.algebras.algebra import SCALAR, Value
from symgd.syntax.algebras.indexed import having
from symgd.syntax.matrices.reader import Conventions, ShapesReader
from symgd.syntax.matrices.shapes import vocabulary
from symgd.syntax.matrices.text import check_length
from symgd.syntax.meaning.shapes import Mismatch
from symgd.syntax.parsing import parse_tree
from symgd.syntax.tree import Node

_NAME = "eigmax"
_SPELLINGS = re.compile(r"(?:λ|\\?lambda|lam)_?(?:\{\s*\\?max\s*\}|\{\\(?:text|mathrm)\{max\}\}|\\?max|ₘₐₓ)")


def read_level(text: str, shapes: Shapes, on: Domain) -> tuple[MatrixFormula, dict[str, MatrixFormula]]:
    """A scalar in which each largest eigenvalue is a name of its own, and the matrix of each of those names."""
    check_length(text)
    names = replace(vocabulary(shapes), functions=(_NAME,))
    reader = _LevelReader(shapes, on)
    level = reader.whole(parse_tree(_SPELLINGS.sub(f" {_NAME}", text), names), None)
    if level.shape.dimensions:
        raise InputError(f"β must be a scalar, but its shape is {level.shape}: use λmax(...)")
    return level, reader.eigenvalues


class _LevelReader(ShapesReader):
    def __init__(self, shapes: Shapes, on: Domain) -> None:
        super().__init__(shapes, on, Conventions())
        self.eigenvalues: dict[str, MatrixFormula] = {}

    def largest(self, matrix: Value[Formula]) -> Value[Formula]:
        is_own = set(indices(matrix.entry.term)) <= set(matrix.shape.indices) and matrix.entry.term.free.isdisjoint(
            self.eigenvalues
        )
        if not (matrix.is_square and is_own) or matrix.shape.is_product:
            raise Mismatch("λmax needs one square matrix, which holds no other eigenvalue and no index of a sum")
        name = f"λmax {len(self.eigenvalues)}"
        self.eigenvalues[name] = MatrixFormula(matrix.entry.term, matrix.shape, matrix.entry.conditions)
        return having(matrix, var(name), SCALAR)

    def call(self, node: Node) -> Value[Formula]:
        if node.value != _NAME:
            return super().call(node)
        if len(node.args) != 1:
            raise node.error("λmax takes one matrix; for λ times a maximum, write λ*max(...)")
        return self.largest(self.read(node.args[0]))

    def size(self, node: Node, value: Value[Formula]) -> Value[Formula]:
        if len(value.shape.dimensions) < 2 or node.value != "2":
            return super().size(node, value)
        square = self.largest(self.algebra.contracted(self.algebra.transposed(value), value))
        return having(square, square.entry.term**HALF, square.shape)
