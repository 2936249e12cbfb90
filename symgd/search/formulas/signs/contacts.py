"""Which rules to try for the sign of a term in several names, where it touches zero along a curve or a surface.

Intervals never finish there. So one name is moved to where the term vanishes or is least, with the others held fixed.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from flint import arb

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import evident
from symgd.algebra.normal import normal
from symgd.core.atoms import ATOMS
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import ONE, ZERO, Term, natural, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import (
    ORDERS,
    AboveChord,
    AboveTangent,
    Cases,
    Monotone,
    constant_slope,
    keeps_segments,
)
from symgd.kernel.theorems import Rule
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.forms.renaming import fresh_names
from symgd.search.formulas.signs.counterexamples import looks_true, scattered, side_of
from symgd.search.sampling import BITS, Sampler


def from_contacts(goal: Sign) -> Iterator[Rule]:
    """The tangent at a contact, a chord that ends in one, or the mean value theorem from there."""
    term, domain = goal.term, goal.domain
    contacts = [(name, start) for name in _names(term) for start in _zeros(term, domain, name)]
    contacts = sorted(contacts, key=_intricacy)[:6] if goal.relation in ORDERS else []
    touching = [(name, start) for name, start in contacts if start in _zeros(derivative(term, name), domain, name)]
    plain = [(name, start) for name, start in contacts if len(term.free) == 2 and _bends_plainly(term, name)]
    for name, start in sorted(dict.fromkeys(touching + plain), key=lambda contact: contact not in plain):
        yield from _tangent(goal, name, start)
    for name in dict.fromkeys(name for name, _ in contacts):
        yield from _chord(goal, name, [start for other, start in contacts if other == name])
    for name in _names(term) if goal.relation in ORDERS else ():
        for edge in _edges(domain, name):
            side = side_of(var(name) - edge, domain)
            if side and evident(Condition(side * derivative(term, name), ">"), domain):
                yield Monotone(name, edge, side, rising=looks_true(Sign(side * (var(name) - edge), ">", domain)))
    for name, start in contacts:
        step, slope = var(name) - start, derivative(term, name)
        side = side_of(step, domain)
        if looks_true(Sign(slope * (side or step), ">=", domain)):
            yield Monotone(name, start, side, rising=True) if side else Cases(step)
        elif side and len(term.free) == 2:
            yield from _tangent(goal, name, start)


def _intricacy(contact: tuple[str, Term]) -> tuple[bool, bool]:
    """Another name is the plainest start. One with a kink is the worst, for it soils every later domain."""
    start = contact[1]
    return start.op != "var", any(t.op == "abs" for t in subterms(start))


def _bends_plainly(term: Term, name: str) -> bool:
    """Whether the second derivative is a single product, whose sign its factors give."""
    return derivative(derivative(term, name), name).op != "add"


def _names(term: Term) -> list[str]:
    return sorted(term.free, key=natural, reverse=True)


def from_diagonal(goal: Sign) -> Iterator[Rule]:
    """An identity that holds where two names are equal is constant on either side."""
    for name, other in itertools.permutations(sorted(goal.term.free, key=natural, reverse=True), 2):
        with contextlib.suppress(SymgdError):
            if normal(substitute(goal.term, {name: var(other)})) is ZERO:
                side = side_of(gap := var(name) - var(other), goal.domain)
                yield Monotone(name, var(other), side) if side else Cases(gap)


def by_slopes(goal: Sign) -> Iterator[Rule]:
    """Move one name to where the term is least: an end of its span, or a zero of the partial derivative."""
    term, domain = goal.term, goal.domain
    for name in sorted(term.free, key=natural):
        slope, span = derivative(term, name), domain.span(name)
        zeros = [*solutions(slope, name), *solutions(normal(slope, domain), name)]
        zeros += _zeros(slope, domain, name)
        for start in dict.fromkeys(x for x in (*zeros, *_edges(domain, name), span.low, span.high, ZERO) if x):
            side = side_of(var(name) - start, domain)
            if side or goal.relation == "==":
                yield Monotone(name, start, side) if side else Cases(var(name) - start)
            elif start in zeros and looks_true(Sign(slope * (var(name) - start), ">=", domain)):
                yield from _tangent(goal, name, start)
                yield Cases(var(name) - start)
        yield from _chord(goal, name, []) if goal.relation in ORDERS else ()


def _edges(domain: Domain, name: str) -> list[Term]:
    return [x for c in domain.others if constant_slope(c.term, name) for x in solutions(c.term, name)]


@lru_cache(maxsize=1024)
def _generic(term: Term, domain: Domain) -> list[dict[str, arb]]:
    sampler = Sampler([term], domain)
    with precision(BITS):
        points = (dict(zip(sampler.names, balls, strict=True)) for balls in scattered(sampler))
        return list(itertools.islice((point for point in points if ball(term, point).is_finite()), 3))


@lru_cache(maxsize=4096)
def _zeros(term: Term, domain: Domain, name: str) -> list[Term]:
    """Values of a name, in terms of the others, at which the term seems to vanish."""

    def is_zero(start: Term) -> bool:
        known = start.free <= points[0].keys() - {name}
        return known and all(abs(ball(term, p | {name: ball(start, p)})) < 2.0**-200 for p in points)

    points = _generic(term, domain)
    with precision(BITS):
        return list(filter(is_zero, dict.fromkeys(_starts(term, domain, name)))) if points else []


def _starts(term: Term, domain: Domain, name: str) -> Iterator[Term]:
    """The plain values of a name, those that make an argument plain or two of them equal, and the stationary ones."""
    span = domain.span(name)
    yield from (var(other) for other in sorted(term.free - {name}, key=natural))
    yield from (x for x in (span.low, span.high, ZERO, ONE, *_edges(domain, name)) if x is not None)
    calls = [t for t in subterms(term) if t.op in ATOMS and t.free][:6]
    equations = [t.args[0] - int(t.op == "log") for t in calls]
    equations += [a.args[0] - b.args[0] for a, b in itertools.combinations(calls, 2) if a.op == b.op]
    for equation in (*equations, term, derivative(term, name)):
        yield from map(normal, _solved(equation, name)[:2])


def _solved(equation: Term, name: str) -> list[Term]:
    """Also where the name stands several times in one call, as in a sigmoid."""
    calls = [t for t in subterms(equation) if t.op in ATOMS and name in t.free]
    if (found := solutions(equation, name)) or len(calls) != 1:
        return found
    (new,) = fresh_names(1, equation.free)
    named = normal(transform(equation, lambda t: var(new) if t is calls[0] else None))
    return [x for value in solutions(named, new) if name not in value.free for x in solutions(calls[0], name, value)]


def _tangent(goal: Sign, name: str, start: Term) -> Iterator[Rule]:
    with contextlib.suppress(SymgdError):
        term, domain, at, step = goal.term, goal.domain, {name: start}, var(name) - start
        slope = derivative(term, name)
        bend, region = derivative(slope, name), _region(domain, name, start)
        line = substitute(term, at) + substitute(slope, at) * step
        if bend is not ZERO and looks_true(Sign(bend, ">=", region)) and looks_true(Sign(line, ">=", domain)):
            strictly = goal.relation == ">" and not looks_true(replace(goal, term=line))
            yield AboveTangent(name, start, region, strictly)


def _region(domain: Domain, name: str, start: Term) -> Domain:
    """The bounds of the domain that hold at the start too, with their edges where it lies on one."""
    kept = []
    for c in (c for c in domain.conditions if keeps_segments(c, name)):
        if name not in c.term.free:
            kept += [c] if name not in c.free else []
            continue
        there = substitute(c.term, {name: start})
        relations = (r for r in (c.relation, ">=") if looks_true(Sign(there, r, domain)))
        kept += [Condition(c.term, relation) for relation in itertools.islice(relations, 1)]
    return Domain(tuple(kept))


def _chord(goal: Sign, name: str, contacts: list[Term]) -> Iterator[Rule]:
    term, domain, span = goal.term, goal.domain, goal.domain.span(name)
    ends = [x for x in (*contacts, *_edges(domain, name), span.low, span.high) if x is not None]
    low, high = (next((x for x in ends if side_of(var(name) - x, domain) == side), None) for side in (1, -1))
    if low and high and looks_true(Sign(-derivative(derivative(term, name), name), ">=", domain)):
        yield AboveChord(name, low, high, goal.relation == ">" and (low in contacts or high in contacts))
