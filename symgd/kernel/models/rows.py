"""What the rules for a finite sum know of its rows: their groups, their linear score, and the sum written out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product
from typing import Any

import numpy as np

from symgd.algebra.moments import collapsed, evaluated
from symgd.algebra.tape import always_holds
from symgd.core.conditions import Condition, all_hold
from symgd.core.constants import sign
from symgd.core.data import Column, Data, remembered
from symgd.core.definedness import conditions_of, truth_of
from symgd.core.domain import Domain, Span
from symgd.core.function import Function, Mean
from symgd.core.rewriting import rebuild, substitute
from symgd.core.terms import Term, add, factors, mul, num, summands, var
from symgd.kernel.descent.lemma import DescentLemma
from symgd.kernel.formulas.curvature import Constant, IsConvex
from symgd.kernel.formulas.regularity import satisfied, substituted
from symgd.kernel.logic import Compared, Not
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require


def mean_of(f: Function) -> Mean:
    if f.mean is None or f.parameters or not f.variables:
        raise Rejected("not a finite sum in its variables alone")
    return f.mean


def doubtful(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Those that do not hold by their form. One that does gives way to what it needs to be defined."""
    needs = ([need.provided(*c.when) for need in conditions_of(c.term)] if always_holds(c) else [c] for c in conditions)
    return tuple(need for need in dict.fromkeys(chain(*needs)) if not always_holds(need))


class Score(Record):
    """The loss as `link`, in which `name` stands for the sum of each variable times its feature."""

    link: Term
    name: str
    features: tuple[Term, ...]
    """Polynomials in the columns."""


@remembered
def features_of(f: Function, score: Score) -> list[Column]:
    """The value of each feature in each row, if the loss has that form."""
    mean, link, z = mean_of(f), score.link, score.name
    columns = [column for term in score.features if (column := evaluated(term, mean.data)) is not None]
    require(len(columns) == len(score.features) == len(f.variables), "each variable needs a feature")
    require(z not in mean.data.columns and link.free <= {z, *mean.data.columns}, "not a link")
    loss = substitute(link, {z: add(*map(mul, map(var, f.variables), score.features))})
    require(loss is mean.loss or _spread(loss) is _spread(mean.loss), "not the loss")
    return columns


@lru_cache(maxsize=4096)
def _spread(term: Term) -> Term:
    """With each product multiplied into its brackets."""
    plain = rebuild(term, list(map(_spread, term.args)))
    return add(*(mul(*choice) for choice in product(*map(summands, factors(plain)))))


class Form(Record):
    """A way to look at a finite sum. Rows are grouped by their values in `classes` and their signs in `signed`."""

    score: Score | None = None
    classes: tuple[str, ...] = ()
    signed: tuple[str, ...] = ()
    weights: tuple[Fraction, ...] = ()
    """The regularizer is ½·Σ weights[k]·θₖ² plus a `rest`. Those that are left out are 0."""

    def linear(self, f: Function) -> Score:
        """The score, once it is seen to be that of f."""
        if self.score is None or not features_of(f, self.score):
            raise Rejected("no linear score")
        return self.score

    def groups(self, f: Function) -> list[np.ndarray]:
        return _groups(mean_of(f).data, self.classes, self.signed)

    def links(self, f: Function) -> list[Function]:
        return self.in_groups(f, self.linear(f).link, (self.linear(f).name,))

    def in_groups(self, f: Function, term: Term, variables: tuple[str, ...]) -> list[Function]:
        """A term for each group, with the columns as parameters over their ranges in the group."""
        return [
            Function(substitute(term, fixed), variables, tuple(sorted(ranges.free)), on=ranges)
            for fixed, ranges in self._ranges(f, term.free)
        ]

    def defined(self, f: Function) -> list[Claim]:
        """That each row's loss is defined everywhere."""
        require(all(type(need) is Condition for need in mean_of(f).conditions), "not a comparison")
        cases = ((need, *group) for need in doubtful(mean_of(f).conditions) for group in self._ranges(f, need.free))
        return [goal for need, fixed, on in cases for goal in satisfied(doubtful([substituted(need, fixed)]), on)]

    def diagonal(self, f: Function) -> list[Fraction]:
        require(len(self.weights) <= len(f.variables), "too many weights")
        return [*self.weights, *[Fraction(0)] * (len(f.variables) - len(self.weights))]

    def rest(self, f: Function) -> Function:
        bowl = add(*(weight * var(name) ** 2 / 2 for name, weight in zip(f.variables, self.diagonal(f), strict=True)))
        return replace(f, term=_spread(f.term - bowl) if self.weights else f.term, mean=None)

    def _ranges(self, f: Function, names: frozenset[str]) -> Iterator[tuple[dict[str, Term], Domain]]:
        """For each group, the named columns that are constant in it, and the ranges of the others."""
        for rows in self.groups(f):
            ends = {name: column.extremes(rows) for name, column in mean_of(f).data.columns.items() if name in names}
            spans = (Span(num(low), num(high)).conditions(name) for name, (low, high) in ends.items() if low < high)
            yield {name: num(low) for name, (low, high) in ends.items() if low == high}, Domain(tuple(chain(*spans)))


@remembered
def _groups(data: Data, classes: tuple[str, ...], signed: tuple[str, ...]) -> list[np.ndarray]:
    require({*classes, *signed} <= data.columns.keys(), "no such column")
    codes = np.zeros(data.rows, dtype=np.int64)
    for cells in [*(data[name].numerators for name in classes), *(np.sign(data[name].numerators) for name in signed)]:
        codes = np.unique(codes * data.rows + np.unique(cells, return_inverse=True)[1], return_inverse=True)[1]
    return [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]


def written_mean(data: Data, term: Term) -> Term:
    """The mean over the rows of a term in the columns, from the data's moments where they are enough."""
    cases = data.cases(term.free)
    return collapsed(data, term) or add(*(substitute(term, at) * len(rows) / data.rows for at, rows in cases))


def in_row(condition: Condition, values: Mapping[str, Fraction]) -> Sequence[Condition]:
    """What is left of a condition once a row's values are put in: one condition, or none if it is true."""
    left = substituted(condition, {name: num(value) for name, value in values.items()})
    unsure = tuple(guard for guard in left.when if not truth(guard))
    return [] if truth(left) else [replace(left, when=unsure)]


def truth(condition: Condition) -> bool | None:
    return all_hold([condition], lambda c: None if c.term.free else truth_of(c, sign))


@remembered
def written_out(f: Function) -> Function:
    if (mean := f.mean) is None or any(Domain((c, *c.when)).kinds for c in mean.conditions):
        raise Rejected("not a finite sum")
    needs = [left for c in mean.conditions for at, _ in mean.data.cases(c.free) for left in in_row(c, at)]
    conditions = tuple(dict.fromkeys([*needs, *f.conditions]))
    return replace(f, term=written_mean(mean.data, mean.loss) + f.term, conditions=conditions, mean=None)


def as_formula(claim: Any) -> Any:
    """The same claim or quantity, about the sum written out."""
    if isinstance(claim, Not | Compared):
        return replace(claim, of=as_formula(claim.of))
    require(isinstance(claim, IsConvex | Constant | DescentLemma), "it may be about the rows")
    return replace(claim, f=written_out(claim.f))


class WrittenOut(Rule):
    """A finite sum is the formula that writes out its rows."""

    def premises(self, claim: Claim) -> list[Claim]:
        return [as_formula(claim)]
