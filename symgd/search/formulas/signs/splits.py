"""Where to cut a domain so that a term is plainer on each part."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace

from symgd.algebra.intervals import evident, range_on
from symgd.algebra.points import sign, value_at, vanishing_factors
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ONE, ZERO, Term, split_coefficient, subterms, summands, var
from symgd.kernel.formulas.claims import Sign, first_test, is_affine, settled
from symgd.kernel.formulas.signs import ORDERS, Cases, Instance, Summands, constant_slope
from symgd.kernel.theorems import Rule
from symgd.search.effort import Search
from symgd.search.formulas.domains import simplified
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.forms.renaming import span_of
from symgd.search.formulas.signs.counterexamples import looks_true, side_of
from symgd.search.formulas.signs.instances import is_transcendental
from symgd.search.sampling import contains


def by_sign_of(test: Term, goal: Sign) -> Iterator[Rule]:
    """Rules that beat cases on a transcendental test: proving the sign that it keeps, or cutting at its zero."""
    if not is_transcendental(test):
        return
    if not (side := 0 if _swings(test, goal.domain) else side_of(test, goal.domain)):
        yield from _at_a_zero(test, goal.domain) if len(test.free) == 1 else _at_the_diagonal(test)
        return
    known = Condition(side * test, ">" if looks_true(Sign(side * test, ">", goal.domain)) else ">=")
    if known not in goal.domain.conditions:
        yield Instance(replace(goal, domain=goal.domain.where(known)))


def _swings(test: Term, domain: Domain) -> bool:
    """Whether it is a sum of waves that go on for ever. A slow one may keep its sign at every sample."""
    parts = [split_coefficient(part)[1] for part in summands(test)]
    if not all(t.op in ("sin", "cos") and t.args[0].degree == 1 for t in parts):
        return False
    return not any(range_on(t.args[0], domain).magnitude().high.is_finite() for t in parts)


def at_kinks(goal: Sign) -> Iterator[Rule]:
    """As in |f(x) − f(y)| ≤ |x − y|: cases on the affine kinks first, after which the others may keep a sign."""
    term, domain = goal.term, goal.domain
    tests = [pieces.args[0] for t in subterms(term) if t.free and (pieces := as_branch(t))]
    if len(tests) > 3 or first_test(term, term.free, jumps_only=True) is not None:
        return
    if (plain := settled(term, domain)) is not term:
        yield Instance(replace(goal, term=plain))
        yield from [Summands((plain, term - plain))] if goal.relation in ORDERS and plain is not ZERO else []
        yield Cases(tests[0])
    elif affine := [test for test in tests if is_affine(test, test.free)]:
        yield Cases(affine[0])
    else:
        yield from by_sign_of(tests[0], goal)


def _at_the_diagonal(test: Term) -> Iterator[Rule]:
    x, y, *rest = sorted(test.free)
    with contextlib.suppress(SymgdError):
        yield from [Cases(var(x) - var(y))] if not rest and substitute(test, {x: var(y)}) is ZERO else []


def _at_a_zero(test: Term, domain: Domain) -> Iterator[Rule]:
    (name,) = test.free
    inner = replace(domain.span(name), low_open=True, high_open=True)
    if inner.bounded or all(t.op not in ("sin", "cos", "tan") for t in subterms(test)):
        zeros = solutions(test, name)
        for x in (ZERO, ONE):
            with contextlib.suppress(SymgdError):
                zeros += [x] if value_at(test, {name: x}) is ZERO else []
        yield from [Cases(var(name) - x) for x in zeros if contains(inner, x)][:1]


def at_zero_bases(goal: Sign) -> Iterator[Rule]:
    """Take out the points at which a power has no logarithm."""
    parts = subterms(goal.term, *(c.term for c in goal.domain.others))
    bases = (t.args[0] for t in parts if t.op == "pow" and t.args[0].free & goal.term.free and t.args[1].op != "num")
    bases = (base for base in bases if not evident(Condition(base, ">"), goal.domain))
    for base, zero in itertools.islice(((b, f) for b in bases for f in vanishing_factors(b, goal.domain)), 1):
        if len(base.free) > 1 and looks_true(Sign(base, ">", goal.domain)):
            yield Instance(replace(goal, domain=goal.domain.where(Condition(base, ">"))))
        else:
            yield Cases(zero, strict=True)


def into_intervals(goal: Sign, search: Search) -> Iterator[Rule]:
    """Turn algebraic conditions into bounds on single names, and equations into values."""
    domain = goal.domain
    plain = [c for c in domain.others if not c.when and not is_transcendental(c.term)]
    if not plain or len(domain.free) > 6:
        return
    for c in (c for c in plain if c.relation == "=="):
        for name in sorted(c.free, reverse=True):
            values = [Condition(var(name) - x, "==") for x in solutions(c.term, name)]
            if len(values) == 1 and values[0] not in domain.conditions:
                yield Instance(replace(goal, domain=domain.where(*values)))
                return
    if len(domain.free) > 3:
        return
    rest = [c for c in domain.others if c not in plain]
    algebraic = Domain(tuple(c for c in domain.conditions if c not in rest))
    plainer = simplified(search, algebraic)
    if (plainer := plainer.where(*_passed_on(plainer))).spans != domain.spans:
        yield Instance(replace(goal, domain=plainer.where(*rest)))
    elif len(domain.free) == 1:
        yield from _at_a_zero(plain[0].term, domain)


def _passed_on(domain: Domain) -> Iterator[Condition]:
    """The bounds that one name gets from another, where it has none: x < y ≤ 1 gives x < 1."""
    box = Domain(tuple(c for c in domain.conditions if c not in domain.others))
    for c in (c for c in domain.others if c.relation in ORDERS and is_affine(c.term, c.free)):
        for name in sorted(c.free):
            side, own = sign(constant_slope(c.term, name) or ZERO), domain.span(name)
            for reach in (span_of(edge, box) for edge in solutions(c.term, name)):
                end, known = (reach.low, own.low) if side == 1 else (reach.high, own.high)
                if side and end and not known:
                    yield Condition(side * (var(name) - end), c.relation)
