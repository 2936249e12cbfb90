"""The three answers, and the evidence that comes with them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import sympy

from symgd.core.errors import Undecided
from symgd.core.terms import Term, natural
from symgd.kernel.theorems import Not, Theorem
from symgd.results.certificates import certificate
from symgd.results.display import Drawn, Picture
from symgd.symbolic.conversion import to_result
from symgd.symbolic.long_numbers import printable
from symgd.wording.text import indented, joined, say
from symgd.wording.theorems import Account, account, statement
from symgd.wording.topics import load_words


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


def _exact(value: Any) -> Any:
    """A term, a truth value, a label, rows of terms, or a list of such values, in SymPy."""
    if isinstance(value, str):
        return sympy.Symbol(value)
    if isinstance(value, list):
        return sympy.Tuple(*map(_exact, value))
    if isinstance(value, Term):
        return to_result(value)
    return sympy.Matrix([list(map(_exact, row)) for row in value]) if isinstance(value, tuple) else sympy.S(bool(value))


class Point(dict[str, sympy.Expr]):
    """Exact coordinates by name. A symbol works as a key too."""

    @staticmethod
    def of(values: Mapping[str, Any]) -> Point:
        return Point({name: _exact(values[name]) for name in sorted(values, key=natural)})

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

    @staticmethod
    def of(told: Account) -> Witness:
        values = {label: _exact(value) for label, value in told.values.items()}
        return Witness(list(map(Point.of, told.points)), Point.of(told.direction) if told.direction else None, values)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", {label: printable(value) for label, value in self.values.items()})


@dataclass(frozen=True, repr=False)
class Verdict(Drawn):
    """Proved, refuted or unknown. The first two are views of a theorem: of the claim, or of its negation."""

    claim: str
    reasons: tuple[str, ...] = ()
    witness: Witness | None = None
    picture: Picture | None = field(default=None, compare=False)
    """What `plot` draws. It is no part of the evidence."""
    theorem: Theorem | None = field(default=None, compare=False)
    status: Status = field(init=False)

    def __post_init__(self) -> None:
        if self.theorem is None:
            status = Status.UNKNOWN
        elif type(self.theorem) is Theorem:
            status = Status.REFUTED if isinstance(self.theorem.claim, Not) else Status.PROVED
        else:
            raise TypeError("a verdict rests on a theorem of the kernel")
        object.__setattr__(self, "status", status)

    @staticmethod
    def of(theorem: Theorem, claim: str | None = None, told: Account | None = None) -> Verdict:
        """The verdict that a theorem gives. `claim` words it as the user wrote it, and `told` in the user's names."""
        load_words(theorem)
        told, refuted = told or account(theorem), isinstance(theorem.claim, Not)
        said = claim or statement(theorem.claim.of if refuted else theorem.claim)
        return Verdict(said, tuple(told.lines), Witness.of(told) if refuted else None, theorem=theorem)

    def certificate(self) -> str:
        """The claim and its proof or witness, as JSON text for `recheck`."""
        if self.theorem is None:
            raise Undecided(f"an unknown verdict has no certificate\n{self.explain()}")
        return certificate("verdict", [self.theorem])

    @staticmethod
    def unknown(claim: str, *reasons: str) -> Verdict:
        return Verdict(claim, reasons)

    def stopped_by(self, cause: str) -> Verdict:
        """The answer so far, where the work ended for another cause than time."""
        return replace(self, reasons=(cause,)) if self.status is Status.UNKNOWN else self

    def explain(self) -> str:
        """The argument, in a few lines."""
        return joined("\n", [say("{}: {}", self.status.capitalize(), self.claim), *indented(self.reasons)])

    def __bool__(self) -> bool:
        if self.status is Status.UNKNOWN:
            raise Undecided(self.explain())
        return self.status is Status.PROVED

    def __repr__(self) -> str:
        return f"<{self.status}: {self.claim}>"
