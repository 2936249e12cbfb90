"""Whether a model has a minimiser."""

from __future__ import annotations

from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.errors import InputError
from symgd.core.function import Function
from symgd.core.workers import within
from symgd.inputs.finite_sum import FiniteSum
from symgd.kernel.models.properties import HasMinimiser
from symgd.results.verdict import Verdict
from symgd.search.models.minimisers import settle_by_margins, sided
from symgd.search.prover import Prover
from symgd.wording.text import say

TOO_LONG = "One row's loss does not settle this, and the data is too long to write out. Try a sample of the rows."
_CLAIM = say("$f$ has a minimiser")


def check_minimiser(model: FiniteSum, timeout: float = DEFAULT_TIMEOUT) -> Verdict:
    """Whether logistic regression has a minimiser. When the data is separable, the witness holds the direction.

    Separation is also found for any other loss that falls steadily with a linear score.
    """
    if not isinstance(model, FiniteSum):
        raise InputError("check_minimiser takes a model, such as logistic(X, y); for a formula, use critical_points")
    return within(timeout, Verdict.unknown(_CLAIM, "Time ran out."), has_minimiser, model.function)


def has_minimiser(budget: Budget, f: Function) -> Verdict:
    if (rows := sided(f)) is None:
        return Verdict.unknown(
            _CLAIM, "This test is for a loss that falls steadily with a linear score, like the logistic one."
        )
    if (theorem := settle_by_margins(Prover(budget), HasMinimiser(f), rows)) is None:
        return Verdict.unknown(
            _CLAIM,
            "No direction that the domain allows was shown to lower the loss for ever, "
            "which settles it only for the logistic loss without constraints.",
        )
    return Verdict.of(theorem, _CLAIM)
