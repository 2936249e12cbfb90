"""The lines `allow` and `forbid`: which of the standard facts a proof may use.

What the statement itself assumes, defines or gives may always be used, and so may algebra.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from symgd.search.gram.barring import Kind
from symgd.syntax.proofs.lines import Line, Span

CHORD, TANGENT, HESSIAN = "chord", "tangent", "hessian"
DEFINITIONS = (CHORD, TANGENT, HESSIAN)
"""The three ways to say that a function is convex, or smooth."""

_CONVEXITY, _SMOOTHNESS = r"(?:strong(?:ly)? )?convex(?:ity)?", r"smooth(?:ness)?"
_NOUN = r"(?: (?:definition|inequality|condition|characteri[sz]ation|test|criterion|form|bound))?"
_WAYS = {
    CHORD: r"chords?|secants?|zero(?:th)?[\s-]order",
    TANGENT: r"tangents?(?: line| plane)?|first[\s-]order|(?:sub)?gradient(?= inequality)",
    HESSIAN: r"hessian|second[\s-]order",
}
_FACTS: dict[str, set[Kind]] = {
    _CONVEXITY: {(way, -1) for way in DEFINITIONS},
    _SMOOTHNESS: {(way, 1) for way in DEFINITIONS},
    rf"definition of {_CONVEXITY}": {(CHORD, -1)},
    rf"definition of {_SMOOTHNESS}|(?:quadratic )?upper bound|descent lemma": {(TANGENT, 1)},
    r"quadratic lower bound": {(TANGENT, -1)},
    **{
        rf"(?:{words}){_NOUN}(?: (?:of |for )?{_CONVEXITY})?|{_CONVEXITY} (?:by|from) (?:the )?(?:{words})": {(way, -1)}
        for way, words in _WAYS.items()
    },
    **{rf"(?:{words}){_NOUN} (?:of |for )?{_SMOOTHNESS}": {(way, 1)} for way, words in _WAYS.items()},
    r"lipschitz(?: continuity)?(?: (?:of the )?gradient)?": {("lipschitz", 1), ("spectrum", 0)},
    r"co\W?coercivity|interpolation": {("interpolation", 0), ("quadratic", 0), ("gap", 1)},
    r"minimality|optimality": {("minimum", 0), ("valley", 0)},
    r"taylor(?:'s)?(?: theorem)?": {("taylor", 0), ("segment", 0)},
    r"cauchy\W+schwart?z(?: inequality)?": {("cauchy", 0)},
    r"triangle(?: inequality)?": {("triangle", 0)},
    r"algebra|nothing(?: else)?|(?:assumptions?|definitions?|givens?)": set(),
}
_EVERY = frozenset[Kind]().union(*_FACTS.values())
_ADVICE = (
    "the facts are convexity and smoothness, or only their chord, tangent or Hessian form, Lipschitz gradient, "
    "co-coercivity, minimality, Taylor, Cauchy-Schwarz, triangle inequality and algebra"
)


def barred_by(lines: Sequence[Line]) -> frozenset[Kind]:
    """With an `allow` line, all that no such line names. And all that a `forbid` line names."""
    named: dict[str, set[Kind]] = {}
    for line in (line for line in lines if line.kind in ("allow", "forbid")):
        words = line.body if line.reason is None else line.body.part(0, line.reason.end - line.body.start)
        if not (items := list(words.split(r"[,;]|\b(?:and|or)\b"))):
            raise words.error(f"facts are expected after {line.kind}: {_ADVICE}")
        named.setdefault(line.kind, set()).update(kind for item in items for kind in _named(item, line.kind))
    return _EVERY - named.get("allow", _EVERY) | named.get("forbid", set())


def is_barred(definition: str, claim: Span, barred: frozenset[Kind]) -> bool:
    """Whether steps may not show convexity or smoothness this way. With no way allowed, the goal's own is left."""
    side = 1 if re.search("smooth", str(claim), re.I) else -1
    ways = {(way, side) for way in DEFINITIONS}
    return (definition.lower(), side) in barred if definition.lower() in DEFINITIONS else bool(ways & barred)


def _named(item: Span, keyword: str) -> set[Kind]:
    for words, kinds in _FACTS.items():
        if item.match(rf"(?:the )?(?:{words})") and (kinds or keyword == "allow"):
            return kinds
    raise item.error(f"{item.tidy} is not a fact that a statement can {keyword}: {_ADVICE}")
