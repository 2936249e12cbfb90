"""Text as a formula in the declared names, where a sign such as `X_i` or `^T` has more than one convention."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from symgd.core.domain import Domain
from symgd.core.errors import LimitError, ParseError
from symgd.core.matrices.shapes import MatrixFormula, Shape, Shapes
from symgd.syntax.matrices.reader import Conventions, ShapesReader, Unsized, is_bold_one
from symgd.syntax.matrices.shapes import vocabulary
from symgd.syntax.meaning.doubts import power_or_transpose
from symgd.syntax.parsing import parse_tree
from symgd.syntax.tree import Node

MAX_LENGTH = 2_000
_OWN_INDICES = re.compile(r"\]_\{(\w+)(?:,\s*(\w+))?\}")
"""The names that count the entries of a vector or a matrix such as `[w_i w_j]_{i, j}`."""

EVERYWHERE = Domain()


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the text has {len(text):,} characters: with shapes, the limit is {MAX_LENGTH:,}")


def matrix_tree(text: str, shapes: Shapes) -> Node:
    known = vocabulary(shapes)
    counting = (name for found in _OWN_INDICES.findall(text) for name in found if name and not name[0].isdigit())
    own = dict.fromkeys(name for name in counting if known.find(name) is None)
    return parse_tree(text, replace(known, names=(*known.names, *own)))


def read_matrix(text: str, shapes: Shapes, expected: Shape | None = None, on: Domain = EVERYWHERE) -> MatrixFormula:
    """A formula in the declared names. `expected` only sizes a bare `I`, `0` or bold 1, and orients the rows `X_i`."""
    check_length(text)
    tree = matrix_tree(text, shapes)
    readings, errors = [], []
    for rows_lie in (False, True):
        try:
            readings.append(_reading(tree, shapes, expected, on, Conventions(rows_lie)))
        except ParseError as error:
            errors.append(error)
        if readings and expected in (None, readings[-1].shape):
            return readings[-1]
    if not readings:
        raise errors[0]
    return readings[0]


def _reading(tree: Node, shapes: Shapes, expected: Shape | None, on: Domain, usual: Conventions) -> MatrixFormula:
    def other(conventions: Conventions) -> MatrixFormula | None:
        with suppress(ParseError):
            return ShapesReader(shapes, on, conventions).whole(tree, expected)
        return None

    reader = ShapesReader(shapes, on, usual)
    found = reader.whole(tree, expected)
    if reader.guessed and other(replace(usual, t_raises=True)):
        raise power_or_transpose(reader.guessed[0])
    if (one := next(filter(is_bold_one, tree.walk()), None)) is None:
        return found
    sides = dict.fromkeys(side for shape in shapes.values() for side in shape.dimensions)
    sized = dict.fromkeys(filter(None, (other(replace(usual, ones=side)) for side in sides)))
    fitting = [formula for formula in sized if formula.shape == expected] or list(sized)
    if len(fitting) > 1:
        raise Unsized(f"give the vector of ones a size, as in 1_{min(sides)}", one.text, one.start)
    return fitting[0] if fitting else found
