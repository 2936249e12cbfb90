"""The record of a descent."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy

from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import Undecided
from symgd.core.files import write_atomically
from symgd.descent.audit import audit
from symgd.descent.endings import ending, warnings
from symgd.descent.numbers import Real, brief, real
from symgd.descent.sizes import Fixed, Scheduled, size_at
from symgd.descent.stepping import Plan
from symgd.descent.table import Table, tabulate
from symgd.descent.trace import Lazy, Trace
from symgd.inputs.objective import Objective
from symgd.results.bound import Bound
from symgd.results.display import Drawn, Picture
from symgd.results.verdict import Point, Verdict
from symgd.symbolic.conversion import to_sympy
from symgd.wording.phrases import shown
from symgd.wording.text import say

if TYPE_CHECKING:
    import numpy as np

    from symgd.descent.outlook import Convergence


@dataclass(frozen=True, repr=False, eq=False)
class Run(Drawn):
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

    @property
    def stop_reason(self) -> str:
        """Why the run ended, in words."""
        return ending(self)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Why the last point should not be taken for a minimiser, if it should not."""
        return tuple(warnings(self))

    @property
    def picture(self) -> Picture:
        return Picture("descent", self)

    def audit(self, *, beta: Any = None, timeout: float = DEFAULT_TIMEOUT) -> Verdict:
        """The descent lemma for the exact step from each iterate; for SGD, the inequality that holds in expectation.

        `beta` is the constant in SGD's inequality, by default the proved one.
        """
        return audit(self, beta, timeout)

    def convergence(self, *, timeout: float = DEFAULT_TIMEOUT) -> Convergence:
        """The theorem for this run, a verdict on each hypothesis, and the guaranteed gap beside the observed one."""
        from symgd.descent.convergence import convergence

        return convergence(self, timeout=timeout)

    def table(self, rows: int = 6) -> Table:
        """A few steps, each with the decrease η‖∇f‖² that the linearization predicts beside the actual one."""
        return tabulate(self, rows)

    def to_numpy(self) -> np.ndarray:
        """The points as floats, one to a row."""
        import numpy as np

        return np.array([float(number) for number in self.trace.numbers]).reshape(-1, len(self.variables))

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write every point and value at full precision to a file, or without one return the text."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        # A spreadsheet would run a name that begins like a formula.
        writer.writerow(["step", *("'" * (name[:1] in "=+-@\t\r") + name for name in self.variables), "value"])
        writer.writerows((t, *row[0], row[1]) for t, row in enumerate(zip(self.points, self.values, strict=True)))
        if path is None:
            return text.getvalue()
        write_atomically(Path(path), text.getvalue().encode())
        return None

    def __repr__(self) -> str:
        coordinates = [brief(x, 6) for x in self.point[:5]]
        point = ", ".join(coordinates if len(coordinates) < 5 else [*coordinates[:3], "…"])
        steps = f"{self.steps:,} step{'s' * (self.steps != 1)}"
        try:
            value = brief(self.value, 6)
        except Undecided:
            value = "?"
        return f"<run of {steps} to ({point}), f = {value}, stopped by {self.stopped_by}>"

    def __str__(self) -> str:
        method = "SGD" if self.plan.batch else "Gradient descent"
        lines = [f"{method} at {self.digits} digits, {self.step_reason}", self.table(), self.stop_reason]
        return "\n".join([*lines, *self.warnings])
