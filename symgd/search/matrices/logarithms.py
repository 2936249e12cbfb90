"""Convexity of the logarithm of a determinant that is not written as a bare one, such as log |det(P ⊗ Q)|."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.algebra.matrices.normal import Algebra
from symgd.core.atoms import apply
from symgd.core.matrices.indexed import parted
from symgd.core.terms import ONE, factors
from symgd.kernel.matrices.convexity import ConvexPiece, WeightedParts
from symgd.kernel.theorems import Rule
from symgd.search.matrices.words import stored


def rules(goal: ConvexPiece) -> Iterator[Rule]:
    """A multiple of −log det for each determinant that moves, and a constant."""
    weight, piece = parted(goal.term, goal.variables)
    if piece.op != "log":
        return
    inside = piece.args[0].args[0] if (is_absolute := piece.args[0].op == "abs") else piece.args[0]
    if not any((f.args[0] if f.op == "pow" else f).op == "det" for f in factors(inside)):
        return
    fixed, moving = parted(stored(Algebra(goal.setting.domain).normal(inside)), goal.variables)
    powers = [f.args if f.op == "pow" else (f, ONE) for f in factors(moving)]
    is_bare = not is_absolute and inside.op == "det" and fixed is ONE and [k for _, k in powers] == [ONE]
    if not is_bare and all(base.op == "det" for base, _ in powers):
        rest = weight * apply("log", apply("abs", fixed) if is_absolute else fixed)
        yield WeightedParts((*((-weight * k, -apply("log", base)) for base, k in powers), (ONE, rest)))
