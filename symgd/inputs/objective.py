"""A function to minimise or to ask about: a formula, its variables and its domain."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import sympy

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.function import Function
from symgd.core.rewriting import as_branch
from symgd.core.terms import Term, subterms
from symgd.inputs.names import declared
from symgd.inputs.powers import Noting, Wholes
from symgd.inputs.regions import assumed
from symgd.inputs.scope import Scope
from symgd.inputs.sources import Source
from symgd.syntax.names import Vocabulary
from symgd.wording.phrases import brief


@dataclass(frozen=True, init=False, repr=False)
class Objective(Scope):
    """A scalar formula, given as text, a SymPy expression or another objective.

    `variables` and `parameters` are lists of names or strings such as `"x y"`. By default every name that is not a
    parameter is a variable, in natural order. `on` is `{"x": (low, high)}` or text such as `"x > 0, y <= 1"`.

    >>> f = Objective("a x^2 - log(x)", parameters="a", on="x <= 2")
    >>> print(f.variables, f.domain)
    ('x',) 0 < x <= 2
    """

    term: Term

    def __init__(self, f: Any, variables: Any = None, parameters: Any = None, on: Any = None) -> None:
        variables, parameters = listed(variables, "variables"), listed(parameters, "parameters")
        if isinstance(f, Objective):
            first, origin = f.written, getattr(f, "_origin", None)
            term, scope = first.term, _rescoped(first, variables, parameters, on)
        else:
            source = Source.declaring(variables, parameters, on)
            source.reader.algebra.raising = noting = Noting()
            formula = source.scalar(f)
            term, scope = formula.term, Scope.gathered(source, formula.conditions, variables, parameters, on)
            origin = (f, source.reader.vocabulary) if noting.met else None
        self._become(term, scope)
        if origin is not None:
            vars(self).update(_origin=origin, _first=Objective.of(term, scope))
            self._read_again(scope.wholes)

    def _read_again(self, wholes: Wholes) -> None:
        f, vocabulary = vars(self)["_origin"]
        source = Source(vocabulary, self.symbols, self.vocabulary.names)
        source.reader.algebra.raising = wholes
        formula = source.scalar(f)
        vars(self).update(term=formula.term, conditions=tuple(dict.fromkeys(formula.conditions)))
        vars(self).pop("domain", None)

    def given(self, point: Mapping[str, Term]) -> Objective:
        """The same function for use at a point, whose values for the parameters may make an exponent whole."""
        values = {name: point[name] for name in self.parameters if name in point}
        if not values or self.written is self:
            return self
        other = copy.copy(self)
        other._read_again(self.wholes.given(values))
        return other

    @property
    def written(self) -> Objective:
        """With each power as it was written, for display. Its term has no value where such a base is negative."""
        return getattr(self, "_first", self)

    @property
    def formal(self) -> Objective:
        """`written`, if whole powers are the only kinks: the power rule gives one formula for both signs of a base."""
        if self.written is self or not any(map(as_branch, subterms(self.term))):
            return self
        return self if any(map(as_branch, subterms(self.written.term))) else self.written

    @staticmethod
    def of(term: Term, scope: Scope) -> Objective:
        """The objective with these parts, which are taken as they are."""
        objective = object.__new__(Objective)
        objective._become(term, scope)
        return objective

    def _become(self, term: Term, scope: Scope) -> None:
        for field in fields(Scope):
            object.__setattr__(self, field.name, getattr(scope, field.name))
        object.__setattr__(self, "term", term)

    @property
    def function(self) -> Function:
        """As claims hold it."""
        return Function(self.term, self.variables, self.parameters, self.conditions, self.on)

    @property
    def subject(self) -> str:
        """What a claim calls the function."""
        return brief(self.written.term)

    def rescoped(self, variables: Any, parameters: Any, on: Any) -> Objective:
        """The same function with other roles for its names, or on another region."""
        return Objective(self, variables, parameters, on)

    @cached_property
    def expression(self) -> sympy.Expr:
        return self.to_sympy(self.written.term)

    def __repr__(self) -> str:
        parts = [repr(brief(self.written.term)), f"variables={' '.join(self.variables)!r}"]
        parts += [f"parameters={' '.join(self.parameters)!r}"] if self.parameters else []
        parts += [f"on={str(self.on)!r}"] if self.on.conditions else []
        return f"{type(self).__name__}({', '.join(parts)})"


def as_objective(f: Any, variables: Any = None, parameters: Any = None, on: Any = None) -> Objective:
    """`f` itself, when it is an objective and nothing else is given."""
    if isinstance(f, Objective) and variables is None and parameters is None and on is None:
        return f
    return (
        f.rescoped(variables, parameters, on) if isinstance(f, Objective) else Objective(f, variables, parameters, on)
    )


def listed(names: Any, what: str) -> list[str | sympy.Symbol] | None:
    """Declared names as a list, which unlike an iterator can be read twice."""
    return None if names is None else [symbol or name for name, symbol in declared(names, what).items()]


def _rescoped(f: Objective, variables: Any, parameters: Any, on: Any) -> Scope:
    """Names that are not listed keep their role if they can, and restrictions that `on` does not mention stay."""

    def own(names: Any) -> list[str]:
        return [f.vocabulary.find(str(name)) or str(name) for name in names or ()]

    fixed = own(parameters)
    moving = [name for name in f.variables if name not in fixed] if variables is None else own(variables)
    fixed += [name for name in f.vocabulary.names if name not in {*moving, *fixed}]
    if len({*moving, *fixed}) < len(moving + fixed):
        raise InputError("a name cannot be both a variable and a parameter")
    scope = Scope.gathered(Source(Vocabulary(), f.symbols), f.conditions, moving, fixed, on)
    implied = set(assumed(f.symbols))
    mentioned = Domain(tuple(c for c in scope.on.conditions if c not in implied)).free
    kept = (condition for condition in f.on.conditions if not condition.free <= mentioned)
    return replace(scope, on=Domain(tuple(kept)).where(*scope.on.conditions))
