"""Each kind of result as Markdown. The words are those that a terminal shows."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import singledispatch

from symgd.analysis import Analysis, screen, series
from symgd.checks.critical_points import CriticalPoints
from symgd.checks.taylor import Taylor
from symgd.core.terms import ZERO, mul, power, var
from symgd.descent.outlook import Convergence
from symgd.descent.run import Run
from symgd.descent.table import Table
from symgd.proofs.report import ProofReport
from symgd.report.markup import blocks, escaped, line, number, outline, table
from symgd.results.bound import Bound
from symgd.results.verdict import Status, Verdict
from symgd.wording.phrases import assignments, brief

_MARKS = {Status.PROVED: "✓", Status.REFUTED: "✗", Status.UNKNOWN: "?"}
_TERMS = 30
_ROOM = 1200
"""The most characters of a formula in an analysis."""


@singledispatch
def markdown(result: object) -> str:
    """What a notebook shows for a result."""
    raise TypeError(f"{type(result).__name__} has no typeset form")


@markdown.register
def _verdict(verdict: Verdict) -> str:
    heading = f"**{_MARKS[verdict.status]} {verdict.status.capitalize()}:** {line(verdict.claim)}"
    return blocks(heading, outline(verdict.reasons))


@markdown.register
def _bound(bound: Bound) -> str:
    return blocks(line(str(bound), large=True), outline(bound.reasons))


@markdown.register
def _taylor(expansion: Taylor) -> str:
    heading = f"of order {expansion.order} for {expansion.objective.subject} at {assignments(expansion.centre)}"
    names = expansion.objective.variables
    parts: list[str] = []
    # A step stands in the product as a name, so that x − x₀ is not multiplied out.
    steps = [var(x if (at := expansion.centre[x]) is ZERO else f"({var(x) - at})") for x in names]
    for powers, coefficient in list(expansion.jet.items())[:_TERMS]:
        said = brief(mul(coefficient, *map(power, steps, powers)), _ROOM)
        parts.append(f"- {said[1:]}" if parts and said.startswith("-") else f"+ {said}" if parts else said)
    parts += ["+ …"] * (len(expansion.jet) > _TERMS)
    pieces = [f"T^{expansion.order} = {parts[0] if parts else 0}", *parts[1:]]
    # Each part is a formula of its own, so that a long series wraps.
    return blocks(f"**Taylor polynomial** {line(heading)}", " ".join(line(part, large=True) for part in pieces))


@markdown.register
def _table(rows: Table) -> str:
    cells = ([number(cell) for cell in row] for row in rows.rows)
    return table(list(map(line, rows.header)), cells)


@markdown.register
def _run(run: Run, origin: str = "") -> str:
    method = "SGD" if run.plan.batch else "Gradient descent"
    heading = f"**{method}** {line(f'{origin} at {run.digits} digits, {run.step_reason}')}"
    alerts = (f"**{line(warning)}**" for warning in run.warnings)
    return blocks(heading, _table(run.table()), line(run.stop_reason), *alerts)


@markdown.register
def _argument(result: Convergence | CriticalPoints) -> str:
    return outline(result.explain().splitlines())


@markdown.register
def _proof(report: ProofReport) -> str:
    if not report.steps or (len(report.steps) == 1 and report.steps[0].verdict == report.verdict):
        return _verdict(report.verdict)
    rows = (
        f"- Line {step.line} {f'**({step.fault})**' if step.fault else '✓'} {line(step.verdict.claim)}"
        for step in report.steps
    )
    return blocks("\n".join(rows), _verdict(report.verdict))


@markdown.register
def _analysis(found: Analysis) -> str:
    return blocks(*(f"#### {title}\n\n{body}" for title, body in sections(found).items()))


def sections(found: Analysis) -> dict[str, str]:
    """The parts of an analysis, by title."""
    questions = {"convex": found.convex, "smoothness": found.smoothness}
    answers = (line(found.skipped[part]) if answer is None else markdown(answer) for part, answer in questions.items())
    ends = [
        f"{name} = {value}" for name, value in zip(found.run.variables[: series.SHOWN], found.run.point, strict=False)
    ]
    ends += ["…"] * (len(found.run.variables) > series.SHOWN)
    last = "\n".join(f"- {escaped(end)}" for end in (*ends, f"f = {found.run.value}"))
    expansion = ((label, re.sub("^(f - )?T2", r"\1T^2", body)) for label, body in series.expansion_rows(found, _ROOM))
    return {
        "The function": _labelled(screen.calculus_rows(found, _ROOM)),
        "Convexity and smoothness": blocks(*dict.fromkeys(answers)),
        "Taylor's theorem": _labelled(expansion),
        "Descent": blocks(_run(found.run, f"from {screen.start(found)}"), "The last point:", last),
        "The descent lemma": f"There is {screen.NO_STEP}." if found.audit_is_empty else _verdict(found.audit),
    }


def _labelled(rows: Iterable[tuple[str, str]]) -> str:
    """Rows without a label continue the one before; those of a matrix are put together."""
    merged: list[tuple[str, str]] = []
    for label, body in rows:
        if label:
            merged.append((label, body))
        else:
            merged[-1] = merged[-1][0], f"{merged[-1][1]}, {body}"
    return blocks(*(f"**{escaped(label)}** {line(_stacked(body), large=True)}" for label, body in merged))


def _stacked(body: str) -> str:
    if not body.startswith("["):
        return body
    rows, _, caveat = body.rpartition("]")
    return f"[{rows}]]{caveat}"
