"""Questions about a model that its structure answers, without writing out its rows."""

from __future__ import annotations

from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.verdict import Verdict
from symgd.core.workers import within
from symgd.kernel import minimisers
from symgd.kernel.links import regression
from symgd.search.separation import Balance, separate
from symgd.syntax.finite_sum import FiniteSum


def check_minimiser(model: FiniteSum, timeout: float = DEFAULT_TIMEOUT) -> Verdict:
    """Whether logistic regression has a minimiser. When the data is separable, the witness holds the direction."""
    return within(timeout, Verdict.unknown(minimisers.CLAIM, "time ran out"), has_minimiser, model)


def has_minimiser(budget: Budget, model: FiniteSum) -> Verdict:
    known = regression(model)
    if known is None or known.signs is None or model.on.conditions:
        return Verdict.unknown(minimisers.CLAIM, "this test is for logistic regression without constraints")
    for evidence in separate(minimisers.signed_rows(known)[1], budget):
        if isinstance(evidence, Balance):
            verdict = minimisers.accept_overlap(known, evidence.base, evidence.extra)
        else:
            verdict = minimisers.accept_separation(known, model.variables, evidence)
        if verdict is not None:
            return verdict
    return Verdict.unknown(minimisers.CLAIM, "neither a separating direction nor balancing weights were confirmed")
