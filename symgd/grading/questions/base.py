"""What all questions share."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from symgd.algebra.points import sign
from symgd.answers.forms import Form
from symgd.answers.labels import Label, names_any_answer, spelt, together
from symgd.answers.showing import shown_points
from symgd.checks.equality import check_equal
from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.terms import Term
from symgd.grading.marks import Finding, Outcome
from symgd.grading.prompts import may_name_the_answer
from symgd.grading.reasons import Grounds, is_sound
from symgd.grading.written import Written, points, understood
from symgd.inputs.objective import Objective, as_objective
from symgd.inputs.scope import Scope
from symgd.inputs.sources import as_list, is_sequence
from symgd.inputs.values import constant
from symgd.results.verdict import Status, Verdict
from symgd.symbolic.conversion import from_sympy

UNSEEN = {"unseen": True}
"""The metadata of a field that can change after sheets have gone out, since it is no part of what is asked."""


@dataclass(frozen=True, kw_only=True)
class Question(ABC):
    """`text` comes before the question's own wording. The methods that take a `timeout` run in a worker."""

    text: str = ""
    points: float = field(default=1, metadata=UNSEEN)

    def __post_init__(self) -> None:
        if isinstance(self.points, bool) or not isinstance(self.points, int | float) or not 0 < self.points < math.inf:
            raise InputError(f"points must be a positive number, not {self.points!r}")
        for name in ("digits", "steps"):
            if (count := getattr(self, name, None)) is not None and (not isinstance(count, int) or not 0 < count <= 50):
                raise InputError(f"{name} must be a whole number from 1 to 50, not {count!r}")
        if (slack := getattr(self, "slack", None)) is not None and sign(constant(slack, "slack") - 1) not in (0, 1):
            raise InputError(f"slack must be at least 1, or None for no limit, not {slack!r}")

    @property
    def wording(self) -> str:
        return " ".join(filter(None, (self.text.strip(), self.task)))

    @property
    @abstractmethod
    def task(self) -> str:
        """The request, in Markdown."""

    @property
    @abstractmethod
    def form(self) -> Form: ...

    @property
    def beside(self) -> Scope | None:
        """What the question knows of the names in an answer, which the sheet does not say."""
        return None

    @abstractmethod
    def solution(self, timeout: float) -> str:
        """One right answer, as a student would type it."""

    @abstractmethod
    def judge(self, answer: Any, timeout: float) -> Finding:
        """Mark the value that `form` has read."""

    def assess(self, text: str, answer: Any, timeout: float) -> Finding:
        """Mark the whole of an answer: its value, and whatever else its text says."""
        written = understood(self.form, text, self.beside)
        for label in written.labels:
            if not names_any_answer(label) and not self.is_named(label, written, timeout):
                return Finding.unsure(f"'{label.text[:80]}' may not name what is asked: give the answer alone.")
        finding = self.judge(answer, timeout)
        if finding.outcome is Outcome.CORRECT and self.is_copied(written, timeout):
            return Finding.unsure("It may only repeat the question: work it out.")
        if finding.outcome is Outcome.CORRECT and written.reason:
            return given_that(written.reason, self.grounds(answer, timeout), timeout) or finding
        return finding

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        """Whether a label certainly stands for what is asked."""
        return may_name_the_answer(label, self.wording)

    def is_copied(self, written: Written, timeout: float) -> bool:
        """Whether an answer with the right value leaves undone the work that is asked for."""
        return False

    def grounds(self, answer: Any, timeout: float) -> Grounds:
        """What the reason for a right answer may speak of."""
        return Grounds()

    @abstractmethod
    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        """Common mistakes, each with a wrong answer that it leads to."""

    def blind_spots(self, timeout: float) -> frozenset[str]:
        """The mistakes that lead to the right answer here."""
        return frozenset()


@dataclass(frozen=True)
class AboutFunction(Question):
    """A question about f, which is given as everywhere else in symgd."""

    f: Any
    variables: Any = field(default=None, kw_only=True)
    parameters: Any = field(default=None, kw_only=True)
    on: Any = field(default=None, kw_only=True)

    @cached_property
    def objective(self) -> Objective:
        objective = as_objective(self.f, self.variables, self.parameters, self.on)
        if not objective.variables:
            raise InputError(f"f = {objective.term} has no variable")
        return objective

    @property
    def function(self) -> str:
        """The definition of f, for a sheet."""
        return f"`f({', '.join(self.objective.variables)}) = {self.objective.written.term}`{where(self.objective.on)}"

    def grounds(self, answer: Any, timeout: float) -> Grounds:
        at = getattr(self, "at", None)
        return Grounds(self.objective, None if at is None else self.objective.point(at))

    def is_argument(self, text: str, point: Any = None) -> bool:
        """Whether the brackets of a label, if it has any, hold the variables or else the point."""
        f = self.objective
        if spelt(text) in ("", *together(f.variables)):
            return True
        with suppress(InputError):
            if point is not None and len(found := points(f"({text})" if text[0] != "(" else text, f.variables)[0]) == 1:
                return all(sign(x - f.point(point)[name]) == 0 for name, x in zip(f.variables, found[0], strict=True))
        return False

    def is_f(self, text: str, timeout: float) -> bool:
        """Whether a formula is proved to be f."""
        try:
            formula = self.objective.read(text)
        except InputError:
            return False
        return check_equal(self.objective, formula, timeout=timeout).status is Status.PROVED

    def place(self, point: Any) -> str:
        values = self.objective.point(point)
        names = ", ".join(values)
        return f"`{names if len(values) == 1 else f'({names})'} = {shown_points([list(values.values())])}`"


def given_that(reason: str, grounds: Grounds, timeout: float) -> Finding | None:
    """The finding on a right answer whose reason is not proved, and None if it is."""
    if is_sound(reason, grounds, timeout):
        return None
    return Finding.unsure("Its reason is false or could not be checked. The answer alone is enough.")


def where(domain: Domain) -> str:
    return f" on `{domain}`" if domain.conditions else ""


def witness_points(verdict: Verdict) -> list[dict[str, Term]]:
    points = verdict.witness.points if verdict.witness else []
    return [{name: from_sympy(value).term for name, value in point.items()} for point in points]


def accuracy(digits: int | None) -> str:
    return "exactly" if digits is None else f"to {digits} significant digits"


def unrounded(answer: Any) -> Any:
    """A reference that can be asked for exactly: against Python's 1/3, a student's 1/3 would be marked wrong."""
    if found := re.search(r"\d*\.\d{11,}[1-9]", _flat(answer)):
        raise InputError(
            f"the answer holds {found[0][:20]}, which looks rounded: use a Fraction or text, or give digits="
        )
    return answer


def _flat(value: Any) -> str:
    return " ".join(map(_flat, as_list(value))) if is_sequence(value) else str(value)
