"""`symgd sheet`: a student's sheet, or one for everyone on a roster."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.options import Column, Roster, Script
from symgd.cli.output import progress
from symgd.core.errors import InputError


def sheet(
    script: Script,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Print this student's sheet.")] = None,
    solutions: Annotated[bool, typer.Option("--solutions", help="Make answer keys, which are never marked.")] = False,
    roster: Roster = None,
    column: Column = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="Write a file for each student here.")
    ] = None,
) -> None:
    """Make each student's own sheet of questions.

    The same script and ID always give the same sheet.

    \b
    Examples:
      symgd sheet week1.py --student ada@example.edu --solutions
      symgd sheet week1.py --roster roster.csv -o sheets
    """
    if (student is None) == (roster is None) or (roster and not output):
        raise InputError("give --student ID for one sheet, or --roster FILE.csv -o FOLDER for a class")
    from symgd.grading import load
    from symgd.grading.files import handout, write_sheets
    from symgd.grading.rosters import read_roster
    from symgd.grading.sheets import student_id

    exercise = load(script)
    students = read_roster(roster, column) if roster else [student_id(student)]
    if output is None:
        # As bytes, so that no platform changes the encoding or the line ends.
        typer.echo(handout(exercise, students[0], solutions), nl=False)
        return
    with progress("Writing", len(students)) as advance:
        write_sheets(exercise, students, output, solutions, advance)
    typer.echo(
        f"Wrote {len(students)} {'answer key' if solutions else 'sheet'}{'s' * (len(students) != 1)} to {output}."
    )
