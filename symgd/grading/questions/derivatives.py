"""Gradients, Hessians, directional derivatives and eigenvalues."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key, partial
from typing import Any

from symgd.calculus.derivatives import derivative
from symgd.checks.calculus import gradient_at, hessian_at
from symgd.checks.eigenvalues import eigenvalues
from symgd.core.atoms import sqrt
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.rewriting import as_branch
from symgd.core.symbolic import from_sympy
from symgd.core.terms import ZERO, Term, add, subterms
from symgd.grading.forms import LIST, Form, shown_points
from symgd.grading.marks import Finding, Unclear
from symgd.grading.mistakes import Entries, Slips, careless_derivative
from symgd.grading.questions.base import AboutFunction, accuracy, unrounded
from symgd.grading.questions.values import Target, Valued
from symgd.kernel.arithmetic.points import sign, value_at
from symgd.syntax.reading import Array

Rule = Callable[[Term, str], Term]


@dataclass(frozen=True)
class Differentiation(Valued, AboutFunction):
    """A formula or, with `at`, its value at a point. A formula need not hold on a kink or an edge of the domain."""

    at: Any = None

    @property
    @abstractmethod
    def wanted(self) -> str: ...

    @abstractmethod
    def formulas(self, rule: Rule) -> Entries:
        """The entries, when `rule` is how one differentiates."""

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    @property
    def task(self) -> str:
        end = "" if self.at is None else f" at {self.place(self.at)}, {accuracy(self.digits)}"
        return f"Let {self.function}. Find {self.wanted}{end}."

    @abstractmethod
    def values(self) -> Entries:
        """The entries at the point, which are checked to exist there."""

    def derive(self) -> Target:
        f = self.objective
        if self.at is not None:
            names = tuple(name for name in f.parameters if name not in f.point(self.at))
            about = tuple(c for c in f.domain.conditions if c.free <= set(names))
            return Target(self.values(), self.shape, names, Domain(about))
        entries = self.formulas(derivative)
        inside = [replace(c, relation=">") if c.relation == ">=" else c for c in f.domain.conditions]
        kinks = [Condition(b.args[0], "!=") for t in subterms(f.term) if (b := as_branch(t)) and b.op == "if"]
        own = [condition for entry in entries for condition in Formula.of(entry).conditions]
        return Target(entries, self.shape, f.variables + f.parameters, Domain(tuple(inside)).where(*kinks, *own))

    def slips(self) -> Slips:
        for name, rule in (("chain rule", "last link"), ("chain rule", "chain rule"), ("product rule", "product rule")):
            yield name, self._placed(self.formulas(partial(careless_derivative, rule=rule)))

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        yield from super().planted(timeout)
        yield "unevaluated", f"d/dx({self.objective.term})"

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

    def formulas(self, rule: Rule) -> Entries:
        return tuple(rule(self.objective.term, name) for name in self.objective.variables)

    def values(self) -> Entries:
        return tuple(gradient_at(self.objective, self.objective.point(self.at)))

    def slips(self) -> Slips:
        yield "order of entries", self.target.entries[::-1]
        yield from super().slips()


@dataclass(frozen=True)
class Hessian(Differentiation):
    """∇²f, which in one variable is f″."""

    @property
    def wanted(self) -> str:
        return "the Hessian of f" if self.shape else "the second derivative of f"

    @property
    def shape(self) -> tuple[int, ...]:
        return (size, size) if (size := len(self.objective.variables)) > 1 else ()

    def formulas(self, rule: Rule) -> Entries:
        names = self.objective.variables
        return tuple(rule(rule(self.objective.term, a), b) for a in names for b in names)

    def values(self) -> Entries:
        return tuple(entry for row in hessian_at(self.objective, self.objective.point(self.at)) for entry in row)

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

    def formulas(self, rule: Rule) -> Entries:
        return self._along([rule(self.objective.term, name) for name in self.objective.variables], self.normalize)

    def values(self) -> Entries:
        return self._along(gradient_at(self.objective, self.objective.point(self.at)), self.normalize)

    def slips(self) -> Slips:
        slopes = [derivative(self.objective.term, name) for name in self.objective.variables]
        yield "direction length", self._placed(self._along(slopes, not self.normalize))
        yield from super().slips()

    def _steps(self, unit: bool) -> list[Term]:
        steps = [self.objective.point(self.direction)[name] for name in self.objective.variables]
        return [step / sqrt(add(*(s**2 for s in steps))) for step in steps] if unit else steps

    def _along(self, slopes: list[Term], unit: bool) -> Entries:
        return (add(*(slope * step for slope, step in zip(slopes, self._steps(unit), strict=True))),)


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
        return super().judge(answer, timeout)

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
