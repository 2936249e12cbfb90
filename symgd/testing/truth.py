"""True values in Arb, and how far from them correct floating-point code may land.

The allowance has two parts. One follows the conditioning: every input and every operation is blurred by a few
roundings, and ball arithmetic carries the blur to the result. The other allows for code that is algebraically the same
but cancels more, as 1 − tanh² and an expanded square do: it is a multiple of the size of the terms before they cancel.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb

from symgd.core.atoms import apply
from symgd.core.balls import precision, to_ball
from symgd.core.terms import ONE, Term, add, factors, mul, node, split_power, subterms, var
from symgd.kernel.arithmetic.tape import Tape
from symgd.kernel.descent.landscape import Enclosures

BITS = 256
ROUNDINGS = 4
"""For each input and operation."""
CANCELLATION = 32
"""Roundings of the size before cancellation."""
_BLUR = var("one rounding")
_EXPONENTIAL = ("exp", "cosh", "sinh", "tanh")


class Truth:
    """Some terms of an objective, averaged over its rows if it has any."""

    def __init__(self, f: Enclosures, terms: Sequence[Term]) -> None:
        self._f, names = f, (*f.landscape.variables, *f.landscape.names)
        self._exact = Tape(terms, names)
        self._sizes = Tape(_sizes(terms), names)
        self._blurred = Tape(_blurred(terms), (_BLUR.value, *names))
        self._exponents = [part.args[0] for part in subterms(f.whole) if part.op in _EXPONENTIAL]

    def values(self, point: Sequence[Fraction]) -> np.ndarray:
        """NaN where there is none."""
        with precision(BITS):
            return _floats(self._f.mean(self._exact, list(map(to_ball, point))))

    def sizes(self, point: Sequence[Fraction]) -> np.ndarray:
        with precision(64):
            return _floats(self._f.mean(self._sizes, list(map(to_ball, point))))

    def allowance(self, point: Sequence[Fraction], sizes: np.ndarray, format: np.finfo) -> np.ndarray:
        """At a kink it covers the values on every side."""
        with precision(BITS):
            balls = self._f.mean(self._blurred, [arb(1, ROUNDINGS * float(format.eps)), *_around(point, format)])
            blur = _floats([2 * ball.rad() for ball in balls])
        roundings = CANCELLATION + 2 * math.sqrt(self._f.landscape.size)
        return blur + roundings * (float(format.eps) * sizes + float(format.tiny))

    def excuses(self, point: Sequence[Fraction], format: np.finfo, overflowed: bool) -> bool:
        """Whether a wrong answer does not count: on a kink, or after an overflow where correct code may have one."""
        return self.is_on_kink(point, format) or (overflowed and self.may_overflow(point, format))

    def is_delicate(self, point: Sequence[Fraction], format: np.finfo) -> bool:
        """Whether correct code may fail here: on a kink, or where a product of exponentials may overflow."""
        return self.is_on_kink(point, format) or self.may_overflow(point, format)

    def is_on_kink(self, point: Sequence[Fraction], format: np.finfo) -> bool:
        with precision(BITS):
            return self._f.landscape.kinked and not self._f.analytic(_around(point, format))

    def may_overflow(self, point: Sequence[Fraction], format: np.finfo) -> bool:
        landscape, largest = self._f.landscape, float(format.max)
        limit = int(math.log(largest) / 4)
        excess = add(*(apply("max", apply("abs", u) - limit, 0) for u in self._exponents))
        with precision(BITS):
            tape = Tape([excess], (*landscape.variables, *landscape.names))
            overflows = self._f.mean(tape, list(map(to_ball, point)))[0] > 0
        return overflows or not self.sizes(point).max() < largest**0.75


def _around(point: Sequence[Fraction], format: np.finfo) -> list[arb]:
    return [to_ball(x) + arb(0, ROUNDINGS * float(format.eps) * abs(float(x)) + float(format.tiny)) for x in point]


def _floats(balls: Sequence[arb]) -> np.ndarray:
    return np.array([float(ball) if ball.is_finite() else math.nan for ball in balls])


def _blurred(terms: Sequence[Term]) -> list[Term]:
    """Each operation's result times `_BLUR`. Bare nodes keep the factors from being collected."""
    done: dict[Term, Term] = {}
    for t in subterms(*terms):
        if not t.free or t.op == "var":
            done[t] = t
        elif t.op == "add":
            done[t] = node("add", tuple(node("mul", (done[part], _BLUR)) for part in t.args))
        else:
            done[t] = node("mul", (node(t.op, tuple(done[part] for part in t.args), t.value), _BLUR))
    return [done[t] for t in terms]


def _sizes(terms: Sequence[Term]) -> list[Term]:
    """What each term would come to if it were multiplied out and nothing cancelled."""

    @cache
    def is_exponential(t: Term) -> bool:
        return bool(t.free) and (t.op in _EXPONENTIAL or any(map(is_exponential, t.args)))

    @cache
    def size(t: Term) -> Term:
        group = [part for part in factors(t) if is_exponential(part)]
        if any(split_power(part)[1] < 0 for part in group):
            # A quotient of exponentials is often computed as a difference from 1.
            return mul(ONE + apply("abs", mul(*group)), *(size(part) for part in factors(t) if part not in group))
        if t.op in ("add", "mul"):
            return (add if t.op == "add" else mul)(*map(size, t.args))
        if t.op == "pow" and (t.args[1].integer or 0) > 0:
            return size(t.args[0]) ** t.args[1]
        if t.op == "if":
            return node("if", (t.args[0], size(t.args[1]), size(t.args[2])), t.value)
        return apply("abs", t)

    return list(map(size, terms))
