"""How fast a run converges, beside what the theorem guarantees.

The axis holds logarithms, taken from exact numbers, so it reaches far below the smallest float.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import sympy
from matplotlib.ticker import FuncFormatter, MaxNLocator

from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.descent.convergence import convergence as study
from symgd.descent.numbers import binary
from symgd.descent.outlook import Convergence, Sample
from symgd.descent.run import Run
from symgd.plot import canvas
from symgd.plot.canvas import Axes
from symgd.results.verdict import Status
from symgd.wording.text import say

_SAMPLES = 120


def convergence(runs: Any, *, timeout: float = DEFAULT_TIMEOUT, ax: Axes = None) -> Axes:
    """f(w) − min f against the step, for a run or a list or dict of them, with the guarantee where one is proved.

    If min f cannot be certified, as when f is not convex, the picture is of ‖∇f(w)‖. `timeout` is for each run.
    """
    pairs = canvas.labelled(runs)
    reports = [study(run, history=_steps(run), timeout=timeout) for _, run in pairs]
    has_gaps = all(any(map(_is_measured, report.history)) for report in reports)
    ax = canvas.axes(ax)
    for index, ((label, run), report) in enumerate(zip(pairs, reports, strict=True)):
        ending = {"diverged": ": diverges", "left_domain": ": stops at the edge of the domain"}.get(run.stopped_by, "")
        steps, logs = _observed(report) if has_gaps else _slopes(run)
        style = {"color": canvas.colour(index), "marker": "o" * (len(steps) <= 50), "markersize": 4}
        ax.plot(steps, logs, label=canvas.typeset(label + ending), **style)
        promises = [(s.steps, _log10(s.guaranteed.upper)) for s in report.history if s.guaranteed]
        if has_gaps and sum(math.isfinite(log) for _, log in promises) > 1:
            name = "guaranteed on average" if run.plan.batch else "guaranteed"
            ax.plot(*np.transpose(promises), "--", color=style["color"], linewidth=1.2, label=name)
        if vanished := [t for t, log in zip(steps, logs, strict=True) if log == -math.inf]:
            said = f"too small to tell from 0, at step {vanished[0]:,}"
            on_floor = {"transform": ax.get_xaxis_transform(), "clip_on": False, "label": said}
            ax.plot(vanished[:1], [0], "v", color=style["color"], **on_floor)
    low, high = ax.get_ylim()
    if high - low < 2:
        ax.set_ylim(math.floor(low), math.ceil(high))
    last = max(1, *(run.steps for _, run in pairs))
    ax.set_xlim(-0.03 * last, 1.03 * last)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{round(power)}}}$"))
    ax.grid(alpha=0.25)
    names = {canvas.name_of(run.objective) for _, run in pairs}
    labels = ["step", say("$f(w) − min f$" if has_gaps else "$‖∇f(w)‖$")]
    note = _caveat(reports[0]) if len(reports) == 1 else ""
    return canvas.finish(ax, names.pop() if len(names) == 1 else "Convergence", labels, note)


def _steps(run: Run) -> list[int]:
    landscape = run.trace.landscape
    count = min(max(3 * 10**6 // (landscape.size * landscape.operations), 6), _SAMPLES)
    spread = [*np.linspace(0, run.steps, count), *np.geomspace(1, max(run.steps, 1), count // 4)]
    return sorted({min(round(t), run.steps) for t in spread})


def _log10(value: sympy.Expr) -> float:
    return -math.inf if value == 0 else math.log10(value.p) - math.log10(value.q) if value.is_Rational else math.nan


def _is_measured(sample: Sample) -> bool:
    gap = sample.observed
    return gap is not None and bool(gap.upper <= 2 * gap.lower)


def _observed(report: Convergence) -> tuple[list[int], list[float]]:
    """A gap whose enclosure reaches down to 0 has the logarithm −∞."""
    known = [(sample.steps, sample.observed) for sample in report.history if sample.observed]
    return [steps for steps, _ in known], [_log10(gap.lower) for _, gap in known]


def _slopes(run: Run) -> tuple[list[int], list[float]]:
    steps = _steps(run)
    norms = [binary(run.gradient_norms[t]) for t in steps]
    return steps, [math.log10(m) + e * math.log10(2) if m else -math.inf for m, e in norms]


def _caveat(report: Convergence) -> str:
    for status, words in ((Status.REFUTED, "it is false that"), (Status.UNKNOWN, "it is not proved that")):
        for name, verdict in report.hypotheses.items():
            if verdict.status is status:
                return say("No guarantee: {} {}", words, name)
    return ""
