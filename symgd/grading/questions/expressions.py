"""Questions in the instructor's own words, whose answer the script works out."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from symgd.algebra.derivatives import derivative
from symgd.answers import forms
from symgd.answers.forms import Form
from symgd.answers.formulas import names_in
from symgd.answers.labels import Derivative, Label, derivative_named, spelt
from symgd.checks.equality import check_equal
from symgd.core.errors import InputError, SymgdError
from symgd.core.terms import Term
from symgd.grading.marks import Finding, Outcome
from symgd.grading.prompts import (
    formulas_in,
    functions_in,
    is_an_update,
    is_copied,
    is_numeral,
    letters_in,
    may_be_transposed,
    may_name_the_answer,
    names_a_point,
)
from symgd.grading.questions.base import UNSEEN, accuracy, unrounded, where
from symgd.grading.questions.values import Target, Valued
from symgd.grading.reasons import Grounds
from symgd.grading.written import Written
from symgd.inputs.names import declared
from symgd.inputs.reading import Array, read_array
from symgd.results.verdict import Status


@dataclass(frozen=True)
class Expression(Valued):
    """A formula, vector or matrix that the script works out, in any form that is equal to it on `on`."""

    text: str = field()
    answer: Any = field(metadata=UNSEEN)
    variables: Any = field(default=None, kw_only=True)
    on: Any = field(default=None, kw_only=True)

    @cached_property
    def _array(self) -> Array:
        return read_array(self.answer if self.digits else unrounded(self.answer), self.variables, None, self.on)

    @property
    def _hides_names(self) -> bool:
        """Unless the script lists them, the names in the answer, or that it has none, are part of the solution."""
        return self.variables is None and self.digits is None

    @property
    def task(self) -> str:
        if self.target.names or self._hides_names:
            return f"Your answer must hold{where(on)}." if (on := self._array.scope.on).conditions else ""
        return f"Answer {accuracy(self.digits)}."

    @property
    def form(self) -> Form:
        form = super().form
        if not self._hides_names:
            return form
        return replace(form, kind=forms.FORMULA if form.kind == forms.NUMBER else form.kind, is_open=True)

    def judge(self, answer: Any, timeout: float) -> Finding:
        if strangers := names_in(answer.entries) - {*self.target.names, *letters_in(self.text)}:
            return Finding.unsure(f"The question does not say what {min(strangers)} is.")
        finding = super().judge(answer, timeout)
        rows, columns = answer.shape or (1, 1)
        if finding.outcome is Outcome.INCORRECT and rows == columns > 1 and may_be_transposed(self.text):
            turned = tuple(entry for k in range(rows) for entry in answer.entries[k::rows])
            if super().judge(replace(answer, entries=turned), timeout).outcome is not Outcome.INCORRECT:
                return Finding.unsure("The mark depends on which layout of derivatives the course uses.")
        return finding

    def failure(self, answer: Array, point: Mapping[str, Term]) -> str:
        return "It is not right." if self._hides_names else super().failure(answer, point)

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        names, name = self.target.names, spelt(label.text)
        if label.entry is not None and not names and not name.endswith(str(label.entry + 1)):
            return False
        if label.entry is not None and label.sign == ":" and name in map(spelt, names):
            return True
        named = derivative_named(label.text, tuple(sorted({*names, *letters_in(self.text)})))
        if named and named.of and self._is_another_derivative(named, timeout):
            return False
        if named and named.by and label.entry is None and len(self.target.entries) > 1:
            return name in map(spelt, formulas_in(self.text))
        is_updated = is_an_update(self.text) and name in ("x", "w", "theta")
        if may_name_the_answer(label, self.text, () if is_updated else names):
            return True
        try:  # A formula in letters that only the question has.
            side = read_array(label.text, sorted({*names, *letters_in(self.text)}), is_answer=True)
        except InputError:
            return False
        return label.entry is None and bool(
            check_equal(list(side.entries), list(written.value.entries), timeout=timeout)
        )

    def _is_another_derivative(self, named: Derivative, timeout: float) -> bool:
        """Whether a label such as d/dx(x^3) is refuted as a left side for the solution."""
        if not self.target.names or self.target.shape:
            return False
        with suppress(InputError):
            term = read_array(named.of, sorted({*self.target.names, *letters_in(self.text)})).entries[0].term
            if len(by := named.by or tuple(term.free) * named.order) == named.order:
                verdict = check_equal(reduce(derivative, by, term), self.target.entries[0], timeout=timeout)
                return verdict.status is Status.REFUTED and not self.target.domain.conditions
        return False

    def _given(self) -> list[tuple[Term, ...] | None]:
        """The entries of each formula in the prompt that has work left in it."""
        return [self._entries(text) for text in formulas_in(self.text) if not is_numeral(text)]

    def is_copied(self, written: Written, timeout: float) -> bool:
        if self.target.names:
            last = self._entries(written.result)
            is_the_same = self.target.entries in (last, tuple(entry.term for entry in written.value.entries))
            is_given = last is not None and last in self._given()
            return not is_the_same and (is_given or is_copied(written.result, self.text))
        # Terms fold numbers, so only the text tells 2^10 from 1024.
        result, solution = written.result, self.solution(timeout)
        is_open = is_numeral(solution) and not is_numeral(result)
        if is_open and self.target.entries in self._given():
            return True
        used = functions_in(result)
        is_unevaluated = bool(used - functions_in(solution)) and used <= functions_in(self.text)
        return is_unevaluated or (is_copied(result, self.text) and not is_copied(result, solution))

    def _entries(self, text: str) -> tuple[Term, ...] | None:
        try:
            return tuple(entry.term for entry in read_array(text, self.target.names, is_answer=True).entries)
        except SymgdError:
            return None

    def grounds(self, answer: Any, timeout: float) -> Grounds:
        return Grounds(self._array.scope)

    def derive(self) -> Target:
        array, scope = self._array, self._array.scope
        return Target(
            tuple(e.term for e in array.entries), array.shape, scope.variables + scope.parameters, scope.domain, scope
        )


@dataclass(frozen=True)
class Number(Expression):
    """A number that the script works out, asked for exactly or to `digits` significant digits.

    With `coordinates`, such as "x y", it is a point, which may also be answered as `y = 2, x = 1`.
    """

    coordinates: Any = field(default=None, kw_only=True)
    _hides_names = False

    @property
    def form(self) -> Form:
        if self.coordinates is None:
            return super().form
        if len(names := tuple(declared(self.coordinates, "coordinates"))) != len(self.target.entries):
            raise InputError(
                f"the answer has {len(self.target.entries)} entries, and there are {len(names)} coordinates"
            )
        return Form(forms.POINTS, names)

    def judge(self, answer: Any, timeout: float) -> Finding:
        if self.coordinates is None:
            return super().judge(answer, timeout)
        return self.compare(answer[0]) if len(answer) == 1 else Finding.unsure("Give just one point.")

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        if self.coordinates is None:
            return super().is_named(label, written, timeout)
        return names_a_point(label, self.text, self.form.names)

    def derive(self) -> Target:
        if (target := super().derive()).names:
            raise InputError(f"the answer to a Number holds the name {target.names[0]}: use Expression")
        return target
