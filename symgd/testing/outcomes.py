"""What one trial of a user's code can show."""

from __future__ import annotations

from dataclasses import dataclass

from symgd.core.errors import Undecided


class Inconclusive(Undecided, AssertionError):
    """The assertion was shown neither to hold nor to fail, so it does not pass."""


@dataclass(frozen=True)
class Outcome:
    failure: str | None = None
    """What went wrong, in a few lines."""
    telling: bool = False
    """Whether a plainly wrong answer would have failed at this point."""
    cause: BaseException | None = None
    doubt: str | None = None
    """Why an answer that looks wrong could not be shown to be."""


SILENT = Outcome()
OVERFLOW = "NumPy overflowed or underflowed on the way. Rearrange the code, or give on= where it is meant to work."
