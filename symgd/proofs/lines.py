"""A proof's text cut into lines, each with its keyword, its body and its reason."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgd.core.errors import InputError, LimitError, ParseError

MAX_LINES = 2_000
MAX_CHARACTERS = 200_000

_BY = "by|since|because|using"
_KEYWORDS = {
    "points": r"points?|vectors?",
    "integers": r"integers?",
    "assume": r"assume|suppose",
    "let": r"let|define",
    "take": r"take|obtain",
    "show": r"show|prove",
    "lemma": r"lemma",
    "induction": r"(?:(?:proof\s+)?by\s+)?induction(?!\s+hyp)",
    "by": _BY,
    "end": r"qed|proof|∎|□",
}
_KEYWORD = re.compile(
    rf"\s*(?:{'|'.join(f'(?P<{kind}>{words})' for kind, words in _KEYWORDS.items())})(?![\w-])(?:\s+that\b)?\s*:?", re.I
)
_LINK_WORD = re.compile(r"\s*(?:then|so|hence|thus|therefore|and|now)\b,?", re.I)
_TOPICS = "smooth|convex|lipschitz|taylor|cauchy|triangle|minimality|definition|algebra|lemma|hypothesis|telescop"
_REASON = re.compile(
    rf"(?:(?P<open>[(\[])\s*|(?<![^\s,]))(?:{_BY})\b:?"
    rf"|(?<=\s)(?P<bare>[(\[])(?=(?!\s*(?:{_BY})\b)[^()\[\]]*\b(?:{_TOPICS})[^()\[\]]*[)\]][\s.,;]*$)",
    re.I,
)
_ABOUT_F = re.compile(r"\bf\s*\(|\|\||[‖⟨∇]|\\(?:\||lVert|langle|nabla)|\bgrad\b|(?<!\w)<(?![=\s])")
_AFTER_A_REASON = re.compile(r"[,:]?\s*\bwe\s+(?:have|get|obtain)(?:\s+that)?\b:?|[,:]", re.I)
RELATION = r"<=|>=|==|[=<>≤≥⩽⩾≦≧]|\\(?:[lg]eq?(?:slant)?|[lg]t)(?![a-zA-Z])"
_LAYOUT = re.compile(
    r"#.*|(?<!\S)%.*|\\(?:begin|end)\{(?:align|aligned|equation|gather|eqnarray)\*?\}|\\\\(?=\s*(?:[#%]|$))"
    r"|\\[()\[\]]|\\(?:q?quad|nonumber|notag)\b|[$`\"“”„\ufeff\u200b]"
    # An ampersand that aligns, as opposed to one that means "and".
    rf"|^\s*&|&(?=\s*(?!<\S[^<>]*,)(?:{RELATION}))|&+(?=\s*[(\[]?by\b)"
)
_TEXT = re.compile(r"\\text(?:rm)?\{([^{}]*)\}")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | {"’": "'", "‘": "'", "≔": "="})


@dataclass(frozen=True)
class Span:
    """A part of one line. `text` is the line with its layout blanked out, so places in it are places in `written`."""

    number: int
    written: str
    text: str
    start: int
    end: int

    def __str__(self) -> str:
        return self.text[self.start : self.end]

    def __bool__(self) -> bool:
        return bool(str(self).strip())

    @property
    def tidy(self) -> str:
        return " ".join(str(self).split())

    def part(self, start: int, end: int | None = None) -> Span:
        """Places are counted from the start of this span."""
        return replace(self, start=self.start + start, end=self.end if end is None else self.start + end)

    def match(self, pattern: str) -> list[Span] | None:
        """The groups, if the whole span has this pattern in any letter case. A space stands for any spacing."""
        found = re.fullmatch(rf"\s*(?:{pattern})\s*".replace(" ", r"\s+"), str(self), re.I | re.S)
        if found is None:
            return None
        return [self.part(*(found.span(i) if found[i] else (0, 0))) for i in range(len(found.groups()) + 1)]

    def split(self, separator: str) -> Iterator[Span]:
        """The non-blank parts between separators that are outside all round brackets."""
        text, start = str(self), 0
        for found in re.finditer(separator, text, re.I):
            if text.count("(", start, found.start()) == text.count(")", start, found.start()):
                yield from filter(None, [self.part(start, found.start())])
                start = found.end()
        yield from filter(None, [self.part(start)])

    def error(self, problem: str, position: int | None = None, kind: type[ParseError] = ParseError) -> ParseError:
        """With the line's number, and a caret at a place in the line: by default, the start of this span."""
        if position is None:
            position = self.end - len(str(self).lstrip())
        error = kind(f"line {self.number}: {problem}", self.written, position)
        error.line = self.number  # type: ignore[attr-defined]
        return error


