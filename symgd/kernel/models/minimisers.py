"""Whether a function has a minimiser, and where."""

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import sign
from symgd.algebra.rings import total_degree
from symgd.core.balls import Coordinate, as_ball, as_term, precision, to_ball
from symgd.core.domain import Condition, Domain
from symgd.core.function import Function, combined
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, compares, subterms, var
from symgd.kernel.formulas.bends import is_number
from symgd.kernel.formulas.claims import Sign, analytic, defined
from symgd.kernel.formulas.curvature import IsConvex, Mu
from symgd.kernel.models.evaluation import evaluator
from symgd.kernel.models.rows import Form, Score, doubtful, features_of, mean_of
from symgd.kernel.theorems import AtLeast, Claim, Not, Record, Rule, require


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
