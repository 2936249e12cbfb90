"""Why a run ended, and when its last point should not be trusted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from flint import arb

from symgd.calculus.germs import germ_at
from symgd.core.balls import as_ball, as_term, precision
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.descent.arithmetic import FAILURES
from symgd.descent.course import Course
from symgd.descent.numbers import GUARD_BITS, Real, binary, brief, norm, real, rounded
from symgd.descent.saddles import way_down
from symgd.descent.starts import without_limits
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.results.verdict import Status
from symgd.wording.decimals import decimal
from symgd.wording.text import say

_MEASURES = {"gradient": say("$‖∇f‖$"), "value": say("the change in $f$"), "step": "the length of the step"}
_PROBES = (1e-3, 0.1, 1, 10, 100)
"""Distances beyond the last point, as multiples of 1 + ‖w‖."""
_ROWS_A_SECOND = 2000
"""Long data gets more than the usual time to be found separable."""
_SHORT = 60
_SEPARABLE: WeakKeyDictionary[FiniteSum, bool] = WeakKeyDictionary()


def ending(run: Course) -> str:
    if run.stopped_by == run.plan.stop and not is_stuck(run):
        why: str = say("{} is below ${}$", _MEASURES[run.stopped_by], decimal(run.plan.tol, 3))
    else:
        why = {
            "max_steps": "that is the most allowed" if run.plan.stop else "as many as were asked for",
            "diverged": say("it diverged, as the next step passes $1e100$ or overflows"),
            "left_domain": say("the next step leaves the domain of $f$ or of its gradient"),
            "step": "backtracking finds no step that moves the point",
            "undecided": "the next step could not be settled at any precision that was tried",
            "interrupted": "it was interrupted",
        }[run.stopped_by]
    return say("Stopped after {:,} step{}: {}.", run.steps, "s" * (run.steps != 1), why)


def warnings(run: Course) -> Iterator[str]:
    separable = is_separable(run.objective)
    if run.stopped_by == "diverged":
        cause = (
            say("$f$ seems to have no minimum") if run.step_rule in ("1/β", "backtracking") else "try a smaller step"
        )
        yield say("The run diverged; {}.", cause)
    elif run.stopped_by == "left_domain":
        cause = (
            "the least value may be on its edge" if run.step_rule in ("1/β", "backtracking") else "try a smaller step"
        )
        yield f"The run ended where it would leave the domain; {cause}."
    elif run.stopped_by == "interrupted":
        yield "The run was interrupted before it could finish."
    elif run.stopped_by == "undecided":
        yield say("The run ended where $f$ cancels too far, or may have no gradient; write the formula in another way.")
    elif run.plan.stop:
        yield from () if separable else _unfinished(run)
    elif run.value > (first := run.values[0]) + abs(first) + 1:
        yield say("$f$ ended far higher than it began, at ${}$; try a smaller step.", brief(run.value))
    elif not run.plan.batch or (run.steps and run.point == run.points[-2]):
        with suppress(DomainError, Undecided):
            if run.gradient_norm < (tol := _tolerance(run)):
                yield from _no_minimum(run, tol)
    if separable:
        assert isinstance(run.objective, FiniteSum)
        cure = "penalise every variable" if run.objective.regularizer.free else "use a penalty lam > 0"
        yield say("The data is separable, so $f$ has no minimiser and the run cannot converge; {}.", cure)
    if run.trace.unsure_from is not None:
        yield (
            f"The iteration magnifies the least change. Each step is right, but after step {run.trace.unsure_from:,} "
            "the points may not be those of exact descent from the start; raise digits."
        )
    if _on_kink(run) and not _has_gradient(run):
        yield say("The last point is where pieces of $f$ meet, and $f$ may have no gradient there.")


def _unfinished(run: Course) -> Iterator[str]:
    slope, tol = run.gradient_norm, _tolerance(run)
    norm_is = say("$‖∇f‖ = {}$", brief(slope))
    if run.stopped_by == "max_steps":
        if isinstance(run.objective, FiniteSum) and slope < tol and _falls_on(run):
            yield _flattened(run)
        elif run.steps and run.point == run.points[-2]:
            yield say("The point no longer moves at {} digits, with {}; raise digits or tol.", run.digits, norm_is)
        else:
            yield say("The run has not converged: the gradient's norm is still ${}$.", brief(slope))
    elif slope > 10**6 * max(1, run.gradient_norms[0]):
        yield say("The gradient has grown to {}, as it does at a pole; $f$ may have no minimiser.", norm_is)
    elif _falls_on(run):
        yield _flattened(run)
    elif run.stopped_by == "gradient":
        if run.steps and run.step_sizes[-1] * slope > max(tol**0.25, 1e-6) * 10:
            yield say("The gradient is small but the steps are not; $f$ may have no minimiser.")
        else:
            yield from _no_minimum(run, tol)
    elif slope > tol**0.5 and 100 * slope > min(1, run.gradient_norms[0]):
        yield say("The change is small but the gradient is still large, {}; this may not be a minimum.", norm_is)
    else:
        yield from _no_minimum(run, max(tol, slope))


def _flattened(run: Course) -> str:
    cause = "it may have no minimiser" + ", or one on the edge of the domain" * bool(run.trace.landscape.on)
    return say("$f$ has flattened out but still falls far beyond the last point; {}.", cause)


def _tolerance(run: Course) -> Real:
    return real(rounded(run.plan.tol, run.trace.bits), run.digits)


def _no_minimum(run: Course, tol: Real) -> Iterator[str]:
    found = way_down(run.trace.gauge, run.trace.exact(run.steps), arb(binary(tol)))
    if found is not None:
        yield say("The last point is {}. Try another start.", found)


def _falls_on(run: Course) -> bool:
    """Whether f slopes down at each of a few points ahead, in the direction that the run was taking, `on` apart."""
    point, gauge = run.point, run.trace.gauge
    ahead = [a - b for a, b in zip(point, run.points[run.steps // 2], strict=True)]
    ahead = ahead if any(ahead) else [-part for part in run.gradients[-1]]

    def falls(reach: Real) -> bool:
        there = [binary(x + reach * part) for x, part in zip(point, ahead, strict=True)]
        slope = (real(part, run.digits) for part in gauge.sharp("gradient", there, jointly=True))
        return sum(a * b for a, b in zip(slope, ahead, strict=True)) < 0

    try:
        return any(ahead) and all(falls(share * (1 + norm(point)) / norm(ahead)) for share in _PROBES)
    except (*FAILURES, Undecided):
        return False


def is_stuck(run: Course) -> bool:
    """Whether backtracking gave up before the rule on the step's length fired."""
    if run.stopped_by != "step" or not run.steps:
        return run.stopped_by == "step"
    return run.step_rule == "backtracking" and run.step_sizes[-1] * run.gradient_norms[-2] >= _tolerance(run)


