"""Where the gradient is 0."""

from __future__ import annotations

import itertools
import time
from dataclasses import replace
from typing import Any

import sympy

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import evident
from symgd.algebra.normal import normal
from symgd.algebra.points import value_at
from symgd.algebra.shortening import tidied
from symgd.calculus.digits import Digits
from symgd.checks.local import DIGITS, require_points, to_float, with_variables
from symgd.core.atoms import conditions_of
from symgd.core.budget import DEFAULT_TIMEOUT, Budget, OutOfTime
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.function import Function
from symgd.core.rewriting import rebuild, substitute, transform
from symgd.core.terms import Term, var
from symgd.core.workers import counting_reading, within
from symgd.inputs.objective import Objective
from symgd.inputs.regions import assumed
from symgd.inputs.scope import Scope
from symgd.kernel.critical.points import (
    IndependentConstraints,
    IsCritical,
    OnlyConstrained,
    OnlyCritical,
    lagrangian,
    site_of,
)
from symgd.kernel.critical.zeros import Location
from symgd.kernel.formulas.claims import substituted
from symgd.kernel.formulas.convexity import parameters_only
from symgd.kernel.models.rows import written_out
from symgd.kernel.theorems import Theorem
from symgd.results.critical import CriticalPoint, CriticalPoints, Kind
from symgd.results.verdict import Point
from symgd.search.critical.lagrange import constrained_kind, multipliers_for, regular
from symgd.search.critical.points import Survey
from symgd.search.critical.scouting import ScoutedSurvey
from symgd.search.critical.thin import is_thin
from symgd.search.critical.zeros import Gap
from symgd.search.effort import HEAVY, Effort
from symgd.syntax.names import canonical
from symgd.wording.critical import located, remarks
from symgd.wording.phrases import brief, shown
from symgd.wording.text import ON, Text, say

_GAPS = {
    Gap.CASES: "the equations split into too many cases",
    Gap.PIECES: "the formula has too many pieces",
    Gap.PARAMETER: "the solutions depend on a parameter, or on a constant that may be 0",
    Gap.CURVE: "the solutions are not isolated: one point stands for each curve or surface of them",
    Gap.DEPENDENT: "the equations are dependent, so their solutions may form a curve or a surface",
    Gap.SUBDIVISION: "subdivision did not cover the whole domain; a smaller, bounded one would help",
    Gap.SEAM: "points on a kink, or on the edge of the domain, were not examined",
    Gap.UNPLACED: "a solution could not be placed inside or outside the domain",
    Gap.TOO_CLOSE: "two solutions could not be told apart",
    Gap.SIDE_CONDITION: "a step in solving the equations needs a condition that was not proved",
    Gap.THIN: say(
        "the domain has no interior. Only points where the whole gradient is 0 are listed, and $f$ may be least or "
        "greatest elsewhere. Write what leaves it so as an equation in {}",
        ON,
    ),
    Gap.IRREGULAR: say(
        "the constraints are not shown to be smooth with independent gradients. Where they are not, $f$ may be least "
        "or greatest with no multipliers"
    ),
}
_DEPENDENT = "Open: at {} the gradients of the constraints are dependent, so $f$ may be least or greatest there too."
_LATE = "Time ran out."
_MAX_NOTES = 12
_AT_LEISURE = 12
"""After so many points, one that the Hessian does not classify waits until the list is finished."""
_PAUSE = 0.5
"""The least time between offers of the points so far."""
_TO_HAND_OVER = 0.0006
"""About the time that each point takes to reach the caller."""


@counting_reading
def critical_points(
    f: Any, *, variables: Any = None, parameters: Any = None, on: Any = None, timeout: float = DEFAULT_TIMEOUT
) -> CriticalPoints:
    """The points of the domain where ∇f = 0, each classified as a local minimum, a local maximum or a saddle.

    Equations in `on` are constraints: the points are then those of Lagrange's method, with their `.multipliers`.

    >>> critical_points("x1^3 + x1*x2 - x2^2")
    [<maximum at x1 = -1/6, x2 = -1/12>, <saddle at x1 = 0, x2 = 0>] (complete)
    """
    objective = with_variables(f, variables, parameters, on)
    nothing = CriticalPoints(notes=(_LATE,))
    return within(timeout, nothing, _find, objective, stopped=lambda found, cause: replace(found, notes=(cause,)))


