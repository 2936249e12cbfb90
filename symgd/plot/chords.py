"""The chord that refutes convexity. It is computed in ball arithmetic, since the failure may be too fine for floats."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb

from symgd.calculus.landscape import Enclosures, Landscape
from symgd.checks.curvature import check_convex
from symgd.core.balls import ball, precision
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import InputError, Undecided
from symgd.core.terms import ZERO, Term
from symgd.descent.numbers import binary, brief, real
from symgd.inputs.objective import as_objective
from symgd.plot import canvas
from symgd.plot.canvas import Axes
from symgd.results.verdict import Witness
from symgd.symbolic.conversion import from_sympy
from symgd.wording.decimals import decimal
from symgd.wording.phrases import assignments
from symgd.wording.text import joined, say

Ends: TypeAlias = tuple[list[Term], list[Term]]
_BITS = 2048
_HALVINGS = 400
_PARTS = 200
_MARKS = (Fraction(0), Fraction(1, 2), Fraction(1))


def chord(
    f: Any,
    *,
    witness: Witness | None = None,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
    ax: Axes = None,
) -> Axes:
    """A chord that passes under the graph of f. `witness` is from `check_convex`, which is asked if none is given.

    In several variables the picture is the slice along the chord. A gap too small to see is drawn as f minus the chord.
    """
    objective = as_objective(f, variables, parameters, on)
    if witness is None:
        verdict = check_convex(objective, timeout=timeout)
        if verdict or (witness := verdict.witness) is None:
            raise InputError(f"{verdict.claim}, so no chord passes under its graph; symgd.plot.eigenvalues shows why")
    first = _exact(witness.points[0])
    fixed = {name: first.get(name, ZERO) for name in objective.parameters}
    enclosures = Enclosures(Landscape.of(objective, fixed))
    shares = [Fraction(k, _PARTS) for k in range(-_PARTS // 4, 5 * _PARTS // 4 + 1)]
    with precision(_BITS):
        a, b = _ends(enclosures, witness)
        start, middle, end = (_height(enclosures, a, b, share) for share in _MARKS)
        balls = [_height(enclosures, a, b, share) for share in shares]
        gap = middle - (start + end) / 2
        heights = np.array([float(y) for y in balls])
        is_visible = bool(gap > 0.03 * abs(end - start) + 1e-9 * abs(middle)) and 1e-280 < float(gap) < 1e280
        if not is_visible:
            lines = (start + (end - start) * arb(share.numerator) / share.denominator for share in shares)
            heights = np.array([float((y - line) / gap) for y, line in zip(balls, lines, strict=True)])
        said = brief(real(binary(gap.mid()), 15))
        left, right = float(ball(a[0])), float(ball(b[0]))
    on_axis = len(a) == 1 and 1e-4 * abs(left) < abs(right - left) < 1e280
    xs = np.array([left + (right - left) * s if on_axis else float(s) for s in shares])
    i, k, j = (shares.index(share) for share in _MARKS)
    line = np.linspace(heights[i], heights[j], j - i + 1)

    ax = canvas.axes(ax)
    ax.plot(xs, heights, color=canvas.INK, linewidth=2, label="$f$" if is_visible else "$f$ minus the chord")
    ax.plot(xs[[i, j]], heights[[i, j]], "o-", color=canvas.colour(1), label="chord", zorder=4)
    above = {"where": heights[i : j + 1] >= line, "color": canvas.ALARM, "alpha": 0.15, "linewidth": 0}
    ax.fill_between(xs[i : j + 1], line, heights[i : j + 1], **above)
    label = canvas.typeset(say("$f$ is ${}$ above its midpoint", said))
    ax.plot(xs[[k, k]], [line[k - i], heights[k]], color=canvas.ALARM, linewidth=2, label=label)
    ax.set_ylim(canvas.padded(heights[i : j + 1], 0.45))
    note = say("The chord from {} to {}", _place(objective.variables, a), _place(objective.variables, b))
    note += joined("", (", with " + _place([name], [value]) for name, value in fixed.items()))
    labels = [canvas.named(objective.variables)[0] if on_axis else "fraction of the way along the chord"]
    labels += [say("in units of ${}$", said)] * (not is_visible)
    return canvas.finish(ax, "Not convex: " + canvas.name_of(objective), labels, note)


def _exact(point: Mapping[str, Any]) -> dict[str, Term]:
    return {name: from_sympy(value).term for name, value in point.items()}


def _height(f: Enclosures, a: Sequence[Term], b: Sequence[Term], share: Fraction) -> arb:
    point = [ball(x + (y - x) * share) for x, y in zip(a, b, strict=True)]
    return f.value(point) if f.meets((*f.landscape.on, *f.landscape.conditions), point) else arb.nan()


def _ends(f: Enclosures, witness: Witness) -> Ends:
    """The first chord whose midpoint is certainly under the graph."""
    for a, b in _candidates(f.landscape.variables, witness):
        start, middle, end = (_height(f, a, b, share) for share in _MARKS)
        if 2 * middle > start + end:
            return a, b
    raise Undecided("the failure is too fine to draw; the verdict's witness shows it")


def _candidates(names: Sequence[str], witness: Witness) -> Iterator[Ends]:
    """The witness's own chord, or ever shorter ones at its point and along its direction of negative curvature."""
    points = [[point.get(name, ZERO) for name in names] for point in map(_exact, witness.points)]
    if witness.direction is None:
        yield points[0], points[-1]
        return
    direction = _exact(witness.direction)
    draws = random.Random(0)
    for halvings in range(_HALVINGS):
        size = Fraction(1, 2**halvings)
        # From the edge of the domain a chord may have to begin a little way inside.
        nudges = [[0] * len(names), *([draws.randint(-4, 4) for _ in names] for _ in range(6 * min(halvings, 1)))]
        for nudge in nudges:
            middle = [x + size * k for x, k in zip(points[0], nudge, strict=True)]
            a, b = (
                [x + side * size * direction[name] for x, name in zip(middle, names, strict=True)] for side in (-1, 1)
            )
            yield a, b


def _place(names: Sequence[str], point: Sequence[Term]) -> str:
    values = [x if len(repr(x)) <= 12 else decimal(x, 12) for x in point[:4]] + ["…"] * (len(point) > 4)
    return assignments({names[0]: values[0]}) if len(point) == 1 else say("$({})$", joined(", ", values))
