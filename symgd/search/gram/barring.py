"""Facts that whoever set a question has ruled out. This is a rule of marking: nothing that is true depends on it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TypeAlias

from symgd.kernel.gram.certificates import Certificates, Fact
from symgd.kernel.gram.setting import Curvature
from symgd.kernel.theorems import Theorem

Kind: TypeAlias = tuple[str, int]
"""The name of a fact, and the side of the one bound on curvature that it is about, or else 0."""


def kinds_in(fact: Fact) -> Iterator[Kind]:
    sides = [part.side for part in fact.args if isinstance(part, Curvature)]
    yield fact.rule, sides[0] if len(sides) == 1 else 0
    for part in fact.args:
        if isinstance(part, Fact):
            yield from kinds_in(part)


def kinds_used(theorem: Theorem, cited: Collection[Theorem]) -> set[Kind]:
    """In its own proof, as opposed to those of the results that it cites."""
    found: set[Kind] = set()
    seen, stack = set(cited), [theorem]
    while stack:
        if (step := stack.pop()) not in seen:
            seen.add(step)
            stack += step.premises
            cases = step.rule.cases if isinstance(step.rule, Certificates) else ()
            found.update(kind for _, case in cases for _, fact in case.facts for kind in kinds_in(fact))
    return found
