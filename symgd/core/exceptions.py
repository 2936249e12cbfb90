"""The exceptions that the kernel can raise. `errors.py` offers these and all the others."""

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


class DomainError(InputError):
    """A formula that is undefined where it is needed, or a domain unfit for the question."""


class LimitError(InputError):
    """Input past a documented size, depth, exponent or precision."""


class Undecided(SymgdError):
    """A yes or no was needed, and the answer is unknown."""
