"""`symgd grade`: mark one sheet or a class."""

from __future__ import annotations

import json
import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symgd.cli.options import Column, Jobs, PerAnswer, Roster, Script
from symgd.cli.output import console, progress
from symgd.core.budget import ANSWER_TIMEOUT
from symgd.core.errors import InputError
from symgd.core.workers import warm_up

if TYPE_CHECKING:
    from symgd.grading.marks import Result


def grade(
    script: Script,
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET_OR_FOLDER...", help="What was handed in.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print Gradescope's results; for a class, a list.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write or update a gradebook.")] = None,
    feedback: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write each student's feedback.")] = None,
    roster: Roster = None,
    column: Column = None,
    jobs: Jobs = None,
    timeout: PerAnswer = ANSWER_TIMEOUT,
) -> None:
    """Mark one sheet with feedback, or a class with a summary.

    An answer that cannot be decided is listed as needing review.

    \b
    Examples:
      symgd grade week1.py sheets/ada@example.edu.md
      symgd grade week1.py sheets --roster roster.csv --csv marks.csv
    """
    warm_up()
    from symgd.grading import load, reports
    from symgd.grading.classes import against_roster, find_files, grade_files
    from symgd.grading.files import examiner, only_blanks, write_feedback
    from symgd.grading.gradebooks import Gradebook
    from symgd.grading.rosters import read_roster

    exercise = load(script)
    students = read_roster(roster, column) if roster else None
    if csv:  # A refusal comes before the marking. The file is read again after it, since it may be saved meanwhile.
        Gradebook(csv, exercise)
    files = _handed_in(find_files(sheets), [script, roster, csv], feedback)
    with progress("Marking", len(files)) as advance:
        results = grade_files(exercise, files, timeout=timeout, jobs=jobs, advance=advance)
    results = results if students is None else against_roster(results, students)
    is_single = len(sheets) == 1 and not sheets[0].is_dir() and len(results) == 1
    if as_json:
        listed = list(map(reports.gradescope_results, results))
        typer.echo(json.dumps(listed[0] if len(listed) == 1 else listed, indent=2))
    elif is_single:
        typer.echo(reports.feedback(results[0]), nl=False)
    else:
        _summarise(results)
    if is_single:
        if results[0].note:
            typer.echo(f"\nFor the instructor:\n{_indented(results[0].note)}", err=True)
        for mark in (mark for mark in results[0].marks if mark.note):
            typer.echo(f"\nFor the instructor, on question {mark.number}:\n{_indented(mark.note)}", err=True)
    held: set[str] = set()
    if csv:
        update = Gradebook(csv, exercise).update(results)
        held = update.held
        typer.echo(
            "\n".join(
                [f"Wrote {csv}." if update.is_saved else f"Nothing changes in {csv}.", *map(_indented, update.remarks)]
            ),
            err=True,
        )
    elif feedback:
        held = only_blanks(results, feedback)
        for student in sorted(held):
            typer.echo(f"{student}: kept the earlier feedback, since the sheet is blank.", err=True)
    if feedback:
        count, kept = write_feedback(results, feedback, examiner(exercise), held)
        remarks = (
            _indented(f"Kept {path}, which {why}. Remove it to have it written again.") for path, why in kept.items()
        )
        typer.echo(
            "\n".join([f"Wrote feedback for {count} student{'s' * (count != 1)} to {feedback}.", *remarks]), err=True
        )


def _handed_in(files: list[Path], others: list[Path | None], feedback: Path | None) -> list[Path]:
    """The files to mark: not this command's own inputs, nor its output from an earlier run."""
    from symgd.grading.files import FEEDBACK_SUFFIX

    real = os.path.realpath  # Unlike `Path.resolve`, it survives a link that leads to itself.
    own = {real(path) for path in others if path}
    if feedback and feedback.exists() and not feedback.is_dir():
        raise InputError(f"{feedback} is a file: give --feedback a folder")
    kept = [p for p in files if real(p) not in own and not (feedback and p.name.endswith(FEEDBACK_SUFFIX))]
    if not kept:
        raise InputError("there are no files to mark")
    return kept


def _summarise(results: Sequence[Result]) -> None:
    from rich.table import Table

    from symgd.grading.classes import KEY
    from symgd.grading.marks import Outcome
    from symgd.grading.reports import by_question

    marked = [result for result in results if result.marks]
    typer.echo(f"Marked {len(marked)} sheet{'s' * (len(marked) != 1)}.", nl=not marked)
    if marked:
        typer.echo(f" {_mean(marked)}\n")
        table = Table(box=None, pad_edge=False)
        for heading in ("question", *Outcome):
            table.add_column(heading, justify="right")
        table.add_column("commonest mistakes")
        for summary in by_question(marked):
            mistakes = ", ".join(f"{name} ({count})" for name, count in summary.mistakes.most_common(2))
            table.add_row(str(summary.number), *(str(summary.outcomes[outcome]) for outcome in Outcome), mistakes)
        console().print(table)
    doubts = []
    for result in (result for result in results if result.problem != KEY):
        who = f"{result.file} ({result.student})" if result.file and result.student else result.file or result.student
        doubts += [f"{who}: {result.problem}" + f": {result.note}" * bool(result.note)] if result.problem else []
        for mark in (mark for mark in result.marks if mark.outcome is Outcome.REVIEW):
            details = [mark.reason.partition("\n")[0], mark.note.partition("\n")[0]]
            answer = textwrap.shorten(mark.answer[:200], 60, placeholder="…")
            doubts.append(f"{who}, question {mark.number}: {answer}\n  {' '.join(filter(None, details))}")
    copies = [f"{copy}: the same answers as {result.file}" for result in results for copy in result.copies]
    keys = [result.file for result in results if result.problem == KEY]
    for heading, lines in (
        ("Needs review", doubts),
        ("Duplicates, marked once", copies),
        ("Answer keys, not marked", keys),
    ):
        if lines:
            typer.echo("\n".join([f"\n{heading}:", *map(_indented, lines)]))


def _mean(marked: Sequence[Result]) -> str:
    """Of the final scores alone: points that wait for review are not known to be lost."""
    final = [result for result in marked if not result.needs_review]
    if not final:
        return "There is no mean yet, since every sheet needs review."
    mean, waiting = sum(result.score for result in final) / len(final), len(marked) - len(final)
    rest = f", without the {waiting} that need{'s' * (waiting == 1)} review" * bool(waiting)
    return f"The mean is {mean:.1f} of {final[0].max_score:g} points{rest}."


def _indented(text: str) -> str:
    from symgd.grading.marking import printable

    return textwrap.indent(printable(text), "  ")
