"""Enclosures on unbounded boxes, where plain intervals meet 0·∞."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

from flint import arb

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import REALS, Interval, Ranges, affine_parts, up
from symgd.algebra.rings import with_merged_exponentials
from symgd.core.atoms import ATOMS, exp
from symgd.core.balls import ball
from symgd.core.terms import HALF, ONE, Term, add, factors, mul, num, split_coefficient, split_power, summands


class TailRanges(Ranges):
    """Also bounds a product such as x·exp(-x) on a half-line, where it shrinks steadily from the finite end."""

    _depth = 0

    def _balanced(self, term: Term) -> Term:
        """A product with the largest summand taken out of each unbounded sum: eˣ/(1 + eˣ) becomes 1/(e⁻ˣ + 1)."""
        parts: list[Term] = []
        changed = False
        for base, k in map(split_power, factors(term)):
            plain = ATOMS[base.op].rewritten if base.op in ("sinh", "cosh") else None
            whole = plain(base.args[0]) if plain else base
            sure = "!=" if k.denominator == 1 else ">"
            large = (
                [p for p in whole.args if not self(p).bounded and self(p).satisfies(sure)] if whole.op == "add" else []
            )
            if large:
                top, changed = max(large, key=lambda p: self(p).magnitude().low), True
                parts += [top**k, with_merged_exponentials(add(*(p / top for p in whole.args))) ** k]
            else:
                parts.append(base**k)
        return with_merged_exponentials(mul(*parts)) if changed else term

    def _enclose(self, term: Term) -> Interval:
        value = super()._enclose(term)
        if term.op not in ("mul", "exp") or not term.free or value.bounded:
            return value
        if term.op == "mul" and self._depth < 3 and (other := self._balanced(term)) is not term:
            self._depth += 1
            value = value.meet(self(other))
            self._depth -= 1
        value = value.meet(self._against_squares(term))
        if len(term.free) > 1:
            return value.meet(self._name_by_name(term))
        (name,) = term.free
        line = self.box.get(name, REALS)
        if line.low.is_finite() == line.high.is_finite():
            return value
        plain = Ranges({name: Interval(line.low, line.high)})
        steady = [f for f in factors(term) if f.free and plain(f).satisfies("!=")]
        if not steady or not plain.regular:  # The slope may then be defined nowhere, though the term is.
            return value
        extreme = [f for f in steady if not (plain(f).bounded and plain(f).magnitude().low > 0)]
        for chosen in dict.fromkeys(map(tuple, (steady, extreme or steady))):
            rate = plain(add(*(k * derivative(base, name) / base for base, k in map(split_power, chosen))))
            end, outward = (line.low, rate) if line.low.is_finite() else (line.high, rate.negated())
            if plain.regular and outward.violates(">"):
                shrinking = Ranges({name: Interval(end, end)})(mul(*chosen)).hull(Interval(arb(0), arb(0)))
                rest = [self(f) for f in factors(term) if f not in chosen]
                return value.meet(reduce(Interval.times, rest, shrinking))
        return value

    def _against_squares(self, term: Term) -> Interval:
        """A product with a divisor S = c·v² + (a rest that is not negative), in which |v|/√S is at most 1/√c."""
        powers = dict(map(split_power, factors(term)))
        if len(powers) < len(factors(term)):
            return REALS
        shares = []
        for total in [base for base, k in powers.items() if base.op == "add" and k < 0]:
            if not self(total).satisfies(">") or not all(self(part).satisfies(">=") for part in total.args):
                continue
            for weight, square in map(split_coefficient, total.args):
                root, two = split_power(square)
                for base, k in powers.items() if two == 2 and weight > 0 and root.free else ():
                    if k > 0 and k.denominator == 1 and base.free == root.free and not self(base).bounded:
                        (core, scale, shift), (its_core, its_scale, its_shift) = map(affine_parts, (base, root))
                        if core is its_core:
                            ratio = scale / its_scale
                            most = up(abs(ball(ratio / num(weight) ** HALF)))
                            share = Interval(most.neg(True), most).plus(self((shift - ratio * its_shift) / total**HALF))
                            shares += [share] * int(k)
                            powers[base], powers[total] = Fraction(0), powers[total] + k / 2
        return reduce(Interval.times, [*shares, *(self(base**k) for base, k in powers.items())]) if shares else REALS

    def _name_by_name(self, term: Term) -> Interval:
        """A product regrouped by its names, with exp(a + b) taken as exp(a)·exp(b)."""
        groups: dict[frozenset[str], Term] = {}
        for factor in factors(term):
            base, k = split_power(factor)
            for part in [exp(k * a) for a in summands(base.args[0])] if base.op == "exp" else [factor]:
                groups[part.free] = groups.get(part.free, ONE) * part
        single = [self(group) for names, group in groups.items() if len(names) < 2]
        mixed = [Ranges(self.box)(group) for names, group in groups.items() if len(names) > 1]
        return reduce(Interval.times, single + mixed)
