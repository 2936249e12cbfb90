"""The minimisers of a rational quadratic under linear constraints, by z3 on the Karush–Kuhn–Tucker conditions.

With f = ½xᵀHx + cᵀx and constraints Ax + b ≥ 0, each minimiser has Hx + c = Aᵀλ for some λ ≥ 0 that is 0 on every slack
constraint. There 2f = cᵀx − bᵀλ, which is linear, and takes finitely many values.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from symgd.algebra.derivatives import gradient
from symgd.algebra.rings import Polynomial
from symgd.core.balls import from_fmpq, to_fmpq
from symgd.core.domain import Condition
from symgd.core.errors import DomainError, NoUniqueMinimiser, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import compares, num
from symgd.kernel.formulas.claims import is_affine
from symgd.kernel.formulas.solver import Formula, compared
from symgd.search.smt import all_of, any_of, solve
from symgd.wording.phrases import assignments

_WORK = 200_000_000


@dataclass(frozen=True)
class Constraint:
    """`slopes·x + offset relation 0`."""

    slopes: tuple[Fraction, ...]
    offset: Fraction
    relation: str

    @staticmethod
    def of(condition: Condition, variables: Sequence[str]) -> Constraint | None:
        """None unless the condition is linear in the variables, with rational coefficients."""
        term = condition.term
        if condition.when or not term.free or not is_affine(term, variables):
            return None
        *slopes, offset = parts = [*gradient(term, variables), substitute(term, dict.fromkeys(variables, 0))]
        if any(part.op != "num" for part in parts):
            return None
        return Constraint(tuple(slope.value for slope in slopes), offset.value, condition.relation)


def constrained_minimiser(
    matrix: fmpq_mat, slope: fmpq_mat, constraints: Sequence[Constraint], names: Sequence[str], convex: bool
) -> tuple[Fraction, ...]:
    """The one minimiser, given H, c and whether H is positive semidefinite. If there is none, an error says why."""
    walls, size = [c for c in constraints if c.relation != "!="], len(names)
    ring = fmpq_mpoly_ctx.get(("u", 2 * size + len(walls)), "lex")
    unknowns = ring.gens()
    x, d, weights = unknowns[:size], unknowns[size : 2 * size], unknowns[2 * size :]

    def dot(numbers: Sequence[Any], vector: Sequence[Polynomial], offset: Any = 0) -> Polynomial:
        products = (fmpq(k.numerator, k.denominator) * u for k, u in zip(numbers, vector, strict=True) if k)
        return sum(products, ring.constant(fmpq(offset.numerator, offset.denominator)))

    def found(*facts: Formula, linear: bool = True) -> list[fmpq] | None:
        answer = solve(facts, _WORK, linear=linear)
        if answer.status == "unknown":
            raise Undecided("the constraints are too many to solve exactly; use fewer variables or fewer constraints")
        return [to_fmpq(answer.values.get(name, 0)) for name in ring.names()] if answer.status == "sat" else None

    room = {c: dot(c.slopes, x, c.offset) for c in constraints}
    inside = [compared(c.relation, value) for c, value in room.items()]
    closed = {c: "==" if c.relation == "==" else ">=" for c in walls}
    closure = [compared(closed[c], room[c]) for c in walls]
    if found(*inside) is None:
        raise DomainError("the domain is empty: no point meets all the constraints")
    slopes = [dot(row, x, c) for row, c in zip(matrix.tolist(), slope.entries(), strict=True)]
    endless = NoUniqueMinimiser("there is no minimiser: f falls for ever along a ray within the domain")
    if not convex:  # By Eaves's theorem, a quadratic that falls along no ray of a polyhedron has a least value on it.
        ray = [compared(closed[c], dot(c.slopes, d)) for c in walls]
        bend = sum(u * dot(row, d) for u, row in zip(d, matrix.tolist(), strict=True))
        rate = sum(u * g for u, g in zip(d, slopes, strict=True))
        falls = any_of([compared(">", -bend), all_of([compared("==", bend), compared(">", -rate)])])
        if found(*ray, any_of(compared("!=", u) for u in d)) and found(*closure, *ray, falls, linear=False):
            raise endless
    optimal = closure + [compared("==", g - dot([c.slopes[k] for c in walls], weights)) for k, g in enumerate(slopes)]
    for c, w in zip(walls, weights, strict=True):
        if c.relation != "==":
            optimal += [compared(">=", w), any_of([compared("==", w), compared("==", room[c])])]
    if (best := found(*optimal)) is None:
        raise endless
    if not convex:
        height = dot(slope.entries(), x) - dot([c.offset for c in walls], weights)
        while (lower := found(*optimal, compared(">", height(*best) - height))) is not None:
            best = lower
        optimal.append(compared("==", height - height(*best)))
    is_inside = all(compares(value(*best), c.relation) for c, value in room.items())
    if (first := best if is_inside else found(*optimal, *inside)) is None:
        where = _place(names, best)
        raise NoUniqueMinimiser(f"there is no minimiser: f falls towards {where}, which the domain leaves out")
    moved = any_of(compared("!=", u - value) for u, value in zip(x, first, strict=False))
    if not (convex and matrix.rank() == size) and (second := found(*optimal, *inside, moved)) is not None:
        both = f"{_place(names, first)} and at {_place(names, second)}"
        raise NoUniqueMinimiser(f"the minimiser is not unique: f is least both at {both}")
    return tuple(map(from_fmpq, first[:size]))


def _place(names: Sequence[str], values: Sequence[fmpq]) -> str:
    return assignments({name: num(from_fmpq(value)) for name, value in zip(names, values, strict=False)})
