"""Text in any notation, cut into tokens. Runs of letters stay whole, for `words.py` to resolve."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from symgd.core.errors import LimitError, ParseError
from symgd.printing.names import GREEK
from symgd.syntax import limits
from symgd.syntax.notation import (
    ENVIRONMENTS,
    FONTS,
    FUNCTIONS,
    GREEK_NAMES,
    LAYOUT,
    PROOF_SIGNS,
    SAME_NAME,
    SIGNS,
    plain,
)
from symgd.syntax.polynomials import run_at


class Lexeme(NamedTuple):
    """A token of the grammar's `kind`, or a `WORD` or a `BAR` that is yet to be given one."""

    kind: str
    value: Any
    start: int
    end: int


def _alternatives(signs: Iterable[str]) -> str:
    ordered = sorted(signs, key=len, reverse=True)
    return "|".join(re.escape(s) + ("(?![A-Za-z])" if s[-1].isascii() and s[-1].isalpha() else "") for s in ordered)


_GREEK = "".join(GREEK)
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.(?![*^/T])[0-9]*|\.?[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<word>[{_GREEK}][0-9]*|[^\W\d_{_GREEK}](?:[^\W_{_GREEK}])*)
    |(?P<space>\s+)
    |(?P<environment>\\(?P<side>begin|end)\s*\{{(?P<name>\w+)\}}(?:(?<=n\{{array\}})\s*\{{[lcr|\s]*\}})?)
    |(?P<row>\\\\\[[0-9.]+(?:pt|ex|em|mm)\])
    |(?P<sign>(?<=\^)\*|{_alternatives(SIGNS)})
    |(?P<layout>\\(?:{LAYOUT}|{FONTS})(?![A-Za-z])\.?|\\[,;:!\s])
    |\\(?P<command>[A-Za-z]+)""",
    re.VERBOSE,
)
_PROOF_SIGN = re.compile(_alternatives(PROOF_SIGNS))
_FONT = re.compile(rf"\\(?:{FONTS})\s*(\{{)[^{{}}]*(\}})")
_WRAPPED = re.compile(r"\s*(\$\$|\$|`|\\\(|\\\[)(.*)(\$|`|\\\)|\\\])\s*", re.DOTALL)
_PAIRS = {"$$": "$$", "$": "$", "`": "`", r"\(": r"\)", r"\[": r"\]"}
_DERIVATIVE = re.compile(r"\\[dt]?frac\s*\{\s*d(\^\S{1,3})?\s*\}\s*\{\s*d\s*[\\\w]|\bd\s*/\s*d[^\W\d]\b|∂|\\partial")
_CALCULUS = re.compile(
    r"(?P<to>[-−]{1,2}>|[→⟶]|\\(?:to|(?:long)?rightarrow)(?![A-Za-z])|(?:tends|converges|goes)\s+to\b)"
    r"|(?P<down>[↓↘]|\\(?:downarrow|searrow)(?![A-Za-z]))|(?P<up>[↑↗]|\\(?:uparrow|nearrow)(?![A-Za-z]))"
    r"|(?P<partial>∂|\\partial(?![A-Za-z]))|(?P<lim>\\lim(?![A-Za-z]))|(?P<prime>\^\{?\\prime(?:(?<=\{\\prime)\})?)"
)
_CALCULUS_SIGNS = {"to": ("ARROW", ""), "down": ("ARROW", "+"), "up": ("ARROW", "-"), "partial": ("PARTIAL", "∂")}
_CALCULUS_SIGNS |= {"lim": ("WORD", "lim"), "prime": ("PRIME", "'")}
_SOLVE = re.compile(r"(?<=[\w)] )\\ +[\w(]")
"""MATLAB's `A \\ b`, unless other commands show that the text is LaTeX, where it is a space."""
_BEFORE_RUNS = {"OPEN": False, "COMMA": False, "CLOSE": True, "NUMBER": True, "WORD": True}
"""The tokens that a run may follow, and whether they end a value."""
_ADVICE = {
    "#": "a formula has no comments",
    "%": "write a percentage as a fraction",
    ".": "write every term in full, with no prefix such as np. and no method call",
    "±": "give one sign",
    "…": "write every term",
    "$": "dollar signs go in a pair around the whole formula",
    "≈": "only exact statements can be checked",
}


def scan(text: str, runs: bool = False, calculus: bool = False) -> list[Lexeme]:
    """With `runs`, for a text that `may_hold_runs`, each run of monomials is one token. `calculus` allows its signs."""
    if len(text) > (limits.MAX_WRITTEN_OUT if runs else limits.MAX_LENGTH):
        raise limits.too_long(text)
    if not calculus and (found := _DERIVATIVE.search(text)):
        raise ParseError("a formula may not ask for a derivative: write the derivative itself", text, found.start())
    flat, places = (text, range(len(text))) if runs else _flattened(text)
    return list(_Scanner(text, flat, places).lexemes(runs, calculus))


