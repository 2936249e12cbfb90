"""`symgd readable`: a student's check that their answers can be read."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symgd.core.errors import InputError
from symgd.core.workers import warm_up

if TYPE_CHECKING:
    from symgd.grading.sheets import Sheet


def readable(file: Annotated[Path, typer.Argument(metavar="SHEET", help="Your sheet, with your answers.")]) -> None:
    """Show how each answer on a sheet will be read.

    This needs no script, and does not say whether an answer is right.

    Exit status: 0 if every answer that is given can be read, and otherwise 2.

    \b
    Example:
      symgd readable my-sheet.md
    """
    warm_up()
    from symgd.grading.sheets import read_file

    try:
        sheet = read_file(file)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not (numbers := sorted({*sheet.wording, *sheet.slots})):
        raise InputError(f"{file} has no questions: start again from the sheet that you were given")
    typer.echo(f"The sheet of {sheet.student}.\n")
    unreadable = []
    for number in numbers:
        is_fine, words = _check(sheet, number)
        unreadable += [] if is_fine else [str(number)]
        typer.echo(f"Answer {number}: {textwrap.indent(words, '  ').lstrip()}")
    if unreadable:
        typer.echo(f"\nRewrite answer{'s' * (len(unreadable) > 1)} {', '.join(unreadable)} before you hand this in.")
        raise typer.Exit(2)
    typer.echo("\nEvery answer that is given can be read. That does not say whether it is right.")


def _check(sheet: Sheet, number: int) -> tuple[bool, str]:
    from symgd.grading.marking import readability
    from symgd.grading.marks import Outcome

    answers = sheet.answers(number)
    form = next((slot.form for slot in sheet.slots.get(number, ()) if slot.form), None)
    if form is None:
        return False, f"The line 'Answer {number} (...):' is missing or changed. Copy it from the blank sheet."
    if not answers and number in sheet.strays:
        return False, "The slot is empty, but the text around it has changed. Type the answer into the slot."
    if len(answers) != 1:
        return not answers, "There are several answers with this label." if answers else "blank"
    finding = readability(form, answers[0])
    return finding.outcome is Outcome.CORRECT, f"read as {finding.reading}" if finding.reading else finding.reason
