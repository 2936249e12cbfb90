"""A clause such as `F is convex` or `xs minimizes f on C`: its subject, its property, and the definitions of that."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Curvature, Some, Statement
from symgd.proofs import applications, meanings
from symgd.proofs.connectives import TRUE, given, negation, over, related
from symgd.proofs.formulas import Side, tree, with_indices
from symgd.proofs.functions import Function, value_of
from symgd.proofs.meanings import Meanings
from symgd.proofs.memberships import of_set, set_of
from symgd.proofs.readers import OfSentences
from symgd.proofs.said import Said, available
from symgd.proofs.scope import Scope
from symgd.proofs.splitting import AND, OF_SETS, VERB, cut, trimmed
from symgd.proofs.subjects import PROPERTIES, constant, function_of
from symgd.search.gram.context import (
    CONTINUITY,
    CONVEX,
    LIPSCHITZ,
    MINIMALITY,
    PL,
    SMOOTH,
    STRONGLY_CONVEX,
    SUBGRADIENT,
)
from symgd.search.gram.statements import both
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.names import canonical
from symgd.syntax.proofs.lines import Span

TWICE = r"twice(?:[\s-]+continuously)?[\s-]+differentiable|(?:in )?C\s*(?:\^?\{?2\}?|²)"
ONCE = r"(?:continuously )?differentiable|(?:in )?C\s*\^?\{?1\}?"
BELOW = r"(?:bounded (?:from )?below|lower[\s-]+bounded)"
_LOJASIEWICZ = r"(?:P-?[LŁ]|Polyak[\s-]+[LŁ]ojasiewicz)(?: \(P[LŁ]\))?(?: (?:inequality|condition))?"
DOMINATED = rf"(?:the )?(?:(.+?)[\s-]+)??{_LOJASIEWICZ}(?: with (?:(?:constant|parameter) )?(.+))?"
MINIMIZES = (
    r"(.+?) (?:m(in|ax)imi[sz]es|is (an?|the|the unique|a unique) (?:global )?m(in|ax)imi[sz]er(?: of)?)"
    r"(?: (.+?))??(?: (?:on|over) (.+))?"
)
_CONTINUOUS = r"Lipschitz(?:[\s-]+continuous)?"
_OF_GRADIENT = (
    r"gradient[\s-]+Lipschitz|Lipschitz(?:[\s-]+continuous(?:ly)?)?[\s-]+(?:gradients?|smooth|differentiable)"
)


def standing_for(span: Span, scope: Scope, ways: Mapping[str, Statement]) -> list[Statement]:
    """The definitions that give the property although the kernel cannot see why, since it does not differentiate."""
    if not ways or re.search(r"\b(?:on|over)\b", str(span), re.I):
        return []
    is_formula = any(canonical(word) in scope.formulas for word in re.findall(r"\w+", str(cut(span, VERB, 1)[0])))
    return [ways[name] for name in ("epsilon and delta", *["Hessian"] * is_formula) if name in ways]


def described(sentence: OfSentences, span: Span) -> Said | None:
    """None if the clause has no verb of a property."""
    if found := span.match(MINIMIZES):
        return _minimizes(sentence, *found[1:])
    subject, *rest = cut(span, VERB, 1)
    if not rest or rest[0].match(r"(?:not )?in (?!C\s*[\^²12]).*"):
        return None
    words, is_plural = rest[0], re.match(r"are|have|satisfy\b", span.text[subject.end :], re.I)
    if is_plural and len(subjects := [part for part in cut(subject, f",|{AND}") if part]) > 1:
        every = [_said(sentence, one, (words.match(r"both (.*)") or [words] * 2)[1]) for one in subjects]
        ways = {"each": lambda: both(*(said.statement(False) for said in every))}
        return Said(
            every[0].reason, ways, lambda: tuple(f for said in every for f in said.facts()), details={"parts": every}
        )
    if denied := words.match(r"not (.*)"):
        with sentence.conditional():
            said = _said(sentence, subject, denied[1])
        return Said("", {"denial": lambda: negation(said.statement(False))})
    return _said(sentence, subject, words)


def about_f(sentence: OfSentences, words: Span) -> Said:
    """A property with no subject."""
    if words.match(f"{TWICE}|{ONCE}"):
        return _differentiable(sentence.scope, applications.named(sentence.reader, "f"), 2 if words.match(TWICE) else 1)
    return _of_function(sentence, Meanings(sentence.scope, applications.named(sentence.reader, "f")), words, False)


def _said(sentence: OfSentences, subject: Span, words: Span) -> Said:
    words = (words.match(r"(?:an? )?(.+) (?:function|set)s?") or words.match(r"an? ((?![*/^+-]).+)") or [words] * 2)[1]
    subject = trimmed(
        (
            subject.match(r"the (?:function|set) (.+)")
            or subject.match(r"(\w+)\s*:[^:]*(?:->|→|\\to)\s*(?:R|ℝ|\\R|\\mathbb\s*\{?R\}?)")
            or [subject] * 2
        )[1]
    )
    if canonical(subject.tidy) in sentence.scope.sets or re.search(rf"{OF_SETS}|^\\?\{{", str(subject)):
        return of_set(sentence.scope, set_of(sentence, subject), words)
    if found := words.match(r"sub-?gradient (?:of|for) (.+) at (.+)"):
        g, x = (sentence.reader.quantity(tree(part, sentence.scope)) for part in (subject, found[2]))
        return Said(
            SUBGRADIENT,
            {"tangent": partial(meanings.subgradient, sentence.scope, function_of(sentence, found[1]), x, g)},
        )
    of_gradient = subject.match(r"(?:grad\b|∇|\\?nabla|the gradient of)\s*(.+)")
    function = function_of(sentence, of_gradient[1] if of_gradient else subject)
    words, *where = cut(words, r"\b(?:on|over)\b", 1)
    within = set_of(sentence, (where[0].match(r"the (?:interval|set) (.+)") or where * 2)[1]) if where else None
    within = within and within.as_a_domain()
    if words.match(f"{TWICE}|{ONCE}") and not of_gradient:
        return _differentiable(sentence.scope, function, 2 if words.match(TWICE) else 1)
    return _of_function(sentence, Meanings(sentence.scope, function, within), words, bool(of_gradient))


def _with_constant(words: Span, pattern: str) -> Span | None:
    """The L of `L-smooth` or of `smooth with constant L`."""
    after = words.match(rf"(?:{pattern}) with (?:(?:an? |the )?(?:\w+ )?(?:constant|parameter|modulus) )?(.+)")
    return found[1] if (found := after or words.match(rf"(.+?)[\s-]+(?:{pattern})")) else None


def _of_function(sentence: OfSentences, of: Meanings, words: Span, of_gradient: bool) -> Said:
    atom = of.function.atom if of.where is None else None
    of.require_a_domain()

    def curved(reason: str, side: int, bound: Ratio, first: str = "chord", strictly: bool = False) -> Said:
        kinds = {"chord": of.chord, "tangent": of.tangent, "monotone": of.monotone, "Hessian": of.hessian}
        ways = {name: partial(kinds[name], side, bound, strictly) for name in dict.fromkeys((first, *kinds))}

        def granted() -> tuple[Statement, ...]:
            is_upper = side > 0 and not of.scope.functions.get(of.function.name, 1)
            if atom is not None and not strictly and not is_upper:
                return (Curvature(1 if side > 0 else -1, bound, atom),)
            # The derivative of a norm or a root is undefined at some points, where a tangent would say too much.
            has_kinks = any(a.kind in ("norm", "root") for a in forms.atoms_in(of.function.formula))
            others = () if has_kinks or (of.where and side > 0) else ("chord", "tangent")
            known = available({name: ways[name] for name in others})
            plain = [Curvature(-1, ZERO, atom)] if atom is not None and side < 0 else []
            written = {first: ways[first]()} | {name: way for name, way in known.items() if name != first}
            return (*plain, *(of.scope.as_standard(way, (name, side)) for name, way in written.items()))

        is_convex = side < 0 and of.where is None and of.function.atom is None and reason != LIPSCHITZ
        return Said(
            reason,
            ways,
            granted,
            subject=of,
            details={"name": of.function.name, "words": "convex"} if is_convex and not bound else {},
        )

    if span := _with_constant(words, _CONTINUOUS if of_gradient else _OF_GRADIENT):
        bound = constant(sentence, span)
        of.function.derivative(of.scope)
        sides = [curved(LIPSCHITZ, side, bound * side, "tangent") for side in (-1, 1)]
        ways = {"gradients": partial(of.lipschitz, bound, True)}
        if of.where is not None:
            return Said(LIPSCHITZ, ways)
        ways |= {name: partial(lambda n: both(*(s.ways[n]() for s in sides)), name) for name in ("tangent", "Hessian")}
        more = () if atom else (ways["gradients"],)
        return Said(LIPSCHITZ, ways, lambda: (*(f for said in sides for f in said.facts()), *(way() for way in more)))
    if of_gradient:
        raise words.error(f"this property is not known: write {PROPERTIES}")
    if span := _with_constant(words, r"(?:strongly[\s-]+)?smooth"):
        bound = constant(sentence, span)
        of.function.derivative(of.scope)
        return curved(SMOOTH, 1, bound, "tangent")
    if span := _with_constant(words, r"strongly[\s-]+convex"):
        return replace(curved(STRONGLY_CONVEX, -1, modulus := constant(sentence, span)), modulus=(modulus, span))
    if found := words.match(r"(strictly )?con(?:vex|(cave))"):
        return curved(CONVEX, 1 if found[2] else -1, ZERO, strictly=bool(found[1]))
    if words.match("affine"):
        return Said(CONVEX, {"chord": lambda: both(of.chord(-1, ZERO), of.chord(1, ZERO))})
    if span := _with_constant(words, _CONTINUOUS):
        return _lipschitz(of, constant(sentence, span))
    if found := words.match(rf"{BELOW}(?: by (.+))?"):
        level = Form.of(constant(sentence, found[1])) if found[1] else None
        way = partial(over, Some, of.scope, [("m", "real")], of.above) if level is None else partial(of.above, level)
        return Said(MINIMALITY, {"bound": way}, subject=of, details={"is_vague": level is None})
    if words.match("non-?negative|positive"):
        return Said("", {"bound": partial(of.above, Form(), ">" if words.match("positive") else ">=")})
    if (found := words.match(DOMINATED)) and (span := found[1] or found[2]) and not (found[1] and found[2]):
        modulus, least = constant(sentence, span), applications.lowest(sentence.reader, of.function.name, "inf")
        return Said(PL, {"inequality": partial(of.dominated, modulus, least)}, modulus=(modulus, span))
    if found := words.match("continuous(?: at (.+))?"):
        at = sentence.reader.quantity(tree(found[1], of.scope)) if found[1] else None
        ways = {"epsilon and delta": partial(of.continuous, at)}
        ways = {"limit": partial(of.converges, at)} | ways if of.where is None else ways
        return Said("", ways, (lambda: ()) if of.function.atom and at is None else None)
    raise words.error(f"this property is not known: write {PROPERTIES}")


def _lipschitz(of: Meanings, bound: Ratio) -> Said:
    if not isinstance(of.function.formula, Form):
        return Said(CONTINUITY, {"values": partial(of.lipschitz, bound)})
    ways = {"values": partial(of.lipschitz, bound), "one side": partial(of.rise, bound)}
    if of.where is not None:
        return Said(CONTINUITY, ways, lambda: (of.rise(bound),))
    slope = {"gradient": partial(of.gradient_bound, bound)}
    # The derivative of a formula may be undefined somewhere, as that of a norm is.
    known = [
        of.scope.as_standard(way, ("lipschitz", 1)) for way in available(slope if of.function.atom else {}).values()
    ]
    return Said(
        CONTINUITY,
        ways | slope,
        lambda: (Constraint(bound, ">="), of.rise(bound), *known),
        subject=of,
        details={"slope": bound},
    )


def _differentiable(scope: Scope, function: Function, order: int) -> Said:
    """An assumption has raised the order of an abstract function by now."""

    def known() -> Statement:
        if scope.functions.get(function.name, int(function.atom is not None)) < order:
            raise Unable("differentiability can only be assumed, and only of an abstract function")
        return TRUE

    return Said("", {"declared": known})


def _minimizes(
    sentence: OfSentences, point: Span, verb: Span, article: Span, noun: Span, name: Span, where: Span
) -> Said:
    scope, sign = sentence.scope, ">" if (verb or noun).tidy.lower() == "in" else "<"
    function = function_of(sentence, name) if name else applications.named(sentence.reader, "f")
    within = set_of(sentence, where) if where else None
    of = Meanings(scope, function, within and within.as_a_domain())
    side = Side.read(with_indices(tree(point, scope), scope), sentence.reader)
    best = side.value or type(value_of(*function.places[0]))()

    def way() -> Statement:
        parts = [of.where.holds(best)] if of.where else []
        parts.append(of.above(of.value(best), sign + "="))
        if "unique" in article.tidy.lower():
            parts.append(
                of.at_all(1, lambda x: given([related(x, "!=", best)], related(of.value(x), sign, of.value(best))))
            )
        return sentence.leaf(both(*parts), (*side.needs, *function.needs_at(best)))

    return Said(MINIMALITY, {"values": way}, subject=of, details={"best": best} if sign == ">" else {})
