"""Exceptions. They report bad input, never a false claim."""

import os
import traceback
from itertools import takewhile
from pathlib import Path


class SymgdError(Exception):
    """The base of every error that symgd raises on purpose."""


class InputError(SymgdError, ValueError):
    """An argument of the wrong kind, size or range."""

    def _render_traceback_(self) -> list[str]:
        """What IPython and Jupyter show. The cause is in the input, so symgd's own frames would only hide it."""
        package = str(Path(__file__).parents[1]) + os.sep
        calls = takewhile(lambda call: not call.filename.startswith(package), traceback.extract_tb(self.__traceback__))
        return [*(f"Line {call.lineno}: {call.line}" for call in list(calls)[-1:]), f"{type(self).__name__}: {self}"]


class ParseError(InputError):
    """Text that cannot be read. With `text` and `position`, the message shows a caret under the cause."""

    def __init__(self, problem: str, text: str | None = None, position: int | None = None) -> None:
        super().__init__(problem, text, position)
        self.problem = problem
        self.text = text
        self.position = position

    def __str__(self) -> str:
        if not self.text or self.position is None:
            return self.problem
        start = max(0, self.position - 50)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : self.position + 40])
        lead = "…" if start else ""
        return f"{self.problem}\n  {lead}{shown}\n  {' ' * (len(lead) + self.position - start)}^"


class AmbiguousInput(ParseError):
    """Text with two sensible readings; the message shows both."""


class DomainError(InputError):
    """A formula that is undefined where it is needed, or a domain unfit for the question."""


class LimitError(InputError):
    """Input past a documented size, depth, exponent or precision."""


class Undecided(SymgdError):
    """A yes or no was needed, and the answer is unknown."""


class NoUniqueMinimiser(InputError):
    """The minimiser was asked for, and there is none or more than one."""


class BadCertificate(InputError):
    """A certificate that is damaged, or whose proof does not check."""
