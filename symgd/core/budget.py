"""The time that one deciding call may spend."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
        self._turns: list[tuple[float, Callable[[], None]]] = []

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def check(self) -> None:
        if time.monotonic() >= self._deadline:
            raise OutOfTime
        if self._turns and time.monotonic() >= self._turns[0][0]:
            (_, turn), *later = self._turns
            self._turns, began = [], time.monotonic()
            turn()
            self._turns = [(when + time.monotonic() - began, other) for when, other in later]

    @contextmanager
    def sharing(self, turns: Iterable[tuple[float, Callable[[], None]]]) -> Iterator[None]:
        """Each turn comes at the first check after the work inside has had so many seconds, and may end it by raising.

        This is for work that would otherwise follow, so the clock changes only the order in which things are tried.
        """
        outer, self._turns = self._turns, [(time.monotonic() + seconds, turn) for seconds, turn in turns]
        try:
            yield
        finally:
            self._turns = outer
