"""The Hessian of a quadratic in one vector, as a multiple of a plain matrix plus one of the identity."""

from __future__ import annotations

from dataclasses import dataclass

from symgd.algebra.matrices.derivatives import partial
from symgd.algebra.matrices.normal import Algebra
from symgd.algebra.matrices.scalars import factored, monomials, plainly
from symgd.core.matrices.indexed import delta, determinant, indices
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul
from symgd.kernel.matrices.conditions import Setting
from symgd.kernel.matrices.convexity import scaled
from symgd.search.matrices.signs import stored


@dataclass(frozen=True)
class Spectrum:
    """The matrix `scale·core + shift·I` with `scale >= 0`, whose eigenvalues are in the order of those of `core`."""

    shift: Term
    scale: Term
    core: Term
    shape: Shape

    @staticmethod
    def of(quadratic: Term, variables: tuple[str, ...], setting: Setting) -> Spectrum | None:
        """None unless there is one variable, and it is a vector."""
        sides = [dict(setting.shapes)[name].dimensions for name in variables]
        if list(map(len, sides)) != [1]:
            return None
        shape, domain = Shape(*sides[0] * 2), setting.domain
        ends = row, column = shape.indices
        hessian = scaled(partial(partial(quadratic, variables[0], [row]), variables[0], [column]), variables, 0)
        parts, identity = monomials(Algebra(domain).normal(hessian), ends, domain), delta(row, column)
        shift = add(*(p / identity for p in parts if identity in factors(p) and not indices(p / identity)))
        rest = factored(add(*parts) - shift * identity, domain)
        if rest is ZERO:
            return Spectrum(stored(shift), ZERO, ZERO, shape)
        scale = mul(*(f for f in factors(rest) if not indices(f)))
        if not plainly(scale, ">=", domain):
            scale = -scale if plainly(-scale, ">=", domain) else ONE
        core = add(*monomials(factored(rest / scale, domain), ends, domain))
        return Spectrum(stored(shift), stored(scale), stored(core), shape)

    def eigenvalue(self, end: str) -> Term:
        """`λmax` or `λmin` of the core."""
        row, column = self.shape.indices
        return determinant(row, column, self.core, end)
