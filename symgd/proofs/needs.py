"""What a formula needs in order to be defined, beyond what the kernel asks of its normal form."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import constraints_of
from symgd.kernel.gram.forms import BOUND, Atom
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint, Every, Inequality, Statement
from symgd.kernel.gram.substitution import bound
from symgd.search.gram.statements import both, provided


def beyond(needs: Iterable[Statement], *parts: Any) -> list[Statement]:
    """The needs that do not go without saying once the parts are defined, as that of t/t does not."""
    inside = list(forms.walk(*parts, closed=True))
    asked: set[Statement] = set(constraints_of(inside))
    divisors = {p for c in asked if isinstance(c, Constraint) and c.relation == "!=" for p in _factors(c.ratio)}
    asked |= {Inequality(a.args[0]).plain for a in inside if isinstance(a, Atom) and a.kind == "root"}

    def is_said(need: Statement) -> bool:
        if not isinstance(need, Constraint):
            return need in asked
        is_divisor = need.relation == "!=" and _factors(need.ratio) <= divisors
        return need in asked or is_divisor or BOUND in need.ratio.free

    return [need for need in dict.fromkeys(needs) if not is_said(need)]


def _factors(ratio: Ratio) -> set[Ratio]:
    return {p / p.terms()[0][1] for p, _ in ratio.factors()[1]}


def defined(statement: Statement, needs: Iterable[Statement]) -> Statement:
    """The statement, as one that fails where its text has no meaning."""
    return both(*beyond(needs, statement), statement)


def is_plain(need: Statement, integers: Iterable[str]) -> bool:
    """Whether it says no more than that a sum of whole numbers is not negative."""
    is_sign = isinstance(need, Constraint) and need.relation == ">=" and forms.is_index(need.ratio, set(integers))
    return is_sign and all(c >= 0 for _, c in need.ratio.terms())  # type: ignore[attr-defined]


def in_whole_numbers(condition: Statement, integers: Iterable[str]) -> Statement:
    """`t < T` as `t <= T - 1`."""
    if (
        isinstance(condition, Constraint)
        and condition.relation == ">"
        and forms.is_index(condition.ratio, set(integers))
    ):
        return Constraint(condition.ratio - 1, ">=")
    return condition


def over(needs: Iterable[Statement], own: str, count: Ratio, body: Any, integers: Iterable[str]) -> list[Statement]:
    """Those of a sum or a minimum, from those of its body at the index `own`."""
    distinct = [need for need in dict.fromkeys(needs) if own not in forms.free_in(need) or not is_plain(need, integers)]
    moving = [need for need in distinct if own in forms.free_in(need)]
    unsaid, within = beyond(moving, body), Constraint(count - 1 - Ratio.symbol(own), ">=")
    found = [need for need in distinct if need not in moving]
    # A need of the index alone is kept in sight, so that a sum of 1/t from 0 is called undefined.
    alone = (n for n in moving if isinstance(n, Constraint) and n.ratio.free == (own,) and n not in unsaid)
    found += [bound(need, own) for need in alone if count.names]
    return [*found, *(Every(own, "whole", provided(need, within)) for need in unsaid)]
