"""What equations between vectors, and between matrices, say about the inner products of a problem."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Monomial, Vector, Word, peeled, spelt
from symgd.kernel.gram.ratios import Ratio
from symgd.search.gram.matrices.words import cuts, height, is_inner, products, rank

_MOST_RELATIONS = 150


class Equation(NamedTuple):
    """The vector is zero. With a `variable`, it is linear in that point, and zero at every value of it."""

    source: Any
    vector: Vector
    variable: Atom | None = None

    def at(self, a: Atom | None) -> Vector:
        return self.vector if a is None else Vector((spelt(peeled(b)[0], a), c) for b, c in self.vector.terms.items())

    def matches(self, a: Atom) -> Iterator[tuple[Atom | None, bool]]:
        """The values of the variable at which the atom is one of its terms, and whether it is then a longest one."""
        if self.variable is None:
            if a in self.vector.terms:
                yield None, height(a) == max(map(height, self.vector.terms))
        elif height(a):
            (word, root), own = peeled(a), _words(self.vector)
            for ending in (ending for ending in own if word[-len(ending) :] == ending):
                yield spelt(word[: -len(ending)], root), len(ending) == len(own[0])


@lru_cache(maxsize=256)
def _words(v: Vector) -> list[Word]:
    """The longest first."""
    return sorted(filter(None, (peeled(a)[0] for a in v.terms)), key=len, reverse=True)


class Relation(NamedTuple):
    """The equation, at this value of its variable, times the atom `against`."""

    equation: Equation
    value: Atom | None
    against: Atom

    @property
    def form(self) -> Form:
        return forms.inner(self.equation.at(self.value), Vector.of(self.against))


def relations(equations: Sequence[Equation], parts: Iterable[Form], lengthenings: int = 1) -> list[Relation]:
    """Those that shorten a word of the parts, or of a relation so found. A word may be lengthened only a few times."""
    found: dict[Relation, None] = {}
    level, seen = products(*parts), set[Atom]()
    for spare in reversed(range(lengthenings + 1)):
        longer: list[Relation] = []
        for product in level:
            if product in seen or len(found) > _MOST_RELATIONS:
                continue
            seen.add(product)
            for (other, a), equation in ((cut, equation) for cut in cuts(product) for equation in equations):
                for value, shortens in equation.matches(a):
                    if (relation := Relation(equation, value, other)) not in found:
                        if shortens:
                            found[relation] = None
                            level += products(relation.form)
                        elif spare:
                            longer.append(relation)
        longer = longer[: max(0, _MOST_RELATIONS // 2 - len(found))]
        found |= dict.fromkeys(longer)
        level = products(*(relation.form for relation in longer))
    return list(found)


class Reduction:
    """Relations in echelon form, each solved for its longest word."""

    def __init__(self, known: Iterable[Relation]) -> None:
        self.rows: dict[Monomial, tuple[Form, dict[Relation, Ratio]]] = {}
        for relation in known:
            rest, used = self.reduced(relation.form)
            if pivot := max(filter(is_inner, rest.terms), key=lambda m: rank(m[0]), default=None):
                scale = rest.terms[pivot].inverse()
                weights = {r: -c * scale for r, c in used.items()} | {relation: scale}
                self.rows[pivot] = rest.scaled(scale), weights

    def reduced(self, form: Form) -> tuple[Form, dict[Relation, Ratio]]:
        """The normal form, and the multiples of relations that make up the difference."""
        used: dict[Relation, Ratio] = {}
        while pivot := max((m for m in form.terms if m in self.rows), key=lambda m: rank(m[0]), default=None):
            (row, weights), c = self.rows[pivot], form.terms[pivot]
            form -= row.scaled(c)
            for relation, weight in weights.items():
                used[relation] = used[relation] + c * weight if relation in used else c * weight
        return form, {relation: c for relation, c in used.items() if c}

    def differences(self, form: Form) -> list[tuple[Equation, Vector]]:
        """Equations and vectors whose inner products add up to the form less its normal form."""
        found: dict[Equation, Vector] = {}
        for relation, c in self.reduced(form)[1].items():
            found[relation.equation] = found.get(relation.equation, Vector()) + Vector([(relation.against, c)])
        return [(equation, v) for equation, v in found.items() if v]
