"""Where to look: exact points of a domain, the simplest and the most suspicious first."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeAlias

from flint import arb

from symgd.algebra.boxes import interior_point
from symgd.algebra.rings import total_degree
from symgd.algebra.tape import Tape, satisfied
from symgd.core.atoms import ATOMS
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import SymgdError
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ONE, PI, ZERO, Term, natural, num, subterms, var
from symgd.kernel.formulas.signs import solved_for
from symgd.search.formulas.forms.crossings import crossings
from symgd.search.formulas.forms.isolating import solutions

Point: TypeAlias = dict[str, Term]
BITS = 320
"""The precision at which the search evaluates; callers of `Sampler` work inside `precision(BITS)`."""
_SIMPLE = [num(Fraction(t)) for t in "0 1 -1 2 -2 1/2 -1/2 3 -3 5 -5 10 -10 3/2 -3/2 1/4 -1/4 4 -4 1/10 -1/10".split()]  # noqa: SIM905
_HUGE, _TINY = arb(2) ** 3000, arb(2) ** -3000
_EXPONENTS = [*range(1, 13), 14, 16, 18, 20, 25, 30, 32, 36, 40, 50, 62]
_LADDER = [
    num(m * Fraction(10) ** (side * k)) for k in _EXPONENTS for side in (1, -1) for m in ((1, 3) if k < 9 else (1,))
]


@lru_cache(maxsize=100_000)
def approximately(constant: Term) -> arb:
    with precision(BITS):
        return ball(constant)


def as_term(value: arb) -> Term:
    return num(to_fraction(value.mid()))


def is_moderate(value: arb) -> bool:
    """Whether a number can be written down exactly at a reasonable length."""
    return value.is_finite() and abs(value) < _HUGE and not 0 < abs(value.mid()) < _TINY


def contains(span: Span, value: Term) -> bool:
    x = approximately(value)
    return (
        is_moderate(x)
        and (span.low is None or (not span.low_open if value is span.low else x > approximately(span.low)))
        and (span.high is None or (not span.high_open if value is span.high else x < approximately(span.high)))
    )


@lru_cache(maxsize=10_000)
def _marks(term: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """For one operation in one name: where something happens, and points that show on what scale."""
    (name,) = term.free
    if (pieces := as_branch(term)) is not None:
        return tuple(solutions(pieces.args[0], name)), ()
    if term.op == "add":
        return tuple(solutions(term, name)) if len(term.args) < 14 else (), ()
    if term.op not in ATOMS:
        return (), ()
    turning = term.op in ("sin", "cos", "tan")
    targets = [k * PI / 2 for k in (1, -1, 2, -2, 3, -3, 4)] if turning else [ONE, -ONE, 3 * ONE, -3 * ONE]
    return tuple(solutions(term.args[0], name)), tuple(x for t in targets for x in solutions(term.args[0], name, t))


class Sampler:
    """Points of `domain` at which `terms` may do something. The same input always gives the same points."""

    def __init__(self, terms: Sequence[Term], domain: Domain, names: Sequence[str] = ()) -> None:
        self.domain = domain
        self.names = sorted(domain.free.union(names, *(t.free for t in terms)), key=natural)
        self._others = domain.others
        self._tests = list(dict.fromkeys(part.term for c in self._others for part in (c, *c.when)))
        self._tape = Tape(self._tests, self.names)
        self.parts = [t for t in subterms(*terms, *self._tests) if t.free][:600]
        self._forced = self._equations()
        self._coordinates: dict[tuple[str, bool], list[Term]] = {}

    def _equations(self) -> Point:
        forced: Point = {}
        for name in self.names:
            value = solved_for(name, Domain(self._others))
            if value is not None and value.free.isdisjoint(forced) and not any(name in v.free for v in forced.values()):
                forced[name] = value
        return forced

    def balls(self, point: Point) -> list[arb]:
        return [approximately(point[name]) for name in self.names]

    def admits(self, values: Sequence[arb]) -> bool:
        """Whether a point of the box seems to meet the domain's other conditions."""
        if not self._others:
            return True
        known = dict(zip(self._tests, self._tape(values), strict=True))

        def holds(c: Condition) -> bool:
            found = satisfied(known[c.term], c.relation)
            return known[c.term].is_finite() and c.relation in (">=", "==") if found is None else found

        return all(holds(c) or not all(map(holds, c.when)) for c in self._others)

    def landmarks(self, name: str) -> list[Term]:
        """The ends of the name's span, and the values within its closure at which a part of the formula vanishes."""
        return self._landmarks[name][0]

    def centre(self) -> Point | None:
        """The point at which the formula's own arguments vanish, as far as the box allows."""
        options = {name: [*self.landmarks(name), *self.coordinates(name)] for name in self.names}
        inner = {name: Span(self.domain.span(name).low, self.domain.span(name).high, True, True) for name in self.names}
        if not all(options.values()):
            return None
        return self.completed({n: next((x for x in xs if contains(inner[n], x)), xs[0]) for n, xs in options.items()})

    @cached_property
    def _landmarks(self) -> dict[str, tuple[list[Term], list[Term]]]:
        found = {}
        for name in self.names:
            span = self.domain.span(name)
            marks = [_marks(t) for t in self.parts if t.free == {name}]
            main = [span.low, span.high, *(x for zeros, _ in marks for x in zeros), ZERO]
            closure = Span(span.low, span.high)
            kept = [x for x in dict.fromkeys(main) if x is not None and contains(closure, x)]
            found[name] = kept[:24], [x for _, scales in marks for x in scales][:40]
        return found

    def coordinates(self, name: str, thorough: bool = False) -> list[Term]:
        if (name, thorough) not in self._coordinates:
            self._coordinates[name, thorough] = self._values(name, thorough)
        return list(self._coordinates[name, thorough])

    def _values(self, name: str, thorough: bool) -> list[Term]:
        span, (marks, scales) = self.domain.span(name), self._landmarks[name]
        ordered = sorted(marks, key=lambda x: approximately(x).mid())
        between = [interior_point(Span(a, b)) for a, b in itertools.pairwise(ordered)]
        values = [*_SIMPLE[:5], *marks, *between, *_SIMPLE[5:], interior_point(span), *scales]
        values += [mark + step for mark in marks[:4] for step in _SIMPLE[1:7]]
        if thorough:
            cuts = [ordered[0] - 8, *ordered, ordered[-1] + 8] if ordered else []
            values += [a + (b - a) * Fraction(k, 32) for a, b in itertools.pairwise(cuts[:10]) for k in range(1, 32)]
            values += [mark + side * step for step in _LADDER for mark in marks[:8] for side in (1, -1)]
        barred = {kind.kind for kind in self.domain.kinds if kind.subject is var(name) and not kind.wanted}
        if barred & {"rational", "algebraic"}:
            values = [x + PI / k for k in (4, 1000, -1000) for x in values]
        return [x for x in dict.fromkeys(values) if contains(span, x)]

    def points(self, thorough: bool = False) -> Iterator[Point]:
        """A few dozen points, or up to a few thousand."""
        seen = set()
        for raw in self._candidates(thorough):
            point = self.completed(raw)
            if point is not None and (key := tuple(point.values())) not in seen:
                seen.add(key)
                if self.admits(self.balls(point)):
                    yield point

    def completed(self, raw: Point) -> Point | None:
        """The point with the coordinates that equations force, if it is then in the box."""
        try:
            point = raw | {name: substitute(value, raw) for name, value in self._forced.items()}
        except SymgdError:
            return None
        return point if all(contains(self.domain.span(name), point[name]) for name in self._forced) else None

    def _candidates(self, thorough: bool) -> Iterator[Point]:
        names, draw = self.names, random.Random(0)
        few = [self.coordinates(name) for name in names]
        if not all(few):
            return
        if len(names) < 2:
            yield from ({name: x} for name in names for x in self.coordinates(name, thorough))
            yield from [] if names else [{}]
            return
        for ranks in itertools.islice(_by_total(len(names)), 150 if thorough else 24):
            yield {name: values[rank % len(values)] for name, values, rank in zip(names, few, ranks, strict=True)}
        bases = [{name: draw.choice(values[:16]) for name, values in zip(names, few, strict=True)} for _ in range(16)]
        yield from bases
        yield from itertools.islice(
            filter(self._in_box, self._on_ridges(bases[0] | (self.centre() or {}))), 150 if thorough else 8
        )
        if (centre := self.centre()) is not None:
            yield centre
            scales = {
                name: [x for x in self._landmarks[name][1][:2] if contains(self.domain.span(name), x)]
                for name in names[:6]
            }
            yield from (centre | {name: x} for name, values in scales.items() for x in values)
        ends = [
            [x for x in (self.domain.span(n).low, self.domain.span(n).high) if x in v] or v[:1]
            for n, v in zip(names, few, strict=True)
        ]
        for corner in itertools.islice(itertools.product(*ends), 128 if thorough else 16):
            yield dict(zip(names, corner, strict=True))
        if not thorough:
            return
        yield from filter(self._in_box, itertools.islice(crossings(self.parts, names), 120) if len(names) < 4 else ())
        first = {name: values[0] for name, values in zip(names, few, strict=True)}
        marked = [self.landmarks(name)[:5] or values[:1] for name, values in zip(names, few, strict=True)]
        centres = [dict(zip(names, c, strict=True)) for c in itertools.islice(itertools.product(*marked), 40)]
        yield from filter(self._in_box, centres)
        for _, point in itertools.islice(
            self.zeros([t for t in self.parts if t.op == "add" and len(t.free) > 1], [first, *bases[:2]]), 120
        ):
            yield point
        many = [self.coordinates(name, True) for name in names[:12]] + few[12:]
        for name, values in zip(names[:6], many, strict=False):
            yield from (
                base | {name: x} for base in (first, bases[0]) for x in values[:: 1 + len(values) * len(names) // 500]
            )
        for centre, step in itertools.product(centres[:6], _LADDER[::3]):
            for _ in range(3):
                yield from filter(self._in_box, [{n: centre[n] + step * draw.choice(_SIMPLE[:7]) for n in names}])
        for turn in range(600):
            yield {n: draw.choice(v if turn % 3 == 0 else v[:110]) for n, v in zip(names, many, strict=True)}

    def _on_ridges(self, base: Point) -> Iterator[Point]:
        """Points at which several affine arguments, such as x + y and x − 2y, take notable values at once."""
        solved: Point = {}
        targets: dict[str, list[Term]] = {}
        for t in self.parts:
            u = t.args[0] if t.args and t.op not in ("add", "mul") else ZERO
            if len(u.free) < 2 or total_degree(u, self.names) != 1 or len(targets) == 6:
                continue
            reduced, label = substitute(u, solved), f"value {len(targets)}"
            if (name := min(reduced.free.intersection(self.names), default=None)) is not None:
                for value in solutions(reduced, name, var(label)):
                    solved = {n: substitute(x, {name: value}) for n, x in solved.items()} | {name: value}
                    targets[label] = [k * (PI / 2 if t.op in ("sin", "cos") else ONE) for k in (0, 1, -1, 2)]
        for ranks in itertools.islice(_by_total(len(targets)), 200) if targets else ():
            if max(ranks) < 4:
                values = base | {label: options[k] for (label, options), k in zip(targets.items(), ranks, strict=True)}
                yield base | {name: substitute(x, values) for name, x in solved.items()}

    def _in_box(self, point: Point) -> bool:
        return all(contains(self.domain.span(name), value) for name, value in point.items())

    def zeros(self, terms: Sequence[Term], bases: Sequence[Point]) -> Iterator[tuple[Term, Point]]:
        """Points of the box at which a term may vanish, each one coordinate away from a base point."""
        for base, term in itertools.product(bases, terms):
            for name in sorted(term.free, key=natural)[:3]:
                try:
                    line = substitute(term, {other: x for other, x in base.items() if other != name})
                except SymgdError:
                    continue
                for value in solutions(line, name):
                    if contains(self.domain.span(name), value):
                        yield term, base | {name: value}


def _by_total(size: int) -> Iterator[tuple[int, ...]]:
    """All tuples of natural numbers, in order of their sum."""
    for total in itertools.count():
        for chosen in itertools.combinations_with_replacement(range(size), total):
            yield tuple(chosen.count(i) for i in range(size))
