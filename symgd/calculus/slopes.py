"""The slope that a step follows: the gradient wherever there is one, and on a kink of a convex f a subgradient."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from symgd.algebra.derivatives import gradient
from symgd.algebra.kinks import kinks_of, may_jump
from symgd.algebra.points import settled_sign, value_at
from symgd.calculus.active_pieces import slopes
from symgd.calculus.germs import germ_at
from symgd.core.atoms import apply, conditions_of
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import ZERO, Term, add, split_coefficient, split_power, summands, var

Slope = tuple[Term, ...]


def is_regular(term: Term, variables: Sequence[str]) -> bool:
    """Whether every kink bends upwards by its form, as in a lasso or a hinge loss.

    Such kinks cannot cancel, so each may break its own tie: `abs` and `relu` take the slope 0.
    """

    def regular(part: Term) -> bool:
        if not kinks_of(part, variables):
            return True
        scale, rest = split_coefficient(part)
        base, exponent = split_power(rest)
        if scale < 0 or exponent < 1:
            return False
        if base.op == "abs":
            return not kinks_of(base.args[0], variables)
        allowed = base.op in ("add", "max") if exponent == 1 else base.op == "max" and ZERO in base.args
        return allowed and all(map(regular, base.args))

    return regular(term)


@lru_cache(maxsize=256)
def sides(term: Term, variables: tuple[str, ...]) -> tuple[Slope, Slope]:
    """The slopes of the pieces that two opposite displacements enter. An `abs` may get the mean of its two."""
    mirror = {name: -var(name) for name in variables}
    behind = slopes(substitute(term, mirror), variables)
    return slopes(term, variables), tuple(-substitute(part, mirror) for part in behind)


def centred(term: Term, variables: Sequence[str]) -> Slope:
    """The mean of the `sides`. It favours neither, so the means for the rows of a sum add up to that of the sum."""
    return tuple((ahead + behind) / 2 for ahead, behind in zip(*sides(term, tuple(variables)), strict=True))


def exact_slope(term: Term, usual: Slope, variables: Sequence[str], point: Mapping[str, Term]) -> Slope:
    """At a point of the domain, also where the `usual` formula is undefined. Raises `DomainError` if there is none."""
    with suppress(DomainError):
        return tuple(value_at(part, point) for part in usual)
    term = substitute(term, {name: value for name, value in point.items() if name not in variables})
    used = [name for name in variables if name in term.free]
    try:
        jet = germ_at(term, used, point, Domain(conditions_of(term))).jet(1)
    except (DomainError, Undecided):
        if term.op == "add":
            parts = [exact_slope(part, centred(part, variables), variables, point) for part in term.args]
            return tuple(add(*column) for column in zip(*parts, strict=True))
        if (rest := _without_norm(term, variables, point)) is None:
            raise
        return tuple(value_at(part, point) for part in centred(rest, variables))
    found = {name: jet.get(tuple(int(x == name) for x in used), ZERO) for name in used}
    return tuple(found.get(name, ZERO) for name in variables)


def _without_norm(term: Term, variables: Sequence[str], point: Mapping[str, Term]) -> Term | None:
    """The term with each norm that is 0 at the point held still, since its slopes on opposite sides cancel.

    None unless the term is analytic in those norms: the root of a norm has no slope, and a branch may hide a 0/0.
    """
    still: dict[str, Term] = {}

    def held(part: Term) -> Term | None:
        base, exponent = split_power(part)
        squares = [(scale, *split_power(rest)) for scale, rest in map(split_coefficient, summands(base))]
        if exponent.denominator == 1 or 2 * exponent < 1 or kinks_of(base, variables):
            return None
        if all(scale > 0 and k % 2 == 0 for scale, _, k in squares) and settled_sign(value_at(base, point)) == 0:
            still[name := f"norm {len(still)}"] = ZERO
            return var(name)
        return None

    if any(map(may_jump, kinks_of(term, variables))):
        return None
    outer = transform(term, held)
    with suppress(DomainError):
        for part in gradient(outer, [*variables, *still]):
            value_at(part, {**point, **still})
        return substitute(outer, still) if still else None
    return None


def strict_sides(term: Term, variables: tuple[str, ...]) -> tuple[Slope, Slope]:
    """The `sides`, each of one piece."""

    def as_max(part: Term) -> Term | None:
        return apply("max", inner := transform(part.args[0], as_max), -inner) if part.op == "abs" else None

    return sides(transform(term, as_max), variables)


def holds_zero(ahead: Slope, behind: Slope) -> bool:
    """Whether 0 lies on the segment between the exact slopes on two sides of a valley."""
    pairs = list(zip(ahead, behind, strict=True))
    a, b = next(((a, b) for a, b in pairs if settled_sign(a - b) != 0), pairs[0])
    valley = settled_sign(a) >= 0 >= settled_sign(b) and settled_sign(a - b) > 0
    return valley and all(settled_sign(a * d - b * c) == 0 for c, d in pairs)
