"""Which affine forms can be small together on a box.

An unbounded box may meet the strips |aᵀx + b| < r of many forms. But n independent strips in n dimensions cross only in
a bounded set, so far from the crossings a point lies in few of them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence

from flint import arb, fmpq_mat

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import INFINITY, Interval, down
from symgd.core.balls import ball, to_fmpq
from symgd.core.rewriting import substitute
from symgd.core.terms import Term

_MAX_CROSSINGS = 120


class Strips:
    def __init__(self, forms: Iterable[Term], names: Sequence[str]) -> None:
        slopes = {form: gradient(form, names) for form in forms}
        rows = {u: [to_fmpq(a.value) for a in row] for u, row in slopes.items() if all(a.op == "num" for a in row)}
        size, origin = len(names), dict.fromkeys(names, 0)
        self._crossings: list[dict[str, tuple[arb, arb]]] = []
        """For n independent forms: each coordinate where all vanish, and its farthest move while they stay within 1."""
        self.far: list[frozenset[Term]] = []
        """At each point of a box, all the forms in one of these sets are at least its `clearance` from zero."""
        if not 1 < size <= len(rows) or math.comb(len(rows), size) > _MAX_CROSSINGS:
            return
        bases = [c for c in itertools.combinations(rows, size) if fmpq_mat([rows[u] for u in c]).det() != 0]
        for basis in bases:
            shifts = [ball(substitute(u, origin)) for u in basis]
            inverse = zip(names, fmpq_mat([rows[u] for u in basis]).inv().tolist(), strict=True)
            self._crossings.append(
                {x: (-sum(b * a for a, b in zip(r, shifts, strict=True)), arb(sum(map(abs, r)))) for x, r in inverse}
            )
        # The small forms hold no basis, so they lie in the span of all but one member of some basis.
        known = set(map(frozenset, bases))
        planes = dict.fromkeys(plane for basis in bases for plane in itertools.combinations(basis, size - 1))
        self.far = list(dict.fromkeys(frozenset(u for u in rows if frozenset((*p, u)) in known) for p in planes))

    def clearance(self, box: Mapping[str, Interval]) -> arb:
        """An r such that at no point of the box are n independent forms all nearer than r to zero."""
        least = INFINITY
        for crossing in self._crossings:
            gaps = (gap / reach for x, (c, reach) in crossing.items() for gap in (box[x].low - c, c - box[x].high))
            least = min(least, max(map(down, gaps)))
        return least
