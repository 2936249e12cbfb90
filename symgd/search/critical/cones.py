"""The tip of a cone, as in √(x² + y²). The slopes have no limit there, so no cell around it bounds them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import flint

from symgd.algebra.derivatives import hessian
from symgd.algebra.normal import normal
from symgd.algebra.rings import Unwieldy, total_degree
from symgd.core.balls import to_fmpq
from symgd.core.conditions import Condition
from symgd.core.errors import SymgdError
from symgd.core.rewriting import transform
from symgd.core.terms import Term, add, num, subterms
from symgd.kernel.critical.points import dot
from symgd.kernel.critical.zeros import MultipleOf


def tips(*terms: Term) -> list[Term]:
    """The subterms 1/√q, where q is a quadratic in several names."""
    roots = (t for t in subterms(*terms) if t.op == "pow" and t.args[1].rational == Fraction(-1, 2))
    return [t for t in roots if len(t.free) > 1 and total_degree(t.args[0], t.free) == 2]


@lru_cache(maxsize=64)
def without_tips(slopes: tuple[Term, ...], names: tuple[str, ...]) -> dict[Condition, MultipleOf]:
    """For each tip an equation that is continuous there, and the rule by which it follows from a gradient of 0.

    The gradient is A·∇q/√q + R. If q has the Hessian H and the least value 0, then ∇qᵀH⁻¹∇q = 2q. So its product with
    H⁻¹(R − A·∇q/√q) is RᵀH⁻¹R − 2A².
    """
    return dict(found for tip in tips(*slopes) for found in _squared(slopes, names, tip))


def _squared(slopes: Sequence[Term], names: Sequence[str], tip: Term) -> Iterator[tuple[Condition, MultipleOf]]:
    matrix = hessian(tip.args[0], names)
    if any(entry.op != "num" for row in matrix for entry in row):
        return
    with suppress(ZeroDivisionError, SymgdError, Unwieldy):
        inverse = flint.fmpq_mat([[to_fmpq(entry.value) for entry in row] for row in matrix]).inv().tolist()
        mirrored = [transform(slope, {tip: -tip}.get) for slope in slopes]
        weights = [dot([num(Fraction(int(c.p), int(c.q))) for c in row], mirrored) for row in inverse]
        pairs = tuple(zip(slopes, weights, strict=True))
        yield Condition(normal(add(*(a * b for a, b in pairs))), "=="), MultipleOf(pairs)
