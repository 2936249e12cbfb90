"""The minimisers of a rational quadratic under linear constraints, by z3 on the Karush–Kuhn–Tucker conditions.

With f = ½xᵀHx + cᵀx and constraints Ax + b ≥ 0, each minimiser has Hx + c = Aᵀλ for some λ ≥ 0 that is 0 on every slack
constraint. There 2f = cᵀx − bᵀλ, which is linear, and takes finitely many values.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq_mat

from symgd.algebra.derivatives import gradient
from symgd.core.conditions import Condition
from symgd.core.errors import DomainError, NoUniqueMinimiser, Undecided
from symgd.core.printing import assignments
from symgd.core.rewriting import substitute
from symgd.core.terms import num
from symgd.kernel.formulas.regularity import is_affine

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
    import z3

    context = z3.Context()
    walls = [c for c in constraints if c.relation != "!="]
    x, d, weights = (
        z3.RealVector(letter, size, context)
        for letter, size in zip("xdw", (len(names), len(names), len(walls)), strict=True)
    )

    def dot(numbers: Sequence[Any], unknowns: Sequence[Any], offset: Any = 0) -> Any:
        products = (z3.RealVal(str(k), context) * u for k, u in zip(numbers, unknowns, strict=True) if k)
        return z3.Sum([z3.RealVal(str(offset), context), *products])

    def found(*facts: Any, logic: str = "QF_LRA") -> Any:
        solver = z3.SolverFor(logic, context) if logic == "QF_LRA" else z3.Tactic(logic, context).solver()
        solver.set("rlimit", _WORK)
        solver.add(*facts)
        if (answer := solver.check()) == z3.unknown:
            raise Undecided("the constraints are too many to solve exactly; use fewer variables or fewer constraints")
        return solver.model() if answer == z3.sat else None

    def point(model: Any) -> tuple[Fraction, ...]:
        return tuple(Fraction(model.eval(u, model_completion=True).as_string()) for u in x)

    room = {c: dot(c.slopes, x, c.offset) for c in constraints}
    inside = [{">": v > 0, ">=": v >= 0, "==": v == 0, "!=": v != 0}[c.relation] for c, v in room.items()]
    closure = [room[c] == 0 if c.relation == "==" else room[c] >= 0 for c in walls]
    if found(*inside) is None:
        raise DomainError("the domain is empty: no point meets all the constraints")
    slopes = [dot(row, x, c) for row, c in zip(matrix.tolist(), slope.entries(), strict=True)]
    endless = NoUniqueMinimiser("there is no minimiser: f falls for ever along a ray within the domain")
    if not convex:  # By Eaves's theorem, a quadratic that falls along no ray of a polyhedron has a least value on it.
        ray = [dot(c.slopes, d) == 0 if c.relation == "==" else dot(c.slopes, d) >= 0 for c in walls]
        bend = z3.Sum([u * dot(row, d) for u, row in zip(d, matrix.tolist(), strict=True)])
        falls = z3.Or(bend < 0, z3.And(bend == 0, z3.Sum([u * g for u, g in zip(d, slopes, strict=True)]) < 0))
        if (
            found(*ray, z3.Or([u != 0 for u in d])) is not None
            and found(*closure, *ray, falls, logic="qfnra-nlsat") is not None
        ):
            raise endless
    optimal = [*closure, *(g == dot([c.slopes[k] for c in walls], weights) for k, g in enumerate(slopes))]
    optimal += [
        z3.And(w >= 0, z3.Or(w == 0, room[c] == 0)) for c, w in zip(walls, weights, strict=True) if c.relation != "=="
    ]
    if (best := found(*optimal)) is None:
        raise endless
    if not convex:
        height = dot(slope.entries(), x) - dot([c.offset for c in walls], weights)
        while (lower := found(*optimal, height < best.eval(height, model_completion=True))) is not None:
            best = lower
        optimal.append(height == best.eval(height, model_completion=True))
    if (
        first := best if all(best.eval(fact, model_completion=True) for fact in inside) else found(*optimal, *inside)
    ) is None:
        where = _place(names, point(best))
        raise NoUniqueMinimiser(f"there is no minimiser: f falls towards {where}, which the domain leaves out")
    moved = z3.Or([u != first.eval(u, model_completion=True) for u in x])
    if not (convex and matrix.rank() == len(names)) and (second := found(*optimal, *inside, moved)) is not None:
        both = " and at ".join(_place(names, point(model)) for model in (first, second))
        raise NoUniqueMinimiser(f"the minimiser is not unique: f is least both at {both}")
    return point(first)


def _place(names: Sequence[str], values: Sequence[Fraction]) -> str:
    return assignments(dict(zip(names, map(num, values), strict=True)))
