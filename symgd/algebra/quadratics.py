"""The matrix of a quadratic, however it is written, without expanding a square or differentiating."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from symgd.core.balls import from_fmpq, to_fmpq
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, num, split_coefficient, split_power, summands

Row: TypeAlias = dict[int, fmpq]
_SPARSE = 64
"""Up to so many products of entries, two rows are multiplied one entry at a time."""


class _HigherDegree(Exception):
    pass


def _products(term: Term, names: Mapping[str, int]) -> Iterator[tuple[Fraction, Term, list[Term]]]:
    """The term as a sum of products: a rational, a weight free of the names, and at most two factors that are not."""
    for scale, part in map(split_coefficient, summands(term)):
        still = [f for f in factors(part) if not any(name in names for name in f.free)]
        powers = [split_power(f) for f in factors(part) if f not in still]
        if any(base.op not in ("var", "add") or k not in (1, 2) for base, k in powers) or sum(k for _, k in powers) > 2:
            raise _HigherDegree
        moving, weight = [base for base, k in powers for _ in range(int(k))], mul(*still) if still else ONE
        if len(moving) == 1 and moving[0].op == "add":
            yield from ((scale * c, weight * w, rest) for c, w, rest in _products(moving[0], names))
        else:
            yield scale, weight, moving


@lru_cache(maxsize=8)
def quadratic_matrix(term: Term, variables: tuple[str, ...]) -> tuple[tuple[Term, ...], ...] | None:
    """The symmetric M with term = ½·(x, 1)ᵀM(x, 1) wherever the term is defined. None if it is not seen to be one."""
    places, size = {name: i for i, name in enumerate(variables)}, len(variables) + 1
    halves: dict[Term, fmpq_mat] = defaultdict(lambda: fmpq_mat(size, size))
    dense: dict[Term, list[tuple[fmpq, Row, Row]]] = defaultdict(list)

    @cache
    def rows(form: Term) -> list[tuple[Term, Row]]:
        found: dict[Term, Row] = defaultdict(lambda: defaultdict(fmpq))
        for scale, weight, moving in _products(form, places):
            if len(moving) > 1:
                raise _HigherDegree
            found[weight][places[moving[0].value] if moving else size - 1] += to_fmpq(scale)
        return list(found.items())

    try:
        for scale, weight, moving in list(_products(term, places)):
            left, right = map(rows, [*moving, ONE, ONE][:2])
            for whole, a, b in ((weight if u is v is ONE else weight * u * v, a, b) for u, a in left for v, b in right):
                for c, rest in map(split_coefficient, summands(whole)):
                    half, factor = halves[rest], to_fmpq(scale * c)
                    if len(a) * len(b) > _SPARSE:
                        dense[rest].append((factor, a, b))
                        continue
                    for i, j in ((i, j) for i in a for j in b):
                        half[i, j] += factor * a[i] * b[j]
    except _HigherDegree:
        return None
    for rest, products in dense.items():
        lefts = fmpq_mat([[factor * a.get(i, 0) for factor, a, _ in products] for i in range(size)])
        halves[rest] += lefts * fmpq_mat([[b.get(j, 0) for j in range(size)] for _, _, b in products])
    parts = [(rest, (half + half.transpose()).tolist()) for rest, half in halves.items()]

    def entry(i: int, j: int) -> Term:
        found = [num(from_fmpq(m[i][j])) if w is ONE else from_fmpq(m[i][j]) * w for w, m in parts if m[i][j]]
        return add(*found) if len(found) > 1 else found[0] if found else ZERO

    lower = [[entry(i, j) for j in range(i + 1)] for i in range(size)]
    return tuple((*lower[i], *(row[i] for row in lower[i + 1 :])) for i in range(size))
