"""Expectations, projections, extremes and indices as a proof spells them, brought to the tokens of the grammar.

This runs before words.py, so a name is still a `WORD`. tree.py lists the nodes that come of it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeAlias

from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.scanning import Lexeme
from symgd.syntax.tree import ambiguous

Rewriting: TypeAlias = tuple[list[Lexeme], int] | None
"""The tokens that stand for some of the text, and the place after those that they replace."""

_MEANS = {"E": "mean", "EE": "mean", "Var": "variance", "var": "variance"}
_EXTREMES = ("max", "min", "sup", "inf", "argmin", "argmax")
_MAPS = {"proj": "proj", "Proj": "proj", "P": "proj", "Pi": "proj", "prox": "prox", "Prox": "prox"}
_AFTER_A_NAME = ("END", "CLOSE", "COMMA", "RELATION", "TIMES", "CARET", "PRIME", "IN", "AND", "OR")


def in_one_spelling(lexemes: list[Lexeme], text: str, vocabulary: Vocabulary) -> list[Lexeme]:
    return _Spellings(lexemes, text, vocabulary).rewritten()


def with_bare_functions(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """A function that is not applied, as in `inf f` and `prox(eta*h, v)`, is a leaf."""
    kinds = ["", *(t.kind for t in lexemes), ""]
    return [
        t._replace(kind="BARE")
        if t.kind == "ABSTRACT" and kinds[i] != "GRAD" and kinds[i + 2] not in ("OPEN", "UNDER")
        else t
        for i, t in enumerate(lexemes)
    ]


def _mark(kind: str, value: str, at: Lexeme) -> Lexeme:
    return Lexeme(kind, value, at.start, at.end)


def _braced(inside: Sequence[Lexeme], first: Lexeme, last: Lexeme) -> list[Lexeme]:
    return [_mark("OPEN", "{", first), *inside, _mark("CLOSE", "}", last)]


class _Spellings:
    def __init__(self, lexemes: list[Lexeme], text: str, vocabulary: Vocabulary) -> None:
        self.lexemes, self.text, self.vocabulary = list(lexemes), text, vocabulary
        self.closers: dict[int, int] = {}
        opened: list[int] = []
        for i, lexeme in enumerate(lexemes):
            if lexeme.kind == "OPEN":
                opened.append(i)
            elif lexeme.kind == "CLOSE" and opened:
                self.closers[opened.pop()] = i

    def at(self, i: int) -> Lexeme:
        return self.lexemes[i] if 0 <= i < len(self.lexemes) else Lexeme("END", "", len(self.text), len(self.text))

    def past(self, i: int) -> int:
        """The place after the token, or the pair of brackets, at `i`."""
        return self.closers.get(i, i) + 1

    def inside(self, i: int) -> list[Lexeme]:
        """The script at `i`, without its braces."""
        return self.rewritten(i + 1, self.closers[i]) if i in self.closers else self.lexemes[i : i + 1]

    def is_new(self, i: int) -> bool:
        """Whether the word at `i` is no declared name, alone or with its subscript."""
        script = "".join(str(t.value) for t in self.lexemes[i + 1 : self.past(i + 2)])
        joined = self.at(i + 1).kind == "UNDER" and self.vocabulary.find(self.at(i).value + script)
        return not joined and self.vocabulary.find(self.at(i).value) is None

    def is_function(self, i: int) -> bool:
        return self.at(i).kind == "WORD" and self.vocabulary.find(self.at(i).value) in self.vocabulary.functions

    def rewritten(self, i: int = 0, end: int | None = None) -> list[Lexeme]:
        found: list[Lexeme] = []
        while i < (len(self.lexemes) if end is None else end):
            lexeme = self.lexemes[i]
            made = self.word(i) if lexeme.kind in ("WORD", "FUNCTION") else self.sign(i)
            more, i = made or ([lexeme], i + 1)
            found += more
        return found

    def word(self, i: int) -> Rewriting:
        name = canonical(self.at(i).value)
        if name in _MEANS and self.is_new(i):
            return self.mean(i)
        if name in _MAPS and (found := self.map(i)):
            return found
        if name in (*_EXTREMES, "arg") and self.is_new(i):
            return self.extreme(i)
        if name in ("subgrad", "subdiff") and self.is_new(i):
            return [_mark("GRAD", "subgrad", self.at(i))], i + 1
        return self.member(i) or self.plus(i) or self.iterate(i)

    def sign(self, i: int) -> Rewriting:
        lexeme = self.at(i)
        if lexeme.kind == "PARTIAL" and (self.at(i - 1).kind == "IN" or self.at(i - 1).value == "in"):
            return [_mark("GRAD", "subgrad", lexeme)], i + 1
        return self.pair(i) if lexeme.kind == "UNDER" else None

    def mean(self, i: int) -> Rewriting:
        word, body = self.at(i), self.past(i + 2) if self.at(i + 1).kind == "UNDER" else i + 1
        name, script = _MEANS[canonical(word.value)], self.rewritten(i + 1, body)
        if body not in self.closers or self.at(body).value not in ("(", "[", "{", r"\{"):
            is_prefix = self.at(body).kind in ("WORD", "BAR", "OPEN", "GRAD") or self.at(body).value == "<"
            return ([_mark("SUM", name, word), *script], body) if is_prefix else None
        end, bars, k = self.closers[body], [], body + 1
        if self.at(body).value == "(" and self.at(end + 1).kind == "CARET":
            readings = f"{word.value}[(...)^k]", f"({word.value}[...])^k"
            raise ambiguous(self.text, word.start, self.at(end + 2).end, *readings)
        while k < end:
            bars += [k] * (self.at(k)[:2] == ("BAR", "|"))
            k = self.past(k)
        cut = bars[-1] if len(bars) % 2 else end
        found = [_mark("MEAN", name, word), *script, _mark("OPEN", "(", self.at(body)), *self.rewritten(body + 1, cut)]
        if cut < end:
            marks = ("CLOSE", ")"), ("GIVEN", "|"), ("OPEN", "(")
            found += [*(_mark(*mark, self.at(cut)) for mark in marks), *self.rewritten(cut + 1, end)]
        return [*found, _mark("CLOSE", ")", self.at(end))], end + 1

    def map(self, i: int) -> Rewriting:
        """`P_C(v)` as `proj(C, v)`, and `prox_{eta h}(v)` as `prox(eta h, v)`."""
        word, has_script = self.at(i), self.at(i + 1).kind == "UNDER"
        name, bracket = canonical(word.value), self.past(i + 2) if has_script else i + 1
        script = self.inside(i + 2) if has_script else []
        is_of_a_set = len(script) == 1 and canonical(str(script[0].value)) in self.vocabulary.sets
        if bracket not in self.closers or not (is_of_a_set or (len(name) == 4 and self.is_new(i))):
            return None
        found = [_mark("FUNCTION", _MAPS[name], word), _mark("OPEN", "(", self.at(bracket))]
        found += [*script, _mark("COMMA", ",", self.at(bracket))] if script else []
        end = self.closers[bracket]
        if not (script or any(t.kind == "COMMA" for t in self.lexemes[bracket:end])):
            return None
        return [*found, *self.rewritten(bracket + 1, end), _mark("CLOSE", ")", self.at(end))], end + 1

    def extreme(self, i: int) -> Rewriting:
        word, name = self.at(i), canonical(self.at(i).value)
        if name == "arg":
            i, name = i + 1, f"arg{self.at(i + 1).value}"
        if name not in _EXTREMES:
            return None
        sign = Lexeme("SUM", name, word.start, self.at(i).end)
        if self.at(i + 1).kind == "UNDER":
            return [sign], i + 1
        rounded = self.at(i + 1).value == "(" and self.closers.get(i + 1) == i + 3
        if self.is_function(i + 1 + rounded) and (rounded or self.at(i + 2).kind != "OPEN"):
            return _braced([sign, self.at(i + 1 + rounded)], word, self.at(self.past(i + 1) - 1)), self.past(i + 1)
        return None

    def member(self, i: int) -> Rewriting:
        """In `f_i(x)` the subscript is no part of the name."""
        if not self.is_function(i) or self.at(i + 1).kind != "UNDER":
            return None
        script = "".join(str(t.value) for t in self.lexemes[i + 1 : self.past(i + 2)])
        if self.vocabulary.find(self.at(i).value + script) or self.at(self.past(i + 2)).kind != "OPEN":
            return None
        return [_mark("ABSTRACT", str(self.vocabulary.find(self.at(i).value)), self.at(i))], i + 1

    def plus(self, i: int) -> Rewriting:
        """`x^+`, `x_+` and, where no term can follow, `x+`, if that name is declared."""
        word, sign = self.at(i), self.at(i + 1)
        if (name := self.vocabulary.find(word.value + "+")) is None:
            return None
        end, after = i + 2, self.at(i + 2)
        if sign.kind == "CARET" and [t.value for t in self.inside(i + 2)] == ["+"]:
            end = self.past(i + 2)
        elif sign[:2] == ("SIGN", "+") and sign.start == word.end:
            closes = after.kind == "BAR" and re.match(r"[|‖]+(?:$|[\s^²_),=<>*/])", self.text[after.start :])
            if not (after.kind in _AFTER_A_NAME or closes or (after.kind == "SIGN" and after.start > sign.end)):
                return None
        elif sign[:2] != ("BANG", "+"):
            return None
        return [Lexeme("NAME", name, word.start, self.at(end - 1).end)], end

    def iterate(self, i: int) -> Rewriting:
        """`w^{(t)}` as `w_{t}`. For a sequence of vectors, which has no powers, so is `w^t`."""
        word, caret, end = self.at(i), self.at(i + 1), self.past(i + 2)
        if word.kind != "WORD" or caret[:2] != ("CARET", "^") or self.at(i - 1).kind == "UNDER":
            return None
        name, script = self.vocabulary.find(word.value), self.inside(i + 2)
        is_marked = self.at(i + 2).value == "{" and self.at(i + 3).value == "(" and self.past(i + 3) == end - 1
        is_sequence, is_array = name in self.vocabulary.sequences, name in self.vocabulary.arrays
        if is_marked and (is_sequence or is_array or (name is None and self.vocabulary.indexed)):
            script = script[1:-1]
        elif not (is_sequence and is_array and script and self.at(end).kind != "UNDER") or script[0].kind == "TIMES":
            return None
        return [word, _mark("UNDER", "_", caret), *_braced(script, self.at(i + 2), self.at(end - 1))], end

    def pair(self, i: int) -> Rewriting:
        """`A_ij` and `sum_{ij}` as if written with `{i, j}`."""
        script, before = self.lexemes[i + 1 : self.past(i + 1)], self.at(i - 1)
        letters = script[len(script) // 2] if len(script) in (1, 3) else before._replace(kind="")
        if letters.kind != "WORD" or not re.fullmatch("[i-npqrs]{2}", letters.value):
            return None
        is_name = self.vocabulary.find(letters.value) or self.vocabulary.find(f"{before.value}_{letters.value}")
        if is_name or not (self.vocabulary.indexed or before.value == "sum"):
            return None
        first, second = (Lexeme("WORD", letters.value[k], letters.start + k, letters.start + k + 1) for k in (0, 1))
        listed = _braced([first, _mark("COMMA", ",", second), second], script[0], script[-1])
        return [self.at(i), *listed], self.past(i + 1)
