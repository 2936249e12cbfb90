"""A point well inside the affine conditions of a domain, by linear programming."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symgd.core.domain import Domain
from symgd.core.terms import Term, num
from symgd.search.formulas.templates import coefficients


def deep_points(domain: Domain, names: Sequence[str]) -> Iterator[dict[str, Term]]:
    """Ever closer roundings of the point with the most slack, up to 1. Equations hold only as nearly."""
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
    bounds = [(None, None)] * len(names) + [(0, 1)]
    found = linprog([0] * len(names) + [-1], -above[:, :-1], above[:, -1], equal[:, :-1], -equal[:, -1], bounds)
    for largest in (1, 10, 1000, 10**6, 10**12) if found.success else ():
        yield {name: num(Fraction(x).limit_denominator(largest)) for name, x in zip(names, found.x[:-1], strict=True)}
