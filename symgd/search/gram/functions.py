"""The search for counterexamples that need only one function, some points and parameters, simplest first."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, product

from flint import fmpq
from numpy.linalg import LinAlgError

from symgd.core.balls import from_fmpq
from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Coordinates, Separable, Spline
from symgd.kernel.gram.examples import UNDEFINED, Example, Trial
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Constraint
from symgd.search.gram import shapes, signs, worst
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.covering import ordered
from symgd.search.gram.models.probing import real
from symgd.search.gram.samples import Sampler, fraction, inside

_PLACES = tuple(map(fmpq, (1, 0, -1, 2, 3, -2, "1/2", 5, 10, "3/2", 30, -5, "1/10", 1000, "1/1000", 10**7)))
_PLANE = tuple((fmpq(a), fmpq(b)) for a, b in ((1, 0), (0, 1), (3, 4), (0, 0), (-4, 3), (-1, 0), (1, 1), (0, -2)))


def _scales(values: Values) -> list[fmpq]:
    return list(dict.fromkeys(abs(v) ** k for v in values.values() if v for k in (1, -1))) or [fmpq(1)]


class OneFunction:
    """Each stage is bounded by a count of evaluations, which is smaller for a longer claim."""

    def __init__(self, budget: Budget, setting: Setting, claim: Assertion, solved: Mapping[str, Ratio]) -> None:
        self.budget, self.setting, self.claim, self.parts = budget, setting, claim, claim.parts
        self.assumed = setting.assumed
        needs = claim.needs
        starts = [forms.atom("point", f"{name}0") for name in setting.sequences]
        roots = [claim.left, claim.right, *(i.form for i in self.assumed), *setting.sequences.values(), *needs, *starts]
        atoms = forms.atoms_in(*roots, *setting.minimizers)
        self.free = [a for a in atoms if a.kind == "point"]
        self.size = 10 + len(atoms) + sum(len(a.args[0].terms) for a in atoms if a.kind in ("value", "gradient"))
        bounds = [c.bound for c in sorted(setting.curvatures, key=lambda c: -c.side)]
        names = forms.parameters(*roots, *(s.ratio for s in setting.region), *bounds, *solved.values())
        self.unused = {n: fmpq(least) for n, least in setting.integers.items() if n not in setting.pinned}
        self.unused = {n: v for n, v in self.unused.items() if n not in forms.parameters(*roots)}
        self.names = ordered(names - {forms.BOUND, *self.unused}, bounds)
        self.region = tuple(s for s in setting.region if not any(n in self.unused for n in s.ratio.free))
        self.region += tuple(
            need for need in claim.needs if isinstance(need, Constraint) and forms.BOUND not in need.ratio.free
        )
        self.rng = random.Random(0)
        self.closest: list[tuple[float, Example]] = []

    def samples(self, count: int) -> Iterator[Values]:
        marks = [Constraint(c, ">=") for part in self.parts[:1] for c in islice(part.form.terms.values(), 12)]
        found = Sampler(self.names, self.region, self.setting.integers, marks).plain(count)
        return ({**self.unused, **values} for values in found)

    def near(self, stuck: Iterable[Values]) -> Iterator[Values]:
        """The samples where a proof failed, with shorter numbers first."""
        for values, denominator in product(stuck, (4, 30, 1000, None)):
            short = {n: values.get(n, fmpq(1)) for n in self.names}
            short = {n: fraction(from_fmpq(v), denominator) if denominator else v for n, v in short.items()}
            short |= {n: fmpq(v.ceil()) for n, v in short.items() if n in self.setting.integers}
            if inside(self.region, short):
                yield {**self.unused, **short}

    def _scattered(self) -> Iterator[Values]:
        """Samples all over the region, some of them with several parameters near the boundary at once."""
        for values in Sampler(self.names, self.region, ()).generic(100, self.rng, wide=True):
            yield from islice(self.near([values]), 2)

    def band(self, values: Values) -> tuple[fmpq | None, fmpq | None]:
        lows, highs = ([c.bound.at(values) for c in self.setting.curvatures if c.side == s] for s in (-1, 1))
        return max(lows, default=None), min(highs, default=None)

    def quick(self) -> Example | None:
        """Parabolas, at a few plain samples."""
        return self._first(self._parabolas(list(self.samples(2 + 120 // self.size)), 3, 3), 1500)

    def likely(self, stuck: Sequence[Values]) -> Example | None:
        """Where a proof failed, and Huber functions."""
        few = [*self.samples(8), *self.near(stuck)]
        return (
            self._first(self._parabolas(few, 2, 2), 4_000)
            or self._first(self._curved(few[:4], 10), 8_000)
            or self._first(self._parabolas(few[:2], 20, 3), 4_000)
            or self._climb()
        )

    def thorough(self, stuck: Sequence[Values]) -> Example | None:
        few = [*self.samples(5), *self.near(stuck)]
        many = [*few, *islice(self.samples(150), 5, None)]
        return (
            self._first(self._parabolas(many, 3, 3), 40_000)
            or self._first(self._parabolas(self._scattered(), 2, 2), 20_000)
            or self._first(self._parabolas(few, 20, 40), 40_000)
            or self._first(self._other_scales(few), 40_000)
            or self._first(self._planar(few), 15_000)
            or self._first(self._curved(few, 60), 100_000)
            or self._first(self._curved(many[len(few) :], 10), 100_000)
            or self._climb()
            or self._first(chain.from_iterable(self._worst(values) for values in many[:30]), 10**6)
        )

    def _placements(self, places: Sequence[Coordinates], count: int) -> Iterator[tuple[Coordinates, ...]]:
        n = len(self.free)
        if n > 4:
            return (tuple(self.rng.choices(places[: 4 + k], k=n)) for k in range(count))
        # Different points come first: most claims hold with equality where all coincide.
        ranks = sorted(product(range(len(places[: 17 if n < 3 else 5])), repeat=n), key=lambda r: sum(r) - len(set(r)))
        return (tuple(places[i] for i in rank) for rank in ranks[:count])

    def _examples(
        self, splines: Sequence[Spline], values: Values, places: Sequence[Coordinates], count: int
    ) -> Iterator[Example]:
        f, best = Separable(tuple(splines)), self.setting.minimizers
        zero = (fmpq(0),) * len(splines)
        for placement in self._placements(places, count):
            points = dict.fromkeys(best, zero) | dict(zip(self.free, placement, strict=True))
            yield Example(f, values, points)
            for other in best[-1:] if len(best) > 1 or all(len(p) <= 2 for s in splines for p in s.pieces) else ():
                yield Example(f, values, points | {other: places[0]})

    def _parabolas(self, samples: Iterable[Values], shapes_each: int, count: int) -> Iterator[Example]:
        line = [(x,) for x in _PLACES]
        for values in samples:
            for shape in shapes.parabolas(*self.band(values), bool(self.setting.minimizers))[:shapes_each]:
                yield from self._examples([shape], values, line, count)

    def _other_scales(self, samples: Iterable[Values]) -> Iterator[Example]:
        """Parabolas whose curvature is near a parameter or its reciprocal, such as 1/η."""
        for values in samples:
            low, high = self.band(values)
            for scale, k in product(_scales(values), (1, "1/2", 2, "3/2", "1/4", 3, "1/10", 10, -1)):
                c = scale * fmpq(k)
                if (low is None or c >= low) and (high is None or c <= high):
                    yield from self._examples(
                        [shapes.parabola(c)], values, [(x,) for x in _PLACES], len(self.free) ** 2 or 1
                    )

    def _planar(self, samples: Iterable[Values]) -> Iterator[Example]:
        for values in samples:
            found = shapes.parabolas(*self.band(values), bool(self.setting.minimizers))
            for pair in (found[:1] * 2, found[:2]) if len(found) > 1 else ():
                yield from self._examples(pair, values, _PLANE, 30)

    def _curved(self, samples: Iterable[Values], count: int) -> Iterator[Example]:
        line, zero = [(x,) for x in _PLACES if x or len(self.free) > 1], fmpq(0)
        line[2:2] = [(fmpq(21),), line.pop()]
        for values in samples:
            for shape in shapes.curved(*self.band(values), self.setting.order() == 2):
                if not self.setting.minimizers or shapes.is_never_below(shape, zero):
                    yield from self._examples([shape], values, line, count)

    def _worst(self, values: Values) -> Iterator[Example]:
        low, high = self.band(values)
        size = max((abs(c) for c in (low, high) if c is not None), default=0) or fmpq(1)
        for far in dict.fromkeys((30 * size, 4 * max(size, *_scales(values)))) if None in (low, high) else (size,):
            band = -far if low is None else low, far if high is None else high
            for part in self.parts if self.setting.order() < 2 else ():
                self.budget.check()
                with contextlib.suppress(ArithmeticError, LinAlgError):
                    yield from worst.examples(self.setting, part, values, band, self.free)

    def _score(self, example: Example) -> float | None:
        """Infinity for a counterexample, and otherwise how nearly the claim fails."""
        self.budget.check()
        at = Trial(self.setting, example)
        try:
            if not all(map(at.holds, (*self.assumed, *self.claim.needs))):
                return None
            if not all(map(at.holds, self.parts)):
                return float("inf") if self._is_model(example) else None
            if isinstance(example.function, Separable) and not example.function.splines[0].breaks:
                return None  # On a parabola, moving a point changes only the scale.
            left, right = real(at.form(self.claim.left)), real(at.form(self.claim.right))
            return -abs(left - right) / (abs(left) + abs(right)) if left != right else None
        except UNDEFINED:
            return None

    def _is_model(self, example: Example) -> bool:
        # Most examples that are none have their minimiser elsewhere, which needs no solver to see.
        if isinstance(f := example.function, Separable):
            pairs = (
                pair for best in self.setting.minimizers for pair in zip(f.splines, example.points[best], strict=True)
            )
            if not all(shapes.is_never_below(spline, spline.at(x)) for spline, x in pairs):
                return False
        return all(map(signs.prove, example.fits(self.setting)))

    def _first(self, examples: Iterable[Example], work: int) -> Example | None:
        for example in islice(examples, max(4, work // self.size)):
            if (score := self._score(example)) == float("inf"):
                return example
            if score is not None and isinstance(example.function, Separable):
                self.closest.append((score, example))
        return None

    def _climb(self) -> Example | None:
        """Move the points of the nearest misses, by steps that halve."""
        starts, self.closest = sorted(self.closest, key=lambda pair: -pair[0])[:4], []
        for score, example in starts:
            step, left = fmpq(4), 60 + 3000 // self.size
            while step > fmpq(1, 2**14) and left > 0:
                for a, move in product(self.free, (step, -step)):
                    left -= 1
                    moved = Example(
                        example.function, example.scalars, {**example.points, a: (example.points[a][0] + move,)}
                    )
                    if (better := self._score(moved)) is not None and better > score:
                        score, example = better, moved
                        break
                else:
                    step /= 2
                if score == float("inf"):
                    return example
        return None
