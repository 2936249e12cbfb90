"""The points of a run, and sequences that are computed from them as they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar, overload

from symgd.core.errors import DomainError
from symgd.core.terms import Term
from symgd.descent.arithmetic import FAILURES, on_mpmath
from symgd.descent.compiled import Compiled, quickest
from symgd.descent.numbers import Binary, Real, binary, real, reals, rounded, working_bits
from symgd.kernel.descent.landscape import Coordinate, Landscape

T = TypeVar("T")
_BLOCK = 256
_LONG = 1000
"""From this many rows on, a value or a gradient costs far more to compute again than to keep."""


class Lazy(Sequence[T]):
    """A read-only sequence whose items `fetch` makes from a range of positions."""

    def __init__(self, length: int, fetch: Callable[[range], list[T]]) -> None:
        self._positions, self._fetch = range(length), fetch

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return self._fetch(self._positions[index])
        position = self._positions[index]
        return self._fetch(range(position, position + 1))[0]

    def __iter__(self) -> Iterator[T]:
        for start in range(0, len(self), _BLOCK):
            yield from self[start : start + _BLOCK]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= 4 else f"[{self[0]!r}, … {len(self) - 2:,} more …, {self[-1]!r}]"


class Trace:
    """Every coordinate in one flat list, in whichever arithmetic made it. Only the loops add to it."""

    def __init__(
        self, landscape: Landscape, start: Sequence[Term], digits: int, engine: str, sampled: Landscape | None = None
    ) -> None:
        self.landscape, self.start, self.digits, self.engine = landscape, tuple(start), digits, engine
        self.sampled = sampled
        """For SGD, the same objective row by row."""
        self.bits = working_bits(digits)
        self.width = len(start)
        self.numbers: list[Any] = [real(rounded(x, self.bits), digits) for x in start]
        self.kept: dict[int, Any] = {}
        """The values that a loop got almost free with the gradient, by step."""
        self._known: dict[tuple[str, tuple[Binary, ...]], Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key not in ("tuned", "reference")}
        return state | {"numbers": reals(self.numbers, self.digits), "kept": {}, "_known": {}}

    @cached_property
    def reference(self) -> Compiled:
        return Compiled(self.landscape, on_mpmath(self.bits))

    @cached_property
    def tuned(self) -> Compiled:
        """What the run's engine tries first."""
        if self.engine == "mpmath":
            return self.reference
        return Compiled(self.landscape, quickest(self.landscape, self.bits))

    @property
    def steps(self) -> int:
        return len(self.numbers) // self.width - 1

    def keep(self, steps: int) -> None:
        """Forget everything after that many steps."""
        del self.numbers[(steps + 1) * self.width :]

    def held(self, t: int) -> list[Any]:
        return self.numbers[t * self.width : (t + 1) * self.width]

    def exact(self, t: int) -> tuple[Coordinate, ...]:
        """An iterate for the kernel. The start is as the user gave it, before rounding."""
        return tuple(map(binary, self.held(t))) if t else self.start

    def points(self, positions: range) -> list[tuple[Real, ...]]:
        return self._grouped(map(self.held, positions))

    def values(self, positions: range) -> list[Real]:
        if not self.kept:
            return reals(self.evaluate("value", positions), self.digits)
        return reals(
            [self.kept[t] if t in self.kept else self.evaluate("value", [t])[0] for t in positions], self.digits
        )

    def gradients(self, positions: range) -> list[tuple[Real, ...]]:
        return self._grouped(self.evaluate("gradient", positions))

    def evaluate(self, function: str, positions: Sequence[int], first: Compiled | None = None) -> list[Any]:
        """A function of `Compiled` at some iterates. The reference takes over wherever the `first` choice fails."""
        if first is not None or self.landscape.size < _LONG:
            return self._computed(function, positions, first or self.tuned)
        keys = [(function, tuple(map(binary, self.held(t)))) for t in positions]
        for key, t in zip(keys, positions, strict=True):
            if key not in self._known:
                (self._known[key],) = self._computed(function, [t], self.tuned)
        return [self._known[key] for key in keys]

    def _computed(self, function: str, positions: Sequence[int], first: Compiled) -> list[Any]:
        results = []
        with first.arithmetic.active():
            for t in positions:
                try:
                    results.append(getattr(first, function)(first.arithmetic.converted(self.held(t))))
                except FAILURES:
                    results.append(self._by_reference(function, t))
        return results

    def _by_reference(self, function: str, t: int) -> Any:
        try:
            return getattr(self.reference, function)(self.reference.arithmetic.converted(self.held(t)))
        except FAILURES:
            where = f"the point after step {t}" if t else "the start"
            raise DomainError(f"the {function} of f is undefined, or too large to compute, at {where}") from None

    def _grouped(self, vectors: Iterable[Sequence[Any]]) -> list[tuple[Real, ...]]:
        flat = iter(reals(chain.from_iterable(vectors), self.digits))
        return list(zip(*[flat] * self.width, strict=True))
