"""Looking for places where a function curves more than it may: at points, across kinks, and along paths."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from flint import arb, arb_mat

from symgd.algebra.derivatives import derivative, hessian
from symgd.algebra.intervals import down, evident
from symgd.algebra.limits import T
from symgd.algebra.normal import normal
from symgd.algebra.points import sign, value_at
from symgd.algebra.tape import Tape
from symgd.core.atoms import conditions_of
from symgd.core.balls import ball, to_fraction
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import ONE, PI, ZERO, Term, num, subterms
from symgd.kernel.formulas.bends import Bend, Chord, Corner, movable
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import Curvature, Evidence
from symgd.kernel.formulas.signs import solved_for
from symgd.kernel.theorems import End, Rejected
from symgd.search.climbing import climb, roundings, simplest
from symgd.search.formulas.convexity.definiteness import negative_direction
from symgd.search.formulas.convexity.ties import tied_paths
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.forms.renaming import own_form
from symgd.search.formulas.signs.counterexamples import looks_true, peaks, with_hints
from symgd.search.sampling import BITS, Point, Sampler, approximately, as_term, contains, is_moderate


def exceeds(question: Curvature, beta: Term, evidence: Evidence) -> bool:
    """Whether the kernel takes the evidence to show a curvature above β."""
    with contextlib.suppress(Rejected, SymgdError):
        value = question.at_least(evidence)
        return sign(value - value_at(beta, evidence.point)) == 1 if isinstance(value, Term) else value == math.inf
    return False


class Surveyor:
    """Measures the curvature of one function. Use it inside `precision(BITS)`."""

    def __init__(self, budget: Budget, question: Curvature, beta: Term = ZERO) -> None:
        self.budget, self.question, self.beta = budget, question, beta
        self.axes = movable(question.variables, question.domain)
        self.hessian = hessian(question.f, self.axes)
        self.sampler = Sampler([question.f, beta], question.domain, question.variables)
        self._tests = list(dict.fromkeys(p.args[0] for t in subterms(question.f) if t.free and (p := as_branch(t))))
        self._tape = Tape([beta, *(entry for row in self.hessian for entry in row), *self._tests], self.sampler.names)

    @cached_property
    def _values(self) -> Tape:
        return Tape([self.question.f, self.beta], self.sampler.names)

    def _excess(self, balls: Sequence[arb]) -> list[arb] | None:
        """The entries of ∇²f − βI; None on a kink, or where they are undefined."""
        self.budget.check()
        size = len(self.axes)
        beta, *values = self._tape(balls)
        entries = [entry - beta if k % (size + 1) == 0 else entry for k, entry in enumerate(values[: size * size])]
        on_kink = any(
            test.contains(0) and not t.free.isdisjoint(self.axes)
            for t, test in zip(self._tests, values[size * size :], strict=True)
        )
        return entries if size and not on_kink and all(entry.is_finite() for entry in entries) else None

    def top(self, balls: Sequence[arb]) -> tuple[arb, list[arb]]:
        """About λmax − β, from below, and its eigenvector."""
        entries, size = self._excess(balls), len(self.axes)
        if entries is None:
            return arb.neg_inf(), []
        if size == 1:
            return down(entries[0]), [arb(1)]
        if size == 2:
            a, b, _, d = (entry.mid() for entry in entries)
            root = ((a - d) * (a - d) + 4 * b * b).mid().sqrt()
            vector = [(a - d + root).mid(), 2 * b] if a >= d else [2 * b, (d - a + root).mid()]
            vector = [arb(1), arb(0)] if root.is_zero() else vector
        else:
            import numpy as np

            unit = max(entry.abs_upper() for entry in entries) or arb(1)
            floats = np.array([float(entry / unit) for entry in entries]).reshape(size, size)
            vector = list(map(arb, np.linalg.eigh(np.nan_to_num(floats))[1][:, -1].tolist()))
        column = arb_mat(size, 1, vector)
        form = (column.transpose() * arb_mat(size, size, entries) * column)[0, 0]
        return down(form / sum(v * v for v in vector)), vector

    def score(self, balls: Sequence[arb]) -> arb:
        return self.top(balls)[0]

    def reached(self, evidence: Evidence) -> End | None:
        """What the kernel makes of the evidence."""
        self.budget.check()
        with contextlib.suppress(Rejected):
            return self.question.at_least(evidence)
        return None

    def exceeds(self, evidence: Evidence) -> bool:
        self.budget.check()
        return exceeds(self.question, self.beta, evidence)

    def directions(self, vector: Sequence[arb]) -> Iterator[Point]:
        """Ever closer vectors of integers for a direction."""
        largest = max((v.mid() for v in vector), key=abs)
        ratios = [(v / largest).mid() for v in vector]
        seen = set()
        for scale in (1, 2, 3, 4, 5, 6, 10, 12, 100, 1000, 10**4, 10**6, 10**9, 10**16, 10**32, 10**64):
            whole = [round(to_fraction(r) * scale) if is_moderate(r) else 0 for r in ratios]
            shared = math.gcd(*whole) * (1 if next(w for w in whole if w) > 0 else -1)
            if (key := tuple(w // shared for w in whole)) not in seen:
                seen.add(key)
                yield {name: num(w) for name, w in zip(self.axes, key, strict=True)}

    def bend_at(self, point: Point) -> Bend | None:
        """A direction in which the curvature at the point seems to exceed β."""
        entries, size = self._excess(self.sampler.balls(point)), len(self.axes)
        vector = entries and negative_direction([-entry for entry in entries], size)
        if not entries or not vector:
            return None
        pairs = [
            [arb(i == a) + side * arb(i == b) for i in range(size)]
            for a, b in itertools.combinations(range(min(size, 6)), 2)
            for side in (1, -1)
        ]
        options = [next(self.directions(v)) for v in (vector, *pairs)] + list(self.directions(vector))
        for direction in options:
            v = [approximately(direction[name]) for name in self.axes]
            moved = [i for i in range(size) if not v[i].is_zero()]
            if sum(entries[i * size + j] * v[i] * v[j] for i in moved for j in moved) > 0:
                return Bend(point, direction)
        return None

    def witness(self, thorough: bool, hints: Iterable[Point] = ()) -> Evidence | None:
        """Evidence, in small numbers, that the curvature exceeds β."""

        def works(point: Point) -> bool:
            return (bend := self.bend_at(point)) is not None and self.exceeds(bend)

        points = list(self.sampler.points(thorough))
        hinted = list(with_hints(self.sampler, hints))
        found = next(filter(works, [*points, *hinted]), None)
        if found is None and (across := next(filter(self.exceeds, self._across_kinks(thorough)), None)) is not None:
            return across
        if found is None and any(entry.free for row in self.hessian for entry in row):
            ranked = sorted(points, key=lambda p: self.score(self.sampler.balls(p)), reverse=True)
            starts = [*hinted[:3], *ranked[:2], *peaks(self.sampler, points, self.score)] if thorough else ranked[:1]
            summits = (climb(self.score, self.sampler, start, rounds=40 if thorough else 8)[1] for start in starts)
            found = next(filter(works, summits if thorough or len(self.sampler.names) < 4 else ()), None)
        if found is not None:
            return self.bend_at(simplest(found, self.sampler, works))
        return (
            next(filter(self.exceeds, self._chords(points)), None) if thorough or self.question.domain.others else None
        )

    @cached_property
    def creases(self) -> list[tuple[Point, Point]]:
        """Points at which the function may have a kink, each with a direction across it."""
        edges = [c.term for c in conditions_of(self.question.f) if c.relation == ">=" and c.free]
        edges = [term for term in edges if not evident(Condition(term, ">"), Domain())]
        tests = [t for t in dict.fromkeys([*self._tests, *edges]) if not t.free.isdisjoint(self.axes)]
        tests = list(dict.fromkeys([*tests, *(normal(t) for t in tests if len(tests) < 8)]))
        bases = list(self.sampler.points()) if tests else []
        found = [
            (t, p)
            for t, p in self.sampler.zeros(
                tests, bases[:2] + bases[5:30:6] if len(self.sampler.names) > 1 else bases[:1]
            )
        ]
        found += [
            (t, p)
            for t in tests
            for p in bases
            if ball(t, dict(zip(self.sampler.names, self.sampler.balls(p), strict=True))).contains(0)
        ][:12]
        changing = [
            t for t in tests if not any(looks_true(Sign(side * t, ">=", self.question.domain)) for side in (1, -1))
        ]
        found += self._bisected([t for t in changing if t not in dict(found)], bases)
        pairs = {(tuple(p.values()), name): p for t, p in found for name in self.axes if name in t.free}
        creases = [(point, self._along(name)) for (_, name), point in pairs.items()]
        return [(p, direction) for raw, direction in creases[:80] if (p := self.sampler.completed(raw)) is not None]

    def _along(self, name: str) -> Point:
        """The direction that moves `name`, and with it the variables that equations tie to it."""
        direction = {name: ONE}
        for other in self.axes:
            forced = solved_for(other, self.question.domain)
            if other != name and forced is not None and name in forced.free and len(direction) == 1:
                direction[other] = substitute(forced, {name: 1}) - substitute(forced, {name: 0})
        return direction if not any(value.free for value in direction.values()) else {name: ONE}

    def _bisected(self, tests: list[Term], bases: list[Point]) -> Iterator[tuple[Term, Point]]:
        """Points very near the zeros of tests that could not be solved."""
        for test, name in ((t, name) for t in tests[:4] for name in sorted(t.free)[:1] if bases):
            at = dict(zip(self.sampler.names, self.sampler.balls(bases[0]), strict=True))
            xs = sorted(approximately(x).mid() for x in self.sampler.coordinates(name, True))
            signed = [(x, value > 0) for x in xs if (value := ball(test, at | {name: x})) != 0]
            for (a, side), (b, _) in itertools.islice(
                (pair for pair in itertools.pairwise(signed) if pair[0][1] != pair[1][1]), 4
            ):
                for _ in range(BITS - 40):
                    middle = ((a + b) / 2).mid()
                    a, b = (middle, b) if (ball(test, at | {name: middle}) > 0) == side else (a, middle)
                yield test, bases[0] | {name: as_term(a)}

    def _height(self, point: Point) -> arb:
        """f − β/2·‖x‖² at a point. On a jump, or the edge of a root's domain, only exact arithmetic finds it."""
        value, beta = self._values(self.sampler.balls(point))
        if not value.is_finite() or (self._tests and value.rad() > (1 + abs(value)) * arb(2) ** (40 - BITS)):
            with contextlib.suppress(SymgdError):
                value = approximately(value_at(self.question.f, point))
        return value - beta * sum(x * x for x in (approximately(point[name]) for name in self.axes)) / 2

    def _sag(self, chord: Chord) -> arb:
        self.budget.check()
        a, b = chord.ends()
        return self._height(a) + self._height(b) - 2 * self._height(dict(chord.point))

    def _across_kinks(self, thorough: bool) -> Iterator[Evidence]:
        corners = [Corner(point, direction, offset) for point, direction in self.creases for offset in (0, 1, -1)]
        wrong = [corner for corner in corners if self._sag(corner.chord(ONE / 2**130)) > 0][:12]
        for exponent in (0, 1, 2, 3, 6, 12, 20, 31, 33, 39, 45, 62):
            for corner in corners if thorough and exponent in (0, 2, 45, 62) else wrong:
                short = all(len(repr(x)) < 40 for x in corner.point.values())
                centre = corner.point if short else _shortened(dict(corner.point), exponent + 3)
                if self._sag(chord := replace(corner, point=centre).chord(ONE / 10**exponent)) > 0:
                    yield chord
        if self.question.smooth:
            yield from self.corners()

    def corners(self) -> Iterator[Corner]:
        """Creases at which the second differences seem to fall no faster than the step."""
        for (point, direction), offset in itertools.product(self.creases, (0, 1, -1)):
            corner = Corner(point, direction, offset)
            wide, narrow = (abs(self._sag(corner.chord(ONE / 2**k))) * 2**k for k in (120, 150))
            if narrow > wide / 2:
                yield corner

    def _chords(self, points: list[Point]) -> Iterator[Chord]:
        """Chords between samples, which need neither derivatives nor room around a point."""
        variables = self.question.variables
        for a, b in itertools.combinations(points[:18], 2):
            if all(a[name] is b[name] for name in a if name not in variables):
                middle = {name: (a[name] + b[name]) / 2 for name in a}
                if self._sag(chord := Chord(middle, {name: b[name] - middle[name] for name in variables})) > 0:
                    yield chord

    def paths(self, bases: Sequence[Point]) -> Iterator[Point]:
        """Ways to leave: to infinity, towards an end or a singular point, or by whole turns of an angle."""
        sampler, ways = self.sampler, {}
        for name in sampler.names[:8]:
            span = sampler.domain.span(name)
            form = own_form(self.question.f, name)
            forward = 1 if derivative(form, name).value > 0 else -1
            sides = (side for side, end in ((1, span.high), (-1, span.low)) if end is None)
            outward = [solutions(form, name, side * forward * T)[0] for side in sides]
            inward = [
                x + side / T
                for x in sampler.landmarks(name)[:6]
                for side in (1, -1)
                if contains(span, x + side * ONE / 2**60)
            ]
            ways[name] = outward + inward
        for base in bases:
            yield from (base | {name: way} for name in ways for way in ways[name])
            for angle in {t.args[0]: None for t in sampler.parts if t.op in ("sin", "cos")}:
                name = min(angle.free)
                line = substitute(angle, {other: x for other, x in base.items() if other != name})
                targets = (side * 2 * PI * T + k * PI / 2 for side in (1, -1) for k in range(4))
                yield from (base | {name: way} for target in targets for way in solutions(line, name, target)[:2])
            for point, direction in self.creases[:6]:
                yield from ({n: x + side * direction.get(n, ZERO) / T for n, x in point.items()} for side in (1, -1))
        if bases and len(ways) > 1:
            yield from tied_paths(self.question.f, self.axes, bases[0])
            choices = [[*options[:3], bases[0][name]] for name, options in ways.items()]
            yield from (
                bases[0] | dict(zip(ways, combination, strict=True))
                for combination in itertools.islice(itertools.product(*choices), 260)
            )


def _shortened(point: Point, digits: int) -> Point:
    return {
        name: next((r for r in roundings(approximately(x)) if abs(approximately(r - x)) < arb(10) ** -digits), x)
        for name, x in point.items()
    }
