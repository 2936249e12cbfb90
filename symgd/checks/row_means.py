"""The derivatives of a finite sum: one row's loss is differentiated, and the result averaged over the rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TypeGuard

from flint import arb

from symgd.calculus.derivatives import derivative
from symgd.calculus.jets import Jet
from symgd.core.balls import ball
from symgd.core.domain import Domain
from symgd.core.formula import Formula
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ZERO, Term, subterms
from symgd.kernel.germs import germ_at
from symgd.kernel.landscape import Enclosures, Landscape
from symgd.kernel.links import regression
from symgd.kernel.minimisers import logistic_derivatives
from symgd.syntax.finite_sum import FiniteSum
from symgd.syntax.objective import Objective


def by_rows(objective: Objective) -> TypeGuard[FiniteSum]:
    """Whether this is a finite sum with no short form, whose terms are analytic by their form whatever the data."""
    if not isinstance(objective, FiniteSum) or objective.quadratic is not None:
        return False
    whole = objective.loss + objective.regularizer
    smooth = all(as_branch(part) is None for part in subterms(whole))
    needs = (*objective.loss_conditions, *objective.regularizer_conditions, *Formula.of(whole).conditions)
    return smooth and all(need.positive_by_form for need in needs)


def partial(model: FiniteSum, by: Sequence[str]) -> Term:
    """A partial derivative of f, as a formula."""
    return model.mean(reduce(derivative, by, model.loss)) + reduce(derivative, by, model.regularizer)


def jet(model: FiniteSum, point: Mapping[str, Term], order: int) -> Jet:
    """The Taylor coefficients of f. Where a row's are polynomials in its columns, as at 0, they need only moments."""
    whole = substitute(
        model.loss + model.regularizer, {name: point[name] for name in model.parameters if name in point}
    )
    row = germ_at(whole, model.variables, point, Domain()).jet(order)
    return {powers: mean for powers, coefficient in row.items() if (mean := model.mean(coefficient)) is not ZERO}


def gradient_balls(model: FiniteSum, point: Mapping[str, Term]) -> list[arb]:
    """∇f at the current precision, for data too long to write the exact value out."""
    at = [ball(point[name]) for name in model.variables]
    if (known := regression(model)) is not None and known.signs is not None:
        return logistic_derivatives(known, at, second=False)[1].entries()
    return Enclosures(Landscape.of(model, {name: point[name] for name in model.parameters})).gradient(at)


def hessian_balls(model: FiniteSum, point: Mapping[str, Term]) -> list[list[arb]]:
    """∇²f, as `gradient_balls`."""
    at = [ball(point[name]) for name in model.variables]
    if (known := regression(model)) is not None and known.signs is not None:
        return logistic_derivatives(known, at, second=True)[2].tolist()
    return Enclosures(Landscape.of(model, {name: point[name] for name in model.parameters})).hessian(at).tolist()
