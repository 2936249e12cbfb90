"""A bound on curvature in terms of the data. In it `λmax` is never a product, and `||X||` is the spectral norm."""

from __future__ import annotations

import re
from dataclasses import replace

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.matrices.shapes import MatrixFormula, Shapes
from symgd.syntax.algebras.algebra import Value
from symgd.syntax.matrices.reader import Conventions, ShapesReader
from symgd.syntax.matrices.shapes import vocabulary
from symgd.syntax.matrices.text import check_length
from symgd.syntax.parsing import parse_tree
from symgd.syntax.tree import Node

_SPELLINGS = re.compile(r"(?:λ|\\?lambda|lam)_?(?:\{\s*\\?max\s*\}|\{\\(?:text|mathrm)\{max\}\}|\\?max|ₘₐₓ)")


def read_level(text: str, shapes: Shapes, on: Domain) -> MatrixFormula:
    check_length(text)
    tree = parse_tree(_SPELLINGS.sub(" eigmax", text), vocabulary(shapes))
    level = _LevelReader(shapes, on, Conventions()).whole(tree, None)
    if level.shape.dimensions:
        raise InputError(f"β must be a scalar, but its shape is {level.shape}: use λmax(...)")
    return level


class _LevelReader(ShapesReader):
    def call(self, node: Node) -> Value[Formula]:
        if node.value == "λmax" and len(node.args) != 1:
            raise node.error("λmax takes one matrix; for λ times a maximum, write λ*max(...)")
        return super().call(node)

    def size(self, node: Node, value: Value[Formula]) -> Value[Formula]:
        return super().size(replace(node, value="_2") if node.value == "2" else node, value)
