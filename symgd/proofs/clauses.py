"""A clause with no quantifier or connective in words: comparisons, membership of a set, or a property."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symgd.core.errors import ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Either, Every, Some, Statement
from symgd.proofs import applications, binders, meanings, properties, splitting
from symgd.proofs.binders import Binder
from symgd.proofs.connectives import given, negation, over, related
from symgd.proofs.formulas import Side, compared, declare_indices, read_links, tree, trees
from symgd.proofs.lists import shared
from symgd.proofs.memberships import set_of
from symgd.proofs.readers import OfSentences
from symgd.proofs.scope import Scope
from symgd.proofs.splitting import DOTS, IN, cut, masked, trimmed
from symgd.search.gram.statements import both
from symgd.syntax.names import canonical
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node

_SUBSET = r"[⊆⊂]|\\subset(?:eq)?\b|\bis\s+(?:a\s+subset\s+of|contained\s+in)\b"
_MEMBER = rf"(?:\b(?:is|are|lies?)\s+)?(?:(?:\bnot\s+)?(?:{IN})|∉|\\notin\b)"
_FLIPPED = str.maketrans("<>", "><")


def is_logical(node: Node, scope: Scope) -> bool:
    """Whether it is more than comparisons that all hold."""
    if node.op == "in":
        return node.args[1].op in ("subgrad", "member", "extreme") or node.args[1].value in scope.sets
    if node.op == "compare":
        return any(_is_extreme(side, scope) for side in node.args)
    return node.op in ("or", "not") or (node.op == "and" and any(is_logical(part, scope) for part in node.args))


def require_no_bound_on_e(node: Node) -> None:
    """Whoever assumes how e compares with a number means a variable by it."""
    for sides in pairwise(node.args) if node.op == "compare" else [node.args] * (node.op == "in"):
        leaves = [part for side in sides for part in side.walk() if not part.args or part.op in ("call", "grad")]
        if all(part.op in ("number", "constant") for part in leaves):
            for part in (part for part in leaves if part.value == "e"):
                raise part.error("e is Euler's number here: for a variable, declare `scalars e` or write eps")


def _is_extreme(node: Node, scope: Scope) -> bool:
    """Whether it needs a quantifier, as `inf f` does not."""
    if node.op != "extreme":
        return False
    body, *below = node.args
    is_named = body.op == "bare" or (body.op == "call" and list(body.args) == below)
    return not (is_named and node.value in ("inf", "min") and scope.lowest.get(body.value, ("", False))[1])


def read(sentence: OfSentences, span: Span, assumed: bool) -> Statement:
    if (found := sentence.of_a_topic(span)) is not None:
        return found
    if splitting.has_words(span):
        if len(parts := cut(span, _SUBSET, 1)) > 1:
            small, large = (set_of(sentence, part) for part in parts)
            scope = sentence.scope
            return over(
                Every, scope, [("x", small.sort)], lambda x: given([small.holds(x)], large.has(x, scope.integers))
            )
        if said := properties.described(sentence, span):
            sentence.said.append(said)
            return said.statement(assumed)
        if len(parts := cut(span, f"{_MEMBER}|=(?=.*(?:{DOTS}))", 1)) > 1:
            within, is_denied = set_of(sentence, parts[1]), re.search("not|∉", span.text[parts[0].end : parts[1].start])
            sides = [Side.read(node, sentence.reader) for node in trees(parts[0], sentence.scope)]
            members = [(within.has(side.value, sentence.scope.integers), side.needs) for side in sides]
            return both(*(sentence.leaf(negation(s) if is_denied else s, wanted) for s, wanted in members))
    doubts: list[ParseError] = []
    nodes = (
        [*shared(trees(span, sentence.scope), span, doubts)] if "," in masked(span) else [tree(span, sentence.scope)]
    )
    if doubts:
        raise doubts[0]
    return both(*(formula(sentence, node, span, assumed) for node in nodes))


def formula(sentence: OfSentences, node: Node, span: Span, assumed: bool) -> Statement:
    scope, reader = sentence.scope, sentence.reader
    if node.op == "and":
        return both(*(formula(sentence, part, span, assumed) for part in node.args))
    if node.op in ("or", "not"):
        with sentence.conditional():
            parts = tuple(formula(sentence, part, span, assumed and node.op == "or") for part in node.args)
        return Either(parts) if node.op == "or" else negation(parts[0])
    if assumed:
        require_no_bound_on_e(node)
    declare_indices(node, scope, may_narrow=reader.declaring)
    if (found := sentence.of_a_topic(node)) is not None:
        return found
    if is_logical(node, scope):
        return _member(sentence, node, span, assumed) if node.op == "in" else _extreme(sentence, node, span, assumed)
    found_parts = []
    for left, relation, right in read_links(node, reader):
        sentence.vectors += compared(left, relation, right).vectors
        found_parts.append(sentence.leaf(related(left.value, relation, right.value), left.needs + right.needs))
    return both(*found_parts)


def _member(sentence: OfSentences, node: Node, span: Span, assumed: bool) -> Statement:
    reader, (item, where) = sentence.reader, node.args
    if where.op == "extreme":
        return _extreme(sentence, replace(node, op="compare", value=("in",)), span, assumed)
    side = Side.read(item, reader)
    if where.op == "name":
        sentence.scope.require_steady(where.value, sentence.scope.sets[where.value].condition)
        return sentence.leaf(sentence.scope.sets[where.value].has(side.value, sentence.scope.integers), side.needs)
    function, point = applications.subdifferential(reader, where)
    return sentence.leaf(meanings.subgradient(sentence.scope, function, point, side.value), list(reader.needs))


def _extreme(sentence: OfSentences, node: Node, span: Span, assumed: bool) -> Statement:
    """A comparison with a maximum, a supremum or an `argmin` for one side, by what that means."""
    scope, relation, (extreme, other) = sentence.scope, node.value[0], node.args[:2]
    if not _is_extreme(extreme, scope):
        extreme, other, relation = other, extreme, relation.translate(_FLIPPED)
    if len(node.args) > 2 or _is_extreme(other, scope) or not _is_extreme(extreme, scope):
        raise node.error("compare a maximum or a minimum with one formula at a time")
    kind, (body, *below), side = extreme.value, extreme.args, Side.read(other, sentence.reader)
    if not below:
        raise extreme.error(
            f"say over what, as in {kind}_x {body.source}(x), or `assume {body.source} is bounded below`"
        )
    where = trimmed(
        replace(span, start=below[0].start + (below[0].bracket == "{"), end=below[0].end - (below[0].bracket == "{"))
    )
    names = [part for part in below[0].walk() if part.op == "name" and part.value not in scope.sets]
    name = next((part for part in names if part.value not in scope), names[0] if names else None)
    if name is None:
        raise where.error("say over what, as in max_{x in C}")
    is_listed = (own := splitting.bound_name(where)) and canonical(own.tidy) == name.value
    found = (
        binders.binders(where)
        if is_listed
        else [Binder(replace(span, start=name.start, end=name.end), name.value, conditions=[where])]
    )
    up, whole = "<" if kind in ("max", "sup", "argmax") else ">", replace(span, start=body.start, end=body.end)

    def said(quantifier: type[Every | Some], sign: str, level: Any, outer: OfSentences = sentence) -> Statement:
        def test(inner: OfSentences, _: bool) -> Statement:
            value = Side.read(body, inner.reader)
            return inner.leaf(related(value.value, sign, level), value.needs)

        return outer.quantified(quantifier, found, whole, assumed, test)

    def is_best(inner: OfSentences, _: bool) -> Statement:
        value = Side.read(body, inner.reader)
        return inner.leaf(said(Every, up + "=", value.value, inner), value.needs)

    if kind.startswith("arg"):
        if relation not in ("==", "in"):
            raise node.error(f"write x in {kind}_y ...")
        with scope.binding({name.value: side.value}):
            best, allowed = (
                Side.read(body, sentence.reader),
                ranges(sentence, found[0], found[0].within, side.value, assumed),
            )
        return sentence.leaf(both(*allowed, said(Every, up + "=", best.value)), side.needs + best.needs)
    down, is_attained = up.translate(_FLIPPED), kind in ("max", "min")
    if relation not in ("==", up + "=", down) and not (is_attained and relation == down + "="):
        raise node.error(f"compare a {kind} by =, {up}= or {down}")
    parts = [said(Every, up + "=", side.value)] if relation in ("==", up + "=") else [said(Some, relation, side.value)]
    if relation == "==" and is_attained:
        parts.append(said(Some, "==", side.value))
    elif is_attained:
        parts.append(sentence.quantified(Some, found, whole, assumed, is_best))
    elif relation == "==":

        def near(e: Any) -> Statement:
            return given([related(e, ">", Form())], said(Some, down, side.value + e.scaled(-1 if up == "<" else 1)))

        parts.append(over(Every, scope, [("eps", "real")], near))
    return sentence.leaf(both(*parts), side.needs)


def ranges(sentence: OfSentences, binder: Binder, within: Span | None, value: Any, assumed: bool) -> list[Statement]:
    """What a quantifier's list says of one name."""
    zero = type(value)()
    found = [set_of(sentence, within).has(value, sentence.scope.integers)] if within else []
    signs = {"non-?zero": "!=", "positive": ">", "non-?negative": ">="}
    found += [related(value, sign, zero) for word, sign in signs.items() if re.search(word, binder.words)]
    found += [related(forms.square(value), "=", Form.of(1))] if "unit" in binder.words else []
    with sentence.conditional():
        found += [sentence.read(condition, assumed) for condition in binder.conditions]
    return conjuncts(*found)
