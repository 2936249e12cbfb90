"""A comparison of a term with zero."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from symgd.core import printing
from symgd.core.terms import RELATIONS, Term


@dataclass(frozen=True)
class Condition:
    """`term relation 0`, required only where everything in `when` holds. The relation is `>`, `>=`, `==` or `!=`."""

    term: Term
    relation: str
    when: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        # A box would take `<` for `>=`, and the solver would not.
        if self.relation not in RELATIONS:
            raise ValueError(f"{self.relation} is not one of {RELATIONS}")
        if any(type(guard) is not Condition for guard in self.when):  # A proof would take a `Kind` to hold everywhere.
            raise ValueError("a guard must be a comparison")

    @staticmethod
    def comparing(left: Term, relation: str, right: Term) -> Condition:
        """`left relation right`, for any of `< <= > >= == !=`."""
        if relation in ("<", "<="):
            return Condition(right - left, relation.replace("<", ">"))
        return Condition(left - right, relation)

    @property
    def free(self) -> frozenset[str]:
        return self.term.free.union(*(guard.free for guard in self.when))

    @property
    def positive_by_form(self) -> bool:
        """Whether it holds, strictly, because the term is built as 1 + eˣ and 1 + x² are."""
        return self.relation != "==" and _least_sign(self.term) == 1

    @property
    def holds_by_form(self) -> bool:
        """The same, or it is a weak inequality for a term that is built as x² + y² is. Wherever that is defined."""
        return self.relation != "==" and _least_sign(self.term, ("abs",)) >= (self.relation != ">=")

    def negated(self) -> Condition:
        """The opposite comparison, without regard to `when`."""
        opposite = {">": ">=", ">=": ">", "==": "!=", "!=": "=="}[self.relation]
        return Condition(-self.term if ">" in opposite else self.term, opposite)

    def mapped(self, change: Callable[[Term], Term]) -> Condition:
        """The same comparison of `change(term)`, with its guards changed alike."""
        return Condition(change(self.term), self.relation, tuple(guard.mapped(change) for guard in self.when))

    def provided(self, *guards: Condition) -> Condition:
        return Condition(self.term, self.relation, (*guards, *self.when))

    def __str__(self) -> str:
        return printing.text(self)


def _least_sign(term: Term, sizes: tuple[str, ...] = ()) -> int:
    """1 if the term is positive by its form, 0 if it is not negative, and -1 if that is not known. `sizes` are >= 0."""
    if term.degree == 1 or term.op in sizes:
        return 0 if term.op in sizes else -1
    if term.op in ("add", "mul"):
        signs = [_least_sign(part, sizes) for part in term.args]
        return -1 if -1 in signs else max(signs) if term.op == "add" else min(signs)
    if term.op == "pow":
        return max(_least_sign(term.args[0], sizes), 0 if (term.args[1].integer or 1) % 2 == 0 else -1)
    return 1 if term.op in ("exp", "cosh", "pi") or (term.rational or 0) > 0 else -1


def three_ways(test: Term) -> tuple[Condition, Condition, Condition]:
    return Condition(test, ">"), Condition(test, "=="), Condition(-test, ">")


def all_hold(conditions: Iterable[Condition], compare: Callable[[Condition], bool | None]) -> bool | None:
    """Whether every condition holds; None if that is open. `compare` judges one comparison, and not its guards."""
    answer: bool | None = True
    for condition in conditions:
        applies = all_hold(condition.when, compare)
        if applies is False:
            continue
        holds = compare(condition)
        if holds is False and applies:
            return False
        if not holds:
            answer = None
    return answer
