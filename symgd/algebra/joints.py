"""The places where a term may fail to be analytic: its kinks, and the edges of its functions' domains."""

from collections.abc import Collection
from contextlib import suppress

from symgd.algebra.intervals import evident
from symgd.algebra.normal import polynomial_roots
from symgd.algebra.points import vanishing_factors
from symgd.core.atoms import needs
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import Term, subterms

MAX_PIECES = 64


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


def _pieces(term: Term, names: Collection[str] | None) -> list[Term]:
    """Terms without kinks, one of which is `term` at each point off its kinks. Raises `Undecided` if too many.

    Given `names`, a kink whose test holds none of them stays.
    """
    done, waiting = list[Term](), [term]
    while waiting:
        current = waiting.pop()
        choices = ((t, as_branch(t)) for t in subterms(current) if t.free)
        kinks = ((t, c) for t, c in choices if c and (names is None or _holds_any(c.args[0], names)))
        if (first := next(kinks, None)) is None:
            done.append(current)
            continue
        kink, choice = first
        for taken in choice.args[2 if choice.value == "==" else 1 :]:
            with suppress(DomainError):  # The term is defined nowhere on this side.
                waiting.append(transform(current, {kink: taken}.get))
        if len(done) + len(waiting) > MAX_PIECES:
            raise Undecided("the formula has too many pieces")
    return done


def singular_points(term: Term, domain: Domain, names: Collection[str] | None = None) -> tuple[list[Term], list[Term]]:
    """Values of the one name in `term`, and other terms: it is analytic off the values, wherever none of those is 0.

    With several names there are no values. Raises `Undecided` if it has too many pieces.
    """
    values, others = [], []
    for seam in seams(term, domain, names):
        for factor in (factor for piece in _pieces(seam, names) for factor in vanishing_factors(piece, domain)):
            roots = polynomial_roots(factor) if len(term.free) == 1 else None
            values += roots or []
            others += [factor] if roots is None else []
    return list(dict.fromkeys(values)), others
