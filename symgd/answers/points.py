"""Points as people list them: iterates, examples and witnesses."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import chain

from symgd.answers.labels import Label
from symgd.answers.typed import DECIMAL_COMMA, numbers, outside_brackets, sides, unnumbered, unwrapped
from symgd.core.errors import AmbiguousInput, ParseError
from symgd.core.formula import Formula
from symgd.core.terms import Term
from symgd.syntax.names import canonical

_POINT_NAMES = (*"abpquvwxyz", "theta")
_FILLER = re.compile(
    r"\b(?:e\.g\.|(?:for\s+(?:example|instance)|for|at|the|points?|take|try|with|it|fails|from|start|between|chord"
    r"|witness|counterexample)\b)|:",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(\\?[^\W\d][\w{}^]*(?:\(\d+\)\}?)?|\([^\W\d]\w*(?:,\s*[^\W\d]\w*)+\))\s*(?:=|≈)")
DISAGREEMENT = "the sides of = do not plainly agree: give just the final answer"


@dataclass
class Working:
    """What reading numbers leaves to be tested."""

    numbers: list[Formula] = field(default_factory=list)
    """Each must be defined."""
    stages: list[tuple[Term, Term, str]] = field(default_factory=list)
    """A number, what it is said to equal, and the text that says so."""


def points(
    text: str, names: tuple[str, ...], working: Working, chord: bool = False
) -> tuple[list[tuple[Term, ...]], list[Label]]:
    """Points with one coordinate for each name, and the labels that are no such name.

    The ends of a `chord` may be called x and y, as coordinates are.

    >>> points("at y = 2, x = 1", ("x", "y"), Working())[0], points("(1, 2) and (3, 4)", ("x", "y"), Working())[0]
    ([(1, 2)], [(1, 2), (3, 4)])
    """
    if len(names) == 1 and re.search(r"\d,\d", text) and not re.search(r"\d[./]\d", text):
        raise AmbiguousInput(DECIMAL_COMMA)
    text = counted = unnumbered(
        steps := re.sub(r"^(?:step|iterate|iteration) *(?=\d\d?:)", "", text, flags=re.IGNORECASE | re.MULTILINE)
    )
    text = re.sub(r"(,[^(),]*\)) *(?=\([^(),]*,)", r"\1, ", text)
    if mark := re.search(r"^(?:[-–]\s|—)", text, re.MULTILINE):
        raise AmbiguousInput("this may be a dash or a minus sign: write -1 or 1", text, mark.start())
    if mark := re.search(r"\d(?:\s*:\s*|\s+)[(\[]|\d\s*:\s*[-−]", text):
        raise AmbiguousInput("this may be a label or part of a point: give the points alone", text, mark.start())
    text = re.sub(
        r"\band\b|\\?\b(?:to|then)\b|->|[;\n→]", ",", _FILLER.sub(" ", re.sub(r"[$`\"]", "", unwrapped(text)))
    )
    text = re.sub(r"\\approx\b", "≈", text)
    first, *rest = _NAMED.split(text)
    groups = [_worked(part, working) for part in (first, *rest[1::2])]
    labels = [name for label in rest[::2] for name in re.split(r",\s*", label[1:-1] if label[0] == "(" else label)]
    items = [item for group in groups for item in group]
    flat = [entry for item in items for entry in item]
    size = len(names)
    if not flat or len(flat) % size or (size > 1 and {len(item) for item in items} not in ({1}, {size})):
        raise ParseError(f"a point here is {'one number' if size == 1 else '(' + ', '.join(names) + ')'}")
    found = [tuple(flat[k : k + size]) for k in range(0, len(flat), size)]
    own, given = list(map(canonical, names)), list(map(canonical, labels))
    for label in given:
        stem = re.fullmatch(r"([A-Za-z]+)(?:\d*|_\w+)(?:\^?\(\d+\)|(\^\d+))?", label)
        is_power = stem and stem[2] and len(given) == 1
        is_height = stem and stem[1] == "y" and size == 1 and not (chord and len(found) == 2)
        if label not in own and (not stem or is_power or is_height or stem[1].lower() not in (*own, *_POINT_NAMES)):
            raise ParseError(f"{label} does not name a point: give the point alone")
    others = [Label(label) for label in given if label not in own]
    is_start = re.match(r"\s*start\b", steps, re.IGNORECASE) or (counted != steps and steps.lstrip(" (")[:1] == "0")
    others = others or [Label("w0")] * bool(is_start)
    counts = [int(digits[-1]) for label in labels if (digits := re.findall(r"\d{1,6}", label))]
    if counts != sorted(counts) and not set(given) <= set(own):
        raise AmbiguousInput("give the points in order")
    if size > 1 and len(given) == len(flat):
        given = given if set(given) <= set(own) else [name.rstrip("0123456789") for name in given]
        orders = [given[k : k + size] for k in range(0, len(flat), size)]
        if any(sorted(order) != sorted(own) for order in orders):
            raise ParseError(f"name the coordinates {', '.join(names)}")
        return [tuple(p[order.index(name)] for name in own) for p, order in zip(found, orders, strict=True)], others
    if size > 1 and not set(given).isdisjoint(own) and (len(items) == len(flat) or given != own or not chord):
        raise ParseError(f"name every coordinate or none, as in ({', '.join(names)}), and write decimals as 0.5")
    return found, others


def _worked(text: str, working: Working) -> list[list[Term]]:
    """Each number or vector in a list, where one may be worked out in stages: 1 - 0.2 = 4/5 = 0.8."""
    items = []
    for part in outside_brackets(text, ","):
        stages = [numbers(side) for side in sides(part)]
        if len({tuple(map(len, stage)) for stage in stages}) > 1:
            raise AmbiguousInput(DISAGREEMENT, part, 0)
        first, *others = ([entry for row in stage for entry in row] for stage in stages)
        working.numbers += chain(first, *others)
        working.stages += ((a.term, b.term, part) for other in others for a, b in zip(first, other, strict=True))
        items += [[entry.term for entry in row] for row in stages[0]]
    return items
