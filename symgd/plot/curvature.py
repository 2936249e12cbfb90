"""The Hessian's eigenvalues over a domain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.colors import TwoSlopeNorm

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.rewriting import substitute
from symgd.inputs.objective import Objective, as_objective
from symgd.inputs.values import constant
from symgd.plot import canvas
from symgd.plot.canvas import Axes, Range
from symgd.plot.samples import Sampled, broken, parameter_values, to_float
from symgd.results.bound import Bound
from symgd.symbolic.conversion import from_sympy
from symgd.wording.phrases import assignments, shown
from symgd.wording.text import joined, say

Mark: TypeAlias = tuple[float, str]
"""A height and its label."""
_NAMES = {"smallest": say("$λmin$"), "largest": say("$λmax$")}
_REACH = 3.0
_LISTED = 4


def eigenvalues(
    f: Any,
    on: Any = None,
    *,
    which: str = "smallest",
    at: Mapping[Any, Any] | None = None,
    level: Any = None,
    window: Any = None,
    variables: Any = None,
    parameters: Any = None,
    ax: Axes = None,
) -> Axes:
    """The eigenvalues of ∇²f on `on`, with negative ones, where f is not convex, in red.

    In two variables this is a map of the `"smallest"` or the `"largest"`. In one it is the graph of f″, and in more
    than two, or for a quadratic, of every eigenvalue along the first variable. `at` is a dict: a point to centre an
    unbounded view on, and the parameters' values. `level` is a height to mark: a number, or a bound such as
    `smoothness` returns.
    """
    if which not in _NAMES:
        raise InputError(f'which must be "smallest" or "largest", not {which!r}')
    if not isinstance(at, Mapping | None):
        raise InputError('at must be a dict, such as {"x": 1}')
    objective = as_objective(f, variables, parameters, on)
    sampled = Sampled.of(objective, at)
    given = {objective.vocabulary.find(str(name)): value for name, value in (at or {}).items()}
    middles = {x: to_float(constant(given[x], f"the value of {x}")) for x in sampled.variables if x in given}
    mark = None if level is None else _mark(objective, level, at)
    if not middles and mark is not None and isinstance(level, Bound):
        middles = _where_reached(sampled, mark[0])
    box = Domain((*sampled.landscape.on, *sampled.landscape.conditions))
    view = canvas.ranges(sampled, window, [_range(box, x, middles.get(x, 0.0)) for x in sampled.variables])
    ax, title = canvas.axes(ax), canvas.name_of(objective)
    note = "Proved: " + level.line if isinstance(level, Bound) else ""
    title += canvas.with_values(parameter_values(objective, at))
    if sampled.landscape.kinked:
        note = (note + "\nCurvature at a kink is not drawn").strip()
    if len(view) == 2 and not sampled.is_quadratic:
        said = _map(ax, sampled, view, which, None if isinstance(level, Bound) else mark)
        return canvas.finish(ax, title, canvas.named(sampled.variables), joined("\n", filter(None, (said, note))))
    held = [middles.get(x, sum(ends) / 2) for x, ends in zip(sampled.variables, view, strict=True)]
    _curves(ax, sampled, view[0], held, mark)
    if len(view) > 1 and not sampled.is_quadratic:
        others = [assignments({x: f"{value:g}"}) for x, value in zip(sampled.variables[1:], held[1:], strict=True)]
        note = joined(
            "\n", filter(None, ("At " + joined(", ", others[:_LISTED] + ["…"] * (len(others) > _LISTED)), note))
        )
    labels = [
        canvas.named(sampled.variables)[0],
        "second derivative" if len(view) == 1 else "eigenvalues of the Hessian",
    ]
    return canvas.finish(ax, title, labels, note)


def _mark(objective: Objective, level: Any, at: Mapping[Any, Any] | None) -> Mark | None:
    if isinstance(level, Bound):
        if (end := level.lower if level.quantity == "μ" else level.upper).is_infinite:
            return None
        value = substitute(from_sympy(end).term, parameter_values(objective, at))
        return None if value.free else (to_float(value), "bound on " * (level.exact is None) + level.quantity)
    height = constant(substitute(objective.read(level).term, parameter_values(objective, at)), "the level")
    return to_float(height), "level " + shown(height)


def _where_reached(f: Sampled, height: float) -> dict[str, float]:
    """A point to centre on, if no eigenvalue comes near this height until far from the origin."""
    if not height or len(f.variables) > 2 or f.landscape.columns:
        return {}
    spread = np.random.default_rng(0).uniform(-_REACH, _REACH, (4000, len(f.variables)))
    for scale in (1, 10, 100, 1000):
        misses = np.nan_to_num(np.abs(np.abs(_cleaned(f, scale * spread) / height) - 1).min(axis=-1), nan=np.inf)
        if misses.min() < 0.5:
            return {} if scale == 1 else dict(zip(f.variables, scale * spread[misses.argmin()], strict=True))
    return {}


def _range(box: Domain, name: str, middle: float) -> Range:
    span = box.span(name)
    low, high = (None if end is None else to_float(end) for end in (span.low, span.high))
    if low is None:
        low = min(middle - _REACH, np.inf if high is None else high - 2 * _REACH)
    return canvas.padded([low, max(middle + _REACH, low + 2 * _REACH) if high is None else high], 0)


def _cleaned(f: Sampled, points: Any) -> Any:
    """The eigenvalues in the domain. One that rounding cannot tell from 0 is 0, lest a convex f be painted red."""
    values = np.where(f.inside(points)[..., None], f.eigenvalues(points), np.nan)
    scale = np.fmax(np.abs(values).max(axis=-1, keepdims=True), np.median(np.abs([0, *canvas.typical(f, values)])))
    return np.where(np.abs(values) < 1e-11 * scale, 0, values)


def _curves(ax: Axes, f: Sampled, view: Range, held: Sequence[float], mark: Mark | None) -> None:
    xs = np.linspace(*view, f.affordable(canvas.CURVE_POINTS))
    points = np.tile(held, (len(xs), 1))
    points[:, 0] = xs
    values = _cleaned(f, points)
    for k, column in enumerate(values.T):
        name = {0: "smallest", len(held) - 1: "largest"}.get(k) if len(held) > 1 else None
        colour = canvas.INK if len(held) == 1 else canvas.colour(1 + bool(k)) if name else "grey"
        ax.plot(*broken(f, points, xs, column), color=colour, linewidth=2, label=name and canvas.typeset(_NAMES[name]))
    if (values < 0).any():
        style = {"color": canvas.ALARM, "alpha": 0.2, "linewidth": 0, "label": "negative: not convex"}
        ax.fill_between(*broken(f, points, xs, np.minimum(values[:, 0], 0)), **style)
    marks = [0.0]
    if mark is not None:
        marks.append(mark[0])
        ax.axhline(mark[0], color=canvas.colour(0), linestyle="--", label=canvas.typeset(mark[1]))
        if mark[1].endswith("L"):  # It bounds the eigenvalues from both sides.
            marks.append(-mark[0])
            ax.axhline(-mark[0], color=canvas.colour(0), linestyle="--")
    ax.axhline(0, color="grey", linewidth=0.6, zorder=1)
    canvas.shade(ax, f, xs, points)
    ax.set(xlim=view, ylim=canvas.padded([*marks, *canvas.typical(f, values)]))


def _map(ax: Axes, f: Sampled, view: Sequence[Range], which: str, mark: Mark | None) -> str:
    mesh = canvas.grid(f, view, 141)
    values = _cleaned(f, mesh)[..., 0 if which == "smallest" else 1]
    usual = np.append(canvas.typical(f, values), 0)
    largest = float(np.abs(usual).max()) or 1.0
    scale = TwoSlopeNorm(0, usual.min() or -largest, usual.max() or largest)
    image = ax.imshow(values, cmap="RdBu", norm=scale, origin="lower", extent=[*view[0], *view[1]], aspect="auto")
    ticks = [float(f"{tick:.2g}") for end in {usual.min(), usual.max()} for tick in (0.45 * end, 0.9 * end)]
    bar = ax.figure.colorbar(image, ax=ax, label=f"{which} eigenvalue of the Hessian", format="%g")
    bar.set_ticks(sorted({0, *ticks}))
    if usual.any():
        bar.ax.set_ylim(usual.min(), usual.max())
    for height, colour in [(0.0, canvas.INK), *([(mark[0], canvas.colour(0))] if mark else [])]:
        if (values < height).any() and (values > height).any():
            ax.contour(mesh[..., 0], mesh[..., 1], values, [height], colors=[colour], linewidths=1.2)
            ax.plot(
                [], [], color=colour, linewidth=1.2, label=canvas.typeset(say("${} = {:.4g}$", _NAMES[which], height))
            )
    canvas.shade_plane(ax, f, mesh)
    if np.isfinite(values).any() and not usual.any():
        return f"The {which} eigenvalue is 0 at the points drawn"
    # Where the largest eigenvalue is positive, the smallest may still be negative.
    return say("Red marks where $f$ is {}", "not convex" if which == "smallest" else "concave") * bool(
        (values < 0).any()
    )
