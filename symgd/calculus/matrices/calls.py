"""`parse`, `gradient` and `hessian` with `shapes=`."""

from __future__ import annotations

from typing import Any

from symgd.calculus.matrices import derivatives
from symgd.calculus.matrices.expression import MatrixExpression, read
from symgd.core.errors import InputError
from symgd.core.matrices.formula import MatrixFormula, Shapes
from symgd.syntax.matrices.shapes import read_shapes
from symgd.syntax.names import Vocabulary, declared


def shapes_for(shapes: Any, *formulas: Any) -> Any:
    """The given shapes or, without them, those of an earlier result. None means that there are no symbolic arrays."""
    return next((f.shapes for f in formulas if isinstance(f, MatrixExpression)), None) if shapes is None else shapes


def parse(text: Any, shapes: Any, variables: Any = None, parameters: Any = None) -> MatrixExpression:
    known = read_shapes(shapes, variables, parameters)
    return MatrixExpression(read(text, known), known)


def gradient(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None) -> Any:
    """The gradient, in the shape of the variable; for several variables, a tuple of them.

    >>> gradient("1/n*||X w - y||^2 + lam*||w||^2", {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}, "w")
    2/n X^T (X w - y) + 2 lam w
    """
    known = read_shapes(shapes, parameters)
    formula, moving = read_function(f, known, variables, parameters)
    return _one_or_all([_result(derivatives.gradient(formula, name, known[name]), known, at) for name in moving])


def hessian(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None) -> Any:
    """The Hessian; for several variables, its blocks as a tuple of rows."""
    known = read_shapes(shapes, parameters)
    formula, moving = read_function(f, known, variables, parameters)
    for name in moving:
        if len(known[name].dimensions) == 2:
            raise InputError(f"the Hessian by the matrix {name} has four indices: only its gradient is supported")
    slopes = [derivatives.gradient(formula, name, known[name]) for name in moving]
    blocks = [
        [_result(derivatives.jacobian(slope, name, known[name]), known, at) for name in moving] for slope in slopes
    ]
    return _one_or_all(list(map(_one_or_all, blocks)))


def read_function(f: Any, shapes: Shapes, variables: Any, parameters: Any) -> tuple[MatrixFormula, tuple[str, ...]]:
    """A scalar formula and its variables. They need no naming when the choice is plain."""
    formula, known = read(f, shapes), Vocabulary(tuple(shapes))
    if formula.shape.dimensions:
        raise InputError(f"the function must be a scalar, but its shape is {formula.shape}: use sum(...) or ||...||^2")

    def own(names: Any, what: str) -> tuple[str, ...]:
        for name in (listed := declared(names, what)):
            if known.find(name) is None and what == "variables":
                raise InputError(f"the variable {name} is not among the shapes ({', '.join(shapes)})")
        return tuple(known.find(name) or name for name in listed)

    fixed = own(parameters, "parameters")
    others = tuple(name for name in shapes if name in formula.names and name not in fixed)
    moving = others if variables is None else own(variables, "variables")
    if not moving or (variables is None and parameters is None and len(moving) > 1):
        raise InputError(f'say which of {", ".join(shapes)} is the variable, as in variables="w"')
    if both := set(moving) & set(fixed):
        raise InputError(f"{min(both)} cannot be both a variable and a parameter")
    return formula, moving


def _result(formula: MatrixFormula, shapes: Shapes, at: Any) -> Any:
    expression = MatrixExpression(formula, shapes)
    return expression if at is None else expression.at(at)


def _one_or_all(results: list[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)
