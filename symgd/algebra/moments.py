"""Means over the rows of terms that are polynomial in the columns. They need only the data's moments."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import product

from symgd.algebra.rings import total_degree
from symgd.core.data import Column, Data, combined, remembered, second_moments
from symgd.core.terms import ONE, Term, add, mul, split_coefficient, subterms

MAX_PRODUCTS = 300_000
MAX_DEGREE = 32
Key = tuple[tuple[str, ...], Term]
Polynomial = dict[Key, Fraction]
"""Coefficients by a product of columns and a factor that holds no column."""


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
