"""Limits as the variable `T` grows without bound, from leading terms."""

from __future__ import annotations

import contextlib
import math
from functools import lru_cache
from typing import NamedTuple

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import range_on
from symgd.algebra.normal import canonical
from symgd.algebra.points import holds, sign, value_at
from symgd.algebra.rings import Ring, Unwieldy, with_merged_exponentials
from symgd.core.atoms import ATOMS, apply, exp, log
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError, Undecided
from symgd.core.formula import needs
from symgd.core.rewriting import as_branch, rebuild, substitute
from symgd.core.terms import ONE, ZERO, Term, add, compares, factors, mul, power, subterms, summands, var

T = var("t→∞")
FAR = Domain((Condition(T - 2**200, ">="),))
_MAX_DEPTH = 60
_CANCELLATION = 10
"""The depth that one cancellation of leading terms costs."""


class _Lead(NamedTuple):
    """A term that is asymptotic to `coefficient*exp(growth)`. With None, it is only bounded by a multiple of that."""

    coefficient: Term | None
    growth: Term


@lru_cache(maxsize=1024)
def limit(term: Term) -> Term | float | None:
    """The limit of a term in `T` alone: a constant, `±math.inf`, or None if it was not found.

    >>> limit(T**3 * exp(-T) + apply("atan", T)), limit(T - log(T))
    (pi/2, inf)
    """
    try:
        return _limit(eventually(term), 0)
    except SymgdError:
        return None


def eventual_sign(term: Term) -> int | None:
    """The sign that a term has for all large `T`, where it is then defined; None if that was not found."""
    try:
        return _sign(eventually(term), 0)
    except SymgdError:
        return None


def eventually(term: Term) -> Term:
    """A term without kinks that equals this one for all large `T`. Raises `Undecided` if none is found."""

    def rule(t: Term) -> Term:
        if not t.free:
            return value_at(t, {})
        if t.free != T.free:
            raise Undecided("a limit needs a single variable")
        if (pieces := as_branch(t)) is not None:
            return visit(pieces.args[1 if compares(_sign(visit(pieces.args[0]), 0), pieces.value) else 2])
        args = tuple(map(visit, t.args))
        for need in needs(t.op, args):
            if not need.when and (
                not compares(_sign(need.term, 0), need.relation.replace(">=", ">"))
                if need.term.free
                else not holds([need], {})
            ):
                raise Undecided("the term is not analytic in the end")
        return _opened(rebuild(t, args))

    done: dict[Term, Term] = {}

    def visit(t: Term) -> Term:
        if t not in done:
            done[t] = rule(t)
        return done[t]

    return visit(term)


def _opened(term: Term) -> Term:
    """A function of something large, with the large part outside: log(T + 1) becomes log(T) + log(1 + 1/T)."""
    if not term.free or not term.args or term.op in ("add", "mul"):
        return term
    u, atom = term.args[0], ATOMS.get(term.op)
    with contextlib.suppress(Undecided, Unwieldy):
        if atom and atom.far and not isinstance(end := _limit(u, 0), Term):
            side = 1 if end > 0 else -1
            # An unknown between -1 and 1, written so that intervals know as much; each use has its own.
            return side * atom.far(side * u, apply("sin", var(f"θ of {term}")))
        if term.op == "log" or (term.op == "pow" and term.args[1].op == "num" and term.args[1].integer is None):
            if u.op != "add":
                return canonical(term, FAR) if all(f.op != "add" for f in subterms(u)) else term
            growth = _lead(u, 0).growth
            large = next((p for p in u.args if isinstance(_limit(_lead(p, 0).growth - growth, 0), Term)), ONE)
            if large.free and all(f.op != "add" for f in subterms(large)) and _sign(large, 0) > 0:
                ratio = with_merged_exponentials(add(*(part / large for part in u.args)))
                outside, inside = (rebuild(term, (v, *term.args[1:])) for v in (large, ratio))
                return canonical(outside, FAR) + inside if term.op == "log" else canonical(outside, FAR) * inside
    return term


def _constant_sign(constant: Term | None) -> int:
    side = None if constant is None else sign(constant)
    if side is None:
        raise Undecided("no leading term")
    return side


def _sign(term: Term, depth: int) -> int:
    value = range_on(term, FAR)
    if value.satisfies("!="):
        return 1 if value.satisfies(">") else -1
    return _constant_sign(_lead(term, depth).coefficient)


def _height(term: Term) -> int | None:
    """0 for T, 1 for log(T), 2 for log(log(T)) and so on."""
    inner = _height(term.args[0]) if term.op == "log" else None
    return 0 if term is T else None if inner is None else inner + 1


def _limit(term: Term, depth: int) -> Term | float:
    weights: dict[int | None, Term] = {}
    for part in summands(term):
        if part.free:
            height = _height(mul(*(f for f in factors(part) if f.free)))
            weights[height] = weights.get(height, ZERO) + mul(*(f for f in factors(part) if not f.free))
    constant = add(*(part for part in summands(term) if not part.free))
    if None not in weights:
        sides = (_constant_sign(weights[height]) for height in sorted(h for h in weights if h is not None))
        return next((side * math.inf for side in sides if side), constant)
    coefficient, growth = _lead(term - constant, depth + 1)
    size = ZERO if coefficient is ZERO else _limit(growth, depth + 1)
    if size == -math.inf or coefficient is ZERO:
        return constant
    side = _constant_sign(coefficient)
    assert coefficient is not None
    return constant + coefficient * exp(size) if isinstance(size, Term) else side * math.inf


