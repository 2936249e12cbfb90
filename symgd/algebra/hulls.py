"""The box of a domain, the conditions that matter in that box, and the box around a domain and a point."""

from collections.abc import Mapping
from dataclasses import replace

from symgd.algebra.intervals import evident
from symgd.algebra.points import settled_sign
from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain
from symgd.core.errors import Undecided
from symgd.core.terms import Term


def box_of(domain: Domain) -> Domain:
    return Domain(tuple(c for name, span in domain.spans.items() for c in span.conditions(name)))


def essential(domain: Domain) -> Domain:
    """The same set, without the conditions that its box implies, such as 1 + exp(x) > 0."""
    box = box_of(domain)

    def is_defined(c: Condition) -> bool:
        needed = conditions_of(c.term)
        return all(need in domain.conditions or evident(need, box) for need in needed) and all(map(is_defined, c.when))

    return box.where(*(c for c in domain.others if not (evident(c, box) and is_defined(c))), *domain.kinds)


def hull(domain: Domain, point: Mapping[str, Term]) -> Domain:
    """The smallest box that holds the point and the box of the domain. Other names keep their own conditions."""
    conditions = [c for c in domain.conditions if c.free.isdisjoint(point)]
    for name, place in point.items():
        span = domain.span(name)
        if place.free and (span.low or span.high or place.free.intersection(point)):
            raise Undecided(f"the point {name} = {place} could not be placed in the domain")
        if span.low is not None and settled_sign(place - span.low) < 1:
            span = replace(span, low=place, low_open=False)
        if span.high is not None and settled_sign(span.high - place) < 1:
            span = replace(span, high=place, high_open=False)
        conditions += span.conditions(name)
    return Domain(tuple(conditions))
