"""Identities that the normal form does not see: consequences of other identities, and two theorems on determinants."""

from dataclasses import replace
from functools import partial

from symgd.algebra.matrices.normal import Algebra
from symgd.core.domain import Condition
from symgd.core.matrices.indexed import (
    cell,
    delta,
    determinant,
    dimension,
    fresh,
    index,
    indices,
    inverse,
    renamed,
    size,
    summed,
)
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, Term, add, var
from symgd.kernel.matrices.conditions import AtEveryIndex, Indexed
from symgd.kernel.theorems import Claim, require


class TimesInverse(Indexed):
    """M·M⁻¹ − I is 0 or, unless `is_left`, M⁻¹·M − I is. The matrix is given by its determinant."""

    matrix: Term
    is_left: bool

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        matrix, setting = self.matrix, claim.setting
        require(claim.condition.relation == "==" and matrix.op == "det" and not indices(matrix), "not a matrix")
        goals = [*setting.admit(matrix), *setting.goals([Condition(matrix, "!=")])]
        i, j, k = (index(dimension(matrix.args[0]), number) for number in range(3))
        undone = partial(inverse, i, j, cell(matrix, i, j))
        product = cell(matrix, i, k) * undone(k, j) if self.is_left else undone(i, k) * cell(matrix, k, j)
        gap = claim.condition.term - summed(product, k) + delta(i, j)
        require(Algebra(setting.domain, cancels=False).is_zero(gap), "not that product")
        return goals


class Multiples(Indexed):
    """A term is 0 if, multiplied out, it is a sum of multiples of terms that are 0 at every index."""

    parts: tuple[tuple[Term, Term, tuple[Term, ...]], ...]
    """A factor, a term that is 0, and the indices over which their product is summed."""

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        setting = claim.setting
        require(claim.condition.relation == "==", "not an identity")
        require(all(set(over) <= set(indices(factor, zero)) for factor, zero, over in self.parts), "not its indices")
        goals = setting.admit(*(term for factor, zero, _ in self.parts for term in (factor, zero)))
        total = add(*(summed(factor * zero, *dict.fromkeys(over)) for factor, zero, over in self.parts))
        require(Algebra(setting.domain, cancels=False).is_zero(claim.condition.term - total), "not that sum")
        return [*(setting.holds(zero, "==") for _, zero, _ in self.parts), *goals]


class ZeroOrNot(Indexed):
    """A declared scalar is 0, or it is not."""

    name: str

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(dict(claim.setting.shapes).get(self.name) == Shape(), "not a scalar")
        domains = (claim.setting.domain.where(Condition(var(self.name), relation)) for relation in ("!=", "=="))
        return [replace(claim, setting=replace(claim.setting, domain=domain)) for domain in domains]


class DeterminantOfProduct(Indexed):
    """det(M) = det(L)·det(R) if M = L·R. Each matrix is given by its determinant."""

    whole: Term
    left: Term
    right: Term

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        matrices, setting = (self.whole, self.left, self.right), claim.setting
        require(claim.condition.relation == "==" and all(m.op == "det" for m in matrices), "not determinants")
        require(claim.condition.term is self.whole - self.left * self.right, "not that identity")
        goals = setting.admit(*matrices)
        require(len(sides := {dimension(m.args[0]) for m in matrices}) == 1, "the sizes differ")
        i, k, j = fresh([*sides] * 3, *matrices)
        gap = cell(self.whole, i, j) - summed(cell(self.left, i, k) * cell(self.right, k, j), k)
        return [setting.holds(gap, "=="), *goals]


class Sylvester(Indexed):
    """tᵐ·det(tI + L·R) = tⁿ·det(tI + R·L), for an n × m matrix L. The powers are left out if m is n.

    L and R are given at the `indices` of their shapes. Without an `inner` size m, they are a column and a row.
    """

    whole: Term
    shift: Term
    left: Term
    right: Term
    inner: str | None

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(claim.condition.relation == "==" and self.whole.op == "det", "not about a determinant")
        require(self.inner is None or self.inner.replace("_", "").isalnum(), "not a size")
        setting, side = claim.setting, dimension(self.whole.args[0])
        for at, factor in enumerate((self.left, self.right)):
            own = {index(side, at), *([index(self.inner, 1 - at)] if self.inner else [])}
            require(own.issuperset(indices(factor)) and not indices(self.whole, self.shift), "another index")
        goals = setting.admit(self.whole, self.shift, self.left, self.right, self.turned)
        require(claim.condition.term is self.gap, "not that identity")
        i, j, k = fresh([side, side, self.inner or side])
        product = self._entries(i, k, j, k)
        product = summed(product, k) if self.inner else product
        return [setting.holds(cell(self.whole, i, j) - self.shift * delta(i, j) - product, "=="), *goals]

    def _entries(self, i: Term, k: Term, j: Term, row: Term) -> Term:
        """L[i, k]·R[row, j]."""
        side, left, right = dimension(i), self.left, self.right
        across, down = ({index(self.inner, 1): k}, {index(self.inner, 0): row}) if self.inner else ({}, {})
        return renamed(left, {index(side, 0): i, **across}) * renamed(right, {index(side, 1): j, **down})

    @property
    def turned(self) -> Term:
        """det(tI + R·L)."""
        side = dimension(self.whole.args[0])
        i, row, column = fresh([side, *[self.inner or side] * 2])
        product = summed(self._entries(i, column, i, row), i)
        if self.inner is None:
            return self.shift + product
        return determinant(row, column, self.shift * delta(row, column) + product)

    @property
    def gap(self) -> Term:
        n, m = size(dimension(self.whole.args[0])), size(self.inner or "1")
        if n is m or self.shift is ONE:
            return self.whole - self.turned
        return self.shift**m * self.whole - self.shift**n * self.turned
