"""A run of factors, each already read, as one product of vectors and matrices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from symgd.core.errors import LimitError
from symgd.core.formula import Formula
from symgd.core.matrices.shapes import Shape, Shapes
from symgd.core.terms import ONE, Term
from symgd.syntax.matrices.shapes import row_names
from symgd.syntax.matrices.values import SCALAR, Mismatch, Value, entrywise, inner, multiplied
from symgd.syntax.notation import DOTS
from symgd.syntax.tree import Node, ambiguous

MAX_FACTORS = 24
"""Of the vectors and matrices that are multiplied together, with each power of a matrix written out."""


def check_count(count: int) -> None:
    if count > MAX_FACTORS:
        raise LimitError(f"too many vectors and matrices are multiplied together: the limit is {MAX_FACTORS}")


@lru_cache(maxsize=20_000)
def entries(term: Term) -> int:
    """How many entries its longest product multiplies."""
    counts = [entries(argument) for argument in term.args] or [0]
    return 1 if term.op == "entry" else sum(counts) if term.op == "mul" else max(counts)


def product(factors: Sequence[Node], read: Sequence[Value], shapes: Shapes, summing: bool) -> Value:
    """With `summing`, as inside sum(...) or diag(...), two columns side by side multiply entry by entry."""
    values = list(read)
    check_count(sum(value.shape != SCALAR for value in values))
    for k, node in enumerate(factors):
        # 1^T v and X^T 1 hold the vector of ones.
        if node.is_transpose and node.args[0].value == 1 and k + 1 < len(factors):
            values[k] = Value(Formula(ONE), Shape(None, values[k + 1].shape.rows))
        elif k and node.op == "number" and node.value == 1 and not _sign(factors[k - 1], node):
            last = k + 1 == len(factors) or factors[k + 1].op != "reciprocal"
            if last and values[k - 1].shape.columns:
                values[k] = Value(Formula(ONE), Shape(values[k - 1].shape.columns))
    result = values[0]
    for k in range(1, len(values)):
        before, node, value = factors[k - 1], factors[k], values[k]
        if node.op != "reciprocal":
            _check_reach(factors[: k + 1], values[k - 1], value, shapes)
        if node.op == "reciprocal" and not result.is_scalar and value.shape != SCALAR:
            result = entrywise(result, value)
        elif result.shape.rows and not result.shape.columns and value.shape.rows:
            return _columns(result, _sign(before, node), product(factors[k:], read[k:], shapes, summing), summing)
        else:
            result = multiplied(result, value)
    return result


def _check_reach(factors: Sequence[Node], left: Value, right: Value, shapes: Shapes) -> None:
    """Refuse a last factor that may belong to the divisor or the exponent before it, as in w^T A w/w^T w."""
    before, node = factors[-2:]
    fits = left.shape.columns is not None and left.shape.columns == right.shape.rows
    fits = fits or (SCALAR not in (left.shape, right.shape) and _sign(before, node) in ("", *DOTS))
    if before.op == "reciprocal":
        if fits or (node.start == before.end and node.bracket == "(" and right.is_scalar):
            above, below = node.text[factors[0].start : before.start].strip(), before.args[0].source
            readings = f"({above}/{below})*{node.source}", f"{above}/({below}*{node.source})"
            raise ambiguous(node.text, factors[0].start, node.end, *readings)
        return
    while before.op == "neg" and not before.bracket:
        before = before.args[0]
    # In e^-y_i w^T x_i the exponent is a scalar, but it holds an entry and more of them follow.
    fits = fits or (entries(left.term) > 0 < entries(right.term) and not _sign(before, node))
    if fits and before.op == "power" and not before.bracket:
        base, exponent = before.args
        arrays = {name for name, shape in shapes.items() if shape.dimensions} | set(row_names(shapes))
        holds_array = any(part.op == "name" and part.value in arrays for part in exponent.walk())
        if holds_array and not (exponent.bracket or before.is_transpose):
            readings = f"{base.source}^({exponent.source} {node.source})", f"({before.source})*{node.source}"
            raise ambiguous(node.text, before.start, node.end, *readings)


def _columns(left: Value, sign: str, right: Value, summing: bool) -> Value:
    """Two columns side by side, which a dot makes an inner product."""
    if left.shape != right.shape:
        raise Mismatch(f"cannot multiply {left} by {right}")
    if sign in DOTS:
        return inner(left, right)
    if not summing:
        raise Mismatch(f"cannot multiply {left} by {right}: write a^T b, or a .* b to multiply entry by entry")
    return entrywise(left, right)


def _sign(left: Node, right: Node) -> str:
    return left.text[left.end : right.start].strip()
