"""Statements built from comparisons and from free names."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any, TypeVar

from symgd.core.terms import compares
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.setting import Setting, conjuncts
from symgd.kernel.gram.statements import (
    Both,
    Compound,
    Constraint,
    Every,
    Implies,
    Inequality,
    Quantified,
    Some,
    Sort,
    Statement,
    symbol,
)
from symgd.kernel.gram.substitution import Substitution

Q = TypeVar("Q", bound=Quantified)


def compared(left: Form | Vector, relation: str, right: Form | Vector) -> Statement:
    """For one of `< <= = != >= >`. Two vectors are equal when their distance is zero."""
    gap = left - right  # type: ignore[operator]
    if isinstance(gap, Vector):
        return Inequality(-forms.square(gap)) if relation == "=" else Inequality(forms.square(gap), strict=True)
    if relation in ("=", "!="):
        if gap.ratio is not None:
            return Constraint(gap.ratio, "==" if relation == "=" else "!=")
        return Both((Inequality(gap), Inequality(-gap))) if relation == "=" else Inequality(gap * gap, strict=True)
    return Inequality(-gap if "<" in relation else gap, "=" not in relation).plain


def both(*statements: Statement) -> Statement:
    parts = tuple(dict.fromkeys(conjuncts(*statements)))
    return parts[0] if len(parts) == 1 else Both(parts)


def provided(statement: Statement, *conditions: Statement) -> Statement:
    return Implies(both(*conditions), statement) if conditions else statement


def every(name: str, sort: Sort, body: Statement) -> Every:
    """The body, for each value of a name that is free in it."""
    return _closed(Every, name, sort, body)


def some(name: str, sort: Sort, body: Statement) -> Some:
    return _closed(Some, name, sort, body)


def inside(statement: Statement) -> Iterator[Statement]:
    """The statement, and all that it is made of."""
    yield statement
    for field in vars(statement).values() if isinstance(statement, Compound) else ():
        for part in field if isinstance(field, tuple) else [field]:
            yield from inside(part) if isinstance(part, Statement) else ()


def _closed(kind: type[Q], name: str, sort: Sort, body: Statement) -> Q:
    taken = {part.name for part in inside(body) if isinstance(part, Quantified)}
    primed = next(new for k in count(1) if (new := name + "'" * k) not in taken)
    if sort == "point":
        change = Substitution(atoms={forms.atom("point", name): Vector.of(forms.atom("point", primed))})
    else:
        change = Substitution({name: Ratio.symbol(primed)})
    return kind(primed, sort, change(body))


def fresh(setting: Setting, stem: str, *others: Any) -> str:
    """A name like this one, of which neither the setting nor the others speak."""
    stem, spoken = stem.rstrip("'"), [*setting.pinned, *forms.parameters(*others), *forms.atoms_in(*others)]
    named = (x if isinstance(x, str) else x.args[0] for x in (*spoken, *setting.minimizers))
    taken = {*named, *setting.integers, *setting.sequences, *setting.kinds}
    taken |= {name for name, sides in setting.sizes.items() if sides != setting.sizes.get(stem, ("",))}
    return next(name for k in count() if (name := f"{stem}{k or ''}") not in taken)


def negated(statement: Statement) -> Statement | None:
    """The opposite of a comparison that is defined, if that is one comparison."""
    match statement:
        case Inequality(form, strict):
            return Inequality(-form, not strict)
        case Constraint(ratio, "==" | "!=" as relation):
            return Constraint(ratio, "!=" if relation == "==" else "==")
        case Constraint(ratio, relation):
            return Constraint(-ratio, ">=" if relation == ">" else ">")
    return None


def is_met(sign: Constraint, values: Values | None = None) -> bool:
    """Whether it is defined and true where the parameters have these values."""
    try:
        return compares(sign.ratio.at(values or {}), sign.relation)
    except ZeroDivisionError:
        return False


def speaks_of(part: Any, name: str, sort: Sort) -> bool:
    return forms.atom("point", name) in forms.atoms_in(part) if sort == "point" else name in forms.parameters(part)


def is_alike(one: Statement, other: Statement, depth: int = 0) -> bool:
    """Whether they differ only in the names that they bind."""
    if one == other or type(one) is not type(other) or not isinstance(one, Compound):
        return one == other
    if isinstance(one, Quantified) and isinstance(other, Quantified):
        name = f"alike{depth}'"
        value = symbol(name, one.sort)
        return one.sort == other.sort and is_alike(one.at(value), other.at(value), depth + 1)
    ours, theirs = (getattr(s, "parts", tuple(vars(s).values())) for s in (one, other))
    return len(ours) == len(theirs) and all(is_alike(a, b, depth) for a, b in zip(ours, theirs, strict=True))
