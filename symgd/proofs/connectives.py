"""Statements built from values, for the definitions that the reader writes out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.statements import (
    FALSE,
    Both,
    Either,
    Every,
    Implies,
    Some,
    Sort,
    Statement,
)
from symgd.proofs.functions import value_of
from symgd.proofs.scope import Scope
from symgd.search.gram.statements import both, compared, negated, provided

TRUE = Both(())


def related(left: Any, relation: str, right: Any) -> Statement:
    """As `compared`, of values in any form. A 0 may stand for a vector."""
    if isinstance(left, Vector) or isinstance(right, Vector):
        return compared(left or Vector(), relation.replace("==", "="), right or Vector())
    return compared(forms.released(left - right), relation.replace("==", "="), Form())


def given(conditions: Sequence[Statement], statement: Statement) -> Statement:
    return provided(statement, *(condition for condition in conditions if condition != TRUE))


def over(
    kind: type[Every | Some], scope: Scope, places: Sequence[tuple[str, Sort]], body: Callable[..., Statement]
) -> Statement:
    """The body, as a function of values, for all of them or for some."""
    with ExitStack() as stack:
        named = [(stack.enter_context(scope.fresh(stem, sort)), sort) for stem, sort in places]
        statement = body(*(value_of(*place) for place in named))
    for name, sort in reversed(named):
        statement = kind(name, sort, statement)
    return statement


def negation(statement: Statement) -> Statement:
    """With `not` moved in to the comparisons, each of which must still be defined."""
    if (opposite := negated(statement)) is not None:
        return opposite
    match statement:
        case Both(parts):
            return Either(tuple(map(negation, parts))) if parts else FALSE
        case Either(parts):
            return both(*map(negation, parts))
        case Implies(condition, then):
            return both(condition, negation(then))
        case Every(name, sort, body):
            return Some(name, sort, negation(body))
        case Some(name, sort, Both([*conditions, last])):
            return Every(name, sort, given(conditions, negation(last)))
        case Some(name, sort, body):
            return Every(name, sort, negation(body))
    return Implies(statement, FALSE)


def dot(u: Any, v: Any) -> Form:
    """The inner product of vectors, or the product of scalars."""
    return forms.inner(u, v) if isinstance(u, Vector) else u * v


def size(u: Any) -> Form:
    return forms.norm(u) if isinstance(u, Vector) else forms.absolute(u) if u else u
