"""True values in Arb, and how far from them correct floating-point code may land.

The allowance has two parts. One follows the conditioning: every input and every operation is blurred by a few
roundings, and ball arithmetic carries the blur to the result. The other allows for code that is algebraically the same
but cancels more, as 1 − tanh² and an expanded square do: it is a multiple of the size of the terms before they cancel.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import product

import numpy as np
import sympy
from flint import arb

from symgd.algebra.joints import seams
from symgd.algebra.kinks import kinks_of, may_jump
from symgd.algebra.tape import Tape
from symgd.calculus.active_pieces import ActivePiece
from symgd.checks.calculus import gradient_at, hessian_at
from symgd.checks.curvature import check_convex
from symgd.core.atoms import apply, conditions_of
from symgd.core.balls import ball, precision, to_ball
from symgd.core.domain import Domain
from symgd.core.terms import ONE, Term, add, factors, mul, node, num, split_power, subterms, summands, var
from symgd.inputs.objective import Objective
from symgd.inputs.scope import Scope
from symgd.results.verdict import Status
from symgd.testing.callables import Answer
from symgd.testing.trials import Trials

BITS = 256
ROUNDINGS = 4
"""For each input and operation."""
CANCELLATION = 32
"""Roundings of the size before cancellation."""
_NEAR = 1024
"""Roundings within which another kink may have a say."""
_BLUR = var("one rounding")
_EXPONENTIAL = ("exp", "cosh", "sinh", "tanh")


@dataclass(frozen=True)
class Estimate:
    """A derivative's entries at a point, as correct code may compute them."""

    values: np.ndarray
    """NaN where the formula for them has none."""
    allowed: np.ndarray
    """The distance from `values`. It covers every side of a kink, and is infinite if nothing is known."""
    blur: np.ndarray
    """The part of that which the formula suffers as it is written."""
    low: np.ndarray
    high: np.ndarray
    """What no piece within rounding of the point goes beyond."""
    plain: bool
    """Whether no kink, and no 0/0, within rounding of the point has a say in them."""
    huge: bool
    """Whether the terms are so large that the format may not hold every product of them."""
    beyond_range: bool
    """Whether the format cannot hold an entry itself."""

    def excuses(self, listed: bool, answer: Answer | None = None) -> bool:
        """Whether the point is out of the format's reach, and the answer shows it. Without one, the code raised.

        More is asked at a point that the user listed.
        """
        overflowed = answer is None or answer.overflowed
        is_infinite = answer is not None and bool(np.isinf(answer.values).any())
        return (self.beyond_range and (overflowed or is_infinite)) or (self.huge and overflowed and not listed)


