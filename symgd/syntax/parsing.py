"""Text to a syntax tree (tree.py), through the grammar in grammar.lark."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from symgd.core.errors import ParseError
from symgd.syntax import products, spacing
from symgd.syntax.brackets import paired
from symgd.syntax.limits import MAX_LENGTH
from symgd.syntax.names import Vocabulary
from symgd.syntax.numerals import check_labels, check_raised_signs, check_scripts
from symgd.syntax.operators import with_limits_extended, with_operators
from symgd.syntax.polynomials import may_hold_runs
from symgd.syntax.scanning import scan
from symgd.syntax.scripts import indicator, positive_part
from symgd.syntax.spellings import in_one_spelling, with_bare_functions
from symgd.syntax.tree import Node, SeveralFormulas, joined
from symgd.syntax.words import resolve


def parse_tree(text: str, vocabulary: Vocabulary | None = None, runs: bool = False) -> Node:
    """One formula or chain of comparisons. With `runs`, the tree may hold a run of monomials as one leaf."""
    vocabulary = vocabulary or Vocabulary()
    runs = runs and may_hold_runs(text, vocabulary)
    try:
        first, *others = _parse(text, vocabulary, False, runs)
    except ParseError:
        if not runs or len(text) > MAX_LENGTH:
            raise
        return parse_tree(text, vocabulary)  # Token by token, the fault is shown where it is.
    if others:
        problem = "one formula is expected: put a vector in brackets, [a, b], and write decimals as 0.5"
        raise others[0].error(problem, SeveralFormulas)
    return first


def parse_list(text: str, vocabulary: Vocabulary | None = None) -> tuple[Node, ...]:
    """Formulas or comparisons, separated by commas or semicolons."""
    return _parse(text, vocabulary or Vocabulary(), True, False)


@lru_cache(maxsize=16)  # A text is read again once more is known of its names.
def _parse(text: str, vocabulary: Vocabulary, is_list: bool, runs: bool) -> tuple[Node, ...]:
    lexemes = scan(text, runs, calculus=bool(vocabulary.functions))
    if vocabulary.functions:
        lexemes = with_operators(in_one_spelling(lexemes, text, vocabulary), text, vocabulary)
    lexemes = resolve(lexemes, text, vocabulary)
    lexemes = paired(with_bare_functions(lexemes) if vocabulary.functions else lexemes, text, is_list)
    if not lexemes:
        raise ParseError("the text is blank: type a formula")
    check_scripts(lexemes, text)
    check_raised_signs(lexemes, text)
    check_labels(lexemes, text)
    tokens = []
    for kind, value, start, end in lexemes:
        if kind == "GRAD" and not vocabulary.functions:
            raise ParseError("a formula may not ask for a gradient: write the gradient itself", text, start)
        if runs and (kind, value) == ("OPEN", "<"):
            raise ParseError("write a vector as [a, b]", text, start)
        op = "array" if kind == "NAME" and value in vocabulary.arrays else kind.lower()
        tokens.append(Token(kind, Node(op, (), value, text, start, end)))
    try:
        rows: Any = _parser().parse(tokens)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise ParseError("the formula ends too soon", text, len(text.rstrip())) from None
        node = error.token.value
        raise node.error(f"unexpected {node.source}") from None
    return tuple(products.finished(item) for row in rows for item in row)


class _Ready(Lexer):
    """Hands Lark the tokens that scanning.py, words.py and brackets.py made."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, tokens: list[Token]) -> Iterator[Token]:  # type: ignore[override]
        return iter(tokens)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Ready, transformer=_Builder())


def _covering(node: Node, *ends: Node) -> Node:
    start, end = min([e.start for e in (node, *ends)]), max([e.end for e in (node, *ends)])
    return Node(node.op, node.args, node.value, node.text, start, end, node.bracket)


def _unwrapped(method: Any, data: Any, children: list[Any], meta: Any) -> Any:
    return method(*[child.value if type(child) is Token else child for child in children])


