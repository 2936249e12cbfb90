"""Whole numbers: a size is one, and a power with one as its exponent allows a negative base."""

from collections.abc import Iterable, Iterator

from symgd.core.atoms import apply
from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.domain import Domain
from symgd.core.kinds import Kind
from symgd.core.terms import ONE, PI, Term, split_coefficient, summands, var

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


def whole_power_needs(base: Term, exponent: Term, domain: Domain) -> tuple[Condition, ...]:
    """A power with a whole exponent: any base will do, but for 0 under a negative one."""
    parts = [split_coefficient(part) for part in summands(exponent)]
    grows = all(rest is ONE or weight > 0 for weight, rest in parts) and all(
        (low := domain.span(name).low) is not None and sign(low - 1) in (0, 1) for name in exponent.free
    )
    is_safe = (
        (grows and sum(weight for weight, _ in parts) >= 0)
        or bool(base.rational)
        or Condition(base, ">").positive_by_form
    )
    return () if is_safe else (Condition(exponent, ">=", when=(Condition(base, "=="),)),)
