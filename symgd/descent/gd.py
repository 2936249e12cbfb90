"""Gradient descent: wₜ = wₜ₋₁ − η∇f(wₜ₋₁)."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from symgd.algebra.points import sign
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import InputError, LimitError, Undecided
from symgd.core.terms import ONE, Term, num
from symgd.descent.constants import proved_smoothness
from symgd.descent.endings import has_no_end
from symgd.descent.loops import descend
from symgd.descent.numbers import MAX_DIGITS, working_bits
from symgd.descent.progress import Progress
from symgd.descent.run import Run
from symgd.descent.sizes import Backtracking, Fixed, Sizes
from symgd.descent.starts import placed, resting
from symgd.descent.stepping import Plan
from symgd.descent.trace import Trace
from symgd.inputs.objective import as_objective
from symgd.inputs.values import constant, whole
from symgd.results.ends import finite

MAX_BYTES = 4 * 10**9
"""The memory that the points of one run may take."""
MAX_COUNT = 2**63


def gradient_descent(
    f: Any,
    start: Any = None,
    step: Any = None,
    digits: int = 50,
    stop: str | None = "gradient",
    tol: Any = None,
    max_steps: int = 10_000,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    engine: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Run:
    """Descend from `start`, or from a random point of the domain that `seed` fixes.

    `step` is a positive number or `"backtracking"`. By default it is 1/β, if a finite β > 0 is proved within `timeout`,
    and otherwise found by backtracking. The run ends when ‖∇f‖ (`stop="gradient"`), the change in f (`"value"`) or the
    length of a step (`"step"`) is below `tol`, and after `max_steps` in any case. A long run shows a bar on a
    terminal or in a notebook; `progress` is False for none, or a function of the steps so far and `max_steps`.

    >>> run = gradient_descent("(x - 1/3)^2", 2, step="1/4", digits=20)
    >>> print(run.stopped_by, run.steps, run.points[1][0])
    gradient 55 1.1666666666666666667
    """
    objective = as_objective(f, variables, parameters, on)
    digits, engine = whole(digits, "digits", 1, MAX_DIGITS), checked_engine(engine)
    if stop not in ("gradient", "value", "step", None):
        raise InputError(f'stop must be "gradient", "value", "step" or None, not {stop!r}')
    tolerance = None if tol is None else positive(tol, "tol")
    backtracks = isinstance(step, str) and step.strip().lower() == "backtracking"
    size = None if step is None or backtracks else positive(step, "the step")
    max_steps = affordable(whole(max_steps, "max_steps", 0, MAX_COUNT), len(objective.variables), digits, stop is None)
    objective, landscape, point = placed(objective, start, whole(seed, "seed", 0, MAX_COUNT))
    trace = Trace(resting(landscape, point), point, digits, engine)
    trace.require_slope()

    smoothness = proved_smoothness(objective, timeout) if step is None else None
    if smoothness is not None and (beta := finite(smoothness.upper)) is not None and sign(beta) == 1:
        size = 1 / beta
    sizes: Sizes = Backtracking(objective.function, trace.bits) if size is None else Fixed(size)
    if tolerance is None:
        # A flat function needs a long step, and its gradient is small long before the point has settled.
        scale = 1 / size if stop == "gradient" and size is not None and sign(size - 1) == 1 else ONE
        tolerance = scale * num(Fraction(1, 10 ** (digits - min(5, digits // 5))))
    plan = Plan(sizes, stop, tolerance, max_steps)
    rule = "backtracking" if size is None else "1/β" if step is None else "given"
    ending = descend(trace, plan, checked_progress(progress))
    run = Run(objective, ending, rule, smoothness, trace, plan)
    if ending == stop and has_no_end(run):
        # With no minimiser, a small gradient or change is not convergence, so no rule may end the run.
        ending = descend(trace, replace(plan, stop=None), progress)
    return replace(run, stopped_by=ending)


def positive(value: Any, what: str) -> Term:
    number = constant(value, what)
    if (side := sign(number)) is None:
        raise Undecided(f"{what} must be positive, and the sign of {number} could not be settled")
    if side != 1:
        raise InputError(f"{what} must be positive, not {number}")
    return number


def checked_engine(engine: Any) -> str:
    if engine not in (None, "tuned", "mpmath"):
        raise InputError(f'engine must be "tuned", the default, or "mpmath", not {engine!r}')
    return engine or "tuned"


def checked_progress(progress: Any) -> Progress | None:
    if progress is not None and progress is not False and not callable(progress):
        raise InputError("progress must be False, or a function of the steps taken and the most that may be taken")
    return progress


def affordable(steps: int, width: int, digits: int, exactly: bool) -> int:
    """As many of the steps as fit in `MAX_BYTES`. A run that must take them all is refused if they do not."""
    most = MAX_BYTES // (max(width, 1) * (100 + working_bits(digits) // 8))
    if exactly and steps > most:
        raise LimitError(f"a run keeps every point, so this one is limited to {most:,} steps; continue from its end")
    return min(steps, most)
