"""Named functions of vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from symgd.core.atoms import log
from symgd.core.domain import Domain
from symgd.core.formula import Formula
from symgd.core.matrices.formula import needed
from symgd.core.matrices.indexed import atoms
from symgd.syntax import arithmetic
from symgd.syntax.matrices.values import SCALAR, Mismatch, Value, common_shape, inner, multiplied
from symgd.syntax.tree import Node


def called(node: Node, values: Sequence[Value]) -> Value:
    name = node.value
    match name, values:
        case "dot", [left, right]:
            return inner(left, right) if not left.shape.columns else multiplied(left, right)
        case "outer", [left, right] if len(left.shape.dimensions) == len(right.shape.dimensions) == 1:
            column = left if left.shape.rows else left.transposed()
            return multiplied(column, right.transposed() if right.shape.rows else right)
        case "transpose", [value]:
            return value.transposed()
        case "diag", [value]:
            return value.diagonal()
        case "inv", [value]:
            return each(arithmetic.reciprocal, value) if value.is_scalar else value.inverse()
        case "det", [value]:
            return value.determinant()
        case "trace", [value]:
            if not (value.is_square or value.is_scalar):
                raise Mismatch(f"a trace needs a square matrix, not {value}")
            return value if value.is_scalar else value.diagonal().summed()
        case "softmax" | "logsumexp", [value] if len(value.shape.dimensions) == 1:
            weights = each(lambda u: Formula.call("exp", u), value)
            if name == "softmax":
                return value.having(weights.term / weights.summed().term, value.shape)
            return value.having(log(weights.summed().term), SCALAR)
        case "max" | "min", [_]:
            raise node.error(f"{name} compares two formulas entry by entry, as in {name}(0, v)")
    return each(lambda *parts: arithmetic.called(name, parts, node), *values)


def piecewise(node: Node, read: Callable[[Node], Value], domain: Domain) -> Value:
    """A choice that is made entry by entry."""
    *pieces, last = (piece.args if piece.op == "list" else () for piece in node.args)
    is_plain = all(len(piece) == 2 and piece[1].op == "compare" and len(piece[1].args) == 2 for piece in pieces)
    if not (is_plain and len(last) == 2 and last[1].value == "True"):
        raise node.error("with shapes, write pieces as in Piecewise((w, w > 0), (0, True))")
    result = read(last[0])
    for then, test in reversed(pieces):
        low, high = map(read, test.args if "<" in test.value[0] else test.args[::-1])
        choose = partial(_chosen, test.value[0].replace("<", ">"))
        result = each(choose, high, low, read(then), result)
    # A guard goes entry by entry, so it says too little of a condition that comes from inside a sum.
    inside = (need for atom in atoms(result.term) for need in needed(atom, domain))
    return replace(result, formula=Formula(result.term, (*result.formula.conditions, *inside)))


def _chosen(relation: str, high: Formula, low: Formula, then: Formula, otherwise: Formula) -> Formula:
    return Formula.choice(arithmetic.total([high, -low]), relation, then, otherwise)


def each(operation: Callable[..., Formula], *values: Value) -> Value:
    shape = common_shape(values, "combine")
    return Value(operation(*(value.fitted(shape).formula for value in values)), shape)
