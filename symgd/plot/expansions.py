"""A function with its Taylor polynomials, and the certified error of the last."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

import numpy as np

from symgd.checks.taylor import Taylor
from symgd.checks.taylor import taylor as expand
from symgd.core.balls import to_fraction
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.domain import Domain
from symgd.core.enclosures import enclosure
from symgd.core.errors import DomainError, InputError
from symgd.core.terms import Term
from symgd.inputs.objective import Objective, as_objective
from symgd.inputs.regions import read_region
from symgd.plot import canvas
from symgd.plot.canvas import Axes, Range
from symgd.plot.samples import Array, Sampled, to_float
from symgd.results.ends import finite
from symgd.wording.phrases import assignments
from symgd.wording.text import say


def taylor(
    f: Any,
    at: Any = None,
    orders: int | Sequence[int] | None = None,
    *,
    on: Any = None,
    window: Any = None,
    variables: Any = None,
    parameters: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
    ax: Axes = None,
) -> Axes:
    """f and its Taylor polynomials about `at`, by default of orders 1 to 3. `f` may be what `symgd.taylor` returned.

    The band is the last polynomial plus and minus its certified largest error on `on`, by default a neighbourhood of
    the point. In two variables the picture is the surface of f with the last polynomial as a mesh.
    """
    if isinstance(f, Taylor):
        f, at, orders = f.objective, f.centre if at is None else at, f.order if orders is None else orders
    if at is None:
        raise InputError("give the point to expand about, as in at=0")
    objective = as_objective(f, variables, parameters)
    listed: Any = (1, 2, 3) if orders is None else orders if np.iterable(orders) else [orders]
    expansions = sorted((expand(objective, at, order) for order in listed), key=lambda t: t.order)
    if not expansions or len(objective.variables) > 2:
        raise InputError("the picture needs at least one order, and one or two variables; make the others parameters")
    last, sampled = expansions[-1], Sampled.of(objective, expansions[-1].centre)
    centre = np.array([to_float(last.centre[name]) for name in objective.variables])
    on = _neighbourhood(sampled, last, centre) if on is None else on
    box = Domain(read_region(on, objective.vocabulary.names))
    region = [_ends(box, name, middle) for name, middle in zip(objective.variables, centre, strict=True)]
    error, note = _error(last, on, box, timeout)
    title = canvas.name_of(objective) + " about " + assignments({x: last.centre[x] for x in objective.variables})
    title += canvas.with_values({name: last.centre[name] for name in objective.parameters})
    if len(centre) == 2:
        ax = canvas.axes(ax, solid=True)
        _solid(ax, sampled, last, centre, canvas.ranges(sampled, window, region))
        return canvas.finish(ax, title, canvas.named([*objective.variables, "f"]), note)
    ax = canvas.axes(ax)
    (view,) = canvas.ranges(sampled, window, [canvas.padded([*region[0], *centre], 0.3)])
    xs = np.linspace(*view, sampled.affordable(canvas.CURVE_POINTS))
    near = np.linspace(*region[0], 200)
    heights = _polynomial(last, near[:, None])
    band = [] if error is None else [heights - error, heights + error]
    canvas.graph(ax, sampled, xs, xs[:, None], np.ravel(band))
    for index, expansion in enumerate(expansions):
        style = {"color": canvas.colour(len(expansions) - 1 - index), "label": f"$T^{{{expansion.order}}}$"}
        ax.plot(xs, _polynomial(expansion, xs[:, None]), "-" if expansion is last else "--", linewidth=1.5, **style)
    if error:
        label = f"$T^{{{last.order}}}$ ± certified error"
        ax.fill_between(near, *band, color=canvas.colour(0), alpha=0.2, linewidth=0, label=label)
    ax.plot(centre, _polynomial(last, centre), "o", color=canvas.INK, markerfacecolor="white", zorder=5)
    return canvas.finish(ax, title, canvas.named(objective.variables), note)


def _polynomial(expansion: Taylor, points: Array) -> Array:
    """In powers of x − x₀, which does not cancel as the expanded form would."""
    steps = points - [to_float(expansion.centre[name]) for name in expansion.objective.variables]
    with np.errstate(all="ignore"):
        parts = (to_float(c) * np.prod(steps ** np.array(k), axis=-1) for k, c in expansion.jet.items())
        return sum(parts, np.zeros(points.shape[:-1]))


def _neighbourhood(f: Sampled, expansion: Taylor, centre: Array) -> dict[str, tuple[Term, Term]]:
    """A box about the point that keeps clear of poles and, but for a side on which it lies, of the domain's edge.

    It is small enough for the polynomial to stay near f, or f would be drawn flat beside it.
    """
    objective: Objective = expansion.objective
    for halvings in range(40):
        box = {}
        for name, middle in zip(f.variables, centre, strict=True):
            span, at, radius = objective.on.span(name), expansion.centre[name], 2 / len(centre) / 2**halvings
            ends = []
            for side, end in ((-1, span.low), (1, span.high)):
                cut = end is not None and not end.free and abs(to_float(end) - middle) <= radius
                ends.append(end if cut and end is not None else at + side * Fraction(radius))
            box[name] = (ends[0], ends[1])
        spans = [np.linspace(to_float(low), to_float(high), 40) for low, high in box.values()]
        mesh = centre + 1.2 * (np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, len(centre)) - centre)
        sides = f.sides(mesh)
        if ((sides == sides[0]).all() or np.isnan(f.value(centre))) and not _strays(f, expansion, mesh):
            break
    return box


def _strays(f: Sampled, expansion: Taylor, points: Array) -> bool:
    values = f.value(points)
    gaps = np.abs(values - _polynomial(expansion, points))
    known = np.isfinite(gaps)
    return bool(known.any() and gaps[known].max() > 4 * np.ptp(values[known]) + 1e-9 * np.abs(values[known]).max())


def _ends(box: Domain, name: str, middle: float) -> Range:
    span = box.span(name)
    if span.low is None or span.high is None or span.low.free or span.high.free:
        raise InputError(
            f'on must give {name} two numbers as its ends, as in {{"{name}": ({middle - 1:g}, {middle + 1:g})}}'
        )
    return to_float(span.low), to_float(span.high)


def _error(expansion: Taylor, on: Any, box: Domain, timeout: float) -> tuple[float | None, str]:
    """The certified error, rounded up to three digits, and the words for it."""
    try:
        upper = finite(expansion.error(on, timeout=timeout).upper)
    except DomainError:
        return None, say("No error band: $f$ is not defined at every point of {}", box)
    if upper is None:
        return None, say("No finite error was certified on {}", box)
    top, bottom = (upper.rational or to_fraction(enclosure(upper).upper())).as_integer_ratio()
    size = Context(prec=3, rounding=ROUND_CEILING).divide(top, bottom)
    return float(size), say("$|f − T^{}| <= {:g}$ on {}", expansion.order, size, box)


def _solid(ax: Axes, f: Sampled, expansion: Taylor, centre: Array, view: Sequence[Range]) -> None:
    canvas.surface(ax, f, canvas.grid(f, view, 61))
    mesh = canvas.grid(f, view, 37)
    heights = _polynomial(expansion, mesh)
    style = {"color": canvas.colour(0), "linewidth": 0.8, "label": f"$T^{{{expansion.order}}}$"}
    ax.plot_wireframe(mesh[..., 0], mesh[..., 1], heights, rcount=9, ccount=9, **style)
    ax.plot(*centre, _polynomial(expansion, centre), "o", color=canvas.INK, markerfacecolor="white", zorder=5)
    ax.set_zlim(canvas.padded([*ax.get_zlim(), *heights.ravel()], 0))
