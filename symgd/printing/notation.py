"""The layout of notation that is fixed in a sentence's template, such as `‖∇f(w)‖²` or `<x, y>`.

This is typography, not reading: it pairs brackets and attaches scripts, keeps the order, and refuses nothing.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from symgd.printing import layout as lay
from symgd.printing.layout import CLOSING, Layout
from symgd.printing.names import SPELLINGS
from symgd.printing.plain import plain

_TOKEN = re.compile(
    r"(?P<number>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)"
    r"|(?P<above>[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿⁱᵀᵗᵏ⁺⁻]+)|(?P<below>[₀-₉ₐ-ₜᵢ-ᵪⱼ₊₋]+)"
    r"|(?P<name>[λσ]m(?:ax|in)|[A-Za-z]+[0-9]*|[α-ωΓΔΘΛΞΠΦΨΩ][0-9]*)"
    r"|(?P<sign><=|>=|!=|==|\|\||\*\*|\.\.\.|'+|\S)"
)
_SAME = {"‖": "||", "⟨": "<", "⟩": ">", "**": "^", "...": "…", "−": "-", "grad": "∇", "′": "'", "″": "''", "‴": "'''"}
_OPERATORS = {*SPELLINGS, "det", "tr", "diag", "inf", "sup", "lim", "argmin", "rank", "mean", "softmax", "logsumexp"}
_T = lay.name("T")
_PREFIXES = ("∇", "∂", "Σ", "∑", "sum")


class _Token(NamedTuple):
    kind: str
    text: str
    spaced: bool
    """Whether a space comes before it."""
    given: Layout = lay.NOTHING


def notation(pieces: Iterable[str | Layout]) -> Layout:
    """The pieces in a row. Those that are layouts stand as they are."""
    tokens: list[_Token] = []
    before = ""
    for piece in pieces:
        if isinstance(piece, Layout):
            tokens.append(_Token("given", "", before.endswith(" "), piece))
            before = ""
            continue
        for found in _TOKEN.finditer(piece):
            kind = "sign" if found[0] in _SAME or found[0] in _PREFIXES else str(found.lastgroup)
            spaced = (piece[found.start() - 1] if found.start() else before[-1:]).isspace()
            tokens.append(_Token(kind, _SAME.get(found[0], found[0]), spaced))
        before += piece
    return _Setter(tokens).until(())[0]


class _Setter:
    def __init__(self, tokens: list[_Token]) -> None:
        self.tokens = tokens[::-1]

    def until(self, closers: tuple[str, ...]) -> tuple[Layout, str]:
        """All up to one of the closers, and that closer if it came."""
        found: list[tuple[Layout, bool]] = []
        while self.tokens:
            _, text, spaced, _ = self.tokens[-1]
            after_operand = bool(found) and (found[-1][0].kind != "sign" or found[-1][0].value in "…∞!")
            if text in closers and (text not in ("|", "||") or after_operand) and not (text == ">" and spaced):
                return _row(found), self.tokens.pop().text
            found.append((self.scripted(closers, touches=after_operand and not spaced), spaced))
        return _row(found), ""

    def scripted(self, closers: tuple[str, ...], touches: bool = False) -> Layout:
        base = self.operand(touches)
        while self.tokens and not self.tokens[-1].spaced:
            kind, text, _, _ = self.tokens[-1]
            if text == "!" and base.kind != "sign":
                self.tokens.pop()
                base = lay.spelt(f"{plain(base)}!", lay.row(base, lay.sign("!")))
                continue
            is_star = text == "*" and base.kind in ("name", "subscript") and self.ends_operand(closers)
            if not (is_star or kind in ("above", "below") or text.startswith("'") or text in ("^", "_")):
                break
            self.tokens.pop()
            if kind in ("above", "below"):
                script = notation([unicodedata.normalize("NFKC", text)])
            else:
                script = self.script() if text in ("^", "_") else lay.sign("∗" if is_star else text)
            if text.startswith("'"):
                base = Layout("transpose", (base,), "′" * len(text))
            elif kind == "below" or text == "_":
                base = lay.subscript(base, script)
            else:
                base = (
                    lay.transpose(base)
                    if script == _T and (text == "ᵀ" or base.kind == "name")
                    else lay.power(base, script)
                )
        return base

    def ends_operand(self, closers: tuple[str, ...]) -> bool:
        """Whether the next token is followed by no factor, so that a `*` is the star of w*."""
        if len(self.tokens) < 2:
            return True
        kind, text, spaced, _ = self.tokens[-2]
        opens = text in (*CLOSING, *_PREFIXES, "-") and text not in closers
        return spaced or kind == "above" or (kind == "sign" and not opens)

    def script(self) -> Layout:
        if not self.tokens:
            return lay.NOTHING
        if self.tokens[-1].text not in ("{", "-", "*"):
            return self.operand()
        text = self.tokens.pop().text
        return self.until(("}",))[0] if text == "{" else lay.minus(self.script()) if text == "-" else lay.sign("∗")

    def operand(self, touches: bool = False) -> Layout:
        kind, text, _, given = self.tokens.pop()
        if kind == "given":
            return given
        if text == "E" and self.tokens and self.tokens[-1].text in ("f", "||", "["):
            return lay.sign("𝔼")
        if text == "hess":
            return lay.power(lay.sign("∇"), lay.number("2"))
        if kind == "name" and text in _OPERATORS:
            is_called = bool(self.tokens) and self.tokens[-1].text == "(" and not self.tokens[-1].spaced
            return lay.call(text, lay.bare(self.operand())) if is_called else Layout("operator", (), text)
        if kind in ("name", "number"):
            return (
                lay.subscript(lay.name(text[0]), lay.name(text[1:]))
                if text[1:] in ("max", "min")
                else Layout(kind, (), text)
            )
        if text not in CLOSING or (text == "<" and not self.opens_product()):
            return lay.sign(text)
        inner, closer = self.until((")", "]") if text in "([" else (CLOSING[text],))
        if closer != CLOSING[text]:
            return lay.row(lay.sign(text), inner, lay.sign(closer))
        return lay.group(inner) if text == "(" and not touches else lay.fence(text, inner)

    def opens_product(self) -> bool:
        """Whether the `<` just taken begins an inner product such as <x, y>."""
        ahead = [token.text for token in reversed(self.tokens) if token.text != ">" or not token.spaced]
        return bool(ahead) and not self.tokens[-1].spaced and ">" in ahead and "," in ahead[: ahead.index(">")]


def _row(found: list[tuple[Layout, bool]]) -> Layout:
    """A quotient is stacked, unless something is written right against its denominator, as in 1/2x."""

    def is_factor(at: int) -> bool:
        part = found[at][0]
        return part.kind not in ("sign", "sum", "minus", "row", "words", "quotient", "operator") or part.value == "∇"

    for slash in [at for at, (part, _) in enumerate(found) if part == lay.sign("/")][::-1]:
        after = slash + 2
        is_alone = after == len(found) or (after < len(found) and (found[after][1] or found[after][0].kind == "sign"))
        if (
            slash
            and is_alone
            and is_factor(slash - 1)
            and is_factor(slash + 1)
            and found[slash + 1][0].kind != "product"
        ):
            start = slash - 1
            while start and not found[start][1] and is_factor(start - 1):
                start -= 1
            if not start or found[start - 1][0] != lay.sign("/"):
                above = _row(found[start:slash])
                found[start:after] = [(lay.quotient(above, found[slash + 1][0]), found[start][1])]
    return lay.row(*(part for part, _ in found))
