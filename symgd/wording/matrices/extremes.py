"""The names and norms in which products, extremes and eigenvalues are written."""

from __future__ import annotations

from fractions import Fraction

from symgd.core.matrices.indexed import atoms, cofactor, indices, opened, rewritten
from symgd.core.terms import ZERO, Term
from symgd.printing import layout as lay
from symgd.printing.layout import Layout, bare
from symgd.printing.plain import plain

FOLD_NAMES = {"sum": "sum", "product": "prod", "largest": "max", "least": "min"}
INFINITY = lay.spelt("∞", lay.name("oo"))


def as_adjugate(term: Term) -> tuple[Term, list[Term], tuple[Term, Term]] | None:
    """If the term is an entry of adj(M): the entry of M, its indices, and those of the term."""
    if term.op != "det" or not indices(term):
        return None
    over, body = opened(term)
    units = [t for t in atoms(body) if t.op == "delta" and len(set(t.args) - set(over)) == 1]
    rows, columns = ([k for t in units if i in t.args for k in t.args if k is not i] for i in over)
    if len(rows) != 1 or len(columns) != 1:
        return None
    matrix = rewritten(body, dict.fromkeys(units, ZERO).get, body)
    is_own = set(indices(matrix)) <= set(over) and cofactor(matrix, over, rows[0], columns[0]) is term
    return (matrix, over, (columns[0], rows[0])) if is_own else None


def norm(inside: Layout, order: Layout) -> Layout:
    return lay.subscript(lay.fence("||", bare(inside)), bare(order))


def p_norm(total: Layout) -> tuple[Layout, Layout] | None:
    """‖u‖_p and p, if the layout is sum(abs(u)^p) for a vector u."""
    power = bare(total.parts[1]) if total.kind == "call" and total.parts[0].value == "sum" else lay.NOTHING
    if power.kind != "power" or power.value != "^":
        return None
    base, p = power.parts
    is_size = base.kind == "call" and base.parts[0].value == "abs" and bare(p).kind != "minus"
    return (norm(base.parts[1], p), bare(p)) if is_size else None


def as_root(scalar: Layout, exponent: Fraction) -> tuple[Layout, Fraction]:
    """A root of sum(abs(u)^p), or of λmax(A^T A), as a whole power of a norm."""
    if exponent.denominator == 1:
        return scalar, exponent
    if (found := p_norm(scalar)) and plain(found[1]).replace("/", "", 1).isdigit():
        k = exponent * Fraction(plain(found[1]))
        return (found[0], k) if k.denominator == 1 else (scalar, exponent)
    square = scalar.parts[1] if scalar.kind == "call" and scalar.parts[0].value == "λmax" else lay.NOTHING
    if square.kind == "product" and len(square.parts) == 2 and square.parts[0] == lay.transpose(square.parts[1]):
        return norm(square.parts[1], lay.number("2")), 2 * exponent
    return scalar, exponent
