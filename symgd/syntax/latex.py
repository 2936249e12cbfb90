"""A syntax tree as LaTeX."""

from __future__ import annotations

import re

from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK
from symgd.syntax.tree import Node

_COMMANDS = {name: rf"\{name} " for name in GREEK.values()} | {"lam": r"\lambda ", "sigmoid": r"\sigma "}


def latex(node: Node) -> str:
    r"""The tree with the brackets that it was written with.

    >>> from symgd.syntax.parsing import parse_tree
    >>> print(latex(parse_tree("2/n*(x1 - lam)^2")))
    \frac{2}{n} \left(x_{1} - \lambda \right)^{2}
    """
    shown = _bare(node)
    return rf"\left({shown}\right)" if node.bracket == "(" else shown


def _bare(node: Node) -> str:
    parts = list(map(latex, node.args))
    match node.op:
        case "name" | "constant":
            stem, script = re.match(r"([^\W\d_]*)_?(.*)", canonical(node.value)).groups()  # type: ignore[union-attr]
            stem = _COMMANDS.get(stem, stem if len(stem) == 1 else rf"\mathrm{{{stem}}}")
            return stem + (f"_{{{script}}}" if script else "")
        case "add":
            return parts[0] + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
        case "neg":
            return "-" + parts[0]
        case "mul":
            shown: list[str] = []
            for factor, part in zip(node.args, parts, strict=True):
                if factor.op == "reciprocal":
                    shown, part = [], rf"\frac{{{' '.join(shown)}}}{{{part}}}"
                shown.append(part)
            return " ".join(shown)
        case "reciprocal":
            return _bare(node.args[0])
        case "hadamard":
            return r" \odot ".join(parts)
        case "power" if not node.is_transpose:
            return (
                f"{{{parts[0]}}}^{{{_bare(node.args[1])}}}"
                if "^" in parts[0][-8:]
                else f"{parts[0]}^{{{_bare(node.args[1])}}}"
            )
        case "power" | "transpose":
            return rf"{parts[0]}^\top"
        case "index":
            return f"{parts[0]}_{{{parts[1]}}}"
        case "norm":
            return rf"\left\lVert {parts[0]}\right\rVert" + ("" if node.value == "2" else f"_{{{node.value}}}")
        case "call":
            name = _COMMANDS.get(node.value, rf"\operatorname{{{node.value.replace('trace', 'tr')}}}")
            return rf"{name}\left({', '.join(map(_bare, node.args))}\right)"
    return node.source.strip("()")
