"""The common zeros of n analytic terms in n names, by subdivision.

A cell is done when some term has no zero on it, or when it joins a known zero in a box where the Jacobian is regular,
so that no other zero can be there. A zero is known by Krawczyk's test, or by exact substitution.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import arb, arb_mat

from symgd.algebra.cells import Cell, Grid
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Nowhere, Ranges
from symgd.algebra.maxima import Guess
from symgd.algebra.points import sign, value_at
from symgd.algebra.series import Singular, unit
from symgd.algebra.taylor_models import BallSeries
from symgd.core.balls import ball, precision
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import Term, subterms, var

Refine = Callable[[Sequence[Term], Mapping[str, arb]], Mapping[str, arb] | None]
"""Untrusted: approximates a common zero from a start."""

BITS = 400
_ENOUGH = 12
"""On an unbounded domain there may be no end of zeros, so the search stops at this many."""
_MAX_CELLS = 1500
_MAX_WORK = 60_000
"""Cells, times the size of the terms."""
_MAX_MULTIPLICITY = 6


@dataclass(frozen=True)
class Zero:
    """One zero: within `balls`, and at `exact` if that is known."""

    balls: Mapping[str, arb]
    exact: Mapping[str, Term] | None = None
    multiplicity: int = 1
    system: tuple[Term, ...] = ()
    """Without `exact`: equations of which it is the only solution within `balls`."""
    formulas: Mapping[str, Term] = field(default_factory=dict)
    """Without `exact`: the other coordinates, in terms of the names in `system` and the parameters."""

    @property
    def unknowns(self) -> list[str]:
        """The names whose values are known only by their digits."""
        return sorted(frozenset().union(*(equation.free for equation in self.system)))

    @property
    def coordinates(self) -> Mapping[str, Term]:
        return {name: var(name) for name in self.unknowns} | dict(self.formulas) if self.exact is None else self.exact

    @staticmethod
    def at(point: Mapping[str, Term], multiplicity: int = 1) -> Zero:
        with precision(BITS):
            return Zero({name: ball(value) for name, value in point.items() if not value.free}, point, multiplicity)

    def overlaps(self, other: Zero) -> bool:
        return all(value.overlaps(other.balls.get(name, arb.nan())) for name, value in self.balls.items())


def isolate(
    equations: Sequence[Term], names: Sequence[str], domain: Domain, refine: Refine, guess: Guess
) -> tuple[list[Zero], bool]:
    """Distinct zeros, not all in the domain, and whether those in the domain are all among them."""
    with precision(BITS):
        search = _Isolation(equations, Grid(names, domain), refine, guess)
        grid = search.grid
        waiting, complete = [(0.0, 0, grid.whole)], True
        search.look_from(grid.middle(grid.whole))
        for _ in range(min(_MAX_CELLS, _MAX_WORK // len(list(subterms(*equations))))):
            if not waiting or (len(search.zeros) >= _ENOUGH and not grid.is_bounded(grid.whole)):
                break
            _, depth, cell = heapq.heappop(waiting)
            if not search.settles(cell):
                halves = grid.halves(cell)
                complete &= bool(halves)
                for half in halves:  # Large cells first, and those near the origin.
                    distance = max(max(low, -high, 0) for low, high in half)
                    heapq.heappush(waiting, (depth + 1 + min(float(distance), 60), depth + 1, half))
        return search.zeros, complete and not waiting


def first_zero(
    equations: Sequence[Term], names: Sequence[str], domain: Domain, refine: Refine, guess: Guess
) -> Zero | None:
    """The zero, not necessarily in the domain, to which `refine` leads from its middle."""
    with precision(BITS):
        search = _Isolation(equations, Grid(names, domain), refine, guess)
        search.look_from(search.grid.middle(search.grid.whole))
    return next(iter(search.zeros), None)


class _Isolation:
    def __init__(self, equations: Sequence[Term], grid: Grid, refine: Refine, guess: Guess) -> None:
        self.equations, self.grid, self.refine, self.guess = equations, grid, refine, guess
        self.zeros: list[Zero] = []
        self.derivatives = [equations[0]]
        for _ in range(_MAX_MULTIPLICITY if len(equations) == 1 else 0):
            if len(list(subterms(self.derivatives[-1]))) < 400:
                self.derivatives.append(derivative(self.derivatives[-1], grid.names[0]))

    def settles(self, cell: Cell) -> bool:
        if self.grid.meets_others(cell) is False or self._excluded(cell):
            return True
        if not self.grid.is_bounded(cell):
            return self._diverges(cell)
        box = {name: ends.low.union(ends.high) for name, ends in self.grid.intervals(cell).items()}
        if self._joins_a_zero(box):
            return True
        models = (self.grid.model(equation, cell, 6 if len(box) == 1 else 2) for equation in self.equations)
        if any(model and model.side() for model in models):
            return True
        if (step := krawczyk(self.equations, box)) is not None:
            if not all(step[name].overlaps(box[name]) for name in box):
                return True
            self.look_from(cell)
        elif len(box) == 1:
            self._look_for_multiple(box)
        return self._joins_a_zero(box)

    def _excluded(self, cell: Cell) -> bool:
        ranges = Ranges(self.grid.intervals(cell))
        try:
            return any(ranges(equation).satisfies("!=") for equation in self.equations)
        except Nowhere:
            return True

    def _diverges(self, cell: Cell) -> bool:
        """Whether g moves away from 0 on a half-line: one derivative keeps the sign that the lower ones start with."""
        ((name, ends), *others) = self.grid.intervals(cell).items()
        if others or not (ends.low.is_finite() or ends.high.is_finite()):
            return False
        outwards = 1 if ends.low.is_finite() else -1
        start = {name: ends.low if outwards > 0 else ends.high}
        first = ball(self.derivatives[0], start)
        ranges = Ranges({name: ends})
        with suppress(Nowhere):
            for k, term in enumerate(self.derivatives):
                oriented = term * ((1 if first > 0 else -1) * outwards**k)
                if not ball(oriented, start) > 0:
                    return False
                if ranges(oriented).satisfies(">="):
                    return ranges.regular
        return False

    def _joins_a_zero(self, box: Mapping[str, arb]) -> bool:
        for zero in self.zeros:
            if all(abs(zero.balls[name] - value.mid()) < 8 * value.rad() for name, value in box.items()):
                hull = {name: value.union(zero.balls[name]) for name, value in box.items()}
                if (
                    krawczyk(self.equations, hull)
                    if zero.multiplicity == 1
                    else self._keeps_sign(zero.multiplicity, hull)
                ):
                    return True
        return False

    def _keeps_sign(self, order: int, box: Mapping[str, arb]) -> bool:
        """Whether the derivative of that order is never 0, which by Rolle's theorem allows only that many zeros."""
        try:
            parts = BallSeries(box, dict.fromkeys(box, arb(1))).part(self.equations[0], order)
        except Singular:
            return False
        return any(c > 0 or c < 0 for c in parts.values())

    def look_from(self, cell: Cell) -> None:
        near = self.refine(self.equations, self.grid.centre(cell))
        if near is None:
            return
        box = around(near)
        if not holds_one_zero(self.equations, box):
            return
        if not any(Zero(box).overlaps(zero) for zero in self.zeros):
            exact = (Zero.at(point) for point in self.guess(self.equations, near) if solves(self.equations, point))
            inside = (zero for zero in exact if all(box[x].contains(zero.balls[x]) for x in box))
            self.zeros.append(next(inside, Zero(box, system=tuple(self.equations))))

    def _look_for_multiple(self, box: Mapping[str, arb]) -> None:
        order = next((m for m in range(2, len(self.derivatives)) if self._keeps_sign(m, box)), None)
        if order is not None and ball(self.derivatives[order - 1], box).contains(0):
            for point in self.guess([self.derivatives[order - 1]], box):
                zero = Zero.at(point, order)
                if not any(map(zero.overlaps, self.zeros)) and solves(self.derivatives[:order], point):
                    self.zeros.append(zero)


