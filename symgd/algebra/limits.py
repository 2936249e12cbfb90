"""Leading terms, signs and limits as the variable `T` grows without bound, or as a ray leaves a point.

A term is expanded in t = exp(−h), where h is its fastest exponent, or else log T. The coefficients are slower terms,
and are treated in the same way (Gruntz, *On computing limits in a symbolic manipulation system*). That they are slow is
checked at each step, so a poor choice of h can only fail. What oscillates becomes a *wave*: a bounded function of a new
name, for all of whose values the result holds.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, total_ordering
from typing import NamedTuple

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import evident, range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import holds, settled_sign, sign, value_at
from symgd.algebra.series import CONSTANT, Asymptotics, Degree, ExactSeries, Expansion, Point, Sign, Singular, U
from symgd.core.atoms import ATOMS, apply, exp, log, needs
from symgd.core.domain import Condition, Domain, all_hold
from symgd.core.exceptions import DomainError, SymgdError, Undecided
from symgd.core.rewriting import as_branch, rebuild, substitute
from symgd.core.terms import ONE, ZERO, Term, add, compares, num, split_power, subterms, summands, var

T = var("t→∞")
FAR = Domain((Condition(T - 2**200, ">="),))
_KEPT = (1, 3, 8, 20)
"""The numbers of terms that are tried in turn, while the first ones cancel."""
_FAILURES = (SymgdError, OverflowError, RecursionError)


class Lead(NamedTuple):
    """A term is (coefficient + o(1))·scale. The coefficient is a constant or a wave, and the scale is positive."""

    coefficient: Term
    side: int | None
    """The sign of the coefficient, if it stays away from 0. It is 0 only for a term that is 0 for all large T."""
    scale: Term = ONE
    trend: int = 0
    """1 if the scale tends to ∞, -1 if it tends to 0, and 0 if it is 1."""

    @property
    def limit(self) -> Term | float | None:
        if self.trend > 0:
            return self.side * math.inf if self.side else None
        return ZERO if self.trend < 0 else None if self.coefficient.free else self.coefficient


def leading_term(term: Term, enough_if_small: bool = False) -> Lead | None:
    """Of a term in `T` alone, which is then defined for all large T. None if it was not found."""
    with suppress(*_FAILURES):
        return _lead(_eventually(term), enough_if_small)
    return None


def limit(term: Term) -> Term | float | None:
    """The limit of a term in `T` alone: a constant, `±math.inf`, or None if it was not found.

    >>> limit(T**3 * exp(-T) + apply("atan", T)), limit(T - log(T))
    (pi/2, inf)
    """
    return (lead := leading_term(term, enough_if_small=True)) and lead.limit


def eventual_sign(term: Term) -> int | None:
    """The sign that a term has for all large `T`, where it is then defined; None if that was not found."""
    with suppress(*_FAILURES):
        return _sign(_eventually(term))
    return None


@lru_cache(maxsize=256)
def is_summable(scale: Term) -> bool | None:
    """Bertrand's test: Σ 1/(T·log T⋯L) diverges and Σ 1/(T·log T⋯L²) converges, however many logarithms lead to L."""
    base, exponent = split_power(scale)
    if base is T:
        return exponent < -1
    level = T
    for _ in range(1 + sum(part.op == "log" and bool(part.free) for part in subterms(scale))):
        scale, level = scale * level, log(level)
    return True if limit(scale * level**2) is ZERO else False if limit(scale * level) == math.inf else None


@lru_cache(maxsize=1024)
def _eventually(term: Term) -> Term:
    """The same for large T, if it is defined there, with no kink in T and only exp and log of what is unbounded."""
    phases: dict[tuple[Term, str], Term] = {}

    @cache
    def visit(t: Term) -> Term:
        if t is T or not t.free:
            return value_at(t, {})
        if (choice := as_branch(t)) is not None and (side := _sign(visit(choice.args[0]))) is not None:
            return visit(choice.args[1 if compares(side, choice.value) else 2])
        if t.op == "pow" and t.args[1].rational is None:
            vanishes = _sign(visit(t.args[0])) == 0 and _sign(visit(t.args[1])) == 1
            return ZERO if vanishes else visit(exp(t.args[1] * log(t.args[0])))
        args = tuple(map(visit, t.args))
        if t.op in ("var", "if") or (choice is not None and any(T.value in a.free for a in args)):
            raise Undecided("a limit needs a single variable, and a single branch")
        if not all(map(_met, needs(t.op, args))):
            raise Undecided("the term is not defined in the end")
        return of_atom(t, args[0]) if t.op in ATOMS and t.op not in ("exp", "log") and not choice else rebuild(t, args)

    def of_atom(t: Term, u: Term) -> Term:
        atom, lead = ATOMS[t.op], _lead(u, True)
        if lead and lead.trend <= 0 and t.op != "tan":
            return apply(t.op, u)
        side = lead and lead.side
        if atom.rewritten and (side or None in atom.image):
            return visit(atom.rewritten(t.args[0]))
        # A phase stands for u itself, but for a remainder and for an argument that must lie between -1 and 1.
        phase = phases.setdefault((u, t.op if atom.far or atom.needs(u) else ""), var(f"θ{len(phases)}"))
        if side and atom.far:
            return side * atom.far(side * u, apply("sin", phase))
        return apply(t.op, phase if not atom.needs(u) else apply("sin", phase))

    return visit(term)