def has_no_end(run: Course) -> bool:
    """Whether a model's run, which a rule has stopped, is on its way to infinity or to the edge of `on`."""
    model = run.objective
    if not isinstance(model, FiniteSum) or model.quadratic is not None:
        return False
    # Separable data leaves the gradient no zero, whatever the constraints.
    return is_separable(without_limits(model)) or _falls_on(run)


def is_separable(objective: Objective) -> bool:
    """Whether it is a classifier's loss that is proved to have no minimiser."""
    if not isinstance(objective, FiniteSum) or objective.quadratic is not None or objective.linear is None:
        return False
    from symgd.checks.finite_sums import check_minimiser

    if objective not in _SEPARABLE:
        timeout = DEFAULT_TIMEOUT + objective.rows / _ROWS_A_SECOND
        _SEPARABLE[objective] = check_minimiser(objective, timeout).status is Status.REFUTED
    return _SEPARABLE[objective]


def _has_gradient(run: Course) -> bool:
    """Whether a short formula is shown to have one at the last point."""
    landscape = run.trace.landscape
    if not landscape.columns and landscape.operations <= _SHORT:
        with suppress(DomainError, LimitError, Undecided):
            point = dict(zip(landscape.variables, map(as_term, run.trace.exact(run.steps)), strict=True))
            germ_at(landscape.term, landscape.variables, point, Domain(landscape.conditions)).jet(1)
            return True
    return False


def _on_kink(run: Course) -> bool:
    point = run.trace.exact(run.steps)
    with precision(run.trace.bits):
        nearby = arb(1, arb((1, GUARD_BITS - run.trace.bits)))
        return run.trace.gauge.f.on_kink([as_ball(x) * nearby for x in point])
