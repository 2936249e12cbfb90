"""Inequalities and identities in words, and the points at which they fail."""

from __future__ import annotations

from collections.abc import Mapping

from symgd.algebra.points import sign, value_at
from symgd.algebra.shortening import shortest
from symgd.core.atoms import apply
from symgd.core.domain import Condition
from symgd.core.terms import ZERO, Term
from symgd.kernel.formulas.claims import Comparison, Counterexample, Equal, Holds, Matrix, OtherShape, Pointwise
from symgd.kernel.theorems import Theorem
from symgd.wording.formulas.arguments import argument
from symgd.wording.phrases import brief, claimed_on, place, shown
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, statement, words

_SHOWN = 9
"""The most entries of an array in a claim that is cut short."""


@statement.register(Holds)
def _holds(claim: Holds, width: int | None = 90) -> Text:
    links = (
        say("${} {} {}$", brief(c.left, width), c.relation.replace("==", "="), brief(c.right, width))
        for c in claim.comparisons
    )
    return (joined(" and ", links) or Text("nothing is claimed")) + claimed_on(claim.domain)


@statement.register(Equal)
def _equal(claim: Equal, width: int | None = 90) -> Text:
    equation = say("${} = {}$", _array(claim.answer, width), _array(claim.reference, width)) + claimed_on(claim.domain)
    if width is None and claim.needed:
        return say("{}, and the left side is defined there: {}", equation, joined(" and ", claim.needed))
    return equation


def _array(rows: Matrix, width: int | None) -> Text:
    if list(map(len, rows)) == [1]:
        return brief(rows[0][0], width and 60)
    room, parts = _SHOWN if width else sum(map(len, rows)), []
    for row in rows:
        if width and room <= 0:
            break
        entries = joined(", ", (brief(entry, width and 60) for entry in row[:room]))
        parts.append(entries if all(len(other) == 1 for other in rows) else say("[{}]", entries))
        room -= len(row)
    return say("$[{}{}]$", joined(", ", parts), ", …" * bool(width and sum(map(len, rows)) > _SHOWN))


@words(Pointwise)
def _pointwise(theorem: Theorem) -> Account:
    gaps = {comparison.condition.term for comparison in theorem.claim.comparisons}
    return Account(argument(*(premise for premise in theorem.premises if premise.claim.term in gaps)))


@words(Counterexample)
def _counterexample(theorem: Theorem) -> Account:
    claim, point = theorem.claim.of, theorem.rule.point
    found = theorem.rule.failure(claim)
    if isinstance(found, Condition):
        line = say("At {}, the reference is defined and the answer is not: it needs {}.", place(point), found)
        return Account([line], [point])
    if isinstance(claim, Holds):
        return failure(found, point, Text("the left side"), Text("the right side"))
    height, length = len(claim.reference), len(claim.reference[0])
    row, column = divmod(claim.comparisons.index(found), length)
    entry = f"entry {row + column + 1} of " if 1 in (height, length) else f"entry ({row + 1}, {column + 1}) of "
    entry *= height * length > 1
    return failure(found, point, Text(f"{entry}the answer"), Text(f"{entry}the reference"))


def failure(comparison: Comparison, point: Mapping[str, Term], *labels: Text) -> Account:
    """Both sides, under what a reader calls them, at a point where the comparison fails."""
    left, right = (shortest(value_at(side, point)) for side in (comparison.left, comparison.right))
    head, *rest = labels[0].parts
    first = labels[0] if point or not isinstance(head, str) else Text(head.capitalize(), *rest)
    opening = say("At {}, ", place(point)) if point else ""
    lines = [say("{}{} is {} and {} is {}.", opening, first, shown(left), labels[1], shown(right))]
    if (gap := shortest(left - right)) is not ZERO and sign(apply("abs", left) - 1000 * apply("abs", gap)) == 1:
        lines.append(say("They differ by {}.", shown(gap)))
    return Account(lines, [point], values=dict(zip(map(str, labels), (left, right), strict=True)))


@words(OtherShape)
def _other_shape(theorem: Theorem) -> Account:
    claim = theorem.claim.of
    return Account([say("The answer is {}, and the reference is {}.", _kind(claim.answer), _kind(claim.reference))])


def _kind(rows: Matrix) -> str:
    height, length = len(rows), max(map(len, rows), default=0)
    if length == 1:
        return "a scalar" if height == 1 else f"a column of {height}"
    return f"a row of {length}" if height == 1 else f"a {height} × {length} matrix"
