"""`symgd gradescope`: the autograder's zip."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.options import Script
from symgd.core.errors import InputError


def gradescope(
    script: Script,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The zip to write.")],
    include: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A file or folder that the script uses. Repeatable.")
    ] = None,
    visibility: Annotated[
        str, typer.Option(metavar="WHEN", help="Of the marks: visible, hidden, after_due_date or after_published.")
    ] = "after_due_date",
) -> None:
    """Make an autograder to upload to Gradescope.

    The zip holds the exercise and a copy of this symgd, so it marks as `symgd grade` does here.

    \b
    Example:
      symgd gradescope week1.py -o week1.zip
    """
    from symgd.core.seals import write_sealed
    from symgd.grading import load
    from symgd.grading.autograder.bundle import bundle
    from symgd.grading.files import author

    if output.suffix.lower() != ".zip":
        raise InputError(f"the output's name must end in .zip, unlike {output}")
    exercise = load(script)
    points = sum(question.points for question in exercise.questions("student1"))
    write_sealed({output: bundle(script, include or (), visibility, author(exercise))}, author(exercise))
    typer.echo(f"Wrote {output}. On Gradescope, give the autograder {points:g} points.")
    typer.echo("Make the sheets for the students' Gradescope email addresses or student IDs.")
