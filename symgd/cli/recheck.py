"""`symgd recheck`: check a certificate with the kernel alone."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.inputs import text_of
from symgd.cli.output import conclude, progress
from symgd.core.budget import RECHECK_TIMEOUT
from symgd.core.workers import warm_up


def recheck(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The certificate; - for standard input.")],
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed.")] = RECHECK_TIMEOUT,
) -> None:
    """Check a certificate, and print what it proves.

    What is printed is worded from the claim that was checked. Nothing in the file is run.

    Exit status: 0 proved, 1 refuted, 2 damaged or does not check, 3 made under other rules and now unknown.

    \b
    Example:
      symgd check "exp(x) >= 1 + x" --certificate exp.json
      symgd recheck exp.json
    """
    warm_up("symgd.checks.rechecking")
    from symgd.checks import rechecking
    from symgd.results.bound import Bound
    from symgd.wording.text import at_command_line

    with progress("Checking"):
        found = rechecking.recheck(text_of(file, rechecking.MAX_SIZE), timeout=timeout)
    if not isinstance(found, Bound):
        conclude(found)
    typer.echo(at_command_line(found.explain()))
    raise typer.Exit(0 if found.theorems else 3)
