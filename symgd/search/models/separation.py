"""A direction that separates two classes, or weights that show there is none.

Project c = Σ aᵢ on the cone of directions with every aᵢᵀv ≥ 0. The projection is v = c + Σ λᵢaᵢ for the λ ≥ 0 that
makes it shortest. If v is 0, the weights 1 + λᵢ balance the rows; if not, v separates. Lawson and Hanson's method finds
λ in rationals, starting from the rows that it chooses in floats. A linear constraint is one more side of the cone, and
no part of c.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from symgd.core.budget import Budget


@dataclass(frozen=True)
class Balance:
    """Row i has the weight `base + extra.get(i, 0)`."""

    base: int
    extra: dict[int, int]


def separate(rows: np.ndarray, budget: Budget, walls: np.ndarray | None = None) -> Iterator[list[int] | Balance]:
    """Evidence about rows of integers, the simplest first. The last item always holds.

    A direction may run along `walls`, and not through them.
    """
    if not rows.shape[1]:
        yield Balance(1, {})
        return
    total = rows.sum(axis=0)
    rows = rows if walls is None else np.vstack([rows, walls])
    sizes = [int(np.abs(column).max()).bit_length() for column in rows.T]
    scales = np.array([1 << max(sizes) - size for size in sizes], dtype=object)
    total = total * scales

    def shortest(support: list[int]) -> dict[int, fmpq]:
        chosen = fmpz_mat((rows[support] * scales).tolist())
        weights = fmpq_mat(chosen * chosen.transpose()).solve(fmpq_mat(-chosen * fmpz_mat([[c] for c in total])))
        return dict(zip(support, weights.entries(), strict=True))

    weights: dict[int, fmpq] = {}
    with contextlib.suppress(ZeroDivisionError, RuntimeError):
        if (support := _likely_support(rows, sizes)) and min((start := shortest(support)).values()) > 0:
            weights = start
    while True:
        budget.check()
        numerators, base = fmpq_mat([[1, *weights.values()]]).numer_denom()
        extra = dict(zip(weights, map(int, numerators.entries()[1:]), strict=True))
        direction = (int(base) * total + sum(weight * rows[i] for i, weight in extra.items()) * scales) * scales
        if not any(direction):
            yield Balance(int(base), extra)
            return
        margins = rows @ direction
        worst = int(margins.argmin())
        if margins[worst] >= 0:
            yield from _rounded(direction.tolist())
            return
        weights[worst] = fmpq(0)
        while weights and min((target := shortest(list(weights))).values()) <= 0:
            reach = min(weights[i] / (weights[i] - target[i]) for i in weights if target[i] <= 0)
            weights = {i: moved for i in weights if (moved := weights[i] + reach * (target[i] - weights[i])) > 0}
        weights = weights and target


def _likely_support(rows: np.ndarray, sizes: list[int]) -> list[int]:
    from scipy.optimize import nnls

    floats = np.array([(column / (1 << size)).astype(float) for column, size in zip(rows.T, sizes, strict=True)])
    weights, _ = nnls(floats, -floats.sum(axis=1))
    return np.flatnonzero(weights > 1e-9).tolist()


def _rounded(direction: list[int]) -> Iterator[list[int]]:
    """Small directions that may do as well, then the exact one."""
    largest = max(map(abs, direction))
    for size in (1, 10, 1000, 10**6):
        yield [(2 * v * size + largest) // (2 * largest) for v in direction]
    yield direction
