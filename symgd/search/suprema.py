"""The largest curvature of a function: find where it is reached or approached, then prove that it is not exceeded."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from flint import arb

from symgd.calculus.derivatives import gradient
from symgd.calculus.jets import total_degree
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, num, subterms
from symgd.kernel.algebraic import standard
from symgd.kernel.bends import Bend
from symgd.kernel.eigenvalues import closed_eigenvalues
from symgd.kernel.goals import Proof, Rejected
from symgd.kernel.intervals import range_on
from symgd.kernel.limits import T
from symgd.kernel.normal import expanded, normal
from symgd.kernel.points import sign
from symgd.kernel.rings import Unwieldy
from symgd.kernel.verdicts import Curvature, Ends, Evidence
from symgd.search.bends import Surveyor
from symgd.search.climbing import climb, roundings
from symgd.search.closed_forms import exact_zeros
from symgd.search.counterexamples import peaks, with_hints
from symgd.search.domains import inside_point, simplified
from symgd.search.effort import EFFORTS, HEAVY, LIGHT, MEDIUM, Effort, Search
from symgd.search.phases import aligned
from symgd.search.sampling import BITS, Point, approximately, contains, is_moderate

_TIE = arb(2) ** -90
_NAMED = 160
"""The longest text of a value that counts as a closed form."""
_PLAIN = 16
"""The most subterms in a closed form that is worth more than one attempt at a proof."""


@dataclass(frozen=True)
class Estimate:
    """What is certified so far, and by what."""

    ends: Ends = Ends()  # noqa: RUF009
    evidence: Evidence | None = None
    proof: Proof | None = None


def supremum(
    search: Search,
    question: Curvature,
    most: Effort = HEAVY,
    report: Callable[[Estimate], None] = lambda estimate: None,
) -> Estimate:
    """Enclose the curvature, exactly if possible. `report` hears of each improvement."""
    hunt = _Hunt(search, question, report)
    with precision(BITS):
        hunt.run(most)
    return hunt.estimate


class _Hunt:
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

    def run(self, most: Effort) -> None:
        if self._kinks():
            return
        self._explore(list(itertools.islice(self.sampler.points(), 1 if self._is_constant() else None)), quick=True)
        if self._is_plain() and self._exactly(LIGHT):
            return
        if len(self.sampler.parts) > 60:  # What follows is slow, and may not end in time.
            self._loosely(LIGHT, steps=0)
        self._explore(list(self.sampler.points(thorough=True)), quick=False)
        for effort in EFFORTS[: EFFORTS.index(most) + 1]:
            for _ in range(3):
                before = self.best
                if self._closely(effort):
                    break
                # A failed proof shows where the function may curve more than we thought.
                for start in list(with_hints(self.sampler, self.search.hints))[:2]:
                    self._settle(*climb(self.surveyor.score, self.sampler, start))
                if not self.best > before + abs(before) * arb(2) ** -40:
                    break
            if self._is_tight():
                break
            if effort is not HEAVY:
                self._loosely(effort, steps=0 if effort is LIGHT else 4)
        self._exactly(MEDIUM if most is not LIGHT and self._is_plain() else LIGHT)

    def _is_constant(self) -> bool:
        return (
            total_degree(self.question.f, self.sampler.names) in (0, 1, 2)
            and self.question.f.free <= set(self.question.variables)
            and not self.domain.others
        )

    def _is_plain(self) -> bool:
        low = self.estimate.ends.low
        return not isinstance(low, Term) or sum(1 for _ in subterms(low)) <= _PLAIN

    def _is_short(self) -> bool:
        """Whether the lower end is a closed form that a tie cannot improve on."""
        return self.named and len(repr(self.estimate.ends.low)) <= 20

    def _is_tight(self) -> bool:
        high, room = self.estimate.ends.high, abs(self.best) * arb(2) ** -30
        return self.estimate.ends.closed or (isinstance(high, Term) and bool(approximately(high) - self.best <= room))

    def _update(self, estimate: Estimate) -> None:
        self.estimate = estimate
        self.report(estimate)

    def _offer(self, evidence: Evidence, named: bool) -> bool:
        """Raise the lower end to what the evidence shows, if that is higher."""
        value = self.surveyor.reached(evidence)
        size = arb(value) if isinstance(value, float) else arb.nan() if value is None else approximately(value)
        slack = abs(size) * _TIE if size.is_finite() else arb(0)
        if value is None or not (
            size > self.best + slack or (named and not self._is_short() and not size < self.best - slack)
        ):
            return False
        if isinstance(value, Term):
            value = shortest(value) if named else value
            named = named and len(repr(value)) <= (_NAMED if value.op != "root" else math.inf)
            if not named and not is_moderate(size):
                return False
            value = value if named else _rounded(size, Fraction(1, 10**18), -1)
        if self.named and not size > self.best + slack and len(repr(value)) >= len(repr(self.estimate.ends.low)):
            return False
        with contextlib.suppress(Rejected):
            ends = self.question.raised(self.estimate.ends, evidence, value)
            self.best, self.named = size.mid(), named
            self._update(replace(self.estimate, ends=ends, evidence=evidence))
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
        if self.estimate.ends.closed:
            return
        modest = [p for _, p in ranked if all(abs(x) < 10**4 for x in self.sampler.balls(p))]
        starts = [p for _, p in ranked[:1]] + ([] if quick else modest[:2] + peaks(self.sampler, points, score)[:4])
        for start in starts:
            self._settle(*climb(score, self.sampler, start, rounds=12 if quick else 40))
        for value, path in sorted(escapes, key=lambda escape: escape[0], reverse=True)[:4]:
            if not value < self.best - abs(self.best) / 50 and not (
                self._is_short() and abs(value - self.best) <= abs(self.best) * _TIE
            ):
                self._follow(path)
        if not quick and (found := aligned(self.surveyor)) is not None:
            self.ceiling, point = found
            self._certify(point, False)

    def _escapes(self, bases: list[Point]) -> list[tuple[arb, Point]]:
        """Paths, each with the last curvature that could be measured on it. Where that soars, it is followed at once."""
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
                if self._follow(path) and self.estimate.ends.closed:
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
        vectors = [vector for balls in self._stations(path) if (vector := self.surveyor.top(balls)[1])]
        directions = itertools.islice(self.surveyor.directions(vectors[-1]), 4) if vectors else ()
        gains = [self._offer(Bend(path, direction), True) for direction in directions if not self.estimate.ends.closed]
        return any(gains)

    def _settle(self, value: arb, point: Point) -> None:
        """Certify a local maximum, at exact coordinates if they can be found."""
        if self.estimate.ends.closed or not value.is_finite() or (value < self.best + abs(value) * _TIE and self.named):
            return
        if value < self.best - abs(value) * _TIE:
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
            and all(x is not ZERO for x in v)
            and (values := closed_eigenvalues(matrix, self.question.domain))
        ):
            return values[-1]
        return add(*(entry * v[i] * v[j] for i, row in enumerate(matrix) for j, entry in enumerate(row)))

    def _try(self, beta: Term, effort: Effort) -> bool:
        high = self.estimate.ends.high
        if isinstance(high, Term) and sign(high - beta) != 1:
            return high is beta
        proof = self.search.prove(self.question.at_most(beta), effort)
        if proof is not None:
            self._update(
                replace(self.estimate, ends=self.question.lowered(self.estimate.ends, beta, proof), proof=proof)
            )
        return proof is not None

    def _exactly(self, effort: Effort) -> bool:
        """Try to prove that the lower end is the answer."""
        low = self.estimate.ends.low
        return self.estimate.ends.closed or (self.named and isinstance(low, Term) and self._try(low, effort))

    def _closely(self, effort: Effort) -> bool:
        """Try the lower end where that is cheap, and numbers just above it. True if the enclosure is then tight."""
        low = self.estimate.ends.low
        if (
            self.estimate.ends.closed
            or not isinstance(low, Term)
            or (effort is LIGHT and self._is_plain() and self._exactly(effort))
        ):
            return self.estimate.ends.closed
        guess = None if self.named else self.ceiling or _round_number(self.best)
        margin = Fraction(1, 10**13 if len(self.sampler.names) == 1 else 5 * 10**9)
        near = [guess, _rounded(size, margin, 1) if is_moderate(size := approximately(low)) else None]
        # Far out there is no room for intervals, and algebra does better with the exact number.
        bounded = all(self.question.domain.span(name).bounded for name in self.sampler.names)
        order = [*near, low if self.named else None] if bounded else [low if self.named else None, *near]
        return any(self._try(beta, effort) and self._is_tight() for beta in order if beta is not None)

    def _loosely(self, effort: Effort, steps: int) -> None:
        """Any finite upper bound is worth having: it gives a safe step."""
        if self._is_tight():
            return
        rows = [[range_on(entry, self.question.domain) for entry in row] for row in self.surveyor.hessian]
        sums = [sum(e.high if i == j else e.magnitude().high for j, e in enumerate(row)) for i, row in enumerate(rows)]
        crude = [(self.best, Fraction(margin)) for margin in (1, 100)] if is_moderate(self.best) else []
        crude += [(max(arb(s).upper() for s in sums), Fraction(1, 100))] if sums and all(map(is_moderate, sums)) else []
        for beta in sorted((_rounded(value, margin, 1) for value, margin in crude), key=lambda beta: beta.value):
            if isinstance(self.estimate.ends.high, Term) or self._try(beta, effort):
                break
        for margin in (Fraction(1, 4), Fraction(1, 20), Fraction(1, 10**3), Fraction(1, 10**6))[:steps]:
            high = self.estimate.ends.high
            if not isinstance(high, Term) or not is_moderate(self.best):
                return
            if sign(high - (beta := _rounded(self.best, margin, 1))) == 1 and not self._try(beta, effort):
                return


def _round_number(value: arb) -> Term | None:
    """A short fraction at or barely above a value, which may be the supremum that it approaches."""
    near = itertools.islice(roundings(value), 16)
    return next((x for x in near if -abs(value) * _TIE <= approximately(x) - value <= abs(value) * arb(2) ** -34), None)


def _rounded(value: arb, margin: Fraction, side: int) -> Term:
    """A short decimal beyond `value` on that side, by between one and two times the relative margin."""
    exact = to_fraction(value.upper() if side > 0 else value.lower())
    room = abs(exact) * margin or margin**2
    unit = Fraction(10) ** math.floor((room.numerator.bit_length() - room.denominator.bit_length() - 1) * math.log10(2))
    return num(side * math.ceil((side * exact + room) / unit) * unit)


@lru_cache(maxsize=1024)
def shortest(constant: Term) -> Term:
    """The shortest form that algebra finds for a constant."""
    forms = [normal(constant), standard(constant), constant]
    with contextlib.suppress(SymgdError, Unwieldy):
        forms.append(expanded(constant))
    return min((form for form in forms if form is not None), key=lambda t: len(repr(t)))
