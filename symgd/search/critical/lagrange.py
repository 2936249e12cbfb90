"""The kind of a point that equations constrain, and whether Lagrange's condition can miss a point."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from symgd.algebra.derivatives import gradient
from symgd.core.errors import SymgdError
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term
from symgd.kernel.critical.points import (
    FixedMultipliers,
    HasConstrainedKind,
    HasKind,
    IndependentConstraints,
    IsCritical,
    OnlyConstrained,
    OnlyCritical,
    TangentHessian,
    bend,
    constraints,
    dot,
    site_of,
)
from symgd.kernel.critical.zeros import Location, Site
from symgd.kernel.theorems import Rejected, Theorem, premises
from symgd.search.critical.kinds import Classifier, Ray, conjugate
from symgd.search.critical.points import Survey
from symgd.search.critical.premises import Premises, side_at
from symgd.search.effort import HEAVY, LIGHT, Effort, Search


def multipliers_for(f: Function, canonical: Callable[[str], str]) -> tuple[str, ...]:
    """A fresh name for each constraint: λ, or λ1, λ2 and so on, or another letter if f has one, however spelt."""
    count, taken = len(constraints(f)), set(map(canonical, (*f.variables, *f.parameters)))
    letters = itertools.chain("λμν", ("λ" + "0" * k for k in itertools.count(1)))
    choices = (tuple(f"{letter}{k + 1 if count > 1 else ''}" for k in range(count)) for letter in letters)
    return next(names for names in choices if taken.isdisjoint(map(canonical, names)))


def constrained_kind(side: Premises, f: Function, of: IsCritical, most: Effort | None) -> Theorem | None:
    """That a critical point of f's Lagrangian is of some kind for f."""
    with suppress(Rejected, SymgdError):
        for claim, rule in _second_order(f, of):
            if (found := side.by(claim, rule, most or LIGHT)) is not None:
                return found
    with suppress(Rejected, SymgdError):
        fixed = premises(HasConstrainedKind(f, of, "saddle"), FixedMultipliers())[1]
        assert isinstance(fixed, HasKind)
        if side.critical(fixed.of, most) and (found := Classifier(side, fixed.of, most).theorem()):
            return side.by(HasConstrainedKind(f, of, found.claim.kind), FixedMultipliers())
    return None


def _second_order(f: Function, of: IsCritical) -> Iterator[tuple[HasConstrainedKind, TangentHessian]]:
    """What the Lagrangian's Hessian suggests, from its signs along some tangents."""
    site, term, names = site_of(of.f, of.point), of.f.term, f.variables
    if (basis := _tangents(site, [gradient(g, names) for g in constraints(f)])) is None:
        return
    entries = [[site.enclose(bend(term, names, u, v)) for v in basis] for u in basis]
    rays = [
        *basis,
        *(_combined((ONE, s * ONE), pair) for pair in itertools.combinations(basis[:4], 2) for s in (1, -1)),
    ]
    if len(basis) > 1 and all(entry.is_finite() for row in entries for entry in row):
        rays = [_combined(weights, basis) for weights in conjugate(entries, site.bits)]
    signs = {side_at(site, substitute(bend(term, names, ray, ray), site.values)): ray for ray in rays}
    if 1 in signs and -1 in signs:
        yield HasConstrainedKind(f, of, "saddle"), TangentHessian((signs[1], signs[-1]))
    elif 0 not in signs:
        if -1 not in signs:
            yield HasConstrainedKind(f, of, "minimum"), TangentHessian(basis)
        if 1 not in signs:
            yield HasConstrainedKind(f, of, "maximum"), TangentHessian(basis)


def _combined(weights: Sequence[Term], rays: Sequence[Ray]) -> Ray:
    return tuple(dot(weights, column) for column in zip(*rays, strict=True))


def _tangents(site: Site, normals: Sequence[Ray]) -> tuple[Ray, ...] | None:
    """A basis of the directions at right angles to the normals, by elimination. None if those may be dependent."""
    size = range(len(normals[0]))
    basis = [tuple(ONE if i == j else ZERO for i in size) for j in size]
    for direction in normals:
        slopes = [dot(direction, ray) for ray in basis]
        pivot = next((k for k, slope in enumerate(slopes) if side_at(site, substitute(slope, site.values))), None)
        if pivot is None:
            return None
        others = (k for k in range(len(basis)) if k != pivot)
        basis = [_combined((slopes[pivot], -slopes[k]), (basis[k], basis[pivot])) for k in others]
    return tuple(basis)


def regular(side: Premises, claim: OnlyConstrained) -> tuple[bool, list[Location]]:
    """Whether the constraints are smooth with independent gradients, and any points where those are dependent."""
    shown, singular = True, list[Location]()
    for need in premises(claim, IndependentConstraints())[1:]:
        if isinstance(need, OnlyCritical):
            survey = Survey(side.budget, need.f, (), need.f.variables[len(claim.f.variables) :])
            steps = survey.solve()
            if steps is not None and not survey.points and (only := survey.exhausted(need, steps)):
                side.known[need] = only
            singular = singular or survey.listed()
        shown = shown and side.prove(need) is not None
    return shown, singular


def settle_constrained(search: Search, claim: HasConstrainedKind | OnlyConstrained) -> Theorem | None:
    """The claim, if a survey bears it out."""
    points = claim.of.points if isinstance(claim, OnlyConstrained) else (claim.of.point,)
    survey = Survey(search.budget, claim.of.f, points, claim.of.f.variables[len(claim.f.variables) :])
    if isinstance(claim, OnlyConstrained):
        steps = survey.solve()
        is_shown = steps is not None and survey.exhausted(claim.of, steps) and regular(survey.side, claim)[0]
        return survey.side.by(claim, IndependentConstraints()) if is_shown else None
    if not survey.critical(claim.of.point, HEAVY):
        survey.solve()
    found = constrained_kind(survey.side, claim.f, claim.of, HEAVY)
    return found if found is not None and found.claim == claim else None
