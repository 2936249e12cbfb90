"""`symgd variants`: try an exercise on many students before it goes out."""

from __future__ import annotations

import textwrap
from typing import Annotated

import typer

from symgd.cli.options import Column, Jobs, PerAnswer, Roster, Script
from symgd.cli.output import console, progress
from symgd.core.budget import ANSWER_TIMEOUT
from symgd.core.workers import warm_up

_SHOWN = 4


def variants(
    script: Script,
    count: Annotated[int, typer.Option(metavar="N", min=1, max=10_000, help="How many students to make up.")] = 50,
    roster: Roster = None,
    column: Column = None,
    jobs: Jobs = None,
    timeout: PerAnswer = ANSWER_TIMEOUT,
) -> None:
    """Try an exercise on many students before it goes out.

    Finds the variants that are broken, degenerate or undecidable.

    Exit status: 0 if there are none, 1 if any is broken or degenerate, and otherwise 3.

    \b
    Example:
      symgd variants week1.py --roster roster.csv
    """
    warm_up()
    from rich.table import Table

    from symgd.grading import load
    from symgd.grading.rosters import read_roster
    from symgd.grading.variants import UNDECIDABLE, try_variants

    exercise = load(script)
    students = read_roster(roster, column) if roster else [f"student{k}" for k in range(1, count + 1)]
    with progress("Trying", len(students)) as advance:
        questions = try_variants(exercise, students, timeout=timeout, jobs=jobs, advance=advance)
    table = Table("question", "kind", "different answers", "mistakes tried", "flawed", box=None, pad_edge=False)
    for q in questions:
        trials, flawed = q.trials.values(), {student for having in q.flaws.values() for student in having}
        counts = len({t.solution for t in trials if t.solution}), sum(t.planted for t in trials), len(flawed)
        table.add_row(str(q.number), ", ".join(dict.fromkeys(q.kinds.values())), *map(str, counts))
    console().print(table)
    for q in questions:
        for flaw, having in list(q.flaws.items())[:_SHOWN]:
            who = ", ".join(having[:_SHOWN]) + (f" and {len(having) - _SHOWN} more" if len(having) > _SHOWN else "")
            typer.echo(f"\nQuestion {q.number} is {flaw.kind} for {who}:\n{textwrap.indent(flaw.cause, '  ')}")
    kinds = {flaw.kind for q in questions for flaw in q.flaws}
    if not kinds:
        typer.echo(f"\nNo flaw in {len(students)} variant{'s' * (len(students) != 1)}.")
        return
    typer.echo(f"\nTo see a variant: symgd sheet {script} --student ID --solutions")
    raise typer.Exit(3 if kinds == {UNDECIDABLE} else 1)