@v_args(wrapper=_unwrapped)
class _Builder(Transformer):
    """One method for each rule of the grammar. Lark calls them as it reduces, so nothing recurses."""

    def start(self, rows: list[list[Node]]) -> list[list[Node]]:
        return rows

    def rows(self, *parts: Any) -> list[list[Node]]:
        return list(parts[::2])

    def row(self, *parts: Node) -> list[Node]:
        return list(parts[::2])

    def disjunction(self, *parts: Node) -> Node:
        return joined("or", *parts[::2])

    def conjunction(self, *parts: Node) -> Node:
        return joined("and", *parts[::2])

    def negation(self, sign: Node, test: Node) -> Node:
        return _covering(joined("not", test), sign)

    def comparison(self, *parts: Node) -> Node:
        return joined("compare", *parts[::2], value=tuple(sign.value for sign in parts[1::2]))

    def member(self, item: Node, sign: Node, interval: Node) -> Node:
        return joined("in", item, interval)

    def sum(self, first: Node, *rest: Node) -> Node:
        terms = with_limits_extended([first, *map(self.signed, rest[::2], rest[1::2])])
        return joined("add", *terms) if terms[1:] else terms[0]

    def tends(self, *parts: Node | None) -> Node:
        given = [part for part in parts if part is not None]
        if given[3:] and given[1].value:
            raise given[1].error("only the variable can come from one side: write -> here")
        return _covering(joined("tends", *given[::2], value=given[-2].value), given[-2])

    def signed(self, sign: Node, value: Node) -> Node:
        return _covering(joined("neg", value), sign) if sign.value == "-" else value

    def product(self, *parts: Node) -> Node:
        return products.product(parts)

    def power(self, base: Node, caret: Node, exponent: Node) -> Node:
        if exponent.op == "index" and not exponent.bracket and exponent.args[0].op in ("number", "name"):
            raised, lowered = exponent.args
            if base.op == "norm" or raised.value == "T":  # TeX allows ‖w‖^2_2 for ‖w‖_2^2.
                return joined("power", self.subscript(base, caret, lowered), raised, value=caret.value)
        return joined("power", base, exponent, value=caret.value)

    def postfix(self, value: Node, sign: Node) -> Node:
        if sign.value == "+":
            return positive_part(value, sign)
        if value.op == "factorial" and sign.op == "bang" and not value.bracket:
            raise sign.error("the double factorial is not supported")
        return _covering(joined("factorial" if sign.op == "bang" else "transpose", value), sign)

    def subscript(self, base: Node, sign: Node, script: Node) -> Node:
        if base.op != "norm":
            return indicator(base, script) or joined("index", base, script)
        return products.with_order(_covering(base, script), script)

    def leaf(self, token: Node) -> Node:
        return token

    def bracket(self, opener: Node, rows: list[list[Node]], closer: Node) -> Node:
        kind, items = opener.value, rows[0]

        def spanning(op: str, args: Any, value: Any = None) -> Node:
            return Node(op, tuple(args), value, opener.text, opener.start, closer.end, kind)

        if kind == "cases":
            return spanning("call", (joined("list", *row, value="()") for row in rows), "Piecewise")
        if kind in ("[", "(") and len(rows) > 1:
            spacing.check_rows(spanning("list", ()), rows)
        elif kind == "[" and all(item.op == "list" for item in items):
            spacing.check_rows(spanning("list", ()), [item.args for item in items])
        elif kind == "matrix" and len(rows) == 1:
            spacing.check_row_ends(spanning("list", ()))
        if kind == "matrix" or (len(rows) > 1 and kind in "[("):
            return spanning("matrix", (joined("list", *row, value="[]") for row in rows))
        if len(rows) > 1 or (len(items) > 1 and kind in "|‖"):
            raise (rows[1][0] if len(rows) > 1 else items[1]).error("one formula is expected between these brackets")
        (first, *others) = items
        if kind == "|" and first.op == "abs" and first.bracket == "|":
            return spanning("norm", first.args, "2")
        if kind in "|‖":
            return spanning("abs", items) if kind == "|" else spanning("norm", items, "2")
        if kind == "<":
            return spanning("inner", items)
        if others or kind == "[":
            return spanning("list", items, kind + closer.value)
        # A list in a second pair of brackets is one argument, as in Piecewise((x, x > 0)).
        grouped = spanning(first.op, first.args, first.value)
        return replace(grouped, bracket="{") if first.op == "list" else grouped

    def head(self, name: Node, *scripts: Node | None) -> Node:
        return self._scripted("head", name, scripts[1], scripts[3])

    def big_sum(self, sign: Node, *scripts: Node | None) -> Node:
        return self._scripted("big_sum", sign, scripts[1], scripts[3])

    def root(self, sign: Node) -> Node:
        return sign

    def _scripted(self, op: str, sign: Node, below: Node | None, above: Node | None) -> Node:
        return Node(op, (), (sign.value, below, above), sign.text, sign.start, (above or below or sign).end)

    def call(self, head: Node, bracket: Node) -> Node:
        return products.call(head, bracket)

    def fraction(self, sign: Node, above: Node, below: Node) -> Node:
        return replace(_covering(joined("mul", above, joined("reciprocal", below)), sign), bracket="frac")

    def abstract(self, name: Node, under: Node | None, index: Node | None, bracket: Node) -> Node:
        return _member(_covering(joined("call", *products.arguments(bracket), value=name.value), name, bracket), index)

    def derivative(self, sign: Node, caret: Node | None, order: Node | None, applied: Node) -> Node:
        call, index = applied.args if applied.op == "member" else (applied, None)
        if order is not None and (order.value != 2 or sign.value in ("hess", "subgrad")):
            raise order.error("only the gradient and the Hessian, ∇²f, are supported")
        op = "hessian" if order or sign.value == "hess" else "subgrad" if sign.value == "subgrad" else "grad"
        return _member(_covering(replace(call, op=op), sign), index)

    def mean(
        self, sign: Node, _: Node | None, script: Node | None, body: Node, bar: Node | None, given: Node | None
    ) -> Node:
        if len(inside := products.arguments(body)) != 1:
            raise body.error("one formula is expected between these brackets")
        parts = (*inside, *([script] if script else []), *(products.arguments(given) if given else ()))
        return _covering(joined(sign.value, *parts, value="_" * bool(script) + "|" * bool(bar)), sign, given or body)


def _member(applied: Node, index: Node | None) -> Node:
    return applied if index is None else joined("member", applied, index)