def _met(need: Condition) -> bool:
    """Strictly, but for the root of a wave that touches 0."""
    if not need.term.free:
        return holds([need], {})
    if need.relation == ">=" and need.term.free != T.free and evident(need, FAR):
        return True
    return compares(_sign(need.term) or 0, need.relation.replace(">=", ">"))


@lru_cache(maxsize=4096)
def _sign(term: Term) -> int | None:
    if term.free and (values := range_on(term, FAR)).satisfies("!="):
        return 1 if values.satisfies(">") else -1
    return _firm_sign(term)


def _firm_sign(term: Term) -> int | None:
    """The sign of a coefficient that can be divided by: unlike 1 + sin θ + exp(−T), it keeps to one scale."""
    return (lead := _lead(term)) and lead.side


def _needed_sign(term: Term) -> int | None:
    """Nothing is assumed of a coefficient that varies."""
    if (side := _firm_sign(term)) is None and term.free:
        raise Singular(term)
    return side


@lru_cache(maxsize=8192)
def _lead(term: Term, enough_if_small: bool = False) -> Lead | None:
    if not term.free:
        return Lead(term, sign(term))
    if T.value not in term.free:
        values = range_on(term, FAR)
        side = 1 if values.low > 0 else -1 if values.high < 0 else None
        return Lead(ZERO, 0) if not side and normal(term) is ZERO else Lead(term, side) if values.bounded else None
    rate, lead = _fastest(term), None
    for kept in _KEPT:
        far = _Far(rate, kept)
        with suppress(Singular):
            lead = far.lead(term)
        if not far.starved or (lead and (lead.side is not None or (enough_if_small and lead.trend < 0))):
            break
    if lead is None and term.op == "exp" and (u := _lead(term.args[0])) and u.trend > 0 and u.side:
        return Lead(ONE, 1, term, u.side)  # A power of T whose exponent is a wave.
    return lead


def _fastest(term: Term) -> Term | None:
    """The innermost of the largest exponents, made positive. None if none outgrows log T."""
    rate = None
    for part in subterms(term):
        if part.op == "exp" and T.value in part.free:
            u = add(*(summand for summand in summands(part.args[0]) if T.value in summand.free))
            if (ratio := _lead(u / (rate or log(T)), True)) and ratio.trend > 0 and ratio.side:
                rate = ratio.side * u
    return rate


class _Far(Asymptotics):
    """Expansions in t = exp(−rate). Without a rate t is 1/T, and in the coefficients `T` then stands for log T."""

    def __init__(self, rate: Term | None, kept: int) -> None:
        super().__init__(_needed_sign, math.inf, kept)
        self._rate = rate
        self.starved = False
        """Whether more terms might tell more."""

    def lead(self, term: Term) -> Lead:
        if self._rate and (list((h := self.expand(self._rate)).terms), h.error) != ([CONSTANT], math.inf):
            raise Singular(self._rate)  # It has a fast part, and so cannot serve in a coefficient.
        u = self.tight(term)
        degree, inner = u.valuation, None if u.leading is None else _lead(u.leading)
        if degree == math.inf:
            return Lead(ZERO, 0)
        if inner is None:  # A slightly larger power of t covers any slow factor.
            degree, inner = degree * Fraction(99, 100) if degree > 0 else -1 + degree, Lead(ZERO, None)
        size, trend = -_term(degree), inner.trend if degree == 0 else 1 if degree < 0 else -1
        if self._rate:
            return inner._replace(scale=exp(size * self._rate) * inner.scale, trend=trend)
        return inner._replace(scale=T**size * substitute(inner.scale, {T.value: log(T)}), trend=trend)

    def tight(self, term: Term) -> Expansion:
        u = self.expand(term)
        while u.leading is not None and _firm_sign(u.leading) == 0:
            u = Expansion(dict(list(u.terms.items())[1:]), u.error)
        if not u.terms and u.error != math.inf:
            self.starved = True
            small = self._kept > _KEPT[1] and term.free == T.free and u.error > 0
            u = Expansion({}) if small and normal(derivative(term, T.value), FAR) is ZERO else u
        self._done[term] = u
        return u

    def _regular(self, term: Term) -> Expansion | None:
        if term is T:
            return Expansion({CONSTANT: T} if self._rate else {(-1, 0): ONE})
        if T.value in term.free:
            return None
        if term.free and _lead(term) is None:
            raise Singular(term)
        return Expansion({CONSTANT: term})

    def _operation(self, term: Term) -> Expansion:
        u = super()._operation(term)
        if term.op == "add" and not u.terms and self._kept > _KEPT[1] and term not in self._done:
            self._done[term] = u  # An identity may hide what is left from any number of terms.
            with suppress(Singular):
                return max(u, self.expand(normal(term, FAR)), key=lambda v: (bool(v.terms), v.error))
        return u

    def _logarithm(self, u: Expansion) -> Expansion:
        large = Expansion({CONSTANT: -_term(u.valuation) * (self._rate or T)})
        return self._sum([large, self._compose(log(U), u.shifted(-u.valuation))])

    def _compose(self, outer: Term, u: Expansion) -> Expansion:
        level, rate = u.terms.get(CONSTANT, ZERO), self._rate or T
        if outer.op != "exp" or T.value not in level.free:
            return super()._compose(outer, u)
        ratio = (lead := _lead(level / rate, True)) and lead.limit
        if not isinstance(ratio, Term):
            raise Singular(level)
        slow = level - add(*(ratio * part for part in summands(rate)))
        return super()._compose(outer, Expansion({**u.terms, CONSTANT: slow}, u.error)).shifted(_degree(-ratio))


