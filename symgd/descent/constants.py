"""The curvature constants that a run relies on."""

from __future__ import annotations

from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.inputs.objective import Objective
from symgd.results.bound import Bound


def proved_smoothness(objective: Objective, timeout: float) -> Bound | None:
    """β, or None where it has no meaning, as on a domain that is not convex."""
    from symgd.checks.curvature import smoothness

    try:
        return smoothness(objective, timeout=timeout)
    except (DomainError, LimitError, Undecided):
        return None
