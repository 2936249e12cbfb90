"""The points that follow a no."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symgd.answers import typed
from symgd.answers.labels import Label
from symgd.answers.points import Working, points
from symgd.core.errors import ParseError
from symgd.core.terms import Term
from symgd.syntax.names import canonical


@dataclass(frozen=True)
class Counterexample:
    """What follows a no."""

    points: list[tuple[Term, ...]]
    labels: list[Label]
    direction: tuple[Term, ...] | None
    share: Term | None
    """The place on a chord, from 0 to 1."""
    reason: str


def read_witness(text: str, names: tuple[str, ...], working: Working) -> Counterexample:
    text = re.sub(r"^\(([^()]*=[^()]*)\)$", r"\1", text)
    first, share = typed.unexplained(text), None
    reason, letters = text[len(first) :], [name for name in ("t", "lam") if name not in map(canonical, names)]
    pattern = "|".join(letters).replace("lam", "lambda|λ") or "(?!)"
    if place := re.search(rf"\b(?:{pattern})\s*=\s*(\d*\.?\d+(?:/\d+)?)", first):
        first, share = first.replace(place[0], "", 1), typed.numbers(place[1])[0][0].term
    pattern = r"\b(?:in\s+)?(?:the\s+)?direction\b|\balong\b" + r"|\b[vd]\s*=" * {"v", "d"}.isdisjoint(names)
    first, *others = re.split(pattern, first, maxsplit=1, flags=re.IGNORECASE)
    directions = points(others[0], names, working)[0] if others else [None]
    if len(directions) > 1:
        raise ParseError("give just one direction")
    return Counterexample(*points(first, names, working, chord=True), directions[0], share, reason)
