"""Evidence that a point with hardly any gradient is still no minimum."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from flint import arb

from symgd.algebra.rings import total_degree
from symgd.algebra.spectra import eigenvalue_balls
from symgd.calculus.landscape import Enclosures
from symgd.core.balls import Coordinate, as_ball, dot, precision, to_fraction
from symgd.core.terms import num
from symgd.descent.gauge import Gauge
from symgd.wording.balls import approximately
from symgd.wording.decimals import decimal
from symgd.wording.text import say

_LARGEST_HESSIAN = 20
_DISTANCES = tuple(2.0**-k for k in (24, 16, 10, 6, 3, 1))
_FURTHER = tuple(1.25**k for k in range(32))
"""The distances to go on to, across a plateau."""
_WORK = 300_000
"""The operations that probing may take."""


def way_down(gauge: Gauge, place: Sequence[Coordinate], tol: arb) -> str | None:
    """What the point is, if f bends downwards there by more than stopping at a gradient of `tol` could make it."""
    f, landscape = gauge.f, gauge.landscape
    with precision(3 * gauge.bits + 256):
        point = list(map(as_ball, place))
        flat, inverse = np.eye(len(point)), np.zeros((len(point), len(point)))
        quadratic = total_degree(f.whole, landscape.variables) in (0, 1, 2)
        if (len(point) <= _LARGEST_HESSIAN or quadratic) and f.analytic(point):
            rows = f.hessian(point).tolist()
            if all(abs(entry) < 1e200 for row in rows for entry in row):
                values, vectors = np.linalg.eigh(np.array(rows, dtype=float))
                level = values <= max(float(tol.root(4)), 1e-10 * values[-1])
                if not level.any():
                    return None
                if (least := eigenvalue_balls(rows)[0]) < (0 if quadratic else -tol.sqrt()):
                    bend = decimal(num(to_fraction(least.mid())), 3)
                    return say("a saddle or a maximum: its Hessian has the eigenvalue ${}$", bend)
                if quadratic:
                    return None
                flat, steep = vectors[:, level].T, vectors[:, ~level]
                inverse = steep / values[~level] @ steep.T
        return _probed(f, point, flat, inverse)


def _probed(f: Enclosures, point: list[arb], flat: np.ndarray, inverse: np.ndarray) -> str | None:
    """Walk out along the flat directions, until f rises or falls below its tangent plane."""
    landscape, height = f.landscape, f.value(point)
    slope = sum((part.abs_upper() for part in f.gradient(point) if part.is_finite()), arb(0))
    allowed = _WORK // (landscape.size * landscape.operations)
    for direction in _directions(flat):
        level = True
        for distance in (*_DISTANCES, *_FURTHER):
            if distance in _FURTHER and not level:
                break
            if (allowed := allowed - 1 - 8 * bool(inverse.any())) < 0:
                return None
            there = [x + distance * part for x, part in zip(point, direction.tolist(), strict=True)]
            # A valley may curve, so Newton's method returns to its floor.
            for _ in range(4 * bool(inverse.any())):
                pull = f.gradient(there)
                there = [
                    (x - dot(list(map(arb, row)), pull)).mid() for x, row in zip(there, inverse.tolist(), strict=True)
                ]
            reach = sum((abs(x - y) for x, y in zip(point, there, strict=True)), arb(0))
            if not f.meets((*landscape.on, *landscape.conditions), there) or not reach < 1000 * distance:
                break
            change = f.value(there) - height
            if change < -2 * slope * reach:
                apart = [x - y for x, y in zip(point, there, strict=True)]
                far = approximately(dot(apart, apart).sqrt(), 2)
                drop = approximately(-change, 2)
                return say("a saddle, a maximum or on a plateau: $f$ is lower by ${}$ at a distance of ${}$", drop, far)
            if change > 2 * slope * reach:
                break
            level = level and change.contains(0)
    return None


def _directions(flat: np.ndarray) -> Iterator[np.ndarray]:
    """Both ways along a basis, its diagonals, and some seeded mixtures."""
    generator = random.Random(0)
    mixtures = (np.array([generator.random() - 0.5 for _ in flat]) @ flat for _ in range(40 * (len(flat) > 1)))
    diagonals = (first + side * second for first, second in combinations(flat[:4], 2) for side in (1, -1))
    for direction in (*flat, *diagonals, *mixtures):
        yield from (direction, -direction)
