"""The minimiser of a model: exact for a quadratic, and with certified digits for logistic regression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from flint import fmpq_mat

from symgd.calculus.derivatives import gradient, hessian
from symgd.checks.finite_sums import has_minimiser
from symgd.core.balls import from_fmpq, precision, to_fmpq, to_fraction
from symgd.core.budget import Budget
from symgd.core.constants import shown
from symgd.core.errors import DomainError, InputError, NoUniqueMinimiser, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, num
from symgd.core.verdict import Status
from symgd.core.workers import within
from symgd.kernel.arithmetic.points import holds
from symgd.kernel.models.links import Regression, regression
from symgd.kernel.models.minimisers import distance_to_minimiser
from symgd.search.newton import refined, rough_minimiser
from symgd.syntax.finite_sum import FiniteSum
from symgd.syntax.moments import is_polynomial
from symgd.syntax.values import whole

MAX_DIGITS = 1000
OFFSET = "(offset)"
_NO_CLOSED_FORM = (
    "solve() takes a quadratic with rational coefficients, or logistic regression; "
    "for this model use gradient_descent or sgd"
)


@dataclass(frozen=True)
class Solution:
    """The minimiser's coordinates: exact when `digits` is None, and otherwise good to that many significant digits."""

    values: tuple[Fraction, ...]
    digits: int | None = None

    def matrix(self) -> sympy.Matrix:
        exact = [sympy.Rational(value.numerator, value.denominator) for value in self.values]
        return sympy.Matrix(exact if self.digits is None else [sympy.Float(value, self.digits) for value in exact])


def solve(model: FiniteSum, names: Sequence[str], digits: int, timeout: float) -> Solution:
    """The one minimiser. `names` are what a message calls the variables."""
    digits = whole(digits, "digits", 1, MAX_DIGITS)
    if not model.variables:
        raise InputError("the model has no variables to solve for")
    known = regression(model)
    solution: Solution | None
    if known is None or known.signs is None:
        solution = _stationary_point(model, known, names)
    elif (solution := within(timeout, None, _newton, model, names, digits)) is None:
        raise Undecided("Newton's method ran out of time or memory; allow it a longer timeout, or ask for fewer digits")
    if not holds(model.domain.conditions, dict(zip(model.variables, map(num, solution.values), strict=True))):
        raise DomainError(f"solve() takes no constraints, and the minimiser without them is outside {model.domain}")
    return solution


def _stationary_point(model: FiniteSum, known: Regression | None, names: Sequence[str]) -> Solution:
    """The solution of ∇²f·θ = −∇f(0)."""
    if known is not None:
        matrix = known.hessian()
    # A kink in the regularizer, as in the lasso, would not show in the Hessian.
    elif is_polynomial(model.loss + model.regularizer, model.variables):
        matrix = _constant_hessian(model)
        # A polynomial with real roots has none below 0 exactly when its coefficients alternate in sign.
        if any(c * (-1) ** k < 0 for k, c in enumerate(reversed(matrix.charpoly().coeffs()))):
            raise NoUniqueMinimiser("there is no minimiser: f curves downwards in some direction, and falls for ever")
    else:
        raise InputError(_NO_CLOSED_FORM)
    right = -slope_at_origin(model)
    if (rank := matrix.rank()) == matrix.nrows():
        return Solution(tuple(map(from_fmpq, matrix.solve(right).entries())))
    if fmpq_mat([*matrix.tolist(), right.entries()]).rank() > rank:
        raise NoUniqueMinimiser("there is no minimiser: f falls along a straight line for ever")
    raise _not_unique(matrix, names, model.rows)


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
    known = regression(model)
    assert known is not None
    exists = has_minimiser(budget, model)
    if exists.status is Status.REFUTED:
        one_class = known.signs is not None and len(set(known.signs.tolist())) == 1
        advice = "Every row has the same label" if one_class else "A penalty lam > 0 gives it one"
        raise NoUniqueMinimiser(f"there is no minimiser. {' '.join(exists.reasons)} {advice}")
    if (matrix := known.hessian()).rank() < matrix.nrows():
        raise _not_unique(matrix, names, model.rows)
    reach = max(abs(end) for column in known.linear.features for end in column.extremes) or 1
    point = rough_minimiser(known)
    for attempt in range(6):
        bits = (digits * 10 // 3 + 60) << attempt
        with precision(bits + 64):
            point = refined(known, point, bits, budget)
            radius = distance_to_minimiser(known, point)
        if radius is None:
            continue
        values = list(map(to_fraction, point))
        # A coordinate that is 0 by symmetry has no significant digits; it is given as 0 once no score can feel it.
        negligible = 2 * radius * max(reach, 1) * 10 ** (2 * digits + 30) < 1
        if all(radius * 10 ** (digits + 3) <= abs(value) or (negligible and abs(value) <= radius) for value in values):
            return Solution(tuple(value if abs(value) > radius else Fraction(0) for value in values), digits)
    raise Undecided("Newton's method did not reach a certified minimiser; rescale the columns, or use a larger lam")
