"""Comparisons that several names share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgd.core.errors import AmbiguousInput, ParseError
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node


def shared(nodes: Sequence[Node], part: Span, doubts: list[ParseError], generous: bool = False) -> Iterator[Node]:
    """`a, b > 0` as `a > 0, b > 0`, and `0 <= a, b, c <= 1` as a chain for each name. It may add `doubts`."""
    for i, node in enumerate(nodes):
        before = next((other for other in reversed(nodes[:i]) if other.op != "name"), node)
        end = next((k for k in range(i + 1, len(nodes)) if nodes[k].op != "name"), i)
        after = nodes[end]
        if node.op == "name" and after.args and after.args[0].op == "name" and after.op in ("compare", "in"):
            yield replace(after, args=(node, *after.args[1:]))
        elif node.op == "name" and before.op == "compare" and before.args[-1].op == "name":
            yield replace(before, args=(*before.args[:-1], node))
        else:
            yield node
        if end > i and _is_one_chain(node, after):
            names = (node.args[-1], *nodes[i + 1 : end], after.args[0])
            chains = [
                replace(node, args=(*node.args[:-1], name, *after.args[1:]), value=node.value + after.value)
                for name in names
            ]
            is_clear = len(names) > 2 and node.args[-2].op != "name"
            if not is_clear:
                low, high = node.args[-2].source, after.args[1].source
                whole = f"{low} {node.value[-1]} {names[-1].source} {after.value[0]} {high}"
                problem = f"this may also say that {whole}: give each name a chain, or a line, of its own"
                doubts.append(part.error(problem, node.start, AmbiguousInput))
            yield from chains if is_clear or generous else ()


def _is_one_chain(first: Node, last: Node) -> bool:
    """Whether `low <= a` and `b <= high` may be the two ends of `low <= a, b <= high`."""
    if not (first.op == last.op == "compare" and first.args[-1].op == last.args[0].op == "name"):
        return False
    names = {first.args[-1], last.args[0]}
    outer = {part for side in (*first.args[:-1], *last.args[1:]) for part in side.walk()}
    return first.value[-1][0] == last.value[0][0] in "<>" and len(names) == 2 and not names & outer
