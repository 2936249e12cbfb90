"""That n analytic equations in n names have no solutions but some known ones, by a cover of their domain."""

from collections.abc import Iterator
from functools import lru_cache

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Nowhere, Ranges
from symgd.algebra.krawczyk import krawczyk
from symgd.algebra.series import Singular
from symgd.algebra.taylor_models import BallSeries
from symgd.core.balls import precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.terms import Term
from symgd.kernel.covers import Cover, check_cover
from symgd.kernel.critical.locations import BITS, Location, site_at
from symgd.kernel.critical.zeros import Among
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Claim, Rule, require

INTERVALS, MODELS, KRAWCZYK, PREMISE, JOINS = range(5)
"""The tests of a cell. `JOINS` + i is for zero i."""


class Isolated(Rule):
    """Each cell holds no solution of these equations, or lies with one of `zeros` in a box that can hold no other.

    Each zero comes with its multiplicity, which may be above 1 in one variable. It leaves a case.
    """

    equations: tuple[Term, ...]
    zeros: tuple[tuple[Location, int], ...]
    cover: Cover

    def premises(self, claim: Among) -> Iterator[Claim]:
        equations, left = self.equations, []
        names = sorted(frozenset().union(*(equation.free for equation in equations)))
        require(set(equations) <= set(claim.equations) and len(equations) == len(names) > 0, "not a square system")
        for zero, order in self.zeros:
            require(zero.fits(names) and (order == 1 or (len(names) == 1 and order > 1)), "not a zero")
            site, vanishing = site_at(zero, Domain()), list(equations)
            for _ in range(order - 1):
                vanishing.append(derivative(vanishing[-1], names[0]))
            yield from (*site.exists(), *site.meets(Condition(term, "==") for term in vanishing))
            yield from claim.given(site.values, *zero.region)

        def test(cell: Box, k: int) -> tuple[()] | None:
            if k == PREMISE:
                sides = (c for name, span in cell.sides.items() for c in span.conditions(name))
                left.append(Sign(equations[0], "!=", Domain(tuple(sides))))
                return ()
            if k >= JOINS:
                return () if joins(equations, cell, *self.zeros[k - JOINS]) else None
            return () if is_clear(equations, claim.domain.others, cell, k) else None

        check_cover(Box.of(claim.domain, names), self.cover, test)
        yield from left


def balls_around(cell: Box) -> dict[str, arb]:
    return {name: ends.low.union(ends.high) for name, ends in cell.intervals().items()}


@lru_cache(maxsize=20_000)
def is_clear(equations: tuple[Term, ...], conditions: tuple[Condition, ...], cell: Box, test: int) -> bool:
    """Whether that test shows that no solution in the cell meets the conditions."""
    with precision(BITS):
        if test == INTERVALS:
            ranges, needed = Ranges(cell.intervals()), (*conditions, *(Condition(e, "==") for e in equations))
            try:
                return any(not c.when and ranges(c.term).violates(c.relation) for c in needed)
            except Nowhere:
                return True
        if test == MODELS:
            return any((model := cell.model(e, 6 if len(equations) == 1 else 2)) and model.side() for e in equations)
        step = krawczyk(equations, box := balls_around(cell)) if cell.bounded else None
        return step is not None and not all(step[name].overlaps(box[name]) for name in box)


@lru_cache(maxsize=20_000)
def joins(equations: tuple[Term, ...], cell: Box, zero: Location, order: int) -> bool:
    """Whether a box around the cell and the zero holds at most `order` zeros, counted with multiplicity."""
    with precision(BITS):
        hull = {name: side.union(site_at(zero, Domain()).balls[name]) for name, side in balls_around(cell).items()}
        return cell.bounded and bool(krawczyk(equations, hull) if order == 1 else keeps_sign(equations[0], order, hull))


def keeps_sign(term: Term, order: int, box: dict[str, arb]) -> bool:
    """Whether the derivative of that order is never 0, which by Rolle's theorem allows only that many zeros."""
    try:
        return any(c > 0 or c < 0 for c in BallSeries(box, dict.fromkeys(box, arb(1))).part(term, order).values())
    except Singular:
        return False
