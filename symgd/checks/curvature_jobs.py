"""The jobs behind convexity, β, μ and the Lipschitz constant. Each runs within a time limit."""

from __future__ import annotations

from dataclasses import replace

from symgd.checks.deciding import UNSETTLED_DOMAIN, require_defined, suggestion, verdict_of
from symgd.checks.finite_sums import TOO_LONG
from symgd.core.budget import Budget
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.function import Function
from symgd.core.terms import Term
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.kernel.formulas.bends import movable
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex, Lipschitz
from symgd.kernel.models.rows import written_out
from symgd.kernel.theorems import AtMost, Theorem
from symgd.results.bound import LATE, Bound
from symgd.results.verdict import Verdict
from symgd.search.effort import Search
from symgd.search.formulas.constants.enclosing import suited
from symgd.search.formulas.constants.parametric import enclose_formula
from symgd.search.formulas.domains import hole, is_plainly_convex, simplified
from symgd.search.models.curvature import enclose_by_rows, enclose_written, settle_by_rows, settle_written
from symgd.search.models.forms import can_be_written
from symgd.search.prover import Prover
from symgd.wording.formulas.curvature import name_of
from symgd.wording.phrases import brief_region, place, region
from symgd.wording.text import option, say
from symgd.wording.theorems import statement
from symgd.wording.topics import load_words


def convex_domain(search: Search, objective: Objective) -> tuple[Domain, bool]:
    """The domain as a reader wants it, and whether f is known to be defined on `on`. A hole raises `DomainError`."""
    defined = require_defined(search.budget, objective, search)
    simple = simplified(search, objective.domain)
    variables = objective.variables
    is_cut = any(not c.free.isdisjoint(variables) for c in simple.others)
    if is_cut and not is_plainly_convex(search, simple, variables) and (found := hole(simple, variables)):
        a, b, middle = found
        between = "a point between them" if middle is None else f"{place(middle)}, which lies between them"
        advice = suggestion(search, simple, middle)
        raise DomainError(
            f"the domain ({simple}) is not convex: it holds {place(a)} and {place(b)}, but not {between}. " + advice
        )
    return simple, defined


def _claim(f: Function, beta: Term | None) -> IsConvex | AtMost[Beta]:
    return IsConvex(f) if beta is None else AtMost(Beta(f), beta)


def decide_curvature(budget: Budget, objective: Objective, beta: Term | None, opening: str) -> Verdict:
    """Whether f is β-smooth or, without a β, convex. `opening` is the claim in words, but for its domain."""
    search, claim = Prover(budget), _claim(f := objective.function, beta)
    if f.mean is not None:
        if (theorem := settle_by_rows(search, claim)) is not None:
            return Verdict.of(theorem, opening + region(f.on))
        if not can_be_written(f):
            return Verdict.unknown(opening, TOO_LONG)
    simple, defined = convex_domain(search, objective)
    return verdict_of(settle_written(search, claim), opening + brief_region(simple), defined)


def worded(objective: Objective, beta: Term | None) -> str:
    """The `opening`, with f as it was written."""
    f = objective.function if isinstance(objective, FiniteSum) else objective.written.function
    load_words(claim := _claim(replace(f, conditions=(), on=Domain()), beta))
    return statement(claim)


def enclose_curvature(budget: Budget, objective: Objective, kind: type[Constant], formulas: bool = True) -> Bound:
    """Without `formulas`, only a quadratic's constant may depend on the parameters."""
    search, f = Prover(budget), objective.function
    if f.mean is not None:
        found = enclose_by_rows(search, kind(f), lambda theorems: budget.offer(Bound.of(kind(f), theorems, [LATE])))
        if found is not None:
            return Bound.of(
                kind(f), found, [] if found else ["No bound on the curvature of one row's loss was proved."]
            )
        if not can_be_written(f):
            return Bound.of(kind(f), (), [TOO_LONG])
    simple, defined = convex_domain(search, objective)
    if not movable(objective.variables, objective.domain):
        raise DomainError(f"{name_of(kind)} needs a variable that can move, and the domain is a single point")
    if not defined:
        return Bound.of(kind(f), (), [UNSETTLED_DOMAIN])
    where = [say("This holds{}.", brief_region(simple))] * bool(simple.conditions)

    def offer(theorems: list[Theorem]) -> None:
        notes = [*where, LATE]
        budget.offer(Bound.of(constant, theorems, notes, objective.symbols, explained=False))

    constant = kind(f)
    if not (found := enclose_written(search, constant, offer, enclose_formula) if formulas and f.parameters else []):
        constant = replace(suited(search, kind(written_out(f) if f.mean else f)), f=f)
        found = enclose_written(search, constant, offer)
    elif Bound.of(constant, found, explained=False).exact is None:
        offer(found)
        uniform = replace(constant, uniform=True)
        exact = Bound.of(uniform, overall := enclose_written(search, uniform), explained=False).exact
        if exact is not None and exact.is_finite:  # One exact number is preferred to two formulas that differ.
            constant, found = uniform, overall
    bound = Bound.of(constant, found, (), objective.symbols)
    is_open = (
        kind is not Lipschitz and bound.exact is None and (bound.upper if kind is Beta else bound.lower).is_infinite
    )
    advice = say(
        "No {} bound was proved. A bounded domain ({}) would help.", "upper" if kind is Beta else "lower", option("on")
    )
    return replace(bound, reasons=(*bound.reasons, *[advice] * bool(is_open), *where))
