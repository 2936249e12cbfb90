"""Convex functions of all the entries at once: extremes, means, perspectives and matrix fractions."""

from collections.abc import Collection, Iterator

from symgd.core.atoms import apply
from symgd.core.domain import Condition
from symgd.core.matrices import indexed
from symgd.core.matrices.indexed import dimension, indices, opened, parted, renamed, rewritten, summed
from symgd.core.matrices.shapes import Shape, require_well_formed, requirements
from symgd.core.terms import ONE, Term, add, split_power, var
from symgd.kernel.matrices.conditions import Indexed, quadratic_form, semidefinite, widened
from symgd.kernel.matrices.convexity import ConvexPiece, degree, everywhere, scaled
from symgd.kernel.theorems import Claim, Rule, require

Part = tuple[Term, Term, tuple[Term, ...]]
"""A term, its weight or exponent, and the indices over which such terms are added or multiplied."""


def _signed(term: Term) -> tuple[int, Term]:
    return (-1, -term) if term.op == "mul" and term.args[0] is -ONE else (1, term)


class PointwiseSupremum(Rule):
    """A supremum of convex functions is convex: that of the entries, or λmax(M), which is that of vᵀMv for ‖v‖ = 1.

    Likewise for minus an infimum, and for a positive power of λmax(M) if M is semidefinite.
    """

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        side, rest = _signed(claim.term)
        extreme, k = split_power(rest)
        require(extreme.op in (("largest", "λmax") if side > 0 else ("least", "λmin")), "not a supremum")
        require(k == 1 or (k > 0 and extreme.op == "λmax"), "not a rising power")
        over, body = opened(extreme)
        if len(over) == 1:
            return [claim.about(side * body)]
        form, wider = quadratic_form(body, over[0], over[1], claim.setting)
        return [ConvexPiece(side * form**k, claim.variables, wider), *[wider.holds(form, ">=")] * (k != 1)]


def addends(term: Term, variables: Collection[str], weight: Term = ONE, over: tuple[Term, ...] = ()) -> Iterator[Part]:
    """`weight` times a nest of sums, as weighted terms. One that does not move is 1."""
    fixed, moving = parted(term, variables)
    if moving.op == "add":
        yield from (found for part in moving.args for found in addends(part, variables, weight * fixed, over))
    elif moving.op == "sum":
        more, body = opened(moving, weight, fixed, *over)
        yield from addends(body, variables, weight * fixed, (*over, *more))
    else:
        yield moving, weight * fixed, over


class PowerMean(Indexed):
    """For uᵢ ≥ 0 and cᵢ ≥ 0, the mean (Σ cᵢ·uᵢ^p)^(1/p) rises in each uᵢ. By Minkowski's inequality it is convex if
    p ≥ 1, and concave if p ≤ 1. So is its power q, if q ≥ 1 or 0 ≤ q ≤ 1 respectively."""

    p: Term

    def premises(self, claim: ConvexPiece) -> Iterator[Claim]:
        (side, mean), p, setting = _signed(claim.term), self.p, claim.setting
        require(mean.op == "pow" and not indices(p), "not a power")
        require(not degree(q := mean.args[1] * p, claim.variables) + degree(p, claim.variables), "an exponent moves")
        yield from (*setting.admit(p), setting.holds(p, "!="), setting.holds(q, ">="))
        yield from (setting.holds(side * (k - 1), ">=") for k in (p, q))
        for part, weight, _ in addends(mean.args[0], claim.variables):
            yield setting.holds(weight, ">=")
            if part is not ONE:
                is_power = part.op == "pow" and part.args[1] is p
                u = part.args[0] if is_power else part ** (1 / p)
                u = apply("abs", u) if is_power and (p / 2).integer else u
                yield from (setting.holds(u if is_power else part, ">="), *setting.admit(u), claim.about(side * u))


def _powers(term: Term, k: Term, over: tuple[Term, ...], variables: Collection[str]) -> Iterator[Part]:
    """The term to the power k as a product of powers, but for a positive factor, if no base is negative."""
    op = term.op if degree(term, variables) else None
    if op == "mul":
        yield from (power for factor in term.args for power in _powers(factor, k, over, variables))
    elif op == "pow" and not degree(term.args[1], variables):
        yield from _powers(term.args[0], k * term.args[1], over, variables)
    elif op == "product":
        more, body = opened(term, k, *over)
        yield from _powers(body, k, (*over, *more), variables)
    elif op == "exp":
        for part, weight, inner in addends(term.args[0], variables, k, over):
            require(part is ONE or part.op == "log", "not a sum of logarithms")
            yield from () if part is ONE else _powers(part.args[0], weight, inner, variables)
    else:
        yield term, k, over


