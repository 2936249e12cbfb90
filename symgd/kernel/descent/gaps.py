"""How far a point is from the minimum, and how far it may still be after some steps of descent."""

from fractions import Fraction
from typing import Any

from flint import arb

from symgd.algebra.tape import Tape
from symgd.core.balls import ball, precision, to_ball
from symgd.core.coordinates import Coordinate, dot
from symgd.core.data import remembered
from symgd.core.function import Function
from symgd.core.terms import ZERO, Term
from symgd.kernel.descent.hypotheses import MinimiserNear, SmoothRows, convex_by, unconstrained
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.logic import AtLeast, AtMost, Compared, Quantity
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.rows import Score
from symgd.kernel.theorems import Claim, Rule, require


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


def _require_end(claim: Compared[Any], value: arb, bits: int) -> None:
    with precision(bits):
        end = ball(claim.value) if isinstance(claim.value, Term) and not claim.value.free else arb.nan()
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
        _require_end(claim, self.enclosure(claim.of), self.bits)
        if isinstance(claim, AtMost) or isinstance(claim.of, Gap) or self.near.alone:
            return [self.near]
        require(self.mu is not ZERO, "another minimiser may be nearer")
        return [self.near, convex_by(claim.of.f, self.mu)]

    def enclosure(self, offset: Offset) -> arb:
        f, near, at = offset.f, self.near, evaluator(offset.f, self.score)
        with precision(self.bits):
            require(near.f == f and at.holds_at((*at.conditions, *at.on), offset.point), "outside the domain")
            if isinstance(offset, Gap):
                here = _value(f, self.score, offset.point, Fraction(0), self.bits)
                return here - _value(f, self.score, near.centre, near.radius, self.bits)
            require(len(near.centre) == len(offset.point), "not a point")
            return _length([x - z for x, z in zip(at.balls(offset.point), near.box(), strict=True)])


class FromSlope(Rule):
    """If f is μ-strongly convex on all of ℝᵈ, the distance is at most ‖∇f‖/μ and the gap at most ‖∇f‖²/(2μ)."""

    mu: Term
    bits: int
    score: Score | None = None

    def premises(self, claim: AtMost[Gap | Distance]) -> list[Claim]:
        strong = convex_by(claim.of.f, self.mu)
        _require_end(claim, self.enclosure(claim.of), self.bits)
        return [strong]

    def enclosure(self, offset: Offset) -> arb:
        with precision(self.bits):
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
        _require_end(claim, self.enclosure(claim.of), self.bits)
        return [AtMost(Gap(f, start), self.gap), AtMost(Distance(f, start), self.distance), convex]

    def enclosure(self, after: GapAfter) -> arb:
        require(not any(term.free for term in (self.gap, self.distance, *dict(after.sizes))), "not a number")
        with precision(self.bits):
            gap, distance, total = ball(self.gap), ball(self.distance), arb(0)
            for size, count in after.sizes:
                require(ball(size) > 0 and count >= 0, "not a step")
                total += ball(size) * count
                gap *= ball(1 - size * self.mu).abs_upper() ** count
            return gap.upper().min((distance * distance / (2 * total)).upper()) if total > 0 else gap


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
        _require_end(claim, self.enclosure(claim.of), self.bits)
        return [self.near, AtMost(Beta(f), self.beta), convex, SmoothRows(f, self.row_beta)]

    def enclosure(self, after: MeanGapAfter) -> arb:
        f, near = after.f, self.near
        require(near.f == f and not f.on.conditions and not self.beta.free, "another function")
        require(after.schedule.free <= {"t"} and after.batch > 0 and after.steps >= 0, "not a run")
        with precision(self.bits):
            mu, beta, steepest = ball(self.mu), ball(self.beta), to_ball(self.row_beta)
            key = (
                near.centre,
                near.radius,
                after.point,
                after.schedule,
                after.batch,
                self.beta,
                self.mu,
                self.row_beta,
            )
            if not (known := _course(f, self.bits, key)):
                rows, box = evaluator(f, None, True), near.box()
                require(len(box) == len(start := rows.balls(after.point)) and rows.analytic(box), "not clear")
                noise = sum(dot(g, g) for g in (rows.tape(rows.slopes)([*box, *row]) for row in rows.rows()))
                distance = _length([x - z for x, z in zip(start, box, strict=True)])
                known += [noise / (rows.size * after.batch), (distance * distance).upper()]
            schedule = Tape([after.schedule], ["t"])
            for t in range(len(known) - 1, after.steps + 1):
                (eta,) = schedule([arb(t)])
                pull = 2 * eta * (1 - eta * steepest)
                known.append(((1 - (pull * mu).min(pull * beta)) * known[-1] + 2 * eta * eta * known[0]).upper())
            return beta * known[after.steps + 1] / 2


@remembered
def _course(f: Function, bits: int, key: object) -> list[arb]:
    """σ², and then the bounds on E‖w − w*‖² after 0, 1, 2... steps, as far as they have been needed."""
    return []
