"""Exact values and signs at a point, and those signs that are plain on a whole domain."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

from symgd.algebra.intervals import evident, range_on
from symgd.algebra.normal import is_exactly_zero, normal, standard
from symgd.core.atoms import needs
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.domain import sign as ball_sign
from symgd.core.exceptions import DomainError, Undecided
from symgd.core.rewriting import as_branch, rebuild, substitute
from symgd.core.terms import ZERO, Term, compares, factors, split_power


@lru_cache(maxsize=4096)
def sign(constant: Term) -> int | None:
    """The sign of a defined constant: -1, 0 or 1, or None when neither Arb nor algebra settles it."""
    side = ball_sign(constant, (64, 256))
    if side is not None:
        return side
    simpler = normal(constant)
    side = ball_sign(simpler)
    if side is None and any(is_exactly_zero(part) for part in dict.fromkeys((constant, *factors(simpler)))):
        return 0
    if side is None and (exact := standard(simpler)) is not None:
        side = ball_sign(exact)
    return ball_sign(constant, (2048, 20_000)) if side is None else side


def value_at(term: Term, point: Mapping[str, Term]) -> Term:
    """The exact value at a point, with every branch chosen. Names that the point leaves out stay as they are.

    Raises `DomainError` where an operation is undefined, and `Undecided` where a sign cannot be settled.
    """

    @cache
    def visit(t: Term) -> Term:
        if t.op == "var":
            return point.get(t.value, t)
        if t.degree == 1:
            return substitute(t, point)
        if t.op in ("max", "min") and not (gap := visit(t.args[0]) - visit(t.args[1])).free:
            return visit(t.args[(settled_sign(gap) >= 0) != (t.op == "max")])
        if (pieces := as_branch(t)) is not None and pieces.op == "if" and not (test := visit(pieces.args[0])).free:
            return visit(pieces.args[1 if compares(settled_sign(test), pieces.value) else 2])
        args = tuple(map(visit, t.args))
        for need in needs(t.op, args):
            if not need.free and not holds([need], {}):
                raise DomainError(f"{t} is undefined there: it needs {Domain(needs(t.op, t.args))}")
        return rebuild(t, args)

    return visit(term)


def _sign_at(term: Term, point: Mapping[str, Term]) -> int:
    return settled_sign(value_at(term, point))


def holds(conditions: Iterable[Condition], point: Mapping[str, Term], side: Callable[..., int] = _sign_at) -> bool:
    """Whether a point meets all conditions. One fails where it, or a guard, is undefined. May raise `Undecided`."""

    def meets(c: Condition) -> bool:
        if isinstance(c, Kind):
            return c.admits(normal(value_at(c.subject, point)))
        return not all(map(meets, c.when)) or compares(side(c.term, point), c.relation)

    try:
        return all(map(meets, conditions))
    except DomainError:
        return False


def settled_sign(constant: Term) -> int:
    """Like `sign`, but raises `Undecided` in place of None, and for a term that is not constant."""
    side = None if constant.free else sign(constant)
    if side is None:
        raise Undecided(f"the sign of {constant} could not be settled")
    return side


def sign_on(domain: Domain) -> Callable[[Term], int | None]:
    """Gives the sign that a term keeps on the domain, or None."""

    def side(term: Term) -> int | None:
        if not term.free:
            return sign(term)
        values = range_on(term, domain)
        if values.satisfies(">") or values.violates(">="):
            return 1 if values.satisfies(">") else -1
        return 0 if values.satisfies("==") or normal(term) is ZERO else None

    return side


def vanishing_factors(term: Term, domain: Domain) -> list[Term]:
    """Terms of which one is 0 exactly where `term` is, wherever that is defined on the domain."""
    simple = normal(term, domain)
    bases = [base for base, exponent in map(split_power, factors(simple)) if exponent > 0]
    return [b for b in bases if not (evident(Condition(b, "!="), domain) if b.free else sign(b))]