@total_ordering
@dataclass(frozen=True, eq=False)
class Irrational:
    """A power of t such as log 3/log 2. Comparing it raises `Undecided` if it may be a fraction in disguise."""

    value: Term

    def __add__(self, other: Degree) -> Degree:
        return other if other == math.inf else _degree(self.value + _term(other))

    def __mul__(self, other: Degree) -> Degree:
        return _degree(self.value * _term(other))

    def __neg__(self) -> Degree:
        return self * -1

    def __lt__(self, other: Degree) -> bool:
        return self._against(other) < 0

    def __eq__(self, other: object) -> bool:
        return self._against(other) == 0

    def __hash__(self) -> int:
        return 1

    def _against(self, other: Degree) -> int:
        side = -1 if isinstance(other, float) else settled_sign(self.value - _term(other))
        if not side and not isinstance(other, Irrational):
            raise Undecided(f"{self.value} is {other}")
        return side

    __radd__, __rmul__ = __add__, __mul__


def _degree(value: Term) -> Degree:
    exact = value.rational if value.op == "num" else normal(value).rational
    return Irrational(value) if exact is None else exact.numerator if exact.denominator == 1 else exact


def _term(degree: Degree) -> Term:
    return degree.value if isinstance(degree, Irrational) else num(degree)


class Ray(ExactSeries):
    """Terms at point + t·ray for small t > 0: by a series, with the branch ahead at a kink, or else by a limit."""

    def __init__(self, point: Point, variables: Sequence[str], ray: Sequence[Term], sign: Sign) -> None:
        super().__init__(point, variables, sign, ray)
        self._path = {**point, **{name: point[name] + d / T for name, d in zip(variables, ray, strict=True)}}
        self._names = frozenset().union(*(value.free for value in (*point.values(), *ray)))

    def _far(self, term: Term) -> Term:
        """At t = 1/T."""
        if T.value in self._names | term.free:
            raise Singular(term)
        return substitute(term, self._path)

    def _first(self, term: Term, orders: int) -> int | None:
        """The sign of the first of so many coefficients that is not 0, or else 0."""
        sides = (self.sign(self.coefficients(term, k).get(0, ZERO)) for k in range(orders))
        return next((side for side in sides if side != 0), 0)

    def side_near(self, term: Term) -> int | None:
        with suppress(Singular, DomainError):
            if (far := self._far(term)) is ZERO or not self.moves(term):
                return self.sign(far)
            with suppress(Singular):
                return self._first(term, 13) or None
            return eventual_sign(far)
        return None

    def is_flat(self, term: Term) -> bool | None:
        """Whether the term is o(t)."""
        try:
            side: float | None = self._first(term, 2)
        except Singular:
            slope = limit(T * far) if (far := self._far(term)).free <= T.free else None
            side = self.sign(slope) if isinstance(slope, Term) else slope
        return None if side is None else side == 0


def enters(
    conditions: Iterable[Condition], point: Point, variables: Sequence[str], ray: Sequence[Term], sign: Sign
) -> bool | None:
    """Whether the conditions hold at point + t·ray for all small t > 0, or for none. None if neither is seen.

    A condition on the other names alone is taken as given.
    """

    def compare(condition: Condition) -> bool | None:
        side = (line := Ray(point, variables, ray, sign)).side_near(condition.term)
        return None if side is None or line.assumed else compares(side, condition.relation)

    return all_hold((c for c in conditions if not c.free.isdisjoint(variables)), compare)
