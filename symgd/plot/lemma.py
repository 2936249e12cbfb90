"""The parabola above f from which the descent lemma follows."""

from __future__ import annotations

from typing import Any

import numpy as np
from flint import arb

from symgd.algebra.points import sign
from symgd.checks.curvature import smoothness
from symgd.core.balls import ball, dot, precision
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import DomainError, InputError
from symgd.core.rewriting import substitute
from symgd.core.terms import Term
from symgd.descent.gd import positive
from symgd.descent.starts import placed, resting
from symgd.descent.trace import Trace
from symgd.inputs.objective import Objective, as_objective
from symgd.plot import canvas
from symgd.plot.canvas import Axes
from symgd.plot.samples import Array, Sampled, to_float
from symgd.results.ends import finite
from symgd.wording.decimals import decimal
from symgd.wording.text import say

_DIGITS, _BITS = 15, 4096


def descent_lemma(
    f: Any,
    at: Any = None,
    step: Any = None,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
    ax: Axes = None,
) -> Axes:
    """f, its tangent at w and the parabola f(w) + ∇f(w)ᵀd + ‖d‖²/(2η), whose lowest point is where the step lands.

    The default step η is 1/β, for which the parabola is the quadratic upper bound. The lemma holds at w exactly when f
    is under that lowest point. In several variables the picture is the slice along −∇f(w).
    """
    asked = as_objective(f, variables, parameters, on)
    objective, landscape, start = placed(asked, at, 0)
    is_default = step is None
    size = _default_step(objective, timeout) if is_default else _given_step(asked, step, at)
    sampled, eta, w = Sampled(landscape), to_float(size), np.array([to_float(x) for x in start])
    trace = Trace(resting(landscape, start), start, _DIGITS, "tuned")
    value, slope, promised, reached = _measured(trace, size)
    length = float(np.linalg.norm(slope))
    if not np.isfinite([value, length]).all():
        raise InputError("f or its gradient is undefined there, or too large to draw; choose another point")
    downhill = -slope / length if length else np.eye(len(w))[0]
    reach = eta * length or 1.0
    along = np.linspace(-0.6 * reach, 2.3 * reach, sampled.affordable(canvas.CURVE_POINTS))
    origin, sense = (w[0], downhill[0]) if len(w) == 1 else (0, 1)
    along = along[:: int(sense)]
    xs, landing = origin + sense * along, origin + sense * eta * length
    parabola = value - length * along + along**2 / (2 * eta)

    ax = canvas.axes(ax)
    canvas.graph(ax, sampled, xs, w + np.outer(along, downhill))
    top = max(parabola.max(), np.nan_to_num(reached, nan=value))
    ax.set_ylim(canvas.padded([top, value - eta * length**2, reached], 0.12))
    name = say("upper bound, of curvature $β$" if is_default else "parabola of curvature $1/η$")
    ax.plot(xs, parabola, color=canvas.colour(0), label=canvas.typeset(name))
    ax.plot(xs, value - length * along, ":", color=canvas.colour(1), label="tangent")
    ax.axvline(landing, color="grey", linewidth=0.6, zorder=1)
    ax.plot(origin, value, "o", color=canvas.INK, markerfacecolor="white", markersize=8, label="$f(w)$", zorder=5)
    promise = canvas.typeset(say("promised: $f(w) − (η/2)‖∇f(w)‖²$"))
    ax.plot(landing, promised, "s", color=canvas.colour(0), markersize=8, label=promise, zorder=5)
    if np.isfinite(reached):
        outcome = canvas.typeset(say("reached: $f(w − η∇f(w))$"))
        ax.plot(landing, reached, "D", color=canvas.INK, markersize=5, label=outcome, zorder=6)
    ending = say("the step reaches ${:.4g}$", reached) if np.isfinite(reached) else "the step leaves the domain"
    ending += " outside the domain" * bool(np.isfinite(reached) and not sampled.inside(w - eta * slope))
    said = "1/β = " * is_default + decimal(size, 4)
    note = say("With $η = {}$ the lemma asks for at most ${:.4g}$, and {}", said, promised, ending)
    label = canvas.named(objective.variables)[0] if len(w) == 1 else say("distance from $w$ along $−∇f(w)$")
    return canvas.finish(ax, canvas.name_of(objective), [label], note)


def _measured(trace: Trace, size: Term) -> tuple[float, Array, float, float]:
    """f(w), ∇f(w), what the lemma promises and what the step reaches."""
    f = trace.gauge.f
    try:
        trace.require_slope()
        slope = np.array([float(part) for part in trace.gradients(range(1))[0]])
    except DomainError:
        return np.nan, np.full(trace.width, np.nan), np.nan, np.nan
    with precision(_BITS):
        value, balls, eta = f.value_at(trace.start), f.gradient_at(trace.start), ball(size)
        landing = [ball(x) - eta * part for x, part in zip(trace.start, balls, strict=True)]
        reached = f.value(landing) if f.meets(f.landscape.conditions, landing) else arb.nan()
        heights = [
            0.0 if y.is_finite() and y.contains(0) else float(y)
            for y in (value, value - eta * dot(balls, balls) / 2, reached)
        ]
    return heights[0], slope, heights[1], heights[2]


def _default_step(objective: Objective, timeout: float) -> Term:
    beta = smoothness(objective, timeout=timeout)
    if (upper := finite(beta.upper)) is None or sign(upper) != 1:
        raise InputError(f"the default step 1/β needs 0 < β < ∞, and here {beta}; give a step, or a bounded on=")
    return 1 / upper


def _given_step(objective: Objective, step: Any, at: Any) -> Term:
    """A step may be a formula in the parameters, which the point fixes."""
    return positive(substitute(objective.read(step).term, {} if at is None else objective.point(at)), "the step")
