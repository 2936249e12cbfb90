"""Formulas in index notation, written out at given sizes and entries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

import flint
import sympy

from symgd.core.balls import to_fmpq
from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.errors import LimitError
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import dimension, indices
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE
from symgd.core.rewriting import rebuild
from symgd.core.terms import ONE, ZERO, Term, add, compares, num
from symgd.symbolic.conversion import to_sympy

Rows = tuple[tuple[Term, ...], ...]
_LARGEST_BY_MINORS = 6


@dataclass(frozen=True)
class Instance:
    """A number for each dimension and scalar, and the rows of each array. A vector has one column."""

    scalars: Mapping[str, Term]
    arrays: Mapping[str, Rows]
    given: tuple[Condition, ...] = ()
    """What the symbols among the values assume."""
    _known: dict[tuple, Term] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def names(self) -> set[str]:
        return {*self.scalars, *self.arrays}

    def size(self, name: str | None) -> int:
        return 1 if name is None else int(name) if name.isdigit() else int(self.scalars[name].value)

    def rows(self, formula: MatrixFormula) -> Rows:
        """The entries of a formula, given that its `conditions` hold."""
        cells = [self._value(formula.term, at) for at in self._positions(formula.shape.indices)]
        width = self.size(formula.shape.columns)
        return tuple(tuple(cells[start : start + width]) for start in range(0, len(cells), width))

    def conditions(self, formula: MatrixFormula) -> Iterator[Condition]:
        """The formula's conditions at every index. Each is defined if those before it hold."""

        def written(condition: Condition, at: dict[str, int]) -> Condition | None:
            guards = []
            for guard in condition.when:
                if (found := written(guard, at)) is None or truth(found) is False:
                    return None
                guards += [] if truth(found) else [found]
            return Condition(self._value(condition.term, at), condition.relation, tuple(guards))

        for condition in formula.conditions:
            free = {i: None for c in (condition, *condition.when) for i in indices(c.term)}
            yield from filter(None, (written(condition, at) for at in self._positions(list(free))))

    def values(self, term: Term) -> Iterator[Term]:
        """A term at every index."""
        return (self._value(term, at) for at in self._positions(indices(term)))

    def _positions(self, over: Sequence[Term]) -> Iterator[dict[str, int]]:
        for values in product(*(range(self.size(dimension(i))) for i in over)):
            yield {i.value: value for i, value in zip(over, values, strict=True)}

    def _value(self, term: Term, at: dict[str, int]) -> Term:
        key = term, frozenset(item for item in at.items() if item[0] in term.free)
        if key not in self._known:
            self._known[key] = self._evaluate(term, at)
        return self._known[key]

    def _evaluate(self, term: Term, at: dict[str, int]) -> Term:
        args = term.args
        match term.op:
            case "var":
                return self.scalars[term.value]
            case "entry":
                return self.arrays[args[0].value][at[args[1].value]][at[args[2].value] if args[2:] else 0]
            case "delta":
                return num(int(at[args[0].value] == at[args[1].value]))
            case "sum":
                return add(*(self._value(args[1], at | inner) for inner in self._positions(args[:1])))
            case "pow" if self._value(args[0], at) is ZERO and self._value(args[1], at).free:
                return ZERO  # Wherever it is defined. Its derivative would otherwise need log 0.
            case "if" if (taken := truth(Condition(self._value(args[0], at), term.value))) is not None:
                return self._value(args[1 if taken else 2], at)
            case "det" | "inverse":
                side = self.size(dimension(args[0]))
                cells = [self._value(args[2], at | inner) for inner in self._positions(args[:2])]
                rows = [cells[start : start + side] for start in range(0, len(cells), side)]
                if term.op == "det":
                    return determinant(rows)
                i, j = at[args[3].value], at[args[4].value]
                return (-1) ** (i + j) * determinant(_minor(rows, j, i)) / determinant(rows)
        return rebuild(term, [self._value(a, at) for a in args])


def truth(condition: Condition) -> bool | None:
    """Whether a comparison holds, without regard to its guards. None if it has names, or its sign is not settled."""
    side = None if condition.term.free else sign(condition.term)
    return None if side is None else compares(side, condition.relation)


def is_of_kind(rows: Rows, kind: str) -> bool | None:
    """Whether a matrix is as it was declared. None if that depends on names in it."""
    if kind and rows != tuple(zip(*rows, strict=True)):
        return False
    if kind not in (DEFINITE, SEMIDEFINITE):
        return True
    # The eigenvalues are real. So none is negative if, and only if, no sum of principal minors of one size is.
    if all(cell.op == "num" for row in rows for cell in row):
        negated = flint.fmpq_mat([[-to_fmpq(cell.value) for cell in row] for row in rows])
        sums = [num(int(c.p)) for c in reversed(negated.charpoly().coeffs())]
    elif len(rows) <= _LARGEST_BY_MINORS:
        subsets = (combinations(range(len(rows)), k + 1) for k in range(len(rows)))
        sums = [add(*(determinant([[rows[i][j] for j in s] for i in s]) for s in same)) for same in subsets]
    else:
        return None
    found = {truth(Condition(total, ">" if kind == DEFINITE else ">=")) for total in sums}
    return False if False in found else None if None in found else True


def _minor(rows: Sequence[Sequence[Term]], i: int, j: int) -> list[list[Term]]:
    return [[*row[:j], *row[j + 1 :]] for k, row in enumerate(rows) if k != i]


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    if not rows:
        return ONE
    if all(cell.op == "num" for row in rows for cell in row):
        value = flint.fmpq_mat([[to_fmpq(cell.value) for cell in row] for row in rows]).det()
        return num(int(value.p)) / int(value.q)
    if len(rows) > _LARGEST_BY_MINORS:
        raise LimitError(f"a matrix that is not rational is inverted only up to size {_LARGEST_BY_MINORS}")
    cofactors = (
        (-1) ** j * cell * determinant(_minor(rows, 0, j)) for j, cell in enumerate(rows[0]) if cell is not ZERO
    )
    return add(*cofactors)


def as_matrix(rows: Rows) -> sympy.Matrix:
    return sympy.Matrix([[to_sympy(cell) for cell in row] for row in rows])
