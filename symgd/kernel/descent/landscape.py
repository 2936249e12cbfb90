"""An objective as a run meets it: parameters fixed, and a finite sum left as one row's loss and its data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from flint import arb, arb_mat

from symgd.calculus.derivatives import derivative, gradient, hessian
from symgd.core.balls import ball
from symgd.core.conditions import Condition
from symgd.core.errors import LimitError
from symgd.core.formula import needs
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import MAX_BITS, ZERO, Term, add, num, subterms, var
from symgd.kernel.arithmetic.points import holds, value_at
from symgd.kernel.arithmetic.tape import Tape, satisfied
from symgd.syntax.data import Column
from symgd.syntax.finite_sum import FiniteSum
from symgd.syntax.linear import Linear
from symgd.syntax.objective import Objective

Coordinate: TypeAlias = Term | tuple[int, int]
"""An exact constant, or (m, e) for m·2ᵉ."""
EXACT_ROWS = 500
"""The most rows over which a value is ever summed as a term."""
_BLOCK = 256


def as_ball(coordinate: Coordinate) -> arb:
    return ball(coordinate) if isinstance(coordinate, Term) else arb(coordinate)


def as_term(coordinate: Coordinate) -> Term:
    if isinstance(coordinate, Term):
        return coordinate
    mantissa, exponent = coordinate
    if abs(exponent) > MAX_BITS:
        raise LimitError("a coordinate is too near 0 to write exactly")
    return num(mantissa * Fraction(2) ** exponent)


@dataclass(frozen=True, eq=False)
class Landscape:
    """f = `term` + the mean of `loss` over the rows, where `conditions` hold on every row.

    A column's name stands for its integer numerator, which every precision holds exactly.
    """

    variables: tuple[str, ...]
    term: Term
    conditions: tuple[Condition, ...]
    on: tuple[Condition, ...]
    loss: Term = ZERO
    columns: tuple[tuple[str, Column], ...] = ()
    linear: Linear | None = None

    @staticmethod
    def of(objective: Objective, parameters: Mapping[str, Term], by_rows: bool = False) -> Landscape:
        """A finite sum that has a short closed form keeps its rows only if `by_rows` asks for them."""
        values = dict(parameters)
        columns: tuple[tuple[str, Column], ...] = ()
        linear = None
        if not isinstance(objective, FiniteSum):
            term, loss, conditions = objective.term, ZERO, objective.conditions
        elif objective.quadratic is not None and not (by_rows or objective.loss_conditions):
            term, loss, conditions = objective.quadratic, ZERO, objective.regularizer_conditions
        else:
            term, loss = objective.regularizer, objective.loss
            conditions = (*objective.regularizer_conditions, *objective.loss_conditions)
            columns = tuple((name, objective.data[name]) for name in objective.columns)
            values |= {name: var(name) / column.denominator for name, column in columns}
            linear = objective.linear and replace(objective.linear, link=substitute(objective.linear.link, values))

        def fixed(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
            return tuple(c.mapped(lambda term: substitute(term, values)) for c in conditions)

        term, loss = substitute(term, values), substitute(loss, values)
        on = fixed(objective.on.conditions)
        needed = tuple(condition for condition in fixed(conditions) if not condition.positive_by_form)
        return Landscape(objective.variables, term, needed, on, loss, columns, linear)

    @property
    def unconstrained(self) -> bool:
        """Whether the domain is plainly all of ℝᵈ."""
        return not self.conditions and not self.on

    @property
    def names(self) -> tuple[str, ...]:
        """Of the columns."""
        return tuple(name for name, _ in self.columns)

    @property
    def size(self) -> int:
        """The number of rows; 1 for a plain formula."""
        return len(self.columns[0][1]) if self.columns else 1

    @property
    def operations(self) -> int:
        """About how many one row takes."""
        return sum(len(part.args) for part in subterms(self.term, self.loss)) + 1

    @property
    def kinked(self) -> bool:
        return any(as_branch(part) is not None for part in subterms(self.term, self.loss))

    def rows(self) -> Iterable[tuple[int, ...]]:
        return zip(*(column.integers() for _, column in self.columns), strict=True) if self.columns else [()]

    def exact_mean(self, term: Term, point: Sequence[Term]) -> Term:
        """The mean over the rows of a term's value. Raises as `value_at` does."""
        return add(*(value_at(term, at) for at in self._placed(point))) / self.size

    def exactly_meets(self, conditions: Sequence[Condition], point: Sequence[Term]) -> bool:
        if not self.reads_rows(conditions):
            return holds(conditions, dict(zip(self.variables, point, strict=True)))
        return all(holds(conditions, at) for at in self._placed(point))

    def reads_rows(self, conditions: Sequence[Condition]) -> bool:
        return bool(self.columns) and any(not condition.free.isdisjoint(self.names) for condition in conditions)

    def _placed(self, point: Sequence[Term]) -> Iterable[dict[str, Term]]:
        if self.size > EXACT_ROWS:
            raise LimitError("there are too many rows to sum exactly")
        names = (*self.variables, *self.names)
        return (dict(zip(names, (*point, *map(num, row)), strict=True)) for row in self.rows())


