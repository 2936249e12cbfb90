"""Derivatives of terms. The matrix of a quadratic is read off, without expanding a square or differentiating."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

from flint import fmpq, fmpq_mat

from symgd.core import terms
from symgd.core.atoms import ATOMS, log
from symgd.core.balls import from_fmpq, to_fmpq
from symgd.core.rewriting import as_branch
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, num, power, split_coefficient, split_power, summands

_SPARSE = 64
"""Up to so many products of entries, two rows are multiplied one entry at a time."""


@lru_cache(maxsize=8)
def quadratic_matrix(term: Term, variables: tuple[str, ...]) -> tuple[tuple[Term, ...], ...] | None:
    """The symmetric M with term = ½·(x, 1)ᵀM(x, 1). None unless it is a quadratic with rational coefficients."""
    if term.degree not in (0, 1, 2) or not term.free.issubset(variables):
        return None
    places, size = {name: i for i, name in enumerate(variables)}, len(variables) + 1
    half, dense = fmpq_mat(size, size), []

    @cache
    def row(form: Term) -> dict[int, fmpq]:
        parts = map(split_coefficient, summands(form))
        return {size - 1 if x is ONE else places[x.value]: to_fmpq(slope) for slope, x in parts}

    for scale, part in map(split_coefficient, summands(term)):
        forms = [base for base, k in map(split_power, factors(part)) for _ in range(int(k))]
        weight, left, right = to_fmpq(scale), *map(row, [*forms, ONE][:2])
        if len(left) * len(right) > _SPARSE:
            dense.append((weight, left, right))
        else:
            for i, j in product(left, right):
                half[i, j] += weight * left[i] * right[j]
    if dense:
        lefts = fmpq_mat([[weight * left.get(i, 0) for weight, left, _ in dense] for i in range(size)])
        half += lefts * fmpq_mat([[right.get(j, 0) for j in range(size)] for _, _, right in dense])
    lower = [[num(from_fmpq(x)) for x in xs[: i + 1]] for i, xs in enumerate((half + half.transpose()).tolist())]
    return tuple((*lower[i], *(entries[i] for entries in lower[i + 1 :])) for i in range(size))


@lru_cache(maxsize=50_000)
def derivative(term: Term, name: str) -> Term:
    """The partial derivative, valid wherever every operation in `term` is strictly inside its domain and off its kinks.

    Elsewhere the result says nothing: the derivative of `abs(x)` is `sign(x)`, which has a value at 0.
    """
    if name not in term.free:
        return ZERO
    args = term.args
    match term.op:
        case "var":
            return ONE
        case "add":
            return add(*(derivative(a, name) for a in args if name in a.free))
        case "mul":
            moving = (i for i, a in enumerate(args) if name in a.free)
            return add(*(mul(derivative(args[i], name), *args[:i], *args[i + 1 :]) for i in moving))
        case "pow":
            base, exponent = args
            through_base = mul(exponent, power(base, exponent - 1), derivative(base, name)) if base.free else ZERO
            if name not in exponent.free or base is ZERO:
                return through_base
            return through_base + mul(term, log(base), derivative(exponent, name))
        case "if":
            return terms.branch(args[0], term.value, derivative(args[1], name), derivative(args[2], name))
    outer = ATOMS[term.op].derivative
    if outer is None:
        pieces = as_branch(term)
        assert pieces is not None
        return derivative(pieces, name)
    return outer(args[0]) * derivative(args[0], name)


def gradient(term: Term, variables: Sequence[str]) -> tuple[Term, ...]:
    return tuple(derivative(term, name) for name in variables)


def hessian(term: Term, variables: Sequence[str]) -> tuple[tuple[Term, ...], ...]:
    if len(variables) > 8 and (bordered := quadratic_matrix(term, tuple(variables))) is not None:
        return tuple(row[:-1] for row in bordered[:-1])
    slopes = gradient(term, variables)
    size = range(len(variables))
    return tuple(tuple(derivative(slopes[min(i, j)], variables[max(i, j)]) for j in size) for i in size)
