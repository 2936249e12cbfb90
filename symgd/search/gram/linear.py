"""Certificates by linear programming: choose the facts and squares at one sample, then solve for all parameters."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from symgd.kernel.gram.certificates import Certificate, Fact
from symgd.kernel.gram.forms import Form, Monomial, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio, Values
from symgd.kernel.gram.statements import Inequality
from symgd.search.gram.algebra import Equations
from symgd.search.gram.costs import Priced
from symgd.search.gram.leaning import has_members

_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10, "time_limit": 5.0}
_SLACK = object()
_LARGE = 1e4


def tabulated(forms: Sequence[Form], values: Values) -> tuple[list[Monomial], np.ndarray]:
    """The monomials, and the coefficients at a sample with a row for each monomial and a column for each form."""
    rows: dict[Monomial, int] = {}
    entries = [(rows.setdefault(m, len(rows)), j, c) for j, form in enumerate(forms) for m, c in form.terms.items()]
    table = np.zeros((len(rows), len(forms)))
    for i, j, c in entries:
        table[i, j] = float(c.at(values))
    return list(rows), table


def _balanced(table: np.ndarray) -> np.ndarray:
    """With rows and columns rescaled, so that the solver's tolerances mean the same for β = 1 and β = 10⁶."""
    present = table != 0
    logs = np.log(np.abs(table), where=present, out=np.zeros_like(table))
    for axis in (0, 1) * 5 + (0,):
        logs -= present * logs.sum(axis, keepdims=True) / np.maximum(present.sum(axis, keepdims=True), 1)
    return np.asarray(np.sign(table) * np.exp(logs))


def certificate(
    goal: Inequality,
    facts: Mapping[Fact, Priced],
    squares: Mapping[Vector | Form, Form],
    values: Values,
    limit: int | None = None,
    rng: random.Random | None = None,
    slack: bool = True,
) -> Certificate | None:
    """With `limit`, one that counts as no more than that many facts. With `rng`, at random prices."""
    from scipy.optimize import linprog

    columns: dict[Any, Form] = {**{fact: s.form for fact, s in facts.items()}, **squares, _SLACK: Form.of(1)}
    table = _balanced(tabulated([*columns.values(), goal.form], values)[1])
    # Unequal prices make the best vertex unique, and favour what is listed first.
    prices = np.array([*(s.cost**2 + 0.1 for s in facts.values()), *[0.1] * len(squares), 0.0])
    prices *= 1 + np.arange(len(prices)) / (3 * len(prices))
    prices *= [10 ** rng.uniform(-1.5, 1.5) for _ in prices] if rng else 1
    if goal.strict:
        prices[[*(s.strict for s in facts.values()), *[False] * len(squares), True]] = -_LARGE
    bounds = np.array([*[(0, np.inf)] * (len(columns) - 1), (0, np.inf if slack else 0)])
    if limit is not None:
        if (chosen := _fewest(table, facts, limit)) is None:
            return None
        bounds[~chosen, 1] = 0
    result = linprog(
        prices, A_eq=table[:, :-1], b_eq=table[:, -1], bounds=bounds, method="highs-ds", options=_TOLERANCES
    )
    if result.status != 0:
        return None
    system = Equations()
    used = {key: form.terms for (key, form), x in zip(columns.items(), result.x, strict=True) if x > 1e-12}
    if not system.match(used, goal.form.terms):
        return None
    return Certificate(
        tuple((system.value(fact), fact) for fact in facts if system.value(fact)),
        tuple((system.value(root), root) for root in squares if system.value(root)),
    )


def by_members(
    goal: Inequality,
    facts: Mapping[Fact, Priced],
    squares: Mapping[Vector | Form, Form],
    values: Values,
    limit: int | None,
    slack: bool,
) -> Certificate | None:
    """One in which the held atoms of the constant terms cancel as if they were not held."""
    apart = {fact: s._replace(form=_apart(s.form)) for fact, s in facts.items()}
    return certificate(replace(goal, form=_apart(goal.form)), apart, squares, values, limit, None, slack)


def _apart(form: Form) -> Form:
    """With a key of its own, in place of a monomial, for each product of held names in the constant term."""
    constant, terms = form.terms.get((), ZERO), [term for term in form.terms.items() if term[0]]
    for names, c in constant.terms():
        part = math.prod(
            (Ratio.symbol(name) ** k for name, k in names.items()), start=constant.denominator.inverse() * c
        )
        key = math.prod((p**k for p, k in part.factors()[1] if has_members(p)), start=ONE)
        terms.append((cast(Monomial, () if key == ONE else (key,)), part / key))
    return Form(terms)


def _fewest(table: np.ndarray, facts: Mapping[Fact, Priced], limit: int) -> np.ndarray | None:
    """Which columns a solution of least cost uses. Each fact has a switch, and the squares share one."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    count = table.shape[1] - 1
    switch = np.full(count - 1, len(facts))
    switch[: len(facts)] = [len(facts) if fact.rule == "size" else i for i, fact in enumerate(facts)]
    costs = np.concatenate([np.zeros(count), [s.cost for s in facts.values()], [1]])
    links = np.zeros((count - 1, len(costs)))
    links[range(count - 1), range(count - 1)], links[range(count - 1), count + switch] = 1, -_LARGE
    matches = np.hstack([table[:, :-1], np.zeros((len(table), len(facts) + 1))])
    is_switch = np.arange(len(costs)) >= count
    result = milp(
        costs,
        integrality=is_switch,
        bounds=Bounds(0, np.where(is_switch, 1, np.inf)),
        constraints=[
            LinearConstraint(matches, table[:, -1], table[:, -1]),
            LinearConstraint(costs, 0, limit),
            *([LinearConstraint(links, ub=0)] if len(links) else []),
        ],
        options={"node_limit": 2000, "time_limit": 5.0},
    )
    return None if result.x is None else np.append(result.x[count + switch] > 0.5, True)
