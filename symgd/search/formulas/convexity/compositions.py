"""Ways to see a term as a small outer function of arguments that are affine, convex or concave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from symgd.algebra.intervals import range_on
from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, factors, var
from symgd.kernel.formulas.claims import Convex, Sign, is_affine
from symgd.kernel.formulas.convexity import Argument, Composition, Perspective, parameters_only
from symgd.kernel.theorems import Rule
from symgd.search.formulas.convexity.recognising import FEW, Recogniser, is_short, is_small
from symgd.search.formulas.forms.renaming import new_names, replaced, span_of
from symgd.search.formulas.forms.templates import template
from symgd.search.formulas.signs.counterexamples import looks_true

_DEEPEST = 4
Inside = tuple[str, Term, int]
"""The name of an argument, the argument, and its trend."""


def of_affine(goal: Convex) -> Iterator[Rule]:
    """Unless that would only rename the variables of a claim that is small already."""
    outer, names, forms = template(goal.term, goal.variables, goal.domain.free)
    if len(forms) <= FEW and is_short(outer) and not (is_small(goal) and all(form.op == "var" for form in forms)):
        inner = [(name, form, 0) for name, form in zip(names, forms, strict=True)]
        yield from (Composition(outer, arguments) for arguments in _ranged(goal, outer, inner))


def perspectives(goal: Convex) -> Iterator[Rule]:
    whole, names, forms = template(goal.term, goal.variables, goal.domain.free)
    for name, scale in zip(names, forms, strict=True):
        if var(name) in factors(whole):
            outer, others = substitute(whole, {name: ONE}), [other for other in names if other != name]
            if var(name) * substitute(outer, {other: var(other) / var(name) for other in others}) is whole:
                inner = [(other, form, 0) for other, form in zip(names, forms, strict=True) if other != name]
                yield from (Perspective(outer, arguments, scale) for arguments in _ranged(goal, outer, inner))


def of_convex(goal: Convex, core: Term, reader: Recogniser) -> Iterator[Rule]:
    """The arguments are the largest parts of `core` that are convex or concave, and then ever smaller ones."""
    variables, domain = goal.variables, goal.domain

    def trend(term: Term) -> int:
        return next((side for side in (1, -1) if reader.prove(Convex(side * term, variables, domain))), 0)

    def curved(term: Term) -> list[Term]:
        return [a for a in term.args if not is_affine(a, variables)]

    def below(term: Term) -> Iterator[Term]:
        for a in curved(term):
            yield from [a] if trend(a) else below(a)

    def deeper(term: Term) -> Iterator[Term]:
        return iter([term]) if term.op == "add" and len(curved(term)) > 2 else below(term)

    layer: list[Term] = []
    for depth in range(_DEEPEST):
        parts = (u for term in layer for u in deeper(term)) if depth else below(core)
        before, layer = layer, list(dict.fromkeys(islice(parts, 4 * FEW)))
        if layer == before or not 0 < len(layer) <= FEW:
            return
        named = dict(zip(layer, new_names(goal.term.free, domain.free, variables), strict=False))
        partly = replaced(goal.term, {u: var(name) for u, name in named.items()})
        outer, names, forms = template(partly, variables, domain.free | goal.term.free)
        if len(forms) + len(layer) <= FEW and all(form.free <= goal.term.free for form in forms) and is_short(outer):
            inner = [(name, u, trend(u)) for u, name in named.items() if name in outer.free]
            inner += [(name, form, 0) for name, form in zip(names, forms, strict=True)]
            yield from (Composition(outer, arguments) for arguments in _ranged(goal, outer, inner))


def _ranged(goal: Convex, outer: Term, inner: Sequence[Inside]) -> Iterator[tuple[Argument, ...]]:
    """The arguments with ever narrower spans. The widest are the likeliest to be shared with other terms."""
    domain, fixed = goal.domain, parameters_only(goal.domain, goal.variables)

    def options() -> Iterator[list[Span]]:
        yield [Span()] * len(inner)
        halves = [_half_line(u, domain) for _, u, _ in inner]
        yield [Span(half.low, half.high) for half in halves]
        yield halves
        if len(inner) <= FEW:
            yield [span_of(u, domain) for _, u, _ in inner]
        yield [Span(ZERO) if trend > 0 and half == Span() else half for half, (_, _, trend) in zip(halves, inner)]  # noqa: B905

    tried = []
    for spans in options():
        if spans not in tried:
            tried.append(spans)
            arguments = tuple(Argument(n, u, span, trend) for (n, u, trend), span in zip(inner, spans, strict=True))
            if _looks_defined(outer, fixed.where(*(c for a in arguments for c in a.span.conditions(a.name)))):
                yield arguments


@lru_cache(maxsize=1024)
def _looks_defined(outer: Term, box: Domain) -> bool:
    needed = (c for c in conditions_of(outer) if not c.holds_by_form)
    return not is_short(outer) or all(looks_true(Sign(c.term, c.relation, box.where(*c.when))) for c in needed)


def _half_line(term: Term, domain: Domain) -> Span:
    """The side of 0 on which the term plainly stays."""
    if domain.states(Condition(term, ">")):
        return Span(ZERO, low_open=True)
    values = range_on(term, domain)
    if values.satisfies(">="):
        return Span(ZERO, low_open=values.satisfies(">"))
    return Span(high=ZERO, high_open=values.violates(">=")) if values.violates(">") else Span()
