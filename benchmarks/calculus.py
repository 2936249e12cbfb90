"""Derivatives, series and Taylor bounds against SymPy, and the time of the example command."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import sympy

import symgd
from symgd.core.workers import inline

EXAMPLE = ["analyze", "log(1+exp(-x)) + x^2/2", "--start", "3"]
CASES = Path(__file__).parents[1] / "tests/cases/taylor.jsonl"


def seconds(call: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    sympy.core.cache.clear_cache()
    began = clock()
    call()
    return clock() - began


def compared(name: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {name} | {ours:.3f} s | {peer} | {theirs:.2f} s | {theirs / ours:.3g}× |", flush=True)


def process(*arguments: str) -> float:
    """The wall time of a fresh Python, in the best of five runs."""

    def run() -> None:
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)

    return min(seconds(run, time.perf_counter) for _ in range(5))


def taylor_bounds() -> None:
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    print("\n| Quantity | Cases | Tight | Closed form | Median | Slowest |\n|---|---|---|---|---|---|")
    symgd.taylor("exp(x)", 0, 1).error("0 <= x <= 1")  # Imports are not timed.
    for method, key in (("error", "sup_remainder"), ("lagrange_bound", "lagrange")):
        times, tight, closed = [], 0, 0
        for case in (case for case in cases if case[key]):
            began = time.process_time()
            with inline():
                bound = getattr(symgd.taylor(case["f"], case["at"], case["order"]), method)(case["on"])
            times.append(time.process_time() - began)
            tolerance = 1e-9 if len(case["on"]) == 1 else 1e-4
            tight += all(abs(float(end) / float(case[key]) - 1) < tolerance for end in (bound.lower, bound.upper))
            closed += bound.exact is not None
        spread = f"{statistics.median(times):.3f} s | {max(times):.2f} s"
        print(f"| `{method}` | {len(times)} | {tight} | {closed} | {spread} |")


def main() -> None:
    xs = sympy.symbols("x1:101")
    rosenbrock = sum(100 * (xs[i + 1] - xs[i] ** 2) ** 2 + (1 - xs[i]) ** 2 for i in range(99))
    x = xs[0]
    f = sympy.exp(sympy.sin(x))
    symgd.hessian(x**3), symgd.taylor(x, 0, 1), sympy.series(sympy.cos(x), x, 0, 3)  # Imports are not timed.
    print("| Task | symgd | Peer | Peer's time | Speed-up |\n|---|---|---|---|---|")
    ours, theirs = seconds(lambda: symgd.hessian(rosenbrock)), seconds(lambda: sympy.hessian(rosenbrock, xs))
    compared("Hessian of Rosenbrock in 100 variables", ours, "`sympy.hessian`", theirs)
    ours, theirs = seconds(lambda: symgd.taylor(f, 0, 50).polynomial), seconds(lambda: sympy.series(f, x, 0, 13))
    compared("`exp(sin(x))` to order 50", ours, "`sympy.series`, to order 12 only", theirs)
    compared(
        "The example command", process("-m", "symgd", *EXAMPLE), "`import sympy` alone", process("-c", "import sympy")
    )
    taylor_bounds()


if __name__ == "__main__":
    main()
