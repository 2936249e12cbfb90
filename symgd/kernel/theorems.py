"""Claims, the rules that reduce one to others, the one function that makes a theorem, and the logic of all topics."""

from __future__ import annotations

import math
import typing
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from types import UnionType
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar, dataclass_transform, get_args, get_origin, get_type_hints

from symgd.algebra.points import sign, value_at
from symgd.algebra.rings import Unwieldy
from symgd.core.exceptions import SymgdError
from symgd.core.terms import ZERO, Term


class Rejected(Exception):
    """The evidence does not show what it was offered for. `near` is where it went wrong, as a hint for the search."""

    def __init__(self, why: str, near: Any = None) -> None:
        super().__init__(why)
        self.near = near


class Unproved(Rejected):
    """The rule applies, but one of its premises has no theorem."""


def require(fact: object, why: str) -> None:
    if not fact:
        raise Rejected(why)


@dataclass_transform(frozen_default=True)
class Record:
    """Each subclass is a frozen dataclass. With `eq=False`, as for one that holds a mapping, it equals only itself."""

    def __init_subclass__(cls, eq: bool = True) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=eq, repr=False)(cls)
        if not eq:
            cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        """Written once, since generating it for each of so many classes slows the start."""
        names = getattr(self, "__match_args__", ())
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    @property
    def bulky(self) -> bool:
        """Whether it holds so much data that no cache should keep it."""
        return any(getattr(part, "bulky", False) for part in vars(self).values())


class Claim(Record):
    """A statement with all its hypotheses. Its docstring says exactly what it asserts."""

    public: ClassVar[bool] = False
    """Whether a certificate may state it. Stored certificates fix the name and the fields of such a claim."""


class Rule(Record):
    """A small theorem, whose fields are the choices that one use of it needs. It does not search."""

    def premises(self, claim: Any) -> Iterable[Claim]:
        """Claims that together imply this one, or `Rejected`. The annotation of `claim` says which kinds it serves."""
        raise Rejected("not a rule")


class Proof(Record, eq=False):
    """What a certificate holds: a rule, and a proof of each of its premises. Nothing in it is checked yet."""

    rule: Rule
    premises: tuple[Proof, ...] = ()


class Theorem:
    """A claim that has been checked: `rule` derives it from the theorems in `premises`. Only `infer` makes one."""

    claim: Any
    rule: Any
    premises: tuple[Theorem, ...]

    def __init__(self, *parts: object) -> None:
        raise TypeError("only the kernel makes or changes a theorem")

    __setattr__ = __delattr__ = __init__


Prove: TypeAlias = Callable[[Sequence[Claim]], Sequence[Theorem | None] | None]
"""Untrusted: finds a theorem for each of these claims, or gives up."""


def infer(claim: Claim, rule: Rule, prove: Prove = lambda premises: ()) -> Theorem:
    """The claim as a theorem, if the rule applies and `prove` gives a theorem of each premise. Else `Rejected`."""
    needed = premises(claim, rule)
    found: tuple[Any, ...] = tuple(prove(needed) or ())
    if len(found) != len(needed) or any(type(t) is not Theorem or t.claim != c for t, c in zip(found, needed)):  # noqa: B905
        raise Unproved("a premise has no proof")
    theorem = object.__new__(Theorem)
    vars(theorem).update(claim=claim, rule=rule, premises=found)
    return theorem


def given(*theorems: Theorem) -> Prove:
    """Takes each premise from among these theorems."""
    known = {theorem.claim: theorem for theorem in theorems}
    return lambda needed: [known.get(claim) for claim in needed]


def check(claim: Claim, proof: Proof, settled: dict[Claim, Theorem] | None = None) -> Theorem:
    """The claim as a theorem, if the whole proof holds. Calls may share what is `settled`."""
    known = {} if settled is None else settled

    def prove(needed: Sequence[Claim]) -> list[Theorem]:
        return [check(premise, part, known) for premise, part in zip(needed, proof.premises)]  # noqa: B905

    if claim not in known:
        known[claim] = infer(claim, proof.rule, prove)
    return known[claim]


