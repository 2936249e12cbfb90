"""What a caller is told when a job ends for another reason than time."""

import signal
from typing import Any

from symgd.core.errors import SymgdError, Undecided

TOO_DEEP = "The work was nested too deeply for Python's stack."


class NoWorker(SymgdError):
    """A worker process could not start. The fault is in the installation or the machine, not in the question."""


class WorkerDied(Undecided):
    """A job crashed, was killed or ran out of memory, and its result has no way to say so."""


def ending(status: int, last_words: str) -> str:
    """How a process ended.

    >>> ending(1, "ImportError: no flint"), ending(-15, "")
    ('exit status 1; ImportError: no flint', 'signal SIGTERM')
    """
    names = {-number.value: f"signal {number.name}" for number in signal.Signals}
    return "; ".join(filter(None, [names.get(status, f"exit status {status}"), last_words[:200]]))


def with_cause(answer: Any, cause: str) -> Any:
    """The answer so far, which was worded for a time-out, with the true cause. What it proves still holds."""
    if not hasattr(answer, "stopped_by"):
        raise WorkerDied(cause)
    return answer.stopped_by(cause)
