"""A function and its derivatives at a point or on a box: in balls at the current precision, or exactly."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from flint import arb, arb_mat, ctx

from symgd.algebra.derivatives import derivative, gradient, hessian
from symgd.algebra.points import holds, value_at
from symgd.algebra.tape import Tape, always_holds, satisfied, with_tails
from symgd.core.balls import Coordinate, as_ball, as_term, ball
from symgd.core.domain import Condition, all_hold
from symgd.core.exceptions import DomainError, LimitError, Undecided
from symgd.core.function import BLOCK, Column, Function, blocks, remembered
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, add, num, var
from symgd.kernel.formulas.claims import strict_needs
from symgd.kernel.models.rows import Score, collapsed, doubtful, features_of, is_polynomial
from symgd.kernel.theorems import require

UNSETTLED = (DomainError, LimitError, Undecided)
EXACT_ROWS = 500
"""The most rows over which a value is ever summed as a term."""
_FEW = 256
"""The rows that a tape takes at a time, since it keeps every intermediate result."""
Conditions = tuple[Condition, ...]


class Evaluator:
    """For the mean of `whole` over the rows. A column's name stands for its numerator, which a ball holds exactly."""

    def __init__(
        self, variables: tuple[str, ...], whole: Term, columns: Mapping[str, Column], conditions: Conditions = ()
    ) -> None:
        """f is defined where the `conditions` hold in every row."""
        self.variables, self.whole, self.columns, self.conditions = variables, whole, columns, conditions
        self.size = max(map(len, columns.values()), default=1)
        self._tapes: dict[tuple[Term, ...], Tape] = {}

    def scaled(self, term: Term) -> Term:
        """A term in the variables and the columns' values, as one in their numerators."""
        require(term.free <= {*self.variables, *self.columns}, "a name has no value")
        return substitute(term, {x: var(x) / self.columns[x].denominator for x in term.free & self.columns.keys()})

    def balls(self, point: Sequence[Coordinate]) -> list[arb]:
        found = list(map(as_ball, point))
        require(len(found) == len(self.variables) and all(x.is_finite() for x in found), "not a point")
        return found

    @cached_property
    def slopes(self) -> tuple[Term, ...]:
        return gradient(self.whole, self.variables)

    def value(self, box: Sequence[arb]) -> arb:
        return self.mean(self.tape([self.whole]), box)[0]

    def first_order(self, box: Sequence[arb]) -> list[arb]:
        """f and then ∇f. Derivatives mean something only where f is `analytic`."""
        return self.mean(self.tape([self.whole, *self.slopes]), box)

    def hessian(self, box: Sequence[arb]) -> arb_mat:
        return arb_mat(len(box), len(box), self.mean(self._hessian, box))

    def bend(self, box: Sequence[arb], direction: Sequence[arb]) -> arb:
        """uᵀ∇²f(w)u for every w in the box, and u the direction. It is finite only if f is analytic on the box."""
        return self.mean(self._bend, [*direction, *box])[0] if self.analytic(box) else arb.nan()

    def analytic(self, box: Sequence[arb]) -> bool:
        """Whether f is defined on the box, which is clear of every kink and of the edge of every operation's domain."""
        return bool(self.meets(self._regular, box))

    def meets(self, conditions: Conditions, box: Sequence[arb]) -> bool | None:
        """Whether the conditions hold in every row; None if the balls are too wide to tell."""
        answer: bool | None = True
        for row in self.rows(conditions) if conditions else ():
            if (truth := self.row_meets(conditions, [*box, *row])) is False:
                return False
            answer = answer if truth else None
        return answer

    def row_meets(self, conditions: Conditions, at: Sequence[arb]) -> bool | None:
        def compare(c: Condition) -> bool | None:
            return satisfied(self.tape([c.term])(at)[0], c.relation) if type(c) is Condition else None

        return all_hold(conditions, compare)

    def holds_at(self, conditions: Conditions, point: Sequence[Coordinate]) -> bool:
        """As `meets`, and exactly where that cannot tell."""
        truth = self.meets(conditions, self.balls(point))
        return self.exactly_meets(conditions, list(map(as_term, point))) if truth is None else truth

    def exactly_meets(self, conditions: Conditions, point: Sequence[Term]) -> bool:
        return all(holds(conditions, at) for at in self.places(point, None if self.reads_rows(conditions) else [0]))

    def exact_mean(self, term: Term, point: Sequence[Term]) -> Term:
        return add(*(value_at(term, at) for at in self.places(point))) / self.size

    def rows_at(self, terms: Sequence[Term], point: Sequence[Coordinate]) -> Iterator[list[arb]]:
        """The terms in each row. A row on a tie or an edge that balls cannot see through is worked out exactly."""
        tape, w = self.tape(terms), self.balls(point)
        for index, row in enumerate(self.rows()):
            if not is_narrow(values := tape([*w, *row])):
                with suppress(*UNSETTLED):
                    (at,) = self.places(list(map(as_term, point)), [index])
                    values = list(map(ball, with_tails([value_at(term, at) for term in terms])))
            yield values

    def places(self, point: Sequence[Term], rows: Sequence[int] | None = None) -> Iterator[dict[str, Term]]:
        if len(rows := range(self.size) if rows is None else rows) > EXACT_ROWS:
            raise LimitError("there are too many rows to sum exactly")
        at = dict(zip(self.variables, point, strict=True))
        return (at | {name: num(int(column.numerators[k])) for name, column in self.columns.items()} for k in rows)

    def reads_rows(self, conditions: Iterable[Condition]) -> bool:
        return bool(self.columns) and any(not condition.free.isdisjoint(self.columns) for condition in conditions)

    def rows(self, conditions: Conditions | None = None) -> Iterable[Sequence[arb]]:
        """The cells of each row; or of one made-up row, if that is enough for the conditions."""
        if not self.columns or not (conditions is None or self.reads_rows(conditions)):
            return [[arb(0)] * len(self.columns)]
        return (row for block in self._blocks for row in zip(*block, strict=True))

    def tape(self, terms: Sequence[Term]) -> Tape:
        """One that takes the point and then the columns."""
        if (key := tuple(terms)) not in self._tapes:
            self._tapes[key] = Tape(with_tails(terms), (*self.variables, *self.columns))
        return self._tapes[key]

    def mean(self, tape: Tape, box: Sequence[arb]) -> list[arb]:
        if not self.columns:
            return tape(box)
        totals = [[sum(column) for column in tape.by_column(box, block)] for block in self._blocks]
        return [sum(parts) / self.size for parts in zip(*totals, strict=True)]

    @cached_property
    def _blocks(self) -> list[list[list[arb]]]:
        columns = self.columns.values()
        return [[list(map(arb, c.integers(k, k + _FEW))) for c in columns] for k in range(0, self.size, _FEW)]

    @cached_property
    def _regular(self) -> Conditions:
        return doubtful([*self.conditions, *strict_needs(self.whole, self.variables)])

    @cached_property
    def _hessian(self) -> Tape:
        return self.tape([entry for row in hessian(self.whole, self.variables) for entry in row])

    @cached_property
    def _bend(self) -> Tape:
        along, bend = [f"along {name}" for name in self.variables], self.whole
        for _ in range(2):
            bend = add(*(var(u) * derivative(bend, name) for u, name in zip(along, self.variables, strict=True)))
        return Tape(with_tails([bend]), [*along, *self.variables, *self.columns])


