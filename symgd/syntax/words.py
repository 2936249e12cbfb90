"""Runs of letters, with their subscripts, resolved into names, constants and functions."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from symgd.core.errors import ParseError
from symgd.syntax.extremes import with_extremes
from symgd.syntax.names import Vocabulary, canonical, splits
from symgd.syntax.notation import CONSTANTS, FUNCTIONS, GREEK_NAMES, KEYWORDS
from symgd.syntax.scanning import Lexeme
from symgd.syntax.tree import ambiguous
from symgd.wording.text import ON, Option, option, say

_SIMPLE = re.compile(rf"(?:[^\W\d_]|{'|'.join(GREEK_NAMES)})[0-9]*(?:_\w+)?\*?")
_WITH_NUMBER = re.compile(r"([A-Za-z]+)([1-9][0-9]*)([A-Za-z]*)")
_LOOKS_LIKE_A_FUNCTION = ("f", "g", "h", "gamma", "Gamma", "zeta", "sigma", "O", "o", "F", "J", "ell", "Phi")
_VARIABLES = Option("variables", "--variables")
_BEFORE_BRACKET = re.compile(r"\}?(?:\\(?:left|[Bb]igg?l?))?")
_PROSE = ("for", "all", "forall", "any", "every", "some", "if", "when", "where", "with", "only", "always", "except")
_SUM_KINDS = ("WORD", "FUNCTION", "SUM")
"""The tokens that may open a sum."""
_IN_RUNS = {name: name for name in ("pi", *FUNCTIONS) if name.islower() and name != "tr"}


def resolve(lexemes: list[Lexeme], text: str, vocabulary: Vocabulary) -> list[Lexeme]:
    """The same tokens, with none of the kind `WORD`."""
    return list(_Words(list(with_extremes(lexemes, vocabulary)), text, vocabulary).resolved())


def _with_roots_as_calls(lexemes: list[Lexeme]) -> Iterator[Lexeme]:
    """`(real root 1 of p)`, as a term prints, is `CRootOf(p, 0)`, as SymPy does."""
    index, skipped = None, 0
    for i, lexeme in enumerate(lexemes):
        ahead = lexemes[i + 1 : i + 5] if lexeme.kind == "OPEN" else []
        if ahead and [t.kind if t.kind == "NUMBER" else t.value for t in ahead] == ["real", "root", "NUMBER", "of"]:
            index, skipped = ahead[2]._replace(value=ahead[2].value - 1), i + 5
            yield lexeme._replace(kind="WORD", value="CRootOf")
        elif i < skipped:
            continue
        elif index is not None and lexeme[:2] == ("CLOSE", ")"):
            yield from (lexeme._replace(kind="COMMA", value=","), index)
            index = None
        yield lexeme


def _is_index(number: Fraction) -> bool:
    return number.denominator == 1 and number < 10**9


class _Words:
    def __init__(self, lexemes: list[Lexeme], text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary = text, vocabulary
        self.lexemes = list(_with_roots_as_calls(lexemes))
        self.known = dict(vocabulary.spellings)
        self.running = set(self.indices())
        self.known |= {index: index for index in self.running if index not in self.known}
        self.lexemes = list(self.with_subscripts_for_brackets())
        self.lexemes = list(self.subscripted())
        self.has_arrays = bool(vocabulary.arrays) or any(
            t.kind in ("COMMA", "ROW") or t.value == "matrix" for t in lexemes
        )
        self.applied = {
            canonical(t.value) for i, t in enumerate(self.lexemes) if t.kind == "WORD" and self.is_applied(i)
        }
        for name in frozenset().union(*(t.value.names for t in lexemes if t.kind == "POLYNOMIAL")):
            if vocabulary.closed and vocabulary.find(name) is None:
                raise ParseError(self.unknown(name, called=False), text, text.index(name))
            self.known.setdefault(canonical(name), canonical(name))
        if not vocabulary.closed:
            for i, lexeme in enumerate(self.lexemes):
                if lexeme.kind == "WORD" and _SIMPLE.fullmatch(name := canonical(lexeme.value)):
                    called = name in _LOOKS_LIKE_A_FUNCTION and self.at(i + 1)[:2] == ("OPEN", "(")
                    if name not in CONSTANTS and not called and not (name in self.applied and self.has_bracket(i)):
                        self.known.setdefault(name, name)

    def at(self, i: int) -> Lexeme:
        return self.lexemes[i] if 0 <= i < len(self.lexemes) else Lexeme("END", "", len(self.text), len(self.text))

    def has_bracket(self, i: int) -> bool:
        after = self.at(i + 1)
        gap = self.text[self.at(i).end : after.start]
        return after.kind == "OPEN" and after.value in "([" and bool(_BEFORE_BRACKET.fullmatch(gap))

    def is_applied(self, i: int) -> bool:
        """As in L(w), L(w, b), L(0) and x[i]. A product has no need of brackets around one name."""
        word = self.at(i)
        if word.kind != "WORD" or self.vocabulary.functions or not self.has_bracket(i):
            return False
        for j in range(i + 2, len(self.lexemes), 2):
            inside, after = self.at(j), self.at(j + 1)
            is_name = (
                inside.kind == "WORD" and inside.value != word.value and _SIMPLE.fullmatch(canonical(inside.value))
            )
            if not (is_name or (inside.kind == "NUMBER" and word.value.isupper())):
                return False
            if after.kind != "COMMA":
                return after.kind == "CLOSE"
        return False

    def check_neighbours(self, i: int) -> None:
        """Refuse the products that are seldom meant as such: E[x], Δx and 2x10^3."""
        before, word, after = self.at(i - 1), self.at(i), self.at(i + 1)
        name = canonical(word.value)
        if name in self.vocabulary.spellings or self.vocabulary.functions:
            return
        if name == "E" and self.has_bracket(i):
            raise ParseError("E[...] looks like an expectation: for a product, write e*(...)", self.text, word.start)
        if name == "Delta" and after.kind == "WORD" and after.start == word.end and after.value not in FUNCTIONS:
            problem = "Δ before a name looks like a change: give it a name such as h, or write * for a product"
            raise ParseError(problem, self.text, word.start)
        is_times = self.text[word.start : word.end] == "x10" and before.kind == "NUMBER" and after.kind == "CARET"
        if is_times and not any(re.fullmatch("x[0-9]", known) for known in self.known):
            number = self.text[before.start : before.end]
            raise ambiguous(self.text, before.start, after.end, f"{number}*10^...", f"{number}*x_10^...")

    def is_sum(self, i: int) -> bool:
        lexeme = self.at(i)
        if lexeme[:2] == ("WORD", "Σ"):
            return "Sigma" not in self.known
        return lexeme.kind == "SUM" or (lexeme[:2] == ("WORD", "sum") and self.at(i + 1).kind == "UNDER")

    def indices(self) -> Iterator[str]:
        """The names that sums bind: `sum_i`, `sum_{i=1}`, `Sum(..., (i, 1, n))`; `i` for a bare Σ."""
        called = any(t.kind == "WORD" and t.value in ("sum", "Sum", "mean") for t in self.lexemes)
        if called and self.vocabulary.arrays:
            yield "i"
        for i, lexeme in enumerate(self.lexemes):
            if lexeme.kind not in _SUM_KINDS:
                continue
            if self.is_sum(i):
                index = self.at(i + 2 + (self.at(i + 2).kind == "OPEN"))
                index = self.at(i + 5) if index.kind == "NUMBER" else index  # 0 <= t < T
                yield canonical(index.value) if self.at(i + 1).kind == "UNDER" and index.kind == "WORD" else "i"
                if self.at(i + 2).kind == "OPEN" and (self.at(i + 4).kind, self.at(i + 5).kind) == ("COMMA", "WORD"):
                    yield canonical(self.at(i + 5).value)
            elif lexeme[:2] == ("WORD", "CRootOf"):
                yield next((t.value for t in self.lexemes[i + 1 :] if t.kind == "WORD"), "x")
            elif called and lexeme.kind == "WORD" and len(lexeme.value) == 1:
                before = self.at(i - 1 - (self.at(i - 1).kind == "OPEN"))
                if before.kind == self.at(i + 1).kind == "COMMA":
                    yield lexeme.value

    def with_subscripts_for_brackets(self) -> Iterator[Lexeme]:
        """A programmer's x[1], y[i] and X[i, j] as x_{1}, y_{i} and X_{i, j}."""
        closer = -1
        for i, lexeme in enumerate(self.lexemes):
            if (
                lexeme[:2] == ("OPEN", "[")
                and (before := self.at(i - 1)).kind == "WORD"
                and before.end == lexeme.start
                and before.value not in FUNCTIONS
            ):
                inside = [self.at(j) for j in range(i + 1, i + (4 if self.at(i + 2).kind == "COMMA" else 2))]
                if self.at(i + len(inside) + 1)[:2] == ("CLOSE", "]") and all(
                    t.value in self.running or (t.kind == "NUMBER" and len(inside) == 1) for t in inside[::2]
                ):
                    closer = i + len(inside) + 1
                    yield lexeme._replace(kind="UNDER", value="_")
                    lexeme = lexeme._replace(value="{")
            yield lexeme._replace(value="}") if i == closer else lexeme

    def script(self, i: int) -> tuple[str, int] | None:
        """The one word, whole number or star at `i`, in braces or not, and the place after it."""
        braced = self.at(i)[:2] == ("OPEN", "{")
        item = self.at(i + braced)
        if braced and self.at(i + 2)[:2] != ("CLOSE", "}"):
            return None
        if item.kind == "WORD" or item[:2] == ("TIMES", "*") or (item.kind == "NUMBER" and _is_index(item.value)):
            return str(item.value).lstrip("\\"), i + 1 + 2 * braced
        return None

    def scripts(self, word: str, i: int) -> tuple[str, int] | None:
        """`{a, b}` at `i`, as `script` gives it, where it makes the word a declared name such as `x_a_b`."""
        last = i + 1
        while self.at(last + 1).kind == "COMMA":
            last += 2
        items = self.lexemes[i + 1 : last + 1 : 2]
        is_braced = self.at(i)[:2] == ("OPEN", "{") and self.at(last + 1)[:2] == ("CLOSE", "}")
        if not is_braced or any(item.kind == "NUMBER" and not _is_index(item.value) for item in items):
            return None
        found = "_".join(str(item.value).lstrip("\\") for item in items)
        is_name = self.at(i - 1).kind == "UNDER" and canonical(f"{word}_{found}") in self.known
        return (found, last + 2) if is_name else None

    def subscripted(self) -> Iterator[Lexeme]:
        """Join each word to the subscript or star that is part of its name."""
        i = 0
        while i < len(self.lexemes):
            word = self.lexemes[i]
            is_sum = word.kind in _SUM_KINDS and self.is_sum(i)
            i += 1
            if is_sum or word.kind != "WORD":
                yield word._replace(kind="SUM") if is_sum else word
                continue
            raised: list[Lexeme] = []
            while self.at(i).kind in ("UNDER", "CARET") and (
                found := self.script(i + 1) or self.scripts(word.value, i + 1)
            ):
                script, after = found
                stem, star, _ = word.value.partition("*")  # TeX allows x^*_1 for x_1^*.
                name = word.value + script if script == "*" else f"{stem}_{script}{star}"
                if script != "*" and self.at(i).kind == "CARET":
                    if raised or self.at(after).kind != "UNDER" or self.at(i + 1).kind not in ("NUMBER", "OPEN"):
                        break
                    raised, i = self.lexemes[i:after], after  # TeX allows x^2_1 for x_1^2.
                    continue
                if script != "*" and not self.belongs(word.value, script):
                    break
                word, i = Lexeme("WORD", name, word.start, self.at(after - 1).end), after
            if self.has_star(word, i):
                word, i = Lexeme("WORD", word.value + "*", word.start, self.at(i).end), i + 1
            yield word
            yield from raised

    def belongs(self, word: str, script: str) -> bool:
        """Whether a subscript is part of a name, as opposed to an index or the base of a logarithm."""
        name = canonical(f"{word}_{script}")
        if name in self.known or any(known.startswith(name + "_") for known in self.known if "_" in known):
            return True
        if word in FUNCTIONS and word not in self.known:
            return False
        return not self.vocabulary.indexed or (script.isdigit() and bool(self.vocabulary.functions))

    def has_star(self, word: Lexeme, i: int) -> bool:
        """Whether the `*` at `i` is the star of `w*`, which it can be only where no factor follows."""
        star, after = self.at(i), self.at(i + 1)
        if star[:2] != ("TIMES", "*") or star.start != word.end:
            return False
        if canonical(word.value) + "*" in self.known or word.value in self.vocabulary.functions:
            return after.start > star.end or after.kind not in ("WORD", "NUMBER", "OPEN", "FUNCTION", "GRAD", "FRAC")
        is_apart = after.kind == "SIGN" and star.end < after.start and after.end < self.at(i + 2).start
        if is_apart and not (self.vocabulary.functions or self.vocabulary.closed or word.value in CONSTANTS):
            rest = f"{after.value} ..."
            raise ambiguous(self.text, word.start, after.end, f"{word.value}^* {rest}", f"{word.value}*({rest})")
        return bool(self.vocabulary.functions) and after.kind in ("END", "CLOSE", "COMMA")

    def resolved(self) -> Iterator[Lexeme]:
        for i, lexeme in enumerate(self.lexemes):
            if lexeme.kind != "WORD":
                yield lexeme
                continue
            start = lexeme.start
            if self.at(i - 1).kind == "UNDER" and len(lexeme.value) == 2 and set(lexeme.value) <= self.running:
                # X_ij, without braces.
                parts = ("OPEN", "{"), *(("NAME", letter) for letter in lexeme.value), ("CLOSE", "}")
                yield from (Lexeme(*part, start, lexeme.end) for part in parts)
                continue
            *first, last = self.pieces(lexeme, i)
            for kind, value, length in first:
                yield Lexeme(kind, value, start, start + length)
                start += length
            yield Lexeme(last[0], last[1], start, lexeme.end)

    def whole(self, word: str) -> tuple[str, str] | None:
        name = self.known.get(word) or self.known.get(canonical(word))
        if name is not None:
            return "ABSTRACT" if name in self.vocabulary.functions else "NAME", name
        if word[-1] == "*" and word[:-1] in self.vocabulary.functions:
            return "NAME", word
        if word in FUNCTIONS:
            return "FUNCTION", FUNCTIONS[word]
        if canonical(word) in CONSTANTS:
            return "CONSTANT", CONSTANTS[canonical(word)]
        return (KEYWORDS[word], word) if word in KEYWORDS else None

    def pieces(self, lexeme: Lexeme, i: int) -> list[tuple[str, Any, int]]:
        word, before = lexeme.value, self.at(i - 1)
        if before.kind == "IN" and word in ("R", "Reals"):
            return [("CONSTANT", "R", len(word))]
        if word in ("nan", "NaN") and any(t.value in ("Piecewise", "cases") for t in self.lexemes):
            return [("CONSTANT", "nan", len(word))]
        self.check_neighbours(i)
        if self.at(i + 1).value == "[" and not self.vocabulary.closed and word not in FUNCTIONS and self.is_applied(i):
            problem = f"{word}[...] looks like an entry: for a product, write {word}*(...)"
            raise ParseError(problem, self.text, lexeme.start)
        if found := self.whole(word):
            return [(*found, len(word))]
        called = self.at(i + 1)[:2] == ("OPEN", "(")
        if called and self.vocabulary.closed and canonical(word) == "sigma":
            return [("FUNCTION", "sigmoid", len(word))]
        if word in ("if", "for", "when") and any(t.value == "cases" for t in self.lexemes):
            return [("IF", word, len(word))]
        script = next((t.kind for t in map(self.at, range(i - 1, i - 4, -1)) if t.value not in ("{", "-")), "")
        if word == "T" and before.kind == "CLOSE" and self.at(i + 1).value == "}":  # x^{(i)T}
            script = "CARET"
        if (script, word[0]) in (("CARET", "T"), ("UNDER", "F")) and self.has_arrays:
            rest = self.pieces(lexeme._replace(value=word[1:], start=lexeme.start + 1), -1) if word[1:] else []
            return [("NAME", word[0], 1), *rest]
        # e is a piece only as the base of a power: a bare "ex" is more likely eˣ that has lost its layout.
        in_runs = ChainMap(self.known, _IN_RUNS)
        ways = splits(word, self.known) or splits(word, in_runs)
        if not ways and word.endswith("e") and self.at(i + 1).kind == "CARET":
            ways = [(*way, "e") for way in splits(word[:-1], in_runs)]
        if not ways and (parts := _WITH_NUMBER.fullmatch(word)):  # sin2x, xln2
            calls = [way for way in splits(parts[1], in_runs) if way[-1] in FUNCTIONS and way[-1] not in self.known]
            ways = [(*way, parts[2], *rest) for way in calls for rest in splits(parts[3], in_runs)]
        if ways and (based := next((piece for piece in ways[0][:-1] if piece in ("log2", "log10")), None)):
            left, _, right = word.partition(based)
            readings = f"{left}{based}({right})", f"{left}log({based[3:]}{right})"
            raise ambiguous(self.text, lexeme.start, lexeme.end, *readings)
        if len(ways) > 1:
            raise ambiguous(self.text, lexeme.start, lexeme.end, *("*".join(way) for way in ways))
        if ways:
            meanings: list[tuple[str, Any]] = [self.whole(piece) or ("NUMBER", Fraction(piece)) for piece in ways[0]]
            return [(*meaning, len(piece)) for meaning, piece in zip(meanings, ways[0], strict=True)]
        if word.lower() in _PROSE and self.vocabulary.functions:
            advice = "give what follows a line of its own, or write `... for all x` or `if ... then ...`"
            raise ParseError(f"the word {word} is not understood here: {advice}", self.text, lexeme.start)
        if word.lower() in _PROSE and not self.vocabulary.closed:
            problem = say(
                '"{}" has no meaning in a formula: a claim is for all values that {} allows, as in ', word, ON
            ) + option("on", '"x > 0"')
            raise ParseError(problem, self.text, lexeme.start)
        if self.vocabulary.words and not self.vocabulary.closed:
            return [("NAME", canonical(word), len(word))]
        raise ParseError(self.unknown(word.lstrip("\\"), called), self.text, lexeme.start)

    def unknown(self, word: str, called: bool) -> str:
        names = self.vocabulary.names
        is_applied = canonical(word) in self.applied and not self.vocabulary.closed
        if is_applied or (called and (len(word) > 1 or word in _LOOKS_LIKE_A_FUNCTION)):
            close = get_close_matches(word.lower(), FUNCTIONS, 1, 0.7)
            advice = f"did you mean {close[0]}?" if close else "write the formula itself, or put * after a variable"
            return f"unknown function {word}: {advice}"
        if not self.vocabulary.closed:
            return say(
                "{} may be one name or a product: list the names in {}, or write * between them", word, _VARIABLES
            )
        if word == "I" and not self.vocabulary.arrays:
            return "the identity has no size here: write it out, as in diag(1, 1)"
        listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
        return f"unknown name {word}: " + (f"the names are {listed}" if names else "no names are declared here")
