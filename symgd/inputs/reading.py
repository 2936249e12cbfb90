"""Statements, vectors and matrices as users give them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import sympy

from symgd.core.domain import Condition
from symgd.core.formula import Formula
from symgd.core.terms import Term
from symgd.inputs.matrices import calls as matrix_calls
from symgd.inputs.objective import Objective, as_objective, listed
from symgd.inputs.powers import Noting, Wholes
from symgd.inputs.scope import Scope
from symgd.inputs.sources import Link, Source
from symgd.syntax.limits import check_depth
from symgd.syntax.tables import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Statement:
    """Comparisons that are all claimed. A relation is one of `< <= > >= == !=`."""

    comparisons: tuple[tuple[Term, str, Term], ...]
    scope: Scope
    written: tuple[tuple[Term, str, Term], ...]
    """The comparisons for display: see `Objective.written`."""


@dataclass(frozen=True)
class Array:
    """A scalar, of shape `()`, or a matrix with its entries row by row. A flat list is a column."""

    shape: tuple[int, ...]
    entries: tuple[Formula, ...]
    scope: Scope
    written: tuple[Term, ...]
    """The entries for display: see `Objective.written`."""

    def to_sympy(self) -> sympy.Expr | sympy.Matrix:
        entries = [self.scope.to_sympy(term) for term in self.written]
        return sympy.Matrix(*self.shape, entries) if self.shape else entries[0]


def read_statement(statement: Any, variables: Any = None, parameters: Any = None, on: Any = None) -> Statement:
    """A chain of comparisons as text, or a SymPy relational.

    >>> read_statement("1 + x <= e^x < 3").comparisons
    ((x + 1, '<=', exp(x)), (exp(x), '<', 3))
    """

    def sides(source: Source) -> list[Link]:
        if not isinstance(statement, str):
            return source.links(statement)
        tree = source.tree(statement)
        parts = tree.args if tree.op == "and" else (tree,)
        return [link for part in parts for link in source.reader.comparisons(part, infinite=False)]

    def formulas(links: list[Link]) -> list[Formula]:
        return [side for left, _, right in links for side in (left, right)]

    written, links, scope = _read(sides, formulas, variables, parameters, on)
    check_depth(*(side.term for side in formulas(links)))
    exact, shown = (tuple((a.term, relation, b.term) for a, relation, b in found) for found in (links, written))
    return Statement(exact, scope, shown)


def read_array(
    value: Any,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    beside: Scope | None = None,
    is_answer: bool = False,
) -> Array:
    """A scalar, a vector or a matrix, given as text, a SymPy object, a number, nested lists or an objective.

    What is known of the exponents in the scope `beside` holds here too. The names in an answer are known to be numbers.
    """
    if isinstance(value, Objective):
        f = as_objective(value, variables, parameters, on)
        return Array((), (Formula(f.term, f.conditions),), f, (f.written.term,))

    def formulas(found: Formula | Table) -> tuple[Formula, ...]:
        return found.entries if isinstance(found, Table) else (found,)

    written, found, scope = _read(
        lambda source: source.value(value), formulas, variables, parameters, on, beside, is_answer
    )
    shape = found.shape if isinstance(found, Table) else ()
    return Array(shape, formulas(found), scope, tuple(entry.term for entry in formulas(written)))


def _read(
    read: Callable[[Source], T],
    formulas: Callable[[T], Iterable[Formula]],
    variables: Any,
    parameters: Any,
    on: Any,
    beside: Scope | None = None,
    is_answer: bool = False,
) -> tuple[T, T, Scope]:
    """The input as written, the same with each whole exponent allowing a negative base, and the scope of that."""

    def needs(found: T) -> tuple[Condition, ...]:
        return tuple(dict.fromkeys(condition for formula in formulas(found) for condition in formula.conditions))

    variables, parameters = listed(variables, "variables"), listed(parameters, "parameters")
    source = Source.declaring(variables, parameters, on)
    source.is_first = beside is None and not is_answer
    source.reader.algebra.raising = noting = Noting()
    written = read(source)
    scope = Scope.gathered(source, needs(written), variables, parameters, on)
    if not noting.met:
        return written, written, scope
    source.reader.algebra.raising = Wholes(scope.on.where(*(beside.on.conditions if beside else ())), scope.symbols)
    found = read(source)
    return written, found, replace(scope, conditions=needs(found))


def parse(text: Any, variables: Any = None, parameters: Any = None, on: Any = None, shapes: Any = None) -> Any:
    """Plain text, Unicode or LaTeX as a SymPy expression or matrix. The text is never run as code.

    With `shapes`, the result is a `MatrixExpression`.

    >>> parse("2θ₁ + θ₂²", variables="theta1 theta2")
    2*theta1 + theta2**2
    """
    if shapes is not None:
        return matrix_calls.parse(text, shapes, variables, parameters, on)
    return read_array(text, variables, parameters, on).to_sympy()
