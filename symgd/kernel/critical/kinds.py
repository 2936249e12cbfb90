"""What kind a critical point is, among the nearby points of the domain and for every value of the parameters."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from fractions import Fraction

from flint import arb

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.eigenvalues import closed_eigenvalues, eigenvalue_balls
from symgd.algebra.intervals import evident
from symgd.algebra.joints import Prove
from symgd.algebra.rays import Near, enters
from symgd.algebra.series import ExactSeries, Singular
from symgd.core.balls import ball, precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import Term, compares, num, var
from symgd.core.truth import all_hold
from symgd.kernel.critical.isolation import BITS
from symgd.kernel.critical.places import Place
from symgd.kernel.formulas.matrix_cells import is_definite
from symgd.kernel.formulas.regularity import first_test

_MAX_RAYS = 250


class Kind(StrEnum):
    """Minima and maxima are local. A saddle is neither, and in one variable it is an inflection point."""

    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    UNKNOWN = "unknown"


def curvature_signs(place: Place) -> set[int | None]:
    """The signs of the Hessian's eigenvalues. None stands for 0 or for one that is not known."""
    if not place.is_analytic(place.term, evident):
        return {None}
    try:
        matrix = [[place.value(entry) for entry in row] for row in hessian(place.term, place.variables)]
        if any(not entry.free <= set(place.zero.unknowns) for row in matrix for entry in row):
            return {place.side(value) or None for value in closed_eigenvalues(matrix, place.domain) or ()} or {None}
    except (DomainError, Undecided):
        return {None}
    with precision(BITS):
        known: dict[Term, arb] = {}
        balls = [[ball(entry, place.zero.balls, known) for entry in row] for row in matrix]
        if not all(entry.is_finite() for row in balls for entry in row):
            return {None}
        # Pivots and the diagonal come first, since eigenvalues that nearly coincide are slow to tell apart.
        upper = [entry for i, row in enumerate(balls) for entry in row[i:]]
        if sides := {side for side in (1, -1) if is_definite([side * entry for entry in upper], len(balls))}:
            return {*sides}
        if all(any(side * row[i] > 0 for i, row in enumerate(balls)) for side in (1, -1)):
            return {1, -1}
        return {1 if value > 0 else -1 if value < 0 else None for value in eigenvalue_balls(balls)}


def classified(place: Place, prove: Prove) -> tuple[Kind, str]:
    """The kind of a critical point, and the reason."""
    signs, point = curvature_signs(place), place.zero.exact
    if signs == {1}:
        return Kind.MINIMUM, "the Hessian is positive definite"
    if signs == {-1}:
        return Kind.MAXIMUM, "the Hessian is negative definite"
    edges = [condition for condition in place.domain.conditions if not _holds_nearby(place, condition)]
    roomy = _leave_half_the_directions(place, edges)
    if roomy and signs >= {1, -1}:
        return Kind.SADDLE, "the Hessian has eigenvalues of both signs"
    if point is None:
        return Kind.UNKNOWN, "the second-derivative test is inconclusive"
    rise, signs, along = place.term - place.value(place.term), signs - {None} if roomy else set(), set()
    for side in _rays(place, rise, edges, wide=not roomy):
        along.add(side)
        if signs | along >= {1, -1}:
            return Kind.SADDLE, "f rises in one direction and falls in another"
    for side, kind, word in ((1, Kind.MINIMUM, "smaller"), (-1, Kind.MAXIMUM, "larger")):
        if -side in signs | along:
            continue
        word += " in the domain" * bool(edges)
        if len(point) == 1 and along == {side}:
            return kind, f"the first term of its expansion that is not 0 makes no nearby value {word}"
        for radius in (Fraction(1, 2), Fraction(1, 1000)):
            near = [Condition(radius + s * (var(x) - point[x]), ">=") for x in place.variables for s in (1, -1)]
            if prove(Condition(side * rise, ">="), place.domain.where(*near)):
                return kind, f"no value within {radius} of it is {word}"
    return Kind.UNKNOWN, "the second-derivative test is inconclusive, and so are the terms of higher order"


def _holds_nearby(place: Place, condition: Condition) -> bool:
    """Whether a condition of the domain is known to hold all around the point."""

    def compare(part: Condition) -> bool | None:
        if evident(part, Domain()):
            return True
        with suppress(DomainError):
            side = place.side(place.value(part.term))
            steady = side in (1, -1) and first_test(part.term, place.variables, jumps_only=True) is None
            if side is not None and (steady or part.term.free.isdisjoint(place.variables)):
                return compares(side, part.relation)
        return None

    return condition.free.isdisjoint(place.variables) or bool(all_hold([condition], compare))


def _leave_half_the_directions(place: Place, edges: Sequence[Condition]) -> bool:
    """Whether the domain holds a half-space of directions, where the Hessian's even form takes all its signs."""
    if len(edges) != 1:
        return not edges
    (edge,) = edges
    if edge.when or edge.relation == "==" or not place.is_analytic(edge.term, evident):
        return False
    return any(place.meets([Condition(slope, "!=")], evident) for slope in gradient(edge.term, place.variables))


def _rays(place: Place, rise: Term, edges: Sequence[Condition], wide: bool) -> Iterator[int | None]:
    """The sign that `rise` takes near the point along simple directions, for each that may lie in the domain."""
    size, point = len(place.variables), place.zero.exact or {}
    axes = [tuple(side * (i == j) for j in range(size)) for i in range(size) for side in (1, -1)]
    steps = (0, 1, -1, 2, -2, 3, -3)[: 7 if size == 2 else 5 if size == 3 else 3] if wide else (1, -1, 2, -2)
    diagonals = itertools.islice(itertools.product(steps, repeat=size), 0 if size == 1 else _MAX_RAYS if wide else 24)
    for direction in filter(any, (*axes, *diagonals)):
        ray, side = [num(d) for d in direction], None
        if (inside := enters(edges, point, place.variables, ray, place.side)) is False:
            continue
        with suppress(Singular):
            side = Near(ExactSeries(point, place.variables, place.side, ray), 13).side(rise) if inside else None
        yield side
