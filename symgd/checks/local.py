"""An objective near one point: what the calls on derivatives and Taylor polynomials share."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy
from flint import arb
from mpmath.libmp import from_man_exp

from symgd.algebra.points import sign_on
from symgd.algebra.series import Jet
from symgd.calculus.germs import PiecedGerm, germ_at, violated
from symgd.calculus.nearby import classical_jet, for_all_parameters
from symgd.checks import row_means
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import Term
from symgd.inputs.objective import Objective, as_objective
from symgd.kernel.formulas.cell_tests import is_empty
from symgd.wording.phrases import assignments
from symgd.wording.text import option

DIGITS = 50


def with_variables(f: Any, variables: Any, parameters: Any, on: Any) -> Objective:
    objective = as_objective(f, variables, parameters, on)
    if not objective.variables:
        raise InputError("the formula has no variable; name one with " + option("variables", '"x"'))
    if objective.on.conditions:
        require_points(objective.domain, objective.domain)
    return objective


def require_points(part: Domain, domain: Domain) -> None:
    """Raise `DomainError` if some of the domain's conditions plainly leave no point."""
    if is_empty(part):
        raise DomainError(f"the domain is empty: no point satisfies {domain}")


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
    objective, expand = objective.given(point), classical_jet if classical else PiecedGerm.jet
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
        germ = PiecedGerm(
            term, objective.variables, point, None, objective.domain.conditions, sign_on(objective.domain)
        )
    try:
        jet = expand(germ, order)
        return (
            jet
            if germ.value is None
            else for_all_parameters(objective.domain, germ, jet, lambda one: expand(one, order))
        )
    except (DomainError, Undecided) as error:
        if germ.value is None:
            raise undefined from None
        if isinstance(error, Undecided):
            raise Undecided(f"f was not shown to have a {what} at {assignments(point)}: {error}") from None
        raise DomainError(f"f has no {what} at {assignments(point)}: {error}") from None
