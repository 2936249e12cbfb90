"""An analysis as one screen of text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.joints import seams
from symgd.algebra.rings import total_degree
from symgd.algebra.shortening import tidied
from symgd.analysis.findings import SHOWN, Findings, is_small
from symgd.analysis.series import exactly, expansion_rows
from symgd.core.domain import Condition
from symgd.core.terms import Term
from symgd.descent import numbers
from symgd.inputs.finite_sum import FiniteSum
from symgd.printing import layout as lay
from symgd.wording.balls import approximately
from symgd.wording.decimals import decimal
from symgd.wording.phrases import assignments, brief, shown
from symgd.wording.text import as_layout, joined, say

NO_STEP = "nothing to check, as the run took no step"
_MARGIN = 15
_UNBROKEN = re.compile(r"\([^()]{1,16}\)| [-+] \w{1,3}\)|(?<!\S)\S{1,8} (?:[<>!]?=|[<>≈→]) (?=\S{1,12}(?!\S))")
"""What a line does not end inside, such as (x - 1) and t → ∞."""


def screen(found: Findings, width: int, spelt: Callable[[str], str] = str) -> str:
    """`spelt` turns each `Text` into the string that is wrapped."""
    room = max(width - _MARGIN, 40)
    two_lines = 2 * room - 12

    def entries(rows: Iterator[tuple[str, str]]) -> Iterator[str]:
        for label, body in rows:
            lines = _wrapped(spelt(body), room, None if body in found.skipped.values() else 2)
            yield from (f"{label * (i == 0):>{_MARGIN - 1}} {line}" for i, line in enumerate(lines))

    top = [
        *entries(calculus_rows(found, two_lines)),
        *entries(_curvature(found, two_lines)),
        *entries(expansion_rows(found, room)),
    ]
    heading = f"Gradient descent from {start(found)}, {found.run.step_reason}, at {found.run.digits} digits"
    ending = [line for said in (found.run.stop_reason, *found.run.warnings) for line in _wrapped(said, width)]
    return "\n".join(
        [
            *top,
            "",
            *_wrapped(heading, width),
            found.run.table(4 + (width > 80)),
            *ending,
            *entries(_end(found, two_lines)),
        ]
    )


def _wrapped(text: str, room: int, most: int | None = None) -> list[str]:
    tied = _UNBROKEN.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)
    lines = textwrap.wrap(tied, room, max_lines=most, placeholder=" …", break_on_hyphens=False)
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]


def start(found: Findings) -> str:
    return _place(found.run.variables, found.run.trace.start) + " (random)" * found.start_was_drawn


def calculus_rows(found: Findings, room: int, stacked: bool = False) -> Iterator[tuple[str, str]]:
    """Labels, each with its text. Unless it is `stacked`, a matrix takes one of them for each row."""
    objective, names = found.objective, found.objective.variables
    yield "f:", objective.described if isinstance(objective, FiniteSum) else brief(objective.written.term, room)
    yield "domain:", found.domain
    if objective.parameters:
        values = assignments({name: exactly(found.centre[name]) for name in objective.parameters})
        yield (
            "parameters:",
            say("{}, except in the derivatives, convexity and $β$, which cover all their values", values),
        )
    if len(names) > SHOWN or "formula" in found.skipped or not is_small(objective.term):
        yield "gradient:", "too long for the screen, like the Hessian"
    else:
        term = objective.formal.term
        kinks = seams(term, objective.domain)
        caveat = say(", where {}", joined(" and ", dict.fromkeys(map(_away_from, kinks)))) if kinks else ""
        slopes = [_short(found, slope, room // len(names)) for slope in gradient(term, names)]
        yield "gradient:", (slopes[0] if len(names) == 1 else say("$({})$", joined(", ", slopes))) + caveat
        each = room // len(names) if len(names) < 3 else room // (2 * len(names)) - 2
        rows = [[_short(found, t, each) for t in row] for row in hessian(term, names)]
        if len(rows) == 1 or stacked:
            table = rows[0][0] if len(rows) == 1 else say("{}", lay.matrix(map(as_layout, row) for row in rows))
            yield "Hessian:", table + caveat
        else:
            for i, row in enumerate(rows):
                yield "Hessian:" * (i == 0), say("$[{}]$", joined(", ", row)) + caveat * (i == len(rows) - 1)
    yield "eigenvalues:", _spectrum(found)


def _away_from(seam: Term) -> str:
    said = say("{}", Condition(seam, "!="))
    return said if len(said) <= 35 else say("${} != 0$", brief(seam, 30))


def _short(found: Findings, term: Term, room: int) -> str:
    return brief(tidied(term, found.objective.domain) if is_small(term) else term, room)


def _spectrum(found: Findings) -> str:
    if found.spectrum is None:
        return "none shown, for want of a Hessian at the start"
    values = [
        (shown(v) if len(repr(v)) <= 24 else say("$≈ {}$", decimal(v)))
        if isinstance(v, Term)
        else say("$≈ {}$", approximately(v, 6))
        for v in found.spectrum
    ]
    listed = joined(", ", values if len(values) <= 6 else [*values[:2], "…", *values[-2:]])
    constant = "formula" not in found.skipped and total_degree(found.objective.term, found.objective.variables) in (
        0,
        1,
        2,
    )
    return listed + (" everywhere" if constant else " at the start")


def _curvature(found: Findings, room: int) -> Iterator[tuple[str, str]]:
    if found.convex is None or found.smoothness is None:
        yield "convex, β:", found.skipped.get("convex") or found.skipped["smoothness"]
        return
    yield "convex:", _argued(f"{found.convex.status}.", found.convex.reasons, room)
    yield "smoothness:", _argued(f"{found.smoothness}.", found.smoothness.reasons, room)


def _end(found: Findings, room: int) -> Iterator[tuple[str, str]]:
    run = found.run
    for i, (name, value) in enumerate(zip(run.variables[:SHOWN], run.point, strict=False)):
        more = ", …" * (i == SHOWN - 1 and len(run.variables) > SHOWN)
        yield "last point:" * (i == 0), f"{name} = {value}{more}"
    yield "", f"f = {whole if len(whole := str(run.value)) < run.digits + 30 else numbers.brief(run.value)}"
    said = _argued(f"{found.audit.status}.", found.audit.reasons, room)
    yield "descent lemma:", NO_STEP if found.audit_is_empty else said


def _argued(opening: str, reasons: Sequence[str], room: int) -> str:
    """The first reason, and as many whole ones after it as fit."""
    said = [opening, *(reason.strip() for reason in reasons)]
    while len(said) > 2 and len(" ".join(said)) > room:
        said.pop()
    return joined(" ", said).rstrip(":.") + "."


def _place(names: Sequence[str], values: Sequence[Term]) -> str:
    if len(names) == 1:
        return assignments({names[0]: exactly(values[0])})
    return say("$({})$", joined(", ", [*map(exactly, values[:SHOWN]), *"…" * (len(values) > SHOWN)]))
