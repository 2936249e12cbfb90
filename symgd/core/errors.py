"""Exceptions. They report bad input, never a false claim."""

from symgd.core.exceptions import DomainError, InputError, LimitError, SymgdError, Undecided

__all__ = [
    "AmbiguousInput",
    "BadCertificate",
    "DomainError",
    "InputError",
    "LimitError",
    "NoUniqueMinimiser",
    "ParseError",
    "SymgdError",
    "Undecided",
]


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


class NoUniqueMinimiser(InputError):
    """The minimiser was asked for, and there is none or more than one."""


class BadCertificate(InputError):
    """A certificate that is damaged, or whose proof does not check."""
