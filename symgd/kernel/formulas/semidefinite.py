"""The eigenvalues of a symmetric matrix, and the rules by which none of them is negative."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache

from flint import arb_mat, fmpq_mat

from symgd.algebra.derivatives import derivative
from symgd.algebra.normal import normal, polynomial_roots, roots_of
from symgd.algebra.points import sign
from symgd.algebra.rings import total_degree
from symgd.core.atoms import apply, sqrt
from symgd.core.balls import as_ball, precision, to_fmpq
from symgd.core.domain import Domain
from symgd.core.exceptions import Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, PI, ZERO, Term, add, factors, split_power, subterms, var
from symgd.kernel.formulas.cell_tests import Cover, check_cover, matrix_tests
from symgd.kernel.formulas.claims import Matrix, Semidefinite, Sign, analytic, defined, settled
from symgd.kernel.theorems import Claim, Rule, require

LARGE = 40
"""The largest degree at which the roots of a characteristic polynomial are isolated."""
SMALL = 150
"""The most subterms for which a characteristic polynomial is factored."""
_UNKNOWN = var("eigenvalue λ")


def submatrix(matrix: Matrix, indices: Sequence[int]) -> Matrix:
    return tuple(tuple(matrix[i][j] for j in indices) for i in indices)


def rational(matrix: Matrix) -> fmpq_mat:
    require(all(entry.op == "num" for row in matrix for entry in row), "not rational")
    return fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in matrix])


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


def blocks(matrix: Matrix) -> list[Matrix]:
    """The submatrices on the sets of indices that nonzero entries connect."""
    left, found = list(range(len(matrix))), []
    while left:
        block = [left.pop(0)]
        for i in block:
            block += [j for j in left if matrix[i][j] is not ZERO]
            left = [j for j in left if matrix[i][j] is ZERO]
        found.append(submatrix(matrix, block))
    return found


def extreme_eigenvalue(matrix: Matrix, domain: Domain, largest: bool = True) -> Term:
    """At each point of the domain. Raises `Undecided` where no closed form is found."""
    values = dict.fromkeys(value for block in blocks(matrix) for value in eigenvalues(block, domain))
    require(values, "an empty matrix")
    return settled(apply("max" if largest else "min", *values), domain)


@lru_cache(maxsize=64)
def eigenvalues(block: Matrix, domain: Domain) -> list[Term]:
    """In no order, and repeated by multiplicity. Raises `Undecided` where no closed form is found."""
    entries, found = [entry for row in block for entry in row], []
    if len(block) == 1:
        return entries
    if all(entry.op == "num" for entry in entries):
        parts = rational(block).charpoly().factor()[1]
        found = [root for factor, count in parts if factor.degree() <= LARGE for root in roots_of(factor) * count]
    elif len(block) == 2:
        a, b, _, d = entries
        found = [(a + d + side * sqrt((a - d) ** 2 + 4 * b**2)) / 2 for side in (-1, 1)]
    elif len(block) <= 6 and len(inner := set(subterms(*entries))) <= SMALL and _UNKNOWN not in inner:
        powers = map(split_power, factors(normal(determinant(from_diagonal(_UNKNOWN, block)), domain)))
        found = [root for factor, count in powers for root in _real_roots(factor) * int(count)]
    if len(found) != len(block):
        raise Undecided("the eigenvalues have no closed form")
    return found


def _real_roots(polynomial: Term) -> list[Term]:
    """All the roots of a factor of a characteristic polynomial, which are real, or none of them."""
    if polynomial.free == _UNKNOWN.free and (roots := polynomial_roots(polynomial)) is not None:
        return roots
    if (degree := total_degree(polynomial, [_UNKNOWN.value])) is None or not 1 <= degree <= 3:
        return []
    coefficients = []
    for k in range(degree + 1):
        coefficients.append(substitute(polynomial, {_UNKNOWN.value: 0}))
        polynomial = derivative(polynomial, _UNKNOWN.value) / (k + 1)
    monic = [normal(c / coefficients[-1]) for c in coefficients]
    if degree == 1:
        return [-monic[0]]
    if degree == 2:
        return [(side * sqrt(normal(monic[1] ** 2 - 4 * monic[0])) - monic[1]) / 2 for side in (-1, 1)]
    c, b, a, _ = monic
    if (spread := normal(a**2 - 3 * b)).free or sign(spread) != 1:
        return []
    angle = apply("acos", normal(9 * a * b - 2 * a**3 - 27 * c) / (2 * spread ** Fraction(3, 2))) / 3  # Viète
    return [(2 * sqrt(spread) * apply("cos", angle + 2 * k * PI / 3) - a) / 3 for k in (1, 2, 0)]


def from_diagonal(value: Term, matrix: Matrix) -> Matrix:
    """value·I − matrix."""
    return tuple(tuple(value * (i == j) - entry for j, entry in enumerate(row)) for i, row in enumerate(matrix))


def least_has_sign(matrix: fmpq_mat, side: int) -> bool:
    """Whether the least eigenvalue of a symmetric matrix is seen to be ≥ 0 (1), or ≤ 0 (-1).

    A singular one is congruent to its principal submatrix on a basis of its columns, bordered by zeros.
    """
    for bits in (128, 1024, 16384):
        with precision(bits):
            if (is_definite := _by_halves(arb_mat(matrix))) is not None:
                return is_definite == (side > 0)
        echelon, rank = matrix.rref()
        if rank < matrix.nrows():
            basis = [next(j for j, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]
            return side < 0 or not rank or least_has_sign(fmpq_mat([[matrix[i, j] for j in basis] for i in basis]), 1)
    return False


def _by_halves(matrix: arb_mat) -> bool | None:
    """Whether the pivots are positive, or one is negative: those of the first half, then of its Schur complement."""
    rows, half = matrix.tolist(), matrix.nrows() // 2
    if not half:
        return True if rows[0][0] > 0 else False if rows[0][0] < 0 else None
    first, rest = slice(half), slice(half, None)
    a, b, c = (arb_mat([row[j] for row in rows[i]]) for i, j in ((first, first), (first, rest), (rest, rest)))
    return _by_halves(a) and _by_halves(c - b.transpose() * a.solve(b, nonstop=True))


class Blocks(Rule):
    """A block-diagonal matrix is semidefinite if its blocks are."""

    def premises(self, goal: Semidefinite) -> list[Claim]:
        return [Semidefinite(block, goal.domain) for block in blocks(goal.matrix)]


class Rational(Rule):
    """A constant matrix has no negative eigenvalue if its pivots, in exact or in ball arithmetic, are not negative."""

    def premises(self, goal: Semidefinite) -> list[Claim]:
        if all(entry.op == "num" for row in goal.matrix for entry in row):
            require(not goal.matrix or least_has_sign(rational(goal.matrix), 1), "a negative eigenvalue")
            return []
        with precision(256):
            require(_by_halves(arb_mat([list(map(as_ball, row)) for row in goal.matrix])), "not definite")
        return []


class Spectrum(Rule):
    """A is semidefinite if `shift` is at least the largest eigenvalue of shift·I − A."""

    shift: Term

    def premises(self, goal: Semidefinite) -> list[Claim]:
        top = extreme_eigenvalue(from_diagonal(self.shift, goal.matrix), goal.domain)
        return [Sign(self.shift - top, ">=", goal.domain), *defined(self.shift, goal.domain)]


class Minors(Rule):
    """Sylvester's criteria: every principal minor is ≥ 0; or the `leading` ones are > 0, but for the last.

    It is enough that those of each size are ≥ 0 when `summed`. The sums, from the trace to the determinant, are the
    coefficients of det(tI + A), which then has no root t > 0.
    """

    leading: bool = False
    summed: bool = False

    def premises(self, goal: Semidefinite) -> Iterator[Claim]:
        require((size := len(goal.matrix)) <= 8, "too large")
        for k in range(1, size + 1):
            subsets = itertools.islice(itertools.combinations(range(size), k), 1 if self.leading else None)
            minors = [determinant(submatrix(goal.matrix, indices)) for indices in subsets]
            for minor in [add(*minors)] if self.summed else minors:
                yield Sign(minor, ">" if self.leading and k < size else ">=", goal.domain)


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
