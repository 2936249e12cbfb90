"""Matrix formulas as polynomials in letters that do not commute: matrices, vectors, their transposes and inverses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from symgd.algebra.matrices.normal import Algebra
from symgd.algebra.matrices.scalars import factored, monomials
from symgd.core.domain import Domain
from symgd.core.matrices.indexed import (
    cell,
    delta,
    dimension,
    fresh,
    indices,
    opened,
    parted,
    renamed,
    rewritten,
    summed,
)
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, split_power

Word: TypeAlias = tuple[int, ...]
"""A product of letters, each by its place in an `Alphabet`. The empty one is the identity."""
Polynomial: TypeAlias = dict[Word, Term]
"""The coefficient of each word, which is a scalar and not 0."""


@dataclass(frozen=True)
class Letter:
    term: Term
    """Its entry at `shape.indices`."""
    shape: Shape

    def at(self, row: Term | None, column: Term | None) -> Term:
        return renamed(self.term, dict(zip(self.shape.indices, filter(None, (row, column)), strict=True)))


def stored(term: Term) -> Term:
    """A normal form as a certificate may hold it: with no inverse marked as symmetric."""
    return rewritten(term, lambda _: None)


def ends(shape: Shape) -> tuple[Term | None, Term | None]:
    """The index of its rows and that of its columns."""
    row, column = (side[0] if side else None for side in shape.sides)
    return row, column


class Alphabet:
    """The letters met so far. Each comes with its transpose."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.letters: list[Letter] = []
        self.flipped: dict[int, int] = {}
        self.inverted: dict[int, Polynomial] = {}
        """For a letter that is an inverse, the matrix that it is the inverse of."""
        self._places: dict[Letter, int] = {}

    def place(self, term: Term, row: Term | None, column: Term | None) -> int:
        """That of the letter with this entry."""
        shape = Shape(dimension(row) if row else None, dimension(column) if column else None)
        letter = Letter(renamed(term, dict(zip(filter(None, (row, column)), shape.indices, strict=True))), shape)
        if letter not in self._places:
            self._places[letter] = found = len(self.letters)
            self.letters.append(letter)
            if row and column and term.op == "inverse" and {*term.args[3:]} == {row, column}:
                matrix = cell(term, *term.args[3:])
                if not indices(term.args[2]):
                    self.inverted[found] = self.polynomial(matrix, row, column)
            if delta_of(term, row, column):  # A diagonal matrix is its own transpose.
                self.flipped[found] = found
            else:
                self.flipped[found] = self.place(term, column, row)
        return self._places[letter]

    def polynomial(self, term: Term, row: Term | None, column: Term | None) -> Polynomial:
        """The matrix or vector with this entry. What is not a product of simpler letters becomes a letter itself."""
        free = [i for i in (row, column) if i]
        parts = monomials(Algebra(self.domain, cancels=False).normal(term), free, self.domain)
        split = (parted(part, [i.value for i in free]) for part in parts if part is not ZERO)
        return self.collected((self._word(inside, row, column), stored(weight)) for weight, inside in split)

    def scalar(self, total: Term) -> Word | None:
        """A sum such as xᵀAy as a word that starts with a row and ends with a column."""
        over, body = opened(total)
        for i in over:
            for vector in (f for f in factors(body) if f.op == "entry" and f.args[1:] == (i,)):
                rest = [f for f in factors(body / vector) if f is not ONE]
                if (word := self._path(rest, i, None)) is not None and not rest:
                    return self.place(vector, None, i), *word
        return None

    def forms(self, term: Term) -> Polynomial:
        """Those terms of a scalar that are multiples of some xᵀMy with an inverse in M, each turned in one way."""
        found = []
        for part in monomials(Algebra(self.domain, cancels=False).normal(term), (), self.domain):
            sums = ((f, self.scalar(f)) for f in factors(part) if f.op == "sum")
            for total, word in sums:
                if word and any(k in self.inverted for k in word):
                    found.append((min(word, self.transposed_word(word)), stored(part / total)))
                    break
        return self.collected(found)

    def fits(self, word: Word) -> bool:
        return all(self.letters[a].shape.columns == self.letters[b].shape.rows for a, b in pairwise(word))

    def _word(self, product: Term, row: Term | None, column: Term | None) -> Word:
        body, free = product, [i for i in (row, column) if i]
        while total := next((f for f in factors(body) if f.op == "sum"), None):
            body = mul(opened(total, body, *free)[1], *(f for f in factors(body) if f is not total))
        if row and column and delta_of(body, row, column):
            parts = [f for f in factors(renamed(body, {column: row})) if f is not ONE]
            word = self._path(parts, row, row)
        else:
            parts = [f for f in factors(body) if f is not ONE]
            word = self._path(parts, row, column) if row else ()
            if word is not None and column and (not word or not self.letters[word[-1]].shape.columns):
                back = self._path(parts, column, None)
                word = None if back is None else word + self.transposed_word(back)
        # An index that no letter carries would lose its sum.
        return (self.place(product, row, column),) if word is None or parts else word

    def _path(self, parts: list[Term], at: Term, goal: Term | None) -> Word | None:
        """The letters from an index to the goal or to a vector, which it takes out of `parts`. None at a fork."""
        word: list[int] = []
        while True:
            here = [f for f in parts if at.value in f.free]
            parts[:] = [f for f in parts if f not in here]
            weights, onward = [f for f in here if indices(f) == [at]], [i for i in indices(*here) if i is not at]
            if len(onward) > (at is not goal):
                return None
            vector = ONE
            if not onward and at is not goal:
                plain = (f for f in weights if f.op == "entry" and len(f.args) == 2)
                vector = max(plain, key=lambda f: f.key, default=mul(*weights))
            if (weight := mul(*weights) / vector) is not ONE:
                (other,) = fresh([dimension(at)], weight, at)
                word.append(self.place(weight * delta(at, other), at, other))
            if not onward:
                return tuple(word) if at is goal else (*word, self.place(vector, at, None))
            word.append(self.place(mul(*(f for f in here if f not in weights)), at, onward[0]))
            at = onward[0]

    def reciprocals(self) -> Iterator[tuple[int, int]]:
        """The pairs of diagonal letters whose product is the identity."""
        weights = {}
        for k, letter in enumerate(self.letters):
            row, column = ends(letter.shape)
            if row and column and delta_of(letter.term, row, column):
                weights[letter.term / delta(row, column)] = k
        return ((k, weights[1 / weight]) for weight, k in weights.items() if 1 / weight in weights)

    def simplified(self, coefficient: Term) -> Term:
        is_plain = all(split_power(f)[0].op in ("num", "var") for f in factors(coefficient))
        return coefficient if is_plain else stored(factored(coefficient, self.domain))

    def collected(self, parts: Iterable[tuple[Word, Term]]) -> Polynomial:
        found: Polynomial = {}
        for word, weight in parts:
            found[word] = found[word] + weight if word in found else weight
        return {word: c for word, weight in found.items() if (c := self.simplified(weight)) is not ZERO}

    def product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return self.collected((u + v, a * b) for u, a in left.items() for v, b in right.items())

    def transposed_word(self, word: Word) -> Word:
        return tuple(self.flipped[k] for k in reversed(word))

    def transposed(self, matrix: Polynomial) -> Polynomial:
        return {self.transposed_word(word): weight for word, weight in matrix.items()}

    def entry(self, matrix: Polynomial, row: Term | None, column: Term | None) -> Term:
        return add(*(weight * self._entry(word, row, column) for word, weight in matrix.items()))

    def _entry(self, word: Word, row: Term | None, column: Term | None) -> Term:
        if not word:
            return delta(row, column) if row and column else ONE
        letters, path = [self.letters[k] for k in word], [row]
        for letter in letters[:-1]:
            side = letter.shape.columns
            path.append(fresh([side], *filter(None, (*path, column)))[0] if side else None)
        cells = map(Letter.at, letters, path, (*path[1:], column))
        return stored(summed(mul(*cells), *filter(None, path[1:])))


def delta_of(product: Term, row: Term | None, column: Term | None) -> bool:
    """Whether the entry is that of a diagonal matrix, by a factor that says so."""
    return bool(row and column) and any(f.op == "delta" and {*f.args} == {row, column} for f in factors(product))
