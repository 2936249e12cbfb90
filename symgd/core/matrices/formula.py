"""Shapes, and a vector or matrix of symbolic size as the formula for one entry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from symgd.core.conditions import Condition
from symgd.core.matrices.indexed import index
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
    def indices(self) -> tuple[Term, ...]:
        """The free indices in the formula for an entry: number 0 for the row and number 1 for the column."""
        return tuple(index(name, k) for k, name in enumerate((self.rows, self.columns)) if name)

    def __str__(self) -> str:
        return f"{self.rows or 1} x {self.columns or 1}" if self.dimensions else "scalar"


@dataclass(frozen=True)
class MatrixFormula:
    """`term` is the entry at `shape.indices`, wherever each condition holds for all values of its free indices."""

    term: Term
    shape: Shape
    conditions: tuple[Condition, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """The arrays, scalars and dimensions that it depends on."""
        found = self.term.free.union(*(c.free for c in self.conditions), self.shape.dimensions)
        stems = (name.partition("@")[0].partition("#")[0] for name in found)
        return frozenset(name for name in stems if not name.isdigit())


Shapes = Mapping[str, Shape]


def dimensions(shapes: Shapes) -> tuple[str, ...]:
    """The dimensions that have a name."""
    return tuple(dict.fromkeys(name for shape in shapes.values() for name in shape.dimensions if not name.isdigit()))
