"""Whether the iteration itself magnifies the rounding of its steps, as it does near a saddle or in chaos."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flint import arb, arb_mat

from symgd.core.balls import precision
from symgd.descent.numbers import SPARE_BITS, binary
from symgd.descent.sizes import Backtracking, Sizes, size_at
from symgd.descent.ties import DEPTH
from symgd.descent.trace import Trace

AFFORDABLE = 500_000
"""A run of more operations is repeated at most once, and only on evidence."""
_SAMPLES = 8
_WORK = 200_000
"""The operations that the Hessians may always take. A longer run allows a share of its own."""


def may_grow(trace: Trace, sizes: Sizes, work: int) -> bool:
    """Whether a seam or the Hessians at a few iterates suggest so. That only ever leads to taking the run again."""
    # A run may creep up on a kink or pass a pole between any two iterates that are looked at.
    if work <= AFFORDABLE and trace.gauge.f.has_ties and not isinstance(sizes, Backtracking):
        return True
    landscape, steps, width = trace.landscape, trace.steps, trace.width
    marks = sorted({*(3**k for k in range(20) if 3**k < steps), *(k * steps // _SAMPLES for k in range(_SAMPLES + 1))})
    row = landscape.size * landscape.operations
    if len(marks) * width**2 * (row + width) > max(_WORK, work // 4):
        return False
    identity, growth = arb_mat(width, width, [int(i == j) for i in range(width) for j in range(width)]), arb(1)
    with precision(trace.bits + 64):
        for first, last in pairwise(marks):
            hessian = trace.gauge.f.hessian([arb(binary(x)) for x in trace.held(first)])
            if not all(entry.is_finite() for entry in hessian.entries()):
                continue
            move = hessian.mid() * arb(size_at(sizes, first + 1, 64))
            # Backtracking shortens a step that overshoots, so only downward curvature counts.
            span = (
                (move * (first - last)).exp()
                if isinstance(sizes, Backtracking)
                else (identity - move) ** (last - first)
            )
            growth *= (sum((entry.mid() ** 2 for entry in span.entries()), arb(0)) / width).sqrt().max(1)
        return not growth < 2 ** (SPARE_BITS // 2)


def parting(rough: Sequence[Any], trace: Trace, gained: int) -> int | None:
    """About the last step up to which the trace has its digits, given the same run with `gained` fewer bits."""
    width, steps = trace.width, min(trace.steps, len(rough) // trace.width - 1)
    share = arb((1, -max(trace.bits - gained, trace.bits // 4, 16)))
    nothing = arb((1, -DEPTH // 2))
    with precision(trace.bits):
        for before, t in pairwise([*range(0, steps, max(1, steps // 64)), steps]):
            old, new = ([arb(binary(x)) for x in w] for w in (rough[t * width : (t + 1) * width], trace.held(t)))
            if not sum(abs(x - y) for x, y in zip(old, new, strict=True)) <= share * (sum(map(abs, new)) + nothing):
                return before
    return None
