"""The points at which code is tried: drawn ones, and those where it most often goes wrong.

Floats and samples only choose a point here. What is right there is settled elsewhere.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import arb
from scipy.optimize import brentq, minimize

from symgd.algebra.derivatives import gradient
from symgd.algebra.joints import seams
from symgd.algebra.tape import Tape
from symgd.calculus.landscape import Enclosures
from symgd.core.balls import ball, precision, to_ball, to_fraction
from symgd.core.domain import Domain, Span
from symgd.core.terms import Term
from symgd.strategies.choices import Choices

Point = tuple[Fraction, ...]
REACH = 100
_SCALES = (2, None, 1, 10, None, 3, Fraction(1, 20), REACH)
"""How far from 0 a coordinate may lie. None is the whole of a bounded interval."""
_LADDER = (0.003, 0.03, 0.11, 0.23, 0.37, 0.61, 0.83, 1.1, 1.7, 2.3, 3.1, 4.3, 6.1, 9.1, 17, 41, 110, 1e3, 1e4, 1e7)
"""Distances from a point, between which a seam is searched for."""
_PASSES = 4
_CROSSINGS = 4
"""The most that are taken from one line."""
_EVALUATIONS = 30
_FARTHEST = 1e7
_BITS = 128
_SHORT = (1, 12, 1000, 10**6)
"""Denominators to which a float is rounded."""


class Places:
    def __init__(self, f: Enclosures, seed: int) -> None:
        landscape = f.landscape
        self._f, self._seed = f, seed
        self._spans = list(map(Domain(landscape.on + landscape.conditions).span, landscape.variables))
        self._bounds = [(_end(span.low, -math.inf), _end(span.high, math.inf)) for span in self._spans]

    def drawn(self, salt: str = "") -> Iterator[Point]:
        choices = Choices.seeded(salt + str(self._seed) if salt else self._seed)
        for grids in itertools.cycle([_drawn_from(span, scale) for span in self._spans] for scale in _SCALES):
            yield tuple(choices.rational(*grid) for grid in grids)

    def corners(self) -> list[Point]:
        """The far ends of the region that points are drawn from, where code overflows if it does anywhere."""
        ends = []
        for span in self._spans:
            low, high = _reach(span, None if span.bounded else REACH)
            inset = (high - low) / 1000
            ends.append((low + inset * span.low_open, high - inset * span.high_open))
        sides = [(0, 0), (1, 1), (0, 1), (1, 0)]
        return list(dict.fromkeys(tuple(end[side[i % 2]] for i, end in enumerate(ends)) for side in sides))

    def minimiser(self, start: Point) -> list[Point]:
        """A local one, if a short search from `start` ends on level ground or near by."""
        f = self._f
        with precision(_BITS):
            end = _lowest(lambda at: [f.value(at), *f.gradient(at)], start)
            if max(abs(a - b) for a, b in zip(start, end, strict=True)) < REACH:
                return [end]
            before, after = (sum(g * g for g in f.gradient(_balls(point))) for point in (start, end))
            return [end] if after * 10**8 < before else []

    def seams(self, most: int, fine: float) -> list[Point]:
        """Points on and beside the kinks, joints and thresholds, down to a relative distance of `fine`.

        Each seam is visited once, and then again from elsewhere or on another row, up to about `most` points.
        """
        landscape, choices = self._f.landscape, Choices.seeded(f"rows {self._seed}")
        tests = [t for t in seams(self._f.whole, Domain()) if not t.free.isdisjoint(landscape.variables)]
        found: dict[Point, None] = {}
        for count, (test, start) in enumerate(zip(tests * _PASSES, self.drawn("seams "), strict=False)):
            if len(found) >= most * (1 if count >= len(tests) else 10):
                break
            index = choices.integer(0, landscape.size - 1)
            row = [arb(column.integers(index, index + 1)[0]) for _, column in landscape.columns]
            axis = choices.pick([i for i, name in enumerate(landscape.variables) if name in test.free])
            for point in self._zeros(test, row, start, axis):
                # Code often adds 1e-8 to a length, which shows in float32 nearer to 0 than this.
                size = abs(point[axis]) or 10
                steps = (side * size * Fraction(f"{share:.0e}") for share in (fine, 0.01) for side in (1, -1))
                found |= dict.fromkeys([point, *(_moved(point, axis, point[axis] + step) for step in steps)])
                # What a step gains in the other variables can make up for a wrong one here.
                alone = zip(landscape.variables, point, strict=True)
                found[tuple(x if name in test.free else Fraction(0) for name, x in alone)] = None
        return list(found)

    def _zeros(self, test: Term, row: list[arb], start: Point, axis: int) -> list[Point]:
        """Where a test is 0 on a line through `start`, or else on one through the point where it is nearest to 0."""
        variables = self._f.landscape.variables
        names = (*variables, *self._f.landscape.names)
        tape = Tape([test], names)

        def value(at: list[arb]) -> arb:
            return tape([*at, *row])[0]

        with precision(_BITS):
            if found := self._crossings(value, start, axis):
                return found
            side = -1 if value(_balls(start)) < 0 else 1
            slopes = Tape([side * test, *gradient(side * test, variables)], names)
            nearest = _lowest(lambda at: slopes([*at, *row]), start)
            return [nearest] if abs(value(_balls(nearest))) < 1e-12 else self._crossings(value, nearest, axis)

    def _crossings(self, value: Callable[[list[arb]], arb], start: Point, axis: int) -> list[Point]:
        at, (low, high), centre = _balls(start), self._bounds[axis], float(start[axis])

        def along(x: arb) -> arb:
            return value([*at[:axis], x, *at[axis + 1 :]])

        def height(x: float) -> float:
            return _float(along(arb(x)))

        grid = sorted({min(high, max(low, centre + side * step)) for step in (0, *_LADDER) for side in (1, -1)})
        pairs = zip(itertools.pairwise(grid), itertools.pairwise(map(height, grid)), strict=True)
        brackets = [ends for ends, (left, right) in pairs if left * right <= 0 and left != right]
        found = []
        for ends in sorted(brackets, key=lambda ends: abs(ends[0] - centre))[:_CROSSINGS]:
            with suppress(ValueError):  # The test is undefined somewhere between.
                root = Fraction(brentq(height, *ends, xtol=1e-30, disp=False))
                short = map(root.limit_denominator, _SHORT)
                exact = (x for x in short if abs(x - root) < 1e-9 and along(to_ball(x)).contains(0))
                found.append(_moved(start, axis, next(exact, root)))
        return found


def _lowest(jet: Callable[[list[arb]], list[arb]], start: Point) -> Point:
    """Where a function is least. `jet` gives its value and its slopes. Short fractions may be exact, so they win."""
    met: list[tuple[float, Point]] = []

    def floats(at: np.ndarray) -> tuple[float, np.ndarray]:
        if len(met) > _EVALUATIONS + 2 * len(at) or not np.abs(at - np.array(start, float)).max() < _FARTHEST:
            raise StopIteration
        found = np.array(list(map(_float, jet(list(map(arb, at))))))
        met.append((found[0] if np.isfinite(found[0]) else math.inf, tuple(map(Fraction, at))))
        return (found[0], found[1:]) if np.isfinite(found).all() else (math.inf, np.zeros(len(at)))

    with suppress(StopIteration), np.errstate(all="ignore"):
        minimize(floats, np.array(start, float), jac=True, method="BFGS", options={"gtol": 1e-10})
    point = min(met, default=(0, start))[1]
    least = jet(_balls(point))[0]
    short = (tuple(x.limit_denominator(limit) for x in point) for limit in _SHORT)
    return next((near for near in short if jet(_balls(near))[0].mid() <= least.upper()), point)


def askew(size: int) -> np.ndarray:
    """A direction into the positive orthant that no ordinary kink runs along."""
    return (2 + np.sin(np.arange(1, size + 1) ** 2)) / 3


def near(value: Term) -> Fraction:
    if value.rational is not None:
        return value.rational
    with precision(64):
        return to_fraction(ball(value).mid())


def _balls(point: Point) -> list[arb]:
    return list(map(to_ball, point))


def _float(value: arb) -> float:
    return float(value) if value.is_finite() else math.nan


def _end(end: Term | None, missing: float) -> float:
    return missing if end is None else float(near(end))


def _moved(point: Point, axis: int, value: Fraction) -> Point:
    return (*point[:axis], value, *point[axis + 1 :])


def _reach(span: Span, scale: Fraction | int | None) -> tuple[Fraction, Fraction]:
    low, high = (None if end is None else near(end) for end in (span.low, span.high))
    if scale is not None or not span.bounded:
        anchor = Fraction(low if low is not None and low > 0 else high if high is not None and high < 0 else 0)
        reach = scale or 5
        low = anchor - reach if low is None else max(low, anchor - reach)
        high = anchor + reach if high is None else min(high, anchor + reach)
    assert low is not None and high is not None
    return low, max(low, high)


def _drawn_from(span: Span, scale: Fraction | int | None) -> tuple[Fraction, Fraction, tuple[int]]:
    """The ends of an interval, and the denominator of a grid on it."""
    low, high = _reach(span, scale)
    grid = 1000
    while 0 < (high - low) * grid < 100:
        grid *= 10
    return low, high, (grid,)