def is_narrow(values: Sequence[arb]) -> bool:
    return all(value.rad() < (1 + abs(value)) * arb((1, -ctx.prec // 2)) for value in values)


class Scored(Evaluator):
    """The same by matrix products, for an analytic link: a row adds φ′·x to the gradient and φ″·xxᵀ to the Hessian."""

    def use(self, f: Function, score: Score) -> Evaluator:
        z, self._features, link = score.name, features_of(f, score), score.link
        require(all(map(always_holds, strict_needs(link, [z]))), "the link may not be analytic")
        self._link = Evaluator((z,), link, {name: self.columns[name] for name in link.free - {z}})
        self._penalty, link = Evaluator(self.variables, f.term, {}), self._link.scaled(link)
        self._orders = [link], [link, slope := derivative(link, z)], [derivative(slope, z)]
        return self

    def value(self, box: Sequence[arb]) -> arb:
        return sum(sum(losses) for _, (losses,) in self._passed(0, box)) / self.size + self._penalty.value(box)

    def first_order(self, box: Sequence[arb]) -> list[arb]:
        parts = [[sum(a), *(data * arb_mat(len(b), 1, b)).entries()] for data, (a, b) in self._passed(1, box)]
        sums = zip([1, *(c.denominator for c in self._features)], self._penalty.first_order(box), *parts, strict=True)
        return [sum(shares) / (unit * self.size) + own for unit, own, *shares in sums]

    def hessian(self, box: Sequence[arb]) -> arb_mat:
        total, units = arb_mat(len(box), len(box)), [c.denominator for c in self._features]
        for data, (bends,) in self._passed(2, box):
            total += arb_mat((np.array(data.tolist()) * np.array(bends)).tolist()) * data.transpose()
        means = [[total[j, k] / (a * b * self.size) for k, b in enumerate(units)] for j, a in enumerate(units)]
        return arb_mat(means) + self._penalty.hessian(box)

    def _passed(self, order: int, box: Sequence[arb]) -> Iterator[tuple[arb_mat, list[list[arb]]]]:
        weights = arb_mat([[x / column.denominator for x, column in zip(box, self._features, strict=True)]])
        for start, data in zip(range(0, self.size, BLOCK), map(arb_mat, blocks(self._features)), strict=True):
            labels = (list(map(arb, column.integers(start, start + BLOCK))) for column in self._link.columns.values())
            yield data, self._link.tape(self._orders[order]).by_column([], [(weights * data).entries(), *labels])


@remembered
def evaluator(f: Function, score: Score | None, by_rows: bool = False) -> Evaluator:
    """A finite sum that has a short closed form keeps its rows only if `score` or `by_rows` asks for them."""
    require(not f.parameters and not f.shapes, "not a function of numbers alone")
    whole, needs, columns = f.term, f.conditions, dict[str, Column]()
    if (mean := f.mean) is not None:
        short = not (score or by_rows or mean.needs) and is_polynomial(mean.loss, f.variables)
        closed = collapsed(mean.data, mean.loss) if short else None
        whole, needs = whole + (closed or mean.loss), needs + mean.needs
        columns |= {} if closed else mean.data.columns
    scaled = Evaluator(f.variables, whole, columns).scaled
    parts = f.variables, scaled(whole), columns, tuple(need.mapped(scaled) for need in doubtful(needs))
    return Scored(*parts).use(f, score) if score else Evaluator(*parts)
