"""Signs that may mean two things in matrix notation, told apart by how they were written."""

from __future__ import annotations

import re
from collections.abc import Collection

from symgd.core.errors import AmbiguousInput
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.tree import Node, ambiguous

_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec|mathbb)\s*\{?\s*$")
_ITERATE = re.compile(r"\{\s*\(\s*(?!T\b)\w+\s*(?:[-+]\s*1\s*)?\)\s*\}|⁽.+⁾")
_OWN_INDICES = re.compile(r"\]_\{(\w+)(?:,\s*(\w+))?\}")


def is_bold_one(node: Node) -> bool:
    if node.op != "number" or node.value != 1:
        return False
    return node.source in ("𝟏", "𝟙") or bool(_BOLD.search(node.text, max(0, node.start - 20), node.start))


def own_indices(text: str) -> list[str]:
    """The names that count the entries of a vector or a matrix such as `[w_i w_j]_{i, j}`."""
    return [name for found in _OWN_INDICES.findall(text) for name in found if name and not name[0].isdigit()]


def is_surely_a_power(node: Node) -> bool:
    """Whether a T in the exponent is written as no transpose is: `w^(T)` or `w.^T`."""
    return node.value == ".^" or "(" in node.args[1].source


def power_or_transpose(node: Node) -> AmbiguousInput:
    base = node.args[0].source
    return ambiguous(node.text, node.start, node.end, f"the transpose {base}'", f"the power {base}^(T)")


def check_iterate(node: Node) -> None:
    """Refuse `w^{(t+1)}` of a vector or a matrix."""
    if node.value != ".^" and node.args[0].op == "name" and _ITERATE.fullmatch(node.args[1].source):
        raise node.error(f"{node.source} looks like one of a sequence: declare a name for it, or drop the (...)")


def check_scalar_transpose(node: Node, arrays: Collection[str]) -> None:
    """Refuse `(1 - eta)^T` and `rho^T`, with T undeclared: a rate is more likely than the transpose of a number."""
    base = node.args[0]
    if node.op != "power" or any(part.op == "index" or part.value in arrays for part in base.walk()):
        return
    is_letter = base.op == "name" and canonical(base.value) not in GREEK_NAMES
    if not is_letter and (base.op, base.value) != ("number", 1):
        raise node.error(f"{base.source} is a scalar: for the power {node.source}, declare T in shapes")


def check_power(node: Node) -> None:
    """Refuse `X^+`, and a power that may or may not be inside a sum."""
    if node.op != "power":
        return
    base, exponent = node.args
    sign = node.text[base.end : exponent.start]
    if "+" in sign and not (exponent.op == "number" and sign.endswith("+")):
        problem = "^+ is not supported: write a pseudo-inverse as (X^T X)^-1 X^T, and a positive part as max(0, u)"
        raise exponent.error(problem)
    # In `sum(a_i - b_i)^2` and `sum (a - b)^2`, the word may stand for a Σ that takes in the power.
    if node.is_transpose or base.bracket or (base.op, base.value) != ("call", "sum"):
        return
    if base.source[3:4].isspace() or any((part.op, part.value) == ("name", "i") for part in base.walk()):
        raised = node.text[base.end : exponent.end]
        readings = f"sum({base.args[0].source}{raised})", f"({base.source}){raised}"
        raise ambiguous(node.text, base.start, exponent.end, *readings)
