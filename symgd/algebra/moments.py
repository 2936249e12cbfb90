"""Means over the rows of terms that are polynomial in the columns. They need only the data's moments."""

import math
from collections.abc import Collection
from fractions import Fraction

import numpy as np

from symgd.core.data import Column, Data, remembered, second_moments
from symgd.core.terms import ONE, Term, add, mul, split_coefficient, subterms

MAX_PRODUCTS = 300_000
MAX_DEGREE = 32

Polynomial = dict[tuple[tuple[str, ...], Term], Fraction]
"""Coefficients by a product of columns and a factor that holds no column."""


class _NotPolynomial(Exception):
    pass


def is_polynomial(term: Term, names: Collection[str]) -> bool:
    """Whether `term` is written as a polynomial in `names`, with anything else as coefficients."""
    return all(
        t.op in ("var", "add", "mul") or (t.op == "pow" and (t.args[1].integer or 0) > 0)
        for t in subterms(term)
        if not t.free.isdisjoint(names)
    )


def expanded(term: Term, columns: Collection[str]) -> Polynomial | None:
    """`term` multiplied out, or None when it is no polynomial in the columns, or too large a one."""
    done: dict[Term, Polynomial] = {}

    def visit(t: Term) -> Polynomial:
        if t not in done:
            done[t] = expand(t)
        return done[t]

    def expand(t: Term) -> Polynomial:
        if t.op == "add":
            total: Polynomial = {}
            for part in t.args:
                for key, coefficient in visit(part).items():
                    total[key] = total.get(key, 0) + coefficient
            return total
        if t.free.isdisjoint(columns):
            coefficient, rest = split_coefficient(t)
            return {((), rest): coefficient}
        if t.op == "var":
            return {((t.value,), ONE): Fraction(1)}
        if t.op == "pow" and t.args[1].value > MAX_DEGREE:
            raise _NotPolynomial
        first, *others = t.args if t.op == "mul" else t.args[:1] * int(t.args[1].value)
        product = visit(first)
        for factor in others:
            product = _times(product, visit(factor))
        return product

    try:
        return visit(term) if is_polynomial(term, columns) else None
    except _NotPolynomial:
        return None


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MAX_PRODUCTS:
        raise _NotPolynomial
    product: Polynomial = {}
    for (columns, rest), coefficient in left.items():
        for (more, other), factor in right.items():
            if len(columns) + len(more) > MAX_DEGREE:
                raise _NotPolynomial
            scale, both = split_coefficient(mul(rest, other))
            key = tuple(sorted(columns + more)), both
            product[key] = product.get(key, 0) + coefficient * factor * scale
    return product


@remembered
def collapsed(data: Data, term: Term) -> Term | None:
    """The mean of `term` over the rows, in a size that does not depend on their number; None if there is no such form.

    >>> from symgd.core.terms import var
    >>> data = Data({"x": Column.over([1, 2]), "y": Column.over([3, 5])})
    >>> collapsed(data, (var("w") * var("x") - var("y")) ** 2)
    5*w^2/2 - 13*w + 17
    """
    polynomial = expanded(term, data.columns)
    if polynomial is None:
        return None
    means = {columns: data.moment(columns) for columns in {columns for columns, _ in polynomial}}
    return add(*(mul(coefficient * means[columns], rest) for (columns, rest), coefficient in polynomial.items()))


def evaluated(term: Term, data: Data) -> Column | None:
    """The value in each row of a polynomial in the columns with rational coefficients; None for any other term."""
    if term.op == "var" or term is ONE:
        return data.ones if term is ONE else data.columns.get(term.value)
    polynomial = expanded(term, data.columns)
    if polynomial is None or any(rest is not ONE for _, rest in polynomial):
        return None
    parts = [(coefficient, data.product(columns)) for (columns, _), coefficient in polynomial.items()]
    common = math.lcm(*(coefficient.denominator * column.denominator for coefficient, column in parts))
    total = np.zeros(data.rows, dtype=object)
    for coefficient, column in parts:
        total += column.wide() * int(coefficient * common / column.denominator)
    return Column.over(total, common)


@remembered
def gram(data: Data, features: tuple[Term, ...]) -> tuple[tuple[Fraction, ...], ...]:
    """The mean of xxᵀ, where x holds the `evaluated` features of a row."""
    if all(term.op == "var" or term is ONE for term in features):
        return tuple(tuple(data.low_moments[*a.free, *b.free] for b in features) for a in features)
    return second_moments([column for term in features if (column := evaluated(term, data)) is not None])
