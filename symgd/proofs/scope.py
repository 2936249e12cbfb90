"""The names of a proof, and what each stands for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.proofs.roles import Roles
from symgd.proofs.topic import Topic
from symgd.syntax.names import Vocabulary
from symgd.syntax.tree import Node

Need: TypeAlias = Constraint | Inequality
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
    integers: dict[str, int] = field(default_factory=dict)
    sequences: dict[str, Vector] = field(default_factory=dict)
    families: dict[str, Family] = field(default_factory=dict)
    minimizers: list[Atom] = field(default_factory=list)
    solved: Mapping[str, Ratio] = field(default_factory=dict)
    pending: set[str] = field(default_factory=set)
    """Names that a later `let` defines."""
    twice_differentiable: bool = False
    dimension: int | None = None
    """The d of `points x in R^2`, where it is a number."""
    roles: Roles = field(default_factory=Roles)
    trees: dict[tuple[str, Vocabulary], Node] = field(default_factory=dict)
    """Formulas already parsed: a statement is read again once its equations are solved."""
    topics: tuple[Topic, ...] = ()

    def topic(self, kind: type[T]) -> T:
        return next(topic for topic in self.topics if isinstance(topic, kind))

    def member(self, name: str) -> Vector | None:
        """The member of a sequence that a name such as `w3` stands for."""
        found = re.fullmatch(r"(.*?)(0|[1-9][0-9]{0,5})", name)
        return forms.element(found[1], Ratio.of(int(found[2]))) if found and found[1] in self.sequences else None

    def __contains__(self, name: str) -> bool:
        return name in self.values or name in self.sequences or self.member(name) is not None

    def draft(self, more: Mapping[str, Form | Vector] | None = None) -> Scope:
        """A copy with more names, in which reading a formula leaves no trace."""
        return replace(self, values={**self.values, **(more or {})}, integers=dict(self.integers), roles=Roles())

    def add_scalar(self, name: str) -> None:
        self.values[name] = Form.of(self.solved.get(name, Ratio.symbol(name)))

    def vocabulary(self, *sequences: str) -> Vocabulary:
        arrays = (*(n for n, v in self.values.items() if isinstance(v, Vector)), *self.sequences, *sequences)
        arrays += tuple(stem for stem, family in self.families.items() if f"{stem}_{family.index}" in arrays)
        names = (*self.values, *self.sequences, *sequences, *sorted(self.pending))
        names += tuple(stem for stem in self.families if stem not in (*names, "f"))
        running = (*self.sequences, *sequences)
        known = Vocabulary(names, words=True, functions=("f",), arrays=arrays, indexed=bool(running), sequences=running)
        for topic in self.topics:
            known = topic.vocabulary(known)
        return known
