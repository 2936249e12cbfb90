"""Where the gradient is 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import sympy

from symgd.calculus.derivatives import gradient
from symgd.calculus.jets import total_degree
from symgd.checks.curvature import check_convex
from symgd.checks.local import prover, to_float, with_variables
from symgd.core.balls import ball, precision
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.constants import shown
from symgd.core.display import Typeset
from symgd.core.errors import DomainError
from symgd.core.verdict import Point, Status
from symgd.core.workers import within
from symgd.kernel.arithmetic.eigenvalues import tidied
from symgd.kernel.arithmetic.intervals import evident
from symgd.kernel.arithmetic.joints import Prove, seams
from symgd.kernel.arithmetic.points import value_at
from symgd.kernel.critical.isolation import BITS, Zero, first_zero
from symgd.kernel.critical.stationary import Kind, classified, curvature_signs, is_inside, stationary_points
from symgd.kernel.critical.zeros import Solver
from symgd.search.closed_forms import exact_zeros, newton
from symgd.syntax.objective import Objective

_ALONE = "f is convex, so its critical points form a convex set, and this one is isolated."


@dataclass(frozen=True, repr=False)
class CriticalPoint:
    """A point where ∇f = 0. Unless `is_exact`, its coordinates and `value` are floats with 50 certified digits."""

    point: Point
    value: sympy.Expr
    kind: Kind
    reason: str
    is_exact: bool

    def __repr__(self) -> str:
        shown = (f"{x} = {v}" if self.is_exact else f"{x} ≈ {v.evalf(10)}" for x, v in self.point.items())
        return f"<{'critical point' if self.kind is Kind.UNKNOWN else self.kind} at {', '.join(shown)}>"


@dataclass(frozen=True, repr=False)
class CriticalPoints(Sequence[CriticalPoint], Typeset):
    """Critical points in ascending order. `complete` is true only if it is proved that there are no others."""

    points: tuple[CriticalPoint, ...] = ()
    complete: bool = False
    notes: tuple[str, ...] = ()

    @overload
    def __getitem__(self, index: int) -> CriticalPoint: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[CriticalPoint]: ...
    def __getitem__(self, index: int | slice) -> CriticalPoint | Sequence[CriticalPoint]:
        return self.points[index]

    def __len__(self) -> int:
        return len(self.points)

    def explain(self) -> str:
        """Each point with the reason for its kind, and whether there are others."""
        lines = [f"{repr(point)[1:-1]}: {point.reason}" for point in self.points]
        ending = "There are no other critical points." if lines else "There are no critical points."
        return "\n".join([*lines, ending if self.complete else "The list is not known to be complete.", *self.notes])

    def __repr__(self) -> str:
        return f"{list(self.points)} ({'complete' if self.complete else 'not known to be complete'})"


def critical_points(
    f: Any, *, variables: Any = None, parameters: Any = None, on: Any = None, timeout: float = DEFAULT_TIMEOUT
) -> CriticalPoints:
    """The points of the domain where ∇f = 0, each classified as a local minimum, a local maximum or a saddle.

    >>> critical_points("x1^3 + x1*x2 - x2^2")
    [<maximum at x1 = -1/6, x2 = -1/12>, <saddle at x1 = 0, x2 = 0>] (complete)
    """
    objective = with_variables(f, variables, parameters, on)
    return within(timeout, CriticalPoints(notes=("Time ran out.",)), _find, objective)


def _find(budget: Budget, objective: Objective) -> CriticalPoints:
    if (only := _by_convexity(budget, objective)) is not None:
        return only
    solver, prove = Solver(newton, exact_zeros), prover(budget)
    zeros, corners = stationary_points(objective.term, objective.variables, objective.domain, solver, prove)
    zeros.sort(key=lambda zero: [zero.balls[x].mid() for x in objective.variables if x in zero.balls])
    notes = [f"Open: {gap}." for gap in solver.gaps]
    notes += [f"f has no derivative at {objective.variables[0]} = {shown(corner)}." for corner in corners]
    notes += ["z3 showed that the polynomial equations have no other real solutions."] * (
        solver.asked_z3 and not solver.gaps
    )
    found = CriticalPoints(tuple(_described(zero, objective, evident) for zero in zeros), not solver.gaps, tuple(notes))
    budget.offer(found)
    if solver.gaps and len(zeros) == 1 and _is_the_only_one(budget, zeros[0], objective):
        return replace(found, complete=True, notes=(_ALONE,))
    for index, zero in enumerate(zeros):
        if found[index].kind is Kind.UNKNOWN:
            points = (*found[:index], _described(zero, objective, prove), *found[index + 1 :])
            budget.offer(found := replace(found, points=points))
    return found


def _by_convexity(budget: Budget, objective: Objective) -> CriticalPoints | None:
    """The short way for a function of several variables that is not a polynomial, where subdivision rarely ends."""
    term, names, domain = objective.term, objective.variables, objective.domain
    if len(names) == 1 or objective.parameters or total_degree(term, names) is not None or seams(term, domain):
        return None
    zero = first_zero(gradient(term, names), names, domain, newton, exact_zeros)
    if zero is None or not is_inside(zero, term, names, domain):
        return None
    found = CriticalPoints((_described(zero, objective, evident),), notes=("Time ran out.",))
    budget.offer(found)
    return replace(found, complete=True, notes=(_ALONE,)) if _is_the_only_one(budget, zero, objective) else None


def _is_the_only_one(budget: Budget, zero: Zero, objective: Objective) -> bool:
    if set(curvature_signs(zero, objective.term, objective.variables, objective.domain)) != {1}:
        return False
    try:
        return check_convex(objective, timeout=max(budget.remaining / 3, 0.01)).status is Status.PROVED
    except DomainError:  # The domain is not convex.
        return False


def _described(zero: Zero, objective: Objective, prove: Prove) -> CriticalPoint:
    kind, reason = classified(zero, objective.term, objective.variables, objective.domain, prove)
    if zero.exact is None:
        with precision(BITS):
            value = to_float(ball(objective.term, zero.balls)) if not objective.term.free - set(zero.balls) else None
        point = Point({name: to_float(zero.balls[name]) for name in objective.variables})
        if value is None:
            value = objective.expression.xreplace({objective.symbols[name]: point[name] for name in point})
        return CriticalPoint(point, value, kind, reason, False)
    exact = tidied(value_at(objective.term, zero.exact), objective.domain)
    point = Point({name: objective.to_sympy(zero.exact[name]) for name in objective.variables})
    return CriticalPoint(point, objective.to_sympy(exact), kind, reason, True)
