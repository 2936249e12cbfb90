"""The `shapes` argument."""

from __future__ import annotations

import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import sympy

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.matrices.shapes import Shape, Shapes, dimensions, of_scalars
from symgd.core.matrices.values import whole_range
from symgd.inputs.matrices.regions import read_conditions
from symgd.inputs.names import declared
from symgd.inputs.regions import assumed
from symgd.syntax.matrices.shapes import not_a_shape, written_shape
from symgd.syntax.names import Vocabulary, canonical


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
    """What `on` says, and what any SymPy symbols in `sources` assume of the scalars and sizes."""
    names = (*shapes, *dimensions(shapes))
    known = Vocabulary(names)
    symbols = {name: symbol for symbol in _symbols(sources) if (name := known.find(symbol.name))}
    region = Domain(read_conditions(on, shapes)).where(*assumed(symbols))
    for name in sorted(of_scalars(region).free):
        if name not in names or (name in shapes and shapes[name].dimensions):
            raise InputError(f"with shapes, assumptions restrict scalars and sizes, and {name} is not one: use `on`")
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


def _shape(name: str, given: Any) -> Shape:
    if isinstance(given, Shape):
        return given
    parts = given if isinstance(given, tuple | list) else [given]
    if not all(isinstance(part, str | numbers.Integral | sympy.Symbol) for part in parts):
        raise not_a_shape(name, given)
    return written_shape(name, " ".join(map(str, parts)), given)
