"""A run of factors, each already read, as one product."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic

from symgd.core.matrices.shapes import Shape
from symgd.syntax.algebras.algebra import SCALAR, Algebra, E, Value
from symgd.syntax.meaning.doubts import holds_array
from symgd.syntax.meaning.shapes import cannot_multiply, entrywise, inner, multiplied
from symgd.syntax.notation import DOTS
from symgd.syntax.tree import Node, ambiguous


@dataclass(slots=True)
class Factor(Generic[E]):
    node: Node
    value: Value[E]


def product(algebra: Algebra[E], node: Node, factors: Sequence[Factor[E]], summing: bool) -> Value[E]:
    """With `summing`, as inside sum(...) or diag(...), two columns side by side multiply entry by entry."""
    scalars = [factor.value for factor in factors if factor.value.is_scalar]
    scale = Value((algebra.product(*(value.entry for value in scalars)),), flat=any(value.flat for value in scalars))
    if len(scalars) == len(factors):
        return scale
    algebra.check_factors(len(factors) - len(scalars))
    arrays, is_dotted = [], False
    for before, factor in pairwise([factors[0], *factors]):
        is_dotted |= any(dot in _sign(before.node, factor.node) for dot in DOTS)
        if not factor.value.is_scalar:
            arrays.append((factor, is_dotted))
            is_dotted = False
    result = _chain(algebra, node, arrays, summing)
    return multiplied(algebra, scale, result) if scalars else result


def _chain(algebra: Algebra[E], node: Node, arrays: Sequence[tuple[Factor[E], bool]], summing: bool) -> Value[E]:
    """Arrays, each with whether a dot stands before it."""
    left = arrays[0][0].value
    for k, (factor, is_dotted) in enumerate(arrays[1:], 1):
        right = factor.value
        if factor.node.op == "reciprocal" and not left.is_scalar:
            left = entrywise(algebra, left, right)
        elif not (left.is_column and right.shape.rows):
            left = multiplied(algebra, left, right)
        elif left.flat and right.flat and not is_dotted:
            readings = "the inner product dot(a, b)", "a matrix, as in [[1], [2]]*[[3, 4]]"
            raise ambiguous(node.text, node.start, node.end, *readings)
        elif left.flat:
            left = multiplied(algebra, algebra.transposed(left), right)
        else:
            return _columns(algebra, left, _chain(algebra, node, arrays[k:], summing), is_dotted, summing)
    return left


def _columns(algebra: Algebra[E], left: Value[E], right: Value[E], is_dotted: bool, summing: bool) -> Value[E]:
    """Two columns side by side, which a dot makes an inner product."""
    if left.shape != right.shape:
        raise cannot_multiply(algebra, left, right)
    if is_dotted:
        return inner(algebra, left, right)
    if not summing:
        other = "a .* b to multiply entry by entry" if algebra.has_entries else "the inner product <a, b>"
        raise cannot_multiply(algebra, left, right, f": write a^T b, or {other}")
    return entrywise(algebra, left, right)


def with_ones(algebra: Algebra[E], factors: Sequence[Factor[E]]) -> list[Factor[E]]:
    """`1^T v` and `X^T 1` hold the vector of ones."""
    found = list(factors)
    for k, factor in enumerate(factors):
        node, after, shape = factor.node, factors[k + 1 : k + 2], None
        if node.is_transpose and node.args[0].value == 1 and after:
            shape = Shape(None, after[0].value.shape.rows)
        elif k and node.op == "number" and node.value == 1 and not _sign(factors[k - 1].node, node):
            shape = None if after and after[0].node.op == "reciprocal" else Shape(found[k - 1].value.shape.columns)
        if shape is not None:
            found[k] = replace(factor, value=algebra.filled(algebra.number(1), shape))
    return found


def check_reach(first: Node, last: Factor[E], factor: Factor[E], arrays: Collection[str]) -> None:
    """Refuse a factor that may belong to the divisor or the exponent before it, as in w^T A w/w^T w."""
    before, node, left, right = last.node, factor.node, last.value.shape, factor.value.shape
    if node.op == "reciprocal":
        return
    fits = left.columns is not None and left.columns == right.rows
    fits = fits or (SCALAR not in (left, right) and _sign(before, node) in ("", *DOTS))
    if before.op == "reciprocal":
        if fits or (node.start == before.end and node.bracket == "(" and factor.value.is_scalar and arrays):
            above, below = node.text[first.start : before.start].strip(), before.args[0].source
            readings = f"({above}/{below})*{node.source}", f"{above}/({below}*{node.source})"
            raise ambiguous(node.text, first.start, node.end, *readings)
        return
    while before.op == "neg" and not before.bracket:
        before = before.args[0]
    if before.op == "power" and not (before.bracket or before.args[1].bracket or before.is_transpose):
        base, exponent = before.args
        # In e^-y_i w^T x_i the exponent is a scalar, but it holds an entry and more of them follow.
        if holds_array(exponent, arrays) and (fits or (holds_array(node, arrays) and not _sign(before, node))):
            readings = f"{base.source}^({exponent.source} {node.source})", f"({before.source})*{node.source}"
            raise ambiguous(node.text, before.start, node.end, *readings)


def _sign(left: Node, right: Node) -> str:
    return left.text[left.end : right.start].strip()
