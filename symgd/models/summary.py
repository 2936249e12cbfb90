"""What a fit found, as a record for JSON and as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from symgd.core.terms import num
from symgd.models.datasets import Dataset
from symgd.models.fitting import GUARD_DIGITS, Attempt, Problem, rounded
from symgd.search.models.spectra import Enclosed

Record = dict[str, Any]


def significant(value: Fraction | int, digits: int, rounding: str | None = None) -> str:
    """A rational to so many digits. Zeros at the end are kept unless the decimal is exact.

    >>> significant(Fraction(1, 4), 5), significant(Fraction(30001, 300000), 3), significant(-24 * 10**18 - 1, 2)
    ('0.25', '0.100', '-2.4e19')
    """
    near = rounded(value, digits, rounding)
    return f"{near:f}" if -7 < near.adjusted() < max(digits, 7) else f"{near:e}".replace("e+", "e")


def record(data: Dataset, problem: Problem, lam: Fraction, outcome: Attempt | str, best: Attempt | None) -> Record:
    """`outcome` is where the chosen method ended, or why there is nothing to find. Coefficients are given only when
    they have converged."""
    model, digits = problem.model, problem.digits

    def named(values: Sequence[Fraction]) -> dict[str, str]:
        return {name: significant(value, digits) for name, value in zip(model.names, values, strict=True)}

    found: Record = {
        "model": "ridge" if data.positive is None else "logistic",
        "target": data.target,
        "positive": data.positive,
        "rows": model.rows,
        "lam": significant(lam, digits),
        "standardized": bool(data.scaling),
        "digits": digits,
        "converged": False,
        "coefficients": None,
        "loss": None,
        "beta": _constant(problem.beta, digits),
        "mu": _constant(problem.mu, digits),
        "condition_number": significant(problem.beta.high / problem.mu.low, 3) if problem.mu.low else None,
        "notes": list(data.notes),
    }
    if isinstance(outcome, str):
        return found | {"problem": f"{outcome[0].upper()}{outcome[1:]}."}
    assert best is not None
    found |= {"method": outcome.method, "steps": outcome.steps, "step": outcome.step}
    if not outcome.converged:
        return found | {"problem": _shortfall(data, problem, outcome, best), "last_point": named(outcome.point)}
    found |= {"converged": True, "coefficients": named(outcome.point), "loss": significant(best.loss, digits)}
    if data.scaling:
        # Without a penalty the rounding of 1/σ cancels, so least squares is exact in the file's units.
        known = None if data.positive is None and not lam else digits + GUARD_DIGITS
        found["original_units"] = named(data.in_original_units(best.point, known))
    elif outcome.method == "closed form":
        found["exact"] = {name: repr(num(value)) for name, value in zip(model.names, outcome.point, strict=True)}
    return found


def compared(attempts: Sequence[Attempt], best: Attempt) -> list[Record]:
    return [
        {
            "method": attempt.method,
            "steps": attempt.steps,
            "seconds": round(attempt.seconds, 3),
            "error": significant(attempt.error, 2),
            "gap": significant(max(attempt.loss - best.loss, Fraction(0)), 2),
        }
        for attempt in attempts
    ]


def _constant(value: Enclosed, digits: int) -> str:
    """As many of the digits as both ends share."""
    for count in range(digits, 0, -1):
        if significant(value.low, count) == (shown := significant(value.high, count)):
            return shown
    return f"between {significant(value.low, 3, 'ROUND_FLOOR')} and {significant(value.high, 3, 'ROUND_CEILING')}"


def _shortfall(data: Dataset, problem: Problem, run: Attempt, best: Attempt) -> str:
    if run.diverged:
        return f"Not converged: {run.method} diverged after {run.steps:,} steps of size {run.step}; lower --step."
    lines = [
        f"Not converged: after {run.steps:,} steps of size {run.step}, {run.method} is still off by "
        f"{significant(run.error, 2)} times the largest coefficient, and its loss of {significant(run.loss, 6)} is "
        f"{significant(run.loss - best.loss, 3)} above the least. So no coefficients are given."
    ]
    if run.method != "gradient descent":
        lines.append(
            "The noise of single draws fades slowly, so SGD gives a few digits at best; ask for fewer with --digits."
        )
    elif (needed := problem.steps_needed()) is not None:
        lines.append(f"At this β/μ, {problem.digits} digits take about {significant(needed, 2)} steps of 1/β.")
    scale = "" if data.scaling else ", --standardize to speed up the descent"
    return " ".join([*lines, f"Use --method exact for the answer{scale}, or more --steps."])


def text(found: Record) -> Iterator[str]:
    """The lines that `symgd fit` prints."""
    if found["positive"] is not None:
        title = f"Logistic regression for {found['target']} = {found['positive']}"
    else:
        title = f"{'Least squares' if found['lam'] == '0' else 'Ridge regression'} for {found['target']}"
    features = ", standardized features" if found["standardized"] else ""
    yield f"{title}: {found['rows']:,} row{'s' * (found['rows'] > 1)}, λ = {found['lam']}{features}"
    yield from found["notes"]
    yield ""
    if found["coefficients"] is None:
        yield found["problem"]
    else:
        columns = [["", *found["coefficients"]], ["coefficient", *_on_the_point(found["coefficients"].values())]]
        if found["standardized"]:
            columns[1][0] = "standardized"
            columns.append(["in the file's units", *_on_the_point(found["original_units"].values())])
        yield from _aligned(list(zip(*columns, strict=True)))
    yield ""
    facts = [("loss", found["loss"]), ("β", found["beta"]), ("μ", found["mu"]), ("β/μ", found["condition_number"])]
    if found["converged"]:
        steps = "" if found["steps"] is None else f", {found['steps']:,} steps of size {found['step']}"
        proof = "exact before rounding" if "exact" in found else "the digits shown are certified"
        facts.append(("method", f"{found['method']}{steps}; {proof}"))
    yield from _aligned([(name, value) for name, value in facts if value is not None])
    if "comparison" in found:
        yield ""
        rows = [
            (r["method"], "" if r["steps"] is None else f"{r['steps']:,}", f"{r['seconds']:.3f}", r["error"], r["gap"])
            for r in found["comparison"]
        ]
        yield from _aligned([("", "steps", "seconds", "relative error", "loss above the least"), *rows])


def _on_the_point(numbers: Any) -> list[str]:
    wholes = [len(number.partition(".")[0]) for number in numbers]
    return [" " * (max(wholes) - whole) + number for whole, number in zip(wholes, numbers, strict=True)]


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
