"""The descent lemma, f(w − ηg) ≤ f(w) − η/2·‖g‖², and its form for SGD: from every start, or at given points.

Each point is exact and so is the step from it, so the rounding in a run cannot refute anything.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from typing import Any, Literal

from flint import arb

from symgd.algebra.derivatives import gradient
from symgd.algebra.points import holds, settled_sign, sign, value_at
from symgd.algebra.rings import total_degree
from symgd.core.balls import Coordinate, as_ball, as_term, ball, dot, precision
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import DomainError
from symgd.core.function import Function, remembered
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, add, var
from symgd.kernel.formulas import claims
from symgd.kernel.formulas.bends import is_number, require_analytic
from symgd.kernel.formulas.calculus import cells
from symgd.kernel.formulas.claims import Sign, analytic, defined, first_test, satisfied, settled, substituted
from symgd.kernel.formulas.curvature import Beta, Curvature
from symgd.kernel.models.evaluation import UNSETTLED, Evaluator, evaluator, is_narrow
from symgd.kernel.models.rows import Form, Score, doubtful
from symgd.kernel.theorems import AtMost, Claim, Not, Record, Rule, require

Method = Literal["balls", "Taylor", "exact"]
Survey = tuple[list[arb], arb, list[arb], arb]


class DescentLemma(Claim):
    """The step is positive. From each start f has a gradient, and the step ends where f is defined and low enough."""

    f: Function
    """The starts are the points of its domain. A step may leave its `on`."""
    size: Term
    public = True
    variables = property(lambda self: self.f.variables)
    conditions = property(lambda self: self.f.conditions)
    starts = property(lambda self: self.f.domain)

    def step(self, piece: Term) -> tuple[dict[str, Term], Term, Term]:
        """From a start where f equals the analytic `piece`: where the step ends, f there, and what is promised."""
        slopes = gradient(piece, self.variables)
        end = {name: var(name) - self.size * slope for name, slope in zip(self.variables, slopes, strict=True)}
        promised = piece - self.size / 2 * add(*(slope**2 for slope in slopes))
        try:
            return end, substitute(self.f.term, end), promised
        except DomainError:  # Every step ends where f is undefined, which `conditions` show.
            return end, promised, promised

    def pieces(self) -> tuple[list[tuple[Term, Domain]], list[Claim]]:
        """Analytic terms that have f's value and gradient on sets that cover the starts, and what shows it."""
        piece, goals = settled(self.f.term, self.starts), analytic(self.f.term, self.variables, self.starts)
        if first_test(self.f.term, self.variables) is None or not (goals or first_test(piece, self.variables)):
            return [(piece, self.starts)], [*goals]
        outer = Domain(tuple(c for c in self.starts.conditions if c.free.isdisjoint(self.variables)))
        # A differentiable function has, on the closure of a cell, the gradient of that cell's piece.
        found, regular = cells(self.f.term, self.variables, outer)
        require(len(found) <= 16, "too many kinks")
        smooth = claims.Differentiable(self.f.term, self.variables, outer)
        return [(cell.piece, cell.within(self.starts, ">=")) for cell in found], [smooth, *regular]


class Route(Rule):
    """By the theorem, if f is (1/η)-smooth on a convex set `smooth_on` that holds both ends; otherwise directly."""

    smooth_on: Domain | None = None
    cases: tuple[Term, Route, Route] | None = None
    """Instead: a test, and the routes for the starts at which it is ≥ 0 and ≤ 0."""

    def premises(self, lemma: DescentLemma) -> list[Claim]:
        require(lemma.f.is_written_out, "not a written-out formula")
        require(not Domain(lemma.conditions).kinds, "no proof shows that a step ends at a kind of number")
        goals: list[Claim] = [*defined(lemma.f.term, Domain(lemma.conditions))]
        if self.cases is not None:
            test, above, below = self.cases
            for side, part in ((test, above), (-test, below)):
                goals += part.premises(replace(lemma, f=replace(lemma.f, on=lemma.starts.where(Condition(side, ">=")))))
            return [*goals, *defined(test, lemma.starts)]
        region, positive = self.smooth_on, satisfied([Condition(lemma.size, ">")], lemma.starts)
        if region is not None:
            goals.append(Curvature(lemma.f.term, lemma.variables, region, smooth=True).at_most(1 / lemma.size))
            goals += [*satisfied(region.conditions, lemma.starts), *satisfied(lemma.conditions, region)]
            if region.free.isdisjoint(lemma.variables):
                return [*goals, *positive]
        pieces, regular = lemma.pieces()
        for piece, starts in pieces:
            ends, after, promised = lemma.step(piece)
            goals += [Sign(promised - after, ">=", starts)] if region is None else []
            goals += satisfied([*lemma.conditions, *(region or Domain()).conditions], starts, ends)
        return [*goals, *regular, *positive]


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
    """f is differentiable on all of ℝᵈ. For each w and η, and each random g with E g = ∇f(w),

    E f(w − ηg) ≤ f(w) − η‖E g‖² + (βη²/2)·E‖g‖².
    """

    f: Function
    beta: Term
    public = True


class DescendsInMean(Claim):
    """For each numbered move, f is defined at its start and wherever it may end, and SGD's inequality holds.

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


class FailingStart(Rule, eq=False):
    """A start, off any kink, whose step ends where f is undefined or too high. On data, balls show that."""

    point: Mapping[str, Term]

    def premises(self, claim: Not[DescentLemma]) -> list[Claim]:
        require(not claim.of.f.shapes and not any(value.free for value in self.point.values()), "not a point")
        lemma, start = claim.of, {name: value_at(value, {}) for name, value in self.point.items()}
        if lemma.f.mean is not None:
            require(start.keys() == {*lemma.variables} and holds(lemma.f.on.conditions, start), "not a start")
            return [Not(Descends(lemma.f, (Move(tuple(start[name] for name in lemma.variables), lemma.size),)))]
        require_analytic(lemma.f.term, lemma.variables, start)
        ends, after, promised = lemma.step(lemma.f.term)
        claimed = [*(substituted(c, ends) for c in lemma.conditions), Condition(promised - after, ">=")]
        require(holds(lemma.starts.conditions, start) and not holds(claimed, start), "the lemma holds there")
        return []


class SmoothEverywhere(Rule):
    """If f is β-smooth on all of ℝᵈ, f(w + d) ≤ f(w) + ∇f(w)ᵀd + β/2·‖d‖². Put d = −ηg, with β = 1/η or in the mean."""

    form: Form = Form()

    def premises(self, claim: DescentLemma | MeanDescentLemma) -> list[Claim]:
        f, beta = claim.f, claim.beta if isinstance(claim, MeanDescentLemma) else 1 / claim.size
        require(not f.parameters and not f.shapes and not Domain(f.conditions).kinds, "not a function of numbers alone")
        require(isinstance(claim, MeanDescentLemma) or (is_number(claim.size) and sign(beta) == 1), "not a step")
        needs = satisfied(doubtful(f.conditions), Domain())
        return [AtMost(Beta(replace(f, on=Domain())), beta), *needs, *(self.form.defined(f) if f.mean else ())]
