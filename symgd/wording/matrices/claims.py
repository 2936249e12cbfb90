"""Functions and claims with shapes, in words."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from symgd.core.domain import Condition, Domain, Kind
from symgd.core.function import Function
from symgd.core.matrices.indexed import atoms, dimension, indices, renamed
from symgd.core.matrices.shapes import Shape, Shapes, dimensions, of_scalars
from symgd.core.terms import ZERO, Term, add, split_coefficient, summands, var
from symgd.kernel.matrices.questions import EqualArrays
from symgd.wording.matrices.entries import by_index
from symgd.wording.matrices.formulas import formula
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import statement


def for_every(shapes: Shapes, on: Domain, used: Collection[str]) -> Text:
    """ ", for every n and d, where A is symmetric and lam > 0"."""
    sizes = [var(name) for name in dimensions(shapes) if name in used]
    given = [say("{} is {}", var(name), shape.kind) for name, shape in shapes.items() if shape.kind and name in used]
    scalars = of_scalars(on)
    given += [say("{}", scalars)] if scalars.conditions else []
    given += [_entrywise(c, shapes) for c in on.conditions if c not in scalars.conditions]
    every = say(", for every {}", joined(" and ", sizes)) if sizes else Text()
    return every + (say(", where {}", joined(" and ", given)) if given else "")


def _entrywise(c: Condition, shapes: Shapes) -> Text:
    """A comparison of arrays, with one of them on the left."""
    free = indices(c.term)
    shape = Shape(*map(dimension, free))
    term = renamed(c.term, dict(zip(free, shape.indices, strict=True)))
    arrays = [part for part in summands(term) if atoms(part)]
    large = add(*(part for part in arrays if split_coefficient(part)[0] > 0))
    sides, relation = [large, large - term], c.relation.replace("==", "=")
    if large is ZERO:
        sides, relation = [-add(*arrays), term - add(*arrays)], relation.replace(">", "<")
    left, right = (formula(side, shapes, shape if indices(side) else Shape()) for side in sides)
    return say("${} {} {}$", left, relation, right)


def scope(f: Function, width: int | None) -> Text:
    """What a claim about the function ranges over."""
    shapes = dict(f.shapes)
    said = for_every(shapes, f.on, {*f.variables, *f.parameters})
    return said if width else said + _declared(shapes) + _needs("it", f.conditions, shapes)


def _declared(shapes: Shapes) -> Text:
    kinds = (
        say("{} is {}", var(name), str(shape) if shape.dimensions else "a scalar") for name, shape in shapes.items()
    )
    return say(" ({})", joined(", ", kinds))


def _needs(whose: str, conditions: Iterable[Condition], shapes: Shapes) -> Text:
    """With indices by name, since a condition and its guards may share them."""

    spare = [name for k in range(200) if (name := f"i{k + 1}") not in (*shapes, *dimensions(shapes))]

    def said(c: Condition, names: dict[Term, str]) -> Text:
        if isinstance(c, Kind):
            return say("{} {}{}", formula(c.subject, shapes), "not " * (not c.wanted), c.kind)
        entry = by_index(c.term, (), spare[len(names) :], "I" not in shapes, names)
        guards = say(" if {}", joined(" and if ", (said(guard, names) for guard in c.when))) if c.when else ""
        return say("${} {} 0${}", entry, c.relation, guards)

    listed = [said(c, dict(zip(indices(*map(var, c.free)), spare, strict=False))) for c in conditions]
    return say(", where {} needs {}", whose, joined("; and ", listed)) if listed else Text()


@statement.register(EqualArrays)
def _equal(claim: EqualArrays, width: int | None = 90) -> Text:
    shapes, sides = dict(claim.shapes), (claim.answer, claim.reference)
    answer, reference = (formula(side.term, shapes, side.shape, width) for side in sides)
    said = say("{} equals {}{}", answer, reference, for_every(shapes, claim.on, {*shapes, *dimensions(shapes)}))
    if width is not None:
        return said + ", wherever the reference is defined" * bool(claim.reference.conditions)
    sizes = say("; the answer is {} and the reference is {}", *(str(side.shape) for side in sides))
    needs = _needs("the answer", sides[0].conditions, shapes) + _needs("the reference", sides[1].conditions, shapes)
    return said + _declared(shapes) + sizes + needs
