"""Coordinates of logistic regression's minimiser that are exactly 0, as by a symmetry of the data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence

from flint import fmpz, fmpz_mat

from symgd.search.models.links import Regression


def are_zero(model: Regression, chosen: Collection[int]) -> bool:
    """True only if these coordinates of the one minimiser are 0.

    Set them to 0. Row i adds a multiple of aᵢ·σ(−aᵢᵀθ) to the gradient, where aᵢ is its features times its label, and
    σ(u) = 1 − σ(−u). So each slope is a linear form in 1, the σ of the distinct scores, and its own penalty. If the
    chosen slopes are combinations of the others, they are 0 where those are.
    """
    assert model.signs is not None
    columns = [(column.wide() * model.signs).tolist() for column in model.linear.features]
    others = [k for k in range(len(columns)) if k not in chosen]
    halves = [0] * len(columns)
    weights: dict[tuple[int, ...], list[int]] = defaultdict(lambda: [0] * len(columns))
    for row in zip(*columns, strict=True):
        score = tuple(row[k] for k in others)
        opposite = tuple(-part for part in score)
        side = (score > opposite) - (score < opposite)
        for k, part in enumerate(row):
            halves[k] += (1 - side) * part
            weights[max(score, opposite)][k] += side * part
    # A penalised slope holds a term that no other has, so it is of no use in a combination.
    usable = [k for k in others if not model.penalty[k]]
    forms = [halves, *weights.values()]

    def rank(indices: list[int]) -> int:
        return int(fmpz_mat([[form[k] for form in forms] for k in indices]).rank()) if indices else 0

    return rank([*usable, *chosen]) == rank(usable) or (usable == others and _fits_all_odds(model, others))


def _fits_all_odds(model: Regression, used: Sequence[int]) -> bool:
    """Whether these coordinates can give each distinct row the log-odds of its own labels, where the loss is least.

    The logarithms of the primes are independent, so that is one linear system for each prime in the odds.
    """
    assert model.signs is not None
    rows = zip(*(column.integers() for column in model.linear.features), strict=True)
    counts: dict[tuple[int, ...], list[int]] = defaultdict(lambda: [0, 0])
    for row, label in zip(rows, model.signs.tolist(), strict=True):
        opposite = tuple(-part for part in row)
        if any(row):
            counts[max(row, opposite)][(label > 0) == (row > opposite)] += 1
    if not all(map(all, counts.values())):
        return False
    odds = [[dict(fmpz(count).factor()) for count in pair] for pair in counts.values()]
    primes = {p for pair in odds for powers in pair for p in powers}
    left = [[row[k] for k in used] for row in counts]
    right = [[above.get(p, 0) - below.get(p, 0) for p in primes] for below, above in odds]
    both = [a + b for a, b in zip(left, right, strict=True)]
    return bool(fmpz_mat(both).rank() == fmpz_mat(left).rank())
