"""A few rows of a run, as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from symgd.descent.arithmetic import on_arb
from symgd.descent.compiled import Compiled
from symgd.descent.numbers import Real, binary, brief, real, whole

if TYPE_CHECKING:
    from symgd.descent.run import Run

_COORDINATES = 3
"""With more variables than this, the point is left out."""
_MOST_BITS = 70_000


class Table(str):
    """Aligned text. `header` and `rows` hold its cells."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Self:
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        table = cls("\n".join("  ".join(map(str.rjust, line, widths)).rstrip() for line in (header, *rows)))
        table.header, table.rows = tuple(header), tuple(map(tuple, rows))
        return table

    def __repr__(self) -> str:
        return str(self)


def tabulate(run: Run, rows: int) -> Table:
    names = run.variables if len(run.variables) <= _COORDINATES else ()
    digits = min(run.digits, 10 if len(names) < 2 else 6)
    cells = []
    for t in _chosen(run.steps, whole(rows, "rows", 2, 10**6)):
        numbers = [brief(x, digits) for x in (*run.points[t][: len(names)], run.values[t])]
        decreases = map(brief, _decreases(run, t)) if t else ("", "")
        cells.append((str(t), *numbers, brief(run.gradient_norms[t]), *decreases))
    return Table.of(("step", *names, "f", "‖∇f‖", "predicted drop", "actual drop"), cells)


def _chosen(steps: int, rows: int) -> list[int]:
    """The start, then steps that spread out geometrically to the last."""
    if steps < rows:
        return list(range(steps + 1))
    chosen = [0]
    for k in range(rows - 2):
        chosen.append(max(chosen[-1] + 1, round(steps ** (k / (rows - 2)))))
    return [*chosen, steps]


def _decreases(run: Run, t: int) -> tuple[Real, Real]:
    """Of step t. Near a minimiser the two values of f agree to all the run's digits, so they are found with more."""
    predicted = run.step_sizes[t - 1] * run.gradient_norms[t - 1] ** 2
    mantissa, exponent = binary(predicted)
    bits = run.trace.bits + min(max(0, -exponent - mantissa.bit_length()), _MOST_BITS // run.trace.landscape.size + 400)
    finer = Compiled(run.trace.landscape, on_arb(bits))
    before, after = (real(binary(value), run.digits) for value in run.trace.evaluate("value", [t - 1, t], finer))
    return predicted, before - after
