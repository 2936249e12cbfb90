"""Declared shapes, and what makes a term in index notation well formed under them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from symgd.core.conditions import Condition
from symgd.core.errors import InputError
from symgd.core.kinds import Kind
from symgd.core.matrices.indexed import BINDERS, TIMES, dimension, index, indices
from symgd.core.terms import Term

SYMMETRIC, SEMIDEFINITE, DEFINITE = "symmetric", "positive semidefinite", "positive definite"


@dataclass(frozen=True)
class Shape:
    """Rows and columns, each a name or a number as text, or None where there is just one."""

    rows: str | None = None
    columns: str | None = None
    kind: str = ""
    """Of a declared matrix: empty, `SYMMETRIC`, `SEMIDEFINITE` or `DEFINITE`."""

    @property
    def dimensions(self) -> tuple[str, ...]:
        return tuple(name for name in (self.rows, self.columns) if name)

    @property
    def sides(self) -> tuple[tuple[Term, ...], ...]:
        """The indices of the row, numbered 0, 2, ..., and of the column, 1, 3, .... Only a product has several."""
        names = (side.split(TIMES) if side else () for side in (self.rows, self.columns))
        return tuple(tuple(index(name, 2 * k + at) for k, name in enumerate(side)) for at, side in enumerate(names))

    @property
    def indices(self) -> tuple[Term, ...]:
        """The free indices in the formula for an entry."""
        return self.sides[0] + self.sides[1]

    @property
    def is_product(self) -> bool:
        return any(TIMES in side for side in self.dimensions)

    def __str__(self) -> str:
        return f"{self.rows or 1} x {self.columns or 1}" if self.dimensions else "scalar"


Shapes = Mapping[str, Shape]
Declared = tuple[tuple[str, Shape], ...]
"""Shapes as a claim holds them."""


def dimensions(shapes: Shapes) -> tuple[str, ...]:
    """The dimensions that have a name."""
    return tuple(dict.fromkeys(name for shape in shapes.values() for name in shape.dimensions if not name.isdigit()))


def require_well_formed(declared: Declared, parts: Iterable[Term | Condition], of: Shape | None = None) -> None:
    """Each name is used as it is declared, and each index is bound once or free: in a term, one `of` its shape."""
    shapes = dict(declared)
    sizes = dimensions(shapes)

    def expect(fact: object) -> None:
        if not fact:
            raise InputError("a formula does not fit the declared shapes")

    @cache
    def visit(t: Term, scope: frozenset[Term]) -> None:
        count, at = BINDERS.get(t.op, 0), t.args if t.op == "delta" else t.args[1:] if t.op == "entry" else ()
        if count:
            bound, at = t.args[:count], t.args[count + 1 :]
            expect(len(set(bound) - scope) == count and all("#" in i.value for i in bound))
            expect(len({dimension(i) for i in (*bound, *at)}) == 1)
            visit(t.args[count], scope.union(bound))
        elif t.op == "entry":
            shape = shapes.get(t.args[0].value, Shape())
            expect(tuple(map(dimension, at)) == shape.dimensions and t.value == shape.kind)
        elif t.op == "delta":
            expect(at[0] is not at[1] and dimension(at[0]) == dimension(at[1]))
        elif t.op == "var":
            expect(t.value in sizes or shapes.get(t.value) == Shape())
        else:
            for argument in t.args:
                visit(argument, scope)
        expect(scope.issuperset(at))
        expect(all(re.fullmatch("[1-9][0-9]*", side) or side in sizes for side in map(dimension, scope)))

    expect(not any(shape.is_product for shape in shapes.values()))
    expect(len(shapes) == len(declared) and shapes.keys().isdisjoint(sizes))
    expect(all(re.fullmatch(r"[^@#~\d[][^@#~[]*", name) and TIMES not in name for name in (*shapes, *sizes)))
    for shape in (*shapes.values(), of or Shape()):
        sides = (part for side in (shape.rows, shape.columns) if side is not None for part in side.split(TIMES))
        expect(all(re.fullmatch(r"[1-9][0-9]*|\D.*", side) for side in sides))
        expect(shape.kind in ("", SYMMETRIC, SEMIDEFINITE, DEFINITE))
        expect(not shape.kind or shape.columns == (shape.rows or 0))
    for part in parts:
        if isinstance(part, Term):
            visit(part, frozenset(of.indices if of else ()))
        else:
            visit(part.subject if isinstance(part, Kind) else part.term, frozenset(indices(part.term)))
            expect(not any(guard.when or isinstance(guard, Kind) for guard in part.when))
            for guard in part.when:
                visit(guard.term, frozenset(indices(guard.term)))
