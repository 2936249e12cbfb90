"""Theorems on a convex function's minimiser, on how far a point is from it, and on what descent then promises."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from flint import arb

from symgd.core.balls import Coordinate, as_ball, precision, to_fraction
from symgd.core.budget import Budget, OutOfTime
from symgd.core.function import Function
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.descent.convergence import (
    Contracted,
    Distance,
    FromMinimiser,
    FromSlope,
    Gap,
    GapAfter,
    MeanGapAfter,
    Offset,
    Telescoped,
)
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.models.evaluation import UNSETTLED
from symgd.kernel.models.properties import Attained, HasMinimiser, NeverFlat
from symgd.kernel.theorems import (
    AtLeast,
    AtMost,
    NeverNegative,
    Not,
    Prove,
    Rejected,
    Rule,
    Theorem,
    given,
    infer,
    premises,
)
from symgd.search.descent.newton import locate, locate_exactly
from symgd.search.effort import Search
from symgd.search.formulas.signs.counterexamples import counterexample
from symgd.search.models.links import fast_score
from symgd.search.models.minimisers import settle_by_margins, sided
from symgd.search.prover import Prover

_FEW = 8
_FAR = 100_000
"""An end past 2^±_FAR is rounded outwards, since it is written as an exact rational."""


class Bearings:
    """Holds the theorems that f is `convex` and perhaps `strong`ly so, and the one on where its minimiser is."""

    def __init__(self, search: Search, f: Function, convex: Theorem, strong: Theorem | None, bits: int) -> None:
        self.search, self.f, self.convex, self.strong, self.bits = search, f, convex, strong, bits
        self.mu: Term = strong.claim.value if strong else ZERO
        self.near: Theorem | None = None
        self._score = fast_score(f)

    def attained(self) -> Theorem | None:
        """Whether f has a minimiser, as far as can be told without looking for it."""
        claim = HasMinimiser(self.f)
        with suppress(Rejected):
            return infer(claim, Attained(self.near.claim if self.near else self.mu), self._given())
        return settle_by_margins(self.search, claim, rows) if (rows := sided(self.f)) else None

    def locate(self, starts: Sequence[tuple[Coordinate, ...]], exists: bool = False) -> bool:
        self.near = locate(self.search.budget, self.f, self.convex, starts, self.bits, exists)
        return self.near is not None

    def offset(self, quantity: Gap | Distance) -> list[Theorem]:
        if self.near is not None:
            rule = FromMinimiser(self.near.claim, self.bits, self.mu, self._score)
            return self._ends(quantity, rule, isinstance(quantity, Gap) or self.near.claim.alone or bool(self.strong))
        return self._ends(quantity, FromSlope(self.mu, self.bits, self._score), False) if self.strong else []

    def after(self, quantity: GapAfter) -> list[Theorem]:
        ends = (self.offset(kind(self.f, quantity.point)) for kind in (Gap, Distance))
        uppers = [end for theorems in ends for end in theorems if type(end.claim) is AtMost]
        if len(uppers) < 2:
            return []
        rule = Telescoped(uppers[0].claim.value, uppers[1].claim.value, self.mu, self.bits)
        return self._exactly_after(quantity, rule, uppers[0]) or self._ends(quantity, rule, False, *uppers)

    def _exactly_after(self, quantity: GapAfter, rule: Telescoped, gap: Theorem) -> list[Theorem]:
        """R²/(2Ση) as the short fraction that it often is, which rounding outwards would spoil."""
        with suppress(Rejected, *UNSETTLED), precision(self.bits):
            if not isinstance(rule.enclosure(quantity), Term) or (near := self._exact_minimiser) is None:
                return []
            start, measure = Distance(self.f, quantity.point), FromMinimiser(near.claim, self.bits)
            if isinstance(distance := measure.enclosure(start), Term):
                within = infer(AtMost(start, distance), measure, given(near))
                rule = replace(rule, distance=distance)
                if isinstance(end := rule.enclosure(quantity), Term) and end.op == "num":
                    upper = infer(AtMost(quantity, end), rule, self._given(gap, within))
                    return [infer(AtLeast(quantity, ZERO), NeverNegative()), upper]
        return []

    @cached_property
    def _exact_minimiser(self) -> Theorem | None:
        """The one that is located, if that is exact; or the only one of a small quadratic."""
        if self.near and not self.near.claim.radius and all(isinstance(x, Term) for x in self.near.claim.centre):
            return self.near
        is_short = self.near and self.near.claim.alone and len(self.f.variables) <= _FEW
        return locate_exactly(self.f, self.convex, self.bits) if is_short else None

    def mean_after(self, quantity: MeanGapAfter, upper: Theorem | None, rows: Theorem | None) -> list[Theorem]:
        """From an `upper` end of β, and the theorem that the `rows` are smooth."""
        if not (self.near and upper and rows):
            return []
        rule = Contracted(self.near.claim, upper.claim.value, self.mu, rows.claim.beta, self.bits)
        return self._ends(quantity, rule, False, upper, rows)

    def _given(self, *more: Theorem) -> Prove:
        return given(*filter(None, (self.convex, self.strong, self.near, *more)))

    def _ends(
        self, quantity: Offset, rule: FromMinimiser | FromSlope | Telescoped | Contracted, both: bool, *more: Theorem
    ) -> list[Theorem]:
        """The rule's enclosure, rounded outwards. Unless it serves for `both` ends, the lower is 0."""
        with suppress(Rejected, *UNSETTLED), precision(self.bits):
            if (value := as_ball(rule.enclosure(quantity))).is_finite():  # type: ignore[arg-type]
                low, high = _rounded(value)
                lower: tuple[Term, Rule] = (num(low), rule) if both and low else (ZERO, NeverNegative())
                found = [infer(AtLeast(quantity, lower[0]), lower[1], self._given(*more))]
                return found if high is None else [*found, infer(AtMost(quantity, num(high)), rule, self._given(*more))]
        return []


def _rounded(value: arb) -> tuple[Fraction, Fraction | None]:
    with precision(64):
        low, high, tiny, huge = value.lower(), value.upper(), arb((1, -_FAR)), arb((1, _FAR))
        lower = to_fraction(low.min(huge).lower()) if low > tiny else Fraction(0)
        return lower, Fraction(0) if high <= 0 else to_fraction(high if high > tiny else tiny) if high < huge else None


def never_flat(search: Search, f: Function) -> Theorem | None:
    """That f has no minimiser, since its gradient is never 0. It takes at most a third of the time that is left."""
    claim, part = Not(HasMinimiser(f)), Prover(Budget(search.budget.remaining / 3))
    with suppress(OutOfTime, Rejected):
        goals = (goal for goal in premises(claim, NeverFlat()) if isinstance(goal, Sign))
        if all(counterexample(part.budget, goal, True) is None for goal in goals):
            return part.insist_by(claim, NeverFlat())
    return None
