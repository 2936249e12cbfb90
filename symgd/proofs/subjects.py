"""The function and the constant that a property speaks of."""

from __future__ import annotations

import re
from dataclasses import replace

from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.proofs import applications
from symgd.proofs.connectives import TRUE
from symgd.proofs.formulas import Side, tree, with_indices
from symgd.proofs.functions import Function, value_of
from symgd.proofs.meanings import Meanings
from symgd.proofs.readers import OfSentences
from symgd.proofs.splitting import NAME
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node

_PREFIXES = ("non", "not", "un", "no")
PROPERTIES = (
    "f is beta-smooth, convex, mu-strongly convex, B-Lipschitz, bounded below or twice continuously differentiable, "
    "or grad f is L-Lipschitz"
)


def function_of(sentence: OfSentences, span: Span) -> Function:
    """A name, a member such as `f_i`, or a formula of such names, as in `f + g`."""
    scope, reader = sentence.scope, sentence.reader
    span = (span.match(rf"({NAME})\(\s*{NAME}\s*\)") or [span] * 2)[1]
    if scope.is_function(name := canonical(span.tidy)):
        return applications.named(reader, name)
    if (member := span.match(r"([^\W_]+)(?:_(\w|\{.+\})|([ᵢⱼₖ]))")) and scope.is_function(
        stem := canonical(member[1].tidy)
    ):
        script = canonical(f"x{member[3]}")[2:] if member[3] else ""
        if (letter := script or member[2].tidy).isalpha() and letter not in scope:
            raise span.error(f"say for which {letter}: write `each {span.tidy} is ...`")
        index = reader.whole(
            Node("name", value=script, text=span.text, start=span.start, end=span.end)
            if script
            else tree(member[2], scope)
        )
        reader.needs.clear()
        function = applications.named(reader, stem, index)
        sentence.leaf(TRUE, [need for need in reader.needs if isinstance(need, Constraint)])
        return function
    node = with_indices(tree(span, scope), scope)
    if not (bare := [part for part in node.walk() if part.op == "bare"]):
        if isinstance(scope.values.get(name), Vector):
            raise span.error(f"{name} is a point: it may minimize a function, or be in a set")
        advice = "declare a function with `functions g` or `let g(x) = ...`, and a set with `sets C`"
        raise span.error(f"{span.tidy} is not known to be a function or a set: {advice}")
    ((own, sort),) = Meanings(scope, applications.named(reader, bare[0].value)).function.places

    def at_the_place(part: Node) -> Node:
        if part.op == "bare":
            return replace(part, op="call", args=(replace(part, op="name", value=own),))
        return replace(part, args=tuple(map(at_the_place, part.args)))

    with scope.fresh(own.rstrip("'"), sort) as place, scope.binding({own: value_of(place, sort)}):
        side = Side.read(at_the_place(node), reader)
    return Function(span.tidy, ((place, sort),), side.value, side.needs)


def constant(sentence: OfSentences, span: Span) -> Ratio:
    scope = sentence.scope
    for word in re.finditer(r"(?<![\w\\])[A-Za-z]{2,}(?![\w(])", text := str(span)):
        is_name = len(word[0]) < 4 and word[0] == text.strip() and span.text[span.end : span.end + 1] == "-"
        if word[0].lower() in _PREFIXES or not (is_name or word[0] in GREEK_NAMES or word[0] in scope):
            raise span.part(word.start()).error(
                f"{word[0]} is not a constant, and is not understood here: write {PROPERTIES}"
            )
    node = with_indices(tree(span, scope), scope)
    before = len(sentence.reader.needs)
    value = sentence.reader.ratio(node)
    if node.op == "add" and not node.bracket and re.search(r"\w-\w", text):
        raise span.error(f"{span.tidy} may be words or a difference: put a difference in brackets")
    scope.roles.shown.update(value.free)
    sentence.leaf(TRUE, sentence.reader.needs[before:])
    return value
