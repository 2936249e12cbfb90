"""Where the gradient is 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key
from typing import Any, overload

import sympy

from symgd.algebra.derivatives import gradient
from symgd.algebra.eigenvalues import tidied
from symgd.algebra.intervals import evident
from symgd.algebra.jets import total_degree
from symgd.algebra.joints import Prove, seams
from symgd.checks.curvature import check_convex
from symgd.checks.local import DIGITS, prover, to_float, with_variables
from symgd.core.budget import DEFAULT_TIMEOUT, Budget, OutOfTime
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.rewriting import rebuild, substitute, transform
from symgd.core.terms import Term, var
from symgd.core.workers import within
from symgd.inputs.objective import Objective
from symgd.inputs.scope import Scope
from symgd.kernel.critical.isolation import first_zero
from symgd.kernel.critical.kinds import Kind, classified, curvature_signs
from symgd.kernel.critical.places import Place
from symgd.kernel.critical.stationary import is_same, stationary_points
from symgd.kernel.critical.zeros import Solver
from symgd.kernel.formulas.bends import movable
from symgd.kernel.formulas.convexity import parameters_only
from symgd.kernel.formulas.regularity import substituted
from symgd.kernel.formulas.sign_cells import is_empty
from symgd.kernel.formulas.signs import eliminated, solved_for
from symgd.results.display import Typeset
from symgd.results.verdict import Point, Status
from symgd.search.closed_forms import exact_zeros, newton
from symgd.search.formulas.domains import some_point
from symgd.wording.phrases import shown

_THIN = (
    "Open: the domain has no interior, as when `on` holds an equation. Only points where the whole gradient is 0 are "
    "listed, and f may be least or greatest elsewhere. Solve the equation for one variable, and put that into f."
)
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
        shown = (f"{x} = {v}" if self.is_exact else f"{x} ≈ {_short(v)}" for x, v in self.point.items())
        return f"<{'critical point' if self.kind is Kind.UNKNOWN else self.kind} at {', '.join(shown)}>"


def _short(value: sympy.Expr) -> sympy.Expr:
    """To ten digits, or to as many as it has."""
    return min(value.evalf(10), value, key=lambda form: len(str(form)))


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
    nothing = CriticalPoints(notes=("Time ran out.",))
    return within(timeout, nothing, _find, objective, stopped=lambda found, cause: replace(found, notes=(cause,)))


def _find(budget: Budget, objective: Objective) -> CriticalPoints:
    if is_empty(parameters_only(objective.domain, objective.variables)):
        raise DomainError(f"the domain is empty: no point satisfies {objective.domain}")
    objective = _with_fixed_parameters(objective)
    term, names, domain = objective.term, objective.variables, objective.domain
    first = _first(objective)
    if first is not None:
        budget.offer(found := CriticalPoints((_described(first, objective, evident),), notes=("Time ran out.",)))
        if _is_the_only_one(budget, first, objective):
            return replace(found, complete=True, notes=(_ALONE,))
    solver = Solver(newton, exact_zeros)
    places, corners = stationary_points(term, names, domain, solver, _briefly(budget))
    if first is not None and all(is_same(first, place) is False for place in places):
        places.append(first)
    places.sort(key=cmp_to_key(_order))
    notes = [f"Open: {gap}." for gap in solver.gaps]
    notes += [f"f has no derivative at {names[0]} = {shown(corner)}." for corner in corners]
    notes += ["z3 showed that the polynomial equations have no other real solutions."] * (
        solver.asked_z3 and not solver.gaps
    )
    found = CriticalPoints(tuple(_described(place, objective, evident) for place in places), False, tuple(notes))
    budget.offer(found)
    if _is_thin(names, domain, _briefly(budget)):
        budget.offer(found := replace(found, notes=(*notes, _THIN)))
        if not solver.gaps and _count_along_equations(budget, objective) == len(places):
            found = replace(found, complete=True, notes=tuple(notes))
    else:
        found = replace(found, complete=not solver.gaps)
    budget.offer(found)
    if not found.complete and first is None and len(places) == 1 and _is_the_only_one(budget, places[0], objective):
        return replace(found, complete=True, notes=(_ALONE,))
    for index, place in enumerate(places):
        if found[index].kind is Kind.UNKNOWN:
            points = (*found[:index], _described(place, objective, prover(budget)), *found[index + 1 :])
            budget.offer(found := replace(found, points=points))
    return found


def _with_fixed_parameters(objective: Objective) -> Objective:
    """With the number in place of each parameter to which `on` gives one."""
    spans = {name: objective.on.span(name) for name in objective.parameters}
    values = {name: span.low for name, span in spans.items() if span.low is not None and span.low is span.high}
    if not values or objective.on.kinds:
        return objective
    conditions, on = (
        tuple(c for c in (substituted(old, values) for old in group) if c.free or not evident(c, Domain()))
        for group in (objective.conditions, objective.on.conditions)
    )
    if not all(c.free for c in (*conditions, *on)):
        return objective
    term = substitute(objective.term, values)
    parameters = tuple(name for name in objective.parameters if name not in values)
    return Objective.of(term, Scope(conditions, objective.variables, parameters, objective.symbols, Domain(on)))


def _first(objective: Objective) -> Place | None:
    """A point found at once, for a function of several variables that is not a polynomial: subdivision rarely ends."""
    term, names, domain = objective.term, objective.variables, objective.domain
    if len(names) == 1 or objective.parameters or total_degree(term, names) is not None or seams(term, domain):
        return None
    zero = first_zero(gradient(term, names), names, domain, newton, exact_zeros)
    place = zero and Place(zero, term, names, domain)
    return place if place and place.is_inside(evident) and place.is_analytic(term, evident) else None


def _briefly(budget: Budget) -> Prove:
    """A side condition that is hard to prove must not cost the points that do not depend on it."""

    def prove(claim: Condition, domain: Domain) -> bool:
        try:
            return prover(Budget(budget.remaining / 2))(claim, domain)
        except OutOfTime:
            return False

    return prove


def _is_the_only_one(budget: Budget, place: Place, objective: Objective) -> bool:
    if curvature_signs(place) != {1}:
        return False
    try:
        return check_convex(objective, timeout=max(budget.remaining / 3, 0.01)).status is Status.PROVED
    except DomainError:  # The domain is not convex.
        return False


def _is_thin(names: Sequence[str], domain: Domain, prove: Prove) -> bool:
    """Whether the domain is seen to have no interior, as when `on` holds an equation."""
    if len(movable(tuple(names), domain)) < len(names):
        return True
    moving = [c for c in domain.others if not c.when and not c.free.isdisjoint(names)]
    if any(c.relation == "==" for c in moving):
        return True
    closed = [c.term for c in moving if c.relation == ">=" and not evident(c, Domain())]
    if not closed or some_point(domain.where(*(Condition(term, ">") for term in closed))) is not None:
        return False
    return any(prove(Condition(-term, ">="), domain) for term in closed)


def _count_along_equations(budget: Budget, objective: Objective) -> int | None:
    """The number of critical points of f with the domain's linear equations put in, if that is known."""
    term, names, domain = objective.term, list(objective.variables), objective.domain
    for name in objective.variables:
        if solved_for(name, domain) is not None:
            values, domain = eliminated(name, domain)
            term = substitute(term, values)
            names.remove(name)
    if not names:
        return 1
    if _is_thin(names, domain, _briefly(budget)):
        return None
    solver = Solver(newton, exact_zeros)
    places, _ = stationary_points(term, names, domain, solver, _briefly(budget))
    return None if solver.gaps else len(places)


