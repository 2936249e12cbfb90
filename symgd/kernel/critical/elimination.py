"""The real solutions of polynomial equations with rational coefficients."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

import flint
from flint import arb

from symgd.algebra import smt
from symgd.algebra.algebraic import roots_of
from symgd.algebra.rings import Polynomial, Ring, Unwieldy
from symgd.core.balls import ball, precision, to_ball, to_fmpq
from symgd.core.terms import Term
from symgd.kernel.critical.isolation import BITS, Zero, around, holds_one_zero, solves

_MAX_DEGREE = 400
_MAX_CANDIDATES = 20_000
_Z3_SOLUTIONS = 4
_Z3_WORK = 500_000
_Z3_SECONDS = 2


def as_polynomials(system: Sequence[Term]) -> tuple[list[str], list[Polynomial]] | None:
    """The names, and the equations as polynomials in them. None if they are not polynomials."""
    try:
        ring = Ring(system)
        quotients = [ring.quotient(equation) for equation in system]
    except Unwieldy:
        return None
    if any(g.op != "var" for g in ring.generators) or not all(below.is_constant() for _, below in quotients):
        return None
    return [generator.value for generator in ring.generators], [above for above, _ in quotients]


def by_resultants(system: Sequence[Term], names: Sequence[str], polynomials: Sequence[Polynomial]) -> list[Zero] | None:
    """All solutions, or None. Each coordinate of one is a root of a resultant, which leaves finitely many to test."""
    columns = []
    for keep in range(len(names)):
        if (eliminant := _eliminant(polynomials, keep, len(names))) is None:
            return None
        columns.append(roots_of(eliminant))
    if math.prod(map(len, columns)) > _MAX_CANDIDATES:
        return None
    zeros = []
    with precision(BITS):
        balls = {root: ball(root) for column in columns for root in column}
        for roots in itertools.product(*columns):
            zero = Zero({x: balls[r] for x, r in zip(names, roots, strict=True)}, dict(zip(names, roots, strict=True)))
            if all(ball(equation, zero.balls).contains(0) for equation in system):
                box = around(zero.balls)
                alone = all(
                    [r for r in column if balls[r].overlaps(box[x])] == [root]
                    for x, column, root in zip(names, columns, roots, strict=True)
                )
                square = len(system) == len(names)
                if not ((alone and square and holds_one_zero(system, box)) or solves(system, zero.exact or {})):
                    return None
                zeros.append(zero)
    return zeros


def _eliminant(polynomials: Sequence[Polynomial], keep: int, size: int) -> flint.fmpq_poly | None:
    """A nonzero polynomial in one name that is 0 at every solution."""
    left = list(polynomials)
    for index in sorted(set(range(size)) - {keep}, key=lambda i: -abs(i - keep)):
        using = sorted((p for p in left if p.degrees()[index] > 0), key=lambda p: (p.degrees()[index], len(p)))
        left = [p for p in left if p.degrees()[index] <= 0]
        for other in using[1:]:
            if using[0].total_degree() * other.total_degree() > _MAX_DEGREE:
                return None
            resultant = using[0].resultant(other, index)
            if not resultant.is_zero():
                left.append(math.prod((p for p, _ in resultant.factor_squarefree()[1]), start=resultant**0))
    if not left:
        return None
    coefficients = {int(degrees[keep]): c for degrees, c in min(left, key=lambda p: p.total_degree()).terms()}
    return flint.fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients) + 1)])


def by_z3(names: Sequence[str], polynomials: Sequence[Polynomial]) -> tuple[list[Zero], bool]:
    """A few solutions, and whether z3 finds that there are no others."""
    symbols = polynomials[0].context().gens()
    formulas = [smt.compared("==", polynomial) for polynomial in polynomials]
    zeros: list[Zero] = []
    while (answer := smt.solve(formulas, _Z3_WORK, _Z3_SECONDS)).status == "sat" and len(zeros) < _Z3_SOLUTIONS:
        point, elsewhere = {}, []
        for name, x in zip(names, symbols, strict=True):
            near = answer.values.get(str(x), Fraction(0))
            coefficients = answer.irrational.get(str(x), [-to_fmpq(near), 1])
            with precision(BITS):
                roots = sorted(roots_of(flint.fmpq_poly(coefficients)), key=lambda root: ball(root).mid())
                close = [root for root in roots if not abs(ball(root) - to_ball(near)) > 2 * arb(10) ** -smt.DIGITS]
            if len(close) != 1:
                return zeros, False
            point[name], radius = close[0], flint.fmpq(1, 10**smt.DIGITS)
            elsewhere += [smt.compared("!=", sum(c * x**k for k, c in enumerate(coefficients)))]
            elsewhere += [smt.compared(">", side * (x - to_fmpq(near)) - radius) for side in (1, -1)]
        zeros.append(Zero.at(point))
        formulas.append(smt.any_of(elsewhere))
    return zeros, answer.status == "unsat"
