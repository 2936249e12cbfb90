"""Conditions judged by a test that may be unable to tell."""

from collections.abc import Callable, Iterable

from symgd.core.conditions import Condition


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
