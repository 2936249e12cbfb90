"""Values and gradients at many iterates at once, each to the run's digits. None marks one that needs more care."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any

import gmpy2
from flint import arb

from symgd.core.terms import Term, subterms
from symgd.descent.arithmetic import FAILURES, on_mpfr
from symgd.descent.compiled import Compiled
from symgd.descent.gauge import EXTRA_BITS, Gauge
from symgd.descent.numbers import binary, magnitude

Points = Sequence[Sequence[Any]]
_RUNG = 2
"""Near a minimiser a value or a gradient often cancels as many bits as the run has."""


class Reader:
    def __init__(self, gauge: Gauge) -> None:
        self._gauge, self._landscape = gauge, gauge.landscape
        self._rung = 1 if gauge.landscape.columns else _RUNG
        self._floats = cache(lambda rung: Compiled(gauge.landscape, on_mpfr(gauge.bits + EXTRA_BITS[rung])))
        self._size = cache(partial(_size, gauge.landscape.term))

    def values(self, points: Points) -> list[Any]:
        """For points that are all in one arithmetic."""
        gauge, kind = self._gauge, type(points[0][0])
        if kind is gmpy2.mpq:
            context = gmpy2.context(precision=gauge.bits)
            found = _each(gauge.fractions, "value", points)
            return [None if value is None else gmpy2.mpfr(value, 0, context) for value in found]
        read = self._by_rounding if kind is gmpy2.mpfr and self._is_polynomial else self._by_balls
        # A lower precision is quicker. The first and the last point show whether it is likely to be enough.
        if self._rung > 1 and _complete(read([points[0], points[-1]], 1)) and _complete(found := read(points, 1)):
            return found
        return read(points, self._rung)

    def _by_balls(self, points: Points, rung: int) -> list[Any]:
        compiled, accuracy = self._gauge.on(rung), self._gauge.accuracy
        with compiled.arithmetic.active():
            return [
                ball.mid() if ball is not None and ball.rel_accuracy_bits() >= accuracy and ball.is_finite() else None
                for ball in _each(compiled, "value", _as_balls(points))
            ]

    def gradients(self, points: Points) -> list[Any]:
        gauge = self._gauge
        if type(points[0][0]) is gmpy2.mpq:
            context = gmpy2.context(precision=gauge.bits)
            found = _each(gauge.fractions, "gradient", points)
            return [slope and [gmpy2.mpfr(part, 0, context) for part in slope] for slope in found]
        with self._balls.arithmetic.active():
            return [
                list(map(arb.mid, slope))
                if slope and min(map(arb.rel_accuracy_bits, slope)) >= gauge.accuracy and all(map(arb.is_finite, slope))
                else None
                for slope in _each(self._balls, "gradient", _as_balls(points))
            ]

    def _by_rounding(self, points: Points, rung: int) -> list[Any]:
        """Rounding moves a polynomial by a small multiple of its size with every sign made positive."""
        compiled = self._floats(rung)
        with compiled.arithmetic.active():
            reach = magnitude(max(map(abs, chain.from_iterable(points))))
            lost = self._size(reach) + 2 * self._landscape.operations.bit_length() + 20
            least = gmpy2.exp2(min(lost - EXTRA_BITS[rung], 300))
            found = _each(compiled, "value", points)
            return [value if lost < 300 and value is not None and abs(value) > least else None for value in found]

    @cached_property
    def _is_polynomial(self) -> bool:
        """`abs`, `max` and `min` never enlarge an error, so they may occur."""
        return not (self._landscape.columns or self._landscape.conditions) and all(
            part.op in ("num", "var", "add", "mul", "abs", "max", "min")
            or (part.op == "pow" and 0 < (part.args[1].integer or 0) <= 100)
            for part in subterms(self._landscape.term)
        )

    @cached_property
    def _balls(self) -> Compiled:
        return self._gauge.on(self._rung)


def _complete(values: list[Any]) -> bool:
    return all(value is not None for value in values)


def _each(compiled: Compiled, name: str, points: Points) -> list[Any]:
    try:
        function = getattr(compiled, name)
    except FAILURES:  # The arithmetic cannot hold a constant.
        return [None] * len(points)
    with suppress(*FAILURES):
        return list(map(function, points))
    results = []
    for point in points:
        try:
            results.append(function(point))
        except FAILURES:
            results.append(None)
    return results


def _as_balls(points: Points) -> Points:
    return points if type(points[0][0]) is arb else [[arb(binary(x)) for x in point] for point in points]


def _size(term: Term, reach: int) -> int:
    """A bound on log₂ of the polynomial with every sign made positive, where each coordinate is below 2^reach."""
    sizes: dict[Term, int] = {}
    for part in subterms(term):
        inner = [sizes[argument] for argument in part.args]
        match part.op:
            case "num":
                sizes[part] = part.value.numerator.bit_length() - part.value.denominator.bit_length() + 1
            case "var":
                sizes[part] = reach
            case "mul":
                sizes[part] = sum(inner)
            case "pow":
                sizes[part] = inner[0] * int(part.args[1].value)
            case _:
                sizes[part] = max(inner) + math.ceil(math.log2(len(inner)))
    return sizes[term]
