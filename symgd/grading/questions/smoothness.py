"""Any valid β, and the smallest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy

from symgd.algebra.points import sign
from symgd.answers.forms import NUMBER, Form
from symgd.answers.labels import Label, called, derivative_named, spelt
from symgd.checks.curvature import check_smooth, gradient_lipschitz, smoothness, uniform_smoothness
from symgd.checks.eigenvalues import eigenvalues
from symgd.checks.examples import example_in
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.terms import ZERO, Term
from symgd.grading.marks import RIGHT, Finding, Unclear
from symgd.grading.mistakes import alike
from symgd.grading.questions.base import AboutFunction, accuracy, witness_points
from symgd.grading.reasons import Grounds, is_sound
from symgd.grading.rounding import agrees, rounded
from symgd.grading.written import Written
from symgd.inputs.objective import Objective
from symgd.inputs.reading import Array
from symgd.inputs.values import constant
from symgd.results.bound import Bound
from symgd.results.verdict import Status
from symgd.symbolic.conversion import from_sympy
from symgd.wording.formulas.arguments import place
from symgd.wording.phrases import shown

BETA = r"(?:beta|L)(?:\*|_?min|_f)?"
LARGEST = r"(?:(?:sup|max)(?:_\w)?)?lam_?max|(?:largest|max(?:imum)?)eigenvalue"
"""Labels, as `spelt`, for β and for sup λmax(∇²f)."""


def scalar(answer: Array) -> Term:
    if len(answer.entries) > 1:
        raise Unclear("Give one value, and write decimals as 0.5.")
    return answer.entries[0].term


def ends(bound: Bound) -> tuple[Term, Term]:
    """The ends of a finite enclosure."""
    low, high = (bound.lower, bound.upper) if bound.exact is None else (bound.exact, bound.exact)
    if low is sympy.oo:
        raise InputError(f"this question has no answer: {bound}")
    if low.is_infinite or high.is_infinite:
        raise Undecided(f"no finite value was proved: {bound}")
    return from_sympy(low).term, from_sympy(high).term


def exact_beta(f: Objective, timeout: float) -> Term:
    low, high = ends(uniform_smoothness(f, timeout))
    if low is not high:
        raise Undecided("β has no proved closed form")
    return high


def exceeds(value: Term, limit: Term) -> bool:
    if (side := sign(value - limit)) is None:
        raise Unclear("It is too close to the limit to tell.")
    return side > 0


@dataclass(frozen=True)
class AboutBeta(AboutFunction):
    """A question whose answer is a number, and follows from β."""

    @property
    def form(self) -> Form:
        if self.objective.parameters:
            raise InputError("this question needs numbers in place of the parameters")
        return Form(NUMBER)

    def beta(self, timeout: float) -> tuple[Term, Term]:
        return ends(smoothness(self.objective, timeout=timeout))

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        name = spelt(label.text)
        if re.fullmatch(r"\|?f''(?:\([A-Za-z]+\))?\|?", name):
            return is_sound(f"{label.text} = {scalar(written.value)}", Grounds(self.objective), timeout)
        if name in ("b", "B"):
            return name not in self.objective.variables
        return bool(re.fullmatch(rf"(?:smallest|least|minimum|valid)?{BETA}|smoothness(?:constant)?", name))

    def grounds(self, answer: Array, timeout: float) -> Grounds:
        constants = {BETA: lambda: scalar(answer), LARGEST: lambda: exact_beta(self.objective, timeout)}
        return Grounds(self.objective, constants=constants)

    def names_the_supremum(self, label: Label) -> bool:
        head, argument = called(label.text)
        second = derivative_named(argument or "H", self.objective.variables)
        if re.fullmatch(LARGEST, head):
            return second is not None and second.order == 2 and not second.by and self.is_argument(second.at)
        is_plain = len(self.objective.variables) == 1 and self.is_argument(argument)
        return is_plain and bool(re.fullmatch(r"(?:sup|max)(?:_\w)?f''", head))

    def stretched(self, slack: Any, timeout: float) -> tuple[Term, Term]:
        """The ends of slack·β."""
        low, high = self.beta(timeout)
        if not exceeds(low, ZERO):
            raise InputError("slack needs a positive β, and this f does not curve upwards: leave slack out")
        return low * constant(slack, "slack"), high * constant(slack, "slack")

    def slips(self, beta: Term, timeout: float) -> Iterator[tuple[str, Term]]:
        yield "factor 2", beta / 2
        yield "factor 2", beta * 2
        yield "sign", -beta
        if sign(beta) in (-1, 1):
            yield "reciprocal", 1 / beta
        with suppress(DomainError, Undecided):
            if point := example_in(self.objective.domain, self.objective.variables):
                yield "one point", from_sympy(eigenvalues(self.objective, point)[-1]).term

    def diagnose(self, given: Term, timeout: float, digits: int = 20) -> tuple[str, ...]:
        with suppress(Undecided):
            beta = self.beta(timeout)[1]
            slips = (
                (name, slip) for name, slip in self.slips(beta, timeout) if name == "reciprocal" or slip is not beta
            )
            return tuple(dict.fromkeys(name for name, slip in slips if alike((given,), (slip,), [{}], digits)))
        return ()

    def too_small(self, given: Term, timeout: float) -> Finding | None:
        """The finding on a β that is not proved valid."""
        verdict = check_smooth(self.objective, given, timeout=timeout)
        if verdict.status is not Status.REFUTED:
            return None if verdict.status is Status.PROVED else Finding.unless_refuted(verdict)
        points = [place(point) for point in witness_points(verdict)]
        spot = f"At {points[0]}" if len(points) == 1 else f"Between {' and '.join(points)}"
        return Finding.wrong(f"{spot}, f curves upwards more than {shown(given)}.", *self.diagnose(given, timeout))


@dataclass(frozen=True)
class AnyBeta(AboutBeta):
    """Any β for which f is β-smooth; with `slack`, no more than that many times the smallest."""

    slack: Any = field(default=None, kw_only=True)

    @property
    def task(self) -> str:
        limit = "Any valid beta will do" if self.slack is None else f"It may be up to {self.slack} times the smallest"
        return f"Give a beta for which {self.function} is beta-smooth. {limit}."

    def solution(self, timeout: float) -> str:
        return str(self.beta(timeout)[1])

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        if self.names_the_supremum(label) or re.fullmatch(
            rf"(?=.*(?:smallest|least|min|\*))[a-z]*{BETA}", spelt(label.text)
        ):
            return not exceeds(scalar(written.value), self.beta(timeout)[0])
        return super().is_named(label, written, timeout)

    def judge(self, answer: Array, timeout: float) -> Finding:
        if finding := self.too_small(given := scalar(answer), timeout):
            return finding
        if self.slack is None:
            return RIGHT
        low, high = self.stretched(self.slack, timeout)
        if not exceeds(given, low):
            return RIGHT
        return Finding.wrong("", "not tight") if exceeds(given, high) else Finding.unsure("It is very near the limit.")

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        low, high = self.beta(timeout)
        yield from ((name, str(slip)) for name, slip in self.slips(high, timeout) if exceeds(low, slip))
        if self.slack is not None:
            yield "not tight", str(self.stretched(self.slack, timeout)[1] + 1)


@dataclass(frozen=True)
class SmallestBeta(AboutBeta):
    """sup λmax(∇²f), exactly or to `digits` significant digits."""

    digits: int | None = field(default=None, kw_only=True)

    @property
    def task(self) -> str:
        return f"Find the smallest beta for which {self.function} is beta-smooth, {accuracy(self.digits)}."

    def solution(self, timeout: float) -> str:
        low, high = self.beta(timeout)
        if self.digits is None and low is not high:
            raise Undecided("β has no proved closed form: ask for it with digits=")
        return str(high) if self.digits is None else rounded(high, self.digits)

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        return self.names_the_supremum(label) or super().is_named(label, written, timeout)

    def slips(self, beta: Term, timeout: float) -> Iterator[tuple[str, Term]]:
        yield from super().slips(beta, timeout)
        if (both := gradient_lipschitz(self.objective, timeout=timeout).exact) is not None and both.is_finite:
            yield "two-sided", from_sympy(both).term

    def judge(self, answer: Array, timeout: float) -> Finding:
        given, (low, high) = scalar(answer), self.beta(timeout)
        if self.digits is not None:
            right = agrees(given, low, high, self.digits)
        else:
            right = False if exceeds(given, high) or exceeds(low, given) else True if low is high else None
        if right is not False:
            return RIGHT if right else Finding.unsure("It is too close to the smallest beta to tell.")
        if given is ZERO and exceeds(given, high):
            return Finding.unsure("The mark depends on whether the course allows a negative beta.")
        mistakes = self.diagnose(given, timeout, self.digits or 20)
        if alike((given,), (high,), [{}], max(1, min(3, (self.digits or 20) - 1))):
            return Finding.wrong("The value is not right.", *(mistakes or ["rounding"]))
        if exceeds(given, high):
            return Finding.wrong("It is a valid beta, but not the smallest.", *(mistakes or ["not tight"]))
        finding = self.too_small(given, timeout)
        return Finding.wrong(finding.reason if finding and not finding.note else "It is too small.", *mistakes)

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        high = self.beta(timeout)[1]
        slips = self.slips(high, timeout)
        return ((name, str(slip)) for name, slip in slips if not alike((slip,), (high,), [{}], self.digits or 20))
