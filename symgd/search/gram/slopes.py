"""A subgradient of a B-Lipschitz function is no longer than B: compare the two bounds on f(x + g) − f(x)."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Satisfied
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected
from symgd.search.gram.algebra import gram
from symgd.search.gram.clauses import Clause, clauses, names_in, substitution
from symgd.search.gram.context import CONTINUITY, Known, Stated
from symgd.search.gram.matching import Matching
from symgd.search.gram.proved import Effort, Proved
from symgd.search.gram.recalling import remembered
from symgd.search.gram.scenes import Scene
from symgd.search.gram.specialising import Case, Specialiser


def bounded_slopes(specialiser: Specialiser, scene: Scene) -> Iterator[tuple[Stated, Proved]]:
    """‖g‖² ≤ B² for each subgradient g of the scene."""
    stated = [(source, clause) for source in specialiser.origins for clause in clauses(source.statement)]
    for source, clause in stated:
        for fn, constant in _lipschitz(clause):
            for x, g, cases in _slopes(specialiser, scene, stated, fn):
                bound = Inequality(Form.of(constant**2) - forms.square(g))
                if not any(a in scene.own for a in scene.unfold(g).terms):
                    continue
                rises = [Case.of(source, clause, dict(zip(clause.sorts, pair, strict=True))) for pair in _pairs(x, g)]
                if scene.has_lengths:
                    yield from ((c.source, p) for c in (*cases, *rises) if (p := specialiser.proved(c)))
                prove = partial(_proved, specialiser, bound, [*cases, *rises])
                if found := remembered(specialiser.prover, specialiser.context, bound, prove):
                    yield replace(source, label=source.label or CONTINUITY), found


def _pairs(x: Vector, g: Vector) -> list[tuple[Vector, Vector]]:
    return [(x + g, x), (x, x + g)]


def _lipschitz(clause: Clause) -> list[tuple[Atom, Ratio]]:
    """The function and the constant, if the clause bounds a difference of values by a multiple of the distance."""
    points = [Vector.of(v) for v in clause.sorts if isinstance(v, Atom)]
    if len(points) != 2 or len(clause.sorts) != 2 or not isinstance(clause.conclusion, Inequality):
        return []
    (distance,) = forms.norm(points[0] - points[1]).terms
    functions = {a.args[1] for a in clause.atoms if a.kind == "value" and a.args[0] in points}
    constant = clause.conclusion.form.terms.get(distance)
    return [(fn, constant) for fn in functions if constant and len(functions) == 1]


def _slopes(
    specialiser: Specialiser, scene: Scene, stated: Sequence[tuple[Stated, Clause]], fn: Atom
) -> Iterator[tuple[Vector, Vector, list[Case]]]:
    """A point, a subgradient there, and the case that says so of the point plus the subgradient, if that takes one."""
    if any(c.of is fn and c.side < 0 for c in specialiser.context.curvatures):
        yield from (
            (a.args[0], Vector.of(a), []) for a in list(scene.atoms) if a.kind == "gradient" and a.args[1] is fn
        )
    for source, clause in stated:
        points, said = [v for v in clause.sorts if isinstance(v, Atom)], clause.conclusion
        if len(points) != 1 or not isinstance(said, Inequality):
            continue
        y, values = points[0], [a for a in said.form.atoms() if a.kind == "value" and a.args[1] is fn]
        g, others = Vector(gram(said.form).get(y, {}).items()).scaled(-2), [a for a in values if y not in names_in(a)]
        if g and y not in names_in(g) and len(values) == 2 and len(others) == 1:
            for binding in Matching(clause, scene).bindings({y: Vector()}):
                x, slope = map(substitution(binding), (others[0].args[0], g))
                if scene.atoms.keys() >= scene.unfold(slope).terms.keys():
                    yield x, slope, [Case.of(source, clause, {**binding, y: x + slope})]


def _proved(specialiser: Specialiser, bound: Inequality, cases: Iterable[Case]) -> Proved | None:
    context, known = specialiser.context, []
    for case in cases:
        if found := specialiser.proved(case):
            known.append(Known(case.source.label, found.theorem.claim.statement, found.theorem, origins=found.cites))
    narrow = replace(context, known=tuple(known), is_literal=True)
    with contextlib.suppress(Rejected, ArithmeticError):
        return specialiser.prover.aside().show(narrow, Satisfied(context.setting, bound), Effort.DIRECT)
    return None
