"""Forms at one sample as plain, well-scaled matrices, and the call to the semidefinite solver."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from symgd.kernel.gram.forms import Atom, Form
from symgd.kernel.gram.ratios import ONE, Ratio, Values
from symgd.search.gram.algebra import is_inner
from symgd.search.gram.candidates import Candidates
from symgd.search.gram.linear import tabulated
from symgd.search.gram.matrices.words import sides

Block = tuple[np.ndarray, np.ndarray]
"""A and b, of which b − Ax must lie in a cone."""


def packed(matrices: np.ndarray) -> np.ndarray:
    """Symmetric matrices as the vectors that Clarabel takes."""
    rows, columns = np.tril_indices(matrices.shape[-1])
    return np.asarray(matrices[..., rows, columns] * np.where(rows == columns, 1, np.sqrt(2)))


def _inverse_step(candidates: Candidates, values: Values) -> Ratio:
    """Without a bound on curvature, the step size is all that relates a gradient to a distance."""
    mixed = (v for v in (*candidates.points, *candidates.hints) if any(a.kind != "gradient" for a in v.terms))
    steps = (c for v in mixed for a, c in v.terms.items() if a.kind == "gradient" and c.names and c.at(values))
    return next(steps, ONE).inverse()


class Program:
    """Each form as a matrix over the vector atoms, a column over the other monomials, and a constant.

    Gradients and values are measured in units of the largest bound on curvature, and each form is divided by its size.
    """

    def __init__(self, candidates: Candidates, forms: Sequence[Form], values: Values) -> None:
        bounds = [c.bound for c in candidates.problem.curvatures if c.bound.at(values)]
        self._scale = max(bounds, key=lambda bound: abs(bound.at(values)), default=_inverse_step(candidates, values))
        monomials, table = tabulated(forms, values)
        pairs = sides(monomials)
        self.atoms = list(dict.fromkeys(a for pair in pairs.values() for a in pair))
        self.units = np.array([float(self.unit(a).at(values)) for a in self.atoms])
        self.value_unit = abs(float(self._scale.at(values)))
        self.scalars = [m for m in monomials if m and not is_inner(m)]
        place = {a: i for i, a in enumerate(self.atoms)}
        grams = np.zeros((len(forms), len(place), len(place)))
        for m, row in zip(monomials, table, strict=True):
            if is_inner(m):
                grams[:, place[pairs[m][0]], place[pairs[m][1]]] = row / 2
        grams = (grams + grams.transpose(0, 2, 1)) * np.outer(self.units, self.units)
        linear = table[[bool(m) and not is_inner(m) for m in monomials]] * self.value_unit
        constant = table[[not m for m in monomials]].sum(0)
        sizes = np.sqrt((grams**2).sum((1, 2)) + (linear**2).sum(0) + constant**2)
        self.sizes = np.where(sizes > 0, sizes, 1)
        self.grams = grams / self.sizes[:, None, None]
        self.linear, self.constant = linear / self.sizes, constant / self.sizes

    def unit(self, a: Atom) -> Ratio:
        return self._scale if a.kind in ("gradient", "hessian") else ONE

    @staticmethod
    def solve(cost: np.ndarray, zero: Block, nonnegative: Block, semidefinite: Block, size: int) -> np.ndarray | None:
        """A minimiser of cost·x, or None."""
        import clarabel
        from scipy.sparse import csc_matrix

        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
        settings.chordal_decomposition_enable = False
        cones = [clarabel.ZeroConeT(len(zero[1])), clarabel.NonnegativeConeT(len(nonnegative[1]))]
        cones += [clarabel.PSDTriangleConeT(size)] if size else []
        a, b = (np.concatenate(parts) for parts in zip(zero, nonnegative, semidefinite, strict=True))
        if not (np.isfinite(a).all() and np.isfinite(b).all()):
            return None
        result = clarabel.DefaultSolver(csc_matrix((len(cost),) * 2), cost, csc_matrix(a), b, cones, settings).solve()
        return np.array(result.x) if str(result.status) in ("Solved", "AlmostSolved") else None
