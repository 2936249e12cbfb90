"""Lines of a statement that stand for others: several definitions in one `let`, and a `let` that only assumes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from symgd.proofs.splitting import AND, IN, cut, masked
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import Line, Span

_ARGMIN = (
    rf"(\S+?)\s*(?::?=|{IN})\s*(?:\\(?:operatorname|mathrm)\*?\{{)?\\?arg\s*(?:\\[,;!])?\s*\\?min\}}?(?:\\limits)?"
    rf"(?:_(\w)|_\{{\s*(\\?\w+)\s*(?:(?:{IN})((?:[^{{}}]|\{{[^{{}}]*\}})+))?\}})?\s*([^\W_]+)(?:\((\\?\w+)\))?"
)
_DEFINITION = r"\s*[^\s=<>!]+(?:\s*[-+]\s*\w\})?\s*:?=[^=].*"


def in_words(part: Span) -> Span:
    """`xs = argmin_{x in C} f(x)` as `xs minimizes f on C`."""
    if (found := part.match(_ARGMIN)) and (found[2] or found[3]).tidy == found[6].tidy:
        return worded(part, f"{found[1].tidy} minimizes {found[5].tidy}" + f" on {found[4].tidy}" * bool(found[4]))
    return part


def as_an_equation(body: Span) -> Span:
    return replace(body, text=body.text.replace(":=", " ="))


def apart(line: Line) -> list[Line]:
    """`let a = 1, b = 2` as two lines. What follows `where` or `with` comes first."""
    if line.kind != "let" or re.search(r"\bfor\b|∀|\\forall", str(line.body)):
        return [line]
    groups = [list(filter(None, cut(group, f"[,;]|{AND}"))) for group in cut(line.body, r"\b(?:where|with)\b", 1)]
    parts = [part for group in reversed(groups) for part in group]
    is_list = parts[1:] and all(re.fullmatch(_DEFINITION, masked(part)) for part in parts)
    return [replace(line, body=part) for part in parts] if is_list else [line]


def assuming(line: Line, declared: set[str]) -> Iterator[Line]:
    """`let xs = argmin f`, `let xs minimize f` and `let C be a convex set` define nothing, but may declare."""
    found = line.body.match(r"([^=]+?) (?:be|(m(?:in|ax)imi[sz]e)) (.+)") if line.kind == "let" else None
    if not found:
        yield replace(line, kind="assume") if line.kind == "let" and in_words(line.body) != line.body else line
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
