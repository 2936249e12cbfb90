"""Determinants of sums in a standard form, reached by taking out factors and by det(I + LR) = det(I + RL)."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count

from symgd.core.domain import Condition
from symgd.core.matrices.indexed import cell, determinant, dimension, indices, rewritten
from symgd.core.matrices.shapes import Shape
from symgd.core.matrices.values import parts
from symgd.core.terms import ONE, Term
from symgd.kernel.matrices.conditions import (
    AsNumbers,
    AtEveryIndex,
    DeterminantOfProduct,
    EqualParts,
    Multiples,
    NormalEntries,
    Sylvester,
)
from symgd.kernel.theorems import Rule
from symgd.search.effort import Search
from symgd.search.matrices import inverses
from symgd.search.matrices.words import Polynomial, Word, ends

_MOST_FORMS, _MOST_DETERMINANTS, _GROWTH = 120, 12, 6


@dataclass(frozen=True)
class _Form:
    """A square matrix, or with no side a scalar, and how it came from the one `before`."""

    side: str | None
    matrix: Polynomial
    before: _Form | None = None
    factor: Polynomial | None = None
    """The matrix before is this factor times the present one or, unless `is_left`, the other way round."""
    is_left: bool = True
    turned: tuple[Polynomial, Polynomial] | None = None
    """The matrix before is tI + LR for these L and R. With neither these nor a factor, it is the transpose."""


def _closed(*terms: Term) -> list[Term]:
    return [
        t for t in dict.fromkeys(part for term in terms for part in parts(term)) if t.op == "det" and not indices(t)
    ]


def has_sum(*terms: Term) -> bool:
    """Whether a determinant among them may be more than the normal form can take apart."""
    return any(t.args[2].op != "entry" for t in _closed(*terms))


class _Rewriting:
    """The steps, each already proved, that bring some determinants to their standard forms."""

    def __init__(self, goal: AtEveryIndex, search: Search, wholes: list[Term]) -> None:
        self.known, self.search, self.setting = inverses.Inverses(goal, search), search, goal.setting
        self.alphabet = alphabet = self.known.alphabet
        self.pairs: list[tuple[Term, Term]] = []
        self.stuck: list[Sylvester] = []
        """The uses of Sylvester's identity that cannot be solved for the determinant, as their t may be 0."""
        starts = {whole: self._read(whole) for whole in wholes[:_MOST_DETERMINANTS]}
        self.ideal = self.known.ideal(*(m for f in starts.values() for m in (f.matrix, alphabet.transposed(f.matrix))))
        self.divisors = [form for form in starts.values() if len(form.matrix) > 1]
        self.units: list[tuple[Polynomial, Polynomial, int]]
        """An invertible matrix, its inverse, and a letter of their size."""
        self.units = [({(a,): ONE}, {(b,): ONE}, a) for a, b in alphabet.reciprocals()]
        for k, matrix in alphabet.inverted.items():
            self.units += [(matrix, {(k,): ONE}, k), ({(k,): ONE}, matrix, k)]
        self._open: set[Term] = set()
        for whole, form in starts.items():
            self._standardise(whole, form)

    def applied(self, term: Term) -> Term:
        for old, new in self.pairs:
            term = rewritten(term, {old: new}.get)
        return term

    def _read(self, whole: Term) -> _Form:
        side = dimension(whole.args[0])
        i, j = Shape(side, side).indices
        return _Form(side, self.alphabet.polynomial(cell(whole, i, j), i, j))

    def _term(self, side: str | None, matrix: Polynomial) -> Term:
        row, column = ends(Shape(side, side))
        body = self.alphabet.entry(matrix, row, column)
        return determinant(row, column, body) if row and column else body

    def _step(self, old: Term, new: Term, rule: Rule) -> bool:
        theorem = old is not new and self.search.by(self.setting.holds(old - new, "=="), rule, self.search.effort)
        if theorem:
            self.search.learn(theorem)
            self.pairs.append((old, new))
        return old is new or bool(theorem)

    def _standardise(self, whole: Term, start: _Form) -> None:
        if whole in self._open or len(self._open) > _MOST_DETERMINANTS:
            return
        self._open.add(whole)
        path, first, later = [self._least(start)], whole, list[tuple[Term, _Form]]()
        while path[-1].before is not None:
            path.append(path[-1].before)
        for form in path[-2::-1]:
            assert form.before is not None
            side, new = form.before.side, self._term(form.side, form.matrix)
            if form.factor is not None:
                factor = self._term(side, form.factor)
                later.append((factor, _Form(side, form.factor)))
                sides = (factor, new) if form.is_left else (new, factor)
                is_proved = self._step(whole, factor * new, DeterminantOfProduct(whole, *sides))
            elif form.turned is not None:
                rule = self._sylvester(whole, form)
                is_proved = self._step(whole, new := rule.turned, rule)
            else:
                is_proved = self._step(whole, new, NormalEntries())
            if not is_proved:
                break
            whole = new
        else:
            (word, weight), *others = path[0].matrix.items() or [((), ONE)]
            matrix = self.alphabet.inverted.get(word[0]) if len(word) == 1 and weight is ONE and not others else None
            if matrix is not None and self._step(whole, 1 / (new := self._term(path[0].side, matrix)), NormalEntries()):
                later.append((new, _Form(path[0].side, matrix)))
            for form in self._turns(path[0]) if path[0].side else ():
                self.stuck += [self._sylvester(whole, form)] * (not self._may_turn(form))
        for factor, form in later:
            self._standardise(factor, form)
        self._open.discard(first)

    def _sylvester(self, whole: Term, form: _Form) -> Sylvester:
        assert form.before is not None and form.turned is not None
        side, (left, right), write = form.before.side, form.turned, self.alphabet.entry
        factors = write(left, *ends(Shape(side, form.side))), write(right, *ends(Shape(form.side, side)))
        return Sylvester(whole, form.before.matrix[()], *factors, form.side)

    def _length(self, word: Word) -> int:
        """An inverse of a sum counts for more than the sum."""
        inverted = self.alphabet.inverted
        return sum(2 + sum(map(self._length, inverted[k])) if k in self.ideal.ranks else 1 for k in word)

    def _key(self, form: _Form) -> tuple:
        words = sorted(form.matrix)
        bulk = sum(1 + self._length(word) for word in words)
        weights = [(form.matrix[word] is not ONE, form.matrix[word].key) for word in words]
        return form.side is not None, bulk, words, weights, form.side or ""

    def _least(self, start: _Form) -> _Form:
        """The simplest matrix among those that a few steps reach."""
        turns, found = count(), dict[int, tuple[tuple, _Form]]()
        waiting = [(self._key(start), next(turns), start)]
        limit, seen = waiting[0][0][1] + _GROWTH, {(start.side, frozenset(start.matrix.items()))}
        while waiting and len(found) < _MOST_FORMS:
            self.search.budget.check()
            key, turn, form = heapq.heappop(waiting)
            found[turn] = key, form
            if form.side is None or list(form.matrix) in ([], [()]):
                break
            for other in self._moves(form):
                mark, key = (other.side, frozenset(other.matrix.items())), self._key(other)
                if mark not in seen and key[1] <= limit:
                    seen.add(mark)
                    heapq.heappush(waiting, (key, next(turns), other))
        return min(found.values(), key=lambda pair: pair[0])[1]

    def _moves(self, form: _Form) -> Iterator[_Form]:
        alphabet, side, matrix = self.alphabet, form.side, form.matrix
        if (scale := matrix[min(matrix)]) is not ONE and self.known.is_nonzero(scale):
            yield _Form(side, alphabet.product(matrix, {(): 1 / scale}), form, {(): scale})
            return
        yield _Form(side, alphabet.transposed(matrix), form)
        yield from filter(self._may_turn, self._turns(form))
        for is_left in (True, False):
            outer = {word[:1] if is_left else word[-1:] for word in matrix}
            for factor, undoing, k in self.units if len(matrix) > 1 else ():
                is_part = factor.keys() < matrix.keys() or (len(factor) == 1 and factor.keys() <= outer)
                if is_part and alphabet.letters[k].shape.rows == side:
                    product = alphabet.product(*((undoing, matrix) if is_left else (matrix, undoing)))
                    yield _Form(side, self.ideal.reduced(product)[0], form, factor, is_left)
            letters: list[Polynomial] = [
                {w: ONE} for w in outer if w and alphabet.letters[w[0]].shape == Shape(side, side)
            ]
            for factor in (*letters, *(other.matrix for other in self.divisors if other.side == side)):
                if (quotient := self._quotient(matrix, factor, is_left)) and list(quotient) != [()]:
                    yield _Form(side, quotient, form, factor, is_left)

    @staticmethod
    def _may_turn(form: _Form) -> bool:
        return form.before is not None and (form.side == form.before.side or form.before.matrix[()] is ONE)

    def _turns(self, form: _Form) -> Iterator[_Form]:
        """tI + RL for tI + LR, where L or R is a sum of single letters."""
        alphabet, rest = self.alphabet, {word: c for word, c in form.matrix.items() if word}
        for is_left in (True, False) if rest and () in form.matrix else ():
            cut = [(w[:1], w[1:]) if is_left else (w[-1:], w[:-1]) for w in rest]
            single = {letter: c for (letter, w), c in zip(cut, rest.values(), strict=True) if w == cut[0][1]}
            single = {cut[0][0]: ONE} if len(single) == 1 else single
            if quotient := self._quotient(rest, single, is_left):
                left, right = (single, quotient) if is_left else (quotient, single)
                shape = alphabet.letters[cut[0][0][0]].shape
                turned = alphabet.collected([((), form.matrix[()]), *alphabet.product(right, left).items()])
                yield _Form(shape.columns if is_left else shape.rows, turned, form, turned=(left, right))

    def _quotient(self, matrix: Polynomial, factor: Polynomial, is_left: bool) -> Polynomial | None:
        """What the factor is multiplied by to give the matrix, if anything."""
        alphabet, quotient = self.alphabet, {}
        lead = max(factor, key=self.ideal.order)
        while matrix:
            word = max(matrix, key=self.ideal.order)
            rest = word[len(lead) :] if is_left else word[: len(word) - len(lead)]
            if (lead + rest if is_left else rest + lead) != word:
                return None
            if (weight := matrix[word] / factor[lead]).free and not self.known.is_nonzero(factor[lead]):
                return None
            quotient[rest] = alphabet.simplified(weight)
            taken = ((w + rest if is_left else rest + w, -weight * c) for w, c in factor.items() if w != lead)
            matrix = alphabet.collected([*((w, c) for w, c in matrix.items() if w != word), *taken])
        return quotient


