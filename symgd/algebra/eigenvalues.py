"""The eigenvalues of a real symmetric matrix of terms."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from functools import cmp_to_key
from typing import TypeAlias

import flint
from flint import arb, arb_mat

from symgd.algebra.algebraic import roots_of
from symgd.algebra.derivatives import derivative
from symgd.algebra.domains import polynomial_roots
from symgd.algebra.intervals import range_on
from symgd.algebra.jets import total_degree
from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.algebra.spectra import diagonalised, norm
from symgd.core.atoms import apply, sqrt
from symgd.core.balls import ball, precision, to_fmpq, to_fraction
from symgd.core.domain import Domain
from symgd.core.errors import Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import PI, ZERO, Term, add, factors, mul, split_power, subterms, var

Matrix: TypeAlias = Sequence[Sequence[Term]]
_UNKNOWN = "eigenvalue λ"
LARGE = 40
"""The largest degree at which the roots of a characteristic polynomial are isolated."""
_SMALL = 150
"""The most subterms for which a characteristic polynomial is factored."""


def closed_eigenvalues(matrix: Matrix, domain: Domain) -> list[Term] | None:
    """Ascending at every point of the domain, and repeated by multiplicity. None where no closed form is found."""
    values: list[Term] = []
    for block in blocks(matrix):
        found = _of_block([[matrix[i][j] for j in block] for i in block], domain)
        if found is None:
            return None
        values += found
    return _ascending(values, domain)


def eigenvalue_balls(matrix: Sequence[Sequence[arb]]) -> list[arb]:
    """Enclosures, ascending, for every symmetric matrix within finite balls.

    By Weyl's inequality, each is within ‖E‖ ≤ n·max|Eᵢⱼ| of that of a nearby rational matrix.
    """
    if len(matrix) > LARGE:
        return _by_rotation(arb_mat(matrix))
    size = range(len(matrix))
    upper = [[matrix[min(i, j)][max(i, j)] for j in size] for i in size]
    middle = flint.fmpq_mat([[to_fmpq(to_fraction(entry.mid())) for entry in row] for row in upper])
    slack = arb(0, (len(matrix) * max(entry.rad() for row in upper for entry in row)).upper())
    roots = [root.real for root, count in middle.charpoly().numer().complex_roots() for _ in range(count)]
    return [root + slack for root in sorted(roots, key=lambda root: root.mid())]


def blocks(matrix: Matrix) -> list[list[int]]:
    """The sets of indices that nonzero entries connect."""
    left, found = set(range(len(matrix))), []
    while left:
        block = [min(left)]
        left -= set(block)
        for i in block:
            linked = sorted(j for j in left if matrix[i][j] is not ZERO)
            left -= set(linked)
            block += linked
        found.append(block)
    return found


def _by_rotation(matrix: arb_mat) -> list[arb]:
    """To about 12 digits of the norm, where the characteristic polynomial is too ill-conditioned to solve quickly."""
    turned, stretch = diagonalised(matrix)
    diagonal = [turned[k, k].mid() for k in range(matrix.nrows())]
    for k, value in enumerate(diagonal):
        turned[k, k] -= value
    slack = arb(0, norm(turned.entries()))
    return [(value + slack) / stretch for value in sorted(diagonal)]


def _of_block(block: Matrix, domain: Domain) -> list[Term] | None:
    if len(block) == 1:
        return [block[0][0]]
    entries = [entry for row in block for entry in row]
    if all(entry.op == "num" for entry in entries):
        polynomial = flint.fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in block]).charpoly()
        parts = polynomial.factor()[1]
        if any(factor.degree() > LARGE for factor, _ in parts):
            return None
        return [root for factor, count in parts for root in roots_of(factor) * count]
    small = len(list(subterms(*entries))) <= _SMALL
    if len(block) == 2:
        a, b, _, d = entries
        gap = sqrt((a - d) ** 2 + 4 * b**2)
        values = [(a + d - gap) / 2, (a + d + gap) / 2]
        return [tidied(value, domain) for value in values] if small else values
    if not small or len(block) > 6 or any(_UNKNOWN in entry.free for entry in entries):
        return None
    found: list[Term] = []
    for factor, count in map(split_power, factors(normal(_characteristic(block), domain))):
        if _UNKNOWN in factor.free:
            roots = _real_roots(factor)
            if roots is None:
                return None
            found += roots * int(count)
    return found if len(found) == len(block) else None


def tidied(term: Term, domain: Domain) -> Term:
    """The shorter of a term and its normal form."""
    return min(term, normal(term, domain), key=lambda t: len(repr(t)))


def _characteristic(block: Matrix) -> Term:
    """det(λI − A), by Faddeev and LeVerrier's recurrence."""
    size = range(len(block))
    product, polynomial = [list(row) for row in block], add(1)
    for k in size:
        coefficient = -add(*(product[i][i] for i in size)) / (k + 1)
        polynomial = polynomial * var(_UNKNOWN) + coefficient
        shifted = [[product[i][j] + coefficient * (i == j) for j in size] for i in size]
        product = [[add(*(block[i][m] * shifted[m][j] for m in size)) for j in size] for i in size]
    return polynomial


def _real_roots(polynomial: Term) -> list[Term] | None:
    """The roots of a factor of a characteristic polynomial, all of which are real."""
    if polynomial.free == {_UNKNOWN} and (roots := polynomial_roots(polynomial)) is not None:
        return roots
    degree = total_degree(polynomial, [_UNKNOWN])
    if degree is None or degree > 3:
        return None
    coefficients = []
    for k in range(degree + 1):
        coefficients.append(substitute(polynomial, {_UNKNOWN: 0}))
        polynomial = derivative(polynomial, _UNKNOWN) / (k + 1)
    monic = [normal(c / coefficients[-1]) for c in coefficients]
    if degree == 1:
        return [-monic[0]]
    if degree == 2:
        return [(side * sqrt(normal(monic[1] ** 2 - 4 * monic[0])) - monic[1]) / 2 for side in (-1, 1)]
    c, b, a, _ = monic
    spread = normal(a**2 - 3 * b)
    if spread.free or sign(spread) != 1:
        return None
    angle = apply("acos", normal(9 * a * b - 2 * a**3 - 27 * c) / (2 * spread ** Fraction(3, 2))) / 3  # Viète
    return [(2 * sqrt(spread) * apply("cos", angle + mul(2 * k, PI) / 3) - a) / 3 for k in (1, 2, 0)]


def _ascending(values: list[Term], domain: Domain) -> list[Term] | None:
    if not any(value.free for value in values):
        with precision(128):
            balls = {value: ball(value) for value in values}

        def order(a: Term, b: Term) -> int:
            side = -1 if balls[a] < balls[b] else 1 if balls[a] > balls[b] else sign(a - b)
            if side is None:
                raise Undecided("two eigenvalues could not be ordered")
            return side

        with contextlib.suppress(Undecided):
            return sorted(values, key=cmp_to_key(order))
    unordered = 0
    for end in range(1, len(values)):
        for i in range(end, 0, -1):
            a, b = values[i - 1], values[i]
            gaps = [range_on(gap, domain) for gap in (b - a, normal(b - a, domain))]
            if any(gap.satisfies(">=") for gap in gaps):
                break
            known = any(gap.violates(">") for gap in gaps)
            values[i - 1 : i + 1] = (b, a) if known else (apply("min", a, b), apply("max", a, b))
            unordered += not known
            if unordered > 6:
                return None
    return values
