"""The names of a formula, their roles, and the set on which a question about it is asked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy

from symgd.core.domain import Condition, Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.terms import Term, natural
from symgd.inputs.names import declared
from symgd.inputs.powers import Wholes
from symgd.inputs.regions import assumed, assumed_in, read_region
from symgd.inputs.settling import SettlingReader
from symgd.inputs.sources import Source, as_list, is_sequence
from symgd.inputs.values import constant
from symgd.printing.names import spelt
from symgd.symbolic.conversion import to_result
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.parsing import parse_list
from symgd.syntax.tables import Table


@dataclass(frozen=True)
class Scope:
    conditions: tuple[Condition, ...]
    """What the formula needs, as written, to be defined."""
    variables: tuple[str, ...]
    parameters: tuple[str, ...]
    symbols: Mapping[str, sympy.Symbol] = field(hash=False)
    """The caller's symbol for each name."""
    on: Domain
    """What the caller asked for, and what the symbols assume."""

    @staticmethod
    def gathered(source: Source, conditions: Iterable[Condition], variables: Any, parameters: Any, on: Any) -> Scope:
        """The scope of all that `source` has read. A name that only a bound in `on` uses is a parameter."""
        fixed = tuple(declared(parameters, "parameters"))
        if variables is None:
            moving = tuple(sorted(source.names - set(fixed), key=natural))
        else:
            moving = tuple(declared(variables, "variables"))
        if both := set(map(canonical, moving)) & set(map(canonical, fixed)):
            raise InputError(f"{min(both)} cannot be both a variable and a parameter")
        region = Domain(read_region(on, moving + fixed, source.symbols.values()))
        fixed += tuple(sorted(region.free - {*moving, *fixed}, key=natural))
        symbols = {name: source.symbols.get(name) or sympy.Symbol(spelt(name)) for name in moving + fixed}
        given = {name: symbol for name, symbol in symbols.items() if name in source.symbols}
        return Scope(tuple(dict.fromkeys(conditions)), moving, fixed, symbols, region.where(*assumed(given)))

    @cached_property
    def wholes(self) -> Wholes:
        return Wholes(self.on, self.symbols, self.variables)

    @cached_property
    def domain(self) -> Domain:
        """The points of `on` at which the formula is defined."""
        return self.on.where(*self.conditions)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.variables + self.parameters, closed=True)

    def read(self, value: Any) -> Formula:
        """Another scalar formula in the same names."""
        source = Source(self.vocabulary, self.symbols)
        source.reader.algebra.raising = self.wholes
        source.is_first = len(self.variables) > 1  # ‖x‖ may then mean the whole point.
        formula = source.scalar(value)
        for condition in assumed_in(value, self.vocabulary):
            if str(self.on.where(condition)) != str(self.on):
                raise InputError(
                    f"a symbol in {value} assumes {condition}, which the domain does not say: "
                    "list that symbol itself in variables or parameters"
                )
        return formula

    def to_sympy(self, term: Term) -> sympy.Expr:
        return to_result(term, self.symbols)

    def point(self, point: Any, what: str = "the point") -> dict[str, Term]:
        """Exact coordinates from a sequence, a dict, a number or text (`"1, 2"`, `"x = 1, y = 2"`).

        Every variable gets one. A dict may also give parameters.
        """
        if isinstance(point, str):
            point = self._written(point, what)
        if isinstance(point, Mapping):
            return self._named(point, what)
        items = as_list(point) if is_sequence(point) else [point]
        if items and all(map(is_sequence, items)) and (len(items) == 1 or all(len(row) == 1 for row in items)):
            items = [item for row in items for item in as_list(row)]
        if len(items) != len(self.variables):
            raise InputError(
                f"{what} has {len(items)} coordinate{'s' * (len(items) != 1)}, "
                f"but the variables are {', '.join(self.variables) or 'none'}"
            )
        return self._named(dict(zip(self.variables, items, strict=True)), what)

    def _named(self, point: Mapping[Any, Any], what: str) -> dict[str, Term]:
        values = {}
        for key, value in point.items():
            name = self.vocabulary.find(key.name if isinstance(key, sympy.Symbol) else str(key))
            if name is None:
                raise InputError(f"{what} gives {key}, but the names are {', '.join(self.vocabulary.names)}")
            if name in values:
                raise InputError(f"{what} gives {name} twice")
            values[name] = self._coordinate(value, name)
        if missing := [name for name in self.variables if name not in values]:
            raise InputError(f"{what} gives no value for {', '.join(missing)}")
        return {name: values[name] for name in self.vocabulary.names if name in values}

    def _coordinate(self, value: Any, name: str) -> Term:
        """A number, or a formula in the parameters."""
        if self.parameters and isinstance(value, str | sympy.Expr | Term):
            term = self.read(value).term
            if term.free <= set(self.parameters) - {name}:
                return term
        return constant(value, f"the value of {name}")

    def _written(self, text: str, what: str) -> list[Term] | dict[str, Term]:
        reader = SettlingReader(self.vocabulary)
        items = parse_list(text, self.vocabulary)
        if all(item.op == "compare" and item.value == ("==",) and item.args[0].op == "name" for item in items):
            named = {item.args[0].value: reader.scalar(item.args[1]).term for item in items}
            if len(named) < len(items):
                raise InputError(f"{what} gives one name twice")
            return named
        values = map(reader.value, items)
        return [entry.term for value in values for entry in (value.entries if isinstance(value, Table) else (value,))]
