"""Putting a polynomial bound in the place of each function, so that only algebra is left."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from functools import lru_cache

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import value_at
from symgd.core.atoms import ATOMS, apply
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import ONE, ZERO, Term, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Instance
from symgd.kernel.theorems import Rule
from symgd.search.formulas.forms.renaming import fresh_names, span_of
from symgd.search.formulas.signs.counterexamples import looks_true, side_of
from symgd.search.formulas.signs.instances import is_transcendental

_U = var("u")
_MAX_DEGREE = 5


def with_polynomial_bounds(goal: Sign) -> Iterator[Rule]:
    """If the term rises or falls with each function in it: the bounds of least degree that seem to be enough."""
    term, domain = goal.term, goal.domain
    calls = [t for t in subterms(term) if t.op in ATOMS and t.free]
    if not 0 < len(calls) <= 4 or any(is_transcendental(call.args[0]) for call in calls):
        return
    names = dict(zip(calls, fresh_names(len(calls), term.free | domain.free), strict=True))
    named, back = transform(term, lambda t: var(names[t]) if t in names else None), {n: c for c, n in names.items()}
    sides = {call: side_of(substitute(derivative(named, names[call]), back), domain) for call in calls}
    if is_transcendental(named) or not all(sides.values()):
        return
    for degree in range(1, _MAX_DEGREE + 1):
        found = [_bound(call.op, span_of(call.args[0], domain), sides[call], degree) for call in calls]
        bounds = {names[c]: substitute(b, {"u": c.args[0]}) for c, b in zip(calls, found, strict=True) if b}
        if len(bounds) == len(calls) and looks_true(Sign(substitute(named, bounds), goal.relation, domain)):
            known = [Condition(sides[back[name]] * (var(name) - bound), ">=") for name, bound in bounds.items()]
            known += [Condition(side * var(name), ">=") for name in back if (side := side_of(back[name], domain))]
            plain = (c for c in domain.conditions if not is_transcendental(c.term))
            yield Instance(Sign(named, goal.relation, Domain((*plain, *known))), tuple(back.items()))
            return


@lru_cache(maxsize=1024)
def _bound(function: str, span: Span, side: int, degree: int) -> Term | None:
    """A bound in u of at most this degree that seems to lie below (1) or above (-1) the function on the span."""
    call, domain = apply(function, _U), Domain(span.conditions("u"))
    for bound in _candidates(call, span, degree):
        if looks_true(Sign(side * (call - bound), ">=", domain)):
            return bound
    return _bound(function, span, side, degree - 1) if degree else None


def _candidates(call: Term, span: Span, degree: int) -> Iterator[Term]:
    """Taylor's polynomial; the same with its last coefficient fitted to an end; and that of exp(−u) or log(1/u)."""
    centre, slope, polynomial = ONE if call.op == "log" else ZERO, call, ZERO
    for k in range(degree + 1):
        polynomial += value_at(slope, {"u": centre}) * (_U - centre) ** k / math.factorial(k)
        slope = derivative(slope, "u")
    yield polynomial
    for end in (span.high, span.low) if degree else ():
        with contextlib.suppress(SymgdError):
            if end is not None:
                yield polynomial + value_at(call - polynomial, {"u": end}) * ((_U - centre) / (end - centre)) ** degree
    if call.op == "log":
        yield -substitute(polynomial, {"u": 1 / _U})
    elif call.op == "exp":
        yield 1 / substitute(polynomial, {"u": -_U})
