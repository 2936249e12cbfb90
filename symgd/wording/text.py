"""Sentences as words and mathematics, kept apart so that each printer can set them in its own way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from string import Formatter
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term
from symgd.printing import layout as lay
from symgd.printing.latex import is_words, latex
from symgd.printing.layout import Layout
from symgd.printing.notation import notation
from symgd.printing.plain import plain
from symgd.printing.values import laid_out


class Math(NamedTuple):
    """One formula in a sentence. Each piece is fixed notation such as `∇f`, or a value that `laid_out` knows."""

    plain: str
    pieces: tuple[Any, ...]

    def __str__(self) -> str:
        return self.plain

    def layout(self) -> Layout:
        return notation(piece if isinstance(piece, str) else laid_out(piece) for piece in self.pieces)


class Option(NamedTuple):
    """Advice that names an argument, as it is given in Python and at the command line."""

    plain: str
    flag: str

    def __str__(self) -> str:
        return self.plain


Part: TypeAlias = str | Math | Option


class Text(str):
    """As a string it is the plain rendering of its `parts`.

    Adding, slicing, stripping and splitting into lines keep the parts. Other operations give words only.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Text:
        text = super().__new__(cls, "".join(map(str, parts)))
        text.parts = tuple(inner for part in parts for inner in parts_of(part))
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, self.parts

    def __add__(self, other: str) -> Text:
        return Text(self, other)

    def __radd__(self, other: str) -> Text:
        return Text(other, self)

    def __mul__(self, times: SupportsIndex) -> Text:
        return Text(*[self] * times)

    def __getitem__(self, key: SupportsIndex | slice) -> str:
        """A formula that is cut through becomes words."""
        if not isinstance(key, slice) or key.step is not None:
            return str(self)[key]
        start, stop, _ = key.indices(len(self))
        kept = []
        for part in self.parts:
            whole = str(part)
            inside = whole[max(start, 0) : max(stop, 0)]
            kept.append(part if inside == whole else inside)
            start, stop = start - len(whole), stop - len(whole)
        return Text(*kept)

    def lstrip(self, characters: str | None = None) -> str:
        return self[len(self) - len(super().lstrip(characters)) :]

    def rstrip(self, characters: str | None = None) -> str:
        return self[: len(super().rstrip(characters))]

    def strip(self, characters: str | None = None) -> str:
        return self.lstrip(characters).rstrip(characters)

    def splitlines(self, keepends: bool = False) -> list[str]:
        lines, start = [], 0
        for line, whole in zip(super().splitlines(keepends), super().splitlines(True), strict=True):
            lines.append(self[start : start + len(line)])
            start += len(whole)
        return lines


def parts_of(value: Part) -> tuple[Part, ...]:
    """A plain string is only ever words."""
    return value.parts if isinstance(value, Text) else (value,) if value else ()


def say(template: str, *values: object) -> Text:
    """The template with a value for each `{}`. Terms, conditions, domains and whatever is between `$` are mathematics.

    >>> from symgd.core.terms import var
    >>> list(passages(say("So $f″ = {}$ at step {:,}.", 2 * var("x"), 1000)))
    [('So ', None), ('f″ = 2*x', "f'' = 2 x"), (' at step 1,000.', None)]
    """
    remaining, parts = iter(values), list[Part]()
    for is_math, fields in _parsed(template):
        run: list[Part] = []
        for literal, form in fields:
            run += [literal] if literal else []
            if form is not None:
                value = next(remaining)
                found = _parts(value, form)
                # The words of a Text stay words, even between `$`.
                run += map(_kept_as_words, found) if is_math and isinstance(value, Text) else found
        if is_math:
            pieces = (piece for part in run for piece in (part.pieces if isinstance(part, Math) else (str(part),)))
            run = [Math("".join(map(str, run)), tuple(pieces))]
        parts += run
    return Text(*parts)


@lru_cache(maxsize=2048)
def _parsed(template: str) -> list[tuple[bool, list[tuple[str, str | None]]]]:
    runs = enumerate(template.split("$"))
    return [(bool(k % 2), [(literal, form) for literal, _, form, _ in Formatter().parse(run)]) for k, run in runs]


def _kept_as_words(part: Part) -> Part:
    return Math(part, (lay.words(part),)) if isinstance(part, str) and any(map(str.isalpha, part)) else part


def _parts(value: object, form: str = "") -> tuple[Part, ...]:
    if isinstance(value, Term | Condition | Domain | Layout):
        return (Math(plain(value) if isinstance(value, Layout) else str(value), (value,)),)
    return parts_of(value) if isinstance(value, Text | Math | Option) else (format(value, form),)


def joined(separator: str, items: Iterable[object]) -> Text:
    """`separator.join(items)`, which keeps the parts."""
    return Text(*[part for item in items for part in (separator, *_parts(item))][1:])


def indented(lines: Iterable[str]) -> list[Text]:
    """Lines that belong under the one before them."""
    return [Text("  ", line) for line in lines]


def option(name: str, value: str = "") -> Text:
    """An argument in a piece of advice: `on="x > 0"` and `timeout=`, which are `--on "x > 0"` and `--timeout`."""
    return Text(Option(f"{name}={value}", f"--{name} {value}".rstrip()))


ON = Text(Option("`on`", "--on"))
"""The argument that gives the domain, as a noun."""


def message(error: Exception) -> str:
    """What an error says, with its parts if it was given a `Text`."""
    whole, problem = str(error), error.args[0] if error.args else ""
    return problem + whole[len(problem) :] if isinstance(problem, Text) and whole.startswith(problem) else whole


def at_command_line(text: str) -> str:
    """The plain text, with each option as a flag."""
    return "".join(part.flag if isinstance(part, Option) else str(part) for part in parts_of(text))


def as_layout(text: str) -> Layout:
    """A whole text as one formula."""
    parts = (part.layout() if isinstance(part, Math) else lay.words(str(part)) for part in parts_of(text))
    return lay.spelt(str(text), lay.row(*parts))


def in_latex(text: str) -> str:
    """A whole text as the LaTeX of one formula."""
    return latex(as_layout(text))


def passages(text: str, stacked: bool = True) -> Iterator[tuple[str, str | None]]:
    """The text in stretches of words, and formulas with their LaTeX. Unless `stacked`, quotients keep their slash."""
    stretches = (stretch for part in parts_of(text) for stretch in _stretches(part))
    for are_words, run in groupby(stretches, lambda stretch: stretch[1] is None):
        if are_words:
            yield "".join(words for words, _ in run), None
        else:
            yield from ((written, formula and latex(formula, stacked)) for written, formula in run)


def _stretches(part: Part) -> Iterator[tuple[str, Layout | None]]:
    """The words inside a formula, as in "x > 0 where y > 0", come out of it with the spaces round them."""
    if not isinstance(part, Math):
        yield str(part), None
        return
    whole = part.layout()
    items = whole.parts if whole.kind == "row" else (whole,)
    runs = [(words, lay.row(*run)) for words, run in groupby(items, is_words)]
    for are_words, run in runs:
        written = plain(run) if runs[1:] else part.plain
        if are_words:
            written = " " * (f" {written}" in part.plain) + written + " " * (f"{written} " in part.plain)
        yield written, None if are_words else run
