"""How far a point is from the minimum, how far it may still be after some steps, and step sizes that converge.

The Robbins–Monro conditions on step sizes η(t), for t = 1, 2, 3..., are η > 0, Σ η = ∞ and Σ η² < ∞.
"""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from flint import arb

from symgd.algebra.intervals import range_on
from symgd.algebra.limits import FAR, Lead, T, is_summable, leading_term
from symgd.algebra.points import holds
from symgd.algebra.tape import Tape
from symgd.core.atoms import conditions_of, sqrt
from symgd.core.balls import Coordinate, as_ball, ball, dot, precision, to_ball
from symgd.core.domain import Condition, Domain, Span
from symgd.core.function import Function, remembered
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import PI, ZERO, Term, add, factors, mul, num, subterms, var
from symgd.kernel.formulas.bends import without_turns
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.properties import MinimiserNear, SmoothRows, convex_by, unconstrained
from symgd.kernel.models.rows import Score
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Compared, Not, Quantity, Rejected, Rule, require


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


class RobbinsMonro(Claim):
    """`step` is defined and positive at `name` = 1, 2, 3..., its sum diverges, and the sum of its squares converges."""

    step: Term
    name: str
    public = True

    def __post_init__(self) -> None:
        if not self.step.free <= {self.name}:
            raise ValueError("a schedule is a formula in the step number alone")

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (*conditions_of(self.step), Condition(self.step, ">"))

    @cached_property
    def leads(self) -> list[Lead]:
        """Of the odd and the even steps, if those differ. Every other term of a monotone series shares its fate."""
        terms = dict.fromkeys(at_parity(self.step, self.name, parity) for parity in (1, 0))
        return [_lead(substitute(term, {self.name: T})) for term in terms]

    def converges(self, power: int) -> bool:
        return all(lead.side == 0 or is_summable(lead.scale**power) for lead in self.leads)

    def diverges(self, power: int) -> bool:
        return any(lead.side and is_summable(lead.scale**power) is False for lead in self.leads)


class EveryStep(Claim):
    """The condition holds at each of `name` = 1, 2, 3... at which its term and its guards are defined."""

    condition: Condition
    name: str


class BothSums(Rule):
    """By comparison: the squares of all steps have a finite sum, and the odd or the even steps alone have none."""

    def premises(self, claim: RobbinsMonro) -> list[Claim]:
        require(claim.converges(2) and claim.diverges(1), "a sum is not as claimed")
        return [EveryStep(condition, claim.name) for condition in claim.conditions]


class SumFails(Rule):
    """By comparison: Σ η is finite or, without `summable`, Σ η² is infinite."""

    summable: bool

    def premises(self, claim: Not[RobbinsMonro]) -> list[Claim]:
        require(claim.of.converges(1) if self.summable else claim.of.diverges(2), "that sum may hold")
        return []


class BadStep(Rule):
    """A step that is undefined or not positive."""

    t: int

    def premises(self, claim: Not[RobbinsMonro]) -> list[Claim]:
        require(self.t >= 1 and not holds(claim.of.conditions, {claim.of.name: num(self.t)}), "a good step")
        return []


class OddAndEven(Rule):
    """Each whole number is the t-th odd one or the t-th even one."""

    def premises(self, claim: EveryStep) -> list[Claim]:
        return [self.half(claim, parity) for parity in (1, 0)]

    def half(self, claim: EveryStep, parity: int) -> EveryStep:
        name, place = claim.name, {claim.name: 2 * var(claim.name) - parity}
        return EveryStep(claim.condition.mapped(lambda term: substitute(at_parity(term, name, parity), place)), name)


class Stretches(Rule):
    """The whole numbers are cut before each of `starts`. A stretch is one good number, or has the sign all along."""

    starts: tuple[int, ...] = ()

    def premises(self, claim: EveryStep) -> Iterator[Sign]:
        c, name = claim.condition, claim.name
        for first, after in zip((1, *self.starts), (*self.starts, None), strict=True):
            if after != first + 1 or not holds([c], {name: num(first)}):
                span = Span(num(first), None if after is None else num(after - 1))
                yield Sign(c.term, c.relation, Domain((*span.conditions(name), *c.when)))


@lru_cache(maxsize=256)
def at_parity(term: Term, name: str, parity: int) -> Term:
    """The term for whole numbers of one parity, at which a wave such as cos(πt) is a constant."""

    def settled(part: Term) -> Term | None:
        if part.op not in ("sin", "cos") or PI not in subterms(part):
            return None
        return None if (value := without_turns(substitute(part, {name: 2 * T - parity}), Domain())).free else value

    return transform(term, settled)


def _lead(step: Term) -> Lead:
    """Where the step is defined. A factor that oscillates between two positive constants joins the coefficient."""
    waves = (f for f in factors(step) if any(t.op in ("sin", "cos") and t.free for t in subterms(f)))
    wave = mul(*(f for f in waves if (values := range_on(f, FAR)).bounded and values.low > 0))
    lead = leading_term(step / wave)
    if lead is None or not lead.scale.free <= T.free:
        raise Rejected("it has no leading term")
    return lead._replace(coefficient=lead.coefficient * wave)
