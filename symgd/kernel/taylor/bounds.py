"""Bounds on a Taylor remainder, and the point at which Taylor's theorem holds with equality."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from flint import arb

from symgd.algebra.intervals import INFINITY, down, up
from symgd.algebra.jets import Germ, derivatives
from symgd.algebra.joints import Prove, box_of, essential, joints, sign_on
from symgd.algebra.maxima import Guess, Peak, peaks, quick_sign
from symgd.algebra.points import holds, sign, value_at
from symgd.algebra.series import ExactSeries, Singular
from symgd.algebra.taylor_models import BallSeries
from symgd.core.balls import ball, precision, to_ball, to_fraction
from symgd.core.conditions import Condition
from symgd.core.constants import enclosure
from symgd.core.domain import Domain, Span
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import ZERO, Term, add, mul, num, var
from symgd.results.bound import Bound
from symgd.symbolic.conversion import to_sympy

ERROR = "the largest |remainder|"
ESTIMATE = "Lagrange's bound"
_DIGITS = 30
_LARGEST_EXPONENT = 100_000
"""An end beyond 2 to this power, or below its reciprocal, is widened, since it is written out as a fraction."""


@dataclass(frozen=True)
class Helpers:
    """`guess` and `shorten` are untrusted: what they propose is checked."""

    guess: Guess
    shorten: Callable[[Term], Term]
    prove: Prove


def error_bounds(remainder: Term, domain: Domain, order: int, helpers: Helpers) -> Iterator[Bound]:
    """Ever tighter bounds on sup |remainder|."""
    for peak in _suprema(remainder, domain, order, helpers):
        reasons = [f"Domain: {essential(domain)}."]
        if peak.where:
            verb = "approached" if peak.where.startswith("as") else "reached"
            reasons.append(f"{'This' if peak.is_exact else 'The lower end'} is {verb} {peak.where}.")
        if peak.upper.is_finite():
            reasons.append("Interval arithmetic on Taylor models shows that no point of the domain gives more.")
        elif not peak.is_exact:
            reasons.append("No upper bound was found. A bounded domain that avoids any singularity would help.")
        yield _bound(ERROR, peak, reasons, helpers)


def lagrange_bounds(
    term: Term, point: Mapping[str, Term], variables: Sequence[str], order: int, region: Domain, helpers: Helpers
) -> Iterator[Bound]:
    """Ever tighter bounds on Σ_{|α|=order+1} sup|∂^α f|/α! · r^α, where rᵢ = sup|xᵢ − pointᵢ|.

    `region` is a box that holds the point, and on which `term` is defined and has its Taylor polynomial at the point.
    """
    region = _smooth_part(term, point, variables, order, region, helpers.prove)
    reach = [_reach(region.span(name), point[name]) for name in variables]
    weights: dict[Term, list[Term | None]] = {}
    for powers, coefficient in derivatives(term, variables, order + 1, sign_on(region)).items():
        used = [(r, k) for r, k in zip(reach, powers, strict=True) if k]
        if all(r is not ZERO for r, _ in used):
            finite = all(r is not None for r, _ in used)
            weights.setdefault(coefficient, []).append(mul(*(r**k for r, k in used if r)) if finite else None)
    n = order + 1
    formula = f"sup|f^({n})|·r^{n}/{n}!" if len(variables) == 1 else f"the sum over |α| = {n} of sup|∂^α f|·r^α/α!"
    lengths = ", ".join(str(r or "∞") for r in reach)
    reasons = [f"It is {formula}, on {box_of(region)}, where r = {lengths} is the farthest from the point."]
    parts = {coefficient: Peak(arb(0), INFINITY) for coefficient in weights}
    running = {coefficient: _suprema(coefficient, region, 0, helpers) for coefficient in weights}
    while running:  # In turns, so that the answer is finite early.
        for coefficient in list(running):
            if (peak := next(running[coefficient], None)) is None:
                del running[coefficient]
            else:
                parts[coefficient] = peak
        yield _bound(ESTIMATE, _weighted(parts, weights), reasons, helpers)
    if not weights:
        yield _bound(ESTIMATE, _weighted(parts, weights), reasons, helpers)


def _smooth_part(
    term: Term, point: Mapping[str, Term], variables: Sequence[str], order: int, region: Domain, prove: Prove
) -> Domain:
    """The region without the kinks of f, after checking that f has `order` derivatives across them.

    The estimate then holds though the next derivative jumps, by the integral form of the remainder.
    """
    kinks = joints(term, region, prove)
    if kinks is None:
        raise Undecided(f"f was not shown to have {order + 1} derivatives on {region}; choose a box without kinks")
    name = next(iter(term.free), "")
    inside = [kink for kink in kinks if holds(region.span(name).conditions(name), {name: kink})]
    for kink in inside if name in variables else ():
        span = region.span(name)
        at_end = any(end is not None and sign(kink - end) == 0 for end in (span.low, span.high))
        try:
            Germ.at(term, [name], {name: kink}, region).jet(0 if at_end else order)
        except DomainError as error:
            raise DomainError(
                f"Taylor's theorem does not apply, as f is not smooth at {name} = {kink}: {error}"
            ) from None
    return region.where(*(Condition(var(name) - kink, "!=") for kink in inside if name in variables))


def _reach(span: Span, centre: Term) -> Term | None:
    if span.low is None or span.high is None:
        return None
    left, right = centre - span.low, span.high - centre
    order = None if (left - right).free else sign(left - right)
    if order is None:
        raise Undecided("Lagrange's bound needs a point that is a number")
    return left if order > 0 else right


def _weighted(parts: Mapping[Term, Peak], weights: Mapping[Term, Sequence[Term | None]]) -> Peak:
    """Σ supremum·weight, where a weight of None is infinite and 0·∞ is 0."""
    lower, upper, exact = arb(0), arb(0), []
    with precision(256):
        for coefficient, peak in parts.items():
            for weight in weights[coefficient] if not peak.upper.is_zero() else ():
                if peak.lower == INFINITY or (weight is None and peak.lower > 0):
                    return Peak(INFINITY, INFINITY, is_exact=True)
                lower += 0 if weight is None else peak.lower * ball(weight)
                upper += INFINITY if weight is None else peak.upper * ball(weight)
                exact.append(peak.attained * weight if peak.is_exact and peak.attained and weight else None)
        known = [value for value in exact if value is not None]
        return Peak(down(lower), up(upper), attained=add(*known), is_exact=len(known) == len(exact))


def _suprema(term: Term, domain: Domain, degree: int, helpers: Helpers) -> Iterator[Peak]:
    """Branch and bound, and then the prover for what it leaves open, such as the far part of an unbounded domain."""
    domain = essential(domain)
    for peak in peaks(term, domain, degree, helpers.guess):
        yield peak
    with precision(64):
        loose = not peak.upper <= peak.lower * (1 + arb(10) ** -4)
        ceiling = rounded_end(up(peak.lower * (1 + arb(10) ** -11)), 1, 13)
    if peak.is_exact or not (loose or (peak.attained and peak.where.startswith("as"))):
        return

    def bounds(value: Term) -> bool:
        return all(helpers.prove(Condition(value + side * term, ">="), domain) for side in (1, -1))

    if peak.attained is not None and bounds(peak.attained):
        yield replace(peak, upper=_above(peak.attained), is_exact=True)
    elif loose and ceiling is not None and bounds(num(ceiling)):
        yield replace(peak, upper=_above(num(ceiling)), attained=ZERO, is_exact=not ceiling)


def _above(value: Term) -> arb:
    with precision(256):
        return up(enclosure(value, 128))


def _bound(quantity: str, peak: Peak, reasons: Sequence[str], helpers: Helpers) -> Bound:
    if peak.lower == INFINITY:
        return Bound(quantity, sympy.oo, sympy.oo, sympy.oo, tuple(reasons))
    exact = peak.attained if peak.is_exact else None
    if exact is not None and quick_sign((short := helpers.shorten(exact)) - exact) == 0:
        exact = short
    if exact is not None and exact.op == "num":
        return Bound(quantity, to_sympy(exact), to_sympy(exact), to_sympy(exact), tuple(reasons))
    lower, upper = rounded_end(peak.lower, -1, _DIGITS), rounded_end(peak.upper, 1, _DIGITS)
    assert lower is not None
    ends = to_sympy(num(lower)), sympy.oo if upper is None else to_sympy(num(upper))
    return Bound(quantity, *ends, None if exact is None else to_sympy(exact), tuple(reasons))


def rounded_end(end: arb, side: int, digits: int) -> Fraction | None:
    """A decimal at or above (side 1) or below (-1) a number that is not negative. None is infinite."""
    if end.is_zero():
        return Fraction(0)
    mantissa, exponent = map(int, end.man_exp()) if end.is_finite() else (1, _LARGEST_EXPONENT)
    size = mantissa.bit_length() + exponent
    if size > _LARGEST_EXPONENT:
        return None if side > 0 else Fraction(2**_LARGEST_EXPONENT)
    if size < -_LARGEST_EXPONENT:
        return Fraction(1, 2**_LARGEST_EXPONENT) if side > 0 else Fraction(0)
    scale = Fraction(10) ** (digits - int(size * math.log10(2)))
    return (math.ceil if side > 0 else math.floor)(to_fraction(end) * scale) / scale


def crossing(gap: Term, source: Term, name: str, digits: int) -> tuple[Fraction, Fraction] | None:
    """An interval inside (0, 1), of relative width below 10^-digits, on which `gap` has a zero.

    It has opposite signs at the ends, and is built from the derivatives of `source`, which is analytic between them.
    """
    for bits in (8 * digits + 100, 40 * digits + 2000):
        with precision(bits):
            for low, high in _brackets(gap, name):
                if found := _bisected(gap, name, low, high, Fraction(1, 10**digits)):
                    with suppress(Singular):
                        BallSeries({name: to_ball(found[0]).union(to_ball(found[1]))}, {name: arb(1)}).value(source)
                        return found
    return None


def vanishes(gap: Term, source: Term, point: Mapping[str, Term]) -> bool:
    """Whether `gap` is exactly 0 at a point where `source` is analytic."""
    try:
        ExactSeries(point, list(point), sign).at(source)
        return sign(value_at(gap, point)) == 0
    except (Singular, DomainError, Undecided):
        return False


def _side(term: Term, name: str, at: Fraction) -> int:
    value = ball(term, {name: to_ball(at)})
    return 1 if value > 0 else -1 if value < 0 else 0


def _brackets(gap: Term, name: str) -> Iterator[tuple[Fraction, Fraction]]:
    """Pairs of points with opposite signs, from finer and finer grids that crowd towards the ends."""
    for count in (7, 101, 2003):
        near = [Fraction(1, count * 4**k) for k in range(1, min(count, 200))]
        grid = sorted([*near, *(Fraction(k, count) for k in range(1, count)), *(1 - t for t in near)])
        signed = [(t, side) for t in grid if (side := _side(gap, name, t))]
        yield from [(a, b) for (a, p), (b, q) in itertools.pairwise(signed) if p != q][:8]


def _bisected(gap: Term, name: str, low: Fraction, high: Fraction, width: Fraction) -> tuple[Fraction, Fraction] | None:
    first = _side(gap, name, low)
    while high - low > width * low:
        cuts = (low + (high - low) * share for share in (Fraction(1, 2), Fraction(5, 8), Fraction(3, 8)))
        cut, side = next(((cut, side) for cut in cuts if (side := _side(gap, name, cut))), (low, 0))
        if not side:
            return None
        low, high = (cut, high) if side == first else (low, cut)
    return low, high