def premises(claim: Claim, rule: Rule) -> tuple[Claim, ...]:
    """The distinct premises that the rule leaves of the claim."""
    return (_premises.__wrapped__ if claim.bulky else _premises)(claim, rule)


@lru_cache(maxsize=20_000)
def _premises(claim: Claim, rule: Rule) -> tuple[Claim, ...]:
    require(all(type(x).__module__.startswith("symgd.kernel.") for x in (claim, rule)), "not the kernel's own")
    require(_fits(claim, _served(type(rule).premises)), "the rule is for another kind of claim")
    try:
        return tuple(dict.fromkeys(rule.premises(claim)))
    except (SymgdError, ZeroDivisionError, Unwieldy) as error:
        raise Rejected(str(error)) from error


@cache
def _served(method: Callable[..., Any]) -> Any:
    return next(iter(get_type_hints(method).values()))


def _fits(value: Any, kind: Any) -> bool:
    """`isinstance`, also for kinds such as `Not[Sign]`, whose argument is the kind of the field `of`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (typing.Union, UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is None:
        return kind is Any or isinstance(value, kind)
    return isinstance(value, origin) and _fits(value.of, arguments[0])


End: TypeAlias = Term | float
"""A constant, a formula in the parameters, or ±math.inf."""


class Quantity(Record):
    """A number or ±∞. Unless it says otherwise, it depends on its parameters."""

    never_negative: ClassVar[bool] = False


C = TypeVar("C", bound=Claim, covariant=True)
Q = TypeVar("Q", bound=Quantity, covariant=True)


class Not(Claim, Generic[C]):
    """The claim is false. Its proofs are witnesses."""

    of: C
    public = property(lambda self: self.of.public and not isinstance(self.of, Not))


class All(Claim):
    """Each of the claims is true."""

    claims: tuple[Claim, ...]
    public = property(lambda self: all(c.public and not isinstance(c, Not) for c in self.claims))
    bulky = property(lambda self: any(claim.bulky for claim in self.claims))


class Compared(Claim, Generic[Q]):
    of: Q
    value: End
    public = True
    is_indexed = property(lambda self: getattr(self.of, "is_indexed", False))


class AtMost(Compared[Q]):
    """The quantity is at most the value, for all values of the parameters that its domain allows."""


class AtLeast(Compared[Q]):
    """The quantity is at least the value, for all values of the parameters that its domain allows."""


class Each(Rule):
    """All of some claims hold if each does."""

    def premises(self, claim: All) -> tuple[Claim, ...]:
        return claim.claims


class OneFails(Rule):
    """Not all of some claims hold if one is false."""

    index: int

    def premises(self, claim: Not[All]) -> list[Claim]:
        require(0 <= self.index < len(claim.of.claims), "no such claim")
        return [Not(claim.of.claims[self.index])]


class Weaker(Rule):
    """A constant end follows from a tighter one."""

    tighter: End

    def premises(self, claim: AtMost[Any] | AtLeast[Any]) -> list[Claim]:
        low, high = (self.tighter, claim.value) if isinstance(claim, AtMost) else (claim.value, self.tighter)
        require(order_of(low, high) in (0, 1), "not tighter")
        return [replace(claim, value=self.tighter)]


class NeverNegative(Rule):
    """Some quantities are at least 0 by their definition."""

    def premises(self, claim: AtLeast[Any]) -> list[Claim]:
        require(claim.of.never_negative and claim.value is ZERO, "it may be negative")
        return []


def order_of(low: End, high: End) -> int | None:
    """The sign of high − low, if both are defined constants or infinite, and it can be settled."""
    if any(isinstance(end, Term) and value_at(end, {}).free for end in (low, high)):
        return None
    if isinstance(low, Term) and isinstance(high, Term):
        return sign(high - low)
    return 0 if low == high else 1 if low == -math.inf or high == math.inf else -1
