"""Which rules to try for the sign of a term."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import evident
from symgd.algebra.normal import normal
from symgd.algebra.rings import total_degree
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, factors, natural, split_power, subterms, summands, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.regularity import first_test, settled
from symgd.kernel.formulas.signs import (
    Cases,
    Eliminate,
    Factors,
    Instance,
    Intervals,
    Logarithms,
    Monotone,
    Sides,
    Simplify,
    Solver,
    Summands,
    constant_slope,
    solved_for,
)
from symgd.kernel.theorems import Rule
from symgd.search.effort import HEAVY, LIGHT, Search
from symgd.search.formulas import one_variable as lines
from symgd.search.formulas.counterexamples import looks_true
from symgd.search.formulas.covers import SignCover
from symgd.search.formulas.definiteness import has_room
from symgd.search.formulas.instances import ALGEBRAIC, outer_part, recentred, substitutions
from symgd.search.formulas.isolating import solutions
from symgd.search.formulas.periods import periods


def is_evident(goal: Sign) -> bool:
    return evident(Condition(goal.term, goal.relation), goal.domain)


def rules(goal: Sign, search: Search) -> Iterator[Rule]:
    term, domain = goal.term, goal.domain
    yield Intervals()
    if not term.free and not domain.conditions:
        yield Solver(False, search.effort.solver, search.solver_seconds)
    if not looks_true(goal):
        return
    if (forced := next((n for n in sorted(domain.free, key=natural) if solved_for(n, domain)), None)) is not None:
        yield Eliminate(forced)
        return
    if term in search.quotients and len(term.free) == 1:
        yield from lines.rules(goal, search)
        return
    for wider in _wider_domains(goal):
        if wider != domain and looks_true(general := replace(goal, domain=wider)):
            yield Instance(general)
            if wider.others == domain.others:
                return
    if search.effort is not LIGHT and (centred := recentred(goal)) is not None:
        yield centred
        return
    yield from _by_structure(goal, search)
    yield from _by_algebra(goal, search)


def _by_structure(goal: Sign, search: Search) -> Iterator[Rule]:
    """What the term allows as it is written."""
    term = goal.term
    # Intervals are the quickest way through a long formula that has room, where algebra would make it longer still.
    suitable = len(term.free) == 1 or (len(term.free) == 2 and _is_bounded(goal))
    if _size(term) > 24 and suitable and _has_room(goal, search):
        yield SignCover(2 + search.effort.boxes * 180 // max(60, _size(term)))
    if (outer := outer_part(goal)) is not None:
        yield outer
    yield from _by_shape(goal)


def _by_algebra(goal: Sign, search: Search) -> Iterator[Rule]:
    term, effort = goal.term, search.effort
    simpler = normal(term, goal.domain)
    if simpler is term:
        yield from _by_analysis(goal, search, True)
    elif len(term.free) == 1 and _size(simpler) > _size(term) * 3 // 2 + (15 if _is_bounded(goal) else 30):
        yield from _by_analysis(goal, search, False)
        yield from [Simplify()] if effort is not LIGHT or not _is_bounded(goal) else []
    else:
        if effort is HEAVY or _size(simpler) <= max(250, _size(term)) * (1 if effort is LIGHT else 3):
            yield Simplify()
        if effort is not LIGHT or first_test(term, term.free) is first_test(term, term.free, jumps_only=True):
            yield from _by_analysis(goal, search, False)


def _by_analysis(goal: Sign, search: Search, is_normal: bool) -> Iterator[Rule]:
    term, domain, effort, seconds = goal.term, goal.domain, search.effort, search.solver_seconds
    test = first_test(term, term.free)
    if test is not None:
        plain, jumps = settled(term, domain), first_test(term, term.free, jumps_only=True) is not None
        yield Cases(test, strict=jumps) if plain is term else Instance(replace(goal, term=plain))
    inner = frozenset().union(*(t.free for t in subterms(term) if t.op not in ALGEBRAIC))
    irrational = any(not t.free and t.op != "num" for t in subterms(term))
    # Where a name stands both inside a function and outside, z3 sees two unrelated unknowns, which is seldom enough.
    unpromising = not inner.isdisjoint(_bare_names(term)) or (irrational and len(inner) == 1)
    roots = any(t.op == "pow" and t.free and t.args[1].integer is None for t in subterms(term))
    if is_normal and len(term.free) > 1 and roots:
        yield from substitutions(goal)
    if is_normal and not (unpromising and effort is LIGHT):
        yield Solver(False, effort.solver, seconds)
    if goal.relation == "!=":
        yield from (Sides(1), Sides(-1))
        return
    if len(term.free) == 1 and test is None:
        yield from _periods(goal)
        yield from lines.rules(goal, search)
        if not domain.others:
            return
    several = 1 < len(term.free) <= 4 and test is None
    if several and inner:
        yield from _from_diagonal(goal)
    if is_normal and len(term.free) > 1 and inner:
        yield from () if roots else substitutions(goal)
        yield from _periods(goal)
    if goal.relation != "==":
        yield SignCover(2 + effort.boxes * 100 // max(100, _size(term)) // (1 if _is_bounded(goal) else 4))
    if is_normal and (inner or domain.others):
        yield Solver(True, effort.solver, seconds)
    if several and effort is not LIGHT:
        yield from _slopes(goal)
    if goal.relation == "==":
        yield Sides()


def _size(term: Term) -> int:
    return sum(1 for _ in subterms(term))


def _is_bounded(goal: Sign) -> bool:
    return all(goal.domain.span(name).bounded for name in goal.term.free)


def _has_room(goal: Sign, search: Search) -> bool:
    return goal.relation in (">", ">=") and has_room(((goal.term,),), goal.domain, search.hints)


def _bare_names(term: Term) -> set[str]:
    """The names that the term holds outside every transcendental function."""
    names: set[str] = set()
    stack, seen = [term], set()
    while stack:
        if (t := stack.pop()) not in seen and t.op in ALGEBRAIC:
            seen.add(t)
            names |= t.free if t.op == "var" else set()
            stack += t.args
    return names


def _wider_domains(goal: Sign) -> Iterator[Domain]:
    """The box of the term's own names, and the conditions that are linked to those names."""
    conditions, others, names = goal.domain.conditions, goal.domain.others, goal.term.free
    yield Domain(tuple(c for c in conditions if c not in others and c.free <= names))
    for _ in conditions:
        names = names.union(*(c.free for c in others if c.free & names))
    yield Domain(tuple(c for c in conditions if c.free & names))


