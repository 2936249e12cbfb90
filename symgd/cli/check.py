"""`symgd check`: prove or refute an inequality."""

from __future__ import annotations

from typing import Annotated

import typer

from symgd.cli.certificates import write_certificates
from symgd.cli.options import Certificate, Domain, Timeout, Variables
from symgd.cli.output import conclude, progress
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.workers import warm_up


def check(
    statement: Annotated[
        str,
        typer.Argument(metavar="STATEMENT", help='Such as "exp(x) >= 1 + x". Quote it, or the shell reads < and >.'),
    ],
    on: Domain = None,
    variables: Variables = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    certificate: Certificate = None,
) -> None:
    """Prove an inequality or equation, or refute it with a point.

    Without --on, the claim is about every point where the statement is defined.

    Exit status: 0 proved, 1 refuted, 2 bad input, 3 unknown.

    \b
    Examples:
      symgd check "exp(x) >= 1 + x"
      symgd check "sin(x) <= x" --on "x >= 0"
    """
    warm_up("symgd.checks.inequalities")
    from symgd.checks import inequalities

    with progress("Checking"):
        verdict = inequalities.check(statement, variables=variables, on=on, timeout=timeout)
    write_certificates({certificate: verdict} if certificate else {})
    conclude(verdict)
