"""A descent, as users hold it."""

from __future__ import annotations

import csv
import io
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import Undecided
from symgd.core.files import write_atomically
from symgd.descent.audit import audit
from symgd.descent.convergence import convergence
from symgd.descent.course import Course
from symgd.descent.endings import ending, warnings
from symgd.descent.numbers import brief
from symgd.descent.outlook import Convergence
from symgd.descent.table import Table, tabulate
from symgd.results.display import Drawn, Picture
from symgd.results.verdict import Verdict

if TYPE_CHECKING:
    import numpy as np


class Run(Course, Drawn):
    """The course of a descent, with why it ended and what the theorems say of it."""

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
