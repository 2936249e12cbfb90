"""Written proofs: the known claims, and the tight bound for gradient descent against PEPit."""

import json
import statistics
import time
from functools import partial
from pathlib import Path

from symgd import check_proof
from symgd.core.workers import inline

CLAIMS = Path(__file__).parents[1] / "tests/cases/claims.jsonl"


def tight_bound(steps, factor="1"):
    lines = ["points w0", "assume f is beta-smooth and convex", "assume ws minimizes f", "assume beta > 0"]
    lines += ["assume eta = 1/beta", *(f"let w{t + 1} = w{t} - eta*grad f(w{t})" for t in range(steps))]
    return "\n".join([*lines, f"show f(w{steps}) - f(ws) <= {factor}*beta*||w0 - ws||^2/{4 * steps + 2}"])


def timed(*calls, repeats=5):
    """The result and the least CPU time of each call. They take turns, so that a change in load falls on all."""
    results, times = [None] * len(calls), [float("inf")] * len(calls)
    for _ in range(repeats):
        for i, call in enumerate(calls):
            start = time.process_time()
            results[i] = call()
            times[i] = min(times[i], time.process_time() - start)
    return results, times


def status(text):
    return check_proof(text, timeout=120).verdict.status


def main():
    from PEPit.examples.unconstrained_convex_minimization import wc_gradient_descent

    with inline():  # In this process, so that its CPU time is counted.
        print("| T | The bound | symgd | PEPit | PEPit ÷ symgd | PEPit's relative error | Less one part in a million |")
        print("|---|---|---|---|---|---|---|")
        for steps in (1, 2, 5, 10, 20):
            peer = partial(wc_gradient_descent, L=1, gamma=1, n=steps, verbose=-1)
            (verdict, (value, exact)), (ours, theirs) = timed(partial(status, tight_bound(steps)), peer)
            (lowered,), (seconds,) = timed(partial(status, tight_bound(steps, "(1 - 10^-6)")), repeats=1)
            cells = [steps, verdict, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}"]
            cells += [f"{abs(value / exact - 1):.0e}", f"{lowered} in {seconds:.2f} s"]
            print("|", " | ".join(map(str, cells)), "|")
        cases = [json.loads(line) for line in CLAIMS.read_text().splitlines()]
        verdicts, times = timed(*(partial(status, case["text"]) for case in cases), repeats=1)
    right = sum(v == ("proved" if case["truth"] else "refuted") for v, case in zip(verdicts, cases, strict=True))
    unknown = verdicts.count("unknown")
    print(f"\n{len(cases)} known claims: {right} right, {len(cases) - right - unknown} wrong, {unknown} unknown.")
    print(f"Median {statistics.median(times):.3f} s, longest {max(times):.2f} s.")


if __name__ == "__main__":
    main()
