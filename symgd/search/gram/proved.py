"""What a tactic asks of the prover, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Protocol

from symgd.core.budget import Budget
from symgd.kernel.theorems import Claim, Rule, Theorem
from symgd.search.gram.context import Context
from symgd.search.gram.covering import Means


class Effort(IntEnum):
    DIRECT = 0
    INDUCTION = 1
    STRONGER_INDUCTION = 2
    """On a stronger statement than the goal, if need be."""


@dataclass(frozen=True)
class Proved:
    """A theorem, with what a marker counts in its proof."""

    theorem: Theorem
    cost: int = 0
    """The most facts that one certificate uses, those inside lemmas aside."""
    cites: frozenset[Theorem] = frozenset()
    """The earlier results that its certificates use."""


class Proving(Protocol):
    budget: Budget
    means: Means
    level: int
    """How many side conditions the present claim lies within."""
    roots: dict[Any, Any]
    """What tactics have proved on the side, for all the claims of one proof."""
    memory: dict[Any, Any]
    """What tactics have worked out on the way to one claim."""

    def show(self, context: Context, claim: Any, effort: Effort, depth: int = 0) -> Proved | None:
        """Any claim, in the context's setting or in one that a rule has made from it."""

    def by(self, context: Context, claim: Claim, rule: Rule, *parts: Proved) -> Proved | None:
        """By this rule, from these parts, the lemmas that are known, and whatever side conditions it leaves."""

    def using(
        self, context: Context, claim: Any, lemmas: Sequence[Proved], rest: Callable[[Context, Any], Proved | None]
    ) -> Proved | None:
        """By `rest`, which is given the same claim with the lemmas supposed."""

    def aside(self, means: Means | None = None) -> Proving:
        """A prover for side conditions."""
