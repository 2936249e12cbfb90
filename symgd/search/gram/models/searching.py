"""Models are built one symbol at a time. Each takes a candidate that passes the statements that fall due with it.

So a model is given by a rank for each symbol. Low ranks are tried first, then ranks at random, and then changes to
those of the models that come nearest to breaking the claim.
"""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from flint import fmpq

from symgd.core.budget import Budget
from symgd.core.errors import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Open
from symgd.kernel.gram.examples import UNDEFINED, Example
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Every, Statement
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.models.candidates import EMPTY, extended, nudged
from symgd.search.gram.models.choosing import Chooser, Options
from symgd.search.gram.models.confirming import confirmed, witnessed
from symgd.search.gram.models.demands import Demands, Symbol
from symgd.search.gram.models.probing import Probe, Work

Ranks: TypeAlias = tuple[Any, ...]
"""For each symbol a rank, or a list of one meaning to try before all candidates."""
_MOST_DEAD_ENDS, _MOST_CASTS = 40, 4
_ON_THE_LINE = 100_000


class _Built(NamedTuple):
    model: Example
    codes: tuple[int, ...]
    ranks: Ranks
    values: tuple[Any, ...]


@dataclass
class _Memory:
    """What the searches of one call have learnt. Its claims share most of their assumptions."""

    work: Work = field(default_factory=Work)
    codes: dict[tuple[Symbol, Any], int] = field(default_factory=dict)
    options: dict[Any, dict[tuple[int, ...], Options]] = field(default_factory=dict)
    unsound: dict[Any, set[tuple[int, ...]]] = field(default_factory=dict)
    """For a statement, the meanings of its symbols that passed the cheap tests and not the kernel's."""


_memories: WeakKeyDictionary[Budget, _Memory] = WeakKeyDictionary()


