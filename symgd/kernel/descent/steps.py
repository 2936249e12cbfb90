"""The descent lemma at given points, and its form for SGD: E f(w − ηg) ≤ f(w) − η‖E g‖² + (βη²/2)·E‖g‖².

Each point is exact and so is the step from it, so the rounding in a run cannot refute anything.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from typing import Any, Literal

from flint import arb

from symgd.algebra.points import settled_sign, sign
from symgd.algebra.rings import total_degree
from symgd.core.balls import Coordinate, as_ball, as_term, ball, dot, precision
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

Method = Literal["balls", "Taylor", "exact"]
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


def order(left: arb | None, right: arb) -> bool | None:
    if left is None or not (left.is_finite() and right.is_finite()):
        return False if left is None else None
    return True if left <= right else False if left > right else None


def averaged(rows: Sequence[list[arb]]) -> list[arb]:
    return [sum(parts) / len(rows) for parts in zip(*rows, strict=True)]


class Auditor:
    """Tests the lemma for one move after another. It remembers each answer, so that the rule repeats no work."""

    def __init__(self, f: Evaluator) -> None:
        self.f, self.survey, self.holds = f, lru_cache(3)(self._survey), cache(self._holds)

    def _holds(self, move: Move, bits: int, method: Method) -> bool | None:
        with precision(bits):
            require((size := as_ball(move.size)).is_finite(), "the size is not a number")
            if (known := self.survey(move.point, move.slope, bits)) is None:
                return None
            if method == "exact":
                return (both := self.exact_sides(move)) is not None and settled_sign(both[1] - both[0]) >= 0
            f, (w, value, slope, square) = self.f, known
            landing = [x - size * part for x, part in zip(w, slope, strict=True)]
            if method == "balls":
                return f.meets(f.conditions, landing) and order(f.value(landing), value - size * square / 2)
            # By Taylor's theorem the margin is η(gᵀ∇f − ‖g‖²/2 − η/2·gᵀ∇²f(z)g), in which f(w) has cancelled.
            if not (size > 0 and (bend := f.bend(list(map(arb.union, w, landing)), slope)).is_finite()):
                return None
            rate = square if move.slope is None else dot(slope, f.first_order(w)[1:])
            return True if 2 * rate - square - size * bend >= 0 else None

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
def auditor(f: Function, score: Score | None) -> Auditor:
    return Auditor(evaluator(f, score))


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


class StepByStep(Rule):
    """Both sides are computed for each move, at so many bits and by some method. A refutation is of the last move."""

    ways: tuple[tuple[int, Method], ...]
    score: Score | None = None

    def premises(self, claim: Descends | DescendsInMean | Not[Descends | DescendsInMean]) -> list[Claim]:
        steps, wanted = (claim.of, False) if isinstance(claim, Not) else (claim, True)
        moves: Sequence[Any] = steps.moves if wanted else steps.moves[-1:]
        require(len(moves) == len(self.ways) and (moves or wanted), "each move needs a way")
        for move, (bits, method) in zip(moves, self.ways, strict=True):
            if isinstance(steps, Descends):
                require(auditor(steps.f, self.score).holds(move, bits, method) is wanted, "not shown")
            else:
                require(order(*sides(steps.f, steps.beta, steps.batch, move, bits)) is wanted, "not shown")
        return []


class FailingMove(Rule):
    """The descent lemma fails if it does from one start."""

    start: tuple[Coordinate, ...]

    def premises(self, claim: Not[DescentLemma]) -> list[Claim]:
        f = claim.of.f
        with precision(128):
            require(evaluator(f, None).holds_at(f.on.conditions, self.start), "not a start")
        return [Not(Descends(f, (Move(self.start, claim.of.size),)))]


class SmoothEverywhere(Rule):
    """If f is β-smooth on all of ℝᵈ, f(w + d) ≤ f(w) + ∇f(w)ᵀd + β/2·‖d‖². Put d = −ηg, with β = 1/η or in the mean."""

    form: Form = Form()

    def premises(self, claim: DescentLemma | MeanDescentLemma) -> list[Claim]:
        f, beta = claim.f, claim.beta if isinstance(claim, MeanDescentLemma) else 1 / claim.size
        require(not f.parameters and not f.shapes and not Domain(f.conditions).kinds, "not a function of numbers alone")
        require(isinstance(claim, MeanDescentLemma) or (is_number(claim.size) and sign(beta) == 1), "not a step")
        needs = satisfied(doubtful(f.conditions), Domain())
        return [AtMost(Beta(replace(f, on=Domain())), beta), *needs, *(self.form.defined(f) if f.mean else ())]
