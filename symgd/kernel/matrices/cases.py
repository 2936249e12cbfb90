"""Formulas rewritten for a special case: where `on` leaves a name one value, and off the kinks of a function."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from symgd.algebra.matrices.kinks import on_side, oriented, seam_of
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import apply
from symgd.core.errors import DomainError
from symgd.core.matrices.formula import MatrixFormula, guards_nothing, partial_operations
from symgd.core.matrices.indexed import (
    OPS,
    dimension,
    index,
    indices,
    opened,
    outside_sums,
    parts,
    renamed,
    rewritten,
    summed,
    with_body,
)
from symgd.core.matrices.shapes import Shape
from symgd.core.rewriting import transform
from symgd.core.terms import ONE, Term
from symgd.kernel.matrices.normal import Algebra
from symgd.kernel.matrices.signs import standard

_MAX_SPLITS = 64
_ONLY = 5
"""The number of the index that stands for the one place along a size of 1. Nothing else gives an index this number."""


def specialised(formula: MatrixFormula, values: Mapping[str, Term]) -> MatrixFormula:
    """The formula at these values of scalars and sizes. A size of 1 leaves its shape, and its sums have one term."""

    def single(term: Term) -> Term:
        return renamed(term, {i: index(dimension(i), _ONLY) for i in indices(term) if values.get(dimension(i)) is ONE})

    def rule(t: Term) -> Term | None:
        if t.op == "var":
            return values.get(t.value)
        if t.op not in ("sum", "det", "inverse"):
            return None
        over, body = opened(t)
        kept = [i for i in over if values.get(dimension(i)) is not ONE]
        if kept == over:
            return None
        body = changed(body)
        return summed(body, *kept) if t.op == "sum" else body if t.op == "det" else 1 / body

    def changed(term: Term) -> Term:
        return rewritten(single(term), rule)

    rows, columns = (
        None if values.get(side or "") is ONE else side for side in (formula.shape.rows, formula.shape.columns)
    )
    return MatrixFormula(
        changed(formula.term), Shape(rows, columns), tuple(c.mapped(changed) for c in formula.conditions)
    )


def smooth_pieces(test: Term) -> Iterator[Term]:
    """The terms without kinks that a test is on the sides of its own kinks, and the tests of those kinks."""
    inner = next(filter(None, map(seam_of, outside_sums(test))), None)
    if inner is None:
        yield from [test] if test.free and not any(map(seam_of, parts(test))) else []
        return
    yield from smooth_pieces(inner)
    for side in (1, -1):
        with suppress(DomainError):
            if (piece := on_side(test, oriented(inner)[1], side)) is not test:
                yield from smooth_pieces(piece)


def off_kinks(term: Term, tests: Collection[Term], algebra: Algebra) -> Term:
    """A term that is equal wherever no test is 0, in which each kink at one of them has become a `sign`."""
    keys, splits = {oriented(standard(test, algebra))[1] for test in tests}, 0

    def level(t: Term) -> Term:
        return split(transform(t, lambda part: with_body(part, level) if part.op in OPS else None))

    def split(t: Term) -> Term:
        nonlocal splits
        found = outside_sums(t)
        if any(part.op == "if" and not guards_nothing(part) for part in found):
            return t
        for test in filter(None, map(seam_of, found)):
            if oriented(standard(test, algebra))[1] in keys and (sides := _sides(t, test := oriented(test)[1])):
                if (splits := splits + 1) > _MAX_SPLITS:
                    raise Unwieldy
                above, below = map(split, sides)
                return (above + below) / 2 + apply("sign", test) * (above - below) / 2
        return t

    return level(term)


def _sides(term: Term, test: Term) -> list[Term]:
    """The term on each side of a kink, if both are defined wherever it is."""
    for steps_only in (False, True):
        with suppress(DomainError):
            sides = [on_side(term, test, side, steps_only) for side in (1, -1)]
            if term not in sides and partial_operations(*sides) <= partial_operations(term):
                return sides
    return []
