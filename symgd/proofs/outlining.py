"""The sections of one proof as its lines open and close them, and the names that belong to each."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Both, Every, Implies, Quantified, Some, Sort, Statement, symbol
from symgd.proofs.blocks import Block, Section, WrittenStep
from symgd.proofs.scope import Scope
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import inside, is_alike, speaks_of
from symgd.syntax.names import canonical
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.proofs.signposts import BACKWARD, FORWARD

_DEEPEST = 12


def words_of(lines: Sequence[Line]) -> set[str]:
    """All that may be a name in them."""
    words = [word for line in lines for word in re.findall(r"[^\W\d_]+\d*(?:_\w)?", str(line.body))]
    stems = [word.partition("_")[0] for word in words]
    return {*map(canonical, (*words, *stems)), *(letter for word in stems if len(word) == 2 for letter in word)}


def directions(goal: Statement | None) -> tuple[Implies, ...]:
    """Those of an `if and only if`."""
    parts = goal.parts if isinstance(goal, Both) else ()
    return tuple(part for part in parts if isinstance(part, Implies)) if len(parts) == 2 else ()


def _is_a_need(part: Statement) -> bool:
    """Whether it only says that the terms of a sum are defined."""
    return isinstance(part, Every) and part.sort == "whole" and not forms.atoms_in(part)


class Outline:
    def __init__(self, block: Block, scope: Scope) -> None:
        self.block, self.scope = block, scope
        self.open: list[Section] = [block.outline]
        self._before: list[set[str]] = [set(scope.values)]
        """The names that there were when each open section began."""
        self.indents: dict[Section, int] = {}
        self.ways: dict[Section, int] = {}
        """Which direction of the goal a part is for."""
        self.implied: Section | None = None
        """The last section whose supposition is the opposite of the goal, and was not written out."""
        self.is_summed_up = False
        """Whether the next step may be drawn from the sections above it."""
        self.is_new = True
        """Whether no line of the present part has been read."""

    @property
    def here(self) -> Section:
        return self.open[-1]

    def begin(self, kind: str, line: Line) -> Section:
        if len(self.open) > _DEEPEST:
            raise line.body.error(f"a proof has at most {_DEEPEST} suppositions inside one another")
        self.here.items.append(section := Section(kind, line.number))
        self.open.append(section)
        self._before.append(set(self.scope.values))
        self.indents[section] = len(line.body.written) - len(line.body.written.lstrip())
        return section

    def end(self, section: Section) -> None:
        """With all that is inside it. Their names are free again, but a whole number stays one."""
        place = self.open.index(section)
        for name in self.scope.values.keys() - self._before[place] - self.scope.integers.keys():
            for table in (self.scope.values, self.scope.needs, self.scope.definitions):
                table.pop(name, None)
        del self.open[place:], self._before[place:]

    def end_all(self) -> None:
        if len(self.open) > 1:
            self.end(self.open[1])

    def free(self, names: Collection[str]) -> None:
        """A line that gives a fixed name another meaning begins another part of the proof."""
        if again := [section for section in self.open if section.names.keys() & names and self.has_steps(section)]:
            self.end(again[0])

    def fix(self, name: str, sort: Sort) -> None:
        value = symbol(name, sort)
        self.scope.values[name] = value if isinstance(value, Vector) else Form.of(value)
        if sort == "whole":
            self.scope.integers.setdefault(name, 0)
        self.here.names[name] = sort

    def add(self, step: WrittenStep) -> None:
        step, self.is_summed_up = replace(step, concludes=self.is_summed_up), False
        tables: dict[str, Any] = {name: dict(getattr(self.scope, name)) for name in ("values", "needs", "definitions")}
        self.here.items.append(replace(step, scope=replace(self.scope, **tables)) if len(self.open) > 1 else step)

    def has_steps(self, section: Section) -> bool:
        return any(isinstance(item, WrittenStep) for part in section.walk() for item in part.items)

    @property
    def goal(self) -> Statement | None:
        """What is left of it, now that the open sections have fixed some of its names and supposed its conditions."""
        claims = self.block.head.claims
        if len(claims) != 1 or self.block.induction:
            return None
        left: Statement = claims[0].statement or Both(claims[0].parts)
        names = [pair for section in self.open for pair in section.names.items()]
        ways = [self.ways[section] for section in self.open if section in self.ways]
        supposed = [
            part for s in self.open if s.supposed and s.supposed.statement for part in conjuncts(s.supposed.statement)
        ]
        while True:
            if isinstance(left, Every) and (fitting := [pair for pair in names if pair[1] == left.sort]):
                names.remove(chosen := min(fitting, key=lambda pair: pair[0] != left.name.rstrip("'")))  # type: ignore[attr-defined]
                left = left.at(symbol(*chosen))
            elif len(both := directions(left)) == 2 and (ways or supposed):
                left = both[ways.pop(0) if ways else conjuncts(both[0].given)[0] not in supposed]
            elif isinstance(left, Both) and len(left.parts) > 1 and all(map(_is_a_need, left.parts[:-1])):
                left = left.parts[-1]
            elif isinstance(left, Implies) and any(part in supposed for part in conjuncts(left.given)):
                left = left.then
            else:
                return left

    def part(self, line: Line) -> None:
        """A direction of the goal, or another part of it. It ends the one before."""
        begun = [section for section in self.open[1:] if self.has_steps(section) or section.witnesses]
        earlier = [section for kind in ("part", "assume") for section in begun if section.kind == kind] + begun
        ways = list(self.ways.values())
        if earlier:
            self.end(earlier[0])
            done = [
                part
                for s in earlier[0].walk()
                if s.supposed and s.supposed.statement
                for part in conjuncts(s.supposed.statement)
            ]
            ways += [i for i, way in enumerate(directions(self.goal)) if conjuncts(way.given)[0] in done]
        sign = line.body.tidy.strip("()[] ")
        is_backward = re.fullmatch(BACKWARD, sign, re.I) or re.search(r"backward|second", sign, re.I)
        is_forward = re.fullmatch(FORWARD, sign, re.I) or re.search(r"forward|first", sign, re.I)
        self.ways[self.begin("part", line)] = 1 if is_backward else 0 if is_forward else 1 - ways[-1] if ways else 1
        self.is_new = True

    def take_up(self, ahead: Sequence[Line], part: Sequence[Line]) -> None:
        """A proof need not repeat the names and the conditions of its goal, though the lines of this part may."""
        self.is_new, line = False, ahead[0]
        if not self.block.head.is_compound:
            return
        explicit = [other for other in part if other.kind in ("fix", "assume")]
        words, own = (
            words_of(ahead),
            words_of([line for line in explicit if line.kind == "fix" or re.search(r"\bare\b", str(line.body))]),
        )
        supposes = any(
            line.kind == "assume" or re.search(r"[<>=≤≥∈]|\bin (?![RN]\b)", str(line.body)) for line in explicit
        )
        while True:
            goal = self.goal
            if isinstance(goal, Every) and (name := goal.name.rstrip("'")) in words - own and name not in self.scope:
                if self.here.kind != "fix" or self.here.supposed:
                    self.begin("fix", line)
                self.fix(name, goal.sort)
            elif len(directions(goal)) == 2 and line.kind != "part" and not supposes:
                self.ways[self.begin("part", line)] = 0
            elif isinstance(goal, Implies) and not supposes:
                section = (
                    self.here if self.here.kind == "fix" and not self.here.supposed else self.begin("assume", line)
                )
                section.supposed = Assertion.of(goal.given, "the condition of the goal")
            else:
                return

    def concluded_by(self, statement: Statement, later: Sequence[Line], is_cited: bool) -> None:
        """End the sections that a sentence such as `so F is convex` sums up."""
        if any(claim.statement and is_alike(claim.statement, statement) for claim in self.block.head.claims):
            self.end_all()
            self.is_summed_up = True
            return
        if not any(isinstance(part, Every | Implies | Some) for part in conjuncts(statement)):
            return
        summed, words = None, words_of(later)
        for section in reversed(self.open[1:]):
            is_used = any(name in words or speaks_of(statement, name, sort) for name, sort in section.names.items())
            if section.kind not in ("fix", "assume") or is_used:
                break
            is_condition = (
                section.supposed and isinstance(statement, Implies) and section.supposed.statement == statement.given
            )
            summed = section if (section.names or is_condition) and self.has_steps(section) else summed
        if summed:
            self.end(summed)
        # After `take x = c` and its steps, one may say that there is such an x.
        is_exhibited = any(isinstance(part, Some) for part in conjuncts(statement)) and any(
            name not in section.names for section in self.open for name in section.witnesses
        )
        self.is_summed_up |= summed is not None or (is_exhibited and not is_cited)

    def name_what_exists(self, statement: Statement, line: Line, later: Sequence[Line]) -> None:
        """After `there is x with ...`, the lines below may speak of that x."""
        section = None
        while isinstance(statement, Some) and (name := statement.name.rstrip("'")) not in self.scope:
            if name not in words_of(later):
                break
            section = section or self.begin("fix", line)
            self.fix(name, statement.sort)
            section.witnesses[name] = value = symbol(name, statement.sort)
            statement = statement.at(value)
            section.supposed = Assertion.of(statement, line.body.tidy)

    def require_arbitrary(self, quantified: Sequence[tuple[Span, str, int | None]]) -> None:
        supposed = tuple(section.supposed.statement for section in self.open if section.supposed)
        for part, name, _ in quantified:
            if speaks_of(supposed, name, "point") or speaks_of(supposed, name, "real"):
                raise part.error(
                    f"something is supposed about {name} here, so it is not arbitrary: say its condition too"
                )

    def bound_names(self) -> dict[str, Sort]:
        """Those of the goal."""
        said = [claim.statement for claim in self.block.head.claims if claim.statement]
        found = (part for statement in (*said, *self.block.head.definitions) for part in inside(statement))
        return {part.name.rstrip("'"): part.sort for part in found if isinstance(part, Quantified)}
