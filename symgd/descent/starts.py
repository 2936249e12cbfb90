"""Where a run starts: a given point, or a seeded random one, in the domain."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import settled_sign
from symgd.calculus.landscape import Enclosures, Landscape
from symgd.calculus.slopes import holds_zero, strict_sides
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain, Span, sign
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, num
from symgd.descent.arithmetic import MAGNITUDE
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.wording.phrases import shown
from symgd.wording.text import Option, say

_DRAWS = 400
_SCALES = (2, 2, Fraction(1, 2), 10, Fraction(1, 50), 100, 10_000)


def placed(objective: Objective, start: Any, seed: int) -> tuple[Objective, Landscape, tuple[Term, ...]]:
    """The objective with the parameters that `start` gives put in, its landscape, and the exact starting point."""
    if not objective.variables:
        raise InputError("the formula has no variables, so there is nothing to minimise")
    given = {} if start is None else objective.point(start)
    if unset := [name for name in objective.parameters if name not in given] or sorted(
        {name for value in given.values() for name in value.free}
    ):
        x, a = objective.variables[0], unset[0]
        example = Option(f'{{"{x}": 1, "{a}": 1}}', f'--start "{x}=1, {a}=1"')
        raise InputError(
            say("a run needs a number for {}; give it with the start, as in {}", ", ".join(unset), example)
        )
    parameters = {name: given[name] for name in objective.parameters}
    objective = objective.given(parameters)
    landscape = Landscape.of(objective, parameters)
    f = Enclosures(landscape)
    if start is None:
        for point in _draws(landscape, seed):
            if _unmet(f, point) is None:
                return objective, landscape, point
        raise DomainError(f"none of {_DRAWS} random points was in the domain; give a start")
    point = tuple(given[name] for name in objective.variables)
    if any(sign(MAGNITUDE**2 - x**2) == -1 for x in point):
        raise LimitError("a coordinate of the start is past 1e100, where a run counts as diverged; rescale the formula")
    if (condition := _unmet(f, point)) is not None:
        where = ", ".join(f"{name} = {shown(value)}" for name, value in given.items())
        if _meets(f, condition, point) is None:
            raise Undecided(f"it could not be settled whether the start {where} is in the domain")
        need = "the loss is undefined in some row" if landscape.reads_rows([condition]) else f"it needs {condition}"
        raise DomainError(f"the start {where} is outside the domain: {need}")
    return _pinned(objective, parameters), landscape, point


def resting(landscape: Landscape, start: tuple[Term, ...]) -> Landscape:
    """With the start as its `rest`, if that is the bottom of a kink: of all its subgradients, a run takes 0."""
    f, names = Enclosures(landscape), landscape.variables
    with precision(256):
        point = list(map(ball, start))
        if not f.on_kink(point):
            return landscape
        sides = strict_sides(f.whole, names)
        ahead, behind = (f.mean(f.tape(side), point) for side in sides)
    # Where each kink is in one variable alone, each coordinate may take its own place between its two slopes.
    separate = all(len(test.free.intersection(names)) == 1 for test in kinks_of(f.whole, names).values())
    rests = separate and all(a >= 0 >= b for a, b in zip(ahead, behind, strict=True))
    if not rests and not any(a * b > 0 for a, b in zip(ahead, behind, strict=True)):
        with suppress(DomainError, LimitError, Undecided):
            first, second = (tuple(landscape.exact_mean(part, start) for part in side) for side in sides)
            pairs = zip(first, second, strict=True)
            rests = (
                all(settled_sign(a) >= 0 >= settled_sign(b) for a, b in pairs)
                if separate
                else holds_zero(first, second)
            )
    return replace(landscape, rest=start) if rests else landscape


def without_limits(model: FiniteSum) -> FiniteSum:
    """The same model with no `on`."""
    loss, penalty = Formula(model.loss, model.loss_conditions), Formula(model.regularizer, model.regularizer_conditions)
    return FiniteSum(loss, model.data.columns, model.variables, penalty) if model.on.conditions else model


def _pinned(objective: Objective, values: Mapping[str, Term]) -> Objective:
    """The objective with numbers for its parameters."""
    if not values:
        return objective

    def fixed(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
        return tuple(c.mapped(lambda term: substitute(term, values)) for c in conditions)

    def formula(term: Term, conditions: Iterable[Condition]) -> Formula:
        return Formula(substitute(term, values), fixed(conditions))

    symbols = [objective.symbols[name] for name in objective.variables]
    on = Domain(tuple(condition for condition in fixed(objective.on.conditions) if condition.free))
    if not isinstance(objective, FiniteSum):
        return Objective(formula(objective.term, objective.conditions), symbols, on=on)
    loss = formula(objective.loss, objective.loss_conditions)
    penalty = formula(objective.regularizer, objective.regularizer_conditions)
    return type(objective)(loss, objective.data.columns, symbols, penalty, on=on)


def _unmet(f: Enclosures, point: tuple[Term, ...]) -> Condition | None:
    """The first condition that the point is not known to meet."""
    return next((c for c in (*f.landscape.on, *f.landscape.conditions) if not _meets(f, c, point)), None)


def _meets(f: Enclosures, condition: Condition, point: tuple[Term, ...]) -> bool | None:
    with precision(128):
        truth = f.meets((condition,), list(map(ball, point)))
    if truth is None:
        with suppress(Undecided, LimitError):
            truth = f.landscape.exactly_meets((condition,), point)
    return truth


def _draws(landscape: Landscape, seed: int) -> Iterator[tuple[Term, ...]]:
    """Short decimals in the domain's box. `random()` is the one method whose stream Python promises to keep."""
    generator, box = random.Random(seed), Domain((*landscape.on, *landscape.conditions))
    for draw in range(_DRAWS):
        shares = [Fraction(1 + int(generator.random() * 999), 1000) for _ in landscape.variables]
        scale = Fraction(_SCALES[draw % len(_SCALES)])
        yield tuple(_inside(box.span(x), share, scale) for x, share in zip(landscape.variables, shares, strict=True))


def _inside(span: Span, share: Fraction, scale: Fraction) -> Term:
    if span.low is not None:
        return span.low + share * (num(scale) if span.high is None else span.high - span.low)
    return num((2 * share - 1) * scale) if span.high is None else span.high - share * scale
