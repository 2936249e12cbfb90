"""The constants β, μ and L of a scalar formula in one vector, in terms of the data."""

from __future__ import annotations

from dataclasses import replace

import sympy

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices.derivatives import partial
from symgd.algebra.rings import Unwieldy
from symgd.core.errors import SymgdError
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import Hidden, opened, rewritten, summed
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import HALF, ZERO, Term, add, factors
from symgd.kernel.matrices.curvature import ARGUMENT, Curvature
from symgd.kernel.matrices.scalars import monomials, plainly
from symgd.kernel.matrices.signs import nonnegative
from symgd.kernel.matrices.spectra import Spectrum
from symgd.results.bound import Bound
from symgd.wording.matrices.notation import written


def square(question: Curvature) -> Shape:
    """The shape of the Hessian."""
    (name,) = question.variables
    side = question.shapes[name].dimensions[0]
    return Shape(side, side)


def ceiling(question: Curvature) -> Term | None:
    """A constant matrix that the Hessian never exceeds, if f is smooth: that of a quadratic for each piece of f."""
    if not _is_unrestricted(question):
        return None
    caps = []
    for weight, piece, over in question.parts(question.f.term):
        if (cap := _cap(question, weight, piece)) is None:
            return None
        caps.append(summed(cap, *over))
    return _hessian_at_zero(question, add(*caps))


def beta(question: Curvature) -> Bound | None:
    """β = sup λmax(∇²f). The bound is exact if the Hessian at 0 is the `ceiling`."""
    try:
        if (top := ceiling(question)) is None:
            return None
        largest = Spectrum.of(top, square(question), question.algebra).extreme("λmax", question.shapes)
        attained = question.algebra.is_zero(_hessian_at_zero(question, question.f.term) - top)
    except (Unwieldy, SymgdError):
        return None
    matrix, (name,) = _shown(question, top), question.variables
    if question.degree(question.f.term) <= 2:
        reasons = [f"The Hessian is {matrix} everywhere, and β is its largest eigenvalue."]
    else:
        reasons = [f"No term bends more than it does where its argument is 0, so ∇²f ⪯ {matrix} everywhere."]
        reasons += [f"At {name} = 0 the Hessian is that matrix, so β is its largest eigenvalue."] if attained else []
    return Bound("β", largest if attained else -sympy.oo, largest, largest if attained else None, tuple(reasons))


def mu(question: Curvature) -> Bound | None:
    """μ = inf λmin(∇²f), where f is a quadratic plus a convex function h.

    If h grows at most linearly, it is strongly convex along no line, so μ is that of the quadratic.
    """
    try:
        if not _is_unrestricted(question):
            return None
        parts = [summed(weight * piece, *over) for weight, piece, over in question.parts(question.f.term)]
        rest = add(*(part for part in parts if question.degree(part) > 2))
        if rest is not ZERO and _about(question, rest).by_rules() is None:
            return None
        floor = _hessian_at_zero(question, add(*(part for part in parts if question.degree(part) <= 2)))
        least = Spectrum.of(floor, square(question), question.algebra).extreme("λmin", question.shapes)
        exact = _grows_linearly(question, rest)
    except (Unwieldy, SymgdError):
        return None
    matrix = _shown(question, floor)
    if rest is ZERO:
        reasons = [f"The Hessian is {matrix} everywhere, and μ is its smallest eigenvalue."]
    else:
        reasons = [f"f is a convex function plus a quadratic with Hessian {matrix}, whose least eigenvalue bounds μ."]
        reasons += ["The convex function grows at most linearly, so it adds nothing to μ."] if exact else []
    return Bound("μ", least, least if exact else sympy.oo, least if exact else None, tuple(reasons))


def lipschitz(question: Curvature) -> Bound | None:
    """L = sup ‖∇²f‖: the larger of the β of f and the β of -f."""
    if (above := beta(question)) is None:
        return None
    if question.by_rules() is not None:
        return replace(above, quantity="L", reasons=(*above.reasons, "f is convex, so L = β."))
    if (below := beta(_about(question, -question.f.term))) is None:
        return None
    lower, upper = (_larger(*ends) for ends in ((above.lower, below.lower), (above.upper, below.upper)))
    reason = f"L is the larger of two constants: for f, {above}; and for -f, {below}."
    return Bound("L", lower, upper, upper if lower == upper else None, (reason,))


def _larger(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    if a is -sympy.oo or b is -sympy.oo or a == b:
        return b if a is -sympy.oo else a
    return max(a, b) if a.is_Rational and b.is_Rational else sympy.Max(a, b, evaluate=False)


def _about(question: Curvature, term: Term) -> Curvature:
    return replace(question, f=replace(question.f, term=term))


def _is_unrestricted(question: Curvature) -> bool:
    return not question.restrictions() and question.domain.free.isdisjoint(question.variables)


def _hessian_at_zero(question: Curvature, term: Term) -> Term:
    (name,), (row, column) = question.variables, square(question).indices
    hessian = partial(partial(term, name, [row]), name, [column])
    at_zero = rewritten(hessian, lambda t: ZERO if t.op == "entry" and t.args[0].value == name else None)
    return question.algebra.normal(at_zero)


def _shown(question: Curvature, matrix: Term) -> str:
    shape = square(question)
    return written(MatrixFormula(add(*monomials(matrix, shape.indices, question.domain)), shape), question.shapes)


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


def _grows_linearly(question: Curvature, term: Term) -> bool:
    """Whether |term| <= C·(1 + ‖w‖) for some C, given that the term is defined for every w."""
    if question.degree(term) <= 1:
        return True
    moving = [part for part in factors(term) if question.moves(part)]
    if term.op in ("add", "max", "min", "abs") or (term.op == "mul" and len(moving) == 1):
        return all(_grows_linearly(question, part) for part in term.args)
    if term.op == "sum":
        return _grows_linearly(question, opened(term)[1])
    if term.op == "pow" and term.args[1] is HALF:
        return question.degree(term.args[0]) <= 2
    if term.op == "log" and question.is_sum_of(term.args[0], lambda t: t.op == "exp" and question.degree(*t.args) <= 1):
        return True
    if (found := question.as_curve(term)) is None:
        return False
    hidden = Hidden(found[0])
    slope = hidden.reveal(derivative(hidden.hide(found[0]), ARGUMENT.value))
    return nonnegative(1 - slope**2, question.algebra)
