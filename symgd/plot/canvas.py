"""What the pictures share: axes, colours, labels and the ranges to show."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from matplotlib.contour import ContourSet
from matplotlib.mathtext import MathTextParser

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.terms import Term, var
from symgd.descent.run import Run
from symgd.descent.sizes import Fixed
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.inputs.regions import read_region
from symgd.plot.samples import Array, Sampled, broken, crossings, to_float
from symgd.wording.decimals import decimal
from symgd.wording.phrases import assignments, brief
from symgd.wording.text import Text, passages, say

Axes: TypeAlias = Any
Range: TypeAlias = tuple[float, float]
INK, SHADE, ALARM = "#222222", "#e4e4e4", "#c1121f"
# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
SIZE = (6.4, 4.2)
CURVE_POINTS = 801
F = say("$f$")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def axes(ax: Axes, solid: bool = False) -> Axes:
    """The caller's axes, or those of a new figure. A `solid` picture needs three dimensions."""
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(6.4, 5.2) if solid else SIZE, layout="constrained")
        return figure.add_subplot(projection="3d" if solid else None)
    if solid != is_solid(ax):
        needed = "a surface needs axes made with" if solid else "this picture needs axes made without"
        raise InputError(f'{needed} projection="3d"')
    return ax


def is_solid(ax: Axes) -> bool:
    return getattr(ax, "name", None) == "3d"


def literal(text: str) -> str:
    """Text in which Matplotlib finds no mathematics."""
    return text.replace("$", r"\$")


def typeset(line: str) -> str:
    """A line with its formulas set, as far as Matplotlib can, and everything else as it is."""
    marked = "".join(f"${_mathtext(formula)}$" if formula else literal(text) for text, formula in passages(line, False))
    try:
        MathTextParser("path").parse(marked)
    except ValueError:
        return literal(line)
    return literal(line) if "\\" in line else marked


def _mathtext(formula: str) -> str:
    """Matplotlib sizes a bar to the letters inside it, which is too short, and has its own name for a double one."""
    return re.sub(r"(?:\\left|\\right)?\\([vV])ert\b", lambda found: "|" if found[1] == "v" else r"\|", formula)


def name_of(objective: Objective) -> str:
    return (
        say("$f$ is {}", objective.subject)
        if isinstance(objective, FiniteSum)
        else say("$f = {}$", brief(objective.written.term, 60))
    )


def named(variables: Iterable[str]) -> list[Text]:
    """The labels of axes."""
    return [say("{}", var(name)) for name in variables]


def with_values(parameters: Mapping[str, Term]) -> str:
    """The end of a title, for a picture that holds only at these values."""
    return ", with " + assignments(parameters) if parameters else ""


def finish(ax: Axes, title: str, labels: Sequence[str], note: str = "") -> Axes:
    """Write the title, a smaller note under it, the axes' labels and the legend."""
    ax.set_title(typeset(title), fontsize="large", pad=8 + 13 * len(note.splitlines()))
    if note:
        place = {
            "xytext": (0, 5),
            "textcoords": "offset points",
            "ha": "center",
            "va": "bottom",
            "multialignment": "center",
        }
        ax.annotate(
            "\n".join(map(typeset, note.splitlines())), (0.5, 1), xycoords="axes fraction", fontsize="small", **place
        )
    for axis, label in zip("xyz", labels, strict=False):
        getattr(ax, f"set_{axis}label")(typeset(label))
    if not is_solid(ax):
        ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small", framealpha=0.9, edgecolor="none", loc=_corner(ax))
    return ax


def _corner(ax: Axes) -> str:
    """Where the legend goes. Matplotlib's own choice avoids contours, which are everywhere, and so covers the path."""
    if is_solid(ax):
        return "upper left"
    if not any(isinstance(drawn, ContourSet) for drawn in ax.collections):
        return "best"
    x, y = ax.transLimits.transform(np.vstack([np.empty((0, 2)), *(line.get_xydata() for line in ax.lines)])).T
    rows, columns = {"upper": y > 0.75, "lower": y < 0.25}, {"right": x > 0.45, "left": x < 0.55}
    return " ".join(min(product(rows, columns), key=lambda corner: (rows[corner[0]] & columns[corner[1]]).sum()))


def labelled(runs: Any) -> list[tuple[str, Run]]:
    """One run, a list of them or a dict by label, as pairs of a label and a run."""
    listed = (
        list(runs.values()) if isinstance(runs, Mapping) else list(runs) if isinstance(runs, list | tuple) else [runs]
    )
    if not listed or not all(isinstance(run, Run) for run in listed):
        raise InputError("give what gradient_descent or sgd returned, or a list or dict of such runs")
    names = map(str, runs) if isinstance(runs, Mapping) else (_label(run) for run in listed)
    # Matplotlib leaves a label that begins with an underscore out of the legend.
    return [(" " * name.startswith("_") + name, run) for name, run in zip(names, listed, strict=True)]


