"""Functions and claims with shapes, in words."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.kinds import Kind
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import Hidden, indices, rewritten
from symgd.core.matrices.shapes import Shape, Shapes, dimensions
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, var
from symgd.kernel.matrices.equality import EqualArrays
from symgd.kernel.matrices.signs import cell
from symgd.printing.layout import Layout
from symgd.printing.values import laid_out
from symgd.wording.matrices.entries import by_index
from symgd.wording.matrices.notation import written
from symgd.wording.text import Math, Text, as_layout, joined, say
from symgd.wording.theorems import statement

_ENDS = ("λmax", "λmin")


def formula(term: Term, shapes: Shapes, shape: Shape = Shape(), width: int | None = None) -> Text:  # noqa: B008
    """A term in matrix notation, with each eigenvalue as a name."""

    shown = written(MatrixFormula(_with_names(term, shapes), shape), shapes)
    return shown if width is None or len(shown) <= width else Text(Math(f"{shown:.{width - 1}}…", (as_layout(shown),)))


class _Read(NamedTuple):
    formula: MatrixFormula
    shapes: Shapes


@laid_out.register
def _as_read(read: _Read) -> Layout:
    return as_layout(formula(read.formula.term, read.shapes, read.formula.shape))


def as_typed(text: str, read: MatrixFormula, shapes: Shapes) -> Text:
    """A formula that prints as the user typed it, and is typeset as it was read."""
    return Text(Math(text, (_Read(read, shapes),)))


def _with_names(term: Term, shapes: Shapes) -> Term:
    return rewritten(term, lambda t: in_scalars(t, shapes) if t.op in _ENDS else None)


def matrix(square: Term, shapes: Shapes) -> Text:
    """The matrix in an eigenvalue."""
    shape = Shape(*[square.args[0].value.partition("#")[0]] * 2)
    return formula(cell(square, *shape.indices), shapes, shape)


def in_scalars(term: Term, shapes: Shapes) -> Term:
    """A number in the data, with a name such as `λmax(X^T X)` or `(y^T y)` for each part that holds arrays."""

    def named(atom: Term) -> Term:
        return var(f"{atom.op}({matrix(atom, shapes)})" if atom.op in _ENDS else f"({formula(atom, shapes)})")

    hidden = Hidden(term)
    return substitute(hidden.hide(term), {name: named(atom) for atom, name in hidden.names.items()})


def function(f: Function, width: int | None) -> Text:
    return formula(f.term, dict(f.shapes), width=width)


def for_every(shapes: Shapes, on: Domain, used: Collection[str]) -> Text:
    """ ", for every n and d, where A is symmetric and lam > 0"."""
    sizes = [var(name) for name in dimensions(shapes) if name in used]
    given = [say("{} is {}", var(name), shape.kind) for name, shape in shapes.items() if shape.kind and name in used]
    given += [say("{}", on)] if on.conditions else []
    every = say(", for every {}", joined(" and ", sizes)) if sizes else Text()
    return every + (say(", where {}", joined(" and ", given)) if given else "")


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
        entry = by_index(_with_names(c.term, shapes), (), spare[len(names) :], "I" not in shapes, names)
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
