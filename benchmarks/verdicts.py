"""Convexity and β on the labelled cases, beside SymPy, CVXPY's rules and sampling. Needs the `benchmarks` extra."""

from __future__ import annotations

import json
import math
import resource
import signal
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import cvxpy
import numpy as np
import sympy
from sympy.calculus.util import is_convex, maximum

import symgd as sg
from symgd.core.workers import inline

CASES = Path(__file__).parents[1] / "tests/cases"
LIMIT = 10
Case = dict[str, Any]
HOPELESS = "sg.check('(sin(x*y) + cos(y*z) + exp(x - z) + w)^12 + 1/(2 + sin(w)^2) > 1/3', timeout=10)"


def read(case: Case) -> tuple[sympy.Expr, list[sympy.Symbol], list[tuple[sympy.Expr, sympy.Expr]]]:
    f = sympy.sympify(case["f"])
    f = f.subs({s: sympy.Symbol(s.name, real=True) for s in f.free_symbols})
    names = sorted(f.free_symbols, key=str)
    return f, names, [sympy.sympify(tuple((case["on"] or {}).get(s.name, ("-oo", "oo")))) for s in names]


def convex_by_symgd(case: Case) -> bool | None:
    return {"proved": True, "refuted": False}.get(sg.check_convex(case["f"], on=case["on"]).status)


def convex_by_sympy(case: Case) -> bool | None:
    f, names, spans = read(case)
    return is_convex(f, *names, domain=sympy.Interval(*spans[0]))


def convex_by_cvxpy(case: Case) -> bool | None:
    """The formula as written, in CVXPY's atoms. Its rules can only say yes."""
    f, names, spans = read(case)
    variables = {s: cvxpy.Variable(nonneg=bool(low >= 0)) for s, (low, _) in zip(names, spans, strict=True)}
    atoms = {sympy.exp: cvxpy.exp, sympy.log: cvxpy.log, sympy.Abs: cvxpy.abs, sympy.Max: cvxpy.maximum}

    def convert(e: sympy.Expr) -> Any:
        if e.is_number or e.is_Symbol:
            return variables[e] if e.is_Symbol else float(e)
        args = [convert(a) for a in e.args]
        if e.is_Add or e.is_Mul:
            return reduce(lambda a, b: a + b if e.is_Add else a * b, args)
        return cvxpy.power(*args) if e.is_Pow else atoms[e.func](*args)

    return convert(f).is_convex() or None


def convex_by_sampling(case: Case) -> bool:
    f, names, spans = read(case)
    matrix = sympy.lambdify(names, sympy.hessian(f, names).replace(sympy.DiracDelta, lambda *_: 0), ["scipy", "numpy"])
    low, high = np.clip(np.array(spans, dtype=float), -10, 10).T
    points = np.random.default_rng(0).uniform(low, high, (1000, len(names)))
    return all(np.linalg.eigvalsh(np.nan_to_num(np.array(matrix(*p), dtype=float)))[0] > -1e-9 for p in points)


def beta_by_symgd(case: Case) -> float | None:
    bound = sg.smoothness(case["f"], on=case["on"])
    return float(bound.upper) if math.isclose(bound.lower, bound.upper, rel_tol=1e-9) else None


def beta_by_sympy(case: Case) -> float:
    f, names, spans = read(case)
    values = list(sympy.hessian(f, names).eigenvals())
    for name, span in zip(names, spans, strict=True):
        values = [maximum(value, name, sympy.Interval(*span)) for value in values]
    return max(map(float, values))


def give_up(*_: object) -> None:
    raise TimeoutError


def row(label: str, method: Callable[[Case], Any], file: str) -> None:
    counts, times = {"right": 0, "wrong": 0, "unknown": 0}, []
    for line in (CASES / f"{file}.jsonl").read_text(encoding="utf-8").splitlines():
        case, start = json.loads(line), time.process_time()
        signal.alarm(LIMIT + 1)
        try:
            answer = method(case)
        except Exception:  # A peer that raises has no answer.
            if "symgd" in method.__name__:
                raise
            answer = None
        signal.alarm(0)
        times.append(time.process_time() - start)
        truth = case["truth"] if "truth" in case else float(sympy.sympify(case["beta"]))
        counts["unknown" if answer is None else "right" if math.isclose(answer, truth, rel_tol=1e-9) else "wrong"] += 1
    figures = f"{statistics.median(times):.3f} s | {max(times):.1f} s"
    print(f"| {len(times)} {file} | {label} | {' | '.join(map(str, counts.values()))} | {figures} |", flush=True)


def main() -> None:
    # This comes first because a child's peak memory starts from its parent's, which SymPy takes past a gigabyte.
    code = "import time, symgd as sg; sg.check; t = time.time(); "
    code += f"print({HOPELESS}.status, f'after {{time.time() - t:.1f}} s')"
    answer = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, give_up)
    print("| Cases | Method | Right | Wrong | Unknown | Median | Slowest |\n|---|---|---|---|---|---|---|")
    with inline():
        row("symgd", convex_by_symgd, "convexity")
        row("SymPy's `is_convex`", convex_by_sympy, "convexity")
        row("CVXPY's rules", convex_by_cvxpy, "convexity")
        row("the Hessian at 1,000 random points", convex_by_sampling, "convexity")
        row("symgd", convex_by_symgd, "textbook")
        row("symgd", beta_by_symgd, "smoothness")
        row("SymPy's `maximum` of the eigenvalues", beta_by_sympy, "smoothness")
    print(f"\nA claim beyond the search, with a limit of {LIMIT} s: {answer}, with a peak of {peak} MB.")


if __name__ == "__main__":
    main()
