"""A sentence cut into its clauses, by its words and commas alone."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from symgd.core.errors import AmbiguousInput, LimitError
from symgd.proofs.scope import Scope
from symgd.syntax.limits import MAX_NESTING, too_deep
from symgd.syntax.names import canonical
from symgd.syntax.notation import FUNCTIONS, GREEK_NAMES
from symgd.syntax.proofs.lines import RELATION, Span

MAX_SENTENCE = 3_000
_OVER_A_RANGE = (
    r"\s+(?:\w+\s*(?:\bin\b|∈|\\in\b)|[i-kt]\s*(?:=\s*\d+\s*[,.\0]|>=|≥|\\ge)|[01]\s*(?:<=|≤|\\leq?)\s*[i-kt]\b)"
)
FOR_ALL = rf"\bfor\s*(?:all|every|each|any)\b|\bfor(?={_OVER_A_RANGE})|∀|\\forall(?![a-z])"
FOR_SOME = r"\bfor\s+some\b"
THERE_IS = r"\bthere\s+(?:is|are|exists?)\b|\bexists\b|∃|\\exists(?![a-z])"
IFF = r"\biff\b|\bif\s+and\s+only\s+if\b|\bexactly\s+when\b|<==?>|[⇔⟺]|\\(?:iff|(?:Longl|L)eftrightarrow)\b"
IMPLIES = r"\bimplies(?:\s+that)?\b|\bonly\s+if\b|(?<![<=])==?>(?!=)|[⇒⟹]|\\(?:implies|(?:Longr|R)ightarrow)\b"
PROVIDED = r"\b(?:if|whenever|when|provided(?:\s+that)?)\b"
OR = r"\bor\b|∨|\\(?:lor|vee)\b"
AND = r"\band\b|∧|\\(?:land|wedge)\b"
SUCH_THAT = r"\b(?:such\s+that|so\s+that|for\s+which|with|where|satisfying)\b|\bs\.t\.?"
IN = r"\bin\b|∈|\\in(?![a-z])"
DOTS = r"\.\.\.?|[…⋯]|\\[lc]?dots\b"
NAME = r"(?:\\(?:mathbf|boldsymbol|bm|vec)\s*\{\\?\w+\}|\\?[^\W\d_][^\W_]*(?:_\{?\d+\}?)?)"
FAMILY = rf"([^\W_]+)(?:_?\{{?1\}}?|₁)\s*,(?:\s*\S+\s*,)?\s*(?:{DOTS})\s*,?\s*([^\W_]+?)(_\w|_\{{\w+\}}|[ₙₘₖ])"
VERB = r"\b(?:is|are|has|have|satisf(?:ies|y)|obeys|attains|m(?:in|ax)imi[sz]es?)\b"
OF_SETS = r"[∩∪∉⊆⊂]|\\(?:cap|cup|notin|subset(?:eq)?)\b|\b(?:not\s+in|cap|intersect(?:ion)?|union)\b"
RELATED = rf"{RELATION}|!=|≠|\\neq?\b|[⪯⪰≺≻→]|\\(?:prec|succ|to\b)|{IN}"

_WORDS = re.compile("|".join([FOR_ALL, FOR_SOME, THERE_IS, IFF, IMPLIES, PROVIDED, VERB, OF_SETS]), re.I)
_SPECIAL_SET = re.compile(rf"(?:{IN})\s*(?:\\?\{{|[RℝNℕ]\b|ℝ|\\mathbb|\[\w\])|{DOTS}")
_OPENS = re.compile(rf"\s*(?:{FOR_ALL}|{THERE_IS}|if\b)", re.I)
_ANGLES = re.compile(r"(?:(?<![\w)|‖] )(?<![\w)|‖])<(?!=)|<(?![=\s]))[^<>=]*,[^<>=]*>")
_RUN = re.compile(rf"(?:,\s*\w+\s*){{0,3}},?\s*(?:{DOTS})\s*,?")
_BRACKETS = re.compile(r"(?P<open>[(\[{⟨]|\\langle)|[)\]}⟩]|\\rangle")
_CONSTANT = r"with\s+(?:(?:a\s+|the\s+)?(?:\w+\s+)?(?:constant|parameter|modulus)\s+)"
_BETWEEN_CLAUSES = (
    rf"[,;]|(?<!if ){AND}"
    rf"|\b(?:with|where)\b(?=[^,;]*(?:{RELATION}|gradient))(?!\s+(?:\w+\s+){{0,2}}(?:constant|parameter|modulus))"
    r"|(?:(?<=\bconvex)|(?<=\bdifferentiable)|(?<=-smooth))\s+"
    r"(?=(?:twice |strictly |\S+-strongly )?\S*(?:smooth|convex|differentiable|Lipschitz))"
)
_LISTED = rf"{NAME}(?:\s*(?:,|and)\s*{NAME})*"
_CLOSING = f"{FOR_ALL}|{FOR_SOME}"
_TYPES = r"(?:(?:an?|all|non-?zero|unit|positive|non-?negative|real|whole|natural|points?|vectors?|numbers?|scalars?"
_TYPES += r"|reals|integers?|index|indices|constants?)\s+)*"


def masked(span: Span) -> str:
    """The text, with nothing inside brackets, and no comma in an inner product or in `1, ..., n`."""
    text, kept, depth, start = str(span), [], 0, 0
    for bracket in _BRACKETS.finditer(text):
        depth += 1 if bracket["open"] else -1
        if bracket["open"] and depth == 1:
            kept.append(text[start : (start := bracket.end())])
        elif not bracket["open"] and depth == 0:
            kept.append("\0" * (bracket.start() - start))
            start = bracket.start()
    found = "".join(kept) + text[start:]
    for pattern in (_ANGLES, _RUN):
        found = pattern.sub(lambda run: run[0].replace(",", "\0"), found)
    return found


def cut(span: Span, separator: str, most: int = 0) -> list[Span]:
    """The parts between separators that are outside all brackets."""
    found = list(re.finditer(separator, masked(span), re.I))[: most or None]
    starts, ends = [0, *(m.end() for m in found)], [*(m.start() for m in found), None]
    return [span.part(start, end) for start, end in zip(starts, ends, strict=True)]


def trimmed(span: Span) -> Span:
    """Without spaces and punctuation at its ends, or brackets around all of it."""
    for _ in range(MAX_NESTING):
        text = str(span)
        span = span.part(len(text) - len(text.lstrip(" \t,:;")), len(text.rstrip(" \t,:;")) or len(text))
        if not (re.fullmatch(r"\(\0*\)", masked(span)) and (has_words(span) or re.search(RELATED, str(span)))):
            return span
        span = span.part(1, len(str(span)) - 1)
    raise too_deep()


def has_words(span: Span) -> bool:
    """Whether it is more than formulas and comparisons."""
    return bool(_WORDS.search(str(span)) or _SPECIAL_SET.search(masked(span)))


def opens(span: Span) -> bool:
    """Whether it begins with a quantifier or `if`, which reaches to its end."""
    return bool(_OPENS.match(str(span)))


def words_of(text: str) -> set[str]:
    """The names in it, with subscripts apart."""
    spread = "".join(f" {c} " if not c.isascii() and not c.isspace() else c for c in text)
    return {canonical(word) for word in re.findall(r"[^\W\d_][^\W_]*", unicodedata.normalize("NFKC", spread))}


def mentions(span: Span, name: str) -> bool:
    return name in words_of(str(span)) or name in words_of(str(span).replace("_", ""))


def is_free_in(span: Span, name: str) -> bool:
    """Whether the name is there, and no quantifier of the span's own may bind it."""
    is_summed = re.search(rf"(?:sum|[Σ∑])_\{{?\s*{re.escape(name)}\b", str(span))
    return mentions(span, name) and not is_summed and name not in quantified_names(span)


