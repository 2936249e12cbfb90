"""The layout of a term. Reading what is printed from it gives the same term."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from symgd.core.terms import HALF, ONE, PI, E, Term, add, factors, natural, split_coefficient, split_power, var
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.names import RATES, numeral, spelt

_ZEROS = 9


class Scalars:
    """Lays out terms among the names that are `taken`, which may include `e` or `pi`.

    A subterm in `standing` is shown as that layout, which must need no brackets. Among `arrays`, no power may look
    like a transpose, and `exp` and `abs` keep their names, since they act on each entry.

    >>> from symgd.printing.plain import plain
    >>> plain(Scalars()((var("x") - 1) ** 2 / 2 - 1 / var("y")))
    '(x - 1)^2/2 - 1/y'
    """

    def __init__(
        self, taken: Collection[str] = (), standing: Mapping[Term, Layout] | None = None, arrays: bool = False
    ) -> None:
        self._e_is_free, self._arrays = "e" not in taken, arrays
        self._done = {
            E: lay.name("e") if self._e_is_free else lay.call("exp", lay.ONE),
            PI: lay.call("acos", lay.minus(lay.ONE)) if "pi" in taken or "π" in taken else lay.name("pi"),
            **(standing or {}),
        }

    def __call__(self, term: Term) -> Layout:
        if (found := self._done.get(term)) is None:
            found = self._done[term] = self._layout(term)
        return found

    def _layout(self, term: Term) -> Layout:
        match term.op:
            case "var":
                return lay.name(spelt(term.value))
            case "add":
                return Layout("sum", tuple(map(self, in_order(term))))
            case "num" | "mul":
                return self._product(term)
            case "pow":
                base, exponent = split_power(term)
                if exponent == 1:
                    return self._raised(*term.args)
                return self._product(term) if exponent < 0 else self._power(base, exponent)
            case "root":
                coefficients, index = term.value
                polynomial = Scalars()(add(*(c * var("t") ** k for k, c in enumerate(coefficients))))
                return lay.fence("(", lay.row(lay.words(f"real root {index + 1} of "), polynomial))
            case "if":
                test, then, otherwise = term.args
                return lay.cases(self(then), self.comparison(test, term.value), self(otherwise))
            case "exp" if self._e_is_free and not self._arrays:
                return Layout("exponential", (self(term.args[0]),))
        return lay.call(term.op, *map(self, term.args))

    def comparison(self, term: Term, relation: str) -> Layout:
        """`term relation 0`, with its negative summands on the other side."""
        left = add(*(part for part in (term.args if term.op == "add" else (term,)) if split_coefficient(part)[0] > 0))
        right = left - term
        if right.free and not left.free:
            left, right, relation = right, left, relation.replace(">", "<")
        return lay.compared(self(left), relation, self(right))

    def _product(self, term: Term) -> Layout:
        coefficient, rest = split_coefficient(term)
        above, below = list[Layout](), list[Layout]()
        for factor in () if rest is ONE else sorted(factors(rest), key=_place):
            base, exponent = split_power(factor) if factor.op == "pow" else (factor, 1)
            (above if exponent > 0 else below).append(self._power(base, abs(exponent)))
        return fraction(coefficient, above, below)

    def _power(self, base: Term, exponent: Fraction | int) -> Layout:
        if exponent == 1:
            return lay.group(self(base)) if base.op == "add" else self(base)
        return lay.call("sqrt", self(base)) if exponent == HALF.value else self._raised(base, ONE * exponent)

    def _raised(self, base: Term, exponent: Term) -> Layout:
        below, above = (lay.group(self(t)) if t.op == "pow" else lay.tight(self(t)) for t in (base, exponent))
        if above == lay.name("T") and (self._arrays or (base.free and not _is_rate(base, self(base)))):
            above = lay.group(above)  # Without the brackets, it could be a transpose.
        return lay.power(below, above)


def in_order(total: Term) -> list[Term]:
    """The summands as they are printed."""
    parts = sorted(total.args, key=lambda t: (not t.free, -_degree(t)))
    parts.insert(0, parts.pop(parts.index(_leader(parts))))
    return parts


def fraction(coefficient: Fraction, above: Sequence[Layout] = (), below: Sequence[Layout] = ()) -> Layout:
    """A rational times some factors and over others, as one quotient."""
    top, bottom = ([_digits(abs(n))] if abs(n) != 1 else [] for n in coefficient.as_integer_ratio())
    # In a numerator of their own, the reader would multiply the number into the sum.
    outside = top if below and [part.kind for part in above] == ["group"] else []
    whole = lay.product([*top[len(outside) :], *above] or [lay.ONE])
    if divisors := [*bottom, *below]:
        whole = lay.quotient(whole, lay.group(lay.product(divisors)) if divisors[1:] else divisors[0])
    whole = lay.product([*outside, whole])
    return lay.minus(whole) if coefficient.numerator < 0 else whole


def _digits(whole: int) -> Layout:
    """A power of ten is written as one once its zeros are too many to count."""
    shown = numeral(whole)
    if len(shown) > _ZEROS and shown.rstrip("0") == "1":
        return lay.power(lay.number("10"), lay.number(str(len(shown) - 1)))
    return Layout("number", (), shown)


def _is_rate(base: Term, shown: Layout) -> bool:
    """As `1 - eta*mu` is."""
    return shown.kind == "sum" and shown.parts[0] == lay.ONE and shown.parts[1].kind == "minus" and base.free <= RATES


def _degree(term: Term) -> Fraction | int:
    if term.degree == 1:
        return 1
    return sum(split_power(factor)[1] if factor.op == "pow" else 1 for factor in factors(term) if factor.free)


def _leader(parts: Sequence[Term]) -> Term:
    """The summand that a textbook puts first, as in 1 + exp(-x), exp(x) - x - 1 and 1 - x - y, but -x^2 + x + 1."""
    if parts[-1] is ONE and all(part.op == "exp" for part in parts[:-1]):
        return ONE
    positive = [part for part in parts if split_coefficient(part)[0].numerator > 0]
    positive.sort(key=lambda part: part.op == "if" and part is not parts[0])
    if not positive or positive[0] is parts[0]:
        return parts[0]
    is_polynomial = all(split_power(f)[0].op == "var" for part in parts for f in factors(part) if f.free)
    keeps_order = is_polynomial and len(parts) > 2 and len(frozenset().union(*(part.free for part in parts))) == 1
    return parts[0] if keeps_order else positive[0]


def _place(factor: Term) -> tuple[Any, ...]:
    """Constants come first and functions last, in the order of their variables: 2*x*sin(x)*cos(y)."""
    is_call = split_power(factor)[0].op not in ("var", "add", "mul", "pow")
    return bool(factor.free), sorted(map(natural, factor.free)) if is_call else []
