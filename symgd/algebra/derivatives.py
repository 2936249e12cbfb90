"""Derivatives of terms."""

from collections.abc import Sequence
from functools import lru_cache

from symgd.algebra.quadratics import quadratic_matrix
from symgd.core.atoms import ATOMS, log
from symgd.core.rewriting import as_branch
from symgd.core.terms import ONE, ZERO, Term, add, branch, mul, power


@lru_cache(maxsize=50_000)
def derivative(term: Term, name: str) -> Term:
    """The partial derivative, valid wherever every operation in `term` is strictly inside its domain and off its kinks.

    Elsewhere the result says nothing: the derivative of `abs(x)` is `sign(x)`, which has a value at 0.
    """
    if name not in term.free:
        return ZERO
    args = term.args
    match term.op:
        case "var":
            return ONE
        case "add":
            return add(*(derivative(a, name) for a in args if name in a.free))
        case "mul":
            return add(
                *(mul(derivative(a, name), *args[:i], *args[i + 1 :]) for i, a in enumerate(args) if name in a.free)
            )
        case "pow":
            base, exponent = args
            through_base = mul(exponent, power(base, exponent - 1), derivative(base, name)) if base.free else ZERO
            if name not in exponent.free or base is ZERO:
                return through_base
            return through_base + mul(term, log(base), derivative(exponent, name))
        case "if":
            return branch(args[0], term.value, derivative(args[1], name), derivative(args[2], name))
    outer = ATOMS[term.op].derivative
    if outer is None:
        pieces = as_branch(term)
        assert pieces is not None
        return derivative(pieces, name)
    return outer(args[0]) * derivative(args[0], name)


def gradient(term: Term, variables: Sequence[str]) -> tuple[Term, ...]:
    return tuple(derivative(term, name) for name in variables)


def hessian(term: Term, variables: Sequence[str]) -> tuple[tuple[Term, ...], ...]:
    if len(variables) > 8 and (bordered := quadratic_matrix(term, tuple(variables))) is not None:
        return tuple(row[:-1] for row in bordered[:-1])
    slopes = gradient(term, variables)
    size = range(len(variables))
    return tuple(tuple(derivative(slopes[min(i, j)], variables[max(i, j)]) for j in size) for i in size)
