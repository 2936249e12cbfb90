"""The largest curvature of a function: find where it is reached or approached, then prove that it is not exceeded."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

from flint import arb

from symgd.algebra.intervals import range_on
from symgd.algebra.points import sign
from symgd.algebra.rings import Unwieldy
from symgd.core.balls import precision
from symgd.core.errors import SymgdError
from symgd.core.terms import Term, subterms
from symgd.kernel.formulas.calculus import Hessian
from symgd.kernel.formulas.claims import Convex, first_test
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.formulas.semidefinite import blocks
from symgd.kernel.theorems import Rejected, order_of, premises
from symgd.search.climbing import beyond, climb, roundings
from symgd.search.effort import EFFORTS, HEAVY, LIGHT, MEDIUM, Effort, Search
from symgd.search.formulas.constants.curvature_from_below import TIE, Ascent, Estimate
from symgd.search.formulas.convexity.definiteness import by_boxes
from symgd.search.formulas.signs.counterexamples import with_hints
from symgd.search.sampling import BITS, approximately, is_moderate

_PLAIN = 16
"""The most subterms in a closed form that is worth more than one attempt at a proof."""
_SIMPLE = 14
"""The most subterms in a function for which algebra is tried before intervals."""
_FINE, _FAIR, _ROUGH = Fraction(1, 5 * 10**9), Fraction(1, 4 * 10**6), Fraction(1, 10)
_COVERS = ((_FINE, 1500), (_FAIR, 24_000), (_ROUGH, 6000), (_FINE, 40_000))
"""The relative margins and the work of the covers that are tried in turn."""
_GLANCE = 600
"""The work of the cover for a first upper end."""


def supremum(
    search: Search,
    question: Curvature,
    most: Effort = HEAVY,
    report: Callable[[Estimate], None] = lambda estimate: None,
    known: Estimate | Callable[[], Estimate] = Estimate,
) -> Estimate:
    """Enclose the curvature, exactly if possible. `report` hears of each improvement.

    It starts from what is `known`, or asks for that once the first attempt has failed.
    """
    hunt = _Hunt(search, question, report)
    with precision(BITS):
        if isinstance(known, Estimate):
            hunt.adopt(known)
        hunt.run(most, Estimate if isinstance(known, Estimate) else cache(known))
    return hunt.estimate


def supremum_of_part(search: Search, question: Curvature, most: Effort) -> Estimate:
    """For a part of a function, in names of its own. The hints about the whole are set aside meanwhile."""
    hints, search.hints = search.hints, []
    found = supremum(search, question, most)
    search.hints = hints
    return found


class _Hunt(Ascent):
    """Adds the upper end, taking turns with the ascent: each shows the other where to look."""

    _stopgap: Term | None = None
    """An upper end that stands only until there is time to look for a fair one."""

    def adopt(self, other: Estimate) -> None:
        """Take whichever ends of another estimate are better."""
        if other.closed:
            self._update(other)
        if order_of(other.high, self.estimate.high) == 1:
            self._update(replace(self.estimate, high=other.high))
        if isinstance(other.low, Term) and order_of(self.estimate.low, other.low) == 1:
            self.best, self.named = approximately(other.low).mid(), False
            self._update(replace(self.estimate, low=other.low, evidence=other.evidence))

    def run(self, most: Effort, composed: Callable[[], Estimate]) -> None:
        self._covered: set[tuple[Term, int]] = set()
        if self.estimate.closed or self._kinks():
            return
        self._explore(list(itertools.islice(self.sampler.points(), 1 if self._is_constant() else None)), quick=True)
        held = self.question.f.free
        is_boxed, is_simple = self._is_boxed(), len(self.sampler.parts) <= _SIMPLE or len(held) == 1
        if most is HEAVY and all(self.domain.span(name).bounded for name in held):
            self._at_once()
        if not is_simple:
            self.adopt(composed())
        if most is HEAVY and self._is_vast():
            most = LIGHT
        if is_boxed and not is_simple:
            self._by_boxes(_COVERS[:1])
        elif self._is_plain() and self._exactly(LIGHT):
            return
        elif len(held) > 1:
            self.adopt(composed())
        if len(self.sampler.parts) > 60:  # What follows is slow, and may not end in time.
            self._loosely(LIGHT, steps=0)
        if not (is_boxed and self._is_tight() and self.named):
            self._explore(list(self.sampler.points(thorough=True)), quick=False)
        if is_boxed:
            self._by_boxes(_COVERS if most is HEAVY else _COVERS[:1])
        for effort in () if is_boxed and self._is_tight() else EFFORTS[: EFFORTS.index(most) + 1]:
            for _ in range(3):
                before = self.best
                if self._closely(effort):
                    break
                if not self._follow_hints(before):
                    break
            if not self._is_tight():
                self.adopt(composed())
            if self._is_tight():
                break
            if effort is not HEAVY:
                self._loosely(effort, steps=0 if effort is LIGHT else 4)
        if is_simple or not is_boxed or (self.question.f.degree and len(self.sampler.parts) <= 2 * _SIMPLE):
            self._exactly(MEDIUM if most is not LIGHT and self._is_plain() else LIGHT)
        elif self._is_plain() and (self.question.f.degree or len(self.sampler.parts) <= 2 * _SIMPLE):
            self._exactly(LIGHT)

    def _follow_hints(self, before: arb) -> bool:
        """A failed proof shows where the function may curve more than we thought. True if it does."""
        for start in list(with_hints(self.sampler, self.search.hints))[:2]:
            self._settle(*climb(self.surveyor.score, self.sampler, start))
        return bool(self.best > before + abs(before) * arb(2) ** -40)

    def _is_vast(self) -> bool:
        """Whether there is an upper end already, and no hope that intervals improve on it."""
        unbounded = [name for name in self.sampler.names if not self.domain.span(name).bounded]
        return len(unbounded) >= 3 and isinstance(self.estimate.high, Term) and len(self.sampler.parts) > 2 * _SIMPLE

    def _is_boxed(self) -> bool:
        """Whether the Hessian ties a few variables together on a closed box, and has no kink there."""
        names, spans = self.sampler.names, self.domain.spans.values()
        is_box = len(spans) == len(names) and all(s.bounded and not (s.low_open or s.high_open) for s in spans)
        if not is_box or self.domain.others or not 2 <= len(self.surveyor.axes) == len(names) <= 6:
            return False
        return len(blocks(self.surveyor.hessian)) == 1 and first_test(self.question.f, names) is None

    def _by_boxes(self, covers: Sequence[tuple[Fraction, int]]) -> None:
        """Intervals on small pieces, with none of the prover's other tactics in the way."""
        for margin, work in covers:
            for _ in range(6):
                if self._is_tight() or not is_moderate(before := self.best):
                    return
                beta = beyond(before, margin, 1)
                if order_of(beta, self.estimate.high) != 1 or (beta, work) in self._covered:
                    break
                self._covered.add((beta, work))
                if self._is_covered(beta, work):
                    self._try(beta, MEDIUM)
                    break
                if not self._follow_hints(before):
                    break

    def _is_covered(self, beta: Term, work: int) -> bool:
        """Whether a cover shows the Hessian to be at most β. The search then knows what follows from that."""
        goal = self.question.at_most(beta)
        convex = Convex(goal.term, goal.variables, self.domain)
        if not by_boxes(self.search, premises(convex, Hessian())[0], work):  # type: ignore[arg-type]
            return False
        self.search.learn(*filter(None, [self.search.by(convex, Hessian(), MEDIUM)]))
        return True

    def _is_plain(self) -> bool:
        low = self.estimate.low
        return not isinstance(low, Term) or sum(1 for _ in subterms(low)) <= _PLAIN

    def _is_tight(self) -> bool:
        high, room = self.estimate.high, abs(self.best) * arb(2) ** -30
        return self.estimate.closed or (isinstance(high, Term) and bool(approximately(high) - self.best <= room))

    def _try(self, beta: Term, effort: Effort) -> bool:
        high = self.estimate.high
        if isinstance(high, Term) and sign(high - beta) != 1:
            return high is beta
        proof = self.search.prove(self.question.at_most(beta), effort)
        if proof is not None:
            self._update(replace(self.estimate, high=beta))
        return proof is not None

    def _exactly(self, effort: Effort) -> bool:
        """Try to prove that the lower end is the answer."""
        low = self.estimate.low
        return self.estimate.closed or (self.named and isinstance(low, Term) and self._try(low, effort))

    def _closely(self, effort: Effort) -> bool:
        """Try the lower end where that is cheap, and numbers just above it. True if the enclosure is then tight."""
        low = self.estimate.low
        if (
            self.estimate.closed
            or not isinstance(low, Term)
            or (effort is LIGHT and self._is_plain() and self._exactly(effort))
        ):
            return self.estimate.closed
        guess = None if self.named else self.ceiling or _round_number(self.best)
        margin = Fraction(1, 10**13 if len(self.question.f.free) == 1 else 5 * 10**9)
        near = [guess, beyond(size, margin, 1) if is_moderate(size := approximately(low)) else None]
        # Far out there is no room for intervals, and algebra does better with the exact number.
        bounded = all(self.question.domain.span(name).bounded for name in self.sampler.names)
        order = [*near, low if self.named else None] if bounded or not self._is_short() else [low, *near]
        return any(self._try(beta, effort) and self._is_tight() for beta in order if beta is not None)

    def _gershgorin(self) -> Term | None:
        """A little more than the largest row sum of the Hessian, by intervals on the whole domain."""
        rows = [[range_on(entry, self.question.domain) for entry in row] for row in self.surveyor.hessian]
        sums = [sum(e.high if i == j else e.magnitude().high for j, e in enumerate(row)) for i, row in enumerate(rows)]
        if not sums or not all(map(is_moderate, sums)):
            return None
        return beyond(max(arb(s).upper() for s in sums), Fraction(1, 100), 1)

    def _at_once(self) -> None:
        """On a bounded box, a finite upper end before any step that may use up the time."""
        if isinstance(self.estimate.high, Term) or self.estimate.closed or self._is_constant():
            return
        if self.domain.others or first_test(self.question.f, self.sampler.names) is not None:
            return
        beta = self._gershgorin() or (beyond(abs(self.best) + 1, Fraction(100), 1) if is_moderate(self.best) else None)
        with suppress(SymgdError, Unwieldy, Rejected):
            if beta is not None and self._is_covered(beta, _GLANCE) and self._try(beta, LIGHT):
                self._stopgap = beta

    def _loosely(self, effort: Effort, steps: int) -> None:
        """Any finite upper bound is worth having: it gives a safe step."""
        if self._is_tight():
            return
        crude = [beyond(self.best, Fraction(margin), 1) for margin in (1, 100)] if is_moderate(self.best) else []
        for beta in sorted(filter(None, [*crude, self._gershgorin()]), key=lambda beta: beta.value):
            if self.estimate.high not in (math.inf, self._stopgap) or self._try(beta, effort):
                break
        for margin in (Fraction(1, 4), Fraction(1, 20), Fraction(1, 10**3), Fraction(1, 10**6))[:steps]:
            high = self.estimate.high
            if not isinstance(high, Term) or not is_moderate(self.best):
                return
            if sign(high - (beta := beyond(self.best, margin, 1))) == 1 and not self._try(beta, effort):
                return


def _round_number(value: arb) -> Term | None:
    """A short fraction at or barely above a value, which may be the supremum that it approaches."""
    near = itertools.islice(roundings(value), 16)
    return next((x for x in near if -abs(value) * TIE <= approximately(x) - value <= abs(value) * arb(2) ** -34), None)
