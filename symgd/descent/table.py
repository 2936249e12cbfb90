"""A few rows of a run, as text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self

from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import var
from symgd.descent.course import Course
from symgd.descent.numbers import binary, brief, is_sharp, real
from symgd.inputs.values import whole
from symgd.results.display import Typeset
from symgd.wording.text import say

_COORDINATES = 3
"""With more variables than this, the point is left out."""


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


def tabulate(run: Course, rows: int) -> Table:
    names = run.variables if len(run.variables) <= _COORDINATES else ()
    digits = min(run.digits, 10 if len(names) < 2 else 6)
    cells = []
    for t in _chosen(run.steps, whole(rows, "rows", 2, 10**6)):
        drops = ["", ""]
        if t:
            predicted = _cell(lambda k: brief(run.step_sizes[k] * run.gradient_norms[k] ** 2), t - 1)
            drops = [predicted, _cell(lambda k: _actual_drop(run, k), t)]
        point = [brief(x, digits) for x in run.points[t][: len(names)]]
        value, slope = (
            _cell(lambda k: brief(run.values[k], digits), t),
            _cell(lambda k: brief(run.gradient_norms[k]), t),
        )
        cells.append((str(t), *point, value, slope, *drops))
    return Table.of(
        ("step", *(say("{}", var(name)) for name in names), say("$f$"), say("$‖∇f‖$"), "predicted drop", "actual drop"),
        cells,
    )


def _cell(show: Callable[[int], str], t: int) -> str:
    """SGD may pass a point where f has no gradient, since a step reads only its own rows."""
    try:
        return show(t)
    except (DomainError, OverflowError, Undecided):
        return "?"


def _chosen(steps: int, rows: int) -> list[int]:
    """The start, then steps that spread out geometrically to the last."""
    if steps < rows:
        return list(range(steps + 1))
    chosen = [0]
    for k in range(rows - 2):
        chosen.append(max(chosen[-1] + 1, round(steps ** (k / (rows - 2)))))
    return [*chosen, steps]


def _actual_drop(run: Course, t: int) -> str:
    """Of step t. Near a minimiser the two values of f agree to all the run's digits, so they are found with more."""
    gauge, ends = run.trace.gauge, (run.trace.exact(t - 1), run.trace.exact(t))
    if ends[0] == ends[1]:
        return "0"
    for (rung, [before]), (_, [after]) in zip(*(gauge.narrowing("value", point) for point in ends), strict=False):
        with gauge.on(rung).arithmetic.active():
            drop = before - after
        if is_sharp(drop, 32):
            return brief(real(binary(drop.mid()), run.digits))
        if gauge.is_last(rung):
            break
    return "≈ 0"
