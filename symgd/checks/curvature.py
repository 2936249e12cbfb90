"""Convexity, β-smoothness and strong convexity: three questions about the Hessian's eigenvalues, with one procedure."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

from symgd.checks.curvature_jobs import decide_curvature, enclose_curvature, worded
from symgd.checks.deciding import out_of_time
from symgd.checks.eigenvalues import symmetric_matrix
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import InputError
from symgd.core.terms import add, var
from symgd.core.workers import counting_reading, within
from symgd.inputs.matrices.calls import shapes_for
from symgd.inputs.objective import Objective, as_objective
from symgd.inputs.reading import read_array
from symgd.inputs.scope import Scope
from symgd.kernel.formulas.curvature import Beta, Constant, Lipschitz, Mu
from symgd.results.bound import LATE, Bound
from symgd.results.display import Picture
from symgd.results.verdict import Verdict
from symgd.wording.formulas.curvature import name_of
from symgd.wording.text import say


@counting_reading
def check_convex(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether every chord of f lies on or above its graph, for every value of the parameters that `on` allows.

    >>> check_convex("x^2 + a*x*y + y^2", parameters="a", on="-2 <= a <= 2").status
    <Status.PROVED: 'proved'>
    >>> print(check_convex("x^3").explain())
    Refuted: x^3 is convex
      At x = -1, the second derivative is -6.
    """
    if (shapes := shapes_for(shapes, f)) is not None:
        from symgd.checks import matrices

        return matrices.check_convex(f, shapes, variables, parameters, on, timeout)
    objective = as_objective(f, variables, parameters, on)
    claim = worded(objective, None)
    verdict = within(timeout, out_of_time(claim, timeout), decide_curvature, objective, None, claim)
    drawn = Picture("chord", objective, {"witness": verdict.witness}) if verdict.witness else None
    return replace(verdict, picture=drawn or Picture("eigenvalues", objective))


@counting_reading
def check_smooth(
    f: Any,
    beta: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether f is differentiable and β/2·‖x‖² − f is convex; for a symmetric matrix, whether λmax ≤ β.

    >>> bool(check_smooth("x^2 - 5*y^2", 2)), bool(check_smooth([[2, 1], [1, 2]], "2.999"))
    (True, False)
    """
    if (shapes := shapes_for(shapes, f)) is not None:
        from symgd.checks import matrices

        return matrices.check_smooth(f, beta, shapes, variables, parameters, on, timeout)
    objective, is_matrix = _function_or_matrix(f, variables, parameters, on)
    level = objective.read(beta)
    if not level.term.free.isdisjoint(objective.variables):
        raise InputError(f"β must be a number or a formula in the parameters, but {level.term} holds a variable")
    if level.conditions:
        objective = Objective.of(
            objective.term,
            Scope(
                objective.conditions + level.conditions,
                objective.variables,
                objective.parameters,
                objective.symbols,
                objective.on,
            ),
        )
    claim = say("the matrix is $β$-smooth for $β = {}$", level.term) if is_matrix else worded(objective, level.term)
    verdict = within(timeout, out_of_time(claim, timeout), decide_curvature, objective, level.term, claim)
    options = {"which": "largest", "level": level.term, "at": verdict.witness and verdict.witness.points[0]}
    return replace(verdict, picture=Picture("eigenvalues", objective, options))


def smoothness(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The least β for which f is β-smooth: sup λmax(∇²f). It is one-sided, and may be negative or infinite.

    >>> smoothness("sigmoid(x)")
    <β = sqrt(3)/18 ≈ 0.096225>
    """
    return _constant(Beta, f, variables, parameters, on, shapes, timeout)


def gradient_lipschitz(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The Lipschitz constant of the gradient: sup ‖∇²f‖.

    >>> gradient_lipschitz("x^2 - 5*y^2").exact
    10
    """
    return _constant(Lipschitz, f, variables, parameters, on, shapes, timeout)


def strong_convexity(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The largest μ for which f − μ/2·‖x‖² is convex: inf λmin(∇²f). It is negative if f is not convex.

    >>> strong_convexity("x^2 + abs(x)").exact
    2
    """
    return _constant(Mu, f, variables, parameters, on, shapes, timeout)


@counting_reading
def uniform_smoothness(f: Objective, timeout: float) -> Bound:
    """One β for all values of the parameters, unless f is a quadratic."""
    return within(timeout, Bound(name_of(Beta), reasons=(LATE,)), enclose_curvature, f, Beta, False)


def _constant(
    kind: type[Constant], f: Any, variables: Any, parameters: Any, on: Any, shapes: Any, timeout: float
) -> Bound:
    if (shapes := shapes_for(shapes, f)) is not None:
        from symgd.checks import matrices

        return matrices.curvature(kind, f, shapes, variables, parameters, on, timeout)
    objective = as_objective(f, variables, parameters, on)
    nothing = Bound(name_of(kind), reasons=(LATE,))
    bound = within(timeout, nothing, enclose_curvature, objective, kind)
    options = {"which": "smallest" if kind is Mu else "largest", "level": bound}
    return replace(bound, picture=Picture("eigenvalues", objective, options))


def _function_or_matrix(f: Any, variables: Any, parameters: Any, on: Any) -> tuple[Objective, bool]:
    """A symmetric matrix A stands for the function vᵀAv/2, and the names in it are parameters."""
    array = None if isinstance(f, Objective) else read_array(f, variables, parameters, on)
    if array is None or not array.shape:
        objective = as_objective(f, variables, parameters, on)
        return objective, False
    rows = symmetric_matrix(array, None)
    taken = array.scope.variables + array.scope.parameters
    names = [
        next(n for k in itertools.count() if (n := f"{'v' * (k + 1)}{i + 1}") not in taken) for i in range(len(rows))
    ]
    form = add(
        *(
            entry * var(a) * var(b) / 2
            for a, row in zip(names, rows, strict=True)
            for b, entry in zip(names, row, strict=True)
        )
    )
    return Objective.of(form, replace(array.scope, variables=tuple(names), parameters=taken)), True
