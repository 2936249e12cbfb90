"""Sets as they are written, and their properties."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.statements import Every, Some, Statement
from symgd.proofs import applications, binders, meanings
from symgd.proofs.binders import NATURALS, SPACE
from symgd.proofs.connectives import related
from symgd.proofs.formulas import declare_integer, tree
from symgd.proofs.functions import value_of
from symgd.proofs.readers import OfSentences
from symgd.proofs.said import Said
from symgd.proofs.scope import Scope
from symgd.proofs.sets import Set
from symgd.proofs.splitting import DOTS, cut, masked, trimmed
from symgd.search.gram.context import SETS
from symgd.search.gram.statements import both, inside
from symgd.syntax.meaning.comparisons import infinity
from symgd.syntax.names import canonical
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import Span

_UNION, _INTERSECTION = r"∪|\\cup\b|\bunion\b", r"∩|\\cap\b|\b(?:cap|intersect)\b"
_ADJECTIVES = {
    "convex": meanings.convex,
    "closed": meanings.closed,
    "nonempty": meanings.nonempty,
    "bounded": meanings.bounded,
}


def set_of(sentence: OfSentences, span: Span) -> Set:
    """A name, an interval, a range of indices, `{x : ...}`, or a union or an intersection of such."""
    scope, reader, text = sentence.scope, sentence.reader, str(span).strip()
    span = span.part(str(span).index(text), str(span).index(text) + len(text))
    in_words = span.match(r"the (intersection|union) of (.+) and (.+)")
    for sign in (_UNION, _INTERSECTION):
        if len(parts := in_words[2:] if in_words else cut(span, sign)) > 1:
            is_union = in_words[1].tidy.lower() == "union" if in_words else sign == _UNION
            return reduce(lambda a, b: a.joined(b, is_union), (set_of(sentence, part) for part in parts))
    if (name := canonical(text)) in scope.sets:
        scope.require_steady(name, scope.sets[name].condition)
        return scope.sets[name]
    if span.match(r"(?:subgrad\b|∂|\\partial).*"):
        node = tree(worded(span, f"0 in {text}"), scope).args[1]
        function, point = applications.subdifferential(reader, node)
        with scope.fresh("g", sort := function.places[0][1]) as own:
            return Set(text, own, sort, meanings.subgradient(scope, function, point, value_of(own, sort)))
    if space := span.match(rf"{SPACE}(\^\{{?[a-z]\}}?|[ᵈⁿ])?|({NATURALS})"):
        return Set.whole("point" if space[1] else "whole" if space[2] else "real")
    braced = span.match(r"(?:\\left)?\\?\{(.*?)(?:\\right)?\\?\}")
    if braced and len(parts := cut(braced[1], r":|\\mid\b|\\colon\b|(?<=\s)\|(?=\s)|\bsuch that\b", 1)) > 1:
        return _built(sentence, span, *parts)
    listed, x = braced[1] if braced else span, value_of("x'", "real")

    def number(part: Span, is_whole: bool) -> Form:
        node = tree(part, scope)
        for name in (leaf.value for leaf in node.walk() if leaf.op == "name" and is_whole):
            declare_integer(name, scope, reader.declaring)
        return Form.of(reader.whole(node)) if is_whole else reader.scalar(node)

    ends = cut(listed, DOTS, 1) if re.search(DOTS, str(listed)) else []
    if ends:
        firsts = [number(part, True) for part in filter(None, ends[0].split(","))]
        if not firsts or any(later != firsts[0] + Form.of(k) for k, later in enumerate(firsts)):
            raise span.error("a range goes up in steps of 1, as in 1..n")
        if not (first := forms.held(firsts[0])).names and first.top < 0:
            raise span.error("whole numbers start at 0: shift this range")
        last = [related(x, "<=", number(part, True)) for part in map(trimmed, ends[1:]) if part]
        return Set(text, "x'", "whole", both(*[related(x, ">=", firsts[0])] * bool(firsts[0]), *last))
    if found := span.match(r"\[(\w)\]"):
        return Set(text, "x'", "whole", both(related(x, ">=", Form.of(1)), related(x, "<=", number(found[1], True))))
    if re.fullmatch(r"[(\[]\0*[)\]]", masked(span)) and len(parts := cut(span.part(1, len(text) - 1), ",")) == 2:
        signs = ">" + "=" * (text[0] == "["), "<" + "=" * (text[-1] == "]")
        finite = [
            (part, sign)
            for part, sign in zip(parts, signs, strict=True)
            if infinity(tree(part, scope)) != (-1 if ">" in sign else 1)
        ]
        return Set(text, "x'", "real", both(*(related(x, sign, number(part, False)) for part, sign in finite)))
    raise span.error("this set is not supported: write a name from `sets C`, [a, b], 1..n, R^d or {x : ...}")


def _built(sentence: OfSentences, span: Span, listed: Span, condition: Span) -> Set:
    if len(found := binders.binders(trimmed(listed))) != 1:
        raise listed.error("write a set as {x : ...}, with one name")
    with sentence.conditional():
        some: Any = sentence.quantified(Some, found, condition, False)
    # The condition may be put inside any other statement, so the names that it binds stay its own.
    sentence.scope.taken |= {part.name for part in inside(some.body) if isinstance(part, Every | Some)}
    return Set(span.tidy, some.name, some.sort, some.body)


def of_set(scope: Scope, within: Set, words: Span) -> Said:
    """Such as `closed convex`."""
    listed = re.sub("non.empty", "nonempty", words.tidy.lower()).replace("compact", "closed bounded").split()
    if not listed or any(word not in _ADJECTIVES for word in listed):
        raise words.error("this property is not known: a set may be convex, closed, nonempty, bounded or compact")

    def meaning(kept: Sequence[str]) -> Statement:
        return both(*(_ADJECTIVES[word](scope, within) for word in kept))

    within.as_a_domain()
    # The functions of a counterexample are continuous, and only `proj` makes use of a set's being closed.
    granted = [word for word in listed if word != "closed" or not within.is_plainly_closed]
    ways, details = {"segment": partial(meaning, listed)}, {"name": within.name, "words": " ".join(listed)}
    return Said(
        SETS if {*listed} - {"closed"} == {"convex"} else "",
        ways,
        lambda: (meaning(granted),),
        subject=within,
        details=details,
    )
