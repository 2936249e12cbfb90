"""Shapes as they are written, and the names that they give a formula."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symgd.core.errors import InputError, LimitError
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE, SYMMETRIC, Shape, dimensions
from symgd.syntax.names import Vocabulary, canonical

MAX_SIZE = 10**9
_KINDS = (
    (SEMIDEFINITE, r"(positive[- ]?)?semi[- ]?definite|psd"),
    (DEFINITE, r"positive[- ]?definite|s?pd"),
    (SYMMETRIC, r"symmetric|symm?"),
)


def vocabulary(shapes: Mapping[str, Shape]) -> Vocabulary:
    """The declared names, the dimensions, `I`, and `x` for the rows of `X`."""
    arrays = [name for name, shape in shapes.items() if shape.dimensions]
    names = [*shapes, *dimensions(shapes)]
    taken = set(map(canonical, names))
    extra = [name for name in ("I", *row_names(shapes)) if canonical(name) not in taken]
    return Vocabulary((*names, *extra), closed=True, arrays=(*arrays, *extra), indexed=True)


def row_names(shapes: Mapping[str, Shape]) -> dict[str, str]:
    return {canonical(name).lower(): name for name, shape in shapes.items() if shape.rows and shape.columns}


def not_a_shape(name: str, given: object) -> InputError:
    return InputError(f'the shape of {name} is {given!r}: write "scalar", "d", "n x d" or "d x d symmetric"')


def written_shape(name: str, text: str, given: object) -> Shape:
    """The shape that a text such as `n x d` gives a name. An error quotes `given`."""
    kind = ""
    for candidate, pattern in _KINDS:
        text, count = re.subn(rf"\b({pattern})\b", " ", text, flags=re.IGNORECASE)
        kind = kind or (candidate if count else "")
    text = re.sub(r"(?i)\b(scalar|vector|matrix|real|by)\b|\\times|[×*,()\[\]]|(?<=\w)\s+x\s+(?=\w)", " ", text)
    sides = re.sub(r"^\s*([0-9]+|\w)x([0-9]+|\w)\s*$", r"\1 \2", text).split()
    if len(sides) > 2 or not all(re.fullmatch(r"[1-9][0-9]*|[^\W\d_]\w*", side) for side in sides):
        raise not_a_shape(name, given)
    if any(side.isdigit() and (len(side) > 10 or int(side) > MAX_SIZE) for side in sides):
        raise LimitError(f"a size of {name} is too large: the limit is {MAX_SIZE:,}, or use a name such as n")
    if kind and len(sides) == 1:
        sides *= 2
    if kind and (not sides or sides[0] != sides[1]):
        raise InputError(f"{name} is declared {kind}, so it must be square, as in d x d {kind}")
    rows, columns = (None if side == "1" else side for side in [*sides, "1", "1"][:2])
    return Shape(rows, columns, kind if rows else "")
