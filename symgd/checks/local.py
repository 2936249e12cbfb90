"""An objective near one point: what the calls on derivatives and Taylor polynomials share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import sympy
from flint import arb
from mpmath.libmp import from_man_exp

from symgd.algebra.germs import germ_at, violated
from symgd.algebra.jets import Germ, Jet
from symgd.algebra.joints import Prove, seams, sign_on
from symgd.algebra.piecing import Allowance
from symgd.algebra.points import value_at
from symgd.algebra.seams import clusters
from symgd.algebra.series import Singular
from symgd.checks import row_means
from symgd.checks.strata import Case, Survey, TooManyCases, except_in, substituted
from symgd.core.budget import Budget
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.printing import assignments
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.inputs.objective import Objective, as_objective
from symgd.kernel.formulas.subdivision import is_empty

DIGITS = 50


def with_variables(f: Any, variables: Any, parameters: Any, on: Any) -> Objective:
    objective = as_objective(f, variables, parameters, on)
    if not objective.variables:
        raise InputError('the formula has no variable; name one with variables="x"')
    if objective.on.conditions and is_empty(objective.domain):
        raise DomainError(f"the domain is empty: no point satisfies {objective.domain}")
    return objective


def to_float(value: arb) -> sympy.Float:
    """The middle of a ball, to as many digits as it has, up to `DIGITS`. Raises `Undecided` if it has none."""
    if value.is_zero():
        return sympy.Float(0)
    if not value.is_finite() or value.rel_accuracy_bits() < 7:
        raise Undecided(f"no digit of a value could be certified: it is {value.str(3)}")
    mantissa, exponent = map(int, value.mid().man_exp())
    digits = min(DIGITS, (value.rel_accuracy_bits() - 3) * 3 // 10)
    return sympy.Float(from_man_exp(mantissa, exponent), DIGITS + 10).evalf(digits)


def to_digits(value: arb) -> sympy.Expr:
    """As `to_float`, but a value with no certified digit is given as the range that holds it."""
    with suppress(Undecided):
        return to_float(value)
    if not value.is_finite():
        raise Undecided("a value could not be enclosed")
    reach = sympy.Float(10) ** int(value.abs_upper().log_base(10).upper().ceil().unique_fmpz())
    return sympy.AccumBounds(-reach, reach)


def jet_at(
    objective: Objective,
    point: Mapping[str, Term],
    order: int,
    what: str,
    extend: bool = False,
    classical: bool = False,
) -> Jet:
    """The Taylor coefficients up to `order`, or an error that says why f has no `what` at the point.

    With `extend`, a quotient that is 0/0 there stands for its continuous extension. With `classical`, the gradient
    must exist near the point as well, as it must for a Hessian.
    """
    objective, expand = objective.given(point), classical_jet if classical else Germ.jet
    if (missed := violated(objective.on.conditions, point, objective.domain)) is not None:
        raise DomainError(f"the point {assignments(point)} is outside the domain, which needs {missed}")
    if row_means.by_rows(objective):
        return row_means.jet(objective, point, order)
    if (shared := row_means.jet_of_every_row(objective, point, order, expand)) is not None:
        return shared
    term = substitute(objective.term, {name: point[name] for name in objective.parameters if name in point})
    if (missed := violated(objective.conditions, point, objective.domain)) is None:
        germ = germ_at(term, objective.variables, point, objective.domain)
    else:
        undefined = DomainError(f"f is undefined at {assignments(point)}: it needs {missed}")
        if not extend or violated([c for c in objective.conditions if c.relation != "!="], point, objective.domain):
            raise undefined
        germ = Germ(term, objective.variables, point, None, objective.domain.conditions, sign_on(objective.domain))
    try:
        jet = expand(germ, order)
        return jet if germ.value is None else _for_all_parameters(objective, germ, jet, lambda one: expand(one, order))
    except (DomainError, Undecided) as error:
        if germ.value is None:
            raise undefined from None
        if isinstance(error, Undecided):
            raise Undecided(f"f was not shown to have a {what} at {assignments(point)}: {error}") from None
        raise DomainError(f"f has no {what} at {assignments(point)}: {error}") from None


def classical_jet(germ: Germ, order: int) -> Jet:
    jet = germ.jet(order)
    require_slopes_nearby(germ)
    return jet


def require_slopes_nearby(germ: Germ) -> None:
    """Raises `Undecided` unless the gradient exists around the point, so that a Taylor polynomial gives the Hessian.

    x²·|y| is o(‖(x, y)‖²) at 0, but has no Hessian there, since it has no gradient at the points beside it.
    """
    if len(germ.variables) == 1:
        return
    with suppress(Singular):
        germ.series().at(germ.term)
        return
    term = germ.series().settled(germ.term)
    if any(_is_steep_root(germ, part) for part in subterms(term)):
        raise Undecided("a root in it may make its gradient too steep nearby")
    parts = clusters(term, germ.variables)
    each = all(_has_slopes_nearby(germ, part) for part in parts)
    if not each and (parts == [term] or not _has_slopes_nearby(germ, term)):
        raise Undecided("its gradient may not exist at every point nearby")


def _is_steep_root(germ: Germ, term: Term) -> bool:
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


def _has_slopes_nearby(germ: Germ, term: Term) -> bool:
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


def _for_all_parameters(objective: Objective, germ: Germ, jet: Jet, expand: Callable[[Germ], Jet]) -> Jet:
    """`jet`, which holds for most values of the parameters, with the cases in which it is defined but not right."""
    names = germ.term.free.union(*(value.free for value in germ.point.values())) - set(germ.variables)
    if not names or not seams(germ.term, objective.domain):
        return jet
    at = {name: value for name, value in germ.point.items() if name in germ.variables}

    def exception(case: Case) -> Jet | None:
        try:
            special = case.germ(germ.term, germ.variables, at, objective.domain)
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
        found = Survey(exception).answers(Case(Domain(substituted(objective.domain.conditions, germ.point))))
    except TooManyCases:
        raise Undecided("that depends on the parameters in too many ways; give their values") from None
    keys = dict.fromkeys(powers for one in (jet, *(true for _, true in found)) for powers in one)
    return {k: except_in(jet.get(k, ZERO), [(region, true.get(k, ZERO)) for region, true in found]) for k in keys}


def prover(budget: Budget) -> Prove:
    """Proves side conditions inside a job, without replacing the answer that the job has offered."""

    def prove(claim: Condition, domain: Domain) -> bool:
        from symgd.search.formulas.deciding import proves
        from symgd.search.prover import Prover

        return proves(Prover(Budget(budget.remaining)), claim, domain)

    return prove
