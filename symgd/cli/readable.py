"""`symgd readable`: a student's check that their answers can be read."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from symgd.core.errors import InputError
from symgd.core.workers import warm_up


def readable(file: Annotated[Path, typer.Argument(metavar="SHEET", help="Your sheet, with your answers.")]) -> None:
    """Show how each answer on a sheet will be read.

    This needs no script, and does not say whether an answer is right.

    Exit status: 0 if every answer that is given can be read, and otherwise 2.

    \b
    Example:
      symgd readable my-sheet.md
    """
    warm_up()
    from symgd.grading.marking import check_slot
    from symgd.grading.sheets import read_file

    try:
        sheet = read_file(file, allow_key=True)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not (numbers := sorted({*sheet.wording, *sheet.slots})):
        raise InputError(f"{file} has no questions: start again from the sheet that you were given")
    typer.echo(f"The sheet of {sheet.student}.\n")
    unreadable = []
    for number in numbers:
        is_fine, words = check_slot(sheet, number)
        unreadable += [] if is_fine else [str(number)]
        typer.echo(f"Answer {number}: {textwrap.indent(words, '  ').lstrip()}")
    if unreadable:
        typer.echo(f"\nRewrite answer{'s' * (len(unreadable) > 1)} {', '.join(unreadable)} before you hand this in.")
        raise typer.Exit(2)
    typer.echo("\nEvery answer that is given can be read. That does not say whether it is right.")
