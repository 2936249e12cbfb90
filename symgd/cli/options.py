"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Domain = Annotated[str | None, typer.Option("--on", metavar="DOMAIN", help='Such as "x > 0, -1 <= y <= 1".')]
Variables = Annotated[str | None, typer.Option("--variables", metavar="NAMES", help='Such as "x y". By default, all.')]
Parameters = Annotated[
    str | None, typer.Option("--parameters", metavar="NAMES", help='Names that are held fixed, such as "a b".')
]
Timeout = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="The time allowed for proofs.")]
Certificate = Annotated[
    Path | None, typer.Option("--certificate", metavar="FILE.json", help="Also write the proof, for symgd recheck.")
]
Script = Annotated[Path, typer.Argument(metavar="EXERCISE.py", help="The exercise's script.", show_default=False)]
Roster = Annotated[Path | None, typer.Option("--roster", metavar="FILE.csv", help="A table of the students.")]
Column = Annotated[str | None, typer.Option("--column", metavar="NAME", help="The roster's column of IDs.")]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", help="Worker processes. By default, one per core.")]
PerAnswer = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="The time allowed for one answer.")]
