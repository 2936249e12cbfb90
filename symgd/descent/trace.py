"""The points of a run, and sequences that are computed from them as they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, groupby
from typing import Any, TypeVar, overload

import gmpy2
from flint import arb

from symgd.calculus.landscape import Landscape
from symgd.core.balls import Coordinate, as_term
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.terms import Term
from symgd.descent.gauge import Gauge
from symgd.descent.numbers import (
    Binary,
    Real,
    binary,
    from_fraction,
    is_sharp,
    norm,
    real,
    reals,
    rounded,
    working_bits,
)
from symgd.descent.reading import Reader

T = TypeVar("T")
_BLOCK = 256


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
    """Every coordinate in one flat list, in whichever arithmetic made it. Only the loops and the stepper add to it."""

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
        """The values that came almost free on the way, by step."""
        self.known: dict[int, Sequence[Any]] = {0: self.start}
        """The iterates that are known exactly, as terms or fractions. `numbers` holds them rounded."""
        self.mixed = False
        """Whether some of those are exact in one coordinate and rounded in another."""
        self.unsure_from: int | None = None
        """About the step from which the iteration magnified rounding beyond the highest precision."""

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key not in ("gauge", "by_rows", "_reader")}
        return state | {"numbers": reals(self.numbers, self.digits), "kept": {}}

    @cached_property
    def gauge(self) -> Gauge:
        return Gauge(self.landscape, self.bits)

    @cached_property
    def by_rows(self) -> Gauge | None:
        return None if self.sampled is None else Gauge(self.sampled, self.bits)

    @property
    def steps(self) -> int:
        return len(self.numbers) // self.width - 1

    def add(self, point: Sequence[Coordinate]) -> None:
        if isinstance(point[0], Term):
            self.known[self.steps + 1] = point
        self.numbers += [real(_held(x, self.bits), self.digits) for x in point]

    def stay(self, steps: int) -> None:
        """Repeat the last point until there are that many steps."""
        last = self.steps
        if last in self.known:
            self.known |= dict.fromkeys(range(last + 1, steps + 1), self.fractions(last) or self.known[last])
        self.numbers += self.held(last) * (steps - last)

    def keep(self, steps: int) -> None:
        """Forget everything after that many steps."""
        for record in (self.known, self.kept):
            while record and next(reversed(record)) > steps:
                record.popitem()
        del self.numbers[(steps + 1) * self.width :]

    def fractions(self, t: int) -> list[Any] | None:
        """An iterate that is known exactly, if it is rational."""
        values = [x.rational if isinstance(x, Term) else None for x in self.exact(t)]
        return None if None in values else [gmpy2.mpq(value) for value in values]

    def round_fractions(self, first: int) -> None:
        """Take in the iterates after the `first`, which a loop left as fractions."""
        self.keep(self.steps)
        start = (first + 1) * self.width
        exact = self.numbers[start:]
        self.known.update(enumerate(zip(*[iter(exact)] * self.width, strict=True), first + 1))
        context = gmpy2.context(precision=self.bits)
        self.numbers[start:] = [gmpy2.mpfr(x, 0, context) for x in exact]

    def pin(self, first: int, pins: Mapping[int, Term]) -> None:
        """Take in the iterates after the `first`, in which a loop kept these coordinates still."""
        self.keep(self.steps)
        for t in range(first + 1, self.steps + 1):
            try:
                self.known[t] = tuple(pins.get(k) or as_term(binary(x)) for k, x in enumerate(self.held(t)))
            except LimitError:
                self.keep(t - 1)
                break

    def is_unrounded(self) -> bool:
        """Whether the last iterate is the one that exact steps lead to."""
        return len(self.known) > self.steps and not self.mixed

    def held(self, t: int) -> list[Any]:
        return self.numbers[t * self.width : (t + 1) * self.width]

    def exact(self, t: int) -> tuple[Coordinate, ...]:
        """An iterate for the kernel. The start is as the user gave it, before rounding."""
        point = self.known.get(t) or self.held(t)
        if isinstance(point[0], gmpy2.mpq):
            return tuple(map(from_fraction, point))
        return tuple(point if isinstance(point[0], Term) else map(binary, point))

    def points(self, positions: range) -> list[tuple[Real, ...]]:
        return self._grouped(map(self.held, positions))

    def values(self, positions: range) -> list[Real]:
        missing = [t for t in positions if t not in self.kept]
        found = self._read(self._reader.values, missing, lambda t: arb(self.sharp("value", t)[0]))
        if len(missing) < len(positions):
            others = iter(found)
            found = [self.kept[t] if t in self.kept else next(others) for t in positions]
        return reals(found, self.digits, self.bits)

    def gradients(self, positions: range, jointly: bool = False) -> list[tuple[Real, ...]]:
        def slowly(t: int) -> list[arb]:
            return list(map(arb, self.sharp("gradient", t, jointly)))

        return self._grouped(self._read(self._reader.gradients, positions, slowly), self.bits)

    def gradient_norms(self, positions: range) -> list[Real]:
        return list(map(norm, self.gradients(positions, jointly=True)))

    def require_slope(self) -> None:
        """Raise `DomainError` unless f and its gradient can be computed at the start."""
        for function in ("value", "gradient"):
            with _named(function, 0):
                if (found := next(self.gauge.narrowing(function, self.start), None)) is None:
                    raise Undecided(f"it could not be settled whether the {function} of f exists at the start")
            if function == "value" and is_sharp(value := found[1][0], self.gauge.accuracy):
                self.kept[0] = value.mid()

    def sharp(self, function: str, t: int, jointly: bool = False) -> list[Binary]:
        """The `"value"` or the `"gradient"` at one iterate."""
        with _named(function, t):
            return self.gauge.sharp(function, self.exact(t), jointly)

    def _read(
        self, quickly: Callable[..., list[Any]], positions: Sequence[int], slowly: Callable[[int], Any]
    ) -> list[Any]:
        known, numbers, width = self.known, self.numbers, self.width
        found: list[Any] = []
        points = [known.get(t) or numbers[t * width : (t + 1) * width] for t in positions]
        for kind, group in groupby(points, lambda point: type(point[0])):
            alike = list(group)
            found += [None] * len(alike) if kind is Term or len(positions) < 3 else quickly(alike)
        for k in [k for k, result in enumerate(found) if result is None]:
            found[k] = (
                found[k - 1] if k and self.exact(positions[k]) == self.exact(positions[k - 1]) else slowly(positions[k])
            )
        return found

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.gauge)

    def _grouped(self, vectors: Iterable[Sequence[Any]], bits: int = 0) -> list[tuple[Real, ...]]:
        flat = iter(reals(chain.from_iterable(vectors), self.digits, bits))
        return list(zip(*[flat] * self.width, strict=True))


def _held(x: Coordinate, bits: int) -> Binary:
    """A binary fraction stays whole, so that a loop can go on from it."""
    if not isinstance(x, Term):
        return x
    if x.rational is not None and x.value.denominator.bit_count() == 1:
        return x.value.numerator, 1 - x.value.denominator.bit_length()
    return rounded(x, bits)


@contextmanager
def _named(function: str, t: int) -> Iterator[None]:
    try:
        yield
    except (DomainError, OverflowError) as error:
        where = f"the point after step {t}" if t else "the start"
        problem = "too large to compute" if isinstance(error, OverflowError) else "undefined"
        raise DomainError(f"the {function} of f is {problem} at {where}") from None
