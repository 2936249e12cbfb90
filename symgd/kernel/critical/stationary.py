"""The points where a gradient is 0, and what kind each is."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from fractions import Fraction

from flint import arb

from symgd.calculus.asymptotics import Asymptotics
from symgd.calculus.derivatives import gradient, hessian
from symgd.calculus.series import ExactSeries, Singular
from symgd.core.balls import ball, precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import Term, num, var
from symgd.kernel.arithmetic.eigenvalues import closed_eigenvalues, eigenvalue_balls
from symgd.kernel.arithmetic.germs import germ_at, violated
from symgd.kernel.arithmetic.intervals import evident
from symgd.kernel.arithmetic.joints import Prove, joints, pieces, sign_on
from symgd.kernel.arithmetic.points import value_at
from symgd.kernel.arithmetic.tape import satisfied
from symgd.kernel.arithmetic.taylor_models import BallSeries
from symgd.kernel.critical.isolation import BITS, Zero
from symgd.kernel.critical.zeros import Solver, merged


class Kind(StrEnum):
    """Minima and maxima are local. A saddle is neither, and in one variable it is an inflection point."""

    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    UNKNOWN = "unknown"


def stationary_points(
    term: Term, variables: Sequence[str], domain: Domain, solver: Solver, prove: Prove
) -> tuple[list[Zero], list[Term]]:
    """The zeros of the gradient and, in one variable, the points without one. `solver.gaps` says what is open."""
    zeros: list[Zero] = []
    corners: list[Term] = []
    try:
        for piece, where in pieces(term):
            region = domain.where(*where)
            for zero in solver.solve(gradient(piece, variables), variables, region):
                inside = is_inside(zero, piece, variables, region)
                zeros += [zero] if inside else []
                if inside is None:
                    solver.gaps["a solution could not be placed inside or outside the domain"] = None
        kinks = joints(term, domain, prove)
        if kinks is None or (kinks and term.free != set(variables)):
            raise Undecided("points on a kink, or on the edge of the domain, were not examined")
        for kink in kinks:
            point = {variables[0]: kink}
            if violated(domain.conditions, point, domain) is None:
                try:
                    slope = germ_at(term, variables, point, domain).jet(1).get((1,), num(0))
                except DomainError:
                    corners.append(kink)
                    continue
                if (side := sign_on(domain)(slope)) is None:
                    raise Undecided(f"the derivative at {kink} may or may not be 0")
                zeros += [] if side else [Zero.at(point)]
    except Undecided as error:
        solver.gaps[str(error)] = None
    distinct = merged(zeros)
    if sum(zero.exact is None for zero in distinct) < sum(zero.exact is None for zero in zeros):
        solver.gaps["two solutions could not be told apart"] = None
    return distinct, corners


def is_inside(zero: Zero, term: Term, variables: Sequence[str], domain: Domain) -> bool | None:
    """Whether the zero is in the domain, at a point where the term is analytic."""
    if zero.exact is None:
        with precision(BITS):
            answers = [_holds_on(condition, zero.balls) for condition in domain.conditions]
            if False in answers or None in answers:
                return False if False in answers else None
            try:
                BallSeries(zero.balls, dict.fromkeys(variables, arb(1))).value(term)
            except Singular:
                return None
            return True
    try:
        if violated(domain.conditions, zero.exact, domain):
            return False
        ExactSeries(zero.exact, variables, sign_on(domain)).at(term)
        needed = [(value_at(c.term, zero.exact), c.relation) for c in domain.conditions if c.free - set(zero.exact)]
    except (Singular, DomainError):
        return False
    except Undecided:
        return None
    return all(evident(Condition(*need), domain) for need in needed) or None


def _holds_on(condition: Condition, balls: Mapping[str, arb]) -> bool | None:
    if not condition.free <= balls.keys():
        return True if condition.free.isdisjoint(balls) else None
    guards = [_holds_on(guard, balls) for guard in condition.when]
    if False in guards:
        return True
    answer = satisfied(ball(condition.term, balls), condition.relation)
    return None if answer is False and None in guards else answer


def curvature_signs(zero: Zero, term: Term, variables: Sequence[str], domain: Domain) -> list[int | None]:
    """The signs of the Hessian's eigenvalues at a zero. None where that is 0 or not known."""
    matrix, unknown = hessian(term, variables), [None] * len(variables)
    try:
        if zero.exact is not None:
            series = ExactSeries(zero.exact, variables, sign_on(domain))
            series.at(term)
            matrix = tuple(tuple(value_at(entry, zero.exact) for entry in row) for row in matrix)
            if any(entry.free for row in matrix for entry in row):
                return [sign_on(domain)(value) or None for value in closed_eigenvalues(matrix, domain) or ()] or [
                    *unknown
                ]
    except (Singular, DomainError, Undecided):
        return [*unknown]
    with precision(BITS):
        known: dict[Term, arb] = {}
        balls = [[ball(entry, zero.balls, known) for entry in row] for row in matrix]
        if not all(entry.is_finite() for row in balls for entry in row):
            return [*unknown]
        return [1 if value > 0 else -1 if value < 0 else None for value in eigenvalue_balls(balls)]


def classified(zero: Zero, term: Term, variables: Sequence[str], domain: Domain, prove: Prove) -> tuple[Kind, str]:
    """The kind of a stationary point, and the reason."""
    signs = set(curvature_signs(zero, term, variables, domain))
    if signs >= {1, -1}:
        return Kind.SADDLE, "the Hessian has eigenvalues of both signs"
    if signs == {1}:
        return Kind.MINIMUM, "the Hessian is positive definite"
    if signs == {-1}:
        return Kind.MAXIMUM, "the Hessian is negative definite"
    if zero.exact is None:
        return Kind.UNKNOWN, "the second-derivative test is inconclusive"
    rise = term - value_at(term, zero.exact)
    rays = _rays(rise, variables, zero.exact, domain)
    signs = (signs - {None}) | set(rays)
    if signs >= {1, -1}:
        return Kind.SADDLE, "f rises in one direction and falls in another"
    for side, kind, word in ((1, Kind.MINIMUM, "smaller"), (-1, Kind.MAXIMUM, "larger")):
        if -side in signs:
            continue
        if len(variables) == 1 and rays == [side, side]:
            return kind, f"the first term of its expansion that is not 0 makes no nearby value {word}"
        for radius in (Fraction(1, 2), Fraction(1, 1000)):
            near = [Condition(radius + s * (var(x) - zero.exact[x]), ">=") for x in variables for s in (1, -1)]
            if prove(Condition(side * rise, ">="), domain.where(*near)):
                return kind, f"no value within {radius} of it is {word}"
    return Kind.UNKNOWN, "the second-derivative test is inconclusive, and so are the terms of higher order"


def _rays(rise: Term, variables: Sequence[str], point: Mapping[str, Term], domain: Domain) -> list[int | None]:
    """The sign that `rise` takes near the point along some simple directions."""
    size = len(variables)
    axes = [tuple(side * (i == j) for j in range(size)) for i in range(size) for side in (1, -1)]
    diagonals = itertools.islice(itertools.product((1, -1, 2, -2), repeat=size), 24 if size > 1 else 0)
    found: list[int | None] = []
    for direction in (*axes, *diagonals):
        found.append(None)
        with suppress(Singular):
            series = ExactSeries(point, variables, sign_on(domain), [num(d) for d in direction])
            found[-1] = Asymptotics(series, 13).side(rise)
    return found