class ModelSearch:
    """It goes on where it left off, each time until so much work is done."""

    def __init__(self, budget: Budget, setting: Setting, claim: Assertion, solved: Mapping[str, Ratio]) -> None:
        self.budget, self.setting, self.done = budget, setting, 0
        self.memory = _memories.setdefault(budget, _Memory())
        self.demands = demands = Demands(setting, claim, solved)
        self.symbols = demands.symbols
        self.due: list[list[Statement]] = [[] for _ in self.symbols]
        self.sizes = set(self._places())
        self.links: list[set[int]] = [{k for k in self.sizes if k < i} for i in range(len(self.symbols))]
        for s in demands.conditions:
            *others, last = self._places(s)
            self.due[last].append(s)
            self.links[last].update(others)
        for i, symbol in enumerate(self.symbols):
            bounds = (c.bound for c in setting.curvatures if symbol == ("family", c.of.args[0]))
            formulas = demands.formulas.get(symbol.name, ()) if symbol.kind in ("vectors", "noise") else ()
            self.links[i].update(k for k in self._places(*bounds, *formulas) if k < i)
        defined = {i for i, symbol in enumerate(self.symbols) if symbol.kind in ("map", "witness") and self.due[i]}
        defined |= {i for i, symbol in enumerate(self.symbols) if symbol.name in demands.eigenvectors}
        spelt = ((i, s.name.args[0] if s.kind == "point" else s.name) for i, s in enumerate(self.symbols))
        defined |= {i for i, name in spelt if name in demands.assumed_witnesses}
        self.live = [i for i in self._connected(set(self._places(demands.target))) if i not in defined]
        common = tuple(
            tuple(part.items()) for part in (setting.sequences, setting.kinds, setting.orders, setting.sizes)
        )
        self.choosers = [
            Chooser(demands, symbol, due, [self.symbols[k] for k in sorted(links)], self.memory.work, self.memory.codes)
            for symbol, due, links in zip(self.symbols, self.due, self.links, strict=True)
        ]
        self.options = [self.memory.options.setdefault((common, c.key), {}) for c in self.choosers]
        self.unsound: list[dict[Statement, Any]] = [{} for _ in self.symbols]
        for source, s in (demands.sources | {demands.endless: demands.endless}).items():
            places = self._places(s)
            self.unsound[places[-1]][source] = places, self.memory.unsound.setdefault((common, s), set())
        self.seen: set[tuple[int, ...]] = set()
        self.counts = sorted(demands.integers & (forms.parameters(demands.target) | setting.dimensions))
        is_a_rate = setting.sequences and not demands.is_a_step
        self.lengths = {*self.counts} - setting.dimensions - demands.family_sizes if is_a_rate else set()
        self.nearest: dict[tuple[Any, ...], list[tuple[float, _Built]]] = {}
        """For each value of the whole numbers apart, since a rate may be tight at first and fail only later."""
        self.rng, self.dead_ends = random.Random(0), 0
        self.plans = chain(self._lowest(), self._varied())

    def _places(self, *parts: Any) -> list[int]:
        return sorted(map(self.symbols.index, self.demands.needs(*parts)))

    def _connected(self, places: set[int]) -> list[int]:
        """The symbols that can matter to these."""
        more = places.union(*(links | {i} for i, links in enumerate(self.links) if places & (links | {i}) - self.sizes))
        return sorted(places) if more == places else self._connected(more)

    def run(self, work: int) -> Example | None:
        example, counter = None, self.memory.work
        while self.done < work and not example:
            before = counter.done
            with contextlib.suppress(*UNDEFINED, Open, LimitError):  # A model may be too large to evaluate.
                example = self._simplest(built) if (built := self._attempt(next(self.plans))) else None
            self.done += counter.done - before + 1
        return example

    def _lowest(self) -> Iterator[Ranks]:
        base = (0,) * len(self.symbols)
        yield base
        likely = [i for i in reversed(self.live) if not self._is_settled(i)]
        shapes = [i for i in likely if self.symbols[i].kind in ("function", "family", "matrix")]
        shapes.sort(key=lambda i: (self.symbols[i].name in self.demands.sets, self.symbols[i].name != "f"))
        yield from (_put(base, i, 1) for i in likely)
        yield from (_put(base, k, rank) for rank in range(2, 6) for k in shapes[:2])
        yield from (_put(_put(base, i, 1), k, 1) for k in shapes[:2] for i in likely)
        yield from (_put(self._long(), k, rank) for rank in range(5) for k in shapes[:2] if self.lengths)
        yield from (_put(base, i, rank) for rank in (2, 3) for i in likely)
        yield from (_put(base, i, 1) for i in self.live if i not in likely and (i or self._may_be_planar()))

    def _long(self) -> Ranks:
        """A long run without noise, for a rate that fails only late."""
        steps = [fmpq(9)]
        return tuple(steps if s.name in self.lengths else int(s.kind == "noise") for s in self.symbols)

    def _may_be_planar(self) -> bool:
        """In the plane, the kernel's test of a set or a map has many cases. So the line is searched well first."""
        return self.done > _ON_THE_LINE or not (self.demands.sets or any(s.kind == "map" for s in self.symbols))

    def _is_settled(self, i: int) -> bool:
        """Whether the first candidate is nearly always the best, as the tightest bound is."""
        kind, name = self.symbols[i]
        if kind == "point":
            is_start = name.args[0][:-1] in self.setting.sequences
            return not is_start and any(isinstance(s, Every) for s in self.due[i])
        if kind == "function":
            return Symbol("family", name) in self.symbols
        return not i or name in (self.demands.formulas if kind == "vectors" else self.demands.late)

    def _varied(self) -> Iterator[Ranks]:
        for step in count():
            ranks = self._long() if self.lengths and step % 9 == 3 else (0,) * len(self.symbols)
            changed = [
                i for i in self.live if not ranks[i] and self.rng.random() < (0.15 if self._is_settled(i) else 0.6)
            ]
            if step % 3 and self.nearest:
                niches = sorted(self.nearest.values(), key=lambda rivals: -rivals[0][0])
                _, near = self._early(self._early(niches, 2), 3)
                ranks = near.ranks
                changed = self.rng.choices(
                    self.live, [0.2 if self._is_settled(i) else 1 for i in self.live], k=self.rng.choice((1, 1, 2))
                )
                if (
                    step % 3 == 1
                    and (i := changed[0])
                    and (value := nudged(self.symbols[i], near.values[i], self.rng)) is not None
                ):
                    ranks, changed = _put(ranks, i, [value]), []
            for i in (i for i in changed if i or self._may_be_planar()):
                ranks = _put(ranks, i, int(self.rng.expovariate(1 / self.rng.choice((2, 2, 2, 5, 5, 12)))) if i else 1)
            yield ranks

    def _early(self, items: Sequence[Any], bias: int) -> Any:
        return items[int(len(items) * self.rng.random() ** bias)]

    def _build(self, ranks: Ranks, part: _Built) -> _Built | set[int]:
        """The whole model, or else the symbols that are to blame."""
        if (i := len(part.codes)) == len(self.symbols):
            return part
        if (key := _at(part.codes, sorted(self.links[i]))) not in self.options[i]:
            self.options[i][key] = Options(self.choosers[i].passing(part.model))
        is_offered, blamed = isinstance(ranks[i], list), set(self.links[i])
        options = Options(self.choosers[i].passing(part.model, *ranks[i])) if is_offered else self.options[i][key]
        for rank in islice(options.starting_at(0 if is_offered else ranks[i]), self._width(i, part.model)):
            code, value = options.found[rank]
            codes, used = (*part.codes, code), (*part.ranks, [value] if is_offered else rank)
            built: Any = next((set(ks) for ks, bad in self.unsound[i].values() if _at(codes, ks) in bad), None)
            if not built:
                model = extended(self.demands, part.model, self.symbols[i], value)
                built = self._build(ranks, _Built(model, codes, used, (*part.values, value)))
            if not isinstance(built, set) or i not in built or self.dead_ends > _MOST_DEAD_ENDS:
                return built
            blamed |= built
            self.dead_ends += 1
        return blamed - {i}

    def _width(self, i: int, model: Example) -> int:
        """How many candidates are tried before an earlier symbol is blamed."""
        kind, name = self.symbols[i]
        if kind == "scalar":
            return 2 if name in self.demands.late else 8
        is_thin = self.setting.sizes and all(model.scalars.get(n) == 1 for n in self.setting.dimensions)
        return 3 if kind == "point" and is_thin else 8

    def _attempt(self, ranks: Ranks) -> _Built | None:
        """The model of these ranks, if it is new and passes for a counterexample."""
        self.budget.check()
        self.dead_ends = 0
        built = self._build(ranks, _Built(EMPTY, (), (), ()))
        self.memory.work.done += 10 + 3 * (len(self.symbols) + self.dead_ends)
        if isinstance(built, set) or built.codes in self.seen or self._is_too_random(built.model):
            return None
        self.seen.add(built.codes)
        margin, outcome = Probe(self.setting, built.model, self.memory.work).best(self.demands.target)
        if -1 < margin <= 0:
            rivals = self.nearest.setdefault(tuple(built.model.scalars.get(n) for n in self.counts), [])
            rivals += [(margin, built)] if all(abs(margin - other) > 1e-9 for other, _ in rivals) else []
            rivals[:] = sorted(rivals, key=lambda pair: -pair[0])[:5]
        return built._replace(model=replace(built.model, outcome=outcome)) if margin > 0 else None

    def _simplest(self, built: _Built) -> Example | None:
        """Plainer meanings are easier for the kernel to check, and for a student."""
        plainer = built
        for i in self.live:
            lower = range(2 if isinstance(own := plainer.ranks[i], list) else min(own, 2))
            attempts = (self._attempt(_put(plainer.ranks, i, rank)) for rank in lower)
            plainer = next(filter(None, attempts), plainer)
        return self._confirmed(plainer) or (self._confirmed(built) if plainer is not built else None)

    def _confirmed(self, built: _Built) -> Example | None:
        if any(_at(built.codes, places) in bad for marks in self.unsound for places, bad in marks.values()):
            return None
        found = confirmed(self.demands, witnessed(self.demands, built.model), self.memory.work)
        if isinstance(found, Example):
            return found
        for places, bad in (marks[found] for marks in self.unsound if found in marks):
            bad.add(_at(built.codes, places))
        return None

    def _is_too_random(self, model: Example) -> bool:
        """Whether a die is cast in each of many steps."""
        atoms, needs = self.demands.atoms, self.setting.integers.keys() & forms.parameters(self.demands.target)
        counts = forms.parameters(*(a.args[3] for a in atoms if a.kind == "draw" and a.args[1].names))
        sides = [len(members[-1]) for members in model.members.values()]
        sides += [int(model.scalars[name]) for name in counts if name in model.scalars]
        steps = max((int(model.scalars[name]) for name in needs), default=0)
        return bool(self.setting.sequences) and max(sides, default=1) ** steps > 2**_MOST_CASTS


def _put(ranks: Ranks, place: int, rank: Any) -> Ranks:
    return (*ranks[:place], rank, *ranks[place + 1 :])


def _at(codes: Sequence[int], places: Sequence[int]) -> tuple[int, ...]:
    return tuple(codes[k] for k in places)
