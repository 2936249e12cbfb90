"""The descent lemma at every starting point."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symgd.algebra.intervals import range_on
from symgd.algebra.points import sign
from symgd.checks.curvature_jobs import enclose_curvature
from symgd.checks.deciding import TRIED, out_of_time, require_defined, verdict_of
from symgd.checks.finite_sums import TOO_LONG
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Condition
from symgd.core.errors import InputError, Undecided
from symgd.core.formula import Formula
from symgd.core.function import Function
from symgd.core.terms import Term
from symgd.core.workers import counting_reading, within
from symgd.inputs.objective import Objective, as_objective
from symgd.kernel.descent.lemma import DescentLemma
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import Beta
from symgd.results.display import Picture
from symgd.results.verdict import Verdict
from symgd.search.effort import MEDIUM, Search
from symgd.search.formulas.domains import simplified
from symgd.search.formulas.signs.counterexamples import counterexample
from symgd.search.models.forms import can_be_written
from symgd.search.models.lemma import lemma_by_rows, lemma_written, smoothness_by_rows
from symgd.search.prover import Prover
from symgd.symbolic.conversion import from_sympy
from symgd.wording.decimals import decimal
from symgd.wording.phrases import brief, place, region, shown
from symgd.wording.text import option, say


@counting_reading
def check_descent_lemma(
    f: Any,
    step: Any = None,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether f(w − η∇f(w)) ≤ f(w) − η/2·‖∇f(w)‖² for every start w in `on`. The default step η is 1/β.

    A step may leave `on`, but one to where f is undefined is a refutation.

    >>> bool(check_descent_lemma("x^2", step="1/2")), bool(check_descent_lemma("x^2", step="1/2 + 10^-30"))
    (True, False)
    """
    objective = as_objective(f, variables, parameters, on)
    size = None if step is None else objective.read(step)
    if size is not None and not size.term.free.isdisjoint(objective.variables):
        raise InputError(f"the step must be a number or a formula in the parameters, but {size.term} holds a variable")
    claim = "the descent lemma for " + objective.subject
    verdict = within(timeout, out_of_time(claim, timeout), _decide, objective, size, claim)
    options = {"step": size and size.term, "at": verdict.witness and verdict.witness.points[0]}
    return replace(verdict, picture=Picture("descent_lemma", objective, options))


def _default_step(budget: Budget, objective: Objective) -> Term:
    """One β serves all values of the parameters, unless a formula for it is positive and grows without bound."""
    spans = map(objective.domain.span, objective.parameters)
    is_boxed = all(span.bounded and not span.low_open and not span.high_open for span in spans)
    beta = enclose_curvature(Budget(budget.remaining), objective, Beta, formulas=not is_boxed)
    if beta.upper.free_symbols and not is_boxed:
        values = range_on(from_sympy(beta.upper).term, objective.domain)
        if values.bounded or not values.satisfies(">"):
            beta = enclose_curvature(Budget(budget.remaining), objective, Beta, formulas=False)
    if beta.upper.is_infinite and beta.exact is None:
        raise Undecided("no finite β was proved")
    upper = None if beta.upper.is_infinite else from_sympy(beta.upper).term
    side = 1 if upper is None or upper.free else sign(upper)
    if side is None:
        raise Undecided("β was not shown to be positive")
    if upper is None or side != 1:
        raise InputError(f"the default step 1/β needs 0 < β < ∞, and here {beta}; give a step")
    return 1 / upper


def _require_positive(search: Search, step: Formula, objective: Objective) -> bool:
    for need in (*step.conditions, Condition(step.term, ">")):
        goal = Sign(need.term, need.relation, objective.domain.where(*need.when))
        if search.insist(goal, MEDIUM) is None:
            if (point := counterexample(search.budget, goal, True)) is None:
                return False
            at = place({name: point[name] for name in need.free})
            where = say(" at {}; narrow it with {}", at, option("on")) if need.free else ""
            problem = f"{step.term} is not" if need not in step.conditions else "this one is undefined"
            raise InputError(f"the step must be positive, and {problem}" + where)
    return True


def _by_rows(search: Search, f: Function, step: Term | None, claim: str) -> Verdict | None:
    """For a finite sum, from a β that holds on all of ℝᵈ. None leaves it to the sum written out."""
    if (upper := smoothness_by_rows(search, f)) is not None and sign(upper.claim.value) == 1:
        size = step or 1 / upper.claim.value
        if (theorem := lemma_by_rows(search, DescentLemma(f, size), upper)) is not None:
            return Verdict.of(
                theorem, say("{} with step {}", claim, shown(size) if step else say("$1/β ≈ {}$", decimal(size)))
            )
    return None if can_be_written(f) else Verdict.unknown(claim, TOO_LONG)


def _decide(budget: Budget, objective: Objective, size: Formula | None, claim: str) -> Verdict:
    search, f = Prover(budget), objective.function
    if (
        f.mean
        and not (size and size.conditions)
        and (verdict := _by_rows(search, f, size.term if size else None, claim)) is not None
    ):
        return verdict
    defined = require_defined(budget, objective, search)
    try:
        size = size or Formula.of(_default_step(budget, objective))
    except Undecided:
        return Verdict.unknown(claim, say("The default step is $1/β$, and no finite $β$ was proved. Give a step."))
    defined &= _require_positive(search, size, objective)
    claim += say(" with step {}{}", brief(size.term, 40), region(simplified(search, objective.domain)))
    if (theorem := lemma_written(search, DescentLemma(f, size.term))) is None:
        return Verdict.unknown(claim, say("No $β ≤ 1/η$ was proved on a convex set that holds every step."), *TRIED)
    return verdict_of(theorem, claim, defined)
