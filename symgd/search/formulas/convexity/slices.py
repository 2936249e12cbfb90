"""Witnesses against convexity or smoothness in many variables, sought on a few lines, with no Hessian in symbols."""

from __future__ import annotations

import contextlib
import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from symgd.algebra.derivatives import hessian
from symgd.algebra.rings import total_degree
from symgd.algebra.tape import Tape
from symgd.core.balls import precision
from symgd.core.budget import Budget
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, natural, num, subterms, var
from symgd.kernel.formulas.bends import Bend, Chord, movable
from symgd.kernel.formulas.claims import first_test, substituted
from symgd.kernel.formulas.curvature import Curvature, Evidence
from symgd.kernel.formulas.signs import solved_for
from symgd.search.formulas.convexity.recognising import FEW
from symgd.search.formulas.convexity.witnesses import Surveyor, exceeds
from symgd.search.formulas.domains import inside_point, some_point
from symgd.search.formulas.forms.floats import affine_row, as_float
from symgd.search.formulas.forms.templates import coefficients, split_affine, template, weighted
from symgd.search.sampling import BITS, Point, contains

_SUSPECTS = 3
_KINKS = 8
_NOTABLE = (0, 1, -1, 2, -2, 0.5, -0.5, 1.5, -1.5, 3, -3, 0.1, -0.1, 5, -5)
"""Values of an affine form at which to look for the most curvature."""
_RADII = (0, 1, 4, 30, 1000)


class _Part(NamedTuple):
    """A summand in floats: `weight` times a function of `rows @ x + shifts`, with a tape for its Hessian."""

    weight: float
    tape: Tape
    rows: Any
    shifts: Any

    def bends(self, values: Sequence[float]) -> Any:
        entries = [float(entry) for entry in self.tape(list(map(arb, values)))]
        return self.weight * np.nan_to_num(entries, posinf=0, neginf=0).reshape(len(values), -1)


@lru_cache(maxsize=256)
def _tape(outer: Term, names: tuple[str, ...]) -> Tape:
    return Tape([entry for row in hessian(outer, names) for entry in row], names)


def _long_chord(line: Curvature, beta: Term, base: Point) -> Chord | None:
    """Where kinks are too many to look at one by one, a chord across many of them often shows the fault."""
    (name,), others = line.variables, {n: x for n, x in base.items() if n not in line.variables}
    tape = Tape([substitute(line.f - beta * var(name) ** 2 / 2, others)], [name])
    for step, centre in itertools.product((1, 4, 30), (0, 1, -1, 4, -4, 30, -30)):
        ends = centre - step, centre + step
        left, right, middle = (tape([arb(x)])[0] for x in (*ends, centre))
        if left + right > 2 * middle and all(contains(line.domain.span(name), num(x)) for x in ends):
            return Chord(others | {name: num(centre)}, {name: num(step)})
    return None


