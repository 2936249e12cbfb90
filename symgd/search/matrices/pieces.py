"""A function with shapes as a sum of pieces, and a quadratic that bends at least as much as each."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices.scalars import plainly
from symgd.algebra.points import value_at
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.matrices.indexed import Hidden, atoms, indices, opened, parted, summed
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, split_coefficient, subterms, summands, var
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.matrices.conditions import Setting
from symgd.kernel.matrices.convexity import ConvexPiece, SoftmaxCurvature, degree, softmax_cap
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.formulas.constants.curvature_from_above import supremum

ARGUMENT = "~u"


class Piece(NamedTuple):
    """`weight` times the sum of `body` over some indices."""

    weight: Term
    body: Term
    over: tuple[Term, ...]

    @property
    def total(self) -> Term:
        return summed(self.body, *self.over)

    @property
    def term(self) -> Term:
        return self.weight * self.total

    def with_sign_inside(self, search: Search, setting: Setting) -> Piece:
        """The same, with a weight that is not negative."""
        plain = (side for side in (1, -1) if plainly(side * self.weight, ">=", setting.domain))
        proved = (side for side in (1, -1) if search.prove(setting.holds(side * self.weight, ">="), search.effort))
        for side in chain(plain, proved if any(atoms(self.weight)) else ()):
            return Piece(side * self.weight, side * self.body, self.over)
        return Piece(ONE, self.weight * self.body, self.over)


def split(
    term: Term, variables: Collection[str], weight: Term = ONE, over: tuple[Term, ...] = (), avoid: Term = ZERO
) -> Iterator[Piece]:
    """The pieces of a term. Under a sum, a function of one affine argument stays whole."""
    fixed, moving = parted(term, variables)
    if moving is not term:
        yield from split(moving, variables, weight * fixed, over, avoid)
    elif term.op == "sum":
        more, body = opened(term, weight, avoid, *over)
        yield from split(body, variables, weight, (*over, *more), avoid)
    elif term.op == "add" and not (over and as_curve(term, variables)):
        for part in term.args:
            yield from split(part, variables, weight, over, avoid)
    else:
        inner = [f for f in factors(weight) if any(i in over for i in indices(f))]
        yield Piece(mul(*(f for f in factors(weight) if f not in inner)), mul(term, *inner), over)


def as_curve(term: Term, variables: Collection[str]) -> tuple[Term, Term, Hidden] | None:
    """If the term is g(u) for an affine u: g as a scalar formula in `ARGUMENT`, u, and the names in g."""
    hidden = Hidden(term)
    scalar = hidden.hide(term)
    moving = {name for atom, name in hidden.names.items() if degree(atom, variables)}.union(variables)
    inner = [t for t in subterms(scalar) if t.op in ("add", "var") and degree(hidden.reveal(t), variables) == 1]
    for u in reversed(inner):
        for weight, part in map(split_coefficient, summands(u)):
            if part.op == "var" and part.value in moving and part.value not in (rest := u - weight * part).free:
                g = substitute(scalar, {part.value: (var(ARGUMENT) - rest) / weight})
                if g.free.isdisjoint(moving):
                    return g, hidden.reveal(u), hidden
                break
    return None


def lift(search: Search, goal: ConvexPiece) -> Term | None:
    """A quadratic, as small as can be found, that makes the term convex when it is added."""
    term, variables = goal.term, goal.variables
    if (cap := softmax_cap(-term, variables)) is not ZERO:
        search.learn(*filter(None, [search.by(goal.about(cap + term), SoftmaxCurvature(), LIGHT)]))
        return cap
    caps = (cap for cap in _caps(search, term, variables) if search.prove(goal.about(cap + term), search.effort))
    return next(caps, None)


def _caps(search: Search, term: Term, variables: Collection[str]) -> Iterator[Term]:
    """For g(u): the bend at u = 0, then none, and then the largest bend that the scalar search finds."""
    if (found := as_curve(-term, variables)) is None:
        yield ZERO
        return
    g, u, hidden = found
    with suppress(SymgdError):
        yield hidden.reveal(value_at(derivative(derivative(g, ARGUMENT), ARGUMENT), {ARGUMENT: ZERO})) * u**2 / 2
    yield ZERO
    if g.free == {ARGUMENT}:
        if (question := Curvature(g, (ARGUMENT,), Domain(), False)) not in search.curvatures:
            search.curvatures[question] = supremum(search, question, MEDIUM).high
        if isinstance(peak := search.curvatures[question], Term):
            yield peak * u**2 / 2


def lifted(search: Search, goal: ConvexPiece) -> tuple[list[tuple[Term, Term]], Term] | None:
    """Convex parts with their weights, and the quadratic that is left of the term without them."""
    parts, left = [], []
    for piece in split(goal.term, goal.variables, avoid=goal.term):
        if degree(piece.body, goal.variables) <= 2:
            left.append(piece.term)
            continue
        weight, body, over = piece.with_sign_inside(search, goal.setting)
        if (cap := lift(search, goal.about(body))) is None:
            return None
        parts.append((weight, summed(cap + body, *over)))
        left.append(-weight * summed(cap, *over))
    return parts, add(*left)
