"""Reading the arguments of a call with `shapes=`."""

from __future__ import annotations

from typing import Any

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.matrices.shapes import MatrixFormula, Shape, Shapes, dimensions
from symgd.core.matrices.values import names_in
from symgd.core.terms import ZERO
from symgd.inputs.matrices.expression import MatrixExpression, read
from symgd.inputs.matrices.shapes import read_on, read_shapes
from symgd.inputs.names import declared
from symgd.syntax.names import Vocabulary


def shapes_for(shapes: Any, *formulas: Any) -> Any:
    """The given shapes or, without them, those of an earlier result. None means that there are no symbolic arrays."""
    return next((f.shapes for f in formulas if isinstance(f, MatrixExpression)), None) if shapes is None else shapes


def parse(text: Any, shapes: Any, variables: Any = None, parameters: Any = None, on: Any = None) -> MatrixExpression:
    known = read_shapes(shapes, variables, parameters)
    region = region_for(on, known, text, shapes, variables, parameters)
    return MatrixExpression(read(text, known, None, region), known, region)


def region_for(on: Any, shapes: Shapes, *arguments: Any) -> Domain:
    """What `on` says, with the assumptions of any symbols among the arguments and the `on` of earlier results."""
    names = {*shapes, *dimensions(shapes)}
    carried = (c for given in arguments if isinstance(given, MatrixExpression) for c in given.on.conditions)
    return read_on(on, shapes, *arguments).where(
        *(c for c in carried if names_in(MatrixFormula(ZERO, Shape(), (c,))) <= names)
    )


def read_function(
    f: Any, shapes: Shapes, variables: Any, parameters: Any, on: Domain, is_scalar: bool = True
) -> tuple[MatrixFormula, tuple[str, ...]]:
    """A formula and its variables. They need no naming when the choice is plain."""
    formula, known = read(f, shapes, None, on), Vocabulary(tuple(shapes))
    if is_scalar and formula.shape.dimensions:
        raise InputError(f"the function must be a scalar, but its shape is {formula.shape}: use sum(...) or ||...||^2")

    def own(names: Any, what: str) -> tuple[str, ...]:
        for name in (listed := declared(names, what)):
            if known.find(name) is None and what == "variables":
                raise InputError(f"the variable {name} is not among the shapes ({', '.join(shapes)})")
        return tuple(known.find(name) or name for name in listed)

    fixed = own(parameters, "parameters")
    others = tuple(name for name in shapes if name in names_in(formula) and name not in fixed)
    moving = others if variables is None else own(variables, "variables")
    if not moving or (variables is None and parameters is None and len(moving) > 1):
        raise InputError(f'say which of {", ".join(shapes)} is the variable, as in variables="w"')
    if both := set(moving) & set(fixed):
        raise InputError(f"{min(both)} cannot be both a variable and a parameter")
    return formula, moving
