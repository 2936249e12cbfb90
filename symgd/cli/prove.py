"""`symgd prove`: check a written proof."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symgd.cli.certificates import write_certificates
from symgd.cli.inputs import text_of
from symgd.cli.options import Certificate
from symgd.cli.output import EXIT_STATUS
from symgd.core.budget import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from symgd.results.verdict import Verdict


def prove(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The proof, as a text file; - for standard input.")],
    statement: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The assumptions and the goal, which the proof cannot change.")
    ] = None,
    automatic: Annotated[
        bool | None, typer.Option(help="Prove a `show` that has no steps.", show_default="unless --statement is given")
    ] = None,
    max_facts: Annotated[int | None, typer.Option(metavar="N", help="The most facts that one step may use.")] = None,
    allow: Annotated[
        str | None, typer.Option(metavar="FACTS", help="The only standard facts that may be used, between commas.")
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Print the argument for every line.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For the whole proof.")] = DEFAULT_TIMEOUT,
    certificate: Certificate = None,
) -> None:
    """Check a written proof, line by line.

    It may be about any functions, sets, matrices and random variables. The first line that does not follow is named.

    Exit status: 0 proved, 1 refuted, 2 bad input, 3 unknown.

    \b
    An example of FILE:
      points w0
      assume f is beta-smooth
      assume 0 < eta <= 1/beta
      let w1 = w0 - eta*grad f(w0)
      show f(w1) <= f(w0) - eta/2*||grad f(w0)||^2
    """
    from symgd.core.workers import warm_up

    warm_up()
    from symgd.proofs.checking import check_proof
    from symgd.syntax.proofs.lines import MAX_CHARACTERS

    given = None if statement is None else text_of(statement, MAX_CHARACTERS)
    text = text_of(file, MAX_CHARACTERS)
    report = check_proof(
        text, statement=given, automatic=automatic, max_facts=max_facts, allowed=allow, timeout=timeout
    )
    write_certificates({certificate: report.verdict} if certificate else {})
    if as_json:
        steps = [{"line": step.line, "fault": step.fault, **_plain(step.verdict)} for step in report.steps]
        summary = {**_plain(report.verdict), "fault": report.fault, "line": report.line, "goal": report.goal.status}
        typer.echo(json.dumps({**summary, "steps": steps}, indent=2))
    else:
        for step in report.steps if details and len(report.steps) > 1 else ():
            typer.echo(f"Line {step.line}. {step.verdict.explain()}\n")
        typer.echo(report.explain())
    raise typer.Exit(EXIT_STATUS[report.verdict.status])


def _plain(verdict: Verdict) -> dict[str, Any]:
    witness = None
    if verdict.witness is not None:
        parts = {"point": verdict.witness.points[0], "values": verdict.witness.values}
        witness = {part: {name: str(value) for name, value in found.items()} for part, found in parts.items()}
    return {"status": verdict.status, "claim": verdict.claim, "reasons": verdict.reasons, "witness": witness}
