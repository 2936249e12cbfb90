"""Proofs that a Taylor remainder stays within a bound."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

from symgd.algebra.germs import Germ
from symgd.algebra.hulls import hull
from symgd.algebra.intervals import evident
from symgd.algebra.series import Jet, polynomial
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError, Undecided
from symgd.core.terms import ZERO, Term, num, var
from symgd.kernel.formulas.claims import Convex, Pointwise, Sign
from symgd.kernel.formulas.signs import Cases
from symgd.kernel.taylor.remainders import Expansion, Lagrange, RemainderBound, Supremum, Tangents, Termwise, Uniformly
from symgd.kernel.theorems import AtMost, Claim, Rejected, Rule, Theorem, given, infer, premises
from symgd.search.effort import HEAVY, LIGHT, MEDIUM, Effort, Search
from symgd.search.formulas.convexity.tactics import looks_convex
from symgd.search.formulas.deciding import settle_statement
from symgd.search.formulas.signs.counterexamples import counterexample, looks_true
from symgd.search.taylor.ends import rounded_end
from symgd.search.taylor.suprema import Maximum


def settle_remainder(search: Search, claim: RemainderBound, remainder: Term | None = None) -> Theorem | None:
    """By Taylor's theorem, by Taylor models, or else as any other inequality. Its left side is |remainder|."""
    for comparison in claim.comparisons[:1]:
        goal, size = Sign(comparison.condition.term, ">=", claim.domain), comparison.left
        remainder = remainder or (size.args[0] if size.op == "abs" else size)
        if counterexample(search.budget, goal, True, search.hints) is None:
            methods = _Methods(search, claim.expansion, remainder, comparison.right)
            attempts = (
                method(goal, most) for most in (LIGHT, MEDIUM) for method in (methods.whole, methods.near_and_far)
            )
            with suppress(Rejected):
                return infer(claim, Pointwise(), given(*itertools.islice(filter(None, attempts), 1)))
    return settle_statement(search, claim, claim.expansion.variables)


class _Methods:
    def __init__(self, search: Search, expansion: Expansion, remainder: Term, bound: Term) -> None:
        self.search, self.expansion, self.remainder, self.bound = search, expansion, remainder, bound
        self._maxima: dict[Supremum, Maximum] = {}

    def whole(self, goal: Sign, most: Effort) -> Theorem | None:
        """By Taylor's theorem or by Taylor models, on the whole domain."""
        if not self.bound.free:
            return self._by_models(goal) if most is LIGHT else None
        try:
            region = hull(goal.domain, dict(self.expansion.centre))
        except Undecided:
            return None
        return (
            self._by_tangents(goal, region, most)
            or self._termwise(goal, region, most)
            or self._by(goal, Lagrange(self.expansion, self.bound, region), most)
        )

    def near_and_far(self, goal: Sign, most: Effort) -> Theorem | None:
        """Taylor's theorem on a small box about the point, where both sides vanish, and any method on the rest.

        That proves bounds which are true but below Lagrange's estimate for the whole domain.
        """
        spans = {name: goal.domain.span(name) for name in self.expansion.variables}
        widths = {name: s.high - s.low for name, s in spans.items() if s.low is not None and s.high is not None}
        if not self.bound.free or not 1 < len(widths) == len(spans) <= 3:
            return None
        for share in (Fraction(1, 4), Fraction(1, 10), Fraction(1, 32)):
            walls = [side * (var(x) - at) - share * widths[x] for x, at in self.expansion.centre for side in (1, -1)]
            cuts, inner = [], goal
            for wall in walls:
                if not evident(Condition(-wall, ">="), inner.domain):
                    cuts.append((inner, Cases(wall), needed := premises(inner, Cases(wall))))
                    assert isinstance(needed[1], Sign)
                    inner = needed[1]
            if not cuts or (proof := self.whole(inner, most)) is None:
                continue
            for whole, rule, (outside, _, *rest) in reversed(cuts):
                if (proofs := self._all([outside, *rest], HEAVY)) is None:
                    return None
                proof = infer(whole, rule, given(proof, *proofs))
            return proof
        return None

    def _by_models(self, goal: Sign) -> Theorem | None:
        with suppress(SymgdError, Rejected):
            maximum = Maximum(self.search, Supremum(self.remainder, goal.domain), self.expansion.order)
            with precision(256):
                ceiling = ball(self.bound)
            for _ in maximum.steps():
                self.search.budget.check()
                if maximum.upper < ceiling or maximum.findings.lower > ceiling:
                    break
            if not maximum.findings.lower > ceiling and (theorem := maximum.at_most(self.bound)):
                return infer(goal, Uniformly(self.remainder, self.bound), given(theorem))
        return None

    def _by_tangents(self, goal: Sign, region: Domain, most: Effort) -> Theorem | None:
        if self.expansion.order != 1:
            return None
        with suppress(SymgdError, Rejected):
            f, centre, names = self.expansion.f, dict(self.expansion.centre), self.expansion.variables
            tangent = polynomial(_slopes(Germ.at(f, names, centre, region)), names, centre)
            return self._by(goal, Tangents(self.expansion, self.bound, region, tangent), most)
        return None

    def _termwise(self, goal: Sign, region: Domain, most: Effort) -> Theorem | None:
        with suppress(SymgdError, Rejected):
            sizes = tuple(self._size(Supremum(part, region)) for part in self.expansion.top(region).values())
            return self._by(goal, Termwise(self.expansion, self.bound, region, sizes), most)
        return None

    def _size(self, quantity: Supremum) -> Term:
        """A rational that is likely to bound it, after a short search."""
        if quantity not in self._maxima:
            self._maxima[quantity] = Maximum(self.search, quantity)
            for _ in itertools.islice(self._maxima[quantity].steps(), 3):
                self.search.budget.check()
        maximum = self._maxima[quantity]
        if (exact := maximum.likely_value()) is not None and exact.op == "num":
            return exact
        if (ceiling := rounded_end(maximum.upper, 1, 4)) is None:
            raise Rejected("a derivative is not bounded")
        return num(ceiling)

    def _by(self, goal: Sign, rule: Rule, most: Effort) -> Theorem | None:
        try:
            needed = premises(goal, rule)
        except Rejected:
            return None
        proofs = self._all(reversed(needed), most) if all(map(_is_plausible, needed)) else None
        return None if proofs is None else infer(goal, rule, given(*proofs))

    def _all(self, goals: Iterable[Claim], most: Effort) -> list[Theorem] | None:
        proofs = []
        for goal in goals:
            if isinstance(goal, AtMost) and isinstance(goal.value, Term):
                proof = self._maxima[goal.of].at_most(goal.value)
            else:
                proof = self.search.insist(goal, most)
            if proof is None:
                return None
            proofs.append(proof)
        return proofs


def _slopes(germ: Germ) -> Jet:
    """The linear Taylor polynomial, if there is one. At a kink it is read off the axes."""
    with suppress(Undecided):
        return germ.jet(1)
    axes = [tuple(int(x == y) for y in germ.variables) for x in germ.variables]
    return {(0,) * len(axes): germ.value or ZERO, **{axis: germ.along(list(map(num, axis)), 1)[1] for axis in axes}}


def _is_plausible(goal: Claim) -> bool:
    return looks_true(goal) if isinstance(goal, Sign) else not isinstance(goal, Convex) or looks_convex(goal)
