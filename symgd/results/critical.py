"""A list of critical points, as a view of the theorems about them."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import overload

import sympy

from symgd.core.errors import Undecided
from symgd.core.terms import var
from symgd.kernel.critical.points import HasConstrainedKind, HasKind
from symgd.kernel.theorems import All, Each, Theorem, given, infer
from symgd.results.display import Typeset
from symgd.results.verdict import Point, Verdict
from symgd.symbolic.conversion import from_sympy
from symgd.wording.critical import reason
from symgd.wording.text import Text, joined, say

_IN_FULL = 12
"""A longer list is explained kind by kind, with the first few points of each."""


class Kind(StrEnum):
    """Minima and maxima are local. A saddle is neither, and in one variable it is an inflection point."""

    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    UNKNOWN = "unknown"


@dataclass(frozen=True, repr=False)
class CriticalPoint:
    """A point where ∇f = 0. Unless `is_exact`, its numbers are floats with 50 certified digits.

    Under equations gᵢ = cᵢ it is a point where ∇f = Σ λᵢ·∇gᵢ, and `multipliers` has each λᵢ.
    """

    point: Point
    value: sympy.Expr
    is_exact: bool
    theorem: Theorem = field(compare=False)
    """That it is of its kind, or else that it is critical."""
    multipliers: Point = field(default_factory=Point)

    @property
    def kind(self) -> Kind:
        claim = self.theorem.claim
        return Kind(claim.kind) if isinstance(claim, HasKind | HasConstrainedKind) else Kind.UNKNOWN

    @property
    def reason(self) -> str:
        return reason(self.theorem)

    @property
    def line(self) -> Text:
        """Its kind and its place."""
        return say("{} at {}", "critical point" if self.kind is Kind.UNKNOWN else self.kind, self.place)

    @property
    def place(self) -> Text:
        """Its coordinates, and any multipliers."""

        def shown(name: str, value: sympy.Expr) -> Text:
            if value.is_zero:
                return say("${} = 0$", var(name))
            if not value.has(sympy.Float):
                return say("${} = {}$", var(name), from_sympy(value).term)
            return say("${} ≈ {}$", var(name), str(_short(value)))

        groups = (
            joined(", ", itertools.starmap(shown, part.items())) for part in (self.point, self.multipliers) if part
        )
        return joined(" with ", groups)

    def __repr__(self) -> str:
        return f"<{self.line}>"


def _short(value: sympy.Expr) -> sympy.Expr:
    """To ten digits, or to as many as it has."""
    return min(value.evalf(10), value, key=lambda form: len(str(form)))


@dataclass(frozen=True, repr=False)
class CriticalPoints(Sequence[CriticalPoint], Typeset):
    """Critical points in ascending order. `complete` is true only if it is proved that there are no others."""

    points: tuple[CriticalPoint, ...] = ()
    notes: tuple[str, ...] = ()
    no_others: Theorem | None = field(default=None, compare=False)
    """That there are no others; under equations, also that those are analytic with independent gradients."""
    lagrangian: Text | None = field(default=None, compare=False)

    @property
    def complete(self) -> bool:
        return self.no_others is not None

    def certificate(self) -> str:
        """JSON text for `recheck`: each point with its kind and, if the list is complete, that there are no others."""
        theorems = [*(point.theorem for point in self.points), *filter(None, [self.no_others])]
        if not theorems:
            raise Undecided(f"nothing was proved, so there is no certificate\n{self.explain()}")
        return Verdict.of(infer(All(tuple(t.claim for t in theorems)), Each(), given(*theorems))).certificate()

    @overload
    def __getitem__(self, index: int) -> CriticalPoint: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[CriticalPoint]: ...
    def __getitem__(self, index: int | slice) -> CriticalPoint | Sequence[CriticalPoint]:
        return self.points[index]

    def __len__(self) -> int:
        return len(self.points)

    def explain(self) -> str:
        """Each point with the reason for its kind, and whether there are others."""
        lines = [say("{}: {}", p.line, p.reason) for p in self.points] if len(self) <= _IN_FULL else self._by_kind()
        ending = "There are no other critical points." if lines else "There are no critical points."
        opening = [say("The Lagrangian is {}.", self.lagrangian)] * bool(self.lagrangian)
        ending = ending if self.complete else "The list is not known to be complete."
        return joined("\n", [*opening, *lines, ending, *self.notes])

    def _by_kind(self) -> list[Text]:
        groups: dict[tuple[Kind, str], list[CriticalPoint]] = {}
        for point in self.points:
            groups.setdefault((point.kind, point.reason), []).append(point)
        lines = []
        for (kind, why), points in groups.items():
            places = joined("; ", [*(point.place for point in points[:3]), *["…"] * (len(points) > 3)])
            lines.append(say("{}, where {}: {}", _counted(len(points), kind), why, places))
        return lines

    def __repr__(self) -> str:
        counts = Counter(point.kind for point in self.points)
        summary = ", ".join(_counted(counts[kind], kind) for kind in Kind if counts[kind])
        listed = list(self.points) if len(self) <= _IN_FULL else f"<{len(self)} critical points: {summary}>"
        return f"{listed} ({'complete' if self.complete else 'not known to be complete'})"


def _counted(count: int, kind: Kind) -> str:
    plural = {Kind.MINIMUM: "minima", Kind.MAXIMUM: "maxima", Kind.SADDLE: "saddles"}.get(kind)
    return f"{count} {'of unknown kind' if plural is None else plural if count > 1 else kind}"
