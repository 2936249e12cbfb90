"""Each kind of result as Markdown. The words are those that a terminal shows."""

from __future__ import annotations

from collections.abc import Iterable
from functools import singledispatch

from symgd.analysis import Analysis, findings, screen, series
from symgd.checks.taylor import Taylor
from symgd.core.terms import Term, var
from symgd.descent.outlook import Convergence
from symgd.descent.run import Run
from symgd.descent.table import Table
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.series import monomial, term_of
from symgd.printing.values import laid_out
from symgd.proofs.report import ProofReport
from symgd.report.markup import blocks, escaped, line, number, outline, table
from symgd.results.bound import Bound
from symgd.results.critical import CriticalPoints
from symgd.results.verdict import Status, Verdict
from symgd.wording.phrases import assignments, brief
from symgd.wording.text import Text, as_layout, say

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
    return blocks(line(bound.line, large=True), outline(bound.reasons))


@markdown.register
def _taylor(expansion: Taylor) -> str:
    objective, centre = expansion.objective, expansion.centre
    heading = say("of order {} for {} at {}", expansion.order, objective.subject, assignments(centre))
    steps = [lay.tight(laid_out(var(x) - centre[x])) for x in objective.variables]
    terms = list(expansion.jet.items())
    parts = [term_of(_coefficient(size), monomial(steps, powers)) for powers, size in terms[:_TERMS]]
    first, *rest = parts or [lay.ZERO]
    # Each part is a formula of its own, so that a long series wraps.
    pieces = [say("$T^{{{}}} = {}$", expansion.order, first)]
    pieces += [say("${} {}$", "+-"[is_negative], part) for is_negative, part in map(lay.signed, rest)]
    pieces += [say("$+$ …")] * (len(terms) > _TERMS)
    return blocks(f"**Taylor polynomial** {line(heading)}", " ".join(line(part, large=True) for part in pieces))


def _coefficient(size: Term) -> Layout:
    return (
        laid_out(size)
        if len(shown := brief(size, _ROOM)) < _ROOM and series.is_small(size)
        else lay.group(as_layout(shown))
    )


@markdown.register
def _table(rows: Table) -> str:
    cells = ([number(cell) for cell in row] for row in rows.rows)
    return table(list(map(line, rows.header)), cells)


@markdown.register
def _run(run: Run, origin: str = "") -> str:
    method = "SGD" if run.plan.batch else "Gradient descent"
    heading = f"**{method}** {line(say('{} at {} digits, {}', origin, run.digits, run.step_reason))}"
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
    ends = zip(found.run.variables[: findings.SHOWN], found.run.point, strict=False)
    more = ["…"] * (len(found.run.variables) > findings.SHOWN)
    last = [*(_value(name, value) for name, value in ends), *more, _value("f", found.run.value)]
    return {
        "The function": _labelled(screen.calculus_rows(found, _ROOM, stacked=True)),
        "Convexity and smoothness": blocks(*dict.fromkeys(answers)),
        "Taylor's theorem": _labelled(series.expansion_rows(found, _ROOM)),
        "Descent": blocks(_run(found.run, "from " + screen.start(found)), "The last point:", outline(last)),
        "The descent lemma": f"There is {screen.NO_STEP}." if found.audit_is_empty else _verdict(found.audit),
    }


def _value(name: str, value: object) -> Text:
    return assignments({name: lay.number(str(value))})


def _labelled(rows: Iterable[tuple[str, str]]) -> str:
    return blocks(*(f"**{escaped(label)}** {line(body, large=True)}" for label, body in rows))
