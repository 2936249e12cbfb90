"""The words for a claim and for its proof. Each folder of the kernel has a namesake here that adds its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, TypeVar

from symgd.core.terms import Term
from symgd.kernel.theorems import All, AtMost, Compared, Each, NeverNegative, Not, OneFails, Theorem, Weaker
from symgd.wording.phrases import brief
from symgd.wording.text import Text, joined, say


@dataclass(frozen=True)
class Account:
    """Why a theorem holds. For a refutation, also what a user substitutes to see it: as `Witness`, but in terms."""

    lines: Sequence[str] = ()
    points: Sequence[Mapping[str, Any]] = ()
    direction: Mapping[str, Term] | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    as_end: Sequence[str] = ()
    """The lines under a bound, where they are not those under a verdict."""


Telling = TypeVar("Telling", bound=Callable[..., Account])


@singledispatch
def statement(claim: object, width: int | None = 90) -> Text:
    """A public claim in words. With no `width` to cut formulas to, claims that differ in meaning differ in words."""
    raise TypeError(f"{type(claim).__name__} has no wording")


@singledispatch
def symbol(quantity: object) -> Text:
    """What a bound calls a quantity, such as β."""
    raise TypeError(f"{type(quantity).__name__} has no wording")


@singledispatch
def meaning(quantity: object, width: int | None = 90) -> Text:
    """A quantity in words, with all that it depends on: "β of x^2 on x > 0"."""
    raise TypeError(f"{type(quantity).__name__} has no wording")


@singledispatch
def in_numbers(quantity: object, end: Term) -> Term:
    """An end as a scalar formula. Where it holds arrays, a name such as `λmax(X^T X)` stands for each such part."""
    return end


@singledispatch
def comparison(quantity: object, claim: Compared[Any], width: int | None) -> Text:
    """The `statement` of an end. A quantity may have a more usual way to say it."""
    relation = "at most" if isinstance(claim, AtMost) else "at least"
    value = brief(in_numbers(quantity, claim.value), width) if isinstance(claim.value, Term) else infinity(claim.value)
    return say("{} is {} {}", meaning(quantity, width), relation, value)


def infinity(value: float) -> Text:
    return say("$∞$" if value == math.inf else "$-∞$")


@singledispatch
def by_rule(rule: object, theorem: Theorem) -> Account:
    """The account of a theorem whose last step is this rule."""
    raise TypeError(f"{type(rule).__name__} has no wording")


def account(theorem: Theorem) -> Account:
    return by_rule(theorem.rule, theorem)


def words(*rules: type) -> Callable[[Telling], Telling]:
    """Marks the function that gives the account of theorems whose last step is one of these rules."""

    def register(function: Telling) -> Telling:
        for rule in rules:
            by_rule.register(rule, lambda _, theorem: function(theorem))
        return function

    return register


@statement.register(Compared)
def _compared(claim: Compared[Any], width: int | None = 90) -> Text:
    return comparison(claim.of, claim, width)


@statement.register(All)
def _all(claim: All, width: int | None = 90) -> Text:
    return joined("; and ", (statement(part, width) for part in claim.claims)) or Text("nothing is claimed")


@statement.register(Not)
def _not(claim: Not[Any], width: int | None = 90) -> Text:
    return say("it is false that {}", statement(claim.of, width))


@words(Each)
def _each(theorem: Theorem) -> Account:
    return Account(list(dict.fromkeys(line for part in theorem.premises for line in account(part).lines)))


@words(OneFails, Weaker)
def _by_its_premise(theorem: Theorem) -> Account:
    return account(theorem.premises[0])


@words(NeverNegative)
def _by_definition(theorem: Theorem) -> Account:
    return Account()
