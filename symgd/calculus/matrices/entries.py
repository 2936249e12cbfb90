"""A formula with shapes at given values, entry by entry."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from symgd.core.matrices.indexed import indices
from symgd.core.matrices.instances import Instance
from symgd.core.matrices.shapes import MatrixFormula, Shape
from symgd.core.matrices.values import names_in
from symgd.core.terms import ZERO, Term, var


def at_every_index(term: Term, point: Instance) -> Iterator[Term]:
    return (point.value(term, at) for at in point.positions(indices(term)))


def valued_names(point: Instance) -> set[str]:
    return {*point.scalars, *point.arrays}


def is_given(term: Term, point: Instance) -> bool:
    return names_in(MatrixFormula(term, Shape())) <= valued_names(point)


def entry_names(point: Instance, name: str) -> list[list[str]]:
    rows = point.arrays.get(name, ((ZERO,),))
    return [[f"{name}[{i + 1}, {j + 1}]" for j in range(len(row))] for i, row in enumerate(rows)]


def with_unknowns(
    point: Instance, variables: tuple[str, ...], shapes: Mapping[str, Shape]
) -> tuple[Instance, dict[str, Term]]:
    """The instance with a name for each entry of the variables, and the values of those names."""
    scalars, arrays, centre = dict(point.scalars), dict(point.arrays), dict[str, Term]()
    for name in (name for name in variables if name in valued_names(point)):
        names = entry_names(point, name)
        values = point.arrays[name] if name in arrays else ((point.scalars[name],),)
        centre |= {key: value for row in zip(names, values, strict=True) for key, value in zip(*row, strict=True)}
        rows = tuple(tuple(map(var, row)) for row in names)
        if shapes[name].kind:  # The mean with its transpose makes the gradient the symmetric one.
            rows = tuple(tuple((cell + rows[j][i]) / 2 for j, cell in enumerate(row)) for i, row in enumerate(rows))
        arrays |= {name: rows} if name in arrays else {}
        scalars |= {name: rows[0][0]} if name in scalars else {}
    return Instance(scalars, arrays), centre
