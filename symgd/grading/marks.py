"""What marking says about one answer, and about one sheet."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from symgd.core.errors import Undecided
from symgd.results.verdict import Status, Verdict


class Outcome(StrEnum):
    """`CORRECT` and `INCORRECT` are certain. Whatever is not certain is `REVIEW`."""

    CORRECT = "correct"
    INCORRECT = "incorrect"
    BLANK = "blank"
    REVIEW = "needs review"


class Unclear(Undecided):
    """An answer that needs review, for a reason that the student may be told."""


HINTS = {
    "sign": "a sign is wrong",
    "factor 2": "a factor 2 is missing or extra",
    "missing term": "a term is missing",
    "chain rule": "the chain rule's inner derivative is missing",
    "product rule": "the derivative of a product is not the product of the derivatives",
    "unevaluated": "the derivative is left unevaluated",
    "order of entries": "the entries are in another order",
    "mixed partials": "the mixed partial derivatives are missing",
    "shape": "the shape is wrong",
    "mean": "a factor such as 1/n is missing",
    "rounding": "it is close, but rounded too early or wrongly",
    "direction length": "the direction is used at another length than the question gives it",
    "diagonal": "the diagonal entries are not the eigenvalues",
    "factorial": "the 1/k! is missing",
    "centre": "the expansion is about the wrong centre",
    "constant term": "the constant term is the value of f at the centre, not the centre",
    "order": "the order is not the one asked for",
    "power": "the distance from the centre is raised to the wrong power",
    "ascent": "the step goes uphill: descent subtracts the gradient",
    "step size": "the step size is left out",
    "stale gradient": "the gradient is not computed afresh at each iterate",
    "reciprocal": "beta and 1/beta are confused",
    "two-sided": "beta bounds the largest eigenvalue, not the largest in absolute value",
    "one point": "beta must hold at every point, not just at one",
    "not tight": "it is valid, but larger than the question allows",
    "wrong verdict": "the yes or no is wrong",
    "no witness": "a no needs a witness",
    "bad witness": "the no is right, but the witness does not show it",
    "first step": "the first step is not the one asked for",
    "too fast": "the steps shrink so fast that their sum is finite",
    "too slow": "the steps shrink so slowly that the sum of their squares is infinite",
    "false step": "a line does not follow",
    "wrong reason": "a line does not follow from the reason that it gives",
    "gap": "the lines do not add up to the goal",
    "restated goal": "the goal is restated, not derived",
}
"""Each likely mistake by name, and how feedback puts it. An exercise's own mistakes are worded by their names."""


@dataclass(frozen=True)
class Finding:
    """The judgement of one answer. Only `note`, which is for the instructor, may give the solution away."""

    outcome: Outcome
    reason: str = ""
    mistakes: tuple[str, ...] = ()
    reading: str = ""
    """How the answer was read."""
    note: str = ""

    @staticmethod
    def wrong(reason: str, *mistakes: str) -> Finding:
        return Finding(Outcome.INCORRECT, reason, mistakes)

    @staticmethod
    def unsure(reason: str, note: str = "") -> Finding:
        return Finding(Outcome.REVIEW, reason, note=note)

    @staticmethod
    def unless_refuted(verdict: Verdict) -> Finding | None:
        """What a verdict on an answer means, or None when it is refuted and the reason is yet to be worded."""
        if verdict.status is Status.UNKNOWN:
            return Finding.unsure("It could be neither proved nor refuted.", verdict.explain())
        return RIGHT if verdict.status is Status.PROVED else None


RIGHT = Finding(Outcome.CORRECT)


@dataclass(frozen=True, kw_only=True)
class Mark(Finding):
    """A finding, with its question's number and points."""

    number: int
    points: float
    answer: str

    @property
    def score(self) -> float:
        return self.points if self.outcome is Outcome.CORRECT else 0

    @property
    def feedback(self) -> str:
        """What the student is told."""
        lines = [f"Read as: {self.reading}"] if self.reading else []
        lines += [self.reason] if self.reason else []
        if self.mistakes:
            lines.append(f"Likely mistake: {'; or '.join(HINTS.get(name, name) for name in self.mistakes)}.")
        if self.outcome is Outcome.REVIEW:
            lines.append("This needs review: it is not marked wrong, and its points wait for an instructor.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Result:
    """One sheet's marks. With a `problem` the sheet as a whole needs review, and `marks` may be empty."""

    student: str | None
    marks: tuple[Mark, ...] = ()
    file: str = ""
    problem: str = ""
    copies: tuple[str, ...] = ()
    """Other files with the same student and the same answers."""
    note: str = ""
    """More on the `problem`, for the instructor alone."""

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 9)

    @property
    def max_score(self) -> float:
        return round(sum(mark.points for mark in self.marks), 9)

    @property
    def pending(self) -> float:
        """The points that wait for review."""
        return round(sum(mark.points for mark in self.marks if mark.outcome is Outcome.REVIEW), 9)

    @property
    def needs_review(self) -> bool:
        return bool(self.problem) or any(mark.outcome is Outcome.REVIEW for mark in self.marks)