def quantified_names(span: Span) -> set[str]:
    return {name for part in cut(span, f"{FOR_ALL}|{FOR_SOME}|{THERE_IS}")[1:] for name in bound_names(part)}


def bound_name(piece: Span) -> Span | None:
    """The x of `x`, `point x`, `x in C`, `x != 0`, `0 <= x <= 1` or `x = 1..n`."""
    low = r"[^<>=≤≥]+?\s*(?:<=?|≤|\\leq?(?![a-z]))\s*"
    plain = rf"{_TYPES}({NAME})\s*(?:(?:{IN}|[<>]=?|!=|[≤≥≠]|\\[lgn]eq?(?![a-z])).+|=.*(?:{DOTS}).*)?"
    between = piece.match(rf"{low}({NAME})\s*(?:<=?|≤|\\leq?(?![a-z])).+") or piece.match(
        rf"[-\d.]+\s*(?:<=?|≤)\s*({NAME})"
    )
    found = between or piece.match(plain)
    return found[1] if found and not re.search(VERB, str(piece)) else None


def bound_names(span: Span) -> list[str]:
    """Those that a list after a quantifier begins with."""
    names = []
    for piece in cut(cut(span, f"{SUCH_THAT}|:", 1)[0], f",|{AND}"):
        if not (name := bound_name(piece)):
            break
        names.append(canonical(name.tidy))
    return names


def conjuncts(span: Span, scope: Scope) -> list[Span]:
    """The clauses that commas and `and` join. A run of comparisons stays whole, and a predicate gets its subject."""
    span = replace(span, text=re.sub(r",(?=\s+and\b)", " ", span.text))
    if not has_words(span):
        return [span]
    if len(span.tidy) > MAX_SENTENCE:
        raise LimitError(f"line {span.number}: a sentence may have at most {MAX_SENTENCE:,} characters")
    pieces = [piece for piece in cut(span, _BETWEEN_CLAUSES) if piece]
    first = next((i for i, piece in enumerate(pieces) if opens(piece) and not _is_closing(piece, i)), len(pieces))
    before = replace(span, end=pieces[first - 1].end if first else span.start)
    if re.search(f"{IFF}|{IMPLIES}|{PROVIDED}|{OR}", masked(before), re.I):
        return [span]
    found: list[Span] = []
    subject: Span | None = None
    for piece in _quantified(pieces[:first]):
        if re.search(f"{FOR_ALL}|{FOR_SOME}", masked(piece), re.I):
            subject = None
        elif subject is not None and is_predicate(piece, scope):
            piece = _under(subject, piece)
        elif verb := re.search(VERB, masked(piece), re.I):
            while verb[0].lower() in ("are", "have", "satisfy") and found and found[-1].match(_LISTED):
                piece = replace(piece, start=found.pop().start)
            subject = cut(piece, VERB, 1)[0]
        elif found and not has_words(found[-1]) and (not has_words(piece) or found[-1].match(NAME)):
            piece = replace(piece, start=found.pop().start)
        found += _with_its_sign(piece)
    return found + ([replace(span, start=pieces[first].start)] if pieces[first:] else [])


