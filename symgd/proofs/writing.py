"""The steps of a proof, read in order: links of a chain, sentences, and the definitions between them."""

from __future__ import annotations

import contextlib
import re
from dataclasses import replace
from itertools import pairwise, takewhile

from symgd.core.errors import InputError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ZERO
from symgd.kernel.gram.statements import Inequality
from symgd.proofs.allowing import barred_by, is_barred
from symgd.proofs.blocks import Block, Given, WrittenStep
from symgd.proofs.calculus.limits import unshifted
from symgd.proofs.formulas import (
    Side,
    claims_in,
    compared,
    declare_integer,
    read_links,
    tree,
    with_indices,
)
from symgd.proofs.opening import Parted
from symgd.proofs.outlining import Outline
from symgd.proofs.properties import standing_for
from symgd.proofs.quantifiers import Quantifiers
from symgd.proofs.reader import Reader
from symgd.proofs.reasons import Citation, read_citation
from symgd.proofs.references import Earlier, Source, lemma_key
from symgd.proofs.sentences import definitions, read_sentence, statement_of
from symgd.proofs.statement import Statement
from symgd.proofs.supposing import as_in_a_proof
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import inside, is_alike
from symgd.syntax.names import canonical
from symgd.syntax.notation import SIGNS
from symgd.syntax.proofs.clauses import FOR_SOME, for_all, name_of
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import RELATION, Line, Span
from symgd.syntax.showing import as_typed
from symgd.syntax.tree import Node

MARGIN = "the amount by which it holds"


class StepReader:
    def __init__(self, statement: Statement, parts: Parted, earlier: Earlier) -> None:
        self.statement, self.scope, self.parts, self.fixed = statement, statement.scope, parts, parts.goals
        self.lines, self._place_now = [as_in_a_proof(line) for line in parts.rest], 0
        self._outlines: list[Outline] = []
        self.earlier, self.quantifiers = earlier, Quantifiers(statement)
        self.chain: list[int] = []
        """The lines of the present chain."""
        self.goals: list[Block] = []
        self.givens: tuple[Given, ...] = ()
        self.open: Block | None = None
        self.previous: Side | None = None
        self.last_side = ""
        """The text of the formula that ends a chain whose sides are not scalars or vectors."""
        self.goal: Block | None = None
        self.dangling: Span | None = None
        """A formula alone on its line, which the next line must continue."""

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

    def _end_chain(self) -> None:
        if self.dangling:
            raise self.dangling.error("a comparison is expected, such as a <= b")
        self.previous, self.last_side = None, ""

    def _current_goal(self, line: Line) -> Block:
        if self.goal is None:
            self.goals.append(Block(WrittenStep(line.number, ())))
            self.goal = self.goals[-1]
        return self.goal

    def _sentence(self, body: Span) -> WrittenStep | None:
        """A claim in words. One such as `x in C` may come down to one comparison."""
        if not (claim := read_sentence(body, self.scope)):
            return None
        if isinstance(said := claim.statement, Inequality):
            claim = replace(
                claim, left=said.form, relation=">" if said.strict else ">=", statement=None, measure=MARGIN
            )
        ways = definitions(body, self.scope) or unshifted(body, self.scope, said)
        barred = barred_by(self.parts.opening)
        allowed = [way for name, way in ways.items() if way != said and not is_barred(name, body, barred)]
        tests = tuple(way for way in standing_for(body, self.scope, ways) if way in allowed)
        nodes: tuple[Node, ...] = ()
        with contextlib.suppress(InputError):
            nodes = node.args if (node := tree(body, self.scope)).op == "compare" else ()
        return WrittenStep(body.number, (claim,), definitions=tuple(allowed), tests=tests, compared=nodes)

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

    def _claims(self, body: Span) -> tuple[tuple[Assertion, ...], tuple[Side, ...]]:
        reader = Reader(self.scope)
        if not (found := body.match(FOR_SOME)):
            read = read_links(node := with_indices(tree(body, self.scope), self.scope), reader, shown=True)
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
        body = line.body
        if self.last_side and body.match(rf"(?!<[^=\s])(?:{RELATION}).*"):
            line = replace(line, body=(body := worded(body, f"{self.last_side} {body.tidy}")))
        if not (goes_on and not self._opens_inner_product(body)) and (whole := self._sentence(body)):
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
        elif self.dangling or self.last_side:
            self._end_chain()
        node = with_indices(tree(body, self.scope), self.scope)
        if node.op in ("and", "in") and not relations:
            self._state(line, WrittenStep(line.number, (Assertion.of(statement_of(body, self.scope), as_typed(node)),)))
            return
        self.quantifiers.doubt_single_indices(node)
        sides = [self.previous] if relations and self.previous else []
        starts_chain, is_new = not relations or self.dangling is not None, not relations
        sides += [Side.read(part, reader, shown=True) for part in (node.args if node.op == "compare" else [node])]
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
            # In the letters of the same sentence in the statement, it is seen at once to be that one.
            known = (
                *(claim.statement for claim in outline.block.head.claims),
                *(given.statement for given in self.givens),
            )
            parts = (part for statement in known if statement for part in inside(statement))
            said = next((part for part in parts if is_alike(part, said)), said)
            step = replace(step, claims=(replace(step.claims[0], statement=said),))
            outline.concluded_by(said, later, bool(citation and citation.lemmas))
        outline.add(replace(step, citation=citation))
        self._place(line, starts_chain=True)
        self.last_side = step.compared[-1].source if step.compared else ""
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

    def _declare(self, line: Line) -> None:
        """What a proof defines may be the object that its goal says there is."""
        outline = self._outline(line) if (self.open or self.goal) and line.kind == "let" else None
        if outline:
            outline.free([canonical(str(line.body).partition("=")[0].strip(" :"))])
        before = set(self.scope.values)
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
