"""The descent lemma at given points: f(w − η∇f(w)) ≤ f(w) − (η/2)‖∇f(w)‖².

Each point is exact and so is the step from it, so the rounding in a run cannot refute anything.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import sympy
from flint import arb

from symgd.algebra.points import sign
from symgd.core.balls import ball, precision
from symgd.core.budget import Budget
from symgd.core.conditions import Condition
from symgd.core.coordinates import Coordinate, as_ball, as_term, dot
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.terms import Term, add
from symgd.descent.landscape import Enclosures, Landscape
from symgd.results.bound import Bound
from symgd.results.ends import finite
from symgd.results.verdict import Point, Status, Verdict, Witness
from symgd.symbolic.conversion import to_sympy
from symgd.wording.balls import about, approximately
from symgd.wording.phrases import shown

LEFT, RIGHT = "f(w − η∇f(w))", "f(w) − (η/2)‖∇f(w)‖²"
_BALLS, _TAYLOR, _EXACT = "in ball arithmetic", "by Taylor's theorem along the step", "exactly"
_UNSETTLED = (DomainError, LimitError, Undecided)


def _is_narrow(value: arb, bits: int) -> bool:
    return bool(value.rad() < (1 + abs(value)) * arb((1, -bits)))


class DescentLemma:
    """Decides the inequality at one point after another. It fails where the step lands outside `required`."""

    def __init__(self, landscape: Landscape, bits: int, required: tuple[Condition, ...] = ()) -> None:
        self.f = Enclosures(landscape)
        self._defined = landscape.conditions
        self._required = (*landscape.conditions, *required)
        # Near a minimiser the two sides differ by about ‖∇f‖², so they agree to twice the bits of the point.
        self._precisions = [(2 * bits + 64) * factor for factor in (1, 3, 12)]
        # Backtracking tries several steps from one point.
        self._at = lru_cache(len(self._precisions))(self._survey)

    def decide(self, point: Sequence[Coordinate], eta: Term) -> tuple[bool | None, str]:
        """Whether it holds for the positive step `eta`, and how that was found."""
        for bits in self._precisions:
            with precision(bits):
                if (known := self._at(tuple(point), bits)) is None:
                    continue
                (w, value, slope, square), size = known, ball(eta)
                landing = [x - size * part for x, part in zip(w, slope, strict=True)]
                inside = self.f.meets(self._required, landing)
                if inside is False:
                    return False, _BALLS
                if inside:
                    margin = value - size * square / 2 - self.f.value(landing)
                    if margin.is_finite() and (margin >= 0 or margin < 0):
                        return bool(margin >= 0), _BALLS
                    # The margin is (η/2)(‖∇f‖² − η∇fᵀ∇²f(z)∇f) for some z on the step, in which f(w) has cancelled.
                    bend = self.f.bend(list(map(arb.union, w, landing)), slope)
                    if bend.is_finite() and square - size * bend >= 0:
                        return True, _TAYLOR
        with suppress(*_UNSETTLED):
            sides = self.exact_sides(point, eta)
            side = -1 if sides is None else sign(sides[1] - sides[0])
            return None if side is None else side >= 0, _EXACT
        return None, _EXACT

    def exact_sides(self, point: Sequence[Coordinate], eta: Term) -> tuple[Term, Term] | None:
        """Both sides as constants, or None if the step lands outside."""
        landscape, w = self.f.landscape, list(map(as_term, point))
        if not landscape.exactly_meets(self._defined, w):
            raise DomainError("f is undefined at the point")
        slope = landscape.exact_gradient(w)
        landing = [x - eta * part for x, part in zip(w, slope, strict=True)]
        if not landscape.exactly_meets(self._required, landing):
            return None
        promised = landscape.exact_mean(self.f.whole, w) - eta * add(*(part**2 for part in slope)) / 2
        return landscape.exact_mean(self.f.whole, landing), promised

    def failure(self, point: Sequence[Coordinate], eta: Term) -> tuple[str, dict[str, sympy.Basic]]:
        """A sentence and the values that show a failure that `decide` found."""
        values: dict[str, sympy.Basic] = {}
        if self.leaves(point, eta):
            return "f is undefined at w − η∇f(w).", values
        sides = None
        with suppress(*_UNSETTLED):
            if (sides := self.exact_sides(point, eta)) is not None:
                values = {LEFT: to_sympy(sides[0]), RIGHT: to_sympy(sides[1])}
        with precision(self._precisions[-1]):
            size, known = ball(eta), self._at(tuple(point), self._precisions[-1])
            assert known is not None
            _, value, _, square = known
            left, right = self.f.value(self._landing(point, eta)), value - size * square / 2
            if sides is not None:
                left, right = map(ball, sides)
            excess = approximately(left - right, 3)
            return f"{LEFT} = {approximately(left)} exceeds {RIGHT} = {approximately(right)} by {excess}.", values

    def leaves(self, point: Sequence[Coordinate], eta: Term) -> bool:
        """Whether the step is known to land outside."""
        with precision(self._precisions[-1]):
            inside = self.f.meets(self._required, self._landing(point, eta))
        with suppress(*_UNSETTLED):
            return self.exact_sides(point, eta) is None if inside is None else not inside
        return False

    def on_seam(self, point: Sequence[Coordinate]) -> bool:
        with precision(self._precisions[0]):
            return self.f.on_kink(list(map(as_ball, point)))

    def _survey(self, point: tuple[Coordinate, ...], bits: int) -> tuple[list[arb], arb, list[arb], arb] | None:
        """w, f(w), ∇f(w) and ‖∇f(w)‖², if f is known to be defined there."""
        with precision(bits):
            f, w = self.f, list(map(as_ball, point))
            value, slope = f.value(w), f.gradient(w)
            # On a tie or a filled-in 0/0 that balls cannot see through, they are wide or not finite.
            square = dot(slope, slope)
            sharp = (both := value + square).is_finite() and (not f.landscape.kinked or _is_narrow(both, bits // 2))
            if not (sharp and point != f.landscape.rest and f.meets(self._defined, w)):
                try:
                    value, slope = f.value_at(point), f.gradient_at(point)
                except _UNSETTLED:
                    return None
                square = dot(slope, slope)
            return w, value, slope, square

    def _landing(self, point: Sequence[Coordinate], eta: Term) -> list[arb]:
        if (known := self._at(tuple(point), self._precisions[-1])) is None:
            return [arb.nan()] * len(point)
        return [x - ball(eta) * part for x, part in zip(known[0], known[2], strict=True)]


class Vetted:
    """The steps of one run that obeyed the lemma before they were taken. Step t had the size 2^exponents[t − 1]."""

    def __init__(self) -> None:
        self.exponents: list[int] = []
        self._last: object = None

    def take(self, lemma: DescentLemma, t: int, point: tuple[Coordinate, ...], exponent: int) -> bool | None:
        """Record step t, in place of any from t on, if the lemma holds for it. None means undecided."""
        if (point, exponent) != self._last and not (truth := lemma.decide(point, as_term((1, exponent)))[0]):
            return truth
        self.exponents[t - 1 :], self._last = [exponent], (point, exponent)
        return True

    def verdict(self, taken: int) -> Verdict:
        assert taken <= len(self.exponents)
        reason = "Backtracking took each step only after the exact step had passed this test."
        return Verdict(Status.PROVED, claim(taken), (reason,))


def witness(landscape: Landscape, point: Sequence[Coordinate], values: dict[str, sympy.Basic]) -> Witness:
    exact = Point.of(dict(zip(landscape.variables, map(as_term, point), strict=True)))
    return Witness([exact], values=values)


def claim(steps: int) -> str:
    return f"the descent lemma, {LEFT} ≤ {RIGHT}, at every step of the run ({steps:,})"


def audit(
    budget: Budget, landscape: Landscape, bits: int, steps: Sequence[tuple[tuple[Coordinate, ...], Term]], taken: int
) -> Verdict:
    """The lemma for each (point, η). One beyond the `taken` is the step that ended the run; it can only refute."""
    lemma, stated = DescentLemma(landscape, bits), claim(taken)
    kinked = landscape.kinked
    decided: dict[tuple[tuple[Coordinate, ...], Term], tuple[bool | None, str]] = {}
    methods: Counter[str] = Counter()
    notes: list[str] = []
    open_steps = []
    for t, step in enumerate(steps, 1):
        budget.check()
        if step not in decided:
            decided[step] = lemma.decide(*step)
            if kinked and not notes and lemma.on_seam(step[0]):
                notes.append(f"Step {t} starts where pieces of f meet; at a kink, ∇f is the slope that the run used.")
        truth, method = decided[step]
        if truth is False:
            sentence, values = lemma.failure(*step)
            which = f"step {t}" if t <= taken else f"step {t}, which ended the run"
            where = f"It fails at {which}, from {about(landscape.variables, step[0])} with η = {shown(step[1])}:"
            found = witness(landscape, step[0], {"step": sympy.Integer(t), "η": to_sympy(step[1]), **values})
            return Verdict(Status.REFUTED, stated, (where, sentence, *notes), found)
        if truth is None and t <= max(taken, 1):
            open_steps.append(t)
        elif t <= taken:
            methods[method] += 1
        if t % 1000 == 0 and not open_steps:
            budget.offer(Verdict.unknown(stated, f"It holds up to step {t:,}, where time ran out; raise timeout."))
    if len(steps) < taken and not open_steps:
        return Verdict.unknown(stated, f"It holds up to step {len(steps):,}, where time ran out; raise timeout.")
    if open_steps:
        return Verdict.unknown(
            stated, f"Neither balls nor exact arithmetic could order the sides at step {open_steps[0]}."
        )
    how = ", ".join(f"{count:,} {method}" for method, count in methods.items())
    reason = f"The exact step from each iterate was checked: {how}." if taken else "The run took no step."
    return Verdict(Status.PROVED, stated, (reason, *notes))


def at_least(value: Term, bound: Bound) -> bool:
    """Whether the value is known to be no less than the quantity."""
    return any(end is not None and sign(value - end) in (0, 1) for end in map(finite, (bound.upper, bound.exact)))


def audit_by_smoothness(landscape: Landscape, smoothness: Bound, eta: Term, taken: int) -> Verdict | None:
    """The lemma at all points at once, from f's `smoothness`, if its domain is all of ℝᵈ and ηβ ≤ 1."""
    if not landscape.unconstrained or not at_least(1 / eta, smoothness):
        return None
    reason = f"f is smooth everywhere, with {smoothness} and η ≤ 1/β, so it holds from any point."
    return Verdict(Status.PROVED, claim(taken), (reason, *smoothness.reasons))
