"""Directions along which a term is constant. They turn its maxima into ridges, which subdivision is slow to cover."""

from __future__ import annotations

import flint

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import gradient
from symgd.algebra.joints import seams
from symgd.algebra.normal import canonical
from symgd.algebra.rings import Ring, Unwieldy
from symgd.core.errors import SymgdError
from symgd.core.terms import ZERO, subterms
from symgd.kernel.taylor.remainders import Invariant, Supremum
from symgd.kernel.theorems import AtMost, premises
from symgd.search.effort import MEDIUM, Search


def reductions(search: Search, whole: Supremum) -> dict[Supremum, Invariant | None]:
    """The supremum, and those on faces to which it reduces. Each has the rule that reduces it further, or none."""
    term, domain = whole.term, whole.domain
    box = Box.of(domain, sorted(term.free))
    suitable = box.bounded and box == box.closed and not domain.others and 2 <= len(box.axes) <= 6
    if not suitable or seams(term, domain) or (columns := _columns(whole, box.names)) is None:
        return {whole: None}
    found: dict[Supremum, Invariant | None] = {}
    waiting = [whole]
    for face in waiting:
        axes, found[face] = Box.of(face.domain, box.names).axes, None
        if steps := dict(zip(axes, _dependence([columns[axis] for axis in axes]), strict=False)):
            rule = Invariant(tuple(steps.get(axis, 0) for axis in range(len(box.names))))
            needed = premises(AtMost(face, ZERO), rule)
            if all(isinstance(premise, AtMost) or search.insist(premise, MEDIUM) for premise in needed):
                found[face] = rule
                waiting += [p.of for p in needed if isinstance(p, AtMost) and p.of not in waiting]
    return found


def _columns(whole: Supremum, names: tuple[str, ...]) -> list[list[flint.fmpq]] | None:
    """The coefficients of each partial derivative, as a polynomial over their common denominator."""
    if len(list(subterms(whole.term))) > 300:
        return None
    try:
        slopes = [canonical(slope, whole.domain) for slope in gradient(whole.term, names)]
        ring = Ring(slopes)
        quotients = [ring.reduced(slope) for slope in slopes]
    except (Unwieldy, SymgdError):
        return None
    common = ring.one
    for _, below in quotients:
        common *= below / common.gcd(below)
    polynomials = [(above * (common / below)).to_dict() for above, below in quotients]
    monomials = list({monomial: None for polynomial in polynomials for monomial in polynomial})
    return [[polynomial.get(m, flint.fmpq(0)) for m in monomials] or [flint.fmpq(0)] for polynomial in polynomials]


def _dependence(columns: list[list[flint.fmpq]]) -> list[int]:
    """Weights, not all 0, with which the columns sum to 0. Empty if there are none."""
    if not columns:
        return []
    kernel, nullity = flint.fmpq_mat(columns).transpose().numer_denom()[0].nullspace()
    return [int(kernel[i, 0]) for i in range(len(columns))] if nullity else []
