"""Cheap tests of a model: `for all` is tried at a few values. Only the kernel's own test decides anything."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from flint import fmpq, fmpq_mat, fmpq_poly

from symgd.core import enclosures
from symgd.core.terms import Term
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import NOUGHT, Coordinates, Model, Number, Open, moved
from symgd.kernel.gram.examples import UNDEFINED, Trial
from symgd.kernel.gram.forms import FIXED, Atom, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Both, Constraint, Curvature, Either, Every, Inequality, Statement
from symgd.kernel.theorems import Rejected
from symgd.search.gram.models.demands import as_form
from symgd.search.gram.samples import fraction

_LINE = tuple((fmpq(x),) for x in (1, -1000, 0, 1000, -1, "1/4", 2, "-1/100"))
_PLANE = tuple(tuple(map(fmpq, x)) for x in ((1, 0), (0, -1000), (0, 0, 1), (1000, 750), (-3, 4, 12), (1, 1), (1, -1)))
_REALS = tuple(map(fmpq, ("1/2", 2, "1/1000", 1, 0, -1, 1000)))
_INDICES = tuple(map(fmpq, (0, 1, 2, 3, 6, 40)))
_MOST_PER_TEST, _LAST_IRRATIONAL = 20_000, 4


@dataclass
class Work:
    """How many atoms have been evaluated."""

    done: int = 0


def real(value: Number) -> float:
    return float(enclosures.enclosure(value)) if isinstance(value, Term) else float(value)


@lru_cache(maxsize=64)
def _is_irrational(step: Vector | Ratio) -> bool:
    return any(a.kind in ("root", "call", "norm") for a in forms.atoms_in(step))


class Probe(Trial):
    """Remembers, in each case that fails, the comparisons that did."""

    def __init__(self, setting: Setting, model: Model, work: Work) -> None:
        super().__init__(setting, model)
        self.work, self.limit, self.depth = work, work.done + _MOST_PER_TEST, 0
        self.failed: list[tuple[Statement, Probe]] = []

    def _compute(self, a: Atom, first: Any, second: Any) -> Any:
        self.work.done += 1
        if self.work.done > self.limit:
            raise Rejected("it takes too long")
        found = super()._compute(a, first, second)
        self.work.done += 8 * isinstance(found[0] if isinstance(found, tuple) and found else found, Term)
        return found

    def member(self, name: str, index: Number, is_vector: bool) -> Coordinates:
        """Exact irrational numbers grow with each step, and roots of roots most of all."""
        found = super().member(name, index, is_vector)
        if name in self.setting.sequences and any(isinstance(c, Term) for c in found) and index > _LAST_IRRATIONAL:
            raise Rejected("it takes too long")
        return found

    def unknown(self, *key: Any) -> Any:
        """Only a bound on curvature asks for one, and that is tested piece by piece."""
        return NOUGHT

    def instances(self, name: str, sort: str) -> list[tuple[Self, Any]]:
        deeper, count = self.but(depth=self.depth + 1), (8, 5, 3, 2)[min(self.depth, 3)]
        if sort == "point":
            size = len(self.fitted((), forms.atom("point", name)))
            places = [x[:size] for x in (_LINE if size == 1 else _PLANE)[:count]]
            # A point that is no minimiser, or no eigenvector, shows it nearby.
            newest = [x for x in list(self.model.points.values())[-1:] if len(x) == size and not self.depth]
            return [(deeper, x) for x in (*(moved(x, k, (fmpq(1, 8),)) for x in newest for k in (1, -1)), *places)]
        if sort == "real":
            return [(deeper, x) for x in _REALS[:count]]
        steps, kinds = self.setting.sequences.values(), {*self.setting.kinds.values()}
        is_cheap = not (self.depth or self.setting.sizes or kinds - {FIXED} or any(map(_is_irrational, steps)))
        return [(deeper, x) for x in _INDICES[: 4 if not is_cheap else 5 if steps else 6]]

    def doubts(self, s: Statement, truth: bool = True) -> Iterator[Self]:
        cases = super().doubts(s, truth)
        return (case.but(depth=self.depth) for case in cases) if isinstance(s, Every) else cases

    def is_shown(self, s: Any, truth: bool, u: Number) -> bool:
        self.work.done += 2
        if isinstance(s, Curvature) and truth:
            return not super().is_shown(s, False, u)
        if not (is_so := super().is_shown(s, truth, u)) and not isinstance(s, Curvature):
            self.failed.append((s, self))
        return is_so

    def satisfies(self, s: Statement) -> bool:
        try:
            return next(self.doubts(s), None) is None
        except ZeroDivisionError:  # In the formula of a witness.
            return False

    def margin(self, s: Statement) -> float:
        """Positive if it holds, and otherwise between -1 and 0: the nearer to holding, the higher."""
        if isinstance(s, Both | Either):
            margins = map(self.margin, s.parts)
            return min(margins, default=1) if isinstance(s, Both) else max(margins, default=-1)
        if not isinstance(s, Inequality | Constraint):
            return 1 if self.satisfies(s) else -1
        if self.holds(s):
            return 1
        parts = [real(self.form(forms.Form([term]))) for term in as_form(s).terms.items()]
        size = sum(map(abs, parts))
        for (a,), c in [term for term in as_form(s).terms.items() if len(term[0]) == 1] if len(parts) == 1 else ():
            lengths = (sum(real(x) ** 2 for x in self.atom(b)) ** 0.5 for b in a.args if a.kind == "inner")
            size += abs(real(self.ratio(c))) * math.prod(lengths)
        # Where all is equal, as at a minimiser, no failure is near.
        return -abs(sum(parts)) / size if abs(sum(parts)) > 1e-12 * size else -1

    def best(self, s: Statement) -> tuple[float, Mapping[Any, int]]:
        """The highest margin at any outcome, and that outcome."""
        try:
            return self.margin(s), self.draws
        except Open as fork:
            found: tuple[float, Mapping[Any, int]] = (-1, {})
            for case in self.cases(fork):
                if (found := max(found, case.best(s), key=lambda pair: pair[0]))[0] > 0:
                    break
            return found
        except UNDEFINED:
            return -1, {}

    def solutions(
        self, s: Any, start: Sequence[fmpq], varied: Callable[[Sequence[fmpq]], Model]
    ) -> Iterator[Sequence[fmpq]]:
        """Other numbers for the model, with which this comparison is an equation if it is quadratic in them."""
        scalars = {n: v for n, v in self.scalars.items() if n not in self.model.scalars}
        points = {a: x for a, x in self.points.items() if a not in self.model.points}

        def put(changes: Mapping[int, Any]) -> list[fmpq]:
            return [fmpq(changes.get(k, x)) for k, x in enumerate(start)]

        def height(changes: Mapping[int, Any]) -> fmpq:
            model = varied(put(changes))
            there = self.but(model=model, scalars={**model.scalars, **scalars}, points={**model.points, **points})
            found = there.but(members={}).form(as_form(s))
            return found if isinstance(found, fmpq) else fraction(real(found), 10**6)

        with contextlib.suppress(*UNDEFINED, Open):
            if 1 < len(start) < 10 and isinstance(s, Inequality) and not s.strict:
                shift = _peak(len(start), lambda *ks: height({k: start[k] + ks.count(k) for k in ks}))
                if any(shift) and not height(peak := {k: x + shift[k] for k, x in enumerate(start)}):
                    yield put(peak)
                    return
            for k in sorted(range(len(start)), key=lambda k: not k)[:4]:
                a, b, c = (height({k: x}) for x in (1, 2, 3))
                fitted = fmpq_poly([3 * a - 3 * b + c, (8 * b - 5 * a - 3 * c) / 2, (a - 2 * b + c) / 2])
                yield from (put({k: x}) for x in _zeros(fitted))


def _peak(count: int, height: Callable[..., fmpq]) -> list[fmpq]:
    """A step to where a quadratic is stationary. `height` takes the coordinates that are raised by 1."""
    middle, ones = height(), [height(k) for k in range(count)]
    bend = {(i, j): height(i, j) - ones[i] - ones[j] + middle for i in range(count) for j in range(i + 1)}
    rows = [
        [*(bend[max(i, j), min(i, j)] for j in range(count)), middle - ones[i] + bend[i, i] / 2] for i in range(count)
    ]
    step = [NOUGHT] * (count + 1)
    for row in fmpq_mat(rows).rref()[0].tolist():
        step[next((k for k, x in enumerate(row) if x), count)] = row[-1]
    return step[:count]


def _zeros(p: fmpq_poly) -> list[fmpq]:
    """Short numbers on both sides of an irrational one, and the vertex if there is none."""
    if p.degree() < 1:
        return []
    found = sorted((root for root, _ in p.roots()), reverse=True)
    if not found:
        vertex, square = -p[1] / (2 * p[2]), (p[1] ** 2 - 4 * p[2] * p[0]) / (4 * p[2] ** 2)
        roots = [float(vertex) + side * float(square) ** 0.5 for side in (1, -1)] if 0 < square < 10**12 else []
        found = [fmpq(int(x * 4 // 1) + k, 4) for x in roots for k in (1, 0)] or [vertex]
    return [x for x in found if x == NOUGHT or (fmpq(1, 200) <= abs(x) <= 200 and x.q < 10**4)]
