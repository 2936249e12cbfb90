"""The matrix of a quadratic, however it is written, without expanding a square or differentiating."""

from functools import cache, lru_cache
from itertools import product

from flint import fmpq, fmpq_mat

from symgd.core.balls import from_fmpq, to_fmpq
from symgd.core.terms import ONE, Term, factors, num, split_coefficient, split_power, summands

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
