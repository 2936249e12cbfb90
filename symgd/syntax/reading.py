"""Statements, vectors and matrices as users give them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy

from symgd.calculus.matrices import calls as matrix_calls
from symgd.core.formula import Formula
from symgd.core.terms import Term
from symgd.syntax.limits import check_depth
from symgd.syntax.objective import Objective, as_objective, listed
from symgd.syntax.parsing import parse_tree
from symgd.syntax.scope import Scope
from symgd.syntax.sources import Source
from symgd.syntax.tables import Table


@dataclass(frozen=True)
class Statement:
    """Comparisons that are all claimed. A relation is one of `< <= > >= == !=`."""

    comparisons: tuple[tuple[Term, str, Term], ...]
    scope: Scope


@dataclass(frozen=True)
class Array:
    """A scalar, of shape `()`, or a matrix with its entries row by row. A flat list is a column."""

    shape: tuple[int, ...]
    entries: tuple[Formula, ...]
    scope: Scope

    def to_sympy(self) -> sympy.Expr | sympy.Matrix:
        entries = [self.scope.to_sympy(entry.term) for entry in self.entries]
        return sympy.Matrix(*self.shape, entries) if self.shape else entries[0]


def read_statement(statement: Any, variables: Any = None, parameters: Any = None, on: Any = None) -> Statement:
    """A chain of comparisons as text, or a SymPy relational.

    >>> read_statement("1 + x <= e^x < 3").comparisons
    ((x + 1, '<=', exp(x)), (exp(x), '<', 3))
    """
    variables, parameters = listed(variables, "variables"), listed(parameters, "parameters")
    source = Source.declaring(variables, parameters)
    if isinstance(statement, str):
        tree = parse_tree(statement, source.reader.vocabulary)
        parts = tree.args if tree.op == "and" else (tree,)
        links = [link for part in parts for link in source.reader.comparisons(part, infinite=False)]
    else:
        links = source.links(statement)
    check_depth(*(side.term for left, _, right in links for side in (left, right)))
    conditions = (c for left, _, right in links for c in left.conditions + right.conditions)
    scope = Scope.gathered(source, conditions, variables, parameters, on)
    return Statement(tuple((left.term, relation, right.term) for left, relation, right in links), scope)


def read_array(value: Any, variables: Any = None, parameters: Any = None, on: Any = None) -> Array:
    """A scalar, a vector or a matrix, given as text, a SymPy object, a number, nested lists or an objective."""
    if isinstance(value, Objective):
        objective = as_objective(value, variables, parameters, on)
        return Array((), (Formula(objective.term, objective.conditions),), objective)
    variables, parameters = listed(variables, "variables"), listed(parameters, "parameters")
    source = Source.declaring(variables, parameters)
    found = source.value(value)
    shape, entries = (found.shape, found.entries) if isinstance(found, Table) else ((), (found,))
    conditions = (condition for entry in entries for condition in entry.conditions)
    return Array(shape, entries, Scope.gathered(source, conditions, variables, parameters, on))


def parse(text: Any, variables: Any = None, parameters: Any = None, on: Any = None, shapes: Any = None) -> Any:
    """Plain text, Unicode or LaTeX as a SymPy expression or matrix. The text is never run as code.

    With `shapes`, the result is a `MatrixExpression`.

    >>> parse("2θ₁ + θ₂²", variables="theta1 theta2")
    2*theta1 + theta2**2
    """
    if shapes is not None:
        return matrix_calls.parse(text, shapes, variables, parameters)
    return read_array(text, variables, parameters, on).to_sympy()
