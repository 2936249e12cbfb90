"""A yes or a no, among the words that people put around it."""

from __future__ import annotations

import re

from symgd.answers.typed import unexplained, unwrapped
from symgd.core.errors import AmbiguousInput, ParseError

_SUBJECT = r"(?:(?:it|f|the\s+function)(?:\s+is|'s)\s+)?"
_NOT = r"(?:not\s+|non-?)"
_VERDICT = re.compile(
    rf"[\W_]*(?:(?:(?P<label>convex|smooth)\s*[:?=]\s*)?(?P<word>yes|true|no|false)"
    rf"|{_SUBJECT}(?P<negation>{_NOT})?(?P<property>convex|smooth))\b[*_]*",
    re.IGNORECASE,
)
_NO = rf"\b(?:no\b(?![ -]*[^\W\d]{{3}})|false\b|(?:{_NOT}|isn't\s+)(?:convex|smooth|true)\b)"
_YES = r"\b(?:yes|(?<!not )true|(?:is|it's)\s+smooth|(?<!not )(?<!non-)(?<!n't )convex)\b"
_OTHER_WORD = (
    r" +(?!(?:because|since|for|take|try|with|from|between|not|the|and|but|everywhere|it's)\b)[a-z]{3,}\b(?!\s*[(=])"
)
"""After no, convex or smooth, it makes them part of a phrase that may mean the opposite: no idea, convex nowhere."""
_QUALIFIED = re.compile(
    r"\b(?:only|except|unless|iff?|when|whenever|where|provided|assuming|long as|but|however|(?:al)?though|locally|near"
    r"|partly|sometimes|first|wrong|fails?"
    r"|(?:for|on|in|at)(?! (?:(?:all|every|any) (?:\w(?:, ?\w)*|points?)|(?:all of )?[Rℝ]\^?\w?)\W*$))\b",
    re.IGNORECASE,
)
"""After a yes, these may take part of it back: yes for x > 0, but not yes for all x."""


def yes_or_no(text: str) -> tuple[bool, str, str]:
    """The verdict, what follows it, and the property that it names, if any."""
    text = unwrapped(text)
    if (found := _VERDICT.match(text)) is None:
        raise ParseError("begin with yes or no", text, 0)
    rest = text[found.end() :]
    word = (found["word"] or "").lower()
    yes = word in ("yes", "true") if word else not found["negation"]
    is_phrase = word in ("no", "") and re.match(_OTHER_WORD, rest, re.IGNORECASE)
    if (
        is_phrase
        or re.match(r"\s*\?", rest)
        or re.search(_NO if yes else _YES, unexplained(f". {rest}"), re.IGNORECASE)
    ):
        raise AmbiguousInput("say either yes or no", text, 0)
    if yes and (doubt := _QUALIFIED.search(unexplained(f". {rest}"))):
        raise AmbiguousInput(f"'{doubt[0]}' may limit the yes: say just yes or no, and give any reason after 'because'")
    rest = re.sub(rf"^[\s,.:]*{_SUBJECT}{_NOT}(?:convex|smooth)\b", "", rest, flags=re.IGNORECASE)
    # A dash before a number is kept, since it may be a minus sign.
    rest = re.sub(r"^(?:[\s,;:!'\"]|\.(?!\d)|[-–—]\s+(?![\s\d.]))+", "", rest)
    return yes, rest, (found["label"] or found["property"] or "").lower()
