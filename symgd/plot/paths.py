"""The path of a descent, on the graph of f, on its contours or on its surface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import BoundaryNorm, ListedColormap

from symgd.core.errors import InputError
from symgd.descent.gd import gradient_descent
from symgd.descent.numbers import brief
from symgd.descent.run import Run
from symgd.plot import canvas
from symgd.plot.canvas import ALARM, Axes, Range
from symgd.plot.rates import convergence
from symgd.plot.samples import Array, Sampled
from symgd.wording.text import say

_KINDS = {"curve": 1, "contours": 2, "surface": 2}
_DRAWN = 1500
"""A longer run is drawn as this many first steps, and as many more at even intervals."""


@dataclass(frozen=True)
class _Path:
    label: str
    run: Run
    points: Array
    framed: Array
    """The points that the view must hold."""
    escapes: bool
    refused: Array | None
    """Where the step that left the domain would have landed."""

    @staticmethod
    def of(label: str, run: Run, f: Sampled) -> _Path:
        steps = np.unique([*range(min(run.steps, _DRAWN)), *np.linspace(0, run.steps, _DRAWN).astype(int)])
        points = np.array([[float(x) for x in run.trace.held(t)] for t in steps.tolist()])
        reach = np.abs(points - points[0]).max(axis=1)
        climbs = run.value > run.values[0]
        runs_off = bool(run.warnings) and reach[-1] > 1e6 * reach[:3].max()
        if run.stopped_by == "diverged" or climbs or runs_off:
            # The view follows the first steps, and any that still went down.
            lowest = int(np.argmin(np.nan_to_num(f.value(points[:300]), nan=np.inf))) if climbs else 0
            beyond = np.flatnonzero(reach > 4 * reach[: max(lowest + 1, 3)].max())
            if beyond.size:
                count = int(beyond[0])
                count -= count == 3 and reach[2] > 30 * reach[1]
                return _Path(label, run, points, points[:count], True, None)
        refused = None
        if run.stopped_by == "left_domain" and run.step is not None and not run.plan.batch:
            refused = points[-1] - float(run.step) * np.array([float(x) for x in run.gradients[-1]])
        framed = points if refused is None or not np.isfinite(refused).all() else np.vstack([points, refused])
        return _Path(label, run, points, framed, False, refused)

    def within(self, view: Sequence[Range]) -> _Path:
        """A path that escapes, up to its first point out of view."""
        low, high = np.transpose(view)
        outside = np.flatnonzero(((self.points < low) | (self.points > high)).any(axis=1))
        if not self.escapes or not outside.size:
            return replace(self, escapes=False)
        return replace(self, points=self.points[: outside[0] + 1], framed=self.points[: outside[0]])

    @property
    def ending(self) -> str:
        steps = f"{self.run.steps:,} step{'s' * (self.run.steps != 1)}"
        if self.run.stopped_by == "left_domain":
            return f"step {self.run.steps + 1:,} would leave the domain"
        gone = f"; out of view from step {len(self.framed)}" * (self.escapes and len(self.framed) < _DRAWN)
        if self.run.stopped_by == "diverged":
            return f"diverges{gone}"
        return say("$f = {}$ after {}{}", brief(self.run.value, 4), steps, gone)


def descent(runs: Any, *, kind: str | None = None, window: Any = None, ax: Axes = None) -> Axes:
    """A run, or a list or dict of runs on one function, as a path.

    `kind` is `"curve"` in one variable, and `"contours"` or `"surface"` in two. With more variables there is no path
    to draw, and the picture is that of `convergence`. `window` is the part to show, written as `on` is.
    """
    pairs = canvas.labelled(runs)
    if kind is None and window is None and len(pairs[0][1].variables) > 2:
        return convergence(runs, ax=ax)
    f, paths, view = _scene(pairs, window)
    kind = _kind(f, kind or ("surface" if canvas.is_solid(ax) else None))
    ax = canvas.axes(ax, kind == "surface")
    labels = [path.label + ": " + path.ending for path in paths]
    note, labels = (labels[0], [""]) if len(paths) == 1 else ("", labels)
    _draw(ax, f, view, kind, paths, labels, 0)
    return canvas.finish(
        ax, canvas.name_of(paths[0].run.objective), canvas.named([*f.variables, "f"])[: 2 + canvas.is_solid(ax)], note
    )


def compare(runs: Any, *, kind: str | None = None, window: Any = None, ax: Any = None) -> Any:
    """Runs on one function side by side, in one view. `ax` is one axes for each run, and so is the result."""
    pairs = canvas.labelled(runs)
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(3.7 * len(pairs), 3.6), layout="constrained")
        ax = figure.subplots(1, len(pairs), subplot_kw={"projection": "3d"} if kind == "surface" else None)
        figure.suptitle(canvas.typeset(canvas.name_of(pairs[0][1].objective)))
    panels = np.ravel(ax)
    if len(panels) != len(pairs):
        raise InputError(f"{len(pairs)} runs need as many axes; to draw them on one, use symgd.plot.descent")
    if kind is None and window is None and len(pairs[0][1].variables) > 2:
        for panel, (label, run) in zip(panels, pairs, strict=True):
            panel.sharey(panels[0])
            convergence(run, ax=panel).title.set_text(canvas.typeset(label))
        return panels
    f, paths, view = _scene(pairs, window)
    kind = _kind(f, kind)
    for index, (panel, path) in enumerate(zip(panels, paths, strict=True)):
        _draw(canvas.axes(panel, kind == "surface"), f, view, kind, [path], [""], index)
        canvas.finish(panel, path.label, canvas.named([*f.variables, "f"])[: 2 + canvas.is_solid(panel)], path.ending)
    if kind == "curve":
        lows, highs = zip(*(panel.get_ylim() for panel in panels), strict=True)
        for panel in panels:
            panel.set_ylim(min(lows), max(highs))
    return panels


def step_sizes(
    f: Any,
    start: Any,
    steps: Sequence[Any],
    *,
    max_steps: int = 30,
    kind: str | None = None,
    window: Any = None,
    ax: Any = None,
    **options: Any,
) -> Any:
    """One descent for each step size, side by side. None stands for the default; `options` go to `gradient_descent`."""
    if isinstance(steps, str) or not np.iterable(steps):
        raise InputError('steps must be a list of step sizes, such as [0.1, "1/5", 0.41]')
    runs = [gradient_descent(f, start, step, max_steps=max_steps, **options) for step in steps]
    return compare(runs, kind=kind, window=window, ax=ax)


def _kind(f: Sampled, kind: str | None) -> str:
    fitting = [name for name, size in _KINDS.items() if size == len(f.variables)]
    if kind not in (None, *fitting) or not fitting:
        raise InputError('kind is "curve" for one variable and "contours" or "surface" for two; for more, leave it out')
    return kind or fitting[0]


def _scene(pairs: Sequence[tuple[str, Run]], window: Any) -> tuple[Sampled, list[_Path], list[Range]]:
    def identity(run: Run) -> tuple[Any, ...]:
        landscape = run.trace.landscape
        return landscape.variables, landscape.term, landscape.loss, [c.integers() for _, c in landscape.columns]

    if any(identity(run) != identity(pairs[0][1]) for _, run in pairs[1:]):
        raise InputError("these runs are on different functions; draw each on its own axes, or use plot.convergence")
    f = Sampled(pairs[0][1].trace.landscape)
    paths = [_Path.of(label, run, f) for label, run in pairs]
    # Runs that settle show the place that matters, so any other adds only its first steps, if they are near.
    settled = [path for path in paths if not path.escapes and path.run.value <= path.run.values[0]]
    framed = np.vstack([path.framed for path in settled or paths])
    firsts = np.vstack([path.framed[:5] for path in paths])
    framed = np.vstack([framed, firsts[np.abs(firsts - framed[0]).max(axis=1) <= 3 * np.ptp(framed, axis=0).max()]])
    ends = [path.points[-1] for path in settled if path.refused is None]
    spread = np.vstack([framed, *(end + 0.5 * (end - framed[0]) for end in ends)])
    view = np.array([canvas.padded(column, 0.2) for column in spread.T])
    widths = view[:, 1] - view[:, 0]
    if widths.max() < 12 * widths.min():  # Equal scales show that a step is at right angles to its contour.
        wanted = max(widths[0], 1.4 * widths[-1]) / np.array([1, 1.4]) if len(widths) == 2 else widths
        view += np.outer(wanted - widths, [-0.5, 0.5])
    shown = canvas.ranges(f, window, [(low, high) for low, high in view])
    return f, [path.within(shown) for path in paths], shown


def _draw(
    ax: Axes, f: Sampled, view: Sequence[Range], kind: str, paths: Sequence[_Path], labels: Sequence[str], first: int
) -> None:
    if kind == "curve":
        xs = np.linspace(*view[0], f.affordable(canvas.CURVE_POINTS))
        visible = np.vstack([path.framed for path in paths])
        visible = visible[(visible[:, 0] >= xs[0]) & (visible[:, 0] <= xs[-1])]
        heights = f.value(visible)
        if f.landscape.conditions:  # A run that falls into a pole would flatten the rest.
            floor = canvas.padded(canvas.typical(f, f.value(xs[:, None])), 1)[0]
            heights = heights[(heights >= floor) | (np.arange(len(heights)) == 0)]
        canvas.graph(ax, f, xs, xs[:, None], heights, label="")
        if len(heights) > 1 and np.ptp(heights) > 0:  # A steep wall beside the path would flatten it.
            low, high = canvas.padded(heights, 1)
            ax.set_ylim(max(ax.get_ylim()[0], low), min(ax.get_ylim()[1], high))
    else:
        (_contours if kind == "contours" else _surface)(ax, f, view)
    for index, (path, label) in enumerate(zip(paths, labels, strict=True), first):
        points = path.points if kind != "surface" else path.framed
        places = points if kind == "contours" else np.column_stack([points, f.value(points)])
        style = {"color": canvas.colour(index), "zorder": 5}
        dense = bool(path.run.plan.batch)
        ax.plot(
            *places.T,
            "-" if dense else "o-",
            linewidth=1 if dense else 1.4,
            markersize=4 if len(places) < 1000 else 2,
            label=canvas.typeset(label),
            **style,
        )
        ax.plot(*places[:1].T, "o", markerfacecolor="white", markersize=8, markeredgewidth=1.8, **style)
        if not path.escapes:
            ax.plot(*places[-1:].T, "D", markersize=6.5, markeredgecolor=canvas.INK, **style)
        if path.refused is not None:
            landing = [*path.refused, places[-1, -1]][: places.shape[1]]
            ax.plot(
                *np.transpose([places[-1], landing]),
                "--X",
                label="the step out" * (index == first),
                markevery=[1],
                markersize=9,
                color=ALARM,
                zorder=4,
            )


def _contours(ax: Axes, f: Sampled, view: Sequence[Range]) -> None:
    mesh = canvas.grid(f, view, 141)
    values = canvas.unbridged(f, mesh)
    finite = values[np.isfinite(values)]
    # Quantiles keep the contours apart on a steep wall, and show the floor of a valley.
    levels: Array = np.unique(np.quantile(finite, np.linspace(0, 1, 15) ** 2)) if finite.size else []
    if len(levels) > 1:
        tints = ListedColormap(colormaps["Blues"](np.linspace(0.42, 0.02, len(levels) - 1)))
        ax.contourf(mesh[..., 0], mesh[..., 1], values, levels, cmap=tints, norm=BoundaryNorm(levels, tints.N))
        lines = ax.contour(
            mesh[..., 0], mesh[..., 1], values, levels[1:-1], colors="#5b7fa3", linewidths=0.5, linestyles="-"
        )
        ax.clabel(lines, levels[3:-1:3], fmt="%.3g", fontsize="x-small", colors="#34516e")
    canvas.shade_plane(ax, f, mesh)
    ax.set(xlim=view[0], ylim=view[1])
    if 1 / 3 < np.ptp(view[0]) / np.ptp(view[1]) < 3:
        ax.set_aspect("equal")


def _surface(ax: Axes, f: Sampled, view: Sequence[Range]) -> None:
    ax.set(xlim=view[0], ylim=view[1])
    canvas.surface(ax, f, canvas.grid(f, view, 61))
