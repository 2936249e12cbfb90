"""Which rules to try for the sign of a term in one name.

Intervals never finish where the term touches zero, and seldom on a half-line. So the line is cut at the points of
contact, and near each of them, and far out, the derivative takes the term's place.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from flint import arb

from symgd.algebra.boxes import interior_point
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import holds
from symgd.algebra.rings import with_merged_exponentials
from symgd.algebra.tape import Tape
from symgd.core.atoms import conditions_of
from symgd.core.balls import ball, precision
from symgd.core.domain import Domain, Span
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, split_power, subterms, summands, var
from symgd.kernel.formulas.claims import Sign, is_affine
from symgd.kernel.formulas.signs import Cases, Divide, Monotone, Solver
from symgd.kernel.theorems import Rule
from symgd.search.closed_forms import exact_zeros
from symgd.search.effort import LIGHT, Search
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.signs.counterexamples import looks_true
from symgd.search.formulas.signs.covers import SignCover
from symgd.search.sampling import BITS, Sampler, approximately, contains

_REMOVABLE = ("log", "erf", "atan", "asin")
"""Functions that one differentiation removes."""
_STEPS = [ONE * 2**k for k in (*range(8), 10, 14, 20, 30, 50, 80, 110)]


class _Graph:
    """A term and its slope at samples from left to right."""

    def __init__(self, goal: Sign, search: Search) -> None:
        (self.name,) = goal.term.free
        self.span = span = goal.domain.span(self.name)
        self.slope = derivative(goal.term, self.name)
        self._tape = Tape([goal.term, self.slope], [self.name])
        sampler = Sampler([goal.term], Domain(span.conditions(self.name)))
        self._marks = [
            *sampler.coordinates(self.name),
            *(hint[self.name] for hint in search.hints[-6:] if self.name in hint),
        ]
        ends = [end for end in (span.low, span.high) if end is not None] or [ZERO]
        width = ends[-1] - ends[0] if span.bounded else ONE * 4
        near = [end + side * width / step for end in ends for side in (1, -1) for step in _STEPS]
        far = [end + side * step for end in ends for side in (1, -1) for step in _STEPS]
        even = [ends[0] + side * width * k / 16 for side in (1, -1) for k in range(1, 16)]
        inner = Span(span.low, span.high, True, True)
        values = [x for x in dict.fromkeys([*self._marks, *near, *far, *even]) if contains(inner, x)]
        self.samples = [(x, *self.at(x)) for x in sorted(values, key=lambda x: approximately(x).mid())]

    def at(self, x: Term) -> tuple[arb, arb]:
        with precision(BITS):
            value, slope = self._tape([approximately(x)])
        return value, slope

    def is_delicate(self, end: Term | None) -> bool:
        return end is None or not self.at(end)[0] > 0

    def contact(self) -> Term | None:
        """An interior point at which the term seems to touch zero."""
        # Far out, a value may only be lost to rounding; a true zero has positive values on both sides.
        positive = [i for i, (_, value, _) in enumerate(self.samples) if value > 0]
        for x, value, slope in self.samples[positive[0] : positive[-1]] if positive else ():
            if x in self._marks and value.is_finite() and value.contains(0) and slope.contains(0):
                return x
        for (a, _, before), (b, _, after) in itertools.pairwise(s for s in self.samples if s[2] != 0):
            if before < 0 and after > 0 and (x := self._lowest(approximately(a), approximately(b))) is not None:
                return x
        return None

    def _lowest(self, left: arb, right: arb) -> Term | None:
        with precision(BITS):
            height = self._tape([left])[0].max(self._tape([right])[0])
            for _ in range(48):
                middle = ((left + right) / 2).mid()
                value, slope = self._tape([middle])
                left, right = (middle, right) if slope < 0 else (left, middle)
            if value > height * arb(2) ** -70:
                return None
        found = (point[self.name] for point in exact_zeros([self.slope], {self.name: middle}))
        return next((x for x in found if self.at(x)[0].contains(0)), None)

    def trend(self) -> int:
        """1 if the term seems to rise throughout, -1 if it falls, and otherwise 0."""
        rises, falls = any(s > 0 for _, _, s in self.samples), any(s < 0 for _, _, s in self.samples)
        return 0 if rises and falls else -1 if falls else 1

    def steady_until(self, side: int) -> Term | None:
        """A cut between the left (1) or right (-1) end and the nearest change in the slope's sign."""
        signed = [(x, slope > 0) for x, _, slope in self.samples[::side] if slope != 0]
        steady = [x for x, _ in itertools.takewhile(lambda sample: sample[1] == signed[0][1], signed)]
        rational = [x for x in steady if x.op == "num"] or steady
        return min(rational[-4:-1] or rational, key=lambda x: len(repr(x)), default=None)