def _affine_and_semidefinite(square: Term, claim: ConvexPiece) -> list[Claim]:
    (row, column), matrix = opened(square)
    require(square.op == "det" and degree(matrix, claim.variables) <= 1, "not an affine matrix")
    gap = matrix - renamed(matrix, {row: column, column: row})
    return [claim.setting.holds(gap, "=="), semidefinite(matrix, row, column, claim.setting)]


class ProductOfPowers(Rule):
    """Let each uᵢ ≥ 0 be concave, and cᵢ ≥ 0. Then Π uᵢ^(−cᵢ) and −log Π uᵢ^cᵢ are convex, and so is −Π uᵢ^cᵢ if
    Σ cᵢ ≤ 1. An affine semidefinite matrix of size n has a concave det^(1/n), so its determinant counts n times."""

    def premises(self, claim: ConvexPiece) -> Iterator[Claim]:
        (side, rest), variables, setting = _signed(claim.term), claim.variables, claim.setting
        is_logarithm, counts = rest.op == "log", []
        for u, c, over in _powers(rest.args[0] if is_logarithm else rest, ONE, (), variables):
            yield from [] if u.op == "det" and degree(u, variables) else [setting.holds(u, ">=")]
            if degree(u, variables):
                yield setting.holds(-side * c, ">=")
                yield from _affine_and_semidefinite(u, claim) if u.op == "det" else [claim.about(-u)]
                counts.append(summed(c * indexed.size(dimension(u.args[0])) if u.op == "det" else c, *over))
        if side < 0 and not is_logarithm:
            yield setting.holds(1 - add(*counts), ">=")


class MatrixFraction(Indexed):
    """Σ W[i, j]·u[i]·M⁻¹[i, j]·u[j] is convex if u and M are affine, W is fixed, and M and W are semidefinite.

    M and W are given by their determinants, and u by its entry at index 0. The sum is also `over` other indices of u.
    """

    matrix: Term
    weights: Term
    vector: Term
    over: tuple[Term, ...] = ()

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        m, w, u, setting = self.matrix, self.weights, self.vector, claim.setting
        require(m.op == w.op == "det" and not degree(w, claim.variables) and degree(u, claim.variables) <= 1, "no form")
        require(set(self.over) <= set(indices(u)), "not indices")
        require((side := dimension(m.args[0])) == dimension(w.args[0]), "the sizes differ")
        goals = [*setting.admit(m, w, u), *setting.goals([Condition(m, "!=")])]
        row, column, i, j = indexed.fresh([side] * 4, m, w, u, claim.term)
        left, right = (renamed(u, {indexed.index(side, 0): k}) for k in (i, j))
        middle = indexed.cell(w, i, j) * indexed.inverse(row, column, indexed.cell(m, row, column), i, j)
        goals += [*_affine_and_semidefinite(m, claim), semidefinite(indexed.cell(w, i, j), i, j, setting)]
        return [setting.holds(claim.term - summed(left * middle * right, i, j, *self.over), "=="), *goals]


class ArrayPerspective(Indexed):
    """If t > 0 is affine and g(y, s) is convex, then t·g(x/t, 1/t) is convex: x ↦ (x/t, 1/t) keeps segments straight.

    g has the names of the variables for y, and a new one for s. It may rely on `facts` about those.
    """

    t: Term
    g: Term
    facts: tuple[Condition, ...] = ()

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        t, variables, setting = self.t, claim.variables, claim.setting
        require(degree(t, variables) <= 1 and not indices(t), "not an affine number")
        require(not any(shape.kind for name, shape in setting.shapes if name in variables), "a symmetric variable")
        require(all(type(c) is Condition for c in self.facts), "not comparisons")
        s, wider = widened(everywhere(setting, variables), Shape())
        require_well_formed(wider.shapes, (Condition(self.g, "=="), *self.facts))
        needs = requirements(self.g, self.facts, wider.domain)

        def projected(term: Term) -> Term:
            return rewritten(scaled(term, variables, 1 / t), {var(s): 1 / t}.get)

        goals, inside = [*setting.admit(t), *setting.goals([Condition(t, ">")])], setting.where(Condition(t, ">"))
        goals += inside.goals(c.mapped(projected) for c in needs)
        gap = inside.holds(claim.term - t * projected(self.g), "==")
        return [gap, *goals, ConvexPiece(self.g, (*variables, s), wider.where(*needs))]
