"""Identities with inverses, and the inverse of a sum, from the relations among the inverses that are known to exist."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, islice

from symgd.algebra.matrices.normal import Algebra, standard
from symgd.algebra.matrices.scalars import plainly
from symgd.core.domain import Condition
from symgd.core.matrices.indexed import (
    atoms,
    cell,
    delta,
    determinant,
    dimension,
    entry,
    fresh,
    indices,
    inverse,
)
from symgd.core.matrices.shapes import DEFINITE, Shape
from symgd.core.matrices.values import parts, pinned
from symgd.core.terms import ONE, ZERO, Term, factors, split_power, subterms, var
from symgd.kernel.matrices.conditions import (
    AtEveryIndex,
    EqualParts,
    Multiples,
    Multiplied,
    NormalEntries,
    RegularProduct,
    TimesInverse,
    ZeroOrNot,
    numbered,
)
from symgd.kernel.theorems import Rule
from symgd.search.effort import LIGHT, Search
from symgd.search.matrices.ideals import Ideal, Multiple, Relation
from symgd.search.matrices.words import Alphabet, Polynomial, stored

_MOST_GIVEN, _MOST_REPLACED, _MOST_SCALARS, _MOST_ATTEMPTS = 12, 12, 24, 3


class Inverses:
    """The letters of a goal and of the matrices that its setting makes invertible."""

    def __init__(self, goal: AtEveryIndex, search: Search) -> None:
        self.goal, self.search, self.setting = goal, search, goal.setting
        self.alphabet = Alphabet(goal.setting.domain)
        self.is_nonzero: Callable[[Term], bool] = cache(self._is_nonzero)
        self._attempts = count()
        self._side_of = cache(self._proved_side)
        self._sides: dict[Relation, tuple[int, bool]] = {}
        """For M·M⁻¹ − I, the inverse and whether M is on its left. Any other relation holds term by term."""
        given = (c.term for c in self.setting.given if c.relation in (">", "!=") and not c.when)
        regular = [t for t in dict.fromkeys(given) if t.op == "det" and not indices(t)][:_MOST_GIVEN]
        for name, shape in self.setting.shapes:
            if shape.kind == DEFINITE and name in goal.condition.term.free:
                i, j = shape.indices
                regular.append(determinant(i, j, entry(name, i, j, kind=shape.kind)))
        for matrix in regular:
            row, column = Shape(*[dimension(matrix.args[0])] * 2).indices
            self.alphabet.polynomial(inverse(row, column, cell(matrix, row, column), row, column), row, column)

    def _is_nonzero(self, term: Term) -> bool:
        """By what is given of its factors. Only a few others go to the prover, which is slow to give up."""
        domain = self.setting.domain
        if term.op == "num" or plainly(term, "!=", domain):
            return True
        given = (c.term for c in self.setting.given if c.relation in (">", "!=") and not (c.when or indices(c.term)))
        known = {split_power(f)[0] for t in given for f in factors(standard(t, domain))}
        for base, k in map(split_power, factors(standard(term, domain))):
            if k > 0 and base not in known and not plainly(base, "!=", domain):
                is_simple = len(atoms(base)) == 1 and next(self._attempts) < _MOST_ATTEMPTS
                if not (is_simple and self.search.prove(self.setting.holds(stored(base), "!="), LIGHT)):
                    return False
        return True

    def ideal(self, *matrices: Polynomial, unknown: int | None = None) -> Ideal:
        """The relations that are linked to these matrices by the letters that they share."""
        alphabet, scalars = self.alphabet, list(self._scalars())
        sums = (k for k, matrix in alphabet.inverted.items() if len(matrix) > 1 or any(len(w) > 1 for w in matrix))

        def bulk(k: int) -> tuple[int, int, int]:
            return len(list(subterms(alphabet.letters[k].term))), min(k, alphabet.flipped[k]), k

        ranks = {k: rank for rank, k in enumerate(sorted(sums, key=bulk))}
        ranks |= {} if unknown is None else {unknown: len(ranks)}
        # The letter to get rid of first must not come back inside a scalar.
        top = {k for first in list(ranks)[-1:] for k in (first, alphabet.flipped[first])}
        waiting = [r for r in scalars if top.isdisjoint(max(r.polynomial))] + list(self._products())
        ideal = Ideal(alphabet, ranks, self.is_nonzero, self.search.budget)
        seen, linked = {k for matrix in matrices for word in matrix for k in word}, list[Relation]()
        while more := [r for r in waiting if any(k in seen for word in r.polynomial for k in word)]:
            seen.update(k for relation in more for word in relation.polynomial for k in word)
            waiting, linked = [r for r in waiting if r not in more], linked + more
        ideal.add(sorted(linked, key=lambda relation: max(map(ideal.order, relation.polynomial))))
        return ideal

    def _scalars(self) -> Iterator[Relation]:
        """That words such as vᵀu and vᵀA⁻¹u are numbers, which commute with everything."""
        alphabet = self.alphabet
        inside = dict.fromkeys(k for matrix in alphabet.inverted.values() for word in matrix for k in word)
        vectors = [k for k in inside if not alphabet.letters[k].shape.columns]
        middles = [(), *((k,) for k in (*alphabet.inverted, *(k for k, _ in alphabet.reciprocals())))]
        words = [(alphabet.flipped[v], *middle, u) for v in vectors for middle in middles for u in vectors]
        weights = [weight for matrix in alphabet.inverted.values() for weight in matrix.values()]
        given = (c.term for c in self.setting.given if not indices(c.term) and c.term.op != "det")
        for total in atoms(*weights, *(standard(t, self.setting.domain) for t in given)):
            if total.op == "sum" and (word := alphabet.scalar(total)):
                words += [word, alphabet.transposed_word(word)]
        for word in islice(filter(alphabet.fits, dict.fromkeys(reversed(words))), _MOST_SCALARS):
            number = Algebra(self.setting.domain, cancels=False).normal(alphabet.entry({word: ONE}, None, None))
            yield Relation({word: ONE, (): -stored(number)})

    def _products(self) -> Iterator[Relation]:
        alphabet = self.alphabet
        for pair in alphabet.reciprocals():
            yield Relation({pair: ONE, (): -ONE})
        for k, matrix in list(alphabet.inverted.items()):
            for is_left, sides in ((True, (matrix, {(k,): ONE})), (False, ({(k,): ONE}, matrix))):
                relation = Relation(alphabet.product(*sides) | {(): -ONE})
                self._sides[relation] = k, is_left
                yield relation

    @property
    def steps(self) -> int:
        return 3 * self.search.effort.fuel

    def as_rule(self, ideal: Ideal, multiples: list[Multiple], row: Term | None, column: Term | None) -> Multiples:
        """That a sum of multiples of relations has the entry 0."""
        found, write = [], self.alphabet.entry
        for weight, before, relation, after in ideal.in_given(multiples):
            if relation in self._sides:
                i, j = fresh([self._side_of(relation)] * 2, *filter(None, (row, column)))
                factor = write({before: weight}, row, i) * write({after: ONE}, j, column)
                found.append((factor, write(relation.polynomial, i, j), (i, j)))
        return Multiples(tuple(found))

    def _proved_side(self, relation: Relation) -> str:
        """The size of a relation, which the search then knows to be 0."""
        k, is_left = self._sides[relation]
        i, j = self.alphabet.letters[k].shape.indices
        rule = TimesInverse(determinant(i, j, self.alphabet.entry(self.alphabet.inverted[k], i, j)), is_left)
        zero = self.setting.holds(self.alphabet.entry(relation.polynomial, i, j), "==")
        self.search.learn(*filter(None, [self.search.by(zero, rule, self.search.effort)]))
        return dimension(i)


def has_inverse_of_sum(term: Term) -> bool:
    return any(t.op == "inverse" and t.args[2].op != "entry" for t in subterms(term))


def identities(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    """A matrix or a vector may reduce to 0. In any other formula, inverses are written through simpler ones."""
    term, known = goal.condition.term, Inverses(goal, search)
    alphabet, free = known.alphabet, indices(term)
    inner = [t for t in dict.fromkeys(parts(term)) if t.op == "inverse" and not indices(t.args[2])]
    matrices = [_square(alphabet, t) for t in inner]
    row, column = (*free, None, None)[:2]
    form = {} if free[2:] else alphabet.polynomial(term, row, column) if free else alphabet.forms(term)
    ideal = known.ideal(form, *matrices)
    yield from _reduced(known, ideal, form, row, column)
    yield from _multiplied(ideal, form, row) if row else ()
    ideal.complete(known.steps, lambda: bool(row and form) and not ideal.reduced(form)[0])
    yield from _reduced(known, ideal, form, row, column)
    pairs: list[tuple[Term, Term]] = []
    for atom, matrix in reversed(list(zip(inner, matrices, strict=True))):
        rest, multiples = ideal.reduced(matrix)
        if not any(k in ideal.ranks and (k,) in ideal.rules for word in matrix for k in word):
            continue
        i, j = Shape(*[dimension(atom.args[0])] * 2).indices
        for ends_ in ((i, j), (j, i), (i, i)):
            old = numbered(Condition(inverse(i, j, cell(atom, i, j), *ends_), "==")).term
            if old in (numbered(Condition(t, "==")).term for t in inner) and old not in dict(pairs):
                new = alphabet.entry(rest, *old.args[3:])
                rule = known.as_rule(ideal, multiples, *old.args[3:])
                if theorem := search.by(goal.setting.holds(old - new, "=="), rule, search.effort):
                    search.learn(theorem)
                    pairs.append((old, new))
    if pairs:
        yield EqualParts(tuple(pairs[:_MOST_REPLACED]))


def cases(goal: AtEveryIndex) -> Iterator[Rule]:
    """A scalar that weights a matrix in an inverse can be divided by, once it is known not to be 0."""
    term, domain = goal.condition.term, goal.setting.domain
    inside = frozenset().union(*(t.args[2].free for t in subterms(term) if t.op in ("inverse", "det")))
    for name, shape in goal.setting.shapes:
        is_open = name in inside and not shape.dimensions and name not in pinned(domain)
        if is_open and not plainly(var(name), "!=", domain):
            yield ZeroOrNot(name)
            return


def _multiplied(ideal: Ideal, whole: Polynomial, row: Term) -> Iterator[Rule]:
    """To check a formula for an inverse, multiply by its matrix."""
    alphabet = ideal.alphabet
    for k in sorted({word[0] for word in whole if word and word[0] in ideal.ranks}):
        if not ideal.reduced(alphabet.product(alphabet.inverted[k], whole))[0]:
            i, j = alphabet.letters[k].shape.indices
            yield Multiplied(determinant(i, j, alphabet.entry(alphabet.inverted[k], i, j)), row)


def _reduced(known: Inverses, ideal: Ideal, form: Polynomial, row: Term | None, column: Term | None) -> Iterator[Rule]:
    """Take multiples of relations from a form that is the goal, or in it, if the rest has the normal form 0."""
    rest, multiples = ideal.reduced(form)
    write, search = known.alphabet.entry, known.search
    left = write(rest, row, column) + (0 if row else known.goal.condition.term - write(form, None, None))
    if multiples and left is ZERO:
        yield known.as_rule(ideal, multiples, row, column)
    elif multiples and (theorem := search.by(known.setting.holds(left, "=="), NormalEntries(), search.effort)):
        search.learn(theorem)
        yield Multiples((*known.as_rule(ideal, multiples, row, column).parts, (ONE, left, ())))


def _square(alphabet: Alphabet, atom: Term) -> Polynomial:
    """The inverse of the matrix in a determinant or an inverse."""
    i, j = Shape(*[dimension(atom.args[0])] * 2).indices
    return alphabet.polynomial(inverse(i, j, cell(atom, i, j), i, j), i, j)


def regularity(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    """Suppose that a matrix has an inverse, and solve for it. The kernel then multiplies the two."""
    known, side = Inverses(goal, search), dimension(goal.condition.term.args[0])
    alphabet, (i, j) = known.alphabet, Shape(side, side).indices
    matrix = alphabet.polynomial(cell(goal.condition.term, i, j), i, j)
    unknown = alphabet.place(entry("~", i, j), i, j)
    alphabet.inverted[unknown] = matrix
    ideal = known.ideal(matrix, unknown=unknown)
    ideal.complete(0 if (unknown,) in ideal.rules else known.steps, lambda: (unknown,) in ideal.rules)
    if (unknown,) in ideal.rules:
        beside, one = alphabet.entry(ideal.reduced({(unknown,): ONE})[0], i, j), determinant(i, j, delta(i, j))
        yield RegularProduct(determinant(i, j, beside), one, one)
