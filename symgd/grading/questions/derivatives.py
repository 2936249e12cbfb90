"""Gradients, Hessians and directional derivatives."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice
from typing import Any, ClassVar

from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import settled_sign, value_at
from symgd.answers.labels import Label, derivative_named, spelt
from symgd.answers.showing import shown_points
from symgd.answers.typed import outside_brackets
from symgd.calculus.active_pieces import ActivePiece, slopes
from symgd.checks.calculus import gradient_at, hessian_at
from symgd.checks.examples import example_in
from symgd.core.atoms import conditions_of, sqrt
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import ZERO, Term, add
from symgd.grading.marks import Finding, Outcome
from symgd.grading.mistakes import Entries, Slips, careless_derivative
from symgd.grading.questions.base import AboutFunction, accuracy
from symgd.grading.questions.values import Target, Valued
from symgd.grading.written import Written
from symgd.inputs.objective import Objective
from symgd.inputs.reading import Array
from symgd.wording.formulas.arguments import place

Partial = Callable[[Sequence[str]], Term]
_MOST_KINKS, _MOST_PIECES = 8, 64


@dataclass(frozen=True)
class Differentiation(Valued, AboutFunction):
    """A formula or, with `at`, its value at a point. A formula must hold wherever the derivative exists."""

    at: Any = None
    order: ClassVar[int] = 1

    @property
    @abstractmethod
    def wanted(self) -> str: ...

    @abstractmethod
    def formulas(self, by: Partial) -> Entries:
        """The entries, from the partial derivatives of f."""

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    @property
    def task(self) -> str:
        end = "" if self.at is None else f" at {self.place(self.at)}, {accuracy(self.digits)}"
        return f"Let {self.function}. Find {self.wanted}{end}."

    @abstractmethod
    def values(self, point: Mapping[str, Term]) -> Entries:
        """The entries at a point, which are checked to exist there."""

    def derive(self) -> Target:
        f = self.objective
        if self.at is not None:
            names = tuple(name for name in f.parameters if name not in f.point(self.at))
            about = tuple(c for c in f.domain.conditions if c.free <= set(names))
            return Target(self.values(f.point(self.at)), self.shape, names, Domain(about))
        kinks = list(kinks_of(f.term, f.variables))
        entries = self.formulas(ActivePiece(f.term, f.variables, self.order, as_written=kinks).partial)
        own = [condition for entry in entries for condition in conditions_of(entry)]
        return Target(entries, self.shape, f.variables + f.parameters, _off_the_kinks(f).where(*own), f)

    def solution(self, timeout: float) -> str:
        if self.at is None and (f := self.objective.formal) is not self.objective:
            return self.written(self.formulas(ActivePiece(f.term, f.variables, self.order).partial))
        if self._slip_on_a_kink(self.target.entries) is None:
            return super().solution(timeout)
        f = self.objective
        return self.written(self.formulas(ActivePiece(f.term, f.variables, self.order).partial))

    def judge(self, answer: Array, timeout: float) -> Finding:
        finding = super().judge(answer, timeout)
        if finding.outcome is Outcome.CORRECT and (point := self._slip_on_a_kink([e.term for e in answer.entries])):
            return Finding.unsure("It fails only where pieces of f meet smoothly.", f"See {place(point)}.")
        return finding

    def _slip_on_a_kink(self, terms: Sequence[Term]) -> Mapping[str, Term] | None:
        """Where kinks cancel the derivative exists, and a formula in pieces can be wrong at just those points."""
        f = self.objective
        if self.at is not None or not any(kinks_of(term, f.variables) for term in terms):
            return None
        for test in list(dict.fromkeys(kinks_of(f.term, f.variables).values()))[:_MOST_KINKS]:
            with suppress(DomainError, Undecided):
                if point := example_in(f.domain.where(Condition(test, "==")), self.target.names):
                    pairs = zip(terms, self.values(point), strict=False)
                    if any(settled_sign(value_at(term, point) - right) for term, right in pairs):
                        return point
        return None

    def exists_at(self, point: Mapping[str, Term]) -> bool:
        if self.at is None and kinks_of(self.objective.term, self.objective.variables):
            try:
                self.values(point)
            except (DomainError, Undecided):
                return False
        return True

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        names = self.objective.variables
        return self.is_derivative(label.text, [(), names * self.order] if len(names) == 1 else [()], timeout)

    def is_derivative(self, text: str, by: list[tuple[str, ...]], timeout: float) -> bool:
        """Whether a label is the derivative of the order and at the place asked for, by one of these variables."""
        named = derivative_named(text, self.objective.variables)
        if named is None or named.order != self.order or named.by not in by:
            return False
        return self.is_f(named.of, timeout) if named.of else self.is_argument(named.at, self.at)

    def slips(self) -> Slips:
        for name, rule in (("chain rule", "last link"), ("chain rule", "chain rule"), ("product rule", "product rule")):
            yield name, self._placed(self.formulas(partial(self._careless, rule)))

    def _careless(self, rule: str, by: Sequence[str]) -> Term:
        return reduce(partial(careless_derivative, rule=rule), by, self.objective.term)

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        yield from super().planted(timeout)
        yield "unevaluated", f"d/dx({self.objective.written.term})"

    def _placed(self, entries: Entries) -> Entries:
        return entries if self.at is None else tuple(value_at(e, self.objective.point(self.at)) for e in entries)


@dataclass(frozen=True)
class Gradient(Differentiation):
    """∇f, which in one variable is f′."""

    @property
    def wanted(self) -> str:
        return "the gradient of f" if self.shape else "the derivative of f"

    @property
    def shape(self) -> tuple[int, ...]:
        return (size, 1) if (size := len(self.objective.variables)) > 1 else ()

    def formulas(self, by: Partial) -> Entries:
        return tuple(by([name]) for name in self.objective.variables)

    def values(self, point: Mapping[str, Term]) -> Entries:
        return tuple(gradient_at(self.objective, point))

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        names, k = self.objective.variables, label.entry
        if k is not None and k < len(names):
            is_counted = re.fullmatch(rf"(?:g|f|∇f|\(∇f\)|entry|component){k + 1}", spelt(label.text))
            is_heading = label.sign == ":" and spelt(label.text) == spelt(names[k])
            return bool(is_counted) or is_heading or self.is_derivative(label.text, [(names[k],)], timeout)
        listed = re.fullmatch(r"(?:\\left)?[(\[<⟨](.*?)(?:\\right)?[)\]>⟩](?:\^T|ᵀ)?", label.text)
        if listed and len(parts := outside_brackets(listed[1], "[,;]")) == len(names) > 1:
            return all(self.is_derivative(part, [(x,)], timeout) for part, x in zip(parts, names, strict=True))
        return super().is_named(label, written, timeout)

    def slips(self) -> Slips:
        yield "order of entries", self.target.entries[::-1]
        yield from super().slips()


@dataclass(frozen=True)
class Hessian(Differentiation):
    """∇²f, which in one variable is f″."""

    order = 2

    @property
    def wanted(self) -> str:
        return "the Hessian of f" if self.shape else "the second derivative of f"

    @property
    def shape(self) -> tuple[int, ...]:
        return (size, size) if (size := len(self.objective.variables)) > 1 else ()

    def formulas(self, by: Partial) -> Entries:
        names = self.objective.variables
        return tuple(by([a, b]) for a in names for b in names)

    def values(self, point: Mapping[str, Term]) -> Entries:
        return tuple(entry for row in hessian_at(self.objective, point) for entry in row)

    def slips(self) -> Slips:
        stride = len(self.objective.variables) + 1
        yield "mixed partials", tuple(ZERO if k % stride else e for k, e in enumerate(self.target.entries))
        yield from super().slips()


@dataclass(frozen=True, kw_only=True)
class DirectionalDerivative(Differentiation):
    """∇fᵀv. The direction v is used as given, unless `normalize` scales it to length 1."""

    direction: Any
    normalize: bool = False

    @property
    def wanted(self) -> str:
        vector = f"`v = {shown_points([self._steps(False)])}`"
        along = f"the unit vector in the direction {vector}" if self.normalize else f"{vector}, not normalised,"
        return f"the directional derivative of f along {along}".removesuffix("," if self.at is None else "")

    def formulas(self, by: Partial) -> Entries:
        return self._along([by([name]) for name in self.objective.variables], self.normalize)

    def values(self, point: Mapping[str, Term]) -> Entries:
        return self._along(gradient_at(self.objective, point), self.normalize)

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        letters = [letter for letter in "uvd" if letter not in self.objective.variables]
        v, at = f"(?:hat)?[{''.join(letters)}#]", r"(?:\(([^()]*)\))?"
        product = rf"<?∇f{at}(?:\^T|\^top|·|⋅|cdot|\*|\.|,)?{v}>?"
        named = rf"(?:D|(?:D|∇|d)_?{v}f?|f'?_{v}|df/d{v}|(?:directional)?derivative){at}"
        found = re.fullmatch(product, spelt(label.text)) or re.fullmatch(named, spelt(label.text))
        return found is not None and self.is_argument(found[1] or "", self.at)

    def slips(self) -> Slips:
        gradient = list(slopes(self.objective.term, self.objective.variables))
        yield "direction length", self._placed(self._along(gradient, not self.normalize))
        yield from super().slips()

    def _steps(self, unit: bool) -> list[Term]:
        steps = [self.objective.point(self.direction)[name] for name in self.objective.variables]
        return [step / sqrt(add(*(s**2 for s in steps))) for step in steps] if unit else steps

    def _along(self, gradient: list[Term], unit: bool) -> Entries:
        return (add(*(slope * step for slope, step in zip(gradient, self._steps(unit), strict=True))),)


def _off_the_kinks(f: Objective) -> Domain:
    """The inside of the domain, less the kinks. Where a clamp holds a test or a root at 0, there is no kink or edge."""

    def is_clamped(term: Term) -> bool:
        return bool(kinks_of(term, f.variables))

    inside = [c if c.relation != ">=" or is_clamped(c.term) else replace(c, relation=">") for c in f.domain.conditions]
    for test in kinks_of(f.term, f.variables + f.parameters).values():
        pieces = list(islice(_pieces(test, f.variables), _MOST_PIECES))
        if any(piece is ZERO for _, piece in pieces):
            inside += [Condition(piece, "!=", guards) for guards, piece in pieces if piece.free]
        else:
            inside.append(Condition(test, "!="))
    return Domain().where(*inside)


def _pieces(term: Term, variables: Sequence[str]) -> Iterator[tuple[tuple[Condition, ...], Term]]:
    """The formulas without kinks that a term is made of, each with the conditions under which it applies."""
    if (kink := next(iter(kinks_of(term, variables)), None)) is None or (choice := as_branch(kink)) is None:
        yield (), term
        return
    guard = Condition(choice.args[0], choice.value)
    for condition, side in zip((guard, guard.negated()), choice.args[1:], strict=True):
        with suppress(DomainError):
            for guards, piece in _pieces(transform(term, {kink: side}.get), variables):
                yield (condition, *guards), piece
