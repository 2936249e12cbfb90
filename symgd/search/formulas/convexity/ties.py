"""A log-sum-exp curves most where two of its summands are equal and the others are negligible."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from symgd.algebra.derivatives import gradient
from symgd.algebra.limits import T
from symgd.algebra.points import sign
from symgd.core.atoms import log
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, subterms
from symgd.kernel.formulas.convexity import exponents
from symgd.search.sampling import Point

Slope = list[Fraction]


def tied_paths(f: Term, names: Sequence[str], base: Point) -> Iterator[Point]:
    """Rays on which that happens in the limit, for the pairs of summands whose slopes are farthest apart."""
    sums = (parts for t in subterms(f) if (parts := exponents(t, tuple(names))) and len(parts) > 2)
    for parts in itertools.islice(sums, 2):
        rows = [gradient(u, names) for _, u in parts]
        if any(entry.op != "num" for row in rows for entry in row) or any(w.free or sign(w) != 1 for w, _ in parts):
            continue
        slopes = [[Fraction(entry.value) for entry in row] for row in rows]
        gaps = {(i, j): _minus(slopes[i], slopes[j]) for i, j in itertools.combinations(range(len(parts)), 2)}
        for (i, j), gap in sorted(gaps.items(), key=lambda item: -_dot(item[1], item[1]))[:6]:
            leads = [_minus(slopes[i], slope) for k, slope in enumerate(slopes) if k not in (i, j)]
            if any(gap) and (direction := _outward(gap, leads)) is not None:
                (v, a), (w, b) = parts[i], parts[j]
                name, rate = next((name, rate) for name, rate in zip(names, gap, strict=True) if rate)
                start = base | {name: base[name] - substitute(a - b + log(v / w), base) * (1 / rate)}
                yield start | {n: start[n] + step * T for n, step in zip(names, direction, strict=True)}


def _outward(gap: Slope, leads: list[Slope]) -> Slope | None:
    """A direction along which `gap` stays and each of `leads` grows, by the perceptron's rule."""
    flat = [_minus(lead, [g * _dot(lead, gap) / _dot(gap, gap) for g in gap]) for lead in leads]
    direction = [Fraction(0)] * len(gap)
    for _ in range(200):
        behind = next((lead for lead in flat if _dot(lead, direction) <= 0), None)
        if behind is None:
            return next((d for d in _roundings(direction, gap) if all(_dot(lead, d) > 0 for lead in leads)), direction)
        direction = [a + b for a, b in zip(direction, behind, strict=True)]
    return None


def _roundings(direction: Slope, gap: Slope) -> Iterator[Slope]:
    """Nearby directions in small numbers that keep the tie. Limits along them are easier to find."""
    pivot = min((k for k, rate in enumerate(gap) if rate), key=lambda k: abs(gap[k]))
    for size in range(1, 20):
        near = [Fraction(round(size * step / max(map(abs, direction)))) for step in direction]
        near[pivot] -= _dot(near, gap) / gap[pivot]
        yield near


def _minus(a: Slope, b: Slope) -> Slope:
    return [x - y for x, y in zip(a, b, strict=True)]


def _dot(a: Slope, b: Slope) -> Fraction:
    return sum((x * y for x, y in zip(a, b, strict=True)), Fraction(0))
