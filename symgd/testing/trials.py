"""Trying a user's code at seeded points of the domain, and shrinking a point at which it fails.

The points come from a seed and not from Hypothesis, so that an assertion can stand inside a `@given` test.
"""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from symgd.calculus.landscape import Enclosures, Landscape
from symgd.core.balls import precision, to_ball
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.terms import num
from symgd.inputs.objective import as_objective
from symgd.inputs.values import constant, whole
from symgd.testing.outcomes import Inconclusive, Outcome
from symgd.testing.places import Places, Point, askew, near

MAX_CASES = 10**6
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
        self.names, self.parameters = objective.variables, values
        self._cases, self._seed = whole(cases, "cases", 1, MAX_CASES), whole(seed, "seed", 0, 2**63)
        if points is not None and (isinstance(points, str | Mapping) or not isinstance(points, Iterable)):
            raise InputError(f"points must be a list of points, not {points!r}")
        self._given = None if points is None else list(map(self._read, points))
        if self._given == []:
            raise InputError("points is empty; list at least one, or leave it out")

    def is_listed(self, point: Point) -> bool:
        """Whether the user asked for this point, and so expects a number there."""
        return self._given is not None and point in self._given

    def run(self, trial: Callable[[Point], Outcome], in_vain: str, grain: float) -> None:
        """Raise at the first failure, and also if no trial was telling, for the reason `in_vain`.

        `grain` is the relative error that the code is allowed in its input.
        """
        __tracebackhide__ = True
        tried = told = 0
        doubt = None
        for point in self._given or self._points(grain):
            outcome = trial(point)
            if outcome.failure:
                outcome = self._shrunk(trial, point, outcome, grain)
                raise AssertionError(outcome.failure) from outcome.cause
            tried, told, doubt = tried + 1, told + outcome.telling, doubt or outcome.doubt
        if doubt:
            raise Inconclusive(doubt)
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
        conditions = landscape.on * on + landscape.conditions
        with precision(256):
            found = self.f.meets(conditions, list(map(to_ball, point)))
        if found is None:  # On the boundary.
            with suppress(Undecided, LimitError):
                return landscape.exactly_meets(conditions, list(map(num, point)))
        return found

    def _admits(self, point: Point, grain: float) -> bool:
        """Whether a point is in the domain, and rounding cannot take it to where the formula is undefined."""
        if not self.holds(point):
            return False
        if not self.f.landscape.conditions:
            return True
        steps = [Fraction(4 * grain * h) * abs(x) for x, h in zip(point, askew(len(point)), strict=True)]
        beside = ([x + side * step for x, step in zip(point, steps, strict=True)] for side in (1, -1))
        return all(self.holds(moved, on=False) for moved in beside)

    def _read(self, point: Any) -> Point:
        exact = self.objective.point(point)
        found = tuple(near(exact[name]) for name in self.names)
        if self.holds(found) is False:
            raise DomainError(f"the point {self.place(found)} is outside the domain")
        return found

    def _points(self, grain: float) -> Iterator[Point]:
        """The chosen points take the place of up to half of the drawn ones."""
        places, admits = Places(self.f, self._seed), partial(self._admits, grain=grain)
        drawn = itertools.islice(places.drawn(), _DRAWS_PER_CASE * self._cases)
        plain = [(Fraction(k),) * len(self.names) for k in (1, 0)]
        ordinary = filter(admits, itertools.chain([next(drawn)], plain, drawn))
        first = list(itertools.islice(ordinary, min(self._cases, max(3, self._cases // 2))))
        yield from first
        chosen = [*places.corners(), *places.seams(self._cases // 4, max(grain**0.5, 1e-7))]
        chosen += places.minimiser(first[0]) if first else []
        chosen = [point for point in dict.fromkeys(chosen) if point not in first and admits(point)]
        yield from itertools.islice(ordinary, max(0, self._cases - len(first) - len(chosen)))
        yield from chosen

    def _shrunk(self, trial: Callable[[Point], Outcome], point: Point, outcome: Outcome, grain: float) -> Outcome:
        """Simplify one coordinate after another for as long as the failure stays."""
        attempts, before = 0, None
        while point != before:
            before = point
            for index in range(len(point)):
                for value in _simpler(point[index]):
                    candidate = (*point[:index], value, *point[index + 1 :])
                    if (attempts := attempts + 1) > _SHRINKS + 2 * len(point):
                        return outcome
                    if self._admits(candidate, grain) and (found := trial(candidate)).failure:
                        point, outcome = candidate, found
                        break
        return outcome


def shown(value: Any) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def row(values: np.ndarray) -> str:
    """A short form of an array, on one line."""
    text = np.array2string(values + 0.0, separator=", ", threshold=16, formatter={"float_kind": "{:.9g}".format})
    return " ".join(text.split())


def _simpler(value: Fraction) -> list[Fraction]:
    def cost(x: Fraction) -> tuple[int, Fraction, bool]:
        return x.denominator > 1 and len(shown(abs(x))), abs(x), x < 0

    options = [0, 1, -1, 2, -2, int(value / 2), int(value) - (value > 0) + (value < 0), int(value)]
    rounded = [round(value, digits) for digits in range(4)]
    return sorted({x for x in (*map(Fraction, options), *rounded) if cost(x) < cost(value)}, key=cost)
