"""A few rows of a run, as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from symgd.core.display import Typeset
from symgd.descent.arithmetic import on_arb
from symgd.descent.compiled import Compiled
from symgd.descent.numbers import Real, brief, magnitude, reals
from symgd.syntax.values import whole

if TYPE_CHECKING:
    from symgd.descent.run import Run

_COORDINATES = 3
"""With more variables than this, the point is left out."""
_MOST_BITS = 70_000


class Table(str, Typeset):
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
        value, drops = run.values[t], ["", ""]
        if t:
            predicted = run.step_sizes[t - 1] * run.gradient_norms[t - 1] ** 2
            drops = [brief(predicted), brief(_actual_drop(run, t, predicted, value))]
        numbers = [brief(x, digits) for x in (*run.points[t][: len(names)], value)]
        cells.append((str(t), *numbers, brief(run.gradient_norms[t]), *drops))
    return Table.of(("step", *names, "f", "‖∇f‖", "predicted drop", "actual drop"), cells)


def _chosen(steps: int, rows: int) -> list[int]:
    """The start, then steps that spread out geometrically to the last."""
    if steps < rows:
        return list(range(steps + 1))
    chosen = [0]
    for k in range(rows - 2):
        chosen.append(max(chosen[-1] + 1, round(steps ** (k / (rows - 2)))))
    return [*chosen, steps]


def _actual_drop(run: Run, t: int, predicted: Real, value: Real) -> Real:
    """Of step t. Near a minimiser the two values of f agree to all the run's digits, so they are found with more."""
    trace = run.trace
    lost = min(magnitude(abs(value) + 1) - magnitude(predicted), _MOST_BITS // trace.landscape.size + 400)
    finer = Compiled(trace.landscape, on_arb(trace.bits + lost)) if lost > trace.bits // 3 else None
    before, after = reals(trace.evaluate("value", [t - 1, t], finer), run.digits)
    return before - after
