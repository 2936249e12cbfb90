"""Whether logistic regression has a minimiser, and how far it is from a given point.

Row i has the loss log(1 + exp(-aᵢᵀθ)), where aᵢ is its features times its label ±1. By Stiemke's lemma, either some v
has every aᵢᵀv ≥ 0 and one above 0, or some positive weights have Σ wᵢaᵢ = 0. Only unpenalised variables take part.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from symgd.algebra.spectra import norm
from symgd.core.balls import to_ball, to_fraction
from symgd.core.data import BLOCK, blocks
from symgd.core.terms import num
from symgd.results.verdict import Point, Status, Verdict, Witness
from symgd.search.models.links import Regression
from symgd.search.models.margins import Margins
from symgd.wording.decimals import decimal

CLAIM = "f has a minimiser"


def accept_separation(model: Margins, names: Sequence[str], direction: Sequence[int]) -> Verdict | None:
    """Refute the claim, if no loss rises along `direction` and one falls. It is in the units of `model.rows`."""
    free, rows = model.free, model.rows
    moving = np.array([int(v) for v in direction], dtype=object)
    margins = rows @ moving
    strict = int((margins > 0).sum())
    if not strict or (margins < 0).any() or (model.walls @ moving < 0).any():
        return None
    steps = {k: int(v) * model.linear.features[k].denominator for k, v in zip(free, direction, strict=True)}
    common = int(np.gcd.reduce(np.array([0, *steps.values()], dtype=object)))
    moves = {name: num(steps.get(k, 0) // common) for k, name in enumerate(names)}
    ties = strict < len(margins)
    longest = max(abs(move.value) for move in moves.values())
    shown = ", ".join(decimal(move / longest if longest > 10**6 else move) for move in moves.values())
    reasons = (
        "The data is separable: a hyperplane has each class on its own side" + (", or on it." if ties else "."),
        f"Along the direction ({shown}) no row's loss rises and the penalty is constant, so f falls for ever.",
        *["That direction keeps to the constraints, from any point that meets them."] * bool(model.limits),
    )
    witness = Witness([Point.of(dict.fromkeys(names, num(0)))], Point.of(moves))
    return Verdict(Status.REFUTED, CLAIM, reasons, witness)


def accept_overlap(model: Regression, base: int, extra: Mapping[int, int]) -> Verdict | None:
    """Prove the claim, if the weights `base + extra[i]` are positive and balance the rows."""
    margins = Margins.of(model)
    free, rows = margins.free, margins.rows
    base, extra = int(base), {row: int(weight) for row, weight in extra.items()}
    if base <= 0 or any(weight < 0 for weight in extra.values()):
        return None
    if any(base * rows.sum(axis=0) + sum(weight * rows[i] for i, weight in extra.items())):
        return None
    reason = (
        "No unpenalised direction separates the two classes: positive weights on the rows balance them exactly."
        if free
        else "Every variable is penalised."
    )
    return Verdict(Status.PROVED, CLAIM, (reason, "So in each direction f either is constant or grows without bound."))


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
    reach = norm([to_ball(max(map(abs, column.extremes))) for column in model.linear.features])
    return to_fraction(radius) if 2 * radius * reach < 1 else None
