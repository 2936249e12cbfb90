"""Whether an equation is better subdivided as it is written or as it is factored."""

from __future__ import annotations

import random
from functools import lru_cache

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.points import vanishing_factors
from symgd.algebra.rings import total_degree
from symgd.core.balls import precision
from symgd.core.terms import Term
from symgd.kernel.critical.zeros import Among, linearised
from symgd.search.critical.cones import tips

_SAMPLES = 16
_SHARE = 1 / 256
"""The radius of a sample cell, as a share of the box's side."""


def as_written(claim: Among) -> tuple[Term, ...]:
    """The equations that factoring would only multiply out, at the cost of their enclosures on a box."""
    kept = []
    for equation in claim.equations:
        names = sorted(equation.free)
        if total_degree(equation, names) is not None or not equation.free <= dict(claim.image).keys():
            continue
        if tips(equation) and len(vanishing_factors(equation, claim.domain)) == 1 and len(claim.equations) > 1:
            kept.append(equation)
        elif (box := Box.of(claim.domain, names)).bounded and len(
            found := vanishing_factors(equation, claim.domain)
        ) == 1:
            is_simple = total_degree(found[0], names) or any(total_degree(found[0], [x]) in (0, 1) for x in names)
            if not is_simple and found[0] is not equation and _blur(equation, box) < _blur(found[0], box):
                kept.append(equation)
    return tuple(kept)


@lru_cache(maxsize=256)
def _blur(equation: Term, box: Box) -> float:
    """The sum over some small cells of the logarithm of the enclosure's radius, relative to the value."""
    rng, total = random.Random(0), 0.0
    with precision(128):
        sides = {name: (side.low, side.high - side.low) for name, side in box.intervals().items()}
        for _ in range(_SAMPLES):
            cell = {x: low + width * arb(rng.uniform(_SHARE, 1 - _SHARE), _SHARE) for x, (low, width) in sides.items()}
            found = linearised([equation], cell)
            blur = arb.nan() if found is None else ((found[1] * found[2])[0, 0].rad() / abs(found[0][0, 0].mid())).log()
            total += float(blur.mid()) if blur.is_finite() else 10
    return total
