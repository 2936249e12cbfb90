"""Questions about comparisons: whether they hold everywhere, and a point at which they do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from symgd.algebra.points import holds
from symgd.answers.forms import POINTS, YES_OR_NO, Form
from symgd.answers.labels import Label
from symgd.answers.showing import shown_points
from symgd.answers.witnesses import Counterexample
from symgd.checks.examples import example_in
from symgd.checks.inequalities import check
from symgd.core.domain import Condition
from symgd.core.errors import InputError, Undecided
from symgd.core.terms import Term
from symgd.grading.marks import RIGHT, Finding
from symgd.grading.prompts import names_a_point
from symgd.grading.questions.base import UNSEEN, Question, where
from symgd.grading.questions.claims import Point, YesOrNo, only
from symgd.grading.reasons import Grounds
from symgd.grading.written import Written
from symgd.inputs.reading import Statement, read_statement
from symgd.inputs.scope import Scope
from symgd.results.verdict import Verdict
from symgd.syntax.names import canonical
from symgd.wording.formulas.arguments import place


@dataclass(frozen=True)
class AboutStatement(Question):
    """A question about comparisons, which are given as for `check`. A `prompt` asks in words, and hides them."""

    statement: Any
    prompt: str = field(default="", kw_only=True)
    variables: Any = field(default=None, kw_only=True)
    on: Any = field(default=None, kw_only=True)

    @cached_property
    def read(self) -> Statement:
        return read_statement(self.statement, self.variables, None, self.on)

    @property
    def conditions(self) -> list[Condition]:
        return [Condition.comparing(*link) for link in self.read.comparisons]

    @property
    def order(self) -> str:
        """How a point is written. The default order is alphabetical, which a reader need not expect."""
        if len(names := self.read.scope.variables + self.read.scope.parameters) < 2:
            return ""
        own = list(map(canonical, names))
        for listed in re.findall(r"\(([^()]*)\)", self.prompt):
            given = [canonical(name.strip()) for name in listed.split(",")]
            if given == own:
                return ""
            if sorted(given) == sorted(own):
                raise InputError(
                    f'the prompt has ({listed}), but points are read as ({", ".join(names)}): add variables="{listed}"'
                )
        return f" Write a point as `({', '.join(names)})`."

    @property
    def shown(self) -> str:
        return " and ".join(f"`{a} {relation.replace('==', '=')} {b}`" for a, relation, b in self.read.comparisons)


@dataclass(frozen=True)
class Holds(YesOrNo, AboutStatement):
    """Does a statement hold everywhere? A witness is a point where it fails."""

    @property
    def scope(self) -> Scope:
        return self.read.scope

    @property
    def task(self) -> str:
        asked = self.prompt or f"Does {self.shown} hold everywhere{where(self.scope.on)}?"
        return asked + (" If not, give a point where it fails." if self.form.names else "") + self.order

    @property
    def form(self) -> Form:
        return form if (form := super().form).names else Form(YES_OR_NO)

    def truth(self, timeout: float) -> Verdict:
        return check(self.statement, variables=self.variables, on=self.on, timeout=timeout)

    def objection(self, points: Sequence[Point], witness: Counterexample, timeout: float) -> str:
        return f"At {place(points[0])} it holds." if holds(self.conditions, only(points, witness)) else ""


@dataclass(frozen=True)
class Example(AboutStatement):
    """Any point at which a statement holds. Give an `example` if symgd finds none."""

    example: Any = field(default=None, kw_only=True, metadata=UNSEEN)

    @property
    def task(self) -> str:
        return (self.prompt or f"Give a point{where(self.read.scope.on)} at which {self.shown}.") + self.order

    @property
    def form(self) -> Form:
        return Form(POINTS, self.read.scope.variables + self.read.scope.parameters)

    def solution(self, timeout: float) -> str:
        scope = self.read.scope
        region = scope.domain.where(*self.conditions)
        point = example_in(region, self.form.names) if self.example is None else scope.point(self.example)
        if point is None:
            raise Undecided("no such point was found: give one with example=")
        return shown_points([[point[name] for name in self.form.names]])

    def judge(self, answer: list[tuple[Term, ...]], timeout: float) -> Finding:
        point = only([dict(zip(self.form.names, p, strict=True)) for p in answer])
        if not holds(self.read.scope.domain.conditions, point):
            return Finding.wrong(f"{place(point)} is outside the domain.")
        return RIGHT if holds(self.conditions, point) else Finding.wrong(f"{place(point)} is not such a point.")

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        return names_a_point(label, self.wording, self.form.names)

    def grounds(self, answer: list[tuple[Term, ...]], timeout: float) -> Grounds:
        return Grounds(self.read.scope, dict(zip(self.form.names, answer[0], strict=True)))

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        for condition in self.conditions:
            if point := example_in(self.read.scope.domain.where(condition.negated()), self.form.names):
                yield "", shown_points([[point[name] for name in self.form.names]])
                return