@lru_cache(maxsize=4096)
def _lead(term: Term, depth: int) -> _Lead:
    if depth > _MAX_DEPTH:
        raise Undecided("no leading term")
    if not term.free:
        return _Lead(term if _constant_sign(term) else ZERO, ZERO)
    if _height(term) is not None:
        return _Lead(ONE, log(term))
    if term.op == "sin" and T.value not in term.free:
        return _Lead(None, ZERO)
    u = term.args[0]
    match term.op:
        case "add":
            return _lead_of_sum(term, depth)
        case "mul":
            leads = [_lead(factor, depth) for factor in term.args]
            known = [lead.coefficient for lead in leads if lead.coefficient is not None]
            return _Lead(
                mul(*known) if len(known) == len(leads) or ZERO in known else None, add(*(g for _, g in leads))
            )
        case "exp":
            return _Lead(ONE, u)
        case "pow" if term.args[1].free:
            return _Lead(ONE, term.args[1] * log(u))
        case "pow":
            coefficient, growth = _lead(u, depth)
            if coefficient is None and _constant_sign(term.args[1]) < 0:
                raise Undecided("no leading term")
            return _Lead(None if coefficient is None else power(coefficient, term.args[1]), growth * term.args[1])
    return _lead_of_atom(term, depth)


def _lead_of_atom(term: Term, depth: int) -> _Lead:
    atom, u = ATOMS[term.op], term.args[0]
    try:
        end = _limit(u, depth + 1)
    except Undecided:
        if None in atom.image:
            raise
        return _Lead(None, ZERO)
    if term.op == "log" and (not isinstance(end, Term) or _constant_sign(end) == 0):
        coefficient, growth = _lead(u, depth + 1)
        _constant_sign(coefficient)
        return _lead(growth, depth + 1)
    if isinstance(end, Term) and holds(atom.needs(end), {}):
        value = apply(term.op, end)
        if _constant_sign(value):
            return _Lead(value, ZERO)
        assert atom.derivative is not None
        slope = value_at(atom.derivative(var("u")), {"u": end})
        _constant_sign(slope if sign(slope) else None)
        return _lead(slope * (u - end), depth + 1)
    if not isinstance(end, Term) and None not in atom.image:
        return _Lead(atom.image[end > 0] if atom.trend == (1, 1) and atom.parity else None, ZERO)
    if atom.rewritten is None:
        raise Undecided("no leading term")
    return _lead(atom.rewritten(u), depth + 1)


def _lead_of_sum(term: Term, depth: int) -> _Lead:
    leads = [lead for part in term.args if (lead := _lead(part, depth)).coefficient is not ZERO]
    if not leads:
        return _Lead(ZERO, ZERO)
    total, top = leads[0]
    for coefficient, growth in leads[1:]:
        gap = _limit(growth - top, depth + 1)
        if isinstance(gap, Term):
            total = None if total is None or coefficient is None else total + coefficient * exp(gap)
        elif gap > 0:
            total, top = coefficient, growth
    if total is None or _constant_sign(total):
        return _Lead(total, top)
    # Multiples of one exponential are their own leading terms, so if those cancel, nothing is left of them.
    pure = (p for p in term.args if all(f.op == "exp" or not f.free for f in factors(p)))
    alike = {p: lead for p in pure if not ((lead := _lead(p, depth)).growth - top).free}
    if len(alike) > 1 and sign(add(*((c or ZERO) * exp(growth - top) for c, growth in alike.values()))) == 0:
        return _lead(add(*(part for part in term.args if part not in alike)), depth + 1)
    with contextlib.suppress(Undecided, Unwieldy):
        ring = Ring([term])
        (scale, above), (divisor, below) = map(ring.factors, ring.reduced(term))
        parts = [(with_merged_exponentials(part), k) for part, k in above + [(part, -k) for part, k in below]]
        simpler = mul(scale / divisor, *(part**k for part, k in parts))
        if simpler is not term:
            return _lead(simpler, depth + _CANCELLATION // 2)
    return _integrated(term, top, depth + _CANCELLATION)


def _integrated(term: Term, top: Term, depth: int) -> _Lead:
    """L'Hôpital's rule for a sum whose leading terms, of growth `top`, cancel."""
    if term.free != T.free:
        raise Undecided("an unknown bounded term has no derivative")
    coefficient, growth = _lead(derivative(term, T.value), depth)
    vanishes = _limit(top, depth) != math.inf
    if coefficient is ZERO and vanishes:
        return _Lead(ZERO, ZERO)
    if coefficient in (None, ZERO) or any(t.op in ("sin", "cos", "tan") and t.free for t in subterms(growth)):
        raise Undecided("no leading term")
    assert coefficient is not None
    rate = derivative(growth, T.value)
    order = _limit(add(*(T * part for part in summands(rate))), depth)
    side = _constant_sign(order + 1) if isinstance(order, Term) else order
    if side == 0 or (side < 0 and not vanishes):
        raise Undecided("no leading term")
    if isinstance(order, Term):
        return _Lead(coefficient / (order + 1), growth + log(T))
    speed, its_growth = _lead(rate, depth)
    _constant_sign(speed)
    assert speed is not None
    return _Lead(coefficient / speed, growth - its_growth)


def towards(term: Term, name: str, end: Term | None, side: int) -> Term:
    """The term in `T`, as `name` moves right (side 1) or left (side -1) to `end`; None is infinite."""
    return substitute(term, {name: side * T if end is None else end - side / T})
