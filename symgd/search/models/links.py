"""Recognising the two models whose curvature is known outright: least squares and logistic regression."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq_mat, fmpq_poly

from symgd.algebra.derivatives import derivative, hessian
from symgd.algebra.tape import always_holds
from symgd.core.balls import to_fmpq
from symgd.core.errors import DomainError
from symgd.core.function import Function, remembered
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, var
from symgd.kernel.formulas.claims import strict_needs
from symgd.kernel.models.rows import Score, cases, is_polynomial
from symgd.search.models.forms import penalty_weights
from symgd.search.models.linear import Linear, linear_of

Ratio = tuple[fmpq_poly, fmpq_poly]


@dataclass(frozen=True, eq=False)
class Regression:
    """f(θ) = mean of φᵢ(θᵀxᵢ) + ½·Σ penalty[k]·θₖ² + a constant, with every penalty ≥ 0."""

    linear: Linear
    penalty: tuple[Fraction, ...]
    peak: Fraction
    """φᵢ″(0), which is positive and is the largest value of φᵢ″."""
    signs: np.ndarray | None
    """With these, φᵢ(z) is log(1 + exp(-signs[i]·z)) plus a constant. Without them, φᵢ″ is constant."""

    def hessian(self) -> fmpq_mat:
        """∇²f(0)."""
        matrix = fmpq_mat([[to_fmpq(entry) for entry in row] for row in self.linear.gram]) * to_fmpq(self.peak)
        for k, weight in enumerate(self.penalty):
            matrix[k, k] += to_fmpq(weight)
        return matrix


@remembered
def regression(f: Function) -> Regression | None:
    """The model as a `Regression`, if it is one and is defined everywhere."""
    if f.mean is None or f.parameters or (linear := linear_of(f)) is None or (penalty := penalty_weights(f)) is None:
        return None
    if is_polynomial(linear.link, linear.link.free) and not linear.needs:
        bend = hessian(linear.link, [linear.score])[0][0].rational
        return Regression(linear, penalty, bend, None) if bend is not None and bend > 0 else None
    if _logistic_side(linear, {name: f.mean.data[name][0] for name in linear.labels}) is None:
        return None  # Most links fail in any row, and there may be as many groups as rows.
    signs = np.zeros(f.mean.data.rows, dtype=np.int64)
    for labels, rows in cases(f.mean.data, frozenset(linear.labels)):
        side = _logistic_side(linear, labels)
        if side is None:
            return None
        signs[rows] = side
    return Regression(linear, penalty, Fraction(1, 4), signs)


def fast_score(f: Function) -> Score | None:
    """The score of logistic regression, through which the kernel evaluates it by matrix products."""
    if (known := regression(f)) is None or known.signs is None:
        return None
    regular = all(map(always_holds, strict_needs(known.linear.link, [known.linear.score])))
    return known.linear.as_score if regular else None


def _logistic_side(linear: Linear, labels: dict[str, Fraction]) -> int | None:
    """s = ±1 if the link is defined for all z and has the slope of log(1 + exp(-s·z)), as functions of E = exp(z)."""
    try:
        for need in linear.needs:
            above, below = _ratio(substitute(need.term, labels), linear.score)
            if above.is_zero() or any(c < 0 for c in (above * below).coeffs()) or need.relation == "==":
                return None
        link = substitute(linear.link, labels)
        if not _is_smooth(link):
            return None
        above, below = _ratio(derivative(link, linear.score), linear.score)
    except (DomainError, _NotRational):
        return None
    scaled = above * fmpq_poly([1, 1])
    return 1 if scaled == -below else -1 if scaled == below * fmpq_poly([0, 1]) else None


def _is_smooth(term: Term) -> bool:
    whole = term.op == "pow" and term.args[1].integer is not None
    return (whole or term.op in ("num", "var", "add", "mul", "exp", "log")) and all(map(_is_smooth, term.args))


class _NotRational(Exception):
    pass


def _ratio(term: Term, score: str) -> Ratio:
    """A term as a quotient of polynomials in E = exp(score), whose denominator is not 0 where the term is defined."""
    one = fmpq_poly([1])
    if term.op == "num":
        return one * to_fmpq(term.value), one
    if term.op in ("exp", "pow"):
        exponent = (term.args[0] / var(score) if term.op == "exp" else term.args[1]).integer
        if exponent is None or abs(exponent) > 8:
            raise _NotRational
        above, below = (fmpq_poly([0, 1]), one) if term.op == "exp" else _ratio(term.args[0], score)
        if above.is_zero():
            raise _NotRational
        return (above**exponent, below**exponent) if exponent >= 0 else (below**-exponent, above**-exponent)
    if term.op not in ("add", "mul"):
        raise _NotRational
    parts = [_ratio(argument, score) for argument in term.args]
    below = math.prod((part[1] for part in parts), start=one)
    if term.op == "mul":
        return math.prod((part[0] for part in parts), start=one), below
    return sum((a * (below // b) for a, b in parts), 0 * one), below
