"""Newton's method from many starts, at low precision. What it reaches is only a guess."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.intervals import Interval
from symgd.algebra.tape import Tape
from symgd.core.atoms import PI
from symgd.core.balls import ball, precision
from symgd.core.terms import Term, num
from symgd.kernel.critical.zeros import linearised

_BITS = 80
_MAX_STEPS = 40
_MAX_PLAIN = 200
_SCALES = (1, 3, 1, 10, 3, 0.3, 30)
"""How far out a start may lie on a side with no end."""


def limits(equations: Sequence[Term], box: Box) -> Iterator[dict[str, arb] | None]:
    """For one start after another, the zero in the box that it leads to, or None if it leads to no new one."""
    rng, seen = random.Random(0), set[tuple[float, ...]]()
    with precision(_BITS):
        sides, start = box.intervals(), {name: ball(value).mid() for name, value in box.centre.items()}
    while True:
        with precision(_BITS):
            zero, scale = _damped(equations, sides, start), rng.choice(_SCALES)
            start = {name: _drawn(side, scale, rng.random()).mid() for name, side in sides.items()}
        key = tuple(round(float(value), 9) for value in (zero or {}).values())
        yield None if key in seen else zero
        seen.add(key)


def plain_zeros(equations: Sequence[Term], box: Box) -> Iterator[dict[str, Term]]:
    """Points of small whole numbers and multiples of π/2 at which the equations look 0.

    Newton's method cannot certify a degenerate zero, and those of a textbook lie at such points.
    """
    plain = [*map(num, (0, 1, -1, 2, -2)), *(k * PI / 2 for k in (2, -2, 1, -1, 4, -4, 3, -3))]
    tape = Tape(tuple(equations), tuple(box.names))
    with precision(_BITS):
        balls = {value: ball(value) for value in plain}
        sides = [box.intervals()[name] for name in box.names]
        columns = [[v for v in plain if not (balls[v] < side.low or balls[v] > side.high)] for side in sides]
        points = itertools.islice(itertools.product(*columns), _MAX_PLAIN)
        found = [p for p in points if all(r.is_finite() and r.contains(0) for r in tape([balls[v] for v in p]))]
    return (dict(zip(box.names, point, strict=True)) for point in found)


def _drawn(side: Interval, scale: float, share: float) -> arb:
    if side.bounded:
        return side.low + (side.high - side.low) * share
    if side.low.is_finite() or side.high.is_finite():
        return side.low + scale * share if side.low.is_finite() else side.high - scale * share
    return arb(scale * (2 * share - 1))


def _damped(equations: Sequence[Term], sides: dict[str, Interval], point: dict[str, arb]) -> dict[str, arb] | None:
    """No step is far longer than the point, and one that would leave the box goes most of the way to its edge."""
    stopped = 0
    for _ in range(_MAX_STEPS):
        if (found := linearised(equations, point)) is None or stopped > 8:
            return None
        values, _, _, inverse = found
        if all(entry.is_zero() for entry in inverse.entries()):
            return None
        steps = [step.mid() for step in (inverse * values).entries()]
        length = max((abs(step) / (1 + abs(x))).mid() for step, x in zip(steps, point.values(), strict=True))
        if not length > 2.0**-44:
            return point if length.is_finite() else None
        for (name, side), step in zip(sides.items(), steps, strict=True):
            moved = point[name] - (step * 2 / length if length > 2 else step)
            edge = side.low if moved < side.low else side.high if moved > side.high else None
            stopped += edge is not None
            point = point | {name: (moved if edge is None else edge + (point[name] - edge) / 16).mid()}
    return None
