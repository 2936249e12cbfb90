"""The jobs behind a Taylor polynomial's bounds. Each runs within a time limit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy

from symgd.calculus.jets import derivatives
from symgd.checks.eigenvalues import DIGITS, to_float
from symgd.checks.local import prover, written
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision, to_ball
from symgd.core.bound import Bound
from symgd.core.budget import Budget
from symgd.core.conditions import Condition
from symgd.core.constants import enclosure
from symgd.core.domain import Domain, Span
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.formula import Formula
from symgd.core.printing import brief
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ONE, ZERO, Term, num
from symgd.core.verdict import Status, Verdict
from symgd.kernel.intervals import evident
from symgd.kernel.joints import sign_on
from symgd.kernel.points import sign, value_at
from symgd.kernel.taylor_bounds import ERROR, ESTIMATE, Helpers, crossing, error_bounds, lagrange_bounds, vanishes
from symgd.search.closed_forms import exact_zeros, inverted, shorter
from symgd.syntax.objective import Objective

SHARE = "share of the way"
_UNIT = Domain(Span(ZERO, ONE, True, True).conditions(SHARE))


def error(budget: Budget, objective: Objective, remainder: Term, order: int) -> Bound:
    if not _is_defined(budget, objective):
        return Bound(ERROR, sympy.S.Zero, reasons=(f"f was not shown to be defined on {objective.on}.",))
    return _last(budget, error_bounds(remainder, objective.domain, order, _helpers(budget)))


def lagrange(budget: Budget, objective: Objective, term: Term, centre: Mapping[str, Term], order: int) -> Bound:
    try:
        if not _is_defined(budget, objective):
            raise Undecided(f"f was not shown to be defined on {objective.on}")
        region = _hull(objective, centre)
        for condition in objective.conditions:
            _require(budget, condition, region, f"f is undefined between {written(centre)} and the domain")
        return _last(budget, lagrange_bounds(term, centre, objective.variables, order, region, _helpers(budget)))
    except Undecided as problem:
        return Bound(ESTIMATE, sympy.S.Zero, reasons=(f"{problem}.",))


def check(
    budget: Budget, objective: Objective, polynomial: Term, remainder: Term, order: int, bound: Formula, wording: str
) -> Verdict:
    from symgd.checks.deciding import decide

    if not _is_defined(budget, objective):
        return Verdict.unknown(wording, f"f was not shown to be defined on {objective.on}.")
    try:
        for condition in bound.conditions:
            _require(budget, condition, objective.domain, "the bound is undefined on part of the domain")
    except Undecided as problem:
        return Verdict.unknown(wording, f"{problem}.")
    claim = Condition(bound.term - apply("abs", remainder), ">=")
    verdict = decide(budget, claim, objective.domain, wording)
    return replace(verdict, reasons=(f"T{order} = {brief(polynomial)}.", *verdict.reasons))


def intermediate(
    budget: Budget,
    term: Term,
    remainder: Term,
    variables: Sequence[str],
    order: int,
    segment: Mapping[str, Term],
    end: Mapping[str, Term],
) -> tuple[Term, bool]:
    """The share of the way along `segment` at which Lagrange's form is the remainder, and whether that is exact."""
    given = {name: value for name, value in end.items() if name not in variables}
    along = substitute(term, given | dict(segment))
    gap = derivatives(along, [SHARE], order + 1, sign_on(_UNIT)).get((order + 1,), ZERO) - value_at(remainder, end)
    if names := sorted(gap.free - {SHARE}):
        raise InputError(f"the intermediate point depends on {', '.join(names)}: give a value in the point")
    if vanishes(gap, along, {SHARE: HALF}):
        return HALF, True
    if (bracket := crossing(gap, along, SHARE, DIGITS + 15)) is None:
        raise DomainError(
            f"no intermediate point was found; Taylor's theorem needs f to have {order + 1} derivatives all the way"
        )
    low, high = bracket
    budget.offer((num(low), False))
    with precision(8 * DIGITS):
        near = {SHARE: to_ball(low)}
        for guess in (*inverted(gap, SHARE), *(point[SHARE] for point in exact_zeros([gap], near))):
            if ball(guess) >= to_ball(low) and ball(guess) <= to_ball(high) and vanishes(gap, along, {SHARE: guess}):
                return guess, True
    return num(low), False


def rounded(constant: Term) -> sympy.Float:
    return to_float(enclosure(constant, 4 * DIGITS))


def _helpers(budget: Budget) -> Helpers:
    return Helpers(exact_zeros, shorter, prover(budget))


def _last(budget: Budget, bounds: Iterator[Bound]) -> Bound:
    for bound in bounds:
        budget.offer(bound)
        budget.check()
    return bound


def _is_defined(budget: Budget, objective: Objective) -> bool:
    from symgd.checks.deciding import require_defined

    return require_defined(Budget(budget.remaining), objective)


def _require(budget: Budget, condition: Condition, domain: Domain, otherwise: str) -> None:
    from symgd.checks.deciding import decide

    if not evident(condition, domain):
        verdict = decide(Budget(budget.remaining), condition, domain, str(condition))
        if verdict.witness is not None:
            where = ", ".join(f"{name} = {value}" for name, value in verdict.witness.points[0].items())
            raise DomainError(f"{otherwise}: it needs {condition}, which fails at {where}")
        if verdict.status is not Status.PROVED:
            raise Undecided(f"{condition} was not shown to hold on {domain}")


def _hull(objective: Objective, centre: Mapping[str, Term]) -> Domain:
    """The smallest box that holds the box of the domain and the centre, with the domain's other parameters."""
    conditions = [c for c in objective.domain.conditions if c.free.isdisjoint(objective.variables)]
    for name in objective.variables:
        span = objective.domain.span(name)
        if centre[name].free:
            raise Undecided("Lagrange's bound needs a point that is a number")
        if span.low is not None and sign(centre[name] - span.low) != 1:
            span = replace(span, low=centre[name], low_open=False)
        if span.high is not None and sign(span.high - centre[name]) != 1:
            span = replace(span, high=centre[name], high_open=False)
        conditions += span.conditions(name)
    return Domain(tuple(conditions))
