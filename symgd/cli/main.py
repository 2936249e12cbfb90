"""The `symgd` command. Exit status: 0 done or proved, 1 refuted, 2 bad input, 3 unknown."""

from __future__ import annotations

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

import symgd
from symgd.cli.formulas import FormulaCommand
from symgd.core.errors import SymgdError, Undecided

COMMANDS: tuple[str, ...] = (
    # Each names a module of this package, and the function in it.
    "analyze",
    "check",
    "fit",
    "prove",
    "recheck",
    "verify",
    "sheet",
    "variants",
    "readable",
    "grade",
    "gradescope",
)
_TAKE_A_FORMULA = ("analyze", "check")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"symgd {symgd.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """The mathematics of gradient descent, with every answer proved, refuted with a witness, or marked unknown.

    Start with: symgd analyze "x^2 + exp(x)". Each command has its own --help, with examples.

    Exit status: 0 done or proved, 1 refuted, 2 bad input, 3 unknown.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in COMMANDS:
        command = getattr(import_module(f"symgd.cli.{name}"), name)
        app.command(name, cls=FormulaCommand if name in _TAKE_A_FORMULA else None)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command, by default the one in `sys.argv`, and exit with its status."""
    gc.set_threshold(100_000)  # Collecting while SymPy loads would take a fifth of a short command's time.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe an encoding without β. A terminal without β should still get the rest.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        # On Windows the formula 2*x would otherwise become the names of the files that match it.
        build_app()(arguments, prog_name="symgd", windows_expand_args=False)
    except Undecided as error:
        typer.echo(f"Undecided: {error}", err=True)
        sys.exit(3)
    except SymgdError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        typer.echo(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}", err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)
