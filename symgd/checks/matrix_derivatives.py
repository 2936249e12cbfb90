"""Derivatives with `shapes=`: a formula, or its value at a point."""

from __future__ import annotations

from typing import Any

from symgd.calculus.matrices.formulas import Differentiated
from symgd.checks.matrix_values import Derivative
from symgd.core.errors import InputError
from symgd.core.matrices.shapes import dimensions, with_sizes
from symgd.inputs.matrices.calls import read_function, region_for
from symgd.inputs.matrices.shapes import read_shapes


def gradient(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None, on: Any = None) -> Any:
    """The gradient, in the shape of the variable; for several variables, a tuple of them.

    >>> gradient("1/n*||X w - y||^2 + lam*||w||^2", {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}, "w")
    2/n X^T (X w - y) + 2 lam w
    """
    return _one_or_all([_result(block, at) for block in _blocks(f, shapes, variables, parameters, on, 1)[0]])


def hessian(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None, on: Any = None) -> Any:
    """The Hessian; for several variables, its blocks as a tuple of rows."""
    rows = _blocks(f, shapes, variables, parameters, on, 2)
    return _one_or_all([_one_or_all([_result(block, at) for block in row]) for row in rows])


def jacobian(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None, on: Any = None) -> Any:
    """The Jacobian of a scalar or a vector; for several variables, or a list of formulas, a tuple of its blocks.

    >>> jacobian("exp(A x)", {"A": "m x n", "x": "n"}, "x")
    diag(exp(A x)) A
    """
    if isinstance(f, list | tuple) and f:
        return tuple(jacobian(output, shapes, variables, parameters, at, on) for output in f)
    (row,) = _blocks(f, shapes, variables, parameters, on, 1, by_rows=True)
    return _one_or_all([_result(block, at) for block in row])


def _result(block: Derivative, at: Any) -> Any:
    return block if at is None else block.existing_at(at)


def _one_or_all(results: list[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def _blocks(
    f: Any, shapes: Any, variables: Any, parameters: Any, on: Any, order: int, by_rows: bool = False
) -> list[list[Derivative]]:
    known = read_shapes(shapes, parameters)
    region = region_for(on, known, f, shapes, variables, parameters)
    formula, moving = read_function(f, known, variables, parameters, region, is_scalar=not by_rows)
    if len(formula.shape.dimensions) == 2:
        raise InputError(f"a Jacobian needs a scalar or a vector, but the shape of f is {formula.shape}")
    for name in moving:
        if by_rows and len(known[name].dimensions) == 2:
            raise InputError(f"a Jacobian is taken by a scalar or a vector, and {name} is a matrix: use gradient")
        if order == 2 and len(known[name].dimensions) == 2:
            raise InputError(f"the Hessian by the matrix {name} has four indices: only its gradient is supported")
    function = Differentiated(formula, moving, known, with_sizes(region, dimensions(known)), order, by_rows)

    def block(*by: str) -> Derivative:
        return Derivative(function.written(by), known, region, f=function, by=by)

    return [[block(a) for a in moving]] if order == 1 else [[block(a, b) for b in moving] for a in moving]
