"""What a clause such as `F is convex` says, as a goal and as an assumption."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Statement
from symgd.search.gram.statements import both
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.proofs.lines import Span

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Said:
    reason: str
    ways: Mapping[str, Callable[[], Statement]]
    """Its definitions, the usual one first. One that needs a derivative which is not there raises `Unable`."""
    granted: Callable[[], tuple[Statement, ...]] | None = None
    """All that it gives when it is assumed, if that is more than the first definition."""
    modulus: tuple[Ratio, Span] | None = None
    """A constant that most books take to be positive."""
    subject: Any = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def facts(self) -> tuple[Statement, ...]:
        return self.granted() if self.granted else (self.statement(False),)

    def statement(self, assumed: bool) -> Statement:
        return both(*self.facts()) if assumed else next(iter(self.ways.values()))()


def available(ways: Mapping[str, Callable[[], Statement]]) -> dict[str, Statement]:
    found = {}
    for name, way in ways.items():
        with contextlib.suppress(Unable):
            found[name] = way()
    return found
