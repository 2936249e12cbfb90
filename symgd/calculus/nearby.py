"""What a Taylor polynomial at one point leaves open: the gradient beside it, and special values of the parameters."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from symgd.algebra.joints import seams
from symgd.algebra.points import value_at
from symgd.algebra.series import Jet, Singular
from symgd.calculus.germs import PiecedGerm
from symgd.calculus.piecing import Allowance
from symgd.calculus.seams import clusters
from symgd.calculus.strata import Case, Survey, TooManyCases, except_in, substituted
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.wording.phrases import assignments


def classical_jet(germ: PiecedGerm, order: int) -> Jet:
    jet = germ.jet(order)
    require_slopes_nearby(germ)
    return jet


def require_slopes_nearby(germ: PiecedGerm) -> None:
    """Raises `Undecided` unless the gradient exists around the point, so that a Taylor polynomial gives the Hessian.

    x²·|y| is o(‖(x, y)‖²) at 0, but has no Hessian there, since it has no gradient at the points beside it.
    """
    if len(germ.variables) == 1:
        return
    with suppress(Singular):
        germ.series().at(germ.term)
        return
    term = germ.settled(germ.term)
    if any(_is_steep_root(germ, part) for part in subterms(term)):
        raise Undecided("a root in it may make its gradient too steep nearby")
    parts = clusters(term, germ.variables)
    each = all(_has_slopes_nearby(germ, part) for part in parts)
    if not each and (parts == [term] or not _has_slopes_nearby(germ, term)):
        raise Undecided("its gradient may not exist at every point nearby")


def _is_steep_root(germ: PiecedGerm, term: Term) -> bool:
    """Whether a small term may have a large gradient, as y²·(x² + y⁸)^(1/4) has along x = y⁴.

    A square root of an analytic function that is never negative has bounded slopes (Glaeser's inequality).
    """
    if term.op != "pow" or term.args[1].integer is not None or len(term.args[0].free & set(germ.variables)) < 2:
        return False
    series, (base, exponent) = germ.series(), term.args
    with suppress(DomainError, Undecided):
        if germ.sign(value_at(base, germ.point)) in (1, -1):
            return False
    with suppress(Singular):
        if germ.sign(series.at(exponent) - 1) in (0, 1):
            return False
        series.at(base)
        return germ.sign(2 * series.at(exponent) - 1) not in (0, 1)
    return True


def _has_slopes_nearby(germ: PiecedGerm, term: Term) -> bool:
    nearby = {name: var(f"{name}##") for name in germ.variables}
    centre = {there.value: germ.point[name] for name, there in nearby.items()}

    def known(value: Term) -> int | None:
        """What the point tells of a sign near it."""
        with suppress(DomainError, Undecided):
            side = germ.sign(value_at(value, centre))
            return side if side != 0 or value.free.isdisjoint(centre) else None
        return None

    def defer(value: Term, sides: tuple[int, ...]) -> None:
        with suppress(DomainError, Undecided):
            germ.series().side(value_at(value, centre), sides)

    def has_none(case: Case) -> bool | None:
        try:
            there = case.germ(term, germ.variables, nearby, Domain(germ.conditions))
        except DomainError:
            return None
        try:
            there.shown(1, Allowance())
        except (DomainError, Undecided):
            return True
        return None

    with suppress(TooManyCases):
        return not Survey(has_none).answers(Case(Domain(), known, defer))
    return False


def for_all_parameters(domain: Domain, germ: PiecedGerm, jet: Jet, expand: Callable[[PiecedGerm], Jet]) -> Jet:
    """`jet`, which holds for most values of the parameters, with the cases in which it is defined but not right."""
    names = germ.term.free.union(*(value.free for value in germ.point.values())) - set(germ.variables)
    if not names or not seams(germ.term, domain):
        return jet
    at = {name: value for name, value in germ.point.items() if name in germ.variables}

    def exception(case: Case) -> Jet | None:
        try:
            special = case.germ(germ.term, germ.variables, at, domain)
        except DomainError:
            return None
        with suppress(Singular):
            special.series().at(special.term)
            return None
        try:
            given = {powers: case.value(c, {}) for powers, c in jet.items()}
        except DomainError:
            return None
        try:
            true = expand(special)
        except (DomainError, Undecided) as error:
            where = assignments(case.values) or "some values of the parameters"
            raise Undecided(f"for {where}, {error}; leave those values out with on=") from None
        same = all(case.sign(true.get(k, ZERO) - given.get(k, ZERO)) == 0 for k in true | given)
        return None if same else true

    try:
        found = Survey(exception).answers(Case(Domain(substituted(domain.conditions, germ.point))))
    except TooManyCases:
        raise Undecided("that depends on the parameters in too many ways; give their values") from None
    keys = dict.fromkeys(powers for one in (jet, *(true for _, true in found)) for powers in one)
    return {k: except_in(jet.get(k, ZERO), [(region, true.get(k, ZERO)) for region, true in found]) for k in keys}