def krawczyk(equations: Sequence[Term], box: Mapping[str, arb]) -> dict[str, arb] | None:
    """A box that holds every zero in `box`, if ‖I − C·J‖ < 1 shows that there is at most one."""
    names, size = list(box), range(len(box))
    series, centre = BallSeries(box, dict.fromkeys(names, arb(1))), {x: box[x].mid() for x in names}
    try:
        rows = [series.part(equation, 1) for equation in equations]
        jacobian = arb_mat([[row.get(unit(j), 0) for j in size] for row in rows])
        inverse = jacobian.mid().inv().mid()
    except (Singular, ZeroDivisionError):
        return None
    residual = arb_mat([[int(i == j) for j in size] for i in size]) - inverse * jacobian
    if not all(sum(residual[i, j].abs_upper() for j in size) < 1 for i in size):
        return None
    values = arb_mat([[ball(equation, centre)] for equation in equations])
    step = residual * arb_mat([[box[x] - centre[x]] for x in names]) - inverse * values
    return {x: centre[x] + step[i, 0] for i, x in enumerate(names)}


def around(point: Mapping[str, arb]) -> dict[str, arb]:
    """A box far wider than the rounding at `BITS`, and far narrower than the digits that are reported."""
    return {x: arb(v.mid(), (abs(v) + arb(2) ** -40).upper() * arb(2) ** (-BITS * 2 // 3)) for x, v in point.items()}


def holds_one_zero(equations: Sequence[Term], box: Mapping[str, arb]) -> bool:
    step = krawczyk(equations, box)
    return step is not None and all(box[x].contains_interior(step[x]) for x in box)


def solves(equations: Sequence[Term], point: Mapping[str, Term]) -> bool:
    try:
        return all(sign(value_at(equation, point)) == 0 for equation in equations)
    except (DomainError, Undecided):
        return False
