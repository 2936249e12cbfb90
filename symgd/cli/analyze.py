"""`symgd analyze`: from a formula to a certified descent."""

from __future__ import annotations

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.certificates import write_certificates
from symgd.cli.options import Domain, Parameters, Timeout, Variables
from symgd.cli.output import progress
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.errors import InputError
from symgd.core.seals import require_free, seal, write_sealed
from symgd.core.workers import warm_up

_OWNER = "analyze"


def analyze(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help='Such as "log(1+exp(-x)) + x^2/2".')],
    start: Annotated[str | None, typer.Option(metavar="P", help='Such as 3 or "1, -2". By default, random.')] = None,
    on: Domain = None,
    step: Annotated[str | None, typer.Option(metavar="S", help="A number, or backtracking. By default, 1/β.")] = None,
    digits: Annotated[int, typer.Option(metavar="N", help="Significant digits of the descent.")] = 50,
    max_steps: Annotated[int, typer.Option(metavar="N", help="The most steps to take.")] = 10_000,
    seed: Annotated[int, typer.Option(metavar="S", help="Fixes the random start.")] = 0,
    variables: Variables = None,
    parameters: Parameters = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with numbers as strings.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with formulas and plots.")
    ] = None,
    certificates: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write the proofs, for symgd recheck.")
    ] = None,
) -> None:
    """Take a formula from its derivatives to a certified descent.

    Prints the gradient, Hessian, convexity, β, a Taylor polynomial and a descent with its lemma checked.

    \b
    Examples:
      symgd analyze "log(1+exp(-x)) + x^2/2" --start 3
      symgd analyze "x^4 + y^2" --on "-1 <= x <= 1" --report f.html
      symgd analyze "a*x^2" --parameters a --on "a > 0" --start "x=1, a=2"
    """
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is a web page, so its name must end in .html, and {report} does not")
    if report is not None and not report.parent.is_dir():
        raise InputError(f"there is no folder {report.parent} to write the report in; create it first")
    if report is not None:
        require_free(report, _OWNER)
    warm_up("symgd.checks.curvature_jobs")
    from symgd import analysis
    from symgd.analysis.screen import screen
    from symgd.wording.text import at_command_line

    with progress("Analyzing"):
        found = analysis.analyze(
            formula,
            start,
            step=step,
            digits=digits,
            max_steps=max_steps,
            seed=seed,
            variables=variables,
            parameters=parameters,
            on=on,
            timeout=timeout,
        )
        found = replace(found, skipped={part: at_command_line(why) for part, why in found.skipped.items()})
        width = shutil.get_terminal_size((100, 24)).columns
        shown = json.dumps(found.to_dict(), indent=2) if as_json else screen(found, width, at_command_line)
    typer.echo(shown)
    if certificates is not None:
        results = {"convex": found.convex, "smoothness": found.smoothness, "audit": found.audit}
        write_certificates({certificates / f"{name}.json": r for name, r in results.items() if r is not None})
    if report is not None:
        with progress("Drawing"):
            from symgd.report.page import page

            content = page(found).encode()
            write_sealed({report: content + seal(content, _OWNER, markup=True)}, _OWNER)
        typer.echo(f"Wrote {report}", err=True)
