"""The descent lemma at given points, and its form for SGD: E f(w − ηg) ≤ f(w) − η‖E g‖² + (βη²/2)·E‖g‖².

Each point is exact and so is the step from it, so the rounding in a run cannot refute anything.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

from flint import arb

from symgd.algebra.jets import total_degree
from symgd.algebra.points import sign
from symgd.core.balls import ball, precision
from symgd.core.coordinates import Coordinate, as_ball, as_term, dot
from symgd.core.data import remembered
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.terms import Term, add
from symgd.kernel.descent.lemma import DescentLemma
from symgd.kernel.formulas.bends import is_number
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.formulas.regularity import satisfied
from symgd.kernel.logic import AtMost, Not
from symgd.kernel.models.evaluation import UNSETTLED, Evaluator, evaluator, is_narrow
from symgd.kernel.models.rows import Form, Score, doubtful
from symgd.kernel.theorems import Claim, Record, Rule, require

Survey = tuple[list[arb], arb, list[arb], arb]


class Move(Record):
    """The step from `point` along −g. Without a `slope`, g is the gradient, which must exist.

    A `slope` says what g is, as on a kink: terms in the variables and the columns, whose mean over the rows it is.
    """

    point: tuple[Coordinate, ...]
    size: Term
    slope: tuple[Term, ...] | None = None


class Descends(Claim):
    """For each move, f is defined at both ends, whatever its `on` is, and f(w − ηg) ≤ f(w) − (η/2)‖g‖²."""

    f: Function
    moves: tuple[Move, ...]
    public = bulky = True


class Outcome(NamedTuple):
    holds: bool | None
    method: Literal["balls", "Taylor", "exact"]


def precisions(bits: int) -> list[int]:
    """Near a minimiser the two sides differ by about ‖∇f‖², so they agree to twice the bits of the point."""
    return [(2 * bits + 64) * factor for factor in (1, 3, 12)]


def averaged(rows: Sequence[list[arb]]) -> list[arb]:
    return [sum(parts) / len(rows) for parts in zip(*rows, strict=True)]


class Auditor:
    """Decides the inequality for one move after another. It remembers each outcome, so a rule repeats no search."""

    def __init__(self, f: Evaluator, bits: int) -> None:
        self.f, self.precisions = f, precisions(bits)
        self.survey = lru_cache(3)(self._survey)
        self.decide = cache(self._decide)

    def _decide(self, move: Move) -> Outcome:
        known = None
        for bits in self.precisions:
            with precision(bits):
                require((size := as_ball(move.size)).is_finite(), "the size is not a number")
                if (known := self.survey(move.point, move.slope, bits)) is None:
                    continue
                w, value, slope, square = known
                landing = [x - size * part for x, part in zip(w, slope, strict=True)]
                if (inside := self.f.meets(self.f.conditions, landing)) is False:
                    return Outcome(False, "balls")
                margin = value - size * square / 2 - self.f.value(landing) if inside else arb.nan()
                if margin.is_finite() and (margin >= 0 or margin < 0):
                    return Outcome(bool(margin >= 0), "balls")
                # By Taylor's theorem the margin is η(gᵀ∇f − ‖g‖²/2 − η/2·gᵀ∇²f(z)g), in which f(w) has cancelled.
                if inside and size > 0 and (bend := self.f.bend(list(map(arb.union, w, landing)), slope)).is_finite():
                    rate = square if move.slope is None else dot(slope, self.f.first_order(w)[1:])
                    if 2 * rate - square - size * bend >= 0:
                        return Outcome(True, "Taylor")
        with suppress(*UNSETTLED):
            if known is not None:
                sides = self.exact_sides(move)
                side = -1 if sides is None else sign(sides[1] - sides[0])
                return Outcome(None if side is None else side >= 0, "exact")
        return Outcome(None, "exact")

    def exact_landing(self, move: Move) -> tuple[list[Term], list[Term]]:
        """Where a surveyed move ends, and its g."""
        f, w = self.f, list(map(as_term, move.point))
        slope = [f.exact_mean(part, w) for part in (f.slopes if move.slope is None else map(f.scaled, move.slope))]
        return [x - move.size * part for x, part in zip(w, slope, strict=True)], slope

    def exact_sides(self, move: Move) -> tuple[Term, Term] | None:
        """Both sides as constants, or None if f is undefined where the move ends."""
        f, (landing, slope) = self.f, self.exact_landing(move)
        if not f.exactly_meets(f.conditions, landing):
            return None
        before = f.exact_mean(f.whole, list(map(as_term, move.point)))
        return f.exact_mean(f.whole, landing), before - move.size * add(*(part**2 for part in slope)) / 2

    def _survey(self, point: tuple[Coordinate, ...], slope: tuple[Term, ...] | None, bits: int) -> Survey | None:
        """w, f(w), g and ‖g‖², if they are known to be defined."""
        with precision(bits), suppress(*UNSETTLED):
            f, w, values = self.f, self.f.balls(point), [arb.nan()]
            if slope is None and f.analytic(w):
                values = f.first_order(w)
            elif slope is not None and f.holds_at(f.conditions, point):
                require(len(slope) == len(w), "not a slope")
                terms = [f.whole, *map(f.scaled, slope)]
                if not is_narrow(values := f.mean(f.tape(terms), w)):
                    values = averaged(list(f.rows_at(terms, point)))
            if all(value.is_finite() for value in values):
                return w, values[0], values[1:], dot(values[1:], values[1:])
        return None


@remembered
def auditor(f: Function, bits: int, score: Score | None) -> Auditor:
    return Auditor(evaluator(f, score), bits)


class StepByStep(Rule):
    """Both sides are computed, for points of about so many bits. A refutation shows that the last move fails."""

    bits: int
    score: Score | None = None

    def premises(self, claim: Descends | Not[Descends]) -> list[Claim]:
        steps, wanted = (claim.of, False) if isinstance(claim, Not) else (claim, True)
        test, moves = auditor(steps.f, self.bits, self.score), steps.moves if wanted else steps.moves[-1:]
        require((moves or wanted) and all(test.decide(move).holds is wanted for move in moves), "not shown")
        return []


class FailingMove(Rule):
    """The descent lemma fails if it does from one start."""

    start: tuple[Coordinate, ...]

    def premises(self, claim: Not[DescentLemma]) -> list[Claim]:
        f = claim.of.f
        with precision(128):
            require(evaluator(f, None).holds_at(f.on.conditions, self.start), "not a start")
        return [Not(Descends(f, (Move(self.start, claim.of.size),)))]


class MeanDescentLemma(Claim):
    """f is differentiable on all of ℝᵈ. The inequality holds for each w and η, and each random g with E g = ∇f(w)."""

    f: Function
    beta: Term
    public = True


class DescendsInMean(Claim):
    """For each numbered move, f is defined at its start and wherever it may end, and the inequality holds.

    g is the mean slope of `batch` rows that are drawn uniformly, with replacement. A row's slope is the move's `slope`,
    or else the gradient of its loss plus the regularizer. In a size, t stands for the number of the move.
    """

    f: Function
    beta: Term
    batch: int
    moves: tuple[tuple[int, Move], ...]
    public = bulky = True


class EveryBatch(Rule):
    """Both sides are computed over all batches, at these bits for each move. A refutation is about the last move."""

    bits: tuple[int, ...]

    def premises(self, claim: DescendsInMean | Not[DescendsInMean]) -> list[Claim]:
        steps, wanted = (claim.of, False) if isinstance(claim, Not) else (claim, True)
        moves = steps.moves if wanted else steps.moves[-1:]
        require(len(moves) == len(self.bits) and (moves or wanted), "each move needs a precision")
        for move, bits in zip(moves, self.bits, strict=True):
            require(order(*sides(steps.f, steps.beta, steps.batch, move, bits)) is wanted, "not shown")
        return []


def order(left: arb | None, right: arb) -> bool | None:
    if left is None or not (left.is_finite() and right.is_finite()):
        return False if left is None else None
    return True if left <= right else False if left > right else None


def is_quadratic(f: Evaluator) -> bool:
    return not f.columns and not f.conditions and total_degree(f.whole, f.variables) in (0, 1, 2)


@remembered
def sides(function: Function, beta: Term, batch: int, step: tuple[int, Move], bits: int) -> tuple[arb | None, arb]:
    """The left side is None when f is undefined where some batch leads."""
    f, rows, (number, move) = evaluator(function, None), evaluator(function, None, True), step
    require(batch > 0 and not beta.free and move.size.free <= {"t"}, "not a number")
    with precision(bits):
        w, eta = f.balls(move.point), ball(move.size, {"t": arb(number)})
        if not (rows.analytic(w) if move.slope is None else rows.holds_at(rows.conditions, move.point)):
            return arb.nan(), arb.nan()
        terms = rows.slopes if move.slope is None else list(map(rows.scaled, move.slope))
        require(len(terms) == len(w), "not a slope")
        found = list(rows.rows_at([rows.whole, *terms], move.point))
        slopes, (value, *full) = [row[1:] for row in found], averaged(found)
        square = dot(full, full)
        # The mean of b independent draws has 1/b of the variance of one.
        moment = square + (sum(dot(g, g) for g in slopes) / len(slopes) - square) / batch
        right = value - eta * square + ball(beta) * eta * eta * moment / 2
        draws, left = 1 if is_quadratic(f) else batch, arb(0)
        for drawn in product(slopes, repeat=draws):
            landing = [x - eta * part for x, part in zip(w, averaged(drawn), strict=True)]
            if (inside := f.meets(f.conditions, landing)) is False:
                return None, right
            left += f.value(landing) / len(slopes) ** draws if inside else arb.nan()
        if draws < batch:
            # A quadratic's mean exceeds its value at the mean by an amount that is linear in the variance.
            central = f.value([x - eta * part for x, part in zip(w, full, strict=True)])
            left = central + (left - central) / batch
        return left, right


class SmoothEverywhere(Rule):
    """If f is β-smooth on all of ℝᵈ, f(w + d) ≤ f(w) + ∇f(w)ᵀd + β/2·‖d‖². Put d = −ηg, with β = 1/η or in the mean."""

    form: Form = Form()

    def premises(self, claim: DescentLemma | MeanDescentLemma) -> list[Claim]:
        f, beta = claim.f, claim.beta if isinstance(claim, MeanDescentLemma) else 1 / claim.size
        require(not f.parameters and not f.shapes and not Domain(f.conditions).kinds, "not a function of numbers alone")
        require(isinstance(claim, MeanDescentLemma) or (is_number(claim.size) and sign(beta) == 1), "not a step")
        needs = satisfied(doubtful(f.conditions), Domain())
        return [AtMost(Beta(replace(f, on=Domain())), beta), *needs, *(self.form.defined(f) if f.mean else ())]
