"""Local search for a larger score, and for simpler numbers that keep a property."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import arb, arb_mat

from symgd.core.balls import to_fraction
from symgd.core.terms import Term, num
from symgd.search.sampling import Point, Sampler, approximately, as_term, contains, is_moderate

Score: TypeAlias = Callable[[Sequence[arb]], arb]
"""An exact number for a point; -∞ where there is none."""


def climb(
    score: Score, sampler: Sampler, start: Point, frozen: Sequence[str] = (), rounds: int = 40
) -> tuple[arb, Point]:
    """A local maximum near `start` and its score, by a compass search and then Newton's method."""
    names = sampler.names
    spans = [sampler.domain.span(name) for name in names]
    free = [i for i, name in enumerate(names) if name not in frozen]
    point = [value.mid() for value in sampler.balls(start)]
    exact: list[Term | None] = [start[name] for name in names]
    best = score(sampler.balls(start))

    def accept(changes: dict[int, arb]) -> bool:
        nonlocal best, point, exact
        trial, marks = list(point), list(exact)
        for i, x in changes.items():
            trial[i], marks[i] = x.mid(), None
            for end, is_open, side in ((spans[i].low, spans[i].low_open, 1), (spans[i].high, spans[i].high_open, -1)):
                if end is not None and not side * (x - approximately(end)) > 0:
                    edge = approximately(end)
                    trial[i], marks[i] = (((point[i] + 15 * edge) / 16).mid(), None) if is_open else (edge.mid(), end)
        if not all(map(is_moderate, trial)) or not sampler.admits(trial) or not (value := score(trial)) > best:
            return False
        best, point, exact = value, trial, marks
        return True

    steps = {i: _first_step(point[i], sampler.landmarks(names[i])) for i in free}
    for _ in range(rounds):
        before = point
        for i in free:
            if accept({i: point[i] + steps[i]}):
                steps[i] *= 2
            else:
                steps[i] *= -1 if accept({i: point[i] - steps[i]}) else arb(0.25)
        if len(free) > 1 and point is not before:
            accept({i: 2 * point[i] - before[i] for i in free})
    for _ in range(6):
        inner = [i for i in free if exact[i] is None or exact[i] not in (spans[i].low, spans[i].high)]
        if not 0 < len(inner) <= 5 or not accept(_newton_step(score, point, inner)):
            break
    return best, {name: mark or as_term(x) for name, mark, x in zip(names, exact, point, strict=True)}


def _first_step(x: arb, landmarks: list[Term]) -> arb:
    gaps = [gap.mid() for mark in landmarks if (gap := abs(x - approximately(mark))) > arb(2) ** -250]
    return min(gaps, default=arb(1)) / 4


def _newton_step(score: Score, point: list[arb], axes: list[int]) -> dict[int, arb]:
    h = arb(2) ** -36

    def at(*moves: tuple[int, int]) -> arb:
        return score([x + h * sum(side for axis, side in moves if axis == i) for i, x in enumerate(point)])

    slopes = arb_mat([[(at((i, 1)) - at((i, -1))) / (2 * h)] for i in axes])
    bends = arb_mat(len(axes), len(axes))
    for (a, i), (b, j) in itertools.combinations_with_replacement(enumerate(axes), 2):
        corners = (at((i, s), (j, t)) * (s * t) for s in (1, -1) for t in (1, -1))
        bends[a, b] = bends[b, a] = sum(corners) / (4 * h * h)
    step = bends.solve(slopes, nonstop=True)
    return {i: point[i] - step[a, 0] for a, i in enumerate(axes) if step[a, 0].is_finite()}


def roundings(value: arb) -> Iterator[Term]:
    """Ever closer and longer fractions for a number."""
    exact = to_fraction(value.mid())
    if not exact:
        yield num(0)
        return
    size = math.floor((abs(exact.numerator).bit_length() - exact.denominator.bit_length()) * math.log10(2))
    for digits in (*range(12), 14, 18, 24, 32, 48, 64, 90):
        unit = Fraction(10) ** (size - digits)
        yield from (num(rounding(exact / unit) * unit) for rounding in (round, math.floor, math.ceil))
        yield num(exact.limit_denominator(4 * 10**digits))


def beyond(value: arb, margin: Fraction, side: int) -> Term:
    """A short decimal beyond `value` on that side, by between one and two times the relative margin."""
    exact = to_fraction(value.upper() if side > 0 else value.lower())
    room = abs(exact) * margin or margin**2
    unit = Fraction(10) ** math.floor((room.numerator.bit_length() - room.denominator.bit_length() - 1) * math.log10(2))
    return num(side * math.ceil((side * exact + room) / unit) * unit)


def simplest(point: Point, sampler: Sampler, still: Callable[[Point], bool]) -> Point:
    """The point with each coordinate made as short to write as keeps `still` true."""
    for name in [*sampler.names, *sampler.names[:-1]][:12]:
        current = point[name]
        options = dict.fromkeys([*sampler.coordinates(name)[:21], *roundings(approximately(current))])
        for value in sorted(options, key=_length):
            if _length(value) >= _length(current):
                break
            trial = sampler.completed(point | {name: value}) if contains(sampler.domain.span(name), value) else None
            if trial is not None and sampler.admits(sampler.balls(trial)) and still(trial):
                point = trial
                break
    return point


def _length(value: Term) -> float:
    if value.rational is None:
        return 30 + len(repr(value))
    return math.log2(abs(value.value.numerator) + 1) + 1.5 * math.log2(value.value.denominator) + (value.value < 0) / 8
