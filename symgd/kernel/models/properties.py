"""Convexity and smoothness, from one row to the whole sum; and whether a function has a minimiser, and where.

A mean of convex functions is convex. And if the link of every row curves by at most c, or by at least c, then so does f
compare with the quadratic whose Hessian is c·XᵀX/n plus that of the regularizer.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from symgd.algebra.derivatives import derivative, hessian
from symgd.algebra.limits import T, limit
from symgd.algebra.points import sign
from symgd.algebra.rings import total_degree
from symgd.core.balls import Coordinate, as_ball, as_term, dot, from_fmpq, precision, to_ball, to_fmpq
from symgd.core.domain import Condition, Domain
from symgd.core.function import Function, combined, remembered
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, compares, num, subterms, var
from symgd.kernel.descent.lemma import DescentLemma
from symgd.kernel.formulas.bends import is_number
from symgd.kernel.formulas.claims import Sign, analytic, defined, satisfied, strict_needs
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex, Mu
from symgd.kernel.formulas.semidefinite import extreme_eigenvalue, least_has_sign
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.rows import Form, Score, doubtful, features_of, gram, mean_of, written_out
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Compared, End, Not, Record, Rule, order_of, require

MAX_EXACT = 32


class IsSmooth(Claim):
    """The β of f is finite."""

    f: Function
    public = True


class SmoothRows(Claim):
    """On all of ℝᵈ, each row's loss plus the regularizer is defined, convex and β-smooth for this β."""

    f: Function
    beta: Fraction
    public = bulky = True


def curves(f: Function, side: int, amount: Fraction) -> list[Claim]:
    """That f curves by at most (1) or at least (-1) this much. Of a number on a box, nothing is left to ask."""
    if f.term.op == "num" and not f.domain.others and not f.domain.kinds and side * amount >= 0:
        return []
    uniform = bool(f.parameters)
    return [AtMost(Beta(f, uniform), num(amount)) if side > 0 else AtLeast(Mu(f, uniform), num(amount))]


class ConvexRows(Rule):
    """A finite sum is convex if each row's loss or link is, and the regularizer."""

    form: Form

    def premises(self, claim: IsConvex) -> list[Claim]:
        f, form, rest = claim.f, self.form, self.form.rest(claim.f)
        require(min(form.weights, default=0) >= 0, "a weight is negative")
        rows = form.links(f) if form.score else form.in_groups(f, mean_of(f).loss, f.variables)
        return [*map(IsConvex, [*rows, rest] if curves(rest, -1, Fraction(0)) else rows), *form.defined(f)]


class Bracket(Record):
    """The matrix scale·XᵀX/n + diag(weights) + slack·I, where `scale` is for the links and `slack` for the rest."""

    form: Form
    scale: Fraction
    slack: Fraction = Fraction(0)

    def matrix(self, f: Function) -> fmpq_mat:
        moments = gram(mean_of(f).data, self.form.linear(f).features)
        matrix = fmpq_mat([list(map(to_fmpq, row)) for row in moments]) * to_fmpq(self.scale)
        for k, weight in enumerate(self.form.diagonal(f)):
            matrix[k, k] += to_fmpq(weight + self.slack)
        return matrix

    def bounds(self, constant: Beta | Mu, value: End, side: int) -> bool:
        """Whether the value is at least (1) or at most (-1) the largest eigenvalue for β, and the least for μ."""
        f, turn = constant.f, 1 if isinstance(constant, Beta) else -1
        own = turn * max(turn * (weight + self.slack) for weight in self.form.diagonal(f))
        if side * self.scale <= 0 and value is num(own):  # XᵀX is semidefinite.
            return True
        if len(f.variables) <= MAX_EXACT or not isinstance(value, Term) or value.op != "num":
            return value is exact_eigenvalue(f, self, turn > 0)
        gap = -turn * kept_matrix(f, self)
        for k in range(gap.nrows()):
            gap[k, k] += to_fmpq(turn * value.value)
        return least_has_sign(gap, side * turn)

    def along(self, f: Function, direction: tuple[int, ...]) -> Term:
        require(len(direction) == len(f.variables) and any(direction), "not a direction")
        v = fmpq_mat([list(direction)])
        return num(from_fmpq((v * self.matrix(f) * v.transpose())[0, 0] / sum(x * x for x in direction)))


