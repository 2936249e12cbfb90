"""An objective in floats, on arrays of points. It is NaN wherever the formula as written is undefined.

Balls check the floats at some points of each curve or surface, and replace them if they have cancelled.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import arb

from symgd.algebra.rings import total_degree
from symgd.algebra.tape import with_tails
from symgd.algebra.vectorised import applied
from symgd.calculus.active_pieces import ActivePiece
from symgd.calculus.landscape import Enclosures, Landscape
from symgd.core.balls import precision
from symgd.core.domain import Condition
from symgd.core.enclosures import enclosure
from symgd.core.errors import InputError
from symgd.core.terms import ONE, Term, compares, factors, split_power, subterms
from symgd.inputs.objective import Objective
from symgd.inputs.values import constant

Array: TypeAlias = Any
_CELLS = 500_000
"""The most pairs of a point and a row that are held at once."""
_PROBES, _BITS = 24, 1200
_BALL_WORK = 2_000_000
"""The most operations that a picture may take in balls."""
_FEWEST = 2000
"""The points that any call counts as, so that long data stays in floats."""


def to_float(value: Term) -> float:
    return float(enclosure(value).mid())


def parameter_values(objective: Objective, given: Mapping[Any, Any] | None) -> dict[str, Term]:
    """A number for each parameter, from a dict that may hold other names too."""
    named = {objective.vocabulary.find(str(name)): value for name, value in (given or {}).items()}
    if unset := [name for name in objective.parameters if name not in named]:
        raise InputError(f'a picture needs a number for {", ".join(unset)}; give it as in at={{"{unset[0]}": 1, ...}}')
    return {name: constant(named[name], f"the value of {name}") for name in objective.parameters}


class Sampled:
    """Points are arrays whose last axis runs over the variables."""

    def __init__(self, landscape: Landscape) -> None:
        if not landscape.variables:
            raise InputError("the formula has no variables, so there is nothing to draw")
        self.landscape, self.variables = landscape, landscape.variables
        self._whole = landscape.term + landscape.loss
        self._columns = {name: np.array(column.integers(), dtype=float) for name, column in landscape.columns}

    @staticmethod
    def of(objective: Objective, given: Mapping[Any, Any] | None = None) -> Sampled:
        values = parameter_values(objective, given)
        return Sampled(Landscape.of(objective.given(values), values))

    def affordable(self, points: int) -> int:
        """That many points, or fewer when each takes a pass over much data."""
        return max(min(points, 10**8 // (self.landscape.size * self.landscape.operations)), min(points, 300))

    def value(self, points: Array) -> Array:
        return self._checked([self._whole], points)[..., 0]

    def eigenvalues(self, points: Array) -> Array:
        """Of the Hessian, ascending along the last axis."""
        size = len(self.variables)
        piece = ActivePiece(self._whole, self.variables, 2)
        entries = self._checked([piece.partial(sorted((a, b))) for a in self.variables for b in self.variables], points)
        values = np.linalg.eigvalsh(np.nan_to_num(entries).reshape(*entries.shape[:-1], size, size))
        return np.where(np.isnan(entries).any(axis=-1, keepdims=True), np.nan, values)

    @property
    def is_quadratic(self) -> bool:
        return total_degree(self._whole, self.variables) in (0, 1, 2)

    def inside(self, points: Array) -> Array:
        """Whether each point is in the domain, `on` included."""
        return ~np.isnan(self.evaluate([ONE], points, self.landscape.on)[..., 0])

    def sides(self, points: Array) -> Array:
        """The signs of the terms whose zeros are holes in the domain. One that changes on a path marks a pole."""
        holes = [c.term for c in self.landscape.conditions if c.relation == "!=" and not c.when]
        bases = [split_power(part)[0] for hole in holes for part in factors(hole)]
        return np.sign(self.evaluate([ONE, *(base for base in bases if base.free <= set(self.variables))], points))

    def _checked(self, terms: Sequence[Term], points: Array) -> Array:
        floats, landscape = self.evaluate(terms, points), self.landscape
        flat = np.asarray(points, dtype=float).reshape(-1, len(self.variables))
        work = max(len(flat), _FEWEST) * landscape.size * len(list(subterms(*terms)))
        if not len(flat) or work > _BALL_WORK:
            return floats
        f = Enclosures(landscape)
        tape = f.tape(terms)

        def by_balls(point: Array) -> list[float]:
            at = list(map(arb, point.tolist()))
            balls = f.mean(tape, at) if f.meets(landscape.conditions, at) else [arb.nan()] * len(terms)
            return [
                float(y) * (not y.contains(0)) if abs(y) < 1e290 and y.rad() < 1e-9 * (1 + abs(y)) else np.nan
                for y in balls
            ]

        # The golden ratio spreads the probes over a grid without following its lines.
        probes = np.unique((np.arange(_PROBES) * 0.618034 % 1 * len(flat)).astype(int))
        with precision(_BITS):
            true, rough = np.array([by_balls(flat[k]) for k in probes]), floats.reshape(len(flat), -1)[probes]
            slack = np.where(true == 0, 1e-12 * np.nanmax(np.abs([0, *true.ravel()])), 1e-3 * np.abs(true))
            if (np.isnan(true) | (np.abs(rough - true) <= slack + 1e-300)).all():
                return floats
            return np.array(list(map(by_balls, flat))).reshape(floats.shape)

    def evaluate(self, terms: Sequence[Term], points: Array, also: Sequence[Condition] = ()) -> Array:
        """The mean over the rows of each term, along a new last axis."""
        points = np.asarray(points, dtype=float)
        flat, conditions = points.reshape(-1, points.shape[-1]), (*self.landscape.conditions, *also)
        terms, conditions = with_tails(terms), tuple(c.mapped(lambda term: with_tails([term])[0]) for c in conditions)
        parts = list(subterms(*terms, *(part.term for c in conditions for part in (*c.when, c))))
        constants = {part: to_float(part) for part in parts if not part.free}
        results, stride = np.empty((len(flat), len(terms))), max(_CELLS // self.landscape.size, 1)
        with np.errstate(all="ignore"):
            for first in range(0, len(flat), stride):
                block = flat[first : first + stride]
                names = {name: block[:, [k]] for k, name in enumerate(self.variables)} | self._columns
                known: dict[Term, Array] = dict(constants)
                for part in parts:
                    if part.free:
                        known[part] = names[part.value] if part.op == "var" else applied(part, known)
                defined = reduce(np.logical_and, (_meets(c, known) for c in conditions), np.full((len(block), 1), True))
                for k, term in enumerate(terms):
                    results[first : first + stride, k] = np.where(defined, known[term], np.nan).mean(axis=1)
        # Matplotlib overflows on numbers well short of the largest float.
        return np.where(abs(results) < 1e290, results, np.nan).reshape(*points.shape[:-1], len(terms))


def _meets(condition: Condition, known: Mapping[Term, Array]) -> Array:
    exempt = (np.logical_not(compares(known[guard.term], guard.relation)) for guard in condition.when)
    return reduce(np.logical_or, exempt, compares(known[condition.term], condition.relation))


def crossings(f: Sampled, points: Array) -> Array:
    """Along the first axis, whether there is a hole in the domain between each point and the next."""
    sides = f.sides(points)
    undefined = np.isnan(sides[..., 0])
    lone = undefined[1:] & ~undefined[:-1] & ~np.roll(undefined, -2, axis=0)[:-1]
    return lone | (np.abs(np.diff(sides, axis=0)) > 0).any(axis=-1)


def broken(f: Sampled, points: Array, xs: Array, ys: Array) -> tuple[Array, Array]:
    """A curve along `points` with a gap at every pole and jump, so that no line is drawn across one."""
    rises = np.abs(np.diff(ys))
    around = np.fmax(np.append(rises[1:], np.nan), np.append(np.nan, rises[:-1]))
    jumps = (rises > 20 * around) & (rises > 0.01 * np.nanmax(np.abs([0, *ys])))
    gaps = np.flatnonzero((jumps & f.landscape.kinked) | crossings(f, points))
    return np.insert(xs, gaps + 1, xs[gaps]), np.insert(ys, gaps + 1, np.nan)
