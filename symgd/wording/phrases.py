"""Terms, numbers, points and domains as they stand in a sentence."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from decimal import Decimal

from symgd.algebra.joints import essential
from symgd.algebra.limits import T
from symgd.core import printing
from symgd.core.domain import Domain
from symgd.core.function import Function, Mean
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, natural, var
from symgd.wording.decimals import decimal
from symgd.wording.text import Text, joined, say


def brief(term: Term, width: int | None = 90) -> Text:
    """The term, cut short if it is wider than `width`. None is for a certificate, which states its claim in full."""
    shown = repr(term) if width is None else printing.brief(term, width)
    return say("${}$", shown) if shown.endswith(("…", "expression)")) else say("{}", term)


def shown(constant: Term) -> Text:
    """A constant: exact when that is short, with its decimal value when that helps."""
    exact = say("{}", constant)
    if constant.op == "num" and len(exact) <= 12:
        return exact
    digits = decimal(constant, 6 if len(exact) <= 48 else 10)
    if digits == "0":
        digits = f"0 ± {max(decimal(constant, 1, -1).lstrip('-'), decimal(constant, 1, 1), key=Decimal)}"
    return say("${} ≈ {}$", exact, digits) if len(exact) <= 48 else say("about ${}$", digits)


def place(point: Mapping[str, Term]) -> Text:
    """`x = 1, y = 2`, with `t` for a path's parameter."""
    values = ((name, substitute(point[name], {T.value: var("t")})) for name in sorted(point, key=natural))
    return joined(", ", (say("${} = {}$", var(name), value) for name, value in values))


def vector(direction: Mapping[str, Term], names: Iterable[str]) -> Text:
    return say("$({})$", joined(", ", (direction.get(name, ZERO) for name in names)))


def region(domain: Domain) -> Text:
    """ " on x > 0", or nothing."""
    return say(" on {}", domain) if domain.conditions else Text()


def claimed_on(domain: Domain) -> Text:
    """`region`, without the conditions that plainly hold."""
    return region(essential(domain))


def subject(f: Function, width: int | None = 90) -> Text:
    """What a claim calls the function."""
    if f.shapes:
        from symgd.wording.matrices.claims import function

        return function(f, width)
    return brief(f.term, width) if f.mean is None else _finite_sum(f.mean, f.term, width)


def _finite_sum(mean: Mean, penalty: Term, width: int | None) -> Text:
    """In full, it names the data by a digest of its columns."""
    rows = say("{:,} row{}", mean.data.rows, "s" * (mean.data.rows > 1))
    if width is not None:
        return "the mean loss over " + rows + " plus the penalty" * bool(penalty.free)
    columns = sorted(mean.data.columns.items(), key=lambda pair: natural(pair[0]))
    cells = ((name, hex(column.denominator), *map(hex, column.integers())) for name, column in columns)
    digest = hashlib.sha256(";".join(map(",".join, cells)).encode()).hexdigest()[:32]
    needs = say(" (which needs {})", Domain(mean.conditions)) if mean.conditions else ""
    names = joined(", ", (var(name) for name, _ in columns))
    said = say("the mean of {}{} over {} of {} (data {})", brief(mean.loss, None), needs, rows, names, digest)
    return said if penalty is ZERO else say("{} plus {}", said, brief(penalty, None))


def in_variables(f: Function) -> Text:
    """ " in x, y" for a function that also has parameters, and otherwise nothing."""
    return say(" in {}", joined(", ", map(var, f.variables)) or "no variable") if f.parameters else Text()
