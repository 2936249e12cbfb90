"""A term in index notation on each side of a kink."""

from symgd.core.matrices.indexed import OPS
from symgd.core.rewriting import as_branch, transform
from symgd.core.terms import Term, compares, split_coefficient, summands

STEPS = ("if", "sign")
"""The operations that may jump. The other kinks, `abs`, `max` and `min`, are continuous."""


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
