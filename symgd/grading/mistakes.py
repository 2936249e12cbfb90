"""The answers that common mistakes lead to, and whether an answer looks like one. Nothing here decides a mark."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import value_at
from symgd.algebra.rings import total_degree
from symgd.checks.examples import example_in, lies_in
from symgd.core.atoms import ATOMS
from symgd.core.balls import ball, precision, to_ball
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.terms import HALF, ONE, ZERO, Term, add, factors, mul, num, power, summands

Entries = tuple[Term, ...]
Slips = Iterator[tuple[str, Entries]]
_MOST_TERMS = 16


def general_slips(entries: Entries) -> Slips:
    """A sign or a factor 2 in the whole, in one entry or in one term; and a term left out."""
    changes = (("sign", -ONE), ("factor 2", HALF), ("factor 2", num(2)))
    for name, factor in changes:
        yield name, tuple(entry * factor for entry in entries)
    distinct = [entry for entry in dict.fromkeys(entries) if entry is not ZERO]
    parts = [(entry, entry) for entry in distinct if len(distinct) > 1]
    parts += [(entry, part) for entry in distinct if entry.op == "add" for part in summands(entry)]
    for entry, part in parts[:_MOST_TERMS]:
        for name, factor in (*changes, *[("missing term", ZERO)] * (part is not entry)):
            yield name, tuple(e + part * (factor - 1) if e is entry else e for e in entries)


def careless_derivative(term: Term, name: str, rule: str) -> Term:
    """The derivative by someone who misses `rule`: the "product rule", the "chain rule", or only its "last link"."""
    if name not in term.free:
        return ZERO
    moving = [arg for arg in term.args if name in arg.free]
    if term.op == "add":
        return add(*(careless_derivative(arg, name, rule) for arg in moving))
    if term.op == "mul":
        slopes = {arg: careless_derivative(arg, name, rule) for arg in moving}
        if rule == "product rule":
            return mul(*(slopes.get(arg, arg) for arg in factors(term)))
        return add(*(mul(slopes[arg], *(other for other in factors(term) if other is not arg)) for arg in moving))
    stops = not moving or rule == "chain rule" or (rule == "last link" and total_degree(moving[0], [name]) is not None)
    inner = ONE if stops else careless_derivative(moving[0], name, rule)
    if term.op == "pow" and name not in term.args[1].free:
        return term.args[1] * power(term.args[0], term.args[1] - 1) * inner
    if term.op in ATOMS and (outer := ATOMS[term.op].derivative) is not None:
        return outer(term.args[0]) * inner
    return derivative(term, name)


def probes(domain: Domain, names: Sequence[str]) -> list[dict[str, Term]]:
    """A few points of the domain, unremarkable where possible, at which different formulas will differ."""
    found = []
    for k in range(6):
        point = {}
        for i, name in enumerate(names):
            span, share = domain.span(name), num(Fraction((37 * k + 59 * i + 23) % 100 + 1, 101))
            low = span.low or (num(-1) if span.high is None else span.high - 2)
            point[name] = low + share * ((span.high or low + 2) - low)
        if lies_in(domain, point):
            found.append(point)
    if not found and (anywhere := example_in(domain, tuple(names))) is not None:
        found.append(dict(anywhere))
    return found[: 2 if names else 1]


def alike(first: Entries, second: Entries, points: Sequence[Mapping[str, Term]], digits: int = 20) -> bool:
    """Whether two lists of formulas agree to about `digits` digits at all the points."""
    if len(first) != len(second) or not points:
        return False
    try:
        with precision(256):
            for point in points:
                for pair in zip(first, second, strict=True):
                    a, b = (ball(value_at(term, point)) for term in pair)
                    if not abs(a - b) <= abs(b) * to_ball(Fraction(5, 10**digits)) + to_ball(Fraction(1, 10**50)):
                        return False
    except SymgdError:
        return False
    return True
