"""Derivatives, in the caller's symbols. Those with shapes need the prover, so they load on use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from symgd.algebra.germs import partial
from symgd.algebra.points import settled_sign, sign_on
from symgd.algebra.series import polynomial
from symgd.calculus.formulas import Mended, derivative_formulas
from symgd.checks import row_means
from symgd.checks.local import DIGITS, jet_at, to_digits, with_variables
from symgd.core.atoms import sqrt
from symgd.core.balls import precision
from symgd.core.errors import InputError
from symgd.core.terms import ZERO, Term, add
from symgd.inputs.matrices import calls as matrix_calls
from symgd.inputs.objective import Objective
from symgd.inputs.outputs import outputs
from symgd.symbolic.long_numbers import printable


def gradient(
    f: Any, at: Any = None, *, variables: Any = None, parameters: Any = None, on: Any = None, shapes: Any = None
) -> sympy.Matrix:
    """∇f as a column: a formula or, with `at`, its exact value there, after checking that it exists.

    Where there is no gradient, the formula gives a subgradient on a kink of `abs`, `max` or `min`, as `sign(x)` does
    at 0, and otherwise no value.

    >>> gradient("x1^3 + x1*x2 - x2^2").T
    Matrix([[3*x1**2 + x2, x1 - 2*x2]])
    """
    if (shapes := matrix_calls.shapes_for(shapes, f)) is not None:
        from symgd.checks import matrix_derivatives

        return matrix_derivatives.gradient(f, shapes, variables, parameters, at, on)
    objective = with_variables(f, variables, parameters, on)
    if at is not None and row_means.too_long(objective, point := objective.point(at), 1):
        with precision(8 * DIGITS):
            return sympy.Matrix(list(map(to_digits, row_means.gradient_balls(objective, point))))
    if at is not None:
        return sympy.Matrix([objective.to_sympy(slope) for slope in gradient_at(objective, objective.point(at))])
    if row_means.by_rows(objective):
        return sympy.Matrix([objective.to_sympy(slope) for slope in row_means.gradient(objective)])
    return sympy.Matrix([_shown(objective, parts) for parts in derivative_formulas(objective, 1).values()])


def jacobian(
    f: Any, at: Any = None, *, variables: Any = None, parameters: Any = None, on: Any = None, shapes: Any = None
) -> sympy.Matrix:
    """The derivative of a list, a column or a row of formulas: row i is the `gradient` of output i.

    >>> jacobian(["r cos(t)", "r sin(t)"])
    Matrix([
    [cos(t), -r*sin(t)],
    [sin(t),  r*cos(t)]])
    """
    if (shapes := matrix_calls.shapes_for(shapes, *(f if isinstance(f, list | tuple) else [f]))) is not None:
        from symgd.checks import matrix_derivatives

        return matrix_derivatives.jacobian(f, shapes, variables, parameters, at, on)
    return sympy.Matrix.vstack(*(gradient(output, at).T for output in outputs(f, variables, parameters, on)))


def hessian(
    f: Any, at: Any = None, *, variables: Any = None, parameters: Any = None, on: Any = None, shapes: Any = None
) -> sympy.Matrix:
    """∇²f: a formula or, with `at`, its exact value there, after checking that it exists.

    >>> hessian("x^2*y", at=[1, 3])
    Matrix([
    [6, 2],
    [2, 0]])
    """
    if (shapes := matrix_calls.shapes_for(shapes, f)) is not None:
        from symgd.checks import matrix_derivatives

        return matrix_derivatives.hessian(f, shapes, variables, parameters, at, on)
    objective = with_variables(f, variables, parameters, on)
    names = objective.variables
    if at is not None and row_means.too_long(objective, point := objective.point(at), 2):
        with precision(8 * DIGITS):
            return sympy.Matrix([list(map(to_digits, row)) for row in row_means.hessian_balls(objective, point)])
    rows = None if at is None else hessian_at(objective, objective.point(at))
    if rows is None and row_means.by_rows(objective):
        rows = row_means.hessian(objective)
    if rows is None:
        entries = derivative_formulas(objective, 2)
    else:
        entries = {(a, b): [Mended(rows[i][j])] for i, a in enumerate(names) for j, b in enumerate(names) if i <= j}
    matrix, index = sympy.zeros(len(names)), {name: i for i, name in enumerate(names)}
    for (a, b), parts in entries.items():
        if parts[0].usual is not ZERO or len(parts) > 1:
            matrix[index[a], index[b]] = matrix[index[b], index[a]] = _shown(objective, parts)
    return matrix


def _shown(objective: Objective, parts: Sequence[Mended]) -> sympy.Expr:
    return sympy.Add(*(part.to_sympy(objective.symbols) for part in parts))


def directional_derivative(
    f: Any,
    direction: Any,
    at: Any = None,
    *,
    normalize: bool = False,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
) -> sympy.Expr:
    """∇fᵀv, the derivative of t ↦ f(x + t·v) at 0. The direction v is used as given, unless `normalize` scales it to 1.

    >>> directional_derivative("x^2 + 2y^2", [3, 4], at=[1, 1])
    22
    >>> directional_derivative("x^2 + 2y^2", [3, 4], at=[1, 1], normalize=True)
    22/5
    """
    objective = with_variables(f, variables, parameters, on)
    given = objective.point(direction, "the direction")
    steps = [given[name] for name in objective.variables]
    if normalize:
        length = add(*(step**2 for step in steps))
        if (sign_on(objective.domain)(length) if length.free else settled_sign(length)) == 0:
            raise InputError("the direction is 0, so it cannot be normalized")
        steps = [step / sqrt(length) for step in steps]
    if at is None and not row_means.by_rows(objective):
        slopes = [_shown(objective, parts) for parts in derivative_formulas(objective, 1, subgradients=False).values()]
    else:
        slopes = gradient(objective, at)
    parts = (objective.to_sympy(v) * slope for v, slope in zip(steps, slopes, strict=True) if v is not ZERO)
    return printable(sympy.Add(*parts))


def linearize(f: Any, at: Any, *, variables: Any = None, parameters: Any = None, on: Any = None) -> sympy.Expr:
    """f(x₀) + ∇f(x₀)ᵀ(x − x₀).

    >>> linearize("x1^2 + x2^2 + 1", at=[1, 0.5])
    2*x1 + x2 - 1/4
    """
    objective = with_variables(f, variables, parameters, on)
    point = objective.point(at)
    return objective.to_sympy(polynomial(jet_at(objective, point, 1, "linearization"), objective.variables, point))


def gradient_at(objective: Objective, point: Mapping[str, Term]) -> list[Term]:
    jet = jet_at(objective, point, 1, "gradient")
    return [partial(jet, objective.variables, (name,)) for name in objective.variables]


def hessian_at(objective: Objective, point: Mapping[str, Term]) -> list[list[Term]]:
    jet, names = jet_at(objective, point, 2, "Hessian", classical=True), objective.variables
    return [[partial(jet, names, (a, b)) for b in names] for a in names]
