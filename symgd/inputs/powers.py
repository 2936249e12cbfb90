"""Powers whose exponent is known to be whole, so that the base may be negative.

In a term only a literal integer allows that. So such a power is written out by the sign of its base.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import sympy

from symgd.core.atoms import apply
from symgd.core.domain import Condition, Domain, Span, sign, threshold
from symgd.core.errors import DomainError
from symgd.core.formula import Formula
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    branch,
    num,
    power,
    split_coefficient,
    split_power,
    subterms,
    summands,
    var,
)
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

    def counting(self, ranges: Mapping[str, tuple[Fraction, Fraction]]) -> Wholes:
        """With more names that are whole, such as columns of data, each between two ends."""
        spans = (Span(num(low), num(high)).conditions(name) for name, (low, high) in ranges.items())
        symbols = {name: sympy.Symbol(name, integer=True) for name in ranges}
        return Wholes(self.on.where(*itertools.chain(*spans)), {**self.symbols, **symbols}, self.moving)

    def __call__(self, base: Formula, exponent: Formula) -> Formula:
        b, e = base.term, exponent.term
        if not e.free or Condition(b, ">").positive_by_form:
            return base.power(exponent)
        value = self._fixed(e)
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

    def _fixed(self, exponent: Term) -> Term:
        """The exponent with what `on` says put in: the names that it fixes, the side of a kink, or an equation."""

        def rule(t: Term) -> Term | None:
            if not t.free or (pieces := as_branch(t)) is None:
                return None
            test, then, otherwise = pieces.args
            if self._exceeds(test, strictly=True):
                return transform(otherwise if pieces.value == "==" else then, rule)
            return transform(otherwise, rule) if self._exceeds(-test, strictly=True) else None

        value = _put(exponent, self._values)
        with suppress(DomainError):
            value = transform(value, rule)
        scales = {rest: size for size, rest in map(split_coefficient, summands(value)) if rest.free}
        for equation in (_put(c.term, self._values) for c in self.on.others if c.relation == "==" and not c.when):
            for size, rest in map(split_coefficient, summands(equation)):
                if rest in scales and not (left := value - scales[rest] / size * equation).free:
                    return left
        return value

    def _lattice(self, name: str) -> tuple[int, int] | None:
        """The step and the start of the values of a whole name, by its symbol or as a domain prints that."""
        symbol, x = self.symbols.get(name), var(name)
        for kind, step, start in (("even", 2, 0), ("odd", 2, 1), ("integer", 1, 0)):
            condition = Condition(apply("cos" if start else "sin", PI * x / step), "==")
            if getattr(symbol, f"is_{kind}", None) or condition in self.on.conditions:
                return step, start
        return None

    def _is_whole(self, term: Term) -> bool:
        if (degree := _degree(term)) is not None and self._is_whole_polynomial(term, degree):
            return True
        if term.op == "pow":
            return all(map(self._is_whole, term.args)) and self._is_unsigned(term.args[1])
        if term.op in ("add", "mul", "abs", "max", "min", "if"):
            return all(map(self._is_whole, term.args[term.op == "if" :]))
        return term.op == "sign"

    def _is_unsigned(self, term: Term) -> bool:
        """Whether the form of a term, or the box, shows that it is not negative."""
        return term.op == "abs" or split_power(term)[1] % 2 == 0 or self._exceeds(term, strictly=False)

    def _is_whole_polynomial(self, term: Term, degree: int) -> bool:
        """A polynomial of degree d is whole at all whole numbers if it is at 0, …, d in each name."""
        names = sorted(term.free)
        lattices = list(filter(None, map(self._lattice, names)))
        if len(lattices) < len(names) or (degree + 1) ** len(names) > _LARGEST_GRID:
            return False
        grids = [[start + step * k for k in range(degree + 1)] for step, start in lattices]
        points = (dict(zip(names, values, strict=True)) for values in itertools.product(*grids))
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
