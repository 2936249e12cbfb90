"""A whole proof: its setting, and the lemmas and goals with their steps."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symgd.core.errors import InputError, ParseError
from symgd.kernel.abstract import forms
from symgd.kernel.abstract.display import Names
from symgd.kernel.abstract.forms import Form
from symgd.kernel.abstract.ratios import ZERO
from symgd.kernel.abstract.setting import Claim, Setting
from symgd.proofs.formulas import (
    Side,
    claims_in,
    compared,
    declare_indices,
    declare_integer,
    for_all,
    index_names,
    links,
    located,
    name_of,
    tree,
)
from symgd.proofs.lines import RELATION, Line, Span
from symgd.proofs.reader import Reader
from symgd.proofs.reasons import Citation, lemma_key, read_citation
from symgd.proofs.scope import Scope
from symgd.proofs.statement import Statement
from symgd.syntax.notation import SIGNS

_DECLARATIONS = ("points", "integers", "let", "take")
_FOR_SOME = r"(.*?),? for some (?:0\s*(?:<=|≤|\\leq?)\s*)?(.+?)(<=|≤|\\leq?|<|\\lt)(.+)"


@dataclass(frozen=True)
class WrittenStep:
    line: int
    claims: tuple[Claim, ...]
    citation: Citation | None = None
    starts_chain: bool = True
    sides: tuple[Side, ...] = ()
    """The two formulas of each claim, unless that is one `for some` index."""

    @property
    def ends(self) -> tuple[Side, Side] | None:
        return (self.sides[0], self.sides[-1]) if self.sides else None

    @property
    def text(self) -> str:
        return " and ".join(claim.text for claim in self.claims)


@dataclass
class Block:
    """A lemma or a goal, with its proof. A proof with no `show` has a goal without claims."""

    head: WrittenStep
    lemma: str | None = None
    induction: str | None = None
    steps: list[WrittenStep] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    setting: Setting
    names: Names
    blocks: tuple[Block, ...]
    """In the order in which they are checked."""


def read_document(lines: Sequence[Line], given: Sequence[Line] | None) -> Document:
    """With `given`, those lines are the statement, and `lines` can add to neither its assumptions nor its goals."""
    if given is None:
        first = next((i for i, line in enumerate(lines) if line.kind in ("step", "lemma", "induction")), len(lines))
        opening = [line for line in lines[:first] if line.kind in (*_DECLARATIONS, "assume")]
        shown = next((line.number for line in lines if line.kind == "show"), None)
        fixed, rest = [], [line for line in lines if line not in opening]
    else:
        if stray := [line for line in given if line.kind not in (*_DECLARATIONS, "assume", "show")]:
            raise stray[0].body.error("a statement holds only declarations, assumptions and `show`")
        opening, fixed = [line for line in given if line.kind != "show"], [g for g in given if g.kind == "show"]
        if not fixed:
            raise ParseError("the statement has no `show` line")
        shown, copies = None, {_essence(line) for line in opening}
        rest = [line for line in lines if _essence(line) not in copies]
    draft = _Builder(Statement(opening, Scope(), shown), fixed, rest)
    solved = draft.statement.solutions()
    if not solved:
        return draft.document()
    return _Builder(Statement(opening, Scope(solved=solved, trees=draft.scope.trees), shown), fixed, rest).document()


def _essence(line: Line) -> tuple[str, str]:
    return line.kind, re.sub(r"\s", "", str(line.body))


class _Builder:
    def __init__(self, statement: Statement, fixed: Sequence[Line], lines: Sequence[Line]) -> None:
        self.statement, self.scope, self.fixed, self.lines = statement, statement.scope, fixed, lines
        self.later = {lemma_key(str(line.body).partition(":")[0]) for line in lines if line.kind == "lemma"}
        self.lemmas: list[Block] = []
        self.goals: list[Block] = []
        self.open: Block | None = None
        self.previous: Side | None = None
        self.goal: Block | None = None
        self.dangling: Span | None = None
        """A formula alone on its line, which the next line must continue."""
        self.bounded: dict[str, Line] = {}
        """The whole numbers that a `for all` has started above 0, and where."""
        for line in fixed or [line for line in lines if line.kind in ("show", "lemma")]:
            with contextlib.suppress(InputError):  # The line is read again, in order, and reports it then.
                self._narrow(line.body.part(str(line.body).find(":") + 1))

    def _narrow(self, goal: Span) -> None:
        """A scalar that a statement uses as an index is a whole number. A step cannot make it one."""
        some = goal.match(_FOR_SOME)
        names = index_names(tree(some[1] if some else for_all(goal)[0], self.scope))
        names += [part.value for part in tree(some[4], self.scope).walk() if part.op == "name"] if some else []
        for name in names:
            if name in self.scope.values:
                declare_integer(name, self.scope, may_narrow=True)

    def document(self) -> Document:
        for line in self.fixed:
            with located(line.body):
                self.goals.append(self._block(line, line.body))
        self.goal = self.goals[0] if self.goals else None
        order: list[Block] = []
        for line in self.lines:
            with located(line.body):
                self._read(line)
            if (block := self.open or (self.goal if line.kind in ("step", "show") else None)) is not None:
                order = [*(b for b in order if b is not block), block]
        self._end_chain()
        order += [goal for goal in self.goals if not any(goal is block for block in order)]
        if not order:
            raise ParseError("there is nothing to check: write a `show` line, as in show f(w1) <= f(w0)")
        last = max((i for i, block in enumerate(order) if block.lemma), default=0)
        waiting = [b for b in order[:last] if not b.lemma and not b.steps]
        order = [*(b for b in order if not any(b is w for w in waiting)), *waiting]
        setting = self.statement.setting()
        return Document(setting, self.statement.names(setting), tuple(order))

    def _read(self, line: Line) -> None:
        if line.kind in _DECLARATIONS:
            self.statement.declare(line)
        elif line.kind == "assume":
            if self.fixed:
                raise line.body.error("the assumptions are given, and a proof cannot add or change one")
            raise line.body.error("assumptions come before the first lemma or step")
        elif line.kind == "step":
            self._step(line)
        else:
            self._end_chain()
            if line.kind == "induction":
                self._induction(self.open or self._current_goal(line), line.body)
            elif line.kind == "lemma":
                self._lemma(line)
            elif line.kind == "show":
                self._show(line)
            elif not re.match(r"\s*proof", line.body.text, re.I) or (self.open and self.open.steps):
                self._close()

    def _close(self) -> None:
        self.lemmas += [self.open] if self.open else []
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
        if any(name == lemma.lemma for lemma in self.lemmas):
            raise found[1].error(f"there is already a lemma {found[1].tidy}")
        self.open = replace(self._block(line, found[2]), lemma=name)

    def _show(self, line: Line) -> None:
        self._close()
        block = self.goal if not line.body and self.goal is not None else self._block(line, line.body)
        if self.fixed:
            same = [g for g in self.goals if [c.parts for c in g.head.claims] == [c.parts for c in block.head.claims]]
            if not same:
                raise line.body.error("the goal is given, and a proof cannot change it: use `lemma` for other results")
            self.goal, same[0].induction = same[0], block.induction or same[0].induction
        elif self.goal is not None and not self.goal.head.claims:
            self.goal.head = block.head
            if block.induction:
                raise line.body.error("a goal that is proved by induction comes before its steps")
        elif block is not self.goal:
            self.goals.append(block)
            self.goal = block

    def _block(self, line: Line, body: Span) -> Block:
        induction = line.reason and line.reason.match(r"induction(.*)")
        claims, sides = self._claims(self._unquantified(body, line))
        self._require_own_bounds(line, body, claims)
        block = Block(WrittenStep(line.number, claims, None if induction else self._citation(line), sides=sides))
        if induction:
            self._induction(block, induction[1])
        return block

    def _require_own_bounds(self, line: Line, body: Span, claims: Sequence[Claim]) -> None:
        """The bound in a `for all` holds for its own statement, and for the lemmas of a goal that has it."""
        used = forms.parameters(*(side for claim in claims for side in (claim.left, claim.right)))
        for name in sorted(used - {name for _, name, least in for_all(body)[1] if least is not None}):
            if (origin := self.bounded.get(name)) and (origin.kind, line.kind) != ("show", "lemma"):
                bound = f"for all {name} >= {self.scope.integers[name]}"
                raise body.error(f"{name} is in use `{bound}`: say that here too, or use another letter")

    def _citation(self, line: Line) -> Citation | None:
        return read_citation(line.reason, [str(lemma.lemma) for lemma in self.lemmas], self.later, self.scope)

    def _induction(self, block: Block, words: Span) -> None:
        claims, named = block.head.claims, words.match(r"(?:on|over) (.+?):?")
        if len(claims) != 1 or block.steps or (words and not named):
            raise words.error("write `by induction on t` after one comparison, and before its steps")
        present = sorted(forms.parameters(claims[0].left, claims[0].right) & set(self.scope.integers))
        names = [name for name in present if not named or name == name_of(named[1])]
        if len(names) != 1:
            raise words.error(f"say which index the induction is on; the statement has {', '.join(present) or 'none'}")
        block.induction = names[0]

    def _claims(self, body: Span) -> tuple[tuple[Claim, ...], tuple[Side, ...]]:
        reader = Reader(self.scope)
        if not (found := body.match(_FOR_SOME)):
            declare_indices(node := tree(body, self.scope), self.scope, may_narrow=False)
            read = [(Side.read(a, reader), relation, Side.read(b, reader)) for a, relation, b in links(node)]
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
        return (Claim(least, relation, Form(), body.tidy, needs + claim.needs, measure=measure),), ()

    def _unquantified(self, body: Span, line: Line) -> Span:
        """Every name is arbitrary anyway, so `for all` only declares a new whole number, with its least value."""
        body, quantified = for_all(body)
        for part, name, least in quantified:
            if name not in self.scope and least is None and not self.scope.sequences:
                raise part.error(f"{name} is not declared: declare it with `points` or `integers`")
            if name not in self.scope:
                declare_integer(name, self.scope, may_narrow=False)
                self.scope.integers[name] = least or 0
                self.bounded |= {name: line} if least else {}
            elif least is not None and (start := self.statement.setting().integers.get(name, -1)) != least:
                advice = f"assume {part.tidy}" if start < least else f"start at {start}"
                if start < least or line.kind != "step":
                    raise part.error(f"{name} is in use without this bound: use another letter, or {advice}")
        return body

    def _step(self, line: Line) -> None:
        body, reader = self._unquantified(line.body, line), Reader(self.scope)
        steps = (self.open or self._current_goal(line)).steps
        if body.match(_FOR_SOME):
            self._end_chain()
            steps.append(WrittenStep(line.number, self._claims(body)[0], self._citation(line)))
            return
        relations = []
        if (found := body.match(rf"({RELATION})(.*)")) and not self._opens_inner_product(body):
            if self.previous is None:
                raise body.error("this line continues a chain, and there is none before it")
            relations, body = [SIGNS[str(found[1])][1]], found[2]
        elif self.dangling:
            self._end_chain()
        declare_indices(node := tree(body, self.scope), self.scope, may_narrow=False)
        sides = [self.previous] if relations and self.previous else []
        starts_chain = not relations or self.dangling is not None
        sides += [Side.read(part, reader) for part in (node.args if node.op == "compare" else [node])]
        relations += node.value if node.op == "compare" else []
        self.previous, self.dangling = sides[-1], None if relations else body
        if relations:
            claims = tuple(map(compared, sides, relations, sides[1:]))
            pairs = tuple(side for pair in pairwise(sides) for side in pair)
            steps.append(WrittenStep(line.number, claims, self._citation(line), starts_chain, pairs))

    def _opens_inner_product(self, body: Span) -> bool:
        if not body.match(r"<[^=].*"):
            return False
        try:
            tree(body, self.scope)
        except ParseError:
            return self.previous is None
        return True
