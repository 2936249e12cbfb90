"""Which rules to try for the sign of a term."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symgd.algebra.intervals import evident
from symgd.algebra.normal import normal
from symgd.algebra.rings import total_degree
from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term, add, factors, natural, split_power, subterms, summands
from symgd.kernel.formulas.claims import Sign, first_test, is_affine, settled
from symgd.kernel.formulas.signs import (
    ORDERS,
    Cases,
    Eliminate,
    Factors,
    Instance,
    Intervals,
    Logarithms,
    Sides,
    Simplify,
    Solver,
    Summands,
    solved_for,
)
from symgd.kernel.theorems import Rule
from symgd.search.effort import HEAVY, LIGHT, Hunch, Search
from symgd.search.formulas.convexity.definiteness import has_room
from symgd.search.formulas.forms.periods import periods
from symgd.search.formulas.signs import one_variable as lines
from symgd.search.formulas.signs.contacts import by_slopes, from_contacts, from_diagonal
from symgd.search.formulas.signs.counterexamples import looks_true, side_of
from symgd.search.formulas.signs.covers import SignCover
from symgd.search.formulas.signs.flat_ends import near_a_contact
from symgd.search.formulas.signs.identities import (
    in_zero_parts,
    with_a_zero_factor,
    with_equal_arguments,
    with_merged_logarithms,
    with_named_powers,
    with_named_rates,
    without_phases,
    without_zero_constants,
)
from symgd.search.formulas.signs.instances import (
    ALGEBRAIC,
    along_one_form,
    as_angle,
    inverted,
    is_transcendental,
    outer_part,
    recentred,
    substitutions,
    with_named_arguments,
)
from symgd.search.formulas.signs.polynomial_bounds import with_polynomial_bounds
from symgd.search.formulas.signs.rearranging import by_logarithms, by_squaring, is_plainer_in_logarithms, without_slack
from symgd.search.formulas.signs.splits import at_kinks, at_zero_bases, by_sign_of, into_intervals
from symgd.search.formulas.signs.widening import wider_domains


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
    for wider, is_all in wider_domains(goal):
        if looks_true(general := replace(goal, domain=wider)):
            yield Instance(general)
            if is_all:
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
    yield from at_zero_bases(goal)
    for tactic in (
        (with_named_powers, with_a_zero_factor, in_zero_parts, with_equal_arguments) if goal.relation == "==" else ()
    ):
        yield from tactic(goal)
    if is_transcendental(term):
        yield from map(Hunch, _for_functions(goal, search))


def _for_functions(goal: Sign, search: Search) -> Iterator[Rule]:
    """What may work on exp, log or sin as they are written, but not once the term is multiplied out."""
    term, effort = goal.term, search.effort
    if _size(term) > 120 or is_evident(replace(goal, term=normal(term, goal.domain))):
        return
    if goal.relation == "==":
        for tactic in (with_merged_logarithms, with_named_rates, without_phases, by_squaring, as_angle):
            yield from tactic(goal)
    yield from into_intervals(goal, search)
    if first_test(term, term.free) is not None:
        yield from at_kinks(goal) if len(term.free) > 1 else ()
        return
    if goal.relation in ORDERS and (len(term.free) > 1 or effort is not LIGHT):
        yield from without_slack(goal)
    if 1 < len(term.free) <= 6:
        yield from along_one_form(goal)
        yield from with_named_arguments(goal, only=True)
        yield from with_polynomial_bounds(goal) if goal.relation in ORDERS and effort is not LIGHT else ()
        logarithms = by_logarithms(goal)
        yield from logarithms if is_plainer_in_logarithms(term) else ()
        yield from search.descending(from_contacts(goal), (3, 5, 7))
        yield from logarithms
    elif len(term.free) == 1 and not goal.domain.others:
        if effort is not LIGHT or len(summands(term)) == 2:
            yield from by_logarithms(goal)
        if effort is not LIGHT or _has_nested_waves(term):
            yield from near_a_contact(goal)
            yield from inverted(goal)


def _has_nested_waves(term: Term) -> bool:
    """Then algebra and derivatives only make it longer."""
    return any(t.op in ("sin", "cos", "tan") and not is_affine(t.args[0], t.free) for t in subterms(term))


def _by_algebra(goal: Sign, search: Search) -> Iterator[Rule]:
    term, effort = goal.term, search.effort
    simpler = normal(term, goal.domain)
    if simpler is term:
        yield from without_zero_constants(goal)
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
        yield from map(Hunch, by_sign_of(test, goal)) if plain is term and not jumps else ()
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
    if is_normal and inner and roots and effort is not LIGHT and goal.relation != "==":
        yield from by_squaring(goal)
    if goal.relation == "!=":
        yield from (Sides(1), Sides(-1))
        return
    if len(term.free) == 1 and test is None:
        yield from _periods(goal)
        yield from lines.rules(goal, search)
        if not domain.others:
            return
    several = 1 < len(term.free) <= 4 and test is None
    if several and inner and goal.relation == "==":
        yield from from_diagonal(goal)
    if is_normal and len(term.free) > 1 and inner:
        yield from () if roots else substitutions(goal)
        yield from _periods(goal)
    if goal.relation != "==":
        yield SignCover(2 + effort.boxes * 100 // max(100, _size(term)) // (1 if _is_bounded(goal) else 4))
    if several and inner:
        yield from with_named_arguments(goal)
    if is_normal and (inner or domain.others):
        yield Solver(True, effort.solver, seconds)
    if several and effort is not LIGHT:
        yield from search.descending(by_slopes(goal), (3, 5, 9))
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


def _by_shape(goal: Sign) -> Iterator[Rule]:
    term, domain = goal.term, goal.domain
    if goal.relation == "==" or not term.free:
        return
    if term.op in ("mul", "pow") and factors(term) != (split_power(term)[0],):
        parts = [split_power(factor) for factor in factors(term)]
        sides = [side_of(base, domain) if k % 2 == 1 and goal.relation != "!=" else 1 for base, k in parts]
        if all(sides):
            yield Factors(tuple(sides))
        else:
            undecided = [base for (base, _), side in zip(parts, sides, strict=True) if not side]
            if term is normal(term, domain) and not all(t.op in ALGEBRAIC for t in subterms(*undecided)):
                yield from map(Hunch, by_sign_of(test := min(undecided, key=_size), goal))
                yield Cases(test)
    towers = (t for t in subterms(term) if t.op == "exp" and total_degree(t.args[0], sorted(t.free)) is None)
    if term.op == "add" and len(term.args) == 2 and any(towers) and term is normal(term, domain):
        a, b = sorted(term.args, key=lambda part: -side_of(part, domain))
        if all(factor.op != "log" for part in (a, b) for factor in factors(part)):
            yield Logarithms(a, -b)
    if term.op == "add" and goal.relation != "!=":
        groups = _separated(term)
        if len(groups) > 1 and all(side_of(part, domain) == 1 for part in groups):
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
