"""Proving a statement by taking it apart, down to comparisons."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from symgd.kernel.gram.logic import Arbitrary, Assumed, Chosen, Exhibited, Unpacked
from symgd.kernel.gram.setting import Satisfied
from symgd.kernel.gram.statements import FALSE, Constraint, Curvature, Either, Every, Inequality, Some
from symgd.kernel.theorems import Rejected, Rule, premises
from symgd.search.gram.context import Context
from symgd.search.gram.indirect import branches, by_cases, contradiction, either_way
from symgd.search.gram.limits import as_limit, squeezed, without_limits
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.scenes import scene_of
from symgd.search.gram.specialising import Specialiser, available
from symgd.search.gram.statements import fresh
from symgd.search.gram.witnesses import witnesses

_MOST_WITNESSES = 12


def deduce(prover: Proving, context: Context, claim: Satisfied, effort: Effort, depth: int) -> Proved | None:
    prover.budget.check()
    statement = claim.statement
    if as_limit(statement):  # Taking other limits apart by ε and δ would lead far, and nowhere.
        return (
            Specialiser(prover, context).whole(statement)
            or squeezed(prover, context, claim)
            or _by(
                prover, without_limits(context), claim, Arbitrary(fresh(claim.setting, "eps", statement)), effort, depth
            )
        )
    if found := _stated(prover, context, claim):
        return found
    if statement == FALSE:
        return contradiction(prover, context, claim, depth)
    if isinstance(statement, Either | Some):
        return _one_of(prover, context, claim, effort, depth)
    if isinstance(statement, Curvature):
        return None
    rule = Arbitrary(fresh(claim.setting, statement.name, statement)) if isinstance(statement, Every) else Unpacked()
    return _by(prover, context, claim, rule, effort, depth)


def _by(prover: Proving, context: Context, claim: Satisfied, rule: Rule, effort: Effort, depth: int) -> Proved | None:
    try:
        needed = premises(claim, rule)
    except (Rejected, ArithmeticError):
        return None
    parts = []
    for need in needed[:1] if isinstance(rule, Exhibited) else needed:
        if (found := prover.show(context, need, effort, depth)) is None:
            return None
        parts.append(found)
    return prover.by(context, claim, rule, *parts)


def _stated(prover: Proving, context: Context, claim: Satisfied) -> Proved | None:
    """It is assumed or known, or is a case of what is."""
    statement = claim.statement
    plain = (*context.signs, *claim.setting.assumed, *(c.curvature for c in context.usable))
    if statement in plain and (found := prover.by(context, claim, Assumed())):
        return found
    if isinstance(statement, Inequality | Constraint) or not any(available(context)):
        return None
    specialiser = Specialiser(prover, context)
    if found := specialiser.whole(statement):
        return found
    for case in specialiser.candidates(scene_of(context, statement), (type(statement),)):
        if case.statement == statement and (found := specialiser.proved(case)):
            return Proved(found.theorem, case.source.cost, found.cites)
    return None


def _one_of(prover: Proving, context: Context, claim: Satisfied, effort: Effort, depth: int) -> Proved | None:
    """What is known to exist is named first, since it may be what is sought."""
    statement: Any = claim.statement
    for known in islice(branches(prover, context, statement), 1 if depth < 4 else 0):
        return by_cases(prover, context, claim, known, effort, depth + 1)
    for rule in _choices(context, statement, prover):
        if found := _by(prover, context, claim, rule, effort, depth + 1):
            return found
    if isinstance(statement, Either) and (found := either_way(prover, context, claim, effort, depth)):
        return found
    return contradiction(prover, context, claim, depth) if context.hypotheses or context.general else None


def _choices(context: Context, statement: Either | Some, prover: Proving) -> Iterator[Rule]:
    if isinstance(statement, Some):
        return map(Exhibited, islice(witnesses(context, statement, prover.means.hints), _MOST_WITNESSES))
    stated = context.setting.statements
    return map(Chosen, sorted(range(len(statement.parts)), key=lambda i: statement.parts[i] not in stated))
