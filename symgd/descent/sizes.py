"""Step sizes: fixed, scheduled, or found by backtracking."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from symgd.core.conditions import Condition
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.terms import Term, num
from symgd.descent.arithmetic import FAILURES, Arithmetic
from symgd.descent.numbers import binary
from symgd.descent.trace import Trace
from symgd.descent.writer import Writer
from symgd.kernel.landscape import as_term
from symgd.kernel.points import value_at
from symgd.kernel.steps import DescentLemma

Chooser: TypeAlias = Callable[[int, Sequence[Any]], Any]
"""The size of step t, counted from 1, given the gradient."""
HALVINGS = 1000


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
        writer.line(f"return {writer.settled(writer.value(self.formula.term))}")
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

    exponents: list[int] = field(default_factory=list)
    """Step t had the size 2^exponents[t − 1]."""

    def exact(self, t: int) -> Term:
        return as_term((1, self.exponents[t - 1]))

    def chooser(self, arithmetic: Arithmetic, trace: Trace) -> Chooser:
        lemma = DescentLemma(trace.landscape, trace.bits, trace.landscape.on)

        def choose(t: int, slope: Sequence[Any]) -> Any:
            point = trace.exact(t - 1)
            del self.exponents[t - 1 :]
            if t > 2 and point == trace.exact(t - 2):
                self.exponents.append(self.exponents[-1])
                return arithmetic.load((1, self.exponents[-1]))
            if t > 1:
                first = self.exponents[-1] + 1
            else:
                # From a very steep start, skip the sizes that would throw the point far away.
                first = min(0, 64 + max(0, *map(_bits, trace.held(0))) - max(map(_bits, slope)))
            for exponent in range(first, first - HALVINGS, -1):
                if lemma.decide(point, as_term((1, exponent)))[0]:
                    self.exponents.append(exponent)
                    return arithmetic.load((1, exponent))
            raise Stuck(at_edge=lemma.leaves(point, as_term((1, exponent))))

        return choose


def _bits(number: Any) -> int:
    mantissa, exponent = binary(number)
    return mantissa.bit_length() + exponent


Sizes: TypeAlias = Fixed | Scheduled | Backtracking
