"""Hands a run to the kernel, which decides the descent inequality for it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from symgd.core.errors import InputError
from symgd.core.workers import seconds_in, within
from symgd.descent.constants import proved_smoothness
from symgd.descent.sizes import Backtracking, Fixed, Scheduled
from symgd.inputs.values import constant
from symgd.kernel.descent import expectation, steps
from symgd.results.verdict import Verdict

if TYPE_CHECKING:
    from symgd.descent.run import Run

_DIRECT_WORK = 1_000_000
"""The operations worth spending on single steps, when a proved β covers them all."""
_COORDINATES_A_SECOND = 50_000
"""More than the kernel can get through, so no more are handed to it."""


def audit(run: Run, beta: Any, timeout: float) -> Verdict:
    deadline = time.monotonic() + seconds_in(timeout)
    if run.plan.batch is not None:
        return _in_expectation(run, beta, deadline)
    if beta is not None:
        raise InputError("the descent lemma has no β in it; beta is for the audit of an SGD run")
    trace, sizes, landscape = run.trace, run.plan.sizes, run.trace.landscape
    work = run.steps * landscape.size * landscape.operations
    if work > _DIRECT_WORK // 10 and isinstance(sizes, Backtracking):
        return sizes.vetted.verdict(run.steps)
    if work > _DIRECT_WORK * (1 if run.smoothness else 3) and isinstance(sizes, Fixed) and landscape.unconstrained:
        smoothness = run.smoothness or proved_smoothness(run.objective, _left(deadline) / 2)
        verdict = steps.audit_by_smoothness(landscape, smoothness, sizes.size, run.steps) if smoothness else None
        if verdict is not None:
            return verdict
    attempted = run.stopped_by in ("diverged", "left_domain") and isinstance(sizes, Fixed)
    points = [(trace.exact(t), sizes.exact(t + 1)) for t in range(min(run.steps + attempted, _most(run, deadline)))]
    late = Verdict.unknown(steps.claim(run.steps), "Time ran out; raise timeout.")
    return within(_left(deadline), late, steps.audit, landscape, trace.bits, points, run.steps)


def _in_expectation(run: Run, beta: Any, deadline: float) -> Verdict:
    trace, stated = run.trace, expectation.claim(run.steps)
    assert trace.sampled is not None and run.plan.batch is not None
    given = None if beta is None else constant(beta, "beta")
    smoothness = proved_smoothness(run.objective, _left(deadline) / 2)
    bound = given or (None if smoothness is None else steps.finite(smoothness.upper))
    if bound is None:
        return Verdict.unknown(stated, "No finite β is proved for f; give one to test, as in audit(beta=10).")
    work = expectation.work(trace.landscape, trace.sampled, run.plan.batch.size)
    if expectation.covered(trace.landscape, bound, smoothness):
        count = min(run.steps, 0 if work is None else _DIRECT_WORK // work)
        chosen = [1 + k * run.steps // count for k in range(count)]
    elif work is None:
        return Verdict.unknown(stated, "β is not proved everywhere, and there are too many batches to average over.")
    else:
        chosen = list(range(1, 1 + min(run.steps, _most(run, deadline) // 10)))
    sizes = run.plan.sizes
    eta = sizes.formula.term if isinstance(sizes, Scheduled) else sizes.exact(1)
    points = {t: (trace.exact(t - 1), eta) for t in chosen}
    job = ((trace.landscape, trace.sampled), run.plan.batch.size, bound, smoothness, trace.bits, points, run.steps)
    return within(_left(deadline), Verdict.unknown(stated, "Time ran out; raise timeout."), expectation.audit, *job)


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)


def _most(run: Run, deadline: float) -> int:
    return int(min(_left(deadline), 100) * _COORDINATES_A_SECOND) // run.trace.width + 10
