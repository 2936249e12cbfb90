"""Results as text, as Gradescope's JSON and as a gradebook."""

from __future__ import annotations

import csv
import io
import math
import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from symgd.grading.marks import Mark, Outcome, Result


@dataclass(frozen=True)
class QuestionSummary:
    number: int
    outcomes: Counter[Outcome]
    mistakes: Counter[str]


def headline(result: Result) -> str:
    if not result.marks:
        return f"Not marked, and needs review: {result.problem}."
    line = f"{result.score:g} of {result.max_score:g} points"
    line += f"; {result.pending:g} more need{'s' * (result.pending == 1)} review." if result.pending else "."
    return f"{line} The sheet needs review: {result.problem}." if result.problem else line


def feedback(result: Result) -> str:
    """All that a student is told."""
    parts = [f"{result.student or result.file}: {headline(result)}"]
    for mark in result.marks:
        heading = f"Question {mark.number}: {mark.outcome}, {mark.score:g} of {mark.points:g}"
        parts.append(f"{heading}\n{textwrap.indent(mark.feedback, '  ')}".rstrip())
    return "\n\n".join(parts) + "\n"


def gradescope_results(result: Result, visibility: str = "visible") -> dict[str, Any]:
    return {
        "score": result.score,
        # Visibility is promised for the tests, so the total stays out of the text while they are hidden.
        "output": headline(result) if visibility == "visible" else "Your sheet was read.",
        "stdout_visibility": "hidden",
        "output_format": "text",
        "visibility": visibility,
        "tests": [_test(mark, visibility) for mark in result.marks],
        "extra_data": {"student": result.student, "file": result.file, "needs_review": result.needs_review},
    }


def _test(mark: Mark, visibility: str) -> dict[str, Any]:
    return {
        "name": f"Question {mark.number}" + " (needs review)" * (mark.outcome is Outcome.REVIEW),
        "number": str(mark.number),
        "score": mark.score,
        "max_score": mark.points,
        "status": "passed" if mark.outcome is Outcome.CORRECT else "failed",
        "output": mark.feedback or "No answer was given.",
        "output_format": "text",
        "visibility": visibility,
        "extra_data": {"outcome": mark.outcome, "mistakes": list(mark.mistakes)},
    }


def gradebook(results: Sequence[Result]) -> str:
    """A row for each result. Whatever needs review has no score, so that none can be uploaded as a zero."""
    count = max((len(result.marks) for result in results), default=0)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_headings(count))
    for r in results:
        marks = [m.outcome if m.outcome is Outcome.REVIEW else f"{m.score:g}" for m in r.marks]
        earned, most, pending = (f"{value:g}" if r.marks else "" for value in (r.score, r.max_score, r.pending))
        status = Outcome.REVIEW if r.needs_review else "marked"
        copies = (f"duplicate: {copy} has the same answers" for copy in r.copies)
        note = "; ".join(filter(None, [r.problem, r.note, *copies]))
        scores = ["" if r.needs_review else earned, most, status, earned, pending, *marks, *[""] * (count - len(marks))]
        writer.writerow([_inert(r.student or ""), *scores, _inert(r.file), _inert(note)])
    return text.getvalue()


def is_untouched(text: str) -> bool:
    """Whether a text is a gradebook whose columns agree as they do when it is written, and so holds no one's work."""
    try:
        headings, *rows = csv.reader(io.StringIO(text, newline=""))
        return headings == _headings(len(headings) - len(_headings(0))) and all(map(_adds_up, filter(None, rows)))
    except (csv.Error, ValueError):
        return False


def _adds_up(row: list[str]) -> bool:
    _, score, _, status, earned, _, *marks, _, _ = row
    total = sum(float(mark) for mark in marks if mark not in ("", Outcome.REVIEW))
    is_summed = math.isclose(total, float(earned or 0), rel_tol=1e-4)  # Cells are written to six digits.
    return is_summed and score == ("" if status == Outcome.REVIEW else earned)


def _headings(count: int) -> list[str]:
    numbers = [f"q{number}" for number in range(1, count + 1)]
    return ["student", "score", "max_score", "status", "earned", "pending", *numbers, "file", "note"]


def _inert(cell: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons or tabs."""
    return re.sub(r"(^|[;,\t\r\n])(?=[\s\"]*[-=+@＝＋－＠])", r"\1'", cell)


def by_question(results: Sequence[Result]) -> list[QuestionSummary]:
    summaries: dict[int, QuestionSummary] = {}
    for mark in (mark for result in results for mark in result.marks):
        summary = summaries.setdefault(mark.number, QuestionSummary(mark.number, Counter(), Counter()))
        summary.outcomes[mark.outcome] += 1
        summary.mistakes.update(mark.mistakes[:1])
    return list(summaries.values())
