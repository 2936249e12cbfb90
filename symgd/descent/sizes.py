"""Step sizes: fixed, scheduled, or found by backtracking."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from flint import arb

from symgd.algebra.points import value_at
from symgd.core.balls import as_term, ball, precision
from symgd.core.domain import Condition
from symgd.core.errors import InputError, LimitError, Undecided
from symgd.core.formula import Formula
from symgd.core.function import Function
from symgd.core.terms import ONE, Term, num
from symgd.descent.arithmetic import FAILURES, MAGNITUDE, Arithmetic
from symgd.descent.moves import Moves
from symgd.descent.numbers import Binary, magnitude, midpoint, rounded
from symgd.descent.trace import Trace
from symgd.descent.writer import Writer
from symgd.kernel.descent.lemma import Move
from symgd.search.descent.ladder import Ladder

Chooser: TypeAlias = Callable[[int, Sequence[Any]], Any]
"""The size of step t, counted from 1, given the gradient."""
_HALVINGS = 400
_EXTREME = 100_000
"""Backtracking's steps stay within about 2^±_EXTREME."""


class Stuck(Exception):
    """Backtracking found no step that moves the point."""

    def __init__(self, at_edge: bool) -> None:
        self.at_edge = at_edge


@dataclass(frozen=True)
class Fixed:
    size: Term

    def exact(self, t: int) -> Term:
        return self.size

    def chooser(self, arithmetic: Arithmetic, trace: Trace) -> Chooser:
        size = arithmetic.constant(self.size)
        return lambda t, slope: size


@dataclass(frozen=True)
class Scheduled:
    """A formula in t."""

    formula: Formula

    def exact(self, t: int) -> Term:
        return value_at(self.formula.term, {"t": num(t)})

    def chooser(self, arithmetic: Arithmetic, trace: Trace) -> Chooser:
        writer = Writer(arithmetic, {"t": "t"})
        writer.require([*self.formula.conditions, Condition(self.formula.term, ">")])
        writer.line(f"return {writer.value(self.formula.term)}")
        schedule = writer.build("t")

        def choose(t: int, slope: Sequence[Any]) -> Any:
            try:
                return schedule(arithmetic.kind(t))
            except FAILURES:
                raise InputError(
                    f"the step {self.formula.term} must be a positive number, and is not at t = {t}"
                ) from None

        return choose


@dataclass(frozen=True)
class Backtracking:
    """Double the last step size, then halve it until the step stays in the domain and the descent lemma holds.

    The kernel tests the lemma, since near a minimiser rounded values of f no longer tell one step from another.
    """

    f: Function
    bits: int
    exponents: list[int] = field(default_factory=list)
    """Step t had the size 2^exponents[t − 1]."""
    moves: list[Move] = field(default_factory=list)

    def exact(self, t: int) -> Term:
        return as_term((1, self.exponents[t - 1]))

    def chooser(self, arithmetic: Arithmetic, trace: Trace) -> Chooser:
        test, stating, on = Ladder(self.f, self.bits), Moves(trace.landscape), trace.landscape.on
        largest = max(self.exponents[: trace.steps], default=-_EXTREME)

        def choose(t: int, slope: Sequence[Any]) -> Any:
            nonlocal largest
            point = trace.exact(t - 1)
            if t > 1:
                first = min(self.exponents[t - 2] + (point != trace.exact(t - 2)), _EXTREME)
            else:
                # From a very steep start, skip the sizes that would throw the point far away.
                first = min(0, 64 + max(0, *map(magnitude, trace.held(0))) - max(magnitude(g.mid()) for g in slope))
                if first < -_EXTREME:
                    raise LimitError("f is too steep at the start for backtracking; start nearer to a minimum")
            truth: bool | None = False
            # At a kink the steps would shrink for ever, so they have a floor.
            floor = max(first, largest) - _HALVINGS - trace.bits
            move = stating.of_descent(test, point, ONE)
            for exponent in range(first, floor - 1, -1):
                move = Move(point, as_term((1, exponent)), move.slope)
                if truth := (test.lands_in(move, on) if on else True) and test.decide(move).holds:
                    self.exponents[t - 1 :], self.moves[t - 1 :] = [exponent], [move]
                    largest = max(largest, exponent)
                    return arithmetic.load((1, exponent))
                if truth is None and any(abs(part) * arithmetic.load((1, floor)) > MAGNITUDE for part in slope):
                    raise OverflowError
            if truth is None:
                raise Undecided("the descent lemma could not be decided for any step")
            raise Stuck(at_edge=test.lands_in(move, (*test.auditor.f.conditions, *on)) is False)

        return choose


Sizes: TypeAlias = Fixed | Scheduled | Backtracking


def size_at(sizes: Sizes, t: int, bits: int) -> Binary:
    """Step t's size, rounded. A schedule such as 0.999ᵗ is soon too long to write exactly."""
    if isinstance(sizes, Scheduled):
        with precision(bits + 64):
            value = ball(sizes.formula.term, {"t": arb(t)})
        if value.is_finite() and value.rel_accuracy_bits() > bits + 8:
            return midpoint(value, bits)
    return rounded(sizes.exact(t), bits)
