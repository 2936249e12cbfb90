"""Functions of one variable that break most false claims."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from flint import fmpq, fmpq_poly

from symgd.kernel.gram.evaluation import Spline

_RAMP = fmpq(1, 100)


def parabola(curvature: fmpq, slope: fmpq | int = 0, height: fmpq | int = 0) -> Spline:
    return Spline((), (tuple(fmpq_poly([height, slope, curvature / 2]).coeffs()),))


def bent(breaks: Sequence[fmpq | int], curvatures: Sequence[fmpq], twice_differentiable: bool) -> Spline:
    """The function with these second derivatives between the breaks, and f(0) = f′(0) = 0."""
    ends, bends = list(map(fmpq, breaks)), [fmpq_poly([c]) for c in curvatures]
    if twice_differentiable:
        ends, bends = [], bends[:1]
        for b, (before, after) in zip(breaks, pairwise(curvatures), strict=True):
            rate = (after - before) / (2 * _RAMP)
            ends += [b - _RAMP, b + _RAMP]
            bends += [fmpq_poly([before - rate * (b - _RAMP), rate]), fmpq_poly([after])]
    pieces = [bends[0].integral().integral()]
    for end, bend in zip(ends, bends[1:], strict=True):
        piece = bend.integral().integral()
        jump = pieces[-1] - piece
        pieces.append(piece + fmpq_poly([jump(end) - end * jump.derivative()(end), jump.derivative()(end)]))
    middle = pieces[sum(end < 0 for end in ends)]
    return Spline(tuple(ends), tuple(tuple((piece - fmpq_poly([middle[0], middle[1]])).coeffs()) for piece in pieces))


def parabolas(low: fmpq | None, high: fmpq | None, has_minimum: bool) -> list[Spline]:
    """With curvature in the given range, where None is no bound."""
    found = [c for c in (high, low) if c is not None]
    found += [(low + high) / 2] if low is not None and high is not None else []
    size = max(map(abs, found), default=0) or fmpq(1)
    found += [size * k for k in (2, 1, 0, -1, -2, 4, -4, 100, -100, 10**7, -(10**7))]
    least = max(fmpq(0), low or fmpq(0)) if has_minimum else low
    fitting = [c for c in dict.fromkeys(found) if (least is None or c >= least) and (high is None or c <= high)]
    extra = [parabola(c, 0, h) for c in fitting[:1] for h in (1, -1, -1000, 1000)]
    return [*map(parabola, fitting), *([] if has_minimum else [parabola(c, 1) for c in fitting if not c]), *extra]


def curved(low: fmpq | None, high: fmpq | None, twice_differentiable: bool) -> Iterator[Spline]:
    """Huber functions, flat valleys, and wells that level off or dip again, at the extremes of curvature."""
    size = max((abs(c) for c in (low, high) if c is not None), default=0) or fmpq(1)
    for stretch in (1, 10, 10**8) if None in (low, high) else (1,):
        top = high if high is not None else (low or 0) + size * stretch
        bottom = low if low is not None else min(top, fmpq(0)) - size * stretch
        flat = min(max(bottom, fmpq(0)), top)
        shapes: list[tuple[tuple[fmpq, ...], tuple[fmpq, ...]]] = [
            ((-1, 1), (flat, top, flat)),
            ((-1, 1), (top, flat, top)),
            ((0,), (flat, top)),
        ]
        if bottom < 0 < top:
            level, dip = 1 - top / bottom, 1 - 3 * top / (2 * bottom)
            shapes += [
                ((1, level), (top, bottom, flat)),
                ((1, dip), (top, bottom, top)),
                ((1, level), (top, bottom, top)),
            ]
        if bottom < flat:
            shapes += [((0,), (bottom, top)), ((-1, 1), (top, bottom, top)), ((-1, 1), (bottom, top, bottom))]
        for breaks, curvatures in shapes if bottom < top else ():
            if not twice_differentiable or all(b - a > 2 * _RAMP for a, b in pairwise(breaks)):
                yield bent(breaks, curvatures, twice_differentiable)


def is_never_below(spline: Spline, floor: fmpq) -> bool:
    """For pieces that are cubic at most, and quadratic at the ends."""
    for low, high, piece in zip((None, *spline.breaks), (*spline.breaks, None), spline.pieces, strict=True):
        p = fmpq_poly(list(piece))
        if p.degree() == 3:  # It lies above the least of its Bernstein coefficients.
            assert low is not None and high is not None
            third, slope = (high - low) / 3, p.derivative()
            lowest = [p(low), p(low) + third * slope(low), p(high) - third * slope(high), p(high)]
        else:
            falls = p[2] < 0 or (p[2] == 0 and ((low is None and p[1] > 0) or (high is None and p[1] < 0)))
            if falls and (low is None or high is None):
                return False
            vertex = -p[1] / (2 * p[2]) if p[2] else fmpq(0)
            inside = (low is None or low <= vertex) and (high is None or vertex <= high)
            lowest = [p(x) for x in (low, high, vertex if inside else None) if x is not None]
        if min(lowest) < floor:
            return False
    return True
