"""A whole proof: its setting, and the lemmas and goals with their steps."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace

from symgd.core.errors import InputError, ParseError
from symgd.kernel.gram import forms
from symgd.proofs.allowing import barred_by
from symgd.proofs.blocks import Block, Document, WrittenStep
from symgd.proofs.calculus.topic import Calculus
from symgd.proofs.chance import Chance
from symgd.proofs.formulas import (
    declare_integer,
    index_names,
    tree,
)
from symgd.proofs.givens import generalised, name_of_given, read_claims
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.matrices.shapes import Matrices
from symgd.proofs.opening import Parted, parted
from symgd.proofs.references import Earlier, Source, lemma_key
from symgd.proofs.scope import Scope
from symgd.proofs.statement import Statement
from symgd.proofs.supposing import SUPPOSING, Supposing
from symgd.proofs.writing import StepReader
from symgd.search.gram.statements import is_alike
from symgd.syntax.proofs.clauses import FOR_SOME, for_all, located, name_of
from symgd.syntax.proofs.lines import DECLARATIONS, Line, Span

_METHOD = r"contradiction|cases"

TOPICS = (Chance, Calculus, Arrays, Matrices)


def read_document(lines: Sequence[Line], given: Sequence[Line] | None, generous: bool = False) -> Document:
    """With `given`, those lines are the statement, and `lines` can add to neither its assumptions nor its goals."""
    parts = parted(lines, given)

    def builder(scope: Scope) -> _Builder:
        statement = Statement(parts.of_kind(*DECLARATIONS, "assume"), scope, TOPICS, parts.shown, generous)
        return _Builder(statement, parts, Earlier(lines, given or ()))

    draft = builder(Scope())
    solved, signs = draft.statement.solutions()
    if solved:
        draft = builder(Scope(solved=solved, trees=draft.scope.trees))
        draft.statement.signs += signs
    return draft.document()


class _Builder(StepReader):
    def __init__(self, statement: Statement, parts: Parted, earlier: Earlier) -> None:
        super().__init__(statement, parts, earlier)
        for line in self.fixed or [line for line in self.lines if line.kind in ("show", "lemma")]:
            with contextlib.suppress(InputError):  # The line is read again, in order, and reports it then.
                self._narrow(line.body.part(str(line.body).find(":") + 1))

    def _narrow(self, goal: Span) -> None:
        """A scalar that a statement uses as an index is a whole number. A step cannot make it one."""
        some = goal.match(FOR_SOME)
        names = index_names(tree(some[1] if some else for_all(goal)[0], self.scope))
        names += [part.value for part in tree(some[4], self.scope).walk() if part.op == "name"] if some else []
        for name in names:
            if name in self.scope.values:
                declare_integer(name, self.scope, may_narrow=True)

    def document(self) -> Document:
        for line in self.fixed:
            with located(line.body), self.scope.roles.reading(line.body):
                self.goals.append(self._block(line, line.body))
        givens = [(line, read_claims(line, self.statement)) for line in self.parts.of_kind("given")]
        for line, _ in givens:
            self.earlier.give(line, name_of_given(line)[0], not self.fixed)
        self.givens = tuple(generalised(line, claims, self.statement) for line, claims in givens)
        if self.fixed:
            self.scope.roles.check(self.scope.integers)
            self.scope.topic(Arrays).spaces.close()
        self.goal = self.goals[0] if self.goals else None
        order: list[Block] = []
        for place, line in enumerate(self.lines):
            self._place_now = place
            with located(line.body), self.scope.roles.reading(line.body):
                self._read(line)
            if (block := self.open or (self.goal if line.kind in ("step", "show", "absurd") else None)) is not None:
                order = [*(b for b in order if b is not block), block]
        self._end_chain()
        self.scope.roles.check(self.scope.integers)
        order += [goal for goal in self.goals if not any(goal is block for block in order)]
        if not order:
            raise ParseError("there is nothing to check: write a `show` line, as in show f(w1) <= f(w0)")
        last = max((i for i, block in enumerate(order) if block.lemma), default=0)
        waiting = [b for b in order[:last] if not b.lemma and not b.has_proof]
        order = [*(b for b in order if not any(b is w for w in waiting)), *waiting]
        context = replace(self.statement.context(), barred=barred_by(self.parts.opening))
        doubt = next(iter(self.statement.doubts), None)
        return Document(
            context, self.statement.names(context), tuple(order), self.scope, doubt, self.statement.aliases, self.givens
        )

    def _read(self, line: Line) -> None:
        if line.kind in DECLARATIONS:
            self._declare(line)
        elif line.kind in SUPPOSING:
            self._end_chain()
            Supposing(self._outline(line), self.statement, self._citation, bool(self.fixed)).read(
                line, self._later("part")
            )
        elif line.kind in ("allow", "forbid"):
            raise line.body.error("only the statement says which facts may be used, above the first lemma or step")
        elif line.kind == "step":
            self._step(line)
        else:
            self._end_chain()
            if line.kind == "induction" and line.reason:
                raise line.reason.error("a reason belongs after the step that it justifies")
            if line.kind == "induction":
                self._induction(self.open or self._current_goal(line), line.body)
            elif line.kind == "lemma":
                self._lemma(line)
            elif line.kind == "show":
                self._show(line)
            elif not re.match(r"\s*proof", line.body.text, re.I) or (self.open and self.open.steps):
                self._close()

    def _close(self) -> None:
        for outline in self._outlines:
            if outline.block is self.open:
                outline.end_all()
        self.earlier.lemmas += [str(self.open.lemma)] if self.open else []
        self.open = None

    def _lemma(self, line: Line) -> None:
        self._close()
        found = line.body.match(r"([^:=<>]+):(.*)")
        if not found or not (name := lemma_key(str(found[1]))):
            raise line.body.error("write lemma name: statement")
        if name in self.earlier.lemmas:
            raise found[1].error(f"there is already a lemma {found[1].tidy}")
        self.open = replace(self._block(line, found[2]), lemma=name)
        self.earlier.add(line, Source(lemma=name))
        self._by_contradiction(line)

    def _show(self, line: Line) -> None:
        self._close()
        for outline in self._outlines if line.body else ():
            outline.end_all()
        if not line.body and line.reason:
            raise line.reason.error("a reason belongs after the step that it justifies")
        block = self.goal if not line.body and self.goal is not None else self._block(line, line.body)
        if self.fixed:
            same = [goal for goal in self.goals if is_same(goal.head, block.head)]
            same.sort(
                key=lambda goal: (goal.head.nodes != block.head.nodes, goal.has_proof)
            )  # All identities are alike.
            if not same:
                raise line.body.error("the goal is given, and a proof cannot change it: use `lemma` for other results")
            self.goal, same[0].induction = same[0], block.induction or same[0].induction
            same[0].head = replace(same[0].head, citation=block.head.citation or same[0].head.citation)
        elif self.goal is not None and not self.goal.head.claims:
            self.goal.head = block.head
            if block.induction:
                raise line.body.error("a goal that is proved by induction comes before its steps")
        elif block is not self.goal:
            self.goals.append(block)
            self.goal = block
        self._by_contradiction(line)

    def _by_contradiction(self, head: Line) -> None:
        if head.reason and head.reason.match("contradiction"):
            line = Line("deny", head.reason.part(0, 0))
            Supposing(self._outline(line), self.statement, self._citation, bool(self.fixed)).read(line, [])

    def _block(self, line: Line, body: Span) -> Block:
        induction = line.reason and line.reason.match(r"induction(.*)")
        is_method = induction or (line.reason and line.reason.match(_METHOD))
        if sentence := self._sentence(body):
            block = Block(replace(sentence, line=line.number, citation=None if is_method else self._citation(line)))
            if induction:
                self._induction(block, induction[1])
            return block
        claims, sides = self._claims(formula := self.quantifiers.without(body, line))
        self.quantifiers.require_own_bounds(line, body, claims)
        if any(least is not None for *_, least in for_all(body)[1]):
            bound = replace(body, start=formula.end).tidy.lstrip(", ")
            claims = (*claims[:-1], replace(claims[-1], text=claims[-1].text + " " + bound))
        block = Block(WrittenStep(line.number, claims, None if is_method else self._citation(line), sides=sides))
        if induction:
            self._induction(block, induction[1])
        return block

    def _induction(self, block: Block, words: Span) -> None:
        claims, named = block.head.claims, words.match(r"(?:on|over) (.+?):?")
        if len(claims) != 1 or block.head.is_compound or block.has_proof or (words and not named):
            raise words.error("write `by induction on t` after one comparison, and before its steps")
        present = sorted(forms.parameters(claims[0].left, claims[0].right) & set(self.scope.integers))
        names = [name for name in present if not named or name == name_of(named[1])]
        if len(names) != 1:
            raise words.error(f"say which index the induction is on; the statement has {', '.join(present) or 'none'}")
        block.induction = names[0]


def is_same(one: WrittenStep, other: WrittenStep) -> bool:
    return len(one.claims) == len(other.claims) and all(
        is_alike(a.statement, b.statement)
        if a.statement and b.statement
        else (a.parts, a.statement) == (b.parts, b.statement)
        for a, b in zip(one.claims, other.claims, strict=True)
    )
