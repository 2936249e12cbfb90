"""Directions along which a term is constant. They turn its maxima into ridges, which subdivision is slow to cover."""

from __future__ import annotations

import flint

from symgd.algebra.cells import Cell, Grid
from symgd.algebra.derivatives import gradient
from symgd.algebra.joints import seams
from symgd.algebra.normal import canonical
from symgd.algebra.rings import Ring, Unwieldy
from symgd.core.errors import SymgdError
from symgd.core.terms import Term, subterms


def representative_faces(term: Term, grid: Grid) -> list[Cell]:
    """Faces of the box on which the term takes all its values.

    If ∇g·v = 0 everywhere, moving along v keeps the value of g until a face is reached.
    """
    spans = [grid.domain.span(name) for name in grid.names]
    closed = all(span.bounded and not (span.low_open or span.high_open) for span in spans)
    if not closed or grid.domain.others or not 2 <= len(grid.free_axes(grid.whole)) <= 6 or seams(term, grid.domain):
        return [grid.whole]
    columns = _columns(term, grid)
    if columns is None:
        return [grid.whole]
    faces, waiting = [], [grid.whole]
    for cell in waiting:
        axes = grid.free_axes(cell)
        direction = _dependence([columns[axis] for axis in axes])
        faces += [] if direction else [cell]
        for axis, step in zip(axes, direction, strict=False):
            end = cell[axis][step > 0]
            if step and (face := grid.narrowed(cell, axis, end, end)) not in waiting:
                waiting.append(face)
    return faces


def _columns(term: Term, grid: Grid) -> list[list[flint.fmpq]] | None:
    """The coefficients of each partial derivative, as a polynomial over their common denominator."""
    if len(list(subterms(term))) > 300:
        return None
    try:
        slopes = [canonical(slope, grid.domain) for slope in gradient(term, grid.names)]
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
