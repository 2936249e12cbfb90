"""Zeros of n analytic equations in n names: found by Newton's method, and set apart by branch and bound."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Nowhere, Ranges
from symgd.algebra.normal import normal
from symgd.algebra.points import holds
from symgd.algebra.rings import orientation
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.kernel.critical import zeros as tests
from symgd.kernel.critical.zeros import (
    BITS,
    Isolated,
    Location,
    MultipleOf,
    Site,
    balls_around,
    is_clear,
    joins,
    krawczyk,
    linearised,
    site_at,
)
from symgd.search.branch_and_bound import BranchAndBound, Cell, Choice, Passed
from symgd.search.closed_forms import exact_zeros, newton
from symgd.search.critical.cones import without_tips
from symgd.search.critical.nearby import Nearby
from symgd.search.critical.premises import exactly
from symgd.search.critical.starts import limits

_ENOUGH = 12
"""On an unbounded domain there may be no end of zeros, so the search stops at this many."""
_MAX_CELLS = 1500
_MAX_WORK = 60_000
"""Cells, times the size of the terms. A bounded box gets `_ON_A_BOX` times as much, and more for each zero."""
_ON_A_BOX = 16
_CELLS_A_ZERO = 150
_COSTS = {tests.INTERVALS: 20, tests.MODELS: 300}
_SAVED = 100
"""What a test costs, and what its success saves, where a cell that needs neither counts for about 10."""
_HOPELESS = 10
"""After so many zeros in a row with no closed form, only the plainest forms are tried."""
_MAX_MULTIPLICITY = 6
_WIDTH = 2 * BITS // 3
"""A box is far wider than the rounding at `BITS`, and far narrower than the digits that are reported."""
_MAX_EXPONENT = 10**6


class Isolation:
    """`zeros` are distinct, and not all in the domain. One that is among `stored` keeps its box."""

    def __init__(
        self, budget: Budget, equations: Sequence[Term], domain: Domain, stored: Iterable[Location] = ()
    ) -> None:
        self.equations, self.domain, self._budget, self._stored = tuple(equations), domain, budget, stored
        self.whole = Box.of(domain, sorted(frozenset().union(*(equation.free for equation in equations))))
        self.zeros: list[tuple[Location, int]] = []
        self.size = len(list(subterms(*equations)))
        self._cuts = tuple(c for c in domain.others if not c.free.isdisjoint(self.whole.names))
        self._sites: list[Site] = []
        self._nearby, self._within = Nearby(), dict[Cell | None, tuple[list[int], int]]({None: ([], 0)})
        self._tree, self._cells = BranchAndBound(self.whole, self._choose, self._rank), 0
        self._inexact = 0
        self._credit = Counter({tests.INTERVALS: 500})

    @cached_property
    def implied(self) -> dict[Condition, MultipleOf]:
        """Equations that follow if these are the slopes of a cone, in the order of their names."""
        return without_tips(self.equations)

    @cached_property
    def _derivatives(self) -> list[Term]:
        """Of a single equation, as long as they are short."""
        found = [self.equations[0]]
        while len(found) <= _MAX_MULTIPLICITY and len(list(subterms(found[-1]))) < 400:
            found.append(derivative(found[-1], self.whole.names[0]))
        return found

    def scouted(self, patience: int) -> Iterator[Location]:
        """What Newton's method reaches, until so many starts in a row, and two more for each zero, are in vain."""
        in_vain = 0
        for start in limits(self.equations, self.whole):
            self._budget.check()
            known = len(self.zeros)
            with precision(BITS):
                if start is not None:
                    self._look_from(start)
            yield from (zero for zero, _ in self.zeros[known:])
            in_vain = in_vain + 1 if len(self.zeros) == known else 0
            if in_vain >= patience + 2 * len(self.zeros):
                return

    def found(self) -> Iterator[Location]:
        """Each zero, as soon as subdivision comes upon it."""
        told = 0
        while True:
            while told < len(self.zeros):
                yield self.zeros[told][0]
                told += 1
            if self._tree.next is None or not self._may_go_on():
                return
            self._budget.check()
            with precision(BITS):
                if not self._cells:
                    self._look_from({name: ball(value) for name, value in self.whole.centre.items()})
                self._tree.run(1)
            self._cells += 1

    def run(self) -> Isolated | None:
        """The rule by which the zeros in the domain are all among those found."""
        for _ in self.found():
            pass
        if not self._tree.complete:
            return None
        return Isolated(self.equations, tuple(self.zeros), self._tree.cover(), tuple(self.implied))

    def _may_go_on(self) -> bool:
        cells = min(_MAX_CELLS, _MAX_WORK // self.size)
        if not self.whole.bounded:
            return self._cells < cells and len(self.zeros) < _ENOUGH
        return self._cells < _ON_A_BOX * cells + _CELLS_A_ZERO * len(self.zeros) and not self._tree.abandoned

    def _rank(self, cell: Cell) -> float:
        """Large cells first, and those near the origin or the domain's edge."""
        pairs = zip(cell.box.spans, self.whole.spans, strict=True)
        gaps = [
            side * float(ball(end - (whole.low or whole.high or ZERO)).mid())
            for span, whole in pairs
            for side, end in ((1, span.low), (-1, span.high))
            if end is not None and not whole.bounded
        ]
        return cell.depth + min(max([0.0, *gaps]), 60)

    def _choose(self, cell: Cell) -> Choice:
        test = self._test(cell)
        return self._tree.widest(cell) if test is None else Passed(test)

    def _test(self, cell: Cell) -> int | None:
        """The cheap tests come first."""
        if not cell.box.bounded:
            self._within[cell] = self._within[cell.parent]
            if is_clear(self.equations, self._cuts, cell.box, tests.INTERVALS):
                return tests.INTERVALS
            return tests.PREMISE if self._diverges(cell.box) else None
        if is_clear(self.equations, self._cuts, cell.box, tests.KRAWCZYK):
            return tests.KRAWCZYK
        box = balls_around(cell.box)
        is_rough = self.implied and linearised(self.equations, box) is None
        if is_rough and is_clear(self.equations, (*self._cuts, *self.implied), cell.box, tests.INTERVALS):
            return tests.INTERVALS
        if (joined := self._joined(cell, box, self._within[cell.parent])) is not None:
            return joined
        for test in (tests.INTERVALS, tests.MODELS):
            if self._is_clear(cell.box, test):
                return test
        near, known = self._within[cell]
        if not any(all(side.contains(self._sites[i].balls[name]) for name, side in box.items()) for i in near):
            if (step := krawczyk(self.equations, box)) is not None:
                self._look_from(step)
            elif len(box) == 1:
                self._look_for_multiple(box)
        joined = self._joined(cell, box, ([], known))
        self._within[cell] = near + self._within[cell][0], len(self._sites)
        return joined

    def _is_clear(self, cell: Box, test: int) -> bool:
        """Each cell earns the test a little credit, and each success a lot. Using it spends some."""
        if (len(cell.names) == 1 and self._cells < _MAX_CELLS // 32) or (test == tests.INTERVALS and self._cuts):
            return is_clear(self.equations, self._cuts, cell, test)
        self._credit[test] += 1
        if self._credit[test] < _COSTS[test]:
            return False
        passes = is_clear(self.equations, self._cuts, cell, test)
        self._credit[test] += passes * _SAVED - _COSTS[test]
        return passes

    def _joined(self, cell: Cell, box: Mapping[str, arb], inherited: tuple[list[int], int]) -> int | None:
        """Only the zeros near the cell's parent, and those found since, can be near the cell."""
        near, known = inherited
        reach = {name: arb(side.mid(), 3 * side.rad()) for name, side in box.items()}
        places = ((index, self._sites[index].balls) for index in (*near, *range(known, len(self._sites))))
        near = [index for index, balls in places if all(side.overlaps(balls[name]) for name, side in reach.items())]
        self._within[cell] = near, len(self._sites)
        return next((tests.JOINS + i for i in near[:2] if joins(self.equations, cell.box, *self.zeros[i])), None)

    def _diverges(self, cell: Box) -> bool:
        """Whether g moves away from 0 on a half-line: one derivative keeps the sign that the lower ones start with."""
        ((name, ends), *others) = cell.intervals().items()
        if others or not (ends.low.is_finite() or ends.high.is_finite()):
            return False
        outwards = 1 if ends.low.is_finite() else -1
        start = {name: ends.low if outwards > 0 else ends.high}
        first = ball(self._derivatives[0], start)
        ranges = Ranges({name: ends})
        with suppress(Nowhere):
            for k, term in enumerate(self._derivatives):
                oriented = term * ((1 if first > 0 else -1) * outwards**k)
                if not ball(oriented, start) > 0:
                    return False
                if ranges(oriented).satisfies(">="):
                    return ranges.regular
        return False

    def _look_from(self, start: Mapping[str, arb]) -> None:
        near = newton(self.equations, start)
        zero = None if near is None else boxed(self.equations, near)
        if near and zero and self._is_new(site := site_at(zero, Domain())) and site.is_isolated:
            self._add(self._best_form(site, near), 1)

    def _best_form(self, site: Site, near: Mapping[str, arb]) -> Location:
        zero = site.point
        is_worth = self._inexact < _HOPELESS or not _is_placed(site, self.domain) or all(map(_is_plain, near.values()))
        self._inexact += 1
        for point in exact_zeros(self.equations, near) if is_worth else ():
            if all(site.box[x].contains(ball(point[x])) for x in near) and solves(self.equations, point):
                self._inexact = 0
                return exactly(point)
        for other in self._stored:
            if set(other.system) == set(self.equations):
                again = Location(zero.coordinates, other.system, other.box)
                if all(site.box[x].overlaps(side) for x, side in site_at(again, Domain()).box.items()):
                    return again
        if not _is_placed(site, self.domain):
            forms = (form for form in (_symmetric(site, self.whole), _narrowed(site)) if form is not None)
            zero = next((form for form in forms if site_at(form, Domain()).is_isolated), zero)
        return zero

    def _look_for_multiple(self, box: dict[str, arb]) -> None:
        """A multiple zero is a simple one of some derivative."""
        for order, term in enumerate(self._derivatives[1:-1], 2):
            if not ball(self._derivatives[order - 2], box).contains(0):
                return
            if krawczyk([term], box) is not None:
                near = newton([term], box)
                if near is not None and abs(ball(self.equations[0], near)) < 2.0**-_WIDTH:
                    self._add_multiple(near, order)
                return

    def _add_multiple(self, near: Mapping[str, arb], order: int) -> None:
        for point in exact_zeros([self._derivatives[order - 1]], near):
            if self._is_new(site_at(exactly(point), Domain())) and solves(self._derivatives[:order], point):
                self._add(exactly(point), order)

    def _is_new(self, site: Site) -> bool:
        others = self._nearby.around(site)
        return not any(all(value.overlaps(old.balls[x]) for x, value in site.balls.items()) for old in others)

    def _add(self, zero: Location, order: int) -> None:
        self.zeros.append((zero, order))
        self._sites.append(site := site_at(zero, Domain()))
        self._nearby.add(site)


def boxed(equations: Sequence[Term], near: Mapping[str, arb], width: int = _WIDTH, least: int = -40) -> Location | None:
    """The zero in a box of that many relative bits, in which a coordinate counts as at least 2^`least`."""
    box = []
    for name, value in near.items():
        mantissa, exponent = map(int, value.mid().man_exp())
        size = max(mantissa.bit_length() + exponent, least) if mantissa else least
        if abs(size) > _MAX_EXPONENT:
            return None
        unit = Fraction(2) ** (size - width)
        steps = int(to_fraction((value * arb(2) ** (width - size) + 0.5).mid().floor()))
        box.append((name, (steps - 1) * unit, (steps + 1) * unit))
    return Location(tuple((name, var(name)) for name in near), tuple(equations), tuple(box))


def solves(equations: Sequence[Term], point: Mapping[str, Term]) -> bool:
    with suppress(Undecided):
        return holds([Condition(equation, "==") for equation in equations], point)
    return False


def _is_plain(value: arb) -> bool:
    """Whether it looks like a short fraction, or like π times one."""
    shares = (float(value), float(value) / math.pi) if abs(value) < 2**40 else ()
    return any(abs(share - Fraction(share).limit_denominator(1000)) < 1e-11 for share in shares)


def _is_placed(site: Site, domain: Domain) -> bool:
    """Whether the box lies to one side of each edge of the domain."""
    values = (site.enclose(c.term) for c in domain.conditions if not c.when)
    return not any(value.is_finite() and value.contains(0) for value in values)


def _symmetric(site: Site, whole: Box) -> Location | None:
    """The zero in fewer unknowns, if coordinates which look 0, equal or on an edge turn out to be so."""
    values: dict[str, Term] = {}
    for name, value in site.box.items():
        twins = [side * var(other) for other, known in values.items() if known is var(other) for side in (1, -1)]
        ends = filter(None, (whole.sides[name].low, whole.sides[name].high))
        values[name] = next((t for t in (ZERO, *ends, *twins) if ball(t, site.box).overlaps(value)), var(name))
    system: dict[Term, Term] = {}
    with suppress(DomainError):
        for equation in (substitute(equation, values) for equation in site.point.system):
            if (simple := normal(equation)) is not ZERO:
                system.setdefault(simple * orientation(simple), equation)
        box = tuple(side for side in site.point.box if values[side[0]] is var(side[0]))
        if len(system) == len(box) < len(values):
            return Location(tuple(values.items()), tuple(system.values()), box)
    return None


def _narrowed(site: Site) -> Location | None:
    """The zero in a far smaller box, in which a tiny coordinate keeps its sign."""
    with precision(16 * BITS):
        near = newton(site.point.system, site.box)
        if near is None:
            return None
        sizes = [int(v.mid().man_exp()[1]) + v.mid().bits() for v in near.values() if not v.is_zero()]
        return boxed(site.point.system, near, 8 * BITS, min(sizes, default=0))
