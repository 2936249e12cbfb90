"""Formulas in index notation, written out at given sizes and entries."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import combinations, product

import flint

from symgd.core.atoms import apply, sqrt
from symgd.core.balls import from_fmpq, to_fmpq
from symgd.core.domain import Condition, sign
from symgd.core.exceptions import LimitError
from symgd.core.matrices.indexed import TIMES, dimension, indices, lead
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE, MatrixFormula
from symgd.core.rewriting import rebuild
from symgd.core.terms import ONE, ZERO, Term, add, branch, compares, mul, node, num

Rows = tuple[tuple[Term, ...], ...]
_LARGEST_BY_MINORS = 6
_MOST_ENTRIES = 50_000


@dataclass(frozen=True)
class Instance:
    """A number for each dimension and scalar, and the rows of each array. A vector has one column."""

    scalars: Mapping[str, Term]
    arrays: Mapping[str, Rows]
    given: tuple[Condition, ...] = ()
    """What the symbols among the values assume."""
    _known: dict[tuple, Term] = field(default_factory=dict, init=False, repr=False, compare=False)

    def size(self, name: str | None) -> int:
        parts = () if name is None else name.split(TIMES)
        return math.prod(int(part if part.isdigit() else self.scalars[part].value) for part in parts)

    def rows(self, formula: MatrixFormula) -> Rows:
        """The entries of a formula, given that its `conditions` hold."""
        if formula.shape.is_product and math.prod(map(self.size, formula.shape.dimensions)) > _MOST_ENTRIES:
            raise LimitError(f"a Kronecker product is written out only up to {_MOST_ENTRIES:,} entries")
        cells = [self.value(formula.term, at) for at in self.positions(formula.shape.indices)]
        width = self.size(formula.shape.columns)
        return tuple(tuple(cells[start : start + width]) for start in range(0, len(cells), width))

    def conditions(self, formula: MatrixFormula) -> Iterator[Condition]:
        """The formula's conditions at every index. Each is defined if those before it hold."""
        for c in formula.conditions:
            for at in self.positions(indices(*(part.term for part in (c, *c.when)))):
                value, guards = partial(self.value, at=at), []
                for guard in c.when:
                    if truth(found := guard.mapped(value)) is False:
                        break
                    guards += [] if truth(found) else [found]
                else:
                    yield Condition(value(c.term), c.relation, tuple(guards)) if c.when else c.mapped(value)

    def positions(self, over: Sequence[Term]) -> Iterator[dict[str, int]]:
        for values in product(*(range(self.size(dimension(i))) for i in over)):
            yield {i.value: value for i, value in zip(over, values, strict=True)}

    def value(self, term: Term, at: dict[str, int]) -> Term:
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
                return add(*(self.value(args[1], at | inner) for inner in self.positions(args[:1])))
            case "product" | "largest" | "least":
                cells = [self.value(args[1], at | inner) for inner in self.positions(args[:1])]
                return mul(*cells) if term.op == "product" else _extreme(cells, term.op == "largest")
            case "hardmax":
                return self.value(branch(lead(term), ">", ONE, ZERO), at)
            case "pow" if self.value(args[0], at) is ZERO and self.value(args[1], at).free:
                return ZERO  # Wherever it is defined. Its derivative would otherwise need log 0.
            case "if" if (taken := truth(Condition(self.value(args[0], at), term.value))) is not None:
                return self.value(args[1 if taken else 2], at)
            case "det" | "inverse" | "λmax" | "λmin":
                side = self.size(dimension(args[0]))
                cells = [self.value(args[2], at | inner) for inner in self.positions(args[:2])]
                rows = [cells[start : start + side] for start in range(0, len(cells), side)]
                if term.op != "inverse":
                    return determinant(rows) if term.op == "det" else _eigenvalue(rows, term.op == "λmax")
                i, j = at[args[3].value], at[args[4].value]
                return (-1) ** (i + j) * determinant(_minor(rows, j, i)) / determinant(rows)
        return rebuild(term, [self.value(a, at) for a in args])


def truth(condition: Condition) -> bool | None:
    """Whether a comparison holds, without regard to its guards. None if it has names, or its sign is not settled."""
    side = None if condition.term.free else sign(condition.term)
    return None if side is None else compares(side, condition.relation)


def of_kind(rows: Rows, kind: str) -> list[Condition]:
    """What makes a symmetric matrix as declared: its eigenvalues are real, so the signs of these sums show theirs."""
    if kind not in (DEFINITE, SEMIDEFINITE):
        return []
    if (matrix := _rational(rows)) is not None:
        sums = [num(from_fmpq(c)) for c in reversed((-matrix).charpoly().coeffs())]
    else:
        subsets = (combinations(range(len(rows)), k) for k in range(1, len(rows) + 1))
        sums = [add(*(determinant([[rows[i][j] for j in s] for i in s]) for s in same)) for same in subsets]
    return [Condition(total, ">" if kind == DEFINITE else ">=") for total in sums]


def _rational(rows: Sequence[Sequence[Term]]) -> flint.fmpq_mat | None:
    is_rational = all(cell.op == "num" for row in rows for cell in row)
    return flint.fmpq_mat([[to_fmpq(cell.value) for cell in row] for row in rows]) if is_rational else None


def _extreme(values: Sequence[Term], is_top: bool) -> Term:
    def choose(a: Term, b: Term) -> Term:
        is_above = truth(Condition(a - b, ">="))
        return apply("max" if is_top else "min", a, b) if is_above is None else a if is_above == is_top else b

    return reduce(choose, values)


def _eigenvalue(rows: Sequence[Sequence[Term]], is_top: bool) -> Term:
    """The largest or the least, of a symmetric matrix."""
    if all(cell is ZERO for i, row in enumerate(rows) for j, cell in enumerate(row) if i != j):
        return _extreme([row[i] for i, row in enumerate(rows)], is_top)
    if len(rows) == 2:
        (a, b), (_, d) = rows
        return (a + d) / 2 + (1 if is_top else -1) * sqrt(((a - d) / 2) ** 2 + b**2)
    if (matrix := _rational(rows)) is None or matrix != matrix.transpose():
        raise LimitError("an eigenvalue is written out only for a symmetric matrix that is rational, or is 2 x 2")
    polynomials = (tuple(map(int, part.coeffs())) for part, _ in matrix.charpoly().numer().factor()[1])
    roots = [node("root", value=(p, (len(p) - 2) * is_top)) if p[2:] else num(-p[0]) / p[1] for p in polynomials]
    return _extreme(roots, is_top)


def _minor(rows: Sequence[Sequence[Term]], i: int, j: int) -> list[list[Term]]:
    return [[*row[:j], *row[j + 1 :]] for k, row in enumerate(rows) if k != i]


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    if (matrix := _rational(rows)) is not None:
        return num(from_fmpq(matrix.det()))
    if len(rows) > _LARGEST_BY_MINORS:
        raise LimitError(f"a matrix that is not rational is inverted only up to size {_LARGEST_BY_MINORS}")
    return add(*((-1) ** j * x * determinant(_minor(rows, 0, j)) for j, x in enumerate(rows[0]) if x is not ZERO))
