"""Convexity and smoothness, from one row to the whole sum.

A mean of convex functions is convex. And if the link of every row curves by at most c, or by at least c, then so does f
compare with the quadratic whose Hessian is c·XᵀX/n plus that of the regularizer.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from flint import arb, fmpq_mat

from symgd.algebra.derivatives import hessian
from symgd.algebra.limits import T, limit
from symgd.algebra.points import sign
from symgd.core.balls import as_ball, dot, from_fmpq, precision, to_fmpq
from symgd.core.domain import Domain
from symgd.core.function import Function, remembered
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.descent.lemma import DescentLemma
from symgd.kernel.formulas.bends import is_number
from symgd.kernel.formulas.claims import Sign, analytic, satisfied, strict_needs
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex, Mu
from symgd.kernel.formulas.semidefinite import extreme_eigenvalue, least_has_sign
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.rows import Form, features_of, gram, mean_of, written_out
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
