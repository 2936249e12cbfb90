"""The eigenvalues of a Hessian, or of any symmetric matrix."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, fmpq_mat

from symgd.algebra.normal import normal
from symgd.algebra.points import settled_sign, sign, value_at
from symgd.algebra.spectra import eigenvalue_balls
from symgd.calculus.formulas import Mended, derivative_formulas
from symgd.calculus.germs import violated
from symgd.calculus.strata import Region
from symgd.checks.calculus import hessian_at
from symgd.checks.local import DIGITS, to_digits, with_variables
from symgd.checks.row_means import hessian_balls, too_long
from symgd.core.balls import ball, precision, to_fmpq
from symgd.core.errors import DomainError, InputError
from symgd.core.terms import ZERO, Term, add, mul, var
from symgd.inputs.objective import Objective
from symgd.inputs.reading import Array, read_array
from symgd.inputs.scope import Scope
from symgd.kernel.formulas.semidefinite import LARGE
from symgd.search.formulas.constants.eigenvalues import Matrix, closed_eigenvalues
from symgd.wording.phrases import assignments


def eigenvalues(
    f: Any, at: Any = None, *, variables: Any = None, parameters: Any = None, on: Any = None
) -> list[sympy.Expr]:
    """The eigenvalues of ∇²f, or of a symmetric matrix: real, ascending and repeated by multiplicity.

    They are exact, and formulas if no point is given. Where there is no usable closed form, as for most irrational
    matrices above 3 x 3 and any matrix above 40 x 40, they are floats that show only certified digits, or a range
    around 0 when there is no such digit.

    >>> eigenvalues("3x^2/2 + 2xy + 3y^2/2"), eigenvalues([[1, 1], [1, 0]])
    ([1, 5], [1/2 - sqrt(5)/2, 1/2 + sqrt(5)/2])
    """
    array = None if isinstance(f, Objective) else read_array(f, variables, parameters, on)
    scope: Scope
    gaps: list[Region] = []
    meanings: dict[str, sympy.Expr] = {}
    if array is not None and array.shape:
        scope, matrix = array.scope, symmetric_matrix(array, at)
    else:
        scope = objective = with_variables(f, variables, parameters, on)
        if at is None:
            matrix, gaps, meanings = _hessian_formula(objective)
        elif too_long(objective, point := scope.point(at), 2):
            with precision(8 * DIGITS):
                return [to_digits(value) for value in eigenvalue_balls(hessian_balls(objective, point))]
        else:
            matrix = hessian_at(objective, point)
    if (exact := closed_eigenvalues(matrix, scope.domain)) is not None:
        symbols, nowhere = {**scope.symbols, **meanings}, tuple((gap, None) for gap in gaps)
        return [Mended(value, nowhere).to_sympy(symbols) for value in exact]
    if gaps or any(entry.free for row in matrix for entry in row):
        free = {name for row in matrix for entry in row for name in entry.free}
        names = scope.variables if gaps or meanings else sorted(free)
        raise InputError(f"no formula for these eigenvalues was found; give values of {', '.join(names)} with at=")
    return [to_digits(value) for value in approximate_eigenvalues(matrix)]


def _hessian_formula(objective: Objective) -> tuple[Matrix, list[Region], dict[str, sympy.Expr]]:
    """The Hessian, where there is none, and what the names that stand for entries with cases mean."""
    entries, names, stand_ins = derivative_formulas(objective, 2), objective.variables, dict[Mended, Term]()

    def term(part: Mended) -> Term:
        cases = Mended(part.usual, tuple(case for case in part.exceptions if case[1] is not None))
        return stand_ins.setdefault(cases, var(f"#{len(stand_ins)}")) if cases.exceptions else part.usual

    terms = {by: add(*map(term, parts)) for by, parts in entries.items()}
    gaps = dict.fromkeys(gap for parts in entries.values() for part in parts for gap in part.gaps)
    meanings = {name.value: part.to_sympy(objective.symbols) for part, name in stand_ins.items()}
    return [[terms.get((a, b)) or terms[b, a] for b in names] for a in names], list(gaps), meanings


def approximate_eigenvalues(matrix: Matrix) -> list[arb]:
    """Enclosures, in which an eigenvalue that is shown to be 0 is exact."""
    nullity = None
    for bits in (8 * DIGITS, 80 * DIGITS):
        with precision(bits):
            known: dict[Term, arb] = {}
            balls = [[ball(entry, known=known) for entry in row] for row in matrix]
            values = eigenvalue_balls(balls)
        if doubtful := sum(value.contains(0) for value in values):
            nullity = _least_nullity(matrix, balls, doubtful) if nullity is None else nullity
            if doubtful == nullity:
                values = [arb(0) if value.contains(0) else value for value in values]
        if len(matrix) > LARGE or all(value.is_zero() or value.rel_accuracy_bits() > 4 * DIGITS for value in values):
            break
    return values


def _least_nullity(matrix: Matrix, balls: Sequence[Sequence[arb]], guess: int) -> int:
    """How many independent vectors the matrix is shown to send to 0. Floats propose them, as short fractions."""
    import numpy as np
    from scipy.linalg import qr

    if all(entry.op == "num" for row in matrix for entry in row):
        return len(matrix) - fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in matrix]).rank()
    scale = max(entry.abs_upper() for row in balls for entry in row)
    values, vectors = np.linalg.eigh([[float(entry / scale) if scale else 0.0 for entry in row] for row in balls])
    basis = vectors[:, np.argsort(abs(values))[:guess]].T
    pivots = qr(basis, pivoting=True)[2][:guess]
    proposed = [[Fraction(x).limit_denominator(10**5) for x in v] for v in np.linalg.solve(basis[:, pivots], basis)]
    null = [v for v in proposed if all(sign(add(*map(mul, row, v))) == 0 for row in matrix)]
    return fmpq_mat([list(map(to_fmpq, v)) for v in null]).rank() if null else 0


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
            if not (normal(gap, array.scope.domain) is ZERO if gap.free else settled_sign(gap) == 0):
                raise InputError(
                    f"the matrix must be symmetric, but row {i + 1}, column {j + 1} is {matrix[i][j]} "
                    f"and row {j + 1}, column {i + 1} is {matrix[j][i]}"
                )
    return matrix
