"""`symgd verify`: the theorems on generated cases, with their hypotheses and without."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from symgd.cli.output import progress
from symgd.core.workers import warm_up

if TYPE_CHECKING:
    from symgd.verification import Tally

CASES, TIMEOUT = 20, 2.0


def verify(
    cases: Annotated[int, typer.Option("--cases", metavar="N", min=1, help="Cases for each theorem.")] = CASES,
    seed: Annotated[int | None, typer.Option("--seed", metavar="S", min=0, help="Repeats an earlier run.")] = None,
    timeout: Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="For each case.")] = TIMEOUT,
) -> None:
    """Test the theorems on generated cases.

    Each is tried with all its hypotheses, and then with one dropped, to show a counterexample.

    Exit status: 1 if a theorem fails with all its hypotheses in place, and otherwise 0.

    \b
    Example:
      symgd verify --cases 5 --seed 1
    """
    warm_up("symgd.checks.descent_lemma")
    from symgd import verification

    seed = random.randrange(10**6) if seed is None else seed
    with progress("Verifying", sum(verification.planned(t, cases) for t in verification.THEOREMS)) as advance:
        tallies = verification.verify(cases, seed, timeout, advance)
    typer.echo("\n".join(_lines(tallies)))
    typer.echo(f"\nRepeat this run: symgd verify --cases {cases} --seed {seed}", nl=False)
    typer.echo(f" --timeout {timeout:g}" * (timeout != TIMEOUT))
    raise typer.Exit(int(any(tally.is_broken for tally in tallies)))


def _lines(tallies: Sequence[Tally]) -> Iterator[str]:
    from symgd.results.verdict import Status

    whole, weakened = ([t for t in tallies if (t.theorem.dropped is None) is kept] for kept in (True, False))
    for title, group in (("With every hypothesis", whole), ("With one dropped, so it may fail", weakened)):
        yield f"{title:<37}  held  failed  undecided"
        for tally in group:
            held, failed, undecided = (len(tally.having(status)) for status in Status)
            yield f"  {_name(tally):<35}{held:>6}{failed:>8}{undecided:>11}"
        yield ""
    for tally in (*weakened, *(tally for tally in whole if tally.is_broken)):
        opening = f"{'FAILED: ' * tally.is_broken}{_name(tally)}:"
        if not (failures := tally.having(Status.REFUTED)):
            yield f"{opening} no counterexample was found."
        else:
            yield f"{opening} {tally.theorem.statement} is false for"
            yield from (f"  {line}" for line in (failures[0].case, *failures[0].verdict.reasons))
        yield ""
    undecided = sum(len(tally.having(Status.UNKNOWN)) for tally in whole)
    if any(tally.is_broken for tally in whole):
        yield "A theorem failed with its hypotheses in place. That is a fault in symgd: please report it with the seed."
    else:
        yield (
            "No theorem failed with its hypotheses in place." + bool(undecided) * " A longer --timeout may decide more."
        )


def _name(tally: Tally) -> str:
    return tally.theorem.name + (f", {tally.theorem.dropped}" if tally.theorem.dropped else "")
