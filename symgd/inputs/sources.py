"""Text, SymPy objects, numbers and lists of them, all read into one set of names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, num, var
from symgd.inputs.names import declared
from symgd.inputs.powers import Wholes
from symgd.inputs.settling import SettlingReader
from symgd.inputs.values import checked, rational
from symgd.symbolic.conversion import from_sympy
from symgd.syntax.limits import check_depth
from symgd.syntax.names import Vocabulary
from symgd.syntax.parsing import parse_tree
from symgd.syntax.tables import Table, entries_of
from symgd.syntax.tree import Node
from symgd.syntax.vectors import check_numbers, check_transposes

Link = tuple[Formula, str, Formula]


@dataclass(frozen=True)
class Output:
    """One entry of a vector of formulas, defined where all of them are."""

    vector: Any
    place: int


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range | sympy.Tuple) or (
        hasattr(value, "tolist") and hasattr(value, "__len__") and getattr(value, "shape", None) != ()
    )


def as_list(value: Any) -> list[Any]:
    """The items of a sequence. NumPy's scalars are kept: a float32 shows a shorter decimal than its double."""
    return list(value) if hasattr(value, "dtype") or not hasattr(value, "tolist") else value.tolist()


class Source:
    """Reads the parts of one input, and gathers the names and the caller's symbols in them."""

    def __init__(
        self, vocabulary: Vocabulary, symbols: Mapping[str, sympy.Symbol] | None = None, numbers: Iterable[str] = ()
    ) -> None:
        self.numbers = {*vocabulary.names, *numbers}
        """The names that the caller has declared or bounded."""
        self.is_first = False
        """Whether no earlier formula has shown that the names are numbers, so that `‖x‖` cannot be |x|."""
        self.reader = SettlingReader(vocabulary)
        self.symbols = dict(symbols or {})
        self._given = frozenset(self.symbols)

    @staticmethod
    def declaring(variables: Any, parameters: Any, on: Any = None) -> Source:
        names = declared(variables, "variables") | declared(parameters, "parameters")
        symbols = {name: symbol for name, symbol in names.items() if symbol is not None}
        bounded = re.findall(r"[^\W\d]\w*", str(list(on) if isinstance(on, Mapping) else on))
        source = Source(Vocabulary(tuple(names), closed=variables is not None), symbols, bounded)
        source.is_first, source.reader.algebra.raising = True, Wholes(Domain(), source.symbols)
        return source

    def tree(self, text: str) -> Node:
        tree = parse_tree(text, self.reader.vocabulary, runs=True)
        check_transposes(tree, self.numbers)
        if self.is_first:
            check_numbers(tree)
        return tree

    @property
    def names(self) -> set[str]:
        return self.reader.names

    def scalar(self, value: Any) -> Formula:
        if isinstance(value, str):
            formula = self.reader.scalar(self.tree(value))
            check_depth(formula.term)
            return formula
        found = self.value(value)
        if isinstance(found, Table) and found.shape != (1, 1):
            raise InputError("a scalar formula is expected, not a {} x {} matrix".format(*found.shape))
        return found if isinstance(found, Formula) else found.entries[0]

    def value(self, value: Any) -> Formula | Table:
        if isinstance(value, str):
            found = self.reader.whole(self.tree(value))
            check_depth(*(entry.term for entry in (found.entries if isinstance(found, Table) else (found,))))
            return found
        if isinstance(value, Output):
            entries = entries_of(self.value(value.vector))
            return Formula(entries[value.place].term, tuple(c for entry in entries for c in entry.conditions))
        if isinstance(value, Term | Formula):
            formula = Formula.of(value) if isinstance(value, Term) else value
            self.names.update(formula.term.free, *(condition.free for condition in formula.conditions))
            return formula
        if isinstance(value, sympy.MatrixExpr) and not isinstance(value, sympy.MatrixBase):
            raise InputError("write a formula in symbolic matrices as text, and pass shapes=")
        if is_sequence(value):
            return self._table(as_list(value))
        if isinstance(value, sympy.Poly):
            value = value.as_expr()
        if isinstance(value, sympy.Expr):
            return self._expression(value)
        if isinstance(value, sympy.Basic):
            raise InputError(f"a formula is expected, not {value}")
        if hasattr(value, "term") and hasattr(value, "symbols"):
            self.symbols = dict(value.symbols) | self.symbols
            return self.value(Formula(value.term, value.conditions))
        if hasattr(value, "shapes"):
            raise InputError("this call does not take symbolic matrices: give them values with .at(...)")
        if hasattr(getattr(value, "f", None), "term"):
            raise InputError(f"{value!r} is a generated case, not a formula: pass its .f")
        if callable(value):
            raise InputError('a Python function cannot be reasoned about: give the formula as text, such as "x^2"')
        return Formula(num(rational(value, "a formula that is not text or a SymPy expression")))

    def links(self, statement: Any) -> list[Link]:
        """The comparisons in a SymPy relational, or in a conjunction of them."""
        if isinstance(statement, sympy.And):
            return [link for part in statement.args for link in self.links(part)]
        if not isinstance(statement, sympy.Rel):
            if isinstance(statement, bool) or statement in (sympy.true, sympy.false):
                raise InputError(
                    f"the comparison was already reduced to {statement} by Python or SymPy: give it as text"
                )
            raise InputError(f'a comparison is expected, such as "x >= 0", not {statement!r}')
        low, high = (statement.lts, statement.gts) if statement.rel_op[0] in "<>" else (None, None)
        if low is -sympy.oo or high is sympy.oo:
            return []
        return [(self.scalar(statement.lhs), statement.rel_op, self.scalar(statement.rhs))]

    def _table(self, items: list[Any]) -> Table:
        nested = bool(items) and all(map(is_sequence, items))
        rows = [as_list(row) for row in items] if nested else [[item] for item in items]
        if not rows or not rows[0] or any(len(row) != len(rows[0]) or any(map(is_sequence, row)) for row in rows):
            raise InputError("a vector is a list of formulas, and a matrix a list of rows of one length")
        return Table((len(rows), len(rows[0])), tuple(self.scalar(cell) for row in rows for cell in row), not nested)

    def _expression(self, expression: sympy.Expr) -> Formula:
        vocabulary, renamed = self.reader.vocabulary, {}
        for symbol in sorted(checked(expression).free_symbols, key=str):
            name = vocabulary.find(symbol.name)
            if name is None and vocabulary.closed:
                raise InputError(f"the formula holds {symbol.name}: list it in variables or parameters")
            name = name or symbol.name.replace("^*", "*")
            if self.symbols.setdefault(name, symbol) != symbol and name not in self._given:
                raise InputError(f"two different symbols are named {name}: use one symbol for each name")
            if name != symbol.name:
                renamed[symbol.name] = var(name)
            self.names.add(name)

        def power(base: Formula, exponent: Formula) -> Formula:
            return self.reader.algebra.raising(_renamed(base, renamed), _renamed(exponent, renamed))

        return _renamed(from_sympy(expression, power), renamed)


def _renamed(formula: Formula, names: Mapping[str, Term]) -> Formula:
    if not names:
        return formula
    conditions = tuple(c.mapped(lambda term: substitute(term, names)) for c in formula.conditions)
    return Formula(substitute(formula.term, names), conditions)
