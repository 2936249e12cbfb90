"""The functions, sets and maps to try, the likeliest to break a claim first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TypeAlias

from flint import fmpq, fmpq_poly

from symgd.kernel.gram.evaluation import NOUGHT, Spline, derived
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.search.gram.shapes import bent, curved, parabola, parabolas

Map: TypeAlias = tuple[tuple[Ratio, ...], tuple[Ratio, ...]]
_X, _R = Ratio.symbol("x"), Ratio.symbol("r")


def _spline(breaks: Sequence[fmpq], pieces: Sequence[fmpq_poly]) -> Spline:
    return Spline(tuple(breaks), tuple(tuple(p.coeffs()) for p in pieces))


def shifted(s: Spline, centre: fmpq | int, height: fmpq | int = 0) -> Spline:
    moved = [derived(piece, 0)(fmpq_poly([-centre, 1])) + height for piece in s.pieces]
    return _spline([b + centre for b in s.breaks], moved)


def combined(splines: Sequence[Spline], weight: fmpq | int = 1) -> Spline:
    """Their sum, times the weight."""
    breaks = sorted({b for s in splines for b in s.breaks})
    ends = [*breaks, max(breaks, default=NOUGHT) + 1]
    parts = ([derived(s.pieces[sum(end > b for b in s.breaks)], 0) for s in splines] for end in ends)
    return _spline(breaks, [sum(part) * weight for part in parts])


def kinked(left: fmpq | int, right: fmpq | int) -> Spline:
    return _spline([NOUGHT], [fmpq_poly([0, left]), fmpq_poly([0, right])])


def _interval(low: int | None, high: int | None) -> tuple[Spline, Map]:
    """The distance from it, and the projection on it."""
    ends = [fmpq(end) for end in (low, high) if end is not None]
    pieces = [fmpq_poly([low, -1])] if low is not None else []
    pieces += [fmpq_poly([]), *([fmpq_poly([-high, 1])] if high is not None else [])]
    images = [Ratio.of(end) if end is not None else None for end in (low, high)]
    clamp = tuple(image for image in (images[0], _X, images[1]) if image is not None)
    return _spline(ends, pieces), (tuple(map(Ratio, ends)), clamp)


_ENDS = ((0, None), (-1, 1), (1, 2), (None, None), (None, 0), (1, None), (0, 1), (-10, 10), (-2, -1))
SETS: dict[Spline, Map] = dict(_interval(*ends) for ends in _ENDS)
SETS[kinked(-1, 1)] = ((), (ZERO,))
_TWO_POINTS = _spline([fmpq(-1), NOUGHT, fmpq(1)], [fmpq_poly(p) for p in ([-1, -1], [1, 1], [1, -1], [-1, 1])])
SETS[_TWO_POINTS] = ((ZERO,), (Ratio.of(-1), Ratio.of(1)))


def proximal(s: Spline) -> Map:
    """The minimiser of r·s(y) + (y - x)²/2, if the spline is convex and quadratic on each piece."""
    slopes = [derived(piece, 1) for piece in s.pieces]
    inverses = [(_X - _R * p[0]) / (_R * p[1] + 1) for p in slopes]
    breaks, pieces = [], inverses[:1]
    for k, end in enumerate(s.breaks):
        left, right = s.ends(k, 1)
        breaks += [_R * slope + end for slope in dict.fromkeys((left, right))]
        pieces += [Ratio(end)] * (left != right) + [inverses[k + 1]]
    return tuple(breaks), tuple(pieces)


def maps(scales: Sequence[fmpq]) -> Iterator[Map]:
    """For a set or a function that a formula gives, and for a map of which nothing is known."""
    for c in scales:
        yield (Ratio(-c), Ratio(c)), (Ratio(-c), _X, Ratio(c))
        yield from map(proximal, (kinked(-c, c), parabola(c), parabola(2 * c), kinked(0, c)))
    yield from SETS.values()
    yield from (((), (piece,)) for piece in (_X / 2, -_X, _X * 2, _X + 1))


def functions(low: fmpq | None, high: fmpq | None, order: int, scales: Sequence[fmpq]) -> list[Spline]:
    """With curvature between the bounds. `scales` are sizes that a slope may have to match."""
    first, *others = parabolas(low, high, False) or [parabola(NOUGHT)]
    floor = max(low or NOUGHT, NOUGHT)
    gentle = parabola(floor if high is None else min(floor, high))
    others = [p for p in others if p != gentle and all(abs(c) < 1000 for c in p.pieces[0])]
    if high is None:
        first = parabola(low or fmpq(1))
    top = max(high if high is not None else floor + 10, floor)
    hubers = [bent((-s / top, s / top), (floor, top, floor), False) for s in (1, *scales, fmpq(1, 4)) if top > floor]
    hubers = [bent(h.breaks, (floor, top, floor), order == 2) for h in hubers if h.breaks[1] > fmpq(1, 50)]
    tilted = [combined([gentle, parabola(NOUGHT, slope)]) for slope in (1, -1, *scales)]
    found = [first, *hubers[:1], gentle, tilted[0], shifted(first, 1), *others[:2], *hubers[1:], shifted(first, -2)]
    if order == 0:
        slopes = [(-1, 1), (0, 1), *((-s, s) for s in scales), (-1, 2), (1, -1), (-fmpq(1, 4), fmpq(1, 4))]
        kinks = [combined([gentle, kinked(*pair)]) for pair in slopes]
        found = [kinks[0], *found[:4], kinks[1], shifted(kinks[0], 1), *kinks[2:], *found[4:]]
    found[3:3] = [parabola(floor + (top - floor) / 4)] if high is not None else []
    dip = (low if low is not None else -abs(first.at(NOUGHT, 2)) or fmpq(-1)) / 2
    found[4:4] = [parabola(dip * 2)] if dip < 0 else []
    # A ledge from x = 1 on, where descent stays for ever.
    steep = min(-dip * 2, first.at(NOUGHT, 2))
    found[2:2] = [bent((fmpq(1, 2), 1), (steep, -steep, NOUGHT), order == 2)] if dip < 0 < steep else []
    wiggles = [bent((1, 2), (top, dip, top), order == 2), shifted(first, 0, -1), parabola(floor + (top - floor) / 20)]
    rest = chain(
        wiggles, tilted[1:], others[2:], islice(curved(low, high, order == 2), 12), (shifted(h, 2) for h in hubers[:1])
    )
    return list(dict.fromkeys((*found, *rest)))


def families(splines: Sequence[Spline]) -> Iterator[tuple[Spline, ...]]:
    """Members whose minimisers differ, then ones that agree, and the same with members of different shapes."""
    first, up, down = splines[0], parabola(NOUGHT, 1), parabola(NOUGHT, -1)
    yield shifted(first, 1), shifted(first, -1)
    yield from ((combined([first, up]), combined([s, down])) for s in splines[2:3])
    yield (first,)
    yield from [(first, s) for s in splines if not s.breaks and s.at(NOUGHT, 2) < 0][:1]
    for s in splines[1:8]:
        yield from ((first, s), (shifted(s, 1), shifted(s, -1)), (s,), (combined([s, up]), combined([first, down])))
    yield from ((shifted(s, 1), shifted(s, -1), s) for s in splines[:3])


_SQUARES = (
    *(
        (2, 0, 0, 1),
        (1, 2, 0, 1),
        (2, 1, 1, 2),
        (1, 0, 0, "1/2"),
        (0, 0, 0, 0),
        (1, 0, 0, 1),
        (1, 0, 0, 0),
        (0, 1, 0, 0),
    ),
    *(
        (-1, 0, 0, 1),
        (0, 1, 1, 0),
        (1, 1, 1, 1),
        ("1/2", 0, 0, "1/4"),
        (1, -2, 2, 1),
        (0, -1, 1, 0),
        (3, 0, 4, 1),
        (-2, 0, 0, -1),
    ),
    *((1, -2, -2, 5), (10, 0, 0, 1), ("3/4", "1/4", "1/4", "3/4"), (1, 0, 0, "1/10"), ("1/10", 0, 0, 1)),
)


def matrices(height: int, width: int, place: int, scales: Sequence[fmpq]) -> Iterator[tuple[tuple[fmpq, ...], ...]]:
    """A corner of two rows and columns, and then its last entry down the diagonal. `place` varies the first."""
    diagonals = [(a, 0, 0, b) for a in scales for b in (*scales, a / 2)]
    for corner in (_SQUARES[(0, 2, 1)[place % 3]], *_SQUARES[:4], *diagonals, *_SQUARES[4:]):
        yield tuple(
            tuple(fmpq(corner[2 * i + j] if max(i, j) < 2 else corner[3] if i == j else 0) for j in range(width))
            for i in range(height)
        )
