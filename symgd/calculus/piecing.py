"""A Taylor polynomial in several variables, put together from those of a term's parts or pieces.

This shows that a kink is harmless where another cancels it, and that a quotient 0/0 along a surface is.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

from symgd.algebra.derivatives import derivative
from symgd.algebra.expansions import SplitSeries
from symgd.algebra.germs import Germ
from symgd.algebra.kinks import kinks_of, may_jump
from symgd.algebra.series import Jet, Singular, polynomial
from symgd.calculus.directions import Around, Quotients
from symgd.calculus.seams import clusters, linear_in, linked, never_negative, on_side, primitive, solutions
from symgd.core.atoms import apply, needs
from symgd.core.domain import Condition
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import as_branch, rebuild, substitute, transform
from symgd.core.terms import ONE, ZERO, Term, add, factors, power, split_power, subterms, var

Sides = tuple[Term, ...]
"""Terms that are positive on a region."""
_INNER = var("#inner")
_MOST_SEAMS = 20
"""A sum with more seams through one point has too many pieces to compare."""


@dataclass
class Allowance:
    """How many more pieces may be expanded."""

    pieces: int = 200

    def spend(self) -> None:
        self.pieces -= 1
        if self.pieces < 0:
            raise Undecided("it has too many pieces there")


class KinkedGerm(Germ, ABC):
    """A germ whose parts and pieces can be expanded in their turn."""

    @abstractmethod
    def shown(self, order: int, allowance: Allowance) -> Jet:
        """As `jet`, with no search for a reason why there is none."""

    def settled(self, term: Term) -> Term:
        """The same function near the point, without the kinks that are not there, and with √(u²) as |u|."""
        series = self.series()

        def rule(t: Term) -> Term | None:
            with suppress(Singular):
                if (
                    series.moves(t)
                    and (choice := as_branch(t)) is not None
                    and (live := series.live(choice)) is not None
                ):
                    return transform(live, rule)
            if t.op == "pow" and t.args[1].integer is None and series.moves(t):
                base, exponent = split_power(t.args[0])
                if exponent % 2 == 0 and base.op != "abs":
                    return transform(power(apply("abs", base), exponent * t.args[1]), rule)
            return None

        return transform(term, rule)

    def polynomial(self, jet: Jet) -> Term:
        return polynomial(jet, self.variables, self.point)


def jet(germ: KinkedGerm, order: int, allowance: Allowance) -> Jet | None:
    seams = {primitive(test)[1] for test in kinks_of(germ.term, germ.variables).values()}
    methods = [_by_pieces, _by_parts] if len(seams) == 1 else [_by_parts, _by_pieces if seams else _through_one_term]
    if len(seams) > _MOST_SEAMS and germ.term.op == "add":
        methods = [_by_parts]
    for method in [_by_variables, *methods, *([_across] if not seams or _touch(germ, seams) else [])]:
        with suppress(DomainError, Undecided, Singular):
            return method(germ, order, allowance)
    return None


def _touch(germ: KinkedGerm, seams: Collection[Term]) -> bool:
    """Whether there are several seams that may be one surface, as x = 0 and sin x = 0 are."""
    with suppress(Singular):
        first, *others = ([germ.series().at(derivative(u, name)) for name in germ.variables] for u in seams)
        minors = (
            a * d - b * c for other in others for (a, b), (c, d) in combinations(zip(first, other, strict=True), 2)
        )
        return bool(others) and all(germ.sign(minor) == 0 for minor in minors)
    return False


def _by_variables(germ: KinkedGerm, order: int, allowance: Allowance) -> Jet:
    """Summands that share no variable are expanded in their own alone, where more can be shown."""
    parts = linked(germ.term, lambda part: part.free.intersection(germ.variables))
    if germ.value is None or any(part.free.issuperset(germ.variables) for part in parts):
        raise Singular(germ.term)
    allowance.spend()
    allowance.pieces += 4 * len(parts)
    polynomials = []
    for part in parts:
        if names := tuple(name for name in germ.variables if name in part.free):
            others = set(germ.variables).difference(names)
            near = tuple(condition for condition in germ.conditions if condition.free.isdisjoint(others))
            own = replace(germ, term=part, variables=names, value=substitute(part, germ.point), conditions=near)
            part = own.polynomial(own.shown(order, allowance))
        polynomials.append(part)
    return _analytic(germ, add(*polynomials), order, germ.value)


def _by_parts(germ: KinkedGerm, order: int, allowance: Allowance) -> Jet:
    """An analytic function of parts that have Taylor polynomials has that of the polynomials put in their place."""
    term = germ.term
    if germ.value is None or as_branch(term) is not None:
        raise Singular(term)
    parts = clusters(term, germ.variables) if term.op == "add" and kinks_of(term, germ.variables) else list(term.args)
    if parts == [term]:
        raise Singular(term)
    germs = [replace(germ, term=part, value=substitute(part, germ.point)) for part in parts]
    values = tuple(part.value or ZERO for part in germs)
    if term.op == "pow" and term.args[1].integer is None and germ.sign(values[0]) not in (1, -1):
        return _power_of_zero(germ, order)
    for need in needs(term.op, values):
        if germ.sign(need.term) not in (1, -1):
            raise Singular(term)
    allowance.spend()
    allowance.pieces += 4 * len(parts) * (term.op == "add")  # A sum over data has a few pieces in every row.
    polynomials = [germ.polynomial(part.shown(order, allowance)) for part in germs]
    return _analytic(germ, add(*polynomials) if term.op == "add" else rebuild(term, polynomials), order, germ.value)


def _power_of_zero(germ: KinkedGerm, order: int) -> Jet:
    """If the base is O(tᵛ), its power p is o(t^order) once v·p > order, by however little."""
    series, (base, exponent) = germ.series(), germ.term.args
    size = Around(series, order + 4).expand(base).valuation
    if size <= 0 or series.side(size * series.at(exponent) - order) != 1:
        raise Singular(germ.term)
    return {}


def _by_pieces(germ: KinkedGerm, order: int, allowance: Allowance) -> Jet:
    """The polynomial that all the pieces which meet at the point share."""
    kinks = kinks_of(germ.term, germ.variables)
    if germ.value is None:
        raise Singular(germ.term)
    jumps, shared, thin = any(map(may_jump, kinks)), None, []
    for piece, seams in _pieces(germ, germ.term, (), (), jumps):
        allowance.spend()
        if seams:
            thin.append((piece, seams))
            continue
        found = replace(germ, term=piece).shown(order, allowance)
        _require_same(germ, found, shared := found if shared is None else shared)
    if shared is None:
        raise Singular(germ.term)
    for piece, seams in thin:
        _require_flat(germ, piece - germ.polynomial(shared), seams, order, allowance)
    return shared


def _pieces(germ: KinkedGerm, term: Term, sides: Sides, seams: Sides, jumps: bool) -> Iterator[tuple[Term, Sides]]:
    """Terms without kinks, one of which is `term` at each point. Each comes with the seams that it is confined to."""
    kinks = kinks_of(term, germ.variables)
    if not kinks:
        yield term, seams
        return
    seam, found = primitive(next(iter(kinks.values())))[1], []
    for side in (1, -1, 0) if jumps else (1, -1):
        if side and never_negative(-side * seam):
            continue
        try:
            piece = germ.settled(on_side(term, seam, side))
        except DomainError:  # The term is defined nowhere on this side.
            continue
        # Without jumps, a region with no interior is covered by its neighbours.
        if piece not in found and (jumps or not _is_empty((*sides, side * seam), germ)):
            found += [piece] * jumps
            yield from _pieces(germ, piece, (*sides, side * seam), seams if side else (*seams, seam), jumps)


def _is_empty(sides: Sides, germ: KinkedGerm) -> bool:
    """Whether the planes through the point among them cannot all be positive, by Fourier and Motzkin's elimination."""
    rows: set[tuple[Fraction, ...]] = set()
    for side in sides:
        normal = [derivative(side, name) for name in germ.variables]
        if all(entry.op == "num" for entry in normal) and substitute(side, germ.point) is ZERO:
            rows.add(tuple(entry.value for entry in normal))
    for k in range(len(germ.variables)):
        above, below = [row for row in rows if row[k] > 0], [row for row in rows if row[k] < 0]
        if len(above) * len(below) > 1000:
            return False
        rows = {row for row in rows if not row[k]}
        rows |= {tuple(x / a[k] - y / b[k] for x, y in zip(a, b, strict=True)) for a in above for b in below}
    return bool(rows)


