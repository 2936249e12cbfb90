"""Identities that hold off the kinks: each kink whose test is not 0 can be written with a `sign`."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from symgd.algebra.matrices.normal import standard
from symgd.algebra.matrices.sides import on_side, oriented, seam_of
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import apply
from symgd.core.domain import Condition
from symgd.core.errors import DomainError
from symgd.core.matrices.indexed import OPS, dimension, index, indices, outside_sums, renamed, with_body
from symgd.core.matrices.shapes import guards_nothing, partial_operations
from symgd.core.rewriting import transform
from symgd.core.terms import Term
from symgd.kernel.formulas.cell_tests import is_empty
from symgd.kernel.formulas.claims import first_test
from symgd.kernel.formulas.signs import Cases, Intervals, Simplify
from symgd.kernel.matrices.conditions import Setting, numbered
from symgd.kernel.theorems import Rejected, Theorem, infer, premises
from symgd.search.effort import Search

_MAX_SPLITS = 64


def with_signs(term: Term, setting: Setting) -> list[tuple[Term, Term]]:
    """The body of each sum that has such kinks, innermost first, and then the term; each with what may replace it."""
    pairs: list[tuple[Term, Term]] = []
    splits = 0

    def key(test: Term) -> Term:
        return oriented(standard(numbered(Condition(test, "!=")).term, setting.domain))[1]

    def level(t: Term) -> Term:
        old = transform(t, lambda part: with_body(part, level) if part.op in OPS else None)
        if (new := split(old)) is not old:
            names = {i: index(dimension(i), k) for k, i in enumerate(indices(old))}
            pairs.append((renamed(old, names), renamed(new, names)))
        return new

    def split(t: Term) -> Term:
        nonlocal splits
        found = outside_sums(t)
        if any(part.op == "if" and not guards_nothing(part) for part in found):
            return t
        for test in filter(None, map(seam_of, found)):
            if key(test) in nonzero and (sides := _sides(t, test := oriented(test)[1])):
                if (splits := splits + 1) > _MAX_SPLITS:
                    raise Unwieldy
                above, below = map(split, sides)
                return (above + below) / 2 + apply("sign", test) * (above - below) / 2
        return t

    nonzero = {key(c.term) for c in setting.given if c.relation == "!=" and not c.when}
    level(term)
    return list(dict.fromkeys(pairs))


def by_cases(search: Search, goal: Any) -> Theorem | None:
    """The `Sign` of such a difference, kink by kink. That is quicker than the scalar prover's own search."""
    test = first_test(goal.term, goal.term.free)
    rules = [Intervals(), Simplify()] if test is None else [Cases(test, strict=True)]
    for rule in [Intervals()] if is_empty(goal.domain) else rules:
        with suppress(Rejected):
            goals = premises(goal, rule)
            if all(part.term is not goal.term or is_empty(part.domain) for part in goals):  # type: ignore[attr-defined]
                return infer(goal, rule, lambda needed: [by_cases(search, part) for part in needed])
    return search.prove(goal, search.effort)


def _sides(term: Term, test: Term) -> list[Term]:
    """The term on each side of a kink, if both are defined wherever it is."""
    for steps_only in (False, True):
        with suppress(DomainError):
            sides = [on_side(term, test, side, steps_only) for side in (1, -1)]
            if term not in sides and partial_operations(*sides) <= partial_operations(term):
                return sides
    return []
