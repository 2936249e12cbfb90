"""The limits of a term along rays that leave the domain: to infinity, to an open end or into a hole."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from symgd.algebra.cells import Grid
from symgd.algebra.joints import polynomial_roots, seams
from symgd.algebra.limits import eventual_sign, limit, towards
from symgd.algebra.points import sign
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, compares, var
from symgd.wording.phrases import shown

Move = tuple[str, Term | None, int]
"""A name, the value that it tends to (None is infinite), and 1 if it rises or -1 if it falls."""


@dataclass(frozen=True)
class Edge:
    """The term tends to `limit` (None is ±∞) along a path in the domain."""

    limit: Term | None
    where: str
    end: int | None = None
    """In one dimension, 0 for the low end of the domain and 1 for the high end."""


def place(point: Mapping[str, Term]) -> str:
    return "at " + ", ".join(f"{name} = {shown(value)}" for name, value in point.items()) if point else "everywhere"


def edges(term: Term, grid: Grid) -> list[Edge]:
    """Those that are found, along single axes and along diagonals."""
    found = []
    start = grid.corner(grid.middle(grid.whole))
    for moves, is_end in _paths(grid, len(grid.names) == 1 and bool(seams(term, grid.domain))):
        ray = {name: towards(var(name), name, end, side) for name, end, side in moves}
        rest = {name: value + 1 if _is_whole_line(grid, name) else value for name, value in start.items()}
        path = rest | ray
        try:
            inside = all(_eventually(substitute(c.term, path), c.relation) for c in grid.domain.others)
            value = limit(substitute(term, path)) if inside else None
        except DomainError:
            continue
        if value is not None and (isinstance(value, float) or sign(value) is not None):
            where = "as " + ", ".join(f"{x} → {end or ('∞' if side > 0 else '-∞')}" for x, end, side in moves)
            fixed = {name: value for name, value in rest.items() if name not in ray}
            end = int(moves[0][2] > 0) if is_end and len(grid.names) == 1 else None
            found.append(
                Edge(value if isinstance(value, Term) else None, where + f" {place(fixed)}" * bool(fixed), end)
            )
    return found


def _is_whole_line(grid: Grid, name: str) -> bool:
    """Such a name is held at 1, since 0 is often special."""
    span = grid.domain.span(name)
    return span.low is None and span.high is None


def _eventually(term: Term, relation: str) -> bool:
    side = eventual_sign(term)
    return side is not None and compares(side, relation)


def _paths(grid: Grid, to_closed_ends: bool) -> Iterator[tuple[tuple[Move, ...], bool]]:
    exits: list[list[Move]] = []
    for name in grid.names:
        span = grid.domain.span(name)
        ends = ((span.low, span.low_open, -1), (span.high, span.high_open, 1))
        if moves := [
            (name, end, side)
            for end, is_open, side in ends
            if end is None or is_open or (to_closed_ends and grid.free_axes(grid.whole))
        ]:
            exits.append(moves)
    yield from (((move,), True) for moves in exits[:8] for move in moves)
    if len(exits) > 1:
        yield from ((moves, True) for moves in itertools.islice(itertools.product(*exits), 8))
    for condition in grid.domain.others:
        if condition.relation == "!=" and len(condition.term.free) == 1:
            (name,) = condition.term.free
            span = grid.domain.span(name)
            for hole in polynomial_roots(condition.term) or ():
                if all(sign(substitute(c.term, {name: hole})) == 1 for c in span.conditions(name)):
                    yield from ((((name, hole, side),), False) for side in (1, -1))
