"""Positive definiteness on a box, by halving it until the matrix is nearly affine on each part.

By the mean value theorem the matrix lies in M(c) + Σ (xₖ − cₖ)·∂ₖM(box). Definite matrices form a convex set, so it is
enough to test the corners of the box, with each slope's uncertainty added to the entries.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import cache, partial

from flint import arb

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Interval, Nowhere, Ranges
from symgd.algebra.tape import Tape
from symgd.core.balls import ball, precision
from symgd.core.domain import Span
from symgd.core.terms import Term
from symgd.kernel.formulas.claims import Semidefinite
from symgd.kernel.formulas.ridges import RidgeRanges, ridge_forms
from symgd.kernel.formulas.strips import Strips
from symgd.kernel.formulas.subdivision import TailRanges, excluded, interior_point
from symgd.kernel.theorems import Rejected, require


def is_definite(upper: Sequence[arb], size: int) -> bool:
    """Whether every symmetric matrix within these balls (the upper triangle, by rows) has positive pivots."""
    entries = iter(upper)
    rows = [[next(entries) for _ in range(size - i)] for i in range(size)]
    for i, (pivot, *rest) in enumerate(rows):
        if not pivot > 0:
            return False
        for j, entry in enumerate(rest):
            ratio = entry / pivot
            rows[i + 1 + j][:] = [a - ratio * b for a, b in zip(rows[i + 1 + j], rest[j:], strict=True)]
    return True


def subdivide_matrix(goal: Semidefinite, work: int) -> None:
    """Raise `Rejected` unless at most `work` boxes show a matrix, analytic on the closed box, to be definite."""
    size, others = len(goal.matrix), goal.domain.others
    upper = [goal.matrix[i][j] for i in range(size) for j in range(i, size)]
    diagonal = [i == j for i in range(size) for j in range(i, size)]
    names = sorted(frozenset().union(*(entry.free for entry in upper)))
    require(len(names) <= 6, "too many names")
    values, slopes = Tape(upper, names), Tape([derivative(entry, name) for name in names for entry in upper], names)
    first = {name: goal.domain.span(name) for name in names}
    kind = TailRanges if all(span.bounded for span in first.values()) else RidgeRanges
    strips = cache(lambda: Strips(ridge_forms(upper), names))
    bends = cache(lambda: _Bends(upper, names))
    # Second derivatives are slow to set up, so they wait until first ones have proved too coarse.
    patience = work - 300 if len(names) <= 3 else -1
    stack = [(first, dict.fromkeys(names, 0))]
    with precision(96):
        while stack:
            box, cuts = stack.pop()
            lines = {name: Interval.of(span) for name, span in box.items()}
            if others and excluded(Ranges(lines), others):
                continue
            centre = {name: interior_point(span) for name, span in box.items()}
            weights = {name: arb(-cuts[name]) for name in names}
            is_wide = True
            if all(line.bounded for line in lines.values()):
                middle = [ball(centre[name]) for name in names]
                whole = [line.low.union(line.high) for line in lines.values()]
                at_centre, rates = values(middle), slopes(whole)
                if not others and not is_definite(at_centre, size):
                    raise Rejected("it fails at a point", centre)
                reach = [(x - c).abs_upper() for x, c in zip(whole, middle, strict=True)]
                rows = [
                    [rate * r for rate in rates[k * len(upper) : (k + 1) * len(upper)]] for k, r in enumerate(reach)
                ]
                if all(rate.is_finite() for rate in rates):
                    if _corners_are_definite(at_centre, rows, size):
                        continue
                    weights = {
                        name: sum(rate.rad() for rate in row) + sum(map(abs, row), arb(0)).mid() / 512
                        for name, row in zip(names, rows, strict=True)
                    }
                    error, scale = sum(weights.values()), sum(map(abs, at_centre))
                    if work < patience and 2 * error < scale:
                        expansion = bends().expand(at_centre, slopes(middle), whole, reach)
                        if _corners_are_definite(*expansion, size):
                            continue
                    is_wide = kind is RidgeRanges and error > scale
                work -= 1
            if sum(cuts.values()) < 7 * len(names) or is_wide:
                work -= 4
                if _ranges_are_definite(ranges := kind(lines), upper, diagonal, size):
                    continue
                if isinstance(ranges, RidgeRanges) and strips().far and (room := strips().clearance(lines)) > 1:
                    cases = (partial(ranges.apart, far=far, clearance=room) for far in strips().far)
                    if all(_ranges_are_definite(case, upper, diagonal, size) for case in cases):
                        continue
            # Each cut of an unbounded side goes much farther out, so a tail that will ever settle does so early.
            if work < 0 or not names or any(cuts[n] > (200 if lines[n].bounded else 16) for n in names):
                raise Rejected("intervals did not settle it", centre)
            name = max(names, key=lambda n: weights[n].mid())
            for half in (Span(centre[name], box[name].high), Span(box[name].low, centre[name])):
                stack.append((box | {name: half}, cuts | {name: cuts[name] + 1}))


class _Bends:
    """Taylor's theorem to second order, whose error is not inflated by the repeated names in a derivative."""

    def __init__(self, upper: list[Term], names: list[str]) -> None:
        self.pairs = list(itertools.combinations_with_replacement(range(len(names)), 2))
        self.tape = Tape([derivative(derivative(e, names[i]), names[j]) for e in upper for i, j in self.pairs], names)

    def expand(
        self, values: list[arb], slopes: list[arb], whole: list[arb], reach: list[arb]
    ) -> tuple[list[arb], list[list[arb]]]:
        """From the values and slopes at the centre: each entry with its remainder, and its rise along each side."""
        unit, bends, count = arb(0, 1), iter(self.tape(whole)), len(values)
        spreads = [reach[i] * reach[j] * ((1 + unit) / 4 if i == j else unit) for i, j in self.pairs]
        centre = [value + sum(next(bends) * spread for spread in spreads) for value in values]
        return centre, [[slope * r for slope in slopes[k * count : (k + 1) * count]] for k, r in enumerate(reach)]


def _corners_are_definite(at_centre: list[arb], rows: list[list[arb]], size: int) -> bool:
    for sides in itertools.product((1, -1), repeat=len(rows)):
        corner = at_centre
        for side, row in zip(sides, rows, strict=True):
            corner = [a + b if side > 0 else a - b for a, b in zip(corner, row, strict=True)]
        if not is_definite(corner, size):
            return False
    return True


def _ranges_are_definite(
    ranges: Callable[[Term], Interval], upper: list[Term], diagonal: list[bool], size: int
) -> bool:
    """A larger diagonal only helps, so there the lower end is enough."""
    try:
        lines = [ranges(entry) for entry in upper]
    except Nowhere:
        return True
    entries = [line.low if on else line.low.union(line.high) for line, on in zip(lines, diagonal, strict=True)]
    return all(entry.is_finite() for entry in entries) and is_definite(entries, size)
