"""What people type around a formula: quotes, labels, line breaks and a few words."""

from __future__ import annotations

import re
from itertools import pairwise

from symgd.core.errors import AmbiguousInput, ParseError
from symgd.core.terms import Term
from symgd.syntax.explicit import Reader, Table
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.parsing import parse_list

_QUOTES = str.maketrans(dict.fromkeys("‘’′", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("\u200b\ufeff"))
_WRAPPERS = (("**", "**"), ('"', '"'), ("'", "'"), ("`", "`"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_LABEL = re.compile(r"[^\d\s\[({=<>!≤≥≈:-][^=<>!≤≥≈:\n]{0,60}?\s*(?::=|=|≈|:|\\approx)(?!=)\s*")
_DERIVATIVE = re.compile(
    r"(?:\b(?:diff|derivative|grad|gradient|hess|hessian|jacobian)\s*[({\[]|\b(?:grad|hess)\s+f\b|∂|∇|\\partial|\\nabla"
    r"|\bd(?:\^?\d|²)?f?\s*/\s*d\w|\\d?frac\s*\{\s*d\b|\bf'|\)'+$)",
    re.IGNORECASE,
)
_WORKING = re.compile(r"[=\n:→⇒≈]|->|\\to|\b(?:is|are|equals|gives|so)\b", re.IGNORECASE)
_VERDICT = re.compile(r"[\W_]*(?:(yes|true)|no|false)\b[*_]*", re.IGNORECASE)
_FILLER = re.compile(
    r"\b(?:e\.g\.|(?:for\s+(?:example|instance)|for|at|the|points?|take|try|with|it|fails|from|start|between|chord"
    r"|witness|counterexample)\b)|:",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(\\?[^\W\d][\w{}^]*(?:\(\d+\)\}?)?|\([^\W\d]\w*(?:,\s*[^\W\d]\w*)+\))\s*(?:=|≈)")


def unwrapped(text: str) -> str:
    """An answer without the quotes, emphasis and full stop around it."""
    text = text.translate(_QUOTES).strip()
    text = text.removesuffix(".") if not text.endswith("..") else text
    for opener, closer in _WRAPPERS * 2:
        inside = text[len(opener) : -len(closer)]
        if inside and text.startswith(opener) and text.endswith(closer) and closer not in inside.strip(closer):
            text = inside.strip()
    return text


def bare(text: str) -> str:
    """One value, without a label before it.

    >>> bare("“f’(x) = 2x”")
    '2x'
    """
    text = unwrapped(text).removeprefix("=").removeprefix("≈").strip()
    return unwrapped(text[label.end() :]) if (label := _LABEL.match(text)) else text


def one_line(text: str) -> str:
    """Lines joined, where no break could stand for a comma."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    for above, below in pairwise(lines):
        if not re.search(r"(?:[-+−*/,;(\[]|\\\\|\\begin\{\w+\})$", above) and not re.match(r"[+*/,;)\]]|\\end", below):
            raise AmbiguousInput(
                "these lines may be one formula or several: write one line, with commas between entries", below, 0
            )
    return " ".join(lines)


def asks_for_a_derivative(text: str) -> bool:
    """Whether an answer is a derivative sign on something, with no result after it."""
    return bool(_DERIVATIVE.search(text)) and not _WORKING.search(text)


def yes_or_no(text: str) -> tuple[bool, str]:
    """The verdict, and what follows it."""
    text = unwrapped(text)
    if (found := _VERDICT.match(text)) is None:
        raise ParseError("begin with yes or no", text, 0)
    rest = text[found.end() :]
    if re.match(r"\W*(?:(?:or|and)\b\W*)?(?:yes|no|true|false)\W*$|\s+(?:idea|clue)\b|\s*\?", rest, re.IGNORECASE):
        raise AmbiguousInput("say either yes or no", text, 0)
    return bool(found[1]), re.sub(r"^(?:[\s,.;:!]*\s[-–—]\s|(?:[\s,;:!]|\.(?!\d))+)", "", rest)


def points(text: str, names: tuple[str, ...]) -> list[tuple[Term, ...]]:
    """Points with one coordinate for each name.

    >>> points("at y = 2, x = 1", ("x", "y")), points("(1, 2) and (3, 4)", ("x", "y"))
    ([(1, 2)], [(1, 2), (3, 4)])
    """
    text = re.sub(r"\band\b|\bto\b|[;\n]", ",", _FILLER.sub(" ", re.sub(r"[$`\"]", "", unwrapped(text))))
    first, *rest = _NAMED.split(text)
    groups = [_numbers(first), *map(_numbers, rest[1::2])]
    labels = [name for label in rest[::2] for name in re.split(r",\s*", label.strip("()"))]
    items = [item for group in groups for item in group]
    flat = [entry for item in items for entry in item]
    size = len(names)
    if not flat or len(flat) % size or (size > 1 and {len(item) for item in items} not in ({1}, {size})):
        raise ParseError(f"a point here is {'one number' if size == 1 else '(' + ', '.join(names) + ')'}")
    found = [tuple(flat[k : k + size]) for k in range(0, len(flat), size)]
    own, given = list(map(canonical, names)), list(map(canonical, labels))
    if size > 1 and len(given) == len(flat):
        orders = [given[k : k + size] for k in range(0, len(flat), size)]
        if any(sorted(order) != sorted(own) for order in orders):
            raise ParseError(f"name the coordinates {', '.join(names)}")
        return [tuple(p[order.index(name)] for name in own) for p, order in zip(found, orders, strict=True)]
    counts = [int(digits[-1]) for label in labels if (digits := re.findall(r"\d{1,6}", label))]
    if counts != sorted(counts):
        raise AmbiguousInput("give the points in order")
    return found


def _numbers(text: str) -> list[list[Term]]:
    """Each number, vector or row in a list."""
    if not (text := ", ".join(part for part in map(str.strip, re.split(r",(?=\s*,)", text)) if part).strip(", ")):
        return []
    reader = Reader(Vocabulary(closed=True))
    items = []
    for value in map(reader.value, parse_list(re.sub(r"(?:,\s*)+,", ",", text), reader.vocabulary)):
        entries = [entry.term for entry in (value.entries if isinstance(value, Table) else (value,))]
        width = value.shape[1] if isinstance(value, Table) and 1 not in value.shape else len(entries)
        items += [entries[k : k + width] for k in range(0, len(entries), width)]
    return items