class Enclosures:
    """f and its derivatives as balls, at the current precision. They mean something only where f is defined."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape = landscape
        self.whole = landscape.term + landscape.loss
        """fᵢ, whose mean over the rows is f."""
        self._names = (*landscape.variables, *landscape.names)
        self._tests: dict[tuple[Condition, ...], tuple[list[Term], Tape]] = {}

    def value(self, point: Sequence[arb]) -> arb:
        return self.mean(self._value, point)[0]

    def gradient(self, point: Sequence[arb]) -> list[arb]:
        return self.mean(self._gradient, point)

    def hessian(self, point: Sequence[arb]) -> arb_mat:
        return arb_mat(len(point), len(point), self.mean(self._hessian, point))

    def row_gradients(self, point: Sequence[arb]) -> list[list[arb]]:
        return [self._gradient([*point, *row]) for row in self._rows]

    def bend(self, box: Sequence[arb], direction: Sequence[arb]) -> arb:
        """uᵀ∇²f(w)u for every w in the box, and u the direction. It is finite only if f is analytic on the box."""
        return self.mean(self._bend, [*direction, *box])[0] if self.analytic(box) else arb.nan()

    def analytic(self, box: Sequence[arb]) -> bool:
        """Whether the box is clear of every kink and of the edge of every operation's domain."""
        return all(satisfied(seam, "!=") for row in self._rows for seam in self._seams([*box, *row]))

    def meets(self, conditions: tuple[Condition, ...], point: Sequence[arb]) -> bool | None:
        """Whether the conditions hold on every row; None if the balls are too wide to tell."""
        if not conditions:
            return True
        if conditions not in self._tests:
            terms = [part.term for condition in conditions for part in (*condition.when, condition)]
            self._tests[conditions] = terms, Tape(terms, self._names)
        terms, tape = self._tests[conditions]
        answer: bool | None = True
        for row in self._rows if self.landscape.reads_rows(conditions) else [(arb(0),) * len(self.landscape.columns)]:
            values = dict(zip(terms, tape([*point, *row]), strict=True))
            for condition in conditions:
                guards = [satisfied(values[guard.term], guard.relation) for guard in condition.when]
                truth = False in guards or satisfied(values[condition.term], condition.relation)
                if truth is False and all(guards):
                    return False
                answer = answer if truth else None
        return answer

    def mean(self, tape: Tape, point: Sequence[arb]) -> list[arb]:
        """Over the rows, of a tape that takes the point and then the columns."""
        if not self.landscape.columns:
            return tape(point)
        totals = [[sum(column) for column in tape.by_column(point, block)] for block in self._blocks]
        return [sum(parts) / self.landscape.size for parts in zip(*totals, strict=True)]

    @cached_property
    def _blocks(self) -> list[list[list[arb]]]:
        """The columns, a few rows at a time, since a tape keeps every intermediate result."""
        starts = range(0, self.landscape.size, _BLOCK)
        return [[list(map(arb, c.integers(k, k + _BLOCK))) for _, c in self.landscape.columns] for k in starts]

    @property
    def _rows(self) -> Iterable[tuple[arb, ...]]:
        return (row for block in self._blocks for row in zip(*block, strict=True)) if self.landscape.columns else [()]

    @cached_property
    def slopes(self) -> tuple[Term, ...]:
        return gradient(self.whole, self.landscape.variables)

    @cached_property
    def _value(self) -> Tape:
        return Tape([self.whole], self._names)

    @cached_property
    def _gradient(self) -> Tape:
        return Tape(self.slopes, self._names)

    @cached_property
    def _hessian(self) -> Tape:
        return Tape([entry for row in hessian(self.whole, self.landscape.variables) for entry in row], self._names)

    @cached_property
    def _bend(self) -> Tape:
        direction = {name: var(f"along {name}") for name in self.landscape.variables}
        slope = add(*(u * part for u, part in zip(direction.values(), self.slopes, strict=True)))
        bend = add(*(u * derivative(slope, name) for name, u in direction.items()))
        return Tape([bend], [*(u.value for u in direction.values()), *self._names])

    @cached_property
    def _seams(self) -> Tape:
        seams = []
        for part in subterms(self.whole):
            pieces = as_branch(part)
            if pieces is not None and pieces.op == "if":
                seams.append(pieces.args[0])
            seams += [need.term for need in needs(part.op, part.args) if not need.when]
        return Tape([seam for seam in seams if not seam.free.isdisjoint(self.landscape.variables)], self._names)
