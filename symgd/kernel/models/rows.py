"""What rules know of a finite sum's rows: their linear score, groups and moments, and the sum written out."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product

import numpy as np

from symgd.algebra.rings import total_degree
from symgd.algebra.tape import always_holds
from symgd.core.atoms import conditions_of, truth_of
from symgd.core.domain import Condition, Domain, Span, all_hold, sign
from symgd.core.function import Column, Data, Function, Mean, combined, remembered, second_moments
from symgd.core.rewriting import rebuild, substitute
from symgd.core.terms import ONE, Term, add, factors, mul, num, split_coefficient, subterms, summands, var
from symgd.kernel.formulas.claims import defined, satisfied, substituted
from symgd.kernel.theorems import Claim, Record, Rejected, require

MAX_PRODUCTS = 300_000
MAX_DEGREE = 32
Key = tuple[tuple[str, ...], Term]
Polynomial = dict[Key, Fraction]
"""Coefficients by a product of columns and a factor that holds no column."""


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
        """That each row's loss is defined everywhere, and the regularizer wherever `rest` stands for it."""
        require(all(type(need) is Condition for need in mean_of(f).conditions), "not a comparison")
        needs = ((need, *group) for need in doubtful(mean_of(f).needs) for group in self._ranges(f, need.free))
        rows = (goal for need, fixed, on in needs for goal in satisfied(doubtful([substituted(need, fixed)]), on))
        return [*rows, *(defined(f.term, f.domain) if self.weights else ())]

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
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def cases(data: Data, names: frozenset[str]) -> Iterator[tuple[dict[str, Fraction], np.ndarray]]:
    """Each distinct set of values that the columns with these names take, with its rows, counted from 0."""
    used = tuple(name for name in data.columns if name in names)
    for rows in sorted(_groups(data, used, ()), key=lambda rows: rows[0]):
        yield {name: data[name][rows[0]] for name in used}, rows


def is_polynomial(term: Term, names: Collection[str]) -> bool:
    """Whether `term` is written as a polynomial in `names`, with anything else as coefficients."""
    return total_degree(term, list(names)) is not None


def expanded(term: Term, columns: Collection[str]) -> Polynomial | None:
    """`term` multiplied out, or None when it is no polynomial in the columns, or too large a one."""
    if (degree := total_degree(term, list(columns))) is None or degree > MAX_DEGREE:
        return None
    done: dict[Term, Polynomial] = {}
    for t in subterms(term):
        parts = [done[argument] for argument in t.args]
        if t.op == "add":
            done[t] = _collected(monomial for part in parts for monomial in part.items())
        elif t.free.isdisjoint(columns):
            done[t] = dict([_monomial((), t, Fraction(1))])
        elif t.op == "var":
            done[t] = {((t.value,), ONE): Fraction(1)}
        else:
            done[t], *others = parts if t.op == "mul" else parts[:1] * int(t.args[1].value)
            for other in others:
                if len(done[t]) * len(other) > MAX_PRODUCTS:
                    return None
                pairs = product(done[t].items(), other.items())
                done[t] = _collected(_monomial(x + y, u * v, a * b) for ((x, u), a), ((y, v), b) in pairs)
    return done[term]


def _monomial(columns: tuple[str, ...], factor: Term, coefficient: Fraction) -> tuple[Key, Fraction]:
    scale, rest = split_coefficient(factor)
    return (tuple(sorted(columns)), rest), coefficient * scale


def _collected(monomials: Iterable[tuple[Key, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for key, coefficient in monomials:
        total[key] = total.get(key, 0) + coefficient
    return total


@remembered
def collapsed(data: Data, term: Term) -> Term | None:
    """The mean of `term` over the rows, in a size that does not depend on their number, if it has such a form."""
    if (polynomial := expanded(term, data.columns)) is None:
        return None
    means = {columns: data.moment(columns) for columns in {columns for columns, _ in polynomial}}
    return add(*(mul(coefficient * means[columns], rest) for (columns, rest), coefficient in polynomial.items()))


def evaluated(term: Term, data: Data) -> Column | None:
    """The value in each row of a polynomial in the columns with rational coefficients; None for any other term."""
    if term.op == "var" or term is ONE:
        return data.ones if term is ONE else data.columns.get(term.value)
    if (polynomial := expanded(term, data.columns)) is None or any(rest is not ONE for _, rest in polynomial):
        return None
    return combined([(coefficient, data.product(columns)) for (columns, _), coefficient in polynomial.items()])


@remembered
def gram(data: Data, features: tuple[Term, ...]) -> tuple[tuple[Fraction, ...], ...]:
    """The mean of xxᵀ, where x holds the `evaluated` features of a row."""
    if all(term.op == "var" or term is ONE for term in features):
        return tuple(tuple(data.low_moments[*a.free, *b.free] for b in features) for a in features)
    return second_moments([column for term in features if (column := evaluated(term, data)) is not None])


def written_mean(data: Data, term: Term) -> Term:
    """The mean over the rows of a term in the columns, from the data's moments where they are enough."""
    shares = (substitute(term, at) * len(rows) / data.rows for at, rows in cases(data, term.free))
    return collapsed(data, term) or add(*shares)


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
    needs = [left for c in mean.needs for at, _ in cases(mean.data, c.free) for left in in_row(c, at)]
    conditions = tuple(dict.fromkeys([*needs, *f.conditions]))
    return replace(f, term=written_mean(mean.data, mean.loss) + f.term, conditions=conditions, mean=None)
