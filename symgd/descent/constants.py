"""The curvature constants that a run relies on."""

from __future__ import annotations

from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.inputs.objective import Objective
from symgd.kernel.theorems import AtMost, Theorem
from symgd.results.bound import Bound
from symgd.search.descent.hypotheses import finite_ends


def proved_smoothness(objective: Objective, timeout: float) -> Bound | None:
    """β, or None where it has no meaning, as on a domain that is not convex."""
    from symgd.checks.curvature import smoothness

    try:
        return smoothness(objective, timeout=timeout)
    except (DomainError, LimitError, Undecided):
        return None


def upper_end(beta: Bound | None) -> Theorem | None:
    """The theorem behind a finite upper end."""
    return next(iter(finite_ends(beta.theorems, AtMost)), None) if beta else None
