"""How far a point is from the minimum, and how far it may still be after some steps of descent."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb

from symgd.algebra.tape import Tape
from symgd.core.atoms import sqrt
from symgd.core.balls import Coordinate, as_ball, ball, dot, precision, to_ball
from symgd.core.data import remembered
from symgd.core.function import Function
from symgd.core.terms import ZERO, Term, add
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.models.curvature import SmoothRows
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.minimisers import MinimiserNear, convex_by, unconstrained
from symgd.kernel.models.rows import Score
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Compared, Quantity, Rule, require


class Offset(Quantity):
    """It is ∞ if the point is outside f's domain."""

    f: Function
    point: tuple[Coordinate, ...]
    never_negative = bulky = True


class Gap(Offset):
    """f at the point, less the infimum of f."""


class Distance(Offset):
    """From the point to the nearest minimiser of f."""


class GapAfter(Offset):
    """The largest gap after exact steps from the point that stay in the domain and obey the descent lemma; or 0.

    Each step is against a subgradient. `sizes` holds each size with how often it is taken, in any order.
    """

    sizes: tuple[tuple[Term, int], ...]


class MeanGapAfter(Offset):
    """The mean gap after so many exact steps of SGD from the point. Step t has the size `schedule`, a term in t."""

    schedule: Term
    batch: int
    steps: int


def _require_end(claim: Compared[Any], enclosure: Callable[[Any], arb | Term], bits: int) -> None:
    with precision(bits):
        if (exact := enclosure(claim.of)) is not claim.value:
            value, end = as_ball(exact), as_ball(claim.value)
            require(value.is_finite() and end.is_finite(), "not a number")
            require(value <= end if isinstance(claim, AtMost) else end <= value, "not an end")


def _length(vector: list[arb]) -> arb:
    ends = ([part.abs_lower() for part in vector], [part.abs_upper() for part in vector])
    low, high = (dot(end, end).sqrt() for end in ends)
    return low.union(high)


@remembered
def _value(f: Function, score: Score | None, point: tuple[Coordinate, ...], radius: Fraction, bits: int) -> arb:
    at = evaluator(f, score)
    return at.value([x + arb(0, to_ball(radius).abs_upper()) for x in at.balls(point)])


class FromMinimiser(Rule):
    """Measured from a located minimiser. A distance from below needs it alone, as it is if `mu` is not 0."""

    near: MinimiserNear
    bits: int
    mu: Term = ZERO
    score: Score | None = None

    def premises(self, claim: AtMost[Gap | Distance] | AtLeast[Gap | Distance]) -> list[Claim]:
        _require_end(claim, self.enclosure, self.bits)
        if isinstance(claim, AtMost) or isinstance(claim.of, Gap) or self.near.alone:
            return [self.near]
        require(self.mu is not ZERO, "another minimiser may be nearer")
        return [self.near, convex_by(claim.of.f, self.mu)]

    def enclosure(self, offset: Offset) -> arb | Term:
        f, near, at = offset.f, self.near, evaluator(offset.f, self.score)
        require(near.f == f and at.holds_at((*at.conditions, *f.on.conditions), offset.point), "outside the domain")
        if isinstance(offset, Distance):
            if not near.radius and all(isinstance(x, Term) for x in (*offset.point, *near.centre)):
                return sqrt(add(*(part**2 for part in map(operator.sub, offset.point, near.centre))))
            return _length([x - z for x, z in zip(at.balls(offset.point), near.box(), strict=True)])
        here = _value(f, self.score, offset.point, Fraction(0), self.bits)
        return here - _value(f, self.score, near.centre, near.radius, self.bits)


class FromSlope(Rule):
    """If f is μ-strongly convex on all of ℝᵈ, the distance is at most ‖∇f‖/μ and the gap at most ‖∇f‖²/(2μ)."""

    mu: Term
    bits: int
    score: Score | None = None

    def premises(self, claim: AtMost[Gap | Distance]) -> list[Claim]:
        strong = convex_by(claim.of.f, self.mu)
        _require_end(claim, self.enclosure, self.bits)
        return [strong]

    def enclosure(self, offset: Offset) -> arb:
        slope = _steepness(offset.f, self.score, offset.point, self.bits)
        return slope / ball(self.mu) * (slope / 2 if isinstance(offset, Gap) else 1)


