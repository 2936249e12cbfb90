"""Models are built one symbol at a time. Each takes a candidate that passes the statements that fall due with it.

So a model is given by a rank for each symbol. Low ranks are tried first, then ranks at random, and then changes to
those of the models that come nearest to breaking the claim.
"""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any, TypeAlias

from flint import fmpq

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Open
from symgd.kernel.gram.examples import UNDEFINED, Example
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Statement
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.models.candidates import EMPTY, Candidates, extended, unknowns
from symgd.search.gram.models.confirming import confirmed, witnessed
from symgd.search.gram.models.demands import Demands
from symgd.search.gram.models.probing import Probe, Work

Ranks: TypeAlias = tuple[int, ...]
_MOST_REPAIRS, _MOST_DEAD_ENDS, _WIDTH, _MOST_CASTS = 14, 40, 8, 5
_EXTREMES = (fmpq(1, 199), fmpq(199))


class _Options:
    """The candidates that pass, as far as they have been asked for."""

    def __init__(self, stream: Iterator[Any]) -> None:
        self.found, self._stream = list[Any](), stream

    def starting_at(self, rank: int) -> Iterator[int]:
        self.found += islice(self._stream, max(0, rank + 1 - len(self.found)))
        first = rank % len(self.found) if self.found else 0
        for k in count(first):
            self.found += islice(self._stream, k == len(self.found))
            if k >= len(self.found):
                break
            yield k
        yield from range(first)