kept_matrix = remembered(lambda f, bracket: bracket.matrix(f))


def exact_eigenvalue(f: Function, bracket: Bracket, largest: bool) -> Term:
    matrix = tuple(tuple(num(from_fmpq(entry)) for entry in row) for row in kept_matrix(f, bracket).tolist())
    return extreme_eigenvalue(matrix, Domain(), largest)


class Bracketed(Rule):
    """f curves no more than the bracket, or no less, if the links and the rest do so everywhere.

    For a lower end of β or an upper end of μ, the links need do so only at 0, or in both limits: far along almost any
    direction, the score of each row whose features are not all 0 is far from 0. And any `direction` gives such an end.
    """

    bracket: Bracket
    where: Literal["everywhere", "origin", "far"] = "everywhere"
    direction: tuple[int, ...] = ()

    def premises(self, claim: AtMost[Beta | Mu] | AtLeast[Beta | Mu]) -> list[Claim]:
        f, bracket, side = claim.of.f, self.bracket, 1 if isinstance(claim, AtMost) else -1
        is_along = self.direction and claim.value is bracket.along(f, self.direction)
        require(is_along or bracket.bounds(claim.of, claim.value, side), "not the bracket's end")
        if isinstance(claim.of, Beta) == (side > 0):
            require(self.where == "everywhere" and not self.direction, "it may curve otherwise elsewhere")
        else:
            require(has_room(f, self.where), "the domain does not reach there")
        links = [goal for link in bracket.form.links(f) for goal in self._of_link(link, side)]
        return [*links, *curves(bracket.form.rest(f), side, bracket.slack), *bracket.form.defined(f)]

    def _of_link(self, link: Function, side: int) -> list[Claim]:
        if self.where == "everywhere":
            return curves(link, side, self.bracket.scale)
        (z,), ((bend,),) = link.variables, hessian(link.term, link.variables)
        room = side * (self.bracket.scale - bend)
        if self.where == "origin":
            regular = satisfied(strict_needs(link.term, [z]), link.on, {z: ZERO})
            return [Sign(substitute(room, {z: ZERO}), ">=", link.on), *regular]
        require(room.free <= {z}, "it depends on the row")
        ends = [limit(substitute(room, {z: far})) for far in (T, -T)]
        require(all(isinstance(end, Term) and sign(end) in (0, 1) for end in ends), "not the limit")
        return [*analytic(link.term, [z], link.on)]


def has_room(f: Function, where: str) -> bool:
    """Whether f's domain is a box with an inside. It must hold 0 there for "origin", and be all of ℝᵈ for "far"."""
    spans = f.domain.spans.values()
    ends = [(span.low, ZERO) for span in spans] + [(ZERO, span.high) for span in spans]
    pairs = ends if where == "origin" else [(span.low, span.high) for span in spans]
    is_box = not (f.domain.others or f.domain.kinds or (where == "far" and spans))
    return is_box and all(low is None or high is None or sign(high - low) == 1 for low, high in pairs)


