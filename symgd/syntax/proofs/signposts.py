"""The words that give a proof its shape: its directions, its cases, and what it supposes for a contradiction."""

from __future__ import annotations

import re
from typing import NamedTuple

from symgd.syntax.proofs.labels import KEY
from symgd.syntax.proofs.spans import Span

SIGNPOSTS = ("part", "case", "otherwise", "join", "deny", "absurd", "base", "aim", "pause")
"""A direction or another part of the goal, a case, the last case, the end of the cases, a supposition that is to be
refuted, its refutation, the base case of an induction, what is to be shown next, and words that only end a chain."""

FORWARD = r"==?>|[⇒⟹→]|->|\\(?:implies|Rightarrow|Longrightarrow|to|rightarrow)|only\s+if|forwards?|necessity"
BACKWARD = r"<==?|[⇐⟸←]|<-|\\(?:impliedby|Leftarrow|Longleftarrow|leftarrow)|if|backwards?|sufficiency"
_OTHER_WAY = (
    r"conversely|(?:(?:for|in) )?the (?:converse|(?:other|reverse|opposite) (?:direction|implication))"
    r"|converse|(?:other|reverse) direction"
)
_TOPIC = (
    r"(?:(?:for|to (?:show|prove|see)) )?(?:the )?(?:existence|uniqueness|attainment|(?:upper|lower) bound(?=\s*[:.])"
    r"|(?:forward|backward|first|second) (?:direction|implication|part|claim))"
)
_PART = rf"[(\[]\s*(?:{FORWARD}|{BACKWARD})\s*[)\]]|(?:{FORWARD}|{BACKWARD})(?=\s*:)|⇐|(?:{_OTHER_WAY}|{_TOPIC})\b"
_JOIN = r"in (?:either|both|all|each|every|any)(?: (?:the|two|three))* cases?|either way|combining the cases"
_FOR_ABSURDITY = (
    r"(?:for|by(?: way of)?|towards?|(?:in order )?to (?:get|reach|obtain|derive))(?: the sake of)?"
    r"(?: a)? contradiction|(?:to|on) the contrary"
)
_BASE = r"(?:(?:for )?the )?base(?: case|(?=\s*:))"
_PLAIN = r"(?:(?:this|it) )?(?:is )?(?:trivial|clear|obvious|immediate|holds(?: trivially| with equality)?)"
_ONWARD = (
    r"(?:(?:for )?the )?induct(?:ion|ive) step"
    r"|(?:suppose|assume)(?: that)? (?:it|this|the (?:claim|statement|bound|result)) (?:holds|is true) for \w"
)
_DONE = r"there is nothing to (?:prove|show)|we are done|(?:this|which) (?:completes|finishes|ends) the proof"
_AIM = r"(?:we (?:(?:need|want|have) to|must|will|now)|it (?:remains|suffices|is enough) to) (?:show|prove|check)"
_SUPPOSE = r"(?:suppose|assume)"
_NOT_SO = (
    r"not|otherwise|the (?:contrary|opposite)|(?:that )?(?:this|it|the claim) (?:is (?:false|not (?:so|true))|fails)"
)
_ABSURD = (
    r"(?:(?:(?:which|this|that) (?:is|gives) |we (?:get|have|reach) )?(?:an? )?(?:contradiction|absurd|impossible)"
    r"(?: (?:to|with|of|by|since|because|as) (.+))?|(?:(?:which|this|that) )?contradict(?:s|ing) (.+)|[⊥↯])[.!]?"
)
_BREAK = re.compile(
    r"(?<![.\s]\w\.\w)(?<!\.)\.\s+(?=[^\s.])|[,;:]\s*(?=(?:then|so(?!\s+that)|hence|thus|therefore)\b)|:\s*$"
    r"|(?:[,;]\s*(?:and\s+)?|\s+and\s+)(?=(?:choose|take|pick|let|set|put|define|suppose|assume)\s)",
    re.I,
)


class Signpost(NamedTuple):
    kind: str
    body: Span
    rest: Span
    """What follows on the same line."""


def first_sentence(span: Span) -> tuple[Span, Span]:
    """As in `Fix x. Then ...`. The `then` of a condition that began with `if` ends nothing."""
    text = str(span)
    for found in _BREAK.finditer(text):
        if found[0][0] == "." or not re.search(r"\bif\b", text[: found.start()], re.I):
            return span.part(0, found.start()), span.part(found.end())
    return span, span.part(len(text))


