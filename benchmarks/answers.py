"""`check_equal` on the labelled answers, against `sympy.simplify` on the difference of the same two formulas."""

from __future__ import annotations

import json
import statistics
import time
from pathlib import Path

import sympy

import symgd as sg
from symgd.core.workers import inline

CASES = Path(__file__).parents[1] / "tests/cases/answers.jsonl"


def by_symgd(case: dict) -> str:
    try:
        verdict = sg.check_equal(case["reference"], case["typed"], variables=case["variables"], on=case["on"])
    except sg.SymgdError as error:
        return "ambiguous" if isinstance(error, sg.AmbiguousInput) else "refuse"
    return {"proved": "equal", "refuted": "different"}.get(verdict.status, "unknown")


def by_simplify(case: dict) -> str:
    """SymPy cannot read most of the answers, so it gets them as symgd reads them."""
    real = [sympy.Symbol(name, real=True) for name in case["variables"]]
    reference, typed = (sympy.Matrix([sg.parse(case[key], real)]) for key in ("reference", "typed"))
    same = reference.shape == typed.shape and all(sympy.simplify(entry) == 0 for entry in reference - typed)
    return "equal" if same else "different"


def main() -> None:
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    readable = [case for case in cases if case["expect"] in ("equal", "different")]
    print("| Checker | As labelled | Median | Slowest | Total time, against `simplify` |\n|---|---|---|---|---|")
    rows = []
    with inline():
        for name, checker, chosen in (
            ("`sympy.simplify`, readable answers", by_simplify, readable),
            ("symgd, readable answers", by_symgd, readable),
        ):
            checker(chosen[0])
            right, times = 0, []
            for case in chosen:
                start = time.process_time()
                right += checker(case) == case["expect"]
                times.append(time.process_time() - start)
            rows.append((name, right, times))
        refused = sum(by_symgd(case) == case["expect"] for case in cases if case not in readable)
    for name, right, times in rows:
        median, slowest, ratio = 1000 * statistics.median(times), 1000 * max(times), sum(times) / sum(rows[0][2])
        print(f"| {name} | {right} of {len(times)} | {median:.1f} ms | {slowest:.0f} ms | {ratio:.2f}× |")
    print(f"\nAmbiguous or unreadable answers refused as labelled: {refused} of {len(cases) - len(readable)}.")


if __name__ == "__main__":
    main()
