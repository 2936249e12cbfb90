"""What is known of the sizes and scalars: that a size is whole, and that `on` may leave a name just one value."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from symgd.core.atoms import apply
from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.domain import Domain
from symgd.core.formula import Formula
from symgd.core.kinds import Kind
from symgd.core.terms import ONE, PI, Term, num, split_coefficient, summands, var

EVERYWHERE = Domain()


def with_sizes(domain: Domain, sizes: Iterable[str]) -> Domain:
    """The domain, knowing that each size is a whole number of at least 1."""
    facts = ((Condition(var(name) - 1, ">="), Kind(var(name), "integer")) for name in sizes)
    return domain.where(*(condition for pair in facts for condition in pair))


def _signs_of_wholeness(name: Term) -> Iterator[Condition]:
    """What is said of a size, and of a symbol that is an integer, even or odd."""
    yield Kind(name, "integer")
    for wave, period in (("sin", 1), ("sin", 2), ("cos", 2)):
        yield Condition(apply(wave, PI * name / period), "==")


def is_whole(term: Term, domain: Domain) -> bool:
    """Whether the term is a polynomial with whole coefficients, in names that are whole."""
    if term.op == "var":
        span = domain.span(term.value)
        if span.low is not None and span.low is span.high:
            return span.low.integer is not None
        return any(c in domain.conditions for c in _signs_of_wholeness(term))
    if term.op == "pow":
        return (term.args[1].integer or 0) > 0 and is_whole(term.args[0], domain)
    return term.integer is not None or (term.op in ("add", "mul") and all(is_whole(a, domain) for a in term.args))


def is_whole_power(term: Term, domain: Domain) -> bool:
    """Whether the term is like t^n. Scalar algebra would take its base for one that is not negative."""
    return term.op == "pow" and bool(term.args[1].free) and is_whole(term.args[1], domain)


def whole_power(base: Formula, exponent: Formula, domain: Domain) -> Formula:
    """A power with a whole exponent: any base will do, but for 0 under a negative one."""
    term = base.term**exponent.term
    parts = [split_coefficient(part) for part in summands(exponent.term)]
    grows = all(rest is ONE or weight > 0 for weight, rest in parts) and all(
        (low := domain.span(name).low) is not None and sign(low - 1) in (0, 1) for name in exponent.term.free
    )
    is_safe = (
        (grows and sum(weight for weight, _ in parts) >= 0)
        or bool(base.term.rational)
        or Condition(base.term, ">").positive_by_form
    )
    own = () if is_safe else (Condition(exponent.term, ">=", when=(Condition(base.term, "=="),)),)
    return Formula(term, (*base.conditions, *exponent.conditions, *own))


def whole_range(name: str, domain: Domain) -> tuple[int, int | None]:
    """Bounds on the values of a size."""
    span, low, high = domain.span(name), 1, None
    if span.low is not None and (end := span.low.rational) is not None:
        low = max(1, math.floor(end) + 1 if span.low_open else math.ceil(end))
    if span.high is not None and (end := span.high.rational) is not None:
        high = math.ceil(end) - 1 if span.high_open else math.floor(end)
    return low, high


def pinned(domain: Domain) -> dict[str, Term]:
    """The names that the domain leaves one value."""
    found = {}
    for name, span in domain.spans.items():
        low, high = whole_range(name, domain)
        if span.low is not None and span.low is span.high:
            found[name] = span.low
        elif low == high and is_whole(var(name), domain) and span.low is not None and (span.low.rational or 0) > 0:
            found[name] = num(low)
    return found
