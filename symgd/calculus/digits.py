"""The digits of a term at a zero that has no closed form, however small the term is there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import arb

from symgd.algebra.normal import normal
from symgd.core.balls import ball, precision
from symgd.core.errors import DomainError
from symgd.core.rewriting import rebuild, substitute
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.kernel.critical.zeros import krawczyk

BITS = 400
_PRECISIONS = (BITS, 4 * BITS, 16 * BITS, 64 * BITS)
_MAX_STEPS = 64
_MAX_WORK = 4_000_000
"""Bits, times the size of the equations."""


class Digits:
    """Terms at the one zero of `system` in `box`. `slopes` are as many other terms that are 0 there."""

    def __init__(self, system: Sequence[Term], box: Mapping[str, arb], slopes: Sequence[Term]) -> None:
        self._system, self._slopes, self._first = system, slopes, box
        self._boxes = {0: box}

    def enclose(self, term: Term, accuracy: int) -> arb:
        """A ball with that many relative bits, or exactly 0, unless neither is within reach."""
        with precision(BITS):
            value = ball(term, self._first)
        for bits in _PRECISIONS:
            if value.is_zero() or (value.is_finite() and value.rel_accuracy_bits() >= accuracy):
                break
            if bits > BITS and bits * len(list(subterms(term, *self._system))) > _MAX_WORK:
                break
            with precision(bits):
                if self._vanishes(term):
                    return arb(0)
                value = ball(term, self._narrowed(bits))
        return value

    def _narrowed(self, bits: int) -> Mapping[str, arb]:
        """Each of Krawczyk's steps keeps the zero."""
        if bits not in self._boxes:
            box = self._boxes[max(self._boxes)]
            for _ in range(_MAX_STEPS):
                step = krawczyk(self._system, box)
                if step is None or not any(step[x].rad() < box[x].rad() / 2**16 for x in box):
                    break
                box = {x: step[x] if step[x].rad() < box[x].rad() else box[x] for x in box}
            self._boxes[bits] = box
        return self._boxes[bits]

    def _vanishes(self, term: Term) -> bool:
        systems = (s for s in (self._system, self._slopes) if all(e.free <= self._first.keys() for e in s))
        try:
            return any(_shares_a_zero(term, system, self._first, self._boxes[max(self._boxes)]) for system in systems)
        except DomainError:
            return False


def _shares_a_zero(term: Term, system: Sequence[Term], box: Mapping[str, arb], near: Mapping[str, arb]) -> bool:
    """Whether the term is 0 at the one zero of `system` in the box, as by a symmetry or a perfect fit.

    Suppose that coordinates which look equal, and parts which look 0, are so. If that makes the term and the system 0,
    and some point of the box meets those suppositions, then it is the zero.
    """
    values: dict[str, Term] = {}
    for name, value in near.items():
        twins = [side * var(other) for other, known in values.items() if known is var(other) for side in (1, -1)]
        values[name] = next((t for t in (ZERO, *twins) if ball(t, near).overlaps(value)), var(name))
    roots = [substitute(t, values) for t in (term, *system)]
    supposed: list[Term] = []
    reduced: dict[Term, Term] = {}
    known: dict[Term, arb] = {}
    for t in subterms(*roots):
        part = reduced[t] = rebuild(t, [reduced[a] for a in t.args])
        if part.free and (value := ball(part, near, known)).is_finite() and value.contains(0):
            reduced[t] = ZERO
            if normal(part) is not ZERO and all(normal(part / other).free for other in supposed):
                supposed.append(part)
    left = {name: box[name] for name, value in values.items() if value is var(name)}
    return (
        all(reduced[root] is ZERO for root in roots)
        and len(supposed) == len(left)
        and (not left or _holds_one_zero(supposed, left))
        and krawczyk(system, {name: box[name].union(ball(values[name], box)) for name in box}) is not None
    )


def _holds_one_zero(equations: Sequence[Term], box: Mapping[str, arb]) -> bool:
    step = krawczyk(equations, box)
    return step is not None and all(box[x].contains_interior(step[x]) for x in box)