def _side(term: Term, domain: Domain) -> int:
    """The sign that a term seems to keep, or 0."""
    goals = {side: Sign(side * term, ">=", domain) for side in (1, -1)}
    plain = next((side for side, goal in goals.items() if is_evident(goal)), 0)
    return plain or next((side for side, goal in goals.items() if looks_true(goal)), 0)


def _by_shape(goal: Sign) -> Iterator[Rule]:
    term, domain = goal.term, goal.domain
    if goal.relation == "==" or not term.free:
        return
    if term.op in ("mul", "pow") and factors(term) != (split_power(term)[0],):
        parts = [split_power(factor) for factor in factors(term)]
        sides = [_side(base, domain) if k % 2 == 1 and goal.relation != "!=" else 1 for base, k in parts]
        if all(sides):
            yield Factors(tuple(sides))
        else:
            undecided = [base for (base, _), side in zip(parts, sides, strict=True) if not side]
            if term is normal(term, domain) and not all(t.op in ALGEBRAIC for t in subterms(*undecided)):
                yield Cases(min(undecided, key=lambda t: len(list(subterms(t)))))
    towers = (t for t in subterms(term) if t.op == "exp" and total_degree(t.args[0], sorted(t.free)) is None)
    if term.op == "add" and len(term.args) == 2 and any(towers) and term is normal(term, domain):
        a, b = sorted(term.args, key=lambda part: -_side(part, domain))
        if all(factor.op != "log" for part in (a, b) for factor in factors(part)):
            yield Logarithms(a, -b)
    if term.op == "add" and goal.relation != "!=":
        groups = _separated(term)
        if len(groups) > 1 and all(_side(part, domain) == 1 for part in groups):
            yield Summands(tuple(sorted(groups, key=lambda t: not looks_true(replace(goal, term=t)))))


def _separated(term: Term) -> list[Term]:
    """A sum cut into parts that share no name; constants join the first."""
    groups: list[Term] = []
    for part in summands(term):
        linked = [group for group in groups if group.free & part.free or not group.free]
        groups = [group for group in groups if group not in linked] + [add(part, *linked)]
    return groups


def _periods(goal: Sign) -> Iterator[Rule]:
    for rule in periods([goal.term], goal.domain):
        line = Domain(tuple(c for c in goal.domain.conditions if rule.name not in c.free))
        if looks_true(replace(goal, domain=line)):
            yield rule


def _from_diagonal(goal: Sign) -> Iterator[Rule]:
    """A term that vanishes where two names are equal, as the gap to a tangent does, grows away from there."""
    term, domain = goal.term, goal.domain
    for name, other in itertools.permutations(sorted(term.free, key=natural, reverse=True), 2):
        with contextlib.suppress(SymgdError):
            gap = var(name) - var(other)
            if normal(substitute(term, {name: var(other)})) is ZERO:
                side = _side(gap, domain)
                if looks_true(Sign(derivative(term, name) * (side or gap), ">=", domain)):
                    yield Monotone(name, var(other), side, rising=True) if side else Cases(gap)


def _slopes(goal: Sign) -> Iterator[Rule]:
    """Move one name to where the term is least: an end of its span, or a zero of the partial derivative."""
    term, domain = goal.term, goal.domain
    for name in sorted(term.free, key=natural):
        slope, span = derivative(term, name), domain.span(name)
        zeros = [*solutions(slope, name), *solutions(normal(slope, domain), name)]
        zeros += [
            var(other)
            for other in sorted(term.free - {name})
            if normal(substitute(slope, {name: var(other)}), domain) is ZERO
        ]
        edges = [x for c in domain.others if constant_slope(c.term, name) for x in solutions(c.term, name)]
        for start in dict.fromkeys(x for x in (*zeros, *edges, span.low, span.high, ZERO) if x is not None):
            side = _side(var(name) - start, domain)
            if side or goal.relation == "==":
                yield Monotone(name, start, side) if side else Cases(var(name) - start)
            elif start in zeros and looks_true(Sign(slope * (var(name) - start), ">=", domain)):
                yield Cases(var(name) - start)
