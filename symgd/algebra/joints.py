"""The places where a term may fail to be analytic: its kinks, and the edges of its functions' domains."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias

import flint

from symgd.algebra.algebraic import roots_of
from symgd.algebra.intervals import evident, range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.algebra.rings import Ring, Unwieldy
from symgd.algebra.series import Sign
from symgd.core.conditions import Condition
from symgd.core.domain import Domain, threshold
from symgd.core.errors import DomainError, Undecided
from symgd.core.formula import Formula, needs
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import ZERO, Term, factors, split_power, subterms, var

Prove: TypeAlias = Callable[[Condition, Domain], bool]
"""True only if the kernel has accepted a proof that the condition holds on the domain."""

MAX_PIECES = 64


def sign_on(domain: Domain) -> Sign:
    """Gives the sign that a term keeps on the domain, or None."""

    def side(term: Term) -> int | None:
        if not term.free:
            return sign(term)
        values = range_on(term, domain)
        if values.satisfies(">") or values.violates(">="):
            return 1 if values.satisfies(">") else -1
        return 0 if values.satisfies("==") or normal(term) is ZERO else None

    return side


def box_of(domain: Domain) -> Domain:
    return Domain(tuple(c for name, span in domain.spans.items() for c in span.conditions(name)))


def essential(domain: Domain) -> Domain:
    """The same set, without the conditions that its box implies, such as 1 + exp(x) > 0."""
    box = box_of(domain)

    def is_defined(c: Condition) -> bool:
        needed = Formula.of(c.term).conditions
        return all(need in domain.conditions or evident(need, box) for need in needed) and all(map(is_defined, c.when))

    return box.where(*(c for c in domain.others if not (evident(c, box) and is_defined(c))), *domain.kinds)


def seams(term: Term, domain: Domain, names: Collection[str] | None = None) -> list[Term]:
    """Terms such that `term` is analytic, in `names` or in all, wherever it is defined and none of them is 0."""
    found = []
    for part in subterms(term):
        if (choice := as_branch(part)) is not None and _holds_any(choice.args[0], names):
            found.append(choice.args[0])
        if _holds_any(part, names):
            found += [need.term for need in needs(part.op, part.args) if need.relation == ">="]
    return [seam for seam in dict.fromkeys(found) if seam.free and not evident(Condition(seam, "!="), domain)]


def _holds_any(term: Term, names: Collection[str] | None) -> bool:
    return bool(term.free) if names is None else not term.free.isdisjoint(names)


def pieces(term: Term, names: Collection[str] | None = None) -> list[tuple[Term, tuple[Condition, ...]]]:
    """Terms without kinks, each with the strict conditions under which it is `term`. Raises `Undecided` if too many.

    Given `names`, a kink whose test holds none of them stays.
    """
    done, waiting = [], [(term, ())]  # type: list[tuple[Term, tuple[Condition, ...]]], list[tuple[Term, tuple[Condition, ...]]]
    while waiting:
        current, where = waiting.pop()
        choices = ((t, as_branch(t)) for t in subterms(current) if t.free)
        kink = next(
            (t for t, choice in choices if choice and (names is None or _holds_any(choice.args[0], names))), None
        )
        if kink is None:
            done.append((current, where))
        else:
            waiting += [(piece, (*where, condition)) for piece, condition in _sides(current, kink)]
        if len(done) + len(waiting) > MAX_PIECES:
            raise Undecided("the formula has too many pieces")
    return done


def _sides(term: Term, kink: Term) -> Iterator[tuple[Term, Condition]]:
    choice = as_branch(kink)
    assert choice is not None
    test, then, otherwise = choice.args
    sides = [(then, Condition(test, ">")), (otherwise, Condition(-test, ">"))]
    for taken, condition in [(otherwise, Condition(test, "!="))] if choice.value == "==" else sides:
        try:
            yield transform(term, {kink: taken}.get), condition
        except DomainError:  # The term is defined nowhere on this side.
            continue


def vanishing_factors(term: Term, domain: Domain) -> list[Term]:
    """Terms of which one is 0 exactly where `term` is, wherever that is defined on the domain."""
    simple = normal(term, domain)
    bases = [base for base, exponent in map(split_power, factors(simple)) if exponent > 0]
    return [b for b in bases if not (evident(Condition(b, "!="), domain) if b.free else sign(b))]


def polynomial_roots(term: Term) -> list[Term] | None:
    """The real zeros of a linear term, or of a nonzero rational polynomial, in one name. None for anything else."""
    if found := threshold(term):
        return [found[2]]
    try:
        ring = Ring([term])
        above, below = ring.quotient(term)
    except Unwieldy:
        return None
    if len(term.free) != 1 or ring.generators != [var(*term.free)] or not below.is_constant() or above.is_zero():
        return None
    coefficients = {int(degrees[0]): c for degrees, c in above.terms()}
    return roots_of(flint.fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients) + 1)]))


def singular_points(term: Term, domain: Domain, names: Collection[str] | None = None) -> tuple[list[Term], list[Term]]:
    """Values of the one name in `term`, and other terms: it is analytic off the values, wherever none of those is 0.

    With several names there are no values. Raises `Undecided` if it has too many pieces.
    """
    values, others = [], []
    for seam in seams(term, domain, names):
        for factor in (factor for piece, _ in pieces(seam, names) for factor in vanishing_factors(piece, domain)):
            roots = polynomial_roots(factor) if len(term.free) == 1 else None
            values += roots or []
            others += [factor] if roots is None else []
    return list(dict.fromkeys(values)), others


def joints(
    term: Term, domain: Domain, prove: Prove = evident, names: Collection[str] | None = None
) -> list[Term] | None:
    """The values of `singular_points`, if `prove` shows that the other terms are never 0."""
    try:
        values, others = singular_points(term, domain, names)
    except Undecided:
        return None
    return values if all(prove(Condition(other, "!="), domain) for other in others) else None
