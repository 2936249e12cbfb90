"""The eigenvalues of a Hessian."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cmp_to_key
from typing import Any

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import sign, value_at
from symgd.answers.forms import LIST, Form
from symgd.answers.labels import Label, called, derivative_named, spelt
from symgd.checks.eigenvalues import eigenvalues
from symgd.core.errors import InputError
from symgd.core.terms import Term
from symgd.grading.marks import Finding, Unclear
from symgd.grading.mistakes import Entries, Slips
from symgd.grading.questions.base import AboutFunction, accuracy, unrounded
from symgd.grading.questions.values import Target, Valued
from symgd.grading.written import Written
from symgd.inputs.reading import Array
from symgd.symbolic.conversion import from_sympy


@dataclass(frozen=True)
class Eigenvalues(Valued, AboutFunction):
    """The eigenvalues of the Hessian, in any order. Without `at`, f must be a quadratic."""

    at: Any = None

    @property
    def task(self) -> str:
        point = "" if self.at is None else f" at {self.place(self.at)}"
        return (
            f"Let {self.function}. Find the eigenvalues of the Hessian of f{point}, {accuracy(self.digits)}, "
            "each as often as it occurs."
        )

    @property
    def form(self) -> Form:
        return replace(super().form, kind=LIST)

    def derive(self) -> Target:
        found = eigenvalues(self.objective, self.at)
        values = tuple(from_sympy(value).term for value in (found if self.digits else unrounded(found)))
        if any(value.free for value in values):
            raise InputError("these eigenvalues are formulas: give a point with at=")
        return Target(values, (len(values), 1))

    def judge(self, answer: Array, timeout: float) -> Finding:
        if answer.shape == (size := len(self.target.entries), size) and size > 1:
            return Finding.unsure("This is a matrix: list its eigenvalues.")
        finding, given = super().judge(answer, timeout), [entry.term for entry in answer.entries]
        if "shape" in finding.mistakes and len(given) < size:
            matches = [[self.matches(value, right) is not False for right in self.target.entries] for value in given]
            if all(map(any, matches)) and all(map(any, zip(*matches, strict=True))):
                return Finding.unsure("It may give a repeated eigenvalue only once.")
        return finding

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        head, argument = called(label.text)
        found = re.fullmatch(
            r"(?:lam|[el](?=\d)|eig(?:en)?(?:value|val)?s?|spectrum)_?(max|min|[+-]|[\d,i±]*|pm)", head
        )
        of = derivative_named(argument or "H", self.objective.variables)
        if found is None or of is None or of.order != 2 or not self.is_argument(of.at, self.at):
            return False
        counts = [int(count) for count in re.findall(r"\d", found[1])]
        is_repeated = bool(found[1]) and [spelt(other.text) for other in written.labels].count(spelt(label.text)) > 1
        if is_repeated or max(counts, default=0) > len(self.target.entries):
            return False
        if (end := {"max": -1, "+": -1, "min": 0, "-": 0}.get(found[1])) is None:
            return True
        values = tuple(entry.term for entry in written.value.entries)
        if label.entry is None:
            return len(values) == len(self.target.entries) == 1
        return sign(values[label.entry] - _ascending(values)[end]) == 0

    def compare(self, entries: Entries) -> Finding:
        return super().compare(_ascending(entries))

    def label(self, index: int) -> str:
        return f"In ascending order, eigenvalue {index + 1}"

    def slips(self) -> Slips:
        f = self.objective
        point = {} if self.at is None else f.point(self.at)
        yield "diagonal", _ascending(tuple(value_at(derivative(derivative(f.term, x), x), point) for x in f.variables))

    def general_slips(self) -> Slips:
        return ((name, _ascending(slip)) for name, slip in super().general_slips())


def _ascending(values: Entries) -> Entries:
    def order(a: Term, b: Term) -> int:
        if (side := sign(a - b)) is None:
            raise Unclear("Two of these values are too close to put in order.")
        return side

    return tuple(sorted(values, key=cmp_to_key(order)))
