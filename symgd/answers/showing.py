"""What was read, as it is shown back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symgd.answers.formulas import InNotation, Side
from symgd.answers.witnesses import Counterexample
from symgd.core.terms import Term, subterms
from symgd.printing import layout
from symgd.syntax.matrices.text import matrix_tree
from symgd.syntax.showing import read_as
from symgd.wording.decimals import decimal
from symgd.wording.matrices.notation import written
from symgd.wording.phrases import brief
from symgd.wording.text import Math, Text, as_layout, joined, say


def shown_side(side: Side, typed: str) -> Text:
    if isinstance(side, InNotation):
        # Gathering exponentials into sigmoids takes polynomial arithmetic, so those stay as they were typed.
        if any(term.op == "exp" for term in subterms(side.formula.term)):
            return read_as(matrix_tree(side.text, side.shapes))
        return Text(written(side.formula, side.shapes))
    cells = [_echoed(entry.term, typed) for entry in side.entries]
    if not side.shape:
        return cells[0]
    rows = (cells[k : k + side.shape[1]] for k in range(0, len(cells), side.shape[1]))
    return Text(Math(laid_out(cells, side.shape), (layout.matrix(map(as_layout, row) for row in rows),)))


def _echoed(term: Term, typed: str) -> Text:
    """A decimal is shown back as one, not as its fraction."""
    if term.rational is not None and (digits := decimal(term, 40)) in typed:
        return say("${}$", digits)
    return brief(term, 300)


def laid_out(cells: Sequence[str], shape: tuple[int, ...]) -> str:
    """A scalar, a vector or a matrix as it is typed."""
    if not shape:
        return cells[0]
    step = shape[1]
    rows = cells if step == 1 else [f"[{', '.join(cells[k : k + step])}]" for k in range(0, len(cells), step)]
    return f"[{', '.join(rows)}]"


def shown_points(points: Iterable[Sequence[Term]]) -> Text:
    return joined(", ", (p[0] if len(p) == 1 else say("$({})$", joined(", ", p)) for p in points))


def shown_witness(found: Counterexample) -> Text:
    along = say(" in the direction {}", shown_points([found.direction])) if found.direction else ""
    return say("no, at {}{}", shown_points(found.points), along)
