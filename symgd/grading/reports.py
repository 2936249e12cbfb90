"""Results as text and as Gradescope's JSON."""

from __future__ import annotations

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


def by_question(results: Sequence[Result]) -> list[QuestionSummary]:
    summaries: dict[int, QuestionSummary] = {}
    for mark in (mark for result in results for mark in result.marks):
        summary = summaries.setdefault(mark.number, QuestionSummary(mark.number, Counter(), Counter()))
        summary.outcomes[mark.outcome] += 1
        summary.mistakes.update(mark.mistakes[:1])
    return list(summaries.values())
