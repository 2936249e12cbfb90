"""Cofactors; the slopes of a product, an extreme entry and an extreme eigenvalue, by each entry of the argument."""

from collections.abc import Sequence

from symgd.core.matrices.indexed import cofactor, delta, dimension, folded, fresh, opened, renamed, summed
from symgd.core.terms import ZERO, Term


def slope(atom: Term, at: Sequence[Term], everywhere: bool) -> Term:
    """It is undefined at a tie, at a repeated eigenvalue and, unless it is wanted `everywhere`, at a factor of 0."""
    over, body = opened(atom, *at)
    if atom.op == "hardmax":
        return ZERO
    if atom.op in ("largest", "least"):
        return folded("hardmax", body if atom.op == "largest" else -body, over[0], at[0])
    if atom.op == "product" and everywhere:
        return folded("product", body + delta(over[0], at[0]) * (1 - body), over[0])
    if atom.op == "product":
        return atom / renamed(body, {over[0]: at[0]})
    # The adjugate of λ·I − M is a multiple of vvᵀ for the eigenvector v, and is 0 if λ is repeated.
    shifted, (k,) = atom * delta(*over) - body, fresh([dimension(at[0])], atom, *at, *over)
    return cofactor(shifted, over, *at) / summed(cofactor(shifted, over, k, k), k)
