"""The real solutions of polynomial equations with rational coefficients."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import flint
from flint import arb

from symgd.algebra.algebraic import roots_of
from symgd.algebra.rings import Polynomial, Ring, Unwieldy
from symgd.core.balls import ball, precision, to_ball
from symgd.core.terms import Term, num
from symgd.kernel.critical.isolation import BITS, Zero, around, holds_one_zero, solves

_MAX_DEGREE = 400
_MAX_CANDIDATES = 20_000
_Z3_SOLUTIONS = 4
_Z3_WORK = 500_000
_Z3_MILLISECONDS = 2000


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
    import z3

    context = z3.Context()
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    unknowns = [z3.Real(f"x{i}", context) for i in range(len(names))]
    solver.set("rlimit", _Z3_WORK, "timeout", _Z3_MILLISECONDS)
    for polynomial in polynomials:
        monomials = []
        for degrees, coefficient in polynomial.terms():
            repeated = [x for x, k in zip(unknowns, degrees, strict=True) for _ in range(k)]
            monomials.append(z3.Product([z3.RealVal(str(coefficient), context), *repeated]))
        solver.add(z3.Sum(monomials) == 0)
    zeros: list[Zero] = []
    while (answer := solver.check()) == z3.sat and len(zeros) < _Z3_SOLUTIONS:
        values = [solver.model().eval(x, model_completion=True) for x in unknowns]
        zeros.append(Zero.at(dict(zip(names, map(_from_z3, values), strict=True))))
        solver.add(z3.Or([x != value for x, value in zip(unknowns, values, strict=True)]))
    return zeros, answer == z3.unsat


def _from_z3(value: Any) -> Term:
    if not hasattr(value, "poly"):
        return num(Fraction(value.as_string()))
    roots = roots_of(flint.fmpq_poly([flint.fmpq(c.as_string()) for c in value.poly()]))
    digits = 0
    while len(roots) > 1:
        digits += 40
        with precision(4 * digits + BITS):
            near = to_ball(Fraction(value.approx(digits).as_string()))
            roots = [root for root in roots if not abs(ball(root) - near) > 2 * arb(10) ** -digits]
    return roots[0]