def rules(goal: Sign, search: Search) -> Iterator[Rule]:
    graph, effort = _Graph(goal, search), search.effort
    x, span = var(graph.name), graph.span
    if goal.relation == "==":
        starts = [*_monotone(goal, graph, 1), *_monotone(goal, graph, -1)]
        if not span.bounded or span.low_open or span.high_open:
            inside = ZERO if contains(Span(span.low, span.high, True, True), ZERO) else interior_point(span)
            starts.append(Cases(x - inside))
        yield from search.descending(starts, (4, 6, 12))
        return
    if (contact := graph.contact()) is not None:
        yield Cases(x - contact)
        return
    delicate = [side for side, end in ((1, span.low), (-1, span.high)) if graph.is_delicate(end)]
    touching = any(
        end is not None and graph.at(end)[0].contains(0) and graph.at(end)[0].is_finite()
        for end in (span.low, span.high)
    )
    if not touching:
        size = max(60, sum(1 for _ in subterms(goal.term)))
        yield SignCover(2 + effort.boxes * (60 if delicate else 180) // size)
    if not delicate:
        if effort is not LIGHT:
            yield SignCover(effort.boxes, 512)
        return
    divided = goal.term in search.quotients
    if not divided and not touching and goal.term is not normal(goal.term, goal.domain):
        return
    if touching and not span.bounded and goal.term is not normal(goal.term, goal.domain):
        yield Cases(x - interior_point(span))
        return
    removal = None if divided else _removal(goal, graph)
    for rule in filter(None, [removal, None if divided or touching else _by_largest(goal, graph)]):
        if isinstance(rule, Divide):
            search.quotients.add(rule.quotient)
        yield rule
    if not touching and not divided:
        yield Solver(True, effort.solver, search.solver_seconds)
    if removal is not None and not touching:
        return
    trend = graph.trend()
    if trend:
        descent = _monotone(goal, graph, trend)
        yield from search.descending(descent, (3, 8, 70)) if _swells(goal.term) else descent
    other_end = span.high if delicate[0] > 0 else span.low
    if not trend and (cut := graph.steady_until(delicate[0])) is not None:
        yield Cases(x - cut)
    elif len(delicate) == 2 or (touching and other_end is not None and graph.at(other_end)[1].contains(0)):
        yield Cases(x - interior_point(span))


def _swells(term: Term) -> bool:
    """Whether it holds a root, or a wave or exponential of something not affine. No derivative is then any simpler."""
    roots = (t.op == "pow" and t.args[1].integer is None for t in subterms(term) if t.free)
    waves = (t.args[0] for t in subterms(term) if t.op in ("exp", "sin", "cos", "tan"))
    return any(roots) or not all(is_affine(u, u.free) for u in waves)


def _monotone(goal: Sign, graph: _Graph, side: int) -> Iterator[Rule]:
    start = graph.span.low if side > 0 else graph.span.high
    value = arb.nan() if start is None else graph.at(start)[0]
    is_defined = value.is_finite() or (start is not None and holds(conditions_of(goal.term), {graph.name: start}))
    if not is_defined and start is not None and contains(graph.span, start):
        yield Cases(var(graph.name) - start, strict=True)
    else:
        yield Monotone(graph.name, start, side, by_limit=not is_defined, rising=not value > 0)


def _removal(goal: Sign, graph: _Graph) -> Rule | None:
    """Divide by the factor of a logarithm or the like, so that the derivative is free of it."""
    parts, calls = summands(goal.term), [t for t in subterms(goal.term) if t.op in _REMOVABLE and t.free]
    powers = {p: next((k for base, k in map(split_power, factors(p)) if [base] == calls[-1:]), 0) for p in parts}
    top = max(powers.values())
    highest = add(*(part for part in parts if powers[part] == top))
    weight = add(*(part / calls[-1] ** top for part in summands(highest))) if top > 0 else ONE
    if not weight.free or len(parts) < 2:
        return None
    inner = Span(graph.span.low, graph.span.high, True, True)
    zeros = [x for x in solutions(normal(weight, goal.domain), graph.name) if contains(graph.span, x)]
    if zeros:
        inside = next((x for x in zeros if contains(inner, x)), None)
        return Cases(var(graph.name) - (inside or zeros[0]), strict=True)
    for side in (1, -1):
        if looks_true(replace(goal, term=side * weight, relation=">")):
            rest = _over(goal.term - highest, weight, calls, goal.domain)
            return Divide(side * weight, side * (calls[-1] ** top + rest))
    return None


def _over(term: Term, weight: Term, calls: list[Term], domain: Domain) -> Term:
    """The quotient, with the factor of each call simplified by itself, so that a constant one is seen to be so."""
    groups: dict[Term, Term] = {}
    for part in summands(term):
        call = next((factor for factor in factors(part) if factor in calls), ONE)
        groups[call] = groups.get(call, ZERO) + part / call
    return add(*(call * normal(factor / weight, domain) for call, factor in groups.items()))


def _by_largest(goal: Sign, graph: _Graph) -> Rule | None:
    """On a half-line, divide by the summand that is largest far out; the rest then shrink, which intervals can see."""
    parts = summands(goal.term)
    if (
        len(parts) < 2
        or (graph.span.low is None and graph.span.high is None)
        or graph.span.bounded
        or not graph.samples
    ):
        return None
    outward = [x for x, _, _ in graph.samples[:: -1 if graph.span.low is None else 1]]
    far = next((x for x in outward if abs(approximately(x - outward[0])) > 2**16), outward[-1])
    with precision(BITS):
        largest = max(parts, key=lambda part: ball(part, {graph.name: approximately(far)}).abs_lower())
    steady = mul(
        *(f for f in factors(largest) if f.free and f.op != "log" and range_on(f, goal.domain).satisfies("!="))
    )
    steady = steady if range_on(steady, goal.domain).satisfies(">") else -steady
    return Divide(steady, with_merged_exponentials(add(*(part / steady for part in parts)))) if steady.free else None
