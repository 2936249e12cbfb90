"""A whole proof: its setting, and the lemmas and goals with their steps."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from symgd.core.errors import InputError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ZERO
from symgd.kernel.gram.statements import Inequality
from symgd.proofs.allowing import barred_by, is_barred
from symgd.proofs.blocks import Block, Document, WrittenStep
from symgd.proofs.formulas import (
    Side,
    claims_in,
    compared,
    declare_integer,
    index_names,
    read_links,
    tree,
    with_indices,
)
from symgd.proofs.givens import generalised, name_of_given, read_claims
from symgd.proofs.opening import Parted, parted
from symgd.proofs.outlining import Outline
from symgd.proofs.properties import definitions
from symgd.proofs.quantifiers import Quantifiers
from symgd.proofs.reader import Reader
from symgd.proofs.reasons import Citation, read_citation
from symgd.proofs.references import Earlier, Source, lemma_key
from symgd.proofs.scope import Scope
from symgd.proofs.sentences import read_sentence, statement_of
from symgd.proofs.statement import Statement
from symgd.proofs.supposing import SUPPOSING, Supposing, as_in_a_proof
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import is_alike
from symgd.syntax.notation import SIGNS
from symgd.syntax.proofs.clauses import FOR_SOME, for_all, located, name_of
from symgd.syntax.proofs.lines import DECLARATIONS, RELATION, Line, Span
from symgd.syntax.showing import as_typed

MARGIN = "the amount by which it holds"
_METHOD = r"contradiction|cases"


def read_document(lines: Sequence[Line], given: Sequence[Line] | None, generous: bool = False) -> Document:
    """With `given`, those lines are the statement, and `lines` can add to neither its assumptions nor its goals."""
    parts = parted(lines, given)

    def builder(scope: Scope) -> _Builder:
        statement = Statement(parts.of_kind(*DECLARATIONS, "assume"), scope, parts.shown, generous)
        return _Builder(statement, parts, Earlier(lines, given or ()))

    draft = builder(Scope())
    solved, signs = draft.statement.solutions()
    if solved:
        draft = builder(Scope(solved=solved, trees=draft.scope.trees))
        draft.statement.signs += signs
    return draft.document()


class _Builder:
    def __init__(self, statement: Statement, parts: Parted, earlier: Earlier) -> None:
        self.statement, self.scope, self.parts, self.fixed = statement, statement.scope, parts, parts.goals
        self.lines, self._place_now = [as_in_a_proof(line) for line in parts.rest], 0
        self._outlines: list[Outline] = []
        self.earlier, self.quantifiers = earlier, Quantifiers(statement)
        self.chain: list[int] = []
        """The lines of the present chain."""
        self.goals: list[Block] = []
        self.open: Block | None = None
        self.previous: Side | None = None
        self.goal: Block | None = None
        self.dangling: Span | None = None
        """A formula alone on its line, which the next line must continue."""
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
        granted = tuple(generalised(line, claims, self.statement) for line, claims in givens)
        if self.fixed:
            self.scope.roles.check(self.scope.integers)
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
            context, self.statement.names(context), tuple(order), self.scope, doubt, self.statement.aliases, granted
        )

    def _later(self, *ends: str) -> list[Line]:
        """The lines below in the same block, up to one of these kinds."""
        ends = ("lemma", "show", *ends)
        return list(takewhile(lambda line: line.kind not in ends, self.lines[self._place_now + 1 :]))

    def _outline(self, line: Line) -> Outline:
        """That of the present block, once it has taken up what of its goal goes without saying."""
        block = self.open or self._current_goal(line)
        if not any(outline.block is block for outline in self._outlines):
            self._outlines.append(Outline(block, self.scope))
        outline = next(outline for outline in self._outlines if outline.block is block)
        if outline.is_new and (line.kind != "part" or len(outline.open) == 1):
            own = [line, *self._later("part")]
            outline.take_up([line, *self._later()] if line.kind == "part" else own, own)
        return outline

    def _read(self, line: Line) -> None:
        if line.kind in DECLARATIONS:
            self._declare(line)
        elif line.kind in SUPPOSING:
            self._end_chain()
            Supposing(self._outline(line), self._citation, bool(self.fixed)).read(line, self._later("part"))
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

    def _declare(self, line: Line) -> None:
        """What a proof defines may be the object that its goal says there is."""
        block, before = self.open or self.goal, set(self.scope.values)
        outline = self._outline(line) if block and line.kind == "let" else None
        signed = line.body.match(r"[^=]+=(.+?)\s*((?:>=?|≥|\\geq?)\s*0)") if line.kind == "let" and outline else None
        is_signed = signed and not re.search(r"\bfor\b|forall|∀", str(line.body))
        self.statement.declare(
            replace(line, body=line.body.part(0, signed[1].end - line.body.start)) if signed and is_signed else line
        )
        for name in self.scope.needs.keys() - before if outline else ():
            value = self.scope.values[name]
            if outline and isinstance(value, Form | Vector):
                outline.here.witnesses[name] = value if isinstance(value, Vector) else forms.held(value)
        if signed and is_signed:
            self._step(Line("step", replace(line.body, start=signed[1].start)))

    def _close(self) -> None:
        for outline in self._outlines:
            if outline.block is self.open:
                outline.end_all()
        self.earlier.lemmas += [str(self.open.lemma)] if self.open else []
        self.open = None

    def _end_chain(self) -> None:
        if self.dangling:
            raise self.dangling.error("a comparison is expected, such as a <= b")
        self.previous = None

    def _current_goal(self, line: Line) -> Block:
        if self.goal is None:
            self.goals.append(Block(WrittenStep(line.number, ())))
            self.goal = self.goals[-1]
        return self.goal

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
            Supposing(self._outline(line), self._citation, bool(self.fixed)).read(line, [])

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

    def _sentence(self, body: Span) -> WrittenStep | None:
        """A claim in words. One such as `x in C` may come down to one comparison."""
        if not (claim := read_sentence(body, self.scope)):
            return None
        if isinstance(said := claim.statement, Inequality):
            claim = replace(
                claim, left=said.form, relation=">" if said.strict else ">=", statement=None, measure=MARGIN
            )
        ways = definitions(body, self.scope)
        barred = barred_by(self.parts.opening)
        allowed = [way for name, way in ways.items() if way != said and not is_barred(name, body, barred)]
        return WrittenStep(body.number, (claim,), definitions=tuple(allowed))

    def _citation(self, line: Line) -> Citation | None:
        """None where a step may use everything."""
        if line.reason is None:
            return None
        block = self.open or self.goal
        reason = self.quantifiers.after_reason(line.reason, line)
        citation = read_citation(reason, self.earlier, self.scope, bool(block and block.induction))
        # On a line of its own, a reason may be meant for the step on its other side.
        is_plain = citation.is_plain or lemma_key(reason.tidy) in self.earlier.lemmas
        return replace(citation, is_plain=is_plain and reason.number == line.number)

    def _induction(self, block: Block, words: Span) -> None:
        claims, named = block.head.claims, words.match(r"(?:on|over) (.+?):?")
        if len(claims) != 1 or block.head.is_compound or block.has_proof or (words and not named):
            raise words.error("write `by induction on t` after one comparison, and before its steps")
        present = sorted(forms.parameters(claims[0].left, claims[0].right) & set(self.scope.integers))
        names = [name for name in present if not named or name == name_of(named[1])]
        if len(names) != 1:
            raise words.error(f"say which index the induction is on; the statement has {', '.join(present) or 'none'}")
        block.induction = names[0]

    def _claims(self, body: Span) -> tuple[tuple[Assertion, ...], tuple[Side, ...]]:
        reader = Reader(self.scope)
        if not (found := body.match(FOR_SOME)):
            read = read_links(node := with_indices(tree(body, self.scope), self.scope), reader)
            self.quantifiers.doubt_single_indices(node)
            return tuple(compared(*link) for link in read), tuple(side for a, _, b in read for side in (a, b))
        limit, node = tree(found[4], self.scope), tree(found[1], self.scope)
        for name in (part.value for part in limit.walk() if part.op == "name"):
            declare_integer(name, self.scope, may_narrow=False)
        count = reader.whole(limit) + (SIGNS[str(found[3])][1] == "<=")
        reader.require(count - 1, ">=", limit, "there is no such index")
        needs = tuple(reader.needs)
        with reader.binding(name_of(found[2]), ZERO, node):
            claim, *others = claims_in(node, reader)
        if others or claim.relation == "=":
            raise body.error("`for some` follows one inequality")
        least = Form.of(forms.atom("least", -claim.parts[0].form, count))
        relation, measure = "<" if claim.parts[0].strict else "<=", "the least amount by which it fails at any index"
        text = as_typed(node) + body.tidy.removeprefix(found[1].tidy) if node.source == str(found[1]) else body.tidy
        return (Assertion(least, relation, Form(), text, needs + claim.needs, measure=measure),), ()

    def _step(self, line: Line) -> None:
        outline, goes_on = self._outline(line), line.body.match(rf"(?:{RELATION}).*") and self.previous is not None
        if not (goes_on and not self._opens_inner_product(line.body)) and (whole := self._sentence(line.body)):
            self._state(line, whole)
            return
        outline.require_arbitrary(for_all(line.body)[1])
        body, reader = self.quantifiers.without(line.body, line), Reader(self.scope)
        if body.match(FOR_SOME):
            self._state(line, WrittenStep(line.number, self._claims(body)[0]))
            return
        relations = []
        if (found := body.match(rf"({RELATION})(.*)")) and not self._opens_inner_product(body):
            if self.previous is None:
                raise body.error("this line continues a chain, and there is none before it")
            relations, body = [SIGNS[str(found[1])][1]], found[2]
        elif self.dangling:
            self._end_chain()
        node = with_indices(tree(body, self.scope), self.scope)
        if node.op in ("and", "in") and not relations:
            self._state(line, WrittenStep(line.number, (Assertion.of(statement_of(body, self.scope), as_typed(node)),)))
            return
        self.quantifiers.doubt_single_indices(node)
        sides = [self.previous] if relations and self.previous else []
        starts_chain, is_new = not relations or self.dangling is not None, not relations
        sides += [Side.read(part, reader) for part in (node.args if node.op == "compare" else [node])]
        relations += node.value if node.op == "compare" else []
        if not relations and line.reason:
            raise line.reason.error("a reason belongs after the step that it justifies")
        self.previous, self.dangling = sides[-1], None if relations else body
        if relations:
            claims = tuple(map(compared, sides, relations, sides[1:]))
            pairs = tuple(side for pair in pairwise(sides) for side in pair)
            outline.add(WrittenStep(line.number, claims, self._citation(line), starts_chain, pairs))
        self._place(line, is_new)

    def _state(self, line: Line, step: WrittenStep) -> None:
        """A step that is no link of a chain."""
        self._end_chain()
        outline, said, citation = self._outline(line), step.claims[0].statement, self._citation(line)
        later = self._later("part", "fix")
        if said:
            outline.concluded_by(said, later)
        outline.add(replace(step, citation=citation))
        self._place(line, starts_chain=True)
        if said:
            outline.name_what_exists(said, line, later)

    def _place(self, line: Line, starts_chain: bool) -> None:
        """From here on a reason may cite the line, and with it the rest of its chain."""
        self.chain = [] if starts_chain else self.chain
        self.chain.append(line.number)
        self.earlier.add(line, Source(lemma=self.open.lemma if self.open else None, chain=self.chain))

    def _opens_inner_product(self, body: Span) -> bool:
        if not body.match(r"<[^=].*"):
            return False
        try:
            tree(body, self.scope)
        except ParseError:
            return self.previous is None
        return True


def is_same(one: WrittenStep, other: WrittenStep) -> bool:
    return len(one.claims) == len(other.claims) and all(
        is_alike(a.statement, b.statement)
        if a.statement and b.statement
        else (a.parts, a.statement) == (b.parts, b.statement)
        for a, b in zip(one.claims, other.claims, strict=True)
    )
