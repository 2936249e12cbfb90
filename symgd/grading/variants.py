"""Trying an exercise on many students before it goes out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from symgd.core.budget import ANSWER_TIMEOUT, Budget
from symgd.core.errors import SymgdError, Undecided
from symgd.core.workers import within
from symgd.grading.exercises import Exercise
from symgd.grading.marking import mark, pool
from symgd.grading.marks import Outcome
from symgd.grading.questions.base import Question

BROKEN, UNDECIDABLE, DEGENERATE = "broken", "undecidable", "degenerate"


@dataclass(frozen=True)
class Flaw:
    kind: str
    cause: str


@dataclass(frozen=True)
class Trial:
    """One variant of one question, with its solution and each planted mistake marked."""

    solution: str = ""
    planted: int = 0
    blind_spots: frozenset[str] = frozenset()
    flaws: tuple[Flaw, ...] = ()


@dataclass
class QuestionTrials:
    number: int
    trials: dict[str, Trial] = field(default_factory=dict)
    """By student."""
    kinds: dict[str, str] = field(default_factory=dict)

    @property
    def flaws(self) -> dict[Flaw, list[str]]:
        """Each flaw, and the students who have it. A mistake that only some variants miss makes those degenerate."""
        found: dict[Flaw, list[str]] = {}
        sound = [trial.blind_spots for trial in self.trials.values() if trial.solution]
        always = frozenset.intersection(*sound) if sound else frozenset()
        for student, trial in self.trials.items():
            missed = sorted(trial.blind_spots - always)
            lucky = [Flaw(DEGENERATE, f"the mistake '{name}' gives the right answer") for name in missed]
            for flaw in (*trial.flaws, *([Flaw(DEGENERATE, "the answer is 0")] if "sign" in missed else lucky)):
                found.setdefault(flaw, []).append(student)
        return found


def try_variants(
    exercise: Exercise,
    students: Sequence[str],
    *,
    timeout: float = ANSWER_TIMEOUT,
    jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> list[QuestionTrials]:
    """Check for each student that the solutions earn their points, and that planted mistakes lose them, diagnosed."""
    found: dict[int, QuestionTrials] = {}
    with pool(jobs) as submit:
        started, shared = {}, {}
        for student in students:
            started[student] = questions = exercise.questions(student)
            for question in questions:
                if repr(question) not in shared:
                    shared[repr(question)] = submit(_trial, question, timeout)
        for student, questions in started.items():
            for number, question in enumerate(questions, 1):
                record = found.setdefault(number, QuestionTrials(number))
                record.trials[student], record.kinds[student] = shared[repr(question)].result(), type(question).__name__
            advance()
    return list(found.values())


def _trial(question: Question, timeout: float) -> Trial:
    try:
        worked = within(timeout, None, _work_out, question)
    except SymgdError as error:
        return Trial(flaws=(Flaw(UNDECIDABLE if isinstance(error, Undecided) else BROKEN, str(error)),))
    except Exception as error:  # The other variants are still worth trying.
        return Trial(flaws=(Flaw(BROKEN, f"symgd failed on it: {error!r}"),))
    if worked is None:
        return Trial(flaws=(Flaw(UNDECIDABLE, f"no solution was found within {timeout:g} s"),))
    solution, planted, blind_spots = worked
    flaws = []
    for name, answer in [(None, solution), *planted]:
        given = mark(question, answer, timeout=timeout)
        what = "the solution" if name is None else f"the mistake '{name or answer}'"
        if given.outcome is Outcome.REVIEW:
            flaws.append(Flaw(UNDECIDABLE, f"{what} needs review: {given.note or given.reason}"))
        elif name is None and given.outcome is not Outcome.CORRECT:
            flaws.append(Flaw(BROKEN, f"the solution is marked wrong: {given.feedback}"))
        elif name is not None and given.outcome is Outcome.CORRECT:
            flaws.append(Flaw(DEGENERATE, f"{what} earns the points"))
        elif name and name not in given.mistakes:
            flaws.append(Flaw(DEGENERATE, f"{what} is taken for '{', '.join(given.mistakes)}'"))
    return Trial(solution, len(planted), blind_spots, tuple(flaws))


def _work_out(budget: Budget, question: Question) -> tuple[str, list[tuple[str, str]], frozenset[str]]:
    _ = question.wording, question.form
    seconds = budget.seconds
    return question.solution(seconds), list(question.planted(seconds)), question.blind_spots(seconds)
