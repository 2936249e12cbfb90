"""An objective near one point: what the calls on derivatives and Taylor polynomials share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy
from flint import arb
from mpmath.libmp import from_man_exp

from symgd.calculus.jets import Germ, Jet
from symgd.checks import row_means
from symgd.core.budget import Budget
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.printing import assignments
from symgd.core.rewriting import substitute
from symgd.core.terms import Term
from symgd.core.verdict import Status
from symgd.kernel.arithmetic.germs import germ_at, violated
from symgd.kernel.arithmetic.intervals import evident
from symgd.kernel.arithmetic.joints import Prove, sign_on
from symgd.syntax.objective import Objective, as_objective

DIGITS = 50


def with_variables(f: Any, variables: Any, parameters: Any, on: Any) -> Objective:
    objective = as_objective(f, variables, parameters, on)
    if not objective.variables:
        raise InputError('the formula has no variable; name one with variables="x"')
    return objective


def to_float(value: arb) -> sympy.Float:
    """The middle of a ball, to as many digits as it has, up to `DIGITS`. A ball that holds 0 gives 0."""
    if value.contains(0):
        return sympy.Float(0)
    mantissa, exponent = map(int, value.mid().man_exp())
    digits = max(1, min(DIGITS, value.rel_accuracy_bits() * 3 // 10))
    return sympy.Float(from_man_exp(mantissa, exponent), DIGITS + 10).evalf(digits)


def jet_at(objective: Objective, point: Mapping[str, Term], order: int, what: str, extend: bool = False) -> Jet:
    """The Taylor coefficients up to `order`, or an error that says why f has no `what` at the point.

    With `extend`, a quotient that is 0/0 there stands for its continuous extension.
    """
    if (missed := violated(objective.on.conditions, point, objective.domain)) is not None:
        raise DomainError(f"the point {assignments(point)} is outside the domain, which needs {missed}")
    if row_means.by_rows(objective):
        return row_means.jet(objective, point, order)
    term = substitute(objective.term, {name: point[name] for name in objective.parameters if name in point})
    if (missed := violated(objective.conditions, point, objective.domain)) is None:
        germ = germ_at(term, objective.variables, point, objective.domain)
    else:
        undefined = DomainError(f"f is undefined at {assignments(point)}: it needs {missed}")
        if not extend or violated([c for c in objective.conditions if c.relation != "!="], point, objective.domain):
            raise undefined
        germ = Germ(term, objective.variables, point, None, objective.domain.conditions, sign_on(objective.domain))
    try:
        return germ.jet(order)
    except (DomainError, Undecided) as error:
        if germ.value is None:
            raise undefined from None
        if isinstance(error, Undecided):
            raise Undecided(f"f was not shown to have a {what} at {assignments(point)}: {error}") from None
        raise DomainError(f"f has no {what} at {assignments(point)}: {error}") from None


def prover(budget: Budget) -> Prove:
    """Proves side conditions inside a job, without replacing the answer that the job has offered."""

    def prove(claim: Condition, domain: Domain) -> bool:
        from symgd.checks.deciding import decide

        return (
            evident(claim, domain)
            or decide(Budget(budget.remaining), claim, domain, str(claim)).status is Status.PROVED
        )

    return prove
