"""The layout of a syntax tree, which shows how a text was read: in its own order, with nothing worked out."""

from __future__ import annotations

import re

from symgd.printing import layout as lay
from symgd.printing.layout import Layout, tight
from symgd.printing.names import spelt
from symgd.printing.terms import fraction
from symgd.printing.values import laid_out
from symgd.syntax.notation import DOTS
from symgd.syntax.tree import Node
from symgd.wording.text import Text, say

_CONSTANTS = {"True": lay.OTHERWISE, "False": lay.words("False"), "R": lay.sign("ℝ")}


def read_as(node: Node) -> Text:
    r"""The tree in the notation that every result is printed in.

    >>> from symgd.syntax.parsing import parse_tree
    >>> from symgd.wording.text import in_latex
    >>> shown = read_as(parse_tree("2/n*(x₁ - λ)²"))
    >>> print(shown, in_latex(shown), sep="    ")
    2/n*(x1 - lam)^2    \frac{2}{n} (x_{1} - \lambda )^{2}
    """
    return say("{}", _layout(node))


def as_typed(node: Node) -> Text:
    """The tree's own text, which is typeset as it was read."""
    return say("{}", lay.spelt(" ".join(node.source.split()), _layout(node)))


@laid_out.register
def _layout(node: Node) -> Layout:
    shown = _bare(node)
    return lay.group(lay.bare(shown)) if node.bracket == "(" and node.op != "list" else shown


def _bare(node: Node) -> Layout:
    if node.op == "mul":
        return _product(node)
    if node.op == "call" and node.value == "Piecewise" and all(len(piece.args) == 2 for piece in node.args):
        return Layout("cases", tuple(_bare(part) for piece in node.args for part in piece.args))
    parts = list(map(_layout, node.args))
    match node.op:
        case "number":
            digits = node.source.strip("(){} ")
            return lay.number(digits) if re.fullmatch(r"[0-9.]+(e[-+]?[0-9]+)?", digits) else fraction(node.value)
        case "name" | "constant":
            return (node.op == "constant" and _CONSTANTS.get(node.value)) or lay.name(spelt(node.value))
        case "add":
            return lay.total([*(_closed(part, "series") for part in parts[:-1]), parts[-1]])
        case "neg":
            return lay.minus(_closed(parts[0], "sum", "minus"))
        case "reciprocal":
            return lay.quotient(lay.ONE, _divisor(parts[0]))
        case "hadamard" | "kronecker":
            return lay.product(map(_divisor, parts), " ⊙ " if node.op == "hadamard" else " ⊗ ")
        case "power":
            is_power_of_t = node.is_transpose and "**" in node.text[node.args[0].end : node.args[1].start]
            exponent = lay.group(lay.bare(parts[1])) if is_power_of_t else tight(parts[1])
            is_inverse = parts[1] == lay.minus(lay.ONE) or parts[1] == lay.minus(lay.name("T"))
            return lay.power(tight(parts[0]), parts[1] if is_inverse else exponent, node.value or "^")
        case "transpose":
            return lay.transpose(tight(parts[0]), "'")
        case "factorial":
            return lay.row(tight(parts[0]), lay.sign("!"))
        case "index":
            is_pair = node.args[1].op == "list" and node.args[1].value == "{}"
            script = lay.listed(map(_layout, node.args[1].args)) if is_pair else lay.bare(parts[1])
            return lay.subscript(tight(parts[0]), script)
        case "call" | "abs":
            name = node.value or "abs"
            return lay.call(lay.name(name) if len(name) == 1 else name, *map(lay.bare, parts))
        case "grad" | "hessian":
            nabla = lay.sign("∇") if node.op == "grad" else lay.power(lay.sign("∇"), lay.number("2"))
            return lay.call(
                lay.spelt(f"{node.op[:4]} {node.value}", lay.row(nabla, lay.name(node.value))), *map(lay.bare, parts)
            )
        case "norm":
            norm = lay.fence("||", parts[0])
            if node.value == "_2" and any(part.op == "name" and part.value[0].isupper() for part in node.walk()):
                return lay.subscript(norm, lay.number("2"))  # Of a matrix, it is not the norm that bare bars give.
            order = lay.bare(parts[1]) if parts[1:] else lay.name(node.value)
            return norm if node.value in ("2", "_2") else lay.subscript(norm, order)
        case "inner":
            return lay.fence("<", lay.listed(parts))
        case "bare":
            return lay.name(spelt(node.value))
        case "member" | "subgrad" | "mean" | "variance" | "extreme":
            return _operator(node, parts)
        case "sum" | "least" | "greatest" | "max over" | "min over" | "prod over":
            return _series(node, parts)
        case "derivative":
            return _derivative(node, *parts)
        case "limit":
            operator = lay.subscript(Layout("operator", (), "lim"), _arrow(parts[1:], node.value), braced=True)
            return lay.row(operator, lay.sign(" "), _closed(parts[0], "sum", "minus"))
        case "tends" if parts[2:]:
            return lay.row(_arrow(parts[:2], ""), lay.words(" as "), _arrow(parts[2:], node.value))
        case "tends":
            return _arrow(parts, node.value)
    return _statement(node, parts)


