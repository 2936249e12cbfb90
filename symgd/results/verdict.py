"""The three answers, and the evidence that comes with them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import sympy

from symgd.core.errors import Undecided
from symgd.core.terms import Term, natural
from symgd.results.display import Drawn, Picture
from symgd.symbolic.conversion import to_result
from symgd.symbolic.long_numbers import printable


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


class Point(dict[str, sympy.Expr]):
    """Exact coordinates by name. A symbol works as a key too."""

    @staticmethod
    def of(values: Mapping[str, Term]) -> Point:
        return Point({name: to_result(values[name]) for name in sorted(values, key=natural)})

    def __missing__(self, key: object) -> sympy.Expr:
        if isinstance(key, sympy.Symbol):
            return self[key.name]
        raise KeyError(key)


@dataclass(frozen=True)
class Witness:
    """What a user substitutes to see that a claim is false."""

    points: list[Point]
    """One point, or the two ends of a chord. Parameters are included."""
    direction: Point | None = None
    """With a claim about curvature, the direction in which it fails."""
    values: dict[str, sympy.Basic] = field(default_factory=dict)
    """The quantities that show the failure, such as both sides of an inequality, by label."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", {label: printable(value) for label, value in self.values.items()})


@dataclass(frozen=True, repr=False)
class Verdict(Drawn):
    """Proved, refuted or unknown. Only the kernel makes the first two."""

    status: Status
    claim: str
    reasons: tuple[str, ...] = ()
    witness: Witness | None = None
    picture: Picture | None = field(default=None, compare=False)
    """What `plot` draws. It is no part of the evidence."""

    @staticmethod
    def unknown(claim: str, *reasons: str) -> Verdict:
        return Verdict(Status.UNKNOWN, claim, reasons)

    def explain(self) -> str:
        """The argument, in a few lines."""
        return "\n".join([f"{self.status.capitalize()}: {self.claim}", *(f"  {reason}" for reason in self.reasons)])

    def __bool__(self) -> bool:
        if self.status is Status.UNKNOWN:
            raise Undecided(self.explain())
        return self.status is Status.PROVED

    def __repr__(self) -> str:
        return f"<{self.status}: {self.claim}>"
