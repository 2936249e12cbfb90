"""Gradient descent at 50 digits, against the plain mpmath script that a user would otherwise write.

Times are CPU seconds, and include differentiating and compiling. Both sides keep every point; the script also keeps
every value, which symgd computes when it is read. So two more ratios add the cost of reading the run.
"""

from __future__ import annotations

import csv
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import mpmath
import sympy

import symgd

DATA = Path(__file__).parents[1] / "tests" / "data"
REPEATS = 3
_CHAIN = " + ".join(f"100*(x{k + 1} - x{k}**2)**2 + (1 - x{k})**2" for k in range(1, 10))
_CONES = "log(exp(x + 3*y - 1/10) + exp(x - 3*y - 1/10) + exp(-x - 1/10))"
FORMULAS = {
    "Rosenbrock, 2 variables": ("100*(y - x**2)**2 + (1 - x)**2", ["-1.2", "1"], "0.001", 100_000),
    "Rosenbrock, 10 variables": (_CHAIN, ["-1.2", "1"] * 5, "0.0005", 20_000),
    "log-sum-exp, 2 variables": (_CONES, ["-1", "1"], "0.001", 20_000),
}
_MILLION = (
    "import resource, symgd;"
    "run = symgd.gradient_descent('100*(y - x^2)^2 + (1 - x)^2', [-1.2, 1], '0.0001', stop=None, max_steps=10**6);"
    "min(run.values); print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
)
Point = list[mpmath.mpf]


def timed(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median time of a job, and its result."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = job()
        times.append(time.process_time() - began)
    return statistics.median(times), result


def script(value: Callable[..., Any], gradient: Callable[..., Any], start: list[str], step: str, steps: int) -> Point:
    point, eta = list(map(mpmath.mpf, start)), mpmath.mpf(step)
    points, values = [point], [value(*point)]
    for _ in range(steps):
        point = [x - eta * g for x, g in zip(point, gradient(*point), strict=True)]
        points.append(point)
        values.append(value(*point))
    return point


def lambdified(text: str, start: list[str], step: str, steps: int) -> Point:
    f = sympy.sympify(text)
    symbols = sympy.symbols(symgd.Objective(text).variables)
    gradient = sympy.lambdify(symbols, [f.diff(x) for x in symbols], "mpmath")
    return script(sympy.lambdify(symbols, f, "mpmath"), gradient, start, step, steps)


def table(name: str) -> tuple[list[list[str]], list[str]]:
    with (DATA / f"{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    return [row[:-1] for row in rows], [row[-1] for row in rows]


def on_fdot(kind: str, name: str, lam: str, start: list[str], step: str, steps: int) -> Point:
    """One pass over the rows gives a step's value and gradient."""
    cells, targets = table(name)
    rows = [[*map(mpmath.mpf, row), mpmath.mpf(1)] for row in cells]
    columns, y = list(zip(*rows, strict=True)), list(map(mpmath.mpf, targets))
    point, eta, weight = list(map(mpmath.mpf, start)), mpmath.mpf(step), mpmath.mpf(lam)
    signs = [1 if label > 0 else -1 for label in y]
    points, values = [point], []
    for _ in range(steps):
        scores = [mpmath.fdot(row, point) for row in rows]
        if kind == "ridge":
            errors = [score - target for score, target in zip(scores, y, strict=True)]
            loss, slopes, factor = mpmath.fdot(errors, errors), errors, 2
        else:
            odds = [mpmath.exp(-sign * score) for sign, score in zip(signs, scores, strict=True)]
            loss, factor = mpmath.fsum(mpmath.log(1 + u) for u in odds), 1
            slopes = [-sign * u / (1 + u) for sign, u in zip(signs, odds, strict=True)]
        values.append(loss / len(rows) + weight * mpmath.fdot(point[:-1], point[:-1]))
        penalty = [*(2 * weight * x for x in point[:-1]), 0]
        means = [factor * mpmath.fdot(column, slopes) / len(rows) for column in columns]
        point = [x - eta * (mean + extra) for x, mean, extra in zip(point, means, penalty, strict=True)]
        points.append(point)
    return point


def compared(
    name: str, peer: Callable[[], Point], f: Callable[[], Any], start: list[str], step: str, steps: int
) -> tuple[float, ...]:
    def descend() -> symgd.Run:
        return symgd.gradient_descent(f(), start, step, stop=None, max_steps=steps)

    with mpmath.workdps(50):
        slow, expected = timed(peer)
    quick, run = timed(descend, REPEATS)
    values, _ = timed(lambda: min(run.values))
    listing, _ = timed(lambda: (list(run.points), list(run.values)))
    difference = max(abs(x - y) for x, y in zip(run.point, expected, strict=True))
    ratios = slow / quick, slow / (quick + values), slow / (quick + listing)
    cells = [f"{steps:,}", f"{quick / steps * 1e6:.1f} µs", *(f"{r:.0f}×" for r in ratios), f"{float(difference):.0e}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return ratios


def main() -> None:
    symgd.gradient_descent("x^2", 1, "1/4")  # Imports are not timed on either side.
    print("| Problem | Steps | A step | Speed-up | Reading every value | Listing points and values | Ends differ by |")
    print("|---|---|---|---|---|---|---|")
    ratios = [
        compared(name, partial(lambdified, text, *run), partial(str, text), *run)
        for name, (text, *run) in FORMULAS.items()
    ]
    means = " | ".join(f"{statistics.geometric_mean(column):.0f}×" for column in zip(*ratios, strict=True))
    print(f"| Geometric mean of the three | | | {means} | |")
    for kind, name, lam, *run in (
        ("ridge", "diabetes", "0.1", ["0"] * 11, "0.000006", 5_000),
        ("logistic", "iris-two-species", "0.01", ["0"] * 5, "0.05", 2_000),
    ):
        model = partial(getattr(symgd, kind), *table(name), lam=lam)
        compared(f"{kind} on `{name}.csv`", partial(on_fdot, kind, name, lam, *run), model, *run)
    peak = int(subprocess.run([sys.executable, "-c", _MILLION], capture_output=True, check=True).stdout)
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"\nA million steps in two variables, with every value read: {megabytes:.0f} MB at the peak.")


if __name__ == "__main__":
    main()
