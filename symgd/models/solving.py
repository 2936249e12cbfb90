"""The minimiser of a model: exact for a quadratic, and with certified digits for logistic regression."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq, fmpq_mat

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.intervals import evident
from symgd.algebra.points import holds
from symgd.checks.finite_sums import has_minimiser
from symgd.core.balls import from_fmpq, precision, to_fmpq, to_fraction
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain, Kind, Span, all_hold
from symgd.core.errors import DomainError, InputError, NoUniqueMinimiser, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, num
from symgd.core.workers import within
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.values import whole
from symgd.kernel.models.rows import is_polynomial
from symgd.models.constrained import Constraint, constrained_minimiser
from symgd.models.symmetry import are_zero
from symgd.results.verdict import Status
from symgd.search.models.links import Regression, regression
from symgd.search.models.logistic import distance_to_minimiser
from symgd.search.models.newton import refined, rough_minimiser
from symgd.symbolic.long_numbers import printable
from symgd.wording.decimals import decimal
from symgd.wording.phrases import shown

MAX_DIGITS = 1000
_ATTEMPTS = 6
_FINEST = 30_000
"""The most bits that are spent on a coefficient close to 0."""
OFFSET = "(offset)"
_NO_CLOSED_FORM = (
    "solve() takes a quadratic with rational coefficients, or logistic regression; "
    "for this model use gradient_descent or sgd"
)
_OUTSIDE = "the minimiser is a point that those conditions leave out"
_NOT_ONE = "f does not have exactly one minimiser"


@dataclass(frozen=True)
class Solution:
    """The minimiser's coordinates: exact when `digits` is None, and otherwise good to that many significant digits."""

    values: tuple[Fraction, ...]
    digits: int | None = None

    def matrix(self) -> sympy.Matrix:
        exact = [sympy.Rational(value.numerator, value.denominator) for value in self.values]
        return sympy.Matrix([printable(x) if self.digits is None else sympy.Float(x, self.digits) for x in exact])


def solve(model: FiniteSum, names: Sequence[str], digits: int, timeout: float) -> Solution:
    """The one minimiser. `names` are what a message calls the variables."""
    digits = whole(digits, "digits", 1, MAX_DIGITS)
    if not model.variables:
        raise InputError("the model has no variables to solve for")
    known = regression(model.function)
    if known is None or known.signs is None:
        return _of_quadratic(model, known, _constraints(model, known), names, timeout)
    if (solution := within(timeout, None, _newton, model, names, digits)) is None:
        raise Undecided("Newton's method ran out of time or memory; allow it a longer timeout, or ask for fewer digits")
    return solution


def _constraints(model: FiniteSum, known: Regression | None) -> list[Condition]:
    """A `Regression` is defined everywhere, so only its `on` constrains it."""
    conditions = (model.domain if known is None else model.on).conditions
    return [c for c in conditions if isinstance(c, Kind) or not evident(c, Domain())]


def _unsupported(conditions: Sequence[Condition], finding: str) -> DomainError:
    return DomainError(
        "solve() takes constraints only for a quadratic, and only linear ones with rational coefficients. "
        f"Without {Domain(tuple(conditions))}, {finding}"
    )


def _of_quadratic(
    model: FiniteSum, known: Regression | None, conditions: Sequence[Condition], names: Sequence[str], timeout: float
) -> Solution:
    """The solution of ∇²f·θ = −∇f(0), unless a constraint matters."""
    if known is not None:
        matrix = known.hessian()
    # A kink in the regularizer, as in the lasso, would not show in the Hessian.
    elif is_polynomial(model.loss + model.regularizer, model.variables):
        matrix = _constant_hessian(model)
    else:
        raise InputError(_NO_CLOSED_FORM)
    # A polynomial with real roots has none below 0 exactly when its coefficients alternate in sign.
    convex = known is not None or all(c * (-1) ** k >= 0 for k, c in enumerate(reversed(matrix.charpoly().coeffs())))
    slope, rank = slope_at_origin(model), matrix.rank()
    if regular := convex and rank == matrix.nrows():
        values = tuple(map(from_fmpq, matrix.solve(-slope).entries()))
        if holds(conditions, dict(zip(model.variables, map(num, values), strict=True))):
            return Solution(values)
    if conditions:
        linear = [Constraint.of(condition, model.variables) for condition in conditions]
        if None in linear:
            raise _unsupported(conditions, _OUTSIDE if regular else _NOT_ONE)
        if (
            solution := within(timeout, None, _on_polyhedron, matrix.tolist(), slope.entries(), linear, names, convex)
        ) is None:
            raise Undecided("solving under the constraints ran out of time or memory; allow it a longer timeout")
        return solution
    if not convex:
        raise NoUniqueMinimiser("there is no minimiser: f curves downwards in some direction, and falls for ever")
    if fmpq_mat([*matrix.tolist(), slope.entries()]).rank() > rank:
        raise NoUniqueMinimiser("there is no minimiser: f falls along a straight line for ever")
    raise _not_unique(matrix, names, model.rows)


def _on_polyhedron(budget: Budget, rows: list[list[fmpq]], slope: list[fmpq], *rest: Any) -> Solution | None:
    return Solution(constrained_minimiser(fmpq_mat(rows), fmpq_mat([slope]), *rest))


