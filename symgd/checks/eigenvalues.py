"""The eigenvalues of a Hessian, or of any symmetric matrix."""

from __future__ import annotations

from typing import Any

import sympy
from flint import arb

from symgd.calculus.derivatives import hessian
from symgd.checks.calculus import hessian_at
from symgd.checks.local import DIGITS, to_float, with_variables
from symgd.checks.row_means import hessian_balls, too_long
from symgd.core.balls import ball, precision
from symgd.core.errors import DomainError, InputError
from symgd.core.printing import assignments
from symgd.core.terms import ZERO, Term
from symgd.kernel.arithmetic.eigenvalues import LARGE, Matrix, closed_eigenvalues, eigenvalue_balls
from symgd.kernel.arithmetic.germs import violated
from symgd.kernel.arithmetic.normal import normal
from symgd.kernel.arithmetic.points import sign, value_at
from symgd.syntax.objective import Objective
from symgd.syntax.reading import Array, read_array
from symgd.syntax.scope import Scope


def eigenvalues(
    f: Any, at: Any = None, *, variables: Any = None, parameters: Any = None, on: Any = None
) -> list[sympy.Expr]:
    """The eigenvalues of ∇²f, or of a symmetric matrix: real, ascending and repeated by multiplicity.

    They are exact, and formulas if no point is given. Where there is no usable closed form, as for most irrational
    matrices above 3 x 3 and any matrix above 40 x 40, they are floats that show only certified digits.

    >>> eigenvalues("3x^2/2 + 2xy + 3y^2/2"), eigenvalues([[1, 1], [1, 0]])
    ([1, 5], [1/2 - sqrt(5)/2, 1/2 + sqrt(5)/2])
    """
    array = None if isinstance(f, Objective) else read_array(f, variables, parameters, on)
    scope: Scope
    if array is not None and array.shape:
        scope, matrix = array.scope, symmetric_matrix(array, at)
    else:
        scope = objective = with_variables(f, variables, parameters, on)
        if at is not None and too_long(objective, point := scope.point(at), 2):
            with precision(8 * DIGITS):
                return [to_float(value) for value in eigenvalue_balls(hessian_balls(objective, point))]
        matrix = hessian(objective.term, objective.variables) if at is None else hessian_at(objective, scope.point(at))
    if (exact := closed_eigenvalues(matrix, scope.domain)) is not None:
        return [scope.to_sympy(value) for value in exact]
    if names := sorted({name for row in matrix for entry in row for name in entry.free}):
        raise InputError(f"no formula for these eigenvalues was found; give values of {', '.join(names)} with at=")
    return [to_float(value) for value in approximate_eigenvalues(matrix)]


def approximate_eigenvalues(matrix: Matrix) -> list[arb]:
    for bits in (8 * DIGITS, 80 * DIGITS):
        with precision(bits):
            known: dict[Term, arb] = {}
            values = eigenvalue_balls([[ball(entry, known=known) for entry in row] for row in matrix])
            if len(matrix) > LARGE or max(value.rel_accuracy_bits() for value in values) > 4 * DIGITS:
                break
    return values


def symmetric_matrix(array: Array, at: Any) -> Matrix:
    rows, columns = array.shape
    if rows != columns:
        raise InputError(f"the matrix must be square, and this one is {rows} x {columns}")
    entries = [entry.term for entry in array.entries]
    if at is not None:
        point, domain = array.scope.point(at), array.scope.domain
        if (missed := violated(domain.conditions, point, domain)) is not None:
            raise DomainError(f"the point {assignments(point)} is outside the domain, which needs {missed}")
        entries = [value_at(entry, point) for entry in entries]
    matrix = [entries[i * rows : (i + 1) * rows] for i in range(rows)]
    for i in range(rows):
        for j in range(i):
            gap = matrix[i][j] - matrix[j][i]
            if not (normal(gap, array.scope.domain) is ZERO if gap.free else sign(gap) == 0):
                raise InputError(
                    f"the matrix must be symmetric, but row {i + 1}, column {j + 1} is {matrix[i][j]} "
                    f"and row {j + 1}, column {i + 1} is {matrix[j][i]}"
                )
    return matrix
