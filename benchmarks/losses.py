"""Convexity of written-out losses as they grow, beside CVXPY. Needs the `benchmarks` extra.

symgd gets the text, through `check_convex` and its worker. CVXPY builds the same formula term by term in scalar
variables, from numbers that are already floats, and checks its rules. Each time is the least of a few draws, by the
clock, and no draw is repeated. Both have answered a question about the same kind of loss before.
"""

from __future__ import annotations

import random
import statistics
import sys
import time
import warnings

import cvxpy

import symgd as sg
from campaigns.losses import LOSSES, Row

DRAWS = {4: 25, 12: 9, 40: 3, 200: 1}
IN_CVXPY = {
    "weighted logistic": lambda rows: sum(c * cvxpy.logistic(u) for c, u in rows),
    "least squares": lambda rows: sum(c * cvxpy.square(u) for c, u in rows) / 2,
    "hinge": lambda rows: sum(c * cvxpy.pos(u) for c, u in rows),
    "exponential": lambda rows: sum(cvxpy.exp(u) / c for c, u in rows),
    "log barrier": lambda rows: -sum(c * cvxpy.log(u) for c, u in rows),
    "soft maximum": lambda rows: 0.1 * cvxpy.log_sum_exp(cvxpy.hstack([u for _, u in rows])),
    "3-norm": lambda rows: cvxpy.pnorm(cvxpy.hstack([u for _, u in rows]), 3),
    "Chebyshev": lambda rows: cvxpy.maximum(*(cvxpy.abs(u) for _, u in rows)),
    "sparse absolute": lambda rows: sum(c * cvxpy.abs(u) for c, u in rows),
}


def by_cvxpy(name: str, rows: list[Row], size: int) -> bool:
    w = [cvxpy.Variable() for _ in range(size)]
    return IN_CVXPY[name]([(r.weight, sum((a * w[j] for j, a in r.slopes), r.shift)) for r in rows]).is_convex()


def seconds(is_convex, *arguments) -> float:
    start = time.perf_counter()
    assert is_convex(*arguments)
    return time.perf_counter() - start


def measured(name: str, size: int, draw: random.Random) -> tuple[float, float, int]:
    """The seconds of symgd and of CVXPY, and the length of the text."""
    ours, theirs = [], []
    for _ in range(DRAWS[size]):
        text = LOSSES[name].text(rows := LOSSES[name].rows(draw, size))
        ours.append(seconds(lambda text: sg.check_convex(text, timeout=120), text))
        theirs.append(seconds(by_cvxpy, name, rows, size))
    return min(ours), min(theirs), len(text)


def main(sizes: list[int]) -> None:
    warnings.simplefilter("ignore")  # CVXPY advises vectors.
    draw, found = random.Random(0), {size: [] for size in sizes}
    print(f"| Loss, in ms: symgd / CVXPY | {' | '.join(f'{size} variables' for size in sizes)} |")
    print("|---|" + "--:|" * len(sizes))
    for name in LOSSES:
        measured(name, 4, draw)
        for size in sizes:
            found[size].append(measured(name, size, draw))
        cells = (f"{1000 * ours:,.1f} / {1000 * theirs:,.1f}" for ours, theirs, _ in (found[s][-1] for s in sizes))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    ratios = (statistics.geometric_mean(theirs / ours for ours, theirs, _ in found[size]) for size in sizes)
    rates = (statistics.median(1e6 * ours / length for ours, _, length in found[size]) for size in sizes)
    print(f"| symgd's speed ÷ CVXPY's, geometric mean | {' | '.join(f'{ratio:.1f}×' for ratio in ratios)} |")
    print(f"| symgd's µs for each character, median | {' | '.join(f'{rate:.1f}' for rate in rates)} |")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or list(DRAWS))
