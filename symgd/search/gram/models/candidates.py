"""The meanings to try for each symbol, and how a model takes one on."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, product, zip_longest
from typing import Any

from flint import fmpq

from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import NOUGHT, Coordinates, Evaluation, Open, Separable, moved
from symgd.kernel.gram.examples import UNDEFINED, Example
from symgd.kernel.gram.forms import BOUND, Atom, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.statements import Curvature, Statement
from symgd.search.gram.models import catalogue
from symgd.search.gram.models.demands import Demands, Symbol, direction_of, start_of
from symgd.search.gram.samples import Sampler
from symgd.search.gram.shapes import parabola
from symgd.search.gram.statements import inside

_FLAT = parabola(NOUGHT)
EMPTY = Example(Separable((_FLAT,)), {}, {})
_PLACES = tuple(map(fmpq, (1, 0, -1, 2, 3, "1/2", -2, 5, "3/2", 10, "-1/2", "1/10", 30, -5)))
_PLANE = (
    (1, 0),
    (0, 1),
    (0, 0),
    (1, 1, 1),
    (3, 4),
    (1, -1),
    (-1, 0),
    (2, 1),
    (-4, 3),
    ("3/5", "4/5"),
    (0, -2),
    (1, 2, 3),
)
_COUNTS = tuple(map(fmpq, (1, 2, 0, 4, 3, 9, 5, 16, 36, 100)))
_HEADS = ((1,), (0, 1, -1), (1, 0), (0,), (1, -1, 1, -1, 0), (0, 1, 0), (1, 2, 3), (-1,), (2, 0, 1), (0, 0, 1))
_INDEX = Ratio.symbol(BOUND)


def extended(demands: Demands, model: Example, symbol: Symbol, value: Any) -> Example:
    """May raise what evaluation does."""
    kind, name = symbol
    if kind == "dimension":
        return replace(model, function=Separable((_FLAT,) * value))
    if kind == "function" and name == "f":
        return replace(model, function=value)
    if kind in ("function", "family"):
        own = model.functions.get(name) or (() if name == "f" else value[:1] if kind == "family" else ())
        members = (value, *own[1:]) if kind == "function" else (*own, *value)
        return replace(model, functions={**model.functions, name: members})
    if kind == "witness":
        model = replace(model, witnesses={**model.witnesses, name: value})
        if not isinstance(value, Vector):
            return model
        unit = Evaluation(demands.setting, model).fitted((fmpq(1),), direction_of(name))
        return replace(model, points={**model.points, direction_of(name): unit})
    field = {"scalar": "scalars", "point": "points", "map": "maps", "matrix": "matrices"}.get(kind, "members")
    change: dict[str, Any] = {field: {**getattr(model, field), name: value}}
    model = replace(model, **change)
    if kind not in ("vectors", "numbers"):
        return model
    at = Evaluation(demands.setting, model).inside(NOUGHT)
    start = at.value(value[0][0])
    if kind == "numbers":
        return replace(model, scalars={**model.scalars, f"{name}0": start[0]})
    return replace(model, points={**model.points, start_of(name): at.fitted(start, start_of(name))})


def unknowns(symbol: Symbol, value: Any) -> tuple[Sequence[fmpq], Callable[[Sequence[fmpq]], Any]]:
    """The numbers in a meaning that may be solved for, and the meaning that others in their place give."""
    if symbol.kind == "scalar":
        return [value], lambda xs: xs[0]
    if symbol.kind == "point":
        return value, tuple
    if symbol.kind == "numbers" and not any(r.names for (r,) in value):
        return [r.top for (r,) in value], lambda xs: tuple((Ratio(x),) for x in xs)
    if symbol.kind == "matrix":
        width = len(value[0])
        return sum(value, ()), lambda xs: tuple(tuple(xs[k : k + width]) for k in range(0, len(xs), width))
    return [], tuple


def has_its_size(demands: Demands, model: Example, symbol: Symbol, value: Any) -> bool:
    """For a meaning that was made for another model."""
    at = Evaluation(demands.setting, model)
    if symbol.kind == "scalar":
        return symbol.name not in demands.setting.dimensions
    if symbol.kind == "matrix":
        return [len(value), len(value[0])] == [at.ratio(forms.length(n)) for n in demands.setting.sizes[symbol.name]]
    if symbol.kind == "function":
        return bool(value.dimension == len(at.fitted((), forms.function(symbol.name))))
    return symbol.kind != "point" or len(value) == len(at.fitted((), symbol.name))


def nudged(symbol: Symbol, value: Any, rng: random.Random) -> Any:
    """A meaning near this one, or None."""
    factor = fmpq(rng.choice(("2", "1/2", "3/2", "2/3", "5/4", "4/5", "-1", "4", "1/4")))
    shift = fmpq(rng.choice((1, -1)), rng.choice((1, 2, 4)))
    if symbol.kind == "function":
        is_moved = rng.random() < 0.4
        changed = (catalogue.shifted(s, shift) if is_moved else catalogue.combined([s], factor) for s in value.splines)
        return None if value.splines[0] in catalogue.SETS else Separable(tuple(changed))
    if symbol.kind in ("vectors", "noise") and all(isinstance(x, tuple) for choices in value for x in choices):
        k = rng.randrange(len(value))
        return (*value[:k], tuple(moved((), factor, x) for x in value[k]), *value[k + 1 :])
    numbers, put = unknowns(symbol, value)
    if not numbers:
        return None
    k = rng.randrange(len(numbers))
    other = numbers[k] * factor if numbers[k] and rng.random() < 0.6 else numbers[k] + shift
    return put([*numbers[:k], other, *numbers[k + 1 :]]) if other.height_bits() < 12 else None


class Candidates:
    """Of one symbol, given the statements that fall due with it and a model of the symbols that they need."""

    def __init__(self, demands: Demands, symbol: Symbol, due: Sequence[Statement], others: Sequence[Symbol]) -> None:
        self.demands, self.setting, self.due, self.others = demands, demands.setting, due, others
        self.kind, self.name = symbol

    def __call__(self, model: Example) -> Iterable[Any]:
        return getattr(self, f"_{self.kind}")(Evaluation(self.setting, model))

    @cached_property
    def preference(self) -> int:
        """What the order of the candidates owes to the claim. Most claims hold with equality where points coincide."""
        if self.kind != "point":
            return self.demands.is_a_step if self.kind == "scalar" and self.name in self.demands.integers else 0
        points = [s.name for s in self.demands.symbols if s.kind == "point"]
        free = [a for a in points if a.kind == "point" and a.args[0] not in self.demands.assumed_witnesses]
        starts = [a for a in free if a.args[0][:-1] in self.setting.sequences]
        free = [*starts, *(a for a in free if a not in starts)]
        second = 2 if self.setting.minimizers or self.setting.orders else 1
        return (0, second, 3, 2)[free.index(self.name) % 4] if self.name in free else 1

    def _scalars(self, at: Evaluation) -> dict[str, fmpq]:
        return {s.name: at.scalars[s.name] for s in self.others if s.kind == "scalar"}

    def _values(self, at: Evaluation, parts: Iterable[Any]) -> Iterator[Coordinates]:
        """Those that are rational, of the parts that have one already."""
        for part in parts:
            with contextlib.suppress(*UNDEFINED, Open):
                if all(isinstance(c, fmpq) for c in at.value(part)):
                    yield at.value(part)

    def _dimension(self, at: Evaluation) -> Iterable[int]:
        return (1,) if self.setting.sizes else (1, 2)

    def _scalar(self, at: Evaluation) -> Iterable[fmpq]:
        region = tuple(s for s in self.setting.region if s in self.due and not s.ratio.held)
        plain = Sampler([self.name], region, self.demands.integers).choices(self.name, self._scalars(at))
        if self.name not in self.demands.integers:
            short = [x for x in plain if x.height_bits() < 12 or len(plain) < 4]
            return (fmpq(1, 2), *short) if self.name in self.demands.witnesses.values() else short
        if self.name in self.setting.dimensions:
            return (fmpq(1), fmpq(2)) if 2 in plain else [n for n in plain if n < 6]
        if self.name in self.demands.family_sizes:
            return fmpq(2), fmpq(1), fmpq(3), *plain
        return *[NOUGHT] * self.demands.is_a_step, *_COUNTS, *plain

    def _places(self, at: Evaluation, a: Atom) -> list[Coordinates]:
        size = len(at.fitted((), a))
        return [(x,) for x in _PLACES] if size == 1 else [at.fitted(tuple(map(fmpq, x))[:size], a) for x in _PLANE]

    def _point(self, at: Evaluation) -> Iterable[Coordinates]:
        places = self._places(at, self.name)
        slopes = [forms.gradient(*a.args) for a in forms.atoms_in(*self.due) if a.kind == "value"]
        found = (moved(x, 0, places[0]) for x in self._values(at, slopes))
        # A rate is worst far from the minimiser.
        far = places[4:5] if self.name.args[0][:-1] in self.setting.sequences else []
        return places[self.preference], *far, *places[:4], *(x for x in found if len(x) == len(places[0])), *places[4:]

    def _matrix(self, at: Evaluation) -> Iterable[Any]:
        height, width = (int(at.ratio(forms.length(side))) for side in self.setting.sizes[self.name])
        place = [s.name for s in self.demands.symbols if s.kind == "matrix"].index(self.name)
        scales = list(dict.fromkeys(v for n, v in self._scalars(at).items() if n not in self.demands.integers))
        found = catalogue.matrices(height, width, place, scales[:3])
        is_symmetric = any(a.kind == "matrix" and a.args[::3] == (self.name, "S") for a in self.demands.atoms)
        return (m for m in found if not is_symmetric or m == tuple(zip(*m, strict=True)))

    def _splines(self, at: Evaluation, *more: Curvature) -> list[Any]:
        if self.name in self.demands.sets:
            return list(catalogue.SETS)
        stated = [
            s for c in (*self.due, *more) for s in inside(c) if isinstance(s, Curvature) and s.of.args[0] == self.name
        ]
        denied = [getattr(s, "given", None) for c in self.due for s in inside(c)]
        lows, highs = (
            [x for (x,) in self._values(at, (c.bound for c in stated if c.side == side and c not in denied))]
            for side in (-1, 1)
        )
        scales = [x for x in dict.fromkeys(map(abs, self._scalars(at).values())) if x and x != 1]
        order = self.setting.order(forms.function(self.name))
        return catalogue.functions(max(lows, default=None), min(highs, default=None), order, scales[:2])

    def _function(self, at: Evaluation) -> Iterator[Separable]:
        size = len(at.fitted((), forms.function(self.name)))
        if Symbol("family", self.name) in self.others:
            members = at.model.functions[self.name][self.name != "f" :]
            for n in (int(n) for name, n in self._scalars(at).items() if name in self.demands.integers and 0 < n < 20):
                columns = list(zip(*(members[min(k, len(members) - 1)].splines for k in range(n)), strict=True))
                yield from (Separable(tuple(catalogue.combined(c, w) for c in columns)) for w in (fmpq(1, n), 1))
        splines = self._splines(at)[: 3 if Symbol("family", self.name) in self.others else None]
        for k, spline in enumerate(splines):
            yield Separable((spline,) * size)
            if size > 1 and 0 < k < 6 and spline not in catalogue.SETS:
                yield Separable((splines[0], *(spline,) * (size - 1)))

    def _family(self, at: Evaluation) -> Iterable[tuple[Separable, ...]]:
        size = len(at.fitted((), forms.function(self.name)))
        # What is assumed of their mean is most easily met by members that are so themselves.
        lists = (self._splines(at, *self.setting.curvatures), self._splines(at))
        found = filter(None, chain(*zip_longest(*map(catalogue.families, lists))))
        return (tuple(Separable((s,) * size) for s in members) for members in found)

    def _map(self, at: Evaluation) -> Iterator[catalogue.Map]:
        for s in (at.atom(forms.function(s.name)).splines[0] for s in self.others if s.kind == "function"):
            yield from (*([catalogue.SETS[s]] if s in catalogue.SETS else []), catalogue.proximal(s))
        yield from catalogue.maps([x for x in dict.fromkeys((fmpq(1), *self._scalars(at).values())) if x > 0][:3])

    def _witness(self, at: Evaluation) -> Iterator[Any]:
        """Constants, and then sizes that fall to 0 or grow as the real numbers outside do."""
        s, unit = self.name, direction_of(self.name)
        reals = [n for n in forms.parameters(s) if n.endswith("'") and n not in self.demands.witnesses.values()]
        sizes = [
            shape * factor
            for factor in map(fmpq, (1, -1, "1/10", 10, "1/100"))
            for r in map(Ratio.symbol, sorted(reals))
            for shape in (r / (r + 1), r + 1, r.inverse() + 1, (r / (r + 1)) ** 2)
        ]
        if s.sort == "point":
            places = self._places(at, unit)
            yield from (places[1 if len(places[0]) == 1 else 2], *places[:8], *map(Vector.of(unit).scaled, sizes))
        else:
            yield from (ONE, *sizes, *map(Ratio, _PLACES[:6]))

    def _heads(self, more: int = 8) -> Iterator[tuple[fmpq, ...]]:
        rng = random.Random(self.name)
        fixed = (tuple(map(fmpq, head)) for head in _HEADS)
        return chain(fixed, (tuple(rng.choices(_PLACES[:7], k=4)) for _ in range(more)))

    def _numbers(self, at: Evaluation) -> Iterable[Any]:
        first = ((ONE,), (ONE / 2,), (ONE / (_INDEX + 1),), (ONE * 2,), (_INDEX + 1,), (ONE, ONE / 2, ONE / 4))
        shapes = (ONE / 10, ONE / (_INDEX + 2), ONE / (_INDEX * 2 + 2), (_INDEX + 1) ** -2, _INDEX / (_INDEX + 1))
        last = (*zip(shapes), (ONE, ONE * 10, ONE / 10))
        heads = chain(
            first,
            (tuple(map(Ratio, head)) for head in self._heads(0)),
            last,
            (tuple(map(Ratio, head)) for head in self._heads()),
        )
        return (tuple((x,) for x in head) for head in heads)

    def _vectors(self, at: Evaluation) -> Iterator[Any]:
        size = len(at.fitted((), start_of(self.name)))
        slopes = self.demands.formulas.get(self.name, [])
        yield from (((slope,),) for slope in slopes)
        heads = list(self._heads())
        for head in heads[1:2] + heads:
            yield tuple(((*(NOUGHT,) * (k % size), x),) for k, x in enumerate(head))
        yield from ((((x,),), (slope,)) for slope in slopes for x in _PLACES[:3])

    def _noise(self, at: Evaluation) -> Iterator[Any]:
        def die(*faces: Any) -> tuple[Any, ...]:
            is_vector = self.name in self.demands.vector_sequences
            return tuple(f if isinstance(f, Vector) else (fmpq(f),) if is_vector else Ratio.of(fmpq(f)) for f in faces)

        coin, calm = die(1, -1), die(0)
        yield from ((coin,), (calm,), (coin, calm), (die(2, -2),), (die("1/2", "-1/2"),), (die(1, 1, -1, -1),))
        yield from ((die(slope, -slope),) for slope in self.demands.formulas.get(self.name, []))
        yield from ((die(2, -1, -1),), (die(10, -10),), (calm, coin, calm), (die("1/10", "-1/10"),), (die(-1, 1),))
        if self.setting.kinds[self.name] == "drawn":
            yield from ((die(*faces),) for faces in product((0, 1, 2), repeat=2))
