"""Comparisons that stand inside a formula: the test of an indicator, and the range of an index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symgd.syntax.tree import Node, joined


def _number(value: int, at: Node) -> Node:
    return replace(at, op="number", args=(), value=Fraction(value), bracket="")


def _test(node: Node) -> Node | None:
    """The inequalities inside a pair of brackets."""
    inside = node.args[0] if node.op == "list" and len(node.args) == 1 else node
    return inside if node.bracket and inside.op == "compare" and all(r[0] in "<>" for r in inside.value) else None


def indicator(one: Node, brackets: Node) -> Node | None:
    """`1[a < b]` as a product of steps, if that is what the two nodes are."""
    if one.op != "number" or one.value != 1 or (test := _test(brackets)) is None:
        return None
    steps = []
    for (left, right), relation in zip(pairwise(test.args), test.value, strict=True):
        low, high = (left, right) if "<" in relation else (right, left)
        gap = joined("add", high, joined("neg", low))
        steps.append(joined("call", gap, _number(int("=" in relation), test), value="Heaviside"))
    whole = steps[0] if len(steps) == 1 else joined("mul", *steps)
    return replace(whole, start=one.start, end=brackets.end, bracket="{")


def with_indicators(items: Sequence[Node]) -> list[Node]:
    """The items of a product, in which `1[a < b]`, and `(a < b)` beside a `*`, are 1 where the test holds, else 0.

    After a space alone, as in `2x + 1 (x > 0)`, a test is a remark on the domain, and is left to be refused.
    """
    found: list[Node] = []
    for k, item in enumerate(items):
        is_factor = any(other.op == "times" and other.value != "/" for other in items[max(k - 1, 0) : k + 2])
        if found and not item.text[found[-1].end : item.start].isspace() and (step := indicator(found[-1], item)):
            found[-1] = step
        else:
            found.append((indicator(_number(1, item), item) if is_factor else None) or item)
    return found


def positive_part(value: Node, sign: Node) -> Node:
    """`(1 - z)_+`."""
    return Node("call", (_number(0, sign), value), "max", value.text, value.start, sign.end, "{")


def index_range(below: Node | None, above: Node | None) -> tuple[Node, Node, Node] | None:
    """The index, with its first and last value, of `_{t=0}^{T-1}`, `_{0 <= t < T}` or `_{t < T}`."""
    if below is not None and below.op == "compare" and below.args[-2].op == "name":
        index, end = below.args[-2:]
        if above is not None and below.value == ("==",):
            return index, end, above
        if above is None and below.value[:-1] in ((), ("<=",)) and below.value[-1] in ("<", "<="):
            first = below.args[0] if len(below.args) == 3 else _number(0, index)
            return index, first, end if below.value[-1] == "<=" else joined("add", end, _number(-1, end))
    return None
