"""Derivatives that stay right on kinks.

`derivative` lets each `max`, `abs` and branch pick a side of its own at a tie, so where kinks cancel the sum is not the
gradient. Here one displacement, mostly along one variable, a little along the next and so on, breaks every tie
(Nesterov, *Lexicographic differentiation of nonsmooth functions*). That picks a piece which equals f on an open cone at
the point. So its derivatives are f's wherever f has any, and on a kink of a convex f its gradient is a subgradient.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache, reduce

from symgd.algebra.derivatives import derivative
from symgd.algebra.kinks import kinks_of, may_jump
from symgd.core.atoms import needs
from symgd.core.domain import Condition, sign
from symgd.core.rewriting import as_branch, rebuild, transform
from symgd.core.terms import ZERO, Term, branch, compares, var

_DEEPEST_TIE = 6
_MOST_COEFFICIENTS = 30
"""How far the test of a jump is expanded, past the order of the derivatives, to break its tie."""


def slopes(term: Term, variables: Sequence[str]) -> tuple[Term, ...]:
    """The gradient, which is right wherever it is defined and the term is differentiable.

    It is undefined at a filled-in 0/0, and where a root's argument reaches 0 without staying there: ask a `Germ` about
    such a point. At a jump it is the slope of one side. Slopes at several values of the other names, such as the rows
    of a data set, may be added, but slopes from two calls may not.

    >>> from symgd.core.atoms import apply
    >>> from symgd.core.rewriting import substitute
    >>> x = var("x")
    >>> substitute(slopes(apply("relu", x) - apply("relu", -x), ["x"])[0], {"x": 0})
    1
    """
    piece = ActivePiece(term, variables, 1)
    return tuple(piece.partial([name]) for name in variables)


class ActivePiece:
    """A term with its ties broken, for derivatives up to `order`. The ties of the kinks in `as_written` are left."""

    def __init__(self, term: Term, variables: Sequence[str], order: int, as_written: Sequence[Term] = ()) -> None:
        self._names, self._order = frozenset(variables), order
        self._kinks = kinks_of(term, variables)
        # A constant slope settles a tie at once, so those variables go first.
        self._variables = sorted(variables, key=lambda x: any(derivative(u, x).free for u in self._kinks.values()))
        self._as_written = {*as_written, *(self._balanced() if order == 1 else ())}
        self._pieces: dict[Term, Term] = {}
        self._originals: dict[Term, Term] = {}
        self._term = self._piece(term)

    def partial(self, by: Sequence[str], part: Term | None = None) -> Term:
        """A derivative of the term, or of a sum of some of its summands."""
        return self._restored(reduce(derivative, by, self._term if part is None else self._piece(part)))

    def _restored(self, term: Term) -> Term:
        """With `abs`, `max` and the like back wherever only their values are used."""
        return transform(term, self._originals.get) if self._originals else term

    def _balanced(self) -> list[Term]:
        """The `abs` kinks that may have slope 0 at a tie, which is the mean over two opposite displacements.

        The gradient must be linear in the choices, and no kink that could cancel with these may choose otherwise.
        """
        if any(may_jump(t) or len(kinks_of(t, self._variables)) > 1 for t in self._kinks):
            return []
        if all(t.op == "abs" for t in self._kinks):
            return list(self._kinks)
        normals = {t: [derivative(u, x) for x in self._variables] for t, u in self._kinks.items()}
        if any(entry.op != "num" for normal in normals.values() for entry in normal):
            return []
        lines = {t: tuple(c / next((d for d in n if d is not ZERO), 1) for c in n) for t, n in normals.items()}
        taken = {line for t, line in lines.items() if t.op != "abs"}
        return [t for t, line in lines.items() if line not in taken]

    def _piece(self, term: Term) -> Term:
        if term.free.isdisjoint(self._names):
            return term
        if term not in self._pieces:
            choice, args = as_branch(term), [self._piece(a) for a in term.args]
            if choice is None or term in self._as_written:
                piece = self._clamped(plain := rebuild(term, args))
            else:
                test, then, otherwise = map(self._piece, choice.args)
                piece = self._untied(test, choice.value, then, otherwise, may_jump(term))
                plain = piece if may_jump(term) else rebuild(term, args)
            if piece is not plain and piece.op == "if":
                self._originals[piece] = rebuild(term, [self._restored(a) for a in args])
            self._pieces[term] = piece
        return self._pieces[term]

    def _untied(self, test: Term, relation: str, then: Term, otherwise: Term, jumps: bool) -> Term:
        deciding: list[Term] = []
        for coefficient in self._coefficients(test, jumps):
            side = None if coefficient.free else sign(coefficient)
            if side is not None and side != 0 and not deciding:
                if relation == "==":
                    return otherwise
                return branch(test, ">=" if compares(side, relation) else ">", then, otherwise)
            deciding.append(coefficient)
            if side is not None and side != 0:
                break
        # A few tests read best one after another, but many would nest too deeply.
        *earlier, last = [test, *(deciding if len(deciding) < 8 else [_first_nonzero(deciding)])]
        result = branch(last, relation, then, otherwise)
        for value in reversed(earlier):
            result = branch(value, "==", result, branch(value, relation, then, otherwise))
        return result

    def _coefficients(self, test: Term, jumps: bool) -> Iterator[Term]:
        """The derivatives of a test, in the order in which the displacement meets them.

        The two sides of a `max` differ by its test, so once that vanishes to `order` either side will do.
        """
        level, count = [(test, 0)], 0
        for order in range(1, (_DEEPEST_TIE if jumps else self._order) + 1):
            found = []
            for term, first in level:
                for index, name in enumerate(self._variables[first:], first):
                    if order > self._order and (count := count + 1) > _MOST_COEFFICIENTS:
                        return
                    if (slope := derivative(term, name)) is not ZERO:
                        found.append((slope, index))
                        yield slope
            level = found

    def _clamped(self, term: Term) -> Term:
        """A root or an arcsine, held still where its argument is constant: the chain rule would give ∞·0 there."""
        edges = [need for need in needs(term.op, term.args) if need.relation == ">="]
        if all(edge.positive_by_form for edge in edges):
            return term
        inner, *exponent = term.args
        if exponent and (exponent[0].rational or 0) > self._order:
            return term
        # A name of its own has derivative 0, and gets its value back at the end.
        still = var(f"#{len(self._pieces)}") if inner.free & self._names else inner
        flat = rebuild(term, [still, *exponent])
        if flat.free & self._names and (still.free or sign(still) is None):
            flat = branch(still, "==", ZERO, flat)
        result = unless_flat(inner, self._names, term, flat)
        if result is not term and still is not inner:
            self._originals[still] = self._restored(inner)
        return result


def unless_flat(inner: Term, names: Collection[str], moving: Term, flat: Term) -> Term:
    """`flat` where the active piece of `inner` is plainly constant, and `moving` elsewhere."""

    @cache
    def constant(t: Term, then: Term, otherwise: Term) -> Term:
        if t.free.isdisjoint(names) or t.op == "var":
            return otherwise if t.op == "var" and t.value in names else then
        if (choice := as_branch(t)) is not None:
            test, a, b = choice.args
            return branch(test, choice.value, constant(a, then, otherwise), constant(b, then, otherwise))
        result = reduce(lambda rest, a: constant(a, rest, otherwise), reversed(t.args), then)
        several = t.op == "mul" and sum(not a.free.isdisjoint(names) for a in t.args) > 1
        for factor in t.args if several else ():
            if not Condition(factor, "!=").positive_by_form and constant(factor, then, otherwise) is not otherwise:
                result = constant(factor, branch(factor, "==", then, result), result)
        return result

    return constant(inner, flat, moving)


def _first_nonzero(terms: Sequence[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    head, tail = _first_nonzero(terms[: len(terms) // 2]), _first_nonzero(terms[len(terms) // 2 :])
    return branch(head, "==", tail, head)
