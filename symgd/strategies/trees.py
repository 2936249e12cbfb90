"""Random formulas over the function table, held as they are written: nothing is folded or cancelled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from symgd.core.atoms import ATOMS
from symgd.core.terms import subterms, var
from symgd.strategies.choices import Choices

Part: TypeAlias = "Tree | Fraction | int"
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}


@dataclass(frozen=True)
class Tree:
    """A number, a name, one of `+ - * / ^`, a function, or `Piecewise`: the second part where the first is ≥ 0."""

    head: str | Fraction
    parts: tuple[Tree, ...] = ()

    def __add__(self, other: Part) -> Tree:
        return call("+", self, other)

    def __sub__(self, other: Part) -> Tree:
        return call("-", self, other)

    def __mul__(self, other: Part) -> Tree:
        return call("*", self, other)

    def __truediv__(self, other: Part) -> Tree:
        return call("/", self, other)

    def __pow__(self, other: Part) -> Tree:
        return call("^", self, other)

    @property
    def binding(self) -> int:
        """How tightly the text holds together, from 0 for a negative number to 4 for a name or a call."""
        if isinstance(self.head, Fraction):
            return 0 if self.head < 0 else 2 if self.head.denominator > 1 else 4
        return _BINDING.get(self.head, 4)

    def loose(self, index: int) -> bool:
        """Whether an operator's part needs brackets."""
        return self.parts[index].binding < self.binding + (index == 1 or self.head == "^")

    def __str__(self) -> str:
        if self.head in _BINDING:
            left, right = (f"({part})" if self.loose(i) else str(part) for i, part in enumerate(self.parts))
            return f"{left} {self.head} {right}" if self.binding == 1 else f"{left}{self.head}{right}"
        if self.head == "Piecewise":
            return "Piecewise(({1}, {0} >= 0), ({2}, True))".format(*self.parts)
        return f"{self.head}({', '.join(map(str, self.parts))})" if self.parts else str(self.head)


def call(head: str, *parts: Part) -> Tree:
    return Tree(head, tuple(part if isinstance(part, Tree) else Tree(Fraction(part)) for part in parts))


def is_smooth(name: str) -> bool:
    atom = ATOMS[name]
    meaning = subterms(atom.definition(var("u"))) if atom.definition else ()
    return atom.branches is None and not any(part.op in ATOMS and ATOMS[part.op].branches for part in meaning)


def tree(
    choices: Choices, names: Sequence[str], functions: Sequence[str], depth: int, *, total: bool, kinks: bool = False
) -> Tree:
    """A formula that holds a name. A `total` one is defined everywhere; `kinks` allows `Piecewise`."""

    def number() -> Tree:
        return Tree(choices.weight() * choices.pick((1, -1))) if not choices.one_in(10) else Tree("pi")

    def positive(u: Tree) -> Tree:
        return u**2 + choices.pick((1, 2)) if total or choices.one_in(2) else u

    def function(depth: int) -> Tree:
        atom, u = ATOMS[choices.pick(functions)], build(depth)
        if atom.variadic:
            return call(atom.name, u, build(depth) if choices.one_in(2) else number())
        if (needs := atom.needs(var("u"))) and all(need.term is var("u") for need in needs):
            u = positive(u)
        elif needs and (total or choices.one_in(2)):
            u = (call("tanh", u) + 2) / 4  # Every function in the table is analytic between 1/4 and 3/4.
        return call(atom.name, u)

    def build(depth: int) -> Tree:
        kind = choices.integer(0, 13) if depth else 0
        if kind == 0:
            return Tree(choices.pick(names))
        if kind <= 2:
            return call("*", number(), build(depth - 1)) if kind == 1 else build(depth - 1) + number()
        if kind == 3:
            return build(depth - 1) ** choices.pick((2, 3, 4))
        if kind <= 6:
            return call("+-*"[kind - 4], build(depth - 1), build(depth - 1))
        if kind <= 11 and functions:
            return function(depth - 1)
        if kind <= 12:
            return build(depth - 1) / positive(build(depth - 1))
        if kinks and choices.one_in(3):
            return call("Piecewise", build(0) - number(), build(depth - 1), build(depth - 1))
        if choices.one_in(3):
            return Tree(Fraction(2)) ** build(depth - 1)
        return positive(build(depth - 1)) ** Fraction(choices.pick(("-1", "3/2", "1/3", "-1/2")))

    return build(depth)
