"""Guesses at the point or number of which a statement says that there is one."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Vector
from symgd.kernel.gram.ratios import HALF, ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Inequality, Some
from symgd.search.gram.algebra import gram, solved_for
from symgd.search.gram.clauses import Clause, names_in, variable_of
from symgd.search.gram.context import Context
from symgd.search.gram.matching import Matching
from symgd.search.gram.scenes import scene_of
from symgd.search.gram.statements import inside


def witnesses(context: Context, statement: Some, hints: Sequence[Vector]) -> Iterator[Any]:
    """Those that an equation in it dictates, then what the context speaks of, then the simplest."""
    variable, seen = variable_of(statement), set()
    leaves = [part for part in inside(statement) if isinstance(part, Inequality | Constraint)]
    solve = _points if isinstance(variable, Atom) else _numbers
    scene = scene_of(context, statement, [v for v in hints if not names_in(v)])
    clause = Clause(statement.body, (statement,))
    matched = (binding[variable] for binding in Matching(clause, scene).bindings())
    simple = (
        [*scene.further, *scene.directions]
        if isinstance(variable, Atom)
        else [*_constants(context), ZERO, ONE, ONE + 1]
    )
    for source in (solve(variable, leaves), matched, simple):  # type: ignore[arg-type]
        for value in source:
            is_whole = statement.sort != "whole" or (
                isinstance(value, Ratio) and forms.is_index(value, context.integers)
            )
            if value not in seen and is_whole and not names_in(value):
                seen.add(value)
                yield value


def _constants(context: Context) -> list[Ratio]:
    """The usual step sizes, and the bounds on curvature."""
    bounds = [c.bound for c in sorted(context.usable, key=lambda c: -c.side) if c.bound][:2]
    return [*(bound.inverse() for bound in bounds), *bounds]


def _points(point: Atom, leaves: list[Inequality | Constraint]) -> Iterator[Vector]:
    """Where a quadratic in it is least or greatest, and the directions that it is paired with, also of length 1."""
    paired = []
    for leaf in (leaf for leaf in leaves if isinstance(leaf, Inequality)):
        row = gram(leaf.form).get(point, {})
        rest = Vector((a, c) for a, c in row.items() if a is not point)
        if point in row and rest:
            yield rest.scaled(-row[point].inverse())
        inners = (a for a in forms.atoms_in(leaf, closed=True) if a.kind == "inner" and point in a.args)
        paired += [rest] if rest else [Vector.of(b) for a in inners for b in a.args if b is not point]
    for v in dict.fromkeys(paired):
        unit = v.scaled(forms.held(forms.norm(v)).inverse())
        yield from (v, -v, unit, -unit)


def _numbers(name: str, leaves: list[Inequality | Constraint]) -> Iterator[Ratio]:
    """Where a comparison that is linear in it is tight, between two such places, and beside one."""
    edges = []
    for leaf in leaves:
        ratio = leaf.ratio if isinstance(leaf, Constraint) else forms.held(leaf.form)
        with contextlib.suppress(ArithmeticError):
            if (edge := solved_for(ratio, name)) is not None and not names_in(edge):
                edges.append(edge)
    edges = list(dict.fromkeys(edges))
    yield from edges
    yield from ((a + b) * HALF for a, b in itertools.pairwise(edges))
    yield from (edge + step for edge in edges[:2] for step in (1, -1))