def _require_flat(germ: KinkedGerm, gap: Term, seams: Sides, order: int, allowance: Allowance) -> None:
    """`gap` must be o(‖x − x₀‖^order) where all the seams are 0."""
    if not seams:
        _require_same(germ, replace(germ, term=gap, value=ZERO, conditions=()).shown(order, allowance), {})
        return
    graph = _graph(germ, seams[0])
    found = [dict([graph])] if graph else solutions(seams[0], germ.variables)
    for solution in [{}] if found is None else found:
        # One that misses the point is harmless, and one that moves too fast near it would lose the order.
        offsets = [germ.sign(germ.series().at(value) - germ.point[name]) for name, value in solution.items()]
        if None in offsets:
            raise Singular(gap)
        if not any(offsets):
            rest = tuple(substitute(seam, solution) for seam in seams[1:])
            _require_flat(germ, substitute(gap, solution), rest, order, allowance)


def _across(germ: KinkedGerm, order: int, allowance: Allowance) -> Jet:
    """Expand in the distance t from a surface on which the term is singular, uniformly in the other variables."""
    for name, root in _surfaces(germ):
        allowance.spend()
        with suppress(Singular):
            first, second = (_beside(germ, name, root, side, order) for side in (1, -1))
            found = _analytic(germ, first, order, germ.value)
            _require_same(germ, found, _analytic(germ, second, order, germ.value))
            if any(map(may_jump, kinks_of(germ.term, germ.variables))):
                _require_flat(germ, germ.term - germ.polynomial(found), (var(name) - root,), order, allowance)
            return found
    raise Singular(germ.term)


