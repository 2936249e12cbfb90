"""Hands a run to the kernel, which decides the descent lemma for it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from symgd.core.errors import InputError
from symgd.core.terms import subterms
from symgd.core.verdict import Verdict
from symgd.core.workers import within
from symgd.descent.constants import proved_smoothness
from symgd.descent.sizes import Fixed
from symgd.kernel import steps

if TYPE_CHECKING:
    from symgd.descent.run import Run

_DIRECT_WORK = 1_000_000
"""Steps × rows × operations. Past this, a proved β is tried first: it covers every step at once."""
_MOST_COORDINATES = 500_000
"""What is handed over for each ten seconds allowed; the kernel could not get through more."""


def audit(run: Run, beta: Any, timeout: float) -> Verdict:
    trace, sizes, began = run.trace, run.plan.sizes, time.monotonic()
    if beta is not None:
        raise InputError("the descent lemma has no β in it; beta is for the audit of an SGD run")
    landscape, stated = trace.landscape, steps.claim(run.steps)
    work = run.steps * landscape.size * sum(len(t.args) for t in subterms(landscape.term, landscape.loss))
    if work > _DIRECT_WORK and isinstance(sizes, Fixed) and landscape.unconstrained:
        smoothness = run.smoothness or proved_smoothness(run.objective, timeout / 2)
        if (
            smoothness
            and (verdict := steps.audit_by_smoothness(landscape, smoothness, sizes.size, run.steps)) is not None
        ):
            return verdict
    attempted = run.stopped_by in ("diverged", "left_domain") and isinstance(sizes, Fixed)
    count = min(run.steps + attempted, int(min(timeout, 1000) * _MOST_COORDINATES / 10) // trace.width + 1)
    taken = [(trace.exact(t), sizes.exact(t + 1)) for t in range(count)]
    late = Verdict.unknown(stated, "Time ran out; raise timeout.")
    left = max(timeout - (time.monotonic() - began), min(timeout, 0.1))
    return within(left, late, steps.audit, landscape, trace.bits, taken, run.steps)
