"""The options that several commands take."""

from typing import Annotated

import typer

Domain = Annotated[str | None, typer.Option("--on", metavar="DOMAIN", help='Such as "x > 0, -1 <= y <= 1".')]
Variables = Annotated[str | None, typer.Option("--variables", metavar="NAMES", help='Such as "x y". By default, all.')]
Parameters = Annotated[str | None, typer.Option("--parameters", metavar="NAMES", help="Names that are held fixed.")]
Timeout = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="The time allowed for proofs.")]
