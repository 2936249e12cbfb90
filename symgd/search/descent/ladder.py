"""Finding a way in which the kernel can decide the descent lemma for one move."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from symgd.core.balls import ball, precision
from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.kernel.descent.lemma import Method, Move, StepByStep, auditor
from symgd.kernel.models.evaluation import UNSETTLED
from symgd.kernel.models.rows import Score


def precisions(bits: int) -> list[int]:
    """Near a minimiser the two sides differ by about ‖∇f‖², so they agree to twice the bits of the point."""
    return [(2 * bits + 64) * factor for factor in (1, 3, 12)]


class Outcome(NamedTuple):
    holds: bool | None
    way: tuple[int, Method]


class Ladder:
    """Tries ever dearer ways to decide the lemma for a move from a point of about so many bits."""

    def __init__(self, f: Function, bits: int, score: Score | None = None) -> None:
        self.auditor, self.precisions, self._score = auditor(f, score), precisions(bits), score
        methods: tuple[Method, ...] = ("balls", "Taylor")
        self._ways: list[tuple[int, Method]] = [*product(self.precisions, methods), (self.precisions[-1], "exact")]

    def decide(self, move: Move) -> Outcome:
        for way in self._ways:
            try:
                if (holds := self.auditor.holds(move, *way)) is not None:
                    return Outcome(holds, way)
            except UNSETTLED:
                break
        return Outcome(None, way)

    def rule(self, moves: Iterable[Move]) -> StepByStep:
        return StepByStep(tuple(self.decide(move).way for move in moves), self._score)

    def lands_in(self, move: Move, conditions: tuple[Condition, ...]) -> bool | None:
        """Whether the conditions hold where the move ends."""
        test, known = self.auditor, None
        for bits in self.precisions:
            with precision(bits):
                if (known := test.survey(move.point, move.slope, bits)) is not None:
                    landing = [x - ball(move.size) * part for x, part in zip(known[0], known[2], strict=True)]
                    if (inside := test.f.meets(conditions, landing)) is not None:
                        return inside
        with suppress(*UNSETTLED):
            return known and test.f.exactly_meets(conditions, test.exact_landing(move)[0])
        return None
