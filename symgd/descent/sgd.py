"""Stochastic gradient descent: wₜ = wₜ₋₁ − η(t)·g, where g is the mean of ∇fᵢ(wₜ₋₁) over a random batch of rows."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from symgd.calculus.landscape import Landscape
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.terms import ONE
from symgd.descent.draws import Draws
from symgd.descent.gd import MAX_COUNT, affordable, checked_engine, checked_progress, positive
from symgd.descent.loops import descend
from symgd.descent.numbers import MAX_DIGITS
from symgd.descent.progress import Progress
from symgd.descent.run import Run
from symgd.descent.sizes import Fixed, Scheduled
from symgd.descent.starts import placed
from symgd.descent.stepping import Plan
from symgd.descent.trace import Trace
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import as_objective
from symgd.inputs.schedule import read_schedule
from symgd.inputs.values import whole

MAX_BATCH = 10**7


def sgd(
    model: Any,
    start: Any = None,
    step: Any = "1/(10 + t)",
    steps: int = 1000,
    batch_size: int = 1,
    seed: int = 0,
    digits: int = 50,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    engine: str | None = None,
    progress: Progress | None = None,
) -> Run:
    """Take `steps` steps on a finite sum. `step` is a positive number, or a formula in t = 1, 2, ...

    Each fᵢ is one row's loss plus the regularizer. A step reads only its batch, and `seed` fixes the batches.

    >>> line = FiniteSum("(y - w*x)^2", {"x": [1, 2, 3], "y": [2, 4, 7]})
    >>> sgd(line, 0, step="1/(20 + 5t)", steps=2000)
    <run of 2,000 steps to (2.21...), f = 0.119..., stopped by max_steps>
    """
    objective = as_objective(model, variables, parameters, on)
    if not isinstance(objective, FiniteSum):
        raise InputError("sgd draws rows, so it needs a FiniteSum or a model; for a formula use gradient_descent")
    digits, engine = whole(digits, "digits", 1, MAX_DIGITS), checked_engine(engine)
    steps = affordable(whole(steps, "steps", 0, MAX_COUNT), len(objective.variables), digits, exactly=True)
    seed, sizes = whole(seed, "seed", 0, MAX_COUNT), _sizes(step)
    plan = Plan(
        sizes, None, ONE / 10**digits, steps, Draws(objective.rows, whole(batch_size, "batch_size", 1, MAX_BATCH), seed)
    )
    objective, landscape, point = placed(objective, start, seed)
    trace = Trace(landscape, point, digits, engine, Landscape.of(objective, {}, by_rows=True))
    ending = descend(trace, plan, checked_progress(progress))
    # A step tests only its own rows, so the run may have passed to where another row's loss is undefined.
    if landscape.reads_rows(landscape.conditions) and not _defined(trace, trace.steps):
        trace.keep(next(t for t in range(1, trace.steps + 1) if not _defined(trace, t)) - 1)
        ending = "left_domain"
    return Run(objective, ending, "given" if isinstance(sizes, Fixed) else "schedule", None, trace, plan)


def _sizes(step: Any) -> Fixed | Scheduled:
    formula, names = read_schedule(step)
    if others := sorted(names - {"t"}):
        raise InputError(
            f"the step is a number or a formula in t, and this one holds {others[0]}; "
            "write t for the step number, and a number for anything else"
        )
    return Scheduled(formula) if names else Fixed(positive(formula.term, "the step"))


def _defined(trace: Trace, t: int) -> bool:
    try:
        with suppress(Undecided):  # It has a value, whose digits cancel.
            trace.sharp("value", t)
    except DomainError:
        return not t
    return True
