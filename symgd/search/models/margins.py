"""Losses that fall steadily along one score, in any form: logistic with weights, exponential, probit.

For these, a direction that lowers some rows' losses and raises none shows that there is no minimiser.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from symgd.algebra.derivatives import derivative, gradient
from symgd.algebra.jets import total_degree
from symgd.algebra.joints import Prove
from symgd.algebra.points import settled_sign, value_at
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, Term, num, subterms, var
from symgd.inputs.finite_sum import FiniteSum
from symgd.search.models.linear import Linear
from symgd.search.models.links import Regression

_FEW = 4
_MOST_GROUPS = 16


@dataclass(frozen=True, eq=False)
class Margins:
    """Row i's loss falls strictly as signs[i]·score rises, or is constant where signs[i] is 0."""

    linear: Linear
    signs: np.ndarray
    free: tuple[int, ...]
    """The variables that the regularizer does not depend on."""
    limits: tuple[tuple[Fraction, ...], ...] = ()
    """A direction v keeps to the constraints if aᵀv ≥ 0 for each a here."""

    @staticmethod
    def of(model: Regression) -> Margins:
        assert model.signs is not None
        return Margins(model.linear, model.signs, tuple(k for k, weight in enumerate(model.penalty) if not weight))

    @cached_property
    def rows(self) -> np.ndarray:
        """The free features times the signs, as integers: each column is scaled by its own denominator."""
        rows = np.empty((len(self.signs), len(self.free)), dtype=object)
        for place, k in enumerate(self.free):
            rows[:, place] = self.linear.features[k].wide() * self.signs
        return rows

    def within(self, model: FiniteSum) -> Margins:
        """With the model's `on`. The variables of a constraint that is not linear are held still."""
        held: set[str] = set()
        limits: list[tuple[Fraction, ...]] = []
        for condition in model.on.conditions:
            normal = tuple(slope.value for slope in gradient(condition.term, model.variables) if slope.op == "num")
            plain = not condition.when and total_degree(condition.term, model.variables) == 1
            if not plain or len(normal) < len(model.variables):
                held |= condition.free
            elif condition.relation != "!=":  # A ray crosses such a hole at most once, and falls on beyond it.
                limits += [normal, tuple(-part for part in normal)][: 1 + (condition.relation == "==")]
        return replace(self, free=tuple(k for k in self.free if model.variables[k] not in held), limits=tuple(limits))

    @cached_property
    def walls(self) -> np.ndarray:
        """The `limits` as integers, in the units of `rows`."""
        walls = np.empty((len(self.limits), len(self.free)), dtype=object)
        for place, limit in enumerate(self.limits):
            parts = [limit[k] * self.linear.features[k].denominator for k in self.free]
            common = math.lcm(*(part.denominator for part in parts))
            walls[place] = [int(part * common) for part in parts]
        return walls


def monotone(model: FiniteSum, prove: Prove) -> Margins | None:
    """The model as `Margins`, if every row's link is proved defined everywhere, and monotone."""
    linear = model.linear
    if linear is None or model.parameters:
        return None
    if any(part.op in ("if", "sign") and linear.score in part.free for part in subterms(linear.link)):
        return None  # A jump could undo the fall.
    held = model.regularizer.free.union(*(condition.free for condition in model.regularizer_conditions))
    free = tuple(k for k, name in enumerate(model.variables) if name not in held)
    if not free or len(groups := _groups(model, linear.labels)) > _MOST_GROUPS:
        return None
    signs = np.zeros(model.rows, dtype=np.int64)
    for rows in groups:
        try:
            side = _side(model, linear, rows, prove)
        except (DomainError, LimitError, Undecided):
            return None
        if side is None:
            return None
        signs[rows] = side
    return Margins(linear, signs, free)


def _groups(model: FiniteSum, labels: Sequence[str]) -> list[list[int]]:
    """Rows that share their classes, and the signs of the columns that have many values, such as weights."""
    columns = [model.data[name].integers() for name in labels]
    keys = [cells if len(set(cells)) <= _FEW else [(cell > 0) - (cell < 0) for cell in cells] for cells in columns]
    groups: dict[tuple[int, ...], list[int]] = {}
    for row, *key in zip(range(model.rows), *keys, strict=True):
        groups.setdefault(tuple(key), []).append(row)
    return list(groups.values())


def _side(model: FiniteSum, linear: Linear, rows: list[int], prove: Prove) -> int | None:
    """The sign of −φ′, for all values of the labels within the ranges that these rows span."""
    fixed: dict[str, Term] = {}
    ranges: list[Condition] = []
    for name in linear.labels:
        column = model.data[name]
        cells = column.numerators[rows]
        low, high = (num(int(end)) / column.denominator for end in (cells.min(), cells.max()))
        if low is high:
            fixed[name] = low
        else:
            ranges += [Condition(var(name) - low, ">="), Condition(high - var(name), ">=")]
    link, z = substitute(linear.link, fixed), var(linear.score)
    slope, sample = derivative(link, linear.score), {name: num(v) for name, v in model.row(rows[0]).items()}
    side = -settled_sign(value_at(slope, sample | {linear.score: ONE}))

    def claims() -> Iterator[tuple[Condition, Domain]]:
        everywhere = Domain(tuple(ranges))
        if side:
            # The stable forms of the logistic loss have kinks that cancel at 0, where the formula for φ′ is void.
            for half in (everywhere.where(Condition(z, ">")), everywhere.where(Condition(-z, ">"))):
                yield from ((need, half) for need in Formula.of(slope).conditions)
                yield Condition(-side * slope, ">"), half
        yield from ((need.mapped(lambda term: substitute(term, fixed)), everywhere) for need in linear.needs)

    if not side and linear.score in link.free:
        return None
    proved = all(prove(Condition(c.term, c.relation), domain.where(*c.when)) for c, domain in claims())
    return side if proved else None