def _label(run: Run) -> str:
    said = "backtracking" if run.step_rule == "backtracking" else run.step_reason
    if isinstance(run.plan.sizes, Fixed):
        said = say("$η = {}{}$", "1/β = " * (run.step_rule == "1/β"), decimal(run.plan.sizes.size, 4))
    return "SGD, " * bool(run.plan.batch) + said


def padded(values: Any, share: float = 0.08) -> Range:
    """The range of the finite values, with a margin. It is never too narrow for floats to draw."""
    values = np.ravel(values)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    margin = share * (high - low) if high - low > 1e-11 * max(abs(low), 1e-270) else max(abs(low) / 10, 1)
    return low - margin, high + margin


def typical(f: Sampled, values: Array) -> Array:
    """The finite values, without the spike at a pole or at the edge of the domain."""
    values = values[np.isfinite(values)]
    if not values.size or not f.landscape.conditions:
        return values
    low, high = np.quantile(values, [0.1, 0.9])
    return values[(values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))]


def ranges(f: Sampled, window: Any, otherwise: Sequence[Range]) -> list[Range]:
    """For each variable, the range that `window` gives it. A window is written as `on` is."""
    box, found = Domain(read_region(window, f.variables)), []
    for name, (low, high) in zip(f.variables, otherwise, strict=True):
        span = box.span(name)
        ends = [
            default if end is None else to_float(end) if not end.free else np.nan
            for end, default in ((span.low, low), (span.high, high))
        ]
        if not ends[0] < ends[1]:
            raise InputError(f'the window needs two different numbers for {name}, as in {{"{name}": (-1, 1)}}')
        found.append((ends[0], ends[1]))
    return found


def grid(f: Sampled, view: Sequence[Range], side: int) -> Array:
    side = int(f.affordable(side**2) ** 0.5)
    return np.stack(np.meshgrid(*(np.linspace(*ends, side) for ends in view)), axis=-1)


def graph(ax: Axes, f: Sampled, xs: Array, points: Array, keep: Any = (), label: str = F) -> Array:
    """Draw f at `points` above `xs`, shade what is outside its domain, and fit the view to it and to `keep`."""
    ys = f.value(points)
    if (np.diff(xs) <= 0).any() or not np.isfinite(ys).any():
        raise InputError(
            "f is undefined here, or its scale is beyond floats; shift or rescale it, or choose another view"
        )
    ax.plot(*broken(f, points, xs, ys), color=INK, linewidth=2, label=typeset(label))
    shade(ax, f, xs, points)
    ax.set(xlim=(xs[0], xs[-1]), ylim=padded([*typical(f, ys), *keep]))
    return ys


def shade(ax: Axes, f: Sampled, xs: Array, points: Array) -> None:
    """Grey what is outside the domain, and dot the line of each pole."""
    outside = ~f.inside(points)
    poles = np.flatnonzero(crossings(f, points))
    if len(poles) < 40:
        for k in poles:
            ax.axvline(xs[k], color="grey", linestyle=":", linewidth=1, zorder=1)
    if outside.sum() > 2:
        style = {"color": SHADE, "linewidth": 0, "zorder": 0, "label": "outside the domain"}
        ax.fill_between(xs, 0, 1, where=outside, transform=ax.get_xaxis_transform(), **style)


def shade_plane(ax: Axes, f: Sampled, mesh: Array) -> None:
    """Grey what is outside the domain, and dot the lines of poles."""
    x, y, outside = mesh[..., 0], mesh[..., 1], ~f.inside(mesh)
    if outside.mean() > 0.02:
        ax.contourf(x, y, outside, [0.5, 1.5], colors=[SHADE], zorder=2)
        ax.fill([], [], color=SHADE, label="outside the domain")
    for side in np.moveaxis(np.nan_to_num(f.sides(mesh)), -1, 0):
        if side.min() < 0 < side.max():
            ax.contour(x, y, side, [0], colors=[INK], linestyles=":", linewidths=1)


def unbridged(f: Sampled, mesh: Array) -> Array:
    """f on a grid, with a gap along each line of poles."""
    values = f.value(mesh)
    values[1:][crossings(f, mesh)] = np.nan
    values.T[1:][crossings(f, mesh.swapaxes(0, 1))] = np.nan
    return values


def surface(ax: Axes, f: Sampled, mesh: Array) -> None:
    """Draw f over a grid, under whatever is drawn later."""
    values = np.where(f.inside(mesh), unbridged(f, mesh), np.nan)
    low, high = padded(typical(f, values), 0.02)
    values[(values < low) | (values > high)] = np.nan
    ax.computed_zorder = False
    style = {"cmap": "Blues_r", "vmin": low - (high - low) / 2, "vmax": high + (high - low) / 5, "alpha": 0.75}
    ax.plot_surface(mesh[..., 0], mesh[..., 1], values, rcount=30, ccount=30, edgecolor="white", linewidth=0.2, **style)
    ax.set(zlim=(low, high))
    ax.set_box_aspect(None, zoom=0.92)
    ax.locator_params(nbins=5)