def _find(budget: Budget, objective: Objective) -> CriticalPoints:
    require_points(parameters_only(objective.domain, objective.variables), objective.domain)
    inquiry = _Inquiry(budget, _with_fixed_parameters(objective))
    try:
        return inquiry.answer()
    except OutOfTime:
        inquiry.offer(late=True)
        raise


class _Inquiry:
    """One call. It describes each point as it is found, so that the list so far can be offered at any time."""

    def __init__(self, budget: Budget, objective: Objective) -> None:
        self._budget, self._objective = budget, objective
        self._f, self._summed = _functions(objective)
        self._multipliers = multipliers_for(self._f, canonical)
        whole = lagrangian(self._f, self._multipliers) if self._multipliers else self._f
        self._survey = ScoutedSurvey(budget, whole, self._multipliers)
        self._survey.tell = self._add
        self._described: dict[Location, CriticalPoint] = {}
        self._notes: tuple[str, ...] = (_LATE,)
        self._no_others: Theorem | None = None
        self._next_offer = time.monotonic() + _PAUSE / 5

    def answer(self) -> CriticalPoints:
        survey = self._survey
        first = None if self._multipliers else survey.first()
        if first is not None:
            self.offer()
        if first is not None and (alone := survey.alone(first, self._summed)) is not None:
            self._complete(alone)
            return self._so_far()
        survey.scout(False)
        if len(survey.sighted) > (first is not None):
            self.offer()
        self._exhaust()
        if not self._no_others:
            survey.guess()
            survey.scout(True)
            may_be_convex = first is None and not self._multipliers and len(points := survey.listed()) == 1
            if may_be_convex and Gap.THIN not in survey.gaps:
                self.offer()
                if (alone := survey.alone(points[0], self._summed)) is not None:
                    self._complete(alone)
        for most, point in itertools.product((None, HEAVY), survey.listed()):
            if self._described[point].kind is Kind.UNKNOWN:
                self._offer_if_due()
                self._described[point] = replace(self._described[point], theorem=self._kind(point, most))
        return self._so_far()

    def _exhaust(self) -> None:
        """Solve the equations, and show that they have no other solutions or note why not."""
        survey, whole = self._survey, self._survey.f
        steps = survey.solve()
        claim, singular = OnlyCritical(whole, tuple(survey.listed())), list[Location]()
        only = None if steps is None else survey.exhausted(claim, steps)
        if self._multipliers:
            is_regular, singular = regular(survey.side, constrained := OnlyConstrained(self._f, claim))
            only = survey.side.by(constrained, IndependentConstraints()) if is_regular else None
            if not is_regular and not singular:
                survey.gaps[Gap.IRREGULAR] = None
        kinds = _assumed_equations(self._objective)
        if is_thin(survey.side, self._f.variables, Domain(tuple(c for c in whole.domain.conditions if c not in kinds))):
            survey.gaps[Gap.THIN] = None
        elif only is not None:
            self._complete(only)
            return
        places = (located(point, names=self._f.variables) for point in singular[:_MAX_NOTES])
        self._notes = (*(say(_DEPENDENT, place) for place in places), *_notes(survey))

    def _complete(self, theorem: Theorem) -> None:
        self._no_others, self._notes = theorem, (*_corners(self._survey), *remarks(theorem))
        self._next_offer = 0

    def _kind(self, point: Location, most: Effort | None, hastily: bool = False) -> Theorem:
        if not self._multipliers:
            return self._survey.kind(point, most, hastily)
        claim, side = IsCritical(self._survey.f, point), self._survey.side
        return constrained_kind(side, self._f, claim, most) or side.known[claim]

    def _add(self, point: Location) -> None:
        theorem = self._kind(point, None, hastily=len(self._described) >= _AT_LEISURE)
        self._described[point] = _described(theorem, point, self._objective, self._f, self._survey.f)
        if self._budget.remaining < _TO_HAND_OVER * len(self._described) - _PAUSE / 2:
            raise OutOfTime
        self._offer_if_due()

    def _offer_if_due(self) -> None:
        if time.monotonic() >= self._next_offer:
            self.offer()

    def offer(self, late: bool = False) -> None:
        start = time.monotonic()
        if late and _LATE not in self._notes:
            self._notes += (_LATE,)
        self._budget.offer(self._so_far())
        self._next_offer = start + max(_PAUSE, 12 * (time.monotonic() - start))

    def _so_far(self) -> CriticalPoints:
        points = tuple(self._described[point] for point in self._survey.listed() if point in self._described)
        formula = say("${}$", brief(self._survey.f.term)) if self._multipliers else None
        return CriticalPoints(points, self._notes, self._no_others, formula)


