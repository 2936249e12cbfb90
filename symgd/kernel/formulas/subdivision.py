"""The sign of a term on a box, by halving the box until intervals or Taylor's theorem settle each part."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from flint import arb

from symgd.algebra.boxes import interior_point
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import REALS, Interval, Nowhere, Ranges, affine_parts, up
from symgd.algebra.points import sign, value_at
from symgd.algebra.rings import with_merged_exponentials
from symgd.algebra.taylor_models import Model
from symgd.core.atoms import ATOMS, exp
from symgd.core.balls import ball, precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain, Span
from symgd.core.terms import (
    HALF,
    ONE,
    Term,
    add,
    compares,
    factors,
    mul,
    num,
    split_coefficient,
    split_power,
    summands,
)
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Rejected

Box: TypeAlias = dict[str, Span]
_MAX_DEPTH = 300
_ORDER = 8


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


def is_empty(domain: Domain) -> bool:
    """Whether the domain is plainly empty."""
    for span in domain.spans.values():
        if span.low is not None and span.high is not None:
            width = sign(span.high - span.low)
            if width == -1 or (width == 0 and (span.low_open or span.high_open)):
                return True
    with precision(128):
        return excluded(Ranges.over(domain), domain.others)


def excluded(ranges: Ranges, conditions: tuple[Condition, ...]) -> bool:
    try:
        return any(not c.when and ranges(c.term).violates(c.relation) for c in conditions)
    except Nowhere:
        return True


def subdivide(goal: Sign, work: int, bits: int) -> None:
    """Raise `Rejected` unless at most `work` boxes show the goal."""
    if is_empty(goal.domain):
        return
    others = tuple(c for c in goal.domain.others if not c.when)
    names = sorted(goal.term.free.union(*(c.free for c in others)))
    # A box that is `whole` must satisfy the goal at all its points, in the domain or not.
    stack = [({name: goal.domain.span(name) for name in names}, False, 0)]
    with precision(bits):
        while stack:
            box, whole, depth = stack.pop()
            work -= 1
            if work < 0 or depth > _MAX_DEPTH:
                raise Rejected("intervals did not settle it", _centre(box))
            stack += [(part, flag, depth + 1) for part, flag in _examine(goal, others, box, whole, work > 0)]


def _examine(goal: Sign, others: tuple[Condition, ...], box: Box, whole: bool, go_on: bool) -> list[tuple[Box, bool]]:
    """The boxes that remain to be examined in place of this one."""
    term, relation = goal.term, goal.relation
    intervals = {name: Interval.of(span) for name, span in box.items()}
    ranges = TailRanges(intervals, None if whole else goal.domain)
    try:
        if (not whole and excluded(ranges, others)) or ranges(term).satisfies(relation):
            return []
    except Nowhere:
        return []
    centre = _centre(box)
    moving = [name for name, span in box.items() if span.low is None or span.low is not span.high]
    if term.free.isdisjoint(moving):
        side = sign(value_at(term, centre))
        if side is not None and compares(side, relation):
            return []
    inside = whole or all(Ranges(intervals)(c.term).satisfies(c.relation) for c in others)
    active = [name for name in moving if name in term.free or not inside]
    if not active or not go_on or (inside and ranges(term).violates(relation)):
        raise Rejected("intervals did not settle it", centre)
    closed = Ranges({name: Interval(i.low, i.high) for name, i in intervals.items()})
    closed(term)
    widths = {name: intervals[name].high - intervals[name].low for name in active}
    if closed.regular and relation in (">", ">="):
        slopes = {name: closed(derivative(term, name)) for name in active if name in term.free}
        if inside and (face := _lowest_face(box, slopes)) is not None:
            return [(face, True)]
        if all(intervals[name].bounded for name in active):
            middle = {name: ball(value) for name, value in centre.items()}
            value = ball(term, middle)
            if inside and value < 0:
                raise Rejected("it fails at a point", centre)
            if _above_zero(term, value, middle, intervals, slopes):
                return []
            if inside:
                widths = {name: widths[name] * slope.magnitude().high for name, slope in slopes.items()}
    name = max(
        widths, key=lambda n: (widths[n].mid() if widths[n].is_finite() else arb.pos_inf(), -_reach(intervals[n]))
    )
    span, cut = box[name], centre[name]
    halves = (Span(cut, span.high, False, span.high_open), Span(span.low, cut, span.low_open, False))
    return [(box | {name: half}, whole) for half in halves]


def _reach(line: Interval) -> arb:
    """How far out an unbounded side already starts, so that all such sides take turns."""
    return line.magnitude().low if not line.bounded else arb(0)


def _lowest_face(box: Box, slopes: dict[str, Interval]) -> Box | None:
    """The closed face on which the term is least, in those variables in which it is monotone."""
    face = {}
    for name, slope in slopes.items():
        span = box[name]
        if slope.satisfies(">=") and span.low is not None and not span.low_open:
            face[name] = Span(span.low, span.low)
        elif slope.violates(">") and span.high is not None and not span.high_open:
            face[name] = Span(span.high, span.high)
    return box | face if face else None


def _above_zero(
    term: Term, value: arb, middle: dict[str, arb], box: dict[str, Interval], slopes: dict[str, Interval]
) -> bool:
    """By the mean value theorem, or in one variable by a Taylor model."""
    total, radii = Interval.around(value), {}
    for name, slope in slopes.items():
        offsets = box[name].plus(Interval.around(-middle[name]))
        total, radii[name] = total.plus(slope.times(offsets)), offsets.magnitude().high
    if total.low > 0 or len(radii) != 1:
        return bool(total.low > 0)
    model = Model.of(term, middle, radii, _ORDER)
    return model is not None and model.side() == 1


def _centre(box: Box) -> dict[str, Term]:
    return {name: interior_point(span) for name, span in box.items()}
