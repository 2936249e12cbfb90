"""Points to show a reader, or to try an answer at. No verdict rests on them."""

from __future__ import annotations

from collections.abc import Mapping

from symgd.core.domain import Domain
from symgd.core.terms import Term
from symgd.search.formulas.domains import is_in, some_point


def example_in(domain: Domain, names: tuple[str, ...] = ()) -> dict[str, Term] | None:
    """A simple point that is surely in the domain, with a value for each of `names` too."""
    return some_point(domain, names)


def lies_in(domain: Domain, point: Mapping[str, Term]) -> bool:
    """Whether the point is known to be in the domain."""
    return bool(is_in(domain, dict(point)))
