"""A proof's text cut into lines, each with its keyword, its body and its reason."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgd.core.errors import AmbiguousInput, InputError, LimitError
from symgd.printing.names import GREEK
from symgd.syntax.proofs.labels import BY, KEY, Labels
from symgd.syntax.proofs.signposts import absurdity, conclusion, first_sentence, signpost
from symgd.syntax.proofs.spans import Span as Span

MAX_LINES = 2_000
MAX_CHARACTERS = 200_000
_MOST_SENTENCES = 8

_NAMING = {
    "points": r"points?|vectors?",
    "integers": r"integers?",
    "scalar sequences": r"(?:scalar|real|number)\s+sequences?",
    "scalar functions": r"(?:scalar|real)\s+functions?",
    "scalars": r"scalars?|reals?(?:\s+numbers?)?|numbers?|constants?",
    "sequences": r"(?:vector\s+)?sequences?",
    "nonsmooth functions": r"(?:non-?smooth|non-?differentiable|arbitrary)\s+functions?",
    "functions": r"(?:differentiable\s+)?functions?",
    "sets": r"sets|set(?![^=]*=)",
    "shapes": r"shapes?",
}
NAMING = tuple(_NAMING)
"""The kinds of line that only say what sort of thing a name is."""
DECLARATIONS = (*NAMING, "random", "let", "take")
_KEYWORDS = _NAMING | {
    "random": r"random|draw|sample",
    "assume": r"assume|suppose",
    "given": r"given",
    "let": r"let|define|set|put",
    "take": r"take|obtain|choose|pick",
    "fix": r"fix|consider",
    "allow": r"allow(?:ed)?(?:\s+only)?(?:\s+facts)?|use\s+only",
    "forbid": r"forbid(?:den)?(?:\s+facts)?|do\s+not\s+use",
    "show": r"show|prove",
    "lemma": r"lemma|claim",
    "induction": r"(?:(?:proof\s+)?by\s+)?induction(?!\s+hyp)",
    "by": BY,
    "end": r"qed|proof|∎|□",
}
_KEYWORD = re.compile(
    rf"\s*(?:{'|'.join(f'({words})' for words in _KEYWORDS.values())})(?![\w-])(?:\s+that\b)?\s*:?", re.I
)
_WE_GET = r"we\s+(?:have|get|obtain|find|see|conclude|know)(?:\s+that)?|it\s+follows\s+that|gives|yields|implies"
_ARROW = r"==?>|[⇒⟹∴]|\\(?:implies|Rightarrow|Longrightarrow|therefore)\b"
_ARBITRARY = r"(?:since|as|because)\s+(?:\S{1,8},?\s+(?:and\s+)?){1,4}?(?:is|are|was|were)\s+arbitrary"
_LINK_WORDS = re.compile(
    r"(?:\s*(?:(?:then|so(?:\s+that)?|but|that\s+is|in\s+particular|moreover|indeed|hence|thus|therefore|and|now|also|next"
    rf"|finally|similarly|likewise|consequently|note\s+that|(?:this|which)\s+(?:shows|proves|means)(?:\s+that)?|{_ARBITRARY}"
    rf"|(?:(?:this|which)\s+)?(?:{_WE_GET}))\b|{_ARROW})[,:]?)+",
    re.I,
)
_LEAD = re.compile(rf"(?:\s*proof\s*[.:])?(?:\s*first(?:ly)?,)?(?:(?!\s*(?:{_ARROW})\s*:){_LINK_WORDS.pattern})?", re.I)
_OPENS = re.compile(r"\s*(?:assume|suppose|let|fix|consider|take|choose|pick|set|put|given)\b", re.I)
# Words that open a line with its reason, and are part of that reason.
_DOING = re.compile(
    r"\s*(?:(?:from|(?:add|summ|combin|substitut|plugg|expand|rearrang|simplify|apply|divid|multiply|subtract|tak|swapp"
    rf"|telescop|dropp|lett|pass|differentiat)ing)\b|(?-i:\({KEY}\))\s*(?:(?:[+,&]|and)\s*(?-i:\({KEY}\))|{_WE_GET}|{_ARROW}))",
    re.I,
)
_TOPICS = "smooth|convex|lipschitz|taylor|cauchy|triangle|minimality|definition|algebra|lemma|hypothesis|telescop"
_TOPICS += "|summing|adding|update rule|step size"
_CLOSING = r"as (?:required|desired|claimed)|q\.?e\.?d|[∎□]"
_REASON = re.compile(
    rf"(?:(?P<open>[(\[])\s*|(?<![^\s,])(?<!bounded below )(?<!bounded above )(?<!from below ))(?:{BY})\b:?"
    r"|(?<=[\w)>|‖⟩²,])\s+(?=(?:from|adding|summing)\b[^:=]*$)"
    rf"|(?<=\s)(?P<bare>[(\[])(?=(?!\s*(?:{BY})\b)[^()\[\]]*\b(?:{_TOPICS})[^()\[\]]*[)\]][\s.,;]*$)",
    re.I,
)
_ABOUT_F = re.compile(
    r"\b[fghFGHJ]\s*\(|\bE(?:_\S{1,6}?)?\[|\|\||[‖⟨∇]|\\(?:\||lVert|langle|nabla)|\bgrad\b|(?<!\w)<(?![=\s])"
)
_AFTER_A_REASON = re.compile(rf"[,:]?\s*(?:\b(?:{_WE_GET})\b|{_ARROW}):?|[,:]", re.I)
RELATION = r"<=|>=|==|[=<>≤≥⩽⩾≦≧]|\\(?:[lg]eq?(?:slant)?|[lg]t)(?![a-zA-Z])"
_LAYOUT = re.compile(
    r"#.*|(?<!\S)%.*|\\(?:begin|end)\{(?:align|aligned|equation|gather|eqnarray)\*?\}|\\\\(?=\s*(?:[#%]|$))"
    r"|\\[()\[\]]|\\(?:q?quad|nonumber|notag)\b|[$`\"“”„\ufeff\u200b]"
    # An ampersand that aligns, as opposed to one that means "and".
    rf"|^\s*&|&(?=\s*(?!<\S[^<>]*,)(?:{RELATION}))|&+(?=\s*[(\[]?by\b)"
)
_ACCENTS = {"bar": "bar", "overline": "bar", "hat": "hat", "widehat": "hat", "tilde": "tilde", "widetilde": "tilde"}
_ACCENTS |= {"mathcal": "", "\u0304": "bar", "\u0305": "bar", "\u0302": "hat", "\u0303": "tilde"}
_ACCENTED = re.compile(
    r"\\(?P<accent>bar|overline|(?:wide)?(?:hat|tilde)|mathcal)(?:\s*\{(?P<braced>[A-Za-z]|\\[a-z]+)\}|\s+(?P<letter>[A-Za-z])\b)"
)
_MARKED = re.compile(r"(?<![^\W\d_])(?P<letter>[^\W\d_])(?P<braced>)(?P<accent>[\u0302-\u0305])(?![^\W\d_])")
_DECOMPOSED = {ord(c): unicodedata.normalize("NFD", c) for c in "ḡȳūĝŵŷẑûṽỹũ"}
_TEXT = re.compile(r"\\text(?:rm)?\{([^{}]*)\}")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | {"’": "'", "‘": "'", "≔": "=", "（": "(", "）": ")"})


@dataclass(frozen=True)
class Line:
    kind: str
    """A keyword, or `step`."""
    body: Span
    reason: Span | None = None
    labels: tuple[str, ...] = ()
    """Its numbers and tags, such as the 2 of `(2)`."""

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
    ahead: Span | None = None  # A reason on a line of its own, before its step.
    for line in (line for whole, labels in _joined(rows) for line in _labelled(list(_sentences(whole)), labels)):
        whole, labels = line.body, line.labels
        if ahead is not None:
            if line.kind != "step" or line.reason is not None:
                break
            line, ahead = replace(line, reason=ahead), None
        if line.kind != "by":
            lines.append(line)
        elif leading := re.search(rf"(?:[,:]|,?\s*\b(?:{_WE_GET}):?)\s*$", whole.text[line.body.start :], re.I):
            ahead = line.body.part(0, leading.start())
        elif lines and lines[-1].reason is None and lines[-1].kind in ("step", "show", "lemma"):
            lines[-1] = replace(lines[-1], reason=line.body, labels=lines[-1].labels + labels)
        else:
            start = len(whole.text) - len(whole.text.lstrip())
            raise whole.error("a reason belongs after the step that it justifies", start)
    if ahead is not None:
        raise ahead.error("a step with no other reason is expected after this one")
    steps = [line.body for line in lines if line.kind == "step"]
    if steps and min(2, len(lines)) <= len(steps) and all(step.tidy.startswith("- ") for step in steps):
        raise steps[0].error("this may be a bullet or a minus sign: leave bullets out", kind=AmbiguousInput)
    return lines


def _spelt_out(found: re.Match[str]) -> str:
    """`\\bar{x}` and `x̄` are the name xbar, and `\\mathcal{X}` is X."""
    letter = (found["letter"] or found["braced"]).lstrip("\\")
    return GREEK.get(letter, letter) + _ACCENTS[found["accent"]]


def _blanked(row: str) -> str:
    text = _TEXT.sub(lambda m: m[1].rjust(len(m[0]) - 1) + " ", row.translate(_DASHES))
    text = text.replace("\\left(", "(" + " " * 5).replace("\\right)", " " * 6 + ")") if _is_paired(text) else text
    text = _ACCENTED.sub(lambda m: _spelt_out(m).rjust(len(m[0])), text)
    text = _LAYOUT.sub(lambda m: " " * len(m[0]), text)
    return re.sub(r"\b(?:grad|hess|nabla)\b", lambda m: m[0].lower(), text, flags=re.I)


def _is_paired(text: str) -> bool:
    """Whether each stretched round bracket closes as one, unlike that of a half-open interval."""
    return text.count("\\left(") == text.count("\\right)") and text.count("\\left[") == text.count("\\right]")


def _joined(rows: list[str]) -> list[tuple[Span, tuple[str, ...]]]:
    """Each line, with its labels. A long formula may break before or after a + or a -."""
    spans: list[Span] = []
    keys: dict[int, list[str]] = {}
    rows = [_MARKED.sub(_spelt_out, row.translate(_DECOMPOSED)) for row in rows]
    labels = Labels(texts := list(map(_blanked, rows)))
    for number, (row, text) in enumerate(zip(rows, texts, strict=True), 1):
        try:
            text, found = labels.cut(text, _REASON)
        except AmbiguousInput as error:
            raise Span(number, row, text, 0, 0).error(error.problem, error.position, AmbiguousInput) from None
        if not text.strip():
            if found:  # `Step 2:` is the label of what follows, and `(2)` of what came before.
                keys.setdefault(len(spans) - row.lstrip().startswith(("(", "[", "\\")), []).extend(found)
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
        is_open = re.search(r"\d,\s*\.\.\.\s*$", text)  # As in t = 0, 1, ...
        spans.append(Span(number, row, text, 0, len(text.rstrip() if is_open else text.rstrip().rstrip(".,;"))))
        keys.setdefault(len(spans) - 1, []).extend(found)
    return [(span, tuple(keys[i])) for i, span in enumerate(spans)]


def _labelled(lines: list[Line], labels: tuple[str, ...]) -> list[Line]:
    """The labels of a row belong to the last thing that it states."""
    last = max((i for i, line in enumerate(lines) if line.kind != "absurd"), default=0)
    return [replace(line, labels=labels) if i == last else line for i, line in enumerate(lines)]


def _sentences(whole: Span) -> Iterator[Line]:
    """Before a step may come what opens a part of the proof, and after it a conclusion or a contradiction."""
    for _ in range(_MOST_SENTENCES):
        lead = _LEAD.match(str(whole))
        words = whole.part(lead.end()) if lead else whole
        if found := signpost(words):
            line, whole = Line(found.kind, found.body), found.rest
        elif _OPENS.match(str(words)) and (halves := first_sentence(words))[0] != words:
            line, whole = _classified(halves[0]), halves[1]
        elif not _KEYWORD.match(str(words)) and (drawn := conclusion(words)):
            yield from _ending(whole.part(0, drawn[0].end - whole.start), drawn[0])
            whole = drawn[1]
            continue
        else:
            break
        yield line
        if not whole or whole.match(_LINK_WORDS.pattern):
            return
    yield from _ending(whole, whole.part(lead.end()) if (lead := _LEAD.match(str(whole))) else whole)


def _ending(whole: Span, words: Span) -> Iterator[Line]:
    if ending := absurdity(words):
        yield from [_classified(whole.part(0, ending[0].end - whole.start))] if ending[0] else []
        yield Line("absurd", ending[1], ending[2] or None)
    else:
        yield _classified(whole)


def _classified(whole: Span) -> Line:
    if link := _LINK_WORDS.match(str(whole)):
        whole = whole.part(link.end())
    keyword = _KEYWORD.match(str(whole))
    kind = [*_KEYWORDS][(keyword.lastindex or 0) - 1] if keyword else "step"
    body = whole.part(keyword.end()) if keyword else whole
    if kind == "end" and body:
        return _classified(body.part(str(body).startswith(". ")))
    if kind == "step" and (closed := body.match(rf"(.*?[^\s,.])[\s,.]+(?:{_CLOSING})")):
        body = closed[1]
    if kind == "by" or (kind == "step" and _DOING.match(str(body))):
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
        if found := words.match(rf"(.+?),? (?:{_WE_GET}):? (.*(?:{RELATION}|\b(?:is|has|in)\b).*)"):
            return Line("step", found[2], found[1])
        return Line("by", words)
    if before := list(_AFTER_A_REASON.finditer(text, 0, formula.start())):
        return Line("step", words.part(before[-1].end()), words.part(0, before[-1].start()))
    if _AFTER_A_REASON.search(text):
        raise words.error("write the step first, and then its reason after by")
    return Line("by", words)
