"""The tip of a cone, as in √(x² + y²). The slopes have no limit there, so no cell around it bounds them."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import flint

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.normal import normal
from symgd.algebra.rings import Unwieldy, total_degree
from symgd.core.balls import to_fmpq
from symgd.core.domain import Condition
from symgd.core.errors import SymgdError
from symgd.core.rewriting import transform
from symgd.core.terms import ZERO, Term, num, subterms
from symgd.kernel.critical.points import dot
from symgd.kernel.critical.zeros import MultipleOf


def tips(*terms: Term) -> list[Term]:
    """The subterms 1/√q, where q is a quadratic in several names that is 0 at its one stationary point."""
    roots = (t for t in subterms(*terms) if t.op == "pow" and t.args[1].rational == Fraction(-1, 2))
    return [t for t in roots if len(t.free) > 1 and _inverse_hessian(t.args[0]) is not None]


@lru_cache(maxsize=256)
def _inverse_hessian(q: Term) -> list[list[Term]] | None:
    """H⁻¹, if it is rational and ∇qᵀH⁻¹∇q = 2q."""
    names = sorted(q.free)
    if total_degree(q, names) != 2 or any(entry.op != "num" for row in hessian(q, names) for entry in row):
        return None
    matrix = flint.fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in hessian(q, names)])
    if matrix.det() == 0:
        return None
    inverse = [[num(Fraction(int(c.p), int(c.q))) for c in row] for row in matrix.inv().tolist()]
    slopes = gradient(q, names)
    return inverse if normal(dot(slopes, [dot(row, slopes) for row in inverse]) - 2 * q) is ZERO else None


@lru_cache(maxsize=64)
def without_tips(slopes: tuple[Term, ...]) -> dict[Condition, MultipleOf]:
    """For each tip an equation that is continuous there, and the rule by which it follows from a gradient of 0.

    The gradient is R + A·∇q/√q, in the order of the names. Its product with H⁻¹(R − A·∇q/√q) is RᵀH⁻¹R − 2A².
    """
    found = {}
    for tip in tips(*slopes):
        if (inverse := _inverse_hessian(tip.args[0])) is not None and len(inverse) == len(slopes):
            with suppress(SymgdError, Unwieldy):
                mirrored = [transform(slope, {tip: -tip}.get) for slope in slopes]
                weights = [dot(row, mirrored) for row in inverse]
                rule = MultipleOf(tuple(zip(slopes, weights, strict=True)))
                found[Condition(normal(dot(slopes, weights)), "==")] = rule
    return found
