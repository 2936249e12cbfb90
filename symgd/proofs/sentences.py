"""A sentence as the kernel's statement. Assumptions, goals, lemmas and steps are all read here."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from typing import Any

from symgd.core.errors import InputError, LimitError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.statements import Both, Constraint, Either, Every, Implies, Some, Sort, Statement
from symgd.proofs import binders, clauses, needs, splitting
from symgd.proofs.binders import Binder
from symgd.proofs.connectives import given, negation, related
from symgd.proofs.formulas import tree
from symgd.proofs.functions import value_of
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.matrices.sentences import Sentences as MatrixSentences
from symgd.proofs.properties import described
from symgd.proofs.reader import Reader
from symgd.proofs.said import Said, available
from symgd.proofs.scope import Scope
from symgd.proofs.splitting import FOR_ALL, IFF, IMPLIES, OR, PROVIDED, SUCH_THAT, THERE_IS, cut, masked, trimmed
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import both, inside
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.proofs.clauses import FOR_SOME, for_all, located
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import Span

_CLOSING = f"{FOR_ALL}|{splitting.FOR_SOME}"
_UNIQUE = r"!|(?:exactly|precisely) one\b|one and only one\b|an? unique\b"
_HAS_BEST = (
    rf"(.+?) (?:has|attains) ({_UNIQUE}|at most one|at least one|an?|its|no) "
    r"(?:global )?(min|max)im(?:i[sz]er|um)( (?:on|over) .+)?"
)
_DEEPEST, _MOST_TRIED, _MOST_CLAUSES = 24, 100, 2_000
Body = Callable[["Sentence", bool], Statement]


def statement_of(span: Span, scope: Scope, declaring: bool = False) -> Statement:
    """As it is read when it is assumed."""
    with located(span):
        return Sentence(scope, declaring).read(span, assumed=True)


def read_sentence(span: Span, scope: Scope) -> Assertion | None:
    """As it is read when it is to be shown. None for a chain of comparisons, with or without a plain `for all`."""
    if _is_a_chain(span, scope):
        return None
    sentence = Sentence(scope)
    with located(span):
        statement = sentence.read(span, assumed=False)
    is_free = (v for v in sentence.vectors if not any("'" in name for name in _names(v)))
    return Assertion.of(statement, span.tidy, tuple(dict.fromkeys(is_free)))


def definitions(span: Span, scope: Scope) -> dict[str, Statement]:
    """The ways to show a property, by name, with the usual one first. There are none if the span is no property."""
    with contextlib.suppress(ParseError, Unable), located(span):
        said = described(Sentence(scope.draft()), trimmed(span)) if len(splitting.conjuncts(span, scope)) == 1 else None
        sized = scope.topic(Arrays).spaces.sized
        return {name: sized(way) for name, way in available(said.ways).items()} if said else {}
    return {}


def _names(vector: Vector) -> list[str]:
    return [*forms.parameters(vector), *(a.args[0] for a in forms.atoms_in(vector) if a.kind == "point")]


def _is_a_chain(span: Span, scope: Scope) -> bool:
    try:
        body, quantified = for_all(span)
    except ParseError:
        return False
    some = None if quantified else body.match(FOR_SOME)
    if some and some[2].match(r"\w") and (binders.is_index(some[2].tidy, some[1]) or some[2].tidy in "ijkt"):
        body = some[1]
    if splitting.has_words(body) or splitting.opens(span):
        return False
    if any(re.search(rf"(?<!\w){name}_", str(body)) for name in (*scope.counts, *scope.lengths)) and quantified:
        return False
    with contextlib.suppress(InputError):
        node, draft = tree(body, scope), Sentence(scope.draft())
        if node.op == "tends" or clauses.is_logical(node, scope):
            return False
        if quantified:
            draft.read(span, assumed=False)
            return not draft.is_special
        if node.op == "compare" and set(node.value) == {"=="} and MatrixSentences(draft.reader).comparison(node):
            return True
        return draft.of_a_topic(body) is None and draft.of_a_topic(node) is None
    return True


class Sentence:
    """A clause is `assumed` where the statement takes it for granted. A property then gives all that it means, and
    otherwise asks for one definition."""

    def __init__(self, scope: Scope, declaring: bool = False) -> None:
        self.scope, self.reader = scope, Reader(scope, declaring)
        self.vectors: list[Vector] = []
        self.presupposed: list[Statement] = []
        """What a declaring sentence needs of its free names, outside any `if` or `or`."""
        self.said: list[Said] = []
        """The properties that it speaks of."""
        self.is_special = False
        """Whether a topic has read a part."""
        self._conditional = not declaring
        self._guards: list[Statement] = []
        self._loose: dict[str, tuple[set[str], list[Statement], bool]] = {}
        """For a whole number with an open range: the names bound so far, its limits, and whether it has a start."""
        self._depth, self._work = 0, [0]

    def read(self, span: Span, assumed: bool) -> Statement:
        self._depth, self._work[0] = self._depth + 1, self._work[0] + 1
        if self._depth > _DEEPEST or self._work[0] > _MOST_CLAUSES:
            raise LimitError("the sentence is too involved: split it into several")
        try:
            found = self._read(trimmed(span), assumed)
            return found if self.scope.bound or self._depth > 1 else self.reader.shapes.spaces.sized(found)
        except Unable as problem:
            raise span.error(str(problem)) from None
        finally:
            self._depth -= 1

    def _read(self, span: Span, assumed: bool) -> Statement:
        if not span:
            raise span.error("a comparison or a property is expected here")
        if found := span.match(rf"(?:{FOR_ALL})(.*)"):
            return self._bound(Every, *binders.opening(found[1]), assumed)
        if found := span.match(rf"(?:{THERE_IS})\s*(?:({_UNIQUE})|(no)\b|some\b)?(.*)"):
            return self._there_is(found[3], assumed, bool(found[1]), bool(found[2]))
        if found := span.match(r"(?:each|every|all(?: the)?) (\S+?_\{?(\w)\}? .*)"):
            return self.quantified(Every, binders.binders(found[2]), found[1], assumed)
        if (bracketed := span.match(rf"(.*\S)\s*\(((?:{_CLOSING}).*)\)")) and masked(span).rstrip("\0)").endswith("("):
            blanked = span.text[: bracketed[2].start - 1] + " " + span.text[bracketed[2].start :]
            return self.read(replace(span, text=blanked, end=span.end - 1), assumed)
        if len(parts := splitting.conjuncts(span, self.scope)) > 1:
            return both(*(self.read(part, assumed) for part in parts))
        span = replace(span, text=parts[0].text) if parts and parts[0].start == span.start else span
        if splitting.has_words(span) and (joined := self._joined(span, assumed)) is not None:
            return joined
        if len(parts := cut(span, _CLOSING, 1)) > 1:
            kind = Some if re.match(splitting.FOR_SOME, span.text[parts[0].end :], re.I) else Every
            listed, *inner = cut(parts[1], splitting.FOR_SOME if kind is Every else FOR_ALL, 1)
            if inner:
                raise inner[0].error(
                    "the order of these quantifiers is unclear: write `for all e > 0 there is d such that ...`"
                )
            return self._bound(kind, listed, parts[0], assumed)
        if splitting.has_words(span) and (
            found := span.match(r"(?:not\b|¬|\\neg\b|\\lnot\b|it is not (?:true|the case) that)(.*)")
        ):
            with self.conditional():
                return negation(self.read(found[1], False))
        if found := span.match(_HAS_BEST):
            return self._has_best(found, assumed)
        return clauses.read(self, span, assumed)

    def _has_best(self, parts: Sequence[Span], assumed: bool) -> Statement:
        whole, subject, how_many, way, where = parts
        name = next(letter for letter in ("x", "z", "w", "xs") if not splitting.mentions(whole, letter))
        rest = worded(whole, f"{name} such that {name} {way.tidy}imizes {subject.tidy} {where.tidy}")
        is_limited = bool(how_many.match("at most one"))
        found: Any = self._there_is(
            rest, assumed, is_limited or bool(how_many.match(_UNIQUE)), bool(how_many.match("no"))
        )
        return found.parts[1] if is_limited else found

    def _joined(self, span: Span, assumed: bool) -> Statement | None:
        """Two sentences with `iff`, `if`, `implies` or `or`."""
        head = cut(span, rf"(?<=\w)\s*(?:{THERE_IS})|,\s*(?:{THERE_IS})", 1)[0]
        if found := span.match(r"if\b(.*)"):
            parts = cut(found[1], r"\bthen\b", 1)
            word, parts = IMPLIES, parts if parts[1:] else cut(found[1], ",")
            if len(parts) != 2:
                raise span.error("write `if ... then ...`")
        elif word := next(
            (
                w
                for w in (IFF, IMPLIES, PROVIDED, OR)
                if len(cut(head, w, 1)) > 1 or re.search(rf"(?:{w})\s*(?:{THERE_IS})", masked(span), re.I)
            ),
            "",
        ):
            parts = cut(span, word, 1)
        else:
            return None
        first, second = parts
        closing = cut(second, _CLOSING, 1)
        is_closed = closing[1:] and closing[0] and not splitting.opens(second)
        if is_closed and any(splitting.is_free_in(first, name) for name in splitting.bound_names(closing[1])):
            kind = Some if re.match(splitting.FOR_SOME, span.text[closing[0].end :], re.I) else Every
            return self._bound(kind, closing[1], replace(span, end=closing[0].end), assumed)
        if not span.match(r"if\b.*"):
            splitting.require_one_reading(first, f"[,;]|{splitting.AND}" if word == PROVIDED else "[,;]")
        splitting.require_one_reading(second, "[,;]")
        if word == IFF and len(cut(second, IFF)) > 1:
            raise second.error("state one equivalence at a time")
        with self.conditional():
            if word == OR:
                first = (first.match(r"either\b(.*)") or [first] * 2)[1]
                either = self.read(first, assumed), self.read(second, assumed)
                return Either(tuple(p for part in either for p in (part.parts if isinstance(part, Either) else [part])))
            pairs = {IFF: [(first, second), (second, first)], IMPLIES: [(first, second)], PROVIDED: [(second, first)]}
            return both(*(self._implication(a, b, assumed) for a, b in pairs[word]))

    def _implication(self, condition: Span, then: Span, assumed: bool) -> Statement:
        with self._under([premise := self.read(condition, not assumed)]):
            return Implies(premise, self.read(then, assumed))

    @contextlib.contextmanager
    def conditional(self) -> Iterator[None]:
        outer = self._conditional, self.reader.in_a_case
        self._conditional = self.reader.in_a_case = True
        yield
        self._conditional, self.reader.in_a_case = outer

    @contextlib.contextmanager
    def _under(self, guards: Sequence[Statement]) -> Iterator[None]:
        outer, self._guards = (
            self._guards,
            [*self._guards, *(g for s in guards for g in (s.parts if isinstance(s, Both) else [s]))],
        )
        self.reader.guards = self._guards
        yield
        self.reader.guards = self._guards = outer

    def _there_is(self, rest: Span, assumed: bool, is_unique: bool, is_denied: bool) -> Statement:
        parts = cut(rest, f"{SUCH_THAT}|:", 1)
        listed, body = parts if parts[1:] else binders.opening(rest)
        if is_denied:
            with self.conditional():
                return negation(self._bound(Some, listed, body, False))
        some = self._bound(Some, listed, body, assumed)
        if not is_unique:
            return some
        if not isinstance(some, Some) or len(found := binders.binders(listed)) > 1:
            raise listed.error("only one name can be said to be unique")
        taken = {*self.scope.taken, *(part.name for part in inside(some) if isinstance(part, Every | Some))}
        other = next(name for k in count(1) if (name := found[0].name + "'" * k) not in taken)
        one, two = value_of(some.name, some.sort), value_of(other, some.sort)
        second = some.at(two if isinstance(two, Vector) else forms.held(two))
        same = Implies(both(some.body, second), related(one, "=", two))
        return Both((some, Every(some.name, some.sort, Every(other, some.sort, same))))

    def _bound(self, kind: type[Every | Some], listed: Span, body: Span, assumed: bool) -> Statement:
        return self.quantified(kind, binders.binders(trimmed(listed)), body, assumed)

    def quantified(
        self, kind: type[Every | Some], found: Sequence[Binder], body: Span, assumed: bool, read: Body | None = None
    ) -> Statement:
        """Each name has the likeliest sort with which the body can be read."""
        read = read or (lambda sentence, assumed: sentence.read(body, assumed))
        choices = [list(enumerate(binders.sorts(binder, body, self.scope))) for binder in found]
        tried = [[sort for _, sort in c] for c in sorted(product(*choices), key=lambda c: sum(k for k, _ in c))]
        chosen = tried[0]
        for sorts in tried[:_MOST_TRIED] if tried[1:] else ():
            draft = Sentence(self.scope.draft(), self.reader.declaring)
            draft._depth, draft._work, draft._guards = self._depth, self._work, [*self._guards]
            with contextlib.suppress(ParseError, Unable):
                draft._closed(kind, found, sorts, read, assumed)
                chosen = sorts
                break
        binders.check(found, chosen, body, self.scope, self.reader.declaring)
        found = [binders.along_a_list(binder, body, self.scope) for binder in found]
        return self._closed(kind, found, chosen, read, assumed)

    def _closed(
        self, kind: type[Every | Some], found: Sequence[Binder], sorts: Sequence[Sort], read: Body, assumed: bool
    ) -> Statement:
        scope, sort_of = self.scope, {binder.name: sort for binder, sort in zip(found, sorts, strict=True)}
        with contextlib.ExitStack() as stack:
            names = [stack.enter_context(scope.fresh(name, sort)) for name, sort in sort_of.items()]
            values = dict(zip(sort_of, map(value_of, names, sorts), strict=True))
            stack.enter_context(scope.binding(values))
            guards: list[Statement] = []
            for binder, own in zip(found, names, strict=True):
                within = binder.shares.within if binder.shares and binders.is_shared(binder, sort_of) else binder.within
                mine = clauses.ranges(self, binder, within, values[binder.name], assumed == (kind is Some))
                mine = [needs.in_whole_numbers(guard, scope.integers) for guard in mine]
                is_capped = any(
                    isinstance(g, Constraint) and any(ns == {own: 1} and c < 0 for ns, c in g.ratio.terms())
                    for g in mine
                )
                if sort_of[binder.name] == "whole" and not is_capped:
                    self._loose[own] = set(scope.taken), guards, bool(mine)
                    stack.callback(self._loose.pop, own)
                guards += [guard for guard in mine if not needs.is_plain(guard, [own] * (own in scope.integers))]
            with self._under(guards):
                statement = read(self, assumed)
        statement = given(guards, statement) if kind is Every else both(*guards, statement)
        for own, sort in reversed(list(zip(names, sorts, strict=True))):
            statement = kind(own, sort, statement)
        return statement

    def leaf(self, statement: Statement, wanted: Sequence[Statement]) -> Statement:
        """With what its text needs in order to be defined. An index with an open range keeps to where that holds."""
        rest = []
        for need in dict.fromkeys(wanted):
            primed = {name for name in forms.parameters(need) if name.endswith("'")}
            primed |= {a.args[0] for a in forms.atoms_in(need) if a.kind == "point" and a.args[0].endswith("'")}
            if not primed and not self._conditional:
                self.presupposed.append(need)
            elif not (need in self._guards or needs.is_plain(need, self.scope.integers) or self._limits(need, primed)):
                rest.append(need)
        return needs.defined(statement, rest)

    def _limits(self, need: Statement, primed: set[str]) -> bool:
        is_range = (
            isinstance(need, Constraint) and need.relation == ">=" and forms.is_index(need.ratio, self.scope.integers)
        )
        for own, (outer, guards, has_start) in self._loose.items() if is_range else ():
            is_upper = any(names == {own: 1} and c < 0 for names, c in need.ratio.terms())  # type: ignore[attr-defined]
            if own in primed and primed <= outer and (is_upper or not has_start):
                guards.append(need)
                return True
        return False

    def of_a_topic(self, part: object) -> Statement | None:
        """A span or a node that a topic reads."""
        before = len(self.reader.needs)
        for topic in self.scope.topics:
            read = topic.sentence if isinstance(part, Span) else topic.comparison
            if (found := read(self.reader, part)) is not None:  # type: ignore[arg-type]
                self.is_special = True
                return self.leaf(found, self.reader.needs[before:])
        return None
