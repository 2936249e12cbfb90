"""A term in index notation on each side of a kink."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import apply
from symgd.core.errors import DomainError
from symgd.core.matrices.formula import guards_nothing, partial_operations
from symgd.core.matrices.indexed import OPS, outside_sums, with_body
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import Term, compares, split_coefficient, summands

STEPS = ("if", "sign")
"""The operations that may jump. The other kinks, `abs`, `max` and `min`, are continuous."""
_MAX_SPLITS = 64


def oriented(test: Term) -> tuple[int, Term]:
    """A sign, and one term for all the multiples of a test."""
    weight = split_coefficient(summands(test)[-1])[0] or 1
    return (1 if weight > 0 else -1), test / weight


def seam_of(term: Term) -> Term | None:
    """What is 0 where a kink or a step changes its branch."""
    choice = None if term.op in OPS else as_branch(term)
    return choice.args[0] if choice is not None and choice.op == "if" else None


def on_side(term: Term, test: Term, side: int, steps_only: bool = False) -> Term:
    """The term where an `oriented` test has this sign. Sums are not entered."""

    def rule(t: Term) -> Term | None:
        if t.op in OPS:
            return t
        if (own := seam_of(t)) is None or (steps_only and t.op not in STEPS):
            return None
        own, choice = on_side(own, test, side), as_branch(t)
        assert choice is not None
        direction, key = oriented(own)
        if key is test or own.op == "num":
            taken = compares(direction * side if key is test else own.value, choice.value)
            return transform(choice.args[1 if taken else 2], rule)
        return None

    return transform(term, rule)


def off_kinks(term: Term, is_nonzero: Callable[[Term], bool]) -> Term:
    """An equal term, in which each kink whose test is nowhere 0 has become a `sign`."""
    splits = 0

    def level(t: Term) -> Term:
        return split(transform(t, lambda part: with_body(part, level) if part.op in OPS else None))

    def split(t: Term) -> Term:
        nonlocal splits
        found = outside_sums(t)
        if any(part.op == "if" and not guards_nothing(part) for part in found):
            return t
        for test in filter(None, map(seam_of, found)):
            if is_nonzero(test) and (sides := _sides(t, test := oriented(test)[1])):
                if (splits := splits + 1) > _MAX_SPLITS:
                    raise Unwieldy
                above, below = map(split, sides)
                return (above + below) / 2 + apply("sign", test) * (above - below) / 2
        return t

    return level(term)


def _sides(term: Term, test: Term) -> list[Term]:
    """The term on each side of a kink, if both are defined wherever it is."""
    for steps_only in (False, True):
        with suppress(DomainError):
            sides = [on_side(term, test, side, steps_only) for side in (1, -1)]
            if term not in sides and partial_operations(*sides) <= partial_operations(term):
                return sides
    return []
