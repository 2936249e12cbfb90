"""Sentences that bring names into a proof, such as `let x, y be points of C and a in [0, 1]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgd.syntax.proofs.spans import Span

_NAME = (
    r"(?!(?:in|be|is|are|and|with|such)\b)(?:\\(?:mathbf|boldsymbol|bm|vec)\s*\{?)?\\?[^\W\d_]+\d*(?:_\{?\w+\}?)?\}?\*?"
)
_ANY = r"(?:(?:an?|any|some|two|three|both|arbitrary|fixed|given|another) )*"
_IN = r"(?:in|∈|\\in)(?![a-z])"
_RELATION = r"(?:[<>≤≥≠]|!=|\\(?:[lgn]eq?|[lg]t)(?![a-z]))"
_SUCH_THAT = r"\b(?:with|such that|so that|satisfying|where|for which)\b|s\.t\."
_NOUNS = {
    "point": r"points?|vectors?|directions?|elements?",
    "whole": r"integers?|(?:whole|natural) numbers?|index|indices",
    "real": r"(?:real )?numbers?|scalars?|reals?|constants?",
}
_SPACES = {
    "point": r"(?:R|ℝ|\\R|\\mathbb\s*\{?R\}?)(?:\^\{?[a-z]\}?|[ᵈⁿ])",
    "real": r"R|ℝ|\\R|\\mathbb\s*\{?R\}?",
    "whole": r"N|ℕ|\\N|\\mathbb\s*\{?N\}?",
}
_ADJECTIVES = {"unit": "||{}|| = 1", "non-?zero": "{} != 0", "positive": "{} > 0", "non-?negative": "{} >= 0"}
_KIND = rf"((?:{'|'.join(_ADJECTIVES)}|distinct|different)\b)?\s*({'|'.join(_NOUNS.values())})?"
_FIXES = (
    rf"{_ANY}(?:{_KIND} )?{_NAME}(?:\s*(?:,|\band\b)\s*{_NAME})*"
    rf"(?:\s*(?:\b(?:be|are|is|minimi[sz]es?|arbitrary)\b|{_IN}|{_RELATION}|{_SUCH_THAT}).*)?|[\d.-]+\s*{_RELATION}.*"
)


@dataclass(frozen=True)
class Fixed:
    name: Span
    sort: str = ""
    """If the words say."""
    conditions: tuple[Span, ...] = ()
    likely: str = ""
    """The sort that its condition suggests."""


def is_fixing(body: Span) -> bool:
    """For what follows `let` or `take`, as opposed to a definition, a subgradient, or the point of Taylor's theorem."""
    return bool(body.match(_FIXES)) and not re.search(r"subgrad|subdiff|∂|\\partial|\bbetween\b", str(body), re.I)


def looks_like_a_point(name: str) -> bool:
    return (name[0] in "xyzuvwhgpqd" and not name[1:].isalpha()) or name in ("xs", "ws", "theta")


def worded(place: Span, text: str) -> Span:
    """The same thing in other words. An error in them points near the place."""
    return replace(place, text=" " * place.start + text, end=place.start + len(text))


def fixings(body: Span) -> tuple[list[Fixed], Span | None]:
    """Each name, and what is said of them all after `with` or `such that`."""
    found = body.match(rf"(.+?),?\s*(?:{_SUCH_THAT})(.+)")
    fixed: list[Fixed] = []
    for group in _groups(found[1] if found else body):
        *bare, last = group
        own, is_distinct = _item(last, last), bool(re.search(r"\b(?:distinct|different)\b", str(last) + str(group[0])))
        # In `x, y and a in [0, 1]`, the interval is for a alone.
        is_apart = bool(bare) and own.likely == "real" and "and" in last.text[bare[-1].end : last.start]
        is_apart = is_apart and all(item.tidy[0] in "xyzuvw" for item in bare)
        others = [_item(item, item if is_apart else last) for item in bare]
        others = [replace(other, sort=other.sort or others[0].sort) for other in others]
        own = replace(own, sort=own.sort or (others[0].sort if others and not is_apart else ""))
        apart = [worded(last, f"{other.name.tidy} != {own.name.tidy}") for other in others if is_distinct]
        fixed += [*others, replace(own, conditions=(*own.conditions, *apart))]
    return fixed, found[2] if found else None


def _groups(head: Span) -> Iterator[list[Span]]:
    """Names that share what is said after the last of them."""
    text, start, group = str(head), 0, []
    for found in re.finditer(r"(?:[,;]\s*(?:and\b)?|\band\b)(?:\s*(?:let|fix|take)\b)?|$", text):
        piece = text[start : found.start()]
        if piece.strip() and len(re.findall(r"[(\[{]", piece)) == len(re.findall(r"[)\]}]", piece)):
            group.append(item := head.part(start, found.start()))
            start = found.end()
            if not item.match(rf"{_ANY}(?:{_KIND} )?{_NAME}") or not found[0]:
                yield group
                group = []
    if group or text[start:].strip():
        raise head.error("names are expected here, as in fix x, y and a in [0, 1]")


def _item(item: Span, shared: Span) -> Fixed:
    """The name in the item, with what the shared item says of its own."""
    if between := item.match(rf"[\d.-]+\s*{_RELATION}=?\s*({_NAME})(?:\s*{_RELATION}.*)?"):
        return Fixed(between[1], "", (item,), "real")
    own, said = (part.match(rf"{_ANY}(?:{_KIND} )?({_NAME})(?!\w)(.*)") for part in (item, shared))
    if not own or not said:
        raise item.error("a name is expected here, as in fix x, y and a in [0, 1]")
    name, rest = own[3], said[4]
    kind = rest.match(rf"(?:(?:be|are|is)\b\s*)?{_ANY}{_KIND}(?:\s*\b(?:arbitrary|fixed|given)\b)?(?!\w)(.*)")
    adjectives, nouns = [own[1], said[1]], [own[2], said[2]]
    if kind:
        adjectives, nouns, rest = [*adjectives, kind[1]], [*nouns, kind[2]], kind[3]
    sort = next((sort for sort, words in _NOUNS.items() if any(noun.match(words) for noun in nouns)), "")
    texts = [text.format(name.tidy) for word, text in _ADJECTIVES.items() if any(a.match(word) for a in adjectives)]
    likely = "real" if any(">" in text for text in texts) else ""
    if inside := rest.match(rf"(?:{_IN}|of\b|from\b)(.+)"):
        space = next((sort for sort, words in _SPACES.items() if re.fullmatch(words, inside[1].tidy)), "")
        sort, likely = sort or space, "real" if inside[1].tidy[0] in "([" else "whole" if ".." in str(rest) else "point"
        texts += [] if space else [f"{name.tidy} in {inside[1].tidy}"]
    elif rest.match(rf"{_RELATION}.+"):
        texts, likely = [*texts, f"{name.tidy} {rest.tidy}"], "" if rest.match(r"(?:!=|≠|\\ne).*") else "real"
    elif best := rest.match(r"(?:(?:the|global) )*minimi[sz]e(?:rs?|s)?(?: of)?(.*)"):
        sort, texts = "point", [*texts, f"{name.tidy} minimizes {best[1].tidy or 'f'}"]
    elif rest:
        article = re.search(r"\ban? ", str(said[4]))
        texts.append(f"{name.tidy} is {article[0] if article else ''}{rest.tidy}")
    return Fixed(name, sort, tuple(worded(shared, text) for text in texts), likely)
