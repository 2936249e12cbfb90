"""The descent inequality of SGD: E f(w − ηg) ≤ f(w) − η‖E g‖² + (βη²/2)·E‖g‖².

One step may go uphill. The inequality is about the mean of all the steps that could have been drawn.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

from flint import arb

from symgd.algebra.jets import total_degree
from symgd.core.balls import ball, precision
from symgd.core.coordinates import dot
from symgd.core.function import Function
from symgd.core.memory import remembered
from symgd.core.terms import Term
from symgd.kernel.descent.steps import Move, smooth_everywhere
from symgd.kernel.logic import Not
from symgd.kernel.models.evaluation import Evaluator, evaluator
from symgd.kernel.models.rows import Form
from symgd.kernel.theorems import Claim, Rule, require


@dataclass(frozen=True)
class MeanDescentLemma(Claim):
    """f is differentiable on all of ℝᵈ. The inequality holds for each w and η, and each random g with E g = ∇f(w)."""

    f: Function
    beta: Term
    public = True
    bulky = property(lambda self: self.f.bulky)


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class MeanOfSmooth(Rule):
    """Take the mean of f(w + d) ≤ f(w) + ∇f(w)ᵀd + β/2·‖d‖² over d = −ηg."""

    form: Form = Form()  # noqa: RUF009

    def premises(self, claim: MeanDescentLemma) -> list[Claim]:
        return smooth_everywhere(claim.f, claim.beta, self.form)


@dataclass(frozen=True)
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
        slopes, (value, *full) = (
            [row[1:] for row in found],
            (sum(parts) / len(found) for parts in zip(*found, strict=True)),
        )
        square = dot(full, full)
        # The mean of b independent draws has 1/b of the variance of one.
        moment = square + (sum(dot(g, g) for g in slopes) / len(slopes) - square) / batch
        right = value - eta * square + ball(beta) * eta * eta * moment / 2
        draws, left = 1 if is_quadratic(f) else batch, arb(0)
        for drawn in product(slopes, repeat=draws):
            landing = [x - eta * sum(parts) / draws for x, *parts in zip(w, *drawn, strict=True)]
            if (inside := f.meets(f.conditions, landing)) is False:
                return None, right
            left += f.value(landing) / len(slopes) ** draws if inside else arb.nan()
        if draws < batch:
            # A quadratic's mean exceeds its value at the mean by an amount that is linear in the variance.
            central = f.value([x - eta * part for x, part in zip(w, full, strict=True)])
            left = central + (left - central) / batch
        return left, right
