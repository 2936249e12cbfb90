"""The names of a proof, and what each stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, TypeAlias, TypeVar

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import FIXED, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Sort, Statement
from symgd.proofs.functions import Function
from symgd.proofs.roles import Roles
from symgd.proofs.sets import Set
from symgd.proofs.topic import Topic
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.names import Vocabulary
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node

Need: TypeAlias = Statement
T = TypeVar("T", bound=Topic)


@dataclass(frozen=True)
class Family:
    """What `let g_t = formula` defines when t is in the formula: `g_{t+1}` is that formula at t + 1."""

    index: str
    formula: Node


@dataclass
class Scope:
    """The names declared so far."""

    values: dict[str, Form | Vector] = field(default_factory=dict)
    needs: dict[str, tuple[Need, ...]] = field(default_factory=dict)
    """What must hold for a name that `let` gave to be defined."""
    definitions: dict[str, Node] = field(default_factory=dict)
    """The formula of each such name."""
    bound: dict[str, Form | Vector] = field(default_factory=dict)
    """The names that a sum, a quantifier or a definition binds just now. They hide the others."""
    taken: set[str] = field(default_factory=set)
    """The names with primes that are in use for them."""
    integers: dict[str, int] = field(default_factory=dict)
    sequences: dict[str, Vector | Ratio] = field(default_factory=dict)
    """The recurrences. One that is announced and not yet read is 0."""
    kinds: dict[str, str] = field(default_factory=dict)
    """Of each sequence that is free or random, as in a setting."""
    numbers: set[str] = field(default_factory=set)
    """The sequences of scalars."""
    lagged: set[str] = field(default_factory=set)
    """The sequences that have a member at -1, since a recurrence looks back two steps."""
    late: set[str] = field(default_factory=set)
    """Those whose member at 1 is free, and starts a sequence that runs one ahead."""
    families: dict[str, Family] = field(default_factory=dict)
    functions: dict[str, int] = field(default_factory=lambda: {"f": 1})
    """How many derivatives each abstract function has."""
    counts: dict[str, Ratio] = field(default_factory=dict)
    """The n of each family of functions f_1, ..., f_n."""
    lengths: dict[str, str] = field(default_factory=dict)
    """The n of each sequence that is declared as x_1, ..., x_n."""
    formulas: dict[str, Function] = field(default_factory=dict)
    """The functions that `let` defines."""
    sets: dict[str, Set] = field(default_factory=dict)
    maps: dict[tuple[str, str], Span] = field(default_factory=dict)
    """Each `proj`, `prox` and choice of subgradients in use, with its set or function, and its first line."""
    standard: dict[Statement, tuple[str, int]] = field(default_factory=dict)
    """Each standard fact that is written out for an assumed property, by the kind that `allow` and `forbid` know."""
    comparisons: list[Statement] = field(default_factory=list)
    """Those that the statement has assumed so far."""
    minimizers: list[Atom] = field(default_factory=list)
    lowest: dict[str, tuple[Form | Vector | str, bool]] = field(default_factory=dict)
    """For a function: a minimiser or the name of its infimum, and whether that is over the whole space."""
    solved: Mapping[str, Ratio] = field(default_factory=dict)
    pending: set[str] = field(default_factory=set)
    """Names that a later `let` defines. That of a function ends in a bracket."""
    dimension: int | None = None
    """The d of `points x in R^2`, where it is a number."""
    mentions: Mapping[str, set[int]] = field(default_factory=dict)
    """The lines of the statement that hold each word."""
    roles: Roles = field(default_factory=Roles)
    trees: dict[tuple[str, Vocabulary], Node] = field(default_factory=dict)
    """Formulas already parsed: a statement is read again once its equations are solved."""
    topics: tuple[Topic, ...] = ()

    def topic(self, kind: type[T]) -> T:
        return next((topic for topic in self.topics if isinstance(topic, kind)), None) or kind()

    @property
    def twice_differentiable(self) -> bool:
        return self.functions.get("f") == 2

    def is_sequence(self, name: str) -> bool:
        return name in self.sequences or name in self.kinds

    def is_function(self, name: str) -> bool:
        return name in self.functions or name in self.formulas or name in self.counts

    def sequence(self, name: str, index: Ratio) -> Any:
        """One of its members."""
        return (forms.number if name in self.numbers else forms.element)(name, index, self.kinds.get(name, FIXED))

    def member(self, name: str) -> Form | Vector | None:
        """The member of a sequence that a name such as `w3` stands for."""
        found = re.fullmatch(r"(.*?)(0|[1-9][0-9]{0,5})", name)
        return self.sequence(found[1], Ratio.of(int(found[2]))) if found and self.is_sequence(found[1]) else None

    def __contains__(self, name: str) -> bool:
        is_other = self.is_sequence(name) or name in self.sets or (name != "f" and self.is_function(name))
        return name in self.values or name in self.bound or is_other or self.member(name) is not None

    def require_steady(self, name: str, meaning: Any) -> None:
        """A function or a set that is defined with x_t does not follow a t that a sum or a recurrence runs over."""
        members = (a for a in forms.atoms_in(meaning) if a.kind in ("element", "number", "function", "draw"))
        for index in forms.parameters(tuple(a.args[1] for a in members)) if self.bound else ():
            if self.bound.get(index, own := Form.of(Ratio.symbol(index))) != own:
                raise Unable(f"{name} is defined at one {index}: to vary with {index}, write its formula out")

    def draft(self, more: Mapping[str, Form | Vector] | None = None) -> Scope:
        """A copy with more names, in which reading a formula leaves no trace."""
        return replace(
            self, values={**self.values, **(more or {})}, integers=dict(self.integers), roles=Roles(self.roles.line)
        )

    def restart(self, numbers: Iterable[str], lagged: Iterable[str]) -> None:
        """Forget the names, to read them again with more known of the sequences."""
        vars(self).update(vars(Scope(numbers=set(numbers), lagged=set(lagged), solved=self.solved, trees=self.trees)))

    def as_standard(self, statement: Statement, kind: tuple[str, int]) -> Statement:
        self.standard.update(dict.fromkeys(conjuncts(statement), kind))
        return statement

    def add_scalar(self, name: str) -> None:
        self.values[name] = Form.of(self.solved.get(name, Ratio.symbol(name)))

    @contextmanager
    def fresh(self, stem: str, sort: Sort) -> Iterator[str]:
        """A name with primes, for a statement or a sum to bind."""
        own = next(name for k in count(1) if (name := stem + "'" * k) not in self.taken)
        self.taken.add(own)
        self.integers |= {own: 0} if sort == "whole" else {}
        try:
            yield own
        finally:
            self.taken.discard(own)
            self.integers.pop(own, None)

    @contextmanager
    def binding(self, values: Mapping[str, Form | Vector], alone: bool = False) -> Iterator[None]:
        """Inside, the names have these values. With `alone`, no other name is bound."""
        outer, self.bound = self.bound, {**({} if alone else self.bound), **values}
        try:
            yield
        finally:
            self.bound = outer

    def vocabulary(self, *sequences: str) -> Vocabulary:
        values, running = (
            {**self.values, **self.bound},
            tuple(dict.fromkeys((*self.sequences, *self.kinds, *sequences))),
        )
        running = tuple(name for name in running if name not in self.bound)
        arrays = (
            *(n for n, v in values.items() if not isinstance(v, Form)),
            *(n for n in running if n not in self.numbers),
        )
        arrays += tuple(stem for stem, family in self.families.items() if f"{stem}_{family.index}" in arrays)
        functions = tuple(n for n in {**self.functions, **self.counts, **self.formulas} if n not in self.bound)
        names = (*values, *running, *self.sets, *sorted(n for n in self.pending if n[-1] != "("))
        stems = tuple(stem for stem in self.families if stem not in (*names, *functions))
        known = Vocabulary(
            names + stems, False, True, functions, arrays, bool(running), running + stems, tuple(self.sets)
        )
        for topic in self.topics:
            known = topic.vocabulary(known)
        return known
