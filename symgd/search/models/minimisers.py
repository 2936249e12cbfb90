"""Whether a loss that falls steadily along one score has a minimiser: logistic with weights, exponential, probit."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from symgd.algebra.derivatives import derivative, gradient
from symgd.algebra.points import settled_sign, value_at
from symgd.algebra.rings import total_degree
from symgd.core.domain import Domain
from symgd.core.function import Column, Function
from symgd.core.terms import ONE, num, subterms
from symgd.kernel.models.evaluation import UNSETTLED
from symgd.kernel.models.properties import Balanced, HasMinimiser, Separated, Sided
from symgd.kernel.models.rows import mean_of
from symgd.kernel.theorems import Not, Theorem
from symgd.search.effort import Search
from symgd.search.models.forms import MOST_GROUPS, derive, form_of
from symgd.search.models.linear import linear_of, values_in
from symgd.search.models.links import regression
from symgd.search.models.separation import Balance, separate


def sided(f: Function) -> Sided | None:
    """The side towards which each group's link seems to fall, if the model is of that kind."""
    if f.mean is None or f.parameters or (linear := linear_of(f)) is None:
        return None
    if any(part.op in ("if", "sign") and linear.score in part.free for part in subterms(linear.link)):
        return None
    form, slope = form_of(f, by_sign=True), derivative(linear.link, linear.score)
    if (known := regression(f)) is not None:
        if known.signs is None:
            return None
        form = form if len(form.groups(f)) <= MOST_GROUPS else replace(form, signed=())
        return Sided(form, tuple(int(known.signs[rows[0]]) for rows in form.groups(f)))
    if len(groups := form.groups(f)) > MOST_GROUPS:
        return None
    try:
        samples = ({name: num(value) for name, value in values_in(mean_of(f).data, rows[0]).items()} for rows in groups)
        return Sided(form, tuple(-settled_sign(value_at(slope, row | {linear.score: ONE})) for row in samples))
    except UNSETTLED:
        return None


def settle_by_margins(search: Search, claim: HasMinimiser, rows: Sided) -> Theorem | None:
    """By a direction that separates the classes or, for the logistic loss, by weights that balance them."""
    f, linear = claim.f, linear_of(claim.f)
    assert linear is not None
    free, walls = _cone(f, linear.features)
    signs, table = rows.signs(f), np.empty((mean_of(f).data.rows, len(free)), dtype=object)
    for place, k in enumerate(free):
        table[:, place] = linear.features[k].wide() * signs
    for evidence in separate(table, search.budget, walls):
        if isinstance(evidence, Balance):
            rule = Balanced(rows, evidence.base, tuple(evidence.extra.items()))
            return derive(search, claim, rule) if regression(f) else None
        moving = np.array([int(v) for v in evidence], dtype=object)
        if ((margins := table @ moving) > 0).any() and not (margins < 0).any() and not (walls @ moving < 0).any():
            steps = {k: v * linear.features[k].denominator for k, v in zip(free, moving, strict=True)}
            direction = tuple(steps.get(k, 0) // math.gcd(*steps.values()) for k in range(len(f.variables)))
            return derive(search, Not(claim), Separated(rows, direction))
    return None


def _cone(f: Function, features: tuple[Column, ...]) -> tuple[list[int], np.ndarray]:
    """The variables that may move, and rows a of integers such that a direction v keeps to `on` if each aᵀv ≥ 0.

    They are in the units of the features' numerators. The variables of a constraint that is not linear are held still.
    """
    held, limits = f.term.free | Domain(f.conditions).free, []
    for condition in f.on.conditions:
        normal = [slope.value for slope in gradient(condition.term, f.variables) if slope.op == "num"]
        if condition.when or total_degree(condition.term, f.variables) != 1 or len(normal) < len(f.variables):
            held |= condition.free
        elif condition.relation != "!=":
            limits += [normal, [-part for part in normal]][: 1 + (condition.relation == "==")]
    free = [k for k, name in enumerate(f.variables) if name not in held]
    walls = np.empty((len(limits), len(free)), dtype=object)
    for place, limit in enumerate(limits):
        parts = [limit[k] * features[k].denominator for k in free]
        common = math.lcm(*(part.denominator for part in parts))
        walls[place] = [int(part * common) for part in parts]
    return free, walls
