"""A term in one name that vanishes to some order at an end of its span.

Near that end, the first derivative that does not vanish keeps its sign, and the mean value theorem leads back from it.
The derivatives are taken as they come, since simplifying them would only make them longer.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from flint import arb

from symgd.algebra.boxes import Box, model_of
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import evident
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term, num, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import ORDERS, Cases, Monotone
from symgd.kernel.theorems import Rule
from symgd.search.sampling import BITS, approximately, contains

_MAX_ORDER = 14
_MAX_SIZE = 1500


def near_a_contact(goal: Sign) -> Iterator[Rule]:
    (name,) = goal.term.free
    span, x = goal.domain.span(name), var(name)
    for side, end in ((1, span.low), (-1, span.high)) if goal.relation in ORDERS else ():
        if end is None or (leading := _leading(goal.term, name, end, side)) is None:
            continue
        if _is_positive(leading, goal.domain, name):
            yield Monotone(name, end, side, rising=True)
            return
        inner = replace(span, low_open=True, high_open=True)
        for k in (1, 2, 3, 4, 6, 8, 12, 16, 24, 40):
            cut = num(Fraction(round(to_fraction(approximately(end).mid()) * 2**k) + side, 2**k))
            near = goal.domain.where(Condition(side * (cut - x), ">="))
            if contains(inner, cut) and _is_positive(leading, near, name):
                yield Cases(x - cut)
                return


def _is_positive(term: Term, domain: Domain, name: str) -> bool:
    if evident(Condition(term, ">"), domain):
        return True
    model = model_of(term, Box.of(domain, [name]), 4, 128) if name in term.free else None
    return model is not None and model.side() == 1


def _leading(term: Term, name: str, end: Term, side: int) -> Term | None:
    """The first derivative, in the direction `side`, that is not 0 at the end, if the term is 0 there and it is > 0."""
    for order in range(_MAX_ORDER):
        with precision(BITS):
            value = ball(term, {name: approximately(end)})
        if not (value.contains(0) and abs(value) < arb(2) ** -100):
            return term if order and value > 0 else None
        if sum(1 for _ in subterms(term)) > _MAX_SIZE:
            break
        term = side * derivative(term, name)
    return None
