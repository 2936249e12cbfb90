"""The lower end of a curvature: where it is reached or approached, and in what closed form."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from symgd.algebra.derivatives import gradient
from symgd.algebra.limits import T
from symgd.algebra.rings import total_degree
from symgd.algebra.shortening import shortest
from symgd.core.balls import ball
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, subterms, summands
from symgd.kernel.formulas.bends import Bend
from symgd.kernel.formulas.curvature import Curvature, Evidence
from symgd.kernel.theorems import End
from symgd.search.climbing import beyond, climb, roundings
from symgd.search.closed_forms import exact_zeros
from symgd.search.effort import Search
from symgd.search.formulas.constants.eigenvalues import closed_eigenvalues
from symgd.search.formulas.constants.phases import aligned
from symgd.search.formulas.convexity.witnesses import Surveyor
from symgd.search.formulas.domains import inside_point, simplified
from symgd.search.formulas.forms.crossings import is_tangled
from symgd.search.formulas.signs.counterexamples import peaks
from symgd.search.sampling import Point, approximately, contains, is_moderate

TIE = arb(2) ** -90
_NAMED = 160
"""The longest text of a value that counts as a closed form."""


@dataclass(frozen=True)
class Estimate:
    """`low <= curvature <= high`. The evidence reaches the one, and the search knows a theorem for the other."""

    low: End = -math.inf
    high: End = math.inf
    evidence: Evidence | None = None

    @property
    def closed(self) -> bool:
        return self.low == self.high

    def is_tight(self, bits: int = 30) -> bool:
        """Whether the ends agree to so many bits."""
        if not isinstance(self.low, Term) or not isinstance(self.high, Term):
            return self.closed
        return bool(approximately(self.high - self.low) <= abs(approximately(self.low)) * arb(2) ** -bits)


class Ascent:
    """Raises the lower end of `estimate` as it finds better evidence. Use it inside `precision(BITS)`."""

    def __init__(self, search: Search, question: Curvature, report: Callable[[Estimate], None]) -> None:
        self.search, self.question, self.report = search, question, report
        self.surveyor = Surveyor(search.budget, question)
        self.sampler = self.surveyor.sampler
        self.domain = simplified(search, question.domain)
        self.estimate = Estimate()
        self.best = arb.neg_inf()
        self.named = False
        """Whether the lower end may be the exact answer."""
        self.ceiling: Term | None = None

    def _is_constant(self) -> bool:
        return (
            total_degree(self.question.f, self.sampler.names) in (0, 1, 2)
            and self.question.f.free <= set(self.question.variables)
            and not self.domain.others
        )

    def _is_short(self) -> bool:
        """Whether the lower end is a closed form that a tie cannot improve on. A limit may improve on 2 + exp(-300)."""
        low = self.estimate.low
        if not self.named or len(repr(low)) > 20:
            return False
        return not (isinstance(low, Term) and any(abs(approximately(x)) < abs(self.best) * TIE for x in summands(low)))

    def _update(self, estimate: Estimate) -> None:
        self.estimate = estimate
        self.report(estimate)

    def _offer(self, evidence: Evidence, named: bool) -> bool:
        """Raise the lower end to what the evidence shows, if that is higher."""
        value = self.surveyor.reached(evidence)
        size = arb(value) if isinstance(value, float) else arb.nan() if value is None else approximately(value)
        slack = abs(size) * TIE if size.is_finite() else arb(0)
        if value is None or not (
            size > self.best + slack or (named and not self._is_short() and not size < self.best - slack)
        ):
            return False
        if isinstance(value, Term):
            value = shortest(value) if named else value
            named = named and len(repr(value)) <= (_NAMED if value.op != "root" else math.inf)
            if not named and not is_moderate(size):
                return False
            value = value if named else beyond(size, Fraction(1, 10**18), -1)
        if self.named and not size > self.best + slack and len(repr(value)) >= len(repr(self.estimate.low)):
            return False
        if self.question.reaches(evidence, value):
            self.best, self.named = size.mid(), named
            self._update(replace(self.estimate, low=value, evidence=evidence))
            if named and not any(x.free for x in evidence.point.values()):
                self.search.hints.append(dict(evidence.point))
            return True
        return False

    def _kinks(self) -> bool:
        for corner in itertools.islice(self.surveyor.corners(), 12):
            chord = corner.chord()
            for evidence in (chord, corner) if self.question.smooth else (chord,):
                if self.surveyor.reached(evidence) == math.inf:
                    return self._offer(evidence, True)
        return False

    def _explore(self, points: list[Point], quick: bool) -> None:
        score = self.surveyor.score
        ranked = sorted(((score(self.sampler.balls(p)), p) for p in points), key=lambda pair: pair[0], reverse=True)
        ranked = [(value, p) for value, p in ranked if value.is_finite()]
        if self._is_constant():
            for _, point in ranked:
                self._certify(point, True)
            return
        centre = self.sampler.centre()
        bases = [*([centre] if centre else points[:1]), *points[1:2], *(p for _, p in ranked[:1])]
        bases = bases if len(self.sampler.names) > 1 else bases[:1]
        escapes = self._escapes(bases if quick else [*bases[2:], *points[7:30:11]]) if quick or len(bases) > 1 else []
        if self.estimate.closed:
            return
        modest = [p for _, p in ranked if all(abs(x) < 10**4 for x in self.sampler.balls(p))]
        starts = [p for _, p in ranked[:1]] + ([] if quick else modest[:2] + peaks(self.sampler, points, score)[:4])
        for start in starts:
            self._settle(*climb(score, self.sampler, start, rounds=12 if quick else 40))
        for value, path in sorted(escapes, key=lambda escape: escape[0], reverse=True)[:4]:
            if not value < self.best - abs(self.best) / 50 and not (
                self._is_short() and abs(value - self.best) <= abs(self.best) * TIE
            ):
                self._follow(path)
        if not quick and (found := aligned(self.surveyor)) is not None:
            self.ceiling, point = found
            self._certify(point, False)

    def _escapes(self, bases: list[Point]) -> list[tuple[arb, Point]]:
        """Paths, each with the last curvature measured on it. Where that soars, the path is followed at once."""
        found, attempts = [], 10
        for path in {tuple(p.values()): p for p in self.surveyor.paths(bases)}.values():
            values = [value for value in map(self.surveyor.score, self._stations(path)) if value.is_finite()]
            if 0 < len(values) < 3:  # It overflows early, as exp(exp(x)) does.
                values[:0] = [
                    value for value in map(self.surveyor.score, self._stations(path, (1, 2))) if value.is_finite()
                ]
            while len(values) > 1 and values[-1] < values[-2] - abs(values[-2]) * 1000:  # Lost to rounding.
                values.pop()
            steps = [b - a for a, b in itertools.pairwise(values)]
            if attempts and len(steps) > 1 and steps[-1] > 0 and steps[-1] > steps[-2] / 2:
                attempts -= 1
                if self._follow(path) and self.estimate.closed:
                    break
            found += [(values[-1], path)] if values else []
        return found

    def _stations(self, path: Point, exponents: tuple[int, ...] = (3, 12, 40, 130)) -> Iterator[list[arb]]:
        for exponent in exponents:
            balls = [ball(path[name], {T.value: arb(2) ** exponent}) for name in self.sampler.names]
            spans = map(self.sampler.domain.span, self.sampler.names)
            outside = any(
                (s.low and x < approximately(s.low)) or (s.high and x > approximately(s.high))
                for s, x in zip(spans, balls, strict=True)
            )
            if all(x.is_finite() for x in balls) and not outside and self.sampler.admits(balls):
                yield balls

    def _follow(self, path: Point) -> bool:
        tops = [top for balls in self._stations(path) if (top := self.surveyor.top(balls))[1]]
        if not tops:
            return False
        value, vector = tops[-1]
        directions = itertools.islice(self.surveyor.directions(vector), 4)
        gains = [self._offer(Bend(path, direction), True) for direction in directions if not self.estimate.closed]
        if 1 < len(vector) <= 6 and value > self.best + abs(value) * arb(2) ** -60 * (1 if self.named else -1):
            # The eigenvector is no short vector of integers.
            *_, closest = self.surveyor.directions(vector)
            gains.append(self._offer(Bend(path), True) or self._offer(Bend(path, closest), False))
        return any(gains)

    def _settle(self, value: arb, point: Point) -> None:
        """Certify a local maximum, at exact coordinates if they can be found."""
        if self.estimate.closed or not value.is_finite() or (value < self.best + abs(value) * TIE and self.named):
            return
        if value < self.best - abs(value) * TIE:
            return
        for exact in self._exact_forms(value, point):
            if self._certify(exact, True):
                return
        self._certify(point, False)

    def _certify(self, point: Point, named: bool) -> bool:
        if named and self._offer(Bend(point), True):
            return True
        vector = self.surveyor.top(self.sampler.balls(point))[1]
        inside = inside_point(self.domain, self.question.variables) if self.domain.others else None
        # On a curved edge of the domain, the value is a limit from within.
        if (
            vector
            and inside
            and named
            and self._follow(point | {n: point[n] + (substitute(x, point) - point[n]) / T for n, x in inside})
        ):
            return True
        return bool(vector) and self._offer(Bend(point, list(self.surveyor.directions(vector))[-1]), False)

    def _exact_forms(self, value: arb, point: Point) -> Iterator[Point]:
        """Snap coordinates to simple values that lose nothing, and solve for the rest."""
        sampler, score, loose = self.sampler, self.surveyor.score, []
        floor = value - abs(value) * arb(2) ** -60
        for name in sampler.names:
            near = [
                x
                for x in itertools.islice(roundings(approximately(point[name])), 12)
                if contains(sampler.domain.span(name), x)
            ]
            options = (point | {name: x} for x in dict.fromkeys([*sampler.coordinates(name), *near]))
            found = next(
                (p for p in options if sampler.admits(sampler.balls(p)) and not score(sampler.balls(p)) < floor), None
            )
            loose += [name] if found is None else []
            point = found or point
        for name in loose[:-1]:  # The maximum may be reached on a whole curve.
            for x in sampler.landmarks(name)[:2]:
                if contains(sampler.domain.span(name), x) and name in loose:
                    height, moved = climb(
                        score, sampler, point | {name: x}, [n for n in sampler.names if n not in loose or n == name]
                    )
                    if not height < floor:
                        point, loose = moved, [n for n in loose if n != name]
        if not loose:
            yield point
        elif len(loose) <= 2:
            with contextlib.suppress(SymgdError):
                fixed = {name: x for name, x in point.items() if name not in loose}
                equations = gradient(substitute(self._top_term(point), fixed), loose)
                for found in exact_zeros(equations, {name: approximately(point[name]) for name in loose}):
                    yield point | found

    def _top_term(self, point: Point) -> Term:
        """λmax near the point, as a term."""
        matrix, surveyor = self.surveyor.hessian, self.surveyor
        vector = surveyor.top(self.sampler.balls(point))[1]
        v = list(
            next(itertools.islice(surveyor.directions(vector), 3, None), next(surveyor.directions(vector))).values()
        )
        if (
            len(matrix) == 2
            and not is_tangled(subterms(self.question.f), self.sampler.names)
            and all(x is not ZERO for x in v)
            and (values := closed_eigenvalues(matrix, self.question.domain))
        ):
            return values[-1]
        return add(*(entry * v[i] * v[j] for i, row in enumerate(matrix) for j, entry in enumerate(row)))
