"""Raised signs that may mean two things, told apart by how they were written."""

from __future__ import annotations

import re
from collections.abc import Collection

from symgd.core.errors import AmbiguousInput
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.tree import Node, ambiguous

POINTS = {"u", "v", "w", "x", "y", "z", "theta"}
"""The usual names of a vector."""
_ITERATE = re.compile(r"\{\s*\(\s*(?!T\b)(\w+)\s*(?:[-+]\s*1\s*)?\)\s*\}|⁽(.).*⁾")


def holds_array(node: Node, arrays: Collection[str]) -> bool:
    return any(part.op == "index" or part.value in arrays for part in node.walk())


def is_surely_a_power(node: Node) -> bool:
    """Whether a T in the exponent is written as no transpose is: `w^(T)` or `w.^T`."""
    return node.value == ".^" or "(" in node.args[1].source


def power_or_transpose(node: Node) -> AmbiguousInput:
    base = node.args[0].source
    return ambiguous(node.text, node.start, node.end, f"the transpose {base}'", f"the power {base}^(T)")


def check_iterate(node: Node, is_scalar: bool) -> None:
    """Refuse `w^{(k)}` of a vector or a matrix, and `x^{(t+1)}` even of a scalar."""
    base, exponent = node.args
    if node.value == ".^" or base.op != "name" or not (found := _ITERATE.fullmatch(exponent.source)):
        return
    if not is_scalar or ((found[1] or found[2]) in ("t", "ᵗ") and canonical(base.value) in POINTS):
        advice = "write a subscript or a name for it, or a power without the (...)"
        raise node.error(f"{node.source} looks like one of a sequence: {advice}")


def check_scalar_transpose(node: Node, arrays: Collection[str], is_matrix: bool, advice: str) -> None:
    """Refuse `(1 - eta)^T` with T undeclared, and `f(x)'`: a rate or a derivative is more likely than a transpose.

    With `is_matrix`, a scalar counts as a 1 x 1 matrix.
    """
    base = node.args[0]
    is_prime = node.op == "transpose" and node.text[base.end : node.end].strip(" )}") in ("'", "′", "’")
    is_letter = base.op == "name" and canonical(base.value) not in GREEK_NAMES
    if holds_array(base, arrays) and not (is_prime and base.op == "call" and not base.bracket):
        return
    if is_matrix and (is_letter or (base.op, base.value) == ("number", 1) or (node.op != "power" and not is_prime)):
        return
    if node.op == "power":
        raise node.error(f"{base.source} is a scalar: for the power {node.source}, declare T in shapes")
    problem = f"{base.source} is a scalar here, and only a vector or a matrix has a transpose: {advice}"
    raise node.error(f"{problem}. For a derivative, write the derivative itself")


def check_power(node: Node) -> None:
    """Refuse `X^+`, and a power that may or may not be inside a sum."""
    base, exponent = node.args
    sign = node.text[base.end : exponent.start]
    if "+" in sign and not (sign.endswith("+") and (exponent.op == "number" or base.op in ("number", "constant"))):
        problem = "^+ is not supported: write a pseudo-inverse as (X^T X)^-1 X^T, and a positive part as max(0, u)"
        raise exponent.error(problem)
    # In `sum(a_i - b_i)^2` and `sum (a - b)^2`, the word may stand for a Σ that takes in the power.
    if node.is_transpose or base.bracket or (base.op, base.value) != ("call", "sum"):
        return
    if base.source[3:4].isspace() or any((part.op, part.value) == ("name", "i") for part in base.walk()):
        raised = node.text[base.end : exponent.end]
        readings = f"sum({base.args[0].source}{raised})", f"({base.source}){raised}"
        raise ambiguous(node.text, base.start, exponent.end, *readings)
