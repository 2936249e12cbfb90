"""Step sizes, schedules, and iterates by hand."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import sign, value_at
from symgd.answers import forms
from symgd.answers.forms import Form
from symgd.answers.labels import Label, spelt
from symgd.checks.calculus import gradient_at
from symgd.checks.descent_lemma import check_descent_lemma
from symgd.checks.schedules import check_schedule
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.terms import ONE, ZERO, Term, num, var
from symgd.grading.marks import RIGHT, Finding, Outcome
from symgd.grading.mistakes import Entries, Slips, careless_derivative
from symgd.grading.questions.base import AboutFunction, Question, accuracy, given_that, witness_points
from symgd.grading.questions.claims import descent_lemma, echoes
from symgd.grading.questions.smoothness import BETA, LARGEST, AboutBeta, exact_beta, exceeds, scalar
from symgd.grading.questions.values import Target, Valued
from symgd.grading.reasons import Grounds
from symgd.grading.written import Claim, Written
from symgd.inputs.objective import Objective
from symgd.inputs.reading import Array
from symgd.inputs.values import constant
from symgd.results.verdict import Verdict
from symgd.wording.descent.schedules import SUMMABLE
from symgd.wording.formulas.arguments import place
from symgd.wording.phrases import shown

_CONDITIONS = "`sum eta(t) = infinity` and `sum eta(t)^2 < infinity`"
_STEP = r"eta|alpha|gamma|lr|step(?:size)?|learningrate"
_LIMITS = r"(?:_\{?[tkni](?: ?(?:=|>=|≥) ?1)?\}?(?:\^\{?(?:infinity|inf|oo|∞|\\infty)\}?)?)?"
_SUM = rf"(?:the |its )?(?:sum|series|\\sum|Σ|∑){_LIMITS} ?(?:of )?(?:the |its )?"
_ETA = r"(?:\\?eta|η)(?:\(t\)|_t)?"
_STEPS = rf"{_SUM}(?:steps|step sizes|{_ETA})?"
_SQUARES = rf"(?:the |its )?squares|{_SUM}(?:squares|{_ETA}(?:\^2|²))"
_INFINITY = r"(?:infinity|inf|oo|∞|\\infty)"
_DIVERGES, _CONVERGES = rf"diverges?|is infinite|= ?{_INFINITY}", rf"converges?|is finite|< ?{_INFINITY}"


@dataclass(frozen=True)
class StepSize(AboutBeta):
    """Any step for which the descent lemma holds from every start; with `slack`, at least 1/(slack·β)."""

    slack: Any = field(default=None, kw_only=True)

    @property
    def task(self) -> str:
        limit = (
            "Any will do" if self.slack is None else f"It must be at least 1/({self.slack} beta), for the least beta"
        )
        return f"Give a step size `eta > 0` that makes {descent_lemma(self.objective)}. {limit}."

    def solution(self, timeout: float) -> str:
        return str(self._step(timeout))

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        if re.fullmatch(rf"1/{BETA}", spelt(label.text)):
            is_a_beta = not exceeds(scalar(written.value) * self.beta(timeout)[1], ONE)
            return is_a_beta or self.judge(written.value, timeout).outcome is Outcome.INCORRECT
        name = spelt(label.text)
        return bool(re.fullmatch(f"{_STEP}|[hst]|tau", name)) and name not in self.objective.variables

    def grounds(self, answer: Array, timeout: float) -> Grounds:
        constants = {_STEP: lambda: scalar(answer), f"{BETA}|{LARGEST}": lambda: exact_beta(self.objective, timeout)}
        return Grounds(self.objective, constants=constants)

    def _step(self, timeout: float) -> Term:
        """Where f never curves upwards, every step will do."""
        if self.slack is not None:
            self.stretched(self.slack, timeout)
        return 1 / beta if exceeds(beta := self.beta(timeout)[1], ZERO) else ONE

    def slips(self, beta: Term, timeout: float) -> Iterator[tuple[str, Term]]:
        if sign(beta) == 1:
            yield from (("reciprocal", beta), ("factor 2", 2 / beta))

    def judge(self, answer: Array, timeout: float) -> Finding:
        if not exceeds(step := scalar(answer), ZERO):
            return Finding.wrong("A step size is positive.", *["ascent"] * (sign(step) == -1))
        verdict = check_descent_lemma(self.objective, step, timeout=timeout)
        if (finding := Finding.unless_refuted(verdict)) is None:
            reason = f"From {place(witness_points(verdict)[0])}, a step of this size breaks the inequality."
            return Finding.wrong(reason, *self.diagnose(step, timeout))
        if finding is RIGHT and self.slack is not None:
            low, high = (end * step for end in self.stretched(self.slack, timeout))
            if exceeds(ONE, high):
                return Finding.wrong("The inequality holds, but the step is smaller than the question allows.")
            return Finding.unsure("It is very near the limit.") if exceeds(ONE, low) else RIGHT
        return finding

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        beta = self.beta(timeout)[1]
        yield "ascent", str(-self._step(timeout))
        for name, step in self.slips(beta, timeout):
            with suppress(Undecided):
                if not check_descent_lemma(self.objective, step, timeout=timeout):
                    yield name, str(step)


@dataclass(frozen=True)
class Iterates(Valued, AboutFunction):
    """The first iterates of gradient descent. The step is a number, or a formula in t = 1, 2..."""

    start: Any
    step: Any
    steps: int = 2

    @property
    def task(self) -> str:
        wanted = "the next iterate" if self.steps == 1 else f"the next {self.steps} iterates in order"
        size = f"`eta(t) = {self._size}` at step t = 1, 2, ..." if self._size.free else f"`eta = {self._size}`"
        return (
            f"Run gradient descent on {self.function} from {self.place(self.start)} with the step size {size}. "
            f"Give {wanted}, {accuracy(self.digits)}."
        )

    @property
    def form(self) -> Form:
        return Form(forms.POINTS, self.objective.variables)

    def derive(self) -> Target:
        entries = self._run("")
        if any(entry.free for entry in entries):
            raise InputError("the start must give each parameter a value")
        return Target(entries, (self.steps, len(self.objective.variables)))

    def layout(self, cells: list[str]) -> str:
        size = len(self.objective.variables)
        points = (", ".join(cells[k : k + size]) for k in range(0, len(cells), size))
        return ", ".join(point if size == 1 else f"({point})" for point in points)

    def label(self, index: int) -> str:
        step, coordinate = divmod(index, len(names := self.objective.variables))
        return f"In iterate {step + 1}, {names[coordinate]}"

    def judge(self, answer: Any, timeout: float) -> Finding:
        start = self.objective.point(self.start)
        begins = all(sign(x - start[name]) == 0 for x, name in zip(answer[0], self.form.names, strict=True))
        points = answer[1:] if len(answer) == self.steps + 1 and begins else answer
        if len(points) != self.steps:
            return Finding.unsure(f"The question asks for {self.steps} point(s), and this is {len(points)}.")
        finding = self.compare(tuple(x for point in points for x in point))
        if finding.outcome is Outcome.INCORRECT and len(points) == len(points[0]) > 1:
            columns = self.compare(tuple(x for column in zip(*points, strict=True) for x in column))
            return finding if columns.outcome is Outcome.INCORRECT else Finding.unsure("Write each iterate as a row.")
        return finding

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        """The start is iterate 0 or iterate 1, and the labels count on from it."""
        numbers = [int(digits[-1]) for other in written.labels if (digits := re.findall(r"\d{1,6}", other.text))]
        counts, first = list(dict.fromkeys(numbers)), self.steps + 1 - len(written.value)
        if len(counts) > len(written.value):
            return False
        if numbers and len(set(written.labels)) < len(written.labels):
            return False
        if not numbers and not re.fullmatch(r"[A-Za-z]+(?:_(?:new|next|[tk]))?", label.text):
            return False
        return not counts or counts in [list(range(k, k + len(counts))) for k in (first, first + 1)]

    def slips(self) -> Slips:
        for mistake in ("ascent", "factor 2", "step size", "stale gradient", "chain rule"):
            with suppress(InputError):
                yield mistake, self._run(mistake)

    @property
    def _size(self) -> Term:
        return Objective(self.step, variables="t").term

    def _run(self, mistake: str) -> Entries:
        f, point = self.objective, self.objective.point(self.start)
        first, found = point, list[Term]()
        for t in range(1, self.steps + 1):
            size = value_at(self._size, {"t": num(t)})
            size = {"ascent": -size, "factor 2": size / 2, "step size": ONE}.get(mistake, size)
            if not mistake:
                slopes = gradient_at(f, point)
            elif mistake == "chain rule":
                slopes = [value_at(careless_derivative(f.term, x, "last link"), point) for x in f.variables]
            else:
                at = first if mistake == "stale gradient" else point
                slopes = [value_at(derivative(f.term, x), at) for x in f.variables]
            point = point | {x: point[x] - size * slope for x, slope in zip(f.variables, slopes, strict=True)}
            found += [point[x] for x in f.variables]
        return tuple(found)


@dataclass(frozen=True)
class Schedule(Question):
    """Any schedule that meets the Robbins–Monro conditions; with `first`, one that starts with that step."""

    first: Any = None

    @property
    def task(self) -> str:
        start = "" if self.first is None else f", starting with `eta(1) = {self._first}`"
        return f"Give positive step sizes `eta(t)` for t = 1, 2, ... with {_CONDITIONS}{start}."

    @property
    def form(self) -> Form:
        return Form(forms.FORMULA, ("t",))

    def solution(self, timeout: float) -> str:
        return str(self._first / var("t"))

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        return bool(re.fullmatch(rf"(?:{_STEP}|[ahs])(?:\(t\)|_t|\^\(t\))?", spelt(label.text)))

    def grounds(self, answer: Array, timeout: float) -> Grounds:
        return Grounds(phrases=_sums(check_schedule(answer.entries[0], timeout)))

    def judge(self, answer: Array, timeout: float) -> Finding:
        step = scalar(answer)
        try:
            verdict = check_schedule(answer.entries[0], timeout)
        except DomainError as error:
            return Finding.wrong(f"It is no schedule: {error.args[0]}.")
        if (finding := Finding.unless_refuted(verdict)) is None:
            speed = _speed(verdict)
            return Finding.wrong("", speed) if speed else Finding.wrong(verdict.reasons[0])
        first = value_at(step, {"t": ONE})
        if finding is RIGHT and self.first is not None and (exceeds(first, self._first) or exceeds(self._first, first)):
            return Finding.wrong(f"Both conditions hold, but eta(1) is {shown(first)}.", "first step")
        return finding

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        yield "too fast", f"({self._first})/t^2"
        yield "too slow", f"({self._first})/sqrt(t)"
        if self.first is not None:
            yield "first step", f"({self._first})/(t + 1)"

    @property
    def _first(self) -> Term:
        return ONE if self.first is None else constant(self.first, "the first step")


@dataclass(frozen=True)
class ScheduleConverges(Question):
    """Does a schedule meet the Robbins–Monro conditions?"""

    schedule: Any

    @property
    def task(self) -> str:
        step = Objective(self.schedule, variables="t").term
        return f"Do the step sizes `eta(t) = {step}` for t = 1, 2, ... meet both {_CONDITIONS}?"

    @property
    def form(self) -> Form:
        return Form(forms.YES_OR_NO)

    def solution(self, timeout: float) -> str:
        return "yes" if check_schedule(self.schedule, timeout) else "no"

    def judge(self, answer: Claim, timeout: float) -> Finding:
        if answer.verdict_on() != bool(verdict := check_schedule(self.schedule, timeout)):
            return Finding.wrong("", "wrong verdict")
        sums, echo = _sums(verdict), echoes(answer)
        # One of the conditions that hold is no reason for a no.
        failing = rf"(?:{_STEPS}) ?(?:{_CONVERGES})|(?:{_SQUARES}) ?(?:{_DIVERGES})"
        topic = rf"(?:^|\b(?:because|since|as|and|but)\b|[,;(])[\s$]*(?:{failing})"
        is_beside = not answer.yes and not re.search(topic, answer.witness, re.IGNORECASE)
        return given_that(answer.witness, Grounds(phrases=echo | ({} if is_beside else sums)), timeout) or RIGHT

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        yield "wrong verdict", "no" if check_schedule(self.schedule, timeout) else "yes"


def _sums(verdict: Verdict) -> dict[str, Callable[[], object]]:
    """What may be said of the two sums. Where positive steps have a finite sum, so have their squares."""
    speed, is_met = _speed(verdict), bool(verdict)
    return {
        rf"(?:{_STEPS}) ?(?:{_DIVERGES})": lambda: is_met or speed == "too slow",
        rf"(?:{_STEPS}) ?(?:{_CONVERGES})": lambda: speed == "too fast",
        rf"(?:{_SQUARES}) ?(?:{_DIVERGES})": lambda: speed == "too slow",
        rf"(?:{_SQUARES}) ?(?:{_CONVERGES})": lambda: is_met or speed == "too fast",
    }


def _speed(verdict: Verdict) -> str:
    """Which of the two sums a refuted schedule gets wrong, if either."""
    summable = verdict.witness.values.get(SUMMABLE) if verdict.witness else None
    return "" if summable is None else "too fast" if summable else "too slow"