def _arrow(ends: list[Layout], side: str) -> Layout:
    moving, target = ends
    return lay.compared(moving, "→", lay.power(tight(target), lay.sign(side)) if side else target)


def _derivative(node: Node, body: Layout, *variables: Layout) -> Layout:
    def raised(sign: str, order: int) -> Layout:
        return lay.power(lay.sign(sign), lay.number("2")) if order > 1 else lay.sign(sign)

    if node.value in ("grad", "hess"):
        below = lay.subscript(lay.sign("∇"), lay.listed(map(lay.bare, variables)))
        return lay.row(lay.power(below, lay.number("2")) if node.value == "hess" else below, lay.group(lay.bare(body)))
    if not variables:
        return lay.call(lay.row(body.parts[0], *map(lay.sign, node.value)), *body.parts[1:]) if body.parts else body
    below = lay.row(*(part for variable in variables for part in (lay.sign("∂"), lay.bare(variable))))
    if node.value == "d at" and body.kind == "call":
        return lay.call(lay.quotient(lay.row(raised("∂", len(variables)), body.parts[0]), below), *body.parts[1:])
    return lay.row(lay.quotient(raised("∂", len(variables)), below), lay.group(lay.bare(body)))


def _operator(node: Node, parts: list[Layout]) -> Layout:
    """What only a proof has."""
    body, *scripts = map(lay.bare, parts)
    if node.op in ("mean", "variance"):
        head = lay.name("E" if node.op == "mean" else "Var")
        head = lay.subscript(head, scripts.pop(0)) if "_" in node.value else head
        return lay.row(head, lay.fence("[", lay.row(body, lay.sign(" | "), lay.listed(scripts)) if scripts else body))
    if node.op == "extreme":
        head = Layout("operator", (), node.value)
        head = lay.subscript(head, scripts[0], braced=True) if scripts else head
        return lay.row(head, lay.sign(" "), _closed(parts[0], "sum", "minus"))
    applied = node.args[0] if node.op == "member" else node
    head = lay.subscript(lay.name(applied.value), scripts[0]) if applied is not node else lay.name(node.value)
    marks = {
        "grad": [lay.sign("∇")],
        "subgrad": [lay.sign("∂")],
        "hessian": [lay.power(lay.sign("∇"), lay.number("2"))],
    }
    return lay.call(lay.row(*marks.get(applied.op, ()), head), *(lay.bare(_layout(a)) for a in applied.args))


def _statement(node: Node, parts: list[Layout]) -> Layout:
    match node.op:
        case "list" if node.value in ("()", "[]"):
            is_table = all(row.op == "list" and len(row.args) == len(node.args[0].args) for row in node.args)
            if is_table and node.value == "[]" and all(row.value == "[]" for row in node.args):
                return lay.matrix(map(_layout, row.args) for row in node.args)
            return lay.fence(node.value[0], lay.listed(parts))
        case "list":
            return lay.row(*map(lay.sign, node.value[:1]), lay.listed(parts), *map(lay.sign, node.value[1:]))
        case "matrix":
            return lay.matrix(map(_layout, row.args) for row in node.args)
        case "compare":
            signs = [lay.sign(f" {relation.replace('==', '=')} ") for relation in node.value]
            return lay.row(parts[0], *(item for pair in zip(signs, parts[1:], strict=True) for item in pair))
        case "in":
            return lay.compared(parts[0], "∈", parts[1])
    parts = [
        lay.group(lay.bare(part)) if inner.op in ("and", "or", "not") else part
        for inner, part in zip(node.args, parts, strict=True)
    ]
    return lay.row(lay.words("not "), *parts) if node.op == "not" else lay.listed(parts, lay.words(f" {node.op} "))


def _closed(part: Layout, *kinds: str) -> Layout:
    return lay.group(part) if part.kind in kinds else part


def _divisor(part: Layout) -> Layout:
    return part if part.kind == "power" else tight(part)


def _product(node: Node) -> Layout:
    shown = lay.NOTHING
    for k, factor in enumerate(node.args):
        if factor.op == "reciprocal" and k:
            slash = "./" if factor.source.startswith("./") else "/"
            shown = lay.quotient(shown, _divisor(_layout(factor.args[0])), slash)
            continue
        is_last, is_dot = k == len(node.args) - 1, k and node.text[node.args[k - 1].end : factor.start].strip() in DOTS
        part = _closed(_layout(factor), "sum", *["minus"] * bool(k), *["series"] * (not is_last))
        part = lay.group(part) if factor.op in ("hadamard", "kronecker") and part.kind != "group" else part
        shown = lay.product((shown, part), "·" if is_dot else "*")
    return shown


def _series(node: Node, parts: list[Layout]) -> Layout:
    operation, body = (
        {"least": "min", "greatest": "max"}.get(node.op, node.op.split()[0]),
        _closed(parts[0], "sum", "minus"),
    )
    if parts[1:]:
        return lay.series(operation, lay.name(node.value), lay.bare(parts[1]), lay.bare(parts[2]), body)
    if node.value is None:
        return lay.call(operation, lay.bare(body))
    return Layout("series", (lay.name(node.value), lay.NOTHING, body), operation)
