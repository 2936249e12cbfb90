"""A syntax tree as LaTeX, which the parser reads back as the same formula."""

from __future__ import annotations

import re
from collections.abc import Collection

from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK
from symgd.syntax.tree import Node

_COMMANDS = {name: rf"\{name} " for name in GREEK.values()} | {"lam": r"\lambda "}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}


def latex(node: Node, names: Collection[str] = ()) -> str:
    r"""The tree with the brackets that it was written with. `names` are the declared ones.

    >>> from symgd.syntax.parsing import parse_tree
    >>> print(latex(parse_tree("2/n*(x1 - lam)^2")))
    \frac{2}{n} \left(x_{1} - \lambda \right)^{2}
    """
    shown = _bare(node, names)
    return rf"\left({shown}\right)" if node.bracket == "(" else shown


def _bare(node: Node, names: Collection[str]) -> str:
    if node.op == "call":
        return _call(node, names)
    if node.op == "reciprocal":
        return _bare(node.args[0], names)
    if node.op in ("power", "transpose"):
        return _power(node, names)
    parts = [latex(argument, names) for argument in node.args]
    match node.op:
        case "name" | "constant":
            return _name(node.value)
        case "add":
            return parts[0] + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
        case "neg":
            return "-" + parts[0]
        case "mul":
            return _product(node, parts, names)
        case "hadamard":
            return r" \odot ".join(parts)
        case "index":
            return f"{parts[0]}_{{{parts[1]}}}"
        case "list":
            return f"[{parts[0]}]" if node.bracket == "[" else ", ".join(parts)
        case "compare":
            return parts[0] + "".join(
                f" {_RELATIONS.get(r, r)} {p}" for r, p in zip(node.value, parts[1:], strict=True)
            )
        case "sum":
            return rf"\sum_{{{node.value}={parts[1]}}}^{{{parts[2]}}} {parts[0]}"
        case "norm":
            return rf"\left\lVert {parts[0]}\right\rVert" + ("" if node.value == "2" else f"_{{{node.value}}}")
    return node.source.strip("(){}")


def _name(name: str) -> str:
    stem, script, star = re.fullmatch(r"([^\W\d_]*)_?(.*?)(\*?)", canonical(name)).groups()  # type: ignore[union-attr]
    if not re.fullmatch(r"[0-9]*|[^\W\d_]\w*", script) or ("_" not in name and not script.isdigit() and script):
        return rf"\mathrm{{{name}}}"
    stem = _COMMANDS.get(stem, stem if len(stem) == 1 else rf"\mathrm{{{stem}}}")
    shown = stem + "".join(f"_{{{part}}}" for part in script.split("_") if part)
    return f"{{{shown}^*}}" if star else shown


def _product(node: Node, parts: list[str], names: Collection[str]) -> str:
    shown = parts[0]
    for factor, part in zip(node.args[1:], parts[1:], strict=True):
        if factor.op == "reciprocal" and factor.source.startswith("./"):
            shown += f" ./ {latex(factor.args[0], names)}"  # A fraction of matrices would suggest an inverse.
        elif factor.op == "reciprocal":
            shown = rf"\frac{{{shown}}}{{{part}}}"
        else:
            shown += (r" \cdot " if part.lstrip("{")[0].isdigit() else " ") + part
    return shown


def _power(node: Node, names: Collection[str]) -> str:
    base = latex(node.args[0], names)
    if node.args[0].op in ("power", "transpose") and not node.args[0].bracket:
        base = f"{{{base}}}"
    if node.op == "transpose" or (node.is_transpose and "T" not in names):
        return rf"{base}^\top"
    exponent = latex(node.args[1], names) if node.is_transpose else _bare(node.args[1], names)
    return f"{base}{node.value or '^'}{{{exponent}}}"


def _call(node: Node, names: Collection[str]) -> str:
    if node.value == "Piecewise":
        pieces = (piece.args for piece in node.args)
        rows = (f"{_bare(u, names)} & {_bare(test, names)}".replace("{True}", "{otherwise}") for u, test in pieces)
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
    name = rf"\operatorname{{{node.value.replace('trace', 'tr')}}}"
    if node.value == "sigmoid" and "sigma" not in map(canonical, names):
        name = r"\sigma "
    return rf"{name}\left({', '.join(_bare(argument, names) for argument in node.args)}\right)"
