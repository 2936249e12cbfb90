"""Sentences as words and mathematics, kept apart so that each printer can set them in its own way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from string import Formatter
from typing import Any, TypeAlias

from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.terms import Term


@dataclass(frozen=True)
class Math:
    """One formula in a sentence: terms, conditions and domains, with fixed notation such as `∇f` between them."""

    pieces: tuple[str | Term | Condition | Domain, ...]

    def __str__(self) -> str:
        return "".join(map(str, self.pieces))


Part: TypeAlias = str | Math


class Text(str):
    """As a string it is the plain rendering of its `parts`. `+` keeps the parts; other string operations lose them."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Text:
        text = super().__new__(cls, "".join(map(str, parts)))
        text.parts = tuple(inner for part in parts for inner in (part.parts if isinstance(part, Text) else (part,)))
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (Text, str(self)), vars(self)

    def __add__(self, other: str) -> Text:
        return Text(self, other)

    def __radd__(self, other: str) -> Text:
        return Text(other, self)


def say(template: str, *values: object) -> Text:
    """The template with a value for each `{}`. Terms, conditions, domains and whatever is between `$` are mathematics.

    >>> from symgd.core.terms import var
    >>> say("So $f″ = {}$ at step {:,}.", 2 * var("x"), 1000).parts
    ('So ', Math(pieces=('f″ = ', 2*x)), ' at step ', '1,000', '.')
    """
    remaining, parts = iter(values), list[Part]()
    for position, run in enumerate(template.split("$")):
        pieces: list[Any] = []
        for literal, field, form, _ in Formatter().parse(run):
            pieces += [literal] if literal else []
            pieces += [] if field is None else _pieces(next(remaining), form or "")
        if position % 2:
            parts.append(Math(tuple(inner for p in pieces for inner in (p.pieces if isinstance(p, Math) else (p,)))))
        else:
            parts += pieces
    return Text(*parts)


def _pieces(value: object, form: str) -> tuple[Part, ...]:
    if isinstance(value, Term | Condition | Domain):
        return (Math((value,)),)
    return value.parts if isinstance(value, Text) else (value if isinstance(value, Math) else format(value, form),)


def joined(separator: str, items: Iterable[object]) -> Text:
    """`separator.join(items)`, which keeps the parts."""
    return Text(*[part for item in items for part in (separator, *_pieces(item, ""))][1:])


def indented(lines: Iterable[str]) -> list[Text]:
    """Lines that belong under the one before them."""
    return [Text("  ", line) for line in lines]
