"""Sheets from release 0.1.0, which show the float 1/3 as 3333333333333333/10^16 and are marked as they were asked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symgd.answers.forms import Form
from symgd.core.errors import SymgdError
from symgd.core.floats import as_printed
from symgd.grading.marks import Finding, Outcome
from symgd.grading.questions.base import Question
from symgd.inputs.scope import Scope

_LONG = re.compile(r"\d{7,}")


@dataclass(frozen=True, kw_only=True)
class InDecimals(Question):
    """An answer is right if it is so for the decimals that the sheet shows, or for the fractions that were meant."""

    shown: Question
    meant: Question

    @property
    def task(self) -> str:
        with as_printed():
            return self.shown.wording

    @property
    def form(self) -> Form:
        return self.meant.form

    @property
    def beside(self) -> Scope | None:
        return self.meant.beside

    def assess(self, text: str, answer: Any, timeout: float) -> Finding:
        with as_printed():
            first = self.shown.assess(text, answer, timeout)
        if first.outcome is Outcome.CORRECT:
            return first
        second = self.meant.assess(text, answer, timeout)
        return first if second.outcome is Outcome.INCORRECT else second

    def solution(self, timeout: float) -> str:
        return self.meant.solution(timeout)

    def judge(self, answer: Any, timeout: float) -> Finding:
        return self.meant.judge(answer, timeout)

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        return self.meant.planted(timeout)


def may_be_shown(questions: Sequence[Question], wording: Mapping[int, str]) -> bool:
    """Whether a sheet's wording has a long number that these questions lack."""
    numbers = (set(_LONG.findall(wording.get(number, ""))) for number in range(1, len(questions) + 1))
    return any(found and found - _long_numbers(question) for question, found in zip(questions, numbers, strict=True))


def either(
    shown: Sequence[Question], meant: Sequence[Question], wording: Mapping[int, str] | None
) -> tuple[Question, ...]:
    """The questions to mark by. The `wording` is needed unless the fingerprint has told that a sheet shows decimals."""
    questions = []
    for number, (old, new) in enumerate(zip(shown, meant, strict=True), 1):
        both = InDecimals(shown=old, meant=new, points=new.points)
        numbers = _long_numbers(both) - _long_numbers(new)
        if wording is not None:
            numbers &= set(_LONG.findall(wording.get(number, "")))
        questions.append(both if numbers else new)
    return tuple(questions)


def _long_numbers(question: Question) -> set[str]:
    try:
        return set(_LONG.findall(question.wording))
    except SymgdError:
        return set()
