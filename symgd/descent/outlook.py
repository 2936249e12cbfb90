"""What the convergence theorems promise for a run, beside what it achieved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import sympy

from symgd.descent.numbers import brief, real, rounded
from symgd.results.bound import Bound
from symgd.results.display import Drawn, Picture
from symgd.results.ends import finite
from symgd.results.verdict import Status, Verdict
from symgd.wording.decimals import decimal
from symgd.wording.text import joined, say

CONVEX, SMOOTH, ATTAINED = say("$f$ is convex"), say("$f$ is $β$-smooth"), say("$f$ has a minimiser")
SMALL_STEP = say("the step is at most $1/β$")
STRONGLY_CONVEX, SMOOTH_ROWS = say("$f$ is $μ$-strongly convex"), "each row's loss is convex and smooth"
DESCENDS, SCHEDULE = "every step obeys the descent lemma", say("$Σ η = ∞$ and $Σ η² < ∞$")
GAP = say("$f(w) − min f$")


@dataclass(frozen=True)
class Sample:
    """f(w) − min f after some steps, as observed and as guaranteed."""

    steps: int
    observed: Bound | None
    guaranteed: Bound | None


@dataclass(frozen=True, repr=False)
class Convergence(Drawn):
    """w is the run's last point and w* a minimiser. What could not be certified is None."""

    theorem: str
    steps: int
    hypotheses: Mapping[str, Verdict]
    guaranteed_gap: Bound | None = None
    """What the theorem allows f(w) − min f to be, in exact arithmetic; for SGD, its mean over all draws."""
    observed_gap: Bound | None = None
    distance: Bound | None = None
    beta: Bound | None = None
    mu: Bound | None = None
    steps_needed: int | None = None
    """If μ > 0 and the theorem applies, the steps that are sure to bring the start a million times nearer to w*."""
    out_of_reach: bool = False
    """The run is not that near, and `steps_needed` is more than any run can take."""
    short_step: bool = False
    """`steps_needed` is for the run's own step, which is under half of 1/β."""
    history: tuple[Sample, ...] = ()
    """The gap at the steps that were asked for."""
    picture: Picture | None = field(default=None, compare=False)

    @property
    def applies(self) -> bool:
        """Whether every hypothesis is proved."""
        return all(verdict.status is Status.PROVED for verdict in self.hypotheses.values())

    def explain(self) -> str:
        return joined("\n", self._lines())

    __str__ = explain

    def __repr__(self) -> str:
        return f"<convergence: {'; '.join(f'{name}: {v.status}' for name, v in self.hypotheses.items())}>"

    def _lines(self) -> Iterator[str]:
        yield self.theorem
        for name, verdict in self.hypotheses.items():
            constant = self.beta if name == SMOOTH else self.mu if name == STRONGLY_CONVEX else None
            why = (
                verdict.reasons[0]
                if verdict.reasons and verdict.status is not Status.PROVED
                else constant and constant.line
            )
            yield say("  {}: {}{}", name, verdict.status, say(" ({})", why) if why else "")
        if not self.applies:
            yield "Not every hypothesis is proved, so the theorem promises nothing of the limit."
        gaps = [
            say("{} ${}$", label, _size(gap))
            for label, gap in (("guaranteed", self.guaranteed_gap), ("observed", self.observed_gap))
            if gap
        ]
        if gaps:
            yield say("After {:,} step{}, {}: {}.", self.steps, "s" * (self.steps != 1), GAP, joined(", ", gaps))
        if self.guaranteed_gap and self.observed_gap and self.observed_gap.lower > self.guaranteed_gap.upper:
            bounded = "the mean over all draws" if SCHEDULE in self.hypotheses else "exact steps, and the run rounds"
            yield f"The guarantee is for {bounded}."
        if self.distance:
            yield say("Distance from the last point to the minimiser: ${}$.", _size(self.distance))
        if self.steps_needed and self.beta and self.mu and self.steps_needed > self.steps:
            condition = _number(self.beta.upper / self.mu.lower)
            cause = "The minimiser is out of reach of gradient descent: " if self.out_of_reach else ""
            needed = _number(sympy.Integer(self.steps_needed))
            step = say(" and the step is well below $1/β$") * self.short_step
            yield say(
                "{}$β/μ = {}${}, so coming a million times nearer may take ${}$ steps.", cause, condition, step, needed
            )


def _number(value: sympy.Expr) -> str:
    return "∞" if (term := finite(value)) is None else brief(real(rounded(term, 64), 15))


def _size(bound: Bound) -> str:
    low, high = _number(bound.lower), _number(bound.upper)
    upper = finite(bound.upper)
    return high if low == high else f"≤ {high if upper is None else decimal(upper, 3, side=1)}"
