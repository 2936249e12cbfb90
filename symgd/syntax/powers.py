"""Powers whose exponent is known to be whole, so that the base may be negative.

In a term only a literal integer allows that. So such a power is written out by the sign of its base.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import sympy

from symgd.core.atoms import apply
from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.domain import Domain, threshold
from symgd.core.errors import DomainError
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, PI, ZERO, Term, branch, power, subterms, var
from symgd.syntax import limits

_LARGEST_GRID = 2000


class Noting:
    """For a first reading, before `on` is known. If `met` ends up true, the formula must be read again."""

    met = False

    def __call__(self, base: Formula, exponent: Formula) -> Formula:
        if not exponent.term.free or Condition(base.term, ">").positive_by_form:
            return base.power(exponent)
        self.met = True
        if not base.term.free and sign(base.term) == -1:
            return Formula(power(base.term, exponent.term), base.conditions + exponent.conditions)
        return base.power(exponent)


@dataclass(frozen=True)
class Wholes:
    """Knows what `on` and the symbols say of each name.

    A name in `moving` stays in the exponent even where `on` fixes it, so that it keeps its partial derivative.
    """

    on: Domain
    symbols: Mapping[str, sympy.Symbol]
    moving: Collection[str] = ()

    def given(self, values: Mapping[str, Term]) -> Wholes:
        return replace(self, on=self.on.where(*(Condition(var(name) - x, "==") for name, x in values.items())))

    def __call__(self, base: Formula, exponent: Formula) -> Formula:
        b, e = base.term, exponent.term
        if not e.free or Condition(b, ">").positive_by_form:
            return base.power(exponent)
        value = _put(e, self._values)
        if value.integer is not None and e.free.isdisjoint(self.moving):
            limits.check_power(b, value)
            return base.power(Formula(value, exponent.conditions))
        if not self._is_whole(value) or self._exceeds(b, strictly=True):
            return base.power(exponent)
        is_positive = self._exceeds(value, strictly=True)
        if is_positive and self._exceeds(b, strictly=False):
            return base.power(exponent)
        conditions = base.conditions + exponent.conditions
        if b is ZERO or b.op == "abs":
            result = base.power(exponent).term
        elif self._is_whole(value / 2):
            result = power(apply("abs", b), e)
        else:
            flip = -ONE if self._is_whole((value - 1) / 2) else apply("cos", PI * e)
            result = branch(b, ">=", power(b, e), flip * power(-b, e))
        if not self.on.conditions:  # No domain holds the symbols to their assumptions, so the formula must.
            step = 2 if self._is_whole(e / 2) or self._is_whole((e - 1) / 2) else 1
            start = int(self._is_whole((e - 1) / 2))
            conditions += (Condition(apply("sin", PI * (e - start) / step), "==", when=(Condition(-b, ">"),)),)
        if not is_positive and (b.free or sign(b) not in (-1, 1)):
            result = branch(e, "==", ONE, result)  # 0^0 is 1, as x^0 is.
            if not self._exceeds(value, strictly=False):
                conditions += (Condition(e, ">=", when=(Condition(b, "=="),)),)
        return Formula(result, conditions)

    @cached_property
    def _values(self) -> dict[str, Term]:
        """The names that `on` fixes, at once or through one another."""
        found = {name: s.low for name, s in self.on.spans.items() if s.low is not None and s.low is s.high}
        equations = [c.term for c in self.on.others if c.relation == "==" and not c.when]
        for _ in equations:
            for solved in filter(None, (threshold(_put(term, found)) for term in equations)):
                found[solved[0]] = solved[2]
        return found

    def _is_whole(self, term: Term) -> bool:
        """A polynomial of degree d is whole at all whole numbers if it is at 0, …, d in each name."""
        symbols = [self.symbols.get(name) for name in sorted(term.free)]
        if not all(s is not None and s.is_integer for s in symbols) or (degree := _degree(term)) is None:
            return False
        if (degree + 1) ** len(symbols) > _LARGEST_GRID:
            return False
        grids = [
            [2 * k + bool(s.is_odd) if s.is_even or s.is_odd else k for k in range(degree + 1)] for s in symbols if s
        ]
        points = (dict(zip(sorted(term.free), values, strict=True)) for values in itertools.product(*grids))
        return all(substitute(term, point).integer is not None for point in points)

    def _exceeds(self, term: Term, strictly: bool) -> bool:
        """Whether the box of `on` shows that a constant or a linear term is above 0, or at least 0."""
        gap, is_open = term, False
        if term.free:
            if (found := threshold(term)) is None:
                return False
            name, side, zero = found
            span = self.on.span(name)
            end, is_open = (span.low, span.low_open) if side > 0 else (span.high, span.high_open)
            if end is None:
                return False
            gap = side * (end - zero)
        return sign(gap) in ((1,) if strictly and not is_open else (0, 1))


def _put(term: Term, values: Mapping[str, Term]) -> Term:
    try:
        return substitute(term, values)
    except DomainError:
        return term


def _degree(term: Term) -> int | None:
    """Of a polynomial with rational coefficients; None for anything else."""
    degrees: dict[Term, int] = {}
    for t in subterms(term):
        parts = [degrees[a] for a in t.args]
        if t.op in ("num", "var"):
            degrees[t] = int(t.op == "var")
        elif t.op in ("add", "mul"):
            degrees[t] = max(parts) if t.op == "add" else sum(parts)
        elif t.op == "pow" and (k := t.args[1].integer or 0) > 0:
            degrees[t] = parts[0] * k
        else:
            return None
    return degrees[term]