@remembered
def _steepness(f: Function, score: Score | None, point: tuple[Coordinate, ...], bits: int) -> arb:
    at = evaluator(f, score)
    require(unconstrained(f) and at.analytic(w := at.balls(point)), "f may have no gradient")
    return _length(at.first_order(w)[1:])


class Telescoped(Rule):
    """For a convex f, the gap is at most R²/(2Ση), and at most Π(1 − ημ) times the first. R is the first distance."""

    gap: Term
    distance: Term
    mu: Term
    bits: int

    def premises(self, claim: AtMost[GapAfter]) -> list[Claim]:
        f, start, convex = claim.of.f, claim.of.point, convex_by(claim.of.f, self.mu)
        _require_end(claim, self.enclosure, self.bits)
        return [AtMost(Gap(f, start), self.gap), AtMost(Distance(f, start), self.distance), convex]

    def enclosure(self, after: GapAfter) -> arb | Term:
        require(all(as_ball(size) > 0 and count >= 0 for size, count in after.sizes), "not a step")
        gap = math.prod((ball(1 - size * self.mu).abs_upper() ** k for size, k in after.sizes), start=as_ball(self.gap))
        total = add(*(size * count for size, count in after.sizes))
        return plain if total is not ZERO and as_ball(plain := self.distance**2 / (2 * total)) < gap else gap


class Contracted(Rule):
    """SGD's mean gap is at most β/2·E‖w − w*‖², when every row is convex and L-smooth, with L the `row_beta`.

    Then E‖g‖² ≤ 2L·∇fᵀ(w − w*) + 2σ², where σ² is E‖g‖² at w*, and ∇fᵀ(w − w*) lies between μ and β times ‖w − w*‖². So
    a step multiplies E‖w − w*‖² by at most 1 − 2η(1 − ηL)·(μ or β), and adds 2η²σ².
    """

    near: MinimiserNear
    beta: Term
    mu: Term
    row_beta: Fraction
    bits: int

    def premises(self, claim: AtMost[MeanGapAfter]) -> list[Claim]:
        f, convex = claim.of.f, convex_by(claim.of.f, self.mu)
        _require_end(claim, self.enclosure, self.bits)
        return [self.near, AtMost(Beta(f), self.beta), convex, SmoothRows(f, self.row_beta)]

    def enclosure(self, after: MeanGapAfter) -> arb:
        require(self.near.f == after.f and not after.f.on.conditions and not self.beta.free, "another function")
        require(after.schedule.free <= {"t"} and after.batch > 0 and after.steps >= 0, "not a run")
        mu, beta, steepest = ball(self.mu), ball(self.beta), to_ball(self.row_beta)
        schedule = Tape([after.schedule], ["t"])
        noise, known = _course(self.near, replace(after, steps=0), self.beta, self.mu, self.row_beta, self.bits)
        for t in range(len(known), after.steps + 1):
            (eta,) = schedule([arb(t)])
            pull = 2 * eta * (1 - eta * steepest)
            known.append(((1 - (pull * mu).min(pull * beta)) * known[-1] + 2 * eta * eta * noise).upper())
        return beta * known[after.steps] / 2


@remembered
def _course(near: MinimiserNear, run: MeanGapAfter, *constants: object) -> tuple[arb, list[arb]]:
    """σ², and the bounds on E‖w − w*‖² after 0, 1, 2... steps. The caller adds to those as far as it needs them."""
    rows, box = evaluator(run.f, None, True), near.box()
    require(rows.analytic(box), "a row may have no gradient")
    noise = sum(dot(g, g) for g in (rows.tape(rows.slopes)([*box, *row]) for row in rows.rows()))
    distance = _length([x - z for x, z in zip(rows.balls(run.point), box, strict=True)])
    return noise / (rows.size * run.batch), [(distance * distance).upper()]