class ModelSearch:
    """It goes on where it left off, each time until so much work is done."""

    def __init__(self, budget: Budget, setting: Setting, claim: Assertion, solved: Mapping[str, Ratio]) -> None:
        self.budget, self.setting, self.work = budget, setting, Work()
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
            if symbol.kind in ("vectors", "noise"):
                self.links[i].update(k for k in self._places(*demands.formulas.get(symbol.name, ())) if k < i)
        self.live = self._connected(set(self._places(demands.target)))
        self.options: dict[tuple[int, ...], _Options] = {}
        self.codes: dict[Any, int] = {}
        self.unsound: list[dict[tuple[int, ...], set[tuple[int, ...]]]] = [{} for _ in self.symbols]
        self.seen: set[tuple[int, ...]] = set()
        self.nearest: list[tuple[float, Ranks]] = []
        self.rng, self.dead_ends = random.Random(0), 0
        self.plans = chain(self._lowest(), self._varied())

    def _places(self, *parts: Any) -> list[int]:
        return sorted(map(self.symbols.index, self.demands.needs(*parts)))

    def _connected(self, places: set[int]) -> list[int]:
        """The symbols that can matter to these."""
        more = places.union(*(links | {i} for i, links in enumerate(self.links) if places & (links | {i}) - self.sizes))
        return sorted(places) if more == places else self._connected(more)

    def run(self, work: int) -> Example | None:
        while self.work.done < work:
            self.budget.check()
            self.work.done, self.dead_ends = self.work.done + 10 + len(self.symbols), 0
            built = self._build(next(self.plans), EMPTY, (), ())
            if not isinstance(built, set) and (example := self._judge(*built)):
                return example
        return None

    def _lowest(self) -> Iterator[Ranks]:
        base = (0,) * len(self.symbols)
        yield base
        yield from (_put(base, i, rank) for rank in (1, 2) for i in reversed(self.live) if i)

    def _varied(self) -> Iterator[Ranks]:
        for step in count():
            ranks = (0,) * len(self.symbols)
            changed = [i for i in self.live if self.rng.random() < (0.25 if not i else 0.6)]
            if step % 2 and self.nearest:
                ranks = self.nearest[int(len(self.nearest) * self.rng.random() ** 3)][1]
                changed = self.rng.choices(self.live[1:] or self.live, k=self.rng.choice((1, 1, 2)))
            for i in changed:
                ranks = _put(ranks, i, int(self.rng.expovariate(1 / self.rng.choice((2, 2, 5)))) if i else 1)
            yield ranks

    def _build(
        self, ranks: Ranks, model: Example, codes: tuple[int, ...], used: Ranks
    ) -> tuple[Example, tuple[int, ...], Ranks] | set[int]:
        """The whole model, or else the symbols that are to blame."""
        if (i := len(codes)) == len(self.symbols):
            return model, codes, used
        if (key := (i, *(codes[k] for k in sorted(self.links[i])))) not in self.options:
            self.options[key] = _Options(self._passing(i, model))
        options, blamed = self.options[key], set(self.links[i])
        for rank in islice(options.starting_at(ranks[i]), _WIDTH):
            code, value = options.found[rank]
            longer = (*codes, code)
            built: Any = next((set(ks) for ks, bad in self.unsound[i].items() if _at(longer, ks) in bad), None)
            built = built or self._build(
                ranks, extended(self.demands, model, self.symbols[i], value), longer, (*used, rank)
            )
            if not isinstance(built, set) or i not in built or self.dead_ends > _MOST_DEAD_ENDS:
                return built
            blamed |= built
            self.dead_ends += 1
        return blamed - {i}

    def _passing(self, i: int, model: Example) -> Iterator[tuple[int, Any]]:
        """Where a comparison fails, the numbers that make it an equation are tried next."""
        symbol, others = self.symbols[i], [self.symbols[k] for k in sorted(self.links[i])]
        is_whole = symbol.kind == "scalar" and symbol.name in self.demands.integers
        urgent = deque(_EXTREMES if symbol.kind == "scalar" and symbol.name in self.demands.late else ())
        stream, tried, repairs = iter(Candidates(self.demands, symbol, self.due[i], others)(model)), set(), 0
        while (value := urgent.popleft() if urgent else next(stream, None)) is not None:
            self.work.done += 5
            if (code := self.codes.setdefault((i, value), len(self.codes))) in tried or (is_whole and value.q != 1):
                continue
            tried.add(code)
            try:
                at = Probe(self.setting, extended(self.demands, model, symbol, value), self.work)
            except (*UNDEFINED, Open):
                continue
            if all(map(at.satisfies, self.due[i])):
                if symbol.kind != "scalar" or value not in _EXTREMES:
                    yield code, value
            elif at.failed and (repairs := repairs + 1) <= _MOST_REPAIRS:
                s, case = at.failed[-1]
                numbers, put = unknowns(symbol, value)
                found = case.solutions(s, numbers, lambda xs: extended(self.demands, model, symbol, put(xs)))  # noqa: B023
                urgent.extendleft(map(put, reversed(list(found))))

    def _judge(self, model: Example, codes: tuple[int, ...], ranks: Ranks) -> Example | None:
        if codes in self.seen or self._is_too_random(model):
            return None
        self.seen.add(codes)
        margin, outcome = Probe(self.setting, model, self.work).best(self.demands.target)
        if margin <= 0:
            if margin > -1 and all(abs(margin - other) > 1e-9 for other, _ in self.nearest):
                self.nearest = sorted([*self.nearest, (margin, ranks)], reverse=True)[:12]
            return None
        found = confirmed(self.demands, witnessed(self.demands, replace(model, outcome=outcome)), self.work)
        if isinstance(found, Example):
            return found
        if found in self.demands.sources:
            places = tuple(self._places(self.demands.sources[found]))
            self.unsound[places[-1]].setdefault(places, set()).add(_at(codes, places))
        return None

    def _is_too_random(self, model: Example) -> bool:
        """Whether a die is cast in each of many steps."""
        atoms, needs = self.demands.atoms, self.setting.integers.keys() & forms.parameters(self.demands.target)
        counts = forms.parameters(*(a.args[3] for a in atoms if a.kind == "draw" and a.args[1].names))
        sides = [len(members[-1]) for members in model.members.values()]
        sides += [int(model.scalars[name]) for name in counts if name in model.scalars]
        steps = max((int(model.scalars[name]) for name in needs), default=0)
        return bool(self.setting.sequences) and max(sides, default=1) ** steps > 2**_MOST_CASTS


def _put(ranks: Ranks, place: int, rank: int) -> Ranks:
    return (*ranks[:place], rank, *ranks[place + 1 :])


def _at(codes: Sequence[int], places: Sequence[int]) -> tuple[int, ...]:
    return tuple(codes[k] for k in places)
