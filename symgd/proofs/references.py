"""What a reason can point to: the lemmas and the lines above it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from symgd.search.gram.context import (
    CONVEX,
    LIPSCHITZ,
    MINIMALITY,
    PL,
    PROJECTION,
    PROX,
    SMOOTH,
    STRONGLY_CONVEX,
    SUBGRADIENT,
    TAYLOR,
)
from symgd.syntax.proofs.lines import DECLARATIONS, Line
from symgd.syntax.proofs.signposts import SIGNPOSTS

_ASSUMED = {
    r"smooth(?<!lipschitz.smooth)": SMOOTH,
    r"convex(?<!strongly.convex)": CONVEX,
    r"strongly\W+convex": STRONGLY_CONVEX,
    r"lipschitz": LIPSCHITZ,
    r"minimi[sz]e": MINIMALITY,
    r"\bbetween\b": TAYLOR,
    r"bounded below": MINIMALITY,
    r"subgrad|∂|partial": SUBGRADIENT,
    r"proj|(?:closed|set)\b": PROJECTION,
    r"prox": PROX,
    r"\bp\W?[lł]\b": PL,
}


def lemma_key(name: str) -> str:
    """What all ways to refer to a lemma share: `Descent`, `the descent lemma` and `lemma descent` are one."""
    return " ".join(word for word in re.findall(r"\w+", name.casefold()) if word not in ("the", "lemma"))


@dataclass(frozen=True)
class Source:
    """What citing one line allows."""

    reasons: frozenset[str] = frozenset()
    lemma: str | None = None
    """The lemma that the line states, or helps to prove."""
    chain: list[int] = field(default_factory=list)
    """The lines of its chain, which may still grow."""


class Earlier:
    def __init__(self, lines: Sequence[Line], given: Sequence[Line]) -> None:
        self.lemmas: list[str] = []
        """Those whose proofs are over."""
        self.later = {lemma_key(str(line.body).partition(":")[0]) for line in lines if line.kind == "lemma"}
        self.labels: dict[str, Source] = {}
        self.steps: list[Source] = []
        self._rows: dict[int, Source] = {}
        self._is_numbered = any(key[:1].isdigit() for line in lines for key in line.labels)
        for line in (line for line in (*given, *lines) if line.kind in (*DECLARATIONS, "assume", "fix", *SIGNPOSTS)):
            reasons = frozenset(reason for word, reason in _ASSUMED.items() if re.search(word, line.body.tidy, re.I))
            self.labels |= dict.fromkeys(line.labels, Source(reasons))
            self._rows |= {line.number: Source(reasons)} if line in lines else {}

    def give(self, line: Line, name: str, is_in_the_proof: bool) -> None:
        if name in self.lemmas:
            raise line.body.error(f"there is already a result {name}")
        self.lemmas.append(name)
        self.labels |= dict.fromkeys(line.labels, Source(lemma=name))
        self._rows |= {line.number: Source(lemma=name)} if is_in_the_proof else {}

    def add(self, line: Line, source: Source) -> None:
        self.labels |= dict.fromkeys(line.labels, source)
        self._rows[line.number] = source
        self.steps += [source] if line.kind == "step" else []

    def find(self, key: str, as_line: bool) -> list[Source]:
        """Where no line is numbered, a number may count the lines of the text or its steps."""
        if key in self.labels:
            return [self.labels[key]]
        if not key.isdigit() or (self._is_numbered and not as_line):
            return []
        found = [self._rows[int(key)]] if int(key) in self._rows else []
        return found + ([] if self._is_numbered else self.steps[max(int(key) - 1, 0) : int(key)])
