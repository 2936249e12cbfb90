"""Simplifying a domain, and finding points in it, outside it, and around its holes."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from functools import lru_cache

from symgd.algebra.boxes import interior_point
from symgd.algebra.derivatives import hessian
from symgd.algebra.normal import normal
from symgd.algebra.points import holds
from symgd.core.balls import precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, Term, add, factors, natural, num, split_power, summands, var
from symgd.kernel.formulas.claims import Curved, Semidefinite, Sign, first_test, is_affine, satisfied
from symgd.kernel.formulas.convexity import Fix, Restate, Values, convex_set
from symgd.kernel.formulas.signs import solved_for
from symgd.kernel.theorems import Rejected, Rule
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.formulas.convexity.definiteness import looks_semidefinite
from symgd.search.formulas.convexity.recognising import Recogniser
from symgd.search.formulas.convexity.structure import READINGS
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.polyhedra import deep_points, missing_ends
from symgd.search.formulas.signs.counterexamples import looks_true
from symgd.search.sampling import BITS, Point, Sampler, approximately, contains

_MOST_BOXED = 50
"""The most names for which each missing end gets a linear program."""


def is_in(domain: Domain, point: Point) -> bool | None:
    with contextlib.suppress(SymgdError):
        return holds(domain.conditions, point)
    return None


def _is_large(domain: Domain) -> bool:
    return len(domain.free) > 6 or len(domain.others) > (3 if len(domain.free) > 2 else 12)


def _plain_point(domain: Domain, names: tuple[str, ...]) -> Point | None:
    """The first small whole number that each span holds, if those make a point of the domain."""
    if domain.kinds or any(c.relation == "==" for c in domain.conditions):
        return None
    doubtful = Domain(tuple(c for c in domain.conditions if satisfied([c], Domain())))
    point = {}
    for name in sorted(domain.free.union(names), key=natural):
        span = doubtful.span(name)
        options = (*map(num, (0, 1, -1, 2, -2)), *[interior_point(span)] * _is_large(domain))
        if (value := next((x for x in options if contains(span, x)), None)) is None:
            return None
        point[name] = value
    return point if is_in(doubtful, point) else None


@lru_cache(maxsize=1024)
def some_point(domain: Domain, names: tuple[str, ...] = ()) -> Point | None:
    """A simple point that is surely in the domain."""
    if (plain := _plain_point(domain, names)) is not None:
        return plain
    sampler = Sampler([], domain, names)
    if _is_large(domain):
        deep = filter(None, map(sampler.completed, deep_points(domain, sampler.names)))
        if (found := next((point for point in deep if is_in(domain, point)), None)) is not None:
            return found
    with precision(BITS):
        first = [
            {
                name: values[0]
                for name in sampler.names
                if (values := Sampler([], Domain(domain.span(name).conditions(name)), [name]).coordinates(name))
            }
        ]
        edges = (
            p
            for _, p in sampler.zeros(
                [c.term for c in domain.others], first if len(first[0]) == len(sampler.names) else []
            )
        )
        candidates = itertools.chain(sampler.points(), edges, sampler.points(thorough=True))
        return next((point for point in candidates if is_in(domain, point)), None)


@lru_cache(maxsize=1024)
def inside_point(domain: Domain, variables: tuple[str, ...]) -> Values | None:
    """Values for the variables, maybe in terms of the parameters, that seem to satisfy every inequality strictly."""
    moving = dict.fromkeys(c for c in domain.conditions if not c.free.isdisjoint(variables))
    strict = Domain(
        tuple(Condition(c.term, ">", c.when) if c in moving and c.relation == ">=" else c for c in domain.conditions)
    )
    point = some_point(strict, variables)
    if point is None:
        return None
    values = {name: point[name] for name in variables}
    for name in variables if not domain.free <= values.keys() else ():
        own = [c for c in moving if c.free.intersection(variables) == {name}]
        if any(len(c.free) > 1 for c in own):
            ends = [x for c in own for x in solutions(c.term, name)]
            options = [
                values[name],
                *((a + b) / 2 for a, b in itertools.combinations(ends, 2)),
                *(x + side for x in ends for side in (1, -1)),
            ]
            fitting = (
                x for x in options if all(looks_true(Sign(substitute(c.term, {name: x}), ">", domain)) for c in own)
            )
            values[name] = next(fitting, values[name])
    return tuple(values.items())


def simplified(search: Search, domain: Domain) -> Domain:
    """The same set, without conditions that the others imply, and with intervals written as such."""
    if not domain.others:
        return _boxed(domain)

    def follows(conditions: tuple[Condition, ...], given: Domain) -> bool:
        goals = satisfied(conditions, given)
        return all(map(looks_true, goals)) and all(search.insist(goal, search.effort) for goal in goals)

    with contextlib.suppress(SymgdError):
        others = set(domain.others)
        box = Domain(tuple(c for c in domain.conditions if c not in others))
        if _is_large(domain):
            narrowed = box
            alone = [c for c in domain.others if len(c.free) == 1 and not (c.when or c.holds_by_form)]
            for name in sorted(Domain(tuple(alone)).free):
                own = Domain((*box.span(name).conditions(name), *(c for c in alone if name in c.free)))
                narrowed = narrowed.where(*(own if _is_large(own) else simplified(search, own)).conditions)
            narrowed = narrowed.where(*(c for c in domain.others if c not in alone))
            if (pruned := _pruned(search, narrowed)) is not None:
                return pruned
        needed = [c for c in domain.others if not follows((c,), box)]
        for name in sorted(Domain(tuple(needed)).free):
            box = box.where(*(c for c in _hull(domain, name) if not follows((c,), box) and follows((c,), domain)))
        for condition in needed:
            if not follows((condition,), box):
                forms = (
                    c
                    for c in _rewordings(condition, box)
                    if follows((c,), domain) and follows((condition,), box.where(c))
                )
                box = box.where(next(forms, condition))
        return _boxed(box)
    return domain


def with_box(search: Search, domain: Domain, variables: tuple[str, ...]) -> Domain:
    """The same set, with the ends that its affine conditions give the variables, so that intervals see them."""
    if len(domain.free) > _MOST_BOXED or not any(c.term.degree == 1 for c in domain.others):
        return domain
    ends = (c for c in missing_ends(domain, variables) if search.insist(Sign(c.term, ">=", domain), MEDIUM))
    return _boxed(domain.where(*ends))


def _pruned(search: Search, domain: Domain) -> Domain | None:
    """Without the conditions that plainly follow from the others, if those that are left plainly make a convex set."""
    reader, others = Recogniser(search, LIGHT, READINGS), set(domain.others)
    box = Domain(tuple(c for c in domain.conditions if c not in others))

    def follows(condition: Condition, given: Domain) -> bool:
        if condition.relation in (">=", "!=") and given.states(Condition(condition.term, ">")):
            return True
        return all(goal.term.degree != 1 and reader.prove(goal) for goal in satisfied([condition], given))

    affine = [c for c in domain.others if c.term.degree == 1 and c.relation != "!=" and not c.when]
    strict = {c.term for c in affine if c.relation == ">"}
    kept = _boxed(box).where(
        *(c for c in affine if (c.relation != ">=" or c.term not in strict) and not follows(c, box))
    )
    for c in sorted(domain.others, key=lambda c: c.relation == "!="):
        if not follows(c, kept):
            kept = kept.where(c)
    return kept if is_plainly_convex(search, kept, tuple(sorted(kept.free))) else None


def is_plainly_convex(search: Search, domain: Domain, variables: tuple[str, ...]) -> bool:
    """Whether each condition is affine or, in more than two names, concave by its form."""
    equations = {c for c in domain.others if c.relation == "==" and not c.when and is_affine(c.term, variables)}
    with contextlib.suppress(Rejected):
        needed = convex_set(Domain(tuple(c for c in domain.conditions if c not in equations)), variables)
        return not needed or (len(domain.free) > 2 and all(map(Recogniser(search, LIGHT, READINGS).prove, needed)))
    return False


def _boxed(domain: Domain) -> Domain:
    """The conditions of the box first, and only those that bind."""
    box = Domain(tuple(c for name, span in domain.spans.items() for c in span.conditions(name)))
    return box.where(*domain.others, *domain.kinds)


def _hull(domain: Domain, name: str) -> Iterator[Condition]:
    """Bounds that the domain may imply for one name: at its landmarks, the tightest first."""
    sampler = Sampler([], domain)
    zeros = [
        x
        for c in domain.others
        for part in (c, *c.when)
        if part.term.free == {name}
        for x in solutions(normal(part.term), name)
    ]
    marks = sorted(dict.fromkeys([*sampler.landmarks(name), *zeros]), key=lambda x: approximately(x).mid())
    for side in (1, -1):
        bounds = (Condition(side * (var(name) - x), relation) for x in marks[::-side] for relation in (">", ">="))
        yield from itertools.islice((c for c in bounds if looks_true(Sign(c.term, c.relation, domain))), 2)


def _rewordings(condition: Condition, box: Domain) -> Iterator[Condition]:
    """Simpler inequalities that may say the same: about one factor, with a side chosen for `!=`, or concave."""
    if condition.when or condition.relation == "==":
        return
    bases = [base for base, _ in map(split_power, factors(normal(condition.term))) if base.free]
    if len(bases) > 1 or condition.relation == "!=":
        relation = condition.relation.replace("!=", ">")
        yield from (Condition(side * base, relation) for base in [*bases, condition.term] for side in (1, -1))
    elif not _looks_concave(condition.term, box):
        quotients = (add(*(part / var(name) for part in summands(condition.term))) for name in sorted(condition.free))
        yield from (Condition(term, condition.relation) for term in quotients if _looks_concave(term, box))


def _looks_concave(term: Term, domain: Domain) -> bool:
    return looks_semidefinite(Semidefinite(hessian(-term, sorted(term.free)), domain))


def rules(goal: Curved, search: Search) -> Iterator[Rule]:
    weak = [c for c in goal.domain.others if c.relation == ">=" and not c.holds_by_form]
    ties = [c for c in goal.domain.others if c.relation == "=="]
    ties += [c for c in weak if weak[1:] and goal.domain.states(Condition(-c.term, ">="))]
    tied = goal.domain if ties else Domain(tuple(c for c in goal.domain.conditions if len(c.free) == 1))
    forced = next((name for name in goal.variables if solved_for(name, tied) is not None), None)
    if forced is not None:
        yield Fix(forced)
        return
    simple = simplified(search, goal.domain)
    yield Restate(simple, inside_point(simple, goal.variables) if goal.smooth else None)


def hole(domain: Domain, variables: tuple[str, ...]) -> tuple[Point, Point, Point | None] | None:
    """Two points of the domain, and between them one that is not in it. That one is None if it was not located."""
    sampler = Sampler([], domain, variables)
    with precision(BITS):
        points = list(itertools.islice(sampler.points(), 40))
        tests = [part.term for c in domain.others for part in (c, *c.when)]
        box = Sampler(tests, Domain(tuple(c for c in domain.conditions if c not in domain.others)), sampler.names)
        outside = [p for _, p in box.zeros(tests, points[:3])] + list(box.points())
        for middle in (p for p in outside if is_in(domain, p) is False):
            for name, exponent in itertools.product(variables, (0, 1, -1, 3, 6, 12, 31)):
                step = ONE * 10**-exponent if exponent < 0 else ONE / 10**exponent
                a, b = (middle | {name: middle[name] + side * step} for side in (-1, 1))
                if is_in(domain, a) and is_in(domain, b):
                    return a, b, middle
        for a, b in itertools.combinations(points, 2):
            if any(a[name] is not b[name] for name in a if name not in variables):
                continue
            middle = {name: (a[name] + b[name]) / 2 for name in a}
            gap = not sampler.admits(sampler.balls(middle)) and is_in(domain, middle) is False
            if (gap or crosses(domain.others, a, b)) and is_in(domain, a) and is_in(domain, b):
                return a, b, middle if gap else None
    return None


def crosses(conditions: tuple[Condition, ...], a: Point, b: Point) -> bool:
    """Whether a term without jumps that may not be zero has opposite signs at two points."""
    return any(
        c.relation == "!="
        and not c.when
        and first_test(c.term, c.free, jumps_only=True) is None
        and approximately(substitute(c.term, a)) * approximately(substitute(c.term, b)) < 0
        for c in conditions
    )