def _facts(goal: AtEveryIndex) -> list[Condition]:
    """What is given of scalars that hold the goal's arrays."""
    arrays = {name for name, shape in goal.setting.shapes if shape.dimensions and name in goal.condition.term.free}
    return [c for c in goal.setting.given if not (c.when or indices(c.term) or c.term.free.isdisjoint(arrays))]


def identities(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    """With each determinant in its standard form, the rest is algebra, or a law of logarithms."""
    term, setting = goal.condition.term, goal.setting
    steps = _Rewriting(goal, search, _closed(term))
    rest = setting.holds(steps.applied(term), "==")
    options: list[Rule] = [NormalEntries()]
    options += [Multiples(((sign * ONE, rule.gap, ()),)) for rule in steps.stuck for sign in (1, -1)]
    for rule in steps.stuck:
        search.learn(*filter(None, [search.by(setting.holds(rule.gap, "=="), rule, search.effort)]))
    signs = [c.mapped(steps.applied) for c in _facts(goal) if c.relation == ">"]
    options += [AsNumbers(tuple(signs), True)] * bool(signs and steps.pairs)
    has_inverse = steps.pairs and inverses.has_inverse_of_sum(rest.condition.term)
    for option in chain(options, inverses.identities(rest, search) if has_inverse else ()):
        if theorem := search.by(rest, option, search.effort):
            search.learn(theorem)
            yield EqualParts(tuple(steps.pairs)) if steps.pairs else option


def signs(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    """The sign of a scalar follows from those that are given, once all determinants are in their standard forms."""
    facts = _facts(goal)
    if not has_sum(goal.condition.term, *(c.term for c in facts)):
        return
    wholes = _closed(goal.condition.term, *(c.term for c in facts))
    steps, links = _Rewriting(goal, search, wholes), []
    for whole in wholes:
        link = goal.setting.holds(whole - steps.applied(whole), "==")
        if link.condition.term.free and (theorem := search.by(link, EqualParts(tuple(steps.pairs)), search.effort)):
            search.learn(theorem)
            links.append(link.condition)
    if links:
        yield AsNumbers((*facts, *links), True)
