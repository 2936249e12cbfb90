"""Which rules to try for a positive semidefinite matrix, and the numerical tests behind them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache

from flint import arb

from symgd.algebra.intervals import range_on
from symgd.algebra.points import sign
from symgd.algebra.rings import total_degree
from symgd.algebra.tape import Tape
from symgd.core.atoms import apply
from symgd.core.balls import precision
from symgd.core.domain import Domain, Span
from symgd.core.terms import ZERO, Term, add, subterms, summands, var
from symgd.kernel.formulas.cell_tests import is_definite
from symgd.kernel.formulas.claims import Matrix, Semidefinite, Sign, first_test
from symgd.kernel.formulas.semidefinite import Blocks, Dominant, Minors, Rational, Spectrum, blocks
from symgd.kernel.formulas.signs import Periodic
from symgd.kernel.theorems import Rejected, Rule, premises
from symgd.search.effort import HEAVY, LIGHT, MEDIUM, Search
from symgd.search.formulas.forms.periods import periods
from symgd.search.formulas.forms.renaming import span_of
from symgd.search.formulas.signs.counterexamples import looks_true, with_hints
from symgd.search.formulas.signs.covers import MatrixCover
from symgd.search.sampling import BITS, Point, Sampler


def negative_direction(entries: Sequence[arb], size: int) -> list[arb] | None:
    """A vector v with vᵀAv < 0 for the matrix with these entries, found by symmetric elimination."""
    if not all(entry.is_finite() for entry in entries):
        return None
    a = [list(entries[i * size : (i + 1) * size]) for i in range(size)]
    basis = {i: {i: arb(1)} for i in range(size)}
    left = list(range(size))
    while left:
        if (i := next((i for i in left if a[i][i] < 0), None)) is not None:
            return [basis[i].get(k, arb(0)) for k in range(size)]
        pivot = max(left, key=lambda i: a[i][i].mid())
        if not a[pivot][pivot] > 0:
            for i, j in itertools.combinations(left, 2):
                side = 1 if a[i][j] < 0 else -1
                if a[i][i] + a[j][j] + 2 * side * a[i][j] < 0:
                    return [basis[i].get(k, arb(0)) + side * basis[j].get(k, arb(0)) for k in range(size)]
            return None
        left.remove(pivot)
        linked = [i for i in left if not a[i][pivot].is_zero()]
        for i in linked:
            ratio = a[i][pivot] / a[pivot][pivot]
            for j in linked:
                a[i][j] -= ratio * a[pivot][j]
            for k, component in basis[pivot].items():
                basis[i][k] = basis[i].get(k, 0) - ratio * component
    return None


@lru_cache(maxsize=4096)
def looks_semidefinite(goal: Semidefinite) -> bool:
    entries = [entry for row in goal.matrix for entry in row]
    if len(goal.matrix) > 12 and not any(entry.free for entry in entries):
        return True
    sampler = Sampler(entries, goal.domain)
    tape = Tape(entries, sampler.names)
    with precision(BITS):
        points = itertools.islice(sampler.points(), 60 if any(entry.free for entry in entries) else 1)
        return all(negative_direction(tape(sampler.balls(p)), len(goal.matrix)) is None for p in points)


def has_room(matrix: Matrix, domain: Domain, hints: list[Point]) -> bool:
    """Whether the matrix has no kinks and is strictly definite wherever we look, which intervals need."""
    upper = [entry for i, row in enumerate(matrix) for entry in row[i:]]
    closed = (c for name, span in domain.spans.items() for c in Span(span.low, span.high).conditions(name))
    sampler = Sampler(upper, Domain((*closed, *domain.others)))
    tape = Tape(upper, sampler.names)
    with precision(BITS):
        values = (tape(sampler.balls(p)) for p in (*with_hints(sampler, hints), *sampler.points()))
        return not any(first_test(e, sampler.names) for e in upper) and all(is_definite(v, len(matrix)) for v in values)


def rules(goal: Semidefinite, search: Search) -> Iterator[Rule]:
    matrix, size = goal.matrix, len(goal.matrix)
    entries = [entry for row in matrix for entry in row]
    if size and all(entry.op == "num" for entry in entries):
        yield Rational()
    elif len(blocks(matrix)) != 1:
        yield Blocks()
    elif size == 1:
        yield Minors()
    else:
        if not any(entry.free for entry in entries):
            yield from [Rational()] * (size > 3)
            yield Spectrum(add(*(part for part in summands(matrix[0][0]) if part.op != "num")))
        # A function of the distance from a point has invariants that depend on that distance alone.
        radial = any(
            t.op != "mul" and any(total_degree(a, sorted(a.free)) == 2 and len(a.free) == size for a in t.args[:1])
            for t in subterms(*entries)
            if t.op != "add"
        )
        names = frozenset().union(*(entry.free for entry in entries))
        bounded = all(goal.domain.span(name).bounded for name in names)
        polynomial = all(total_degree(entry, sorted(names)) is not None for entry in entries)
        roomy = bool(names) and has_room(matrix, goal.domain, search.hints)
        if roomy and bounded and not (polynomial and search.effort is LIGHT):
            yield MatrixCover(search.effort.boxes * max(12, 1200 // sum(1 for _ in subterms(*entries))))
            if not polynomial and search.effort is not HEAVY:
                yield from _dominance(goal, with_kinks=False)
                return
        if roomy:
            yield from itertools.islice(periods(entries, goal.domain), 1)
        if radial and size <= 6:
            yield Minors(summed=True)
        if roomy and not bounded:
            plane = len(names) == 2 and not polynomial and search.effort is not HEAVY
            yield MatrixCover(search.effort.boxes * ((200 if search.effort is LIGHT else 40) if plane else 6))
        if size > 2:
            yield from _dominance(goal, with_kinks=search.effort is HEAVY)
        if size <= 6:
            yield from (Minors(leading=True), Minors())
        if size == 2:
            yield from _dominance(goal, with_kinks=search.effort is not LIGHT)


def by_boxes(search: Search, goal: Semidefinite, work: int) -> bool:
    """Whether a cover alone gives the search this theorem, on a bounded box. One period of it is enough."""
    entries = [entry for row in goal.matrix for entry in row]
    rules: list[Rule] = [rule for rule in periods(entries, Domain()) if _repeats(entries, goal.domain, rule)]
    try:
        if rules and not by_boxes(search, premises(goal, rules[0])[0], work):  # type: ignore[arg-type]
            return False
        theorem = search.by(goal, rules[0] if rules else MatrixCover(work).rule(goal), MEDIUM)
    except Rejected as rejection:
        search.hints += [dict(rejection.near)] if rejection.near else []
        return False
    search.learn(*filter(None, [theorem]))
    return theorem is not None


def _repeats(entries: list[Term], domain: Domain, rule: Periodic) -> bool:
    """Whether the name's span is longer than the period, and the name stands only in angles."""
    span, waves = domain.span(rule.name), ("sin", "cos", "tan")
    is_long = span.low is not None and span.high is not None and sign(span.high - span.low - rule.period) == 1
    return is_long and var(rule.name) not in subterms(*entries, leaves=waves)


def _dominance(goal: Semidefinite, with_kinks: bool) -> Iterator[Rule]:
    def signed(entry: Term) -> Term:
        side = next((side for side in (1, -1) if looks_true(Sign(side * entry, ">=", goal.domain))), 0)
        return side * entry if side else apply("abs", entry)

    def ceiling(entry: Term) -> Term:
        bounded = range_on(entry, goal.domain).bounded and entry.free
        return (span_of(apply("abs", entry), goal.domain).high if bounded else None) or signed(entry)

    for size in (ceiling, signed):
        rows = enumerate(goal.matrix)
        sizes = tuple(tuple(ZERO if i == j or e is ZERO else size(e) for j, e in enumerate(row)) for i, row in rows)
        if with_kinks or all(entry.op != "abs" for row in sizes for entry in row):
            yield Dominant(sizes)
