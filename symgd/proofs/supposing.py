"""The lines of a proof that fix names, suppose something, or claim a contradiction."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from symgd.core.errors import InputError
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import FALSE, Both, Either, Every, Implies, Inequality, Some, Sort, Statement, symbol
from symgd.proofs import statement as reading
from symgd.proofs.blocks import Section, WrittenStep
from symgd.proofs.functions import value_of
from symgd.proofs.outlining import Outline, directions, words_of
from symgd.proofs.reasons import Citation
from symgd.proofs.sentences import statement_of
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import both, negated
from symgd.syntax.names import canonical
from symgd.syntax.proofs.clauses import name_of
from symgd.syntax.proofs.fixing import Fixed, fixings, is_fixing, looks_like_a_point
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.proofs.signposts import SIGNPOSTS

SUPPOSING = ("fix", "assume", *SIGNPOSTS)


def as_in_a_proof(line: Line) -> Line:
    """There `let x be a point` and `given eps > 0` fix a name, and `take x = c` defines one."""
    if line.kind in ("let", "take", "given") and is_fixing(line.body):
        return replace(line, kind="fix")
    if line.kind == "take" and line.body.match(r"[^<>=!]+=.*") and not re.search(r"subgrad|∂|partial", str(line.body)):
        return replace(line, kind="let")
    return replace(line, kind="assume") if line.kind == "given" else line


def opposite(statement: Statement) -> Statement:
    """What `suppose not` supposes."""
    match statement:
        case Both((only,)):
            return opposite(only)
        case Both((Inequality(form, False), Inequality(other, False))) if form == -other:
            return Inequality(form * form, strict=True)
        case Both(parts):
            return Either(tuple(map(opposite, parts)))
        case Either(parts):
            return both(*map(opposite, parts))
        case Every(name, sort, body):
            return Some(name, sort, opposite(body))
        case Implies(given, then):
            return given if then == FALSE else both(given, opposite(then))
    found = negated(statement)
    return Implies(statement, FALSE) if found is None else getattr(found, "plain", found)


class Supposing:
    def __init__(
        self,
        outline: Outline,
        statement: reading.Statement,
        citation: Callable[[Line], Citation | None],
        is_given: bool,
    ) -> None:
        """With `is_given` the statement is in another text."""
        self.statement = statement
        self.outline, self.scope, self._citation, self.is_given = outline, outline.scope, citation, is_given

    def read(self, line: Line, later: Sequence[Line]) -> None:
        if line.reason is not None and line.kind not in ("fix", "absurd"):
            raise line.reason.error("what is supposed needs no reason, and this one would go unchecked")
        if line.kind == "part":
            self.outline.part(line)
        elif line.kind != "pause":
            getattr(self, f"_{line.kind}")(line, later)

    def _base(self, line: Line, later: Sequence[Line]) -> None:
        """The base case is checked whatever is said of it."""
        if not (name := self.outline.block.induction):
            raise line.body.error("a base case belongs to an induction: write `by induction on t` after the goal")
        start = f"{name} = {self.statement.context().integers[name]}"
        if line.body and str(line.body).replace(" ", "") != start.replace(" ", ""):
            raise line.body.error(f"the induction starts at {start}")

    def _aim(self, line: Line, later: Sequence[Line]) -> None:
        """It claims nothing, and only has to make sense."""
        with contextlib.suppress(InputError):
            statement_of(line.body, self.scope.draft())
            return
        bound = {
            name: value_of(name, sort) for name, sort in self.outline.bound_names().items() if name not in self.scope
        }
        statement_of(line.body, self.scope.draft(bound))

    def _suppose(self, section: Section, spans: Sequence[Span], text: str) -> None:
        if spans:
            section.supposed = Assertion.of(both(*(statement_of(span, self.scope) for span in spans)), text)

    def _fix(self, line: Line, later: Sequence[Line], kind: str = "fix") -> None:
        outline, (fixed, shared) = self.outline, fixings(line.body)
        names = [name_of(one.name) for one in fixed]
        if line.kind == "fix":
            outline.free(names)
        section = outline.begin(kind, line)
        for one, name in zip(fixed, names, strict=True):
            if name not in self.scope:
                outline.fix(name, self._sort(one, name, line, later))
                section.witnesses |= {name: symbol(name, section.names[name])} if shared or one.conditions else {}
            elif name in self.scope.needs or name not in self.scope.values:
                raise one.name.error(f"{one.name.tidy} already has a meaning: choose another name")
            elif one.sort and (one.sort == "point") != isinstance(self.scope.values[name], Vector):
                raise one.name.error(f"{one.name.tidy} is another sort of thing above: choose another name")
        self._suppose(
            section, [*(c for one in fixed for c in one.conditions), *([shared] if shared else [])], line.body.tidy
        )
        if line.reason:
            section.citation = self._citation(line)
        if not (section.names or section.supposed):
            outline.end(section)
            outline.here.items.pop()

    def _sort(self, fixed: Fixed, name: str, line: Line, later: Sequence[Line]) -> Sort:
        """From its words, its condition, its use as an index, the goal, or its letter. A wrong guess proves nothing."""
        text = " ".join(str(other.body) for other in (line, *later))
        letter, bound = re.escape(fixed.name.tidy), self.outline.bound_names()
        if fixed.sort:
            found = fixed.sort
        elif bound.get(name) == "whole" or (
            fixed.likely != "point" and re.search(rf"(?<!\|)_[{{(]?{letter}\b(?!\()", text)
        ):
            found = "whole"
        elif fixed.likely or name in bound:
            found = fixed.likely or bound[name]
        elif (
            re.search(rf"(?:\|\||[‖<⟨])\s*{letter}\s*(?:\|\||[‖,])|\b{letter}\^T|f\({letter}\)", text)
            and "point" in bound.values()
        ):
            found = "point"
        else:
            found = "point" if looks_like_a_point(name) and (not bound or "point" in bound.values()) else "real"
        return found  # type: ignore[return-value]

    def _has_new_names(self, body: Span) -> bool:
        """Or speaks of several points at once, as a sentence that brings them in would."""
        first = re.match(r"\s*\\?([^\W\d]\w*)", str(body))
        if not first or not is_fixing(body) or self.scope.is_function(name := canonical(first[1])):
            return False
        is_plural = isinstance(self.scope.values.get(name), Vector) and re.search(r"\b(?:are|minimi[sz]e)\b", str(body))
        return bool(is_plural) or (name not in self.scope and name not in self.scope.sets)

    def _begin(self, kind: str, line: Line, later: Sequence[Line]) -> None:
        """A supposition may bring in names: those of the goal, or any by `suppose x and y minimize f`."""
        if self._has_new_names(line.body):
            self._fix(line, later, kind)
            return
        section, words = self.outline.begin(kind, line), words_of([line])
        is_quantified = re.search(r"\b(?:for|there|exists?)\b|[∀∃]|\\forall|\\exists", str(line.body), re.I)
        for name, sort in self.outline.bound_names().items() if not is_quantified else ():
            if name in words and name not in self.scope:
                self.outline.fix(name, sort)
        self._suppose(section, [line.body], line.body.tidy)
        self.outline.name_what_exists(section.supposed.statement, line, later)  # type: ignore[union-attr, arg-type]

    def _assume(self, line: Line, later: Sequence[Line]) -> None:
        outline, here = self.outline, self.outline.here
        if here.kind == "deny" and not here.items and not here.names and outline.implied is here:
            outline.end(here)  # It says what `by contradiction` has supposed.
            outline.here.items.pop()
            self._begin("deny", line, later)
            return
        if outline.block.induction and self._is_the_hypothesis(line.body):
            return
        has_point = any(other.kind in ("absurd", "otherwise", "join", "assume") for other in later)
        if not (has_point or outline.block.head.is_compound or len(outline.open) > 1):
            if self.is_given:
                raise line.body.error("the assumptions are given, and a proof cannot add or change one")
            raise line.body.error("assumptions come before the first lemma or step")
        earlier = [s for s in outline.open if s.kind in ("assume", "case") and s.supposed and outline.has_steps(s)]
        self._begin("assume", line, later)
        new: Any = outline.here.supposed
        for section in earlier if not outline.here.names else ():
            old: Any = section.supposed
            is_case = _are_opposed(old.statement, new.statement)
            if is_case or self._are_directions(old.statement, new.statement):
                outline.open[-2].items.pop()
                outline.end(section)
                section.kind = "case" if is_case else section.kind
                outline.begin(section.kind, line).supposed = new
                return

    def _is_the_hypothesis(self, body: Span) -> bool:
        own = {part.plain for part in self.outline.block.head.claims[0].parts}
        return (
            own
            <= set(conjuncts(statement_of(body, self.scope.draft())))
            <= own | set(self.outline.block.head.claims[0].needs)
        )

    def _are_directions(self, old: Statement, new: Statement) -> bool:
        """Whether they are the two sides of the goal's `if and only if`."""
        opened, self.outline.open = self.outline.open, [replace(s, supposed=None) for s in self.outline.open]
        sides, self.outline.open = {way.given for way in directions(self.outline.goal)}, opened
        return sides == {old, new}

    def _open_case(self, line: Line, kinds: Sequence[str] = ("case",)) -> Section | None:
        """The one that this line follows, as opposed to one that it lies inside."""
        indent = len(line.body.written) - len(line.body.written.lstrip())
        cases = [section for section in self.outline.open if section.kind in kinds and section.supposed]
        beside = [s for s in cases if self.outline.indents[s] >= indent]
        return next(iter(beside if line.kind == "case" else beside or cases[-1:]), None)

    def _case(self, line: Line, later: Sequence[Line]) -> None:
        if not line.body:
            raise line.body.error("a condition is expected, as in case a >= 0:")
        if before := self._open_case(line):
            self.outline.end(before)
        self._suppose(self.outline.begin("case", line), [line.body], line.body.tidy)

    def _otherwise(self, line: Line, later: Sequence[Line]) -> None:
        before = self._open_case(line) or self._open_case(line, ("assume",))
        if before is None:
            self._deny(replace(line, body=line.body.part(0, 0)), later)
            return
        before.kind = "case"
        self.outline.end(before)
        items: Any = reversed(self.outline.here.items)
        cases = takewhile(lambda item: isinstance(item, Section) and item.kind == "case", items)
        rest = both(*(opposite(case.supposed.statement) for case in cases))
        self.outline.begin("case", line).supposed = Assertion.of(rest, "the last case")

    def _join(self, line: Line, later: Sequence[Line]) -> None:
        if (before := self._open_case(line)) is None:
            raise line.body.error("there are no cases above: begin each with a line such as case a >= 0:")
        self.outline.end(before)
        self.outline.is_summed_up = True

    def _deny(self, line: Line, later: Sequence[Line]) -> None:
        if line.body:
            self._begin("deny", line, later)
            return
        if (goal := self.outline.goal) is None:
            raise line.body.error("say what is supposed, as in suppose for contradiction that x != y")
        self.outline.implied = section = self.outline.begin("deny", line)
        section.supposed = Assertion.of(opposite(goal), "the opposite of the goal")

    def _absurd(self, line: Line, later: Sequence[Line]) -> None:
        outline = self.outline
        supposing = [section for section in outline.open if section.supposed]
        if not supposing or outline.here.absurdity:
            raise line.body.error("nothing is supposed here that could be contradicted: begin with `suppose not`")
        outline.here.absurdity = WrittenStep(line.number, (Assertion.of(FALSE, line.body.tidy),), self._citation(line))
        # A case that cannot occur stays open, so that the next one follows it.
        ends = [section for section in supposing if section.kind in ("deny", "case")] or supposing
        if ends[-1].kind != "case":
            outline.end(ends[-1])
            outline.is_summed_up = True


def _are_opposed(one: Statement, other: Statement) -> bool:
    """Whether they are the two cases of one comparison, which may overlap at equality."""
    (first, *more), (second, *others) = conjuncts(opposite(one)), conjuncts(other)
    parts = [getattr(s, "form", None) or getattr(s, "ratio", None) for s in (first, second)]
    return first == second or (not more and not others and parts[0] is not None and parts[0] == parts[1])
