"""Whether a loss that falls with a linear score has a minimiser.

Let aᵢ be row i's features, times the side (±1) towards which its loss falls. By Stiemke's lemma, either some v has
every aᵢᵀv ≥ 0 and one above 0, or some positive weights have Σ wᵢaᵢ = 0.
"""

import math
from fractions import Fraction

import numpy as np

from symgd.algebra.derivatives import derivative, gradient
from symgd.algebra.jets import total_degree
from symgd.core.conditions import Condition
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import add, compares, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import IsConvex
from symgd.kernel.formulas.regularity import defined
from symgd.kernel.logic import Not
from symgd.kernel.models.rows import Form, features_of, mean_of
from symgd.kernel.theorems import Claim, Record, Rule, require


class HasMinimiser(Claim):
    """At some point of its domain, f is no higher than at any other."""

    f: Function
    public = True


class Sided(Record):
    """For each group of rows, the side (±1) of the score towards which its loss falls, or 0 if that is constant."""

    form: Form
    sides: tuple[int, ...]

    def links(self, f: Function) -> list[tuple[Function, int]]:
        links = self.form.links(f)
        require(len(links) == len(self.sides), "each group needs a side")
        pairs = list(zip(links, self.sides, strict=True))
        require(
            all(abs(side) == 1 or (not side and g.variables[0] not in g.term.free) for g, side in pairs), "not a side"
        )
        return pairs

    def signs(self, f: Function) -> np.ndarray:
        signs = np.zeros(mean_of(f).data.rows, dtype=np.int64)
        for rows, side in zip(self.form.groups(f), self.sides, strict=True):
            signs[rows] = side
        return signs

    def margins(self, f: Function, direction: tuple[int, ...]) -> np.ndarray:
        """A positive multiple of aᵢᵀv for each row."""
        require(len(direction) == len(f.variables), "not a direction")
        moved = [(v, column) for v, column in zip(direction, features_of(f, self.form.linear), strict=True) if v]
        common = math.lcm(*(column.denominator for _, column in moved))
        return self.signs(f) * sum(column.wide() * (v * common // column.denominator) for v, column in moved)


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
            rate = add(
                *(v * slope for v, slope in zip(moved.values(), gradient(c.term, list(moved)), strict=True))
            ).rational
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
        pairs = zip(features_of(f, form.linear), form.diagonal(f), strict=True)
        require(not any(column.wide() @ weights for column, penalty in pairs if not penalty), "not balanced")
        goals = form.defined(f)
        for link, side in links:
            middle, wrong = (substitute(link.term, {link.variables[0]: z}) for z in (0, -side))
            goals += [IsConvex(link), Sign(link.term - middle + self.depth, ">=", link.on)]
            goals += [Sign(wrong - middle, ">", link.on)] if side else []
        return goals
