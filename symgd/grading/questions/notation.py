"""Answers in matrix notation, which must hold for every size."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from symgd.answers.forms import NOTATION, Form
from symgd.answers.labels import Label, derivative_named, spelt
from symgd.checks import matrix_derivatives
from symgd.checks.matrices import check_equal
from symgd.core.errors import InputError
from symgd.core.matrices.indexed import renamed
from symgd.core.matrices.shapes import Shape, dimensions
from symgd.core.matrices.values import names_in
from symgd.core.terms import ZERO, summands, var
from symgd.grading.marks import RIGHT, Finding
from symgd.grading.mistakes import general_slips
from symgd.grading.prompts import formulas_in, is_copied, may_be_transposed, may_name_the_answer
from symgd.grading.questions.base import UNSEEN, Question, unrounded
from symgd.grading.written import Written
from symgd.inputs.matrices import calls
from symgd.inputs.matrices.expression import MatrixExpression
from symgd.results.verdict import Status, Verdict

_NORM = r"\||‖|norm|Vert"


@dataclass(frozen=True, kw_only=True)
class InNotation(Question):
    """`shapes` and `on` are as for `check_equal`. `mistakes` maps a hint to the answer that earns it."""

    shapes: Mapping[str, str]
    on: Any = None
    mistakes: Mapping[str, Any] = field(default_factory=dict, metadata=UNSEEN)

    @abstractmethod
    def derive(self) -> MatrixExpression: ...

    @cached_property
    def target(self) -> MatrixExpression:
        return self.derive()

    @property
    def form(self) -> Form:
        shapes = self.target.shapes.items()
        return Form(
            NOTATION, tuple(f"{n} = {s if s.columns else s.rows or 'scalar'} {s.kind}".strip() for n, s in shapes)
        )

    @property
    def legend(self) -> str:
        def kind(shape: Shape) -> str:
            sizes = " x ".join(shape.dimensions)
            noun = ("a scalar", f"a {'column' if shape.rows else 'row'} of {sizes}", sizes)[len(shape.dimensions)]
            return f"{noun} and {shape.kind}" if shape.kind else noun

        names = "; ".join(f"`{name}` is {kind(shape)}" for name, shape in self.target.shapes.items())
        transpose = "'" if "T" in (*self.target.shapes, *dimensions(self.target.shapes)) else "^T"
        return f"Answer in matrix notation, with `{transpose}` for a transpose and `I` for the identity. Here {names}."

    def solution(self, timeout: float) -> str:
        return str(self.target)

    def judge(self, answer: MatrixExpression, timeout: float) -> Finding:
        verdict = self._equal(self.target, answer, timeout)
        if settled := Finding.unless_refuted(verdict):
            return settled
        if excused := self.excuse(answer, timeout):
            return excused
        if answer.shape != self.target.shape:
            found, wanted = answer.formula.shape, self.target.formula.shape
            return Finding.wrong(f"Its shape is {found}, and {wanted} is asked for.", "shape")
        fitting = (name for name, slip in self._slips() if self._equal(slip, answer, timeout).status is Status.PROVED)
        return Finding.wrong(self.failure(verdict), *filter(None, [next(fitting, "")]))

    def failure(self, verdict: Verdict) -> str:
        """A witness would show which names the solution holds."""
        return "It is not right."

    def excuse(self, answer: MatrixExpression, timeout: float) -> Finding | None:
        """The finding on an answer that differs from the target, if it may be right in another convention."""
        given, right = answer.formula, self.target.formula
        if not given.shape.dimensions and right.shape.dimensions:
            spread = replace(answer, formula=replace(given, shape=right.shape))
            if self._may_equal(self.target, spread, timeout):
                is_zero = given.term is ZERO and self._equal(self.target, spread, timeout).status is Status.PROVED
                return RIGHT if is_zero else Finding.unsure("It may stand for every entry.")
        is_vector = len(given.shape.dimensions) == 1
        if given.shape.dimensions and (is_vector or may_be_transposed(self.wording)):
            shape = Shape(given.shape.columns, given.shape.rows)
            swapped = dict(zip(given.shape.indices, shape.sides[1] + shape.sides[0], strict=True))
            turned = replace(answer, formula=replace(given, term=renamed(given.term, swapped), shape=shape))
            if self._may_equal(self.target, turned, timeout):
                return Finding.unsure("The mark depends on whether the course allows its transpose.")
        if given.shape == right.shape and not set(given.conditions) <= set(right.conditions):
            shared = replace(self.target, formula=replace(right, conditions=(*right.conditions, *given.conditions)))
            if self._may_equal(shared, answer, timeout):
                return Finding.unsure("It is undefined on a part of the domain, which a course may or may not forgive.")
        return None

    def _may_equal(self, reference: MatrixExpression, answer: MatrixExpression, timeout: float) -> bool:
        return self._equal(reference, answer, timeout).status is not Status.REFUTED

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        seen: set[Any] = {self.target.formula.term}
        for name, slip in self._slips():
            if seen.isdisjoint({name, slip.formula.term}):
                yield name, str(slip)
            seen |= {name, slip.formula.term}

    def _equal(self, reference: Any, answer: Any, timeout: float) -> Verdict:
        return check_equal(reference, answer, shapes=self.shapes, on=self.on, timeout=timeout)

    def _slips(self) -> Iterator[tuple[str, MatrixExpression]]:
        for hint, value in self.mistakes.items():
            yield hint, calls.parse(value, self.shapes, on=self.on)
        formula = self.target.formula
        terms = [(name, term) for name, (term,) in general_slips((formula.term,))]
        for size in dimensions(self.target.shapes):
            divided = [part for part in summands(formula.term) if size in part.free - (part * var(size)).free]
            if divided:
                terms.insert(0, ("mean", sum((part * var(size) - part for part in divided), formula.term)))
        for name, term in terms:
            yield name, replace(self.target, formula=replace(formula, term=term))


@dataclass(frozen=True)
class MatrixGradient(InNotation):
    """The gradient of a scalar f by one vector or matrix."""

    f: str
    by: str

    @property
    def task(self) -> str:
        wanted = f"the gradient of f with respect to `{self.by}`, in the shape of `{self.by}`"
        return f"Let `f = {self.f}`. Find {wanted}. {self.legend}"

    def derive(self) -> MatrixExpression:
        gradient = matrix_derivatives.gradient(self.f, self.shapes, self.by, on=self.on)
        if not isinstance(gradient, MatrixExpression):
            raise InputError("ask for the gradient by one variable at a time")
        return gradient

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        named, names = derivative_named(label.text, (self.by,)), set(map(spelt, self.shapes))
        if named is None or named.order != 1 or spelt(label.text) in names:
            return False
        try:
            is_f = not named.of or self._equal(self.f, named.of, timeout)
        except InputError:
            return False
        arguments = set(re.split("[,;]", spelt(named.at or self.by)))
        return bool(is_f) and {spelt(self.by)} <= arguments <= names

    def failure(self, verdict: Verdict) -> str:
        point = verdict.witness.points[0] if verdict.witness and verdict.witness.points else {}
        values = ", ".join(f"{name} = {v.tolist() if v.is_Matrix else v}" for name, v in point.items())
        return f"It fails for {values}." if values else super().failure(verdict)

    def excuse(self, answer: MatrixExpression, timeout: float) -> Finding | None:
        if self.target.shapes[self.by].kind:
            twice = calls.parse(f"2*({self.target}) - diag(diag({self.target}))", self.shapes)
            if self._may_equal(twice, answer, timeout):
                return Finding.unsure("The mark depends on how the course counts the entries of a symmetric matrix.")
        return super().excuse(answer, timeout)

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        yield from super().planted(timeout)
        yield "unevaluated", f"∇({self.f})"


@dataclass(frozen=True)
class MatrixAnswer(InNotation):
    """Any other formula in matrix notation that the script works out, such as a Hessian or a minimiser."""

    text: str = field()
    answer: Any = field(metadata=UNSEEN)

    @property
    def task(self) -> str:
        return self.legend

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        is_update = re.search(r"step|update|iterat", self.text, re.IGNORECASE)
        return may_name_the_answer(label, self.text, () if is_update else names_in(self.target.formula))

    def is_copied(self, written: Written, timeout: float) -> bool:
        if written.value.formula.term is self.target.formula.term:
            return False
        if is_copied(written.result, self.text):
            return True
        # A norm that was to be written out is still there, in whatever spelling.
        has_a_norm = re.search(_NORM, written.result) and not re.search(_NORM, str(self.answer))
        for text in formulas_in(self.text):
            with suppress(InputError):
                given = calls.parse(text, self.shapes, on=self.on)
                is_the_same = given.formula.term is written.value.formula.term
                if is_the_same or (
                    has_a_norm and re.search(_NORM, text) and self._may_equal(given, self.target, timeout)
                ):
                    return True
        return False

    def derive(self) -> MatrixExpression:
        return calls.parse(unrounded(self.answer), self.shapes, on=self.on)
