"""What makes an instance a fair counterexample, and how it is shown."""

from __future__ import annotations

from symgd.algebra.points import holds
from symgd.core.domain import Domain
from symgd.core.formula import Formula
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.instances import Instance, Rows, as_matrix, is_of_kind
from symgd.core.matrices.shapes import Shapes, dimensions
from symgd.core.terms import ZERO
from symgd.results.verdict import Point
from symgd.symbolic.conversion import to_sympy


def admissible(instance: Instance, shapes: Shapes, domain: Domain) -> bool:
    """Whether the sizes are whole and positive, each array is what was declared, and the scalars are in the domain."""
    if not all((instance.scalars.get(name, ZERO).integer or 0) >= 1 for name in dimensions(shapes)):
        return False
    if any(value.free or not holds(Formula.of(value).conditions, {}) for value in instance.scalars.values()):
        return False
    for name, rows in instance.arrays.items():
        shape = shapes[name]
        height, width = (*map(instance.size, shape.dimensions), 1)[:2]
        if len(rows) != height or any(len(row) != width or any(cell.op != "num" for cell in row) for row in rows):
            return False
        if not is_of_kind(rows, shape.kind):
            return False
    return holds(domain.conditions, instance.scalars)


def defined(formula: MatrixFormula, instance: Instance) -> bool:
    return formula.names <= instance.names and holds(instance.conditions(formula), {})


def as_point(instance: Instance, names: frozenset[str]) -> Point:
    """The sizes, scalars and arrays that `names` lists."""
    scalars = {name: to_sympy(value) for name, value in instance.scalars.items() if name in names}
    return Point(scalars | {name: as_matrix(rows) for name, rows in instance.arrays.items() if name in names})


def shown(rows: Rows) -> str:
    """A matrix as nested lists, a column as one list, and a single entry as itself."""
    if len(rows[0]) == 1:
        return _cut(rows[0][0] if len(rows) == 1 else [row[0] for row in rows])
    return _cut(list(map(list, rows)))


def _cut(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 300 else text[:299] + "…"


def described(instance: Instance, shapes: Shapes, names: frozenset[str]) -> str:
    values = {name: repr(instance.scalars[name]) for name in (*dimensions(shapes), *instance.scalars)}
    for name, rows in instance.arrays.items():
        values[name] = _cut([list(row) if len(shapes[name].dimensions) == 2 else row[0] for row in rows])
    return ", ".join(f"{name} = {value}" for name, value in values.items() if name in names)
