"""Where the gradient is 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, overload

import sympy

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import evident
from symgd.algebra.points import value_at
from symgd.algebra.shortening import tidied
from symgd.calculus.digits import Digits
from symgd.checks.local import DIGITS, require_points, to_float, with_variables
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.function import Function
from symgd.core.rewriting import rebuild, substitute, transform
from symgd.core.terms import Term, var
from symgd.core.workers import within
from symgd.inputs.objective import Objective
from symgd.inputs.scope import Scope
from symgd.kernel.critical.locations import Location
from symgd.kernel.critical.points import HasKind, OnlyCritical, site_of
from symgd.kernel.formulas.convexity import parameters_only
from symgd.kernel.formulas.regularity import substituted
from symgd.kernel.logic import All, Each
from symgd.kernel.models.rows import written_out
from symgd.kernel.theorems import Theorem, given, infer
from symgd.results.display import Typeset
from symgd.results.verdict import Point, Verdict
from symgd.search.critical.points import Survey
from symgd.search.critical.thin import along_equations, is_thin
from symgd.search.critical.zeros import Gap
from symgd.search.effort import HEAVY
from symgd.symbolic.conversion import from_sympy
from symgd.wording.critical import located, reason, remarks
from symgd.wording.phrases import shown
from symgd.wording.text import ON, Text, joined, say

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
        "the domain has no interior, as when {} holds an equation. Only points where the whole gradient is 0 are "
        "listed, and $f$ may be least or greatest elsewhere. Solve the equation for one variable, "
        "and put that into $f$",
        ON,
    ),
}


class Kind(StrEnum):
    """Minima and maxima are local. A saddle is neither, and in one variable it is an inflection point."""

    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    UNKNOWN = "unknown"


@dataclass(frozen=True, repr=False)
class CriticalPoint:
    """A point where ∇f = 0. Unless `is_exact`, its coordinates and `value` are floats with 50 certified digits."""

    point: Point
    value: sympy.Expr
    is_exact: bool
    theorem: Theorem = field(compare=False)
    """That it is of its kind, or else that it is critical."""

    @property
    def kind(self) -> Kind:
        return Kind(self.theorem.claim.kind) if isinstance(self.theorem.claim, HasKind) else Kind.UNKNOWN

    @property
    def reason(self) -> str:
        return reason(self.theorem)

    @property
    def line(self) -> Text:
        """Its kind and its place."""
        shown = (
            say("${} = {}$", var(x), from_sympy(v).term) if self.is_exact else say("${} ≈ {}$", var(x), str(_short(v)))
            for x, v in self.point.items()
        )
        return say("{} at {}", "critical point" if self.kind is Kind.UNKNOWN else self.kind, joined(", ", shown))

    def __repr__(self) -> str:
        return f"<{self.line}>"


def _short(value: sympy.Expr) -> sympy.Expr:
    """To ten digits, or to as many as it has."""
    return min(value.evalf(10), value, key=lambda form: len(str(form)))


@dataclass(frozen=True, repr=False)
class CriticalPoints(Sequence[CriticalPoint], Typeset):
    """Critical points in ascending order. `complete` is true only if it is proved that there are no others."""

    points: tuple[CriticalPoint, ...] = ()
    notes: tuple[str, ...] = ()
    no_others: tuple[Theorem, ...] = field(default=(), compare=False)
    """That there are no others; where the domain is given by equations, also with those put into f."""

    @property
    def complete(self) -> bool:
        return bool(self.no_others)

    def certificate(self) -> str:
        """JSON text for `recheck`: each point with its kind and, if the list is complete, that there are no others."""
        theorems = [*(point.theorem for point in self.points), *self.no_others]
        if not theorems:
            raise Undecided(f"nothing was proved, so there is no certificate\n{self.explain()}")
        return Verdict.of(infer(All(tuple(t.claim for t in theorems)), Each(), given(*theorems))).certificate()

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
        lines = [say("{}: {}", point.line, point.reason) for point in self.points]
        ending = "There are no other critical points." if lines else "There are no critical points."
        return joined("\n", [*lines, ending if self.complete else "The list is not known to be complete.", *self.notes])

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
    require_points(parameters_only(objective.domain, objective.variables), objective.domain)
    objective = _with_fixed_parameters(objective)
    f, summed = _functions(objective)
    survey = Survey(budget, f)

    def described(point: Location) -> CriticalPoint:
        return _described(survey.kind(point, None), point, objective, f)

    def completed(*theorems: Theorem) -> CriticalPoints:
        return replace(found, notes=(*_corners(survey), *remarks(theorems[0])), no_others=theorems)

    if (first := survey.first()) is not None:
        budget.offer(found := CriticalPoints((described(first),), ("Time ran out.",)))
        if (alone := survey.alone(first, summed)) is not None:
            return completed(alone)
    steps = survey.solve()
    if first is not None:
        survey.include(first)
    budget.offer(found := CriticalPoints(tuple(map(described, survey.points)), _notes(survey)))
    only = None if steps is None else survey.exhausted(OnlyCritical(f, tuple(survey.points)), steps)
    if is_thin(survey.side, f.variables, f.domain):
        survey.gaps[Gap.THIN] = None
        budget.offer(found := replace(found, notes=_notes(survey)))
        if only is not None and (along := along_equations(survey)) is not None:
            found = completed(only, *along)
    else:
        found = replace(found, notes=_notes(survey)) if only is None else completed(only)
    budget.offer(found)
    if not found.complete and first is None and len(found) == 1 and (alone := survey.alone(survey.points[0], summed)):
        return completed(alone)
    for index, point in enumerate(survey.points):
        if found[index].kind is Kind.UNKNOWN:
            points = (*found[:index], replace(found[index], theorem=survey.kind(point, HEAVY)), *found[index + 1 :])
            budget.offer(found := replace(found, points=points))
    return found


def _functions(objective: Objective) -> tuple[Function, Function | None]:
    """f as a formula and, for a model, as a finite sum."""
    f = Function(objective.term, objective.variables, objective.parameters, objective.conditions, objective.on)
    if (summed := objective.function).mean is None or f.domain.kinds:
        return f, None
    return written_out(summed), summed


def _notes(survey: Survey) -> tuple[str, ...]:
    doubt = "Open: {} is left out, since it needs {}, which may fail there."
    doubts = (say(doubt, located(point), condition) for point, condition in survey.doubts.items())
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


def _described(theorem: Theorem, point: Location, objective: Objective, f: Function) -> CriticalPoint:
    values = dict(point.coordinates)
    if not point.box:
        try:
            value = value_at(f.term, values)
        except (Undecided, DomainError):  # A branch may be undefined where no parameter takes it.
            value = substitute(f.term, values)
        coordinates = Point({name: objective.to_sympy(values[name]) for name in f.variables})
        return CriticalPoint(coordinates, objective.to_sympy(tidied(value, f.domain)), True, theorem)
    box = site_of(f, point).box
    digits = Digits(point.system, box, [substitute(slope, values) for slope in gradient(f.term, sorted(box))])
    coordinates = Point({name: _in_digits(values[name], digits, set(box), objective) for name in f.variables})
    return CriticalPoint(
        coordinates, _in_digits(substitute(f.term, values), digits, set(box), objective), False, theorem
    )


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

    return objective.to_sympy(transform(term, rule)).xreplace(floats)
