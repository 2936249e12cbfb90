"""Lines of a statement that stand for others: several definitions in one `let`, and a `let` that only assumes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from symgd.proofs.splitting import AND, FAMILY, IN, NAME, cut, masked, mentions
from symgd.syntax.names import canonical
from symgd.syntax.proofs.clauses import flat
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import Line, Span

_ARGMIN = (
    rf"(\S+?)\s*(?::?=|{IN})\s*(?:\\(?:operatorname|mathrm)\*?\{{)?\\?arg\s*(?:\\[,;!])?\s*\\?min\}}?(?:\\limits)?"
    rf"(?:_(\w)|_\{{\s*(\\?\w+)\s*(?:(?:{IN})((?:[^{{}}]|\{{[^{{}}]*\}})+))?\}})?\s*([^\W_]+)(?:\((\\?\w+)\))?"
)
_MEAN = (
    r"(?P<name>f)(?P<place>\(\w\))?:?=(?:\(?1/?(?P<share>[a-zN])\)?)?"
    r"sum(?P<index>[ijk])=1(?P<count>[a-zN])(?P<stem>[A-Za-z])(?P=index)(?P<again>\(\w\))?"
)
_FOR_SOME_CONSTANT = rf"((?:grad )?\S+ (?:is|has) (.+?)),? for some (({NAME})\s*(?:>=?|≥|\\geq?)\s*[\d.]+)"
_PHRASES = {
    r"(\S+) has (?:an?|the) (?:global )?minimi[sz]er (\S+)": "{2} minimizes {1}",
    r"(\S+) (?:attains its minimum at|is minimi[sz]ed (?:at|by)) (\S+)": "{2} minimizes {1}",
    r"(\S+) is an? (?:stationary|critical) point of (\S+)": "grad {2}({1}) = 0",
    r"\\?inf (\w+)\s*>\s*-\s*(?:oo|∞|\\infty|inf)": "{1} is bounded below",
    rf"{FAMILY} (?:are|is)(?: all)? (.+)": "each {1}_i is {4}",
}
_TAKEN = rf"\S+\s*(?:{IN})\s*(?:subgrad|∂|\\partial).*"
_DEFINITION = r"\s*[^\s=<>!]+(?:\s*[-+]\s*\w\})?\s*:?=[^=].*"


def in_words(part: Span) -> list[Span]:
    """An assumed clause, in the spelling that the reader looks for."""
    if (found := part.match(_ARGMIN)) and (found[2] or found[3]).tidy == found[6].tidy:
        return [worded(part, f"{found[1].tidy} minimizes {found[5].tidy}" + f" on {found[4].tidy}" * bool(found[4]))]
    if (found := part.match(_FOR_SOME_CONSTANT)) and mentions(found[2], canonical(found[4].tidy)):
        return [found[1], found[3]]
    if mean := re.fullmatch(
        _MEAN, re.sub(r"\\(?:[dt]?frac|limits)|[\s{}*^_\\]", "", str(part).replace("Σ", "sum").replace("∑", "sum"))
    ):
        kind, count = "mean" if mean["share"] else "sum", mean["count"]
        if mean["share"] in (None, count) and mean["place"] == mean["again"] and (mean["place"] or mean["stem"] == "f"):
            return [worded(part, f"{mean['name']} is the {kind} of {mean['stem']}_1, ..., {mean['stem']}_{count}")]
    for pattern, wording in _PHRASES.items():
        if found := part.match(pattern):
            return [worded(part, wording.format(*(group.tidy for group in found)))]
    return [part]


def as_an_equation(body: Span) -> Span:
    return replace(body, text=body.text.replace(":=", " ="))


def apart(line: Line) -> list[Line]:
    """`let a = 1, b = 2` as two lines. What follows `where` or `with` comes first."""
    if line.kind != "let" or re.search(r"\bfor\b|∀|\\forall", str(line.body)):
        return [replace(line, kind="take") if line.kind == "let" and line.body.match(_TAKEN) else line]
    groups = [list(filter(None, cut(group, f"[,;]|{AND}"))) for group in cut(line.body, r"\b(?:where|with)\b", 1)]
    parts = [part for group in reversed(groups) for part in group]
    if not (parts[1:] and all(re.fullmatch(_DEFINITION, masked(part)) or part.match(_TAKEN) for part in parts)):
        parts = [line.body]
    return [replace(line, body=part, kind="take" if part.match(_TAKEN) else "let") for part in parts]


def assuming(line: Line, declared: set[str]) -> Iterator[Line]:
    """`let xs = argmin f`, `let xs minimize f` and `let C be a convex set` define nothing, but may declare."""
    if line.kind in ("points", "scalars") and (run := line.body.match(FAMILY)) and run[1].tidy == run[2].tidy:
        yield Line("sequences" if line.kind == "points" else "scalar sequences", run[1], line.reason)
        if not (count := flat(run[3])).isdigit():
            yield from (Line("integers", worded(run[3], count)), Line("assume", worded(run[3], f"{count} >= 1")))
        return
    if line.kind == "assume" and line.body.match(rf"(?=\w_t\b){_TAKEN}for all t") and line.body.tidy[0] not in declared:
        yield replace(line, kind="take")
        return
    found = line.body.match(r"([^=]+?) (?:be|(m(?:in|ax)imi[sz]e)) (.+)") if line.kind == "let" else None
    if not found:
        yield replace(line, kind="assume") if line.kind == "let" and in_words(line.body) != [line.body] else line
        return
    subject, verb, rest = found[1:]
    noun = rest.match(r".*\b(?:(sets?)|functions?)")
    for name in cut(subject, f",|{AND}") if noun else ():
        if noun and name.tidy not in ("f", *declared) and name.match(r"\w+"):
            if not noun[1] and not re.search("smooth|differentiable", str(rest)):
                raise name.error(
                    f"say `functions {name.tidy}` if it is differentiable, or `nonsmooth functions {name.tidy}`"
                )
            yield Line("sets" if noun[1] else "functions", name)
    is_plural = len(cut(subject, f",|{AND}")) > 1
    verb_used = f"{verb.tidy}s" if verb else "are" if is_plural else "is"
    yield replace(line, kind="assume", body=worded(line.body, f"{subject.tidy} {verb_used} {rest.tidy}"))
