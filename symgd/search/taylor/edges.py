"""The limits of a term along rays that leave the domain: to infinity, to an open end or into a hole."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symgd.algebra.boxes import Box
from symgd.algebra.joints import seams, singular_points
from symgd.algebra.limits import limit
from symgd.algebra.points import sign
from symgd.core.atoms import apply
from symgd.core.domain import Domain, Span
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import Term
from symgd.kernel.formulas.bends import Path, along, holds_along
from symgd.kernel.theorems import Rejected
from symgd.search.taylor.ends import towards

Move = tuple[str, Term | None, int]
"""A name, the value that it tends to (None is infinite), and 1 if it rises or -1 if it falls."""


class Edge(NamedTuple):
    """The term tends to `limit` (None is ±∞) along a path in the domain."""

    limit: Term | None
    path: Path
    end: int | None
    """In one dimension, 0 for the low end of the domain and 1 for the high end."""


def edges(term: Term, box: Box, domain: Domain, rest: Path) -> list[Edge]:
    """Those that are found, along single axes and along diagonals. `rest` gives the names that the box leaves out."""
    found = []
    # On a whole line a name is held at 1, since 0 is often special.
    start = {**rest, **{name: value + int(box.sides[name] == Span()) for name, value in box.centre.items()}}
    for moves, is_end in _moves(box, domain, len(box.names) == 1 and bool(seams(term, domain))):
        path = start | {name: towards(end, side) for name, end, side in moves}
        with suppress(SymgdError, Rejected):
            value = limit(along(term, path)) if holds_along(domain.others, path) else None
            if value is not None and (isinstance(value, float) or sign(value) is not None):
                end = int(moves[0][2] > 0) if is_end and len(box.names) == 1 else None
                found.append(Edge(value if isinstance(value, Term) else None, path, end))
    return found


def _moves(box: Box, domain: Domain, to_closed_ends: bool) -> Iterator[tuple[tuple[Move, ...], bool]]:
    exits: list[list[Move]] = []
    for name, span in box.sides.items():
        ends = ((span.low, span.low_open, -1), (span.high, span.high_open, 1))
        if moves := [
            (name, end, side) for end, is_open, side in ends if end is None or is_open or (to_closed_ends and box.axes)
        ]:
            exits.append(moves)
    yield from (((move,), True) for moves in exits[:8] for move in moves)
    if len(exits) > 1:
        yield from ((moves, True) for moves in itertools.islice(itertools.product(*exits), 8))
    for name, hole in _holes(domain):
        if all(sign(substitute(c.term, {name: hole})) == 1 for c in domain.span(name).conditions(name)):
            yield from ((((name, hole, side),), False) for side in (1, -1))


def _holes(domain: Domain) -> list[tuple[str, Term]]:
    """Values at which a strict condition on one name fails, or has a kink."""
    found: list[tuple[str, Term]] = []
    for condition in domain.others:
        if condition.relation in ("!=", ">") and len(condition.term.free) == 1:
            with suppress(SymgdError):
                values, _ = singular_points(apply("sign", condition.term), Domain())
                found += [(min(condition.term.free), value) for value in values]
    return list(dict.fromkeys(found))
