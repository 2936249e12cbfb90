"""Polynomials as terms, and the Taylor polynomial of a term at a point where it is analytic."""

from collections.abc import Iterable, Sequence

from symgd.algebra.series import ExactSeries, Point, Sign, exponents
from symgd.core.terms import ZERO, Term, add, mul, subterms, var

Jet = dict[tuple[int, ...], Term]
"""The nonzero coefficients of a Taylor polynomial, by the exponents of x − x₀, in ascending degree."""


def polynomial(jet: Jet, variables: Sequence[str], point: Point) -> Term:
    steps = [var(name) - point[name] for name in variables]
    return add(*(mul(c, *(h**k for h, k in zip(steps, powers, strict=True) if k)) for powers, c in jet.items()))


def total_degree(term: Term, variables: Sequence[str]) -> int | None:
    """An upper bound on the degree of a polynomial in `variables`, and None for any other term."""
    degrees: dict[Term, int] = {}
    for t in subterms(term):
        parts = [degrees[a] for a in t.args]
        if t.free.isdisjoint(variables) or t.op == "var":
            degrees[t] = int(not t.free.isdisjoint(variables))
        elif t.op in ("add", "mul"):
            degrees[t] = max(parts) if t.op == "add" else sum(parts)
        elif t.op == "pow" and (exponent := t.args[1].integer) is not None and exponent > 0:
            degrees[t] = parts[0] * exponent
        else:
            return None
    return degrees[term]


def jet_at(term: Term, variables: Sequence[str], point: Point, orders: Iterable[int], sign: Sign) -> Jet:
    """∂^α f/α! for each |α| in `orders`. They are valid if the point, which may leave names open, is off the kinks."""
    series = ExactSeries(point, variables, sign, piecewise=True)
    found = (item for order in orders for item in series.coefficients(term, order).items())
    return {exponents(key, len(variables)): c for key, c in found if c is not ZERO}
