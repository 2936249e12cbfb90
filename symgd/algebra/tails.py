"""Enclosures on unbounded boxes, where plain intervals meet 0·∞ and ∞ − ∞."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations, pairwise

from flint import arb, fmpq_mat

from symgd.algebra.derivatives import derivative, gradient
from symgd.algebra.intervals import INFINITY, REALS, Interval, Nowhere, Ranges, affine_parts, down, up
from symgd.algebra.rings import total_degree, with_merged_exponentials
from symgd.core.atoms import ATOMS, exp, sqrt
from symgd.core.balls import ball, precision, to_fmpq
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, split_coefficient, split_power, subterms, summands, var

_MAX_CROSSINGS = 120
_U = "the ridge"
_RIGHT = [*(arb(k / 16) for k in range(1, 64)), *(arb(k / 2) for k in range(8, 32)), arb(16), arb(64), arb(2**20)]
_GRID = [arb.neg_inf(), *(-x for x in reversed(_RIGHT)), arb(0), *_RIGHT, INFINITY]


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
            pieces = whole.args if whole.op == "add" else ()
            large = [p for p in pieces if not self(p).bounded and self(p).satisfies(sure)]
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
                            most = up(abs(ball(ratio / sqrt(add(weight)))))
                            share = Interval(most.neg(True), most).plus(self((shift - ratio * its_shift) / sqrt(total)))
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


class RidgeRanges(TailRanges):
    """Also for sums of ridge functions φ(aᵀx + b), such as the Hessian of a logistic loss. However far out a box lies,
    halving it need not narrow the range of aᵀx + b. So each φ is enclosed as a function of one variable, on a grid."""

    def _enclose(self, term: Term) -> Interval:
        value = super()._enclose(term)
        if term.op != "add" or not (groups := _groups(term))[0]:
            return value
        ridges, rest = groups
        return value.meet(reduce(Interval.plus, (_on(outer, self(form)) for form, outer in ridges), self(rest)))

    def apart(self, term: Term, far: Collection[Term], clearance: arb) -> Interval:
        """The enclosure at those points of the box where each form in `far` is at least `clearance` from zero."""
        ridges, rest = _groups(term)
        total, tails = self(rest), (Interval(-INFINITY, clearance.neg(True)), Interval(clearance, INFINITY))
        for form, outer in ridges:
            sides = []
            for side in tails if form in far else (REALS,):
                with suppress(Nowhere):
                    sides.append(_on(outer, self(form).meet(side)))
            if not sides:
                raise Nowhere
            total = total.plus(reduce(Interval.hull, sides))
        return total.meet(self(term))


def ridge_forms(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(form for term in terms for form, _ in _groups(term)[0]))


@lru_cache(maxsize=1024)
def _groups(term: Term) -> tuple[list[tuple[Term, Term]], Term]:
    """Pairs of an affine u and a φ, and a rest, such that the sum is Σ φ(u) + rest."""
    if _U in term.free:
        return [], term
    arguments = (t.args[0] for t in subterms(term) if t.op not in ("add", "mul") and t.args and t.args[0].free)
    forms = [u for u in dict.fromkeys(arguments) if total_degree(u, list(u.free)) == 1]
    ridges, left = [], [part for part in summands(term) if part.free]
    for form in sorted(forms, key=lambda u: (len(list(subterms(u))), u.key)):
        name = min(form.free)
        if (slope := derivative(form, name)).op != "num" or slope is ZERO:
            continue
        solved = {name: (var(_U) - substitute(form, {name: 0})) / slope}
        renamed = {part: substitute(part, solved) for part in left if part.free == form.free}
        if own := {part: outer for part, outer in renamed.items() if outer.free == {_U}}:
            ridges.append((form, add(*own.values())))
            left = [part for part in left if part not in own]
    return ridges, add(*left, *(part for part in summands(term) if not part.free))


def _on(outer: Term, line: Interval) -> Interval:
    first = bisect_right(_GRID, line.low, 1, len(_GRID) - 1) - 1
    last = bisect_left(_GRID, line.high, first + 1, len(_GRID) - 1)
    met = [cell for cell in _cells(outer)[first:last] if cell is not None]
    if not met:
        raise Nowhere
    return Interval(min(cell.low for cell in met), max(cell.high for cell in met))


@lru_cache(maxsize=256)
def _cells(outer: Term) -> list[Interval | None]:
    """The range of φ between each two points of the grid; None where it is defined nowhere."""
    found: list[Interval | None] = []
    slope = derivative(outer, _U)
    with precision(96):
        for low, high in pairwise(_GRID):
            found.append(None)
            with suppress(Nowhere):
                found[-1] = _between(outer, slope, Interval(low, high))
    return found


def _between(outer: Term, slope: Term, cell: Interval) -> Interval:
    ranges = Ranges({_U: cell})
    value = ranges(outer)
    if ranges.regular and cell.bounded:
        middle = ((cell.low + cell.high) / 2).mid()
        rise = ranges(slope).times(cell.plus(Interval.around(-middle)))
        value = value.meet(Interval.around(ball(outer, {_U: middle})).plus(rise))
    if cell.low >= 4 or cell.high <= -4:
        beyond = Interval(cell.low, INFINITY) if cell.low > 0 else Interval(-INFINITY, cell.high)
        value = value.meet(TailRanges({_U: beyond})(outer))
    return value


class Strips:
    """An unbounded box may meet the strips |aᵀx + b| < r of many forms. But n independent strips in n dimensions cross
    only in a bounded set, so far from the crossings a point lies in few of them."""

    def __init__(self, forms: Iterable[Term], names: Sequence[str]) -> None:
        slopes = {form: gradient(form, names) for form in forms}
        rows = {u: [to_fmpq(a.value) for a in row] for u, row in slopes.items() if all(a.op == "num" for a in row)}
        size, origin = len(names), dict.fromkeys(names, 0)
        self._crossings: list[dict[str, tuple[arb, arb]]] = []
        """For n independent forms: each coordinate where all vanish, and its farthest move while they stay within 1."""
        self.far: list[frozenset[Term]] = []
        """At each point of a box, all the forms in one of these sets are at least its `clearance` from zero."""
        if not 1 < size <= len(rows) or math.comb(len(rows), size) > _MAX_CROSSINGS:
            return
        bases = [c for c in combinations(rows, size) if fmpq_mat([rows[u] for u in c]).det() != 0]
        for basis in bases:
            shifts = [ball(substitute(u, origin)) for u in basis]
            inverse = zip(names, fmpq_mat([rows[u] for u in basis]).inv().tolist(), strict=True)
            self._crossings.append(
                {x: (-sum(b * a for a, b in zip(r, shifts, strict=True)), arb(sum(map(abs, r)))) for x, r in inverse}
            )
        # The small forms hold no basis, so they lie in the span of all but one member of some basis.
        known = set(map(frozenset, bases))
        planes = dict.fromkeys(plane for basis in bases for plane in combinations(basis, size - 1))
        self.far = list(dict.fromkeys(frozenset(u for u in rows if frozenset((*p, u)) in known) for p in planes))

    def clearance(self, box: Mapping[str, Interval]) -> arb:
        """An r such that at no point of the box are n independent forms all nearer than r to zero."""
        least = INFINITY
        for crossing in self._crossings:
            gaps = (gap / reach for x, (c, reach) in crossing.items() for gap in (box[x].low - c, c - box[x].high))
            least = min(least, max(map(down, gaps)))
        return least
