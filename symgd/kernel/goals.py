"""Goals, the rules that reduce one to others, and the check of a whole proof."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from symgd.algebra.rings import Unwieldy
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.terms import Term

Matrix: TypeAlias = tuple[tuple[Term, ...], ...]


class Rejected(Exception):
    """The evidence does not show what it was offered for."""

    def __init__(self, why: str, near: dict[str, Term] | None = None) -> None:
        super().__init__(why)
        self.near = near
        """Where it went wrong, as a hint for the search."""


def require(fact: object, why: str) -> None:
    if not fact:
        raise Rejected(why)


@dataclass(frozen=True)
class Sign:
    """`term relation 0` at each point of the domain where the term is defined."""

    term: Term
    relation: str
    domain: Domain


@dataclass(frozen=True)
class Semidefinite:
    """The symmetric matrix is positive semidefinite at each point of the domain where its entries are defined."""

    matrix: Matrix
    domain: Domain


@dataclass(frozen=True)
class Convex:
    """The term is defined on the domain, and convex on each segment in it along which only the variables change."""

    term: Term
    variables: tuple[str, ...]
    domain: Domain


@dataclass(frozen=True)
class Differentiable:
    """The term is differentiable in the variables at each interior point of the domain."""

    term: Term
    variables: tuple[str, ...]
    domain: Domain


@dataclass(frozen=True)
class Curved:
    """For each value of the other names: the domain is a convex set, `term` is convex on it, and `smooth`, if there
    is one, is differentiable on its relative interior."""

    term: Term
    smooth: Term | None
    variables: tuple[str, ...]
    domain: Domain


Goal: TypeAlias = Sign | Semidefinite | Convex | Differentiable | Curved


class Rule(ABC):
    """A theorem, with the choices that one use of it needs. Rules are frozen dataclasses, all in this package."""

    serves: Any
    """The kind of goal that it applies to."""

    @abstractmethod
    def premises(self, goal: Any) -> Sequence[Goal]:
        """Goals that together imply `goal`. Raises `Rejected` if the rule does not apply."""


@dataclass(frozen=True, eq=False)
class Proof:
    """A certificate: a rule, and a proof of each of its premises."""

    goal: Goal
    rule: Rule
    premises: tuple[Proof, ...] = ()


@lru_cache(maxsize=20_000)
def premises(goal: Goal, rule: Rule) -> tuple[Goal, ...]:
    require(type(rule).__module__.startswith("symgd.kernel."), "not one of the kernel's rules")
    require(isinstance(goal, rule.serves), "the rule is for another kind of goal")
    try:
        return tuple(dict.fromkeys(rule.premises(goal)))
    except (SymgdError, Unwieldy) as error:
        raise Rejected(str(error)) from error


def check(goals: Sequence[Goal], proofs: Sequence[Proof], settled: set[Goal] | None = None) -> None:
    """Raise `Rejected` unless the proofs prove the goals."""
    settled = set() if settled is None else settled
    require(len(goals) == len(proofs), "a premise has no proof")
    for goal, proof in zip(goals, proofs, strict=True):
        if goal not in settled:
            check(premises(goal, proof.rule), proof.premises, settled)
            settled.add(goal)
