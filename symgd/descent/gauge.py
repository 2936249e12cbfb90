"""f and its gradient at an exact point, as balls that narrow until they answer the question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from flint import arb

from symgd.algebra.points import sign
from symgd.calculus.landscape import Enclosures, Landscape
from symgd.core.balls import Coordinate, as_ball, as_term, precision
from symgd.core.errors import LimitError, Undecided
from symgd.core.terms import Term
from symgd.descent.arithmetic import FAILURES, on_arb, on_fractions, on_mpmath
from symgd.descent.compiled import Cells, Compiled
from symgd.descent.numbers import SPARE_BITS, Binary, binary, from_fraction, is_sharp, rounded

EXTRA_BITS = (0, 64, 192, 448, 1024, 4096, 16_384, 131_072)
"""The ladder of precisions. A rung is a place in it."""
DOUBTFUL = 3
"""A ball that holds 0 at this rung is usually around an exact 0."""
_LONG = 1000
"""From this many rows on, a value or a gradient costs far more to compute again than to keep."""
_FEW_ROWS = 20


class Gauge:
    """A method raises `DomainError` where there is no such number, and `OverflowError` where it is out of range."""

    def __init__(self, landscape: Landscape, bits: int) -> None:
        self.landscape, self.bits, self.f = landscape, bits, Enclosures(landscape)
        self.accuracy = bits - SPARE_BITS
        """The bits of a result that must be certain."""
        self.by_exact = 0
        """How often balls alone were not enough."""
        self.fractions = Compiled(landscape, on_fractions(bits))
        self._cells = Cells(landscape, on_arb(bits))
        self._reference = Compiled(landscape, on_mpmath(bits))
        self._compiled: dict[int, Compiled] = {}
        self._enclosed = lru_cache(20_000 if landscape.size >= _LONG else 64)(self._enclose)

    def on(self, rung: int) -> Compiled:
        if rung not in self._compiled:
            arithmetic = on_arb(self.bits + EXTRA_BITS[rung], self.accuracy)
            self._compiled[rung] = Compiled(self.landscape, arithmetic, self._cells)
        return self._compiled[rung]

    def narrowing(
        self, function: str, point: Sequence[Coordinate], first: int = 1, rows: Sequence[int] | None = None
    ) -> Iterator[tuple[int, list[arb]]]:
        """Each rung from the `first`, with balls for the `"value"` or the `"gradient"`, over all or some rows."""
        for rung in range(first, len(EXTRA_BITS)):
            if (balls := self._enclosed(function, tuple(point), rung, rows and tuple(rows))) is not None:
                yield rung, balls

    def sharp(self, function: str, point: Sequence[Coordinate], jointly: bool = False) -> list[Binary]:
        """Every entry to the run's digits or, `jointly`, to those of the largest."""
        zeros: set[int] | None = None
        balls: list[arb] = []
        for rung, balls in self.narrowing(function, point):
            vague = {k for k, part in enumerate(balls) if not is_sharp(part, self.accuracy)}
            if jointly and is_sharp(arb(max(part.abs_upper() for part in balls), _radius(balls)), self.accuracy):
                return [binary(part.mid()) for part in balls]
            if vague and rung >= DOUBTFUL and all(balls[k].contains(0) for k in vague):
                is_short, is_whole = self.landscape.size <= _FEW_ROWS, len(vague) == len(balls)
                if zeros is None and (is_short or is_whole):
                    zeros = self._zeros(function, point, vague)
                # Rows that balance give zeros beside other entries at every step, too many for algebra on long data.
                is_negligible = not (is_short or is_whole) and self.is_last(rung)
                if vague <= (zeros or set()) or (is_negligible and self._are_lost(balls, vague)):
                    return [(0, 0) if k in vague else binary(part.mid()) for k, part in enumerate(balls)]
                if self.is_last(rung):
                    break
            if not vague:
                return [binary(part.mid()) for part in balls]
        raise Undecided(f"the {function} of f cancels too far for its digits to be certified")

    def exact_gradient(self, point: Sequence[Term], rows: Sequence[int] | None) -> Sequence[Term]:
        """As the landscape's, and far quicker where everything is rational."""
        if tuple(point) != self.landscape.rest:
            with suppress(*FAILURES):
                w = list(map(self.fractions.arithmetic.constant, point))
                slope = self.fractions.gradient(w) if rows is None else self.fractions.batch_gradient(w, rows)
                return list(map(from_fraction, slope))
        return self.landscape.exact_gradient(point, rows)

    def is_last(self, rung: int) -> bool:
        """Whether the next rung is more than it is worth to tell a tiny number from 0."""
        return rung + 1 == len(EXTRA_BITS) or (
            rung >= DOUBTFUL and EXTRA_BITS[rung + 1] * self.landscape.size > _FEW_ROWS * EXTRA_BITS[-1]
        )

    def is_lost(self, number: arb) -> bool:
        return bool(abs(number) < arb((1, -self.bits - EXTRA_BITS[DOUBTFUL - 1])))

    def _are_lost(self, balls: Sequence[arb], entries: set[int]) -> bool:
        """Whether those entries are lost beside the largest."""
        with precision(64):
            largest = max(part.abs_lower() for part in balls)
            return all(self.is_lost(balls[k] / largest) for k in entries)

    def _zeros(self, function: str, point: Sequence[Coordinate], entries: set[int]) -> set[int]:
        """Those that algebra shows to be exactly 0."""
        landscape = self.landscape
        with suppress(LimitError, Undecided):
            w = list(map(as_term, point))
            exact = [landscape.exact_mean(self.f.whole, w)] if function == "value" else self.exact_gradient(w, None)
            return {k for k in entries if sign(exact[k]) == 0}
        return set()

    def _enclose(
        self, function: str, point: Sequence[Coordinate], rung: int, rows: Sequence[int] | None
    ) -> list[arb] | None:
        def by(compiled: Compiled, w: list[Any]) -> list[Any]:
            if function == "value":
                return [compiled.value(w)]
            return list(compiled.gradient(w) if rows is None else compiled.batch_gradient(w, rows))

        with self.on(rung).arithmetic.active():
            if tuple(point) != self.landscape.rest:
                with suppress(*FAILURES):
                    if all(map(arb.is_finite, balls := by(self.on(rung), list(map(as_ball, point))))):
                        return balls
                load = self._reference.arithmetic.load
                with suppress(ValueError, ZeroDivisionError):
                    by(self._reference, [load(x if isinstance(x, tuple) else rounded(x, self.bits)) for x in point])
                if rung < DOUBTFUL:
                    return None
            self.by_exact += 1
            with suppress(LimitError, Undecided):
                balls = [self.f.value_at(point)] if function == "value" else self.f.gradient_at(point, rows)
                return balls if all(map(arb.is_finite, balls)) else None
        return None


def _radius(balls: Sequence[arb]) -> arb:
    with precision(64):
        return max(part.rad() for part in balls)
