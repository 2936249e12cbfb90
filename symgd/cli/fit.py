"""`symgd fit`: ridge or logistic regression on a CSV file."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.output import progress
from symgd.core.errors import InputError, NoUniqueMinimiser


class Model(StrEnum):
    RIDGE = "ridge"
    LOGISTIC = "logistic"


class Method(StrEnum):
    EXACT = "exact"
    GD = "gd"
    SGD = "sgd"


def fit(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="A CSV or .xlsx file with a row of column names.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict; the others are features.")],
    model: Annotated[Model, typer.Option(case_sensitive=False, help="Squared or logistic loss.")] = Model.RIDGE,
    lam: Annotated[str, typer.Option(metavar="L", help="λ in the penalty λ‖θ‖², which spares the offset.")] = "0",
    method: Annotated[Method, typer.Option(case_sensitive=False, help="How to find the minimiser.")] = Method.EXACT,
    digits: Annotated[int, typer.Option(min=1, max=900, metavar="N", help="Significant digits.")] = 15,
    standardize: Annotated[
        bool, typer.Option("--standardize", help="Give each feature mean 0 and deviation 1.")
    ] = False,
    compare: Annotated[bool, typer.Option("--compare", help="Time all three methods against their accuracy.")] = False,
    offset: Annotated[bool, typer.Option(help="Fit a constant term.")] = True,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column out; may repeat.")] = None,
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class whose odds are modelled.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark, if it is in doubt.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most steps of gd or sgd.")] = None,
    step: Annotated[str | None, typer.Option(metavar="S", help="The step of gd, or the schedule in t of sgd.")] = None,
    batch_size: Annotated[int, typer.Option(min=1, metavar="N", help="Rows in each step of sgd.")] = 1,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="Fixes the draws of sgd.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with numbers as strings.")] = False,
) -> None:
    """Fit ridge or logistic regression to a CSV file.

    Prints the coefficients with certified digits, and the constants β and μ of the loss.

    \b
    Examples:
      symgd fit houses.csv --target price --lam 0.1
      symgd fit exams.csv --target passed --model logistic --method gd
    """
    from symgd.models import summary
    from symgd.models.datasets import read_dataset
    from symgd.models.fitting import GUARD_DIGITS, Attempt, Problem
    from symgd.models.regression import logistic, penalty_weight, ridge

    weight, classes = penalty_weight(lam), model is Model.LOGISTIC
    if positive is not None and not classes:
        raise InputError("--positive names a class, so it needs --model logistic")
    if method is Method.EXACT and (step is not None or (steps is not None and not compare)):
        raise InputError("--step and --steps belong to a descent; add --method gd or --method sgd")
    with progress("Reading and solving", total=3) as advance:
        data = read_dataset(file, target, ignore=ignore or (), classes=classes, positive=positive, decimal=decimal)
        data = data.standardized(digits + GUARD_DIGITS, centre=offset) if standardize else data
        advance()
        problem = Problem.of((logistic if classes else ridge)(data.X, data.y, weight, offset), digits)
        advance()
        try:
            best = problem.solved()
        except NoUniqueMinimiser as error:
            best, found = None, summary.record(data, problem, weight, str(error), None)

    def descend(kind: Method, optimum: Attempt, share: int = 1) -> Attempt:
        most = max(1, (steps or problem.usual_steps(kind)) // share)
        with progress(kind.upper(), total=most) as advance:
            size = step if kind is method else None
            return problem.descended(kind, optimum, most, size, batch_size, seed, _reporting_to(advance))

    if best is not None:
        found = summary.record(data, problem, weight, best if method is Method.EXACT else descend(method, best), best)
        if compare:
            runs = {
                (run.method, run.steps): run
                for kind in (Method.GD, Method.SGD)
                for share in (100, 10, 1)
                if (run := descend(kind, best, share))
            }
            found["comparison"] = summary.compared([best, *runs.values()], best)
    if as_json:
        typer.echo(json.dumps(found, indent=2))
    else:
        for line in summary.text(found):
            printable = "".join(c if c.isprintable() else " " for c in line)
            typer.echo(printable if line.startswith(" ") else textwrap.fill(printable, 100, break_on_hyphens=False))


def _reporting_to(advance: Callable[[int], None]) -> Callable[[int, int], None]:
    shown = 0

    def report(taken: int, most: int) -> None:
        nonlocal shown
        advance(taken - shown)
        shown = taken

    return report
