"""Which lines are the statement, and which the proof."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symgd.core.errors import ParseError
from symgd.syntax.proofs.fixing import fixings, is_fixing, looks_like_a_point
from symgd.syntax.proofs.lines import DECLARATIONS, Line
from symgd.syntax.proofs.signposts import SIGNPOSTS

_OF_A_STATEMENT = (*DECLARATIONS, "fix", "assume", "given", "allow", "forbid")
_HAS_CONDITIONS = re.compile(
    r"\b(?:if|iff|implies|whenever|when|unique|at most one|exactly one|such that|with|there|exists?)\b|[⇒⇔⟹⟺∃]|==?>"
    r"|\\(?:iff|implies|Rightarrow|Leftrightarrow|exists)|\bfor\s*(?:all|every|each|any)\b.*(?:\bin\b|∈)"
    r"|\bis (?:a )?convex set",
    re.I,
)
_IN_WORDS = re.compile(r"\b(?:is|are|has|minimi[sz]es)\b|(?<![a-z])(?:max|sup|inf)_", re.I)


@dataclass(frozen=True)
class Parted:
    opening: list[Line]
    """The statement, but for its goals."""
    goals: list[Line]
    """Those of a statement that is in a text of its own."""
    rest: list[Line]
    shown: int | None = None
    """The line of the first goal, if it is in the same text as the proof."""

    def of_kind(self, *kinds: str) -> list[Line]:
        return [line for line in self.opening if line.kind in kinds]


def parted(lines: Sequence[Line], given: Sequence[Line] | None) -> Parted:
    if given is None:
        opening = [line for line in lines[: _start_of_proof(lines)] if line.kind in _OF_A_STATEMENT]
        shown = next((line.number for line in lines if line.kind == "show"), None)
        return Parted(list(_declaring(opening)), [], [line for line in lines if line not in opening], shown)
    if stray := [line for line in given if line.kind not in (*_OF_A_STATEMENT, "show")]:
        raise stray[0].body.error("a statement holds only declarations, assumptions and `show`")
    opening, goals = [line for line in given if line.kind != "show"], [g for g in given if g.kind == "show"]
    if not goals:
        raise ParseError("the statement has no `show` line")
    copies = {_essence(line) for line in opening}
    return Parted(list(_declaring(opening)), goals, [line for line in lines if _essence(line) not in copies])


def _essence(line: Line) -> tuple[str, str]:
    return line.kind, re.sub(r"\s", "", f"{line.body} by {line.reason or ''}")


def _start_of_proof(lines: Sequence[Line]) -> int:
    """Below a goal that has conditions of its own, an `assume` is part of its proof. So is one that is then refuted."""
    kinds = [line.kind for line in lines]
    first = next((i for i, kind in enumerate(kinds) if kind in ("step", "lemma", "induction", *SIGNPOSTS)), len(lines))
    if "show" not in kinds[:first]:
        return first
    goal = str(lines[start := kinds.index("show")].body)
    has_conditions, is_argued = bool(_HAS_CONDITIONS.search(goal)), first < len(lines) and kinds[first] != "lemma"
    turn = next((kind for kind in kinds[first:] if kind in (*SIGNPOSTS, "lemma", "show")), "")
    for i, line in enumerate(lines[start:first], start):
        is_last = "assume" not in kinds[i + 1 : first]
        if (
            line.kind == "assume"
            and is_argued
            and (has_conditions or (is_last and turn in ("absurd", "otherwise", "join")))
        ):
            return i
        if line.kind == "fix" or (line.kind in ("let", "take", "given") and is_argued and is_fixing(line.body)):
            return i
        is_object = line.kind in ("let", "take") and line.body.match(r"[^(){}]+=.*")
        if is_object and (has_conditions or (is_argued and _IN_WORDS.search(goal))):
            return i
    return first


def _declaring(lines: Sequence[Line]) -> Iterator[Line]:
    """In a statement, `fix x and a > 0` declares and assumes."""
    for line in lines:
        if line.kind != "fix":
            yield line
            continue
        fixed, shared = fixings(line.body)
        for one in fixed:
            sort = one.sort or one.likely or ("point" if looks_like_a_point(one.name.tidy) else "real")
            yield Line({"point": "points", "whole": "integers", "real": "scalars"}[sort], one.name, line.reason)
        conditions = (*(condition for one in fixed for condition in one.conditions), *([shared] if shared else []))
        yield from (Line("assume", condition, None, line.labels) for condition in conditions)
