"""Formulas with shapes as they stand in a sentence: cut short, as typed, or with eigenvalues in them."""

from __future__ import annotations

from typing import NamedTuple

from symgd.core.matrices.indexed import Hidden, cell
from symgd.core.matrices.shapes import MatrixFormula, Shape, Shapes
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, var
from symgd.printing.layout import Layout
from symgd.printing.values import laid_out
from symgd.wording.matrices.notation import written
from symgd.wording.text import Math, Text, as_layout

_ENDS = ("λmax", "λmin")


def formula(term: Term, shapes: Shapes, shape: Shape = Shape(), width: int | None = None) -> Text:  # noqa: B008
    """A term in matrix notation."""
    shown = written(MatrixFormula(term, shape), shapes)
    return shown if width is None or len(shown) <= width else Text(Math(f"{shown:.{width - 1}}…", (as_layout(shown),)))


class _Read(NamedTuple):
    formula: MatrixFormula
    shapes: Shapes


@laid_out.register
def _as_read(read: _Read) -> Layout:
    return as_layout(formula(read.formula.term, read.shapes, read.formula.shape))


def as_typed(text: str, read: MatrixFormula, shapes: Shapes) -> Text:
    """A formula that prints as the user typed it, and is typeset as it was read."""
    return Text(Math(text, (_Read(read, shapes),)))


def matrix(square: Term, shapes: Shapes) -> Text:
    """The matrix in an eigenvalue."""
    shape = Shape(*[square.args[0].value.partition("#")[0]] * 2)
    return formula(cell(square, *shape.indices), shapes, shape)


def in_scalars(term: Term, shapes: Shapes) -> Term:
    """A number in the data, with a name such as `λmax(X^T X)` or `(y^T y)` for each part that holds arrays."""

    def named(atom: Term) -> Term:
        return var(f"{atom.op}({matrix(atom, shapes)})" if atom.op in _ENDS else f"({formula(atom, shapes)})")

    hidden = Hidden(term)
    return substitute(hidden.hide(term), {name: named(atom) for atom, name in hidden.names.items()})
