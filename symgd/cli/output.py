"""What the commands share when they print. `typer.echo` prints plain text; `console` is for tables and colour."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from rich.console import Console

    from symgd.results.verdict import Verdict

EXIT_STATUS = {"proved": 0, "refuted": 1, "unknown": 3}


def console(stderr: bool = False) -> Console:
    """A Rich console that prints text as it is: `x[i]` is not markup and `:x:` is not an emoji."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A progress bar on standard error, silent unless that is a terminal. Yields `advance(steps=1)`."""
    if not sys.stderr.isatty():
        yield lambda steps=1: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    counter = [] if total is None else [MofNCompleteColumn()]
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), *counter, TimeElapsedColumn()]
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def conclude(verdict: Verdict) -> NoReturn:
    """Print a verdict with its argument, and exit with its status."""
    from symgd.wording.text import at_command_line

    typer.echo(at_command_line(verdict.explain()))
    raise typer.Exit(EXIT_STATUS[verdict.status])
