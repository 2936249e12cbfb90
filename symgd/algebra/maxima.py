"""The supremum of |g| on a domain, by branch and bound on Taylor models.

The cell with the largest upper bound is taken first. Where g is monotone along an axis, the cell shrinks to a face;
where g is concave and stationary at a proposed point, it shrinks to that point. If only points remain, the supremum
is known exactly.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from flint import arb

from symgd.algebra.cells import Cell, Grid
from symgd.algebra.derivatives import derivative
from symgd.algebra.edges import Edge, edges, place
from symgd.algebra.intervals import INFINITY, down, enclose, range_on, up
from symgd.algebra.invariance import representative_faces
from symgd.algebra.joints import seams
from symgd.algebra.normal import normal
from symgd.algebra.points import sign, value_at
from symgd.algebra.taylor_models import Model
from symgd.core import constants
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import ZERO, Term, natural, num, subterms, var

Guess = Callable[[Sequence[Term], Mapping[str, arb]], Iterable[Mapping[str, Term]]]
"""Untrusted: proposes exact common zeros of some terms, near the given values of their names."""

MAX_WORK = 5_000_000
"""Products of balls: about five seconds."""
_CELL_WORK = 800
_PRECISIONS = (256, 1024, 4096, 16384)
_PATIENCE = 24
"""Cells spent on looking for a closed form after the enclosure is tight enough."""


@dataclass(frozen=True)
class Peak:
    """`lower <= sup |g| <= upper`, in exact balls. `attained` is the largest value that is known exactly."""

    lower: arb
    upper: arb
    where: str = ""
    """Where the lower end is reached or approached."""
    attained: Term | None = None
    is_exact: bool = False


def peaks(term: Term, domain: Domain, degree: int, guess: Guess) -> Iterator[Peak]:
    """Ever tighter enclosures of sup |term|, which must be defined on the domain. The domain must not be empty.

    `degree` is only advice: the order to which the summands of `term` cancel.
    """
    names = sorted(term.free.union(*(c.free for c in domain.others)), key=natural)
    bits = _bits_needed(term, names, domain)
    if bits == _PRECISIONS[-1] and normal(term, domain) is ZERO:
        yield Peak(arb(0), arb(0), "everywhere", ZERO, True)
        return
    with precision(bits):
        grid = Grid(names, domain)
        limits = edges(term, grid)
    if endless := next((edge for edge in limits if edge.limit is None), None):
        yield Peak(INFINITY, INFINITY, endless.where, is_exact=True)
        return
    with precision(bits):
        search = _Search(term, grid, degree, guess, limits)
    while search.queue:
        with precision(bits):
            search.advance(32)
            peak = search.peak()
        yield peak
    with precision(bits):
        peak = search.closed(peak)
    yield peak


def quick_sign(constant: Term) -> int | None:
    """`sign`, except that no time goes into eliminating roots of high degree: a closed form is not worth it."""
    parts = list(subterms(constant))
    degree = math.prod(len(part.value[0]) - 1 for part in parts if part.op == "root")
    nested = any(part.op == "pow" and part.args[1].integer is None and part.args[0].op != "num" for part in parts)
    if degree > (1 if nested else 16):
        return constants.sign(constant) or constants.sign(normal(constant))
    return sign(constant)


def _bits_needed(term: Term, names: Sequence[str], domain: Domain) -> int:
    """A precision that survives the cancellation in `term` at an ordinary point."""
    for bits in _PRECISIONS:
        with precision(bits):
            grid = Grid(names, domain)
            cell = grid.whole
            for step in range(7 * len(names)):
                cell = (grid.halves(cell, step % len(names)) or (cell, cell))[step % 5 % 2]
            value = ball(term, grid.centre(grid.middle(cell)))
            if not value.is_finite() or value.is_zero() or value.rel_accuracy_bits() >= 128:
                break
    return bits


class _Search:
    """Every point of the domain is in a cell of `queue`, or is no better than `lower`, `known` or `abandoned`."""

    def __init__(self, term: Term, grid: Grid, degree: int, guess: Guess, limits: Sequence[Edge]) -> None:
        self.term, self.grid, self.degree, self.guess = term, grid, degree, guess
        self.tolerance = arb(1e-15 if len(grid.free_axes(grid.whole)) <= 1 else 4e-5)
        self.lower, self.abandoned = arb(0), arb(0)
        self.best: Cell | None = None
        self.known: list[tuple[arb, Term, str]] = []
        self.work = self.patience = self.failed_guesses = 0
        self.models: dict[Cell, Model | None] = {}
        self.seen: set[tuple[Cell, int]] = set()
        self.queue = [(INFINITY, arb(0), grid.whole, 0)]  # Sorts last, and ends the search.
        self.ends = {edge.end for edge in limits}
        for edge in limits:
            assert edge.limit is not None
            self._know(value_at(apply("abs", edge.limit), {}), edge.where)
        for face in representative_faces(term, grid):
            self._add(face, 1, INFINITY)
            self._add(face, -1, INFINITY)

    def advance(self, count: int) -> None:
        for _ in range(count):
            key, _, cell, side = heapq.heappop(self.queue)
            upper = key.neg(exact=True)
            self.patience += upper <= self.lower * (1 + self.tolerance)
            if upper <= self.lower or self.patience > _PATIENCE or self.work > MAX_WORK:
                self.abandoned = max(self.abandoned, upper)
                self.queue.clear()
                return
            try:
                done = self._shrink(cell, side, upper)
            except (DomainError, Undecided):
                done = False
            if not done:
                self._split(cell, side, upper)

    def _shrink(self, cell: Cell, side: int, upper: arb) -> bool:
        """Replace a cell by a smaller set on which side·g has the same supremum, if one is seen."""
        grid, axes, model = self.grid, self.grid.free_axes(cell), self._model(cell, side)
        if not grid.meets_others(cell):
            return False
        if not axes:
            self._know(side * value_at(self.term, grid.corner(cell)), place(grid.corner(cell)))
            return True
        if model is None:
            return len(cell) == 1 and self._monotone_to_an_edge(cell, side, upper)
        face = cell
        for position, axis in enumerate(axes):
            if slope := model.derivative(position).side():
                face = grid.narrowed(face, axis, cell[axis][slope > 0], cell[axis][slope > 0])
        if face != cell:
            self._add(face, side, upper)
            return True
        return self.failed_guesses < 12 and model.is_concave() and self._summit(cell, side)

    def _monotone_to_an_edge(self, cell: Cell, side: int, upper: arb) -> bool:
        """On a cell that ends where g has a known limit, a monotone g is largest there or at the other end."""
        outer = [end for end in (0, 1) if cell[0][end] == self.grid.whole[0][end]]
        if len(outer) != 1 or outer[0] not in self.ends:
            return False
        (name,), inner = self.grid.names, cell[0][1 - outer[0]]
        cut = var(name) - self.grid.corner(((inner, inner),))[name]
        part = self.grid.domain.where(Condition(cut if outer[0] else -cut, ">="))
        span = part.span(name)
        if (edge := span.high if outer[0] else span.low) is not None:
            part = part.where(Condition(var(name) - edge, "!="))
        slope = range_on(normal(derivative(self.term, name), part), part)
        if seams(self.term, part) or not (slope.satisfies(">=") or slope.violates(">")):
            return False
        self._add(((inner, inner),), side, upper)
        if edge is not None and not (span.high_open if outer[0] else span.low_open):
            self._add(((cell[0][outer[0]],) * 2,), side, upper)
        return True

    def _summit(self, cell: Cell, side: int) -> bool:
        """A stationary point of a concave function is its maximum."""
        self.failed_guesses += 1
        corner, centre, free = self.grid.corner(cell), self.grid.centre(cell), self.grid.radii(cell)
        face = value_at(self.term, {name: end for name, end in corner.items() if name not in free})
        slopes = [derivative(face, name) for name in free]
        for proposal in self.guess(slopes, {name: centre[name] for name in free}):
            point = corner | {name: proposal[name] for name in free}
            if self.grid.contains(cell, point) and all(quick_sign(value_at(slope, point)) == 0 for slope in slopes):
                self._know(side * value_at(self.term, point), place(point))
                self.failed_guesses -= 1
                return True
        return False

    def _split(self, cell: Cell, side: int, upper: arb) -> None:
        grid, axes, model = self.grid, self.grid.free_axes(cell), self._model(cell, side)
        axis = axes[model.roughest_axis()] if model and axes and grid.meets_others(cell) else None
        halves = (grid.halves(cell, axis) or grid.halves(cell)) if axes else ()
        for half in halves:
            self._add(half, side, upper)
        if not halves:
            self.abandoned = max(self.abandoned, upper)

    def _know(self, value: Term, where: str) -> None:
        size = ball(value)
        self.known.append((up(size), value, where))
        self.lower = max(self.lower, down(size))

    def _model(self, cell: Cell, side: int) -> Model | None:
        if cell not in self.models:
            dimension = len(self.grid.free_axes(cell))
            order = self.degree + {0: 1, 1: 10, 2: 5, 3: 3}.get(dimension, 2)
            while order > 2 and math.comb(order + 2 * dimension, order) > 100_000:
                order -= 1
            model = self.models[cell] = self.grid.model(self.term, cell, order)
            self.work += _CELL_WORK + (model.work + 10 * len(model.terms) if model else 0)
        model = self.models[cell]
        return -model if model and side < 0 else model

    def _add(self, cell: Cell, side: int, upper: arb) -> None:
        """Queue side·g on a cell. One on an open end of the domain is a face of a cell where g is analytic."""
        if (cell, side) in self.seen or self.grid.meets_others(cell) is False:
            return
        self.seen.add((cell, side))
        middle = self.grid.middle(cell)
        sample = ball(self.term, self.grid.centre(middle))
        if sample.is_finite() and sample.abs_lower() > self.lower and self.grid.meets_others(middle):
            self.lower, self.best = sample.abs_lower(), middle
        model, values = self._model(cell, side), enclose(self.term, self.grid.intervals(cell))
        upper = min(upper, (values if side > 0 else values.negated()).high, model.upper() if model else upper)
        heapq.heappush(self.queue, (upper.neg(exact=True), down(-side * sample), cell, side))

    def peak(self) -> Peak:
        waiting = [key.neg(exact=True) for key, *_ in self.queue[:1]]
        upper = max([self.lower, self.abandoned, *waiting, *(entry[0] for entry in self.known)])
        where = "" if self.best is None else place(self.grid.corner(self.best))
        return Peak(self.lower, upper, where)

    def closed(self, peak: Peak) -> Peak:
        """The last peak, with the largest exact value and whether that is the supremum."""
        rivals = [entry for entry in self.known if entry[0] >= self.lower]
        if not rivals:
            tight = peak.upper == peak.lower and abs(peak.upper.man_exp()[1]) < 10_000
            return replace(peak, attained=num(to_fraction(peak.upper)), is_exact=True) if tight else peak
        (_, attained, where), is_exact = rivals[0], self.abandoned <= self.lower
        for _, value, elsewhere in rivals[1:]:
            order = quick_sign(value - attained)
            is_exact &= order is not None
            attained, where = (value, elsewhere) if order in (0, 1) else (attained, where)
        return replace(peak, where=where, attained=attained, is_exact=is_exact and self._at_least_lower(attained))

    def _at_least_lower(self, value: Term) -> bool:
        """Cells were dropped for being below `lower`, so a value that beats them must not be below it."""
        return abs(self.lower.man_exp()[1]) < 100_000 and quick_sign(value - to_fraction(self.lower)) in (0, 1)
