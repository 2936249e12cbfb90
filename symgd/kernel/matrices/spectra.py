"""The largest eigenvalue of a symmetric matrix of any size, as far as it can be written in scalars."""

from __future__ import annotations

from dataclasses import dataclass

import flint
import sympy

from symgd.core.balls import to_fmpq
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import Hidden, delta, entry, indices, summed
from symgd.core.matrices.instances import Rows
from symgd.core.matrices.shapes import Shape, Shapes
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, num, var
from symgd.kernel.matrices.normal import Algebra
from symgd.kernel.matrices.scalars import factored, monomials, plainly
from symgd.kernel.matrices.signs import nonnegative
from symgd.symbolic.conversion import to_sympy
from symgd.wording.matrices.notation import written


@dataclass(frozen=True)
class Spectrum:
    """The matrix `scale·core + shift·I` with `scale >= 0`, whose eigenvalues are in the order of those of `core`."""

    shift: Term
    scale: Term
    core: Term
    shape: Shape

    @staticmethod
    def of(matrix: Term, shape: Shape, algebra: Algebra) -> Spectrum:
        ends, domain = shape.indices, algebra.domain
        parts, identity = monomials(algebra.normal(matrix), ends, domain), delta(*ends)
        shift = add(*(p / identity for p in parts if identity in factors(p) and not indices(p / identity)))
        rest = factored(add(*parts) - shift * identity, domain)
        if rest is ZERO:
            return Spectrum(shift, ZERO, ZERO, shape)
        scale = mul(*(f for f in factors(rest) if not indices(f)))
        if not plainly(scale, ">=", domain):
            scale = -scale if plainly(-scale, ">=", domain) else ONE
        return Spectrum(shift, scale, add(*monomials(factored(rest / scale, domain), ends, domain)), shape)

    def extreme(self, name: str, shapes: Shapes) -> sympy.Expr:
        """The eigenvalue `λmax` or `λmin`. What is left in terms of arrays becomes a symbol of that name."""
        total = self.shift + self.scale * var(f"{name}({written(MatrixFormula(self.core, self.shape), shapes)})")
        hidden = Hidden(total)
        symbols = {
            name: var(f"({written(MatrixFormula(atom, Shape()), shapes)})") for atom, name in hidden.names.items()
        }
        return to_sympy(substitute(hidden.hide(total), symbols))


def is_semidefinite(matrix: Term, shape: Shape, algebra: Algebra) -> bool:
    row, column = shape.indices
    return nonnegative(summed(entry("v'", row) * matrix * entry("v'", column), row, column), algebra)


def largest_eigenvalue(rows: Rows) -> Term | None:
    """Of a matrix of numbers, if all its eigenvalues are rational."""
    if any(cell.op != "num" for row in rows for cell in row):
        return None
    roots = flint.fmpq_mat([[to_fmpq(cell.value) for cell in row] for row in rows]).charpoly().roots()
    if sum(count for _, count in roots) < len(rows):
        return None
    top = max(root for root, _ in roots)
    return num(int(top.p)) / int(top.q)
