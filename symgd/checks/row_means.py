"""The derivatives of a finite sum: one row's loss is differentiated, and the result averaged over the rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import combinations_with_replacement
from typing import TypeGuard

from flint import arb, arb_mat

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import holds
from symgd.algebra.series import Jet
from symgd.calculus.germs import PiecedGerm, germ_at
from symgd.calculus.landscape import Enclosures, Landscape
from symgd.core.atoms import conditions_of
from symgd.core.balls import ball
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ZERO, Term, subterms
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective


def by_rows(objective: Objective) -> TypeGuard[FiniteSum]:
    """Whether this is a finite sum with no short form, whose terms are analytic by their form whatever the data."""
    if not isinstance(objective, FiniteSum) or objective.quadratic is not None:
        return False
    whole = objective.loss + objective.regularizer
    smooth = all(as_branch(part) is None for part in subterms(whole))
    needs = (*objective.loss_conditions, *objective.regularizer_conditions, *conditions_of(whole))
    return smooth and all(need.positive_by_form for need in needs)


def gradient(model: FiniteSum) -> list[Term]:
    return _partials(model, [[name] for name in model.variables])


def hessian(model: FiniteSum) -> list[list[Term]]:
    pairs = list(combinations_with_replacement(sorted(model.variables), 2))
    entries = dict(zip(pairs, _partials(model, pairs), strict=True))
    return [[entries[min(a, b), max(a, b)] for b in model.variables] for a in model.variables]


def _partials(model: FiniteSum, orders: Sequence[Sequence[str]]) -> list[Term]:
    means = model.means([reduce(derivative, by, model.loss) for by in orders])
    return [mean + reduce(derivative, by, model.regularizer) for mean, by in zip(means, orders, strict=True)]


def too_long(objective: Objective, point: Mapping[str, Term], order: int) -> TypeGuard[FiniteSum]:
    """Whether the derivatives of that order exist at a point of numbers, with too many terms to be written out."""
    if not by_rows(objective) or len(point) < len(objective.vocabulary.names):
        return False
    if any(value.free for value in point.values()) or not holds(objective.on.conditions, point):
        return False
    return not objective.can_write(list(_row_jet(objective, point, order).values()))


def jet(model: FiniteSum, point: Mapping[str, Term], order: int) -> Jet:
    """The Taylor coefficients of f. Where a row's are polynomials in its columns, as at 0, they need only moments."""
    return _mean(model, _row_jet(model, point, order))


def jet_of_every_row(
    objective: Objective, point: Mapping[str, Term], order: int, expand: Callable[[PiecedGerm, int], Jet]
) -> Jet | None:
    """As `jet`, for a loss whose kinks are harmless at the point whatever a row holds, as at 0. Otherwise None."""

    def give_up(term: Term, sides: tuple[int, ...]) -> None:
        if sides:
            raise Undecided("it depends on the row")

    if isinstance(objective, FiniteSum) and not (objective.loss_conditions or objective.regularizer_conditions):
        with suppress(DomainError, Undecided):
            return _mean(objective, expand(replace(_row_germ(objective, point), split=give_up), order))
    return None


def _mean(model: FiniteSum, row: Jet) -> Jet:
    return {powers: mean for powers, mean in zip(row, model.means(list(row.values())), strict=True) if mean is not ZERO}


def _row_jet(model: FiniteSum, point: Mapping[str, Term], order: int) -> Jet:
    return _row_germ(model, point).jet(order)


def _row_germ(model: FiniteSum, point: Mapping[str, Term]) -> PiecedGerm:
    fixed = {name: point[name] for name in model.parameters if name in point}
    return germ_at(substitute(model.loss + model.regularizer, fixed), model.variables, point, Domain())


def _of_logistic(model: FiniteSum, at: list[arb], second: bool) -> tuple[arb, arb_mat, arb_mat] | None:
    """Recognising the model takes the prover, which a plain derivative should not have to load."""
    from symgd.search.models.links import regression
    from symgd.search.models.logistic import logistic_derivatives

    known = regression(model.function)
    return None if known is None or known.signs is None else logistic_derivatives(known, at, second=second)


def gradient_balls(model: FiniteSum, point: Mapping[str, Term]) -> list[arb]:
    """∇f at the current precision, for data too long to write the exact value out."""
    at = [ball(point[name]) for name in model.variables]
    if (known := _of_logistic(model, at, second=False)) is not None:
        return known[1].entries()
    return Enclosures(Landscape.of(model, {name: point[name] for name in model.parameters})).gradient(at)


def hessian_balls(model: FiniteSum, point: Mapping[str, Term]) -> list[list[arb]]:
    """∇²f, as `gradient_balls`."""
    at = [ball(point[name]) for name in model.variables]
    if (known := _of_logistic(model, at, second=True)) is not None:
        return known[2].tolist()
    return Enclosures(Landscape.of(model, {name: point[name] for name in model.parameters})).hessian(at).tolist()
