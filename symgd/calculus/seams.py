"""The sets on which a term is 0, as substitutions, and the pieces of a function on either side of one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction

from symgd.algebra.derivatives import derivative
from symgd.algebra.kinks import kinks_of
from symgd.core.domain import Condition, sign
from symgd.core.errors import DomainError
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import ONE, ZERO, Term, add, compares, factors, split_coefficient, split_power, summands

Solution = dict[str, Term]
"""Some names, as terms in the others."""


def solutions(term: Term, names: Sequence[str]) -> list[Solution] | None:
    """Substitutions that together reach every zero of a term, or None if it is not of a simple enough form.

    >>> from symgd.core.terms import var
    >>> x, y = var("x"), var("y")
    >>> solutions(x * (x + 2 * y - 1), "xy"), solutions((x - 1) ** 2 + y**4, "xy")
    ([{'x': 0}, {'x': 1 - 2*y}], [{'y': 0, 'x': 1}])
    """
    if Condition(term, "!=").positive_by_form or (not term.free and sign(term) in (1, -1)):
        return []
    if term is ZERO:
        return [{}]
    if term.op == "mul":
        found = [solutions(factor, names) for factor in term.args]
        return None if None in found else [solution for some in found for solution in some or ()]
    if term.op in ("abs", "sinh", "tanh", "atan") or (term.op == "pow" and term.args[1].op == "num"):
        return [] if term.op == "pow" and term.args[1].value < 0 else solutions(term.args[0], names)
    for name in names:
        if (line := linear_in(term, name)) is not None and not line[0].free and sign(line[0]) in (1, -1):
            return [{name: -line[1] / line[0]}]
    if term.op == "add" and len(term.args) == 2:
        (a, u), (b, v) = map(split_coefficient, term.args)
        if a == -b and all(t is ONE or t.op == "exp" for t in (u, v)):
            return solutions(add(*(side * t.args[0] for side, t in ((1, u), (-1, v)) if t.args)), names)
    if term.op == "add" and (never_negative(term) or never_negative(-term)):
        return _common(term.args, names)
    return None


def linear_in(term: Term, name: str) -> tuple[Term, Term] | None:
    """The a and b of a·name + b, which are free of the name."""
    slope = derivative(term, name)
    if slope is ZERO or name in slope.free or kinks_of(term, [name]):
        return None
    return slope, substitute(term, {name: 0})


def never_negative(term: Term) -> bool:
    """Whether each summand is at least 0 by its form."""
    weights, parts = zip(*map(split_coefficient, summands(term)), strict=True)
    powers = [split_power(factor) for part in parts for factor in factors(part)]
    return min(weights) > 0 and all(u.op in ("abs", "exp", "num") or k.denominator > 1 or k % 2 == 0 for u, k in powers)


def _common(terms: Sequence[Term], names: Sequence[str]) -> list[Solution] | None:
    found: list[Solution] = [{}]
    for term in terms:
        narrower = []
        for solution in found:
            try:
                more = solutions(substitute(term, solution), names)
            except DomainError:
                continue
            if more is None:
                return None
            narrower += [{name: substitute(value, new) for name, value in solution.items()} | new for new in more]
        found = narrower
    return found


def primitive(test: Term) -> tuple[Fraction, Term]:
    """A rational c and a term u with test = c·u, and the same u for all multiples of the test."""
    scale = split_coefficient(summands(test)[-1])[0] or Fraction(1)
    return scale, test / scale


def clusters(term: Term, variables: Sequence[str]) -> list[Term]:
    """The summands, with those that have a kink in the same place kept together, as are those that have none."""
    return linked(term, lambda part: [primitive(u)[1] for u in kinks_of(part, variables).values()] or [None])


def linked(term: Term, marks: Callable[[Term], Iterable[Hashable]]) -> list[Term]:
    """The summands, added up in as many groups as can be without two of them sharing a mark."""
    groups: list[tuple[set[Hashable], list[Term]]] = []
    home: dict[Hashable, tuple[set[Hashable], list[Term]]] = {}
    for summand in summands(term):
        group = set(marks(summand)), [summand]
        for other in [home[mark] for mark in group[0] if mark in home]:
            group[0].update(other[0])
            group[1].extend(other[1])
            other[1].clear()
        home.update(dict.fromkeys(group[0], group))
        groups.append(group)
    return [add(*members) for _, members in groups if members]


def on_side(term: Term, seam: Term, side: int) -> Term:
    """The term where the primitive `seam` has this sign, without the kinks along it. May raise `DomainError`."""

    def rule(t: Term) -> Term | None:
        if (choice := as_branch(t)) is None or choice.op != "if":
            return None
        scale, test = primitive(choice.args[0])
        return transform(choice.args[1 if compares(scale * side, choice.value) else 2], rule) if test is seam else None

    return transform(term, rule)
