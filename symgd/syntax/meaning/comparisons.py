"""A chain of comparisons, or membership of an interval, as its links."""

from __future__ import annotations

from symgd.core.errors import DomainError
from symgd.syntax.tree import Node

_RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}


def infinity(node: Node) -> int:
    """1 for ∞, -1 for -∞ and 0 for anything else."""
    return -infinity(node.args[0]) if node.op == "neg" else int(node.op == "constant" and node.value == "oo")


def chain(node: Node) -> tuple[tuple[Node, ...], tuple[str, ...]]:
    """The sides, and the relations between them."""
    if node.op == "compare":
        return node.args, node.value
    if node.op == "call" and node.value in _RELATIONS and len(node.args) == 2:
        return node.args, (_RELATIONS[node.value],)
    if node.op == "in":
        member, interval = node.args
        if interval.value == "R":
            return (member,), ()
        if interval.op == "list" and len(interval.args) == 2:
            if "{" in interval.value:
                raise interval.error("a set of two values is not supported: write an interval as [a, b] or (a, b)")
            relations = tuple("<=" if end in "[]" else "<" for end in interval.value)
            return (interval.args[0], member, interval.args[1]), relations
    raise node.error("a comparison is expected here, such as x >= 0 or x in [0, 1]")


def links(node: Node, infinite: bool = True) -> list[tuple[Node, str, Node]]:
    """If `infinite`, a link such as `x < oo` is true and left out."""
    (sides, relations), found = chain(node), []
    for left, relation, right in zip(sides, relations, sides[1:], strict=False):
        if not (infinite and (infinity(left) or infinity(right))):
            found.append((left, relation, right))
        elif (infinity(right) - infinity(left)) * {"<": 1, ">": -1}.get(relation[0], 0) <= 0:
            raise DomainError(f"no real number satisfies {node.source}")
    return found
