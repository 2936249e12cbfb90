"""Newton's method for logistic regression: in floats as far as they go, then at high precision."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from symgd.core.budget import Budget
from symgd.search.models.links import Regression
from symgd.search.models.logistic import logistic_derivatives

MAX_STEPS = 1000


def rough_minimiser(model: Regression) -> list[arb]:
    """A starting point. Each column is scaled into [-1, 1], so that floats hold it whatever its size."""
    features = model.linear.features
    sizes = [max(map(abs, column.extremes())) or 1 for column in features]
    tops = [int(size * column.denominator) for size, column in zip(sizes, features, strict=True)]
    rows = np.array([(c.wide() / top).astype(float) for c, top in zip(features, tops, strict=True)]) * model.signs
    penalty = np.array(
        [float(min(weight / size**2, Fraction(10**100))) for weight, size in zip(model.penalty, sizes, strict=True)]
    )

    def value(at: np.ndarray) -> float:
        return float(np.logaddexp(0, -at @ rows).mean() + penalty @ at**2 / 2)

    point = np.zeros(len(features))
    for _ in range(100):
        margins = point @ rows
        missed, caught = np.exp(-np.logaddexp(0, margins)), np.exp(-np.logaddexp(0, -margins))
        bend = (rows * (missed * caught)) @ rows.T / len(margins) + np.diag(penalty)
        step = np.linalg.lstsq(bend, rows @ missed / len(margins) - penalty * point)[0]
        here = value(point)
        better = next((moved for k in range(30) if value(moved := point + step / 2**k) < here), None)
        if better is None:
            break
        point = better
    return [(arb(float(x)) * size.denominator / size.numerator).mid() for x, size in zip(point, sizes, strict=True)]


def refined(model: Regression, point: list[arb], bits: int, budget: Budget) -> list[arb]:
    """A point whose Newton step is below 2^-bits of it, or is lost in the rounding of the current precision."""
    loss, slope, bend = logistic_derivatives(model, point, second=True)
    before = arb.pos_inf()
    for _ in range(MAX_STEPS):
        budget.check()
        step = bend.solve(slope, nonstop=True).entries()
        if all(
            not s.is_finite() or s.contains(0) or abs(s) < abs(x) / 2**bits for s, x in zip(step, point, strict=True)
        ):
            break
        gain = (arb_mat([step]) * slope)[0, 0].mid()
        # The Hessian costs far more than the gradient, so it is kept while the steps shrink quickly.
        slow = not gain < loss / 10**12 or not gain < before / 10**6
        for k in range(200):
            moved = [(x - s.mid() / 2**k).mid() for x, s in zip(point, step, strict=True)]
            lower, slope, fresh = logistic_derivatives(model, moved, second=slow)
            if not lower > loss - gain / 2 ** (k + 4):
                break
        point, loss, bend, before = moved, lower, fresh if slow else bend, gain
        if gain < loss / 4 ** (2 * bits):
            break
    return point