def conclusion(step: Span) -> tuple[Span, Span] | None:
    """A step, and what the same row goes on to draw from it, as in `z in C, so C is convex`."""
    found = step.match(
        r"((?:(?!\bif\b).)+?)[.;,] (?:and )?((?:so(?! that)|hence|thus|therefore|which (?:shows|proves))\b.+)"
    )
    return (found[1], found[2]) if found else None


def signpost(line: Span) -> Signpost | None:
    """The one that opens the line."""
    nothing = line.part(0, 0)
    if found := line.match(rf"({_PART})\s*[:,.]?(.*)"):
        return Signpost("part", found[1], found[2])
    if found := line.match(rf"{_BASE}\s*[:,.]?\s*(?:\(?(?:for )?(\w\s*=\s*\d+)\)?(?:\s*[:,.]|$))?(.*)"):
        return Signpost("base", found[1], nothing if found[2].match(_PLAIN) else found[2])
    if found := line.match(rf"({_ONWARD})\s*(?:[:,.](.*))?|({_DONE})"):
        return Signpost("pause", found[1] or found[3], found[2])
    if found := first_sentence(line)[0].match(rf"(?:{_AIM})(?: that)?\s*:?(.+)"):
        return Signpost("aim", found[1], first_sentence(line)[1])
    if found := line.match(r"for (?:all|any|every|each) ([^:]+?)(?::|,? we have:?)"):
        return Signpost("fix", found[1], nothing)
    if found := line.match(rf"({_JOIN})\b\s*[:,]?(.*)"):
        return Signpost("join", found[1], found[2])
    if found := line.match(r"(otherwise|else|if not)\b\s*[:,]?(.*)"):
        return Signpost("otherwise", found[1], found[2])
    if found := line.match(rf"(?:in (?:the )?)?case\b\s*(?:\(?(?-i:{KEY})\)?\s*[:.](?!\d)(?=\s*\S)|\d+ (?=\())?(.*)"):
        return _case(found[1])
    if found := line.match(r"(?:if|when) ([^:]+):"):
        return Signpost("case", found[1], nothing)
    first, rest = first_sentence(line)
    if found := first.match(rf"(?:(?:proof|we argue|we proceed|arguing) )?(?:{_FOR_ABSURDITY})\s*[:,]?(.*)"):
        said = found[1].match(rf"{_SUPPOSE}(?: that)? (.+)")
        return _denial(said[1] if said else found[1], line, rest)
    if found := first.match(rf"{_SUPPOSE},? (?:{_FOR_ABSURDITY}),?(?: that)?(.*)"):
        return _denial(found[1], line, rest)
    if found := first.match(rf"{_SUPPOSE}(?: that)? (.+?),? (?:{_FOR_ABSURDITY})"):
        return _denial(found[1], line, rest)
    if found := first.match(rf"{_SUPPOSE} (?:{_NOT_SO})(?:[,:]\s*(?:so(?: that)?|that is|i\.e\.)?,?(.*))?"):
        return Signpost("deny", nothing, found[1] or rest) if rest else _denial(found[1], line, rest)
    return None


def _case(words: Span) -> Signpost:
    condition, rest = first_sentence(words)
    if found := condition.match(r"([^:]+):(.*)"):
        condition, rest = found[1], words.part(found[1].end + 1 - words.start)
    if found := condition.match(r"\(([^()]*(?:\([^()]*\)[^()]*)*)\)|(?:if|when|where|suppose|assume)(?: that)? (.+)"):
        condition = found[1] or found[2]
    return Signpost("otherwise" if condition.match("otherwise|else") else "case", condition, rest)


def _denial(supposed: Span, line: Span, rest: Span) -> Signpost:
    return Signpost("deny", line.part(0, 0) if not supposed or supposed.match(_NOT_SO) else supposed, rest)


def absurdity(line: Span) -> tuple[Span, Span, Span] | None:
    """For a line that ends in a contradiction: what comes before it, its words, and what it contradicts."""
    if not re.search(r"contradict|absurd|impossible|[⊥↯]", str(line), re.I):
        return None
    found = line.match(rf"()(?:but )?({_ABSURD})") or line.match(rf"(.+?)(?:[,;.]| -+) (?:but |and |so )?({_ABSURD})")
    return (found[1], found[2], found[3] or found[4]) if found else None
