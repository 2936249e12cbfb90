"""An objective that is a mean over the rows of a data set."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from symgd.core.domain import Condition
from symgd.core.errors import DomainError, InputError, LimitError
from symgd.core.formula import Formula
from symgd.core.function import Data, Function, Mean
from symgd.core.terms import ZERO, Term, natural, subterms
from symgd.inputs.data import as_data, read_column
from symgd.inputs.names import declared
from symgd.inputs.objective import Objective, listed
from symgd.inputs.powers import Noting
from symgd.inputs.sources import Source
from symgd.kernel.models.rows import cases, collapsed, in_row, is_polynomial, truth, written_mean
from symgd.search.models.linear import MAX_WRITTEN_OUT, Linear, linear_form, values_in
from symgd.syntax.names import Vocabulary, canonical
from symgd.wording.phrases import assignments, brief
from symgd.wording.text import Text, say


@dataclass(frozen=True, init=False, repr=False, eq=False)
class FiniteSum(Objective):
    """f = (1/n)·Σᵢ loss(row i) + regularizer, held as one row's loss and the exact data.

    `data` is a dict of columns or a data frame; only the columns that the loss names are read. By default every other
    name is a variable.

    >>> f = FiniteSum("(y - w*x)^2", {"x": [1, 2], "y": [3, 5]}, regularizer="w^2/2")
    >>> f.variables, f.columns, f.rows, f.quadratic
    (('w',), ('x', 'y'), 2, 3*w^2 - 13*w + 17)
    """

    loss: Term
    """One row's loss, in the variables and the column names."""
    loss_conditions: tuple[Condition, ...]
    """What a row's loss needs of the variables, as written."""
    regularizer: Term
    regularizer_conditions: tuple[Condition, ...]
    written_parts: tuple[Term, Term]
    """The loss and the regularizer, with each power as it was written."""
    data: Data
    linear: Linear | None
    """The loss as φ(θᵀx + θ₀, y), when it has that form."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(
        self,
        loss: Any,
        data: Any,
        variables: Any = None,
        regularizer: Any = None,
        parameters: Any = None,
        on: Any = None,
    ) -> None:
        if not hasattr(data, "keys"):
            raise InputError('data must be a data frame or a dict of columns, such as {"x": [1, 2], "y": [3, 5]}')
        keys = {str(key): key for key in data.keys()}  # noqa: SIM118  A data frame is not a dict.
        variables, parameters = listed(variables, "variables"), listed(parameters, "parameters")
        names = declared(variables, "variables") | declared(parameters, "parameters")
        if both := [name for name in names if canonical(name) in set(map(canonical, keys))]:
            raise InputError(f"{both[0]} is a column of the data, so it cannot also be a variable or a parameter")
        symbols = {name: symbol for name, symbol in names.items() if symbol is not None}
        source = Source(Vocabulary((*names, *keys), closed=variables is not None), symbols)
        source.is_first = True
        source.reader.algebra.raising = noting = Noting()
        penalty = Formula(ZERO) if regularizer is None else source.scalar(regularizer)
        if both := sorted(source.names.intersection(keys)):
            raise InputError(f"the regularizer holds the column {both[0]}; what depends on a row belongs in the loss")
        row = source.scalar(loss)
        columns = {name: read_column(data[key], name) for name, key in keys.items() if name in source.names}
        if not columns:
            raise InputError(f"the loss names none of the data's columns: {', '.join(keys) or 'it has none'}")
        if variables is None:
            variables = sorted(source.names - {*keys, *names}, key=natural)
            _require_no_misspelt_column(variables, [key for key in keys if key not in columns])
        parameters = [source.symbols.get(name, name) for name in declared(parameters, "parameters")]
        variables = [source.symbols.get(name, name) for name in declared(variables, "variables")]
        scope = Objective(ZERO, variables, parameters, on)
        vars(self).update(written_parts=(row.term, penalty.term))
        if noting.met:
            counts = {name: column.extremes() for name, column in columns.items() if column.denominator == 1}
            source.reader.algebra.raising = scope.wholes.counting(counts)
            penalty, row = penalty if regularizer is None else source.scalar(regularizer), source.scalar(loss)
            vars(self).update(_formulas=(loss, regularizer))
        conditions = tuple(c for c in row.conditions if not c.positive_by_form)
        vars(self).update(
            loss=row.term,
            loss_conditions=tuple(c for c in conditions if not c.free <= columns.keys()),
            regularizer=penalty.term,
            regularizer_conditions=tuple(c for c in penalty.conditions if not c.positive_by_form),
            data=as_data(columns),
        )
        for condition in conditions:
            if condition.free <= columns.keys():
                self._in_each_row([condition])
        self._adopt(scope)

    def _adopt(self, names: Objective) -> None:
        """Take the variables, the parameters and the region of an objective."""
        linear = linear_form(self.data, Formula(self.loss, self.loss_conditions), names.variables)
        vars(self).update({key: getattr(names, key) for key in ("variables", "parameters", "symbols", "on")})
        vars(self).update(linear=linear, _names=names)

    def rescoped(self, variables: Any, parameters: Any, on: Any) -> Self:
        names = Objective(vars(self)["_names"], variables, parameters, on)
        if "_formulas" in vars(self):  # Which exponents are whole depends on `on`.
            loss, regularizer = vars(self)["_formulas"]
            moving, fixed = ([names.symbols[name] for name in group] for group in (names.variables, names.parameters))
            return type(self)(loss, self.data.columns, moving, regularizer, fixed, names.on)
        other = copy.copy(self)
        for cached in ("domain", "vocabulary", "quadratic", "function"):
            vars(other).pop(cached, None)
        other._adopt(names)
        return other

    @cached_property
    def function(self) -> Function:
        mean = Mean(self.loss, self.loss_conditions, self.data)
        return Function(
            self.regularizer, self.variables, self.parameters, self.regularizer_conditions, self.on, mean=mean
        )

    @property
    def subject(self) -> str:
        return f"the mean loss over {self.rows:,} row{'s' * (self.rows > 1)}" + " plus the penalty" * bool(
            self.regularizer.free
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.data.columns)

    @property
    def rows(self) -> int:
        return self.data.rows

    @cached_property
    def quadratic(self) -> Term | None:
        """The whole of f as a small term, when the loss is a polynomial in the variables and the columns."""
        mean = collapsed(self.data, self.loss) if is_polynomial(self.loss, self.variables) else None
        return None if mean is None else mean + self.regularizer

    @cached_property  # type: ignore[misc]
    def term(self) -> Term:
        """The whole of f. Unless the loss is a polynomial in the columns, this writes out every row."""
        return self.mean(self.loss) + self.regularizer if self.quadratic is None else self.quadratic

    @cached_property  # type: ignore[misc]
    def conditions(self) -> tuple[Condition, ...]:
        if self.loss_conditions:
            self._require_small([condition.term for condition in self.loss_conditions])
        return tuple(dict.fromkeys([*self._in_each_row(self.loss_conditions), *self.regularizer_conditions]))

    def row(self, index: int) -> dict[str, Fraction]:
        """The values in one row, counted from 0."""
        return values_in(self.data, index)

    def mean(self, term: Term) -> Term:
        """The mean over the rows of a term in the columns, from the data's moments where they are enough."""
        if collapsed(self.data, term) is None:
            self._require_small([term])
        return written_mean(self.data, term)

    def means(self, terms: Sequence[Term]) -> list[Term]:
        """As `mean`, with one limit on the size of them all."""
        if not self.can_write(terms):
            self._require_small(terms)
        return [self.mean(term) for term in terms]

    def can_write(self, terms: Sequence[Term]) -> bool:
        """Whether the means of these terms are within the limit."""
        return (
            self._size([term for term in terms if not is_polynomial(term, self.columns)]) * self.rows <= MAX_WRITTEN_OUT
        )

    def _size(self, terms: Sequence[Term]) -> int:
        return sum(not t.free.isdisjoint(self.columns) for t in subterms(*terms))

    def _require_small(self, terms: Sequence[Term]) -> None:
        if (size := self._size(terms)) * self.rows > MAX_WRITTEN_OUT:
            raise LimitError(
                f"the answer would spell out all {self.rows:,} rows, and its limit is {MAX_WRITTEN_OUT // size:,}; "
                "ask about a sample of the rows, or for the gradient or Hessian at a point"
            )

    def _in_each_row(self, conditions: Sequence[Condition]) -> list[Condition]:
        """What the conditions ask of the variables. One that fails in a row whatever they are raises `DomainError`."""
        found = []
        for condition in conditions:
            for values, rows in cases(self.data, condition.free):
                for left in in_row(condition, values):
                    if truth(left) is False:
                        shown = assignments(values)
                        raise DomainError(
                            f"the loss is undefined in row {rows[0] + 1}, where {shown}: it needs {condition}"
                        )
                    if not left.free:
                        raise DomainError(
                            f"it is not known whether row {rows[0] + 1} meets the loss's need {condition}"
                        )
                    found.append(left)
        return found

    @property
    def described(self) -> Text:
        """The loss and the penalty, without the data."""
        loss, regularizer = self.written_parts
        penalty = "" if regularizer is ZERO else say("$ + {}$", brief(regularizer))
        return say("mean over {:,} rows of {}{}", self.rows, brief(loss), penalty)

    def __repr__(self) -> str:
        return f"<{self.described}>"


def _require_no_misspelt_column(variables: Sequence[str], unused: Sequence[str]) -> None:
    """Any name that is no column becomes a variable, so x or x_i for the column X would quietly give another model."""
    columns = {canonical(column.strip()).casefold(): column for column in unused}
    for name in variables:
        if (column := columns.get(canonical(name).casefold().removesuffix("_i"))) is not None:
            raise InputError(
                f"the loss holds {name}, and the data has the column {column!r}; "
                f"spell them alike, or list the variables if {name} is one"
            )
