"""Statements in words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from symgd.core.terms import var
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import (
    FALSE,
    Both,
    Compound,
    Constraint,
    Curvature,
    Either,
    Every,
    Implies,
    Inequality,
    Quantified,
    Statement,
    Surely,
    symbol,
)
from symgd.wording.gram.gathering import as_square
from symgd.wording.gram.notation import Names
from symgd.wording.text import Text, joined, say

_SORTS = {"real": "real number", "whole": "whole number", "point": "point"}


def sentence(statement: Statement, names: Names) -> Text:
    match statement:
        case Inequality():
            return inequality(statement, names)
        case Constraint(ratio, relation):
            return names.against_zero(Form.of(ratio), relation.replace("==", "="))
        case Curvature(side, bound, fn):
            if side < 0 and not bound:
                return say("{} is convex", names.atom(fn))
            constant = names.ratio(bound) if len(bound.terms()) < 2 else say("$({})$", names.ratio(bound))
            return say("{} is {}-{}", names.atom(fn), constant, "smooth" if side > 0 else "strongly convex")
        case Both((Inequality(form, False), Inequality(other, False))) if form == -other:
            return names.against_zero(form, "=")
        case Both(parts) | Either(parts):
            word, empty = (" and ", "true") if isinstance(statement, Both) else (" or ", "false")
            return joined(word, (_clause(part, names) for part in parts)) or Text(empty)
        case Implies(given, then) if then == FALSE:
            return say("it is false that {}", _clause(given, names))
        case Implies(given, then):
            condition = sentence(given, names) if isinstance(given, Both) else _clause(given, names)
            return say("if {} then {}", condition, sentence(then, names))
        case Surely(body):
            return say("at every outcome, {}", sentence(body, names))
    assert isinstance(statement, Quantified)
    name = unprimed(statement, names)
    said = sentence(statement.at(symbol(name, statement.sort)), names)
    template = "for each {} {}, {}" if isinstance(statement, Every) else "there is a {} {} such that {}"
    return say(template, _SORTS[statement.sort], var(name), said)


def inequality(part: Inequality, names: Names) -> Text:
    """A squared distance that is compared with 0 says whether two vectors are equal."""
    if part == FALSE:
        return Text("there is a contradiction")
    square = as_square(part.form)
    if square and not square.weight.names and (square.weight.top > 0) == part.strict:
        sides = (Vector((a, c * s) for a, c in square.left.terms.items() if _sign(c) == s) for s in (1, -1))
        return joined(say("$ {} $", "!=" if part.strict else "="), map(names.vector, sides))
    return names.against_zero(part.form, ">" if part.strict else ">=")


def instance(statement: Any, path: Sequence[Ratio | Vector | int | None], names: Names) -> tuple[Statement, Names]:
    """A case of a statement, with the names that write its points in, so that it keeps the look of the statement."""
    for step in path:
        if isinstance(step, Vector):
            names, statement = names.showing(forms.atom("point", statement.name), step), statement.body
        elif isinstance(step, Ratio):
            statement = statement.at(step)
        elif step is not None:
            statement = statement.parts[step]
        else:
            statement = statement.then if isinstance(statement, Implies) else statement.body
    return statement, names


def _sign(c: Ratio) -> int:
    return 1 if c.terms()[0][1] > 0 else -1


def _clause(statement: Statement, names: Names) -> Text:
    said = sentence(statement, names)
    return say("({})", said) if isinstance(statement, Compound) else said


def unprimed(statement: Quantified, names: Names) -> str:
    """A name for what it binds, which nothing in it has."""
    taken = {*forms.parameters(statement), *(a.args[0] for a in forms.atoms_in(statement)), *names.vectors.values()}
    stem = statement.name.rstrip("'")
    return next(n for n in chain([stem], (f"{stem}{k}" for k in count(1))) if n not in taken)
