"""Zeros of n analytic equations in n names: found by Newton's method, and set apart by branch and bound."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Nowhere, Ranges
from symgd.algebra.normal import normal
from symgd.algebra.points import holds
from symgd.algebra.rings import orientation
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.kernel.critical import zeros as tests
from symgd.kernel.critical.locations import BITS, Location, Site, krawczyk, site_at
from symgd.kernel.critical.zeros import Isolated, balls_around, is_clear, joins, keeps_sign
from symgd.search.branch_and_bound import BranchAndBound, Cell, Choice, Passed
from symgd.search.closed_forms import exact_zeros, newton
from symgd.search.critical.premises import exactly

_ENOUGH = 12
"""On an unbounded domain there may be no end of zeros, so the search stops at this many."""
_MAX_CELLS = 1500
_MAX_WORK = 60_000
"""Cells, times the size of the terms."""
_MAX_MULTIPLICITY = 6
_WIDTH = 2 * BITS // 3
"""A box is far wider than the rounding at `BITS`, and far narrower than the digits that are reported."""
_MAX_EXPONENT = 10**6


class Isolation:
    """`zeros` are distinct, and not all in the domain. One that is among `stored` keeps its box."""

    def __init__(self, equations: Sequence[Term], domain: Domain, stored: Iterable[Location] = ()) -> None:
        self.equations, self.domain, self._stored = tuple(equations), domain, stored
        self.whole = Box.of(domain, sorted(frozenset().union(*(equation.free for equation in equations))))
        self.zeros: list[tuple[Location, int]] = []
        self._sites: list[Site] = []
        self._derivatives = [equations[0]]
        for _ in range(_MAX_MULTIPLICITY if len(equations) == 1 else 0):
            if len(list(subterms(self._derivatives[-1]))) < 400:
                self._derivatives.append(derivative(self._derivatives[-1], self.whole.names[0]))
        with precision(BITS):
            self._look_from(self.whole)

    def run(self) -> Isolated | None:
        """The rule by which the zeros in the domain are all among those found."""
        with precision(BITS):
            self._tree = BranchAndBound(self.whole, self._choose, self._rank)
            for _ in range(min(_MAX_CELLS, _MAX_WORK // len(list(subterms(*self.equations))))):
                if self._tree.next is None or (len(self.zeros) >= _ENOUGH and not self.whole.bounded):
                    break
                self._tree.run(1)
        return Isolated(self.equations, tuple(self.zeros), self._tree.cover()) if self._tree.complete else None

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
        test = self._test(cell.box)
        return self._tree.widest(cell) if test is None else Passed(test)

    def _test(self, cell: Box) -> int | None:
        if is_clear(self.equations, self.domain.others, cell, tests.INTERVALS):
            return tests.INTERVALS
        if not cell.bounded:
            return tests.PREMISE if self._diverges(cell) else None
        box, known = balls_around(cell), len(self.zeros)
        if (joined := self._joined(cell, box, 0)) is not None:
            return joined
        if is_clear(self.equations, self.domain.others, cell, tests.MODELS):
            return tests.MODELS
        if (step := krawczyk(self.equations, box)) is not None:
            if not all(step[name].overlaps(box[name]) for name in box):
                return tests.KRAWCZYK
            self._look_from(cell)
        elif len(box) == 1:
            self._look_for_multiple(box)
        return self._joined(cell, box, known)

    def _joined(self, cell: Box, box: Mapping[str, arb], first: int) -> int | None:
        for index, site in enumerate(self._sites[first:], first):
            is_near = all(abs(site.balls[name] - side.mid()) < 8 * side.rad() for name, side in box.items())
            if is_near and joins(self.equations, cell, *self.zeros[index]):
                return tests.JOINS + index
        return None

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

    def _look_from(self, cell: Box) -> None:
        near = newton(self.equations, {name: ball(value) for name, value in cell.centre.items()})
        zero = None if near is None else boxed(self.equations, near)
        if near and zero and self._is_new(site := site_at(zero, Domain())) and site.is_isolated:
            self._add(self._best_form(site, near), 1)

    def _best_form(self, site: Site, near: Mapping[str, arb]) -> Location:
        zero = site.point
        for point in exact_zeros(self.equations, near):
            if all(site.box[x].contains(ball(point[x])) for x in near) and solves(self.equations, point):
                return exactly(point)
        for other in self._stored:
            if set(other.system) == set(self.equations):
                again = Location(zero.coordinates, other.system, other.box)
                if all(site.box[x].overlaps(side) for x, side in site_at(again, Domain()).box.items()):
                    return again
        if not _is_placed(site, self.domain):
            forms = (form for form in (_symmetric(site), _narrowed(site)) if form is not None)
            zero = next((form for form in forms if site_at(form, Domain()).is_isolated), zero)
        return zero

    def _look_for_multiple(self, box: dict[str, arb]) -> None:
        order = next((m for m in range(2, len(self._derivatives)) if keeps_sign(self.equations[0], m, box)), None)
        if order is not None and ball(self._derivatives[order - 1], box).contains(0):
            for point in exact_zeros([self._derivatives[order - 1]], box):
                if self._is_new(site_at(exactly(point), Domain())) and solves(self._derivatives[:order], point):
                    self._add(exactly(point), order)

    def _is_new(self, site: Site) -> bool:
        return not any(all(value.overlaps(old.balls[x]) for x, value in site.balls.items()) for old in self._sites)

    def _add(self, zero: Location, order: int) -> None:
        self.zeros.append((zero, order))
        self._sites.append(site_at(zero, Domain()))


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


def _is_placed(site: Site, domain: Domain) -> bool:
    """Whether the box lies to one side of each edge of the domain."""
    values = (site.enclose(c.term) for c in domain.conditions if not c.when)
    return not any(value.is_finite() and value.contains(0) for value in values)


def _symmetric(site: Site) -> Location | None:
    """The zero in fewer unknowns, if the equations bear out that coordinates which look 0, or equal, are so."""
    values: dict[str, Term] = {}
    for name, value in site.box.items():
        twins = [side * var(other) for other, known in values.items() if known is var(other) for side in (1, -1)]
        values[name] = next((t for t in (ZERO, *twins) if ball(t, site.box).overlaps(value)), var(name))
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