def _flattened(text: str) -> tuple[str, list[int]]:
    """The text without fonts, dollars and raised or lowered characters, and where each character came from."""
    kept = list(text)
    if wrapped := _WRAPPED.fullmatch(text):
        closer, end = _PAIRS[wrapped[1]], wrapped.end(3)
        if text.endswith(closer, wrapped.end(1), end):
            for i in (*range(*wrapped.span(1)), *range(end - len(closer), end)):
                kept[i] = ""
    for font in _FONT.finditer(text):
        inside = text[font.end(1) : font.start(2)]
        if re.fullmatch(r"[\\\w\s,]*", inside):
            for i in (*range(font.start(), font.end(1)), font.start(2)):
                kept[i] = ""
            # An empty mark keeps neighbouring words apart: x\mathrm{e} is not the name xe.
            kept[font.start()] = "\0" if font.start() and text[font.start() - 1].isalnum() else ""
            after = text[font.end() : font.end() + 1]
            is_joined = after.isalpha() or after == "\\" or (after.isdigit() and inside[-1:].isdigit())
            kept[font.start(2)] = "\0" if is_joined else ""
    if "\0" in text:
        raise ParseError("this character has no meaning in a formula", text, text.index("\0"))
    pieces: list[tuple[str, int]] = []
    for level, group in groupby(((*plain(c), i) for i, c in enumerate(kept) if c), key=lambda item: item[1]):
        run = [(spelt, i) for spelt, _, i in group]
        if level == "/":
            run = [(rf"\frac{{{spelt.replace('⁄', '}{')}}}", i) for spelt, i in run]
        elif level:
            run = [(level + "{", run[0][1]), *run, ("}", run[-1][1])]
        pieces += run
    return "".join(spelt for spelt, _ in pieces), [i for spelt, i in pieces for _ in spelt]


class _Scanner:
    def __init__(self, text: str, flat: str, places: Sequence[int]) -> None:
        self.text, self.flat, self.places = text, flat, places

    def lexeme(self, kind: str, value: Any, start: int, end: int) -> Lexeme:
        return Lexeme(kind, value, self.places[start], self.places[end - 1] + 1)

    def error(self, problem: str, position: int) -> ParseError:
        return ParseError(problem, self.text, self.places[position])

    def lexemes(self, runs: bool, calculus: bool) -> Iterator[Lexeme]:
        flat, position, depth = self.flat, 0, 0
        # Without braces, an argument of \frac is one character. These are the depths at which one is due.
        due: list[int] = []
        is_latex = not runs and re.search(r"\\\S|[${]", self.text) is not None
        before, in_runs = "OPEN", 0
        while position < len(flat):
            if runs and position - in_runs > limits.MAX_LENGTH:
                raise limits.too_long(self.text)
            if runs and before in _BEFORE_RUNS and (found := run_at(flat, position, _BEFORE_RUNS[before])):
                run, end = found
                start = end - len(run.source)
                if _BEFORE_RUNS[before]:
                    yield Lexeme("SIGN", "+", start, start + 1)
                yield Lexeme("POLYNOMIAL", run, start, end)
                position, before, in_runs = end, "", in_runs + end - start
                continue
            before = ""
            if flat[position] == "\0":
                position += 1
                continue
            if calculus and (sign := _CALCULUS.match(flat, position)):
                yield self.lexeme(*_CALCULUS_SIGNS[str(sign.lastgroup)], position, position := sign.end())
                continue
            if calculus and (sign := _PROOF_SIGN.match(flat, position)):
                yield self.lexeme(*PROOF_SIGNS[sign[0]], position, position := sign.end())
                continue
            single = bool(due) and due[-1] == depth and flat[position].isalnum()
            match = _TOKEN.match(flat, position, position + 1 if single else len(flat))
            if match is None:
                character = flat[position]
                advice = _ADVICE.get(character, "it has no meaning in a formula")
                raise self.error(f"unexpected {character!r}: {advice}", position)
            position = match.end()
            if match[0] == "\\ " and _SOLVE.match(flat, match.start()) and not is_latex:
                raise self.error("a backslash does not solve a system here: write A^-1 b", match.start())
            if match.lastgroup in ("space", "layout"):
                continue
            kind, value = self.classify(match)
            if due and due[-1] == depth:
                due.pop()
            depth += (kind == "OPEN") - (kind == "CLOSE")
            if kind == "FRAC":
                due += [depth, depth]
            if match.lastgroup == "command" and flat[position : position + 1] == " ":
                position += 1  # The space only ends the command.
            before = kind
            yield self.lexeme(kind, value, match.start(), position)

    def classify(self, match: re.Match[str]) -> tuple[str, Any]:
        match match.lastgroup:
            case "number":
                if re.match(r"0[0-9]", match[0]) or re.match(r"\.(?![*^/])", self.flat[match.end() : match.end() + 2]):
                    raise self.error("write a number with one decimal point and no separators", match.start())
                if match[0].endswith(".") and re.match(r"\([0-9]+\)", self.flat[match.end() : match.end() + 40]):
                    raise self.error("write a repeating decimal as a fraction, or a product with *", match.start())
                return "NUMBER", _number(match[0])
            case "word":
                if len(match[0]) > limits.MAX_NAME:
                    raise LimitError(f"a name is too long: the limit is {limits.MAX_NAME} characters")
                return "WORD", match[0]
            case "row":
                return "ROW", ";"
            case "sign":
                return SIGNS[match[0]]
            case "environment":
                if match["name"] not in ENVIRONMENTS:
                    raise self.error(f"{match['name']} is not supported: use pmatrix, bmatrix or cases", match.start())
                return "OPEN" if match["side"] == "begin" else "CLOSE", ENVIRONMENTS[match["name"]]
        name = match["command"]
        if name in FUNCTIONS:
            return "FUNCTION", FUNCTIONS[name]
        if name in GREEK_NAMES or name in SAME_NAME:
            return "WORD", "\\" + name
        if name in ("top", "intercal"):  # As in A^{-\top}.
            return "WORD", "T"
        if name == "star":
            return "TIMES", "*"
        raise self.error(f"the command \\{name} is not supported", match.start())


@lru_cache(maxsize=256)
def _number(written: str) -> Fraction:
    mantissa, _, exponent = written.lower().replace("−", "-").partition("e")
    whole, _, decimals = mantissa.partition(".")
    if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > limits.MAX_DIGITS + 1:
        raise limits.too_many_digits()
    # Python refuses to read very long integers, except as decimals.
    return int(Decimal(whole + decimals)) * Fraction(10) ** (int(exponent or 0) - len(decimals))
