"""LaTeX for the formulas in a line of plain text.

This is typography: it keeps the order of what is written, and what it cannot set stays text. Only letters, digits and
the signs listed here reach the LaTeX, so no name can bring in a command.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import starmap, zip_longest
from typing import TypeVar

from symgd.core.atoms import SPELLINGS

T = TypeVar("T")
_LETTER_NAMES = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_GREEK = dict(zip("αβγδεζηθκλμνξπρστφχψω", _LETTER_NAMES.split(), strict=True))
_GREEK |= {name: name for name in _GREEK.values()} | {"lam": "lambda", "oo": "infty", "∞": "infty"}
_RELATIONS = {"<=": r"\leq", ">=": r"\geq", "!=": r"\neq", "==": "=", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq"}
_RELATIONS |= {"≈": r"\approx", "→": r"\to", "=": "=", "<": "<", ">": ">"}
_SIGNS = _RELATIONS | {"+": "+", "-": "-", "−": "-", "±": r"\pm", ",": r",\,"}
_PREFIXES = {"grad": r"\nabla", "∇": r"\nabla", "Σ": r"\Sigma\,", "∂": r"\partial"}
_FUNCTIONS = {*SPELLINGS, "det", "tr", "λmax", "λmin"}
_PAIRS = {"(": ")", "[": "]", "||": "||", "‖": "‖", "|": "|", "<": ">", "⟨": "⟩"}
_FENCES = {"||": r"\Vert ", "‖": r"\Vert ", "|": r"\vert ", "<": r"\langle ", "⟨": r"\langle "}
_FENCES |= {">": r"\rangle ", "⟩": r"\rangle "}
_SCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵀ₀₁₂₃₄₅₆₇₈₉ᵢₜ", "0123456789nT0123456789it")
_TOKEN = re.compile(
    r"(?P<number>[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)"
    r"|(?P<word>λm(?:ax|in)|[A-Za-z]+[0-9]*(?:_[A-Za-z0-9]+)?|[αβγδεζηθκλμνξπρστφχψω][0-9]*|∞)"
    r"|(?P<above>[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵀ]+|(?<=w)\*(?![-*]|\s*[\w(|<]|\s*‖(?![²/\s]|$)))|(?P<below>[₀-₉ᵢₜ]+)"
    r"|(?P<sign><=|>=|!=|==|\|\||\*\*|[-−+±,=<>≤≥≠≈→*·/^()\[\]|‖⟨⟩∇Σ∂'!])|(?P<other>\S)"
)
_INNER_PRODUCT = re.compile(r"<[^<>=\s][^<>]*,[^<>]*[^<>\s]>(?![\w=(])(?!-\w)")
_WORDS = ("grad", "sum", "Piecewise", "True")
_LONGEST = 1500


class _Unset(Exception):
    """The text is not a formula that can be set."""


@dataclass(frozen=True)
class _Piece:
    kind: str
    latex: str
    spaced: bool = False
    """Whether a space comes before it."""
    bare: str | None = None
    """Without its outer parentheses, or other brackets if `kind` is `list`."""

    @property
    def alone(self) -> str:
        return self.bare if self.kind == "group" and self.bare is not None else self.latex


def latex(formula: str, stacked: bool = True) -> str | None:
    r"""The LaTeX for one formula or comparison, or None if it cannot be set. Unless `stacked`, a slash stays one.

    >>> print(latex("eta/2*||grad f(w0)||^2 <= 1e-9"))
    \frac{\eta}{2} \, \Vert \nabla f(w_{0})\Vert ^{2} \leq 10^{-9}
    """
    try:
        return _Setter(formula, stacked).until(None) if len(formula) <= _LONGEST else None
    except (_Unset, RecursionError):
        return None


def passages(line: str, stacked: bool = True) -> Iterator[tuple[str, str | None]]:
    """The line in parts, each with its LaTeX if it is a formula.

    >>> list(passages("At x = 1, f is a bowl."))
    [('At ', None), ('x = 1', 'x = 1'), (', ', None), ('f', 'f'), (' is a bowl.', None)]
    """
    done = 0
    for start, end in _stretches(line):
        stretch = line[start:end]
        is_prose = re.fullmatch(r"[aAI]|[aA] [\d.]+|z3|[\d.]+|\W+", stretch) and stretch != "∞"
        if not is_prose and (formula := latex(stretch, stacked)):
            if start > done:
                yield line[done:start], None
            yield stretch, formula
            done = end
    if done < len(line):
        yield line[done:], None


def _stretches(line: str) -> Iterator[tuple[int, int]]:
    """Each longest run of chunks that hold only mathematics, up to the punctuation that ends it."""
    start, end, depth = None, 0, 0
    for found in re.finditer(r"\S+", line):
        chunk = found[0].rstrip(",.:;")
        if not _is_mathematics(chunk):
            if start is not None:
                yield start, end
            start, depth = None, 0
            continue
        start, end = found.start() if start is None else start, found.start() + len(chunk)
        depth += len(re.findall(r"[(\[⟨]|<[^\W\d]", chunk)) - len(re.findall(r"[)\]⟩]|[\w)]>(?!=)", chunk))
        if chunk != found[0] and depth <= 0:
            yield start, end
            start, depth = None, 0
    if start is not None:
        yield start, end


def _is_mathematics(chunk: str) -> bool:
    tokens = list(_TOKEN.finditer(chunk))
    if not tokens or any(token["other"] for token in tokens) or re.search(r"\d,\d{3}", chunk):
        return False
    stems = [_stem(token[0])[0] for token in tokens if token["word"]]
    known = (len(stem) == 1 or stem in _GREEK or stem in _FUNCTIONS or stem in _WORDS for stem in stems)
    return chunk not in (_FUNCTIONS | {"sum", "Piecewise", "True"}) - {"min", "max", "λmin", "λmax"} and (
        all(known) or "*" in chunk or "^" in chunk
    )


def _stem(word: str) -> tuple[str, str]:
    found = re.fullmatch(r"([^0-9_]+)_?(.*)", word)
    assert found
    return found[1], found[2].replace("_", ",")


def _fenced(opening: str, inner: str) -> str:
    left, right = (_FENCES.get(mark, mark) for mark in (opening, _PAIRS[opening]))
    is_tall = r"\frac" in inner or r"\begin" in inner
    # Without a gap, ||x| - 1| would begin like a norm.
    inner = rf"\,{inner}\," if opening == "|" and r"\vert" in inner else inner
    return rf"\left{left}{inner}\right{right}" if is_tall else left + inner + right


class _Setter:
    def __init__(self, formula: str, stacked: bool) -> None:
        self.formula, self.stacked = formula, stacked
        self.tokens = list(_TOKEN.finditer(formula))[::-1]

    def next_is(self, *texts: str) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] in texts

    def until(self, closing: str | None) -> str:
        return _joined(self.pieces(closing))

    def pieces(self, closing: str | None) -> list[_Piece]:
        found: list[_Piece] = []
        while self.tokens:
            after_operand = bool(found) and found[-1].kind not in ("sign", "times", "over", "prefix")
            text = self.tokens[-1][0]
            if text == closing and after_operand:
                self.tokens.pop()
                return found
            if text in ("*", "·", "/") and after_operand:
                self.tokens.pop()
                after_slash = not self.stacked and any(piece.latex == "/" for piece in found[-2:])
                kind = ("over" if self.stacked else "sign") if text == "/" else "sign" if after_slash else "times"
                found.append(_Piece(kind, text if text == "/" else r"\cdot"))
            elif text in _SIGNS and not self.opens_product():
                found.append(_Piece("sign", _SIGNS[self.tokens.pop()[0]]))
            else:
                found.append(self.raised())
        if closing is not None:
            raise _Unset
        return found

    def flat(self, read: Callable[[], T]) -> T:
        """What `read` gives when no quotient is stacked, as suits an exponent."""
        stacked, self.stacked = self.stacked, False
        found, self.stacked = read(), stacked
        return found

    def closes_soon(self) -> bool:
        brackets = (token[0] for token in self.tokens[:-9:-1] if token[0] in ("(", ")"))
        return next(brackets, None) == ")"

    def opens_product(self) -> bool:
        return self.next_is("<") and bool(_INNER_PRODUCT.match(self.formula, self.tokens[-1].start()))

    def raised(self) -> _Piece:
        piece = self.operand()
        while self.tokens and (self.next_is("^", "**", "'", "!") or self.tokens[-1].lastgroup in ("above", "below")):
            token = self.tokens.pop()
            base = f"({piece.latex})" if piece.kind in ("power", "scientific") else piece.latex
            base = "{" + base + "}" if token["below"] or "^" in base or "'" in base else base
            if token[0] in ("'", "!"):
                piece = replace(piece, latex=piece.latex + token[0], bare=None)
            elif token["below"]:
                piece = replace(piece, latex=f"{base}_{{{token[0].translate(_SCRIPTS)}}}", bare=None)
            else:
                minus = "-" * bool(not token["above"] and self.next_is("-", "−") and self.tokens.pop())
                above = None if token["above"] else self.flat(self.raised)
                script = token[0].translate(_SCRIPTS) if above is None else above.latex if minus else above.alone
                script = above.latex if above is not None and above.latex == "(T)" else script  # Not a transpose.
                kind = piece.kind if piece.kind in ("number", "prefix") else "power"
                piece = _Piece(kind, f"{base}^{{{minus}{script}}}", piece.spaced)
        return piece

    def operand(self) -> _Piece:
        if not self.tokens:
            raise _Unset
        token = self.tokens.pop()
        text, spaced = token[0], self.formula[: token.start()].endswith(" ")
        if text in _PREFIXES:
            return _Piece("prefix", _PREFIXES[text], spaced)
        if text in _PAIRS:
            return replace(self.bracketed(text), spaced=spaced)
        if token["number"]:
            digits, _, scale = text.partition("e")
            if not scale:
                return _Piece("number", text, spaced)
            return _Piece("scientific", rf"{digits} \times " * (digits != "1") + f"10^{{{scale.lstrip('+')}}}", spaced)
        if not token["word"]:
            raise _Unset
        return replace(self.named(text), spaced=spaced)

    def bracketed(self, opening: str) -> _Piece:
        parts = self.pieces(_PAIRS[opening])
        inner = _joined(parts)
        if opening != "[":
            return _Piece("group" if opening == "(" else "name", _fenced(opening, inner), bare=inner)
        if all(row.kind == "list" for row in parts[::2]) and all(p.latex == _SIGNS[","] for p in parts[1::2]):
            rows = r" \\ ".join(row.bare or "" for row in parts[::2])
            return _Piece("name", rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}")
        cells = [_Piece("sign", "&") if part.latex == _SIGNS[","] else part for part in parts]
        return _Piece("list", _fenced(opening, inner), bare=_joined(cells))

    def take(self, text: str) -> bool:
        return self.next_is(text) and bool(self.tokens.pop())

    def cases(self) -> _Piece:
        """What follows `Piecewise(`."""
        rows = []
        while self.take("("):
            value, condition = self.until(","), self.until(")")
            words = r"\text{otherwise}" if condition == r"\mathrm{True}" else rf"\text{{if }} {condition}"
            rows.append(f"{value} & {words}")
            self.take(",")
        if not rows or not self.take(")"):
            raise _Unset
        body = r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        # Cases have no closing bracket, so whatever came next would seem to belong to them.
        is_last = not self.tokens or self.next_is(",", ")", "]")
        return _Piece("name", body if is_last else _fenced("(", body))

    def named(self, word: str) -> _Piece:
        if word == "Piecewise" and self.take("("):
            return self.cases()
        stem, index = _stem(word)
        name = f"\\{_GREEK[stem]}" if stem in _GREEK else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
        name = rf"\lambda_{{\mathrm{{{stem[1:]}}}}}" if stem in ("λmax", "λmin") else name
        name = r"\sum" if stem == "sum" and index else name
        name += f"_{{{index}}}" if index else ""
        if word not in {*_FUNCTIONS, "f"} or not self.next_is("("):
            is_applied = (word in _FUNCTIONS or stem == "sum") and bool(self.tokens) and not self.next_is(*_SIGNS)
            return _Piece("prefix", name + r"\," * (stem != "sum")) if is_applied else _Piece("name", name)
        self.tokens.pop()
        if word == "exp" and self.closes_soon():
            return _Piece("power", f"e^{{{self.flat(lambda: self.until(')'))}}}")
        inner = self.until(")")
        if word == "sqrt":
            return _Piece("name", rf"\sqrt{{{inner}}}")
        if word in ("abs", "Abs"):
            return _Piece("name", _fenced("|", inner))
        return _Piece("name", name + _fenced("(", inner))


def _joined(pieces: list[_Piece]) -> str:
    """A quotient is stacked, unless something is written right against its denominator, as in 1/2x."""
    done: list[_Piece] = []
    waiting = pieces[::-1]
    while waiting:
        piece = waiting.pop()
        stacks = piece.kind == "over" and waiting and waiting[-1].kind not in ("sign", "prefix")
        if stacks and (len(waiting) == 1 or waiting[-2].spaced or waiting[-2].kind in ("sign", "times", "over")):
            above = [done.pop()]
            while (
                done
                and done[-1].kind not in ("sign", "fraction")
                and (not above[0].spaced or done[-1].kind == "prefix")
            ):
                above.insert(0, done.pop())
            if any(part.kind == "over" for part in above):
                raise _Unset
            done += [above.pop(0)] if above[0].kind == "times" else []
            top = above[0].alone if len(above) == 1 else _joined(above)
            piece = _Piece("fraction", rf"\frac{{{top}}}{{{waiting.pop().alone}}}", above[0].spaced)
        done.append(piece)
    return " ".join(filter(None, starmap(_written, zip_longest(done, done[1:]))))


def _written(piece: _Piece, following: _Piece | None) -> str:
    before_digits = following is not None and following.kind in ("number", "scientific", "fraction")
    if piece.kind == "times":
        return r"\cdot" if before_digits or following is None or following.kind == "sign" else r"\,"
    # Without this, "2 3" would read as 23, and "2 1/3" as a mixed number.
    return piece.latex + r" \cdot" * (before_digits and piece.kind in ("number", "scientific"))