class BendAtOrigin(Rule):
    """β is at least the second derivative at 0 along a direction, which is summed over the rows in balls."""

    direction: tuple[int, ...]

    def premises(self, claim: AtLeast[Beta]) -> list[Claim]:
        at = evaluator(claim.of.f, None)
        require(has_room(claim.of.f, "origin") and not at.conditions, "0 may not be inside the domain")
        with precision(128):
            along = at.balls([(x, 0) for x in self.direction])
            require(at.bend([arb(0)] * len(along), along) / dot(along, along) >= as_ball(claim.value), "not reached")
        return []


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
        bracket, columns = self.bracket, features_of(f, self.bracket.form.linear(f))
        common = math.lcm(*(column.denominator for column in columns))
        longest = np.max(sum((column.wide() * (common // column.denominator)) ** 2 for column in columns))
        return bracket.scale * Fraction(longest, common**2) + max(bracket.form.diagonal(f)) + bracket.slack


def as_formula(claim: Any) -> Any:
    """The same claim or quantity, about the sum written out."""
    if isinstance(claim, Not | Compared):
        return replace(claim, of=as_formula(claim.of))
    require(isinstance(claim, IsConvex | Constant | DescentLemma), "it may be about the rows")
    return replace(claim, f=written_out(claim.f))


class WrittenOut(Rule):
    """A finite sum is the formula that writes out its rows."""

    def premises(self, claim: Claim) -> list[Claim]:
        return [as_formula(claim)]


class HasMinimiser(Claim):
    """At some point of its domain, f is no higher than at any other."""

    f: Function
    public = True


class MinimiserNear(Claim):
    """f has a minimiser within `radius` of `centre` in each coordinate. If it is `alone`, f has no other."""

    f: Function
    centre: tuple[Coordinate, ...]
    radius: Fraction
    alone: bool
    bulky = True

    def __post_init__(self) -> None:
        require(len(self.centre) == len(self.f.variables) and self.radius >= 0, "not a box")

    def box(self) -> list[arb]:
        return [as_ball(x) + arb(0, to_ball(self.radius).abs_upper()) for x in self.centre]


def unconstrained(f: Function) -> bool:
    """Whether f has no parameters, and its domain is plainly all of ℝᵈ."""
    needs = (*f.conditions, *(f.mean.needs if f.mean else ()))
    return not (f.parameters or f.shapes or f.on.conditions or doubtful(needs))


def convex_by(f: Function, mu: Term) -> Claim:
    """That f is convex or, if μ is not 0, strongly convex."""
    require(is_number(mu) and (mu is ZERO or sign(mu) == 1), "μ is not positive")
    return IsConvex(f) if mu is ZERO else AtLeast(Mu(f), mu)


class ZeroSlope(Rule):
    """A convex f is least where ∇f is 0: exactly at the centre, or else in a box on which ∇²f is invertible.

    By the mean value theorem, ∇f(w) = ∇f(z) + H(w)·(w − z) with H(w) in ∇²f(box). If w ↦ z − H(w)⁻¹∇f(z) sends the box
    into itself, it has a fixed point, where ∇f is 0. That minimiser is `alone`.
    """

    bits: int
    score: Score | None = None

    def premises(self, claim: MinimiserNear) -> list[Claim]:
        f, on = evaluator(claim.f, self.score), claim.f.on.conditions
        with precision(self.bits):
            centre, radius = f.balls(claim.centre), to_ball(claim.radius)
            if claim.alone:
                box = [x + arb(0, radius.abs_upper() if claim.radius else arb((1, -self.bits))) for x in centre]
                require(f.meets(on, box) and f.analytic(box), "the box is not clear")
                moves = f.hessian(box).solve(arb_mat(len(box), 1, f.first_order(centre)[1:]), nonstop=True).entries()
                require(all(move.is_finite() and move.abs_upper() <= radius for move in moves), "the box is too small")
            else:
                require(f.analytic(centre) and f.holds_at(on, claim.centre), "the point is not clear")
                point = list(map(as_term, claim.centre))
                require(all(sign(f.exact_mean(slope, point)) == 0 for slope in f.slopes), "∇f is not 0")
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
        square = add(*(slope**2 for slope in f.slopes))
        return [Sign(square, ">", Domain()), *analytic(f.whole, f.variables, Domain())]


class Sided(Record):
    """For each group of rows, the side (±1) of the score towards which its loss falls, or 0 if that is constant.

    Let aᵢ be row i's features times its side. By Stiemke's lemma, either some v has every aᵢᵀv ≥ 0 and one above 0, or
    some positive weights have Σ wᵢaᵢ = 0.
    """

    form: Form
    sides: tuple[int, ...]

    def links(self, f: Function) -> list[tuple[Function, int]]:
        links = self.form.links(f)
        require(len(links) == len(self.sides), "each group needs a side")
        for link, side in zip(links, self.sides, strict=True):
            require(abs(side) == 1 or (not side and link.variables[0] not in link.term.free), "not a side")
        return list(zip(links, self.sides, strict=True))

    def signs(self, f: Function) -> np.ndarray:
        signs = np.zeros(mean_of(f).data.rows, dtype=np.int64)
        for rows, side in zip(self.form.groups(f), self.sides, strict=True):
            signs[rows] = side
        return signs

    def margins(self, f: Function, direction: tuple[int, ...]) -> np.ndarray:
        """A positive multiple of aᵢᵀv for each row."""
        require(len(direction) == len(f.variables) and any(direction), "not a direction")
        features = features_of(f, self.form.linear(f))
        return self.signs(f) * combined([pair for pair in zip(direction, features, strict=True) if pair[0]]).wide()


class Separated(Rule):
    """Along the direction no row's loss rises and one falls, the regularizer is constant, and the domain has no end."""

    rows: Sided
    direction: tuple[int, ...]

    def premises(self, claim: Not[HasMinimiser]) -> list[Claim]:
        f, links = claim.of.f, self.rows.links(claim.of.f)
        margins = self.rows.margins(f, self.direction)
        require((margins > 0).any() and not (margins < 0).any(), "it does not separate the rows")
        moved = {name: v for name, v in zip(f.variables, self.direction, strict=True) if v}
        require(f.term.free.isdisjoint(moved), "the regularizer changes")
        for c in (c for c in f.domain.conditions if not c.free.isdisjoint(moved)):
            rate = add(*(v * derivative(c.term, name) for name, v in moved.items())).rational
            linear = not c.when and total_degree(c.term, f.variables) == 1
            # A ray crosses a hole at most once, and f falls on beyond it.
            require(linear and rate is not None and (not rate or compares(rate, c.relation)), "it leaves the domain")
        goals = self.rows.form.defined(f)
        for link, side in links:
            (z,), slope = link.variables, derivative(link.term, link.variables[0])
            require(not any(t.op in ("if", "sign") and z in t.free for t in subterms(link.term)), "it may jump")
            goals += defined(link.term, link.on)
            # The stable forms of the logistic loss have kinks that cancel at 0, where the formula for φ′ is void.
            for half in (link.on.where(Condition(way * var(z), ">")) for way in (1, -1) if side):
                goals += [*defined(slope, half), Sign(-side * slope, ">", half)]
        return goals


class Balanced(Rule):
    """Positive weights balance the aᵢ in the variables with no penalty. Row i has `base`, plus any weight in `extra`.

    Each link is convex, is at most `depth` below its value at 0, and is higher on its wrong side, where it then grows
    without bound. So in each direction f is constant or grows without bound, and such a convex function has a minimum.
    """

    rows: Sided
    base: int
    extra: tuple[tuple[int, int], ...] = ()
    depth: Fraction = Fraction(1)

    def premises(self, claim: HasMinimiser) -> list[Claim]:
        f, form, links = claim.f, self.rows.form, self.rows.links(claim.f)
        require(not f.domain.conditions and not form.rest(f).term.free, "not a plain penalty on all of ℝᵈ")
        require(min(form.diagonal(f)) >= 0, "a penalty is negative")
        signs = self.rows.signs(f).astype(object)
        require(type(self.base) is int and self.base > 0, "a weight is not positive")
        weights = signs * self.base
        for row, weight in self.extra:
            require(0 <= row < len(signs) and type(weight) is int and weight >= 0, "a weight is not positive")
            weights[row] += signs[row] * weight
        pairs = zip(features_of(f, form.linear(f)), form.diagonal(f), strict=True)
        require(not any(column.wide() @ weights for column, penalty in pairs if not penalty), "not balanced")
        goals = form.defined(f)
        for link, side in links:
            middle, wrong = (substitute(link.term, {link.variables[0]: z}) for z in (0, -side))
            goals += [IsConvex(link), Sign(link.term - middle + self.depth, ">=", link.on)]
            goals += [Sign(wrong - middle, ">", link.on)] if side else []
        return goals
