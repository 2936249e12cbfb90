"""Arguments for the descent lemma, and starts from which it fails."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator

from symgd.algebra.derivatives import hessian
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, add
from symgd.kernel.descent.lemma import DescentLemma, FailingStart, Route
from symgd.kernel.formulas.claims import Sign, analytic, substituted
from symgd.kernel.theorems import Not, Rejected, Theorem, infer, premises
from symgd.search.effort import EFFORTS, LIGHT, Effort, Search
from symgd.search.formulas.domains import simplified
from symgd.search.formulas.forms.renaming import span_of
from symgd.search.formulas.signs.counterexamples import counterexample, looks_true
from symgd.search.formulas.signs.instances import only_form
from symgd.search.sampling import BITS, Point, Sampler, approximately, as_term


def settle_lemma(search: Search, lemma: DescentLemma) -> Theorem | None:
    for effort in (*EFFORTS, None):
        if (start := failing_start(search, lemma, effort is not LIGHT)) is not None:
            return infer(Not(lemma), FailingStart(start))
        if effort is not None and (theorem := next(arguments(search, lemma, effort), None)) is not None:
            return theorem
    return None


def failing_start(search: Search, lemma: DescentLemma, thorough: bool) -> Point | None:
    """A start, off any kink, whose step ends where f is undefined or too high."""
    ends, after, promised = lemma.step(lemma.f.term)
    regular = (
        Condition(g.term, g.relation, g.domain.conditions) for g in analytic(lemma.f.term, lemma.variables, Domain())
    )
    starts, needed = lemma.starts.where(*regular), [substituted(c, ends) for c in lemma.conditions]
    for claim in (*needed, Condition(promised - after, ">=")):
        goal = Sign(claim.term, claim.relation, starts.where(*claim.when))
        if (
            point := counterexample(
                search.budget, goal, thorough, search.hints, [*lemma.variables, *lemma.f.term.free, *lemma.size.free]
            )
        ) is not None:
            return point
    return None


def arguments(search: Search, lemma: DescentLemma, effort: Effort) -> Iterator[Theorem]:
    """By the theorem on the whole domain of f, on the starts, or on a box around all steps; and then directly."""
    fixed = [c for c in lemma.starts.conditions if c.free.isdisjoint(lemma.variables)]
    whole = simplified(search, Domain((*fixed, *lemma.conditions)))
    ends = lemma.step(lemma.f.term)[0]
    around = []
    for name in lemma.variables:
        for condition in (
            *lemma.starts.span(name).conditions(name),
            *span_of(ends[name], lemma.starts).conditions(name),
        ):
            wanted = (condition, substituted(condition, ends))
            around += [condition] if all(looks_true(Sign(c.term, c.relation, lemma.starts)) for c in wanted) else []
    regions = dict.fromkeys([whole, simplified(search, lemma.starts), whole.where(*around)])
    for route in itertools.chain(map(Route, regions), _around_the_peak(lemma, whole), [Route()]):
        with contextlib.suppress(Rejected, SymgdError):
            plausible = all(looks_true(goal) for goal in premises(lemma, route) if isinstance(goal, Sign))
            if plausible and (theorem := search.by(lemma, route, effort)) is not None:
                yield theorem


def _around_the_peak(lemma: DescentLemma, whole: Domain) -> Iterator[Route]:
    """Along one direction: directly where a step may meet a curvature above 1/η, and by the theorem on either side."""
    names = lemma.f.term.free | lemma.size.free | lemma.starts.free
    if names != set(lemma.variables) or (x := only_form(lemma.f.term)) is None or x.free != names:
        return
    # The Hessian has rank one, so its trace is its eigenvalue. Along the axis of one name, the form takes every value.
    room = 1 / lemma.size - add(*(hessian(lemma.f.term, [name])[0][0] for name in names))
    end, name = substitute(x, lemma.step(lemma.f.term)[0]), min(names)
    axis = dict.fromkeys(names - {name}, ZERO)
    with precision(BITS):
        sampler = Sampler([substitute(lemma.f.term, axis)], whole, [name])
        samples = (
            {n: approximately(v) for n, v in (axis | {name: p}).items()} for p in sampler.coordinates(name, True)
        )
        steep = [ball(x, point).mid() for point in samples if ball(room, point) < 0]
    route = Route()
    for side in (1, -1) if steep else ():
        edge = as_term((16 * max(steep)).ceil() / 16 if side > 0 else (16 * min(steep)).floor() / 16)
        for margin in (ONE * 2**k / 16 for k in range(10)):
            region = whole.where(Condition(side * (x - edge) - margin, ">="))
            if looks_true(Sign(room, ">=", region)):
                stays = side * (end - edge) - margin
                tests = (side * (x - edge) - margin * 2**k for k in range(10))
                test = next(
                    (t for t in tests if looks_true(Sign(stays, ">=", lemma.starts.where(Condition(t, ">="))))), None
                )
                route = route if test is None else Route(cases=(test, Route(region), route))
                break
    if route.cases is not None:
        yield route
