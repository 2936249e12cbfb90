"""Derivatives, in the caller's symbols."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import sympy

from symgd.calculus import derivatives
from symgd.calculus.jets import Jet, polynomial
from symgd.calculus.matrices import calls as matrix_calls
from symgd.checks import row_means
from symgd.checks.local import DIGITS, jet_at, to_float, with_variables
from symgd.core.atoms import sqrt
from symgd.core.balls import precision
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.terms import ZERO, Term, add, subterms, summands
from symgd.kernel.arithmetic.germs import germ_at, violated
from symgd.kernel.arithmetic.joints import joints, seams
from symgd.kernel.arithmetic.points import sign, value_at
from symgd.syntax.objective import Objective


def gradient(
    f: Any, at: Any = None, *, variables: Any = None, parameters: Any = None, on: Any = None, shapes: Any = None
) -> sympy.Matrix:
    """∇f as a column: a formula or, with `at`, its exact value there, after checking that it exists.

    On a kink of `abs`, `max` or `min` the formula may give a subgradient, as `sign(x)` does at 0.

    >>> gradient("x1^3 + x1*x2 - x2^2").T
    Matrix([[3*x1**2 + x2, x1 - 2*x2]])
    """
    if (shapes := matrix_calls.shapes_for(shapes, f)) is not None:
        return matrix_calls.gradient(f, shapes, variables, parameters, at)
    objective = with_variables(f, variables, parameters, on)
    if at is not None and row_means.too_long(objective, point := objective.point(at), 1):
        with precision(8 * DIGITS):
            return sympy.Matrix(list(map(to_float, row_means.gradient_balls(objective, point))))
    if at is not None:
        return sympy.Matrix([objective.to_sympy(slope) for slope in gradient_at(objective, objective.point(at))])
    if row_means.by_rows(objective):
        return sympy.Matrix([objective.to_sympy(slope) for slope in row_means.gradient(objective)])
    slopes = derivatives.gradient(objective.term, objective.variables)
    return sympy.Matrix(
        [_mended(objective, slope, (name,)) for name, slope in zip(objective.variables, slopes, strict=True)]
    )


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
        return matrix_calls.hessian(f, shapes, variables, parameters, at)
    objective = with_variables(f, variables, parameters, on)
    names = objective.variables
    if at is not None and row_means.too_long(objective, point := objective.point(at), 2):
        with precision(8 * DIGITS):
            return sympy.Matrix([list(map(to_float, row)) for row in row_means.hessian_balls(objective, point)])
    rows: Sequence[Sequence[Term]]
    if at is not None:
        rows = hessian_at(objective, objective.point(at))
    elif row_means.by_rows(objective):
        rows = row_means.hessian(objective)
    else:
        rows = derivatives.hessian(objective.term, names)
    matrix = sympy.zeros(len(names))
    smooth = at is not None or row_means.by_rows(objective) or not seams(objective.term, objective.domain)
    for i, row in enumerate(rows):
        for j in range(i, len(names)):
            if not smooth:
                matrix[i, j] = matrix[j, i] = _mended(objective, row[j], (names[i], names[j]))
            elif row[j] is not ZERO:
                matrix[i, j] = matrix[j, i] = objective.to_sympy(row[j])
    return matrix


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
    try:
        given = objective.point(direction)
    except InputError as error:
        raise InputError(str(error).replace("the point", "the direction")) from None
    steps = [given[name] for name in objective.variables]
    if normalize:
        length = add(*(step**2 for step in steps))
        if not length.free and not sign(length):
            raise InputError("the direction is 0, so it cannot be normalized")
        steps = [step / sqrt(length) for step in steps]
    return sympy.Add(
        *(
            objective.to_sympy(v) * slope
            for v, slope in zip(steps, gradient(objective, at), strict=True)
            if v is not ZERO
        )
    )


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
    return [_partial(jet, objective.variables, (name,)) for name in objective.variables]


def hessian_at(objective: Objective, point: Mapping[str, Term]) -> list[list[Term]]:
    jet, names = jet_at(objective, point, 2, "Hessian"), objective.variables
    return [[_partial(jet, names, (a, b)) for b in names] for a in names]


def _partial(jet: Jet, variables: Sequence[str], by: Sequence[str]) -> Term:
    powers = tuple(by.count(name) for name in variables)
    return jet[powers] * max(powers) if powers in jet else ZERO


def _mended(objective: Objective, formula: Term, by: tuple[str, ...]) -> sympy.Expr:
    """A derivative's formula, put right where branches meet: differentiating each branch says nothing there."""
    plain, name = objective.to_sympy(formula), by[0]
    part = add(*(summand for summand in summands(objective.term) if summand.free.issuperset(by)))
    written_in_pieces = any(t.op == "if" for t in subterms(part))
    kinks = joints(part, objective.domain) if part.free == {name} else None
    if kinks is None:
        isolated = [
            t.args[0] for t in subterms(part) if t.op == "if" and t.value == "==" and t.args[0].free.intersection(by)
        ]
        fixes = [(sympy.nan, sympy.Eq(objective.to_sympy(test), 0, evaluate=False)) for test in isolated]
    else:
        fixes = []
        for kink in kinks:
            true, given = _derivative_at(objective, part, by, kink), None
            with suppress(DomainError, Undecided):
                given = value_at(formula, {name: kink})
            where = sympy.Eq(objective.symbols[name], objective.to_sympy(kink), evaluate=False)
            if true is not None and (given is None or sign(true - given) != 0):
                fixes.append((objective.to_sympy(true), where))
            elif true is None and given is not None and (written_in_pieces or len(by) > 1):
                fixes += (
                    []
                    if violated(objective.domain.conditions, {name: kink}, objective.domain)
                    else [(sympy.nan, where)]
                )
    if not fixes:
        return plain
    return sympy.Piecewise(
        *fixes, *(plain.args if isinstance(plain, sympy.Piecewise) else [(plain, True)]), evaluate=False
    )


def _derivative_at(objective: Objective, part: Term, by: tuple[str, ...], kink: Term) -> Term | None:
    point = {by[0]: kink}
    try:
        if violated(objective.domain.conditions, point, objective.domain) is None:
            return _partial(germ_at(part, by[:1], point, objective.domain).jet(len(by)), by[:1], by)
    except (DomainError, Undecided):
        pass
    return None
