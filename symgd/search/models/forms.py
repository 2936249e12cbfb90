"""Ways to look at a finite sum, and proofs of what its rules ask about one row."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from typing import Any

import numpy as np

from symgd.algebra.derivatives import derivative
from symgd.core.budget import Budget, OutOfTime
from symgd.core.function import Function
from symgd.core.terms import Term, split_coefficient, subterms, var
from symgd.kernel.formulas.curvature import Bowl, IsConvex
from symgd.kernel.models.properties import WrittenOut
from symgd.kernel.models.rows import Form, collapsed, is_polynomial, mean_of
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Compared, Not, Rejected, Rule, Theorem, given, infer
from symgd.search.effort import HEAVY, LIGHT, Effort, Search
from symgd.search.formulas.deciding import settle_curvature
from symgd.search.models.linear import MAX_WRITTEN_OUT, linear_of
from symgd.search.prover import Prover

MOST_GROUPS = 16
_FEW = 4
_KEPT = 256
_OF_LINKS: dict[Claim, Theorem] = {}
"""The same few links come up for every data set."""


def can_be_written(f: Function) -> bool:
    assert f.mean is not None
    data, loss = f.mean.data, f.mean.loss

    def is_short(*terms: Term) -> bool:
        return sum(not t.free.isdisjoint(data.columns) for t in subterms(*terms)) * data.rows <= MAX_WRITTEN_OUT

    return is_short(*(need.term for need in f.mean.conditions)) and (is_short(loss) or bool(collapsed(data, loss)))


def has_short_form(f: Function) -> bool:
    mean = mean_of(f)
    return is_polynomial(mean.loss, f.variables) and collapsed(mean.data, mean.loss) is not None


def penalty_weights(f: Function) -> tuple[Fraction, ...] | None:
    """The weights wₖ ≥ 0, if the regularizer is ½·Σ wₖθₖ² plus a constant."""
    if f.conditions or not is_polynomial(f.term, f.term.free):
        return None
    weights = []
    for name in f.variables:
        weight, rest = split_coefficient(derivative(f.term, name))
        if weight < 0 or (weight and rest is not var(name)):
            return None
        weights.append(weight)
    return tuple(weights)


def form_of(f: Function, by_sign: bool = False) -> Form:
    """With the linear score, if there is one, and a group for each class if those are few.

    `by_sign` also groups the rows by the signs of the columns that have many values, such as weights.
    """
    data, linear = mean_of(f).data, linear_of(f)
    names = tuple(data.columns) if linear is None else linear.labels
    classes = tuple(name for name in names if _has_few_values(data[name].numerators))
    form = Form(linear.as_score if linear else None, classes, weights=penalty_weights(f) or ())
    if by_sign:
        return replace(form, signed=tuple(name for name in names if name not in classes))
    return form if len(form.groups(f)) <= (_FEW if linear is None else MOST_GROUPS) else replace(form, classes=())


def _has_few_values(cells: np.ndarray) -> bool:
    return len(np.unique(cells[:100])) <= _FEW and len(np.unique(cells)) <= _FEW


def derive(search: Search, claim: Claim, rule: Rule, *known: Theorem, most: Effort = HEAVY) -> Theorem | None:
    """The claim by this rule, whose premises are among those `known` or are about formulas."""
    theorems = {theorem.claim: theorem for theorem in known}

    def prove(needed: Sequence[Claim]) -> list[Theorem | None]:
        return list(takewhile(bool, (theorems.get(goal) or _of_formula(search, goal, most) for goal in needed)))

    try:
        return infer(claim, rule, prove)
    except Rejected:
        return None


def _of_formula(search: Search, goal: Claim, most: Effort) -> Theorem | None:
    """On half of the time that is left, so that other ways can still be tried."""
    if goal.bulky or goal in _OF_LINKS:
        return None if goal.bulky else _OF_LINKS[goal]
    part, found = Prover(Budget(search.budget.remaining / 2)), None
    with suppress(OutOfTime):
        if not isinstance(goal, IsConvex | AtMost | AtLeast):
            found = part.insist(goal, most)
        elif isinstance(goal, AtLeast) or most is not HEAVY:
            found = part.insist_by(goal, Bowl(), most)
        else:
            found = part.by(goal, Bowl(), LIGHT) or settle_curvature(part, goal)
    if found is None or found.claim != goal:
        return None
    if len(_OF_LINKS) >= _KEPT:
        _OF_LINKS.clear()
    return _OF_LINKS.setdefault(goal, found)


def about(f: Function, claim: Any) -> Any:
    """The same claim or quantity, about f."""
    return replace(claim, of=about(f, claim.of)) if isinstance(claim, Not | Compared) else replace(claim, f=f)


def of_sum(f: Function, theorem: Theorem) -> Theorem:
    """A theorem about the sum written out, as one about the finite sum."""
    return infer(about(f, theorem.claim), WrittenOut(), given(theorem))
