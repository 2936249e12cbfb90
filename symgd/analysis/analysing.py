"""The main job: every question about one function, asked in turn within one time limit."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from symgd.algebra.points import sign
from symgd.analysis.data import as_data
from symgd.analysis.findings import Findings
from symgd.analysis.screen import screen
from symgd.checks.curvature import check_convex, smoothness
from symgd.checks.deciding import require_defined
from symgd.checks.local import with_variables
from symgd.checks.row_means import too_long
from symgd.checks.taylor import Taylor, taylor
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.terms import Term
from symgd.core.workers import seconds_in, within
from symgd.descent.gd import gradient_descent
from symgd.descent.progress import Progress
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.results.display import Drawn, Picture
from symgd.results.ends import finite
from symgd.wording.text import message

T = TypeVar("T")
_ROWS = 20
_STEPS, _ROW_STEPS = 10_000, 10**7
"""By default a run takes at most so many steps, and so many steps times rows."""


class Analysis(Findings, Drawn):
    """The findings, with the ways to show them."""

    @property
    def picture(self) -> Picture:
        return self.run.picture

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON. Formulas, and exact and long numbers, are strings."""
        return as_data(self)

    def text(self, width: int = 100) -> str:
        """One screen. Long formulas and arguments are cut; the attributes hold them whole."""
        return screen(self, width)

    def __repr__(self) -> str:
        return self.text()


def analyze(
    f: Any,
    start: Any = None,
    *,
    step: Any = None,
    digits: int = 50,
    max_steps: int | None = None,
    seed: int = 0,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Analysis:
    """The derivatives, convexity, β, a Taylor polynomial, a descent from `start`, and the descent lemma at its steps.

    Without a start, one is drawn from the domain. `timeout` is shared by the proofs; `max_steps` limits the run.

    >>> found = analyze("log(1 + exp(-x)) + x^2/2", start=3)
    >>> found.convex.status, found.smoothness, found.run.stopped_by, found.audit.status
    (<Status.PROVED: 'proved'>, <β = 5/4>, 'gradient', <Status.PROVED: 'proved'>)
    """
    objective, seconds = with_variables(f, variables, parameters, on), seconds_in(timeout)
    deadline = time.monotonic() + seconds
    if max_steps is None:
        rows = objective.rows if isinstance(objective, FiniteSum) and objective.quadratic is None else 1
        max_steps = max(10, min(_STEPS, _ROW_STEPS // rows))
    # Taking no steps reports bad arguments before any time is spent on proofs.
    begun = gradient_descent(objective, start, "backtracking" if step is None else step, digits, max_steps=0, seed=seed)
    centre = dict(zip(objective.variables, begun.trace.start, strict=True)) if start is None else objective.point(start)
    if objective.on.conditions:
        within(seconds / 4, False, require_defined, objective)
    skipped: dict[str, str] = {}

    def attempt(part: str, compute: Callable[[], T]) -> T | None:
        try:
            return compute()
        except (DomainError, LimitError, Undecided) as error:
            skipped[part] = message(error)
            return None

    def share(part: float) -> float:
        return max((deadline - time.monotonic()) * part, 0.01)

    attempt("formula", lambda: _require_short(objective))
    beta = attempt("smoothness", lambda: smoothness(objective, timeout=share(0.45)))
    convex = attempt("convex", lambda: check_convex(objective, timeout=share(0.7)))
    for_audit = share(1)
    ceiling = None if beta is None or objective.parameters else finite(beta.upper)
    if step is None and ceiling is not None and sign(ceiling) == 1:
        run = gradient_descent(objective, centre, 1 / ceiling, digits, max_steps=max_steps, progress=progress)
        run = replace(run, step_rule="1/β", smoothness=beta)
    else:
        size = "backtracking" if step is None and not objective.parameters else step
        run = gradient_descent(
            objective, centre, size, digits, max_steps=max_steps, progress=progress, timeout=share(0.5)
        )
    expansion = attempt("taylor", lambda: _expansion(objective, centre))
    audit = run.audit(timeout=for_audit)
    return Analysis(objective, convex, beta, expansion, run, audit, centre, start is None, skipped)


def _require_short(objective: Objective) -> None:
    if isinstance(objective, FiniteSum) and objective.quadratic is None and objective.rows > _ROWS:
        raise LimitError(f"formulas that spell out more than {_ROWS} rows are left out; the attributes have them")


def _expansion(objective: Objective, centre: Mapping[str, Term]) -> Taylor:
    if too_long(objective, centre, 2):
        raise LimitError("left out, as its exact coefficients would spell out every row")
    return taylor(objective, centre, 2)
