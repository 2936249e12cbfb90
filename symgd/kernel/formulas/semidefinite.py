"""The rules for positive semidefiniteness."""

import itertools
from collections.abc import Sequence
from functools import cache

import flint

from symgd.algebra.eigenvalues import blocks, closed_eigenvalues
from symgd.core.balls import to_fmpq
from symgd.core.domain import Domain
from symgd.core.terms import ONE, ZERO, Term, add
from symgd.kernel.covers import Cover, check_cover
from symgd.kernel.formulas.cell_tests import matrix_tests
from symgd.kernel.formulas.claims import Matrix, Semidefinite, Sign
from symgd.kernel.formulas.regularity import analytic, defined
from symgd.kernel.theorems import Claim, Rule, require


def submatrix(matrix: Matrix, indices: Sequence[int]) -> Matrix:
    return tuple(tuple(matrix[i][j] for j in indices) for i in indices)


def determinant(matrix: Matrix) -> Term:
    """By expansion along the rows, with the minors shared."""

    @cache
    def minor(columns: tuple[int, ...]) -> Term:
        if not columns:
            return ONE
        row = matrix[len(matrix) - len(columns)]
        entries = ((k, row[j]) for k, j in enumerate(columns) if row[j] is not ZERO)
        return add(*((-1) ** k * entry * minor(columns[:k] + columns[k + 1 :]) for k, entry in entries))

    return minor(tuple(range(len(matrix))))


class Blocks(Rule):
    """A block-diagonal matrix is semidefinite if its blocks are."""

    def premises(self, goal: Semidefinite) -> list[Claim]:
        return [Semidefinite(submatrix(goal.matrix, block), goal.domain) for block in blocks(goal.matrix)]


class Rational(Rule):
    """A rational matrix has no negative eigenvalue if its characteristic polynomial alternates in sign."""

    def premises(self, goal: Semidefinite) -> list[Claim]:
        require(all(entry.op == "num" for row in goal.matrix for entry in row), "not rational")
        negated = flint.fmpq_mat([[to_fmpq(-entry.value) for entry in row] for row in goal.matrix])
        require(all(c >= 0 for c in negated.charpoly().coeffs()), "a negative eigenvalue")
        return []


class Spectrum(Rule):
    """The eigenvalues, found in closed form after `shift` is taken off the diagonal, are not negative."""

    shift: Term

    def premises(self, goal: Semidefinite) -> list[Claim]:
        shifted = [[entry - self.shift * (i == j) for j, entry in enumerate(row)] for i, row in enumerate(goal.matrix)]
        values = closed_eigenvalues(shifted, goal.domain)
        require(values is not None, "no closed form")
        return [
            *(Sign(value + self.shift, ">=", goal.domain) for value in values or ()),
            *defined(self.shift, goal.domain),
        ]


class Minors(Rule):
    """Sylvester's criteria: every principal minor is ≥ 0; or the `leading` ones are > 0, but for the last."""

    leading: bool = False

    def premises(self, goal: Semidefinite) -> list[Claim]:
        size = len(goal.matrix)
        require(size <= 8, "too large")
        goals: list[Claim] = []
        for k in range(1, size + 1):
            for indices in itertools.islice(itertools.combinations(range(size), k), 1 if self.leading else None):
                relation = ">" if self.leading and k < size else ">="
                goals.append(Sign(determinant(submatrix(goal.matrix, indices)), relation, goal.domain))
        return goals


class Invariants(Rule):
    """No eigenvalue is negative if, for each k, the principal minors of size k add up to at least 0.

    Those sums, from the trace to the determinant, are the coefficients of det(tI + A), which then has no root t > 0.
    """

    def premises(self, goal: Semidefinite) -> list[Claim]:
        size = len(goal.matrix)
        require(size <= 8, "too large")
        subsets = (itertools.combinations(range(size), k) for k in range(1, size + 1))
        sums = (add(*(determinant(submatrix(goal.matrix, indices)) for indices in group)) for group in subsets)
        return [Sign(total, ">=", goal.domain) for total in sums]


class Boxes(Rule):
    """Interval arithmetic on the whole matrix, on each cell of a cover."""

    cover: Cover

    def premises(self, goal: Semidefinite) -> list[Claim]:
        tests = matrix_tests(goal)
        check_cover(tests.whole, self.cover, tests.test)
        closed = Domain(tests.whole.closed.conditions)
        return [premise for row in goal.matrix for entry in row for premise in analytic(entry, entry.free, closed)]


class Dominant(Rule):
    """Gershgorin's theorem: each diagonal entry is at least the sum of `sizes`, which bound the rest of its row."""

    sizes: Matrix

    def premises(self, goal: Semidefinite) -> list[Claim]:
        require([len(row) for row in self.sizes] == [len(row) for row in goal.matrix], "another shape")
        goals: list[Claim] = []
        for i, (row, sizes) in enumerate(zip(goal.matrix, self.sizes, strict=True)):
            rest = [(row[j], sizes[j]) for j in range(len(row)) if j != i]
            goals.append(Sign(row[i] - add(*(size for _, size in rest)), ">=", goal.domain))
            for entry, size in rest:
                goals += [Sign(gap, ">=", goal.domain) for gap in (size - entry, size + entry) if gap is not ZERO]
                goals += defined(size, goal.domain, entry)
        return goals