@dataclass(frozen=True)
class Line:
    kind: str
    """A keyword, or `step`."""
    body: Span
    reason: Span | None = None

    @property
    def number(self) -> int:
        return self.body.number


def read_lines(text: str, what: str) -> list[Line]:
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {type(text).__name__}; for a file, pass Path(...).read_text()")
    rows = re.split(r"\r\n|\r|\n", text[: MAX_CHARACTERS + 1])
    if len(text) > MAX_CHARACTERS or sum(map(bool, map(str.strip, rows))) > MAX_LINES:
        raise LimitError(f"{what} is too long: the limit is {MAX_LINES:,} lines and {MAX_CHARACTERS:,} characters")
    lines: list[Line] = []
    for whole in _joined(rows):
        line = _classified(whole)
        if line.kind != "by":
            lines.append(line)
        elif lines and lines[-1].reason is None and lines[-1].kind in ("step", "show", "lemma"):
            lines[-1] = replace(lines[-1], reason=line.body)
        else:
            raise whole.error("a reason belongs after the step that it justifies")
    return lines


def _blanked(row: str) -> str:
    text = _TEXT.sub(lambda m: m[1].rjust(len(m[0]) - 1) + " ", row.translate(_DASHES))
    text = _LAYOUT.sub(lambda m: " " * len(m[0]), text)
    return re.sub(r"\b(?:grad|hess|nabla)\b", lambda m: m[0].lower(), text, flags=re.I)


def _joined(rows: list[str]) -> list[Span]:
    """A long formula may break before or after a + or a -."""
    spans: list[Span] = []
    for number, row in enumerate(rows, 1):
        if not (text := _blanked(row)).strip():
            continue
        goes_on = text.lstrip()[0] == "+" or (text.lstrip()[0] == "-" and not re.search(r"[=≤≥]|\s[<>]\s|\\[lg]", text))
        if spans and (goes_on or re.search(r"[-+]\s*$", spans[-1].text)):
            before = spans.pop()
            # A reason on the first row goes to the end, so that the second row stays in the formula.
            reason = _REASON.search(before.text) if goes_on else None
            number, cut = before.number, reason.start() if reason else len(before.text)
            if reason and _REASON.search(text):
                raise Span(number, before.written, before.text, cut, cut).error("give the step's reasons in one place")
            row, text = (f"{a[:cut]} {b} {a[cut:]}" for a, b in ((before.written, row), (before.text, text)))
        spans.append(Span(number, row, text, 0, len(text.rstrip().rstrip(".,;"))))
    return spans


def _classified(whole: Span) -> Line:
    keyword = _KEYWORD.match(str(whole))
    kind = str(keyword.lastgroup) if keyword else "step"
    opening = keyword or _LINK_WORD.match(str(whole))
    body = whole.part(opening.end()) if opening else whole
    if kind == "end" and body:
        kind = "step"
    if kind == "by":
        return _reason_first(body)
    if not (found := _REASON.search(str(body))):
        return Line(kind, body)
    reason = body.part(found.end(), len(str(body).rstrip(")] ")) if found["open"] or found["bare"] else None)
    if not reason:
        raise reason.error("a reason is expected after by")
    return Line(kind, body.part(0, len(str(body)[: found.start()].rstrip().rstrip(","))), reason)


def _reason_first(words: Span) -> Line:
    """`By convexity, f(y) >= ...` is a step. Without such a comparison, the line is the reason of the step above."""
    text = str(words)
    formula = _ABOUT_F.search(text)
    if formula is None or not re.search(RELATION, text[formula.start() :]):
        return Line("by", words)
    if before := list(_AFTER_A_REASON.finditer(text, 0, formula.start())):
        return Line("step", words.part(before[-1].end()), words.part(0, before[-1].start()))
    if _AFTER_A_REASON.search(text):
        raise words.error("write the step first, and then its reason after by")
    return Line("by", words)