def _order(first: Place, second: Place) -> int:
    a, b = first.zero, second.zero
    for name in first.variables:
        if a.exact is not None and b.exact is not None:
            if side := first.side(a.exact[name] - b.exact[name]):
                return side
        elif name in a.balls and name in b.balls and not a.balls[name].overlaps(b.balls[name]):
            return 1 if a.balls[name] > b.balls[name] else -1
    return 0


def _described(place: Place, objective: Objective, prove: Prove) -> CriticalPoint:
    kind, reason = classified(place, prove)
    exact, value = place.zero.exact is not None, place.value(objective.term)

    def given(term: Term) -> sympy.Expr:
        return objective.to_sympy(term) if exact else _in_digits(term, place, objective)

    point = Point({name: given(place.zero.coordinates[name]) for name in objective.variables})
    return CriticalPoint(point, given(tidied(value, objective.domain) if exact else value), kind, reason, exact)


def _in_digits(term: Term, place: Place, objective: Objective) -> sympy.Expr:
    """A float, or a formula in the parameters whose other parts are floats."""
    unknowns = set(place.zero.unknowns)
    floats: dict[sympy.Symbol, sympy.Float] = {}

    def named(part: Term) -> Term:
        value = place.digits.enclose(part, 10 * DIGITS // 3 + 8)
        if value.contains(0) and not value.is_zero():  # SymPy's form for a number with no known digit, as in 0.e-480.
            number = sympy.Float(to_float(value.abs_upper()), precision=1)
        else:
            number = to_float(value)
        floats[sympy.Symbol(name := f"number {len(floats)}")] = number
        return var(name)

    def rule(t: Term) -> Term | None:
        if t.free <= unknowns:
            return named(t) if t.free or t is term else t
        if t.op in ("add", "mul") and len(fixed := [a for a in t.args if a.free <= unknowns]) > 1:
            return rebuild(t, [named(rebuild(t, fixed)), *(transform(a, rule) for a in t.args if a not in fixed)])
        return None

    return objective.to_sympy(transform(term, rule)).xreplace(floats)
