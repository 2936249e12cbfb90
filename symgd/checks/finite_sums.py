"""Questions about a model that its structure answers, without writing out its rows."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from symgd.algebra.points import sign
from symgd.checks.local import prover
from symgd.core.budget import DEFAULT_TIMEOUT, Budget, OutOfTime
from symgd.core.errors import DomainError, InputError, LimitError
from symgd.core.terms import Term
from symgd.core.workers import within
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.kernel.models import finite_sums, minimisers, row_bounds
from symgd.results.bound import Bound
from symgd.results.verdict import Verdict
from symgd.search.models.links import Regression, regression
from symgd.search.models.margins import Margins, monotone
from symgd.search.models.separation import Balance, separate
from symgd.search.models.steepest import steep_directions, steep_starts
from symgd.symbolic.conversion import from_sympy
from symgd.wording.decimals import decimal
from symgd.wording.phrases import shown

T = TypeVar("T")
_SHORT = 12
"""Up to this many rows, the sum written out may give an exact constant where one row gives only bounds."""
_TOO_LONG = "One row's loss does not settle this, and the data is too long to write out. Try a sample of the rows."


def check_minimiser(model: FiniteSum, timeout: float = DEFAULT_TIMEOUT) -> Verdict:
    """Whether logistic regression has a minimiser. When the data is separable, the witness holds the direction.

    Separation is also found for any other loss that falls steadily with a linear score.
    """
    if not isinstance(model, FiniteSum):
        raise InputError("check_minimiser takes a model, such as logistic(X, y); for a formula, use critical_points")
    return within(timeout, Verdict.unknown(minimisers.CLAIM, "Time ran out."), has_minimiser, model)


def has_minimiser(budget: Budget, model: FiniteSum) -> Verdict:
    known = regression(model)
    margins = monotone(model, prover(budget)) if known is None else None if known.signs is None else Margins.of(known)
    if margins is None:
        scope = "This test is for a loss that falls steadily with a linear score, like the logistic one."
        return Verdict.unknown(minimisers.CLAIM, scope)
    margins = margins.within(model)
    for evidence in separate(margins.rows, budget, margins.walls):
        if not isinstance(evidence, Balance):
            verdict = minimisers.accept_separation(margins, model.variables, evidence)
        elif known is not None and not model.on.conditions:
            verdict = minimisers.accept_overlap(known, evidence.base, evidence.extra)
        else:
            return Verdict.unknown(
                minimisers.CLAIM,
                "No direction that the domain allows separates the classes, "
                "which settles it only for the logistic loss without constraints.",
            )
        if verdict is not None:
            return verdict
    return Verdict.unknown(minimisers.CLAIM, "Neither a separating direction nor balancing weights were confirmed.")


@dataclass(frozen=True)
class Formulas:
    """How the curvature of a plain formula is settled; a model asks this about one row, or about itself when short."""

    convex: Callable[[Budget, Objective], Verdict]
    bound: Callable[[Budget, Objective, str], Bound]
    """Takes the name of the constant: β, μ or L."""


def model_verdict(
    budget: Budget, model: FiniteSum, beta: Term | None, claim: str, formulas: Formulas
) -> Verdict | None:
    """Whether the model is β-smooth or, without a β, convex. None leaves the question to the sum written out."""
    verdict = None
    if _is_plain(model) and (beta is None or not beta.free):
        known = regression(model)
        wording = claim + (f" on {model.on}" if model.on.conditions else "")
        if beta is not None:
            verdict = _smooth(budget, model, known, beta, wording, formulas)
        elif known is not None:
            verdict = finite_sums.convex(known, wording)
        elif model.quadratic is None:
            unsettled = Verdict.unknown(claim)
            verdict = row_bounds.convex_by_rows(model, lambda f: _part(budget, unsettled, formulas.convex, f), wording)
    if verdict is None and not _can_be_written(model):
        return Verdict.unknown(claim, _TOO_LONG)
    return verdict


def model_bound(budget: Budget, model: FiniteSum, name: str, formulas: Formulas) -> Bound | None:
    """β, μ or L of the model. None leaves the question to the sum written out."""
    bound = _structural_bound(budget, model, name, formulas) if _is_plain(model) else None
    if bound is None:
        return None if _can_be_written(model) else Bound(name, reasons=(_TOO_LONG,))
    if bound.exact is None and model.rows <= _SHORT and len(model.variables) <= 3:
        budget.offer(bound)
        written_out = _part(budget, bound, formulas.bound, Objective(model), name)
        return bound if written_out.exact is None else written_out
    return bound


def model_descent(
    budget: Budget, model: FiniteSum, step: Term | None, claim: str, formulas: Formulas
) -> Verdict | None:
    """The descent lemma for a step of at most 1/β, which is the default. None leaves it to the sum written out."""
    bound = _structural_bound(budget, model, "β", formulas) if _is_plain(model) else None
    beta = None if bound is None or bound.upper.is_infinite else from_sympy(bound.upper).term
    if bound is not None and beta is not None and sign(beta) == 1 and not (step and step.free):
        size = step or 1 / beta
        wording = f"{claim} with step {shown(size) if step else f'1/β ≈ {decimal(size)}'}"
        if (verdict := row_bounds.accept_descent(bound, size, wording)) is not None:
            return verdict
        if (known := regression(model)) is not None:
            for start in steep_starts(known):
                budget.check()
                if (verdict := finite_sums.accept_failing_start(model, known, start, size, wording)) is not None:
                    return verdict
    return None if _can_be_written(model) else Verdict.unknown(claim, _TOO_LONG)


def _structural_bound(budget: Budget, model: FiniteSum, name: str, formulas: Formulas) -> Bound | None:
    """Its upper end for β holds on all of ℝᵈ, whatever box is asked about."""
    known = regression(model)
    if known is not None:
        anywhere = known.signs is None or not model.on.conditions
        if anywhere or (name != "μ" and finite_sums.holds_origin(model)):
            value, reasons = (finite_sums.least_curvature if name == "μ" else finite_sums.largest_curvature)(known)
            return finite_sums.as_bound(name, value, *reasons)
    if model.linear is None or model.quadratic is not None:
        return None
    return row_bounds.bound_by_rows(
        model,
        name,
        lambda f: _part(budget, Bound("β"), formulas.bound, f, "β"),
        lambda f: _part(budget, Bound("μ"), formulas.bound, f, "μ"),
    )


def _smooth(
    budget: Budget, model: FiniteSum, known: Regression | None, beta: Term, claim: str, formulas: Formulas
) -> Verdict | None:
    bound = _structural_bound(budget, model, "β", formulas)
    if bound is not None and (verdict := row_bounds.accept_within(bound, beta, claim)) is not None:
        return verdict
    if known is not None and finite_sums.holds_origin(model):
        for direction in steep_directions(known):
            if (verdict := finite_sums.accept_steeper(model, known, beta, direction, claim)) is not None:
                return verdict
    return None


def _is_plain(model: FiniteSum) -> bool:
    """Whether f has no parameters, is defined everywhere, and is asked about on a box with an inside."""
    if model.parameters or model.on.others or not model.variables:
        return False
    if any(span.low and span.high and sign(span.high - span.low) != 1 for span in model.on.spans.values()):
        return False
    return not (model.loss_conditions or model.regularizer_conditions) or regression(model) is not None


def _can_be_written(model: FiniteSum) -> bool:
    try:
        return bool(model.term and model.domain)
    except LimitError:
        return False


def _part(budget: Budget, fallback: T, job: Callable[..., T], *args: Any) -> T:
    """A question about a part, on half of the time that is left. Its answers so far are not the model's."""
    answers = [fallback]
    with contextlib.suppress(OutOfTime, DomainError):
        return job(Budget(budget.remaining / 2, answers.append), *args)
    return answers[-1]
