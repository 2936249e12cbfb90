"""Functions and claims with shapes, in words."""

from __future__ import annotations

from symgd.core.function import Function
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.shapes import Shape
from symgd.wording.matrices.notation import written
from symgd.wording.text import Text, say


def function(f: Function, width: int | None) -> Text:
    return say("${}$", written(MatrixFormula(f.term, Shape()), dict(f.shapes)))
