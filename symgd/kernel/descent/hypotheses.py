"""What the convergence theorems assume: that f is smooth, that its rows are, and that it has a minimiser."""

import math
import operator
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, arb_mat

from symgd.algebra.derivatives import gradient
from symgd.algebra.points import sign
from symgd.algebra.stable_forms import always_holds
from symgd.core.balls import precision, to_ball
from symgd.core.coordinates import Coordinate, as_ball, as_term
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.terms import ZERO, Term, add
from symgd.kernel.formulas.bends import is_number
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import Beta, IsConvex, Mu
from symgd.kernel.formulas.regularity import analytic
from symgd.kernel.logic import AtLeast, AtMost, End, Not, order_of
from symgd.kernel.models.curvature import Bracket, ConvexRows, curves
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.minimisers import HasMinimiser
from symgd.kernel.models.rows import Score, features_of
from symgd.kernel.theorems import Claim, Rule, require


class IsSmooth(Claim):
    """The β of f is finite."""

    f: Function
    public = True


class SmoothRows(Claim):
    """On all of ℝᵈ, each row's loss plus the regularizer is defined, convex and β-smooth for this β."""

    f: Function
    beta: Fraction
    public = bulky = True


class MinimiserNear(Claim):
    """f has a minimiser within `radius` of `centre` in each coordinate. If it is `alone`, f has no other."""

    f: Function
    centre: tuple[Coordinate, ...]
    radius: Fraction
    alone: bool
    bulky = True

    def box(self) -> list[arb]:
        return [as_ball(x) + arb(0, to_ball(self.radius).abs_upper()) for x in self.centre]


def unconstrained(f: Function) -> bool:
    """Whether f has no parameters, and its domain is plainly all of ℝᵈ."""
    needs = (*f.conditions, *(f.mean.conditions if f.mean else ()))
    return not (f.parameters or f.shapes or f.on.conditions) and all(map(always_holds, needs))


def convex_by(f: Function, mu: Term) -> Claim:
    """That f is convex or, if μ is not 0, strongly convex."""
    require(is_number(mu) and (mu is ZERO or sign(mu) == 1), "μ is not positive")
    return IsConvex(f) if mu is ZERO else AtLeast(Mu(f), mu)


class ByEnd(Rule):
    """An end of β settles whether it is finite, and a lower end refutes any smaller β."""

    end: End

    def premises(self, claim: IsSmooth | Not[IsSmooth] | Not[AtMost[Beta]]) -> list[Claim]:
        if isinstance(claim, IsSmooth):
            require(isinstance(self.end, Term) and is_number(self.end), "not finite")
            return [AtMost(Beta(claim.f), self.end)]
        denied: Any = claim.of
        beta, value = (Beta(denied.f), ZERO) if isinstance(denied, IsSmooth) else (denied.of, denied.value)
        require(not beta.f.parameters and order_of(value, self.end) == 1, "not above it")
        require(self.end == math.inf or not isinstance(denied, IsSmooth), "not infinite")
        return [AtLeast(beta, self.end)]


class LongestRow(Rule):
    """A row's Hessian is at most scale·xxᵀ plus the regularizer's, and ‖xxᵀ‖ is ‖x‖²."""

    bracket: Bracket

    def premises(self, claim: SmoothRows) -> list[Claim]:
        f, (form, scale, slack) = claim.f, (self.bracket.form, self.bracket.scale, self.bracket.slack)
        require(not f.domain.conditions and scale >= 0 and claim.beta >= self.beta(f), "not enough")
        links = [goal for link in form.links(f) for goal in curves(link, 1, scale)]
        return [*ConvexRows(form).premises(IsConvex(f)), *links, *curves(form.rest(f), 1, slack)]

    def beta(self, f: Function) -> Fraction:
        columns = features_of(f, self.bracket.form.linear)
        common = math.lcm(*(column.denominator for column in columns))
        longest = max(reduce(operator.add, ((c.wide() * (common // c.denominator)) ** 2 for c in columns)))
        return (
            self.bracket.scale * Fraction(longest, common**2) + max(self.bracket.form.diagonal(f)) + self.bracket.slack
        )


class IntervalNewton(Rule):
    """A convex f has one minimiser, if ∇f has a zero in a box of the domain on which ∇²f is invertible.

    By the mean value theorem, ∇f(w) = ∇f(z) + H(w)·(w − z) with H(w) in ∇²f(box). If w ↦ z − H(w)⁻¹∇f(z) sends the box
    into itself, it has a fixed point, where ∇f is 0.
    """

    bits: int
    score: Score | None = None

    def premises(self, claim: MinimiserNear) -> list[Claim]:
        f = evaluator(claim.f, self.score)
        with precision(self.bits):
            centre, radius = f.balls(claim.centre), to_ball(claim.radius)
            box = [x + arb(0, radius.abs_upper() if claim.radius else arb((1, -self.bits))) for x in centre]
            require(f.meets(f.on, box) and f.analytic(box), "the box is not clear")
            moves = f.hessian(box).solve(arb_mat(len(box), 1, f.first_order(centre)[1:]), nonstop=True).entries()
            require(all(move.is_finite() and move.abs_upper() <= radius for move in moves), "the box is too small")
        return [IsConvex(claim.f)]


class ZeroSlope(Rule):
    """A convex f is least at a point of its domain where ∇f is exactly 0."""

    bits: int

    def premises(self, claim: MinimiserNear) -> list[Claim]:
        f = evaluator(claim.f, None)
        with precision(self.bits):
            require(f.analytic(f.balls(claim.centre)) and f.holds_at(f.on, claim.centre), "the point is not clear")
        point = list(map(as_term, claim.centre))
        require(all(sign(f.exact_mean(slope, point)) == 0 for slope in f.slopes), "∇f is not 0")
        require(claim.radius >= 0 and not claim.alone, "there may be another")
        return [IsConvex(claim.f)]


class Attained(Rule):
    """f has a minimiser if one is located, or if it is strongly convex, with this μ, on all of ℝᵈ."""

    by: MinimiserNear | Term

    def premises(self, claim: HasMinimiser) -> list[Claim]:
        if isinstance(self.by, MinimiserNear):
            require(self.by.f == claim.f, "another function")
            return [self.by]
        require(unconstrained(claim.f) and self.by is not ZERO, "f may fall for ever")
        return [convex_by(claim.f, self.by)]


class NeverFlat(Rule):
    """A function whose gradient exists on all of ℝᵈ, and is never 0, has no minimiser."""

    def premises(self, claim: Not[HasMinimiser]) -> list[Claim]:
        f = evaluator(claim.of.f, None)
        require(unconstrained(claim.of.f) and not f.columns, "not a formula on all of ℝᵈ")
        square = add(*(slope**2 for slope in gradient(f.whole, f.variables)))
        return [Sign(square, ">", Domain()), *analytic(f.whole, f.variables, Domain())]