def require_one_reading(part: Span, separator: str) -> None:
    """Beside `or`, `if` or `implies`, nobody knows how far a comma reaches."""
    head = cut(part, f"{_CLOSING}|{THERE_IS}", 1)[0]
    clauses = [piece for piece in cut(head, separator) if re.search(f"{RELATED}|{VERB}", masked(piece), re.I)]
    if clauses[1:]:
        advice = "use `and` with brackets, or give each a line of its own"
        raise clauses[1].error(f"it is unclear which clauses belong together: {advice}", kind=AmbiguousInput)


def _is_closing(piece: Span, place: int) -> bool:
    """Whether it is the `for all x` of `f(x) >= 0, for all x`."""
    rest = piece.part(0, len(piece.text[piece.start :].rstrip(" .")))
    after = cut(rest, FOR_ALL, 1)[1:]
    listed = cut(cut(after[0], SUCH_THAT, 1)[0], f",|{AND}") if after else []
    return bool(place and listed and all(map(bound_name, filter(None, listed))) and ":" not in masked(rest))


def _quantified(pieces: list[Span]) -> list[Span]:
    """With each closing quantifier joined to its list of names, and to the pieces before it that hold them."""
    found: list[Span] = []
    rest = list(pieces)
    while rest:
        body, *after = cut(piece := rest.pop(0), _CLOSING, 1)
        if not after:
            found.append(piece)
            continue
        body, listed = body if body or not found else found.pop(), after[0]
        while rest and _goes_on(listed, rest[0], body):
            listed = replace(listed, end=rest.pop(0).end)
        while found and not re.search(_CLOSING, str(found[-1]), re.I):
            is_part = not all(re.search(f"{RELATED}|{VERB}", masked(part), re.I) for part in (found[-1], body))
            if not (is_part or any(is_free_in(found[-1], name) for name in bound_names(listed))):
                break
            body = replace(body, start=found.pop().start)
        found.append(replace(body, end=listed.end))
    return found


def _goes_on(listed: Span, piece: Span, body: Span) -> bool:
    """Whether the piece belongs to the list after a quantifier, as a name or as a condition."""
    name = bound_name(cut(piece, f"{SUCH_THAT}|{FOR_ALL}")[0])
    if name and (piece.match(NAME) or mentions(body, canonical(name.tidy))):
        return not re.search(_CLOSING, str(piece), re.I) or not cut(piece, _CLOSING)[0].match(f".*(?:{RELATION}).*")
    is_condition = re.search(SUCH_THAT, str(replace(listed, end=piece.start)), re.I) or not has_words(piece)
    return bool(is_condition) and any(mentions(piece, name) for name in bound_names(listed))


def is_predicate(piece: Span, scope: Scope) -> bool:
    """As the second piece of `f is convex and L-smooth` is."""
    if re.match(rf"\s*(?:{VERB})", str(piece), re.I):
        return True
    text = masked(cut(piece, r"\bwith\b", 1)[0])
    words = (
        word
        for word in re.findall(r"(?<![\\\w])[^\W\d_]{4,}|\b(?:PL|PS?D)\b|C\^?[{12²]", text)
        if word not in FUNCTIONS
    )
    is_worded = any(word not in GREEK_NAMES and word not in scope for word in words)
    return (
        is_worded
        and not re.search(rf"{VERB}|{RELATED.removesuffix('|' + IN)}|∈", text, re.I)
        and not re.search(r"\S\s+in\s+(?!C\^)", text)
    )


def _under(subject: Span, predicate: Span) -> Span:
    """The clause of an earlier subject and this predicate, with what stands between them blanked out."""
    verb = "" if re.match(rf"\s*(?:{VERB})", str(predicate), re.I) else "is"
    gap = verb.ljust(predicate.start - subject.end)
    text = predicate.text[: subject.end] + gap + predicate.text[predicate.start :]
    return replace(predicate, text=text, start=subject.start)


def _with_its_sign(piece: Span) -> Iterator[Span]:
    """`f is smooth with constant L > 0` says two things."""
    constant = cut(piece, _CONSTANT, 1)[1:]
    if constant and not re.search(FOR_ALL, str(piece), re.I) and len(sides := cut(constant[0], RELATION, 1)) > 1:
        yield replace(piece, end=sides[0].end)
        piece = constant[0]
    yield piece
