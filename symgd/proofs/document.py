"""A whole proof: its setting, and the lemmas and goals with their steps."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symgd.core.errors import InputError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import ZERO
from symgd.proofs.allowing import barred_by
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
from symgd.proofs.quantifiers import Quantifiers
from symgd.proofs.reader import Reader
from symgd.proofs.reasons import Citation, read_citation
from symgd.proofs.references import Earlier, Source, lemma_key
from symgd.proofs.scope import Scope
from symgd.proofs.statement import Statement
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.syntax.notation import SIGNS
from symgd.syntax.proofs.clauses import FOR_SOME, for_all, located, name_of
from symgd.syntax.proofs.lines import DECLARATIONS, RELATION, Line, Span
from symgd.syntax.proofs.signposts import SIGNPOSTS
from symgd.syntax.showing import as_typed
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import Names
from symgd.wording.text import joined


@dataclass(frozen=True)
class WrittenStep:
    line: int
    claims: tuple[Assertion, ...]
    citation: Citation | None = None
    starts_chain: bool = True
    sides: tuple[Side, ...] = ()
    """The two formulas of each claim, unless that is one `for some` index."""

    @property
    def ends(self) -> tuple[Side, Side] | None:
        return (self.sides[0], self.sides[-1]) if self.sides else None

    @property
    def text(self) -> str:
        return joined(" and ", (claim.text for claim in self.claims))


@dataclass
class Block:
    """A lemma or a goal, with its proof. A proof with no `show` has a goal without claims."""

    head: WrittenStep
    lemma: str | None = None
    induction: str | None = None
    steps: list[WrittenStep] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    context: Context
    names: Names
    blocks: tuple[Block, ...]
    """In the order in which they are checked."""
    scope: Scope
    doubt: ParseError | None = None
    """About text that has a second reading, which assumes more. Only a counterexample can depend on it."""
    aliases: Mapping[str, Node] = field(default_factory=dict)
    """The formula of each name that the proof defines, as opposed to the statement."""


def read_document(lines: Sequence[Line], given: Sequence[Line] | None, generous: bool = False) -> Document:
    """With `given`, those lines are the statement, and `lines` can add to neither its assumptions nor its goals."""
    barred = barred_by(lines if given is None else given)
    if given is not None:
        copies = {_essence(line) for line in given if line.kind in ("allow", "forbid")}
        lines = [line for line in lines if _essence(line) not in copies]
        given = [line for line in given if line.kind not in ("allow", "forbid")]
    if given is None:
        lines = [line for line in lines if line.kind not in ("allow", "forbid")]
        first = next((i for i, line in enumerate(lines) if line.kind in ("step", "lemma", "induction")), len(lines))
        opening = [line for line in lines[:first] if line.kind in (*DECLARATIONS, "assume")]
        shown = next((line.number for line in lines if line.kind == "show"), None)
        fixed, rest = [], [line for line in lines if line not in opening]
    else:
        if stray := [line for line in given if line.kind not in (*DECLARATIONS, "assume", "show")]:
            raise stray[0].body.error("a statement holds only declarations, assumptions and `show`")
        opening, fixed = [line for line in given if line.kind != "show"], [g for g in given if g.kind == "show"]
        if not fixed:
            raise ParseError("the statement has no `show` line")
        shown, copies = None, {_essence(line) for line in opening}
        rest = [line for line in lines if _essence(line) not in copies]

    def builder(scope: Scope) -> _Builder:
        return _Builder(Statement(opening, scope, shown, generous), fixed, rest, Earlier(lines, given or ()))

    draft = builder(Scope())
    solved, signs = draft.statement.solutions()
    if solved:
        draft = builder(Scope(solved=solved, trees=draft.scope.trees))
        draft.statement.signs += signs
    document = draft.document()
    return replace(document, context=replace(document.context, barred=barred))


def _essence(line: Line) -> tuple[str, str]:
    return line.kind, re.sub(r"\s", "", f"{line.body} by {line.reason or ''}")


class _Builder:
    def __init__(self, statement: Statement, fixed: Sequence[Line], lines: Sequence[Line], earlier: Earlier) -> None:
        self.statement, self.scope, self.fixed, self.lines = statement, statement.scope, fixed, lines
        self.earlier, self.quantifiers = earlier, Quantifiers(statement)
        self.chain: list[int] = []
        """The lines of the present chain."""
        self.goals: list[Block] = []
        self.open: Block | None = None
        self.previous: Side | None = None
        self.goal: Block | None = None
        self.dangling: Span | None = None
        """A formula alone on its line, which the next line must continue."""
        for line in fixed or [line for line in lines if line.kind in ("show", "lemma")]:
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
        if self.fixed:
            self.scope.roles.check(self.scope.integers)
        self.goal = self.goals[0] if self.goals else None
        order: list[Block] = []
        for line in self.lines:
            with located(line.body), self.scope.roles.reading(line.body):
                self._read(line)
            if (block := self.open or (self.goal if line.kind in ("step", "show") else None)) is not None:
                order = [*(b for b in order if b is not block), block]
        self._end_chain()
        self.scope.roles.check(self.scope.integers)
        order += [goal for goal in self.goals if not any(goal is block for block in order)]
        if not order:
            raise ParseError("there is nothing to check: write a `show` line, as in show f(w1) <= f(w0)")
        last = max((i for i, block in enumerate(order) if block.lemma), default=0)
        waiting = [b for b in order[:last] if not b.lemma and not b.steps]
        order = [*(b for b in order if not any(b is w for w in waiting)), *waiting]
        context = self.statement.context()
        doubt = next(iter(self.statement.doubts), None)
        return Document(context, self.statement.names(context), tuple(order), self.scope, doubt, self.statement.aliases)

    def _read(self, line: Line) -> None:
        if line.kind in DECLARATIONS:
            self.statement.declare(line)
        elif line.kind == "assume":
            if self.fixed:
                raise line.body.error("the assumptions are given, and a proof cannot add or change one")
            raise line.body.error("assumptions come before the first lemma or step")
        elif line.kind in ("given", "fix", "allow", "forbid", *SIGNPOSTS):
            raise line.body.error(f"`{line.kind}` has no place here")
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

    def _show(self, line: Line) -> None:
        self._close()
        if not line.body and line.reason:
            raise line.reason.error("a reason belongs after the step that it justifies")
        block = self.goal if not line.body and self.goal is not None else self._block(line, line.body)
        if self.fixed:
            same = [g for g in self.goals if [c.parts for c in g.head.claims] == [c.parts for c in block.head.claims]]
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

    def _block(self, line: Line, body: Span) -> Block:
        induction = line.reason and line.reason.match(r"induction(.*)")
        claims, sides = self._claims(formula := self.quantifiers.without(body, line))
        self.quantifiers.require_own_bounds(line, body, claims)
        if any(least is not None for *_, least in for_all(body)[1]):
            bound = replace(body, start=formula.end).tidy.lstrip(", ")
            claims = (*claims[:-1], replace(claims[-1], text=claims[-1].text + " " + bound))
        block = Block(WrittenStep(line.number, claims, None if induction else self._citation(line), sides=sides))
        if induction:
            self._induction(block, induction[1])
        return block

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
        if len(claims) != 1 or block.steps or (words and not named):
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
        body, reader = self.quantifiers.without(line.body, line), Reader(self.scope)
        steps = (self.open or self._current_goal(line)).steps
        if body.match(FOR_SOME):
            self._end_chain()
            steps.append(WrittenStep(line.number, self._claims(body)[0], self._citation(line)))
            self._place(line, starts_chain=True)
            return
        relations = []
        if (found := body.match(rf"({RELATION})(.*)")) and not self._opens_inner_product(body):
            if self.previous is None:
                raise body.error("this line continues a chain, and there is none before it")
            relations, body = [SIGNS[str(found[1])][1]], found[2]
        elif self.dangling:
            self._end_chain()
        node = with_indices(tree(body, self.scope), self.scope)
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
            steps.append(WrittenStep(line.number, claims, self._citation(line), starts_chain, pairs))
        self._place(line, is_new)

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
