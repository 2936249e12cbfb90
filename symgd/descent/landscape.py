"""An objective as a run meets it: parameters fixed, and a finite sum left as one row's loss and its data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import arb, arb_mat

from symgd.algebra.derivatives import derivative, gradient, hessian
from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import holds, value_at
from symgd.algebra.stable_forms import always_holds, with_tails
from symgd.algebra.tape import Tape, satisfied
from symgd.core.balls import ball
from symgd.core.conditions import Condition
from symgd.core.coordinates import Coordinate, as_ball, as_term
from symgd.core.data import Column
from symgd.core.errors import DomainError, LimitError
from symgd.core.formula import needs
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ZERO, Term, add, num, subterms, var
from symgd.descent.slopes import Slope, centred, exact_slope, is_regular
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.search.models.linear import Linear

EXACT_ROWS = 500
"""The most rows over which a value is ever summed as a term."""
_BLOCK = 256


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
    rest: tuple[Term, ...] | None = None
    """A point on a kink where 0 is a subgradient, and is the slope to take."""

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
        needed = tuple(condition for condition in fixed(conditions) if not always_holds(condition))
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

    @cached_property
    def operations(self) -> int:
        """About how many one row takes."""
        return sum(len(part.args) for part in subterms(self.term, self.loss)) + 1

    @cached_property
    def kinked(self) -> bool:
        return any(as_branch(part) is not None for part in subterms(self.term, self.loss))

    @cached_property
    def regular(self) -> bool:
        return all(is_regular(part, self.variables) for part in (self.term, self.loss))

    @cached_property
    def slopes(self) -> tuple[Slope, Slope]:
        """Of `term` and of `loss`, with the ties of both broken alike."""
        if self.regular:
            return gradient(self.term, self.variables), gradient(self.loss, self.variables)
        both = centred(var("of term") * self.term + var("of loss") * self.loss, self.variables)
        first, second = (tuple(substitute(s, {"of term": k, "of loss": 1 - k}) for s in both) for k in (1, 0))
        return first, second

    def rows(self) -> Iterable[tuple[int, ...]]:
        return zip(*(column.integers() for _, column in self.columns), strict=True) if self.columns else [()]

    def exact_mean(self, term: Term, point: Sequence[Term]) -> Term:
        """The mean over the rows of a term's value. Raises as `value_at` does."""
        return add(*(value_at(term, at) for at in self._placed(point))) / self.size

    def exact_gradient(self, point: Sequence[Term], rows: Sequence[int] | None = None) -> Slope:
        """The slope that a step takes, over all rows or those listed. Raises `DomainError` where there is none."""
        if rows is None and tuple(point) == self.rest:
            return (ZERO,) * len(point)
        usual = tuple(map(add, *self.slopes))
        found = [exact_slope(self.term + self.loss, usual, self.variables, at) for at in self._placed(point, rows)]
        return tuple(add(*parts) / len(found) for parts in zip(*found, strict=True))

    def exactly_meets(self, conditions: Sequence[Condition], point: Sequence[Term]) -> bool:
        if not self.reads_rows(conditions):
            return holds(conditions, dict(zip(self.variables, point, strict=True)))
        return all(holds(conditions, at) for at in self._placed(point))

    def reads_rows(self, conditions: Sequence[Condition]) -> bool:
        return bool(self.columns) and any(not condition.free.isdisjoint(self.names) for condition in conditions)

    def place(self, point: Sequence[Term], row: int) -> dict[str, Term]:
        cells = {name: num(int(column.numerators[row])) for name, column in self.columns}
        return dict(zip(self.variables, point, strict=True)) | cells

    def _placed(self, point: Sequence[Term], rows: Sequence[int] | None = None) -> Iterable[dict[str, Term]]:
        rows = range(self.size) if rows is None else rows
        if len(rows) > EXACT_ROWS:
            raise LimitError("there are too many rows to sum exactly")
        return (self.place(point, row) for row in rows)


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

    def value_at(self, point: Sequence[Coordinate]) -> arb:
        """At an exact point, which may be on a kink or on the edge of the domain. Raises `DomainError` outside it."""
        rows = self._by_rows(self._value, point, None, lambda w, k: [value_at(self.whole, self.landscape.place(w, k))])
        return sum((row[0] for row in rows), arb(0)) / len(rows)

    def gradient_at(self, point: Sequence[Coordinate], rows: Sequence[int] | None = None) -> list[arb]:
        """Likewise the slope that a step takes, over all rows or those listed."""
        if rows is None and tuple(point) == self.landscape.rest:
            return [arb(0)] * len(point)
        return [sum(parts) / len(parts) for parts in zip(*self.row_gradients_at(point, rows), strict=True)]

    def row_gradients_at(self, point: Sequence[Coordinate], rows: Sequence[int] | None = None) -> list[list[arb]]:
        return self._by_rows(self._gradient, point, rows, lambda w, k: self.landscape.exact_gradient(w, [k]))

    def _by_rows(
        self,
        tape: Tape,
        point: Sequence[Coordinate],
        rows: Sequence[int] | None,
        exactly: Callable[[list[Term], int], Sequence[Term]],
    ) -> list[list[arb]]:
        """Balls serve for a row that is clear of every seam. Any other is worked out exactly."""
        landscape, w, found = self.landscape, list(map(as_ball, point)), []
        settled: dict[tuple[int, ...], list[arb]] = {}
        for row in range(landscape.size) if rows is None else rows:
            cells = tuple(int(column.numerators[row]) for _, column in landscape.columns)
            if cells not in settled:
                at = [*w, *map(arb, cells)]
                values, inside = tape(at), self._row_meets(landscape.conditions, at)
                clear = all(satisfied(seam, "!=") for seam in self._seams(at)) and all(v.is_finite() for v in values)
                if not (inside and clear):
                    exact = list(map(as_term, point))
                    if not (holds(landscape.conditions, landscape.place(exact, row)) if inside is None else inside):
                        raise DomainError("f is undefined at the point")
                    values = list(map(ball, with_tails(exactly(exact, row))))
                settled[cells] = values
            found.append(settled[cells])
        return found

    def row_gradients(self, point: Sequence[arb]) -> list[list[arb]]:
        return [self._gradient([*point, *row]) for row in self._rows]

    def bend(self, box: Sequence[arb], direction: Sequence[arb]) -> arb:
        """uᵀ∇²f(w)u for every w in the box, and u the direction. It is finite only if f is analytic on the box."""
        return self.mean(self._bend, [*direction, *box])[0] if self.analytic(box) else arb.nan()

    def analytic(self, box: Sequence[arb]) -> bool:
        """Whether the box is clear of every kink and of the edge of every operation's domain."""
        return all(satisfied(seam, "!=") for row in self._rows for seam in self._seams([*box, *row]))

    def on_kink(self, box: Sequence[arb]) -> bool:
        """Whether pieces of f may meet in the box."""
        tests = (test for row in self._rows for test in self._kinks([*box, *row]))
        return self.landscape.kinked and any(test.is_finite() and test.contains(0) for test in tests)

    @property
    def has_ties(self) -> bool:
        """Whether f may have a kink, a pole or an edge."""
        return bool(self._ties[0])

    def ties(self, box: Sequence[arb], rows: Sequence[int] | None = None) -> list[Term]:
        """The tests of kinks and edges that may be 0 in the box, on any row or on one of those listed."""
        tests, tape = self._ties
        columns = [column.numerators for _, column in self.landscape.columns]
        if not self.landscape.reads_rows([Condition(test, "==") for test in tests]):
            cells: Iterable[Sequence[arb]] = [[arb(0)] * len(columns)]
        else:
            cells = self._rows if rows is None else ([arb(int(column[k])) for column in columns] for k in rows)
        values = (pair for row in cells for pair in zip(tests, tape([*box, *row]), strict=True))
        return list(dict.fromkeys(test for test, value in values if value.is_finite() and value.contains(0)))

    def meets(self, conditions: tuple[Condition, ...], point: Sequence[arb]) -> bool | None:
        """Whether the conditions hold on every row; None if the balls are too wide to tell."""
        if not conditions:
            return True
        answer: bool | None = True
        for row in self._rows if self.landscape.reads_rows(conditions) else [(arb(0),) * len(self.landscape.columns)]:
            if (truth := self._row_meets(conditions, [*point, *row])) is False:
                return False
            answer = answer if truth else None
        return answer

    def _row_meets(self, conditions: tuple[Condition, ...], at: Sequence[arb]) -> bool | None:
        if conditions not in self._tests:
            terms = [part.term for condition in conditions for part in (*condition.when, condition)]
            self._tests[conditions] = terms, self.tape(terms)
        terms, tape = self._tests[conditions]
        values = dict(zip(terms, tape(at), strict=True))
        answer: bool | None = True
        for condition in conditions:
            guards = [satisfied(values[guard.term], guard.relation) for guard in condition.when]
            truth = False in guards or satisfied(values[condition.term], condition.relation)
            if truth is False and all(guards):
                return False
            answer = answer if truth else None
        return answer

    def tape(self, terms: Sequence[Term]) -> Tape:
        """One that takes the point and then the columns."""
        return Tape(with_tails(terms), self._names)

    def mean(self, tape: Tape, point: Sequence[arb]) -> list[arb]:
        """Over the rows, of a `tape`."""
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
        return tuple(map(add, *self.landscape.slopes))

    @cached_property
    def _value(self) -> Tape:
        return self.tape([self.whole])

    @cached_property
    def _gradient(self) -> Tape:
        return self.tape(self.slopes)

    @cached_property
    def _hessian(self) -> Tape:
        return self.tape([entry for row in hessian(self.whole, self.landscape.variables) for entry in row])

    @cached_property
    def _bend(self) -> Tape:
        direction = {name: var(f"along {name}") for name in self.landscape.variables}
        slope = add(*(u * derivative(self.whole, name) for name, u in direction.items()))
        bend = add(*(u * derivative(slope, name) for name, u in direction.items()))
        return Tape(with_tails([bend]), [*(u.value for u in direction.values()), *self._names])

    @cached_property
    def _kinks(self) -> Tape:
        return self.tape(list(kinks_of(self.whole, self.landscape.variables).values()))

    @cached_property
    def _seams(self) -> Tape:
        return self.tape(self._seam_tests)

    @cached_property
    def _ties(self) -> tuple[list[Term], Tape]:
        edges = (part.term for c in (*self.landscape.on, *self.landscape.conditions) for part in (*c.when, c))
        tests = [test for test in dict.fromkeys([*self._seam_tests, *edges]) if not always_holds(Condition(test, "!="))]
        return tests, self.tape(tests)

    @cached_property
    def _seam_tests(self) -> list[Term]:
        seams = []
        for part in subterms(self.whole):
            pieces = as_branch(part)
            if pieces is not None and pieces.op == "if":
                seams.append(pieces.args[0])
            seams += [need.term for need in needs(part.op, part.args) if not need.when]
        return [seam for seam in seams if not seam.free.isdisjoint(self.landscape.variables)]