def _constant_hessian(model: FiniteSum) -> fmpq_mat:
    if model.quadratic is not None:
        return _rationals(hessian(model.quadratic, model.variables))
    rows = hessian(model.loss + model.regularizer, model.variables)
    if any(not entry.free.isdisjoint(model.variables) for row in rows for entry in row):
        raise InputError(_NO_CLOSED_FORM)
    return _rationals([model.means(row) for row in rows])


def slope_at_origin(model: FiniteSum) -> fmpq_mat:
    """∇f(0) of a quadratic, as a column."""
    origin = dict.fromkeys(model.variables, 0)
    slopes = gradient(model.loss + model.regularizer, model.variables)
    return _rationals([[model.mean(substitute(slope, origin))] for slope in slopes])


def _rationals(terms: Sequence[Sequence[Term]]) -> fmpq_mat:
    if any(term.rational is None for row in terms for term in row):
        raise InputError(_NO_CLOSED_FORM)
    return fmpq_mat([[to_fmpq(term.value) for term in row] for row in terms])


def _not_unique(matrix: fmpq_mat, names: Sequence[str], rows: int) -> NoUniqueMinimiser:
    """A null vector of XᵀX is a linear relation between the columns of X."""
    size = matrix.nrows()
    # With the offset first, a constant column is blamed on itself.
    order = sorted(range(size), key=lambda k: names[k] != OFFSET)
    reduced, rank = fmpq_mat([[matrix[i, k] for k in order] for i in range(size)]).rref()
    labels = [names[k] for k in order]
    pivots = [next(k for k in range(size) if reduced[i, k]) for i in range(rank)]
    relations = []
    for k in sorted(set(range(size)) - set(pivots)):
        parts = [_multiple(from_fmpq(reduced[i, k]), labels[p]) for i, p in enumerate(pivots) if reduced[i, k]]
        relations.append(f"{labels[k]} = {' + '.join(parts).replace('+ -', '- ') or 0}")
    more = f", and {len(relations) - 10} more" if len(relations) > 10 else ""
    few = f"There are {size} coefficients and only {rows} row{'s' * (rows > 1)}. " if rows < size else ""
    return NoUniqueMinimiser(
        "the minimiser is not unique, because these columns are linearly dependent: "
        f"{'; '.join(relations[:10])}{more}. "
        f"{few}Leave out the column on the left of each equation, or use a penalty lam > 0"
    )


def _multiple(coefficient: Fraction, name: str) -> str:
    size = shown(num(coefficient)).removeprefix("about ").split(" ≈ ")[-1]
    return size if name == OFFSET else {"1": "", "-1": "-"}.get(size, f"{size}*") + name


def _newton(budget: Budget, model: FiniteSum, names: Sequence[str], digits: int) -> Solution | None:
    known = regression(model.function)
    assert known is not None
    constraints = _constraints(model, known)
    exists = has_minimiser(budget, model.function)
    if exists.status is Status.REFUTED:
        one_class = known.signs is not None and len(set(known.signs.tolist())) == 1
        advice = "Every row has the same label" if one_class else "A penalty lam > 0 gives it one"
        raise NoUniqueMinimiser(f"there is no minimiser. {' '.join(exists.reasons)} {advice}")
    if (matrix := known.hessian()).rank() < matrix.nrows():
        raise _unsupported(constraints, _NOT_ONE) if constraints else _not_unique(matrix, names, model.rows)
    point = rough_minimiser(known)
    doubt = ""
    for attempt in itertools.count():
        bits = (digits * 10 // 3 + 60) << attempt
        if attempt >= _ATTEMPTS and (not doubt or bits > _FINEST):
            break
        with precision(bits + 64):
            point = refined(known, point, bits, budget)
            radius = distance_to_minimiser(known, point)
        if radius is None:
            continue
        values = list(map(to_fraction, point))
        vague = [k for k, value in enumerate(values) if radius * 10 ** (digits + 3) > abs(value)]
        if not vague or (all(abs(values[k]) <= radius for k in vague) and are_zero(known, vague)):
            centre = [Fraction(0) if k in vague else value for k, value in enumerate(values)]
            radii = [Fraction(0) if k in vague else 2 * radius for k in range(len(values))]
            _require_inside(model, constraints, centre, radii)
            return Solution(tuple(centre), digits)
        size = decimal(num(max(abs(values[k]) for k in vague) + radius), 1, 1)
        doubt = f"the coefficient of {', '.join(names[k] for k in vague)} is within {size} of 0"
    if doubt:
        raise Undecided(f"{doubt}, and was neither shown to be 0 nor found to {digits} digits")
    if constraints:
        raise _unsupported(constraints, "Newton's method does not settle on a point")
    raise Undecided("Newton's method did not reach a certified minimiser; rescale the columns, or use a larger lam")


def _require_inside(
    model: FiniteSum, conditions: Sequence[Condition], values: Sequence[Fraction], radii: Sequence[Fraction]
) -> None:
    """The true minimiser is somewhere in a box about the values, so all of that box must be in the domain."""
    spans = (Span(num(value - radius), num(value + radius)) for value, radius in zip(values, radii, strict=True))
    box = Domain(tuple(c for name, span in zip(model.variables, spans, strict=True) for c in span.conditions(name)))

    def compare(condition: Condition) -> bool | None:
        return (
            None
            if isinstance(condition, Kind)
            else evident(condition, box) or (False if evident(condition.negated(), box) else None)
        )

    if not (inside := all_hold(conditions, compare)):
        raise _unsupported(conditions, _OUTSIDE if inside is False else "the minimiser may be on their edge")