class Slicer:
    """Looks for more curvature than `beta`. `suspects` are the summands of f that may have it."""

    def __init__(self, budget: Budget, question: Curvature, beta: Term, suspects: Sequence[Term]) -> None:
        self.budget, self.question, self.beta, self.suspects = budget, question, beta, suspects
        self.axes = tuple(movable(question.variables, question.domain))
        names = tuple(sorted(question.f.free.union(beta.free, question.variables), key=natural))
        base = some_point(question.domain, names)
        self.base = base and base | dict(inside_point(question.domain, question.variables) or ())
        self.fixed = {name: x for name, x in (self.base or {}).items() if name not in self.axes}

    def witness(self) -> Evidence | None:
        if not self.base or not self.axes or any(x.free for x in self.base.values()):
            return None
        with precision(BITS), np.errstate(all="ignore"), contextlib.suppress(SymgdError):
            return next((e for e in self._candidates(self.base) if e and exceeds(self.question, self.beta, e)), None)
        return None

    def _candidates(self, base: Point) -> Iterator[Evidence | None]:
        f, moving = self.question.f, frozenset(self.axes)
        suspects = [part for part in self.suspects if not part.free.isdisjoint(moving)]
        kinked = [part for part in suspects if first_test(part, moving) is not None][:_SUSPECTS]
        is_quadratic = total_degree(f, moving) == 2
        names = list(dict.fromkeys(name for part in suspects[:20] for name in sorted(part.free & moving, key=natural)))
        for part in kinked:
            yield from self._across(part, self._scattered(base, 1))
        for name in names[: 0 if is_quadratic and not self.question.domain.others else 1]:
            yield self._on_line(f, base, self._axis(name))
        steepest: list[Point] = []
        for point in [base] if is_quadratic else self._promising(base, suspects):
            directions = list(self._directions(point))
            steepest += directions[:1]
            yield from (Bend(point, direction) for direction in directions[:2])
        diagonal = dict.fromkeys(names, ONE) if names and not is_quadratic else {}
        for direction in filter(None, [*steepest[:1], diagonal, *map(self._axis, names[1:2])]):
            yield self._on_line(f, base, direction)
        for name in names[: 0 if is_quadratic else 2]:
            yield self._on_line(f, self._scattered(base, 1), self._axis(name))

    def _axis(self, name: str) -> Point:
        """The direction that moves one variable and, if an equation ties it to others, the next of those too."""
        ties = (c.term for c in self.question.domain.others if c.relation == "==" and name in c.free)
        tie = next((tie for tie in ties if tie.degree == 1 and solved_for(name, self.question.domain)), None)
        slopes = {} if tie is None else coefficients(tie, self.axes)[0]
        other = next((other for other in slopes if other != name), None)
        return {name: ONE} if other is None else {name: ONE, other: -slopes[name] / slopes[other]}

    def _on_line(self, f: Term, base: Point, direction: Point) -> Evidence | None:
        """A witness for the restriction of `f` to a line, as one in all the variables. Parameters may move too."""
        first = next(iter(direction))
        parameters = base.keys() - set(self.question.variables)
        line = {name: x + direction.get(name, ZERO) * var(first) for name, x in base.items() if name not in parameters}
        conditions = (substituted(c, line) for c in self.question.domain.conditions if not c.holds_by_form)
        domain = Domain(tuple(c for c in conditions if c.free))
        length = add(*(step**2 for step in direction.values()))
        restricted = Curvature(substitute(f, line), (first,), domain, False)
        is_rough = sum(t.op in ("max", "min", "abs", "if") and first in t.free for t in subterms(restricted.f)) > _KINKS
        found: Evidence | None = _long_chord(restricted, self.beta * length, base) if is_rough else None
        found = found or Surveyor(self.budget, restricted, self.beta * length).witness(thorough=False)
        if found is None:
            return None
        point = base | dict(found.point) | {name: substitute(x, found.point) for name, x in line.items()}
        if isinstance(found, Chord):
            return Chord(point, {name: step * found.step[first] for name, step in direction.items()})
        if not any(c.relation == "==" for c in self.question.domain.others):
            return Bend(point, direction)
        # Within an equation no point has room around it, so only a chord is evidence.
        steps = ({name: step / 10**digits for name, step in direction.items()} for digits in (1, 2, 3, 5, 8, 12))
        return next((c for step in steps if exceeds(self.question, self.beta, c := Chord(point, step))), None)

    def _across(self, part: Term, base: Point) -> Iterator[Evidence]:
        """A kink of one summand outweighs the curvature of the others on a chord that is short enough."""
        found = self._on_line(part, base, self._axis(min(part.free.intersection(self.axes), key=natural)))
        for digits in (0, 2, 5, 12, 45) if isinstance(found, Chord) else ():
            assert isinstance(found, Chord)
            yield replace(found, step={name: step / 10**digits for name, step in found.step.items()})

    def _scattered(self, base: Point, radius: int) -> Point:
        """A point at about this distance in each coordinate, as far as the domain allows."""
        draw, domain = random.Random(radius), self.question.domain
        if any(not c.holds_by_form and c.term.degree == 1 for c in domain.others):
            return base
        steps = {name: num(Fraction(draw.randint(-20, 20) * radius, 10)) for name in self.axes}
        options = {name: [base[name] + step / k for k in (1, -1, 10, -10)] for name, step in steps.items()}
        return base | {n: next((x for x in xs if contains(domain.span(n), x)), base[n]) for n, xs in options.items()}

    @cached_property
    def _model(self) -> tuple[Any, dict[Term, _Part]]:
        """The Hessian of the quadratic summands, and the others. Those with many affine forms are left out."""
        quadratic, parts = [], {}
        f = self.question.f
        for part in [f] if f.degree == 2 else split_affine(f, self.axes)[1]:
            self.budget.check()
            plain = substitute(part, self.fixed) if self.fixed else part
            if total_degree(plain, self.axes) in (0, 1, 2):
                quadratic.append(plain)
                continue
            weight, core = weighted(plain, self.axes)
            outer, names, forms = template(core, self.axes)
            if len(forms) <= 2 * FEW:
                table = np.array([affine_row(form, self.axes) for form in forms]).reshape(-1, len(self.axes) + 1)
                parts[part] = _Part(as_float(weight), _tape(outer, names), table[:, :-1], table[:, -1])
        entries = hessian(add(*quadratic), self.axes) if quadratic else ()
        constant = np.array([list(map(as_float, row)) for row in entries]) if entries else 0
        return constant - as_float(substitute(self.beta, self.fixed)) * np.eye(len(self.axes)), parts

    def _promising(self, base: Point, suspects: Sequence[Term]) -> Iterator[Point]:
        """Points where one suspect curves the most. Far from the base, the curvature of the others tends to fade."""
        parts = self._model[1]
        peaks = [
            (*max((float(part.bends([u])[0, 0] * (part.rows**2).sum()), -k) for k, u in enumerate(_NOTABLE)), part)
            for part in (parts[suspect] for suspect in suspects if suspect in parts and len(parts[suspect].rows) == 1)
        ]
        best = sorted(peaks, key=lambda peak: -peak[0])[:_SUSPECTS]
        for radius in _RADII:
            yield (start := self._scattered(base, radius))
            x = np.array([as_float(start[name]) for name in self.axes])
            for _, k, part in best:
                i = int(np.argmax(abs(part.rows[0])))
                step = (_NOTABLE[-k] - part.rows[0] @ x - part.shifts[0]) / part.rows[0, i]
                if math.isfinite(step):
                    value = num(Fraction(x[i] + step).limit_denominator(1000))
                    if contains(self.question.domain.span(self.axes[i]), value):
                        yield start | {self.axes[i]: value}

    def _directions(self, point: Point) -> Iterator[Point]:
        """Ever closer vectors of integers for the direction of most curvature, where that seems to exceed β."""
        self.budget.check()
        (excess, parts), x = self._model, np.array([as_float(point[name]) for name in self.axes])
        if parts:
            bent = [part.bends((part.rows @ x + part.shifts).tolist()) @ part.rows for part in parts.values()]
            excess = excess + np.vstack([part.rows for part in parts.values()]).T @ np.vstack(bent)
        if not np.isfinite(excess).all():
            return
        vector, noise = np.linalg.eigh(excess)[1][:, -1], 1e-13 * abs(excess).max()
        axis = np.eye(len(x))[np.argmax(excess.diagonal())]
        vector = vector / vector[np.argmax(abs(vector))]
        for whole in (axis, *(np.round(vector * scale) for scale in (0.6, 1, 2, 3, 5, 10, 100, 10**4, 10**8))):
            if whole @ excess @ whole > noise * (whole @ whole):
                yield {name: num(int(step)) for name, step in zip(self.axes, whole, strict=True) if step}
