"""A part of one line of a proof, which knows where it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgd.core.errors import ParseError


@dataclass(frozen=True)
class Span:
    """A part of one line. `text` is the line with its layout blanked out, so places in it are places in `written`."""

    number: int
    written: str
    text: str
    start: int
    end: int

    def __str__(self) -> str:
        return self.text[self.start : self.end]

    def __bool__(self) -> bool:
        return bool(str(self).strip())

    @property
    def tidy(self) -> str:
        return " ".join(str(self).split())

    def part(self, start: int, end: int | None = None) -> Span:
        """Places are counted from the start of this span."""
        return replace(self, start=self.start + start, end=self.end if end is None else self.start + end)

    def match(self, pattern: str) -> list[Span] | None:
        """The groups, if the whole span has this pattern in any letter case. A space stands for any spacing."""
        found = re.fullmatch(rf"\s*(?:{pattern})\s*".replace(" ", r"\s+"), str(self), re.I | re.S)
        if found is None:
            return None
        return [self.part(*(found.span(i) if found[i] else (0, 0))) for i in range(len(found.groups()) + 1)]

    def split(self, separator: str) -> Iterator[Span]:
        """The non-blank parts between separators that are outside all round brackets."""
        text, start = str(self), 0
        for found in re.finditer(separator, text, re.I):
            if text.count("(", start, found.start()) == text.count(")", start, found.start()):
                yield from filter(None, [self.part(start, found.start())])
                start = found.end()
        yield from filter(None, [self.part(start)])

    def error(self, problem: str, position: int | None = None, kind: type[ParseError] = ParseError) -> ParseError:
        """With the line's number, and a caret at a place in the line: by default, the start of this span."""
        if position is None:
            position = self.end - len(str(self).lstrip())
        error = kind(f"line {self.number}: {problem}", self.written, position)
        error.line = self.number  # type: ignore[attr-defined]
        return error
