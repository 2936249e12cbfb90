"""The value and derivatives of logistic regression by matrix products, and the distance to its minimiser."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from symgd.algebra.spectra import norm
from symgd.core.balls import to_ball, to_fraction
from symgd.core.function import BLOCK, blocks
from symgd.search.models.links import Regression


def logistic_derivatives(model: Regression, point: Sequence[arb], second: bool) -> tuple[arb, arb_mat, arb_mat]:
    """Enclose f without its constant, ∇f and, if `second`, ∇²f at a point, at the current precision."""
    features, size = model.linear.features, len(point)
    assert model.signs is not None
    units = [arb(column.denominator) for column in features]
    scaled = arb_mat([[value / unit for value, unit in zip(point, units, strict=True)]])
    loss, slope, bend = arb(0), arb_mat(size, 1), arb_mat(size, size)
    for index, block in enumerate(blocks(features)):
        data, signs = arb_mat(block), model.signs[index * BLOCK : (index + 1) * BLOCK].tolist()
        odds = [(-side * score).exp() for side, score in zip(signs, (scaled * data).entries(), strict=True)]
        loss += sum(value.log1p() for value in odds)
        slope += data * arb_mat([[-side * value / (1 + value)] for side, value in zip(signs, odds, strict=True)])
        if second:
            weights = np.array([value / (1 + value) ** 2 for value in odds], dtype=object)
            bend += arb_mat((np.array(data.tolist(), dtype=object) * weights).tolist()) * data.transpose()
    rows = len(model.signs)
    loss /= rows
    for j, weight in enumerate(map(to_ball, model.penalty)):
        loss += weight * point[j] * point[j] / 2
        slope[j, 0] = slope[j, 0] / (rows * units[j]) + weight * point[j]
        for k in range(size):
            bend[j, k] = bend[j, k] / (rows * units[j] * units[k]) + (weight if j == k else 0)
    return loss, slope, bend


def distance_to_minimiser(model: Regression, point: Sequence[arb]) -> Fraction | None:
    """A radius about an exact `point` that holds the one minimiser, or None if the point is not near enough to tell.

    The link has |φ‴| ≤ φ″. So within a radius r with r·‖xᵢ‖ ≤ 1/2 for all rows, ∇²f stays above 0.6·m, where m is its
    least eigenvalue at the point. For r ≥ 4‖∇f‖/m, f is then higher all over the sphere than at its centre.
    """
    _, slope, bend = logistic_derivatives(model, point, second=True)
    try:
        inverse = bend.inv()
    except ZeroDivisionError:
        return None
    radius = (4 * norm(slope.entries()) * norm(inverse.entries())).upper()
    reach = norm([to_ball(max(map(abs, column.extremes()))) for column in model.linear.features])
    return to_fraction(radius) if 2 * radius * reach < 1 else None
