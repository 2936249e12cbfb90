"""What follows from M·M⁻¹ = M⁻¹·M = I, by Buchberger's algorithm for letters that do not commute.

Words with the inverse of a sum rank highest, so that an inverse is written through simpler ones wherever it can be.
The algorithm need not end, and is stopped after a counted number of steps.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from symgd.algebra.rings import Unwieldy
from symgd.core.budget import Budget
from symgd.core.terms import ONE, Term
from symgd.search.matrices.words import Alphabet, Polynomial, Word

_LONGEST_WORD, _MOST_WORDS, _MOST_REDUCTIONS, _MOST_MULTIPLES = 12, 40, 2_000, 300


@dataclass(frozen=True, eq=False)
class Relation:
    """A polynomial that is 0: one that was given, or a sum of multiples of earlier ones."""

    polynomial: Polynomial
    sources: tuple[Multiple, ...] = ()


Multiple: TypeAlias = tuple[Term, Word, Relation, Word]
"""A scalar, a word on the left, a relation and a word on the right."""


class Ideal:
    def __init__(
        self, alphabet: Alphabet, ranks: Mapping[int, int], is_nonzero: Callable[[Term], bool], budget: Budget
    ) -> None:
        """`ranks` holds the letters to get rid of, the highest first."""
        self.alphabet, self.ranks, self.is_nonzero, self.budget = alphabet, ranks, is_nonzero, budget
        self.rules: dict[Word, Relation] = {}
        """By its leading word, whose coefficient is 1."""
        self._waiting: list[tuple[int, int, tuple[Multiple, ...]]] = []
        self._turns = count()

    def order(self, word: Word) -> tuple[list[int], int, Word]:
        return sorted((self.ranks[k] for k in word if k in self.ranks), reverse=True), len(word), word

    def add(self, relations: Iterable[Relation]) -> None:
        for relation in relations:
            self._wait(0, (ONE, (), relation, ()))
        while self._waiting and not self._waiting[0][0]:
            self._take(heapq.heappop(self._waiting)[2])

    def complete(self, steps: int, is_enough: Callable[[], bool] = lambda: False) -> None:
        """Resolve overlaps of leading words, the shortest first."""
        while self._waiting and steps > 0:
            self.budget.check()
            length, _, sources = heapq.heappop(self._waiting)
            if not length or all(relation in self.rules.values() for _, _, relation, _ in sources):
                steps -= 1
                if self._take(sources) and is_enough():
                    return

    def reduced(self, polynomial: Polynomial) -> tuple[Polynomial, list[Multiple]]:
        """What is left of a polynomial, and the multiples that were taken from it."""
        left, done, taken = dict(polynomial), {}, list[Multiple]()
        while left:
            weight = left.pop(word := max(left, key=self.order))
            if (found := next(self._divisors(word), None)) is None:
                done[word] = weight
                continue
            before, lead, after = found
            taken.append((weight, before, self.rules[lead], after))
            tail = {before + w + after: -weight * c for w, c in self.rules[lead].polynomial.items() if w != lead}
            left |= self.alphabet.collected([*tail.items(), *((w, left.pop(w)) for w in tail if w in left)])
            if len(taken) > _MOST_REDUCTIONS:
                raise Unwieldy
        return done, taken

    def _divisors(self, word: Word) -> Iterator[tuple[Word, Word, Word]]:
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                if word[start:end] in self.rules:
                    yield word[:start], word[start:end], word[end:]

    def _wait(self, length: int, *sources: Multiple) -> None:
        heapq.heappush(self._waiting, (length, next(self._turns), sources))

    def _take(self, sources: tuple[Multiple, ...]) -> bool:
        """Make a rule of what is left of a sum of multiples, if it can be solved for its leading word."""
        parts = ((u + w + v, c * d) for c, u, relation, v in sources for w, d in relation.polynomial.items())
        rest, taken = self.reduced(self.alphabet.collected(parts))
        lead = max(rest, key=self.order, default=())
        if not lead or len(rest) > _MOST_WORDS or not self.is_nonzero(scale := rest[lead]):
            return False
        sources += tuple((-c, u, relation, v) for c, u, relation, v in taken)
        monic = self.alphabet.collected((word, c / scale) for word, c in rest.items())
        rule = Relation(monic, tuple((c / scale, u, relation, v) for c, u, relation, v in sources))
        for other in [w for w in self.rules if any(w[k : k + len(lead)] == lead for k in range(len(w)))]:
            self._wait(0, (ONE, (), self.rules.pop(other), ()))
        self.rules[lead] = rule
        for first, second in dict.fromkeys(pair for other in self.rules for pair in ((lead, other), (other, lead))):
            for k in range(1, min(len(first), len(second))):
                if first[-k:] == second[:k] and (length := len(first) + len(second) - k) <= _LONGEST_WORD:
                    one, other_way = (
                        (ONE, (), self.rules[first], second[k:]),
                        (-ONE, first[:-k], self.rules[second], ()),
                    )
                    self._wait(length, one, other_way)
        return True

    def in_given(self, multiples: Iterable[Multiple]) -> list[Multiple]:
        """The same sum, as multiples of the relations that were given."""
        known: dict[Relation, list[Multiple]] = {}

        def spelt_out(parts: Iterable[Multiple]) -> list[Multiple]:
            found: dict[tuple[Relation, Word], list[tuple[Word, Term]]] = {}
            for c, u, relation, v in parts:
                if relation not in known:
                    known[relation] = spelt_out(relation.sources) if relation.sources else [(ONE, (), relation, ())]
                for d, before, given, after in known[relation]:
                    found.setdefault((given, after + v), []).append((u + before, c * d))
            self.budget.check()
            collected = ((key, self.alphabet.collected(words)) for key, words in found.items())
            result = [(c, u, given, v) for (given, v), words in collected for u, c in words.items()]
            if len(result) > _MOST_MULTIPLES:
                raise Unwieldy
            return result

        return spelt_out(multiples)
