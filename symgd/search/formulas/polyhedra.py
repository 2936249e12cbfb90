"""A point well inside the affine conditions of a domain, and a box around them, by linear programming."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term, num, var
from symgd.search.formulas.forms.templates import coefficients


def _least(domain: Domain, names: Sequence[str], cost: list[int], most_slack: int) -> Any:
    """SciPy's result, over the names and then the slack that all the inequalities have."""
    import numpy as np
    from scipy.optimize import linprog

    rows: dict[bool, list[list[float]]] = {True: [], False: []}
    for c in domain.conditions:
        if c.term.degree == 1 and not c.when and c.relation != "!=":
            slopes, shift = coefficients(c.term, names)
            size = max(abs(term.value) for term in (shift, *slopes.values()))
            row = [float(slopes[name].value / size) if name in slopes else 0.0 for name in names]
            rows[c.relation == "=="].append([*row, -float(c.relation != "=="), float(shift.value / size)])
    equal, above = (np.array(rows[kind]).reshape(-1, len(names) + 2) for kind in (True, False))
    bounds = [(None, None)] * len(names) + [(0, most_slack)]
    return linprog(cost, -above[:, :-1], above[:, -1], equal[:, :-1], -equal[:, -1], bounds)


def missing_ends(domain: Domain, variables: Sequence[str]) -> Iterator[Condition]:
    """Ends that the variables seem to have, where their spans show none."""
    names = sorted(domain.free)
    for name in filter(domain.free.__contains__, variables):
        for side, end in ((1, domain.span(name).low), (-1, domain.span(name).high)):
            if end is None and (found := _least(domain, names, [*(side * (n == name) for n in names), 0], 0)).success:
                near = Fraction(found.fun).limit_denominator(1000)
                least = near if abs(near - found.fun) < 1e-12 else Fraction(math.floor(found.fun * 1000), 1000)
                yield Condition(side * var(name) - least, ">=")


def deep_points(domain: Domain, names: Sequence[str]) -> Iterator[dict[str, Term]]:
    """Ever closer roundings of the point with the most slack, up to 1. Equations hold only as nearly."""
    found = _least(domain, names, [0] * len(names) + [-1], 1)
    for largest in (1, 10, 1000, 10**6, 10**12) if found.success else ():
        yield {name: num(Fraction(x).limit_denominator(largest)) for name, x in zip(names, found.x[:-1], strict=True)}