class Truth:
    """The derivatives of one order of an objective, in one flat array. Order 0 is its value."""

    def __init__(self, trials: Trials, order: int, rtol: float = 0) -> None:
        self._trials, self._f, self._order, self.rtol = trials, trials.f, order, rtol
        self._names = names = (*trials.names, *trials.f.landscape.names)
        kinks = list(kinks_of(trials.f.whole, trials.names))
        terms = self._terms(kinks)
        self.size, self._kinked = len(terms), bool(kinks)
        self._convex: dict[int, bool] = {}
        self._exact = Tape(terms, names)
        self._sizes = Tape(_sizes(terms), names)
        self._blurred = Tape(_blurred(terms), (_BLUR.value, *names))

    def values(self, point: Sequence[Fraction], untied: bool = False) -> np.ndarray:
        """NaN where the formula for them has none. Where kinks cancel they are right only if `untied`."""
        with precision(BITS):
            return _floats(self._f.mean(self._untied if untied else self._exact, list(map(to_ball, point))))

    def at(self, point: Sequence[Fraction], format: np.finfo) -> Estimate:
        eps, values = float(format.eps), self.values(point)
        with precision(64):
            sizes = _floats(self._f.mean(self._sizes, list(map(to_ball, point))))
        with precision(BITS):
            balls = self._f.mean(self._blurred, [arb(1, ROUNDINGS * eps), *_around(point, format)])
            middle, blur = _floats(balls), _floats([entry.rad() for entry in balls])
        with np.errstate(all="ignore"):
            if self._order == 2:  # An entry of a product such as XᵀX is only as accurate as its row and column.
                roots = np.sqrt(sizes[:: len(point) + 1])
                sizes = np.maximum(sizes, np.outer(roots, roots).ravel())
            # An entry that is 0 by algebra may still be computed, from numbers like the others.
            sizes = np.where(sizes == 0, sizes.max(), sizes)
            roundings = CANCELLATION + 2 * math.sqrt(self._f.landscape.size)
            room = roundings * (eps * sizes + float(format.tiny)) + (self.rtol and self.rtol * sizes)
            allowed = 2 * blur + room
            room += roundings * eps * blur
            low, high = middle - blur - room, middle + blur + room
        steady = (blur <= eps**0.5 * sizes + float(format.tiny) ** 0.5).all()
        return Estimate(
            values,
            np.where(np.isnan(allowed), np.inf, allowed),
            2 * blur,
            low,
            high,
            plain=bool(steady or np.isinf(values).any() or not (self._kinked or np.isnan(blur + values).any())),
            huge=bool((sizes > float(format.max) ** 0.75).any()),
            beyond_range=bool((np.abs(values) > float(format.max)).any()),
        )

    def exact(self, point: Sequence[Fraction]) -> np.ndarray:
        """Raises `DomainError` if there is no such derivative, and another `SymgdError` if that stays open."""
        objective = self._trials.objective
        at = dict(zip(objective.variables, map(num, point), strict=True)) | self._trials.parameters
        rows = [gradient_at(objective, at)] if self._order == 1 else hessian_at(objective, at)
        with precision(BITS):
            return _floats([ball(entry) for row in rows for entry in row])

    def has_two_pieces(self, point: Sequence[Fraction], format: np.finfo) -> bool:
        """Whether just one `abs`, `max` or `min` is near the point, and nothing else that is not smooth."""
        names, whole = self._trials.names, self._f.whole
        kinks, tests = kinks_of(whole, names), seams(whole, Domain(), names)
        if not all(test.free <= set(names) for test in tests):
            return False
        with precision(BITS):
            values = Tape(tests, names)(_around(point, format, _NEAR))
        tied = [test for test, value in zip(tests, values, strict=True) if not (value > 0 or value < 0)]
        here = [kink for kink, test in kinks.items() if test in tied]
        return len(tied) == len(here) == 1 and not may_jump(here[0])

    def has_convex_kinks(self, side: int) -> bool:
        """Whether `side` times f is proved to be a convex function plus a smooth one, whatever the data."""
        if side not in self._convex:
            self._convex[side] = self._is_convex_but_for_smooth_terms(side * self._f.whole)
        return self._convex[side]

    def _is_convex_but_for_smooth_terms(self, whole: Term) -> bool:
        variables, columns = self._trials.names, self._f.landscape.names
        rough = add(*(part for part in summands(whole) if seams(part, Domain())))
        symbols = {name: sympy.Symbol(name) for name in variables + columns}
        parts = (
            Objective.of(term, Scope(conditions_of(term), variables, columns, symbols, Domain()))
            for term in dict.fromkeys([rough, whole])
        )
        return any(check_convex(part).status is Status.PROVED for part in parts)

    @cached_property
    def _untied(self) -> Tape:
        return Tape(self._terms([]), self._names)

    def _terms(self, as_written: Sequence[Term]) -> list[Term]:
        partial = cache(ActivePiece(self._f.whole, self._trials.names, self._order, as_written).partial)
        return [partial(tuple(sorted(by))) for by in product(self._trials.names, repeat=self._order)]


def _around(point: Sequence[Fraction], format: np.finfo, roundings: int = ROUNDINGS) -> list[arb]:
    return [to_ball(x) + arb(0, roundings * float(format.eps) * abs(float(x)) + float(format.tiny)) for x in point]


def _floats(balls: Sequence[arb]) -> np.ndarray:
    return np.array([float(entry) if entry.is_finite() else math.nan for entry in balls])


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
