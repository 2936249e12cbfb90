"""A statement taken apart into what it concludes, of which names, and on which conditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Both, Every, Implies, Inequality, Quantified, Statement, Surely
from symgd.kernel.gram.substitution import Substitution
from symgd.search.gram.statements import inside

Variable: TypeAlias = Atom | str
"""A point, or the name of a number."""
Binding: TypeAlias = Mapping[Variable, Any]


@dataclass(frozen=True)
class Clause:
    """For all values of the variables, the guards give the conclusion."""

    conclusion: Statement
    steps: tuple[Quantified | int | None, ...] = ()
    """The way to it from the whole statement."""
    guards: tuple[Statement, ...] = ()

    @cached_property
    def sorts(self) -> dict[Variable, str]:
        return {variable_of(step): step.sort for step in self.steps if isinstance(step, Quantified)}

    @cached_property
    def atoms(self) -> list[Atom]:
        """Those outside sums that speak of no name but the free ones and the variables."""
        return free_atoms(self.conclusion, *self.guards)

    def path(self, binding: Binding) -> tuple[Ratio | Vector | int | None, ...]:
        return tuple(binding[variable_of(step)] if isinstance(step, Quantified) else step for step in self.steps)


def variable_of(statement: Quantified) -> Variable:
    return forms.atom("point", statement.name) if statement.sort == "point" else statement.name


def substitution(binding: Binding) -> Substitution:
    scalars = {name: value for name, value in binding.items() if isinstance(name, str)}
    return Substitution(scalars, {a: value for a, value in binding.items() if isinstance(a, Atom)})


@lru_cache(maxsize=8192)
def names_in(part: Any) -> frozenset[Variable]:
    """The bound names that it holds."""
    points = (a for a in forms.atoms_in(part) if a.kind == "point" and a.args[0].endswith("'"))
    return frozenset((*points, *(name for name in forms.parameters(part) if name.endswith("'"))))


def free_atoms(*statements: Statement) -> list[Atom]:
    bound = {variable_of(part) for s in statements for part in inside(s) if isinstance(part, Quantified)}
    return [a for a in forms.atoms_in(*statements, closed=True) if bound.isdisjoint(names_in(a))]


@lru_cache(maxsize=512)
def clauses(statement: Statement) -> tuple[Clause, ...]:
    return tuple(_opened(Clause(statement)))


def _opened(clause: Clause) -> Iterator[Clause]:
    steps = clause.steps
    match clause.conclusion:
        case Every(body=body) as every:
            yield from _opened(replace(clause, conclusion=body, steps=(*steps, every)))
        case Surely(body):
            yield from _opened(replace(clause, conclusion=body, steps=(*steps, None)))
        case Implies(given, then):
            yield from _opened(Clause(then, (*steps, None), (*clause.guards, *conjuncts(given))))
        case Both(parts):
            for place, part in enumerate(parts):
                yield from _opened(replace(clause, conclusion=part, steps=(*steps, place)))
        case _:
            yield clause


def is_membership(statement: Statement) -> bool:
    """Whether it has the form of `x in C`."""
    terms = statement.form.terms if isinstance(statement, Inequality) else {}
    return len(terms) == 1 and all(len(m) == 1 and m[0].kind == "value" and c == -ONE for m, c in terms.items())
