"""The `shapes` argument."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterator, Mapping
from typing import Any

import sympy

from symgd.core.domain import Domain
from symgd.core.errors import InputError, LimitError
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE, SYMMETRIC, Shape, Shapes, dimensions
from symgd.core.matrices.sizes import whole_range
from symgd.inputs.regions import assumed, read_region
from symgd.syntax.names import Vocabulary, canonical, declared

MAX_SIZE = 10**9
_KINDS = (
    (SEMIDEFINITE, r"(positive[- ]?)?semi[- ]?definite|psd"),
    (DEFINITE, r"positive[- ]?definite|s?pd"),
    (SYMMETRIC, r"symmetric|symm?"),
)


def read_shapes(shapes: Any, *scalars: Any) -> dict[str, Shape]:
    """Shapes by name, from `{"X": "n x d", "A": "d x d symmetric", "w": "d", "lam": "scalar"}` or tuples.

    Each of `scalars` lists more names, as `parameters` does; one that has no shape is a scalar.

    >>> read_shapes({"X": ("n", 3), "w": "3"})
    {'X': Shape(rows='n', columns='3', kind=''), 'w': Shape(rows='3', columns=None, kind='')}
    """
    if not isinstance(shapes, Mapping) or not shapes:
        raise InputError('shapes is a dict such as {"X": "n x d", "w": "d", "lam": "scalar"}')
    found = {
        name: _shape(name, given) for name, given in zip(declared(list(shapes), "shapes"), shapes.values(), strict=True)
    }
    for name in (name for names in scalars for name in declared(names, "the names")):
        if Vocabulary(tuple(found)).find(name) is None:
            found[name] = Shape()
    for name, shape in list(found.items()):
        if canonical(name) in map(canonical, dimensions(found)):
            if shape.dimensions:
                raise InputError(f"{name} names both an array and a dimension: rename one of them")
            del found[name]
    return found


def read_on(on: Any, shapes: Shapes, *sources: Any) -> Domain:
    """What `on` says of the scalars and sizes, and what any SymPy symbols in `sources` assume of them."""
    names = (*shapes, *dimensions(shapes))
    known = Vocabulary(names)
    symbols = {name: symbol for symbol in _symbols(sources) if (name := known.find(symbol.name))}
    region = Domain(read_region(on, names)).where(*assumed(symbols))
    for name in sorted(region.free):
        if name not in names or (name in shapes and shapes[name].dimensions):
            raise InputError(f"with shapes, `on` and assumptions restrict scalars and sizes, and {name} is not one")
    for name in dimensions(shapes):
        low, high = whole_range(name, region)
        if high is not None and high < low:
            raise InputError(f"`on` leaves no value for {name}: a size is a whole number of at least 1")
    return region


def _symbols(source: Any) -> Iterator[sympy.Symbol]:
    if isinstance(source, sympy.Basic):
        yield from source.atoms(sympy.Symbol)
    elif isinstance(source, Mapping | tuple | list | set | frozenset):
        for item in source.items() if isinstance(source, Mapping) else source:
            yield from _symbols(item)


def vocabulary(shapes: Mapping[str, Shape]) -> Vocabulary:
    """The declared names, the dimensions, `I`, and `x` for the rows of `X`."""
    arrays = [name for name, shape in shapes.items() if shape.dimensions]
    names = [*shapes, *dimensions(shapes)]
    taken = set(map(canonical, names))
    extra = [name for name in ("I", *row_names(shapes)) if canonical(name) not in taken]
    return Vocabulary((*names, *extra), closed=True, arrays=(*arrays, *extra), indexed=True)


def row_names(shapes: Mapping[str, Shape]) -> dict[str, str]:
    return {canonical(name).lower(): name for name, shape in shapes.items() if shape.rows and shape.columns}


def _shape(name: str, given: Any) -> Shape:
    if isinstance(given, Shape):
        return given
    parts = given if isinstance(given, tuple | list) else [given]
    problem = InputError(f'the shape of {name} is {given!r}: write "scalar", "d", "n x d" or "d x d symmetric"')
    if not all(isinstance(part, str | numbers.Integral | sympy.Symbol) for part in parts):
        raise problem
    text, kind = " ".join(map(str, parts)), ""
    for candidate, pattern in _KINDS:
        text, count = re.subn(rf"\b({pattern})\b", " ", text, flags=re.IGNORECASE)
        kind = kind or (candidate if count else "")
    text = re.sub(r"(?i)\b(scalar|vector|matrix|real|by)\b|\\times|[×*,()\[\]]|(?<=\w)\s+x\s+(?=\w)", " ", text)
    sides = re.sub(r"^\s*([0-9]+|\w)x([0-9]+|\w)\s*$", r"\1 \2", text).split()
    if len(sides) > 2 or not all(re.fullmatch(r"[1-9][0-9]*|[^\W\d_]\w*", side) for side in sides):
        raise problem
    if any(side.isdigit() and (len(side) > 10 or int(side) > MAX_SIZE) for side in sides):
        raise LimitError(f"a size of {name} is too large: the limit is {MAX_SIZE:,}, or use a name such as n")
    if kind and len(sides) == 1:
        sides *= 2
    if kind and (not sides or sides[0] != sides[1]):
        raise InputError(f"{name} is declared {kind}, so it must be square, as in d x d {kind}")
    rows, columns = (None if side == "1" else side for side in [*sides, "1", "1"][:2])
    return Shape(rows, columns, kind if rows else "")
