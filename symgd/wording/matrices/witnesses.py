"""Claims with shapes at given sizes: the arrays at which one fails, or the written-out formula that holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.core.matrices.instances import Instance, Rows
from symgd.core.matrices.shapes import Declared, MatrixFormula, Shape
from symgd.core.matrices.values import names_in
from symgd.core.terms import ZERO, Term, add, var
from symgd.kernel.formulas.bends import Chord
from symgd.kernel.formulas.curvature import IsConvex
from symgd.kernel.matrices.questions import AtSizes, EqualArrays, OtherSizes, entry_names
from symgd.kernel.theorems import AtLeast, Not, Theorem
from symgd.wording.phrases import array
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, account, words

_WIDTH = 300


@words(OtherSizes)
def _other_sizes(theorem: Theorem) -> Account:
    claim = theorem.claim.of
    found, expected = claim.answer.shape, claim.reference.shape
    lines = [say("The answer's shape is {}, but the reference's is {}.", str(found), str(expected))]
    point = getattr(theorem.premises[0].rule, "point", {})
    sizes = {name: x for name, x in point.items() if name in found.dimensions + expected.dimensions}
    if claim.on.free.isdisjoint(sizes):
        return Account(lines)
    return Account([*lines, say("They differ at {}.", _listed(sizes))], [sizes])


@words(AtSizes)
def _written_out(theorem: Theorem) -> Account:
    claim, premise = theorem.claim, theorem.premises[0]
    if not isinstance(claim, Not):
        if isinstance(claim, EqualArrays):
            return Account(["Written out at the declared sizes, the entries are equal."])
        is_unbounded = isinstance(claim, AtLeast) and claim.of.uniform and not isinstance(claim.value, Term)
        return _at_some_sizes(theorem) if is_unbounded else account(premise)
    if isinstance(claim.of, EqualArrays):
        return _unequal(claim.of, theorem.rule, premise)
    f, evidence = claim.of.f if isinstance(claim.of, IsConvex) else claim.of.of.f, getattr(premise.rule, "evidence", 0)
    if isinstance(evidence, Chord):
        return _chord(f, None if isinstance(claim.of, IsConvex) else claim.of.value, theorem.rule, evidence)
    told, data = account(premise), dict(theorem.rule.values)
    points = [_values(_at(theorem.rule, point, f.shapes)) for point in told.points]
    return replace(told, lines=[say("Take {}.", _listed(data))] * bool(data) + [*told.lines], points=points)


def _at_some_sizes(theorem: Theorem) -> Account:
    f, told = theorem.claim.of.f, account(theorem.premises[0])
    data = (name for name in f.parameters if dict(f.shapes).get(name) != Shape())
    taken = _listed(_values(theorem.rule.instance(f.shapes), set(data)), f.shapes)
    return Account([say("Take {}.", taken or "the declared sizes"), *(told.as_end or told.lines)])


def _at(rule: AtSizes, point: Mapping[str, Term], shapes: Declared) -> Instance:
    """A name that neither gives a value does not matter, and is 0."""
    given = {**point, **dict(rule.values)}
    names = (x for name, shape in shapes for row in entry_names(name, shape, rule.instance(shapes)) for x in row)
    return AtSizes(tuple((dict.fromkeys(names, ZERO) | given).items())).instance(shapes)


def _values(instance: Instance, names: Collection[str] | None = None) -> dict[str, Any]:
    return {name: x for name, x in {**instance.scalars, **instance.arrays}.items() if names is None or name in names}


def _listed(values: Mapping[str, Any], shapes: Declared = ()) -> Text:
    vectors = {name for name, shape in shapes if len(shape.dimensions) == 1}
    shown = (x if isinstance(x, Term) else _array(x, name in vectors) for name, x in values.items())
    return joined(", ", (say("${} = {}$", var(name), x) for name, x in zip(values, shown, strict=True)))


def _array(rows: Rows, is_vector: bool) -> Text:
    """A matrix as nested lists, and a vector as one list."""
    shown = say("$[{}]$", joined(", ", (row[0] for row in rows))) if is_vector else array(rows)
    return shown if len(shown) <= _WIDTH else Text(f"{shown:.{_WIDTH - 1}}…")


def _unequal(claim: EqualArrays, rule: AtSizes, premise: Theorem) -> Account:
    instance = _at(rule, getattr(premise.rule, "point", {}), claim.shapes)
    sides = {"reference": claim.reference}
    if not isinstance(premise.rule.failure(premise.claim.of), Condition):
        sides["answer"] = claim.answer
    found = {label: instance.rows(side) for label, side in sides.items()}
    shown = {
        label: rows[0][0] if list(map(len, rows)) == [1] else _array(rows, len(rows[0]) == 1)
        for label, rows in found.items()
    }
    point = _values(instance, names_in(claim.reference) | names_in(claim.answer))
    lines = [
        say("At {}:", _listed(point, claim.shapes) or "any point"),
        say("the reference is {}, but the answer is {}.", shown["reference"], shown.get("answer", "undefined")),
    ]
    values = {label: rows if claim.reference.shape.dimensions else rows[0][0] for label, rows in found.items()}
    return Account(lines, [point], values=values)


def _chord(f: Function, beta: Term | None, rule: AtSizes, chord: Chord) -> Account:
    ends = [_at(rule, point, f.shapes) for point in (*chord.ends(), chord.point)]
    formula, level = (MatrixFormula(term, Shape(), f.conditions) for term in (f.term, beta or ZERO))
    heights = [end.rows(formula)[0][0] for end in ends]
    subject = say("$f$")
    if beta is not None:
        moving = [x for name in f.variables for row in entry_names(name, dict(f.shapes)[name], ends[0]) for x in row]
        lengths = (add(*(point[x] ** 2 for x in moving)) for point in (*chord.ends(), chord.point))
        heights = [ends[0].rows(level)[0][0] * s / 2 - height for s, height in zip(lengths, heights, strict=True)]
        subject = say("$β/2·‖{}‖² − f$", joined(", ", map(var, f.variables)))
    names, graph, mean = (
        names_in(formula) | names_in(level) | set(f.variables),
        heights[2],
        (heights[0] + heights[1]) / 2,
    )
    first, second = (_listed(_values(end, f.variables), f.shapes) for end in ends[:2])
    lines = [
        say("Take {}.", _listed(_values(ends[0], names - set(f.variables)), f.shapes) or "the declared sizes"),
        say("Halfway between {} and {},", first, second),
        say("{} is {}, above the chord's {}.", subject, graph, mean),
    ]
    values = {f"{subject} at the midpoint": graph, "chord at the midpoint": mean}
    return Account(lines, [_values(end, names) for end in ends[:2]], values=values)