def _surfaces(germ: KinkedGerm) -> Iterator[tuple[str, Term]]:
    """Graphs through the point along which a test, a denominator or the argument of a function is 0."""
    inner = [(as_branch(t) or t).args[0] for t in subterms(germ.term) if t.args and t.op not in ("add", "mul")]
    candidates = dict.fromkeys(primitive(split_power(factor)[0])[1] for u in inner for factor in factors(u))
    return filter(None, (_graph(germ, candidate) for candidate in candidates))


def _graph(germ: KinkedGerm, seam: Term) -> tuple[str, Term] | None:
    """Near the point, the zeros of `seam` as one variable in terms of the others."""
    centre = germ.series()
    for name in germ.variables:
        with suppress(Singular):
            line = linear_in(seam, name)
            if line and germ.sign(centre.at(seam)) == 0 and centre.differ(centre.at(line[0]), ZERO):
                return name, -line[1] / line[0]
    return None


def _beside(germ: KinkedGerm, name: str, root: Term, side: int, order: int) -> Term:
    """Σ cₖ·tᵏ, which is the term up to o(t^order) on one side of the surface name = root."""
    centre = germ.series()

    def nearby_sign(value: Term) -> int | None:
        return 0 if germ.sign(value) == 0 else germ.sign(centre.at(value)) or None

    def split(value: Term, sides: tuple[int, ...]) -> None:
        centre.side(centre.at(value), sides)
        raise Singular(value)

    foot = {**germ.point, **{x: var(x) for x in germ.variables}, name: root}
    series = SplitSeries(
        foot, germ.variables, nearby_sign, [side * ONE * (x == name) for x in germ.variables], split=split
    )
    for extra in (1, 4, 12):  # Division uses up terms.
        with suppress(Singular):
            expansion = (Quotients if germ.value is None else Around)(series, order + extra).expand(germ.term)
            terms = {degree: c for (degree, _), c in expansion.terms.items() if degree <= order}
            if expansion.error > order and all(degree >= 0 and degree.denominator == 1 for degree in terms):
                return add(*(c * (side * (var(name) - root)) ** degree for degree, c in terms.items()))
    raise Singular(germ.term)


def _through_one_term(germ: KinkedGerm, order: int, allowance: Allowance) -> Jet:
    """g(u) for an analytic u that is never negative, such as cos √(x² + y²), from g's expansion on one side."""
    if len(germ.variables) > 1:
        for u in subterms(germ.term):
            if u.op == "add" and never_negative(u) and germ.sign(germ.series().at(u)) == 0:
                outer = transform(germ.term, {u: _INNER, -u: -_INNER}.get)
                if outer.free.isdisjoint(germ.variables):
                    name, side = _INNER.value, Condition(_INNER, ">=")
                    line = replace(germ, term=outer, variables=(name,), point={name: ZERO}, conditions=(side,))
                    whole = substitute(line.polynomial(line.shown(order, allowance)), {name: u})
                    return _analytic(germ, whole, order, germ.value)
    raise Singular(germ.term)


def _analytic(germ: KinkedGerm, term: Term, order: int, value: Term | None) -> Jet:
    if value is not None and germ.series().differ(germ.series().at(term), value) is not False:
        raise Singular(term)
    return replace(germ, term=term).shown(order, Allowance(0))


def _require_same(germ: KinkedGerm, first: Jet, second: Jet) -> None:
    for powers in first | second:
        if germ.series().differ(first.get(powers, ZERO), second.get(powers, ZERO)) is not False:
            raise Singular(germ.term)
