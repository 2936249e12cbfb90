"""The numbers of a descent, which its words, its audit and its convergence report are made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy

from symgd.descent.numbers import Real, brief, real
from symgd.descent.sizes import Fixed, Scheduled, size_at
from symgd.descent.stepping import Plan
from symgd.descent.trace import Lazy, Trace
from symgd.inputs.objective import Objective
from symgd.results.bound import Bound
from symgd.results.verdict import Point
from symgd.symbolic.conversion import to_sympy
from symgd.wording.phrases import shown
from symgd.wording.text import say


@dataclass(frozen=True, repr=False, eq=False)
class Course:
    """Numbers are `mpmath.mpf` that print and compute at the run's `digits`, and a point is a tuple of them.

    Every point is kept. Values and gradients are computed from the points when they are read.
    """

    objective: Objective
    stopped_by: str
    """`gradient`, `value`, `step`, `max_steps`, `diverged`, `left_domain`, `undecided` or `interrupted`."""
    step_rule: str
    """How the step was chosen: `given`, `1/β`, `backtracking` or `schedule`."""
    smoothness: Bound | None
    """The β that was sought for the default step."""
    trace: Trace
    plan: Plan

    @property
    def variables(self) -> tuple[str, ...]:
        return self.objective.variables

    @property
    def digits(self) -> int:
        return self.trace.digits

    @property
    def engine(self) -> str:
        return self.trace.engine

    @property
    def steps(self) -> int:
        return self.trace.steps

    @property
    def start(self) -> Point:
        """Exact, as given or drawn."""
        return Point.of(dict(zip(self.variables, self.trace.start, strict=True)))

    @property
    def step(self) -> sympy.Expr | None:
        """The exact step size, or the schedule in t; None for backtracking."""
        sizes = self.plan.sizes
        if isinstance(sizes, Scheduled):
            return to_sympy(sizes.formula.term)
        return to_sympy(sizes.size) if isinstance(sizes, Fixed) else None

    @property
    def tol(self) -> sympy.Expr | None:
        return to_sympy(self.plan.tol) if self.plan.stop else None

    @property
    def points(self) -> Sequence[tuple[Real, ...]]:
        """The start, then the point after each step."""
        return Lazy(self.steps + 1, self.trace.points)

    @property
    def values(self) -> Sequence[Real]:
        return Lazy(self.steps + 1, self.trace.values)

    @property
    def gradients(self) -> Sequence[tuple[Real, ...]]:
        return Lazy(self.steps + 1, self.trace.gradients)

    @property
    def gradient_norms(self) -> Sequence[Real]:
        return Lazy(self.steps + 1, self.trace.gradient_norms)

    @property
    def step_sizes(self) -> Sequence[Real]:
        """`step_sizes[t]` leads from `points[t]` to the next."""
        sizes, bits = self.plan.sizes, self.trace.bits
        return Lazy(self.steps, lambda positions: [real(size_at(sizes, t + 1, bits), self.digits) for t in positions])

    @property
    def batches(self) -> Sequence[tuple[int, ...]] | None:
        """For SGD, the rows that each step drew, counted from 0."""
        draws = self.plan.batch
        return None if draws is None else Lazy(self.steps, lambda positions: [tuple(draws(t + 1)) for t in positions])

    @property
    def point(self) -> tuple[Real, ...]:
        return self.points[-1]

    @cached_property
    def value(self) -> Real:
        return self.values[-1]

    @cached_property
    def gradient_norm(self) -> Real:
        return self.gradient_norms[-1]

    @property
    def step_reason(self) -> str:
        """The step size and how it was chosen, in words."""
        if self.step_rule == "backtracking":
            last = say(", last $η = {}$", brief(self.step_sizes[-1])) if self.steps else ""
            return "backtracking" + last
        if isinstance(self.plan.sizes, Scheduled):
            return say("$η(t) = {}$", self.plan.sizes.formula.term)
        return say("$η = {}{}$", "1/β = " * (self.step_rule == "1/β"), shown(self.plan.sizes.exact(1)))