def _functions(objective: Objective) -> tuple[Function, Function | None]:
    """f as a formula and, for a model, as a finite sum."""
    kinds = _assumed_equations(objective)
    on = _with_equations(Domain(tuple(c for c in objective.on.conditions if c not in kinds)))
    f = Function(objective.term, objective.variables, objective.parameters, (*objective.conditions, *kinds), on)
    if (summed := objective.function).mean is None or f.domain.kinds or on != objective.on:
        return f, None
    return written_out(summed), summed


def _assumed_equations(objective: Objective) -> list[Condition]:
    """An equation by which a variable's symbol is an integer only restricts the list. It is no constraint."""
    return [c for c in assumed({x: objective.symbols[x] for x in objective.variables}) if c.relation == "=="]


def _with_equations(on: Domain) -> Domain:
    """With one equation in place of two opposite inequalities, and none that only repeats another."""
    kept: list[Condition] = []
    for c in on.conditions:
        if c.relation == ">=" and not c.when and Condition(-c.term, ">=") in on.conditions:
            c = Condition(c.term, "==")
        equations = (e.term for e in kept if e.relation == "==" and not e.when and e.free == c.free)
        is_plain = c.relation == "==" and c.free and not c.when and not conditions_of(c.term)
        if not is_plain or not any(normal(c.term / e).rational for e in equations):
            kept.append(c)
    return Domain(tuple(kept))


def _notes(survey: Survey) -> tuple[str, ...]:
    doubt = "Open: {} is left out, since it needs {}, which may fail there."
    doubts = (say(doubt, located(point), condition) for point, condition in list(survey.doubts.items())[:_MAX_NOTES])
    return *doubts, *(say("Open: {}.", _GAPS[gap]) for gap in survey.gaps), *_corners(survey)


def _corners(survey: Survey) -> list[Text]:
    places = (dict(corner.coordinates).popitem() for corner in survey.without_slope)
    return [say("$f$ has no derivative at ${} = {}$.", var(name), shown(value)) for name, value in places]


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


def _described(theorem: Theorem, point: Location, objective: Objective, f: Function, whole: Function) -> CriticalPoint:
    """`whole` is f, or its Lagrangian."""
    values = dict(point.coordinates)
    if not point.box:
        try:
            value = value_at(f.term, values)
        except (Undecided, DomainError):  # A branch may be undefined where no parameter takes it.
            value = substitute(f.term, values)
        *numbers, height = map(objective.to_sympy, (*map(values.__getitem__, whole.variables), tidied(value, f.domain)))
    else:
        box, moved = site_of(whole, point).box, {x: value for x, value in values.items() if value is not var(x)}
        digits = Digits(point.system, box, [substitute(slope, moved) for slope in gradient(whole.term, sorted(box))])
        terms = (*map(values.__getitem__, whole.variables), substitute(f.term, moved))
        *numbers, height = (_in_digits(term, digits, set(box), objective) for term in terms)
    named, size = list(zip(whole.variables, numbers, strict=True)), len(f.variables)
    return CriticalPoint(Point(named[:size]), height, not point.box, theorem, Point(named[size:]))


def _in_digits(term: Term, digits: Digits, unknowns: set[str], objective: Objective) -> sympy.Expr:
    """A float, or a formula in the parameters whose other parts are floats."""
    floats: dict[sympy.Symbol, sympy.Float] = {}

    def named(part: Term) -> Term:
        value = digits.enclose(part, 10 * DIGITS // 3 + 8)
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

    formula = transform(term, rule)
    return floats.popitem()[1] if term.free <= unknowns else objective.to_sympy(formula).xreplace(floats)
