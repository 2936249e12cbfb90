"""The constant β = sup λmax(∇²f) of a scalar formula in one vector, in terms of the data."""

from __future__ import annotations

import sympy

from symgd.calculus.matrices.derivatives import partial
from symgd.calculus.matrices.notation import written
from symgd.core.bound import Bound
from symgd.core.errors import SymgdError
from symgd.core.matrices.formula import MatrixFormula, Shape
from symgd.core.matrices.indexed import Hidden, delta, indices, opened, rewritten, summed
from symgd.core.rewriting import substitute
from symgd.core.symbolic import to_sympy
from symgd.core.terms import ZERO, Term, add, factors, mul, var
from symgd.kernel.arithmetic.rings import Unwieldy
from symgd.kernel.matrices.curvature import ARGUMENT, Curvature
from symgd.kernel.matrices.scalars import factored, monomials, plainly
from symgd.kernel.matrices.signs import nonnegative


def beta(question: Curvature) -> Bound | None:
    """β, when a quadratic with a constant Hessian bends at least as much as each piece of f does anywhere.

    The bound is exact if f has that very Hessian at 0.
    """
    (name,) = question.variables
    side = question.shapes[name].dimensions[0]
    shape, algebra = Shape(side, side), question.algebra
    row, column = shape.indices

    def hessian(term: Term) -> Term:
        return partial(partial(term, name, [row]), name, [column])

    def at_zero(term: Term) -> Term:
        return rewritten(term, lambda t: ZERO if t.op == "entry" and t.args[0].value == name else None)

    try:
        if question.restrictions() or not question.domain.free.isdisjoint(question.variables):
            return None
        caps = []
        for weight, piece, over in question.parts(question.f.term):
            if (cap := _cap(question, weight, piece)) is None:
                return None
            caps.append(summed(cap, *over))
        top = algebra.normal(at_zero(hessian(add(*caps))))
        largest = _largest_eigenvalue(top, shape, question)
        attained = algebra.is_zero(at_zero(hessian(question.f.term)) - top)
    except (Unwieldy, SymgdError):
        return None
    matrix = written(MatrixFormula(add(*monomials(top, shape.indices, question.domain)), shape))
    if question.degree(question.f.term) <= 2:
        reasons = [f"The Hessian is {matrix} everywhere, and β is its largest eigenvalue."]
    else:
        reasons = [f"No term bends more than it does where its argument is 0, so ∇²f ⪯ {matrix} everywhere."]
        reasons += [f"At {name} = 0 the Hessian is that matrix, so β is its largest eigenvalue."] if attained else []
    return Bound("β", largest if attained else -sympy.oo, largest, largest if attained else None, tuple(reasons))


def _cap(question: Curvature, weight: Term, piece: Term) -> Term | None:
    """A quadratic q such that q - weight·piece is convex."""
    term = weight * piece
    if question.degree(piece) <= 2:
        return term
    if piece.op == "log" and piece.args[0].op == "sum" and plainly(weight, ">=", question.domain):
        over, body = opened(piece.args[0], weight)
        if body.op == "exp" and question.degree(body.args[0]) == 1:
            # The Hessian of log-sum-exp is diag(p) - ppᵀ, and by Gershgorin its eigenvalues are at most 1/2.
            return weight * summed(body.args[0] ** 2, *over) / 4
    if (found := question.as_curve(term)) is None:
        return None
    _, curve, u = found
    peak = rewritten(curve, {ARGUMENT: ZERO}.get)
    return peak * u**2 / 2 if nonnegative(peak - curve, question.algebra) else None


def _largest_eigenvalue(matrix: Term, shape: Shape, question: Curvature) -> sympy.Expr:
    """λmax(a·G + c·I) = a·λmax(G) + c, for a ≥ 0. What is left in terms of arrays becomes a symbol of that name."""
    row, column = shape.indices
    parts, domain = monomials(matrix, shape.indices, question.domain), question.domain
    multiples = [p / delta(row, column) for p in parts if delta(row, column) in factors(p)]
    shift = add(*(p for p in multiples if not indices(p)))
    rest = factored(add(*parts) - shift * delta(row, column), domain)
    scale = mul(*(f for f in factors(rest) if not indices(f)))
    if not plainly(scale, ">=", domain):
        scale = -scale if plainly(-scale, ">=", domain) else mul()
    total = shift
    if rest is not ZERO:
        core = add(*monomials(factored(rest / scale, domain), shape.indices, domain))
        total += scale * var(f"λmax({written(MatrixFormula(core, shape))})")
    hidden = Hidden(total)
    symbols = {name: var(f"({written(MatrixFormula(atom, Shape()))})") for atom, name in hidden.names.items()}
    return to_sympy(substitute(hidden.hide(total), symbols))
