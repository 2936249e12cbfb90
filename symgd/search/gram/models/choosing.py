"""The candidates of one symbol that pass the statements which fall due with it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import Any

from flint import fmpq

from symgd.kernel.gram.evaluation import Open
from symgd.kernel.gram.examples import UNDEFINED, Example
from symgd.kernel.gram.statements import Statement
from symgd.search.gram.models.candidates import Candidates, extended, has_its_size, unknowns
from symgd.search.gram.models.demands import Demands, Symbol
from symgd.search.gram.models.probing import Probe, Work

_MOST_REPAIRS, _LONGEST = 14, 200
_EXTREMES = (fmpq(1, 199), fmpq(199), fmpq(-199))
"""A bound fails at one of these, and is then mended to its tightest value."""


class Options:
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


@dataclass
class Chooser:
    demands: Demands
    symbol: Symbol
    due: Sequence[Statement]
    others: Sequence[Symbol]
    """The earlier symbols that those need."""
    work: Work
    codes: dict[tuple[Symbol, Any], int]
    """A number for each meaning, which is quicker to compare."""

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.demands, self.symbol, self.due, self.others)

    @property
    def key(self) -> tuple[Any, ...]:
        """Choosers with the same key make the same choices."""
        return self.symbol, self.candidates.preference, *self.due, *self.others

    def passing(self, model: Example, *offered: Any) -> Iterator[tuple[int, Any]]:
        """Each with its code. Where a comparison fails, the numbers that make it an equation are tried next."""
        demands, symbol, is_scalar = self.demands, self.symbol, self.symbol.kind == "scalar"
        is_whole = is_scalar and symbol.name in demands.integers
        offered = tuple(value for value in offered if has_its_size(demands, model, symbol, value))
        urgent = deque(
            offered or ((*_EXTREMES, fmpq(0), fmpq(1, 10)) if is_scalar and symbol.name in demands.late else ())
        )
        stream, tried, repairs = iter(self.candidates(model)), set(), 0
        while (value := urgent.popleft() if urgent else next(stream, None)) is not None:
            self.work.done += 5
            code = self.codes.setdefault((symbol, value), len(self.codes))
            if code in tried or (is_whole and (value.q != 1 or not 0 <= value <= _LONGEST)):
                continue
            tried.add(code)
            try:
                at = Probe(demands.setting, extended(demands, model, symbol, value), self.work)
            except (*UNDEFINED, Open):
                continue
            if all(map(at.satisfies, self.due)):
                if not is_scalar or value not in _EXTREMES:
                    yield code, value
            elif at.failed and repairs < _MOST_REPAIRS:
                # Under `for all`, a point that mends one case seldom suits the others.
                repairs += 7 if symbol.kind == "point" and at.failed[-1][1].depth else 1
                urgent.extendleft(reversed(self._mended(model, value, *at.failed[-1])))

    def _mended(self, model: Example, value: Any, failed: Statement, case: Probe) -> list[Any]:
        numbers, put = unknowns(self.symbol, value)
        found = case.solutions(failed, numbers, lambda xs: extended(self.demands, model, self.symbol, put(xs)))
        return list(map(put, found))
