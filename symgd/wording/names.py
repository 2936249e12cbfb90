"""Names in a claim that a reader could take for numbers, as in "pi > 2" for a variable called pi."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import fields, is_dataclass

from symgd.core.errors import InputError
from symgd.core.function import Data
from symgd.core.terms import PI, E, Term, natural, subterms
from symgd.wording.text import Text, joined, say

_CONSTANTS = ("e", "pi", "π", "oo", "inf", "infinity")
_SUBSCRIPTS = re.compile("(?<=.)[₀-₉]")


def about_names(claim: object) -> Text:
    """ " (pi is a name here, not a number)", or nothing. It is an error if the two would be printed alike."""
    terms = _terms(claim)
    doubtful = sorted(filter(_looks_like_a_number, frozenset().union(*(t.free for t in terms))), key=natural)
    for name, number in (("e", E), ("pi", PI)):
        # A term that holds the name prints the number in another way.
        if name in doubtful and number in subterms(*(t for t in terms if name not in t.free)):
            raise InputError(f"a certificate cannot state the name {name!r} beside the number of that name; rename it")
    verb = "is a name here, not a number" if len(doubtful) == 1 else "are names here, not numbers"
    return say(" ({} {})", joined(", ", doubtful), verb) if doubtful else Text()


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).removeprefix("\\").lower()


def _looks_like_a_number(name: str) -> bool:
    """Also for x² and ½, whose raised digits and fractions count as letters."""
    return _plain(name) in _CONSTANTS or any(unicodedata.category(c) == "No" for c in _SUBSCRIPTS.sub("", name))


def _terms(claim: object) -> list[Term]:
    found, seen, stack = [], set(), [claim]
    while stack:
        if id(part := stack.pop()) not in seen:
            seen.add(id(part))
            if isinstance(part, Term):
                found.append(part)
            elif isinstance(part, tuple | frozenset):
                stack += part
            elif is_dataclass(part) and not isinstance(part, Data):
                stack += (getattr(part, field.name) for field in fields(part))
    return found
