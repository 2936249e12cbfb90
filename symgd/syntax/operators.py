r"""The signs of calculus in a written proof: d/dx, ∂F/∂x_k, ∇_x, h'(t), lim, and the arrow of `X -> c as h -> 0`.

Each operator becomes the token of a sum, with its variables as the subscript, and so reaches as far as a sum does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgd.core.errors import ParseError
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.notation import FUNCTIONS, GREEK_NAMES
from symgd.syntax.scanning import Lexeme
from symgd.syntax.tree import Node, joined

Item = list[Lexeme]
"""One token, or a pair of brackets with all that is in them."""

# Patterns are matched against one letter for each item: see `_Operators.letter`.
_SCRIPT, _POWER = r"(?:_[wfdn{])?", r"(?:\^[n{])?"
_BELOW = rf"(?:(?:[d∂]w|D){_SCRIPT}{_POWER}){{1,2}}"
_QUOTIENT = re.compile(rf"((?:[d∂]{_POWER}(?:[wf]{_SCRIPT})?|D{_SCRIPT})\(?)/({_BELOW}|\()")
_NABLA = re.compile(rf"G({_POWER})_([w{{])({_POWER})")
_SIDE = re.compile(r"(?:\^[+{]|\+|B)(?=$|[,R])")
_LETTERS = {"PARTIAL": "∂", "NUMBER": "n", "CARET": "^", "UNDER": "_", "FRAC": "F", "GRAD": "G", "PRIME": "'"}
_LETTERS |= {
    "SIGN": "+",
    "BANG": "B",
    "COMMA": ",",
    "ARROW": ">",
    "FUNCTION": "f",
    "ABSTRACT": "f",
    "AND": ",",
    "RELATION": "R",
}
_WORDS = {"grad": "G", "nabla": "G", "hess": "G", "lim": "L", "d": "d", "as": "A", "As": "A"}
_ADVICE = "write a derivative as d/dt (...), ∂F(x)/∂x_k or grad_x (...), of the first or second order"


def with_operators(lexemes: Sequence[Lexeme], text: str, vocabulary: Vocabulary) -> list[Lexeme]:
    """The same tokens, with the operators in one spelling."""
    operators, levels = _Operators(text, vocabulary), [list[Item]()]
    for lexeme in lexemes:
        if lexeme.kind == "OPEN":
            levels.append([[lexeme]])
        elif lexeme.kind == "CLOSE" and len(levels) > 1:
            opener, *inside = levels.pop()
            levels[-1].append([*opener, *operators.rewritten(inside), lexeme])
        else:
            levels[-1].append([lexeme])
    result = [lexeme for level in levels for lexeme in operators.rewritten(level)]
    if stray := next((lexeme for lexeme in result if lexeme.kind == "PARTIAL"), None):
        raise ParseError(_ADVICE, text, stray.start)
    return result


def _flat(items: Sequence[Item]) -> Item:
    return [lexeme for item in items for lexeme in item]


def _opened(bracket: Item) -> list[Item]:
    items, depth = list[Item](), 0
    for lexeme in bracket[1:-1]:
        items += [] if depth else [[]]
        items[-1].append(lexeme)
        depth += (lexeme.kind == "OPEN") - (lexeme.kind == "CLOSE")
    return items


def _braced(inside: Item, first: Lexeme, last: Lexeme) -> Item:
    return [Lexeme("OPEN", "{", first.start, first.start), *inside, Lexeme("CLOSE", "}", last.end, last.end)]


def _operator(name: str, variables: Item, first: Lexeme, last: Lexeme) -> Item:
    sign = Lexeme("SUM", name, first.start, first.end)
    return [sign, first._replace(kind="UNDER", value="_"), *_braced(variables, variables[0], last)]


class _Operators:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary = text, vocabulary

    def letter(self, item: Item) -> str:
        """`w` is a name, `f` a function, `D` a word such as dx, and `(` or `{` a pair of brackets."""
        kind, value = item[0][:2]
        if kind != "WORD":
            if kind == "OPEN":
                return value if value in "({" and len(item) > 2 else "."
            return "/" if (kind, value) == ("TIMES", "/") else _LETTERS.get(kind, ".")
        if (known := self.vocabulary.find(value)) and value != "d":
            return "f" if known in self.vocabulary.functions else "w"
        rest = value[1:]
        if value[0] == "d" and (self.vocabulary.find(rest) or len(rest) == 1 or canonical(rest) in GREEK_NAMES):
            return "D"
        return "f" if value in FUNCTIONS or value == "sigma" else _WORDS.get(value, "w")

    def letters(self, items: Sequence[Item]) -> str:
        return "".join(map(self.letter, items))

    def rewritten(self, items: list[Item]) -> Iterator[Lexeme]:
        letters, i = self.letters(items), 0
        if (first := re.match(r"A[^,>]+>[^,>]+,(?=[^>]+>[^>]+$)", letters)) and items[first.end() - 1][0].value == ",":
            items = items[first.end() :] + items[: first.end() - 1]  # As h -> 0, X -> c.
            letters = self.letters(items)
        while i < len(items):
            found = None if letters[i - 1 : i] in ("_", "^") else self._at(items, letters, i)
            made, i = found or (items[i], i + 1)
            yield from made

    def _at(self, items: list[Item], letters: str, i: int) -> tuple[Item, int] | None:
        """What begins at an item is to be replaced with, and the place after it."""
        first = items[i][0]
        if found := _QUOTIENT.match(letters, i):
            below = _opened(items[found.start(2)]) if found[2] == "(" else items[found.start(2) : found.end()]
            return self._quotient(items[i : found.end(1)], below, items, i, found.end())
        if letters.startswith("F{{", i):
            return self._quotient(_opened(items[i + 1]), _opened(items[i + 2]), items, i, i + 3)
        if found := _NABLA.match(letters, i):
            powers = [items[found.end(k) - 1] for k in (1, 3) if found[k]]
            if (order := 1 + (first.value == "hess") + sum(self._order(power) - 1 for power in powers)) > 2:
                raise ParseError(_ADVICE, self.text, first.start)
            sign = _operator(
                "by hess" if order > 1 else "by grad", items[found.start(2)], first, items[found.end() - 1][-1]
            )
            if letters.startswith("f(", end := found.end()) and self.vocabulary.find(items[end][0].value):
                return _braced([*sign, *items[end], *items[end + 1]], first, items[end + 1][-1]), end + 2
            return self._before_a_function(sign, items, letters, end)
        if found := re.compile(r"f('+)\(").match(letters, i):
            call = [first, *items[found.end() - 1]]
            return _braced(
                [Lexeme("SUM", f"by {found[1]}", first.start, first.start), *call], first, call[-1]
            ), found.end()
        if first.value in ("sum", "Σ") and letters.startswith("_{", i + 1) and "!=" in (t.value for t in items[i + 2]):
            return [first._replace(kind="SUM", value="by skipping")], i + 1
        if letters.startswith("L_", i):
            return [first._replace(kind="SUM", value="lim")], i + 1
        if letters[i] == "A" and ">" in letters:
            return [first._replace(kind="AS")], i + 1
        if letters[i] == ">" and (found := _SIDE.search(letters, i)) and ">" not in letters[i + 1 : found.start()]:
            signs = [
                t.value for t in _flat(items[found.start() : found.end()]) if t.kind not in ("CARET", "OPEN", "CLOSE")
            ]
            if signs in (["+"], ["-"]) and not first.value:
                arrow = first._replace(value=signs[0], end=items[found.end() - 1][-1].end)
                return [arrow, *self.rewritten(items[i + 1 : found.start()])], found.end()
        return None

    def _before_a_function(self, sign: Item, items: list[Item], letters: str, i: int) -> tuple[Item, int]:
        """In `∇_x F` the function stands for its formula."""
        if re.compile(r"f(?![(_^'])").match(letters, i) and (name := self.vocabulary.find(items[i][0].value)):
            return [*sign, items[i][0]._replace(kind="NAME", value=name)], i + 1
        return sign, i

    def _order(self, power: Item) -> int:
        if [t.value for t in power if t.kind not in ("OPEN", "CLOSE")] != [2]:
            raise ParseError(_ADVICE, self.text, power[0].start)
        return 2

    def _split(self, items: list[Item]) -> list[Item]:
        """With dx as two items."""
        found = []
        for item in items:
            if self.letter(item) == "D":
                word = item[0]
                found.append([word._replace(value="d", end=word.start + 1)])
                item = [word._replace(value=word.value[1:], start=word.start + 1)]
            found.append(item)
        return found

    def _quotient(
        self, above: list[Item], below: list[Item], items: list[Item], i: int, end: int
    ) -> tuple[Item, int] | None:
        """A derivative that is written as a fraction, which stands from item i up to `end`."""
        if not (re.fullmatch(_BELOW, self.letters(below)) and self.letters(above).startswith(("d", "∂", "D"))):
            return None
        first, last, below, body = items[i][0], items[end - 1][-1], self._split(below), self._split(above)[1:]
        order, variables = 1, []
        if self.letters(body).startswith("^") and body[1:]:
            order, body = self._order(body[1]), body[2:]
        for part in re.finditer(rf"[d∂](.{_SCRIPT})({_POWER})", self.letters(below)):
            variables += [_flat(below[slice(*part.span(1))])] * (self._order(below[part.end() - 1]) if part[2] else 1)
        if len(variables) != order:
            raise ParseError("the orders above and below differ: write d^2/dt^2", self.text, first.start)
        listed = [t for variable in variables for t in (last._replace(kind="COMMA", value=","), *variable)][1:]
        if not body:
            return self._before_a_function(_operator("by d", listed, first, last), items, self.letters(items), end)
        if self.letters(body) == "f" and self.letters(items[end : end + 1]) == "(":
            call = [*body[0], *items[end]]
            return _braced([*_operator("by d at", listed, first, last), *call], first, call[-1]), end + 1
        made, used = self._before_a_function(_operator("by d", listed, first, last), body, self.letters(body), 0)
        return _braced([*made, *([] if used else _braced(_flat(body), body[0][0], body[-1][-1]))], first, last), end


def operated(sign: Node, body: Node) -> Node:
    """A derivative or a limit of the body, or its sum without one term."""
    name, below, above = sign.value
    if name == "lim":
        if below.op != "tends" or len(below.args) != 2 or above is not None:
            raise sign.error("write a limit as lim_{h -> 0} or lim_{T -> oo}")
        return Node("limit", (body, *below.args), below.value, sign.text, sign.start, body.end)
    if name == "by skipping":
        if below.op != "compare" or below.args[2:] or any(part.op != "name" for part in below.args) or above:
            raise sign.error("write a sum that leaves out one term as sum_{j != k}")
        whole = Node("sum", (body,), below.args[0].value, sign.text, sign.start, body.end)
        return replace(joined("add", whole, joined("neg", _with(body, *below.args))), bracket="{")
    if above is not None:
        raise above.error(_ADVICE)
    variables = () if below is None else below.args if below.op == "list" else (below,)
    return Node("derivative", (body, *variables), name.removeprefix("by "), sign.text, sign.start, body.end)


def _with(node: Node, old: Node, new: Node) -> Node:
    if node.op == "sum" and node.value in (old.value, new.value):
        raise node.error("give this sum an index of its own")
    return (
        replace(node, value=new.value)
        if node == old
        else replace(node, args=tuple(_with(a, old, new) for a in node.args))
    )


def with_limits_extended(terms: Sequence[Node]) -> Sequence[Node]:
    """The terms of a sum. In `lim_{h -> 0} 2 + h` the limit is of them all, since h has no meaning outside it."""
    for i, term in enumerate(terms):
        if term.op == "limit" and not term.bracket:
            body, moving, target = term.args
            names = [part for part in moving.walk() if part.op in ("name", "array")]
            if any(_holds(later, name) for later in terms[i + 1 :] for name in names):
                whole = joined("add", body, *terms[i + 1 :])
                return [*terms[:i], replace(term, args=(whole, moving, target), end=whole.end)]
    return terms


def _holds(node: Node, name: Node) -> bool:
    if node.op == "limit" and _holds(node.args[1], name):
        return False
    return (not node.args and node.value == name.value) or any(_holds(part, name) for part in node.args)
