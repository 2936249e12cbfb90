"""The time that one deciding call may spend."""

import time
from collections.abc import Callable
from typing import Any

DEFAULT_TIMEOUT = 10.0
ANSWER_TIMEOUT = 30.0
"""For marking one answer, which may take several deciding calls."""
RECHECK_TIMEOUT = 60.0


class OutOfTime(Exception):
    """The deadline has passed. It never reaches a user: `within` turns it into the answer so far."""


class Budget:
    """A deadline, and a way to leave an answer behind in case it passes.

    Methods bound themselves by counted work, so that a verdict does not depend on the machine. This is the backstop.
    """

    def __init__(self, seconds: float = DEFAULT_TIMEOUT, offer: Callable[[Any], None] = lambda answer: None) -> None:
        self.seconds = seconds
        self.offer = offer
        """Takes the answer that the caller gets if the job goes no further."""
        self._deadline = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def check(self) -> None:
        if time.monotonic() >= self._deadline:
            raise OutOfTime
