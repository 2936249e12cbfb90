"""The points where a gradient is 0, for every value of the parameters that the domain allows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import evident
from symgd.algebra.jets import Germ
from symgd.algebra.joints import MAX_PIECES, Prove, joints, pieces
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import ZERO, Term, subterms
from symgd.kernel.critical.isolation import Zero
from symgd.kernel.critical.places import Place
from symgd.kernel.critical.zeros import Solver
from symgd.kernel.formulas.regularity import strict_needs
from symgd.wording.phrases import assignments


def stationary_points(
    term: Term, variables: Sequence[str], domain: Domain, solver: Solver, prove: Prove
) -> tuple[list[Place], list[Term]]:
    """The zeros of the gradient and, in one variable, the points without one. `solver.gaps` says what is open."""
    places: list[Place] = []
    corners: list[Term] = []
    try:
        for piece, where in _pieces(term, variables, domain):
            for zero in solver.solve(gradient(piece, variables), variables, domain.where(*where)):
                place = Place(zero, term, variables, domain)
                inside = place.is_inside(prove, *where, *strict_needs(piece, variables))
                if inside or (inside is None and where and _is_stationary(place, prove)):
                    places.append(place)
                elif inside is None:
                    solver.gaps[_doubt(place)] = None
        kinks = joints(term, domain, prove, variables)
        if kinks is None or (kinks and term.free != set(variables)):
            raise Undecided("points on a kink, or on the edge of the domain, were not examined")
        for kink in kinks:
            place = Place(Zero.at({variables[0]: kink}), term, variables, domain)
            if (inside := place.is_inside(prove)) is False:
                continue
            try:
                slope = Germ.at(term, variables, place.zero.coordinates, domain).jet(1).get((1,), ZERO)
            except DomainError:
                corners += [kink] if inside else []
                continue
            if (side := place.side(slope)) is None:
                solver.gaps[f"the derivative at {kink} may or may not be 0"] = None
            elif side == 0 and inside is None:
                solver.gaps[_doubt(place)] = None
            elif side == 0:
                places.append(place)
    except Undecided as error:
        solver.gaps[str(error)] = None
    return _distinct(places, solver), corners


def _pieces(term: Term, variables: Sequence[str], domain: Domain) -> list[tuple[Term, tuple[Condition, ...]]]:
    """As `pieces`. A test on the parameters alone is no kink, so its two cases leave nothing out."""
    found = []
    for case, chosen in _cases(term, variables, domain, ()):
        found += [(piece, (*chosen, *where)) for piece, where in pieces(case, variables)]
        if len(found) > MAX_PIECES:
            raise Undecided("the formula has too many pieces")
    return found


def _cases(
    term: Term, variables: Sequence[str], domain: Domain, chosen: tuple[Condition, ...]
) -> Iterator[tuple[Term, tuple[Condition, ...]]]:
    for part in reversed(list(subterms(term))):
        choice = as_branch(part) if part.free else None
        if choice is None or choice.op != "if" or not choice.args[0].free.isdisjoint(variables):
            continue
        test, region = Condition(choice.args[0], choice.value), domain.where(*chosen)
        sides = [(c, t) for c, t in zip((test, test.negated()), choice.args[1:], strict=True)]
        live = [(c, t) for c, t in sides if evident(c, region)][:1] or sides
        if len(live) == 1 or not part.free.isdisjoint(variables):
            for condition, taken in live:
                try:
                    case = transform(term, {part: taken}.get)
                except DomainError:  # The term is defined nowhere in this case.
                    continue
                yield from _cases(case, variables, domain, chosen + (condition,) * (len(live) > 1))
            return
    yield term, chosen


def _is_stationary(place: Place, prove: Prove) -> bool:
    """By the whole formula, for a point that lies in different pieces for different values of the parameters."""
    flat = [Condition(slope, "==") for slope in gradient(place.term, place.variables)]
    return bool(place.is_inside(prove, *strict_needs(place.term, place.variables), *flat))


def _doubt(place: Place) -> str:
    if place.zero.exact is None or place.doubt is None:
        return "a solution could not be placed inside or outside the domain"
    point = assignments({name: place.zero.exact[name] for name in place.variables})
    return (
        f"{point} is left out, since it needs {Condition(place.doubt.term, place.doubt.relation)}, which may fail there"
    )


def _distinct(places: Sequence[Place], solver: Solver) -> list[Place]:
    """One for each point, exact where possible."""
    kept: list[Place] = []
    for place in sorted(places, key=lambda p: p.zero.exact is None):
        sameness = {is_same(place, other) for other in kept}
        if sameness <= {False}:
            kept.append(place)
        elif True not in sameness:
            solver.gaps["two solutions could not be told apart"] = None
    return kept


def is_same(first: Place, second: Place) -> bool | None:
    """Two formulas that differ for some values of the parameters are two points."""
    a, b = first.zero, second.zero
    if a.exact is None or b.exact is None:
        return None if a.overlaps(b) else False
    gaps = [a.exact[name] - b.exact[name] for name in a.exact]
    sides = [first.side(gap) for gap in gaps]
    if any(side in (1, -1) or (side is None and gap.free) for gap, side in zip(gaps, sides, strict=True)):
        return False
    return None if None in sides else True
