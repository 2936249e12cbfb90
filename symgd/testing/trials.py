"""Trying a user's code at seeded points of the domain, and shrinking a point at which it fails.

The points come from a seed and not from Hypothesis, so that an assertion can stand inside a `@given` test.
"""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgd.core.balls import ball, precision, to_ball, to_fraction
from symgd.core.domain import Domain, Span
from symgd.core.errors import DomainError, InputError
from symgd.core.terms import Term
from symgd.kernel.descent.landscape import Enclosures, Landscape
from symgd.strategies.choices import Choices
from symgd.syntax.objective import as_objective
from symgd.syntax.values import constant, whole
from symgd.testing.outcomes import Inconclusive, Outcome

Point = tuple[Fraction, ...]
MAX_CASES = 10**6
_SCALES = (2, None, 1, 10, None, 3, Fraction(1, 20), 100)
"""How far from 0 a coordinate may lie. None is the whole of a bounded interval."""
_DRAWS_PER_CASE = 20
_SHRINKS = 300
_LISTED = 6


class Trials:
    def __init__(self, f: Any, variables: Any, parameters: Any, on: Any, points: Any, cases: int, seed: int) -> None:
        if inspect.isroutine(f) or isinstance(f, np.ufunc):
            raise InputError("give your own function first and the formula second")
        given = parameters if isinstance(parameters, Mapping) else {}
        self.objective = objective = as_objective(f, variables, list(given) if given else parameters, on)
        if not objective.variables:
            raise InputError("the formula has no variables; name them with variables=")
        values = {objective.vocabulary.find(str(k)) or str(k): constant(v, str(k)) for k, v in given.items()}
        if unset := [name for name in objective.parameters if name not in values]:
            raise InputError(f'code needs a number for {", ".join(unset)}, as in parameters={{"{unset[0]}": 1}}')
        self.f = Enclosures(Landscape.of(objective, values, by_rows=True))
        self.names = objective.variables
        self._cases, self._seed = whole(cases, "cases", 1, MAX_CASES), whole(seed, "seed", 0, 2**63)
        if points is not None and (isinstance(points, str | Mapping) or not isinstance(points, Iterable)):
            raise InputError(f"points must be a list of points, not {points!r}")
        self._given = None if points is None else list(map(self._read, points))
        if self._given == []:
            raise InputError("points is empty; list at least one, or leave it out")

    @property
    def forgiving(self) -> bool:
        """Whether an overflow far out is excused. It is not at points that the user chose, perhaps to provoke one."""
        return self._given is None

    def run(self, trial: Callable[[Point], Outcome], in_vain: str) -> None:
        """Raise at the first failure, and also if no trial was telling, for the reason `in_vain`."""
        __tracebackhide__ = True
        tried = told = 0
        for point in self._points():
            outcome = trial(point)
            if outcome.failure:
                outcome = self._shrunk(trial, point, outcome)
                raise AssertionError(outcome.failure) from outcome.cause
            tried, told = tried + 1, told + outcome.telling
        if not tried:
            raise Inconclusive("no point of the domain was found to try; narrow it with on=, or give points=")
        if not told:
            raise Inconclusive(f"at all {tried} points {in_vain}; choose other points with on= or points=")

    def place(self, point: Iterable[Any]) -> str:
        pairs = list(zip(self.names, point, strict=True))
        listed = [f"{name} = {shown(x)}" for name, x in pairs if x or len(pairs) <= _LISTED]
        return ", ".join(listed) + ", the rest 0" * (len(listed) < len(pairs)) if listed else "the origin"

    def holds(self, point: Sequence[Fraction], on: bool = True) -> bool | None:
        """Whether the formula is defined at the point, and with `on` whether that is where it was asked about."""
        landscape = self.f.landscape
        with precision(256):
            return self.f.meets(landscape.on * on + landscape.conditions, list(map(to_ball, point)))

    def _read(self, point: Any) -> Point:
        exact = self.objective.point(point)
        found = tuple(_near(exact[name]) for name in self.names)
        if self.holds(found) is False:
            raise DomainError(f"the point {self.place(found)} is outside the domain")
        return found

    def _points(self) -> Iterator[Point]:
        if self._given is not None:
            return iter(self._given)
        landscape, choices = self.f.landscape, Choices.seeded(self._seed)
        spans = list(map(Domain(landscape.on + landscape.conditions).span, self.names))
        scales = itertools.islice(itertools.cycle(_SCALES), _DRAWS_PER_CASE * self._cases)
        drawn = (tuple(_inside(choices, span, scale) for span in spans) for scale in scales)
        plain = [(Fraction(k),) * len(spans) for k in (1, 0)]
        return itertools.islice(filter(self.holds, itertools.chain([next(drawn)], plain, drawn)), self._cases)

    def _shrunk(self, trial: Callable[[Point], Outcome], point: Point, outcome: Outcome) -> Outcome:
        """Simplify one coordinate after another for as long as the failure stays."""
        attempts, before = 0, None
        while point != before:
            before = point
            for index in range(len(point)):
                for value in _simpler(point[index]):
                    candidate = (*point[:index], value, *point[index + 1 :])
                    if (attempts := attempts + 1) > _SHRINKS + 2 * len(point):
                        return outcome
                    if self.holds(candidate) and (found := trial(candidate)).failure:
                        point, outcome = candidate, found
                        break
        return outcome


def shown(value: Any) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def row(values: np.ndarray) -> str:
    """A short form of an array, on one line."""
    text = np.array2string(values + 0.0, separator=", ", threshold=16, formatter={"float_kind": "{:.9g}".format})
    return " ".join(text.split())


def _near(value: Term) -> Fraction:
    if value.rational is not None:
        return value.rational
    with precision(64):
        return to_fraction(ball(value).mid())


def _inside(choices: Choices, span: Span, scale: Fraction | int | None) -> Fraction:
    low, high = (None if end is None else _near(end) for end in (span.low, span.high))
    if scale is not None or not span.bounded:
        anchor = Fraction(low if low is not None and low > 0 else high if high is not None and high < 0 else 0)
        reach = scale or 5
        low = anchor - reach if low is None else max(low, anchor - reach)
        high = anchor + reach if high is None else min(high, anchor + reach)
    assert low is not None and high is not None
    grid = 1000
    while 0 < (high - low) * grid < 100:
        grid *= 10
    return choices.rational(low, high, (grid,)) if low <= high else low


def _simpler(value: Fraction) -> list[Fraction]:
    def cost(x: Fraction) -> tuple[int, Fraction, bool]:
        return x.denominator > 1 and len(shown(abs(x))), abs(x), x < 0

    options = [0, 1, -1, 2, -2, int(value / 2), int(value) - (value > 0) + (value < 0), int(value)]
    rounded = [round(value, digits) for digits in range(4)]
    return sorted({x for x in (*map(Fraction, options), *rounded) if cost(x) < cost(value)}, key=cost)
