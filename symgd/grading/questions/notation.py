"""Answers in matrix notation, which must hold for every size."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from symgd.calculus.matrices import calls
from symgd.calculus.matrices.expression import MatrixExpression
from symgd.checks.matrices import check_equal
from symgd.core.errors import InputError
from symgd.core.matrices.formula import Shape, dimensions
from symgd.core.terms import summands, var
from symgd.core.verdict import Status, Verdict
from symgd.grading.forms import NOTATION, Form
from symgd.grading.marks import Finding
from symgd.grading.mistakes import general_slips
from symgd.grading.questions.base import UNSEEN, Question, unrounded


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
            NOTATION, tuple(f"{n} = {' x '.join(s.dimensions) or 'scalar'} {s.kind}".strip() for n, s in shapes)
        )

    @property
    def legend(self) -> str:
        def kind(shape: Shape) -> str:
            sizes = " x ".join(shape.dimensions)
            noun = ("a scalar", f"a column of {sizes}", sizes)[len(shape.dimensions)]
            return f"{noun} and {shape.kind}" if shape.kind else noun

        names = "; ".join(f"`{name}` is {kind(shape)}" for name, shape in self.target.shapes.items())
        return f"Answer in matrix notation, with `^T` for a transpose and `I` for the identity. Here {names}."

    def solution(self, timeout: float) -> str:
        return str(self.target)

    def judge(self, answer: MatrixExpression, timeout: float) -> Finding:
        verdict = self._equal(self.target, answer, timeout)
        if settled := Finding.unless_refuted(verdict):
            return settled
        if answer.shape != self.target.shape:
            found, wanted = answer.formula.shape, self.target.formula.shape
            return Finding.wrong(f"Its shape is {found}, and {wanted} is asked for.", "shape")
        fitting = (name for name, slip in self._slips() if self._equal(slip, answer, timeout).status is Status.PROVED)
        point = verdict.witness.points[0] if verdict.witness and verdict.witness.points else {}
        values = ", ".join(f"{name} = {v.tolist() if v.is_Matrix else v}" for name, v in point.items())
        return Finding.wrong(
            f"It fails for {values}." if values else "It is not right.", *filter(None, [next(fitting, "")])
        )

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        seen: set[Any] = {self.target.formula.term}
        for name, slip in self._slips():
            if seen.isdisjoint({name, slip.formula.term}):
                yield name, str(slip)
            seen |= {name, slip.formula.term}

    def _equal(self, reference: MatrixExpression, answer: MatrixExpression, timeout: float) -> Verdict:
        return check_equal(reference, answer, shapes=self.shapes, on=self.on, timeout=timeout)

    def _slips(self) -> Iterator[tuple[str, MatrixExpression]]:
        for hint, value in self.mistakes.items():
            yield hint, calls.parse(value, self.shapes)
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
        gradient = calls.gradient(self.f, self.shapes, self.by)
        if not isinstance(gradient, MatrixExpression):
            raise InputError("ask for the gradient by one variable at a time")
        return gradient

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

    def derive(self) -> MatrixExpression:
        return calls.parse(unrounded(self.answer), self.shapes)
