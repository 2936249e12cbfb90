"""An objective as a run meets it: parameters fixed, and a finite sum left as one row's loss and its data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import arb

from symgd.algebra.derivatives import gradient
from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import holds, value_at
from symgd.algebra.tape import Tape, always_holds, satisfied, with_tails
from symgd.calculus.slopes import Slope, centred, exact_slope, is_regular
from symgd.core.atoms import needs
from symgd.core.balls import Coordinate, as_ball, as_term, ball
from symgd.core.domain import Condition
from symgd.core.errors import DomainError
from symgd.core.function import Column
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ZERO, Term, add, subterms, var
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.kernel.models.evaluation import Evaluator
from symgd.search.models.linear import Linear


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
        return self._exact.exact_mean(term, point)

    def exact_gradient(self, point: Sequence[Term], rows: Sequence[int] | None = None) -> Slope:
        """The slope that a step takes, over all rows or those listed. Raises `DomainError` where there is none."""
        if rows is None and tuple(point) == self.rest:
            return (ZERO,) * len(point)
        usual = tuple(map(add, *self.slopes))
        found = [
            exact_slope(self.term + self.loss, usual, self.variables, at) for at in self._exact.places(point, rows)
        ]
        return tuple(add(*parts) / len(found) for parts in zip(*found, strict=True))

    def exactly_meets(self, conditions: Sequence[Condition], point: Sequence[Term]) -> bool:
        return self._exact.exactly_meets(tuple(conditions), point)

    def reads_rows(self, conditions: Sequence[Condition]) -> bool:
        return self._exact.reads_rows(conditions)

    def place(self, point: Sequence[Term], row: int) -> dict[str, Term]:
        return next(self._exact.places(point, [row]))

    @cached_property
    def _exact(self) -> Evaluator:
        return Evaluator(self.variables, self.term + self.loss, dict(self.columns))


class Enclosures(Evaluator):
    """The kernel's evaluator, with the slopes that a run takes on kinks, and the tests for where those are."""

    def __init__(self, landscape: Landscape) -> None:
        super().__init__(landscape.variables, landscape.term + landscape.loss, dict(landscape.columns))
        self.landscape, self.conditions = landscape, landscape.conditions

    def gradient(self, point: Sequence[arb]) -> list[arb]:
        return self.mean(self._gradient, point)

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
                values, inside = tape(at), self.row_meets(landscape.conditions, at)
                clear = all(satisfied(seam, "!=") for seam in self._seams(at)) and all(v.is_finite() for v in values)
                if not (inside and clear):
                    exact = list(map(as_term, point))
                    if not (holds(landscape.conditions, landscape.place(exact, row)) if inside is None else inside):
                        raise DomainError("f is undefined at the point")
                    values = list(map(ball, with_tails(exactly(exact, row))))
                settled[cells] = values
            found.append(settled[cells])
        return found

    def on_kink(self, box: Sequence[arb]) -> bool:
        """Whether pieces of f may meet in the box."""
        tests = (test for row in self.rows() for test in self._kinks([*box, *row]))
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
            cells = self.rows() if rows is None else ([arb(int(column[k])) for column in columns] for k in rows)
        values = (pair for row in cells for pair in zip(tests, tape([*box, *row]), strict=True))
        return list(dict.fromkeys(test for test, value in values if value.is_finite() and value.contains(0)))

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
