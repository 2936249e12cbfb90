"""Points at which a claim about a sign fails."""

from __future__ import annotations

import contextlib
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from flint import arb

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import down, evident
from symgd.algebra.normal import normal
from symgd.algebra.points import holds, value_at
from symgd.algebra.tape import Tape, satisfied
from symgd.core.atoms import ATOMS
from symgd.core.balls import precision
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import SymgdError
from symgd.core.terms import ONE, ZERO, Term
from symgd.kernel.formulas.claims import Sign
from symgd.search.climbing import Score, climb, simplest
from symgd.search.closed_forms import exact_zeros
from symgd.search.sampling import BITS, Point, Sampler, approximately, contains


@lru_cache(maxsize=20_000)
def looks_true(goal: Sign) -> bool:
    """False if one of a few dozen points plainly breaks the goal, which is then not worth trying to prove."""
    sampler = Sampler([goal.term], goal.domain)
    tape = Tape([goal.term], sampler.names)
    ties = []
    with precision(BITS):
        for point in sampler.points():
            value = tape(sampler.balls(point))[0]
            if (verdict := satisfied(value, goal.relation)) is False:
                return False
            ties += [point] if verdict is None and value.is_finite() and goal.relation in (">", "!=") else []
        if 1 < len(goal.term.free) <= 4 and any(t.op in ATOMS for t in sampler.parts):
            values = (tape(balls)[0] for balls in scattered(sampler))
            if any(satisfied(value, goal.relation) is False for value in values):
                return False
    with contextlib.suppress(SymgdError):
        return not any(value_at(goal.term, p) is ZERO and holds(goal.domain.conditions, p) for p in ties[:3])
    return True


def scattered(sampler: Sampler) -> Iterator[list[arb]]:
    """A few dozen points of the domain in general position, which simple numbers such as 0 and 1 are not."""
    draw, spans = random.Random(1), list(map(sampler.domain.span, sampler.names))

    def within(span: Span) -> arb:
        low, high = (None if end is None else approximately(end) for end in (span.low, span.high))
        if low is not None and high is not None:
            return low + (high - low) * draw.betavariate(0.4, 0.4)
        step = arb(draw.lognormvariate(0, 1.5))
        return low + step if low is not None else high - step if high is not None else step * draw.choice((1, -1))

    return filter(sampler.admits, ([within(span) for span in spans] for _ in range(40)))


def side_of(term: Term, domain: Domain) -> int:
    """The sign that a term seems to keep, or 0."""
    plain = next((side for side in (1, -1) if evident(Condition(side * term, ">="), domain)), 0)
    return plain or next((side for side in (1, -1) if looks_true(Sign(side * term, ">=", domain))), 0)


def with_hints(sampler: Sampler, hints: Iterable[Point]) -> Iterator[Point]:
    """Points at which failed proofs got stuck, filled up to points of the domain."""
    base = next(sampler.points(), None)
    for hint in itertools.islice(reversed(list(hints)), 12):
        known = {
            name: x for name, x in hint.items() if name in sampler.names and contains(sampler.domain.span(name), x)
        }
        point = sampler.completed((base or {}) | known) if base or len(known) == len(sampler.names) else None
        if known and point is not None and sampler.admits(sampler.balls(point)):
            yield point


def counterexample(
    budget: Budget, goal: Sign, thorough: bool, hints: Iterable[Point] = (), names: Sequence[str] = ()
) -> Point | None:
    """A point of the domain, in small numbers, at which the term is defined and breaks the goal."""
    forms = list(dict.fromkeys([goal.term, normal(goal.term, goal.domain)] if thorough else [goal.term]))
    sampler = Sampler(forms, goal.domain, names)
    tape = Tape(forms, sampler.names)
    ties = 60

    def value(balls: Sequence[arb]) -> arb:
        found = tape(balls)
        return (
            min(found, key=lambda v: v.rad() if v.is_finite() else arb.pos_inf()) if found[0].is_finite() else found[0]
        )

    def fails(point: Point) -> bool:
        nonlocal ties
        found = value(sampler.balls(point))
        verdict = satisfied(found, goal.relation)
        if verdict is None and found.is_finite() and ties > 0 and (thorough or goal.relation in (">", "!=")):
            ties -= 1
        elif verdict is not False:
            return False
        with contextlib.suppress(SymgdError):
            claim = Condition(value_at(goal.term, point), goal.relation)
            return holds(goal.domain.conditions, point) and not holds([claim], {})
        return False

    def score(balls: Sequence[arb]) -> arb:
        found = value(balls)
        return down({"==": abs(found), "!=": -abs(found)}.get(goal.relation, -found))

    def candidates() -> Iterator[Point]:
        hinted = list(with_hints(sampler, hints))
        points = [*sampler.points(thorough), *hinted]
        yield from points
        if thorough:
            yield from (
                point for _, point in sampler.zeros([*forms, *(c.term for c in goal.domain.others)], points[:4])
            )
            yield from _beside_the_diagonal(sampler, points)
            ranked = sorted(points, key=lambda p: score(sampler.balls(p)), reverse=True)
            for start in [*hinted[:3], *ranked[:2], *peaks(sampler, points, score)]:
                summit = climb(score, sampler, start)[1]
                yield summit
                if goal.relation in (">", "!="):
                    yield from _exact_near(goal.term, sampler, summit)
        elif points and goal.relation == ">=" and 0 < len(sampler.names) < 4:
            yield climb(score, sampler, max(points, key=lambda p: score(sampler.balls(p))), rounds=8)[1]

    with precision(BITS):
        for point in candidates():
            budget.check()
            if fails(point):
                ties = 60
                return simplest(point, sampler, fails)
    return None


def _beside_the_diagonal(sampler: Sampler, points: list[Point]) -> Iterator[Point]:
    """A constant in a bound on f(x) − f(y) that is a little too small shows only where y is near x."""
    for name, other in itertools.combinations(sampler.names if points and len(sampler.names) < 4 else (), 2):
        for x, step in itertools.product(sampler.coordinates(name, True)[:100], (ONE / 100, ONE / 10**8)):
            if contains(sampler.domain.span(other), x + step):
                yield points[0] | {name: x, other: x + step}


def peaks(sampler: Sampler, points: list[Point], score: Score) -> list[Point]:
    """Starts for a climb: on a line the samples that beat both neighbours, and otherwise the best simple points."""
    if len(sampler.names) != 1:
        return sorted(points[:200], key=lambda p: score(sampler.balls(p)), reverse=True)[:3]
    ordered = sorted(points, key=lambda p: sampler.balls(p)[0].mid())
    scores = [score(sampler.balls(p)) for p in ordered]
    tops = [i for i in range(1, len(ordered) - 1) if scores[i - 1] < scores[i] >= scores[i + 1]]
    return [ordered[i] for i in sorted(tops, key=lambda i: scores[i], reverse=True)[:8]]


def _exact_near(term: Term, sampler: Sampler, point: Point) -> Iterator[Point]:
    """Closed forms for a nearby point at which the term crosses or touches zero."""
    start = dict(zip(sampler.names, sampler.balls(point), strict=True))
    if len(start) <= 3 and term.free == start.keys():
        for equations in [gradient(term, sampler.names), *([(term,)] if len(start) == 1 else [])]:
            for found in exact_zeros(equations, start):
                if all(contains(sampler.domain.span(name), x) for name, x in found.items()):
                    yield found
