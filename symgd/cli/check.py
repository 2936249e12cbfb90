"""`symgd check`: prove or refute an inequality."""

from __future__ import annotations

from typing import Annotated

import typer

from symgd.cli.options import Domain, Timeout, Variables
from symgd.cli.output import conclude, progress
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.workers import warm_up


def check(
    statement: Annotated[str, typer.Argument(help='Such as "exp(x) >= 1 + x". Quote it, or the shell reads < and >.')],
    on: Domain = None,
    variables: Variables = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Prove an inequality or an equation, or refute it with a point."""
    warm_up("symgd.checks.inequalities")
    from symgd.checks import inequalities

    with progress("Checking"):
        verdict = inequalities.check(statement, variables=variables, on=on, timeout=timeout)
    conclude(verdict)
